//! Holds the imports between modules to the order in `docs/architecture.md`, so none forms a circle.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// Each may import only from those after it.
const ROOMS: &[&str] = &[
    "cli", "eval", "review", "run", "sharing", "suite", "generate", "mutation", "plugin", "model",
    "change", "language", "probe", "store", "config", "tools", "sandbox", "domain",
];

fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

/// The files in `folder` that match `pattern`, each with its first match.
fn matches(folder: &str, pattern: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    let files = walkdir::WalkDir::new(source_folder().join(folder)).into_iter();
    let files = files.map(|entry| entry.unwrap().into_path());
    let found = files.filter(|file| file.extension() == Some("rs".as_ref())).filter_map(|file| {
        let text = fs::read_to_string(&file).unwrap();
        Some(format!("{}: {}", file.display(), pattern.find(&text)?.as_str()))
    });
    found.collect()
}

#[test]
fn every_room_has_its_place() {
    for entry in fs::read_dir(source_folder()).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        assert!(!entry.path().is_dir() || ROOMS.contains(&name.as_str()), "add `{name}` to ROOMS");
    }
}

#[test]
fn a_room_imports_only_from_those_below_it() {
    for (place, room) in ROOMS.iter().enumerate().skip(1) {
        let above = ROOMS[..place].join("|");
        let found = matches(room, &format!(r"\bcrate::(\{{([^;]*[\s,])?)?({above})\b"));
        assert!(found.is_empty(), "`{room}` imports from a room above it: {found:#?}");
    }
}

#[test]
fn only_dispatch_knows_both_languages() {
    for (folder, others) in [("js", "go"), ("go", "js"), ("interface", "js|go")] {
        let pattern = format!(r"\b(language|super)::(\{{[^;]*)?\b({others}|dispatch|Language)\b");
        let found = matches(&format!("language/{folder}"), &pattern);
        assert!(found.is_empty(), "`language/{folder}` knows too much: {found:#?}");
    }
}
