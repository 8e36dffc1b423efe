//! What a plugin may do only if the user agrees, and getting that agreement.

use std::collections::BTreeSet;
use std::fmt;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::roster::Member;
use crate::config::{Grant, Granted, Reference};
use crate::domain::Problem;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Permission {
    Sources,
    SupplyCode,
}

impl Permission {
    pub const ALL: [Self; 2] = [Self::Sources, Self::SupplyCode];

    pub fn name(self) -> &'static str {
        match self {
            Self::Sources => "sources",
            Self::SupplyCode => "supply-code",
        }
    }

    /// Worded to follow "it may".
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Sources => "read the package's source files, and put them in prompts and reports",
            Self::SupplyCode => "put code of its own into tests that you will commit and run",
        }
    }
}

impl fmt::Display for Permission {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "`{}`, to {}", self.name(), self.meaning())
    }
}

/// The ways in which the user can agree.
#[derive(Clone, Default)]
pub struct Consent {
    /// Given by flags, to every plugin that wants them.
    pub given: Vec<Permission>,
    /// Whether a flag lets the package's settings choose a hosted model.
    pub trusts_settings: bool,
    /// Puts a question to the user. None where there is no terminal.
    pub ask: Option<fn(&str) -> bool>,
}

impl Consent {
    /// Fails unless every member has all that it wants. A flag counts only for this command,
    /// unless that is `installing`; then a new version also inherits what its origin was granted.
    pub fn obtain(&self, members: &[Member], installing: bool) -> Result<()> {
        // What is built in came with the binary, which the user trusts already.
        let wanting = Vec::from_iter(members.iter().filter(|one| {
            !one.manifest.permissions.is_empty()
                && !matches!(one.artifact.reference, Reference::BuiltIn(_))
        }));
        if wanting.is_empty() {
            return Ok(());
        }
        let (known, mut new) = (Granted::read()?.grants, Vec::new());
        for Member { artifact, manifest, .. } in wanting {
            let origin =
                artifact.first_hand.then(|| artifact.reference.seen_from("/".as_ref()).origin());
            let same = |grant: &&Grant| grant.digest == artifact.digest;
            let older = |grant: &&Grant| {
                installing
                    && origin.is_some()
                    && grant.origin == origin
                    && grant.name == manifest.name
            };
            let held = known.iter().filter(|grant| same(grant) || older(grant));
            let held: BTreeSet<_> = held.flat_map(|grant| grant.permissions.clone()).collect();
            let mut agreed = BTreeSet::new();
            for permission in &manifest.permissions {
                let (name, by_flag) = (permission.name(), self.given.contains(permission));
                let wants = format!("plugin `{}` wants the permission {permission}", manifest.name);
                let question = format!("The {wants}. It is from {}. Grant it?", artifact.reference);
                ensure!(
                    held.contains(name) || by_flag || self.ask.is_some_and(|ask| ask(&question)),
                    Problem::input(wants, format!("if you trust it, pass --grant {name}"))
                );
                if installing || !by_flag || held.contains(name) {
                    agreed.insert(name.to_owned());
                }
            }
            if !agreed.is_empty() && known.iter().filter(same).all(|old| old.permissions != agreed)
            {
                let (name, digest) = (manifest.name.clone(), artifact.digest.clone());
                new.push(Grant { name, digest, origin, permissions: agreed });
            }
        }
        if new.is_empty() { Ok(()) } else { Granted::add(new) }
    }
}
