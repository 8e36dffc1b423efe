//! Where a package's dependencies are: installed, linked from a workspace, or missing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde_json::Value;

use super::{members, read_manifest};
use crate::domain::Problem;

#[derive(Default)]
pub struct Dependencies {
    /// Those that are folders of the user's rather than installed copies, by name.
    pub local: BTreeMap<String, PathBuf>,
    /// The local ones that no link leads to yet.
    pub unlinked: Vec<String>,
    pub missing: Vec<String>,
}

/// Each name, and whether the package cannot run without it.
pub fn declared(manifest: &Value, for_development: bool) -> impl Iterator<Item = (&String, bool)> {
    let fields = ["dependencies", "peerDependencies", "optionalDependencies", "devDependencies"];
    fields.into_iter().take(3 + usize::from(for_development)).flat_map(|field| {
        manifest[field]
            .as_object()
            .into_iter()
            .flat_map(|names| names.keys())
            .map(move |name| (name, field == "dependencies"))
    })
}

/// The folder in which Node would find a package.
pub fn installed(from: &Path, name: &str) -> Option<PathBuf> {
    from.ancestors().find_map(|folder| folder.join("node_modules").join(name).canonicalize().ok())
}

impl Dependencies {
    pub fn find(root: &Path, top: &Path, manifest: &Value) -> Result<Self> {
        let mut found = Self::default();
        let members = std::cell::LazyCell::new(|| by_name(members(top)));
        let mut left = vec![(root.to_owned(), manifest.clone())];
        while let Some((folder, manifest)) = left.pop() {
            for (name, needed) in declared(&manifest, folder == root) {
                let at = installed(&folder, name);
                let local = match &at {
                    Some(real) if real.iter().any(|part| part == "node_modules") => continue,
                    Some(real) => Some(real),
                    None => members.get(name),
                };
                // Only a folder that is that package: a link alone must not open any folder to tests.
                let local = local.and_then(|local| Some((local, read_manifest(local).ok()??)));
                match local {
                    Some((local, manifest))
                        if !root.starts_with(local) && !found.local.contains_key(name) =>
                    {
                        found.local.insert(name.clone(), local.clone());
                        found.unlinked.extend(at.is_none().then(|| name.clone()));
                        left.push((local.clone(), manifest));
                    }
                    None if needed => found.missing.push(name.clone()),
                    _ => {}
                }
            }
        }
        if !found.missing.is_empty()
            && root.ancestors().any(|folder| folder.join(".pnp.cjs").is_file())
        {
            bail!(Problem::input(
                "Yarn Plug'n'Play is not supported",
                "run `yarn config set nodeLinker node-modules`, then `yarn install`"
            ));
        }
        Ok(found)
    }
}

fn by_name(folders: Vec<PathBuf>) -> BTreeMap<String, PathBuf> {
    let named = |folder: PathBuf| {
        Some((read_manifest(&folder).ok()??["name"].as_str()?.to_owned(), folder))
    };
    folders.into_iter().filter_map(named).collect()
}
