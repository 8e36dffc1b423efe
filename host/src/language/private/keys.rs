//! Finds what is plainly a key in a text, and masks it.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// Takes the place of each key.
pub const MASK: &str = "REDACTED";

/// The shapes that services give their keys.
const ISSUED: &str = r"\b(?:AKIA[0-9A-Z]{16}|AIza[\w-]{35}|(?:gh[pousr]|npm|hf)_[A-Za-z0-9]{30,}|github_pat_\w{30,}|(?:glpat|sk|xox[abprs])-[\w-]{20,}|[sr]k_(?:live|test)_[A-Za-z0-9]{12,}|SG\.[\w-]{20,}\.[\w-]{20,})";

/// The lines of a private key, in a file of its own or in the literals of code.
const PEM: &str =
    r#"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----((?:\\[rn]|[\s"'`+,]|[A-Za-z0-9+/=])+)"#;

/// A name that says that its value is secret, up to where that value starts.
const NAMED: &str = r#"(?i:secret|passw(?:or)?d|pwd|passphrase|token|(?:api|access|private|signing|auth)[_-]?key)\w*["']?(?:: *string)?[ \t]*(?::=|[:=])[ \t]*"#;

const IN_URL: &str = r"://[\w.%-]*:([\w.%+~!*-]+)@";

/// The shortest value that is taken for a key by its looks and its name.
const SHORTEST: usize = 12;

/// A longer one is minified, and what it speaks of says nothing about each of its texts.
const LONGEST_LINE: usize = 400;

static QUOTED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`[^`]*`"#));

type Places = Vec<Range<usize>>;

/// With the classes of ASCII, which compile far faster than those of Unicode.
pub(in crate::language) fn pattern(source: &str) -> Regex {
    let ascii = [(r"\w", "[0-9A-Za-z_]"), (r"\b", r"(?-u:\b)"), ("(?i:", "(?i-u:")];
    let source =
        ascii.iter().fold(source.to_owned(), |source, (from, to)| source.replace(from, to));
    Regex::new(&source).expect("it is written in this program")
}

/// Whether letters and digits take turns in some stretch of it, as they do in no word and no alphabet.
pub fn is_random(value: &str) -> bool {
    value.as_bytes().split(|one| !one.is_ascii_alphanumeric()).any(|run| {
        run.windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit()).count()
            >= 4
    })
}

/// The group of each match that took part in it.
fn groups(pattern: &Regex, text: &str) -> Places {
    let all = pattern.captures_iter(text);
    all.filter_map(|found| Some(found.iter().flatten().last()?.range())).collect()
}

/// Those that need no name.
fn plain(text: &str) -> Places {
    static PATTERNS: LazyLock<[Regex; 4]> =
        LazyLock::new(|| [ISSUED, PEM, r"\\[rn]|([A-Za-z0-9+/=]{16,})", IN_URL].map(pattern));
    let [issued, pem, line, in_url] = &*PATTERNS;
    let mut found = groups(issued, text);
    found.retain(|at| text[at.clone()].contains(|c: char| c.is_ascii_digit()));
    for body in groups(pem, text) {
        let lines = groups(line, &text[body.clone()]).into_iter();
        let lines = lines.map(|at| body.start + at.start..body.start + at.end);
        found.extend(lines.filter(|at| text[at.clone()].contains(|c: char| c.is_ascii_digit())));
    }
    found.extend(groups(in_url, text).into_iter().filter(|at| is_random(&text[at.clone()])));
    found
}

/// The values with a secret's name: in quotes, or `bare` as well.
fn named(text: &str, bare: bool) -> Places {
    const VALUE: &str = r#"["'`]([^"'`\\\s{}]+)["'`]"#;
    static IN_QUOTES: LazyLock<Regex> = LazyLock::new(|| pattern(&format!("{NAMED}{VALUE}")));
    static ANY: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r#"{NAMED}(?:{VALUE}|([\w+/][\w+/=.~!@#$%^&*-]*))"#)));
    groups(if bare { &ANY } else { &IN_QUOTES }, text)
}

fn by_looks(text: &str, bare: bool) -> Places {
    let is_key = |at: &Range<usize>| at.len() >= SHORTEST && is_random(&text[at.clone()]);
    let others = [named(text, bare), in_context(text)].concat();
    plain(text).into_iter().chain(others.into_iter().filter(is_key)).collect()
}

/// The long words in quotes, on the lines that speak of secrets. A UUID there is more often a constant of a protocol.
fn in_context(text: &str) -> Places {
    static PATTERNS: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        let sign = r"(?i:secret|passw|token|key|auth|bearer|hmac|credential|sign\()";
        [sign, r"[\w+/-]{16,}", r"^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-", r"^.sha(1|256|384|512)-"]
            .map(pattern)
    });
    let [sign, word, uuid, checksum] = &*PATTERNS;
    let mut found = Places::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        if line.len() <= LONGEST_LINE && sign.is_match(line) {
            // A lockfile has so many checksums that some spell "key".
            for quoted in QUOTED.find_iter(line).filter(|one| !checksum.is_match(one.as_str())) {
                let words = word.find_iter(quoted.as_str()).filter(|one| {
                    !uuid.is_match(one.as_str())
                        && !one.as_str().starts_with(['/', '-'])
                        && !quoted.as_str()[..one.start()].ends_with(['.', '\\', '{'])
                });
                let offset = start + quoted.start();
                found.extend(words.map(|one| offset + one.start()..offset + one.end()));
            }
        }
        start += line.len();
    }
    found
}

