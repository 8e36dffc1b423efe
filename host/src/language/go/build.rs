//! Compiles test binaries. A build costs far more than a run, so each holds all the tests that it can.

use std::collections::{HashMap, VecDeque};
use std::path::PathBuf;
use std::rc::Rc;

use anyhow::Result;
use serde::Deserialize;
use serde_json::json;

use super::place::Place;
use super::toolbox::Overlay;
use super::{Go, Package};
use crate::domain::text::clip;
use crate::language::private::StandIn;

/// So many binaries stay on disk.
const MOST_BUILDS: usize = 32;

/// The counters and mutants need generics, whatever the module's own version of Go.
const LEAST_LANGUAGE: (u32, &str) = (21, "-lang=go1.21");

pub struct Binary {
    pub package: usize,
    pub overlay: Overlay,
    /// Where a guest in it starts.
    pub place: Place,
}

/// A binary whose guest runs test functions.
pub struct Build {
    pub binary: Binary,
    /// By the text of their file.
    pub cases: HashMap<String, Vec<TestCase>>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TestCase {
    #[serde(skip)]
    pub number: usize,
    pub name: String,
    pub can_fail: bool,
}

#[derive(Deserialize)]
struct Harnessed {
    /// Up to the end of its imports, and from there on.
    head: String,
    rest: String,
    cases: Vec<TestCase>,
}

#[derive(Default)]
pub struct Shelf {
    /// Tests that are to join the next build of their package.
    expected: Vec<String>,
    builds: VecDeque<Rc<Build>>,
    /// By package.
    suites: HashMap<usize, Rc<Build>>,
}

/// The package's code, as a build has it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Code {
    /// With counters and mutants in it.
    Counted,
    Plain,
}

/// What a build has of the test files that people wrote.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Beside {
    Nothing,
    /// Their `TestMain` and their helpers, but no test.
    Support,
    Tests,
}

impl Binary {
    pub fn path(&self) -> PathBuf {
        self.overlay.path("test")
    }
}

impl Shelf {
    fn find(&self, source: &str) -> Option<Rc<Build>> {
        self.builds.iter().rev().find(|build| build.cases.contains_key(source)).cloned()
    }

    /// Many small builds would need as many processes, where one could hold them all.
    pub fn forget_small(&mut self) {
        let is_large = |build: &Rc<Build>| build.cases.len() > 16;
        if self.builds.iter().filter(|build| !is_large(build)).count() > 4 {
            self.builds.retain(is_large);
        }
    }
}

