//! A plugin's own project: making it, building it and testing it.

mod fixture;
mod manifest_file;
mod record;
mod sdk;
mod starter;
mod toolchain;
mod trial;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context, Result, bail};

use super::Manifest;
use super::component::{Compiled, Compiler};
use crate::domain::text::digest;
use crate::domain::{Event, Problem, Progress};
use crate::tools::{Cache, write_atomically};
pub use record::{RecordedTurn, turns};
pub use starter::create;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Rust,
    JavaScript,
    Python,
}

impl Language {
    /// The file that holds a plugin's own code.
    fn source(self) -> &'static str {
        match self {
            Self::Rust => "src/lib.rs",
            Self::JavaScript => "plugin.js",
            Self::Python => "plugin.py",
        }
    }
}

pub struct Project {
    folder: PathBuf,
    pub manifest: Manifest,
    language: Language,
}

pub struct Built {
    compiled: Compiled,
    load_seconds: f64,
}

impl Project {
    pub fn open(folder: &Path) -> Result<Self> {
        let problem = |what: &str| {
            Problem::input(
                format!("{} {what}", folder.display()),
                "name a plugin's folder; `testwright plugin new` makes one",
            )
        };
        let file = crate::config::document::find(folder, manifest_file::NAME)?;
        if !file.is_file() {
            bail!(problem("has no plugin.toml"));
        }
        let languages = [Language::Rust, Language::JavaScript, Language::Python];
        let found = languages.into_iter().filter(|one| folder.join(one.source()).is_file());
        let [language] = found.collect::<Vec<_>>()[..] else {
            bail!(problem("must have exactly one of src/lib.rs, plugin.js and plugin.py"));
        };
        Ok(Self { folder: folder.canonicalize()?, manifest: manifest_file::read(&file)?, language })
    }

    /// Where the component goes unless the author says otherwise.
    pub fn output(&self) -> PathBuf {
        self.folder.join(format!("{}.wasm", self.manifest.name))
    }

    /// Writes the component to `output`, once it is known to load.
    pub async fn build(&self, output: &Path, cache: &Cache, progress: &Progress) -> Result<Built> {
        sdk::write(&self.folder, self.language)?;
        let (stamp, last) =
            (self.folder.join("sdk/last.sha256"), self.folder.join("sdk/last.wasm"));
        let sources = self.fingerprint()?;
        // Cargo knows better than we do what a Rust plugin is made of.
        let fresh = self.language != Language::Rust
            && fs::read_to_string(&stamp).is_ok_and(|stamp| stamp == sources);
        let mut component = match fs::read(&last) {
            Ok(component) if fresh => component,
            _ => {
                progress(Event::Note(format!("Building {}", self.manifest.name)));
                let component = toolchain::compile(self, cache, progress).await?;
                write_atomically(&last, &component)?;
                write_atomically(&stamp, sources.as_bytes())?;
                component
            }
        };
        self.manifest.stamp(&mut component)?;
        let (compiler, began) = (Compiler::new(cache)?, Instant::now());
        let compiled = compiler.compile(&component, &self.manifest).with_context(|| {
            Problem::input(
                "the component does not load",
                "check `kind` and `permissions` in plugin.toml",
            )
        })?;
        let built = Built { compiled, load_seconds: began.elapsed().as_secs_f64() };
        write_atomically(&std::path::absolute(output)?, &component).map(|()| built)
    }

    /// Changes with any file that a script could import.
    fn fingerprint(&self) -> Result<String> {
        let mut parts =
            vec![format!("{:?}", (self.manifest.kind, &self.manifest.permissions)).into_bytes()];
        let entries = walkdir::WalkDir::new(&self.folder).follow_links(true).sort_by_file_name();
        let wanted = |entry: &walkdir::DirEntry| {
            entry.file_name() != "target" && entry.file_name() != ".git"
        };
        for entry in entries.into_iter().filter_entry(wanted).flatten() {
            let ending = entry.path().extension().and_then(|ending| ending.to_str());
            if entry.file_type().is_file()
                && matches!(ending, Some("js" | "mjs" | "json" | "py" | "wit"))
            {
                parts.extend([
                    entry.path().as_os_str().as_encoded_bytes().to_vec(),
                    fs::read(entry.path())?,
                ]);
            }
        }
        Ok(digest(parts))
    }
}
