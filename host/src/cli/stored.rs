//! The `report`, `export` and `clean` commands.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use indicatif::DecimalBytes;
use serde_json::json;

use super::flags::{Clean, Export, Report};
use super::output::{Exit, nearby, plain, print, print_json};
use super::summary::brief;
use crate::domain::text::count;
use crate::domain::{Problem, Progress};
use crate::run::stored;
use crate::tools::Cache;
use crate::tools::clean::Part;

pub async fn report(flags: &Report, progress: Progress) -> Result<Exit> {
    let mut settings = flags.plugins.settings();
    settings.plugins.splice(..0, flags.open.then(|| "html-report".to_owned().into()));
    let cache = Cache::open(flags.cache.cache_dir.as_deref())?;
    let (files, standings) =
        stored::report(&flags.path, settings, &flags.grant.consent(), &cache, &progress).await?;
    let names = Vec::from_iter(files.iter().map(|file| nearby(file).display().to_string()));
    if flags.json {
        print_json(&json!({ "reports": names, "plugins": standings }))?;
    } else {
        print(&brief(&names).iter().map(|name| plain(name) + "\n").collect::<String>())?;
    }
    if flags.open {
        open_page(&files)?;
    }
    Ok(if standings.iter().any(|one| one.stopped.is_some()) {
        Exit::BadEnvironment
    } else {
        Exit::Done
    })
}

pub fn export(flags: &Export) -> Result<Exit> {
    let (file, answers) = stored::export(&flags.path, flags.output.as_deref(), flags.all)?;
    print(&format!("Wrote {} to {}\n", count(answers, "answer"), shown(&file)))?;
    Ok(Exit::Done)
}

pub fn clean(flags: &Clean) -> Result<Exit> {
    let cache = Cache::open(flags.cache.cache_dir.as_deref())?;
    let is_named = |part: &str| {
        flags.parts.is_empty() || flags.parts.iter().any(|one| one.eq_ignore_ascii_case(part))
    };
    let parts = cache.clean(|part| !flags.dry_run && is_named(part))?;
    if flags.json {
        print_json(&json!({ "folder": cache.path(""), "parts": parts }))?;
        return Ok(Exit::Done);
    }
    let mut text = format!("{}\n", shown(&cache.path("")));
    for Part { name, holds, bytes, freed } in &parts {
        let fate = if *freed { "freed" } else { "kept" };
        text +=
            &format!("  {name:<9} {:>10}  {fate:<5}  {holds}\n", DecimalBytes(*bytes).to_string());
    }
    print(&text)?;
    Ok(Exit::Done)
}

fn shown(path: &Path) -> String {
    plain(&nearby(path).display().to_string())
}

pub fn open_page(files: &[PathBuf]) -> Result<()> {
    let Some(page) = files.iter().find(|file| file.ends_with("html-report/index.html")) else {
        return Ok(());
    };
    opener::open_browser(page).context(Problem::environment(
        "cannot start a browser",
        "name one in BROWSER, or open the page yourself",
    ))
}
