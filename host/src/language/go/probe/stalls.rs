//! Keeps calls that block, end the process or do vast work from taking all of the search's time.

use std::collections::HashMap;

use super::supply::{ROOT, Site, Supply};
use super::value::{Shape, Value};
use crate::language::go::guest::{End, Reply, Silence};

/// What these cost, in runs: the wait for a call that blocks, a new process, and a heavy call.
const WAIT: i64 = 20_000;
const RESTART: i64 = 2_000;
const HEAVY: i64 = 1_000;

/// What may be to blame.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Suspect {
    Callee(usize),
    /// A large value of a type, or an open channel, for a parameter of that name or for any.
    Large(usize, Option<String>),
    /// A short duration for this callee.
    Brief(usize),
}

#[derive(Default)]
pub struct Stalls {
    /// What each has cost, less its runs that ended.
    debts: HashMap<Suspect, i64>,
    /// By callee: how many calls that it had a part in have worked, and the cost of the plainest that died.
    worked: HashMap<usize, u32>,
    plainest: HashMap<usize, u32>,
}

fn is_large(shape: &Shape) -> bool {
    let has_exponent = |part: &[u8]| {
        let digits = part.strip_prefix(b"-").unwrap_or(part).iter();
        digits.take_while(|one| one.is_ascii_digit()).count() > 2
    };
    match shape {
        Shape::Int(number) => number.abs() > 300,
        Shape::Float(bits) => *bits != 0 && !(1e-9..1e9).contains(&f64::from_bits(*bits).abs()),
        Shape::Text(text) => text.split(|one| b"eE".contains(one)).skip(1).any(has_exponent),
        Shape::Channel { closed } => !closed,
        _ => false,
    }
}

fn large_parts<'a>(supply: &Supply<'a>, value: &Value, site: Site<'a>, all: &mut Vec<Suspect>) {
    if is_large(&value.shape) {
        all.extend([Some(site.name.to_owned()), None].map(|name| Suspect::Large(value.kind, name)));
    }
    for (place, part) in value.parts.iter().enumerate() {
        large_parts(supply, part, supply.inside(value, place, site), all);
    }
}

fn large(supply: &Supply, call: &Value) -> Vec<Suspect> {
    let mut all = Vec::new();
    large_parts(supply, call, ROOT, &mut all);
    all
}

fn brief(supply: &Supply, call: &Value) -> Vec<Suspect> {
    let given =
        call.all().into_iter().filter(|one| one.parts.iter().any(|part| supply.is_brief(part)));
    given.filter_map(Value::callee).map(Suspect::Brief).collect()
}

fn callees(call: &Value) -> impl Iterator<Item = usize> {
    call.all().into_iter().filter_map(Value::callee)
}

impl Stalls {
    fn charge(&mut self, suspects: Vec<Suspect>, amount: i64) {
        let share = amount / (suspects.len() as i64 / 2).max(1);
        suspects.into_iter().for_each(|one| *self.debts.entry(one).or_default() += share);
    }

    /// Large values get the blame, or else the callee that has worked least.
    pub fn died(&mut self, supply: &Supply, call: &Value, silence: Silence) {
        let mut suspects = large(supply, call);
        if let Some(callee) = callees(call).min_by_key(|callee| self.worked.get(callee))
            && suspects.is_empty()
        {
            let plainest = self.plainest.entry(callee).or_insert(u32::MAX);
            *plainest = supply.cost(call).min(*plainest);
            suspects.push(Suspect::Callee(callee));
        }
        self.charge(suspects, if silence == Silence::Blocked { WAIT } else { RESTART });
    }

    pub fn ended(&mut self, supply: &Supply, call: &Value, reply: &Reply) {
        if reply.leaks {
            self.charge(brief(supply, call), RESTART);
        }
        if reply.heavy {
            return self.charge(large(supply, call), HEAVY);
        }
        if reply.end == End::Well {
            callees(call).for_each(|callee| *self.worked.entry(callee).or_default() += 1);
        }
        if let Some(debt) = call.callee().and_then(|one| self.debts.get_mut(&Suspect::Callee(one)))
        {
            *debt = (*debt - 2).max(0);
        }
    }

    /// A callee in debt gets only calls that are plainer than any that died, and in the end none.
    pub fn forbids(&self, supply: &Supply, call: &Value) -> bool {
        let is_barred = |suspect: Suspect| {
            let debt = self.debts.get(&suspect).copied().unwrap_or(0);
            match suspect {
                Suspect::Large(_, Some(_)) | Suspect::Brief(_) => debt >= WAIT / 2,
                Suspect::Large(_, None) => debt >= 3 * WAIT,
                Suspect::Callee(callee) => {
                    debt > 2 * WAIT
                        || debt > WAIT / 2 && supply.cost(call) >= self.plainest[&callee]
                }
            }
        };
        !self.debts.is_empty()
            && callees(call)
                .map(Suspect::Callee)
                .chain(large(supply, call))
                .chain(brief(supply, call))
                .any(is_barred)
    }
}
