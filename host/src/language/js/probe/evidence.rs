//! The values that are known to suit each place in a call: from docs, tests, and what the code does.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use super::factories::Factory;
use super::parameter::{Parameter, names_a_folder};
use super::program::{Access, Callee, Step};
use super::types::Type;
use super::value::{Text, Value};
use crate::probe::text::{Format, Lexicon, is_out_of_form};

/// How many values are kept for a slot.
const MOST_KEPT: usize = 24;

const LONGEST_TEXT: usize = 160;

/// A place for a value: a parameter, a field that the package reads, or an item of one of those.
#[derive(Clone, Copy, Default)]
pub struct Slot {
    own: u64,
    name: u64,
    /// Whether its name says enough for what suits others of that name to suit it.
    is_shared: bool,
    pub is_item: bool,
    /// Whether it is an item of a list that is a whole argument or option.
    pub is_listed: bool,
    pub is_folder: bool,
    format: Option<&'static Format>,
    /// For a field, the one kind that its use or its name calls for, if any.
    pub kind: Option<&'static str>,
}

/// As in `parse('<your text>')`, where the docs leave the value to the reader.
pub fn is_placeholder(text: &str) -> bool {
    let inner = text.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')).unwrap_or("");
    inner.contains(' ') && inner.chars().all(|one| one.is_alphabetic() || one == ' ')
}

fn hash(key: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one(key)
}

impl Slot {
    /// Of one of a step's arguments.
    pub fn of(step: &Step, place: usize, parameter: Option<&Parameter>) -> Self {
        match &step.callee {
            Callee::Member { key, access: Access::Set, .. } => Self::field(key),
            _ => Self::parameter(step.target(), place, parameter),
        }
    }

    pub fn parameter(target: Option<usize>, place: usize, parameter: Option<&Parameter>) -> Self {
        let name = parameter.map_or("", |one| &one.name);
        let place = if parameter.is_some_and(|one| one.rest) { usize::MAX } else { place };
        Self {
            own: hash((target, place, name)),
            name: hash(name),
            is_shared: name.len() > 2,
            is_item: false,
            is_listed: false,
            is_folder: parameter.is_some_and(|one| one.is_folder),
            format: parameter.and_then(|one| one.format),
            kind: None,
        }
    }

    pub fn field(key: &str) -> Self {
        let (name, format) = (hash(key), Format::named(key));
        let kind = match Type::by_name(key) {
            Type::Record(_) | Type::Dictionary(_) => Some("object"),
            Type::Text | Type::Path => Some("string"),
            Type::Bool => Some("boolean"),
            Type::Function => Some("function"),
            _ => format.map(|_| "string"),
        };
        let is_folder = names_a_folder(key);
        Self { own: name, name, is_shared: true, is_folder, format, kind, ..Self::default() }
    }

    pub fn is_field(self) -> bool {
        self.own == self.name && !self.is_item && self.own != 0
    }

    fn item(self) -> Self {
        let next = |key: u64| key.rotate_left(7).wrapping_add(1);
        Self { own: next(self.own), name: next(self.name), is_item: true, kind: None, ..self }
    }
}

/// What the code has been seen to read a slot's text as.
#[derive(Clone, Copy)]
pub enum Reading {
    File,
    /// With its format, if that is known.
    Text(Option<&'static Format>),
}

#[derive(Default)]
struct Values(HashMap<u64, Vec<Value>>);

impl Values {
    fn of(&self, slot: Slot) -> &[Value] {
        let by_name = || self.0.get(&slot.name).filter(|_| slot.is_shared);
        self.0.get(&slot.own).or_else(by_name).map_or(&[], Vec::as_slice)
    }

    /// The first stay. Of the later ones, the newest do.
    fn add(&mut self, slot: Slot, value: &Value) {
        for key in [slot.own, slot.name] {
            let known = self.0.entry(key).or_default();
            if !known.contains(value) {
                if known.len() == MOST_KEPT {
                    known.remove(MOST_KEPT * 2 / 3);
                }
                known.push(value.clone());
            }
        }
    }
}

#[derive(Default)]
pub struct Evidence {
    pub lexicon: Lexicon,
    /// Those in the docs and the tests, wherever they stand.
    pub texts: Vec<Text>,
    pub factories: Vec<Factory>,
    /// What the package emits.
    pub events: Vec<Value>,
    /// The keys that it reads of what it calls its options.
    pub options: Vec<Text>,
    /// By the key of each field that the package reads or sets.
    fields: HashMap<Text, Slot>,
    /// By a name, the kinds that the code tests it for. An empty one stands for any.
    tested: HashMap<u64, HashSet<String>>,
    /// Every list and record in an example.
    values: HashSet<Value>,
    shown: Values,
    worked: Values,
    readings: HashMap<u64, Reading>,
    /// The slots that have been shown a text, each with whether any was of the format of its name.
    has_format: HashMap<u64, bool>,
    /// By the tag of a component, those that examples put it in.
    pub parents: HashMap<Text, HashSet<Text>>,
    /// By function, the fewest arguments that an example gives it, and the most.
    pub fewest: HashMap<usize, usize>,
    pub most: HashMap<usize, usize>,
}

impl Evidence {
    /// Takes a text that the package may be meant to read.
    pub fn note_text(&mut self, text: &str) {
        if (1..=LONGEST_TEXT).contains(&text.len())
            && !is_placeholder(text)
            && self.lexicon.note_text(text)
        {
            self.texts.push(text.into());
        }
    }

