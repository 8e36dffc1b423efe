//! Sorts the files under a folder into public and private ones.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use walkdir::{DirEntry, WalkDir};

use super::keys;
use crate::domain::text::decode;
use crate::tools::git;

/// Hidden wherever they are, with no stand-in.
const CREDENTIALS: &[&str] = &[
    ".envrc",
    ".npmrc",
    ".yarnrc",
    ".yarnrc.yml",
    ".netrc",
    ".git",
    ".git-credentials",
    ".hg",
    ".ssh",
    ".aws",
    ".testwright",
];

const CODE: &[&str] = &["js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx", "go"];

/// What a build makes beside code.
const BUILT: &[&str] = &["map", "node", "wasm", "css", "tsbuildinfo"];

/// The endings of the committed files that are searched for keys. The first is none at all.
const SETTINGS: &[&str] =
    &["", "json", "yaml", "yml", "toml", "ini", "cfg", "conf", "properties", "txt", "pem", "key"];

/// How the names of the files start that tools need as they are.
const MANIFESTS: &[&str] = &[
    "package.json",
    "package-lock.json",
    "tsconfig",
    "jsconfig",
    "go.mod",
    "go.sum",
    "go.work",
    ".editorconfig",
    ".prettierrc",
    ".babelrc",
];

/// What has one of these in its name holds settings, and no build has made it.
const OF_SETTINGS: &[&str] = &["conf", "credential", "local.", "private", "secret", "settings"];

/// An ignored folder with one of these names, or with so many programs, is build output.
const BUILDS: (&[&str], usize) =
    (&["dist", "build", "lib", "out", "esm", "cjs", "es", "gen", "generated", "vendor"], 3);

/// An ignored folder of data with more files is hidden whole, since each one costs a mount.
const MOST_STAND_INS: usize = 16;

/// In bytes. A larger file is not read.
const LARGEST: u64 = 1 << 20;

/// A walk ends here. The language says that the folder is too large.
const MOST_ENTRIES: usize = 400_000;

#[derive(Default)]
pub struct Files {
    pub hidden: BTreeSet<PathBuf>,
    /// The hidden files that get a stand-in, with their text.
    pub data: BTreeMap<PathBuf, String>,
    /// Those of them that git does not ignore, and that are hidden for the keys in them.
    pub committed: HashSet<PathBuf>,
    /// The code that git does not ignore.
    pub code: Vec<PathBuf>,
    /// The ignored folders that are build output.
    pub built: Vec<PathBuf>,
    /// The ignored code outside those.
    pub local: HashSet<PathBuf>,
    /// Those of them whose paths say that they hold settings.
    pub settings: HashSet<PathBuf>,
}

fn is_credential(name: &OsStr) -> bool {
    CREDENTIALS.iter().any(|known| name.eq_ignore_ascii_case(known))
}

/// Whether a folder is, or holds, the user's home.
pub fn holds_home(folder: &Path) -> bool {
    let home = std::env::home_dir().and_then(|home| home.canonicalize().ok());
    folder.parent().is_none() || home.is_some_and(|home| home.starts_with(folder))
}

/// False for code that only lists values.
pub fn has_logic(code: &str) -> bool {
    static LOGIC: LazyLock<Regex> = LazyLock::new(|| {
        keys::pattern(r"\b(function|func|class|import|from)\b|=>|require\(|\)\s*\{")
    });
    LOGIC.is_match(code)
}

fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn ends_in(path: &Path, endings: &[&str]) -> bool {
    let ending = path.extension().unwrap_or_default();
    endings.iter().any(|known| ending.eq_ignore_ascii_case(known))
}

fn is_dotenv(name: &str) -> bool {
    name.starts_with(".env.") || name.ends_with(".env")
}

fn is_of_settings(path: &Path) -> bool {
    let path = path.to_string_lossy().to_lowercase();
    OF_SETTINGS.iter().any(|word| path.contains(word))
}

fn small_text(file: &Path) -> Option<String> {
    fs::symlink_metadata(file).ok().filter(|about| about.is_file() && about.len() <= LARGEST)?;
    Some(decode(&fs::read(file).ok()?)).filter(|text| !text.contains('\0'))
}

fn walk(folder: &Path) -> walkdir::FilterEntry<walkdir::IntoIter, fn(&DirEntry) -> bool> {
    let entries = WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter();
    entries.filter_entry(|entry| entry.file_name() != "node_modules")
}

