//! Gives tests their verdicts.

use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use serde_json::json;

use super::build::{Build, TestCase};
use super::guest::{End, Pin, Process, Reply, Silence, last_words};
use super::{Go, Package};
use crate::domain::text::{clip, decode, is_marked};
use crate::domain::{Case, Failure, FailureKind, Outcome, Verdict};
use crate::language::Validator;
use crate::language::hidden::{Sight, Variables, Variant};
use crate::sandbox::Report;

/// How long one case may block, and how many blocks it may run.
pub const CASE_LIMIT: Duration = Duration::from_secs(5);
pub const FUEL: u64 = 100_000_000;

/// The order of a map with two entries changes one time in eight.
const REPEATS: u32 = 40;

/// A case's result, and what its guest said.
type Judged = (Case, Reply);

pub fn uncompiled(why: &str) -> Outcome {
    Outcome::refused(FailureKind::Error, format!("it does not compile: {why}"))
}

/// A file has the verdict of its worst case.
pub fn conclude(cases: Vec<Case>) -> Outcome {
    let Some(worst) = cases.iter().rev().max_by_key(|case| (case.verdict, case.failure.is_some()))
    else {
        return Outcome::refused(FailureKind::Empty, "it has no test function");
    };
    let mut outcome = Outcome {
        verdict: worst.verdict,
        failure: worst.failure.clone(),
        runs: 1,
        ..Outcome::default()
    };
    cases.iter().for_each(|case| outcome.coverage.add(&case.coverage));
    Outcome { cases, ..outcome }
}

/// What a test reported, without the runner's headings and its places.
pub fn reported(output: &str) -> String {
    let lines = output.lines().map(str::trim).filter(|line| !line.starts_with("--- FAIL"));
    let lines = lines.map(|line| {
        let after =
            line.split_once(".go:").and_then(|(file, rest)| Some((file, rest.split_once(": ")?.1)));
        after.filter(|(file, _)| !file.contains(' ')).map_or(line, |(_, message)| message)
    });
    let text = Vec::from_iter(lines).join("\n");
    if text.trim().is_empty() {
        "it failed, with no message".to_owned()
    } else {
        clip(text.trim(), 1000)
    }
}

/// What the sandbox has against a test.
fn hazard(report: &Report) -> Option<(Verdict, FailureKind, String)> {
    let denied = report.denied.as_ref().map(|what| {
        (Verdict::Failed, FailureKind::Denied, format!("it tried to {what}, which tests may not"))
    });
    let stray = report.stray_write.as_ref().map(|path| {
        (
            Verdict::Passed,
            FailureKind::Hazard,
            format!("it writes to {}; use t.TempDir()", path.display()),
        )
    });
    denied.or(stray)
}

/// Of the cases that one process ran.
fn sight<'a>(
    loading: &Reply,
    replies: impl Iterator<Item = &'a Reply> + Clone,
    report: Report,
) -> Sight {
    let mut variables =
        Variables { loading: loading.variables.running.clone(), ..Variables::default() };
    // A package that it imports may load before anything watches.
    variables.loading.insert("*".to_owned());
    variables.loading.extend(loading.variables.saved.clone());
    for Variables { running, saved, changed, .. } in
        replies.clone().map(|reply| reply.variables.clone())
    {
        variables.running.extend(running);
        variables.saved.extend(saved);
        variables.changed.extend(changed);
    }
    let path = |reply: &Reply| {
        (reply.end == End::Well).then(|| reply.hits().map(|(counter, _)| counter.into()).collect())
    };
    Sight {
        loaded: true,
        has_ended: true,
        paths: replies.map(path).collect(),
        variables,
        report,
        ..Sight::default()
    }
}

fn request(test: &TestCase, source: &str, repeats: u32, shared: bool) -> serde_json::Value {
    let still = source.contains("time.Now");
    json!({ "case": test.number, "mutant": -1, "fuel": FUEL, "repeats": repeats, "still": still, "shared": shared })
}

