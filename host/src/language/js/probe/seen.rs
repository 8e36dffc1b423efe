//! What a run was seen to do, and the assertions that hold it to that.

use serde::Deserialize;

use super::code;
use crate::language::js::syntax::{member, quote};

/// A longer value is asserted by its telling parts.
const LONGEST_LITERAL: usize = 260;
const MOST_CLAIMS: usize = 4;
const LONGEST_MESSAGE: usize = 70;

/// The view of a list that holds the same items in an order that varies.
pub const SORTED: &str = "[...$].sort()";

type Fields = Vec<(String, Seen)>;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Seen {
    Unknown,
    /// A literal that is equal to it.
    Code(String),
    /// A number whose last digits are not worth pinning.
    Near(f64),
    Text(String),
    /// How a text that varies begins and ends.
    Ends(String, String),
    Date(Moment),
    /// A path, from the test's temporary folder.
    Path(String),
    /// Only what `typeof` says.
    Type(String),
    /// Its first items, its length, and whether the items are all that there is to it.
    List(Vec<Seen>, usize, bool),
    Record(Fields, bool),
    /// A built-in function, and the argument from which it makes an equal value.
    Made(String, Box<Seen>),
    /// The code for its class, its public fields, and an expression in `$` that shows its contents.
    Instance(Option<String>, Fields, Option<(String, Box<Seen>)>),
    Error(Fields),
}

/// In UTC and in local time. Whichever varies is None.
#[derive(Clone, Debug, Deserialize)]
pub struct Moment(Option<String>, Option<String>);

impl PartialEq for Moment {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0 && (self.0.is_some() || self.1 == other.1)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum How {
    Returned,
    Awaited,
    /// It gave an iterator, and the value is its items.
    Spread,
    Streamed,
    /// The value is the arguments of the callback that the test waits for.
    Called,
}

/// A place is 0 for the last call's receiver, and counts its arguments from 1.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Observation {
    pub how: How,
    pub threw: bool,
    pub value: Seen,
    /// The place of the very object that it gave back.
    pub same: Option<usize>,
    /// The place of another object that it is equal to.
    pub copy: Option<usize>,
    /// What the recording callbacks got.
    pub calls: Seen,
    /// Each place whose value changed, before and after.
    pub changes: Vec<(usize, Seen, Seen)>,
    /// Each file or empty folder that changed, with its text or its type if it still exists.
    pub files: Vec<(String, Option<Seen>)>,
    /// What it added to built-in prototypes, such as `String.prototype.shout`, with its value.
    pub patches: Fields,
    /// How many milliseconds after the call the callbacks have had their last. 0 is one turn.
    pub waits: Option<u32>,
    /// The method of `console` that it used, and the arguments of each use.
    pub printed: Option<(String, Seen)>,
    /// Whether what is awaited is not a native promise.
    pub foreign: bool,
}

fn both(ours: &Fields, theirs: &Fields) -> Fields {
    let common = |(key, one): &(String, Seen)| {
        Some((key.clone(), one.and(&theirs.iter().find(|(other, _)| other == key)?.1)))
    };
    ours.iter().filter_map(common).collect()
}

/// The whole words before any digit with which two texts begin, and the marks with which they end.
fn shared_ends(ours: (&str, &str), theirs: (&str, &str)) -> Seen {
    let start = ours.0.chars().zip(theirs.0.chars());
    let start: String =
        start.map_while(|(a, b)| (a == b && !a.is_numeric()).then_some(a)).collect();
    let end = ours.1.chars().rev().zip(theirs.1.chars().rev());
    let end = Vec::from_iter(end.map_while(|(a, b)| (a == b && !a.is_alphanumeric()).then_some(a)));
    match start.trim_end_matches(char::is_alphabetic) {
        start if start.contains(char::is_alphabetic) && start.len() <= LONGEST_LITERAL => {
            Seen::Ends(start.into(), end.into_iter().rev().collect())
        }
        _ => Seen::Type("string".into()),
    }
}

impl Seen {
    pub fn is_undefined(&self) -> bool {
        matches!(self, Self::Code(code) if code == "undefined")
    }

