//! Runs the suite as the user will: under `go vet`, alone, and beside the package's own tests.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use async_trait::async_trait;
use futures_util::future::try_join_all;
use tokio::sync::Mutex;

use super::build::{Beside, Binary, Code};
use super::native::{LIMIT, named, remarks};
use super::own::{Ending, Observed, Own, Unfit};
use super::place::Place;
use super::print::is_of_suspects;
use super::runner::{Ran, Run};
use super::{Go, Package};
use crate::domain::text::{clip, digest};
use crate::language::{Audit, CaseRun, Objection, Rehearsal, Runner, Survey, Unchecked};

/// The package's slow tests are dealt out to so many processes, each of which has all of ours.
const MOST_SHARES: usize = 6;

/// The files of the suite in one package, compiled.
struct Stage<'a> {
    go: &'a Go,
    package: &'a Package,
    files: &'a [(String, &'a str)],
    binary: Binary,
    place: Place,
    /// The names of their test functions.
    ours: Vec<&'a str>,
}

/// The slowest first, each to the share that has the least so far.
fn deal(mut slow: Vec<&Observed>) -> Vec<Vec<&Observed>> {
    let mut shares = vec![Vec::<&Observed>::new(); slow.len().min(MOST_SHARES)];
    slow.sort_by(|one, other| other.seconds.total_cmp(&one.seconds));
    for test in slow {
        let seconds = |share: &[&Observed]| share.iter().map(|one| one.seconds).sum::<f64>();
        let least = shares.iter_mut().min_by(|one, other| seconds(one).total_cmp(&seconds(other)));
        least.into_iter().for_each(|share| share.push(test));
    }
    shares
}

/// Where `go vet` has failed with no remark on any file.
fn unvetted(said: &str) -> Option<Unchecked> {
    let why = || format!("it ends with: {}", clip(said, 300));
    remarks(said).next().is_none().then(|| Unchecked::failed("go vet", why()))
}

/// A failure outweighs a check that could not be made.
fn combine(all: impl IntoIterator<Item = Rehearsal>) -> Rehearsal {
    let (mut failed, mut doubt) = (Vec::new(), None::<Unchecked>);
    for one in all {
        match (one, &mut doubt) {
            (Rehearsal::Passed, _) => {}
            (Rehearsal::Failed(titles), _) => failed.extend(titles),
            (Rehearsal::Unchecked(next), None) => doubt = Some(next),
            (Rehearsal::Unchecked(next), Some(first)) => {
                first.reason = format!("{}; {}", first.reason, next.reason);
                first.started |= next.started;
            }
        }
    }
    let mut seen = HashSet::new();
    failed.retain(|(title, _)| seen.insert(title.clone()));
    if failed.is_empty() {
        doubt.map_or(Rehearsal::Passed, Rehearsal::Unchecked)
    } else {
        Rehearsal::Failed(failed)
    }
}

