//! Runs a command on each member of a workspace, under one budget and for one result.

mod budget;
mod contents;
mod generate;
mod mutate;
mod patterns;
mod targets;
mod totals;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use serde::Serialize;

use super::Machine;
use super::untested::brief;
use crate::change::Base;
use crate::config::Settings;
use crate::domain::{Event, Problem};
use crate::language::{go, js};
use contents::{Contents, has_own_source};
pub use totals::add_mutation;

pub struct Workspace {
    pub root: PathBuf,
    /// What its `testwright.toml` says.
    pub settings: Settings,
    pub members: Vec<Member>,
}

pub struct Member {
    pub folder: PathBuf,
    /// The folder from the root, or `.`.
    pub name: String,
    /// As a command would be given it.
    pub path: PathBuf,
    /// What its own `testwright.toml` says. Nothing for the root, whose file is for all.
    pub settings: Settings,
    contents: Contents,
}

/// The total of a command's results, and each member's.
#[derive(Serialize)]
pub struct Joint<T> {
    #[serde(flatten)]
    pub total: T,
    /// In the order of their paths.
    pub members: Vec<Part>,
}

#[derive(Serialize)]
pub struct Part {
    pub path: String,
    pub status: Status,
    /// Why it is not done.
    pub reason: Option<String>,
    /// What the command prints for that member alone.
    pub summary: Option<serde_json::Value>,
    /// The gist of that, for a person.
    #[serde(skip)]
    pub gist: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Done,
    /// It cannot be loaded, or has nothing to test.
    Skipped,
    /// The run ended before its turn.
    Unreached,
    /// An error ended its run.
    Failed,
}

/// What a command with no path is about. At the top of Go code, that is all of its packages.
pub fn usual_path() -> PathBuf {
    let here = Path::new(".");
    let is_go = ["go.mod", "go.work"].iter().any(|name| here.join(name).is_file());
    let is_go = is_go && js::members(here).is_empty() && !has_own_source(here, &[]);
    PathBuf::from(if is_go { "./..." } else { "." })
}

impl Workspace {
    /// None for a path that names one package, or some packages of one Go module.
    pub async fn find(path: &Path, machine: &Machine) -> Result<Option<Self>> {
        let has_dots = path.ends_with("...");
        let named =
            if has_dots { Path::new(".").join(path).with_file_name("") } else { path.to_owned() };
        let Some(root) = named.canonicalize().ok().filter(|root| root.is_dir()) else {
            return Ok(None);
        };
        let mut packages = if has_dots { Vec::new() } else { js::members(&root) };
        let is_package = !has_dots && has_own_source(&root, &packages);
        let is_module = root.join("go.mod").is_file();
        if packages.is_empty() && !has_dots && (is_package || is_module) {
            return Ok(None);
        }
        let mut modules = match go::members(&root, machine.go.binary.as_deref()).await {
            Err(error) if !packages.is_empty() => {
                let why = format!("the Go modules are left out: {error:#}");
                (machine.progress)(Event::Warning(why));
                Vec::new()
            }
            modules => modules?,
        };
        if packages.is_empty() && modules.iter().all(|module| *module == root) {
            return Ok(None);
        }
        packages.extend(is_package.then(|| root.clone()));
        modules.extend((is_module && modules.is_empty()).then(|| root.clone()));
        // A folder has one store, and so can be only one member.
        modules.retain(|module| !packages.contains(module));
        let folders = [&packages[..], &modules].concat();
        let member = |folder: &PathBuf| {
            let (is_go, inside) = (modules.contains(folder), folder.strip_prefix(&root)?);
            let is_root = *folder == root;
            Ok(Member {
                name: if is_root { ".".to_owned() } else { inside.display().to_string() },
                path: if is_go { folder.join("...") } else { folder.clone() },
                settings: if is_root { Settings::default() } else { Settings::of_package(folder)? },
                contents: Contents::of(&root, folder, is_go, &folders),
                folder: folder.clone(),
            })
        };
        let members = folders.iter().map(member).collect::<Result<_>>()?;
        Ok(Some(Self { settings: Settings::of_package(&root)?, members, root }))
    }

