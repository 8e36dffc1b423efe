//! Variations that bring calls together: one sets up, lends to, or listens for another.

use std::collections::BTreeSet;
use std::rc::Rc;

use fastrand::Rng;

use super::generate::{Generator, pick};
use super::mutate::bounded;
use super::program::{Access, Callee, Program, Step};
use super::target::{Member, Shape};
use super::value::{Then, Value};
use crate::probe::text::{WORDS, tokens};

/// One of a sorted list, which may be too long to copy without the unwanted.
fn pick_but(
    all: &[usize],
    unwanted: impl Iterator<Item = usize>,
    random: &mut Rng,
) -> Option<usize> {
    let gaps = BTreeSet::from_iter(unwanted.filter_map(|one| all.binary_search(&one).ok()));
    let place = random.choice(0..all.len() - gaps.len())?;
    Some(all[gaps.into_iter().fold(place, |place, gap| place + usize::from(gap <= place))])
}

impl Generator<'_> {
    /// The last call gets arguments that have worked for a function with the same parameters. A
    /// method may also follow `name(value, …)` as `wrap(value).name(…)`.
    pub fn borrow(&mut self, parent: &Program) -> Option<Program> {
        let (known, target) =
            (self.known, parent.last().target().filter(|_| parent.last().is_call())?);
        let own = &known.targets[target];
        let mut wrapped = Vec::from_iter(known.named(own.name()));
        wrapped
            .retain(|other| known.worked.contains_key(other) && own.wraps(&known.targets[*other]));
        let lender = if !wrapped.is_empty() && self.chance(70) {
            *pick(&wrapped, self.random)?
        } else {
            pick_but(known.twins(target), wrapped.into_iter().chain([target]), self.random)?
        };
        let (lender, lists) = (&known.targets[lender], &known.worked[&lender]);
        let (mut program, mut arguments) = (parent.clone(), pick(lists, self.random)?.clone());
        if own.wraps(lender) {
            if self.chance(60)
                && let Some(wrapper) = known.wrapper(target)
            {
                let method = Step { receiver: Value::Var(0), ..parent.last().clone() };
                program = Program(vec![wrapper.clone(), method]);
            }
            let Value::Var(maker) = program.last().receiver else { return None };
            *program.0[maker].arguments.first_mut()? = arguments.remove(0);
        }
        program.0.last_mut()?.arguments = arguments;
        Some(program.settle())
    }

    /// What another program does with the same kind of object comes before the last call, or after it.
    pub fn join(&mut self, parent: &Program) -> Option<Program> {
        let other = pick(self.known.sequels.get(&parent.0[0].callee)?, self.random)?;
        let is_first = parent.0.len() > 1 && self.random.bool();
        Some(if is_first {
            parent.joined(other)
        } else {
            let mut joined = other.joined(parent);
            joined.0[0] = parent.0[0].clone();
            joined
        })
    }

    /// Ends with a method that gives nothing, which may tell those who listen. Before it, a method of
    /// its receiver, or of one of that one's fields, gets a callback.
    pub fn listen(
        &mut self,
        parent: &Program,
        step: usize,
        shapes: &[Option<Rc<Shape>>],
    ) -> Option<Program> {
        let Value::Var(mut holder) = parent.0[step].receiver else { return None };
        let mut shape = shapes.get(holder)?.as_ref().filter(|_| shapes.get(step) == Some(&None))?;
        let mut program = Program(parent.0[..=step].to_vec());
        let fields = shape.members.iter().filter_map(|one| Some((one, one.inner.as_ref()?)));
        if let Some((Member { key, target, .. }, inner)) =
            self.random.choice(Vec::from_iter(fields))
        {
            let callee = Callee::Member { key: key.clone(), access: Access::Get, target: *target };
            program
                .insert(step, Step { callee, receiver: Value::Var(holder), arguments: Vec::new() });
            (holder, shape) = (step, inner);
        }
        let listening = self.use_result(holder, shape).filter(Step::is_call)?;
        let mut listening = self.echoing(listening, parent);
        *listening.arguments.last_mut()? = Value::Spy { arity: 1, then: Then::Nothing };
        program.insert(program.0.len() - 1, listening);
        Some(program)
    }

    /// A call that may hand the package something under a fresh word, which so many times in a
    /// hundred is a pattern.
    pub fn registration(&mut self, patterns: u8) -> Option<Step> {
        let setter = *self.random.choice(&self.known.mute)?;
        let mut step = self.call_of(setter)?.0.pop().filter(|step| step.uses().count() == 0)?;
        *step.arguments.first_mut()? = Value::Fresh { is_pattern: self.chance(patterns) };
        Some(step)
    }

    /// Where two arguments of the last call were alike and a child has changed one, the other follows,
    /// as it must for a function that compares or merges them.
    pub fn mirror(&mut self, parent: &Program, child: &Program) -> Option<Program> {
        let ([one, other, ..], [first, second, ..]) =
            (&parent.last().arguments[..], &child.last().arguments[..])
        else {
            return None;
        };
        (one.kind() == other.kind() && first != second && self.chance(15)).then_some(())?;
        let (from, to) = if first == one { (second, 0) } else { (first, 1) };
        let twin = if self.chance(70) { from.clone() } else { self.tweak(from.clone(), 0) };
        bounded(child.with(&[child.0.len() - 1, to], twin))
    }

    /// An option often names a word of the input, as one of a list or as a key.
    pub fn naming(&mut self, mut option: Value, program: &Program) -> Value {
        let sites = program.sites();
        let words = sites.iter().filter_map(|(_, one)| one.as_text()).flat_map(|text| tokens(text));
        let words = Vec::from_iter(words.filter(|word| word.starts_with(char::is_alphabetic)));
        match (&mut option, self.random.choice(words)) {
            (Value::Text(text), Some(word)) => *text = word.into(),
            (Value::Array(items), Some(word)) => *items = vec![Value::text(word)],
            (Value::Object(fields), Some(word)) => {
                *fields =
                    vec![(word.into(), fields.pop().map_or(Value::text(WORDS[1]), |one| one.1))]
            }
            _ => {}
        }
        option
    }

    /// Calls on one object often concern the same key, so a step may begin as an earlier one did.
    pub fn echoing(&mut self, mut step: Step, program: &Program) -> Step {
        let others = Vec::from_iter(program.0.iter().filter(|one| one.receiver == step.receiver));
        if let Some(other) = pick(&others, self.random).filter(|_| self.chance(50)) {
            let count = self.random.usize(1..=2);
            let pairs = step.arguments.iter_mut().zip(&other.arguments).take(count);
            for (own, theirs) in pairs.filter(|(_, theirs)| theirs.stands_alone()) {
                *own = theirs.clone();
            }
        }
        step
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pick_is_the_same_as_from_a_list_without_the_unwanted() {
        for seed in 0..30 {
            let picked =
                pick_but(&[1, 3, 4, 6, 8], [6, 2, 1].into_iter(), &mut Rng::with_seed(seed));
            assert_eq!(picked, pick(&[3, 4, 8], &mut Rng::with_seed(seed)).copied());
        }
        assert_eq!(pick_but(&[1], [1].into_iter(), &mut Rng::with_seed(0)), None);
    }
}
