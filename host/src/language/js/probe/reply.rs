//! What a worker says of one run.

use std::rc::Rc;

use serde::Deserialize;

use super::hints::Hint;
use super::observation::Observation;
use super::target::Shape;
use crate::language::js::native::Call;
use crate::probe::Checked;

#[derive(Deserialize)]
#[serde(untagged)]
pub enum Hits {
    /// The number of a list that the same worker has sent before.
    Known(usize),
    New(Vec<u32>),
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Fault {
    Endless,
    Exit,
    /// It reached for what no test may use.
    Outside,
    /// It left work or an error behind, or never called back.
    Loose,
    /// It threw one of the engine's own errors.
    Engine,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sign {
    Threw,
    /// It gave nothing or its receiver, at a glance.
    Quiet,
    /// It computed with what makes no sense, or gave such a result.
    Garbage,
    /// It computed with what is not there.
    Doubtful,
    /// One of the program's functions or paths was used in a way that it is not made for.
    Miscast,
    /// One of the program's functions was never called.
    Uncalled,
    /// They hear as much without the last call.
    Unheard,
    /// It gave a promise with nothing added to it.
    Promised,
    Printed,
    /// Work on its files went on after its test would have removed them.
    Busy,
    Nan,
    /// It touched chance, the clock, the time zone, the locale or the machine.
    Varies,
    /// It varies by more than a zone or a clock that leaves its result alone.
    Wavers,
    /// It drew on chance.
    Random,
    /// It asked for the working folder. Only a review's workers say so.
    Placed,
    /// It left the package to be loaded again.
    Spoils,
    /// It left work that only a new worker is rid of.
    Lingers,
}

/// What only a close look gives.
#[derive(Default, Deserialize)]
pub struct Close {
    /// That of an error of the engine's.
    pub message: Option<String>,
    pub hints: Vec<Hint>,
    /// Of each step's result.
    pub shapes: Vec<Option<Shape>>,
    /// Of each earlier step's result, if it has one.
    pub literals: Vec<Option<String>>,
    /// Those that the package's functions got, if that was asked.
    pub calls: Vec<Vec<Call>>,
}

/// It travels as a list, in this order.
#[derive(Deserialize)]
pub struct Reply {
    pub told: Hits,
    pub fault: Option<Fault>,
    pub signs: Vec<Sign>,
    /// Each way in which the code took a value for what it is not.
    pub miscasts: Vec<String>,
    /// Of each earlier step's result. For a function, its list of parameters.
    pub kinds: Vec<String>,
    /// Those that it read or set.
    pub variables: Vec<String>,
    pub seen: Option<Box<Observation>>,
    pub close: Option<Close>,
    /// For a run that was held to some laws.
    #[serde(default)]
    pub checked: Option<Checked>,
    #[serde(skip)]
    pub hits: Rc<[u32]>,
}

impl Reply {
    pub fn shows(&self, sign: Sign) -> bool {
        self.signs.contains(&sign)
    }
}