pub fn in_code(text: &str) -> Places {
    by_looks(text, false)
}

pub fn in_data(text: &str) -> Places {
    by_looks(text, true)
}

/// In code that git ignores, a secret's name is enough.
pub fn in_local_code(text: &str) -> Places {
    [plain(text), named(text, false)].concat()
}

/// The values of a private file that could be known again in another.
pub fn secrets(text: &str) -> impl Iterator<Item = &str> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\w+/-]{12,}"));
    let random = groups(&TOKEN, text).into_iter().filter(|at| is_random(&text[at.clone()]));
    random.chain(named(text, true)).map(|at| &text[at]).filter(|value| value.len() >= MASK.len())
}

/// What is inside each text in quotes that names no field.
pub fn texts(code: &str) -> Places {
    let values = QUOTED.find_iter(code).filter(|found| {
        found.len() > 2
            && !code[found.end()..].starts_with(':')
            && !found.as_str().contains("use s")
    });
    values.map(|found| found.start() + 1..found.end() - 1).collect()
}

/// Those of them that are given to a name, and not compared or passed to a function such as `require`.
pub fn assigned(code: &str) -> Places {
    let is_assigned = |at: &Range<usize>| {
        let before = code[..at.start - 1].trim_end();
        before.ends_with([':', '=', '|', '?', '[', ','])
            && !before.ends_with("==")
            && !before.ends_with("!=")
    };
    texts(code).into_iter().filter(is_assigned).collect()
}

pub fn places(text: &str, values: &[String]) -> Places {
    let all = values.iter().flat_map(|value| text.match_indices(value.as_str()));
    all.map(|(at, value)| at..at + value.len()).collect()
}

/// Lines keep their numbers, and columns too where a key is as long as the mask.
pub fn mask(text: &str, places: &[Range<usize>]) -> String {
    let mut places = places.to_vec();
    places.sort_by_key(|at| (at.start, std::cmp::Reverse(at.end)));
    let (mut masked, mut done) = (String::new(), 0);
    for at in places {
        if at.end > done {
            let (start, end) = (at.start.max(done), at.end);
            let width = text[start..end].chars().count();
            let breaks = "\n".repeat(text[start..end].matches('\n').count());
            masked +=
                &format!("{}{MASK:x<width$}{breaks}", &text[done..start], width = width.min(1000));
            done = end;
        }
    }
    masked + &text[done..]
}

/// For a message, which may quote anything.
pub fn redact(message: &str) -> String {
    mask(message, &in_code(message))
}