/// All that git would not ignore. It needs no repository.
fn shared_in(folder: &Path) -> HashSet<PathBuf> {
    let list = |in_repository: bool| {
        let mut walk = ignore::WalkBuilder::new(folder);
        walk.hidden(false).ignore(false).parents(in_repository).require_git(in_repository);
        walk.filter_entry(|entry| {
            entry.file_name() != "node_modules" && !is_credential(entry.file_name())
        });
        let entries = walk.build().flatten().take(MOST_ENTRIES);
        HashSet::from_iter(entries.map(ignore::DirEntry::into_path))
    };
    if !folder.ancestors().any(|above| above.join(".git").exists()) {
        return list(false);
    }
    let mut shared = list(true);
    // A repository above that ignores everything, as one of dotfiles does, is not the package's.
    if shared.len() <= 1 {
        return list(false);
    }
    let forced = git(folder, &["ls-files", "--cached", "--ignored", "--exclude-standard", "-z"]);
    for name in forced.unwrap_or_default().split_terminator('\0') {
        shared.extend(Path::new(name).ancestors().map(|step| folder.join(step)));
    }
    shared
}

impl Files {
    pub fn add(&mut self, folder: &Path) {
        let (shared, mut entries) = (shared_in(folder), walk(folder));
        let mut in_builds = Vec::new();
        for _ in 0..MOST_ENTRIES {
            let Some(entry) = entries.next() else { break };
            let Ok(entry) = entry else { continue };
            let (path, kind, name) = (entry.path(), entry.file_type(), name_of(entry.path()));
            let is_built = self.built.last().is_some_and(|built| path.starts_with(built));
            let is_ignored = !shared.contains(path);
            if is_credential(entry.file_name()) || is_dotenv(&name) && !kind.is_file() {
                self.hidden.extend(path.canonicalize().into_iter().chain([path.to_owned()]));
            } else if is_dotenv(&name) {
                self.hide(path);
            } else if kind.is_dir() && is_ignored && !is_built {
                self.add_ignored(path);
            } else if !kind.is_file()
                || ends_in(path, BUILT)
                || MANIFESTS.iter().any(|start| name.starts_with(start))
            {
                continue;
            } else if ends_in(path, CODE) && !is_ignored {
                let is_small = entry.metadata().is_ok_and(|about| about.len() <= LARGEST);
                self.code.extend(is_small.then(|| path.to_owned()));
            } else if ends_in(path, CODE) {
                self.local.extend((!is_built).then(|| path.to_owned()));
                let inside = path.strip_prefix(folder).unwrap_or(path);
                self.settings
                    .extend((!is_built && is_of_settings(inside)).then(|| path.to_owned()));
            } else if is_built {
                in_builds.push(path.to_owned());
            } else if is_ignored {
                self.hide(path);
            } else {
                self.hide_keys(path);
            }
            if kind.is_dir() && self.hidden.contains(path) {
                entries.skip_current_dir();
            }
        }
        self.add_built(in_builds, &shared);
    }

    fn add_ignored(&mut self, folder: &Path) {
        let files = || walk(folder).flatten().filter(|entry| entry.file_type().is_file());
        let is_program = |file: &DirEntry| {
            ends_in(file.path(), CODE) && small_text(file.path()).is_none_or(|one| has_logic(&one))
        };
        let (name, (usual, fewest)) = (name_of(folder), BUILDS);
        let programs = files().take(MOST_ENTRIES).filter(is_program).take(fewest).count();
        let is_usual =
            usual.contains(&name.as_str()) && files().any(|file| ends_in(file.path(), CODE));
        if is_usual || programs == fewest && !is_of_settings(name.as_ref()) {
            self.built.push(folder.to_owned());
        } else if programs == 0 && files().nth(MOST_STAND_INS).is_some() {
            self.hidden.insert(folder.to_owned());
        }
    }

    /// Data in build output is public, unless it seems to be a copy of what is not.
    fn add_built(&mut self, files: Vec<PathBuf>, shared: &HashSet<PathBuf>) {
        let private = HashSet::<_>::from_iter(self.data.keys().map(|file| name_of(file)));
        let mut namesakes = HashMap::<_, Vec<_>>::new();
        for file in shared.iter().filter(|_| !files.is_empty()) {
            namesakes.entry(name_of(file)).or_default().push(file);
        }
        for file in files {
            let name = name_of(&file);
            let mut originals = namesakes.get(&name).into_iter().flatten();
            if (private.contains(&name) || is_of_settings(name.as_ref()))
                && !originals.any(|original| small_text(original) == small_text(&file))
            {
                self.hide(&file);
            } else {
                self.hide_keys(&file);
            }
        }
    }

    fn hide(&mut self, file: &Path) {
        self.hidden.insert(file.to_owned());
        self.data.extend(small_text(file).map(|text| (file.to_owned(), text)));
    }

    fn hide_keys(&mut self, file: &Path) {
        let has_keys = |text: String| !keys::in_data(&text).is_empty();
        if ends_in(file, SETTINGS) && small_text(file).is_some_and(has_keys) {
            self.hide(file);
            self.committed.insert(file.to_owned());
        }
    }
}
