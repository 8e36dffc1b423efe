//! A value as a tree of the ways in which it is made. A program is a call at the root of one.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Value {
    /// A place in the package's table of types.
    pub kind: usize,
    pub shape: Shape,
    pub parts: Vec<Value>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Shape {
    /// `nil`, or a struct or an array with nothing set.
    Zero,
    Bool(bool),
    Int(i128),
    /// The bits of a float64.
    Float(u64),
    Complex(u64, u64),
    /// A string, or bytes in a slice or an array.
    Text(Vec<u8>),
    List,
    /// Its parts are a key, its value, the next key, and so on.
    Map,
    /// It has a part for each field that a test can set.
    Record,
    Pointer,
    /// An interface that holds its one part.
    Boxed,
    /// The first result of a callee, or the address of that, or what that points to.
    Call(usize),
    /// Its first part, after the steps that are its other parts.
    Used,
    /// A call of a method, less the receiver.
    Step(usize),
    Callback(Body),
    Channel {
        closed: bool,
    },
    /// A new folder, or a file in it. That exists if there is a part, which is its content.
    Path {
        is_folder: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Body {
    /// It returns its parts.
    Fixed,
    /// It returns its first argument.
    Same,
    /// It says whether its first argument is less than its second.
    Less,
}

#[derive(Clone, Debug, Hash, Serialize, Deserialize)]
pub struct Program {
    /// Among those that the probe is to test.
    pub function: usize,
    pub call: Value,
}

impl Value {
    pub fn leaf(kind: usize, shape: Shape) -> Self {
        Self { kind, shape, parts: Vec::new() }
    }

    pub fn with(&self, shape: Shape) -> Self {
        Self::leaf(self.kind, shape)
    }

    pub fn is_zero(&self) -> bool {
        match &self.shape {
            Shape::Zero | Shape::Bool(false) | Shape::Int(0) | Shape::Float(0) => true,
            Shape::Complex(0, 0) => true,
            Shape::Record => self.parts.iter().all(Self::is_zero),
            Shape::Text(text) => text.is_empty(),
            _ => false,
        }
    }

    /// Of a basic type.
    pub fn is_literal(&self) -> bool {
        !matches!(self.shape, Shape::Call(_) | Shape::Used | Shape::Path { .. })
    }

    /// Of a slice.
    pub fn is_empty_list(&self) -> bool {
        matches!(self.shape, Shape::List | Shape::Zero) && self.parts.is_empty()
    }

    /// Whether it has a number beside a slice, which is likely to be the length of that.
    pub fn has_length(&self) -> bool {
        self.parts.iter().any(|part| part.shape == Shape::List)
            && self.parts.iter().any(|part| matches!(part.shape, Shape::Int(_)))
    }

    pub fn callee(&self) -> Option<usize> {
        match self.shape {
            Shape::Call(callee) | Shape::Step(callee) => Some(callee),
            _ => None,
        }
    }

    /// The calls that make a call's arguments.
    pub fn preparations(&self) -> impl Iterator<Item = &Self> {
        self.parts.iter().flat_map(Self::all).filter(|one| one.callee().is_some())
    }

    /// How it was first made, and each step since.
    pub fn history(&self) -> (&Self, Vec<&Self>) {
        match &self.parts[..] {
            [earlier, steps @ ..] if self.shape == Shape::Used => {
                let (made, before) = earlier.history();
                (made, before.into_iter().chain(steps).collect())
            }
            _ => (self, Vec::new()),
        }
    }

    pub fn size(&self) -> usize {
        1 + self.parts.iter().map(Self::size).sum::<usize>()
    }

    /// All the texts in it.
    pub fn texts(&self) -> impl Iterator<Item = &[u8]> {
        self.all().into_iter().filter_map(|one| match &one.shape {
            Shape::Text(text) => Some(&text[..]),
            _ => None,
        })
    }

    /// Those of them that are UTF-8.
    pub fn strings(&self) -> impl Iterator<Item = &str> {
        self.texts().filter_map(|text| str::from_utf8(text).ok())
    }

    /// Itself, then all that it is made of.
    pub fn all(&self) -> Vec<&Self> {
        let (mut all, mut next) = (vec![self], 0);
        while let Some(value) = all.get(next).copied() {
            all.extend(&value.parts);
            next += 1;
        }
        all
    }

    /// Calls `visit` on each part and then on the whole, all the way down.
    pub fn each_mut(&mut self, visit: &mut impl FnMut(&mut Self)) {
        self.parts.iter_mut().for_each(|part| part.each_mut(visit));
        visit(self);
    }

    /// Of a map. A literal may not have a key twice.
    pub fn entries(&self) -> Vec<&[Self; 2]> {
        let all = self.parts.as_chunks().0;
        let is_first = |(at, [key, _]): &(usize, &[Self; 2])| {
            all[..*at].iter().all(|[earlier, _]| earlier != key)
        };
        all.iter().enumerate().filter(is_first).map(|(_, entry)| entry).collect()
    }
}