fn judge(package: &Package, test: &TestCase, loading: &Reply, reply: &Reply) -> Case {
    let titles = vec![package.group(&test.name), test.name.clone()];
    let coverage = package.coverage(loading.hits().chain(reply.hits()));
    let mut case = Case { titles, verdict: Verdict::Passed, failure: None, coverage };
    let message = reported(&reply.message);
    match reply.end {
        End::Well if !test.can_fail => {
            case.reject(Verdict::Trivial, None, "it cannot fail, since it checks nothing")
        }
        End::Well if reply.hits().next().is_none() => {
            case.reject(Verdict::Trivial, None, "it runs none of the package's code")
        }
        End::Well => {}
        End::Skipped => case.reject(Verdict::Pending, None, "it is skipped"),
        End::Flaky => case.reject(
            Verdict::Flaky,
            None,
            format!("it passes once, but not again or on another day: {message}"),
        ),
        End::Endless => case.reject(Verdict::Timeout, None, message),
        _ if message.contains("panic: ") => {
            case.reject(Verdict::Failed, Some(FailureKind::Error), message)
        }
        _ => case.reject(Verdict::Failed, Some(FailureKind::Assertion), message),
    }
    case
}

impl Go {
    /// Runs cases in one process. Gives those that it got through, the last with any fault that
    /// ended it, and whether the sandbox saw nothing amiss. Those that are `shared` have passed
    /// alone, so they now run as if on another machine.
    async fn run_cases(
        &self,
        build: &Build,
        tests: &[(&TestCase, &str)],
        shared: bool,
    ) -> Result<(Vec<Judged>, bool)> {
        let package = &self.packages[build.binary.package];
        let (mut judged, blank) = (Vec::<Judged>::new(), Reply::default());
        let unrun = |test, verdict, kind, message: String| {
            let mut case = judge(package, test, &blank, &blank);
            case.reject(verdict, kind, message);
            (case, Reply::default())
        };
        let mut process: Process = match self.start(&build.binary, shared).await? {
            Ok(process) => process,
            Err(why) => {
                let all = tests.iter().map(|(test, _)| {
                    unrun(test, Verdict::Failed, Some(FailureKind::Error), why.clone())
                });
                return Ok((all.collect(), true));
            }
        };
        for (test, source) in tests {
            process.send(&request(test, source, if shared { 0 } else { REPEATS }, shared)).await;
            match process.hear(2 * CASE_LIMIT).await {
                Ok(reply) => judged.push((judge(package, test, &process.loading, &reply), reply)),
                Err(silence) => {
                    let report = process.stop(silence).await?;
                    let kind = Some(if report.breach.is_some() {
                        FailureKind::Limit
                    } else {
                        FailureKind::Error
                    });
                    let message = format!("it {}", last_words(&report));
                    judged.push(match silence {
                        Silence::Blocked => unrun(test, Verdict::Timeout, None, message),
                        Silence::Ended => unrun(test, Verdict::Failed, kind, message),
                    });
                    return Ok((judged, false));
                }
            }
        }
        if shared {
            return Ok((judged, true));
        }
        let loading = process.loading.clone();
        let mut first = sight(
            &loading,
            judged.iter().map(|(_, reply)| reply),
            process.stop(Silence::Blocked).await?,
        );
        let (hidden, text) =
            (self.hidden(package), String::from_iter(tests.iter().map(|(_, source)| *source)));
        let reaches =
            hidden.in_run(&text, &first.variables, &first.report).or_else(|| hidden.in_text(&text));
        let hazard = hazard(&first.report)
            .or(reaches.map(|why| (Verdict::Passed, FailureKind::Hazard, why)));
        if let (Some((verdict, kind, message)), [(case, _)]) = (&hazard, &mut judged[..])
            && *verdict >= case.verdict
        {
            case.reject(*verdict, Some(*kind), message);
        }
        if hazard.is_some() {
            return Ok((judged, false));
        }
        for (path, (case, _)) in first.paths.iter_mut().zip(&judged) {
            path.take_if(|_| case.failure.is_some());
        }
        let vary = async |variant: &Variant| self.run_as(build, tests, variant).await;
        first.loading = package.coverage(loading.hits());
        let own = |case: usize| package.coverage(judged[case].1.hits());
        let refusals = hidden.vary(&text, &first, false, own, vary).await?;
        let is_clean = refusals.iter().all(Option::is_none);
        for ((case, _), refusal) in judged.iter_mut().zip(refusals) {
            if let Some(why) = refusal.filter(|_| case.failure.is_none()) {
                case.reject(Verdict::Passed, Some(FailureKind::Hazard), why);
            }
        }
        Ok((judged, is_clean))
    }

