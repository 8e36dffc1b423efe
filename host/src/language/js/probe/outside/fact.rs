//! What a run asked of the outside, and what the outside then showed.

use serde::Deserialize;

use crate::language::js::probe::seen::Seen;

/// How Testing Library finds something on the page.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Query {
    Window,
    Body,
    Root,
    /// The one that the program passes.
    Element,
    /// With its name.
    Role(String, Option<String>),
    Label(String),
    Placeholder(String),
    Text(String),
    TestId(String),
    Nth(Box<Query>, usize),
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Fact {
    Status,
    Json,
    Text,
    Header(String),
    /// A hook's result, or one part of it.
    Current(Option<String>),
    /// The result of one of a hook's functions that changes nothing.
    Gives,
    /// With the name of the storage, and the key.
    Stored(String),
    Title,
    /// Of the page's body.
    Style(String),
    /// How long the last call waited.
    Elapsed,
    Count(Query),
    /// Whether a text is there, but not to be seen.
    Hidden(Query),
    Property(Query, String),
    Attribute(Query, String),
}

pub type Facts = Vec<(Fact, Seen)>;

/// How often a stub was called, and the arguments of its first calls if those are effects.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Asked(pub usize, pub Option<Vec<Vec<Seen>>>);

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct Sight {
    /// By stub. Those that the run never came to are missing.
    pub asked: Vec<Asked>,
    pub shown: Facts,
    /// Before the last step, if that is an act or the clock is fake.
    pub earlier: Option<Box<Sight>>,
    /// The steps whose work went on in promises.
    #[serde(default)]
    pub settling: Vec<usize>,
    /// Whether React has logged an error, as it does each that a boundary catches.
    #[serde(default)]
    pub complains: bool,
    /// The facts that would be otherwise without one of the program's options.
    #[serde(skip)]
    pub stressed: Vec<Fact>,
}

impl Fact {
    /// What a test finds where the worker has nothing to tell.
    fn absent(&self) -> Option<Seen> {
        match self {
            Self::Count(_) => Some(Seen::Code("0".into())),
            Self::Stored(_) | Self::Attribute(Query::Root, _) => Some(Seen::Code("null".into())),
            Self::Title | Self::Style(_) => Some(Seen::Text(String::new())),
            _ => None,
        }
    }

    pub fn is_style(&self) -> bool {
        matches!(self, Self::Attribute(query, name) if name == "class" && *query != Query::Root)
    }

    /// The less, the more a user would notice that it has this value.
    pub fn weight(&self, seen: &Seen) -> u8 {
        let is_off =
            ["0", "false", "'false'", "null"].map(Some).contains(&seen.literal().as_deref());
        match self {
            _ if self.is_style() => 4,
            Self::Attribute(..) | Self::Property(..) => 2 * u8::from(is_off),
            Self::Count(_) | Self::Hidden(_) => 1 + 2 * u8::from(is_off),
            _ => 0,
        }
    }
}

impl Sight {
    pub fn get(&self, fact: &Fact) -> Option<Seen> {
        let found = self.shown.iter().find(|(one, _)| one == fact);
        found.map(|(_, seen)| seen.clone()).or_else(|| fact.absent())
    }

    pub fn status(&self) -> Option<u16> {
        Some(self.get(&Fact::Status)?.number()? as u16)
    }

    pub fn calls(&self, stub: usize) -> usize {
        self.asked.get(stub).map_or(0, |asked| asked.0)
    }

    /// The stubs that have had calls which are effects, each with its number.
    pub fn effects(&self) -> impl Iterator<Item = (usize, &Asked)> {
        self.asked.iter().enumerate().filter(|(_, asked)| asked.0 > 0 && asked.1.is_some())
    }

    pub fn tells(&self) -> bool {
        self.effects().next().is_some()
            || self.news(self.earlier.as_deref().unwrap_or(self)).next().is_some()
            || self.shown.iter().any(|(fact, seen)| *fact != Fact::Elapsed && seen.tells())
    }

    /// The facts that are otherwise in another, with what they are here.
    pub fn news<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = (&'a Fact, Seen)> {
        let is_gone = |(fact, _): &&(Fact, Seen)| self.shown.iter().all(|(own, _)| own != fact);
        let all = self.shown.iter().chain(other.shown.iter().filter(is_gone));
        all.filter_map(|(fact, _)| {
            let now = self.get(fact).filter(|now| other.get(fact).as_ref() != Some(now))?;
            // Of what has only just appeared, it goes without saying that it is shown and enabled.
            let is_default = matches!(fact, Fact::Property(..) | Fact::Hidden(_))
                && now.literal().as_deref() == Some("false");
            if is_default && other.get(fact).is_none() {
                return None;
            }
            (now.tells() || now.is_undefined() && other.get(fact).is_some()).then_some((fact, now))
        })
    }

    /// Whether its last step is known to have changed nothing.
    pub fn is_quiet(&self) -> bool {
        self.earlier.as_ref().is_some_and(|earlier| earlier.is_like(self))
    }

    /// Whether a test of one would pass for the other.
    pub fn is_like(&self, other: &Self) -> bool {
        self.shown == other.shown
            && self.effects().map(|(_, asked)| asked).eq(other.effects().map(|(_, asked)| asked))
    }

    /// What two runs agree on. None if they did not even do the same.
    pub fn and(&self, other: &Self) -> Option<Self> {
        let both = |ours: &Vec<Seen>, theirs: &Vec<Seen>| {
            Vec::from_iter(ours.iter().zip(theirs).map(|(one, twin)| one.and(twin)))
        };
        let asked = self.asked.iter().zip(&other.asked).map(|(ours, theirs)| {
            let calls = ours.1.as_ref().zip(theirs.1.as_ref()).map(|(ours, theirs)| {
                ours.iter().zip(theirs).map(|(one, twin)| both(one, twin)).collect()
            });
            (ours.0 == theirs.0).then_some(Asked(ours.0, calls))
        });
        let shown = self.shown.iter().map(|(fact, seen)| {
            let agreed = other.get(fact).map_or(Seen::Unknown, |twin| seen.and(&twin));
            (fact.clone(), agreed)
        });
        let (asked, shown) = (asked.collect::<Option<_>>()?, shown.collect());
        (self.status() == other.status()).then(|| Self { asked, shown, ..self.clone() })
    }
}
