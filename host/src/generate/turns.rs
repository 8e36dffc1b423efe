//! Decides whose request goes next, and which requests the budget pays for.
//!
//! Requests are ranked in rounds: every function's first, in order, then every function's second.
//! The budget pays for the best ranked, so it is spread over all functions, and what it buys does
//! not depend on which answers happen to come back first. For the same reason, a budget of tokens or
//! money counts only the requests that must have ended before this one can start.

use std::cell::RefCell;
use std::collections::BTreeMap;

use tokio::sync::oneshot;

use crate::domain::{Answer, Spend};

pub struct Turns(RefCell<Queue>);

struct Queue {
    budget: Option<usize>,
    /// Whether requests start in the order of their rank, as they must when their price is not known.
    in_step: bool,
    slots: usize,
    /// Each request that has started, with its round and, once it has ended, what it came to.
    ledger: Vec<(usize, Option<Spend>)>,
    free_slots: usize,
    functions: Vec<Account>,
    /// By round, then function.
    waiting: BTreeMap<(usize, usize), oneshot::Sender<Option<usize>>>,
}

#[derive(Clone, Default)]
struct Account {
    used: usize,
    closed: bool,
}

/// The right to make one request. Dropping it lets the next one start.
pub struct Turn<'a> {
    turns: &'a Turns,
    /// In the ledger.
    place: usize,
}

impl Turns {
    pub fn new(functions: usize, slots: usize, budget: Option<usize>, in_step: bool) -> Self {
        Self(RefCell::new(Queue {
            budget,
            in_step,
            slots,
            ledger: Vec::new(),
            free_slots: slots,
            functions: vec![Account::default(); functions],
            waiting: BTreeMap::new(),
        }))
    }

    /// None if the budget does not reach this request.
    pub async fn take(&self, function: usize) -> Option<Turn<'_>> {
        let (sender, receiver) = oneshot::channel();
        self.change(|queue| {
            drop(queue.waiting.insert((queue.functions[function].used, function), sender))
        });
        Some(Turn { turns: self, place: receiver.await.ok()?? })
    }

    /// The function will make no more requests.
    pub fn close(&self, function: usize) {
        self.change(|queue| queue.functions[function].closed = true);
    }

    fn change(&self, change: impl FnOnce(&mut Queue)) {
        let mut queue = self.0.borrow_mut();
        change(&mut queue);
        while let Some((&(round, function), _)) = queue.waiting.first_key_value()
            && let Some(paid) = queue.pays_for(round, function)
            && (queue.free_slots > 0 || !paid)
            && let Some((_, sender)) = queue.waiting.pop_first()
        {
            if sender.send(paid.then_some(queue.ledger.len())).is_ok() && paid {
                queue.ledger.push((round, None));
                queue.free_slots -= 1;
                queue.functions[function].used += 1;
            } else {
                queue.functions[function].closed = true;
            }
        }
    }
}

impl Queue {
    /// The requests that have to end before the one at this place in the ledger starts.
    fn before(&self, place: usize, round: usize) -> &[(usize, Option<Spend>)] {
        let earlier = self.ledger.partition_point(|(own, _)| *own < round);
        &self.ledger[..earlier.max((place + 1).saturating_sub(self.slots))]
    }

    /// None while that depends on whether other functions will want more requests.
    fn pays_for(&self, round: usize, function: usize) -> Option<bool> {
        let is_ahead = |(other, account): (usize, &Account)| {
            !account.closed && account.used < round + usize::from(other < function)
        };
        if self.in_step
            && (self.functions.iter().enumerate().any(is_ahead)
                || self.before(self.ledger.len(), round).iter().any(|(_, spend)| spend.is_none()))
        {
            return None;
        }
        let Some(budget) = self.budget else { return Some(true) };
        let (mut surely_ahead, mut perhaps_ahead) = (0, 0);
        for (other, account) in self.functions.iter().enumerate() {
            let most = round + usize::from(other < function);
            surely_ahead += account.used.min(most);
            perhaps_ahead += if account.closed { account.used.min(most) } else { most };
        }
        (perhaps_ahead < budget || surely_ahead >= budget).then_some(perhaps_ahead < budget)
    }
}

impl Turn<'_> {
    /// What a budget of tokens or money is held against. `earlier` is from before these turns.
    pub fn spent(&self, earlier: Spend) -> Spend {
        let queue = self.turns.0.borrow();
        let known =
            if queue.in_step { queue.before(self.place, queue.ledger[self.place].0) } else { &[] };
        known.iter().filter_map(|(_, spend)| *spend).fold(earlier, Spend::plus)
    }

    pub fn end_with(self, answer: &Answer) {
        self.turns.0.borrow_mut().ledger[self.place].1 = Some(Spend::default().and(answer));
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.turns.change(|queue| {
            queue.free_slots += 1;
            queue.ledger[self.place].1.get_or_insert_default();
        });
    }
}
