//! What of a package is private: credentials, data that git ignores, and keys wherever they stand.
//!
//! None of it enters the sandbox, so no test can hold it in any disguise. Code that needs it in
//! order to load gets a stand-in.

mod files;
pub mod keys;
mod stand_in;
#[cfg(test)]
mod tests;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::domain::text::decode;
use crate::sandbox::{Grants, Policy};
use files::Files;
pub use files::holds_home;
pub use stand_in::StandIn;

/// Of all stand-ins together, in bytes. They go with every launch of the sandbox.
const MOST_STOOD_IN: usize = 1 << 20;

#[derive(Default)]
pub struct Private {
    files: Files,
    /// What the user has named with `--allow-read`.
    granted: Vec<PathBuf>,
    texts: OnceCell<BTreeMap<PathBuf, String>>,
    values: OnceCell<Vec<String>>,
    /// All that has been masked so far.
    masked: RefCell<BTreeSet<String>>,
}

impl Private {
    /// Of the folders that tests may read. `store` need not exist yet.
    pub fn find(folders: &[&Path], store: PathBuf) -> Self {
        let mut files = Files::default();
        files.hidden.insert(store);
        folders.iter().for_each(|folder| files.add(folder));
        Self { files, ..Self::default() }
    }

    pub fn hides(&self, path: &Path) -> bool {
        path.ancestors().any(|step| self.files.hidden.contains(step))
    }

    /// For code.
    pub fn is_ignored(&self, file: &Path) -> bool {
        self.files.local.contains(file)
            || self.files.built.iter().any(|folder| file.starts_with(folder))
    }

    /// Lets a guest read these paths, less what is private and not granted.
    pub fn policy(&mut self, read: impl Iterator<Item = PathBuf>, grants: &Grants) -> Policy {
        let mut policy = Policy::new(read, self.files.hidden.iter().cloned().collect());
        policy.grant(grants);
        self.granted = grants.read.iter().filter_map(|path| path.canonicalize().ok()).collect();
        self.files.data.retain(|file, _| policy.hide.contains(file));
        policy.stand_ins = self.stand_ins(StandIn::Blank);
        policy.masked = policy
            .stand_ins
            .keys()
            .filter(|file| self.files.committed.contains(*file))
            .cloned()
            .collect();
        policy
    }

    /// For a whole suite under its runner. Its tests may need the keys that are committed with them.
    pub fn for_runner(&self, policy: &Policy, kind: StandIn) -> Policy {
        let mut policy = Policy { stand_ins: self.stand_ins(kind), ..policy.clone() };
        policy.hide.retain(|file| !self.files.committed.contains(file));
        policy.stand_ins.retain(|file, _| !self.files.committed.contains(file));
        policy.masked.clear();
        policy
    }

    pub fn stand_ins(&self, kind: StandIn) -> BTreeMap<PathBuf, String> {
        if self.files.data.is_empty() {
            return BTreeMap::new();
        }
        let public = HashSet::from_iter(self.texts().flat_map(|text| stand_in::words(text)));
        let mut all = Vec::from_iter(self.files.data.iter().map(|(file, text)| {
            let text = match self.files.committed.contains(file) {
                true => kind.remask(&keys::mask(text, &keys::in_data(text))).into_owned(),
                false => kind.of(text, &public),
            };
            (file.clone(), text)
        }));
        all.sort_by_key(|(_, text)| text.len());
        let mut total = 0;
        let fits = |(_, text): &(_, String)| {
            total += text.len();
            total <= MOST_STOOD_IN
        };
        all.into_iter().take_while(fits).collect()
    }

    /// The text of a source file or a doc, as prompts, reports and the package's code get it.
    pub fn mask(&self, file: &Path, text: String) -> String {
        if self.granted.iter().any(|granted| granted == file) {
            return text;
        }

        let found = match self.files.local.contains(file) {
            true if !files::has_logic(&text) => keys::texts(&text),
            true if self.files.settings.contains(file) => {
                [keys::in_local_code(&text), keys::assigned(&text)].concat()
            }
            true => keys::in_local_code(&text),
            // A bundler copies settings into what it builds.
            false if self.is_ignored(file) => {
                [keys::in_code(&text), keys::places(&text, self.values())].concat()
            }
            false => keys::in_code(&text),
        };
        if found.is_empty() {
            return text;
        }
        self.masked.borrow_mut().extend(found.iter().map(|range| text[range.clone()].to_owned()));
        keys::mask(&text, &found)
    }

    pub fn has_masked(&self) -> bool {
        !self.masked.borrow().is_empty() || !self.files.committed.is_empty()
    }

    /// Whether a test holds a key, or the mask that stands for one.
    pub fn is_in(&self, test: &str) -> bool {
        // Code that nothing instruments runs unmasked, so its keys must be known too.
        self.code();
        let holds = |key: &String| keys::is_random(key) && test.contains(key);
        self.has_masked() && (test.contains(keys::MASK) || self.masked.borrow().iter().any(holds))
    }

    /// The code that everyone with the repository has, masked.
    pub fn code(&self) -> &BTreeMap<PathBuf, String> {
        let read =
            |file: &PathBuf| Some((file.clone(), self.mask(file, decode(&fs::read(file).ok()?))));
        self.texts.get_or_init(|| self.files.code.iter().filter_map(read).collect())
    }

    pub fn texts(&self) -> impl Iterator<Item = &String> {
        self.code().values()
    }

    /// The secrets in private files that are no words of that code.
    fn values(&self) -> &[String] {
        self.values.get_or_init(|| {
            let all = self.files.data.values().flat_map(|text| keys::secrets(text));
            let own = all.filter(|value| !self.texts().any(|text| text.contains(value)));
            own.map(str::to_owned).collect()
        })
    }
}
