//! One package, as `go list` and the helper describe it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Deserialize;
use tokio::sync::OnceCell;

use super::listing::Listed;
use super::own::{Own, OwnFile, Unfit};
use super::place::Place;
use super::probe::{Callee, Condition, Kind, Route, Served, Web, Words, Written};
use crate::domain::text::{decode, is_marked};
use crate::domain::{Coverage, FileCoverage, Function, Mutant, Shape, Span};
use crate::language::hidden::Memo;

/// The helper's `analysis`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Analysis {
    pub name: String,
    pub functions: Vec<Declared>,
    pub callees: Vec<Callee>,
    pub kinds: Vec<Kind>,
    pub basics: Vec<usize>,
    pub aliases: HashMap<String, String>,
    pub reserved: HashSet<String>,
    /// A constant's value, `type` or `var`.
    pub exports: std::collections::BTreeMap<String, String>,
    pub globals: HashMap<String, String>,
    pub renewals: HashMap<String, String>,
    pub words: Words,
    pub phrases: Vec<String>,
    pub examples: Vec<Written>,
    pub web: Web,
    pub routes: Vec<Route>,
    /// By counter.
    pub conditions: HashMap<u32, Condition>,
    pub registries: [String; 2],
    pub files: Vec<Instrumented>,
    /// The test files that people wrote.
    pub own: Vec<OwnFile>,
    /// Whether tests may use fakes or factories of those.
    pub borrows: bool,
    pub groups: Vec<u32>,
    mutants: Vec<Mutant>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Declared {
    pub name: String,
    signature: String,
    pub doc: String,
    body: String,
    pub file: String,
    lines: [u32; 2],
    pub exported: bool,
    usages: Vec<String>,
    pub callee: Option<usize>,
    obstacle: String,
    pub words: Words,
    pub samples: Words,
    pub asserted: Vec<usize>,
    pub uses_files: bool,
    pub fields: HashSet<String>,
    pub is_called: bool,
    pub counter: u32,
    pub web: Web,
    pub served: Option<Served>,
}

