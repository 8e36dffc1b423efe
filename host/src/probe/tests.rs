//! The search, on a made-up language whose programs are lists of digits.

use anyhow::Result;
use fastrand::Rng;
use tokio_util::sync::CancellationToken;

use super::*;
use crate::domain::{FindingKind, Suspicion};

/// Each right digit of the code reaches an arm, and each wrong one the other. A 9 is nonsense.
struct Safe(Goals);

const CODE: [u8; 4] = [4, 9, 1, 7];

fn trace(digits: &[u8]) -> Trace {
    let right = digits.iter().zip(CODE).take_while(|(one, other)| **one == *other).count();
    let wrong = (right < CODE.len()).then_some(2 * right as u32 + 1);
    Trace {
        hits: (0..right as u32).map(|step| 2 * step).chain(wrong).map(|goal| goal * 4).collect(),
        rules: Rules::of([(Rule::Garbage, digits.contains(&9))]),
        reading: digits.iter().map(|&digit| 100 + u32::from(digit)).sum(),
        succeeded: true,
        finding: digits.starts_with(&CODE).then(|| Suspicion {
            kind: FindingKind::Crash,
            message: "opens".into(),
            expected: None,
        }),
        ..Trace::default()
    }
}

impl Executor for Safe {
    type Program = Vec<u8>;
    type Notes = ();

    fn functions(&self) -> usize {
        1
    }

    fn goals(&self) -> &Goals {
        &self.0
    }

    fn generate(&self, _: usize, random: &mut Rng) -> Option<Vec<u8>> {
        Some((0..6).map(|_| random.u8(..10)).collect())
    }

    fn mutate(&self, parent: &Vec<u8>, (): &(), _: &Vec<u8>, random: &mut Rng) -> Vec<u8> {
        [&parent[..random.usize(..=parent.len())], &[random.u8(..10), random.u8(..10)]].concat()
    }

    fn shrink(&self, program: &Vec<u8>, (): &(), _: bool) -> Vec<Vec<u8>> {
        (0..program.len()).map(|length| program[..length].to_vec()).collect()
    }

    async fn run(&mut self, programs: &[Vec<u8>]) -> Result<Vec<Trace>> {
        Ok(programs.iter().map(|program| trace(program)).collect())
    }

    async fn study(&mut self, programs: &[Vec<u8>]) -> Result<Vec<(Trace, ())>> {
        Ok(programs.iter().map(|program| (trace(program), ())).collect())
    }

    fn learn(&mut self, _: &Vec<u8>, _: &Trace, (): &()) -> bool {
        false
    }
}

fn search(seed: u64, max_executions: Option<usize>) -> Search<Safe> {
    let mut goals = Goals::default();
    CODE.iter().for_each(|_| goals.add(2));
    let mut search = Search::new(Safe(goals), seed);
    let effort = Effort { max_executions, patience: 2000, stop: CancellationToken::new() };
    let work =
        async { search.explore(Vec::new(), &effort).await.and(search.shrink(&effort).await) };
    tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(work).unwrap();
    search
}

#[test]
fn it_climbs_through_nonsense_but_chooses_only_the_smallest_sound_programs() {
    for seed in 0..10 {
        let Search { corpus, executor, findings, .. } = search(seed, None);
        assert_eq!(corpus.best.len(), 8);
        assert!(corpus.turned_away[&Rule::Garbage] > 0);
        assert!(findings[&0].1.starts_with(&CODE));
        let chosen =
            corpus.choose(&executor.0).into_iter().map(|entry| &corpus.entries[entry].program);
        assert_eq!(Vec::from_iter(chosen), [&vec![], &vec![4]]);
    }
}

#[test]
fn a_budget_is_held_exactly_and_a_seed_repeats() {
    let programs = |seed| {
        let search = search(seed, Some(300));
        assert_eq!(search.executions, 300);
        Vec::from_iter(search.corpus.entries.into_iter().map(|entry| entry.program))
    };
    assert_eq!(programs(1), programs(1));
    assert_ne!(programs(1), programs(2));
}
