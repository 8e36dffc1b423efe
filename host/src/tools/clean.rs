//! Measures and frees the cache. Only our own names are touched, in a folder that began as ours.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde::Serialize;
use walkdir::WalkDir;

use super::{Cache, TAG};
use crate::domain::Problem;

/// Each part with its folders, and what it holds.
pub const PARTS: [(&str, &[&str], &str); 4] = [
    (
        "compiled",
        &["compiled", "components", "go-build"],
        "instrumented sources, Go's builds, compiled plugins and what reviews keep",
    ),
    (
        "downloads",
        &["packages", "shared"],
        "shared plugins and strategies, and the packages of scenarios",
    ),
    ("models", &["models"], "converted models"),
    (
        "tools",
        &["helpers", "npm", "python", "rust"],
        "mocha, nyc, the model's runtime and plugin tool chains",
    ),
];

#[derive(Serialize)]
pub struct Part {
    pub name: &'static str,
    pub holds: &'static str,
    pub bytes: u64,
    pub freed: bool,
}

impl Cache {
    /// Each part as it was before.
    pub fn clean(&self, frees: impl Fn(&str) -> bool) -> Result<Vec<Part>> {
        ensure!(
            fs::read_to_string(self.path(TAG.0)).is_ok_and(|tag| tag == TAG.1),
            Problem::input(
                format!("{} held other files before Testwright first used it", self.0.display()),
                "so ours cannot be told from yours; free it by hand, and give the cache a folder of its own"
            )
        );
        let clean = |(name, folders, holds): (_, &[&str], _)| {
            let mut part = Part { name, holds, bytes: 0, freed: frees(name) };
            for folder in
                folders.iter().map(|folder| self.path(folder)).filter(|folder| folder.exists())
            {
                let files = WalkDir::new(&folder).follow_root_links(false).into_iter().flatten();
                let sizes =
                    files.filter_map(|file| file.metadata().ok()).filter(fs::Metadata::is_file);
                part.bytes += sizes.map(|file| file.len()).sum::<u64>();
                if part.freed {
                    // Half of a tool must never be taken for the whole.
                    let doomed = folder.with_added_extension("unfinished");
                    let _ = fs::remove_dir_all(&doomed);
                    let removed =
                        fs::rename(&folder, &doomed).and_then(|()| fs::remove_dir_all(&doomed));
                    removed.with_context(|| format!("cannot remove {}", folder.display()))?;
                }
            }
            Ok(part)
        };
        PARTS.into_iter().map(clean).collect()
    }
}
