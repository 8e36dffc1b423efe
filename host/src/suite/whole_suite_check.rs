//! Runs the suite as a whole, and drops the tests that pass only alone or that the package's own
//! commands refuse.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;

use super::drafts::{self, Draft, Entry};
use crate::domain::{Coverage, Outcome, Verdict};
use crate::language::{Language, Rehearsal, Survey, Unchecked};

/// As written, reversed, and shuffled.
const ORDERS: u32 = 3;

/// After so many searches for a test that spoils others, new ones that fail are dropped in its place.
const MOST_SEARCHES: usize = 12;

/// A draft, and a test in it.
type Place = (usize, usize);

pub struct WholeSuiteCheck<'a> {
    pub language: &'a Language,
    pub survey: &'a Survey,
    /// The user's files that run with ours.
    pub companions: &'a [(PathBuf, String)],
    /// The files of skipped tests that are to be written with it.
    pub suspects: &'a [(PathBuf, String)],
    /// Whether an older test of this group may go.
    pub may_drop: &'a dyn Fn(&str) -> bool,
}

#[derive(Default)]
pub struct Checked {
    /// Of what is left.
    pub coverage: Coverage,
    pub dropped: Vec<Dropped>,
    /// Whether it ended at an older test that fails and may not go.
    pub is_broken: bool,
    /// Each file as it is to be written, the suspects among them unless they were refused.
    pub texts: Vec<(PathBuf, String)>,
    /// Each file of suspects that was refused, with why.
    pub refused: Vec<(PathBuf, String)>,
    pub unchecked: Vec<Unchecked>,
    pub failing: Vec<Unchecked>,
}

pub struct Dropped {
    pub path: PathBuf,
    pub entry: Entry,
    pub title: String,
    pub why: String,
}

/// One way to run the suite.
#[derive(Clone, Copy)]
enum Run {
    InOrder(u32),
    UnderRunner,
}

/// Finds a test by the whole title of one of its cases.
pub struct Titles(HashMap<String, Place>);

impl Titles {
    pub fn of(language: &Language, drafts: &[Draft]) -> Self {
        let all = drafts.iter().enumerate().flat_map(|(file, draft)| {
            let titles = language.draft(&draft.path, &draft.placed()).titles.into_iter();
            titles.enumerate().map(move |(test, title)| (title, (file, test)))
        });
        let mut titles = HashMap::from_iter(all);
        // The rows of a table fill in their title from some word on.
        for (title, place) in BTreeMap::from_iter(titles.clone()) {
            let fixed = title.split(' ').take_while(|word| !word.contains(['%', '$']));
            titles.entry(Vec::from_iter(fixed).join(" ")).or_insert(place);
        }
        Self(titles)
    }

    pub fn find(&self, title: &str) -> Option<Place> {
        let starts = title.rmatch_indices(' ').map(|(end, _)| &title[..end]);
        [title].into_iter().chain(starts).find_map(|start| self.0.get(start).copied())
    }
}

/// Each one's whole title and message. A run may also fail with no case to blame.
pub fn failed_cases(outcome: &Outcome) -> Vec<(String, String)> {
    let message = |failure: &Option<crate::domain::Failure>| {
        failure.as_ref().map(|failure| failure.message.clone()).unwrap_or_default()
    };
    let cases = outcome.cases.iter().filter(|case| case.verdict >= Verdict::Timeout);
    let mut failed =
        Vec::from_iter(cases.map(|case| (case.titles.join(" "), message(&case.failure))));
    if failed.is_empty() && outcome.verdict >= Verdict::Timeout {
        failed.push(("all its tests".to_owned(), message(&outcome.failure)));
    }
    failed
}

