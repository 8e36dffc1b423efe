//! Runs tests and `go vet` as the user would, confined.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use walkdir::WalkDir;

use super::build::{Binary, Contents};
use super::guest::last_words;
use super::package::is_generated;
use super::{Go, Package};
use crate::domain::text::{clip, shell_word};
use crate::domain::{Coverage, Failure, FailureKind, Outcome, Problem, Verdict};
use crate::language::private::StandIn;
use crate::language::{Checker, Rehearsal, Survey, Unchecked};
use crate::sandbox::Report;

const REHEARSAL_LIMIT: Duration = Duration::from_secs(120);

/// A command's build cache is its own, so it starts by compiling the standard library.
const SHELL_LIMIT: Duration = Duration::from_secs(600);

/// The file and the line that each remark of `go vet` is about, and what it says.
fn remarks(complaint: &str) -> impl Iterator<Item = (&str, u32, &str)> {
    complaint.lines().filter_map(|line| {
        let (file, rest) = line.trim_start_matches("vet: ").split_once(".go:")?;
        let (place, message) = rest.split_once(": ")?;
        Some((file.trim_start_matches("./"), place.split(':').next()?.parse().ok()?, message))
    })
}

/// The names of the tests and subtests that a test binary has said to fail.
fn failures(report: &Report) -> Vec<&str> {
    let lines = report.output.lines();
    lines.filter_map(|line| line.trim().strip_prefix("--- FAIL: ")?.split(' ').next()).collect()
}

fn named<'a>(files: &[&'a (PathBuf, String)]) -> Vec<(String, &'a str)> {
    let name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    files.iter().map(|(path, text)| (name(path), text.as_str())).collect()
}

impl Go {
    pub fn test_command(&self) -> String {
        let tags = Some(self.toolbox.tags.join(",")).filter(|tags| !tags.is_empty());
        let tags = tags.map(|tags| format!("-tags {} ", shell_word(&tags))).unwrap_or_default();
        format!("go test {tags}{}", shell_word(&self.selection.pattern()))
    }