impl Declared {
    /// Those whose calls are tests of it.
    pub fn callees(&self) -> impl Iterator<Item = usize> {
        self.callee.into_iter().chain(self.served.map(|one| one.callee))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Instrumented {
    pub name: String,
    pub text: String,
    statements: Vec<Counted>,
    functions: Vec<Counted>,
    branches: Vec<Vec<Counted>>,
}

#[derive(Deserialize)]
struct Counted {
    span: [u32; 4],
    counter: usize,
}

pub struct Package {
    /// Its place among those that the helper has loaded.
    pub number: usize,
    /// Its import path.
    pub path: String,
    pub folder: PathBuf,
    /// Its own folder, and those of the user's packages that it imports.
    pub linked: Vec<PathBuf>,
    pub memo: Memo,
    /// The files that tags or the platform keep out of the build.
    pub ignored: Vec<String>,
    /// Both are found out when they are first needed.
    pub own: OnceCell<Result<Own, Unfit>>,
    pub preparation: OnceCell<Option<Place>>,
    /// Whether its tests use testify, as the module's do.
    pub testify: bool,
    /// Changes when it or a dependency does.
    pub compiled: String,
    pub analysis: Analysis,
    /// One for each that the analysis has.
    pub functions: Vec<Function>,
    /// Their places, by title and by the name of their first test function.
    by_title: HashMap<String, usize>,
    by_test: HashMap<String, usize>,
    /// Goals and mutants are numbered through all the packages.
    pub first_goal: u32,
    pub first_mutant: u32,
    /// Its files with no counter raised, which all its tests share.
    blank: Coverage,
    /// By counter, each file and count in it that it stands for.
    counts: BTreeMap<usize, Vec<(String, usize)>>,
}

pub fn is_generated(file: &Path) -> bool {
    file.to_string_lossy().ends_with("_test.go")
        && fs::read(file).is_ok_and(|bytes| is_marked(&decode(&bytes)))
}

/// `TestStack_Push` for `Stack.Push`, and `Test_parse` for `parse`.
fn test_name(function: &str) -> String {
    let gap = if function.starts_with(char::is_uppercase) { "" } else { "_" };
    format!("Test{gap}{}", function.replace('.', "_"))
}

impl Package {
    pub fn new(
        listed: &Listed,
        testify: bool,
        mut analysis: Analysis,
        before: &[Self],
        root: &Path,
    ) -> Self {
        let relative = |name: &str| {
            listed.dir.strip_prefix(root).unwrap_or(&listed.dir).join(name).display().to_string()
        };
        analysis.mutants.iter_mut().for_each(|mutant| mutant.path = relative(&mutant.path));
        let is_known = before.iter().any(|other| other.analysis.name == analysis.name);
        let label = if is_known { &listed.import_path } else { &analysis.name };
        let functions = analysis.functions.iter().map(|one| Function {
            path: format!("{}.{}", listed.import_path, one.name),
            module: listed.import_path.clone(),
            signature: one.signature.clone(),
            doc: Some(one.doc.clone()).filter(|doc| !doc.is_empty()),
            body: Some(one.body.clone()),
            location: Some(Span {
                path: relative(&one.file),
                first_line: one.lines[0],
                last_line: one.lines[1],
            }),
            usages: one.usages.clone(),
            alias_of: None,
            is_private: !one.exported,
            facts: [
                (
                    "go/kind".to_owned(),
                    if one.name.contains('.') { "method" } else { "function" }.to_owned(),
                ),
                ("go/exported".to_owned(), one.exported.to_string()),
            ]
            .into(),
            obstacle: Some(one.obstacle.clone()).filter(|why| !why.is_empty()),
            title: format!("{label}.{}", one.name),
            call: one.signature.clone(),
            opening: format!(
                "package {}\n\nimport \"testing\"\n\nfunc {}(t *testing.T) {{",
                analysis.name,
                test_name(&one.name)
            ),
            evidence: Default::default(),
            context: Default::default(),
        });
        let (mut blank, mut counts) = (Coverage::default(), BTreeMap::<_, Vec<_>>::new());
        for file in analysis.files.iter().filter(|file| !file.functions.is_empty()) {
            let spans = |all: &Vec<Counted>| Vec::from_iter(all.iter().map(|one| one.span));
            let branches = file.branches.iter().map(spans).collect();
            let shape = Shape::new(spans(&file.statements), spans(&file.functions), branches);
            let path = relative(&file.name);
            blank.add_file(&path, &FileCoverage::untouched(Arc::new(shape)));
            let all =
                file.statements.iter().chain(&file.functions).chain(file.branches.iter().flatten());
            for (place, one) in all.enumerate() {
                counts.entry(one.counter).or_default().push((path.clone(), place));
            }
        }
        let mut package = Self {
            number: before.len(),
            path: listed.import_path.clone(),
            folder: listed.dir.clone(),
            ignored: listed.ignored_go_files.clone(),
            own: OnceCell::new(),
            preparation: OnceCell::new(),
            testify,
            linked: Vec::new(),
            memo: Memo::default(),
            compiled: listed.export.clone(),
            by_title: (0..)
                .zip(&analysis.functions)
                .map(|(place, one)| (format!("{label}.{}", one.name), place))
                .collect(),
            by_test: (0..)
                .zip(&analysis.functions)
                .map(|(place, one)| (test_name(&one.name), place))
                .collect(),
            functions: functions.collect(),
            first_goal: before.last().map_or(0, |last| last.first_goal + last.counters()),
            first_mutant: before.last().map_or(0, |last| last.first_mutant + last.mutant_count()),
            blank,
            counts,
            analysis,
        };
        let obstacles = super::probe::obstacles(&package);
        for (function, obstacle) in package.functions.iter_mut().zip(obstacles) {
            function.obstacle = function.obstacle.take().or(obstacle);
        }
        package
    }

    pub fn counters(&self) -> u32 {
        self.analysis.groups.iter().sum()
    }

    /// With those that do not count.
    pub fn mutant_count(&self) -> u32 {
        self.analysis.mutants.len() as u32
    }

    pub fn mutant(&self, number: u32) -> Option<&Mutant> {
        let mutant = self.analysis.mutants.get(number.checked_sub(self.first_mutant)? as usize)?;
        (!mutant.mutator.is_empty()).then_some(mutant)
    }

    pub fn mutants(&self) -> impl Iterator<Item = u32> {
        let all = self.first_mutant..self.first_mutant + self.mutant_count();
        all.filter(|&number| self.mutant(number).is_some())
    }

    /// From its own counters, each with a count.
    pub fn coverage(&self, hits: impl IntoIterator<Item = (u32, u32)>) -> Coverage {
        let mut coverage = self.blank.clone();
        for (counter, count) in hits {
            for (path, place) in self.counts.get(&(counter as usize)).into_iter().flatten() {
                if let Some(shape) = self.blank.shape(path) {
                    coverage.raise(path, shape, [(*place, count.into())]);
                }
            }
        }
        coverage
    }

    /// Of its goals in these files.
    pub fn places(&self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<crate::probe::Place> {
        let all =
            self.counts.iter().flat_map(|(counter, all)| all.iter().map(move |one| (counter, one)));
        let wanted = Vec::from_iter(self.blank.shapes().filter(|(path, _)| is_wanted(path)));
        let each = all.filter_map(|(&counter, (path, place))| {
            let (range, is_function) =
                wanted.iter().find(|(own, _)| own == path)?.1.place(*place)?;
            Some(crate::probe::Place {
                goal: self.first_goal + counter as u32,
                path: path.clone(),
                range,
                is_function,
            })
        });
        each.collect()
    }

    pub fn declared(&self, title: &str) -> Option<&Declared> {
        Some(&self.analysis.functions[*self.by_title.get(title)?])
    }

    /// The name of the first test function in a group. One whose function is gone is its own group.
    pub fn test_name(&self, title: &str) -> String {
        self.declared(title).map_or(title.to_owned(), |one| test_name(&one.name))
    }

    /// The reverse of that, for any of a group's test functions.
    pub fn group(&self, test: &str) -> String {
        let test = &test.strip_prefix("Fuzz").map_or(test.to_owned(), |rest| format!("Test{rest}"));
        let starts = test.rmatch_indices('_').map(|(end, _)| &test[..end]);
        let place =
            [test.as_str()].into_iter().chain(starts).find_map(|start| self.by_test.get(start));
        place.map_or(test.to_owned(), |&place| self.functions[place].title.clone())
    }

    /// All that its folder holds now.
    pub fn files(&self) -> Vec<PathBuf> {
        let mut files = Vec::from_iter(
            fs::read_dir(&self.folder).into_iter().flatten().flatten().map(|entry| entry.path()),
        );
        files.sort();
        files
    }
}
