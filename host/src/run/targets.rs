//! Chooses the functions that a run is about.

use std::collections::HashSet;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use globset::{Glob, GlobSet};
use serde::{Deserialize, Serialize};

use crate::change::{Base, Reach};
use crate::domain::text::nearest;
use crate::domain::{Function, Problem};
use crate::language::Language;
use crate::probe::Role;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Shard {
    /// Counted from 0.
    pub number: usize,
    pub count: usize,
}

impl Shard {
    /// Neighbours in a file are alike in cost, so they are dealt out in turn.
    pub fn of<T>(self, all: Vec<T>) -> Vec<T> {
        all.into_iter().skip(self.number).step_by(self.count).collect()
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{}/{}", self.number.saturating_add(1), self.count)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = || {
            let (number, count) = text.split_once('/')?;
            Some(Self {
                number: number.parse::<usize>().ok()?.checked_sub(1)?,
                count: count.parse().ok()?,
            })
        };
        read()
            .filter(|shard| shard.number < shard.count)
            .ok_or("write it as I/N, with I from 1 to N")
    }
}

pub struct Filter {
    wanted: Vec<String>,
    included: GlobSet,
    excluded: GlobSet,
}

/// A pattern may match a function's whole path, an end of it, or its file.
fn matches(set: &GlobSet, function: &Function) -> bool {
    let ends = function.path.match_indices('.').map(|(dot, _)| &function.path[dot + 1..]);
    ends.chain([function.path.as_str(), &function.title])
        .chain(function.location.iter().map(|span| span.path.as_str()))
        .any(|name| set.is_match(name))
}

impl Filter {
    pub fn new(wanted: &[String], excluded: &[String]) -> Result<Self> {
        let set = |patterns: &[String]| {
            let glob = |pattern: &String| {
                Glob::new(pattern).with_context(|| {
                    Problem::input(
                        format!("`{pattern}` is not a pattern"),
                        "use * for any text, as in 'Stack.*'",
                    )
                })
            };
            anyhow::Ok(GlobSet::new(patterns.iter().map(glob).collect::<Result<Vec<_>>>()?)?)
        };
        Ok(Self { wanted: wanted.to_vec(), included: set(wanted)?, excluded: set(excluded)? })
    }

    /// Each function once, with what the probe may do with it.
    pub fn roles(&self, found: &[Function], wanted: &[Arc<Function>]) -> Vec<(Function, Role)> {
        let is_wanted: HashSet<_> = wanted.iter().map(|function| function.first_path()).collect();
        let excluded: HashSet<_> = found
            .iter()
            .filter(|one| matches(&self.excluded, one))
            .map(Function::first_path)
            .collect();
        let others =
            found.iter().filter(|one| one.alias_of.is_none() && !is_wanted.contains(&one.path));
        let others = others.map(|one| {
            (one.clone(), if excluded.contains(&one.path) { Role::Excluded } else { Role::Helper })
        });
        wanted.iter().map(|one| (Function::clone(one), Role::Wanted)).chain(others).collect()
    }

    pub fn apply(&self, functions: Vec<Function>) -> Result<Vec<Function>> {
        if let [first, ..] = &self.wanted[..]
            && !functions.iter().any(|function| matches(&self.included, function))
        {
            let meant = nearest(
                first,
                functions.iter().flat_map(|function| [function.path.as_str(), &function.title]),
            );
            let hint = meant.map_or("`testwright explore` lists them".to_owned(), |meant| {
                format!("did you mean `{meant}`?")
            });
            bail!(Problem::input(
                format!("no function matches `{}`", self.wanted.join("` or `")),
                hint
            ));
        }
        let wanted = |function: &Function| {
            (self.wanted.is_empty() || matches(&self.included, function))
                && !matches(&self.excluded, function)
        };
        let barred: HashSet<_> = functions
            .iter()
            .filter(|function| matches(&self.excluded, function))
            .map(|function| function.path.clone())
            .collect();
        Ok(functions
            .into_iter()
            .filter(|function| {
                wanted(function)
                    && function.alias_of.as_ref().is_none_or(|first| !barred.contains(first))
            })
            .collect())
    }
}

/// What the change since `base` may bear on.
pub fn reach(base: &Base, language: &Language) -> Result<Reach> {
    Ok(Reach::of(&base.changes(&language.folders())?, &language.outline()?, language.root()))
}

/// One name for each function, then those that a change reaches.
pub fn narrow(functions: Vec<Function>, reach: Option<&Reach>) -> Vec<Arc<Function>> {
    let mut seen = HashSet::new();
    let distinct =
        functions.into_iter().filter(|function| seen.insert(function.first_path().clone()));
    distinct.filter(|one| reach.is_none_or(|reach| reach.holds(one))).map(Arc::new).collect()
}
