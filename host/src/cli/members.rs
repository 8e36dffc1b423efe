//! The result of a command at the root of a workspace: the total, and a line for each member.

use anyhow::Result;

use super::output::{Exit, nearby, plain, print, print_json};
use super::summary::{self, listed};
use super::{exit_for, mutate};
use crate::run::{Joint, Part, Scored, Status, Summary};

fn describe(heading: &str, members: &[Part]) -> String {
    let width = members.iter().map(|part| part.path.chars().count()).max().unwrap_or(0);
    let lines = members.iter().map(|Part { path, status, reason, gist, .. }| {
        let status = match status {
            Status::Done => "",
            Status::Skipped => "skipped: ",
            Status::Unreached => "not reached: ",
            Status::Failed => "failed: ",
        };
        plain(&format!("{path:width$}  {status}{}", reason.as_ref().unwrap_or(gist)))
    });
    listed(heading, lines, usize::MAX).join("\n") + "\n"
}

pub fn conclude(mut joint: Joint<Summary>, as_json: bool) -> Result<Exit> {
    if as_json {
        print_json(&joint)?;
    } else {
        // There are some for each member, which would bury the rest.
        let has_reports = !std::mem::take(&mut joint.total.reports).is_empty();
        let heading = if has_reports {
            "Members, with reports in their .testwright/reports:"
        } else {
            "Members:"
        };
        print(&summary::describe(&joint.total, nearby(&joint.total.root)))?;
        print(&describe(heading, &joint.members))?;
    }
    Ok(exit_for(&joint.total))
}

pub fn conclude_mutation(joint: &Joint<Scored>, as_json: bool) -> Result<Exit> {
    if as_json {
        print_json(joint)?;
    } else {
        print(
            &(mutate::describe(&joint.total, usize::MAX) + &describe("Members:", &joint.members)),
        )?;
    }
    Ok(mutate::exit_for(&joint.total))
}
