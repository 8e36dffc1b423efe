//! A throwaway copy of the package and its workspace, in which its own tools may do as they like.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;
use walkdir::WalkDir;

use super::REHEARSAL_LIMIT;
use crate::domain::Framework;
use crate::domain::text::shell_word;
use crate::language::js::JavaScript;
use crate::language::js::package::conventions::has_cases;
use crate::sandbox::{Grants, Guest, Report};

/// A larger file is data that no test should change, and is linked.
const LARGEST_COPY: u64 = 4 << 20;

pub struct Copy {
    _folder: TempDir,
    /// For files that pass between the host and the runner.
    pub top: PathBuf,
    /// Where the package is. It has the same neighbours as the real one.
    pub root: PathBuf,
    /// The real folder that is copied, and the path that it has inside the copy.
    moved: (PathBuf, PathBuf),
    /// What a command there may read, beside what any tool may.
    pub tools: Vec<PathBuf>,
}

impl Copy {
    /// Without secrets and without the generated suite.
    pub fn of(js: &JavaScript) -> Result<Self> {
        Self::without(js, &[js.package.scattered_suite(), vec![js.package.suite_folder()]].concat())
    }

    pub fn with_suite(js: &JavaScript) -> Result<Self> {
        Self::without(js, &[])
    }

    /// The same as [`Self::of`], where the runner has no test to run but those that are put in.
    pub fn without_tests(js: &JavaScript) -> Result<Self> {
        let copy = Self::of(js)?;
        copy.drop_tests(js, |_| true)?;
        Ok(copy)
    }

    pub fn drop_tests(
        &self,
        js: &JavaScript,
        is_unwanted: impl Fn(&PathBuf) -> bool,
    ) -> Result<()> {
        let package = &js.package;
        let is_known =
            |file: &PathBuf| js.own_tests.get().is_some_and(|own| own.passes.contains_key(file));
        let is_test = |file: &&PathBuf| {
            is_known(file) || package.read(file).is_ok_and(|text| has_cases(&text))
        };
        for file in package.existing_tests().filter(|file| is_unwanted(file)).filter(is_test) {
            self.write(file, "")?;
            // These fail an empty file. The others may have it by name in their command.
            if [Framework::Jest, Framework::Vitest].contains(&package.runner)
                || !package.runner_is_known()
            {
                fs::remove_file(self.mirror(file))?;
            }
            // Jest fails a run in which a file of snapshots has no test.
            let name = file.with_added_extension("snap");
            let is_its_own = |other: &&PathBuf| {
                other.file_name() == name.file_name()
                    && other.parent().and_then(Path::parent) == file.parent()
            };
            for snapshots in package.tree.all.iter().filter(is_its_own) {
                self.write(snapshots, "")?;
                fs::remove_file(self.mirror(snapshots))?;
            }
        }
        Ok(())
    }

    fn without(js: &JavaScript, left_out: &[PathBuf]) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("testwright-").tempdir()?;
        let (top, package, policy) =
            (folder.path().canonicalize()?, &js.package, js.project_policy());
        // What is no part of something larger may be cloned under any name.
        let is_larger =
            |above: &Path| ["package.json", ".git"].iter().any(|name| above.join(name).exists());
        let is_part = package.top.ancestors().skip(1).any(is_larger);
        let named =
            if is_part { package.top.clone() } else { package.top.with_file_name("a-clone") };
        fs::create_dir(top.join("tmp"))?;
        let moved = (package.top.clone(), named);
        let mut copy =
            Self { root: PathBuf::new(), top, moved, tools: Vec::new(), _folder: folder };
        copy.root = copy.mirror(&package.root);

