//! Which packages a path names, as the files alone show it.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use walkdir::{DirEntry, WalkDir};

use crate::config;
use crate::domain::Problem;
use crate::domain::text::decode;
use crate::language::private::{Private, holds_home};

pub struct Selection {
    /// The nearest folder with a `testwright.toml`, up to the module's, or else the one named.
    pub root: PathBuf,
    /// The folder that holds `go.mod`.
    pub module: PathBuf,
    pub(super) folder: PathBuf,
    /// Whether the packages below the folder count too.
    pub(super) is_deep: bool,
    pub(super) file: Option<PathBuf>,
}

fn is_go(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "go")
}

pub(super) fn holds_go(folder: &Path) -> bool {
    fs::read_dir(folder).into_iter().flatten().flatten().any(|entry| is_go(&entry.path()))
}

impl Selection {
    /// None for a path that is not Go's. A folder with a `package.json` is not, unless `/...` follows it.
    pub fn of(path: &Path) -> Result<Option<Self>> {
        let has_dots = path.ends_with("...");
        let named =
            if has_dots { Path::new(".").join(path).with_file_name("") } else { path.to_owned() };
        let Ok(real) = named.canonicalize() else { return Ok(None) };
        let file = real.is_file().then(|| real.clone());
        let folder = file.as_ref().and_then(|file| file.parent()).unwrap_or(&real).to_owned();
        let module = folder.ancestors().find(|above| above.join("go.mod").is_file());
        let is_npm = || folder.join("package.json").exists();
        let has_packages = || module.is_some() && walk(&folder, true).next().is_some();
        if !file.as_ref().map_or_else(
            || has_dots || !is_npm() && (holds_go(&folder) || has_packages()),
            |file| is_go(file),
        ) {
            return Ok(None);
        }
        let module = module.with_context(|| {
            Problem::input(
                format!("{} is in no Go module", folder.display()),
                if folder.join("go.work").exists() {
                    "name one of the modules that go.work lists"
                } else {
                    "run `go mod init NAME` in the top folder of its code"
                },
            )
        })?;
        ensure!(
            !holds_home(module),
            Problem::input(
                format!("{} holds your home folder, which tests must not read", module.display()),
                "move the module into a folder of its own"
            )
        );
        let mut inside = folder.ancestors().take_while(|above| above.starts_with(module));
        let root = inside.find(|above| above.join(config::FILE).exists()).unwrap_or(&folder);
        let is_deep = has_dots || !holds_go(&folder);
        Ok(Some(Self { root: root.to_owned(), module: module.to_owned(), is_deep, file, folder }))
    }

    /// As the `go` command takes it, in the root.
    pub(super) fn pattern(&self) -> String {
        let inside = self.folder.strip_prefix(&self.root).unwrap_or(Path::new("")).iter();
        let parts = inside.map(|part| format!("/{}", part.display()));
        format!(".{}{}", String::from_iter(parts), if self.is_deep { "/..." } else { "" })
    }

    /// Of the folder, in a module with this path.
    pub(super) fn import_path(&self, module: &str) -> String {
        let inside = self.folder.strip_prefix(&self.module).unwrap_or(Path::new("")).iter();
        inside.fold(module.to_owned(), |path, part| format!("{path}/{}", part.display()))
    }

    /// The text of their code, by path, for plugins that may read it.
    pub fn sources(&self, private: &Private) -> BTreeMap<String, String> {
        let texts = walk(&self.folder, self.is_deep).filter_map(|file| {
            let name = file.strip_prefix(&self.root).ok()?.to_str()?;
            let text = (!name.ends_with("_test.go")).then(|| fs::read(&file).ok())??;
            Some((name.to_owned(), private.mask(&file, decode(&text)).replace("\r\n", "\n")))
        });
        texts.collect()
    }
}

/// The Go files that the `go` command would look at.
fn walk(folder: &Path, is_deep: bool) -> impl Iterator<Item = PathBuf> {
    let counts = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !name.starts_with(['.', '_'])
                && !["testdata", "vendor", "node_modules"].contains(&&*name)
                && !entry.path().join("go.mod").exists()
    };
    let entries = WalkDir::new(folder).max_depth(if is_deep { usize::MAX } else { 1 }).into_iter();
    let files = entries.filter_entry(counts).flatten().filter(|entry| entry.file_type().is_file());
    files.map(DirEntry::into_path).filter(|file| is_go(file))
}
