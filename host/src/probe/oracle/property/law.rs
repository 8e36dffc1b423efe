//! A property of a function, in terms that any language can run and print.

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use crate::domain::FindingKind;

/// What a claim may call. A member takes its first term for its receiver.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Callee {
    /// What the program calls last.
    Same,
    Function(usize),
    Method(String),
    Field(String),
    Builtin(Builtin),
}

/// What the language itself has for the same job.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Builtin {
    ReadJson,
    WriteJson,
    /// Runs a text as an expression.
    Evaluate,
    DeepEqual,
}

/// An expression about a program's last call. A receiver counts as the first input.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    /// An input, made anew.
    Input(usize),
    /// The same, where the call may change it. A language that cannot make it anew has no verdict.
    Before(usize),
    /// The very value that the call got, as the call left it.
    Used(usize),
    /// The inputs from this one on, as far as the callee takes them.
    Rest(usize),
    Result,
    Literal(Json),
    Call(Callee, Vec<Term>),
    /// How many items it has.
    Count(Box<Term>),
    /// What a method of the used receiver gives for each index below a number.
    Items(String, Box<Term>),
    /// Whether a number stands so to zero, by an operator such as `<=`.
    Sign(Box<Term>, &'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Relation {
    Equals,
    /// The same, for an input of a call that gives something else and so need not work in place.
    Stays,
    /// The two have no list or record in common.
    Apart,
    /// Two numbers have opposite signs, or are both zero.
    Opposes,
    AtMost,
    /// The left gives something if the right is true.
    Follows,
    /// If neither the result nor the left is above zero, the right is not either.
    Chains,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Claim {
    /// It applies only if this gives something.
    pub given: Option<Box<Term>>,
    pub left: Term,
    pub relation: Relation,
    pub right: Term,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Law {
    /// The call gives a result, or an error that the package made on purpose.
    Ends,
    /// It gives a result, and no error at all.
    Answers,
    /// Its result holds nothing that only an accident puts there, such as the text `undefined`.
    MakesSense,
    /// It adds nothing to the language's own prototypes.
    KeepsPrototypes,
    Claim(Claim),
}

/// Why a property was proposed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ground {
    /// No code should break it.
    Always,
    Docs,
    Names,
    /// Only its holding speaks for it.
    Runs,
}

#[derive(Clone, Debug)]
pub struct Property {
    pub kind: FindingKind,
    pub law: Law,
    pub ground: Ground,
    /// A clause, such as "parse undoes stringify".
    pub statement: String,
    /// Of a function's properties that share one, only the first that is believed counts. Findings
    /// that share one may have one cause.
    pub topic: String,
}

/// The way in which a run breaks a law.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Loss {
    Value,
    /// Only the case of letters, the space around a text, the sign of a zero or an empty part differs.
    Slight,
    /// A value has become one of another type.
    Kind,
    /// The same for a text.
    Misread,
    /// A field or an item has come or gone.
    Part,
    /// The package's own error, from a call that the claim adds.
    Refusal,
    /// An error of the language's.
    Crash,
    /// One that a built-in function made of the input, and that the package let through.
    Leak,
    Endless,
    /// A text holds `undefined`, `NaN` or the like.
    Garbled,
    Nan,
    /// It holds what every object inherits.
    Inherited,
}

#[derive(Clone, Debug, Deserialize)]
pub struct Breach {
    pub loss: Loss,
    /// Code that leads from either side to the first difference, such as `.a[0]`.
    #[serde(default)]
    pub path: String,
    /// The left side there, or the error.
    pub got: String,
    #[serde(default)]
    pub wanted: String,
    /// Whether a call gave a promise.
    #[serde(default)]
    pub waits: bool,
    /// For a crash: the last goal that ran, or else the file and the line.
    pub goal: Option<u32>,
    pub line: Option<(String, u32)>,
}

#[derive(Clone, Debug)]
pub enum Verdict {
    /// The law says nothing of this run, as when the function refused its input.
    Moot,
    Holds,
    Breaks(Box<Breach>),
}

/// As a guest sends it: whether it applies, or else how it breaks.
impl<'de> Deserialize<'de> for Verdict {
    fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Sent {
            Applies(bool),
            Breaks(Box<Breach>),
        }
        Ok(match Sent::deserialize(from)? {
            Sent::Applies(true) => Self::Holds,
            Sent::Applies(false) => Self::Moot,
            Sent::Breaks(breach) => Self::Breaks(breach),
        })
    }
}

impl Verdict {
    pub fn holds(&self) -> bool {
        matches!(self, Self::Holds)
    }

    pub fn breach(&self) -> Option<&Breach> {
        if let Self::Breaks(breach) = self { Some(breach) } else { None }
    }
}

impl Loss {
    /// Whether a format may well cause it for any input, as one does that has no types.
    pub fn is_of_format(self) -> bool {
        matches!(self, Self::Kind | Self::Slight)
    }
}

/// Breaches that share one may have one cause: the loss, and where a crash was.
pub type Way = (Loss, Option<u32>, Option<(String, u32)>);

impl Breach {
    pub fn way(&self) -> Way {
        (self.loss, self.goal, self.line.clone())
    }

    pub fn endless(how: String) -> Self {
        let (path, wanted) = Default::default();
        Self { loss: Loss::Endless, path, got: how, wanted, waits: false, goal: None, line: None }
    }
}

impl Term {
    pub fn call(callee: &Callee, terms: impl Into<Vec<Self>>) -> Self {
        Self::Call(callee.clone(), terms.into())
    }

    pub fn equals(self, right: Self) -> Law {
        self.is(Relation::Equals, right)
    }

    pub fn is(self, relation: Relation, right: Self) -> Law {
        Law::Claim(Claim { given: None, left: self, relation, right })
    }

    /// Itself, and all that it is made of.
    pub fn all(&self) -> Vec<&Self> {
        let inner = match self {
            Self::Call(_, terms) => &terms[..],
            Self::Count(term) | Self::Items(_, term) | Self::Sign(term, _) => {
                std::slice::from_ref(&**term)
            }
            _ => &[],
        };
        [self].into_iter().chain(inner.iter().flat_map(Self::all)).collect()
    }
}

impl Law {
    /// Whether it runs a result as code, which no project would have in a test that stays.
    pub fn evaluates(&self) -> bool {
        let does = |one: &Term| matches!(one, Term::Call(Callee::Builtin(Builtin::Evaluate), _));
        matches!(self, Self::Claim(claim) if claim.terms().any(does))
    }

    pub fn given(self, term: Term) -> Self {
        match self {
            Self::Claim(claim) => Self::Claim(Claim { given: Some(term.into()), ..claim }),
            other => other,
        }
    }
}

impl Claim {
    pub fn terms(&self) -> impl Iterator<Item = &Term> {
        self.left.all().into_iter().chain(self.right.all())
    }
}