        let mut entries = WalkDir::new(&package.top).into_iter().filter_entry(|entry| {
            !left_out.iter().any(|path| path == entry.path())
                && (policy.readable(entry.path()) || policy.stand_ins.contains_key(entry.path()))
        });
        while let Some(entry) = entries.next() {
            let Ok(entry) = entry else { continue };
            let (path, target) = (entry.path(), copy.mirror(entry.path()));
            if entry.depth() > 0 && entry.file_name() == "node_modules" && path.is_dir() {
                copy.link_each(path, &target)?;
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
        for path in
            package.readable().filter(|path| fs::symlink_metadata(copy.mirror(path)).is_err())
        {
            let target = copy.mirror(&path);
            // Not through a link that was made a moment ago, which leads to the user's own files.
            if target.ancestors().all(|folder| !folder.is_symlink()) {
                fs::create_dir_all(target.parent().unwrap_or(&copy.top))?;
                if path.ends_with("node_modules") {
                    copy.link_each(&path, &target)?
                } else {
                    symlink(&path, target)?
                }
            }
        }
        if package.runner == Framework::Vitest {
            package.setup_files.iter().try_for_each(|file| copy.take_in_package_of(js, file))?;
        }
        Ok(copy)
    }

    /// Vite serves no set-up file from outside the project, so a dependency that has one is copied too.
    fn take_in_package_of(&self, js: &JavaScript, file: &Path) -> Result<()> {
        let Some(modules) = file.ancestors().find(|one| one.ends_with("node_modules")) else {
            return Ok(());
        };
        let inside = file.strip_prefix(modules)?;
        let name = PathBuf::from_iter(
            inside.iter().take(1 + usize::from(inside.to_string_lossy().starts_with('@'))),
        );
        let links = [&js.package.root, &js.package.top]
            .map(|one| self.mirror(one).join("node_modules").join(&name));
        let Some(link) = links.into_iter().find(|one| one.is_symlink()) else { return Ok(()) };
        let real = modules.join(&name);
        fs::remove_file(&link)?;
        let entries =
            WalkDir::new(&real).into_iter().filter_entry(|one| one.file_name() != "node_modules");
        for entry in entries.flatten().filter(|one| js.project_policy().readable(one.path())) {
            let target = link.join(entry.path().strip_prefix(&real)?);
            if entry.file_type().is_dir() {
                fs::create_dir_all(target)?;
            } else if entry.file_type().is_file() {
                fs::copy(entry.path(), target)?;
            }
        }
        // Its own dependencies are inside it, or with pnpm beside it.
        let own = Some(real.join("node_modules"))
            .filter(|one| one.is_dir() && !modules.iter().any(|part| part == ".pnpm"));
        Ok(symlink(own.as_deref().unwrap_or(modules), link.join("node_modules"))?)
    }

    /// Where a real path is in the copy.
    pub fn mirror(&self, path: &Path) -> PathBuf {
        let (real, named) = &self.moved;
        let path = path
            .strip_prefix(real)
            .map_or(path.to_owned(), |inside| named.iter().chain(inside).collect());
        self.top.join("tree").join(path.strip_prefix("/").unwrap_or(&path))
    }

    /// The reverse.
    pub fn original(&self, path: &Path) -> PathBuf {
        let real = &self.moved.0;
        path.strip_prefix(self.mirror(real)).map_or(path.to_owned(), |inside| real.join(inside))
    }

    /// A real folder, since runners keep their caches in it. Members of the workspace lead to their copies.
    fn link_each(&self, modules: &Path, target: &Path) -> Result<()> {
        fs::create_dir_all(target)?;
        for entry in modules.read_dir().into_iter().flatten().flatten() {
            let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            let is_member = |real: &PathBuf| {
                real.strip_prefix(&self.moved.0)
                    .is_ok_and(|inside| !inside.iter().any(|part| part == "node_modules"))
            };
            if name.starts_with('@') {
                self.link_each(&path, &target.join(name))?;
            } else if let Some(real) =
                path.is_symlink().then(|| path.canonicalize().ok()).flatten().filter(is_member)
            {
                symlink(self.mirror(&real), target.join(name))?;
            } else if ![".cache", ".tmp"].contains(&name.as_str()) && !name.starts_with(".vite") {
                symlink(path, target.join(name))?;
            }
        }
        Ok(())
    }

    /// `file` is a real path. This takes the place of any link, so that nothing is written to the user's own files.
    pub fn write(&self, file: &Path, text: &str) -> Result<()> {
        let path = self.mirror(file);
        if let Some(link) = path.ancestors().filter(|step| step.is_symlink()).last() {
            fs::remove_file(link)?;
        }
        fs::create_dir_all(path.parent().unwrap_or(&self.root))?;
        // A tool may have left a pipe there.
        let _ = fs::remove_file(&path);
        Ok(fs::write(path, text)?)
    }

    /// Starts a shell command in the copy of a folder, confined, as npm would start a script.
    pub async fn start(&self, js: &JavaScript, folder: &Path, command: &str) -> Result<Guest> {
        let (mut policy, folder) = (js.project_policy().clone(), self.mirror(folder));
        policy.grant(&Grants {
            read: self.tools.clone(),
            write: vec![self.top.clone()],
            ..Grants::default()
        });
        let own = folder.ancestors().map(|above| above.join("node_modules/.bin"));
        let node = js.toolbox.node.binary.parent().map(Path::to_owned);
        let path = own.filter(|folder| folder.is_dir()).chain(node).chain([
            js.toolbox.packages.join(".bin"),
            "/usr/bin".into(),
            "/bin".into(),
        ]);
        let path = path.map(|folder| folder.display().to_string()).collect::<Vec<_>>().join(":");
        policy.env.extend(
            [("PATH", path.as_str()), ("CI", "1"), ("NO_COLOR", "1")]
                .map(|(name, value)| (name.to_owned(), value.to_owned())),
        );
        // What a runner has compiled is there for the next command.
        let script = format!("cd \"$0\" || exit\nexport TMPDIR=\"$1\"\n{command}");
        let [folder, temporary] =
            [folder, self.top.join("tmp")].map(|one| one.display().to_string());
        js.mode.spawn(&policy, &["/bin/sh".into(), "-c".into(), script, folder, temporary]).await
    }

    /// The same, to its end. Its exit is None at the limit.
    pub async fn run_in(
        &self,
        js: &JavaScript,
        folder: &Path,
        command: &str,
        limit: Duration,
    ) -> Result<Report> {
        let mut report = self.start(js, folder, command).await?.finish(limit).await?;
        report.output = self.clean(js, &report.output, &report);
        Ok(report)
    }

    /// With all that it printed, where a report keeps only the end.
    pub async fn capture(
        &self,
        js: &JavaScript,
        folder: &Path,
        command: &str,
    ) -> Result<(Report, String)> {
        let output = shell_word(&self.top.join("output").display().to_string());
        let command = format!("rm -f {output}\n{{\n{command}\n}} >{output}");
        let report = self.run_in(js, folder, &command, REHEARSAL_LIMIT).await?;
        let printed = self.clean(js, &self.read("output").unwrap_or_default(), &report);
        Ok((report, printed))
    }

    /// A tool's words with no colours, and with paths from the package's folder.
    pub fn clean(&self, js: &JavaScript, text: &str, report: &Report) -> String {
        let root = self.root.display().to_string();
        let text = console::strip_ansi_codes(text)
            .replace(&format!("file://{root}/"), "")
            .replace(&format!("{root}/"), "");
        let text = text.replace(
            &self.mirror(&self.moved.0).display().to_string(),
            &self.moved.0.display().to_string(),
        );
        js.without_paths(&text, report)
    }

    /// A file that a tool left, unless it made a link or a pipe of it.
    pub fn read(&self, name: impl AsRef<Path>) -> Option<String> {
        let file = self.top.join(name);
        let is_plain = file.canonicalize().is_ok_and(|real| real == file);
        fs::metadata(&file)
            .ok()
            .filter(|about| is_plain && about.is_file() && about.len() < 256 << 20)?;
        fs::read_to_string(file).ok()
    }
}

/// Any other is linked, and then fails only a test that reads it.
fn is_small_and_readable(file: &Path) -> bool {
    fs::File::open(file)
        .and_then(|file| file.metadata())
        .is_ok_and(|about| about.len() <= LARGEST_COPY)
}
