//! The analysis, with a lab whose suite is a table.

use super::*;
use crate::domain::Contact;

/// Case 0 is broad and case 1 narrow. Mutant 3 acts at load time, and nothing reaches mutant 4.
#[derive(Default)]
struct Table {
    tried: Vec<(u32, bool, Vec<usize>)>,
    stop: Option<CancellationToken>,
}

const KILLERS: [&[usize]; 5] = [&[0, 1], &[], &[], &[0], &[]];

impl Lab for Table {
    async fn baseline(&mut self) -> Result<Baseline> {
        let contact = |reached: &[u32], infected: &[u32]| Contact {
            reached: reached.into(),
            infected: infected.into(),
        };
        let contacts = [contact(&[0, 1, 2], &[0, 1]), contact(&[0], &[0])];
        let cases = (0..).zip(contacts).map(|(number, contact)| Witness {
            number,
            test: number,
            title: String::new(),
            contact,
        });
        Ok(Baseline {
            mutants: (0..5).collect(),
            loading: contact(&[3], &[3]),
            cases: cases.collect(),
        })
    }

    async fn judge(&mut self, trial: &Trial) -> Result<(Fate, Option<usize>)> {
        if let Some(stop) = self.stop.as_ref().filter(|_| self.tried.len() == 2) {
            stop.cancel();
            std::future::pending::<()>().await;
        }
        self.tried.push((trial.mutant, trial.from_load, trial.cases.clone()));
        let killer = trial.cases.iter().find(|case| KILLERS[trial.mutant as usize].contains(case));
        Ok((if killer.is_some() { Fate::Killed } else { Fate::Survived }, killer.copied()))
    }
}

fn check(table: Table, tiers: [u32; 2]) -> (Fates, Table) {
    let (stop, mut labs) = (table.stop.clone().unwrap_or_default(), [table]);
    let runtime = tokio::runtime::Builder::new_current_thread().build().unwrap();
    let fates = runtime.block_on(analyse(&mut labs, &tiers, |_| true, &stop)).unwrap().unwrap();
    let [table] = labs;
    (fates, table)
}

#[test]
fn only_cases_that_a_mutant_affects_run_and_the_narrowest_goes_first() {
    let (fates, mut table) = check(Table::default(), [0, 0]);
    table.tried.sort();
    assert_eq!(table.tried, [(0, false, vec![1, 0]), (1, false, vec![0]), (3, true, vec![1, 0])]);
    assert_eq!([fates[&0], fates[&3]], [(Fate::Killed, Some(1)), (Fate::Killed, Some(0))]);
    let score = Score { score: 40.0, killed: 2, survived: 2, no_coverage: 1, ..Score::default() };
    assert_eq!(Score::of(&fates), Some(score));
}

#[test]
fn a_lower_tier_gets_the_credit() {
    assert_eq!(check(Table::default(), [0, 1]).0[&0], (Fate::Killed, Some(0)));
}

#[test]
fn a_stop_leaves_a_sample_that_says_so() {
    let table = Table { stop: Some(CancellationToken::new()), ..Table::default() };
    let score = Score::of(&check(table, [0, 0]).0).unwrap();
    let judged = score.killed + score.survived + score.no_coverage;
    assert!(score.skipped > 0 && judged + score.skipped == 5, "{score:?}");
    assert_eq!(Score::of(&[(0, (Fate::Skipped, None))].into()), None);
}

#[test]
fn what_earlier_tests_caught_counts_no_more_than_the_sample_of_the_rest() {
    let mut order = Vec::from_iter(0..1000);
    order.sort_by_key(|&mutant| turn(mutant));
    let first = (0..500).map(|mutant| (mutant, (Fate::Killed, None)));
    let second = order.iter().enumerate().filter(|(_, mutant)| **mutant >= 500);
    let second = second.map(|(place, &mutant)| {
        (mutant, (if place < 200 { Fate::Survived } else { Fate::Skipped }, None))
    });
    let score = Score::of(&combine(first.collect(), second.collect())).unwrap();
    assert!((40.0..60.0).contains(&score.score), "{score:?}");
    assert_eq!(score.killed + score.survived + score.skipped, 1000);
}