    /// In the package's folder, which it may only read. Gives its counters too, if it has any.
    async fn run_binary(
        &self,
        binary: &Binary,
        flags: &[&str],
        limit: Duration,
    ) -> Result<(Report, Coverage)> {
        let (package, folder) = (&self.packages[binary.package], self.toolbox.overlay()?);
        let (tally, path) = (folder.path("tally"), binary.path().display().to_string());
        let handle = fs::File::create_new(&tally)?;
        let policy = self.toolbox.tool_policy(&folder.path(""));
        let mut policy =
            self.policy_for(binary, self.toolbox.private.for_runner(&policy, StandIn::Close));
        policy.env.insert("TESTWRIGHT_TALLY".to_owned(), tally.display().to_string());
        let words = [&[path.as_str()], flags].concat();
        let report =
            self.toolbox.run(&policy, &package.folder, r#"exec "$@""#, &words, limit).await?;
        // Through the handle, since the tests could have put a link in the file's place.
        let mut bytes = vec![0; 4 * package.counters() as usize];
        let _ = std::io::Read::read_exact(&mut &handle, &mut bytes);
        let counts = bytes.as_chunks().0.iter().map(|count| u32::from_ne_bytes(*count));
        Ok((report, package.coverage((0..).zip(counts))))
    }

    pub async fn survey(&self, limit: Duration) -> Result<Survey> {
        let (began, mut survey) =
            (Instant::now(), Survey { reaches_suite: true, ..Survey::default() });
        for package in self.packages.iter().filter(|package| !package.own_tests.is_empty()) {
            let left = limit.saturating_sub(began.elapsed()).max(Duration::from_secs(1));
            let trouble = match self
                .compile(package, Contents::CountedWithOwnTests, &[], false)
                .await?
            {
                Ok(binary) => {
                    let (report, coverage) = self.run_binary(&binary, &[], left).await?;
                    if coverage.reached() > 0 {
                        survey.coverage.get_or_insert_default().add(&coverage);
                    }
                    match (report.exit, failures(&report).first()) {
                        (Some(0), _) => continue,
                        (None, _) => {
                            "were stopped, so only part of their coverage counts".to_owned()
                        }
                        (_, first) => format!(
                            "fail in the sandbox{}; what they reach counts all the same",
                            first.map(|name| format!(", as {name} does")).unwrap_or_default()
                        ),
                    }
                }
                Err(why) => format!("do not compile, so they do not count: {}", clip(&why, 300)),
            };
            survey.troubles.push(format!("the tests of {} {trouble}", package.path));
            survey.troubled.push(package.path.clone());
        }
        Ok(survey)
    }

    pub async fn rehearse(
        &self,
        files: &[(PathBuf, String)],
        survey: &Survey,
    ) -> Result<Rehearsal> {
        let (mut failed, mut doubts) = (Vec::new(), Vec::new());
        for (package, files) in self.by_package(files) {
            // Beside tests that are in trouble themselves, a failure would say nothing of ours.
            let contents = if survey.troubled.contains(&package.path) {
                Contents::Plain
            } else {
                Contents::PlainWithOwnTests
            };
            match self.rehearse_package(package, contents, &named(&files)).await? {
                Rehearsal::Passed => {}
                Rehearsal::Failed(titles) => failed.extend(titles),
                Rehearsal::Unchecked(doubt) => doubts.push(Unchecked {
                    reason: format!("in {}, {}", package.path, doubt.reason),
                    ..doubt
                }),
            }
        }
        let doubt = doubts.into_iter().reduce(|all, next| Unchecked {
            reason: format!("{}; {}", all.reason, next.reason),

            ..all
        });
        Ok(if failed.is_empty() {
            doubt.map_or(Rehearsal::Passed, Rehearsal::Unchecked)
        } else {
            Rehearsal::Failed(failed)
        })
    }

    async fn rehearse_package(
        &self,
        package: &Package,
        contents: Contents,
        files: &[(String, &str)],
    ) -> Result<Rehearsal> {
        let overlay = self.overlay(package, contents, files)?;
        let (vetted, binary) = tokio::join!(
            self.toolbox.go(&package.folder, &["vet", "."], &overlay),
            self.compile(package, contents, files, false)
        );
        let impossible = |check, why| Ok(Rehearsal::Unchecked(Unchecked::failed(check, why)));
        let (mut titles, complaint) = (Vec::new(), vetted?.err());
        for (file, line, _) in remarks(complaint.as_deref().unwrap_or_default()) {
            let Some((_, text)) = files.iter().find(|(name, _)| {
                Path::new(name).file_stem() == Path::new(&format!("{file}.go")).file_stem()
            }) else {
                continue;
            };
            let units = self.units(package, text);
            let before = units.iter().rfind(|unit| unit.lines[0] <= line).or(units.first());
            // A remark outside any row is about the whole table.
            let guilty = units.iter().filter(|unit| {
                before.is_some_and(|before| {
                    unit.function == before.function
                        && (unit.lines == before.lines || before.lines[1] < line)
                })
            });
            titles.extend(
                guilty.map(|unit| format!("{} {}", package.group(&unit.function), unit.title)),
            );
        }
        let binary = match binary? {
            _ if !titles.is_empty() => return Ok(Rehearsal::Failed(titles)),
            Ok(binary) => binary,
            Err(why) => return impossible("go test", why),
        };
        let names = files
            .iter()
            .flat_map(|(_, text)| text.lines())
            .filter_map(|line| line.strip_prefix("func Test")?.split('(').next());
        let ours = format!("-test.run=^Test({})$", Vec::from_iter(names).join("|"));
        // The package's own tests may change what ours depend on, and need not bear running twice.
        let with_own = (contents == Contents::PlainWithOwnTests && !package.own_tests.is_empty())
            .then_some(&["-test.count=1"][..]);
        for flags in
            [&[ours.as_str(), "-test.count=5", "-test.shuffle=1"][..]].into_iter().chain(with_own)
        {
            let (report, _) = self.run_binary(&binary, flags, REHEARSAL_LIMIT).await?;
            let failed = failures(&report);
            let innermost = failed
                .iter()
                .filter(|name| !failed.iter().any(|other| other.starts_with(&format!("{name}/"))));
            titles.extend(innermost.flat_map(|name| {
                files.iter().flat_map(|(_, text)| self.titles_of(package, text, name))
            }));
            if !titles.is_empty() {
                // A test fails once in each round.
                let mut seen = HashSet::new();
                titles.retain(|title| seen.insert(title.clone()));
                return Ok(Rehearsal::Failed(titles));
            } else if let Some(stopped) = Unchecked::stopped("go test", &report) {
                return Ok(Rehearsal::Unchecked(stopped));
            } else if report.exit != Some(0) {
                let why = failed.first().map_or(format!("it {}", last_words(&report)), |name| {
                    format!("{name} fails beside it")
                });
                return impossible("go test", why);
            }
        }
        match complaint.filter(|complaint| remarks(complaint).next().is_none()) {
            Some(complaint) => {
                impossible("go vet", format!("it ends with: {}", clip(&complaint, 300)))
            }
            None => Ok(Rehearsal::Passed),
        }
    }

    /// As `go test` runs it, with nothing of ours but the counters.
    pub async fn validate_stock(&self, file: &Path) -> Result<Outcome> {
        let (package, text) = self.read_test(file)?;
        let binary = match self
            .compile(package, Contents::Counted, &[("stock_test.go".to_owned(), &text)], false)
            .await?
        {
            Ok(binary) => binary,
            Err(why) => {
                return Ok(Outcome::refused(
                    FailureKind::Error,
                    format!("it does not compile: {why}"),
                ));
            }
        };
        let (report, coverage) = self.run_binary(&binary, &[], REHEARSAL_LIMIT).await?;
        let verdict = report.exit.map_or(Verdict::Timeout, |code| {
            if code == 0 { Verdict::Passed } else { Verdict::Failed }
        });
        let failure = (verdict != Verdict::Passed)
            .then(|| Failure { kind: None, message: clip(report.output.trim(), 1000) });
        Ok(Outcome { verdict, failure, coverage, runs: 1, ..Outcome::default() })
    }

    /// In a copy of the module. What runs there must not reach the build cache that others trust.
    pub async fn shell(&self, command: &str) -> Result<Report> {
        let (folder, module) = (self.toolbox.overlay()?, &self.selection.module);
        let copy =
            |path: &Path| folder.path("module").join(path.strip_prefix(module).unwrap_or(path));
        let entries = WalkDir::new(module)
            .into_iter()
            .filter_entry(|entry| self.toolbox.policy.readable(entry.path()));
        for entry in entries.flatten() {
            if entry.file_type().is_dir() {
                fs::create_dir_all(copy(entry.path()))?;
            } else if entry.file_type().is_file() && fs::File::open(entry.path()).is_ok() {
                fs::copy(entry.path(), copy(entry.path()))?;
            }
        }
        let mut policy = self.toolbox.tool_policy(&folder.path(""));
        policy.env.insert("GOCACHE".to_owned(), folder.path("cache").display().to_string());
        self.toolbox.run(&policy, &copy(&self.selection.root), command, &[], SHELL_LIMIT).await
    }

    /// Ends as the first package to fail does.
    pub async fn run_suite(&self) -> Result<Report> {
        let read = |file: PathBuf| Ok((file.clone(), self.read_test(&file)?.1));
        let files = self
            .suite_files()
            .into_iter()
            .filter(|file| is_generated(file))
            .map(read)
            .collect::<Result<Vec<_>>>()?;
        let mut report = Report {
            exit: Some(1),
            output: "there is no generated suite".to_owned(),
            ..Report::default()
        };
        for (package, files) in self.by_package(&files) {
            report = match self.compile(package, Contents::Plain, &named(&files), false).await? {
                Ok(binary) => self.run_binary(&binary, &[], REHEARSAL_LIMIT).await?.0,
                Err(output) => Report { exit: Some(1), output, ..Report::default() },
            };
            if report.exit != Some(0) {
                break;
            }
        }
        Ok(report)
    }

    /// Each without its line, which any edit may move.
    pub async fn diagnostics(&self, checker: Checker) -> Result<Vec<String>> {
        ensure!(
            checker == Checker::GoVet,
            Problem::input("tsc and eslint do not check Go", "use go-vet")
        );
        let command = ["vet", &self.selection.pattern()];
        let Err(complaint) =
            self.toolbox.go(&self.selection.root, &command, &self.toolbox.overlay()?).await?
        else {
            return Ok(Vec::new());
        };
        let all = Vec::from_iter(
            remarks(&complaint).map(|(file, _, message)| format!("{file}.go: {message}")),
        );
        ensure!(!all.is_empty(), "go vet failed: {complaint}");
        Ok(all)
    }
}
