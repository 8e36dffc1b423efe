//! The steps in which a program meets the outside.

use serde::{Deserialize, Serialize};

use crate::language::js::probe::program::{Callee, Program, Site, Step};
use crate::language::js::probe::value::{Text, Value};

/// Each has a key, and arguments as said here. The scenes come first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Act {
    /// Fake timers, from a fixed date.
    Clock,
    /// Its name, and a text or nothing.
    Variable,
    /// Its name in the temporary folder, and a text or what JSON is to hold.
    File,
    /// A seam's code, and what stands in for it.
    Stub,
    /// The name of a page's storage and a key, and what is kept there.
    Stored,
    /// The code for a component, and its element, which is put around what is rendered.
    Provider,
    /// Milliseconds of fake time.
    Wait,
    /// Gives the server, or the handler, that its target is.
    Server,
    /// A method and a pattern. Its parameters, its query, its headers, and perhaps a body.
    Request,
    /// Renders its target, with that one's arguments.
    Hook,
    /// The same with props.
    Render,
    /// The keys that lead to a function in a hook's result, and that one's arguments.
    Invoke,
    /// The place of an argument or the name of a prop, and another value for it.
    Rerender,
    Unmount,
    /// The code of an observer's seam, and the entry that its listener gets.
    Notify,
    /// An event and its target as JSON, and perhaps a key or a text that is typed.
    Fire,
}

impl Act {
    pub fn is_scene(self) -> bool {
        self < Self::Wait
    }

    pub fn renders(self) -> bool {
        matches!(self, Self::Hook | Self::Render)
    }

    pub fn step(self, key: &str, receiver: Value, arguments: Vec<Value>) -> Step {
        let callee = Callee::Outside { act: self, key: key.into(), target: None };
        Step { callee, receiver, arguments }
    }
}

impl Step {
    pub fn outside(&self) -> Option<(Act, &Text)> {
        if let Callee::Outside { act, key, .. } = &self.callee { Some((*act, key)) } else { None }
    }

    pub fn act(&self) -> Option<Act> {
        Some(self.outside()?.0)
    }

    pub fn is_scene(&self) -> bool {
        self.act().is_some_and(Act::is_scene)
    }

    /// Whether it bears on later steps though they do not use its result.
    pub fn is_ambient(&self) -> bool {
        self.act().is_some_and(|act| act <= Act::Wait)
    }

    /// Whether it is a request that may change what the server keeps.
    pub fn writes(&self) -> bool {
        matches!(self.outside(), Some((Act::Request, route)) if !route.starts_with("GET "))
    }
}

impl Program {
    pub fn of_server(target: usize) -> Self {
        let callee = Callee::Outside { act: Act::Server, key: "".into(), target: Some(target) };
        Self(vec![Step { callee, receiver: Value::Undefined, arguments: Vec::new() }])
    }

    pub fn does(&self, act: Act) -> bool {
        self.0.iter().any(|step| step.act() == Some(act))
    }

    /// The step that renders a hook or a component.
    pub fn rendering(&self) -> Option<usize> {
        self.0.iter().position(|step| step.act().is_some_and(Act::renders))
    }

    pub fn is_staged(&self) -> bool {
        self.0.iter().any(|step| step.act().is_some())
            || self.has(|value| matches!(value, Value::Stub { .. } | Value::Moment { .. }))
    }

    /// In the order of their numbers, which is that in which they are written.
    pub fn stubs(&self) -> Vec<Site> {
        let sites = self.sites().into_iter();
        let stubs = sites.filter(|(_, value)| matches!(value, Value::Stub { .. }));
        let mut all = Vec::from_iter(stubs.map(|(site, _)| site));
        all.sort();
        all
    }

    pub fn with_step(&self, place: usize, step: Step) -> Self {
        let mut longer = self.clone();
        longer.insert(place, step);
        longer
    }
}