impl WholeSuiteCheck<'_> {
    pub async fn check(&self, drafts: &mut [Draft]) -> Result<Checked> {
        let (mut checked, mut searches) = (Checked::default(), 0);
        let (mut suspects, mut victims) = (self.suspects.to_vec(), HashSet::new());
        'again: while !checked.is_broken {
            let mut files = drafts::texts(self.language, drafts).await?;
            (checked.coverage, checked.unchecked) = Default::default();
            let runs = (0..ORDERS).map(Run::InOrder).chain([Run::UnderRunner]);
            for run in runs.take(if files.is_empty() { 0 } else { usize::MAX }) {
                if let Run::UnderRunner = run {
                    self.conform(drafts, &mut files, &suspects).await?;
                }
                let failed = self.run(&files, run, &mut checked).await?;
                let Some((title, why)) = failed.first() else { continue };
                let titles = Titles::of(self.language, drafts);
                let mut culprits = Vec::from_iter(
                    failed.iter().filter_map(|(title, why)| Some((titles.find(title)?, why))),
                );
                let victim = culprits.first().map(|(place, _)| *place);
                culprits.retain(|&((file, test), _)| drafts[file].tests[test].is_new);
                if let (Run::UnderRunner, None) = (run, victim) {
                    let why = format!("`{title}` fails there");
                    checked.unchecked = vec![Unchecked::failed(self.language.runner(), why)];
                    continue;
                }
                let may_search = matches!(run, Run::InOrder(_)) && searches < MOST_SEARCHES;
                // A new test that fails again without its spoiler is itself too frail to keep.
                let is_frail = !victims.insert(title.clone())
                    && culprits.first().is_some_and(|(place, _)| Some(*place) == victim);
                if is_frail && may_search {
                    culprits.truncate(1);
                } else if culprits.is_empty() || may_search {
                    searches += 1;
                    culprits = vec![(self.search(drafts, victim, run).await?, why)];
                }
                self.remove(drafts, culprits, &mut checked);
                continue 'again;
            }

            let mut skipped = suspects.clone();
            self.language.conform(&mut skipped).await?;
            let changed = drafts
                .iter()
                .filter(|draft| draft.unchanged().is_none() && !draft.tests.is_empty());
            let new = Vec::from_iter(
                changed
                    .map(|draft| &draft.path)
                    .chain(skipped.iter().map(|(path, _)| path))
                    .cloned(),
            );
            checked.texts = [files, skipped].concat();
            if new.is_empty() {
                break;
            }
            let audit =
                self.language.audit(&[&checked.texts, self.companions].concat(), &new).await?;
            let (titles, before) = (Titles::of(self.language, drafts), suspects.len());
            suspects.retain(|(path, _)| {
                let objection = audit.objections.iter().find(|one| one.path == *path);
                checked.refused.extend(objection.map(|one| (path.clone(), one.why.clone())));
                objection.is_none()
            });
            let culprits = audit.objections.iter().flat_map(|one| {
                let named =
                    titles.find(&one.title).filter(|&(file, _)| drafts[file].path == one.path);
                let own = (0..drafts.len()).filter(|&file| drafts[file].path == one.path);
                let all = own
                    .flat_map(|file| (0..drafts[file].tests.len()).map(move |test| (file, test)));
                // Where the test that is meant cannot be told, all the new ones in its file go.
                let meant = all.filter(|place| named.is_none_or(|named| named == *place));
                Vec::from_iter(
                    meant
                        .filter(|&(file, test)| drafts[file].tests[test].is_new)
                        .map(|place| (place, &one.why)),
                )
            });
            let culprits = Vec::from_iter(culprits);
            if culprits.is_empty() && suspects.len() == before {
                let unexplained = audit
                    .objections
                    .first()
                    .map(|one| Unchecked::failed("the package's own commands", one.why.clone()));
                checked.unchecked.extend(audit.unchecked.into_iter().chain(unexplained));
                checked.failing = audit.failing;
                break;
            }
            self.remove(drafts, culprits, &mut checked);
        }
        Ok(checked)
    }

    /// Those of the files that are to change. The suspects go along, since each tool is slow to start.
    async fn conform(
        &self,
        drafts: &[Draft],
        files: &mut [(PathBuf, String)],
        suspects: &[(PathBuf, String)],
    ) -> Result<()> {
        let changes = |file: &(PathBuf, String)| {
            drafts.iter().any(|draft| draft.path == file.0 && draft.unchanged().is_none())
        };
        let mut changed =
            Vec::from_iter(files.iter().filter(|file| changes(file)).chain(suspects).cloned());
        self.language.conform(&mut changed).await?;
        files
            .iter_mut()
            .filter(|file| changes(file))
            .zip(changed)
            .for_each(|(file, mended)| *file = mended);
        Ok(())
    }

    /// Gives the title of each case that fails, and why its test cannot stay.
    async fn run(
        &self,
        files: &[(PathBuf, String)],
        run: Run,
        checked: &mut Checked,
    ) -> Result<Vec<(String, String)>> {
        let files = &[files, self.companions].concat();
        let Run::InOrder(order) = run else {
            let (failed, unchecked) = match self.language.rehearse(files, self.survey).await? {
                Rehearsal::Passed => (Vec::new(), None),
                Rehearsal::Failed(failed) => (failed, None),
                Rehearsal::Unchecked(unchecked) => (Vec::new(), Some(unchecked)),
            };
            checked.unchecked = unchecked.into_iter().collect();
            let runner = self.language.runner();
            return Ok(Vec::from_iter(
                failed
                    .into_iter()
                    .map(|(title, why)| (title, format!("it fails under {runner}: {why}"))),
            ));
        };
        let outcome = self.language.validate_together(files, order).await?;
        let failed = failed_cases(&outcome).into_iter().map(|(title, message)| {
            (title, format!("it breaks the suite when run with the others: {message}"))
        });
        if order == 0 {
            checked.coverage = outcome.coverage;
        }
        Ok(failed.collect())
    }

    /// Halves its way to the test whose presence breaks the suite. Older tests get the benefit of the doubt.
    async fn search(&self, drafts: &[Draft], victim: Option<Place>, run: Run) -> Result<Place> {
        let is_new = |&(file, test): &Place| drafts[file].tests[test].is_new;
        let mut places: Vec<_> = drafts
            .iter()
            .enumerate()
            .flat_map(|(file, draft)| (0..draft.tests.len()).map(move |test| (file, test)))
            .collect();
        places.sort_by_key(|place| (Some(*place) != victim, is_new(place)));
        let (mut sound, mut broken) = (0, places.len());
        while broken - sound > 1 {
            let half = sound.midpoint(broken);
            let mut files = self.print(drafts, &places[..half].iter().copied().collect()).await?;
            if let Run::UnderRunner = run {
                self.language.conform(&mut files).await?;
            }
            let failed = self.run(&files, run, &mut Checked::default()).await?;
            *if failed.is_empty() { &mut sound } else { &mut broken } = half;
        }
        let spoiler = places[broken - 1];
        // Between two older tests, the one that fails is the news.
        Ok(victim.filter(|_| !is_new(&spoiler)).unwrap_or(spoiler))
    }

    /// Formatted, since that alone can break a test that depends on a function's text.
    async fn print(
        &self,
        drafts: &[Draft],
        places: &HashSet<Place>,
    ) -> Result<Vec<(PathBuf, String)>> {
        let mut files = Vec::new();
        for (file, draft) in drafts.iter().enumerate() {
            let tests =
                (0..).zip(draft.placed()).filter(|(test, _)| places.contains(&(file, *test)));
            let tests = Vec::from_iter(tests.map(|(_, test)| test));
            if !tests.is_empty() {
                let text = self.language.draft(&draft.path, &tests).text;
                files.push((draft.path.clone(), self.language.format(&draft.path, &text).await?));
            }
        }
        Ok(files)
    }

    fn remove(&self, drafts: &mut [Draft], culprits: Vec<(Place, &String)>, checked: &mut Checked) {
        for ((file, test), why) in BTreeMap::from_iter(culprits).into_iter().rev() {
            let (entry, path) = (drafts[file].tests.remove(test), drafts[file].path.clone());
            let title =
                self.language.draft(&path, std::slice::from_ref(&entry.test)).titles.concat();
            checked.is_broken |= !entry.is_new && !(self.may_drop)(&entry.test.group);
            checked.dropped.push(Dropped { path, entry, title, why: why.to_owned() });
        }
    }
}
