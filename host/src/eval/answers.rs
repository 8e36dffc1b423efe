//! The file of recorded answers that lies beside the scenarios.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;

use crate::store::{Exchange, Recording};
use crate::tools::lock;

pub struct Answers {
    file: PathBuf,
    lock: PathBuf,
    /// A copy. So no run gains time from another's answers.
    pub at_start: PathBuf,
    _folder: TempDir,
}

fn read(file: &Path) -> Result<Recording> {
    if file.exists() { Recording::read(file) } else { Ok(Recording::default()) }
}

impl Answers {
    pub async fn open(root: &Path, salvaged: Recording) -> Result<Self> {
        let (file, folder) = (root.join("answers.jsonl"), tempfile::tempdir()?);
        let at_start = folder.path().join("answers.jsonl");
        let answers = Self { file, lock: root.join(".testwright/lock"), at_start, _folder: folder };
        answers.add(salvaged).await?;
        read(&answers.file)?.write(&answers.at_start).map(|()| answers)
    }

    /// Other shards may be adding theirs.
    pub async fn add(&self, more: Recording) -> Result<()> {
        let _lock = lock(&self.lock).await?;
        let mut all = read(&self.file)?;
        let is_new = |(key, one): &(String, Exchange)| {
            all.0.get(key).is_none_or(|held| held.answer.is_refusal() && !one.answer.is_refusal())
        };
        let new = Vec::from_iter(more.0.into_iter().filter(is_new));
        if new.is_empty() {
            return Ok(());
        }
        all.0.extend(new);
        all.write(&self.file)
    }
}
