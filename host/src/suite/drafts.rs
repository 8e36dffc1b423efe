//! The suite's files while their tests are still being chosen.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Change, Suite};
use crate::domain::text::split_pragma;
use crate::generate::select::Chosen;
use crate::language::{Language, Placed};

const NOTICE: &str = "// Tests here record present behaviour, which may not be the intended one.";

#[derive(Clone)]
pub struct Draft {
    pub path: PathBuf,
    pub tests: Vec<Entry>,
    /// Whether its text on disk is for another test runner.
    pub is_outdated: bool,
    /// Where it is on disk, if that runner wants another ending.
    moved_from: Option<PathBuf>,
    /// Its text on disk, and how many tests that holds.
    was: Option<(String, usize)>,
}

#[derive(Clone)]
pub struct Entry {
    pub test: Placed,
    pub is_new: bool,
    /// The test as it was tried, before it took the package's idiom.
    pub tried: String,
    /// Whether it asserts what the code was seen to do, and not what someone expected of it.
    is_observed: bool,
}

impl Draft {
    pub fn of_file(path: &Path, body: &str, count: usize, tests: Vec<Placed>) -> Self {
        let tests = tests
            .into_iter()
            .map(|test| Entry {
                tried: test.source.clone(),
                test,
                is_new: false,
                is_observed: body.contains(NOTICE),
            })
            .collect();
        Self {
            path: path.to_owned(),
            tests,
            is_outdated: false,
            moved_from: None,
            was: Some((body.to_owned(), count)),
        }
    }

    /// Its text on disk, if that is still right.
    pub fn unchanged(&self) -> Option<&str> {
        let (body, count) = self.was.as_ref().filter(|_| !self.is_outdated)?;
        (self.tests.len() == *count && !self.tests.iter().any(|entry| entry.is_new)).then_some(body)
    }

    /// For a suite that stays as it is on disk.
    pub fn unmoved(&self) -> Self {
        Self { path: self.moved_from.as_ref().unwrap_or(&self.path).clone(), ..self.clone() }
    }

    pub fn placed(&self) -> Vec<Placed> {
        self.tests.iter().map(|entry| entry.test.clone()).collect()
    }

    pub async fn text(&self, language: &Language) -> Result<String> {
        match self.unchanged() {
            Some(body) => Ok(body.to_owned()),
            None => {
                let notice =
                    self.tests.iter().any(|entry| entry.is_observed).then(|| format!("{NOTICE}\n"));
                let draft = language.draft(&self.path, &self.placed()).text;
                let (pragma, rest) = split_pragma(&draft);
                let text = format!("{pragma}{}{rest}", notice.unwrap_or_default());
                language.format(&self.path, &text).await
            }
        }
    }
}

/// Of those that have a test.
pub async fn texts(language: &Language, drafts: &[Draft]) -> Result<Vec<(PathBuf, String)>> {
    let mut files = Vec::new();
    for draft in drafts.iter().filter(|draft| !draft.tests.is_empty()) {
        files.push((draft.path.clone(), draft.text(language).await?));
    }
    Ok(files)
}

/// Gives each file that is for another runner the ending that this one wants.
pub fn rename_outdated(language: &Language, suite: &Suite, drafts: &mut [Draft]) {
    let (_, ending) = language.suite_file("");
    let mut taken = Vec::from_iter(drafts.iter().map(|draft| draft.path.clone()));
    for draft in drafts.iter_mut().filter(|draft| draft.is_outdated) {
        let name = language.relative(&draft.path).unwrap_or_default();
        let Some((stem, _)) = name.rsplit_once(".test.").filter(|_| !name.ends_with(&ending))
        else {
            continue;
        };
        let path =
            suite.places(stem, &ending).find(|path| !taken.contains(path)).unwrap_or_default();
        taken.push(path.clone());
        draft.moved_from = Some(std::mem::replace(&mut draft.path, path));
    }
}

/// For the files that are to differ, and those that have moved or lost their last test. `texts` has
/// each file that stays.
pub fn changes(suite: &Suite, drafts: &[Draft], texts: &[(PathBuf, String)]) -> Vec<Change> {
    let mut changes = Vec::new();
    for draft in drafts.iter().filter(|draft| draft.unchanged().is_none()) {
        changes.extend(draft.moved_from.iter().map(|path| suite.change(path, None)));
        match texts.iter().find(|(path, _)| *path == draft.path) {
            Some((path, text)) => changes.push(suite.change(path, Some(text.clone()))),
            None if draft.was.is_some() && draft.moved_from.is_none() => {
                changes.push(suite.change(&draft.path, None))
            }
            None => {}
        }
    }
    changes
}

/// Each test goes after the others in the file for its function's source.
pub fn place(
    language: &Language,
    suite: &Suite,
    drafts: &mut Vec<Draft>,
    (files, groups): &(Vec<PathBuf>, HashSet<String>),
    chosen: &[Chosen],
) {
    for Chosen { function, group, source, is_observed } in chosen {
        let (stem, ending) =
            language.suite_file(function.location.as_ref().map_or("", |span| &span.path));
        let path = suite.place(&stem, &ending);
        if files.contains(&path) || groups.contains(*group) {
            continue;
        }
        let entry = Entry {
            test: Placed { group: (*group).to_owned(), source: language.restyle(source) },
            tried: (*source).to_owned(),
            is_new: true,
            is_observed: *is_observed,
        };
        match drafts.iter_mut().find(|draft| draft.path.as_os_str().eq_ignore_ascii_case(&path)) {
            Some(draft) => draft.tests.push(entry),
            None => drafts.push(Draft {
                path,
                tests: vec![entry],
                is_outdated: false,
                moved_from: None,
                was: None,
            }),
        }
    }
    drafts.sort_by(|one, other| one.path.cmp(&other.path));
}
