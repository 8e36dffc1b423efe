//! Kinds of text that many functions take, each known by the names that it goes by.

use heck::ToSnakeCase;

use super::is_among;

pub struct Format {
    /// Each is the last word of a name.
    names: &'static str,
    /// The most ordinary first.
    pub samples: &'static [&'static str],
}

const fn format(names: &'static str, samples: &'static [&'static str]) -> Format {
    Format { names, samples }
}

const FORMATS: &[Format] = &[
    format(
        "url uri href link endpoint",
        &[
            "https://example.com/docs",
            "https://example.com/docs/intro?page=2#top",
            "http://user:pass@localhost:8080/",
            "/docs/intro",
        ],
    ),
    format("origin", &["https://example.com", "http://localhost:8080"]),
    format("host hostname domain", &["example.com", "api.example.com", "localhost"]),
    format("ip ipv4 ipv6 addr", &["192.0.2.1", "127.0.0.1", "2001:db8::1", "::1"]),
    format("cidr subnet", &["192.0.2.0/24", "2001:db8::/32"]),
    format("email", &["ada@example.com", "Ada.Lovelace+news@Example.com"]),
    format(
        "path pathname filepath",
        &[
            "docs/intro.md",
            "/home/ada/notes.txt",
            "../lib/index.js",
            "docs/guide/",
            r"C:\Users\ada\notes.txt",
        ],
    ),
    format("ext extension", &[".txt", ".json", "md"]),
    format("glob", &["*.js", "src/**/*.ts", "*.{js,ts}", "file?.[a-z]"]),
    format("version semver", &["1.2.3", "2.0.0", "1.2.3-beta.1", "v0.10.0+build.5"]),
    format(
        "date timestamp datetime",
        &["2020-01-02", "2020-01-02T03:04:05Z", "2021-12-31T23:59:59Z"],
    ),
    format("duration", &["90s", "1h30m", "250ms"]),
    format("uuid guid", &["123e4567-e89b-12d3-a456-426614174000"]),
    format("color colour", &["#ff8800", "red", "rgb(255, 136, 0)", "#f80"]),
    format("hex", &["ff8800", "#ff8800"]),
    format(
        "mime mimetype mediatype accept",
        &["text/html", "application/json; charset=utf-8", "image/png"],
    ),
    format("separator sep delimiter delim join", &[",", "-", ";"]),
    format("indent indentation", &["  ", "\t"]),
    format("encoding charset", &["utf8", "latin1"]),
    format("locale lang language", &["en-US", "de", "tr"]),
    format("json", &[r#"{"id":1}"#, r#"{"name":"Ada","tags":["a","b"]}"#, "[1,2,3]"]),
    format("html markup xml", &["<p>Hello</p>", r#"<a href="/docs">Read more</a>"#]),
    format("cookie cookies", &["theme=dark", "theme=dark; lang=en"]),
    format("querystring qs", &["page=2&sort=name", "?tag=a&tag=b"]),
];

/// For a place of which nothing is known.
#[rustfmt::skip]
pub const ASSORTED: &[&str] = &[
    "", " ", "a", "A", "0", "42", "-1", "1.5", "007", "0x1f", "1e3", "1,000", "99999999999999999999",
    "true", "false", "null", "HELLO", "helloWorld", "hello_world", "hello-world", "  padded  ", "café",
    "世界", "😀", "a b c", "a,b,c", "a.b.c", "a/b/c", "one\ntwo", "one\r\ntwo\r\n", "one\ttwo",
    "One two.\n\nThree, four!", "key=value", "key: value", "a=1&b=2", "\"hello\"", "'hello'", "{}", "[]",
    "{\"id\":1}", "{\"a\":[\"b\"]}", "[1,2]", "<b>hello</b>", "%d", "%s", "1.2.3", "2020-01-02", "10:30:00",
    "1h30m", "10 MB", "https://example.com/a?b=1#c", "ada@example.com", "example.com:8080", "192.0.2.1",
    "deadbeef", "aGVsbG8=",
];

/// Objects whose keys are data too, each with the last words of its names.
const MAPS: &[(&str, &[(&str, &str)])] = &[
    (
        "headers",
        &[("content-type", "application/json"), ("accept", "text/html"), ("host", "example.com")],
    ),
    ("env environment", &[("HOME", "/home/ada"), ("PATH", "/usr/bin:/bin")]),
];

/// As in `url`, `url2` and `baseUrlString`.
fn last_word(name: &str) -> String {
    let name = name.to_snake_case();
    let mut words = name.rsplit('_').filter(|word| !["str", "string", "text"].contains(word));
    let word = words.next().unwrap_or("");
    word.strip_suffix(['1', '2']).unwrap_or(word).to_owned()
}

impl Format {
    /// By the name of a parameter or a field.
    pub fn named(name: &str) -> Option<&'static Self> {
        let word = last_word(name);
        FORMATS.iter().find(|format| is_among(format.names, &word))
    }

    /// What a function such as `parseUrl` or `isEmail` takes first, and one such as `toHex` does not.
    pub fn taken_by(function: &str) -> Option<&'static Self> {
        let name = function.to_snake_case();
        Self::named(function)
            .filter(|_| !name.split('_').any(|word| ["to", "get", "as"].contains(&word)))
    }

    pub fn all_samples() -> impl Iterator<Item = &'static str> {
        let of_maps = MAPS.iter().flat_map(|(_, entries)| *entries).map(|(_, value)| value);
        FORMATS.iter().flat_map(|format| format.samples).chain(of_maps).copied()
    }
}

/// The usual entries of a map of this name.
pub fn map_named(name: &str) -> Option<&'static [(&'static str, &'static str)]> {
    let word = last_word(name);
    MAPS.iter().find(|(names, _)| is_among(names, &word)).map(|(_, entries)| *entries)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_format_is_known_by_the_last_word_of_a_name() {
        let first = |format: Option<&Format>| format.map(|one| one.samples[0]);
        assert_eq!(first(Format::named("baseURLString")), Some("https://example.com/docs"));
        assert_eq!(first(Format::taken_by("isEmail")), Some("ada@example.com"));
        assert_eq!(first(Format::taken_by("rgbToHex")), None);
    }
}
