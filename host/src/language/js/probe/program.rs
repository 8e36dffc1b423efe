//! A program: a few calls, each of which may use the results of those before it.

use std::collections::BTreeSet;
use std::rc::Rc;

use serde::{Deserialize, Deserializer, Serialize};

pub type Text = Rc<str>;

/// One of our own few names, such as that of a built-in class.
type Name = &'static str;

/// Stored programs are read once, so the names in them may last.
fn name<'de, D: Deserializer<'de>>(from: D) -> Result<Name, D::Error> {
    String::deserialize(from).map(|name| &*name.leak())
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Value {
    Undefined,
    Null,
    Bool(bool),
    /// The bits of a float.
    Number(u64),
    Text(Text),
    Array(Vec<Value>),
    Object(Vec<(Text, Value)>),
    /// An expression that needs nothing around it, and the class of its value.
    Code {
        #[serde(deserialize_with = "name")]
        class: Name,
        code: Text,
    },
    /// Of an enum, with the value that it stands for.
    Member {
        code: Text,
        value: Box<Value>,
    },
    /// A built-in function, such as `new Set`, and its one argument.
    Made {
        #[serde(deserialize_with = "name")]
        class: Name,
        #[serde(deserialize_with = "name")]
        maker: Name,
        from: Box<Value>,
    },
    /// A callback that records its arguments.
    Spy {
        arity: u8,
        then: Then,
    },
    /// The callback that the test waits for.
    Done,
    /// A name in the test's temporary folder, and what is written there first.
    File {
        #[serde(deserialize_with = "name")]
        name: Name,
        content: Option<Text>,
    },
    /// A folder in that, with so many of [`FILES`] in it.
    Folder(u8),
    /// A word that no other program uses, or a pattern for it. What one step registers under it,
    /// a later one can look up, and no other test is affected.
    Fresh {
        is_pattern: bool,
    },
    /// The result of an earlier step.
    Var(usize),
    /// The result of a step of another program. [`Program::settle`] turns it into a `Var`.
    #[serde(skip)]
    Graft(Rc<Program>, usize),
}

/// What a callback does once it has recorded its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Then {
    Nothing,
    /// It calls the last, which it does not record.
    Next,
    /// It returns `false`, as to end a loop.
    Stop,
}

/// The variable for a function that several steps share.
pub const SHARED: &str = "listener";

/// Stands for the word of a [`Value::Fresh`] among an object's keys.
pub const FRESH_KEY: &str = "\0fresh";

