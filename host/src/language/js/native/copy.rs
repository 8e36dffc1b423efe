//! A throwaway copy of the package, in which its own runner may do as it likes.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::language::js::JavaScript;
use crate::language::private::StandIn;
use crate::sandbox::{Grants, Report};

/// A larger file is data that no test should change, and is linked.
const LARGEST_COPY: u64 = 4 << 20;

pub struct Copy {
    _folder: TempDir,
    /// For files that pass between the host and the runner.
    pub top: PathBuf,
    /// Where the package is. It has the same neighbours as the real one.
    pub root: PathBuf,
    /// What a command there may read, beside what any tool may.
    pub tools: Vec<PathBuf>,
}

impl Copy {
    /// Without secrets and without the generated suite.
    pub fn of(js: &JavaScript) -> Result<Self> {
        Self::without(js, Some(&js.package.suite_folder()))
    }

    pub fn with_suite(js: &JavaScript) -> Result<Self> {
        Self::without(js, None)
    }

    fn without(js: &JavaScript, left_out: Option<&Path>) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("testwright-").tempdir()?;
        let (top, package) = (folder.path().canonicalize()?, &js.package);
        // A package that is no part of something larger may be cloned under any name.
        let is_larger =
            |above: &Path| ["package.json", ".git"].iter().any(|name| above.join(name).exists());
        let is_part = package.root.ancestors().skip(1).any(is_larger);
        let moved =
            if is_part { package.root.clone() } else { package.root.with_file_name("a-clone") };
        let mirror = |path: &Path| {
            let path = path
                .strip_prefix(&package.root)
                .map_or(path.to_owned(), |inside| moved.iter().chain(inside).collect());
            top.join("tree").join(path.strip_prefix("/").unwrap_or(&path))
        };
        let policy = package.private.for_runner(&js.tool_policy(), StandIn::Close);
        let mut entries = WalkDir::new(&package.root).into_iter().filter_entry(|entry| {
            Some(entry.path()) != left_out
                && (policy.readable(entry.path()) || policy.stand_ins.contains_key(entry.path()))
        });
        while let Some(entry) = entries.next() {
            let Ok(entry) = entry else { continue };
            let (path, target) = (entry.path(), mirror(entry.path()));
            if entry.depth() > 0 && entry.file_name() == "node_modules" && path.is_dir() {
                link_each(path, &target)?;
                if entry.file_type().is_dir() {
                    entries.skip_current_dir();
                }
            } else if entry.file_type().is_dir() {
                fs::create_dir_all(target)?;
            } else if let Some(text) = policy.stand_ins.get(path) {
                fs::write(target, text)?;
            } else if entry.file_type().is_file() && is_small_and_readable(path) {
                fs::copy(path, target)
                    .with_context(|| format!("cannot copy {}", path.display()))?;
            } else {
                symlink(path, target)?;
            }
        }
        for path in package.readable().filter(|path| fs::symlink_metadata(mirror(path)).is_err()) {
            let target = mirror(&path);
            // Not through a link that was made a moment ago, which leads to the user's own files.
            if target.ancestors().all(|folder| !folder.is_symlink()) {
                fs::create_dir_all(target.parent().unwrap_or(&top))?;
                if path.ends_with("node_modules") {
                    link_each(&path, &target)?
                } else {
                    symlink(&path, target)?
                }
            }
        }
        Ok(Self { root: mirror(&package.root), top, tools: Vec::new(), _folder: folder })
    }

    /// Takes the place of any link, so that nothing is written to the user's own files.
    pub fn write(&self, relative: impl AsRef<Path>, text: &str) -> Result<()> {
        let path = self.root.join(relative);
        if let Some(link) = path.ancestors().filter(|step| step.is_symlink()).last() {
            fs::remove_file(link)?;
        }
        fs::create_dir_all(path.parent().unwrap_or(&self.root))?;
        Ok(fs::write(path, text)?)
    }

    /// Runs a shell command there, confined, as npm would run a script. Its exit is None at the limit.
    pub async fn run(&self, js: &JavaScript, command: &str, limit: Duration) -> Result<Report> {
        let mut policy = js.package.private.for_runner(&js.tool_policy(), StandIn::Close);
        policy.grant(&Grants {
            read: self.tools.clone(),
            write: vec![self.top.clone()],
            ..Grants::default()
        });
        let own = self
            .root
            .ancestors()
            .map(|folder| folder.join("node_modules/.bin"))
            .filter(|folder| folder.is_dir());
        let node = js.toolbox.node.binary.parent().map(Path::to_owned);
        let path = own.chain(node).chain([
            js.toolbox.packages.join(".bin"),
            "/usr/bin".into(),
            "/bin".into(),
        ]);
        let path = path.map(|folder| folder.display().to_string()).collect::<Vec<_>>().join(":");
        policy.env.extend(
            [("PATH", path.as_str()), ("CI", "1"), ("NO_COLOR", "1")]
                .map(|(name, value)| (name.to_owned(), value.to_owned())),
        );
        let shell = [
            "/bin/sh",
            "-c",
            &format!("cd \"$0\" || exit\n{command}"),
            &self.root.display().to_string(),
        ]
        .map(String::from);
        let mut report = js.mode.spawn(&policy, &shell).await?.finish(limit).await?;
        report.output = js.without_paths(
            &report.output.replace(&format!("{}/", self.root.display()), ""),
            &report,
        );
        Ok(report)
    }

    /// A file that the runner left, unless it made a link or a pipe of it.
    pub fn read(&self, name: &str) -> Option<String> {
        let file = self.top.join(name);
        fs::symlink_metadata(&file)
            .ok()
            .filter(|metadata| metadata.is_file() && metadata.len() < 256 << 20)?;
        fs::read_to_string(file).ok()
    }
}

/// Any other is linked, and then fails only a test that reads it.
fn is_small_and_readable(file: &Path) -> bool {
    fs::File::open(file)
        .and_then(|file| file.metadata())
        .is_ok_and(|about| about.len() <= LARGEST_COPY)
}

/// A real folder, since runners keep their caches in it.
fn link_each(modules: &Path, target: &Path) -> Result<()> {
    fs::create_dir_all(target)?;
    for entry in modules.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name();
        if !name.to_str().is_some_and(|name| name == ".cache" || name.starts_with(".vite")) {
            symlink(entry.path(), target.join(name))?;
        }
    }
    Ok(())
}
