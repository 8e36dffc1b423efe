//! Kinds of text that many functions take, each known by the names that it goes by.

use std::sync::LazyLock;

use heck::ToSnakeCase;
use regex::Regex;

pub struct Format {
    /// Each is the last word of a name.
    names: &'static str,
    pattern: &'static str,
    /// The most ordinary first.
    pub samples: &'static [&'static str],
}

const fn format(
    names: &'static str,
    pattern: &'static str,
    samples: &'static [&'static str],
) -> Format {
    Format { names, pattern, samples }
}

const FORMATS: &[Format] = &[
    format(
        "url uri href link endpoint",
        r"^(\w+://[\w\[]|/\w)",
        &[
            "https://example.com/docs",
            "https://example.com/docs/intro?page=2#top",
            "http://user:pass@localhost:8080/",
            "/docs/intro",
        ],
    ),
    format("origin", r"^\w+://\w", &["https://example.com", "http://localhost:8080"]),
    format(
        "host hostname domain",
        r"^(localhost|[\w-]+\.[\w-])",
        &["example.com", "api.example.com", "localhost"],
    ),
    format(
        "ip ipv4 ipv6 addr",
        r"^(\d+\.\d+\.\d+\.\d+|[\da-f]*:[\da-f]*:)",
        &["192.0.2.1", "127.0.0.1", "2001:db8::1", "::1"],
    ),
    format("cidr subnet", r"^[\da-f.:]+/\d+$", &["192.0.2.0/24", "2001:db8::/32"]),
    format("email", r"^[\w.+]+@\w+\.\w", &["ada@example.com", "Ada.Lovelace+news@Example.com"]),
    format(
        "path pathname filepath",
        r"\w/\w|^/\w|\w\.\w",
        &[
            "docs/intro.md",
            "/home/ada/notes.txt",
            "../lib/index.js",
            "docs/guide/",
            r"C:\Users\ada\notes.txt",
        ],
    ),
    format("ext extension", r"^\.?[a-z\d]{1,5}$", &[".txt", ".json", "md"]),
    format("glob", r"[*?{\[]", &["*.js", "src/**/*.ts", "*.{js,ts}", "file?.[a-z]"]),
    format(
        "version semver",
        r"^v?\d+\.\d+",
        &["1.2.3", "2.0.0", "1.2.3-beta.1", "v0.10.0+build.5"],
    ),
    format(
        "date timestamp datetime",
        r"^\d{4}-\d\d-\d\d",
        &["2020-01-02", "2020-01-02T03:04:05Z", "2021-12-31 23:59:59"],
    ),
    format("duration", r"^\d.*[a-z]$", &["90s", "1h30m", "250ms"]),
    format("uuid guid", r"^[\da-fA-F]{8}-", &["123e4567-e89b-12d3-a456-426614174000"]),
    format(
        "color colour",
        r"^(#[\da-fA-F]{3}|rgb|hsl|red$)",
        &["#ff8800", "red", "rgb(255, 136, 0)", "#f80"],
    ),
    format("hex", r"^(#|0x)?[\da-fA-F]{2,}$", &["ff8800", "#ff8800"]),
    format(
        "mime mimetype mediatype",
        r"^\w+/[\w*]",
        &["text/html", "application/json; charset=utf-8", "image/png"],
    ),
    format(
        "encoding charset",
        r"(?i)^(utf-?\d|latin1|ascii|hex|base64|iso-|gzip)",
        &["utf8", "latin1"],
    ),
    format("locale lang language", r"^[a-z]{2}([-_][A-Z]{2})?$", &["en-US", "de", "tr"]),
    format(
        "json",
        r#"^\s*[{\["\d]"#,
        &[r#"{"id":1}"#, r#"{"name":"Ada","tags":["a","b"]}"#, "[1,2,3]"],
    ),
    format("html markup xml", r"<\w+.*>", &["<p>Hello</p>", r#"<a href="/docs">Read more</a>"#]),
    format("cookie cookies", r"^\w+=", &["theme=dark", "theme=dark; lang=en"]),
    format("querystring qs", r"\w=\w", &["page=2&sort=name", "?tag=a&tag=b"]),
];

/// Objects whose keys are data too, each with the last words of its names.
const MAPS: &[(&str, &[(&str, &str)])] = &[
    (
        "headers",
        &[("content-type", "application/json"), ("accept", "text/html"), ("host", "example.com")],
    ),
    ("env environment", &[("HOME", "/home/ada"), ("PATH", "/usr/bin:/bin")]),
];

fn is_among(names: &str, word: &str) -> bool {
    names.split(' ').any(|name| name == word)
}

/// As in `url` and `baseUrlString`.
fn last_word(name: &str) -> String {
    let name = name.to_snake_case();
    let mut words = name.rsplit('_').filter(|word| !["str", "string", "text"].contains(word));
    words.next().unwrap_or("").to_owned()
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

    pub fn matches(&self, text: &str) -> bool {
        static PATTERNS: LazyLock<Vec<(&str, Regex)>> = LazyLock::new(|| {
            let compiled =
                FORMATS.iter().map(|one| Some((one.pattern, Regex::new(one.pattern).ok()?)));
            compiled.flatten().collect()
        });
        PATTERNS.iter().any(|(source, pattern)| *source == self.pattern && pattern.is_match(text))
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
    fn a_format_has_its_samples_and_not_just_any_word() {
        for format in FORMATS {
            assert!(format.samples.iter().all(|one| format.matches(one)), "{}", format.names);
            assert!(!format.matches("hello world"), "{}", format.names);
        }
        let first = |format: Option<&Format>| format.map(|one| one.samples[0]);
        assert_eq!(first(Format::named("baseURLString")), Some("https://example.com/docs"));
        assert_eq!(first(Format::taken_by("isEmail")), Some("ada@example.com"));
        assert_eq!(first(Format::taken_by("rgbToHex")), None);
    }
}
