//! Gets the content that a reference names, and holds it to the lockfile.

mod git;
pub mod index;
pub mod oci;
mod web;

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use sha2::{Digest, Sha256};

use super::builtin::Embedded;
use crate::config::{Lock, Pin, Reference};
use crate::domain::text::nearest;
use crate::domain::{Event, Problem, Progress};
use crate::tools::{Cache, write_atomically};

const SIZE_LIMIT_MIB: u64 = 64;

/// Where plugins and strategies are got from, for one package.
pub struct Shelf<'a> {
    root: &'a Path,
    pub lock: Lock,
    cache: &'a Cache,
    pub progress: &'a Progress,
    /// By key, so that a reference leads to one thing for as long as a command runs.
    got: RefCell<HashMap<String, Artifact>>,
}

/// A plugin or a strategy, not yet read.
#[derive(Clone)]
pub struct Artifact {
    pub reference: Reference,
    /// Where this very content is: at a commit or a digest, not a branch or a tag.
    pub source: Reference,
    pub bytes: Cow<'static, [u8]>,
    pub digest: String,
    /// Whether it came from its source just now, and not from the cache on a lockfile's word.
    pub first_hand: bool,
}

pub fn sha256(bytes: &[u8]) -> String {
    format!("sha256:{}", hex::encode(Sha256::digest(bytes)))
}

fn check_size(size: u64) -> Result<()> {
    let problem = Problem::input(
        format!("it is larger than the limit of {SIZE_LIMIT_MIB} MiB"),
        "build it in release mode, without debug information",
    );
    if size > SIZE_LIMIT_MIB << 20 { Err(problem.into()) } else { Ok(()) }
}

impl Artifact {
    fn new(reference: &Reference, source: Reference, bytes: Cow<'static, [u8]>) -> Self {
        Self {
            reference: reference.clone(),
            source,
            digest: sha256(&bytes),
            bytes,
            first_hand: true,
        }
    }

    /// Whatever does not claim to be WebAssembly is read as one.
    pub fn is_strategy(&self) -> bool {
        !self.bytes.starts_with(b"\0") && !self.source.to_string().to_lowercase().ends_with(".wasm")
    }
}

impl<'a> Shelf<'a> {
    pub fn new(root: &'a Path, lock: Lock, cache: &'a Cache, progress: &'a Progress) -> Self {
        Self { root, lock, cache, progress, got: RefCell::default() }
    }

    /// Its key in the lockfile.
    pub fn key(&self, reference: &Reference) -> String {
        reference.seen_from(self.root).to_string()
    }

    pub async fn get(&self, reference: &Reference, built_in: Embedded) -> Result<Artifact> {
        if let Reference::BuiltIn(name) = reference {
            let found = built_in.iter().find(|(known, _)| known == name);
            let (_, bytes) = found.with_context(|| unknown(name, built_in))?;
            return Ok(Artifact::new(reference, reference.clone(), Cow::Borrowed(bytes)));
        }
        ensure!(
            !reference.has_password(),
            Problem::input(
                "a plugin's address cannot hold a user name or a password",
                "use a registry with `docker login`, or git's credential helper"
            )
        );
        let key = self.key(reference);
        if let Some(known) = self.got.borrow().get(&key) {
            return Ok(Artifact { reference: reference.clone(), ..known.clone() });
        }
        let artifact = match self.lock.get(&key) {
            Some(pin) => self.pinned(reference, pin).await,
            None => self.fetch(reference, reference).await,
        };
        let remember =
            |got: &Artifact| drop(self.got.borrow_mut().insert(key.clone(), got.clone()));
        artifact.inspect(remember).map_err(|error| match error.is::<Problem>() {
            true => error.context(format!("cannot use `{key}`")),
            false if reference.is_shared() => error.context(Problem::environment(
                format!("cannot fetch `{key}`"),
                match reference {
                    Reference::Oci { .. } => "check the reference and your connection; a private registry needs `docker login`",
                    _ => "check the reference and your connection",
                },
            )),
            false => error.context(Problem::input(
                format!("cannot read `{key}`"),
                "name a plugin's .wasm file, or a strategy's .toml file",
            )),
        })
    }

    async fn pinned(&self, reference: &Reference, pin: &Pin) -> Result<Artifact> {
        let source = pin.source.as_ref().unwrap_or(reference);
        let stale = |what: &str| {
            Problem::input(what, "if you trust the new content, run `testwright update`")
        };
        ensure!(source.origin() == reference.origin(), stale("testwright.lock pins it elsewhere"));
        let kept = self.kept(&pin.digest);
        if let Some(bytes) = reference.is_shared().then(|| fs::read(&kept).ok()).flatten() {
            let artifact = Artifact::new(reference, source.clone(), bytes.into());
            if artifact.digest != pin.digest {
                fs::remove_file(&kept)?;
                bail!(Problem::environment(
                    "its copy in the cache does not match the digest in testwright.lock",
                    "the copy has been deleted; run again to fetch it anew"
                ));
            }
            return Ok(Artifact { first_hand: false, ..artifact });
        }
        let artifact = self.fetch(reference, source).await?;
        if artifact.digest != pin.digest {
            let cause = anyhow!("it is {}, not {}", artifact.digest, pin.digest);
            return Err(cause.context(stale("it does not match the digest in testwright.lock")));
        }
        Ok(artifact)
    }

    async fn fetch(&self, reference: &Reference, source: &Reference) -> Result<Artifact> {
        if source.is_shared() {
            (self.progress)(Event::Note(format!("Fetching {reference}")));
        }
        let (source, bytes) = match source {
            Reference::Oci { image, file } => oci::pull(image, file).await?,
            Reference::Git { url, revision, path } => git::show(url, revision, path).await?,
            Reference::Web(url) => (source.clone(), web::get(url).await?),
            Reference::File(_) | Reference::BuiltIn(_) => {
                (source.clone(), read(Path::new(&source.to_string()))?)
            }
        };
        let artifact = Artifact::new(reference, source, bytes.into());
        if reference.is_shared() {
            write_atomically(&self.kept(&artifact.digest), &artifact.bytes)?;
        }
        Ok(artifact)
    }

    fn kept(&self, digest: &str) -> PathBuf {
        // A lockfile may say anything.
        self.cache.path("shared").join(digest.replace(|c: char| !c.is_ascii_alphanumeric(), "-"))
    }
}

fn read(file: &Path) -> Result<Vec<u8>> {
    let metadata = fs::metadata(file)?;
    ensure!(
        !metadata.is_dir(),
        "it is a folder; name the .wasm file that `plugin build` makes there"
    );
    ensure!(metadata.is_file(), "it is not a file");
    check_size(metadata.len())?;
    Ok(fs::read(file)?)
}

fn unknown(name: &str, built_in: Embedded) -> Problem {
    let names = built_in.iter().map(|(name, _)| *name);
    let all = || {
        let names = Vec::from_iter(names.clone()).join(", ");
        format!("name a file such as ./{name}, a shared reference, or one of: {names}")
    };
    let hint =
        nearest(name, names.clone()).map_or_else(all, |meant| format!("did you mean `{meant}`?"));
    Problem::input(format!("nothing called `{name}` is built in"), hint)
}