#[async_trait(?Send)]
impl Runner for Go {
    fn runner(&self) -> &'static str {
        "go test"
    }

    async fn survey(&self, limit: Duration) -> Result<Survey> {
        self.survey_own(limit).await
    }

    async fn run_files(&self, files: &[PathBuf], turns: usize) -> Result<Vec<Vec<CaseRun>>> {
        self.repeat(files, turns).await
    }

    async fn rehearse(&self, files: &[(PathBuf, String)], survey: &Survey) -> Result<Rehearsal> {
        // Packages compile in turn, while the tests of those before them run.
        let compiling = Mutex::new(());
        let each = self.by_package(files).map(async |(package, files)| {
            let files = named(&files);
            let texts = files.iter().flat_map(|(name, text)| [name.as_str(), text]);
            let key = format!("rehearsal {}", digest(texts.chain([package.path.as_str()])));
            let own = match package.analysis.own[..] {
                [] => None,
                _ => Some(self.own(package).await?),
            };
            let is_sound = !survey.troubled.contains(&package.path);
            let sound = own.and_then(|own| own.as_ref().ok()).filter(|_| is_sound);
            let has_passed = self.rehearsed.borrow().contains(&key)
                || sound.is_some_and(|own| own.memory.get::<()>(&key).is_some());
            let mut rehearsal = Rehearsal::Passed;
            if !has_passed {
                rehearsal = self.rehearse_package(package, sound, &files, &compiling).await?;
            }
            if matches!(rehearsal, Rehearsal::Passed) && !has_passed {
                sound.iter().for_each(|own| own.memory.keep(&key, &()));
                self.rehearsed.borrow_mut().insert(key);
            }
            if let (Rehearsal::Passed, Some(Err(Unfit::Refused(why)))) = (&rehearsal, own) {
                let why = format!("its own tests cannot run beside ours: {why}");
                rehearsal = Rehearsal::Unchecked(Unchecked::left_out("go test", why));
            }
            if let Rehearsal::Unchecked(doubt) = &mut rehearsal {
                doubt.reason = format!("in {}, {}", package.path, doubt.reason);
            }
            anyhow::Ok(rehearsal)
        });
        Ok(combine(try_join_all(each).await?))
    }

    /// Has `go vet` look at the `new` files of suspected bugs, which no rehearsal has.
    async fn audit(&self, files: &[(PathBuf, String)], new: &[PathBuf]) -> Result<Audit> {
        let mut audit = Audit::default();
        for (package, files) in self.by_package(files) {
            let is_due =
                |file: &&&(PathBuf, String)| new.contains(&file.0) && is_of_suspects(&file.0);
            let Some(suspects) = files.iter().find(is_due) else { continue };
            let is_sound = !package.analysis.own.is_empty() && self.own(package).await?.is_ok();
            let beside = if is_sound { Beside::Tests } else { Beside::Nothing };
            let overlay = self.overlay(package, Code::Plain, beside, &named(&files))?;
            let Err(said) = self.toolbox.go(&package.folder, &["vet", "."], &overlay).await? else {
                continue;
            };
            audit.unchecked.extend(unvetted(&said));
            let blamed = self.blamed(package, &named(&[suspects]), &said).into_iter();
            audit.objections.extend(blamed.map(|(title, why)| Objection {
                path: suspects.0.clone(),
                title,
                why,
            }));
        }
        Ok(audit)
    }
}

impl Go {
    async fn rehearse_package(
        &self,
        package: &Package,
        own: Option<&Own>,
        files: &[(String, &str)],
        compiling: &Mutex<()>,
    ) -> Result<Rehearsal> {
        let beside = if own.is_some() { Beside::Tests } else { Beside::Nothing };
        let overlay = self.overlay(package, Code::Plain, beside, files)?;
        let (vetted, binary) = {
            let _turn = compiling.lock().await;
            tokio::try_join!(
                self.toolbox.go(&package.folder, &["vet", "."], &overlay),
                self.compile(package, Code::Plain, beside, files, false)
            )?
        };
        let complaints = [vetted.as_ref().err(), binary.as_ref().err()].into_iter().flatten();
        let blamed = Vec::from_iter(complaints.flat_map(|said| self.blamed(package, files, said)));
        let lines = files.iter().flat_map(|(_, text)| text.lines());
        let heads = lines.filter_map(|line| line.strip_prefix("func ")?.split('(').next());
        let ours = Vec::from_iter(
            heads.filter(|name| name.starts_with("Test") || name.starts_with("Fuzz")),
        );
        let binary = match binary {
            _ if !blamed.is_empty() => return Ok(Rehearsal::Failed(blamed)),
            Ok(binary) => binary,
            Err(why) => return Ok(Rehearsal::Unchecked(Unchecked::failed("go test", why))),
        };
        let theirs = match own {
            Some(own) => self.observe(package, own, &package.own_tests()).await?,
            None => Vec::new(),
        };
        let place = own.map_or(Place::Folder, |own| own.place);
        let stage = Stage { go: self, package, files, binary, place, ours };
        let unvetted = vetted.err().and_then(|said| unvetted(&said)).map(Rehearsal::Unchecked);
        Ok(combine(unvetted.into_iter().chain([stage.run(&theirs).await?])))
    }

    /// The title of each test that a compiler or `go vet` has a remark on, with the remark.
    fn blamed(
        &self,
        package: &Package,
        files: &[(String, &str)],
        complaint: &str,
    ) -> Vec<(String, String)> {
        let mut titles = Vec::new();
        for (file, line, remark) in remarks(complaint) {
            let is_meant = |name: &str| Path::new(&format!("{file}.go")).ends_with(name);
            let Some((_, text)) = files.iter().find(|(name, _)| is_meant(name)) else { continue };
            let units = self.units(package, text);
            let before = units.iter().rfind(|unit| unit.lines[0] <= line).or(units.first());
            // A remark outside any row is about the whole table.
            let guilty = units.iter().filter(|unit| {
                before.is_some_and(|before| {
                    unit.function == before.function
                        && (unit.lines == before.lines || before.lines[1] < line)
                })
            });
            titles.extend(guilty.map(|unit| {
                (format!("{} {}", package.group(&unit.function), unit.title), remark.to_owned())
            }));
        }
        titles
    }
}