pub const FILES: [(&str, &str); 4] =
    [("a.txt", "apple"), ("sub/b.txt", "pear"), ("c.json", r#"{"id":1}"#), ("sub/deep/.d", "")];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Access {
    Call,
    Get,
    Set,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Callee {
    Function {
        target: usize,
        construct: bool,
    },
    /// `target` is the listed function that it is, if any.
    Member {
        key: Text,
        access: Access,
        target: Option<usize>,
    },
    /// The receiver is itself a function.
    Invoke,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Step {
    pub callee: Callee,
    /// `Undefined` for a function that has none.
    pub receiver: Value,
    pub arguments: Vec<Value>,
}

/// Never empty. Its test is about the last step.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Program(pub Vec<Step>);

/// A step, then the argument in it, then the item in that, and so on.
pub type Site = Vec<usize>;

impl Value {
    pub fn number(number: f64) -> Self {
        Self::Number(number.to_bits())
    }

    pub fn text(text: &str) -> Self {
        Self::Text(text.into())
    }

    pub fn code(class: &'static str, code: &str) -> Self {
        Self::Code { class, code: code.into() }
    }

    pub fn of_json(json: &serde_json::Value) -> Self {
        use serde_json::Value as Json;
        match json {
            Json::Null => Self::Null,
            Json::Bool(truth) => Self::Bool(*truth),
            Json::Number(number) => Self::number(number.as_f64().unwrap_or(0.0)),
            Json::String(text) => Self::text(text),
            Json::Array(items) => Self::Array(items.iter().map(Self::of_json).collect()),
            Json::Object(fields) => Self::Object(
                fields.iter().map(|(key, one)| (key.as_str().into(), Self::of_json(one))).collect(),
            ),
        }
    }

    /// As `typeof` has it, but for `null`, arrays, and results, which may be anything.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Undefined => "undefined",
            Self::Null => "null",
            Self::Bool(_) => "boolean",
            Self::Number(_) => "number",
            Self::Text(_)
            | Self::File { .. }
            | Self::Folder(_)
            | Self::Fresh { is_pattern: false } => "string",
            Self::Member { value, .. } => value.kind(),
            Self::Array(_) => "array",
            Self::Code { class: "Function", .. } | Self::Spy { .. } | Self::Done => "function",
            Self::Code { class: "BigInt", .. } => "bigint",
            Self::Code { class: "Symbol", .. } => "symbol",
            Self::Object(_) | Self::Code { .. } | Self::Made { .. } | Self::Fresh { .. } => {
                "object"
            }
            Self::Var(_) | Self::Graft(..) => "result",
        }
    }

    /// The same, but for the class of a built-in object.
    pub fn sort(&self) -> &'static str {
        match self {
            Self::Code { class, .. } | Self::Made { class, .. }
                if self.kind() == "object" && *class != "Object" =>
            {
                class
            }
            other => other.kind(),
        }
    }

    pub fn parts(&self) -> Vec<&Self> {
        match self {
            Self::Array(items) => items.iter().collect(),
            Self::Object(fields) => fields.iter().map(|(_, value)| value).collect(),
            Self::Made { from, .. } => vec![from],
            _ => Vec::new(),
        }
    }

    fn parts_mut(&mut self) -> Vec<&mut Self> {
        match self {
            Self::Array(items) => items.iter_mut().collect(),
            Self::Object(fields) => fields.iter_mut().map(|(_, value)| value).collect(),
            Self::Made { from, .. } => vec![from],
            _ => Vec::new(),
        }
    }

    pub fn visit<'a>(&'a self, see: &mut impl FnMut(&'a Self)) {
        see(self);
        match self {
            Self::Array(items) => items.iter().for_each(|item| item.visit(see)),
            Self::Object(fields) => fields.iter().for_each(|(_, field)| field.visit(see)),
            Self::Made { from, .. } => from.visit(see),
            _ => {}
        }
    }

    fn change(&mut self, change: &mut impl FnMut(&mut Self)) {
        self.parts_mut().into_iter().for_each(|part| part.change(change));
        change(self);
    }

    /// That of one of its parts, if it is a record.
    pub fn key(&self, place: usize) -> Option<&str> {
        if let Self::Object(fields) = self { Some(&fields.get(place)?.0) } else { None }
    }

    pub fn as_text(&self) -> Option<&Text> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub fn as_number(&self) -> Option<f64> {
        if let Self::Number(bits) = self { Some(f64::from_bits(*bits)) } else { None }
    }

    /// Whether it is a function that leaves a caller who wants an answer with `undefined`.
    pub fn gives_nothing(&self) -> bool {
        matches!(self, Self::Spy { then: Then::Nothing, .. } | Self::Done)
            || matches!(self, Self::Code { code, .. } if &**code == "() => {}")
    }

    /// Whether it is the fresh word, or has that for a key.
    pub fn is_fresh(&self) -> bool {
        match self {
            Self::Object(fields) => fields.iter().any(|(key, _)| **key == *FRESH_KEY),
            other => matches!(other, Self::Fresh { .. }),
        }
    }

    fn rename_key(&mut self, old: &str, new: &str) {
        if let Self::Object(fields) = self {
            fields
                .iter_mut()
                .filter(|(key, _)| **key == *old)
                .for_each(|(key, _)| *key = new.into());
        }
    }

    /// Whether it means the same in any program.
    pub fn stands_alone(&self) -> bool {
        !matches!(self, Self::Var(_))
            && !self.is_fresh()
            && self.parts().into_iter().all(Self::stands_alone)
    }
}

impl Callee {
    pub fn target(&self) -> Option<usize> {
        match *self {
            Self::Function { target, .. } => Some(target),
            Self::Member { target, .. } => target,
            Self::Invoke => None,
        }
    }
}

impl Step {
    pub fn target(&self) -> Option<usize> {
        self.callee.target()
    }

    pub fn constructs(&self) -> bool {
        matches!(self.callee, Callee::Function { construct: true, .. })
    }

    /// Whether arguments may be added and taken away.
    pub fn is_call(&self) -> bool {
        !matches!(self.callee, Callee::Member { access: Access::Get | Access::Set, .. })
    }

    /// Whether it hands the package something under a fresh word.
    pub fn registers(&self) -> bool {
        self.receiver == Value::Undefined && matches!(self.arguments[..], [Value::Fresh { .. }, ..])
    }