    pub fn note_field(&mut self, key: &str) {
        if !self.fields.contains_key(key) {
            self.fields.insert(key.into(), Slot::field(key));
        }
    }

    /// Of a field that has been noted, with the kind that one use of it calls for.
    pub fn note_option(&mut self, key: &str, kind: Option<&'static str>) {
        if self.options.iter().all(|known| **known != *key) {
            self.options.push(key.into());
        }
        if let Some(slot) = self.fields.get_mut(key) {
            slot.kind = kind.or(slot.kind);
        }
    }

    pub fn note_test(&mut self, name: &str, kind: &str) {
        self.tested.entry(hash(name)).or_default().insert(kind.to_owned());
    }

    pub fn is_field(&self, key: &str) -> bool {
        self.fields.contains_key(key)
    }

    /// The slot of one of a value's parts. What stands under any other key is an item.
    pub fn inside(&self, slot: Slot, key: Option<&str>) -> Slot {
        let is_listed = key.is_none() && !slot.is_item && !self.may_take(slot, "");
        let field = key.and_then(|key| self.fields.get(key).copied());
        field.unwrap_or(Slot { is_listed, ..slot.item() })
    }

    /// Calls `see` on a value and on all that it holds.
    fn walk(&self, slot: Slot, value: &Value, see: &mut impl FnMut(Slot, &Value)) {
        see(slot, value);
        for (place, part) in value.parts().into_iter().enumerate() {
            self.walk(self.inside(slot, value.key(place)), part, see);
        }
    }

    fn slots(&self, slot: Slot, value: &Value) -> Vec<(Slot, Value)> {
        let mut all = Vec::new();
        self.walk(slot, value, &mut |slot, one| all.push((slot, one.clone())));
        all.retain(|(_, one)| one.stands_alone());
        all
    }

    /// A person has passed it there.
    pub fn note_shown(&mut self, slot: Slot, value: &Value) {
        for (slot, one) in self.slots(slot, value) {
            self.shown.add(slot, &one);
            match one {
                Value::Text(text) => {
                    let samples = slot.format.map_or(&[][..], |format| format.samples);
                    *self.has_format.entry(slot.own).or_default() |=
                        !is_out_of_form(&text, samples.iter().copied());
                    self.lexicon.note_text(&text);
                }
                _ if !one.parts().is_empty() => _ = self.values.insert(one),
                _ => {}
            }
        }
    }

    /// It has made a sound call there.
    pub fn note_worked(&mut self, slot: Slot, value: &Value) {
        self.slots(slot, value).iter().for_each(|(slot, one)| self.worked.add(*slot, one));
    }

    /// Whether that is news.
    pub fn note_reading(&mut self, slot: Slot, reading: Reading) -> bool {
        let is_news = match self.readings.get(&slot.own) {
            None => true,
            Some(known) => {
                matches!(known, Reading::Text(None)) && !matches!(reading, Reading::Text(None))
            }
        };
        self.readings.extend(is_news.then_some((slot.own, reading)));
        is_news
    }

    pub fn shown(&self, slot: Slot) -> &[Value] {
        self.shown.of(slot)
    }

    /// Whether examples pass this kind there, and not only to another parameter of that name.
    pub fn shows_kind(&self, slot: Slot, kind: &str) -> bool {
        self.shown.0.get(&slot.own).into_iter().flatten().any(|one| one.kind() == kind)
    }

    pub fn shows_field(&self, key: &str, value: &Value) -> bool {
        self.shown(Slot::field(key)).contains(value)
    }

    pub fn worked(&self, slot: Slot) -> &[Value] {
        self.worked.of(slot)
    }

    pub fn shows(&self, value: &Value) -> bool {
        self.values.contains(value)
    }

    pub fn is_file(&self, slot: Slot) -> bool {
        matches!(self.readings.get(&slot.own), Some(Reading::File))
    }

    /// Of the format that its use or its name calls for.
    pub fn samples(&self, slot: Slot) -> &'static [&'static str] {
        match self.readings.get(&slot.own) {
            Some(Reading::Text(Some(format))) => format.samples,
            _ if self.has_format.get(&slot.own) == Some(&false) => &[],
            _ => slot.format.map_or(&[], |format| format.samples),
        }
    }

    /// The texts that suit it, the most ordinary first.
    pub fn examples(&self, slot: Slot) -> impl Iterator<Item = &str> {
        let shown = self.shown(slot).iter().filter_map(|one| Some(&**one.as_text()?));
        shown.chain(self.samples(slot).iter().copied())
    }

    /// Whether what is known to suit the slot is all of other kinds.
    pub fn is_unlike(&self, slot: Slot, value: &Value) -> bool {
        let (shown, is_blank) = (self.shown(slot), |one: &Value| {
            matches!(one, Value::Null | Value::Undefined)
                || one.kind() == "result" && (!slot.is_field() || slot.kind == Some("function"))
        });
        let wanted = self.readings.get(&slot.own).map(|_| "string").or(slot.kind);
        let wants_other = wanted.is_some_and(|kind| kind != value.kind());
        let is_other = |one: &Value| one.sort() != value.sort();
        !is_blank(value)
            && shown.iter().all(is_other)
            && (wants_other || !shown.iter().all(is_blank))
    }

    /// Whether the code looks to see if what is in the slot is of this kind, or the examples vary.
    pub fn may_take(&self, slot: Slot, kind: &str) -> bool {
        let shown = self.shown(slot);
        self.tested.get(&slot.name).is_some_and(|all| all.contains(kind) || all.contains(""))
            || shown.iter().any(|one| one.kind() != shown[0].kind())
    }
}
