//! Fetches files from the Hugging Face hub, into the cache that its own tools use.

use std::fs;
use std::path::{Component, Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use reqwest::{Client, RequestBuilder};
use serde::Deserialize;

use crate::domain::Progress;
use crate::tools::download::{self, Expected};
use crate::tools::{lock, write_atomically};

pub const OFFLINE: &str = "it is not in the hub's cache, and HF_HUB_OFFLINE is set";

pub struct Repository {
    name: String,
    endpoint: String,
    folder: PathBuf,
    client: Client,
}

#[derive(Deserialize)]
pub struct Revision {
    sha: String,
    #[serde(skip)]
    pub files: Vec<Entry>,
}

#[derive(Deserialize)]
pub struct Entry {
    pub path: String,
    #[serde(default)]
    pub size: u64,
    oid: String,
    lfs: Option<Large>,
}

#[derive(Deserialize)]
struct Large {
    /// Its SHA-256.
    oid: String,
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn home() -> PathBuf {
    let caches = || {
        variable("XDG_CACHE_HOME")
            .map_or_else(|| std::env::home_dir().unwrap_or_default().join(".cache"), PathBuf::from)
    };
    variable("HF_HOME").map_or_else(|| caches().join("huggingface"), PathBuf::from)
}

impl Repository {
    pub fn new(name: &str) -> Result<Self> {
        let cache = variable("HF_HUB_CACHE")
            .or_else(|| variable("HUGGINGFACE_HUB_CACHE"))
            .map_or_else(|| home().join("hub"), PathBuf::from);
        Ok(Self {
            name: name.to_owned(),
            endpoint: variable("HF_ENDPOINT")
                .as_deref()
                .unwrap_or("https://huggingface.co")
                .trim_end_matches('/')
                .to_owned(),
            folder: std::path::absolute(cache)?
                .join(format!("models--{}", name.replace('/', "--"))),
            client: download::client().read_timeout(Duration::from_secs(60)).build()?,
        })
    }

    /// The folder of what has been fetched before, by us or by any other tool, and its files.
    pub fn cached(&self) -> Option<(PathBuf, Vec<String>)> {
        let snapshot = self
            .folder
            .join("snapshots")
            .join(fs::read_to_string(self.folder.join("refs/main")).ok()?.trim());
        let files = walkdir::WalkDir::new(&snapshot)
            .sort_by_file_name()
            .into_iter()
            .flatten()
            .filter(|entry| entry.path().is_file());
        let names = files
            .filter_map(|entry| {
                Some(entry.path().strip_prefix(&snapshot).ok()?.to_str()?.to_owned())
            })
            .collect();
        Some((snapshot, names))
    }

    pub async fn list(&self) -> Result<Revision> {
        let offline = variable("HF_HUB_OFFLINE").is_some_and(|value| {
            ["1", "on", "yes", "true"].contains(&value.to_lowercase().as_str())
        });
        ensure!(!offline, OFFLINE);
        let api = async |what: &str| {
            self.get(&format!("api/models/{}/{what}", self.name)).send().await?.error_for_status()
        };
        let mut revision: Revision = api("revision/main").await?.json().await?;
        revision.files = api("tree/main?recursive=true").await?.json().await?;
        // All of these become paths.
        let hashes = revision.files.iter().map(Entry::blob).chain([revision.sha.as_str()]);
        let paths: Vec<_> =
            revision.files.iter().map(|file| file.path.as_str()).chain(hashes).collect();
        ensure!(
            paths.iter().all(|path| Path::new(path)
                .components()
                .all(|part| matches!(part, Component::Normal(_)))),
            "its list of files is malformed"
        );
        Ok(revision)
    }

    /// Gives the folder that then holds the files under their own names.
    pub async fn fetch(
        &self,
        revision: &Revision,
        files: &[&Entry],
        progress: &Progress,
    ) -> Result<PathBuf> {
        let snapshot = self.folder.join("snapshots").join(&revision.sha);
        let locks =
            self.folder.with_file_name(".locks").join(self.folder.file_name().unwrap_or_default());
        for file in files {
            let (blob, link) =
                (self.folder.join("blobs").join(file.blob()), snapshot.join(&file.path));
            let _lock = lock(&locks.join(format!("{}.lock", file.blob()))).await?;
            fs::create_dir_all(self.folder.join("blobs"))?;
            if !blob.exists() {
                let expected = Expected {
                    name: &file.path,
                    size: file.size,
                    sha256: file.lfs.as_ref().map(|large| large.oid.as_str()),
                };
                download::fetch(
                    || self.get(&format!("{}/resolve/main/{}", self.name, file.path)),
                    &expected,
                    &blob,
                    progress,
                )
                .await?;
            }
            if !link.exists() {
                fs::create_dir_all(link.parent().context("it has no folder")?)?;
                std::os::unix::fs::symlink(
                    format!(
                        "{}blobs/{}",
                        "../".repeat(file.path.split('/').count() + 1),
                        file.blob()
                    ),
                    link,
                )?;
            }
        }
        write_atomically(&self.folder.join("refs/main"), revision.sha.as_bytes())?;
        Ok(snapshot)
    }

    /// How much of a file is still to come.
    pub fn remaining(&self, file: &Entry) -> u64 {
        let blob = self.folder.join("blobs").join(file.blob());
        let held =
            fs::metadata(&blob).or_else(|_| fs::metadata(blob.with_added_extension("incomplete")));
        file.size.saturating_sub(held.map_or(0, |held| held.len()))
    }

    fn get(&self, path: &str) -> RequestBuilder {
        let request = self.client.get(format!("{}/{path}", self.endpoint));
        match variable("HF_TOKEN").or_else(|| fs::read_to_string(home().join("token")).ok()) {
            Some(token) => request.bearer_auth(token.trim()),
            None => request,
        }
    }
}

impl Entry {
    fn blob(&self) -> &str {
        self.lfs.as_ref().map_or(&self.oid, |large| &large.oid)
    }
}
