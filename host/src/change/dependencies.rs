//! Which dependencies differ. Both sides of a review run with those that are installed now.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::base::SUBMODULE;
use super::{Changes, FileChange};
use crate::language::redact;

const LOCKFILES: [&str; 7] = [
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    "go.sum",
    "go.work.sum",
];

/// Those that the package's own code runs with, each with its version.
fn of_npm(text: &str) -> BTreeMap<String, String> {
    let manifest: Value = serde_json::from_str(text).unwrap_or_default();
    let fields = ["dependencies", "peerDependencies", "optionalDependencies"].into_iter();
    let all = fields.filter_map(|field| manifest[field].as_object()).flatten();
    all.filter_map(|(name, version)| Some((name.clone(), version.as_str()?.to_owned()))).collect()
}

fn of_go(text: &str) -> BTreeMap<String, String> {
    let each = text.lines().filter_map(|line| {
        let words = line.split("//").next()?.split_whitespace();
        let words = Vec::from_iter(words.filter(|word| !["require", "replace"].contains(word)));
        let (name, rest) = words.split_first()?;
        let is_module = name.contains(['.', '/']) && !rest.is_empty();
        let name = if rest.contains(&"=>") { format!("{name} (replaced)") } else { (*name).into() };
        is_module.then(|| (name, rest.join(" ")))
    });
    each.collect()
}

fn of_file(file: &FileChange) -> Vec<String> {
    let name = file.path().file_name().unwrap_or_default().to_string_lossy();
    let read = match &*name {
        "package.json" => of_npm,
        "go.mod" => of_go,
        _ if LOCKFILES.contains(&&*name) => return vec![name.into()],
        _ if file.blob.0 == SUBMODULE => return vec![format!("the submodule {name}")],
        _ => return Vec::new(),
    };
    let (old, new) = (read(&file.before), read(&file.after));
    let names = BTreeSet::from_iter(old.keys().chain(new.keys())).into_iter();
    let told = names.filter_map(|name| match (old.get(name), new.get(name)) {
        (Some(old), Some(new)) => (old != new).then(|| format!("{name} {old} → {new}")),
        (None, new) => Some(format!("{name} {} added", new?)),
        (_, None) => Some(format!("{name} removed")),
    });
    told.map(|line| redact(&line)).collect()
}

impl Changes {
    pub fn dependencies(&self) -> Vec<String> {
        self.files.iter().flat_map(of_file).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::diff::tests::change;

    #[test]
    fn versions_are_named_and_tools_for_development_are_not() {
        let files = vec![
            change(
                "package.json",
                r#"{"dependencies": {"a": "1", "b": "1"}, "devDependencies": {"t": "1"}}"#,
                r#"{"dependencies": {"a": "2", "c": "3"}, "devDependencies": {"t": "2"}}"#,
            ),
            change(
                "go.mod",
                "module x.io/m\ngo 1.21\nrequire x.io/y v1.0.0\n",
                "module x.io/m\ngo 1.22\nrequire (\n\tx.io/y v1.1.0 // indirect\n)\n",
            ),
            change("yarn.lock", "", "a"),
        ];
        let told = ["a 1 → 2", "b removed", "c 3 added", "x.io/y v1.0.0 → v1.1.0", "yarn.lock"];
        assert_eq!(Changes { files }.dependencies(), told);
    }
}
