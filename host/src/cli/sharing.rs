//! The commands that install, list and describe plugins and strategies.

use std::io::IsTerminal;
use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::flags::{CacheFlag, GrantFlag};
use super::output::{Exit, plain, print, print_json, say};
use crate::config::Reference;
use crate::domain::Progress;
use crate::plugin::Consent;
use crate::plugin::share::index;
use crate::sharing::{About, Desk, Listed};
use crate::tools::Cache;

impl CacheFlag {
    pub fn desk(&self, progress: Progress) -> Result<Desk> {
        Ok(Desk { cache: Cache::open(self.cache_dir.as_deref())?, progress })
    }
}

impl GrantFlag {
    pub fn consent(&self) -> Consent {
        let has_terminal = std::io::stdin().is_terminal() && std::io::stderr().is_terminal();
        Consent {
            given: self.grant.clone(),
            trusts_settings: false,
            ask: has_terminal.then_some(ask),
        }
    }
}

/// Key by key, so that Ctrl-C is an answer too.
fn ask(question: &str) -> bool {
    say(&format!("{} [y/N]", plain(question)));
    matches!(console::Term::stderr().read_key_raw(), Ok(console::Key::Char('y' | 'Y')))
}

impl Listed {
    /// Its kind, then its name and any version.
    fn heading(&self) -> (String, String) {
        match &self.about {
            About::Plugin(one) => (one.kind.to_string(), format!("{} {}", one.name, one.version)),
            About::Strategy { name, kind } => ((*kind).to_owned(), name.clone()),
        }
    }

    fn is_built_in(&self) -> bool {
        matches!(Reference::from(self.reference.clone()), Reference::BuiltIn(_))
    }

    fn line(&self) -> String {
        let (kind, name) = self.heading();
        let place = match self.pinned {
            _ if self.is_built_in() => "built in".to_owned(),
            true => format!("{} (pinned at {})", self.reference, &self.digest[..19]),
            false => self.reference.clone(),
        };
        let mut lines = plain(&format!("{kind:10}{name:26} {place}")) + "\n";
        if let About::Plugin(manifest) = &self.about {
            lines.extend(
                manifest.permissions.iter().map(|one| format!("{:10}permission {one}\n", "")),
            );
        }
        lines
    }
}

/// Tells what `add` brought, or what `update` changed.
pub fn announce(verb: &str, all: &[Listed]) -> Result<Exit> {
    let told = all.iter().enumerate().filter(|(place, one)| *place == 0 || !one.is_built_in());
    let lines: String = told.map(|(_, one)| one.line()).collect();
    print(&if lines.is_empty() {
        "Nothing has changed.\n".into()
    } else {
        format!("{verb}:\n{lines}")
    })?;
    Ok(Exit::Done)
}

pub async fn list(package: &Path, json: bool, desk: &Desk) -> Result<()> {
    let all = desk.list(package).await?;
    if json {
        return print_json(&json!({ "plugins": all }));
    }
    Ok(print(&all.iter().map(Listed::line).collect::<String>())?)
}

pub async fn inspect(reference: &Reference, json: bool, desk: &Desk) -> Result<()> {
    let all = desk.inspect(reference).await?;
    let [first, used @ ..] = &all[..] else { return Ok(()) };
    if json {
        let mut described = json!(first);
        described["uses"] = json!(used);
        return print_json(&described);
    }
    let (kind, name) = first.heading();
    let mut rows = vec![("name", name), ("kind", kind)];
    if let About::Plugin(manifest) = &first.about {
        rows.extend(manifest.description.clone().map(|text| ("about", text)));
        rows.push(("API", manifest.api.to_string()));
        rows.extend(
            (manifest.kind == crate::plugin::Kind::Refiner)
                .then(|| ("stages", manifest.stages.join(", "))),
        );
        rows.extend(manifest.permissions.is_empty().then(|| ("permissions", "none".to_owned())));
        rows.extend(manifest.permissions.iter().map(|one| ("permission", one.to_string())));
        rows.extend(manifest.settings.iter().map(|(name, setting)| {
            (
                "setting",
                format!(
                    "{name} = {}  {}",
                    setting.default,
                    setting.description.as_deref().unwrap_or("")
                ),
            )
        }));
    }
    rows.extend([
        ("size", indicatif::DecimalBytes(first.size as u64).to_string()),
        ("digest", first.digest.clone()),
    ]);
    let rows = rows.iter().map(|(label, text)| format!("{label:13}{}\n", plain(text.trim_end())));
    let uses = (!used.is_empty()).then(|| "\nIt uses:\n".to_owned());
    Ok(print(&rows.chain(uses).chain(used.iter().map(Listed::line)).collect::<String>())?)
}

pub async fn search(place: Option<&str>, words: &[String], json: bool) -> Result<()> {
    let entries = index::search(place, words).await?;
    if json {
        return print_json(&json!({ "entries": entries }));
    } else if entries.is_empty() {
        say("Nothing matches. --index names another list.");
    }
    for index::Entry { name, kind, description, reference } in entries {
        let add = crate::domain::text::shell_word(&reference.to_string());
        print(&format!(
            "{}\n  testwright add {}\n",
            plain(&format!("{name} ({kind}): {description}")),
            plain(&add)
        ))?;
    }
    Ok(())
}
