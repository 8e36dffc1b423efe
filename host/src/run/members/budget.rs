//! Deals one budget out to the members. What one of them leaves goes to those after it.

use std::cmp::Reverse;
use std::time::Duration;

use super::Member;
use crate::config::{Dollars, Settings};
use crate::run::Stop;
use crate::run::clock::Used;

/// With less time than this a member gets no suite, so it is better to do fewer of them.
const LEAST_TIME: Duration = Duration::from_secs(5);

/// What a member with neither tests nor a runner counts for, against one of its size that has.
const UNTESTED_WEIGHT: f64 = 0.25;

/// What is left. None is no limit.
pub struct Budget {
    time: Option<Duration>,
    requests: Option<usize>,
    tokens: Option<u64>,
    cost: Option<f64>,
    executions: Option<usize>,
}

/// A member, and its share of what is left when its turn comes.
pub struct Turn<'a> {
    pub member: &'a Member,
    share: f64,
    /// How many come after it.
    waiting: u32,
}

/// The lesser of two limits.
fn least<T: PartialOrd>(one: Option<T>, other: Option<T>) -> Option<T> {
    one.into_iter().chain(other).reduce(|one, other| if other < one { other } else { one })
}

impl Budget {
    pub fn of(settings: &Settings, time: Option<Duration>) -> Self {
        Self {
            time,
            requests: settings.max_requests,
            tokens: settings.max_tokens,
            cost: settings.max_cost.map(|Dollars(most)| most),
            executions: settings.max_executions,
        }
    }

