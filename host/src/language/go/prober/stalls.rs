//! Keeps calls that block or end the process from taking all of the search's time.

use std::collections::HashMap;

use super::value::Value;
use crate::language::go::guest::Silence;

/// What a death costs, in runs: the wait for a call that blocks, or a new process.
const WAIT: i64 = 20_000;
const RESTART: i64 = 300;

/// By callee.
#[derive(Default)]
pub struct Stalls(HashMap<usize, Record>);

struct Record {
    /// What its deaths have cost, less its runs that ended.
    debt: i64,
    /// The cost of the plainest call that died.
    plainest: u32,
}

impl Stalls {
    pub fn died(&mut self, call: &Value, cost: u32, silence: Silence) {
        for callee in call.all().into_iter().filter_map(Value::callee) {
            let record = self.0.entry(callee).or_insert(Record { debt: 0, plainest: cost });
            record.debt += if silence == Silence::Blocked { WAIT } else { RESTART };
            record.plainest = record.plainest.min(cost);
        }
    }

    pub fn ended(&mut self, call: &Value) {
        if let Some(record) = call.callee().and_then(|callee| self.0.get_mut(&callee)) {
            record.debt = (record.debt - 10).max(0);
        }
    }

    /// A callee in debt gets only calls that are plainer than any that died, and in the end none.
    pub fn forbids(&self, call: &Value, cost: impl Fn() -> u32) -> bool {
        let mut records = (!self.0.is_empty())
            .then(|| call.all())
            .into_iter()
            .flatten()
            .filter_map(|value| self.0.get(&value.callee()?));
        records
            .any(|record| record.debt > 3 * WAIT || record.debt > WAIT && cost() >= record.plainest)
    }
}
