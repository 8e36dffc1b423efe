//! The variables that a run used, and the values that they may have on another machine.

use std::collections::BTreeSet;
use std::rc::Rc;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::flow::Flow;
use super::{Hidden, Sight};
use crate::language::private::keys::pattern;

/// A variable with one of these words in its name says how much a program tells, and not what it
/// works on. A test may read it, if it passes and touches nothing whatever the value.
const SWITCHES: &[&str] = &[
    "CI",
    "COLOR",
    "COLORS",
    "COLORTERM",
    "DEBUG",
    "DEPRECATION",
    "LOGLEVEL",
    "QUIET",
    "SILENT",
    "TERM",
    "TRACE",
    "VERBOSE",
    "WARNINGS",
];

/// The same, for the ends of names.
const SWITCH_ENDINGS: &[&str] = &["NODE_ENV", "LOG_LEVEL"];

/// A variable with one of these words in its name holds a number, and hardly that of 1.
const AMOUNTS: &[&str] = &["LIMIT", "MAX", "MS", "TIMEOUT", "TTL"];

/// The sandbox gives these, and watches the folders that they name.
const GIVEN: &[&str] = &["HOME", "TMPDIR"];

/// From the working folder: a decoy file, which is also in a folder that may be deleted.
pub const DECOY: &str = "../home/decoy";

/// So many of the texts that stand where a variable goes are tried as its value.
const MOST_LITERALS: usize = 8;

/// So many names are varied for code that takes all the variables at once.
const MOST_NAMES: usize = 64;

/// What a guest says. `*` stands for all the variables.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct Variables {
    /// Read as the package loaded.
    pub loading: BTreeSet<String>,
    /// Read by the package after that, and not set by the test.
    pub running: BTreeSet<String>,
    /// Read by the test itself, as it does in order to put one back.
    pub saved: BTreeSet<String>,
    /// Changed after loading, and left so.
    pub changed: BTreeSet<String>,
}

pub fn is_switch(name: &str) -> bool {
    let name = name.to_uppercase();
    let is_place = ["DIR", "FILE", "PATH", "URL", "HOME"].iter().any(|end| name.ends_with(end));
    !is_place && name.split('_').any(|word| SWITCHES.contains(&word))
        || SWITCH_ENDINGS.iter().any(|end| name.ends_with(end))
}

impl Hidden<'_> {
    fn is_hidden(&self, name: &str) -> bool {
        !GIVEN.contains(&name) && !self.policy.env.contains_key(name)
    }

    /// Why no test may read these variables while it runs.
    pub fn of_reading<'n>(&self, names: impl IntoIterator<Item = &'n String>) -> Option<String> {
        let name = names.into_iter().find(|name| self.is_hidden(name) && !is_switch(name))?;
        Some(match name.as_str() {
            "*" => "it reads all the variables, which differ on your machine".to_owned(),
            _ => format!("it reads the variable {name}, which a test must set and put back"),
        })
    }

    pub(super) fn of_variables(&self, variables: &Variables) -> Option<String> {
        let changed = variables.changed.first().map(|name| {
            format!("it changes the variable {name}, and does not put back what it was")
        });
        self.of_reading(&variables.running).or(changed)
    }

    /// Those to vary.
    pub(super) fn names(&self, variables: &Variables) -> BTreeSet<String> {
        let Variables { loading, running, saved, .. } = variables;
        let mut names = BTreeSet::from_iter(loading.iter().chain(running).chain(saved).cloned());
        if names.remove("*") {
            names.extend(self.memo.names.get_or_init(|| self.names_in_code()).iter().cloned());
        }
        names
            .retain(|name| self.is_hidden(name) && !name.is_empty() && !name.contains(['=', '\0']));
        names
    }

    /// Once the variables have been copied, their use cannot be watched.
    fn names_in_code(&self) -> Vec<String> {
        static SIGN: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"\.env\b|\b(Getenv|LookupEnv|Environ)\b|\benv\w*:""#));
        static NAME: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"[."'{ ]([A-Z][A-Z0-9_]+[A-Z0-9])(?:[^(\w]|$)"#));
        let own = self.private.code().iter().filter(|(file, _)| self.is_own(file));
        let (using, others): (Vec<_>, Vec<_>) =
            own.map(|(_, text)| text).partition(|text| SIGN.is_match(text));
        let found = |texts: &[&String], mark: &str| {
            let lines = texts.iter().flat_map(|text| text.lines());
            let code = lines.filter(|line| !line.trim_start().starts_with("//"));
            let all = code.flat_map(|line| NAME.captures_iter(line));
            Vec::from_iter(all.filter(|one| one[0].starts_with(mark)).map(|one| one[1].to_owned()))
        };
        // Elsewhere, it is a field of the copy.
        let fields = found(if using.is_empty() { &[] } else { &others }, ".");
        let mut seen = BTreeSet::new();
        let all = found(&using, "").into_iter().chain(fields);
        let is_runtimes =
            |name: &str| ["GO", "LD_", "TESTWRIGHT"].iter().any(|s| name.starts_with(s));
        all.filter(|name| !is_runtimes(name) && seen.insert(name.clone()))
            .take(MOST_NAMES)
            .collect()
    }

    /// Where a variable goes. A name that was only guessed counts where its line speaks of variables.
    pub(super) fn flow_of(&self, name: &str, first: &Sight) -> Rc<Flow> {
        let Variables { loading, running, .. } = &first.variables;
        let is_read = loading.contains(name) || running.contains(name);
        self.flow(name, |line| is_read || line.to_lowercase().contains("env"), &first.loading)
    }

    /// The likeliest to change something come first.
    pub(super) fn values(&self, name: &str, first: &Sight) -> Vec<String> {
        let find = || {
            let flow = self.flow_of(name, first);
            let usual: &[&str] = match (is_switch(name), flow.lines.is_empty()) {
                _ if name == "NODE_ENV" => &["test", "production", "development"],
                _ if name.split('_').any(|word| AMOUNTS.contains(&word)) => &["1000"],
                // Only a dependency reads it.
                (true, true) => &["1"],
                (false, true) => &[DECOY, "1"],
                (true, false) => &["1", "*"],
                (false, false) => &[DECOY, "1", "../home", "https://example.test/"],
            };
            let literals = self.with_code(&first.loading, |texts| flow.literals(texts));
            let literals =
                literals.into_iter().filter(|one| one != name && !usual.contains(&&**one));
            usual
                .iter()
                .map(|&value| value.to_owned())
                .chain(literals.take(MOST_LITERALS))
                .collect()
        };
        self.memo.values.borrow_mut().entry(name.to_owned()).or_insert_with(find).clone()
    }
}
