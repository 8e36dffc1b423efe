//! What the packages' own tests and `go vet` say before we add anything.

use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::future::try_join_all;

use super::{Ending, Observed, Own, TEST_LIMITS, Unfit};
use crate::domain::Event;
use crate::domain::text::{clip, count};
use crate::language::go::build::{Beside, Code};
use crate::language::go::package::is_generated;
use crate::language::go::runner::Run;
use crate::language::go::{Go, Package};
use crate::language::{self, Backend, CaseRun, Survey, Unchecked};

/// After this long, the tests that have not started are left for the next run.
const MOST_TIME: Duration = Duration::from_secs(180);

/// Such as `TestA and 2 more tests`.
fn listed(tests: &[&Rc<Observed>]) -> String {
    match tests {
        [] => String::new(),
        [only] => only.name.clone(),
        [first, rest @ ..] => format!("{} and {}", first.name, count(rest.len(), "more test")),
    }
}

impl Go {
    /// They may pass their `share` of the time, since a part of them would give false figures and
    /// tests that are not needed. Their results are kept, so that happens once.
    pub async fn survey_own(&self, share: Duration) -> Result<Survey> {
        self.schedule.test_limit.set((3 * share).clamp(TEST_LIMITS[0], TEST_LIMITS[1]));
        self.schedule.deadline.set(Some(Instant::now() + MOST_TIME.max(share)));
        let tested = self.packages.iter().filter(|package| !package.analysis.own.is_empty());
        // Each compiler takes a core, so they go in turn while the tests before them run.
        let compiling = tokio::sync::Mutex::new(());
        let each = try_join_all(tested.map(async |package| {
            let own = {
                let _turn = compiling.lock().await;
                self.own(package).await?
            };
            self.survey_package(package, own).await
        }));
        let vet = async {
            let _turn = compiling.lock().await;
            self.vet_theirs().await
        };
        let explain = async {
            tokio::time::sleep(share).await;
            (self.progress)(Event::Note(
                "The package's own tests outlast their share of the time; their results are kept for the next run".into(),
            ));
            std::future::pending::<std::convert::Infallible>().await
        };
        let each = async {
            tokio::select! { each = each => each, never = explain => match never {} }
        };
        let (each, vet) = tokio::try_join!(biased; each, vet)?;
        let mut survey = Survey::default();
        for one in each {
            one.coverage.iter().for_each(|own| survey.coverage.get_or_insert_default().add(own));
            survey.tests.extend(one.tests);
            survey.failing.extend(one.failing);
            survey.cases.extend(one.cases);
            survey.troubles.extend(one.troubles);
            survey.troubled.extend(one.troubled);
        }
        survey.failing.extend(vet);
        Ok(survey)
    }

    async fn vet_theirs(&self) -> Result<Option<Unchecked>> {
        let mut overlay = self.toolbox.overlay()?;
        let files = self.packages.iter().flat_map(Package::files);
        files.filter(|file| is_generated(file)).for_each(|file| overlay.hide(file));
        let paths = self.packages.iter().map(|package| package.path.as_str());
        let command = Vec::from_iter(["vet"].into_iter().chain(paths));
        let complaint = self.toolbox.go(&self.selection.root, &command, &overlay).await?.err();
        Ok(complaint.map(|complaint| {
            let lines = complaint.lines().filter(|line| !line.starts_with('#'));
            Unchecked::failed("go vet", clip(&Vec::from_iter(lines).join("\n"), 1000))
        }))
    }

