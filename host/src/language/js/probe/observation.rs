//! All that one run was seen to do.

use std::borrow::Cow;

use serde::Deserialize;

use super::outside::Sight;
use super::seen::{Fields, Seen};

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
    /// For a program that meets the outside.
    pub outside: Option<Sight>,
}

impl Observation {
    /// Empty for a program that does not meet the outside.
    pub fn sight(&self) -> Cow<'_, Sight> {
        self.outside.as_ref().map_or_else(Cow::default, Cow::Borrowed)
    }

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
            || self.outside.as_ref().is_some_and(Sight::tells)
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
            && self.sight().is_like(&other.sight())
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
            && self.sight().is_like(&other.sight())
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

    /// Whether its result holds one, which may be that of the package's loading.
    pub fn has_date(&self) -> bool {
        fn is_in(seen: &Seen) -> bool {
            match seen {
                Seen::Date(_) => true,
                Seen::List(items, ..) => items.iter().any(is_in),
                Seen::Record(fields, _) | Seen::Instance(_, fields, _) => {
                    fields.iter().any(|(_, one)| is_in(one))
                }
                _ => false,
            }
        }
        is_in(&self.value)
    }

    /// What two runs agree on. None if they did not even end in the same way.
    pub fn and(&self, other: &Self) -> Option<Self> {
        let changes = self.changes.iter().filter_map(|(place, before, after)| {
            let (.., theirs) = other.changes.iter().find(|(same, ..)| same == place)?;
            Some((*place, before.clone(), after.and(theirs)))
        });
        let outside = match &self.outside {
            Some(ours) => Some(ours.and(&other.sight())?),
            None => None,
        };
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
                outside,
                changes: changes.collect(),
                waits: self.waits.max(other.waits),
                printed: self.printed.clone().filter(|_| self.printed == other.printed),
                ..self.clone()
            })
    }
}
