//! Takes the programs that break a property in turn, and makes a case of each.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::examiner::Examiner;
use super::file::Suspect;
use super::law::{Ground, Loss};
use super::weigh::Scales;
use super::{Examination, report};
use crate::domain::FindingKind;
use crate::probe::search::hash;
use crate::probe::{Effort, Search};

/// Of one property, so many suspects are weighed.
const MOST_WEIGHED: usize = 12;

impl<P: Examiner> Examination<P> {
    /// Every property's plainest suspect comes before any one's second.
    fn queue(&self) -> Vec<(usize, usize, &Suspect<P>)> {
        let mut all = Vec::new();
        for (&function, file) in &self.files {
            for (place, belief) in file.beliefs.iter().enumerate() {
                let own = file.suspects.iter().filter(|((of, _), _)| *of == place);
                let mut own = Vec::from_iter(own.map(|(_, one)| one));
                own.sort_by_key(|one| (!one.plainness.is_vouched, one.plainness.cost));
                // Each way of breaking, and each place of a crash, is a suspect of its own.
                let mut turns = BTreeMap::<_, usize>::new();
                for one in own {
                    let turn = turns.entry((one.breach.loss, one.breach.goal, &one.breach.line));
                    let turn = *turn.and_modify(|turn| *turn += 1).or_default();
                    let share = 100 * belief.broke / (belief.held + belief.broke).max(1);
                    // One that does not end may take all the time that is left.
                    let is_dear = one.breach.loss == Loss::Endless;
                    let is_vain = belief.property.ground == Ground::Always
                        && !one.plainness.is_vouched
                        && belief.property.kind != FindingKind::Pollution;
                    all.push((
                        (turn + usize::from(is_dear), is_vain, is_dear, share),
                        (function, place, one),
                    ));
                }
            }
        }
        all.retain(|((turn, ..), _)| *turn < MOST_WEIGHED);
        all.sort_by_key(|((turn, is_vain, is_dear, share), _)| (*is_vain, *turn, *is_dear, *share));
        all.into_iter().map(|(_, one)| one).collect()
    }

    pub(super) async fn weigh(&mut self, search: &mut Search<P>, effort: &Effort) -> Result<()> {
        let (mut seen, mut settled, mut cases) = (HashSet::new(), HashSet::new(), Vec::new());
        for (function, place, suspect) in self.queue() {
            let (file, breach) = (&self.files[&function], &suspect.breach);
            let crash = (breach.goal.is_some() || breach.line.is_some())
                .then(|| (breach.goal, breach.line.clone()));
            if search.is_spent(effort) {
                break;
            } else if crash.is_some() && settled.contains(&crash) {
                continue;
            }
            let mut scales = Scales { search, law: &file.laws[place], effort };
            let mut suspect = scales.shrink(suspect.clone()).await?;
            if !seen.insert((place, hash(&suspect.program))) {
                continue;
            }
            let neighbour = scales.neighbour(&suspect).await?;
            // What only ran out of fuel may end after all.
            let laws = &file.laws[place..=place];
            let again = search.check(&[(&suspect.program, laws)], true, effort).await?;
            let Some(breach) = again.first().and_then(|one| one.verdict(0).breach()) else {
                continue;
            };
            suspect.breach = breach.clone();
            let mut case = report::of_breach(search, file, place, &suspect, neighbour.as_ref());
            case.broken = Some((function, place));
            settled.extend(case.finding.doubt.is_none().then_some(crash));
            // `__proto__` is the better known way to a prototype.
            let is_roundabout = case.finding.reproduction.contains("prototype");
            cases.push(((case.cause.1.len(), is_roundabout, suspect.plainness.cost), case));
        }
        cases.sort_by_key(|(cost, _)| *cost);
        self.cases.extend(cases.into_iter().map(|(_, case)| case));
        Ok(())
    }
}
