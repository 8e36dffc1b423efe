//! The package under test, as its files describe it. None of its code runs here.

pub(super) mod conventions;
mod dependencies;
mod entries;
pub(super) mod layout;
mod resolve;
pub(super) mod roles;
pub(super) mod scripts;
mod specifiers;
mod style;
mod tree;
mod workspace;

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::domain::text::decode;
use crate::domain::{Framework, Problem};
use crate::language::private::{Private, holds_home};
pub use entries::Entry;
pub use style::{Assertions, Style};
pub use workspace::members;

/// Where the suite goes in a package whose runner has no place for it.
pub const SUITE_FOLDER: &str = "test/generated";

/// How many members of its workspace a package with no tests looks to for a model.
const MOST_NEIGHBOURS: usize = 8;

const SIZE_LIMIT_MIB: u64 = 16;

pub struct Package {
    pub root: PathBuf,
    /// The root of its workspace, or else the same.
    pub(super) top: PathBuf,
    pub name: String,
    pub(super) manifest: Value,
    pub(super) tree: tree::Tree,
    pub(super) private: Private,
    pub(super) dependencies: dependencies::Dependencies,
    /// What its users import. Empty for an application.
    pub(super) entries: Vec<Entry>,
    /// Each source file that may get tests, for where the entries will not do.
    pub(super) modules: Vec<Entry>,
    pub(super) conventions: conventions::Conventions,
    /// The runner's, which are no source of its own.
    pub(super) setup_files: Vec<PathBuf>,
    /// The one that its own tests have. The suite may be written for another.
    pub(super) runner: Framework,
    pub(super) style: Style,
    /// Whether the user named one of its files, and not its folder.
    pub(super) is_one_file: bool,
    /// Whether a build that git ignores gives way to its source, which alone is sure to be current.
    pub(super) prefers_source: bool,
    resolvers: resolve::Resolvers,
    /// By folder. One with hundreds of `exports` is slow to read again for each of them.
    manifests: RefCell<HashMap<PathBuf, Option<Rc<Value>>>>,
}

impl Package {
    /// `path` is a package's folder, or one of its files.
    pub fn open(path: &Path, framework: Option<Framework>) -> Result<Self> {
        Self::read_folder(path)?.complete(path, framework)
    }

    /// The same, for comparing two revisions, of which a build can be only one.
    pub fn open_source(path: &Path, framework: Option<Framework>) -> Result<Self> {
        Self { prefers_source: true, ..Self::read_folder(path)? }.complete(path, framework)
    }

    fn complete(self, path: &Path, framework: Option<Framework>) -> Result<Self> {
        let mut package = self;
        if package.conventions.layout.is_none()
            && let Some(neighbour) = package.neighbour_with_tests()
        {
            package.conventions = neighbour.conventions.of_any_package();
        }
        package.find_entries(path.is_file().then(|| path.canonicalize()).transpose()?)?;
        package.style = Style::of(&package, framework);
        Ok(package)
    }

    /// A member of its workspace whose tests are for the same runner.
    fn neighbour_with_tests(&self) -> Option<Self> {
        let all = if self.top == self.root { Vec::new() } else { members(&self.top) };
        let (beside, apart): (Vec<_>, Vec<_>) =
            all.iter().partition(|member| member.parent() == self.root.parent());
        let others = beside.into_iter().chain(apart).filter(|member| **member != self.root);
        let mut others = others.take(MOST_NEIGHBOURS).filter_map(|one| Self::read_folder(one).ok());
        others.find(|one| one.conventions.layout.is_some() && one.runner == self.runner)
    }

    fn read_folder(path: &Path) -> Result<Self> {
        let root = Self::root_of(path)?;
        let manifest = read_manifest(&root)?.unwrap_or_default();
        let folder = root.file_name().unwrap_or_default().to_string_lossy();
        let name =
            manifest["name"].as_str().filter(|name| !name.is_empty()).unwrap_or(&folder).to_owned();
        let top = workspace::top_of(&root).to_owned();
        let dependencies = dependencies::Dependencies::find(&root, &top, &manifest)?;
        let folders = Vec::from_iter(
            [&root].into_iter().chain(dependencies.local.values()).map(PathBuf::as_path),
        );
        let private = Private::find(&folders, root.join(".testwright"));
        let tree = tree::Tree::walk(&root, &folders, &private)?;
        let resolvers = resolve::Resolvers::new();
        let mut package = Self {
            root,
            top,
            name,
            manifest,
            tree,
            private,
            dependencies,
            entries: Vec::new(),
            modules: Vec::new(),
            conventions: Default::default(),
            setup_files: Vec::new(),
            runner: Framework::default(),
            style: Style::default(),
            is_one_file: path.is_file(),
            prefers_source: false,
            resolvers,
            manifests: RefCell::default(),
        };
        package.conventions = conventions::Conventions::of(&package);
        package.runner = Framework::of(&package);
        Ok(package)
    }