    /// Whether it is what a function gives that has found nothing.
    pub fn is_blank(&self) -> bool {
        self.literal()
            .is_some_and(|code| ["null", "false", "-1", "''", "[]", "{}"].contains(&&*code))
    }

    /// The text that it prints as, if it is an object that has one.
    pub fn printed(&self) -> Option<&str> {
        match self {
            Self::Instance(_, _, Some((form, view))) if form == "String($)" => {
                view.ends().map(|(text, _)| text)
            }
            _ => None,
        }
    }

    pub fn holds_function(&self) -> bool {
        match self {
            Self::List(items, ..) => items.iter().any(Self::holds_function),
            other => matches!(other, Self::Type(kind) if kind == "function"),
        }
    }

    /// Whether an assertion could say more of it than its type.
    pub fn tells(&self) -> bool {
        let any = |fields: &Fields| fields.iter().any(|(_, seen)| seen.tells());
        match self {
            Self::Unknown | Self::Type(_) | Self::Date(Moment(None, None)) => false,
            Self::Record(fields, whole) => any(fields) || *whole && fields.is_empty(),
            Self::Instance(_, fields, view) => {
                any(fields) || view.as_ref().is_some_and(|(_, seen)| seen.tells())
            }
            Self::Made(_, from) => from.tells(),
            Self::Error(fields) => any(fields),
            _ => !self.is_undefined(),
        }
    }

    /// Whether it is an object that has no way to show itself whole.
    pub fn tells_only_fields(&self) -> bool {
        matches!(self, Self::Instance(_, _, None) | Self::Record(_, false))
    }

    pub fn is_data(&self) -> bool {
        matches!(self, Self::List(..) | Self::Record(..) | Self::Instance(None, _, None))
    }

    pub fn kind(&self) -> Option<&str> {
        match self {
            Self::Near(_) => Some("number"),
            Self::Code(code) if code.parse::<f64>().is_ok() => Some("number"),
            Self::Code(code) if code == "true" || code == "false" => Some("boolean"),
            Self::Text(_) | Self::Ends(..) | Self::Path(_) => Some("string"),
            Self::Type(kind) => Some(kind),
            _ => None,
        }
    }

    /// A list of words or numbers, in the order that `sort` gives it.
    fn sorted(&self) -> Option<Self> {
        let key = |item: &Self| match item {
            Self::Code(text) if text.parse::<i32>().is_ok() => Some(text.clone()),
            Self::Text(text) if text.is_ascii() && text.parse::<i32>().is_err() => {
                Some(text.clone())
            }
            Self::Path(name) => Some(name.clone()),
            _ => None,
        };
        match self {
            Self::Instance(None, _, Some((form, items))) if form == SORTED => Some(*items.clone()),
            Self::List(items, length, true) if items.iter().all(|one| key(one).is_some()) => {
                let mut items = items.clone();
                items.sort_by_key(key);
                Some(Self::List(items, *length, true))
            }
            _ => None,
        }
    }

    fn ends(&self) -> Option<(&str, &str)> {
        match self {
            Self::Text(text) => Some((text, text)),
            Self::Ends(start, end) => Some((start, end)),
            _ => None,
        }
    }

    /// What two runs agree on.
    pub fn and(&self, other: &Self) -> Self {
        match (self, other) {
            _ if self == other => self.clone(),
            _ if let Some(items) =
                self.sorted().filter(|one| other.sorted().as_ref() == Some(one)) =>
            {
                Self::Instance(None, Vec::new(), Some((SORTED.into(), items.into())))
            }
            _ if let Some((ours, theirs)) = self.ends().zip(other.ends()) => {
                shared_ends(ours, theirs)
            }
            (Self::Date(Moment(_, ours)), Self::Date(Moment(_, theirs))) => {
                Self::Date(Moment(None, ours.clone().filter(|_| ours == theirs)))
            }
            (Self::List(ours, length, whole), Self::List(theirs, same, _)) if length == same => {
                let items =
                    Vec::from_iter(ours.iter().zip(theirs).map(|(one, twin)| one.and(twin)));
                // An item that agrees among others that vary may do so by luck.
                let are_exact = *whole && items.iter().all(|one| one.literal().is_some());
                Self::List(if are_exact { items } else { Vec::new() }, *length, are_exact)
            }
            (Self::Record(ours, whole), Self::Record(theirs, _)) => {
                let fields = both(ours, theirs);
                let is_whole = *whole && fields.len() == ours.len().max(theirs.len());
                Self::Record(fields, is_whole)
            }
            (Self::Error(ours), Self::Error(theirs)) => Self::Error(both(ours, theirs)),
            (Self::Instance(class, ours, _), Self::Instance(same, theirs, _)) if class == same => {
                Self::Instance(class.clone(), both(ours, theirs), None)
            }
            _ => self
                .kind()
                .filter(|_| self.kind() == other.kind())
                .map_or(Self::Unknown, |kind| Self::Type(kind.into())),
        }
    }