    pub fn is_given_itself(&self) -> bool {
        let is_receiver =
            |value: &&Value| matches!(value, Value::Var(_)) && **value == self.receiver;
        self.values().into_iter().filter(is_receiver).count() > 1
    }

    /// Every value in it, at any depth.
    pub fn values(&self) -> Vec<&Value> {
        let mut all = Vec::new();
        self.arguments
            .iter()
            .chain([&self.receiver])
            .for_each(|value| value.visit(&mut |one| all.push(one)));
        all
    }

    pub fn uses(&self) -> impl Iterator<Item = usize> {
        self.values()
            .into_iter()
            .filter_map(|value| if let Value::Var(step) = value { Some(*step) } else { None })
    }

    fn change(&mut self, mut change: impl FnMut(&mut Value)) {
        self.arguments
            .iter_mut()
            .chain([&mut self.receiver])
            .for_each(|value| value.change(&mut change));
    }

    fn renumber(&mut self, number: impl Fn(usize) -> usize) {
        self.change(|value| {
            if let Value::Var(step) = value {
                *step = number(*step);
            }
        });
    }
}

impl Program {
    pub fn last(&self) -> &Step {
        &self.0[self.0.len() - 1]
    }

    /// Calls `see` on every value in it, at any depth.
    pub fn visit<'a>(&'a self, mut see: impl FnMut(&'a Value)) {
        let values = self.0.iter().flat_map(|step| step.arguments.iter().chain([&step.receiver]));
        values.for_each(|value| value.visit(&mut see));
    }

    pub fn has(&self, test: impl Fn(&Value) -> bool) -> bool {
        let mut is_found = false;
        self.visit(|value| is_found = is_found || test(value));
        is_found
    }

    pub fn get(&self, site: &[usize]) -> &Value {
        let argument = &self.0[site[0]].arguments[site[1]];
        site[2..].iter().fold(argument, |value, &place| value.parts()[place])
    }

    pub fn sites(&self) -> Vec<(Site, &Value)> {
        let arguments = self.0.iter().enumerate().flat_map(|(number, step)| {
            step.arguments
                .iter()
                .enumerate()
                .map(move |(place, value)| (vec![number, place], value))
        });
        let (mut all, mut next): (Vec<_>, _) = (arguments.collect(), 0);
        while let Some((site, value)) = all.get(next).cloned() {
            let parts = value.parts().into_iter().enumerate();
            all.extend(parts.map(|(place, part)| ([&site[..], &[place]].concat(), part)));
            next += 1;
        }
        all
    }

    pub fn at(&mut self, site: &[usize]) -> &mut Value {
        let argument = &mut self.0[site[0]].arguments[site[1]];
        site[2..].iter().fold(argument, |value, &place| value.parts_mut().swap_remove(place))
    }

    pub fn with(&self, site: &[usize], value: Value) -> Self {
        let mut changed = self.clone();
        *changed.at(site) = value;
        changed
    }

    pub fn with_fresh(&self, word: &str) -> Self {
        let mut named = self.clone();
        for step in &mut named.0 {
            step.change(|value| match value {
                Value::Fresh { is_pattern: true } => {
                    *value = Value::code("RegExp", &format!("/{word}/"))
                }
                Value::Fresh { .. } => *value = Value::text(word),
                other => other.rename_key(FRESH_KEY, word),
            });
        }
        named
    }

    /// With the fresh word for this text, as a value and as a key.
    pub fn freshened(&self, text: &str) -> Self {
        let mut changed = self.clone();
        for step in &mut changed.0 {
            step.change(|value| match value {
                Value::Text(own) if **own == *text => *value = Value::Fresh { is_pattern: false },
                other => other.rename_key(text, FRESH_KEY),
            });
        }
        changed
    }

    /// A function that several calls of one object get is one function, so that `off` can undo `on`.
    pub fn shared(&self) -> Option<&Value> {
        self.0.iter().enumerate().find_map(|(number, step)| {
            let is_alike = |other: &&Step| {
                other.receiver == step.receiver && step.receiver != Value::Undefined
            };
            let later = self.0[number + 1..].iter().filter(is_alike);
            later.flat_map(|other| &other.arguments).find(|one| {
                one.kind() == "function" && **one != Value::Done && step.arguments.contains(one)
            })
        })
    }

