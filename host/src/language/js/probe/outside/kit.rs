//! The words of each runner for fake timers, mock functions and variables.

use super::Outside;
use super::stubs::Manner;
use super::time::START;
use crate::domain::Framework;
use crate::language::js::probe::code::Names;
use crate::language::js::probe::value::Value;
use crate::language::js::syntax::{self, Edit, quote};
use crate::language::js::{imports, repair};

/// Mocha has no fakes of its own, so its tests take Node's.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Kit {
    Vitest,
    Jest,
    #[default]
    Node,
}

macro_rules! support {
    ($($name:literal),*) => {
        &[$(($name, include_str!(concat!("../../../../../node/support/", $name, ".ts")))),*]
    };
}

/// Functions that are printed into the files whose tests call them.
const SUPPORT: &[(&str, &str)] =
    support!["replyWith", "runNodeTimers", "runTimers", "sendRequest", "stubEnv"];

/// A statement, and one that undoes it after the test.
pub type Change = (String, String);

impl Kit {
    pub fn of(framework: Framework) -> Self {
        match framework {
            Framework::Vitest => Self::Vitest,
            Framework::Jest => Self::Jest,
            _ => Self::Node,
        }
    }

    pub fn name(self) -> &'static str {
        ["vi", "jest", "mock"][self as usize]
    }

    pub fn clock(self) -> Change {
        match (self, self.name()) {
            (Self::Node, _) => (
                format!(
                    "mock.timers.enable({{ apis: ['Date', 'setTimeout', 'setInterval'], now: {START} }});"
                ),
                "mock.timers.reset();".into(),
            ),
            (_, kit) => (
                format!("{kit}.useFakeTimers({{ now: {START} }});"),
                format!("{kit}.useRealTimers();"),
            ),
        }
    }

    pub fn advance(self, time: &str) -> String {
        match self {
            Self::Node => format!("mock.timers.tick({time})"),
            _ => format!("{}.advanceTimersByTime({time})", self.name()),
        }
    }

    pub fn variable(self, name: &str, value: &str) -> Change {
        let given = format!("({}, {value});", quote(name));
        match self {
            Self::Vitest => (format!("vi.stubEnv{given}"), "vi.unstubAllEnvs();".into()),
            _ => (
                format!("stubEnv{given}"),
                "savedEnv.forEach((value, name) => stubEnv(name, value));".into(),
            ),
        }
    }

    pub fn restore(self) -> String {
        match self {
            Self::Node => "mock.restoreAll();".into(),
            _ => format!("{}.restoreAllMocks();", self.name()),
        }
    }

    /// For a stub that gets so many `calls`. `start` is a call that makes a mock function, less its
    /// closing bracket. Gives that with its answers, and what must then be called on it.
    pub fn mock(self, start: &str, stub: &Value, calls: usize) -> (String, Vec<String>) {
        let Value::Stub { manner, answers } = stub else { return Default::default() };
        let used = &answers[..answers.len().min(calls)];
        let Some((last, first)) = used.split_last() else { return (format!("{start})"), vec![]) };
        if self == Self::Node {
            let comma = if start.ends_with('(') { "" } else { ", " };
            let once = first.iter().enumerate().map(|(call, answer)| {
                format!(".mock.mockImplementationOnce({}, {call});", manner.function(answer))
            });
            return (format!("{start}{comma}{})", manner.function(last)), once.collect());
        }
        let setter = |answer: &Value, once: &str| {
            // The body of a response can be read only once.
            let is_spent =
                matches!(answer, Value::Reply { .. }) && once.is_empty() && calls > used.len();
            let (verb, given) = match (manner, answer.is_error()) {
                (Manner::Resolves, true) => ("RejectedValue", Names::NONE.value(answer)),
                (Manner::Resolves, _) if !is_spent => ("ResolvedValue", Names::NONE.value(answer)),
                (Manner::Returns, false) => ("ReturnValue", Names::NONE.value(answer)),
                _ => ("Implementation", manner.function(answer)),
            };
            format!(".mock{verb}{once}({given})")
        };
        let once = String::from_iter(first.iter().map(|answer| setter(answer, "Once")));
        (format!("{start}){once}{}", setter(last, "")), Vec::new())
    }

    /// Statements that give answers to a mock function that exists.
    pub fn answer(self, name: &str, stub: &Value, calls: usize) -> Vec<String> {
        let start = if self == Self::Node { ".mock.mockImplementation(" } else { "" };
        let (set, more) = self.mock(start, stub, calls);
        let set = set.trim_start_matches(')');
        let set = (!set.is_empty() && !set.ends_with("ation()")).then(|| format!("{set};"));
        set.into_iter().chain(more).map(|rest| format!("{name}{rest}")).collect()
    }

    /// The expression for the arguments of one call of a mock function.
    pub fn arguments(self, name: &str, call: usize) -> String {
        format!("{name}.mock.calls[{call}]{}", if self == Self::Node { ".arguments" } else { "" })
    }
}

impl Outside {
    /// The helpers that this code calls, with their imports.
    pub fn support(&self, code: &str) -> String {
        let is_called = |name: &str| {
            syntax::parse(code, true, |tree| tree.globals().any(|one| one.name == name))
        };
        let used = SUPPORT.iter().filter(|(name, _)| code.contains(name) && is_called(name));
        let texts = used.map(|(name, text)| {
            let is_nodes = *name == "runTimers" && self.kit == Kit::Node;
            let text = if is_nodes { &SUPPORT[1].1.replace(SUPPORT[1].0, name) } else { *text };
            let text = syntax::parse(text, true, |tree| {
                let all = imports::read(tree);
                let mut edits = Vec::from_iter(all.iter().map(|one| Edit::remove(tree, one.id)));
                let declared =
                    tree.program.body.iter().filter(|one| tree.text(*one).starts_with("declare "));
                edits.extend(declared.map(|one| Edit::replace(one, "")));
                let needed = all.into_iter().flat_map(|one| one.bindings).map(|(_, import)| import);
                imports::print(&needed.collect(), self.style.esm) + &syntax::apply(text, edits)
            });
            let text = text.replace("vi.", &format!("{}.", self.kit.name()));
            repair::strip_types(&text).filter(|_| !self.style.typescript).unwrap_or(text)
        });
        texts.collect()
    }
}
