//! What sets each test apart from the others of its function, for its title and its assertions.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::conditions::{Arm, arms};
use super::observation::Observation;
use super::outside::Sight;
use super::program::Program;
use super::seen::Seen;
use super::value::{Text, Value};
use super::{Notes, Probe};
use crate::domain::Span;
use crate::language::js::package::is_typescript;
use crate::probe::subjects;

#[derive(Clone, Default)]
pub struct Contrast {
    /// The one that the test is about.
    pub function: usize,
    /// The step that calls it, if that is not the last.
    pub step: Option<usize>,
    /// The last one in the function's code that no test before it meets, and that some other does not.
    pub condition: Option<String>,
    /// What a comment says of such a branch, there or in the code that it calls.
    pub remark: Option<String>,
    /// What the one function deals with that it is the first to reach.
    pub topic: Option<String>,
    /// Whether its first step makes an object as most tests do, so that a title need not say how.
    pub starts_as_usual: bool,
    /// What the function's first test gets, where both get objects that are too large to be written out.
    pub usual: Option<Seen>,
    /// What the outside shows in the function's first test, unless it is this one.
    pub usual_sight: Option<Sight>,
    /// The function's first test, unless it is this one.
    pub first: Option<Program>,
}

/// With what it was seen to do, if it does the same each time.
type Test<'a> = (&'a Program, &'a Notes, Option<&'a Observation>);

/// By file, and by the line and column of the first statement in each.
type Arms = HashMap<String, BTreeMap<[u32; 2], Arm>>;

impl Probe<'_> {
    pub(super) fn contrasts(&self, tests: &[Test]) -> Vec<Contrast> {
        let known = &self.known;
        let calls = Vec::from_iter(tests.iter().map(|(program, ..)| {
            let effect = known.effect(program).and_then(|step| program.0[step].target());
            (known.subject(program, program.0.len() - 1), effect)
        }));
        let (mut all, mut by_function) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        let starts = tests.iter().map(|(program, ..)| &program.0).filter(|steps| steps.len() > 1);
        let mut counts = HashMap::<_, usize>::new();
        starts.clone().for_each(|steps| *counts.entry(&steps[0]).or_default() += 1);
        let usual =
            counts.into_iter().find(|(_, count)| *count > 2 && 2 * count > starts.clone().count());
        for (place, function) in subjects(&calls).into_iter().enumerate() {
            let step = known.effect(tests[place].0).filter(|_| function != calls[place].0);
            let starts_as_usual = usual.is_some_and(|(usual, _)| *usual == tests[place].0.0[0]);
            all.push(Contrast { function, step, starts_as_usual, ..Contrast::default() });
            by_function
                .entry(function)
                .or_default()
                .extend(tests[place].2.map(|seen| (place, seen)));
        }
        let mut arms = Arms::new();
        for own in by_function.into_values().filter(|own| own.len() > 1) {
            own[1..]
                .iter()
                .for_each(|(place, _)| all[*place].first = Some(tests[own[0].0].0.clone()));
            own[1..]
                .iter()
                .for_each(|(place, _)| all[*place].usual_sight.clone_from(&own[0].1.outside));
            let mut large =
                own.iter().filter(|(_, seen)| !seen.threw && seen.value.short_literal().is_none());
            if let Some((_, first)) = large.next() {
                let others =
                    large.filter(|(_, seen)| seen.value.difference(&first.value).is_some());
                others.for_each(|(place, _)| all[*place].usual = Some(first.value.clone()));
            }
            let goals =
                |place: usize| BTreeSet::from_iter(tests[place].1.hits.iter().map(|hit| hit / 4));
            let common =
                own.iter().map(|(place, _)| goals(*place)).reduce(|one, next| &one & &next);
            let mut met = common.unwrap_or_default();
            for &(place, _) in &own {
                let first = goals(place).into_iter().filter(|goal| met.insert(*goal));
                self.explain(&mut all[place], &tests[place], first, &mut arms);
            }
        }
        all
    }

    /// By the `goals` that a test is the first to reach.
    fn explain(
        &self,
        contrast: &mut Contrast,
        (program, notes, _): &Test,
        goals: impl Iterator<Item = u32>,
        known: &mut Arms,
    ) {
        let mut counts = self.ledger.counts(goals);
        counts.retain(|(_, rises)| !rises.is_empty());
        let (coverage, mut remarks, mut topics) =
            (self.js.coverage([&counts]), Vec::new(), Vec::new());
        // In a function that ran again, a condition may have held of other arguments than the test's.
        let again = notes.hits.iter().filter(|hit| *hit % 4 > 0).map(|hit| hit / 4);
        let again = self.js.coverage([&self.ledger.counts(again)]);
        let ran_once = |path: &str, line| {
            !again.enters(&Span { path: path.into(), first_line: line, last_line: line })
        };
        // With other input, a title must say that too.
        let is_alone = program.0.iter().map(|step| step.arguments.len()).sum::<usize>() == 1;
        let span = self.known.targets[contrast.function].function.location.as_ref();
        for (path, counters) in coverage.reached_by_base().chain(coverage.reached_beyond_base()) {
            let arms = known.entry(path.to_owned()).or_insert_with(|| {
                let file = self.js.package.root.join(path);
                arms(&self.js.package.read(&file).unwrap_or_default(), is_typescript(&file))
            });
            let statements = coverage.shape(path).map_or(&[][..], |shape| &shape.statements);
            let starts = counters.into_iter().filter_map(|counter| statements.get(counter));
            for arm in starts.filter_map(|[line, column, ..]| arms.get(&[*line, *column])) {
                let is_own = span.is_some_and(|span| span.holds(path, arm.function_line))
                    && contrast.step.is_none();
                // An option is the cause only where the test passes it.
                let is_passed = |phrase: &str| {
                    let is_it =
                        |(key, _): &(Text, _)| phrase.starts_with(&format!("the {key} option"));
                    program.has(
                        |value| matches!(value, Value::Object(fields) if fields.iter().any(is_it)),
                    )
                };
                let phrase = arm
                    .phrase
                    .as_ref()
                    .filter(|phrase| is_own && arm.ends || is_alone && is_passed(phrase))
                    .filter(|_| ran_once(path, arm.function_line));
                contrast.condition = phrase.cloned().or(contrast.condition.take());
                remarks.extend(arm.remark.clone());
                topics.extend(arm.topic.clone());
            }
        }
        // Of several, none says what the test is about.
        contrast.topic = topics.pop().filter(|_| topics.is_empty() && contrast.first.is_some());
        contrast.remark = remarks.pop().filter(|_| remarks.len() < 2);
    }
}
