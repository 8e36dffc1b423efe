//! The folder that a test binary starts in.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::selection::holds_go;
use super::toolbox::Overlay;
use super::{Go, Package};
use crate::sandbox::{Grants, Guest, Policy};

/// `guest/copy.go` undoes this once a `TestMain` has run.
const INTO_COPY: &str = r#"cd "$0" || exit
export TESTWRIGHT_HOME="$HOME" TESTWRIGHT_TMPDIR="$TMPDIR"
export HOME="$TESTWRIGHT_COPY/HOME" TMPDIR="$TESTWRIGHT_COPY/TMPDIR"
exec "$@""#;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Place {
    /// The sandbox's own, which is empty.
    #[default]
    Scratch,
    /// The package's, as under `go test`. It may only be read.
    Folder,
    /// A copy of that, for tests that write there.
    Copy,
}

impl Go {
    /// Gives the copy too, which must outlast the guest.
    pub(super) async fn launch(
        &self,
        package: &Package,
        place: Place,
        mut policy: Policy,
        command: &[String],
    ) -> Result<(Guest, Option<Overlay>)> {
        let (module, shown) = (&self.selection.module, |path: &Path| path.display().to_string());
        let shell = |script: &str, folder: &Path| {
            [&["/bin/sh".into(), "-c".into(), script.into(), shown(folder)], command].concat()
        };
        let (command, copy) = match place {
            Place::Scratch => (command.to_vec(), None),
            Place::Folder => (shell(r#"cd "$0" && exec "$@""#, &package.folder), None),
            Place::Copy => {
                let copy = self.toolbox.overlay()?;
                let (top, inside) = (copy.path(""), package.folder.strip_prefix(module)?);
                ["HOME", "TMPDIR"].iter().try_for_each(|name| fs::create_dir(top.join(name)))?;
                // Code is only linked to, which keeps a copy cheap in a large module.
                let is_data = |path: &Path| {
                    path.strip_prefix(&package.folder).is_ok_and(|rest| {
                        rest.starts_with("testdata") || rest != "vendor" && !holds_go(path)
                    })
                };
                self.copy_module(&top.join("module"), |path| {
                    package.folder.starts_with(path) || is_data(path)
                })?;
                policy.grant(&Grants { write: vec![top.clone()], ..Grants::default() });
                policy.env.insert("TESTWRIGHT_COPY".to_owned(), shown(top.components().as_path()));
                policy.env.insert("TESTWRIGHT_MODULE".to_owned(), shown(module));
                (shell(INTO_COPY, &top.join("module").join(inside)), Some(copy))
            }
        };
        Ok((self.toolbox.mode.spawn(&policy, &command).await?, copy))
    }

    /// What is not `wanted` becomes a link to the real thing, and so stays under the sandbox's rules.
    pub(super) fn copy_module(&self, to: &Path, wanted: impl Fn(&Path) -> bool) -> Result<()> {
        let (module, policy) = (&self.selection.module, &self.toolbox.policy);
        let mut entries = WalkDir::new(module).into_iter();
        while let Some(entry) = entries.next() {
            let Ok(entry) = entry else { continue };
            let (path, kind) = (entry.path(), entry.file_type());
            let copy = to.join(path.strip_prefix(module)?);
            let is_copied = policy.readable(path) && wanted(path);
            if is_copied && kind.is_dir() {
                fs::create_dir_all(copy)?;
            } else if is_copied && kind.is_file() && fs::File::open(path).is_ok() {
                fs::copy(path, copy)?;
            } else {
                if policy.readable(path) || policy.stand_ins.contains_key(path) {
                    std::os::unix::fs::symlink(path, copy)?;
                }
                if kind.is_dir() {
                    entries.skip_current_dir();
                }
            }
        }
        Ok(())
    }
}