impl Go {
    pub fn expect<'a>(&self, sources: impl Iterator<Item = &'a str>) {
        self.builds.borrow_mut().expected.extend(sources.map(str::to_owned));
    }

    /// `files` are added, by name.
    pub(super) fn overlay(
        &self,
        package: &Package,
        code: Code,
        beside: Beside,
        files: &[(String, &str)],
    ) -> Result<Overlay> {
        let is_counted = code == Code::Counted;
        let mut overlay = if is_counted {
            self.toolbox.overlay_with_runtime()?
        } else {
            self.toolbox.overlay()?
        };
        // What is built as the user would build it shows whether a test depends on a stand-in.
        overlay.stand_in =
            if is_counted && beside != Beside::Tests { StandIn::Blank } else { StandIn::Close };
        for file in
            package.files().into_iter().filter(|file| file.to_string_lossy().ends_with("_test.go"))
        {
            match (package.analysis.own.iter().find(|own| file.ends_with(&own.name)), beside) {
                (Some(_), Beside::Tests) => {}
                (Some(own), Beside::Support) => overlay.put(file, &own.support)?,
                _ => overlay.hide(file),
            }
        }
        for file in package.analysis.files.iter().filter(|_| is_counted) {
            overlay.put(package.folder.join(&file.name), &file.text)?;
        }
        for (name, text) in files {
            overlay.put(package.folder.join(name), text)?;
        }
        Ok(overlay)
    }

    /// Without `optimise`, it compiles in about half the time.
    pub(super) async fn compile(
        &self,
        package: &Package,
        code: Code,
        beside: Beside,
        files: &[(String, &str)],
        optimise: bool,
    ) -> Result<Result<Binary, String>> {
        let overlay = self.overlay(package, code, beside, files)?;
        let minor = self.toolbox.language.split('.').nth(1).and_then(|minor| minor.parse().ok());
        let is_old =
            minor.is_some_and(|minor: u32| minor < LEAST_LANGUAGE.0) && code == Code::Counted;
        let flags = format!(
            "-gcflags=-dwarf=false {} {}",
            if optimise { "" } else { "-N -l" },
            if is_old { LEAST_LANGUAGE.1 } else { "" }
        );
        let binary = Binary { package: package.number, overlay, place: Place::Scratch };
        let linking = format!(
            "-ldflags=-s -w -checklinkname=0 -X {0}/trace.counters={1} -X {0}/trace.mutants={2}",
            self.toolbox.runtime(),
            package.counters(),
            package.mutant_count()
        );
        let output = binary.path().display().to_string();
        let command = ["test", "-c", "-vet=off", &linking, flags.trim_end(), "-o", &output, "."];
        let compiled = self.toolbox.go(&package.folder, &command, &binary.overlay).await?;
        Ok(compiled.map(|_| binary).map_err(|complaint| {
            clip(
                &Vec::from_iter(complaint.lines().filter(|line| !line.starts_with('#'))).join("\n"),
                1500,
            )
        }))
    }

    /// Files that stand `apart` do not see each other's names. Those that are `helped` see the
    /// names in the package's own test files.
    pub(super) async fn build(
        &self,
        package: &Package,
        sources: &[&str],
        apart: bool,
        helped: bool,
    ) -> Result<Result<Build, String>> {
        let (mut cases, mut texts, mut count) = (HashMap::new(), Vec::<String>::new(), 0);
        // The time that Go takes grows with the square of the number of files.
        let mut places = HashMap::new();
        for source in sources {
            let request = json!({ "source": source, "first": count, "apart": apart });
            let Harnessed { head, rest, cases: mut own } =
                match self.helper.about(package, "harness", request) {
                    Ok(harnessed) => harnessed,
                    Err(error) => return Ok(Err(format!("{error:#}"))),
                };
            own.iter_mut().zip(count..).for_each(|(case, number)| case.number = number);
            count += own.len().max(1);
            cases.insert((*source).to_owned(), own);
            let place =
                *places.entry((head.clone(), if apart { 0 } else { count })).or_insert(texts.len());
            texts.extend((place == texts.len()).then_some(head));
            texts[place] += &rest;
        }
        let texts = [&package.analysis.registries[1]].into_iter().chain(&texts).enumerate();
        let files = Vec::from_iter(
            texts.map(|(number, text)| (format!("testwright{number}_test.go"), text.as_str())),
        );
        Ok(self
            .compile_guest(package, &files, helped, false)
            .await?
            .map(|binary| Build { binary, cases }))
    }

    /// A file that someone has edited may need what the package's other test files declare.
    pub(super) async fn build_as_on_disk(
        &self,
        package: &Package,
        texts: &[&str],
    ) -> Result<Result<Build, String>> {
        let build = self.build(package, texts, false, false).await?;
        if build.is_ok() || package.analysis.own.is_empty() {
            return Ok(build);
        }
        Ok(self.build(package, texts, false, true).await?.or(build))
    }

    /// The files of a suite, which is run several times over.
    pub(super) async fn built_together(
        &self,
        package: &Package,
        texts: &[&str],
    ) -> Result<Result<Rc<Build>, String>> {
        let known = self.builds.borrow().suites.get(&package.number).cloned();
        let is_same = |build: &Rc<Build>| {
            build.cases.len() == texts.len()
                && texts.iter().all(|text| build.cases.contains_key(*text))
        };
        if let Some(build) = known.filter(is_same) {
            return Ok(Ok(build));
        }
        let build = self.build_as_on_disk(package, texts).await?.map(Rc::new);
        self.builds
            .borrow_mut()
            .suites
            .extend(build.iter().map(|build| (package.number, build.clone())));
        Ok(build)
    }

    /// The build that holds a test, or else what the compiler says of it.
    pub(super) async fn built(&self, source: &str) -> Result<Result<Rc<Build>, String>> {
        let package = self.package_of(source);
        if let Some(build) = self.builds.borrow().find(source) {
            return Ok(Ok(build));
        }
        let _turn = self.building.lock().await;
        let mut others = {
            let mut shelf = self.builds.borrow_mut();
            if let Some(build) = shelf.find(source) {
                return Ok(Ok(build));
            }
            let others = shelf
                .expected
                .extract_if(.., |other| self.package_of(other).number == package.number);
            let mut others = Vec::from_iter(others);
            others.retain(|other| other != source && shelf.find(other).is_none());
            others
        };
        others.sort();
        others.dedup();
        let complaint = |source: &str| {
            self.helper.about::<String>(package, "check", json!({ "source": source }))
        };
        let mut all = Vec::from_iter([source].into_iter().chain(others.iter().map(String::as_str)));
        loop {
            let why = match self.build(package, &all, true, false).await? {
                Ok(build) => {
                    let (build, builds) = (Rc::new(build), &mut self.builds.borrow_mut().builds);
                    builds.push_back(build.clone());
                    builds.drain(
                        ..builds.len().saturating_sub(MOST_BUILDS.max(4 * self.packages.len())),
                    );
                    return Ok(Ok(build));
                }
                Err(why) => why,
            };
            let (own, before) = (complaint(source)?, all.len());
            all.retain(|one| complaint(one).is_ok_and(|said| said.is_empty()));
            if !own.is_empty() || before == 1 {
                self.expect(all.into_iter().filter(|other| *other != source));
                return Ok(Err(if own.is_empty() { why } else { own }));
            } else if all.len() == before {
                // Only the compiler knows which is at fault, so half of them wait.
                self.expect(all.drain(before / 2..));
            }
        }
    }
}
