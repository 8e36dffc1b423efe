//! Keeps what the package's own tools have said, for as long as the package's content is the same.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::JavaScript;
use crate::domain::text::digest;
use crate::tools::write_atomically;

/// A larger file is known by its size and its time.
const LARGEST: u64 = 4 << 20;

fn content(file: &Path) -> String {
    match fs::metadata(file) {
        Ok(about) if about.is_file() && about.len() <= LARGEST => {
            digest([fs::read(file).unwrap_or_default()])
        }
        Ok(about) => format!("{} {:?}", about.len(), about.modified().ok()),
        Err(_) => String::new(),
    }
}

impl JavaScript {
    /// One package has one such folder at a time.
    fn recall_folder(&self) -> &Path {
        self.recalled.get_or_init(|| {
            let package = &self.package;
            let shared =
                package.top.read_dir().into_iter().flatten().flatten().map(|one| one.path());
            let mut shared = Vec::from_iter(shared.filter(|one| one.is_file()));
            shared.retain(|file| package.top != package.root && !package.private.hides(file));
            shared.sort();
            // What is installed changes with these folders' entries, or with a lockfile.
            let installed = [&package.root, &package.top].map(|one| one.join("node_modules"));
            let files = package.tree.all.iter().chain(&shared).chain(&installed);
            let policy = serde_json::to_string(&(self.mode, &self.policy)).unwrap_or_default();
            let parts = files.map(|file| format!("{file:?} {}", content(file)));
            let key = digest(parts.chain([policy, format!("{:?}", package.style)]));
            let place = digest([package.root.as_os_str().as_encoded_bytes()]);
            let all = self.toolbox.compiled.join(format!("package-{}", &place[..16]));
            let folder = all.join(&key[..16]);
            let stale = all.read_dir().into_iter().flatten().flatten().map(|one| one.path());
            stale.filter(|one| *one != folder).for_each(|one| _ = fs::remove_dir_all(one));
            folder
        })
    }

    fn recall_file(&self, question: &impl Serialize) -> Result<PathBuf> {
        Ok(self.recall_folder().join(&digest([serde_json::to_vec(question)?])[..32]))
    }

    pub(super) fn recall<T: DeserializeOwned>(&self, question: &impl Serialize) -> Option<T> {
        serde_json::from_slice(&fs::read(self.recall_file(question).ok()?).ok()?).ok()
    }

    pub(super) fn retain(&self, question: &impl Serialize, answer: &impl Serialize) -> Result<()> {
        write_atomically(&self.recall_file(question)?, &serde_json::to_vec(answer)?)
    }

    /// The answer that was kept, or else the one that `find` gives.
    pub(super) async fn recall_or<T: Serialize + DeserializeOwned>(
        &self,
        question: &impl Serialize,
        find: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        if let Some(answer) = self.recall(question) {
            return Ok(answer);
        }
        let answer = find.await?;
        self.retain(question, &answer).map(|()| answer)
    }
}
