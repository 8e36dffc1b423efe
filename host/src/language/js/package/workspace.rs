//! The members of an npm, Yarn or pnpm workspace.

use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet};
use serde_json::Value;
use walkdir::WalkDir;
use yaml_rust2::YamlLoader;

use super::{read_manifest, read_source};
use crate::language::private::holds_home;

const MOST_DEPTH: usize = 6;

fn patterns(root: &Path) -> Vec<String> {
    let pnpm = read_source(&root.join("pnpm-workspace.yaml")).unwrap_or_default();
    let pnpm = YamlLoader::load_from_str(&pnpm).unwrap_or_default();
    if let Some(listed) = pnpm.first().and_then(|settings| settings["packages"].as_vec()) {
        return listed.iter().filter_map(|one| one.as_str()).map(String::from).collect();
    }
    let field = &read_manifest(root).ok().flatten().unwrap_or_default()["workspaces"];
    let listed = field.as_array().or(field["packages"].as_array());
    listed.into_iter().flatten().filter_map(Value::as_str).map(String::from).collect()
}

/// Whether a folder, given from the root, is named by a workspace's patterns. None if it has none.
fn matcher(root: &Path) -> Option<impl Fn(&Path) -> bool + use<>> {
    let patterns = Some(patterns(root)).filter(|all| !all.is_empty())?;
    let [wanted, unwanted] = [false, true].map(|negated| {
        let own = patterns.iter().filter(|one| one.starts_with('!') == negated);
        let globs = own.filter_map(|one| {
            let folder = one.trim_start_matches('!').trim_start_matches("./").trim_end_matches('/');
            GlobBuilder::new(&format!("{folder}/package.json")).literal_separator(true).build().ok()
        });
        GlobSet::new(globs).unwrap_or_default()
    });
    Some(move |folder: &Path| {
        let manifest = folder.join("package.json");
        wanted.is_match(&manifest) && !unwanted.is_match(&manifest)
    })
}

/// Sorted, and without `root` itself. Empty if that is not the root of a workspace.
pub fn members(root: &Path) -> Vec<PathBuf> {
    let Some(is_named) = matcher(root) else { return Vec::new() };
    let entries = WalkDir::new(root).min_depth(1).max_depth(MOST_DEPTH).sort_by_file_name();
    let folders = entries.into_iter().filter_entry(|entry| {
        let name = entry.file_name().to_string_lossy();
        entry.file_type().is_dir() && name != "node_modules" && !name.starts_with('.')
    });
    let folders = folders.flatten().map(walkdir::DirEntry::into_path);
    folders
        .filter(|folder| folder.strip_prefix(root).is_ok_and(&is_named))
        .filter(|folder| folder.join("package.json").is_file())
        .collect()
}

/// The root of the workspace that a package is a member of, or else the package's own folder.
pub fn top_of(package: &Path) -> &Path {
    let mut above = package.ancestors().skip(1).take_while(|folder| !holds_home(folder));
    let has_it = |folder: &&Path| {
        matcher(folder).is_some_and(|is_named| package.strip_prefix(folder).is_ok_and(is_named))
    };
    above.find(has_it).unwrap_or(package)
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn each_package_manager_s_list_is_read() {
        let lists = [
            ("package.json", r#"{"workspaces": ["./apps/*/", "libs/**", "!**/old/**"]}"#),
            ("package.json", r#"{"workspaces": {"packages": ["apps/web", "libs/a/*"]}}"#),
            (
                "pnpm-workspace.yaml",
                "\u{feff}packages:\r\n  - apps/* # sites\r\n  - 'libs/**'\r\n  - '!libs/old'\r\n",
            ),
        ];
        for (name, text) in lists {
            let folder = tempfile::tempdir().unwrap();
            let root = folder.path();
            for member in ["apps/web", "libs/a/b", "libs/old", "libs/node_modules/x", "other"] {
                fs::create_dir_all(root.join(member)).unwrap();
                fs::write(root.join(member).join("package.json"), "{}").unwrap();
            }
            fs::write(root.join(name), text).unwrap();
            assert_eq!(members(root), [root.join("apps/web"), root.join("libs/a/b")], "{text}");
            assert_eq!(top_of(&root.join("libs/a/b")), root);
            assert_eq!(top_of(&root.join("other")), root.join("other"));
        }
    }
}
