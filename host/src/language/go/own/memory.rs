//! What a package's own tests have done, kept for as long as their code and data stay the same.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::domain::text::digest;
use crate::language::go::Go;
use crate::language::go::build::Binary;

/// Of the entries. It is part of a file's name.
const VERSION: &str = "1";

/// A larger file is known by its size and time.
const LARGEST_READ: u64 = 4 << 20;

/// A file with one entry to a line, so that a run which is stopped loses nothing.
pub struct Memory {
    file: PathBuf,
    entries: RefCell<HashMap<String, Value>>,
}

impl Memory {
    fn open(file: PathBuf) -> Self {
        let text = fs::read_to_string(&file).unwrap_or_default();
        let entries = text.lines().filter_map(|line| serde_json::from_str(line).ok());
        Self { entries: RefCell::new(entries.collect()), file }
    }

    pub fn get<T: DeserializeOwned>(&self, key: &str) -> Option<T> {
        T::deserialize(self.entries.borrow().get(key)?).ok()
    }

    /// A cache that cannot be written only costs time.
    pub fn keep(&self, key: &str, value: &impl Serialize) {
        let Ok(value) = serde_json::to_value(value) else { return };
        let line = format!("\n{}", serde_json::json!([key, value]));
        let _ = self.file.parent().map(fs::create_dir_all);
        let file = OpenOptions::new().create(true).append(true).open(&self.file);
        let _ = file.and_then(|mut file| file.write_all(line.as_bytes()));
        self.entries.borrow_mut().insert(key.to_owned(), value);
    }
}

/// Of all that a test may read in a module, less the code, which its binary stands for.
fn digest_of_data(module: &Path) -> String {
    let is_data = |path: &Path| path.iter().any(|name| name == "testdata");
    let mut parts = Vec::new();
    let mut walk = ignore::WalkBuilder::new(module);
    walk.hidden(false).sort_by_file_name(Ord::cmp).filter_entry(move |entry| {
        let name = entry.file_name().to_string_lossy();
        let is_code = name.ends_with(".go") || ["vendor", "node_modules"].contains(&&*name);
        is_data(entry.path())
            || !is_code && !name.starts_with('.') && !name.starts_with("testwright.")
    });
    for entry in walk.build().flatten() {
        let Some(facts) = fs::metadata(entry.path()).ok().filter(fs::Metadata::is_file) else {
            continue;
        };
        let content = match facts.len() {
            ..=LARGEST_READ => fs::read(entry.path()).unwrap_or_default(),
            length => format!("{length} {:?}", facts.modified().ok()).into_bytes(),
        };
        parts.push(digest([entry.path().as_os_str().as_encoded_bytes(), &content]));
    }
    digest(parts)
}

impl Go {
    pub(super) fn recall(&self, binary: &Binary) -> Result<Memory> {
        let data = self.schedule.data.get_or_init(|| digest_of_data(&self.selection.module));
        let (code, settings) = (fs::read(binary.path())?, self.toolbox.identity()?);
        let key = digest([VERSION.as_bytes(), &code, data.as_bytes(), settings.as_bytes()]);
        Ok(Memory::open(self.toolbox.results.join(&key[..32])))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_outlasts_a_line_that_was_cut_short() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("results");
        fs::write(&file, "[\"first\", 1]\n[\"second\", ").unwrap();
        Memory::open(file.clone()).keep("third", &3);
        let memory = Memory::open(file);
        let found = ["first", "second", "third"].map(|key| memory.get(key));
        assert_eq!(found, [Some(1), None, Some(3)]);
    }

    #[test]
    fn data_counts_and_what_a_run_writes_does_not() {
        let folder = tempfile::tempdir().unwrap();
        let changes = |name: &str| {
            let (before, file) = (digest_of_data(folder.path()), folder.path().join(name));
            fs::create_dir_all(file.parent().unwrap()).unwrap();
            fs::write(file, "text").unwrap();
            digest_of_data(folder.path()) != before
        };
        assert!(["hooks.json", "a/testdata/input.go", "testdata/.hidden"].into_iter().all(changes));
        assert!(!["a_gen_test.go", ".testwright/store.sqlite"].into_iter().any(changes));
    }
}
