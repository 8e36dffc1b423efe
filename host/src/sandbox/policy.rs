//! What a guest may reach, and how much it may use.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// What programs need in order to start. Not all of `/usr` or `/etc`, which can hold keys.
const SYSTEM: &[&str] = &[
    "/bin",
    "/lib",
    "/lib64",
    "/usr/bin",
    "/usr/lib",
    "/usr/lib64",
    "/usr/libexec",
    "/usr/share",
    "/usr/local/lib",
    "/nix/store",
    "/etc/alternatives",
    "/etc/group",
    "/etc/hosts",
    "/etc/ld.so.cache",
    "/etc/nsswitch.conf",
    "/etc/os-release",
    "/etc/passwd",
];

const NETWORK: &[&str] = &["/etc/resolv.conf", "/etc/ssl/certs", "/etc/pki/tls/certs"];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Policy {
    /// Real paths, sorted, none inside another.
    pub read: Vec<PathBuf>,
    /// Real paths.
    pub write: Vec<PathBuf>,
    /// Paths inside readable ones that stay out of sight.
    pub hide: Vec<PathBuf>,
    /// What a guest reads in place of a hidden file, until its package has loaded.
    pub stand_ins: BTreeMap<PathBuf, String>,
    /// Those of them that lack only their keys, and so may be read at any time.
    pub masked: Vec<PathBuf>,
    /// The other names by which readable paths were asked for.
    pub links: BTreeMap<PathBuf, PathBuf>,
    pub env: BTreeMap<String, String>,
    pub network: bool,
    /// Files to make first, with their text. Relative ones go in the scratch folder.
    pub decoys: BTreeMap<PathBuf, String>,
    pub limits: Limits,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    pub memory_mib: u64,
    pub output_mib: u64,
    pub disk_mib: u64,
    pub processes: usize,
    /// Whether each new process waits to be counted. If not, they are counted several times a second.
    pub holds_forks: bool,
}

/// What the user allows beyond the package itself.
#[derive(Clone, Debug, Default)]
pub struct Grants {
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
    pub env: Vec<String>,
    pub network: bool,
}

impl Limits {
    pub const TEST: Self =
        Self { memory_mib: 512, output_mib: 8, disk_mib: 64, processes: 32, holds_forks: true };
    /// For our own tools, and for a whole suite under its runner.
    pub const TOOL: Self =
        Self { memory_mib: 4096, output_mib: 64, disk_mib: 512, processes: 128, holds_forks: true };
    /// For scripts. A shell takes a fork that waits for a failure, if a child of its ends meanwhile.
    pub const SHELL: Self = Self { holds_forks: false, ..Self::TOOL };
}

impl Policy {
    pub fn new(read: impl IntoIterator<Item = PathBuf>, hide: Vec<PathBuf>) -> Self {
        let mut policy = Self {
            read: Vec::new(),
            write: Vec::new(),
            hide,
            links: BTreeMap::new(),
            env: BTreeMap::new(),
            network: false,
            decoys: BTreeMap::new(),
            stand_ins: BTreeMap::new(),
            masked: Vec::new(),
            limits: Limits::TEST,
        };
        policy.allow_reading(SYSTEM.iter().map(PathBuf::from).chain(read));
        policy
    }

    /// Paths that do not exist are passed over.
    pub fn allow_reading(&mut self, paths: impl IntoIterator<Item = PathBuf>) {
        for path in paths {
            let Ok(real) = path.canonicalize() else { continue };
            if real != path && path.is_absolute() {
                self.links.insert(path, real.clone());
            }
            self.read.push(real);
        }
        self.read.sort();
        self.read.dedup_by(|inner, outer| inner.starts_with(outer));
    }

    pub fn grant(&mut self, grants: &Grants) {
        let paths = || grants.read.iter().chain(&grants.write);
        self.allow_reading(paths().cloned());
        self.write.extend(grants.write.iter().filter_map(|path| path.canonicalize().ok()));
        // A secret is uncovered only by its own name, not by the folder that holds it.
        let named: Vec<_> = paths().filter_map(|path| path.canonicalize().ok()).collect();
        self.hide.retain(|secret| !named.contains(secret));
        let values = grants.env.iter().filter_map(|name| Some((name, std::env::var(name).ok()?)));
        self.env.extend(values.map(|(name, value)| (name.clone(), value)));
        if grants.network {
            self.network = true;
            self.allow_reading(NETWORK.iter().map(PathBuf::from));
        }
    }

    pub fn hides(&self, path: &Path) -> bool {
        within(path, &self.hide)
    }

    pub fn readable(&self, path: &Path) -> bool {
        within(path, &self.read) && !self.hides(path)
    }

    pub fn writable(&self, path: &Path) -> bool {
        within(path, &self.write) && !self.hides(path)
    }
}

pub fn within(path: &Path, roots: &[impl AsRef<Path>]) -> bool {
    roots.iter().any(|root| path.starts_with(root))
}
