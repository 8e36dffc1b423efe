//! Runs the change's own tests on the earlier code. One that fails there shows a difference that the search may miss.

use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::Failing;
use super::package::{Desk, Earlier};
use super::testing::failing;
use crate::language::{CaseRun, Ending};

/// A test of something new fails for want of it, which says nothing of what was there.
static LACKS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"is not a (function|constructor)|is not defined|(find|resolve) (module|import)")
        .expect("it is fixed")
});

/// Those that fail in each of two runs, with their messages.
async fn failures(earlier: &Earlier, files: &[&PathBuf]) -> Result<Vec<CaseRun>> {
    let files = files.iter().map(|file| earlier.mirror.path(file)).filter(|file| file.exists());
    let turns = match &Vec::from_iter(files)[..] {
        [] => return Ok(Vec::new()),
        files => earlier.opened.language().run_files(files, 2).await?,
    };
    let is_failed = |case: &CaseRun| matches!(case.ending, Ending::Failed(_));
    let mut turns = turns.into_iter().map(|all| Vec::from_iter(all.into_iter().filter(is_failed)));
    let (mut first, second) = (turns.next().unwrap_or_default(), turns.next().unwrap_or_default());
    first.retain(|one| second.iter().any(|other| other.title == one.title));
    Ok(first)
}

impl Desk<'_> {
    pub async fn find_witnesses(&self) -> Result<()> {
        let language = self.language();
        let files = self.changes.files.iter().filter_map(|file| {
            let path = file.new.as_ref().filter(|path| path.starts_with(language.root()))?;
            let has_tests =
                language.is_of_tests(path) && !language.tests_in(path, &file.after).is_empty();
            has_tests.then_some(path)
        });
        let files = Vec::from_iter(files);
        let is_worth = |review: &super::Review| {
            review.differences.is_empty() && review.compared.is_some() && review.lines.is_some()
        };
        if files.is_empty() || !is_worth(&self.review.borrow()) {
            return Ok(());
        }
        self.note("Running the changed tests on the earlier code");
        let mixed = self.open_earlier(true).await?;
        let mut found = failures(&mixed, &files).await?;
        found.retain(|one| !one.title.is_empty());
        if found.is_empty() {
            return Ok(());
        }
        // One that fails there as it was written then has another cause.
        let before = failures(self.earlier().await?, &files).await?;
        let review = &mut *self.review.borrow_mut();
        for CaseRun { file, title, ending } in &found {
            let Ending::Failed(message) = ending else { continue };
            let fails_now = |one: &Failing| one.title == *title || one.title.is_empty();
            if !LACKS.is_match(message)
                && before.iter().all(|one| one.title != *title)
                && !review.failing.iter().chain(&review.failing_before).any(fails_now)
            {
                let message = mixed.mirror.explain(message);
                review.newly_passing.push(failing(language, file, title, &message));
            }
        }
        Ok(())
    }
}
