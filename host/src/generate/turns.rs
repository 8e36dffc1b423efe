//! Decides whose request goes next, and which requests the budget pays for.
//!
//! Requests are ranked in rounds: every function's first, in order, then every function's second.
//! The budget pays for the best ranked, so it is spread over all functions, and what it buys does
//! not depend on which answers happen to come back first.

use std::cell::RefCell;
use std::collections::BTreeMap;

use tokio::sync::oneshot;

pub struct Turns(RefCell<Queue>);

struct Queue {
    budget: Option<usize>,
    /// Whether a round waits for the one before, as it must when the price of a request is not known.
    in_step: bool,
    free_slots: usize,
    functions: Vec<Account>,
    /// By round, then function.
    waiting: BTreeMap<(usize, usize), oneshot::Sender<bool>>,
}

#[derive(Clone, Default)]
struct Account {
    used: usize,
    closed: bool,
}

/// The right to make one request. Dropping it lets the next one start.
pub struct Turn<'a>(&'a Turns);

impl Turns {
    pub fn new(functions: usize, slots: usize, budget: Option<usize>, in_step: bool) -> Self {
        Self(RefCell::new(Queue {
            budget,
            in_step,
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
        receiver.await.ok()?.then(|| Turn(self))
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
            if sender.send(paid).is_ok() && paid {
                queue.free_slots -= 1;
                queue.functions[function].used += 1;
            } else {
                queue.functions[function].closed = true;
            }
        }
    }
}

impl Queue {
    /// None while that depends on whether other functions will want more requests.
    fn pays_for(&self, round: usize, function: usize) -> Option<bool> {
        if self.in_step && self.functions.iter().any(|other| !other.closed && other.used < round) {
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

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.0.change(|queue| queue.free_slots += 1);
    }
}
