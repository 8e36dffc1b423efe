//! Takes the programs that break a property in turn, and makes a case of each.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;

use super::doubt::Evidence;
use super::examiner::{Examiner, Pace};
use super::file::Suspect;
use super::law::Loss;
use super::weigh::Scales;
use super::{Examination, report};
use crate::probe::search::hash;
use crate::probe::{Effort, Search};

/// Of one way of breaking a property, so many suspects are weighed.
const MOST_WEIGHED: usize = 16;

/// So many are weighed that only `--all-findings` is likely to show.
const MOST_HOPELESS: usize = 16;

impl<P: Examiner> Examination<P> {
    /// Every property's plainest suspect comes before any one's second.
    fn queue(&self, executor: &P) -> Vec<(usize, usize, &Suspect<P>)> {
        let mut all = Vec::new();
        for (&function, file) in &self.files {
            let (mut own, mut turns) =
                (Vec::from_iter(&file.suspects), BTreeMap::<_, usize>::new());
            own.sort_by_cached_key(|(_, one)| one.rank(executor));
            for ((place, way, novelty), one) in own {
                let (belief, is_in_key) = (&file.beliefs[*place], novelty.is_some_and(|one| one.0));
                let turn = turns.entry((place, way, is_in_key));
                let turn = *turn.and_modify(|turn| *turn += 1).or_default();
                let share = 100 * belief.broke[way] / (belief.held + belief.breaches());
                // One that does not end may take all the time that is left.
                let is_dear = one.breach.loss == Loss::Endless;
                let is_vain = Evidence::new(executor, file, *place, one, None).is_hopeless();
                let rank = (is_vain, turn + usize::from(is_dear), is_dear, share);
                all.extend((turn < MOST_WEIGHED).then_some((rank, (function, *place, one))));
            }
        }
        all.sort_by_key(|(rank, _)| *rank);
        all.truncate(all.partition_point(|((is_vain, ..), _)| !is_vain) + MOST_HOPELESS);
        all.into_iter().map(|(_, one)| one).collect()
    }

    pub(super) async fn weigh(&mut self, search: &mut Search<P>, effort: &Effort) -> Result<()> {
        let (mut seen, mut settled, mut cases) = (HashSet::new(), HashSet::new(), Vec::new());
        for (function, place, suspect) in self.queue(&search.executor) {
            let (file, breach) = (&self.files[&function], &suspect.breach);
            let crash = (breach.goal.is_some() || breach.line.is_some())
                .then(|| (breach.goal, breach.line.clone()));
            if search.is_spent(effort) {
                break;
            } else if crash.is_some() && settled.contains(&crash) {
                continue;
            }
            let mut scales = Scales { search, belief: &file.beliefs[place], effort };
            let mut suspect = scales.shrink(suspect.clone()).await?;
            if !seen.insert((place, hash(&suspect.program))) {
                continue;
            }
            let neighbour = scales.neighbour(&suspect).await?;
            // What only ran out of fuel may end after all. A fresh load is dear.
            let evidence =
                Evidence::new(&search.executor, file, place, &suspect, neighbour.as_ref());
            let pace = if evidence.doubt().is_none() { Pace::Alone } else { Pace::Patient };
            let laws = &file.laws[place..=place];
            let again = search.check(&[(&suspect.program, laws)], pace, effort).await?;
            let Some(breach) = again.first().and_then(|one| one.verdict(0).breach()) else {
                continue;
            };
            suspect.breach = breach.clone();
            let mut case = report::of_breach(search, file, place, &suspect, neighbour.as_ref());
            case.broken = Some((function, place));
            settled.extend(case.finding.doubt.is_none().then_some(crash));
            // `__proto__` is the better known way to a prototype.
            let is_roundabout = case.finding.reproduction.contains("prototype");
            cases.push(((case.cause.special.len(), is_roundabout, suspect.plainness.cost), case));
        }
        cases.sort_by_key(|(cost, _)| *cost);
        self.cases.extend(cases.into_iter().map(|(_, case)| case));
        Ok(())
    }
}
