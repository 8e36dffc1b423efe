//! Keeps functions that block, crash or leave endless work from taking all of the search's time.
//! One such run costs as much as a thousand others.

use std::collections::HashMap;

use super::program::{Program, Step};

/// What a new worker costs, in the units of a debt. So many bytes to load again cost one of those.
const WORKER: usize = 1000;
const BYTES: usize = 4000;

/// So much debt tells nothing about a function yet.
const FORGIVEN: usize = WORKER;

/// A function gets as many programs as run up this much in one batch.
const ALLOWANCE: usize = WORKER / 8;

/// What a run cost beside its own time.
#[derive(Clone, Copy)]
pub enum Loss {
    None,
    /// So many bytes had to be loaded again.
    Reload(usize),
    Worker,
}

#[derive(Clone, Copy, Default)]
struct Record {
    ended: usize,
    debt: usize,
    had_hearing: bool,
}

/// By function.
#[derive(Default)]
pub struct Stalls(HashMap<usize, Record>);

fn called(program: &Program) -> impl Iterator<Item = usize> {
    program.0.iter().filter_map(Step::target)
}

impl Stalls {
    /// The function that has ended least often gets the blame for a stall.
    pub fn note(&mut self, program: &Program, loss: Loss) {
        let debt = match loss {
            Loss::None => 0,
            Loss::Reload(bytes) => bytes.div_ceil(BYTES).min(WORKER),
            Loss::Worker => WORKER,
        };
        let ended = |function: &usize| self.0.get(function).map(|record| record.ended);
        if debt == 0 {
            called(program).for_each(|function| self.0.entry(function).or_default().ended += 1);
        } else if let Some(function) = called(program).min_by_key(ended) {
            self.0.entry(function).or_default().debt += debt;
        }
    }

    /// A function that has used up its ration gets one more fair call of its own, since only such
    /// a call can become a finding.
    pub fn grants_a_hearing(
        &mut self,
        program: &Program,
        is_fair: impl Fn(&Program) -> bool,
    ) -> bool {
        let alone = program.last().target().filter(|_| program.0.len() == 1);
        let Some(record) = alone.and_then(|function| self.0.get_mut(&function)) else {
            return false;
        };
        let grants = !record.had_hearing && is_fair(program);
        record.had_hearing |= grants;
        grants
    }

    /// Says of each program of one batch, in turn, whether it may run.
    pub fn ration(&self) -> impl FnMut(&Program) -> bool + use<> {
        let suspects = self.0.iter().filter(|(_, record)| record.debt > FORGIVEN);
        let mut left = HashMap::<_, _>::from_iter(suspects.map(|(&function, record)| {
            (function, (record.ended * ALLOWANCE).div_ceil(record.debt))
        }));
        move |program| {
            called(program).all(|function| {
                let Some(left) = left.get_mut(&function) else { return true };
                left.checked_sub(1).map(|less| *left = less).is_some()
            })
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::program::Callee;
    use super::super::value::Value;
    use super::*;

    fn calling(functions: &[usize]) -> Program {
        let step = |&target: &usize| Step {
            callee: Callee::Function { target, construct: false },
            receiver: Value::Undefined,
            arguments: Vec::new(),
        };
        Program(functions.iter().map(step).collect())
    }

    #[test]
    fn a_function_gets_fewer_calls_the_more_often_it_stalls() {
        let mut stalls = Stalls::default();
        for (functions, stalled, times) in
            [(&[0, 1][..], false, 240), (&[1], true, 3), (&[0, 2], true, 3), (&[3], true, 1)]
        {
            (0..times).for_each(|_| {
                stalls.note(&calling(functions), if stalled { Loss::Worker } else { Loss::None })
            });
        }
        let mut may_run = stalls.ration();
        let calls = |function| (0..50).filter(|_| may_run(&calling(&[function]))).count();
        assert_eq!([0, 1, 2, 3].map(calls), [50, 10, 0, 50]);
    }
}