    /// Runs cases once, on what might be the user's machine.
    async fn run_as(
        &self,
        build: &Build,
        tests: &[(&TestCase, &str)],
        variant: &Variant,
    ) -> Result<Sight> {
        let Ok(mut process) = self.start_as(&build.binary, false, variant).await? else {
            return Ok(Sight::default());
        };
        let mut replies = Vec::new();
        for (test, source) in tests {
            process.send(&request(test, source, 0, false)).await;
            let Ok(reply) = process.hear(2 * CASE_LIMIT).await else { break };
            replies.push(reply);
        }
        let loading = process.loading.clone();
        let report = process.stop(Silence::Blocked).await?;
        let has_ended = replies.len() == tests.len() || report.exit.is_some();
        Ok(Sight { has_ended, ..sight(&loading, replies.iter(), report) })
    }

    /// Each case of a file in a process of its own.
    async fn run_file(&self, build: &Build, source: &str) -> Result<(Outcome, Vec<Pin>)> {
        let (mut cases, mut pins) = (Vec::new(), Vec::new());
        for test in &build.cases[source] {
            for (case, reply) in self.run_cases(build, &[(test, source)], false).await?.0 {
                cases.push(case);
                pins.extend(reply.pins);
            }
        }
        Ok((conclude(cases), pins))
    }

    pub(super) async fn validate_alone(&self, source: &str) -> Result<(Outcome, Vec<Pin>)> {
        match self.built(source).await? {
            Ok(build) => self.run_file(&build, source).await,
            Err(why) => Ok((uncompiled(&why), Vec::new())),
        }
    }

    /// The package that a file is in, or else the one that it names.
    pub(super) fn read_test(&self, file: &Path) -> Result<(&Package, String)> {
        let text = decode(&fs::read(file)?).replace("\r\n", "\n");
        let clause =
            text.lines().find_map(|line| line.strip_prefix("package ")?.split_whitespace().next());
        let named = self.packages.iter().find(|one| {
            clause.is_some_and(|name| name.trim_end_matches("_test") == one.analysis.name)
        });
        Ok((self.package_at(&file.canonicalize()?).or(named).unwrap_or(&self.packages[0]), text))
    }

    pub(super) async fn build_file(&self, file: &Path) -> Result<(String, Result<Build, String>)> {
        let (package, text) = self.read_test(file)?;
        let build = self.build_as_on_disk(package, &[&text]).await?;
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        Ok((
            text,
            build.map_err(|why| {
                why.replace("./testwright1_test.go", &name).replace("testwright1_test.go", &name)
            }),
        ))
    }

    /// The files of each package, by their text.
    pub(super) fn by_package<'a>(
        &self,
        files: &'a [(PathBuf, String)],
    ) -> impl Iterator<Item = (&Package, Vec<&'a (PathBuf, String)>)> {
        let all = self.packages.iter().map(|package| {
            (
                package,
                Vec::from_iter(
                    files.iter().filter(|(path, _)| path.parent() == Some(&package.folder)),
                ),
            )
        });
        all.filter(|(_, own)| !own.is_empty())
    }

    /// Of the units in a file that a name such as `TestParse/fails_for_x` may stand for.
    pub(super) fn titles_of(&self, package: &Package, text: &str, failed: &str) -> Vec<String> {
        let (function, subtest) = failed.split_once('/').unwrap_or((failed, ""));
        let mut units = self.units(package, text);
        units.retain(|unit| unit.function == function);
        let is_meant = |title: &str| {
            subtest
                .strip_prefix(&title.replace(' ', "_"))
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(['#', '/']))
        };
        if units.iter().any(|unit| is_meant(&unit.title)) {
            units.retain(|unit| is_meant(&unit.title));
        }
        units.iter().map(|unit| format!("{} {}", package.group(function), unit.title)).collect()
    }
}