    /// The folder that holds `testwright.toml` and gets the suite.
    pub fn root_of(path: &Path) -> Result<PathBuf> {
        let hint = "name the folder that holds the package's package.json, or one source file";
        let real = path
            .canonicalize()
            .with_context(|| Problem::input(format!("cannot open {}", path.display()), hint))?;
        ensure!(
            real.to_str().is_some(),
            Problem::input(
                format!("the path {} is not Unicode", real.display()),
                "Node cannot load it; rename the folder"
            )
        );
        let mut above = real.ancestors().skip(1);
        let root = match above.clone().next() {
            Some(parent) if real.is_file() => above
                .find(|folder| !holds_home(folder) && folder.join("package.json").is_file())
                .unwrap_or(parent),
            _ => &real,
        };
        if holds_home(root) {
            bail!(Problem::input(
                format!("{} holds your home folder, which tests must not read", root.display()),
                "move the code into a folder of its own"
            ));
        }
        Ok(root.to_owned())
    }

    /// Its own folder, and those of the user's packages that it depends on.
    pub fn folders_of(path: &Path) -> Result<Vec<PathBuf>> {
        let root = Self::root_of(path)?;
        let manifest = read_manifest(&root)?.unwrap_or_default();
        let found = dependencies::Dependencies::find(&root, workspace::top_of(&root), &manifest)?;
        Ok(found.local.into_values().chain([root]).collect())
    }

    pub(super) fn is_stale(&self, built: &Path) -> bool {
        self.prefers_source && self.private.is_ignored(built)
    }

    pub fn framework(&self) -> Framework {
        self.style.framework
    }

    pub fn suite_folder(&self) -> PathBuf {
        self.root.join(SUITE_FOLDER)
    }

    /// Our test files outside the suite's folder, as they are now.
    pub fn scattered_suite(&self) -> Vec<PathBuf> {
        tree::generated_in(&self.root)
    }

    pub(super) fn installed(&self, name: &str) -> Option<PathBuf> {
        dependencies::installed(&self.root, name)
    }

    /// Of a package that is installed.
    pub(super) fn major_version_of(&self, name: &str) -> Option<u32> {
        self.manifest_in(&self.installed(name)?)?["version"]
            .as_str()?
            .split('.')
            .next()?
            .parse()
            .ok()
    }

    /// Its own manifest and its workspace's, each with its folder.
    pub(super) fn manifests(&self) -> impl Iterator<Item = (&Path, Rc<Value>)> {
        let folders =
            [&self.root, &self.top].into_iter().take(1 + usize::from(self.top != self.root));
        folders.filter_map(|folder| Some((folder.as_path(), self.manifest_in(folder)?)))
    }

    /// What its code needs to read.
    pub(super) fn readable(&self) -> impl Iterator<Item = PathBuf> {
        // Node, TypeScript and Prettier look for these in every folder above a file.
        let looked_for = |name: &str| {
            matches!(name, "node_modules" | "package.json" | ".editorconfig")
                || name.starts_with("tsconfig") && name.ends_with(".json")
                || name.starts_with(".prettierrc")
                || name.starts_with("prettier.config.")
        };
        let folders = || std::iter::once(&self.root).chain(self.dependencies.local.values());
        let above: std::collections::BTreeSet<_> =
            folders().flat_map(|folder| folder.ancestors()).collect();
        let entries =
            above.into_iter().filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
        let found = entries.filter(move |entry| entry.file_name().to_str().is_some_and(looked_for));
        // A link by one of the other names could lead to any file of the user's.
        let found = found.filter(|entry| {
            entry.file_name() == "node_modules"
                && entry.path().canonicalize().is_ok_and(|real| real.ends_with("node_modules"))
                || !entry.path().is_symlink()
        });
        folders().cloned().chain(found.map(|entry| entry.path()))
    }

    /// The text of its own code, by path, for plugins that may read it. It stops at 64 MiB in all.
    pub fn sources(&self) -> BTreeMap<String, String> {
        let own = self.tree.files.iter().filter(|file| {
            (is_source(file) || is_declaration(file))
                && file.canonicalize().is_ok_and(|real| real == **file)
        });
        let texts = own.filter_map(|file| {
            Some((self.relative(file)?, self.read(file).ok()?.replace("\r\n", "\n")))
        });
        let mut total = 0;
        texts
            .take_while(|(_, text)| {
                total += text.len();
                total <= 64 << 20
            })
            .collect()
    }