    async fn survey_package(&self, package: &Package, own: &Result<Own, Unfit>) -> Result<Survey> {
        let (mut survey, path) = (Survey::default(), &package.path);
        let failing = |said: &str| {
            Unchecked::failed("go test", format!("in {path}: {}", self.fit_to_report(said)))
        };
        let failure = |title: &str, said: &str| {
            let file =
                package.analysis.own.iter().find(|file| file.tests.iter().any(|one| one == title));
            let file = package.folder.join(file.map_or("", |file| &file.name));
            let (file, ending) = (
                self.relative(&file).unwrap_or_default(),
                language::Ending::Failed(self.reason(said)),
            );
            CaseRun { file, title: title.to_owned(), ending }
        };
        let own = match own {
            Ok(own) => own,
            Err(unfit) => {
                let why = match unfit {
                    Unfit::Failing(said) => {
                        survey.failing.push(failing(said));
                        survey.cases.push(failure("", said));
                        "they fail before any of them runs"
                    }
                    Unfit::Refused(why) => why,
                };
                survey.troubles.push(format!("the tests of {path} do not count: {why}"));
                survey.troubled.push(path.clone());
                return Ok(survey);
            }
        };
        let names = package.own_tests();
        let all = self.observe(package, own, &names).await?;
        let coverage = package.coverage(all.iter().flat_map(|one| one.tally.hits()));
        survey.coverage = (coverage.reached() > 0).then_some(coverage);
        let files = package.analysis.own.iter().filter(|file| !file.tests.is_empty());
        survey.tests = files.map(|file| package.folder.join(&file.name)).collect();

        let those = |is_meant: fn(&Ending) -> bool| {
            Vec::from_iter(all.iter().filter(|one| is_meant(&one.ending)))
        };
        let mut left_out = |tests: &[&Rc<Observed>], why: &str| {
            survey.troubles.extend(
                (!tests.is_empty())
                    .then(|| format!("in {path}, {} can kill no mutant: {why}", listed(tests))),
            );
        };
        let refused = those(|ending| matches!(ending, Ending::Refused(_)));
        if let Some(Ending::Refused(why)) = refused.first().map(|one| &one.ending) {
            left_out(&refused, &format!("in the sandbox, {why}; see the --allow flags"));
        }
        let stopped = those(|ending| *ending == Ending::Stopped);
        let seconds = stopped.first().map_or(0.0, |one| one.seconds);
        left_out(&stopped, &format!("it was stopped after {seconds:.0} s"));
        let failed = those(|ending| matches!(ending, Ending::Failed(_)));
        if !failed.is_empty() {
            match self.complaint_of_plain(package, own, &all).await? {
                Some(said) => {
                    survey.failing.push(failing(&said));
                    survey.cases.extend(failed.iter().filter_map(|one| match &one.ending {
                        Ending::Failed(said) => Some(failure(&one.name, said)),
                        _ => None,
                    }));
                }
                None => left_out(&failed, "it fails when the code is counted"),
            }
        }
        survey.troubles.extend((all.len() < names.len()).then(|| {
            format!(
                "no time was left for {} of {path}, so the figures are too low; the next run goes on with them",
                count(names.len() - all.len(), "test")
            )
        }));
        Ok(survey)
    }

    /// What `go test` says of the tests that have failed, with the code as it is. One that counts
    /// allocations, say, may fail only by our doing.
    pub(super) async fn complaint_of_plain(
        &self,
        package: &Package,
        own: &Own,
        observed: &[Rc<Observed>],
    ) -> Result<Option<String>> {
        let is_run = |one: &&Rc<Observed>| match one.ending {
            Ending::Failed(_) => true,
            Ending::Passed => !one.is_slow(),
            _ => false,
        };
        let tests = Vec::from_iter(observed.iter().filter(is_run));
        let run = Run::of(tests.iter().map(|one| one.name.as_str()), TEST_LIMITS[1]);
        let key = format!("plain {}", run.flags.concat());
        if let Some(known) = own.memory.get(&key) {
            return Ok(known);
        }
        let complaint = match self.compile(package, Code::Plain, Beside::Tests, &[], true).await? {
            Ok(binary) => {
                let (ran, _) = self.run_anywhere(&binary, &run).await?;
                (!ran.is_ok()).then(|| ran.complaint())
            }
            Err(why) => Some(why),
        };
        if tests.iter().any(|one| one.is_slow()) {
            own.memory.keep(&key, &complaint);
        }
        Ok(complaint)
    }
}