    /// Code for a value that is deeply equal to it, if there is any.
    pub fn literal(&self) -> Option<String> {
        Some(match self {
            Self::Code(code) => code.clone(),
            Self::Text(text) => quote(text),
            Self::Date(Moment(utc, local)) => {
                format!("new Date({})", quote(utc.as_ref().or(local.as_ref())?))
            }
            Self::Path(name) => code::in_folder(name),
            Self::List(items, _, true) => format!(
                "[{}]",
                items.iter().map(Self::literal).collect::<Option<Vec<_>>>()?.join(", ")
            ),
            Self::Record(fields, true) => code::object(
                fields
                    .iter()
                    .map(|(key, seen)| Some((key, seen.literal()?)))
                    .collect::<Option<Vec<_>>>()?
                    .into_iter(),
            ),
            Self::Made(maker, from) => format!("{maker}({})", from.literal()?),
            _ => return None,
        })
    }

    pub fn short_literal(&self) -> Option<String> {
        self.literal().filter(|literal| literal.len() <= LONGEST_LITERAL)
    }

    /// For a long message that goes on to dump data, a pattern for its words before that.
    fn start(&self) -> Option<String> {
        let Self::Text(text) = self else { return None };
        let end = text.find(['{', '[', '\n']).filter(|_| text.len() > LONGEST_MESSAGE)?;
        let words = text[..end].trim_end_matches(|one: char| !one.is_alphanumeric());
        let is_plain = |one: char| one.is_ascii_alphanumeric() || " :,'\"`_-".contains(one);
        let words = words.split(|one| !is_plain(one)).next()?.trim_end();
        words.contains(' ').then(|| format!("/^{words}/"))
    }

    /// What `assert.throws` is to match.
    pub fn matcher(&self) -> Option<String> {
        match self {
            Self::Error(fields) => Some(code::object(
                fields
                    .iter()
                    .filter_map(|(key, seen)| Some((key, seen.start().or(seen.literal())?))),
            )),
            Self::Code(_) | Self::Text(_) => {
                Some(format!("(reason) => reason === {}", self.literal()?))
            }
            _ => None,
        }
    }

    /// The first field in which it differs from another object, at any depth, with the path to that.
    pub fn difference(&self, other: &Self) -> Option<(String, &Self)> {
        let (
            Self::Record(ours, _) | Self::Instance(_, ours, _),
            Self::Record(theirs, _) | Self::Instance(_, theirs, _),
        ) = (self, other)
        else {
            return None;
        };
        let changed = ours.iter().filter(|field| field.1.tells() && !theirs.contains(field));
        let (blank, filled): (Vec<_>, Vec<_>) = changed.partition(|field| field.1.is_blank());
        filled.into_iter().chain(blank).find_map(|(key, now)| {
            let old = theirs
                .iter()
                .find(|(name, _)| name == key)
                .filter(|_| now.short_literal().is_none());
            match old.and_then(|(_, old)| now.difference(old)) {
                Some((path, leaf)) => Some((format!("{key}.{path}"), leaf)),
                None => now.literal().map(|_| (key.clone(), now)),
            }
        })
    }

    /// Assertions about the expression that has this value. With `before`, only about what changed.
    pub fn claims(&self, of: &str, before: Option<&Self>) -> Vec<String> {
        let mut claims = self.all_claims(of, before);
        claims.truncate(MOST_CLAIMS);
        claims
    }

