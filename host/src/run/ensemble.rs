//! Runs the suite as a whole, and drops the tests that pass only alone.

use std::path::PathBuf;

use anyhow::Result;

use super::drafts::Draft;
use crate::domain::{Coverage, Event, Outcome, Progress, Verdict};
use crate::language::{Language, Rehearsal, Survey};

/// As written, reversed, and shuffled.
const ORDERS: u32 = 3;

/// After so many searches for a test that spoils others, those that fail are dropped in its place.
const MOST_SEARCHES: usize = 12;

/// A draft, and a test in it.
type Place = (usize, usize);

pub struct Ensemble<'a> {
    pub language: &'a Language,
    pub survey: &'a Survey,
    pub progress: &'a Progress,
}

impl Ensemble<'_> {
    /// Gives the coverage of what is left.
    pub async fn settle(&self, drafts: &mut [Draft]) -> Result<Coverage> {
        let mut searches = 0;
        'again: loop {
            let mut files = Vec::new();
            for draft in drafts.iter().filter(|draft| !draft.tests.is_empty()) {
                files.push((draft.path.clone(), draft.text(self.language).await?));
            }
            if files.is_empty() {
                return Ok(Coverage::default());
            }
            let mut coverage = None;
            for order in 0..ORDERS {
                let outcome = self.language.validate_together(&files, order).await?;
                if is_broken(&outcome) {
                    let failed =
                        outcome.cases.iter().filter(|case| case.verdict >= Verdict::Timeout);
                    let mut culprits = self.find(
                        drafts,
                        &failed.map(|case| case.titles.join(" ")).collect::<Vec<_>>(),
                    );
                    searches += 1;
                    if culprits.is_empty() || searches <= MOST_SEARCHES {
                        culprits =
                            vec![self.search(drafts, culprits.first().copied(), order).await?];
                    }
                    let failure =
                        outcome.failure.map(|failure| failure.message).unwrap_or_default();
                    self.remove(
                        drafts,
                        culprits,
                        &format!("it breaks the suite when run with the others: {failure}"),
                    );
                    continue 'again;
                }
                coverage.get_or_insert(outcome.coverage);
            }
            let runner = self.language.runner();
            let doubt = match self.language.rehearse(&files, self.survey).await? {
                Rehearsal::Passed => None,
                Rehearsal::Impossible(why) => Some(why),
                Rehearsal::Failed(titles) => match self.find(drafts, &titles) {
                    culprits if culprits.is_empty() => Some(format!("`{}` fails there", titles[0])),
                    culprits => {
                        self.remove(drafts, culprits, &format!("it fails under {runner}"));
                        continue;
                    }
                },
            };
            if let Some(why) = doubt {
                (self.progress)(Event::Warning(format!(
                    "the suite passes in the validator, but could not be confirmed under {runner}: {why}"
                )));
            }
            return Ok(coverage.unwrap_or_default());
        }
    }

    /// The tests that hold the cases with these whole titles.
    fn find(&self, drafts: &[Draft], titles: &[String]) -> Vec<Place> {
        let of_draft = |(file, draft): (usize, &Draft)| {
            (0..)
                .zip(self.language.draft(&draft.path, &draft.placed()).titles)
                .map(move |(test, title)| ((file, test), title + " "))
        };
        let all: Vec<_> = drafts.iter().enumerate().flat_map(of_draft).collect();
        let closest = |title: &String| {
            all.iter()
                .filter(|(_, known)| format!("{title} ").starts_with(known))
                .max_by_key(|(_, known)| known.len())
        };
        titles.iter().filter_map(closest).map(|(place, _)| *place).collect()
    }

    /// Halves its way to the test whose presence breaks the suite. Older tests get the benefit of the doubt.
    async fn search(&self, drafts: &[Draft], victim: Option<Place>, order: u32) -> Result<Place> {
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
            let outcome = self
                .language
                .validate_together(&self.print(drafts, &places[..half]).await?, order)
                .await?;
            *if is_broken(&outcome) { &mut broken } else { &mut sound } = half;
        }
        let spoiler = places[broken - 1];
        Ok(victim.filter(|victim| is_new(victim) && !is_new(&spoiler)).unwrap_or(spoiler))
    }

    /// Formatted, since that alone can break a test that depends on a function's text.
    async fn print(&self, drafts: &[Draft], places: &[Place]) -> Result<Vec<(PathBuf, String)>> {
        let mut files = Vec::new();
        for (file, draft) in drafts.iter().enumerate() {
            let tests: Vec<_> = (0..)
                .zip(draft.placed())
                .filter(|(test, _)| places.contains(&(file, *test)))
                .map(|(_, test)| test)
                .collect();
            if !tests.is_empty() {
                let text = self
                    .language
                    .format(&draft.path, &self.language.draft(&draft.path, &tests).text)
                    .await?;
                files.push((draft.path.clone(), text));
            }
        }
        Ok(files)
    }

    fn remove(&self, drafts: &mut [Draft], mut places: Vec<Place>, why: &str) {
        places.sort_unstable();
        places.dedup();
        for (file, test) in places.into_iter().rev() {
            let entry = drafts[file].tests.remove(test);
            let message = format!(
                "dropped `{}`: {why}",
                self.language.draft(&drafts[file].path, &[entry.test]).titles.concat()
            );
            (self.progress)(if entry.is_new {
                Event::Detail(message)
            } else {
                Event::Warning(message)
            });
        }
    }
}

fn is_broken(outcome: &Outcome) -> bool {
    outcome.verdict >= Verdict::Timeout
}