impl Stage<'_> {
    /// The slow tests come last, since any failure means that all is rehearsed again.
    async fn run(&self, theirs: &[Rc<Observed>]) -> Result<Rehearsal> {
        let passing = theirs.iter().map(|one| &**one).filter(|one| one.ending == Ending::Passed);
        let (slow, quick): (Vec<_>, Vec<_>) = passing.partition(|one| one.is_slow());
        let alone = self.beside(Vec::new(), &["-test.count=5", "-test.shuffle=1"]).await?;
        if !matches!(alone, Rehearsal::Passed) {
            return Ok(alone);
        }
        // In a second round each comes after all the others, but theirs need not bear one.
        if !quick.is_empty() && !self.start(&self.ours, &quick, &["-test.count=2"]).await?.is_ok() {
            let once = self.beside(quick.clone(), &[]).await?;
            if !matches!(once, Rehearsal::Passed) {
                return Ok(once);
            } else if let twice @ Rehearsal::Failed(_) =
                self.beside(quick, &["-test.count=2"]).await?
            {
                return Ok(twice);
            }
        }
        let shares = deal(slow).into_iter().map(|share| self.beside(share, &[]));
        Ok(combine(try_join_all(shares).await?))
    }

    async fn start(&self, ours: &[&str], theirs: &[&Observed], flags: &[&str]) -> Result<Ran> {
        let names = theirs.iter().flat_map(|one| one.names()).chain(ours.iter().copied());
        let seconds: f64 = theirs.iter().map(|one| one.seconds).sum();
        let run = Run::of(names, LIMIT + Duration::from_secs_f64(3.0 * seconds)).with(flags);
        let place = theirs.iter().map(|one| one.place).fold(self.place, Ord::max);
        self.go.run_once(&self.binary, place, &run).await
    }

    /// Runs all of ours with some of theirs, and finds those of ours that are to blame for a failure.
    async fn beside(&self, mut theirs: Vec<&Observed>, flags: &[&str]) -> Result<Rehearsal> {
        loop {
            let ran = self.start(&self.ours, &theirs, flags).await?;
            let is_innermost = |name: &&String| {
                !ran.failed.iter().any(|other| other.starts_with(&format!("{name}/")))
            };
            let said = self.go.fit_to_report(&ran.complaint());
            let failed = ran.failed.iter().filter(is_innermost);
            let titles = Vec::from_iter(failed.flat_map(|name| self.titles(name, &said)));
            if ran.is_ok() {
                return Ok(Rehearsal::Passed);
            } else if !titles.is_empty() {
                return Ok(Rehearsal::Failed(titles));
            } else if let Some(stopped) = Unchecked::stopped("go test", &ran.report) {
                return Ok(Rehearsal::Unchecked(stopped));
            }
            // One of theirs that is timed may have met a busy machine.
            if self.start(&self.ours, &theirs, flags).await?.is_ok() {
                return Ok(Rehearsal::Passed);
            }
            let without = self.start(&[], &theirs, flags).await?;
            if without.is_ok() {
                let why = format!("with it, {said}");
                let spoiler = self.spoiler(&theirs, flags).await?;
                return Ok(Rehearsal::Failed(self.titles(spoiler, &why)));
            }
            // Those that fail with none of ours say nothing of ours.
            let before = theirs.len();
            theirs
                .retain(|one| !one.names().any(|name| without.failed.iter().any(|it| it == name)));
            if theirs.len() == before {
                let said = self.go.fit_to_report(&without.complaint());
                let why = format!("its own tests fail with none of ours: {said}");
                return Ok(Rehearsal::Unchecked(Unchecked::left_out("go test", why)));
            }
        }
    }

    /// Halves its way to the first of ours with which the run fails.
    async fn spoiler(&self, theirs: &[&Observed], flags: &[&str]) -> Result<&str> {
        let (mut sound, mut broken) = (0, self.ours.len());
        while broken - sound > 1 {
            let half = sound.midpoint(broken);
            let passes = self.start(&self.ours[..half], theirs, flags).await?.is_ok();
            *if passes { &mut sound } else { &mut broken } = half;
        }
        Ok(self.ours.get(sound).unwrap_or(&""))
    }

    fn titles(&self, test: &str, why: &str) -> Vec<(String, String)> {
        let each = self.files.iter().map(|(_, text)| self.go.titles_of(self.package, text, test));
        each.flatten().map(|title| (title, why.to_owned())).collect()
    }
}
