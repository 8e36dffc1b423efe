//! What a test could assert, as a guest reports it, and the choice among those things.

use serde::Deserialize;

/// How much a check says.
pub const PRIMARY: u8 = 3;
pub const SECONDARY: u8 = 2;

/// How many checks stand in for one of a whole value.
const MOST_SECONDARY: usize = 3;

/// An expected value of more bytes is likely to sum up the others, in a wording of its own.
const LONG: usize = 60;

#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Check {
    /// `r0` for the first result, `a0` for the first argument, `calls`, `panic`, `written`,
    /// `elapsed`, `g` and the name of a variable, or `f` and that of a fake.
    pub of: String,
    /// An expression, in which `$` stands for that, and `#` for the argument after the receiver.
    pub path: String,
    /// A statement of the same kind, which declares the variable that the expression reads.
    #[serde(default)]
    pub before: String,
    pub how: How,
    #[serde(rename = "type")]
    pub kind: String,
    /// A literal, for a place that has that type.
    pub want: String,
    pub rank: u8,
    /// Whether it names an unexported field.
    #[serde(default)]
    pub private: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum How {
    /// The error is nil.
    Ok,
    /// It is not nil.
    Some,
    Nil,
    Nan,
    Equal,
    Near,
    Deep,
    /// A long text starts so.
    Prefix,
    /// The error is a known one, or wraps it.
    Is,
    Fails,
    /// The error has this text.
    Message,
}

impl Check {
    pub fn key(&self) -> String {
        format!("{} {}", self.of, self.path)
    }

    /// The field or the method that it asks, unless it stands for the whole value.
    pub fn member(&self) -> Option<&str> {
        let member = self.path.rsplit_once("$.")?.1;
        if let Some(header) = member.strip_prefix("Header().") {
            return header.split('"').nth(1);
        }
        let is_whole =
            ["String()", "UTC()", "Error()"].iter().any(|whole| member.starts_with(whole));
        (!is_whole).then(|| member.trim_end_matches(".String()").trim_end_matches(['(', '#', ')']))
    }

    /// Whether it is of a response.
    pub fn is_status(&self) -> bool {
        self.path == "$.Code" && self.of.starts_with('a') && self.kind == "int"
    }

    pub fn is_body(&self) -> bool {
        self.path == "$.Body.String()"
    }

    pub fn is_header(&self) -> bool {
        self.path.starts_with("$.Header()")
    }

    /// Go sets that by itself, from the body.
    pub fn is_content_type(&self) -> bool {
        self.is_header() && self.member() == Some("Content-Type")
    }

    pub fn is_length(&self) -> bool {
        self.path.starts_with("len(")
    }

    /// The one that its statement declares.
    pub fn variable(&self) -> &str {
        self.before.split([' ', ',', '_']).find(|word| !word.is_empty()).unwrap_or("")
    }

    /// The string or the bytes that it expects, unless they have escapes in them.
    pub fn text(&self) -> Option<Vec<u8>> {
        if let Some(bytes) = self.want.strip_prefix("[]byte{") {
            return hex::decode(bytes.replace("0x", "").replace([',', ' ', '}'], "")).ok();
        }
        let quoted = self
            .want
            .strip_prefix("[]byte(")
            .map_or(&*self.want, |rest| rest.trim_end_matches(')'));
        let inside = |mark| quoted.strip_prefix(mark)?.strip_suffix(mark);
        inside('`').or(inside('"').filter(|text| !text.contains('\\'))).map(Vec::from)
    }

    pub fn is_dull(&self) -> bool {
        ["", "0", "\"\"", "false", "nil"].contains(&self.want.as_str()) || self.want.ends_with("{}")
    }
}

/// The best of each thing that was looked at, and those whose keys are needed to kill mutants.
pub fn choose<'a>(all: &'a [Check], needed: &[&String]) -> Vec<&'a Check> {
    let is_usual = |check: &Check| {
        let alike = || all.iter().filter(|other| other.of == check.of);
        let best = alike().map(|other| other.rank).max().unwrap_or(0);
        match check.rank {
            PRIMARY => true,
            SECONDARY if best == SECONDARY => {
                let mut ranked = Vec::from_iter(alike().filter(|other| other.rank == SECONDARY));
                ranked.sort_by_key(|other| {
                    (other.want.len() > LONG, other.is_dull(), other.kind == "bool")
                });
                let is_spare = check.want.len() > LONG && ranked[0] != check;
                !is_spare && ranked.iter().take(MOST_SECONDARY).any(|other| *other == check)
            }
            SECONDARY => false,
            _ => {
                check.rank == best
                    && (check.of.starts_with('r') || all.iter().all(|other| other.rank == best))
            }
        }
    };
    let is_implied = |check: &Check| {
        matches!(check.how, How::Fails | How::Some)
            && all.iter().any(|other| other.of == check.of && other.rank > check.rank)
    };
    let chosen = all
        .iter()
        .filter(|check| is_usual(check) || !is_implied(check) && needed.contains(&&check.key()));
    chosen.collect()
}
