//! Checks the machine and the package, without asking a model anything.

use std::path::Path;

use anyhow::{Context, Result};

use super::setup::Choices;
use super::workbench::{Machine, Workbench};
use crate::config::Settings;
use crate::domain::Problem;
use crate::domain::text::count;
use crate::language;
use crate::language::go::Selection;
use crate::model;
use crate::plugin::Consent;
use crate::sandbox::Mode;
use crate::tools::{Cache, Golang, Node};

pub const UNSUPPORTED: &str =
    "Yarn Plug'n'Play, code that needs a browser or cgo, and Windows outside WSL";

pub struct Check {
    pub name: &'static str,
    /// What was found, then any details.
    pub found: Result<Vec<String>>,
}

/// With no path, the working folder is checked if it holds a package.
pub async fn doctor(path: Option<&Path>, given: Settings, machine: &Machine) -> Vec<Check> {
    let mut checks = Vec::new();
    let here = Path::new(".");
    let is_package =
        here.join("package.json").exists() || matches!(Selection::of(here), Ok(Some(_)));
    let path = path.or(is_package.then_some(here));
    if let Some(selection) = path.and_then(|path| Selection::of(path).ok().flatten()) {
        let go = Golang::find(machine.go.binary.as_deref(), &selection.module).await;
        note(&mut checks, "go", go, |go| vec![format!("{} at {}", go.version, go.root.display())]);
    } else {
        let node = Node::find(here).await;
        note(&mut checks, "node", node, |node| {
            vec![format!("{} at {}", node.version, node.binary.display())]
        });
        let npm = which::which("npm").context(Problem::environment(
            "cannot find npm",
            "it comes with Node.js; put it on PATH",
        ));
        note(&mut checks, "npm", npm, |npm| vec![npm.display().to_string()]);
    }
    let cache = note(&mut checks, "cache", Cache::open(machine.cache.as_deref()), |cache| {
        vec![cache.path("").display().to_string()]
    });
    let root = path.and_then(|path| language::root_of(path).ok());
    note(&mut checks, "sandbox", Mode::detect(machine.sandbox, root.as_deref()).await, |mode| {
        [format!("{mode:?}").to_lowercase()]
            .into_iter()
            .chain(mode.guarantees().iter().map(ToString::to_string))
            .collect()
    });
    let machine_is_fit = checks.iter().all(|check| check.found.is_ok());

    let choices = note(
        &mut checks,
        "settings",
        Choices::settle(root.as_deref().unwrap_or(here), given),
        |choices| {
            vec![format!(
                "strategy {}",
                choices.settings.strategy.as_ref().map_or("default".into(), ToString::to_string)
            )]
        },
    );
    let (Some(choices), Some(cache)) = (choices, cache) else { return checks };
    note(&mut checks, "model", model::status(&choices.spec, &choices.endpoint, &cache), |status| {
        vec![format!("{}: {status}", choices.model)]
    });
    let Some(path) = path.filter(|_| machine_is_fit) else { return checks };
    let explored = async {
        let workbench = Workbench::open(path, choices.settings.framework, machine).await?;
        let functions = workbench.language.explore(&machine.progress).await?;
        Ok((workbench, functions.len()))
    };
    let described =
        note(&mut checks, "package", explored.await, |(Workbench { language, .. }, functions)| {
            vec![format!(
                "{} loads, with {}; its tests will be {} for {}",
                language.name(),
                count(*functions, "function"),
                language.dialect().language,
                language.runner()
            )]
        });
    if let Some((workbench, _)) = described {
        let loaded = async {
            let roster =
                choices.roster(workbench.language.root(), false, &cache, &machine.progress).await?;
            Consent::default().obtain(&roster.members, false)?;
            choices.team(&roster, &workbench, &machine.progress)
        };
        note(&mut checks, "plugins", loaded.await, |team| {
            vec![
                team.standings()
                    .into_iter()
                    .map(|plugin| plugin.name)
                    .collect::<Vec<_>>()
                    .join(", "),
            ]
        });
    }
    checks
}

fn note<T>(
    checks: &mut Vec<Check>,
    name: &'static str,
    result: Result<T>,
    describe: impl FnOnce(&T) -> Vec<String>,
) -> Option<T> {
    let (found, value) = match result {
        Ok(value) => (Ok(describe(&value)), Some(value)),
        Err(error) => (Err(error), None),
    };
    checks.push(Check { name, found });
    value
}
