//! Finds the tests that a change has weakened: a mutant that one of them killed now lives.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;

use super::Weakened;
use super::package::Desk;
use super::testing::written;
use crate::change::{FileChange, is_code, name_in};
use crate::domain::text::count;
use crate::domain::{Fate, Mutant};
use crate::language::{Ending, WrittenTest};
use crate::run::{Meeting, Tested, meet_cases};

const CHECK: &str = "the changes to tests";

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("it is fixed")
}

/// Added anywhere, these may keep a test from running.
static SKIPS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\.(skip|only|todo|Skip)|\b(skip|only|todo):|go:build|os\.Exit|(?m:^\s*/\*\s*$)")
});

/// Added inside a test, these may keep it from checking.
static LEAVES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?m)^\s*(return|continue|break|try|if|defer)\b|\b(mock|spyOn|stub)\w*\(")
});

static ONLY: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\.only\b|\bonly: *true|\bf(it|describe)\("));

/// A test file of the base, and which of its tests the change may have weakened.
struct Suspects {
    /// Its path in the working tree, were it still there.
    file: PathBuf,
    tests: Vec<WrittenTest>,
    /// Their first lines. None for all.
    chosen: Option<BTreeSet<u32>>,
}

/// Less all that a formatter may change, and less comments and imports.
fn essence(code: &str) -> String {
    let is_import =
        |line: &str| line.trim_start().starts_with("import ") || line.contains("require(");
    let lines = code.lines().filter(|line| is_code(line) && !is_import(line));
    lines
        .flat_map(str::chars)
        .filter(|c| !c.is_whitespace() && !"'\"`;,(){}[]".contains(*c))
        .collect()
}

fn overlaps(test: &WrittenTest, lines: &std::ops::RangeInclusive<u32>) -> bool {
    *lines.start() <= test.lines[1] && *lines.end() >= test.lines[0]
}

impl Suspects {
    /// None where it has only gained tests or checks.
    fn of(file: &FileChange, tests: Vec<WrittenTest>, now: &[WrittenTest]) -> Option<Self> {
        let mut chosen = Some(BTreeSet::new()).filter(|_| file.new.is_some());
        for (hunk, old, new) in file
            .edits()
            .filter(|_| essence(&file.before) != essence(&file.after) || file.new.is_none())
        {
            let inside =
                Vec::from_iter(tests.iter().filter(|test| overlaps(test, &hunk.old_lines())));
            let adds_test = now.iter().any(|test| hunk.new_lines().contains(&test.lines[0]));
            let is_addition = essence(&old).is_empty();
            let is_harmless = essence(&old) == essence(&new) && !SKIPS.is_match(&new)
                || is_addition
                    && !SKIPS.is_match(&new)
                    && (adds_test || inside.is_empty() || !LEAVES.is_match(&new));
            match &mut chosen {
                _ if is_harmless => {}
                Some(chosen) if !inside.is_empty() && !ONLY.is_match(&new) => {
                    chosen.extend(inside.iter().map(|test| test.lines[0]))
                }
                _ => chosen = None,
            }
        }
        let is_clear = chosen.as_ref().is_some_and(BTreeSet::is_empty);
        (!is_clear).then_some(Self { file: file.old.clone()?, tests, chosen })
    }

    /// A title that is computed may be that of any test whose own is.
    fn holds(&self, title: &str) -> bool {
        let Some(chosen) = &self.chosen else { return true };
        let own = written(&self.tests, title).and_then(|one| one.title.as_ref());
        self.tests.iter().any(|test| test.title.as_ref() == own && chosen.contains(&test.lines[0]))
    }
}

/// Whether it may decide which tests run.
fn is_of_runner(file: &FileChange) -> bool {
    let name = file.path().file_name().unwrap_or_default().to_string_lossy();
    let speaks_of_tests = |text: &str| {
        ["\"test", "estMatch", "IgnorePatterns", "\"spec\"", "\"ignore\"", "\"exclude\""]
            .iter()
            .any(|one| text.contains(one))
    };
    ["jest.", "vitest.", "vite.config", ".mocharc"].iter().any(|start| name.starts_with(start))
        || name == "package.json"
            && file.edits().any(|(_, old, new)| speaks_of_tests(&old) || speaks_of_tests(&new))
}

impl Desk<'_> {
    /// `sources` are those that have mutants so far.
    pub async fn find_weakened(&self, tested: &Tested, sources: BTreeSet<String>) -> Result<()> {
        let (language, root) = (self.language(), self.language().root());
        let (mut suspects, mut now) = (Vec::new(), HashMap::new());
        for file in self
            .changes
            .files
            .iter()
            .filter(|file| language.is_of_tests(file.path()) && file.path().starts_with(root))
        {
            let [old, new] =
                [&file.before, &file.after].map(|text| language.tests_in(file.path(), text));
            let was_void = |test: &WrittenTest| {
                old.iter().any(|one| one.title == test.title && one.flaw.is_some())
            };
            let is_touched = |test: &WrittenTest| {
                file.hunks.iter().any(|hunk| overlaps(test, &hunk.new_lines()))
            };
            let void =
                new.iter().filter(|test| is_touched(test) && !was_void(test)).filter_map(|test| {
                    Some(Weakened {
                        file: name_in(root, file.path()),
                        line: Some(test.lines[0]),
                        title: test.title.clone().unwrap_or_default(),
                        kind: "cannot-fail",
                        message: test.flaw.clone()?,
                        mutants: Vec::new(),
                    })
                });
            self.review.borrow_mut().weakened.extend(void);
            let has_tests = !old.is_empty();
            suspects.extend(Suspects::of(file, old, &new).filter(|_| has_tests));
            now.extend(file.old.clone().map(|old| (old, (file, new))));
        }
        if suspects.is_empty() && !self.changes.files.iter().any(is_of_runner) {
            return Ok(());
        } else if self.settings.mutation == Some(false) {
            self.leave_out(
                CHECK,
                "mutants are switched off, and it takes them to see what was lost",
            );
            return Ok(());
        }
        self.note("Trying mutants on the tests that have changed");
        let Some(killed) = self.killed_before(suspects, tested).await? else {
            self.leave_out(CHECK, "the time ran out before the earlier tests had run");
            return Ok(());
        };
        self.detail(&format!(
            "the tests that have changed killed {}",
            count(killed.len(), "mutant")
        ));
        for ((file, title), mutants) in self.alive_now(&killed, tested, sources).await? {
            let (change, tests) =
                now.get(&file).map_or((None, &[][..]), |(change, tests)| (Some(*change), tests));
            let (name, own) =
                (name_in(root, change.map_or(&file, |one| one.path())), written(tests, &title));
            let review = &mut *self.review.borrow_mut();
            // That it fails is told already.
            if review
                .failing
                .iter()
                .any(|one| one.file == name && (one.title == title || one.title.is_empty()))
            {
                continue;
            }
            let mut runs =
                tested.survey.cases.iter().filter(|case| case.file == name && case.title == title);
            let has_run = runs.any(|case| case.ending == Ending::Passed)
                || tested.survey.cases.iter().all(|case| case.ending != Ending::Passed);
            let (kind, what) = match own {
                Some(test) if test.is_skipped || !has_run => ("skipped", "is skipped"),
                None if change.is_none() => ("skipped", "is no longer run"),
                None if title.is_empty()
                    || has_run && tests.iter().any(|one| one.title.is_none()) =>
                {
                    ("loosened", "checks less")
                }
                None => ("deleted", "was deleted"),
                Some(_) => ("loosened", "checks less"),
            };
            let line = own.map(|test| test.lines[0]);
            let void = review
                .weakened
                .extract_if(.., |one| one.file == name && one.line == line && line.is_some())
                .next();
            let what = void.map_or(what.to_owned(), |one| format!("now {}", one.message));
            let message = format!(
                "{what}, which leaves alive {} that it used to kill",
                count(mutants.len(), "mutant")
            );
            review.weakened.push(Weakened { file: name, line, title, kind, message, mutants });
        }
        Ok(())
    }

    /// By what each mutant on an unchanged line is now, the file and the title of its killer on the base.
    async fn killed_before(
        &self,
        mut suspects: Vec<Suspects>,
        now: &Tested,
    ) -> Result<Option<HashMap<Mutant, (PathBuf, String)>>> {
        let (earlier, root) = (self.earlier().await?, self.language().root());
        let (old, stop) = (earlier.opened.language(), self.budget.until(0.7, 0.25));
        old.mutate_only(None);
        let tested = Tested::of(old).await?;
        let real = |file: &PathBuf| root.join(name_in(old.root(), file));
        let is_left_out = |file: &PathBuf| {
            !now.files.contains(file)
                && self.changes.files.iter().all(|one| one.old.as_ref() != Some(file))
        };
        suspects.extend(tested.files.iter().map(real).filter(is_left_out).map(|file| Suspects {
            file,
            tests: Vec::new(),
            chosen: None,
        }));
        let of = |file: &PathBuf| suspects.iter().find(|one| one.file == real(file));
        let files = Vec::from_iter(tested.files.iter().filter(|file| of(file).is_some()).cloned());
        let follow = |mutant: &Mutant| {
            let file = root.join(&mutant.path);
            let Some(change) =
                self.changes.files.iter().find(|one| one.old.as_ref() == Some(&file))
            else {
                return Some(mutant.clone());
            };
            let [first, start, last, end] = mutant.range;
            let range = [change.follow(first)?, start, change.follow(last)?, end];
            Some(Mutant { path: name_in(root, change.new.as_ref()?), range, ..mutant.clone() })
        };
        if files.is_empty() {
            return Ok(Some(HashMap::new()));
        }
        let scope = old.scope(&tested.coverage, &earlier.progress).await?;
        let is_kept = |file: &PathBuf, title: &str| of(file).is_some_and(|one| one.holds(title));
        let wanted = |mutant: &Mutant| scope.holds(mutant) && follow(mutant).is_some();
        let Some(all) = meet_cases(old, self.jobs(), &files, is_kept, wanted, &stop).await? else {
            return Ok(None);
        };
        self.note_untried(&all);
        let killed = all.into_iter().filter(|one| one.judged.fate == Fate::Killed).filter_map(
            |Meeting { judged, case }| {
                Some((follow(&judged.mutant)?, case.map(|(file, title)| (real(&file), title))?))
            },
        );
        Ok(Some(killed.collect()))
    }

    async fn alive_now(
        &self,
        killed: &HashMap<Mutant, (PathBuf, String)>,
        tested: &Tested,
        mut sources: BTreeSet<String>,
    ) -> Result<BTreeMap<(PathBuf, String), Vec<crate::run::Judged>>> {
        let (language, mut alive) = (self.language(), BTreeMap::<_, Vec<_>>::new());
        if killed.is_empty() {
            return Ok(alive);
        }
        let own = BTreeSet::from_iter(killed.keys().map(|one| one.path.clone()));
        sources.extend(own.iter().cloned());
        language.mutate_only(Some(sources));
        language.add_mutants(&Vec::from_iter(own)).await?;
        // Only the real runner heeds `.only`.
        let is_narrowed = self
            .changes
            .files
            .iter()
            .any(|file| language.is_of_tests(file.path()) && ONLY.is_match(&file.after));
        let has_run = |_: &PathBuf, title: &str| {
            !is_narrowed
                || tested
                    .survey
                    .cases
                    .iter()
                    .any(|case| case.title == title && case.ending == Ending::Passed)
        };
        let stop = self.budget.until(0.85, 0.25);
        let Some(all) = meet_cases(
            language,
            self.jobs(),
            &tested.files,
            has_run,
            |one| killed.contains_key(one),
            &stop,
        )
        .await?
        else {
            self.leave_out(CHECK, "the time ran out before any mutant was tried");
            return Ok(alive);
        };
        self.note_untried(&all);
        for Meeting { judged, .. } in all.into_iter().filter(|one| one.judged.fate.is_alive()) {
            alive.entry(killed[&judged.mutant].clone()).or_default().push(judged);
        }
        Ok(alive)
    }

    fn note_untried(&self, all: &[Meeting]) {
        if let untried @ 1.. = all.iter().filter(|one| one.judged.fate == Fate::Skipped).count() {
            self.leave_out(
                CHECK,
                format!("the time ran out for {untried} of {}", count(all.len(), "mutant")),
            );
        }
    }
}
