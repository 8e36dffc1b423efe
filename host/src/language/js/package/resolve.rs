//! Resolves what Node cannot: the package by its own name, workspace siblings, and TypeScript.

use std::path::{Path, PathBuf};

use oxc_resolver::{ResolveOptions, Resolver, TsconfigDiscovery};
use serde_json::Value;

use super::{Package, is_declaration, is_typescript};

/// Where builds usually go, for a package whose `tsconfig.json` does not say.
const BUILD_FOLDERS: &[&str] = &["dist", "lib", "build", "out", "cjs", "esm", "es", "commonjs"];

/// For `require`, then for `import`.
pub struct Resolvers {
    node: [Resolver; 2],
    typescript: [Resolver; 2],
}

fn words(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}

impl Resolvers {
    pub fn new() -> Self {
        let node = |condition| ResolveOptions {
            condition_names: words(&["node", condition]),
            extensions: words(&[".js", ".json", ".node"]),
            builtin_modules: true,
            node_path: false,
            ..ResolveOptions::default()
        };
        let aliases = [
            (".js", &[".ts", ".tsx", ".js"][..]),
            (".mjs", &[".mts", ".mjs"]),
            (".cjs", &[".cts", ".cjs"]),
        ];
        let typescript = |condition| ResolveOptions {
            extensions: words(&[".ts", ".tsx", ".js", ".jsx", ".json"]),
            extension_alias: aliases
                .iter()
                .map(|(from, to)| ((*from).to_owned(), words(to)))
                .collect(),
            tsconfig: Some(TsconfigDiscovery::Auto),
            ..node(condition)
        };
        let conditions = ["require", "import"];
        Self {
            node: conditions.map(|c| Resolver::new(node(c))),
            typescript: conditions.map(|c| Resolver::new(typescript(c))),
        }
    }
}

/// Every file that an `exports` value can lead to on Node.
pub fn targets(value: &Value) -> Vec<&str> {
    match value {
        Value::String(target) => vec![target],
        Value::Array(choices) => choices.iter().flat_map(targets).collect(),
        Value::Object(conditions) => {
            let on_node = conditions.iter().filter(|(name, _)| {
                ["node", "import", "require", "default"].contains(&name.as_str())
            });
            on_node.flat_map(|(_, value)| targets(value)).collect()
        }
        _ => Vec::new(),
    }
}

impl Package {
    /// None leaves the matter to Node, which then finds the module or says why not.
    pub(in crate::language::js) fn resolve(
        &self,
        specifier: &str,
        from: &Path,
        esm: bool,
    ) -> Option<PathBuf> {
        if let Some(entry) = self.entry_named(specifier).filter(|entry| !entry.published) {
            return Some(entry.file.clone());
        }
        for (name, folder) in self.linked() {
            if let Some(subpath) =
                specifier.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with('/'))
            {
                let built = self.published(folder, name, subpath, esm);
                let current = built.clone().filter(|file| !self.is_stale(file));
                return current.or_else(|| self.unbuilt(folder, subpath)).or(built);
            }
        }
        let found = self.resolvers.typescript[usize::from(esm)]
            .resolve_file(from, specifier)
            .ok()?
            .into_path_buf();
        (is_typescript(from)
            && !found.iter().skip(self.root.iter().count()).any(|part| part == "node_modules"))
        .then_some(found)
    }

    /// What a relative import leads to, under any toolchain.
    pub(in crate::language::js) fn beside(&self, from: &Path, specifier: &str) -> Option<PathBuf> {
        let folder = from.parent().filter(|_| specifier.starts_with('.'))?;
        Some(self.resolvers.typescript[0].resolve(folder, specifier).ok()?.into_path_buf())
    }

    /// The file that users of a package get. `subpath` is empty, or starts with `/`.
    pub(super) fn published(
        &self,
        folder: &Path,
        name: &str,
        subpath: &str,
        esm: bool,
    ) -> Option<PathBuf> {
        let has_exports =
            self.manifest_in(folder).is_some_and(|manifest| !manifest["exports"].is_null());
        let specifier = if has_exports {
            format!("{name}{subpath}")
        } else {
            format!("./{}", subpath.trim_start_matches('/'))
        };
        Some(
            self.resolvers.node[usize::from(esm)].resolve(folder, &specifier).ok()?.into_path_buf(),
        )
    }

    /// The source of a file that is built.
    pub(in crate::language::js) fn unbuilt(&self, folder: &Path, subpath: &str) -> Option<PathBuf> {
        let manifest = self.manifest_in(folder).unwrap_or_default();
        let exports = &manifest["exports"];
        let mut built = targets(&exports[format!(".{subpath}")]);
        built.extend(subpath.strip_prefix('/'));
        if subpath.is_empty() {
            built.extend(targets(exports));
            built.extend(
                ["main", "module"]
                    .iter()
                    .filter_map(|field| manifest[field].as_str())
                    .chain(["index"]),
            );
        }
        let config =
            self.resolvers.typescript[0].resolve_tsconfig(folder.join("tsconfig.json")).ok();
        let out =
            config.and_then(|config| Some(folder.join(config.compiler_options.out_dir.as_ref()?)));
        built.into_iter().find_map(|built| {
            let built = folder.join(built);
            let inside = out
                .as_ref()
                .and_then(|out| built.strip_prefix(out).ok())
                .or(built.strip_prefix(folder).ok())?;
            let inside: PathBuf = inside
                .iter()
                .skip_while(|part| BUILD_FOLDERS.iter().any(|name| part == name))
                .collect();
            // As in `index.esm.js`.
            let name = inside.file_name()?.to_string_lossy();
            let stem = inside.with_file_name(name.split('.').next()?);
            let places =
                ["src", "source", "lib", "."].map(|sources| folder.join(sources).join(&stem));
            let mut files = places.iter().flat_map(|place| {
                let is_apart = place.starts_with(folder.join("src"))
                    || place.starts_with(folder.join("source"));
                let endings = ["ts", "mts", "cts", "tsx", "js", "jsx", "mjs"]
                    .into_iter()
                    .take(if is_apart { 7 } else { 4 });
                endings.flat_map(|ending| {
                    [place.clone(), place.join("index")].map(|one| one.with_added_extension(ending))
                })
            });
            files.find(|file| file.is_file() && !is_declaration(file))?.canonicalize().ok()
        })
    }
}
