//! Reviews a change: how it alters behaviour, what the tests miss of it, and what it did to them.

mod check;
mod differences;
mod package;
mod reports;
mod results;
mod testing;
mod weakened;
mod witnesses;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::change::Base;
use crate::config::Settings;
use crate::language::{self, Unchecked};
use crate::run::{Machine, Shelf, Workspace};
pub use check::{Checked, CheckedTest, Standing, check};
pub use reports::Reports;
pub use results::{Failing, Finding, Review, Weakened};

const USUAL_LIMIT: Duration = Duration::from_secs(60);

pub struct Request {
    pub path: PathBuf,
    /// None for the default branch.
    pub since: Option<String>,
    /// What the user gave, which comes before the package's file.
    pub settings: Settings,
    /// The kinds of finding that fail the review, beside a failing test.
    pub fail_on: Vec<Finding>,
}

pub async fn review(request: &Request, machine: &Machine, shelf: &Shelf) -> Result<Review> {
    let (began, given) = (Instant::now(), &request.settings);
    let workspace = Workspace::find(&request.path, machine).await?;
    let root = match &workspace {
        Some(workspace) => workspace.root.clone(),
        None => language::root_of(&request.path)?,
    };
    let (base, settings) = (
        Base::find(&root, request.since.as_deref())?,
        given.clone().or(Settings::of_package(&root)?),
    );
    // The limit in a package's file is for `generate`, which runs far longer.
    let limit = given.time_limit.unwrap_or(USUAL_LIMIT);
    let budget = |limit| package::Budget {
        began: Instant::now(),
        limit,
        is_chosen: given.time_limit.is_some(),
    };
    let mut review = match &workspace {
        None => {
            package::review(&request.path, &base, &settings, budget(limit), machine, shelf).await?
        }
        Some(workspace) => {
            let mut all = Review::of(workspace.name(), root.clone(), &base);
            let touched =
                Vec::from_iter(workspace.members.iter().filter(|one| one.is_touched(&base)));
            for (place, member) in touched.iter().enumerate() {
                member.announce(place, touched.len(), machine);
                let settings =
                    given.clone().or(member.settings.clone()).or(workspace.settings.clone());
                let share = limit.saturating_sub(began.elapsed()).max(limit / 4)
                    / (touched.len() - place) as u32;
                let (mut machine, share) =
                    (workspace.machine_for(member, machine), share.max(limit / 6));
                // What does not load in a member that only imports the change is old news.
                if !base.paths().any(|path| path.starts_with(&member.folder)) {
                    machine.progress = package::hushed(machine.progress, "of an unchanged member");
                }
                match package::review(
                    &member.path,
                    &base,
                    &settings,
                    budget(share),
                    &machine,
                    shelf,
                )
                .await
                {
                    Ok(own) => all.add(member, own),
                    Err(error) => {
                        all.unchecked.push(Unchecked::failed(&member.name, format!("{error:#}")))
                    }
                }
            }
            all.changed_files = base
                .paths()
                .filter(|path| path.starts_with(&root))
                .collect::<std::collections::HashSet<_>>()
                .len();
            all
        }
    };
    review.conclude(&settings, &request.fail_on, began.elapsed());
    Ok(review)
}
