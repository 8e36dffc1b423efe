//! Whether a test depends on what the sandbox hides: variables, the home folder and private files.
//!
//! A kept test runs where all of those exist, so a function that left early in the sandbox may do
//! its real work there. What a test reaches for while it runs is refused outright. What the package
//! reads as it loads is varied, and the test must do the same each time.

mod decoys;
mod flow;

mod variables;
mod variants;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::private::Private;
use crate::domain::Coverage;
use crate::domain::text::decode;
use crate::sandbox::{Policy, Report};
use flow::{Flow, Text};
pub use variables::Variables;
pub use variants::{Sight, Variant};

/// A shorter value of a granted variable may well be a word in a test.
const SHORTEST_FACT: usize = 8;

/// What one package's tests are checked against.
#[derive(Clone, Copy)]
pub struct Hidden<'a> {
    /// The folder that its tests run in.
    pub root: &'a Path,
    /// The one that the paths in coverage start from.
    pub top: &'a Path,
    pub policy: &'a Policy,
    pub private: &'a Private,
    pub memo: &'a Memo,
    /// The folders whose code can run in its tests. None where that is not known.
    pub linked: Option<&'a [PathBuf]>,
}

/// What holds for all the tests of a run.
#[derive(Default)]
pub struct Memo {
    /// The sets of variables with which the package does not load.
    unloadable: RefCell<HashSet<BTreeMap<String, String>>>,
    /// By variable or file.
    flows: RefCell<BTreeMap<String, Rc<Flow>>>,
    /// By variable.
    values: RefCell<BTreeMap<String, Vec<String>>>,
    names: OnceCell<Vec<String>>,
    /// By the name of a file.
    decoys: RefCell<BTreeMap<String, [String; 3]>>,
}

fn is_test(file: &Path, top: &Path) -> bool {
    let name = file.strip_prefix(top).unwrap_or(file).to_string_lossy();
    name.split(['/', '.', '_']).any(|word| ["test", "tests", "spec"].contains(&word))
}

impl Hidden<'_> {
    /// Whether its tests may run a file as the package's code. What a server only hands out is none.
    fn is_own(&self, file: &Path) -> bool {
        match self.linked {
            Some(folders) => folders.iter().any(|folder| file.parent() == Some(folder)),
            None => !["public", "static"].iter().any(|name| file.starts_with(self.root.join(name))),
        }
    }

    /// Why a test may not be kept, by its text alone.
    pub fn in_text(&self, test: &str) -> Option<String> {
        if self.private.is_in(test) {
            return Some(
                "it holds a key of the package's: check nothing that comes from one".into(),
            );
        }
        let home = std::env::home_dir().unwrap_or_default();
        let folders = self.root.ancestors().chain([home.as_path()]);
        // A folder such as `/app` or `/tmp` is no fact of this machine.
        let folders = folders.filter(|folder| folder.iter().count() > 2).filter_map(Path::to_str);
        let granted = self.policy.env.values().filter(|value| value.len() >= SHORTEST_FACT);
        let mut facts = folders.chain(granted.map(String::as_str));
        facts.any(|fact| test.contains(fact)).then(|| {
            "it holds a path or a value of this machine: work it out when the test runs".to_owned()
        })
    }

    /// Why a test may not be kept, by what it reached for once the package had loaded.
    pub fn in_run(&self, test: &str, variables: &Variables, report: &Report) -> Option<String> {
        if let Some(program) = &report.started {
            let name = program.file_name().unwrap_or_default().display();
            return Some(format!(
                "it starts `{name}`, which would get your variables and files: start no process"
            ));
        }
        let is_yours = |path: &&PathBuf| {
            // A name that the test made up is no file of the user's. One from the package may be.
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            path.starts_with("home") || self.is_private(path) || !test.contains(&*name)
        };
        let file = report.missing.iter().find(is_yours).map(|path| {
            let shown = self.shown(path);
            format!("it looks for {shown}, which may exist where it runs with no sandbox")
        });
        self.of_variables(variables).or(file)
    }

    /// Has `read` look at the package's code, with any build of it that has loaded.
    fn with_code<T>(&self, loading: &Coverage, read: impl FnOnce(&[Text]) -> T) -> T {
        let known = self.private.code();
        let built = loading
            .shapes()
            .map(|(name, _)| self.top.join(name))
            .filter(|file| !known.contains_key(file));
        let built = built.filter_map(|file| {
            Some((self.private.mask(&file, decode(&std::fs::read(&file).ok()?)), file))
        });
        let built = Vec::from_iter(built);
        let all = known.iter().chain(built.iter().map(|(code, file)| (file, code)));
        let all = all.filter(|(file, _)| self.is_own(file));
        let texts = all.filter(|(file, _)| !is_test(file, self.top)).map(|(file, code)| Text {
            file,
            name: file.strip_prefix(self.top).unwrap_or(file).display().to_string(),
            code,
        });
        read(&Vec::from_iter(texts))
    }

    /// `source` is a variable, or the name of a file.
    fn flow(&self, source: &str, reads: impl Fn(&str) -> bool, loading: &Coverage) -> Rc<Flow> {
        let find =
            || self.with_code(loading, |texts| Flow::of(source, reads, texts, loading)).into();
        self.memo.flows.borrow_mut().entry(source.to_owned()).or_insert_with(find).clone()
    }

    fn is_private(&self, path: &Path) -> bool {
        self.policy.hides(&self.real(path))
    }

    /// Tests run in the package's folder, which the working one stands for.
    fn real(&self, path: &Path) -> PathBuf {
        path.strip_prefix("work").map_or(path.to_owned(), |inside| self.root.join(inside))
    }

    /// A path in the form that a report has it, for a person.
    fn shown(&self, path: &Path) -> String {
        let path = self.real(path);
        let starts = [(self.root, "."), ("home".as_ref(), "~"), ("tmp".as_ref(), "$TMPDIR")];
        let short = starts
            .iter()
            .find_map(|(start, name)| Some(Path::new(name).join(path.strip_prefix(start).ok()?)));
        short.unwrap_or(path).display().to_string()
    }
}