#[async_trait(?Send)]
impl Validator for Go {
    /// For tests of one case each. They share a process, unless something goes wrong in it.
    async fn validate_batch(&self, sources: &[&str]) -> Result<Vec<Outcome>> {
        let (mut built, mut outcomes) = (Vec::new(), Vec::new());
        for source in sources {
            built.push((*source, self.built(source).await?));
        }
        for part in built.chunk_by(|(_, one), (_, next)| matches!((one, next), (Ok(one), Ok(next)) if Rc::ptr_eq(one, next))) {
            let build = match &part[0].1 {
                Ok(build) => build,
                Err(why) => {
                    outcomes.push(uncompiled(why));
                    continue;
                }
            };
            let tests = part.iter().flat_map(|(source, _)| build.cases[*source].iter().map(|test| (test, *source)));
            let (judged, is_clean) = self.run_cases(build, &Vec::from_iter(tests), false).await?;
            if is_clean && judged.len() == part.len() {
                outcomes.extend(judged.into_iter().map(|(case, _)| conclude(vec![case])));
                continue;
            }
            for (source, _) in part {
                outcomes.push(self.run_file(build, source).await?.0);
            }
        }
        Ok(outcomes)
    }

    async fn validate_file(&self, file: &Path) -> Result<Outcome> {
        if let Some((package, own)) = self.own_file(file) {
            return self.validate_own(package, own).await;
        } else if self.is_ignored(&file.canonicalize()?) {
            let message = "it is not built with these tags, or on this platform".to_owned();
            let failure = Some(Failure { kind: None, message });
            return Ok(Outcome { verdict: Verdict::Pending, failure, ..Outcome::default() });
        }
        let (text, build) = self.build_file(file).await?;
        let outcome = match build {
            Ok(build) => self.run_file(&build, &text).await?.0,
            Err(why) => uncompiled(&why),
        };
        // A guest has no testdata, runs no examples, and keeps tests apart, all of which people rely on.
        let is_denied = outcome.failure.iter().any(|one| one.kind == Some(FailureKind::Denied));
        if outcome.verdict == Verdict::Failed && !is_denied && !is_marked(&text) {
            let stock = self.validate_stock(file).await?;
            if stock.verdict == Verdict::Passed {
                return Ok(stock);
            }
        }
        Ok(outcome)
    }

    async fn validate_stock(&self, file: &Path) -> Result<Outcome> {
        self.validate_with_go_test(file).await
    }

    /// Nothing puts the package's variables back between these, as nothing does under `go test`.
    async fn validate_together(&self, files: &[(PathBuf, String)], order: u32) -> Result<Outcome> {
        let mut cases = Vec::new();
        for (package, files) in self.by_package(files) {
            let texts = Vec::from_iter(files.iter().map(|(_, text)| text.as_str()));
            let build = match self.built_together(package, &texts).await? {
                Ok(build) => build,
                Err(why) => return Ok(uncompiled(&why)),
            };
            let mut tests = Vec::from_iter(
                texts.iter().flat_map(|text| build.cases[*text].iter().map(|test| (test, *text))),
            );
            match order {
                0 => {}
                1 => tests.reverse(),
                seed => fastrand::Rng::with_seed(seed.into()).shuffle(&mut tests),
            }
            for ((case, reply), (test, text)) in
                self.run_cases(&build, &tests, true).await?.0.into_iter().zip(&tests)
            {
                if case.verdict < Verdict::Timeout {
                    cases.push(case);
                    continue;
                }
                let titles =
                    self.titles_of(package, text, reply.failed.first().unwrap_or(&test.name));
                cases.extend(
                    titles.into_iter().map(|title| Case { titles: vec![title], ..case.clone() }),
                );
            }
        }
        Ok(conclude(cases))
    }

    fn checking(&self) -> Duration {
        Duration::from_millis(24)
    }
}