    /// With [`SHARED`] in the places of that function.
    pub fn with_shared(&self) -> Self {
        let (mut named, shared) = (self.clone(), self.shared());
        for step in &mut named.0 {
            step.change(|value| {
                if Some(&*value) == shared {
                    *value = Value::code("Name", SHARED);
                }
            });
        }
        named
    }

    /// A stored program, with today's numbers for its targets. None if one is gone, or it is damaged.
    pub fn retargeted(mut self, number: impl Fn(usize) -> Option<usize>) -> Option<Self> {
        for (place, step) in self.0.iter_mut().enumerate() {
            let is_sound = |value: &&Value| match value {
                Value::Var(used) => *used < place,
                Value::Spy { arity, then } => *arity <= 4 && (*arity > 0 || *then != Then::Next),
                Value::Folder(files) => usize::from(*files) <= FILES.len(),
                _ => true,
            };
            step.values().iter().all(is_sound).then_some(())?;
            if let Callee::Function { target, .. } | Callee::Member { target: Some(target), .. } =
                &mut step.callee
            {
                *target = number(*target)?;
            }
        }
        (!self.0.is_empty()).then_some(self)
    }

    /// These of its steps, and those whose results they use.
    pub fn part(steps: &[Step], mut kept: BTreeSet<usize>) -> Self {
        let mut next = Vec::from_iter(kept.iter().copied());
        while let Some(step) = next.pop() {
            next.extend(steps[step].uses().filter(|used| kept.insert(*used)));
        }
        let places = Vec::from_iter(kept);
        let mut part = Vec::from_iter(places.iter().map(|&step| steps[step].clone()));
        part.iter_mut()
            .for_each(|step| step.renumber(|old| places.partition_point(|at| *at < old)));
        Self(part)
    }

    pub fn is_used(&self, step: usize) -> bool {
        self.0.iter().flat_map(Step::uses).any(|used| used == step)
    }

    pub fn insert(&mut self, place: usize, step: Step) {
        self.0[place..]
            .iter_mut()
            .for_each(|later| later.renumber(|old| old + usize::from(old >= place)));
        self.0.insert(place, step);
    }

    /// With the later steps of a program that begins alike, before its own last. They get the
    /// result of its own first step.
    pub fn joined(&self, other: &Self) -> Self {
        let (mut joined, first) = (self.clone(), self.0.len() - 1);
        for (place, mut step) in (first..).zip(other.0[1..].iter().cloned()) {
            step.renumber(|old| if old == 0 { 0 } else { first + old - 1 });
            joined.insert(place, step);
        }
        joined
    }

    /// Those that used the step use `instead`, which is earlier than it, or stands alone.
    pub fn without(&self, gone: usize, instead: &Value) -> Self {
        let mut steps = self.0.clone();
        steps.remove(gone);
        for step in &mut steps {
            step.change(|value| match value {
                Value::Var(used) if *used == gone => *value = instead.clone(),
                Value::Var(used) if *used > gone => *used -= 1,
                _ => {}
            });
        }
        Self(steps)
    }

    /// Brings in the steps of each graft, and drops those that cannot bear on the last.
    pub fn settle(self) -> Self {
        if self.0.len() == 1 && !self.has(|value| matches!(value, Value::Graft(..))) {
            return self;
        }
        let (mut steps, mut places) = (Vec::<Step>::new(), Vec::new());
        for mut step in self.0 {
            step.renumber(|old| places[old]);
            step.change(|value| {
                let Value::Graft(other, result) = value.clone() else { return };
                let first = steps.len();
                steps.extend(other.0.iter().cloned());
                steps[first..].iter_mut().for_each(|step| step.renumber(|old| old + first));
                *value = Value::Var(first + result);
            });
            places.push(steps.len());
            steps.push(step);
        }
        // A step bears on those that it uses too, since it may change their results.
        let last = &steps[steps.len() - 1];
        let looks_up = steps.iter().any(|step| {
            (step == last || !step.registers()) && step.values().into_iter().any(Value::is_fresh)
        });
        let mut linked: Vec<_> =
            steps.iter().map(|step| step == last || looks_up && step.registers()).collect();
        for _ in 0..3 {
            for (number, step) in steps.iter().enumerate().rev() {
                if linked[number] || step.uses().any(|used| linked[used]) {
                    linked[number] = true;
                    step.uses().for_each(|used| linked[used] = true);
                }
            }
        }
        Self::part(&steps, (0..steps.len()).filter(|&step| linked[step]).collect())
    }
}
