//! A value as a run showed it, and what two runs agree on.

use serde::Deserialize;

use super::code;
use crate::language::js::syntax::quote;

/// A longer value is asserted by its telling parts.
const LONGEST_LITERAL: usize = 260;

/// The view of a list that holds the same items in an order that varies.
pub const SORTED: &str = "[...$].sort()";

pub type Fields = Vec<(String, Seen)>;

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
}