    pub fn name(&self) -> String {
        let named = contents::manifest(&self.root)["name"].as_str().map(str::to_owned);
        named.unwrap_or_else(|| self.root.file_name().unwrap_or_default().display().to_string())
    }

    /// The root's settings for Go stand in where the flags and the member's file have none.
    pub fn machine_for(&self, member: &Member, machine: &Machine) -> Machine {
        let (mut machine, files) =
            (machine.clone(), member.settings.clone().or(self.settings.clone()));
        if machine.go.tags.is_empty() {
            machine.go.tags = files.build_tags;
        }
        machine.go.call_limit = machine.go.call_limit.or(files.call_limit);
        machine
    }
}

impl Member {
    /// Whether any file has changed in it, or in a member that it may import.
    pub fn is_touched(&self, base: &Base) -> bool {
        let is_go = self.path.ends_with("...");
        let imported = if is_go {
            Vec::new()
        } else {
            js::Package::folders_of(&self.folder).unwrap_or_default()
        };
        base.paths().any(|file| {
            [&self.folder].into_iter().chain(&imported).any(|folder| file.starts_with(folder))
                || is_go && file.extension().is_some_and(|ending| ending == "go")
        })
    }

    /// A path of the member's, from the root.
    pub fn locate(&self, path: &mut String) {
        if self.name != "." {
            *path = format!("{}/{path}", self.name).trim_end_matches('/').to_owned();
        }
    }

    fn left(&self, status: Status, reason: impl Into<String>) -> Part {
        let (path, reason) = (self.name.clone(), Some(reason.into()));
        Part { path, status, reason, summary: None, gist: String::new() }
    }

    fn done(&self, summary: &impl Serialize, gist: String) -> Result<Part> {
        let (path, summary) = (self.name.clone(), Some(serde_json::to_value(summary)?));
        Ok(Part { path, status: Status::Done, reason: None, summary, gist })
    }

    pub fn announce(&self, place: usize, count: usize, machine: &Machine) {
        (machine.progress)(Event::Note(format!("Member {} of {count}: {}", place + 1, self.name)));
    }
}

/// What has become of the members so far.
#[derive(Default)]
struct Roll {
    parts: Vec<Part>,
    /// Those that kept members from loading, each with the member's name.
    errors: Vec<(String, anyhow::Error)>,
}

impl Roll {
    fn skip(&mut self, member: &Member, error: anyhow::Error, machine: &Machine) {
        let reason = brief(&format!("{error:#}"));
        (machine.progress)(Event::Warning(format!("{} is skipped: {reason}", member.name)));
        self.parts.push(member.left(Status::Skipped, reason));
        self.errors.push((member.name.clone(), error));
    }

    fn has(&self, status: Status) -> bool {
        self.parts.iter().any(|part| part.status == status)
    }

    /// For a run in which no member worked. An error that all of them share is not about any one.
    fn fail_if_any(&mut self) -> Result<()> {
        let Some((_, first)) = self.errors.first() else { return Ok(()) };
        if self.errors.iter().all(|(_, error)| error.to_string() == first.to_string()) {
            return Err(self.errors.swap_remove(0).1);
        }
        let lines = self.errors.iter().map(|(name, error)| format!("{name}: {error}"));
        Err(anyhow!(Vec::from_iter(lines).join("\n")).context(Problem::input(
            "no member of the workspace can be used",
            "name one member's folder, for the whole of its error",
        )))
    }

    fn join<T>(mut self, total: T) -> Joint<T> {
        self.parts.sort_by(|one, other| one.path.cmp(&other.path));
        Joint { total, members: self.parts }
    }
}
