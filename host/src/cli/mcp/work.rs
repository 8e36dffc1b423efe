//! Does what each tool stands for, inside one project.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use tokio_util::sync::CancellationToken;

use super::tools::{Call, Review, Target, Tests};
use crate::cli::{check, mutate, review as told, summary};
use crate::config::Settings;
use crate::domain::Problem;
use crate::language;
use crate::review::{self, Request};
use crate::run::{self, Ended, Machine, Order, Shelf, Workspace};

/// Of each kind of finding.
const MOST_LISTED: usize = 8;

/// In seconds: the least, the usual, and the most.
const LIMITS: [u16; 3] = [5, 30, 600];

pub struct Project {
    root: PathBuf,
    machine: Machine,
    shelf: Shelf,
}

fn limited(seconds: Option<u16>) -> Settings {
    let time_limit =
        seconds.map(|given| Duration::from_secs(given.clamp(LIMITS[0], LIMITS[2]).into()));
    Settings { time_limit, ..Settings::default() }
}

impl Project {
    pub fn new(root: PathBuf, machine: Machine) -> Self {
        Self { root, machine, shelf: Shelf::default() }
    }

    /// Where a path leads, links and all. The package that it is of must be inside the project too.
    fn locate(&self, given: &str) -> Result<PathBuf> {
        let (named, dots) = given.strip_suffix("...").map_or((given, false), |rest| (rest, true));
        let outside = || {
            Problem::input(
                format!("`{given}` is not in the project"),
                "give a path from the folder that the server was started in",
            )
        };
        let real = self
            .root
            .join(named)
            .canonicalize()
            .ok()
            .filter(|real| real.starts_with(&self.root))
            .with_context(outside)?;
        let path = match real == self.root {
            _ if dots => real.join("..."),
            true => self.root.join(run::usual_path()),
            false => language::enclosing(&real),
        };
        ensure!(
            language::root_of(&path).ok().is_none_or(|root| root.starts_with(&self.root)),
            outside()
        );
        Ok(path)
    }

    async fn aim(&self, Target { path, function, seconds }: Target) -> Result<(PathBuf, Settings)> {
        let real = self.locate(&path)?;
        ensure!(
            Workspace::find(&real, &self.machine).await?.is_none(),
            Problem::input(
                format!("`{path}` is a workspace"),
                "name a source file, or the folder of one member"
            )
        );
        Ok((
            real,
            Settings {
                functions: function.into_iter().collect(),
                ..limited(seconds.or(Some(LIMITS[1])))
            },
        ))
    }

    pub async fn answer(&self, call: Call) -> Result<String> {
        let Self { machine, shelf, .. } = self;
        Ok(match call {
            Call::Review(Review { since, path, seconds }) => {
                let (path, since) =
                    (self.locate(path.as_deref().unwrap_or("."))?, since.or(Some("HEAD".into())));
                let request =
                    Request { path, since, settings: limited(seconds), fail_on: Vec::new() };
                told::describe(&review::review(&request, machine, shelf).await?, MOST_LISTED)
            }
            Call::Untested(target) => {
                let (path, settings) = self.aim(target).await?;
                mutate::describe(&run::mutate(&path, settings, machine, shelf).await?, MOST_LISTED)
            }
            Call::Check(Tests { files, name, seconds }) => {
                let files =
                    files.iter().map(|file| self.locate(file)).collect::<Result<Vec<_>>>()?;
                let settings = limited(seconds.or(Some(LIMITS[1])));
                check::describe(
                    &review::check(&files, name.as_deref(), settings, machine, shelf).await?,
                    MOST_LISTED,
                )
            }
            Call::Generate(target) => {
                let (path, settings) = self.aim(target).await?;
                let order = Order {
                    path,
                    settings: Settings { model: Some("none".into()), ..settings },
                    ..Order::default()
                };
                let Ended { summary, error } =
                    run::generate(order, machine, &CancellationToken::new()).await?;
                let mut summary = error.map_or(summary.context("the run has no result"), Err)?;
                summary.reports.clear();
                summary::describe(
                    &summary,
                    summary.root.strip_prefix(&self.root).unwrap_or(Path::new("")),
                )
            }
        })
    }
}
