//! The file of recorded answers that lies beside the scenarios.

use std::path::{Path, PathBuf};

use anyhow::Result;
use tempfile::TempDir;

use crate::store::Recording;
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
    pub fn open(root: &Path) -> Result<Self> {
        let (file, folder) = (root.join("answers.jsonl"), tempfile::tempdir()?);
        let at_start = folder.path().join("answers.jsonl");
        read(&file)?.write(&at_start)?;
        Ok(Self { file, lock: root.join(".testwright/lock"), at_start, _folder: folder })
    }

    /// Other shards may be adding theirs.
    pub async fn add(&self, more: Recording) -> Result<()> {
        let _lock = lock(&self.lock).await?;
        let mut all = read(&self.file)?;
        let known = all.0.len();
        more.0.into_iter().for_each(|(key, exchange)| _ = all.0.entry(key).or_insert(exchange));
        if all.0.len() > known { all.write(&self.file) } else { Ok(()) }
    }
}
