//! Adds the chosen tests to the suite, checks it as a whole, and writes it.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use super::drafts::{self, Draft};
use super::earlier::{Earlier, Regression};
use super::suspects::Suspects;
use super::whole_suite_check::{Checked, Dropped, WholeSuiteCheck};
use super::{Change, Suite};
use crate::domain::{Coverage, Event, Progress};
use crate::generate::select::Chosen;
use crate::language::{Language, Survey, Unchecked};

const WITHHELD: &str = "no test is added while one of the suite fails; mend that, or pass --update";

/// What a run has found for the suite.
pub struct Additions<'a> {
    pub chosen: &'a [Chosen<'a>],
    pub suspects: Suspects,
}

/// The suite as it is to be.
#[derive(Default)]
pub struct Written {
    pub drafts: Vec<Draft>,
    pub changes: Vec<Change>,
    /// Those with the skipped tests of suspected bugs, relative to the package.
    pub bug_files: Vec<String>,
    /// Of the drafts.
    pub coverage: Coverage,
    /// By group, why a test that had passed is not among them.
    pub dropped: HashMap<String, String>,
    pub unchecked: Vec<Unchecked>,
    pub failing: Vec<Unchecked>,
}

/// A failing test may show a bug, which any new test might record. So until the user has said
/// that the new behaviour is right, the suite stays as it is. `update` says so, for all groups but
/// those that it holds.
pub async fn prepare(
    language: &Language,
    suite: &Suite,
    earlier: &mut Earlier,
    survey: &Survey,
    Additions { chosen, suspects }: Additions<'_>,
    update: Option<&HashSet<String>>,
    progress: &Progress,
) -> Result<Written> {
    let withheld = chosen.iter().map(|one| (one.function.title.clone(), WITHHELD.to_owned()));
    let mut written = Written { dropped: withheld.collect(), ..Written::default() };
    written.changes.extend(suspects.gone.iter().map(|path| suite.change(path, None)));
    if update.is_some() || earlier.regressions.is_empty() {
        let mut drafts = earlier.drafts.clone();
        drafts::place(language, suite, &mut drafts, &earlier.frozen, chosen);
        let may_drop = &|group: &str| update.is_some_and(|others| !others.contains(group));
        let (companions, suspects) = (&earlier.companions, &suspects.files);
        let whole = WholeSuiteCheck { language, survey, companions, suspects, may_drop };
        let checked = whole.check(&mut drafts).await?;
        for Dropped { path, entry, title, why } in checked.dropped {
            written
                .dropped
                .insert(entry.test.group.clone(), format!("its test was dropped: {why}"));
            if entry.is_new {
                progress(Event::Detail(format!("dropped `{title}`: {why}")));
            } else {
                let file = language.relative(&path).unwrap_or_default();
                earlier.regressions.push(Regression { file, title, message: why, removed: true });
                earlier
                    .drafts
                    .iter_mut()
                    .for_each(|draft| draft.tests.retain(|one| one.test != entry.test));
            }
        }
        if !checked.is_broken {
            let mut changes = drafts::changes(suite, &drafts, &checked.texts);
            let passed =
                checked.texts.iter().filter(|(path, _)| suspects.iter().any(|one| one.0 == *path));
            written
                .bug_files
                .extend(passed.clone().filter_map(|(path, _)| language.relative(path)));
            changes.extend(passed.map(|(path, text)| suite.change(path, Some(text.clone()))));
            for (path, why) in &checked.refused {
                let name = language.relative(path).unwrap_or_default();
                progress(Event::Warning(format!("{name} is not written: {why}")));
            }
            changes.append(&mut written.changes);
            let Checked { coverage, unchecked, failing, .. } = checked;
            return Ok(Written { drafts, changes, coverage, unchecked, failing, ..written });
        }
    }
    written.changes.clear();
    earlier.regressions.iter_mut().for_each(|regression| regression.removed = false);
    written.drafts = earlier.drafts.iter().map(Draft::unmoved).collect();
    let passing = written.drafts.iter().flat_map(|draft| &draft.tests);
    passing
        .filter_map(|entry| earlier.reached.get(&entry.test.source))
        .for_each(|own| written.coverage.add(own));
    Ok(written)
}