    fn all_claims(&self, of: &str, before: Option<&Self>) -> Vec<String> {
        let equal = |of: &str, value: &str| format!("assert.strictEqual({of}, {value});");
        let old_fields = match before {
            Some(Self::Record(fields, _) | Self::Instance(_, fields, _)) => &fields[..],
            _ => &[],
        };
        let of_fields = |fields: &Fields| -> Vec<_> {
            let changed =
                fields.iter().filter(|field| field.1.tells() && !old_fields.contains(field));
            let claims = changed.flat_map(|(key, seen)| {
                let old = old_fields.iter().find(|(name, _)| name == key).map(|(_, old)| old);
                seen.all_claims(&format!("{of}{}", member(key)), old)
            });
            claims.collect()
        };
        match (self, self.short_literal()) {
            (Self::Code(_) | Self::Text(_) | Self::Path(_), Some(literal))
                if !literal.starts_with('/') =>
            {
                vec![equal(of, &literal)]
            }
            (_, Some(literal)) => vec![format!("assert.deepStrictEqual({of}, {literal});")],
            (Self::Near(number), _) => vec![near(of, *number)],
            (Self::Text(text), _) => {
                let start: String = text.chars().take(80).collect();
                vec![
                    equal(&format!("{of}.length"), &text.encode_utf16().count().to_string()),
                    format!("assert.ok({of}.startsWith({}));", quote(&start)),
                ]
            }
            (Self::Ends(start, end), _) => [("startsWith", start), ("endsWith", end)]
                .into_iter()
                .filter(|(_, part)| !part.is_empty())
                .map(|(test, part)| format!("assert.ok({of}.{test}({}));", quote(part)))
                .collect(),
            (Self::Date(..), _) => vec![format!("assert.ok({of} instanceof Date);")],
            (Self::Type(kind), _) => vec![equal(&format!("typeof {of}"), &quote(kind))],
            (Self::List(items, length, _), _) => {
                let each = items
                    .iter()
                    .take(2)
                    .enumerate()
                    .flat_map(|(place, item)| item.all_claims(&format!("{of}[{place}]"), None));
                [equal(&format!("{of}.length"), &length.to_string())]
                    .into_iter()
                    .chain(each)
                    .collect()
            }
            (Self::Record(fields, _) | Self::Error(fields), _) => of_fields(fields),
            (Self::Made(_, from), _) => from.all_claims(&format!("[...{of}]"), None),
            (Self::Instance(class, fields, view), _) => {
                let viewed = view
                    .iter()
                    .filter(|now| !matches!(before, Some(Self::Instance(_, _, Some(old))) if old == *now))
                    .flat_map(|(form, seen)| seen.all_claims(&form.replace('$', of), None));
                // Beside its contents, the links that hold them are noise.
                let is_link = |seen: &Self| view.is_some() && matches!(seen, Self::Instance(..));
                let fields = fields.iter().filter(|(_, seen)| !is_link(seen)).cloned().collect();
                let claims: Vec<_> = viewed.chain(of_fields(&fields)).collect();
                let class = class.iter().filter(|_| claims.is_empty() && before.is_none());
                class
                    .map(|class| format!("assert.ok({of} instanceof {class});"))
                    .chain(claims.clone())
                    .collect()
            }
            _ => Vec::new(),
        }
    }
}

/// A power of ten: nine significant digits, or 1e-9 for what is zero but for rounding.
pub fn tolerance(number: f64) -> i32 {
    if number.abs() < 1e-12 { -9 } else { number.abs().log10().floor() as i32 - 8 }
}

pub fn near(of: &str, number: f64) -> String {
    let rounded: f64 = format!("{:.9e}", number.abs()).parse().unwrap_or(number);
    let less = match number {
        _ if number.abs() < 1e-12 => String::new(),
        _ => format!(" {} {}", if number < 0.0 { '+' } else { '-' }, code::number(rounded)),
    };
    format!("assert.ok(Math.abs({of}{less}) < 1e{});", tolerance(number))
}