    /// Each member comes with how much there is to do in it.
    pub fn turns<'a>(&self, mut members: Vec<(&'a Member, u64)>) -> Vec<Turn<'a>> {
        // If the time does not reach for all, the next run starts with those that went without.
        members.sort_by_key(|&(Member { contents, name, .. }, size)| {
            (!contents.is_tested, self.time.and(contents.last_run), Reverse(size), name)
        });
        // Much of the cost of a member is the same whatever its size.
        let weights = Vec::from_iter(members.iter().map(|(member, size)| {
            (*size.max(&1) as f64).sqrt()
                * if member.contents.is_tested { 1.0 } else { UNTESTED_WEIGHT }
        }));
        let turns = members.iter().enumerate().map(|(place, (member, _))| Turn {
            member,
            share: weights[place] / weights[place..].iter().sum::<f64>(),
            waiting: (members.len() - place - 1) as u32,
        });
        turns.collect()
    }

    /// It leaves the least for each of those that wait, if it can.
    fn time_for(&self, turn: &Turn) -> Option<Duration> {
        let spare = self.time?.saturating_sub(LEAST_TIME * turn.waiting);
        self.time.map(|left| left.mul_f64(turn.share).min(spare).max(LEAST_TIME).min(left))
    }

    /// `given` with a member's share of each budget, or with its own limit if that is lower.
    pub fn allot(&self, turn: &Turn, given: Settings) -> Settings {
        let (own, share) = (&turn.member.settings, turn.share);
        let part = |left: usize| (left as f64 * share).ceil() as usize;
        let tokens = self.tokens.map(|left| (left as f64 * share).ceil() as u64);
        let cost = least(self.cost.map(|left| left * share), own.max_cost.map(|most| most.0));
        Settings {
            time_limit: least(self.time_for(turn), own.time_limit),
            max_requests: least(self.requests.map(part), own.max_requests),
            max_tokens: least(tokens, own.max_tokens),
            max_cost: cost.map(Dollars),
            max_executions: least(self.executions.map(part), own.max_executions),
            ..given
        }
    }

    /// Checking a suite is never cut short, so a member may pass its time. That comes out of the
    /// others' shares, but does not cost them their turns.
    pub fn charge(&mut self, turn: &Turn, used: Used) {
        self.time = self.time.zip(self.time_for(turn)).map(|(left, allotted)| {
            left.saturating_sub(used.time).max((left - allotted).min(LEAST_TIME * turn.waiting))
        });
        self.requests = self.requests.map(|left| left.saturating_sub(used.requests));
        self.tokens = self.tokens.map(|left| left.saturating_sub(used.tokens));
        self.cost = self.cost.map(|left| (left - used.cost).max(0.0));
        self.executions = self.executions.map(|left| left.saturating_sub(used.executions));
    }

    /// What keeps any more members from being done. The probe needs no requests, tokens or money.
    pub fn shortage(&self) -> Option<(Stop, &'static str)> {
        if self.time.is_some_and(|left| left < Duration::from_secs(1)) {
            Some((Stop::TimeLimit, "the time ran out first; run again, or raise --time-limit"))
        } else if self.executions == Some(0) {
            Some((Stop::MaxExecutions, "the executions ran out first; raise --max-executions"))
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::super::Contents;
    use super::*;

    fn member(name: &str, is_tested: bool, has_run: bool) -> Member {
        let last_run = has_run.then(SystemTime::now);
        let (folder, path, settings) = Default::default();
        let contents = Contents { bytes: 0, is_tested, last_run };
        Member { folder, name: name.to_owned(), path, settings, contents }
    }

    #[test]
    fn tested_members_go_first_and_those_that_went_without_time_before_the_others() {
        let all =
            [member("site", false, false), member("big", true, true), member("small", true, false)];
        let order = |time| {
            let sized = all.iter().zip([6400, 900, 100]).collect();
            let turns = Budget::of(&Settings::default(), time).turns(sized);
            Vec::from_iter(
                turns.iter().map(|turn| format!("{} {:.2}", turn.member.name, turn.share)),
            )
        };
        assert_eq!(order(None), ["big 0.50", "small 0.33", "site 1.00"]);
        assert_eq!(order(Some(LEAST_TIME)), ["small 0.17", "big 0.60", "site 1.00"]);
    }

    #[test]
    fn what_one_member_leaves_goes_to_the_next() {
        let (none, seconds) = (Settings::default, Duration::from_secs);
        let (max_tokens, max_cost) = (Some(1000), Some(Dollars(2.0)));
        let whole = Settings { max_requests: Some(9), max_tokens, max_cost, ..none() };
        let settings = Settings { max_requests: Some(6), time_limit: Some(seconds(600)), ..none() };
        let all = [member("a", true, false), Member { settings, ..member("b", true, false) }];
        let mut budget = Budget::of(&whole, Some(seconds(100)));
        let turns = budget.turns(all.iter().zip([1, 1]).collect());
        let limits = |one: Settings| {
            (one.time_limit, one.max_requests, one.max_tokens, one.max_cost.map(|most| most.0))
        };
        let first = budget.allot(&turns[0], none());
        assert_eq!(first.max_executions, None);
        assert_eq!(limits(first), (Some(seconds(50)), Some(5), Some(500), Some(1.0)));
        let used = Used { time: seconds(10), requests: 2, tokens: 1200, cost: 0.5, executions: 7 };
        budget.charge(&turns[0], used);
        let last = budget.allot(&turns[1], none());
        assert_eq!(limits(last), (Some(seconds(90)), Some(6), Some(0), Some(1.5)));
    }

    #[test]
    fn each_member_that_the_time_reaches_for_gets_a_turn_however_long_the_others_take() {
        let all = ["a", "b", "c"].map(|name| member(name, true, false));
        for (limit, expected) in [(60, &[50, 5, 5][..]), (15, &[5, 5, 5]), (8, &[5, 3])] {
            let mut budget = Budget::of(&Settings::default(), Some(Duration::from_secs(limit)));
            let mut given = Vec::new();
            for turn in budget.turns(all.iter().zip([1_000_000, 1, 1]).collect()) {
                if budget.shortage().is_none() {
                    given.extend(budget.time_for(&turn).map(|time| time.as_secs()));
                    budget.charge(&turn, Used { time: Duration::from_secs(99), ..Used::default() });
                }
            }
            assert_eq!(given, expected);
        }
    }
}
