//! Sorts a lab's tests into the groups that its guest loads, one at a time.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::{Result, anyhow};
use regex::Regex;
use serde_json::{Map, Value, json};
use tokio::sync::OnceCell;

use crate::domain::Framework;
use crate::domain::text::{digest, is_marked};
use crate::language::js::print::merge;
use crate::language::js::session::hoist_mocks;
use crate::language::js::{JavaScript, imports};
use crate::language::private::keys::pattern;
use crate::language::{Baseline, Specimen, Witness};

pub struct Plan {
    pub job: Value,
    /// For each file, the specimen that it is. The first ones hold the sources, each in a numbered
    /// group: one file for each set of mocks.
    owners: Vec<Option<usize>>,
    specimens: usize,
    /// The files that people wrote, each with the place of its specimen.
    own: Vec<(usize, PathBuf)>,
    pub has_own_tests: bool,
    /// Changes with any test.
    pub key: String,
    /// By whichever lab comes first.
    pub measured: OnceCell<Measured>,
}

pub struct Measured {
    pub baseline: Baseline,
    /// The plan's job, with what the baseline has measured, so that no later guest repeats that.
    pub job: String,
    /// By case, the number of its file.
    pub files: HashMap<usize, usize>,
    /// Those that pass whole only under their real runner.
    pub slow: Vec<PathBuf>,
}

impl Plan {
    pub async fn of(js: &JavaScript, specimens: &[Specimen]) -> Result<Self> {
        static ENVIRONMENT: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"@(?:vitest|jest)-environment\s+(\S+)"));
        let (package, mut files) = (&js.package, Vec::new());
        let mut sources = BTreeMap::from([(String::new(), Vec::new())]);
        for (place, specimen) in specimens.iter().enumerate() {
            match specimen {
                Specimen::Source(source) => {
                    let (source, mocks) = hoist_mocks(source.clone(), package.style.typescript);
                    sources.entry(mocks).or_default().push((place, source));
                }
                Specimen::File(path) => {
                    files.push((Some(place), path.clone(), package.read(path)?))
                }
            }
        }
        let has_files = !files.is_empty();
        for (number, (mocks, sources)) in sources.iter().enumerate() {
            let (needed, blocks) =
                merge(sources.iter().map(|(_, source)| &**source), package.style.typescript);
            let groups = sources.iter().zip(blocks).map(|((place, _), block)| {
                format!("describe('{place}', () => {{\n{block}\n}});\n")
            });
            let head = format!("{}{mocks}\n", imports::print(&needed, package.style.esm));
            let path = js.candidate_path();
            let name =
                format!("{}{}", "_".repeat(number), path.file_name().unwrap_or_default().display());
            files.insert(
                number,
                (None, path.with_file_name(name), head + &String::from_iter(groups)),
            );
        }
        let key = digest(files.iter().map(|(_, path, source)| format!("{path:?} {source}")));

        let (mut tests, mut groups, mut own) = (Map::new(), Vec::<Value>::new(), Vec::new());
        for (number, (owner, path, source)) in files.iter().enumerate() {
            let is_own =
                owner.is_some() && !is_marked(source) && !path.starts_with(package.suite_folder());
            own.extend(owner.filter(|_| is_own).map(|place| (place, path.clone())));
            let is_module = owner.is_some() && js.loads_tests_as_modules();
            if !is_module {
                match js.unmarked(path, source).await? {
                    Ok(script) => _ = tests.insert(path.display().to_string(), json!(script)),
                    Err(_) if is_own => continue,
                    Err(why) => {
                        return Err(anyhow!(
                            "{}: {why}",
                            package.relative(path).unwrap_or_default()
                        ));
                    }
                }
            }
            let runner = if is_own {
                package.runner
            } else if is_module {
                package.framework()
            } else {
                Framework::Mocha
            };
            let environment = ENVIRONMENT.captures(source).map(|found| found[1].to_owned());
            // Only mocha has one file share the package with the next.
            let is_shared = |group: &&mut Value| {
                runner == Framework::Mocha
                    && group["runner"] == "mocha"
                    && group["isAtHome"] == is_own
            };
            match groups.iter_mut().find(is_shared).and_then(|group| group["files"].as_array_mut()) {
                Some(shared) => shared.push(json!([number, path])),
                None => groups.push(json!({ "files": [[number, path]], "runner": runner.name(), "environment": environment, "isAtHome": is_own })),
            }
        }
        let mut setup = js.setup(true, tests.into());
        (setup["reloads"], setup["own"]) = (true.into(), has_files.into());
        Ok(Self {
            job: json!({ "nonce": "", "setup": setup, "groups": groups }),
            owners: files.into_iter().map(|(owner, ..)| owner).collect(),
            specimens: specimens.len(),
            has_own_tests: !own.is_empty(),
            own,
            key,
            measured: OnceCell::new(),
        })
    }

    /// The one that holds a case. `title` is that of the case's outermost group.
    pub fn specimen(&self, file: usize, title: &str) -> Option<usize> {
        self.owners.get(file)?.or(title.parse().ok()).filter(|&test| test < self.specimens)
    }

    /// The package's files in which fewer cases pass here than under its runner.
    pub fn falling_short(&self, js: &JavaScript, cases: &[Witness]) -> Vec<(usize, PathBuf)> {
        let Some(theirs) = js.own_tests.get().filter(|theirs| theirs.exit.is_some()) else {
            return Vec::new();
        };
        let is_short = |(place, path): &&(usize, PathBuf)| {
            let here = cases.iter().filter(|case| case.test == *place).count();
            theirs.passes.get(path).is_none_or(|&there| here < there)
        };
        self.own.iter().filter(is_short).cloned().collect()
    }
}