impl Observation {
    /// Whether a test of it could assert more than a type.
    pub fn tells(&self) -> bool {
        let has_items =
            |seen: &Seen| matches!(seen, Seen::List(items, ..) if items.iter().any(Seen::tells));
        let of_value =
            if self.how == How::Called { has_items(&self.value) } else { self.value.tells() };
        of_value && self.same != Some(0)
            || has_items(&self.calls)
            || self.same.is_some_and(|place| place > 0) && !self.value.holds_function()
            || !self.files.is_empty()
            || !self.patches.is_empty()
            || self.printed.is_some()
            || self.changes.iter().any(|(_, _, after)| after.tells())
    }

    /// Whether it gives nothing or its receiver, and does nothing else that shows.
    pub fn is_silent(&self) -> bool {
        !self.tells() && (self.value.is_undefined() || self.same.is_some())
    }

    /// Whether an error's message, or a list that was given back, changed or recorded, holds
    /// `undefined`, or a field has no name.
    pub fn has_hole(&self) -> bool {
        fn in_list(seen: &Seen) -> bool {
            match seen {
                Seen::List(items, ..) => items.iter().any(|one| one.is_undefined() || in_list(one)),
                Seen::Instance(_, _, Some((_, view))) => in_list(view),
                Seen::Record(fields, _) => {
                    fields.iter().any(|(key, one)| key.is_empty() || in_list(one))
                }
                _ => false,
            }
        }
        match &self.value {
            Seen::Error(fields) => fields
                .iter()
                .any(|(_, one)| matches!(one, Seen::Text(text) if text.contains("undefined"))),
            other => {
                self.how != How::Called && in_list(other)
                    || in_list(&self.calls)
                    || self.changes.iter().any(|(.., after)| in_list(after))
            }
        }
    }

    /// Whether the test of one would pass for the other, however each got there.
    pub fn asserts_the_same(&self, other: &Self, but_for_receiver: bool) -> bool {
        let ends = |of: &Self| {
            let told = of.changes.iter().filter(|(at, ..)| *at > 0 || !but_for_receiver);
            Vec::from_iter(told.map(|(at, _, now)| (*at, now.clone())))
        };
        (self.how, self.threw, &self.value, self.same, &self.calls, &self.files, &self.printed)
            == (
                other.how,
                other.threw,
                &other.value,
                other.same,
                &other.calls,
                &other.files,
                &other.printed,
            )
            && self.patches == other.patches
            && ends(self) == ends(other)
    }

    /// Whether its result cannot be said whole, and what can be said holds of the other's too.
    pub fn misses_the_difference(&self, other: &Self) -> bool {
        !self.threw
            && self.value.tells()
            && self.same.is_none()
            && self.value.short_literal().is_none()
            && self.value.all_claims("", None) == other.value.all_claims("", None)
            && (&self.calls, &self.files) == (&other.calls, &other.files)
    }

    /// Whether the callback that is waited for was told of an error.
    pub fn is_error(&self) -> bool {
        self.how == How::Called
            && matches!(&self.value, Seen::List(items, ..) if matches!(items.first(), Some(Seen::Error(_))))
    }

    /// Whether they are the same but for what was printed, as a warning may be only once.
    pub fn is_like(&self, other: &Self) -> bool {
        *self == Self { printed: self.printed.clone(), ..other.clone() }
    }

    /// What two runs agree on. None if they did not even end in the same way.
    pub fn and(&self, other: &Self) -> Option<Self> {
        let changes = self.changes.iter().filter_map(|(place, before, after)| {
            let (.., theirs) = other.changes.iter().find(|(same, ..)| same == place)?;
            Some((*place, before.clone(), after.and(theirs)))
        });
        ((self.how, self.threw, self.same, &self.files)
            == (other.how, other.threw, other.same, &other.files))
            .then(|| Self {
                value: match (&self.value, &other.value) {
                    // A callback's arguments have nothing to do with one another.
                    (Seen::List(ours, length, whole), Seen::List(theirs, ..))
                        if self.how == How::Called =>
                    {
                        let agreed = ours.iter().zip(theirs).map(|(one, twin)| one.and(twin));
                        Seen::List(agreed.collect(), *length, *whole)
                    }
                    (ours, theirs) => ours.and(theirs),
                },
                calls: self.calls.and(&other.calls),
                changes: changes.collect(),
                waits: self.waits.max(other.waits),
                printed: self.printed.clone().filter(|_| self.printed == other.printed),
                ..self.clone()
            })
    }
}
