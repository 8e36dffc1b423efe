//! The `plugin` commands for authors.

use std::path::Path;

use anyhow::Result;

use super::flags::PluginCommand;
use super::output::{Exit, paragraph, plain, print, print_json, say};
use super::sharing;
use crate::config::Reference;
use crate::domain::text::{clip, count, shell_word};
use crate::language;
use crate::plugin::Kind;
use crate::plugin::author::{self, Project, RecordedTurn};
use crate::sharing::Desk;
use crate::store::last_results;

pub async fn plugin(command: PluginCommand, desk: &Desk) -> Result<Exit> {
    match command {
        PluginCommand::New { folder, kind, lang } => {
            let name = author::create(&folder, kind, lang)?;
            let next = format!("testwright plugin test {}", word(&folder));
            print(&format!("Made the {kind} `{name}`. Next:\n  {next}\n"))?;
        }
        PluginCommand::Build { folder, output } => {
            let project = Project::open(&folder)?;
            let output = output.unwrap_or(project.output());
            project.build(&output, &desk.cache, &desk.progress).await?;
            print(&format!("{}\n", plain(&output.display().to_string())))?;
        }
        PluginCommand::Test { folder, update, json } => {
            return test(&folder, update, json, desk).await;
        }
        PluginCommand::Record { folder, package, turn } => record(&folder, &package, turn)?,
        PluginCommand::Inspect { reference, json } => {
            sharing::inspect(&reference, json, desk).await?
        }
        PluginCommand::List { path, json } => sharing::list(&path, json, desk).await?,
        PluginCommand::Search { words, index, json } => {
            sharing::search(index.as_deref(), &words, json).await?
        }
        PluginCommand::Push { mut what, target } => {
            if what.is_dir() {
                let project = Project::open(&what)?;
                what = project.output();
                project.build(&what, &desk.cache, &desk.progress).await?;
            }
            let lasting = desk.push(&Reference::File(what), &target).await?;
            print(&format!("{}\n", plain(&lasting.to_string())))?;
        }
    }
    Ok(Exit::Done)
}

fn word(path: &Path) -> String {
    plain(&shell_word(&path.display().to_string()))
}

async fn test(folder: &Path, update: bool, json: bool, desk: &Desk) -> Result<Exit> {
    let project = Project::open(folder)?;
    let built = project.build(&project.output(), &desk.cache, &desk.progress).await?;
    let trials = project.test(built, update, language::dialect, &desk.progress).await?;
    let differing = trials.results.iter().filter(|trial| trial.diff.is_some()).count();
    if json {
        print_json(&trials)?;
    } else {
        let otherwise = if update { "updated" } else { "failed" };
        for trial in &trials.results {
            let state = trial.diff.as_ref().map_or("ok", |_| otherwise);
            print(&format!("{state:8}{}\n", plain(&trial.file)))?;
            if let Some(diff) = &trial.diff {
                print(&format!("{:8}{}\n", "", paragraph(diff, 8)))?;
            }
        }
        print(&format!("{}, {differing} {otherwise}\n", count(trials.results.len(), "fixture")))?;
    }
    if differing == 0 || update {
        return Ok(Exit::Done);
    }
    say("If the lines with a + are right, run again with --update.");
    Ok(Exit::GateNotMet)
}

fn record(folder: &Path, package: &Path, turn: Option<String>) -> Result<()> {
    let project = Project::open(folder)?;
    if turn.is_some() || matches!(project.manifest.kind, Kind::Collector | Kind::Evaluator) {
        let file = if project.manifest.kind == Kind::Evaluator {
            project.record_step(package)?
        } else {
            let results = last_results(&language::root_of(package)?)?;
            project.record(&results, &turn.unwrap_or_default(), || language::sources(package))?
        };
        say(&format!(
            "To see and accept what the plugin does with it:\n  testwright plugin test {} --update",
            word(folder)
        ));
        return Ok(print(&format!("{}\n", plain(&file.display().to_string())))?);
    }
    let text = |value: &serde_json::Value| {
        plain(&clip(value.as_str().unwrap_or("").lines().next().unwrap_or(""), 80))
    };
    let results = last_results(&language::root_of(package)?)?;
    let turns = Vec::from_iter(author::turns(&results));
    if turns.is_empty() {
        say("The last run asked no model, so it has no turns.");
    }
    for RecordedTurn { id, prompt, test } in turns {
        let what = test.map_or("the prompt".to_owned(), |test| text(&test["failure"]["message"]));
        print(&format!("{id:8}{}: {what}\n", text(&prompt["function"])))?;
    }
    Ok(())
}
