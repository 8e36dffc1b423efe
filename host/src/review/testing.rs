//! Runs the tests: which fail, and what they miss of the changed lines.

use std::collections::BTreeSet;
use std::time::Instant;

use anyhow::{Result, anyhow};

use super::Failing;
use super::package::Desk;
use crate::domain::text::{count, decode};
use crate::domain::{Lines, Share};
use crate::language::{CaseRun, Ending, Language, Scope, Unchecked, WrittenTest};
use crate::run::{Analysis, Tested, Theirs, uncovered};

/// Tests that take so many times as long as on the base are taken never to end.
const SLOWER: u32 = 10;

/// Of the tests that a file has as it is written, the one that a runner gives this title.
pub fn written<'a>(all: &'a [WrittenTest], title: &str) -> Option<&'a WrittenTest> {
    let is_it = |own: &str| {
        title.strip_suffix(own).is_some_and(|start| start.is_empty() || start.ends_with(' '))
    };
    all.iter()
        .filter(|one| one.title.as_deref().is_some_and(is_it))
        .max_by_key(|one| one.title.as_ref().map(String::len))
}

pub fn failing(language: &Language, file: &str, title: &str, message: &str) -> Failing {
    let path = language.root().join(file);
    let tests = language.tests_in(&path, &decode(&std::fs::read(&path).unwrap_or_default()));
    let line = written(&tests, title).map(|one| one.lines[0]);
    Failing { file: file.into(), line, title: title.into(), message: message.into() }
}

fn failures(tested: &Tested, language: &Language) -> Vec<Failing> {
    let own =
        tested.survey.cases.iter().filter_map(|CaseRun { file, title, ending }| match ending {
            Ending::Failed(message) => Some((file, title, message)),
            _ => None,
        });
    let all = own.chain(tested.regressions.iter().map(|one| (&one.file, &one.title, &one.message)));
    all.map(|(file, title, message)| failing(language, file, title, message)).collect()
}

impl Desk<'_> {
    pub async fn test(&self) -> Result<()> {
        let (language, lines) = (self.language(), self.changes.code_lines(self.language().root()));
        let is_source = |path: &&String| !language.is_of_tests(&language.root().join(path));
        let sources = BTreeSet::from_iter(lines.paths().filter(is_source).cloned());
        language.mutate_only(Some(sources.clone()));
        self.note("Running the tests");
        let names = Vec::from_iter(sources.iter().cloned());
        let running =
            async { tokio::join!(Tested::of(language), language.prepare_mutants(&names)) };
        let (tested, _) = tokio::select! {
            ran = running => ran,
            Some(message) = self.outwait() => {
                self.review.borrow_mut().failing.push(failing(language, "", "", &message));
                return Ok(());
            }
        };
        let (tested, _) = (tested?, self.surveyed.set(()));
        self.detail("the tests have run");
        self.sort_failures(&tested).await;
        match tested.obstacle() {
            Some(_) if !self.review.borrow().failing.is_empty() => {
                self.leave_out("what the tests miss", "none of them passes")
            }
            Some(why) => _ = self.attempt::<()>("the tests", Err(anyhow!(why.clone()))),
            None => {
                tested.survey.troubles.iter().for_each(|why| self.leave_out("the tests", why));
                self.attempt("what the tests miss", self.find_gaps(&tested, lines).await);
                self.detail("the mutants are tried");
                self.attempt("the changes to tests", self.find_weakened(&tested, sources).await);
            }
        }
        Ok(())
    }

    /// Ends once the tests have had far longer than they need on the base, and says so.
    async fn outwait(&self) -> Option<String> {
        let began = Instant::now();
        tokio::time::sleep(self.budget.limit / 2).await;
        let (language, asked) = (self.earlier().await.ok()?.opened.language(), Instant::now());
        let Tested { survey, .. } = Tested::of(language).await.ok()?;
        let usual =
            Some(asked.elapsed().max(survey.time)).filter(|_| survey.troubles.is_empty())?;
        tokio::time::sleep_until((began + self.budget.limit.max(usual * SLOWER)).into()).await;
        let [now, usual] = [began.elapsed(), usual].map(|time| time.as_secs_f64());
        Some(format!("it has not ended after {now:.0} s, and took {usual:.1} s before the change"))
    }

    /// A test that fails on the base too is not this change's doing.
    async fn sort_failures(&self, tested: &Tested) {
        let all = failures(tested, self.language());
        if all.is_empty() {
            return;
        }
        let mut before = Vec::new();
        if let Ok(earlier) = self.earlier().await
            && let Ok(tested) = Tested::of(earlier.opened.language()).await
        {
            before = failures(&tested, earlier.opened.language());
        }
        let is_same =
            |old: &Failing, new: &Failing| (&old.file, &old.title) == (&new.file, &new.title);
        let review = &mut *self.review.borrow_mut();
        (review.failing_before, review.failing) =
            all.into_iter().partition(|new| before.iter().any(|old| is_same(old, new)));
        if tested.obstacle().is_none()
            && review.failing_before.iter().any(|one| one.file.is_empty() && one.title.is_empty())
        {
            let why = "their command fails on both sides and names no test, so a new failure would not show";
            review.unchecked.push(Unchecked::failed("the tests", why.into()));
        }
    }

    async fn find_gaps(&self, tested: &Tested, lines: Lines) -> Result<()> {
        let language = self.language();
        let mut scope = language.scope(&tested.coverage, &self.machine.progress).await?;
        let is_changed = |path: &str| !lines.of(path).is_empty();
        let coverage = scope.apply(&tested.coverage).only(is_changed);
        let (share, missed) =
            uncovered(&coverage, lines.iter().map(|(path, one)| (&**path, *one.start())));
        {
            let review = &mut *self.review.borrow_mut();
            (review.lines, review.uncovered) = (Some(share), missed);
            review.context.sources =
                language.sources().into_iter().filter(|(path, _)| is_changed(path)).collect();
            review.context.coverage = coverage;
        }
        scope
            .unread
            .iter()
            .filter(|why| lines.paths().any(|path| why.starts_with(path)))
            .for_each(|why| self.leave_out("what the tests miss", why));
        if share == Share::default() || self.settings.mutation == Some(false) {
            return Ok(());
        }
        self.note("Trying mutants on the changed lines");
        scope.unloaded.retain(|path| is_changed(path));
        let (scope, stop) = (Scope { lines: Some(lines), ..scope }, self.budget.until(0.55, 0.35));
        let analysis = Analysis::of(
            language,
            self.jobs(),
            &scope,
            tested.specimens(),
            Theirs::default(),
            &stop,
        )
        .await?;
        let mutation = analysis.and_then(Analysis::report);
        match mutation.as_ref().map(|one| one.score.skipped) {
            None => self
                .leave_out("what the tests miss", "the time ran out before any mutant was tried"),
            Some(0) => {}
            Some(skipped) => self.leave_out(
                "what the tests miss",
                format!("the time ran out for {}", count(skipped, "mutant")),
            ),
        }
        self.review.borrow_mut().mutation = mutation;
        Ok(())
    }
}
