//! The folder that an evaluation fills, and finding it again after an interruption.

use std::fs::{self, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail};

use crate::domain::Problem;
use crate::domain::text::digest;
use crate::store::{Recording, Store};
use crate::tools::write_atomically;

/// It holds a digest of the plan, and is locked by the evaluation that is at work.
const UNFINISHED: &str = "unfinished";

/// It holds what the name of the scratch folder is made from.
const SALT: &str = "salt";

pub struct Folder {
    pub path: PathBuf,
    /// Holds the workspaces. They lie outside the user's project, so that nothing of it is found from them.
    pub scratch: PathBuf,
    _lock: File,
}

impl Folder {
    /// That of an unfinished evaluation with the same plan, or else a new one.
    pub fn open(root: &Path, plan: &str) -> Result<Self> {
        let all = Store::open(root)?.reports()?.with_file_name("eval");
        if all.is_symlink() {
            bail!(Problem::input(format!("{} is a link", all.display()), "remove it"));
        }
        let known = all
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .filter(|one| one.file_type().is_ok_and(|kind| kind.is_dir()));
        let is_ours = |path: &PathBuf| {
            fs::read_to_string(path.join(UNFINISHED)).is_ok_and(|text| text == plan)
        };
        if let Some(folder) = known.map(|entry| entry.path()).filter(is_ours).find_map(Self::take) {
            return Ok(folder);
        }
        fs::create_dir_all(&all)?;
        let time =
            humantime::format_rfc3339_seconds(SystemTime::now()).to_string().replace(':', "-");
        let names = (1..100).map(|number| {
            all.join(if number == 1 { time.clone() } else { format!("{time}.{number}") })
        });
        let path = names
            .into_iter()
            .find(|path| fs::create_dir(path).is_ok())
            .with_context(|| format!("cannot write in {}", all.display()))?;
        write_atomically(&path.join(UNFINISHED), plan.as_bytes())?;
        Self::take(path).context("another evaluation has taken its folder")
    }

    fn take(path: PathBuf) -> Option<Self> {
        let lock = File::open(path.join(UNFINISHED)).ok().filter(|file| file.try_lock().is_ok())?;
        let salt =
            fs::read_to_string(path.join(SALT)).unwrap_or_else(|_| fastrand::u128(..).to_string());
        write_atomically(&path.join(SALT), salt.as_bytes()).ok()?;
        let scratch = std::env::temp_dir().join(format!("testwright-{}", &digest([salt])[..16]));
        Some(Self { path, scratch, _lock: lock })
    }

    /// Gives the answers in the workspaces that a killed evaluation has left, and removes those.
    pub fn salvage(&self) -> Result<Recording> {
        let left = self.scratch.read_dir().into_iter().flatten().flatten();
        let stores = left.flat_map(|one| Store::open(&one.path().join("workspace")));
        let answers =
            stores.flat_map(|store| store.answers()).flat_map(|one| one.0.into_values()).collect();
        let _ = fs::remove_dir_all(&self.scratch);
        fs::DirBuilder::new().mode(0o700).create(&self.scratch)?;
        Ok(answers)
    }

    pub fn finish(self) -> Result<()> {
        Ok([UNFINISHED, SALT].iter().try_for_each(|name| fs::remove_file(self.path.join(name)))?)
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(&self.scratch);
    }
}