    /// One of its files, with any keys masked.
    pub(super) fn read(&self, file: &Path) -> Result<String> {
        Ok(self.private.mask(file, read_source(file)?))
    }

    pub fn relative(&self, file: &Path) -> Option<String> {
        Some(file.strip_prefix(&self.root).ok()?.to_str()?.to_owned())
    }

    /// Its name in coverage, if it counts.
    pub(super) fn covered(&self, file: &Path) -> Option<String> {
        let is_own = is_source(file) && !self.setup_files.iter().any(|one| one == file);
        self.relative(file).filter(|name| is_own && !roles::is_never_covered(name))
    }

    /// None where neither the file's name nor its package says.
    pub(super) fn is_esm(&self, file: &Path) -> Option<bool> {
        match extension(file).as_str() {
            "mjs" | "mts" => Some(true),
            "cjs" | "cts" => Some(false),
            _ => {
                let manifest =
                    file.ancestors().skip(1).find_map(|folder| self.manifest_in(folder))?;
                Some(manifest["type"].as_str()? == "module")
            }
        }
    }

    /// A manifest with no name only says what kind of modules a folder has.
    fn is_package(&self, folder: &Path) -> bool {
        self.manifest_in(folder).is_some_and(|manifest| manifest["name"].is_string())
    }

    fn manifest_in(&self, folder: &Path) -> Option<Rc<Value>> {
        let read = || read_manifest(folder).ok()?.map(Rc::new);
        self.manifests.borrow_mut().entry(folder.to_owned()).or_insert_with(read).clone()
    }

    /// The versions of Node that it asks for, if this is surely not one of them.
    pub(super) fn wants_other_node(&self, version: &semver::Version) -> Option<&str> {
        let wanted = self.manifest["engines"]["node"].as_str()?;
        let excludes = |range: &str| {
            semver::VersionReq::parse(range).is_ok_and(|range| !range.matches(version))
        };
        wanted.split("||").all(excludes).then_some(wanted)
    }

    pub fn description(&self) -> Option<&str> {
        self.manifest["description"].as_str()
    }

    /// Whether it lists a package among its dependencies of any kind.
    pub fn depends_on(&self, name: &str) -> bool {
        dependencies::declared(&self.manifest, true).any(|(declared, _)| declared == name)
    }

    /// The packages that the host finds for a guest, with their folders.
    fn linked(&self) -> BTreeMap<&str, &Path> {
        let siblings =
            self.dependencies.unlinked.iter().filter_map(|name| {
                Some((name.as_str(), self.dependencies.local.get(name)?.as_path()))
            });
        siblings.chain([(self.name.as_str(), self.root.as_path())]).collect()
    }

    pub(super) fn linked_names(&self) -> Vec<&str> {
        self.linked().into_keys().collect()
    }
}

fn extension(file: &Path) -> String {
    file.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

pub fn is_typescript(file: &Path) -> bool {
    matches!(extension(file).as_str(), "ts" | "mts" | "cts" | "tsx")
}

pub fn is_declaration(file: &Path) -> bool {
    is_typescript(file) && extension(&file.with_extension("")) == "d"
}

pub fn is_source(file: &Path) -> bool {
    matches!(extension(file).as_str(), "js" | "cjs" | "mjs" | "jsx")
        || is_typescript(file) && !is_declaration(file)
}

/// A file's text, unless it is too large to parse.
pub fn read_source(file: &Path) -> Result<String> {
    let unreadable = || {
        Problem::input(
            format!("cannot read {}", file.display()),
            "check that it is a file, and that you may read it",
        )
    };
    if fs::metadata(file).with_context(unreadable)?.len() > SIZE_LIMIT_MIB << 20 {
        bail!(Problem::input(
            format!("{} is larger than the limit of {SIZE_LIMIT_MIB} MiB", file.display()),
            "name a smaller source file in place of the package's folder"
        ));
    }
    Ok(decode(&fs::read(file).with_context(unreadable)?))
}

fn read_manifest(folder: &Path) -> Result<Option<Value>> {
    let file = folder.join("package.json");
    if !file.is_file() {
        return Ok(None);
    }
    let parsed = serde_json::from_str::<serde_json::Map<_, _>>(&read_source(&file)?);
    let problem = || {
        Problem::input(
            format!("cannot read {}", file.display()),
            "it must be one JSON object, saved as UTF-8",
        )
    };
    Ok(Some(parsed.with_context(problem)?.into()))
}
