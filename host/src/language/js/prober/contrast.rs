//! What sets each test apart from the others of its function, for its title and its assertions.

use std::collections::BTreeMap;

use super::conditions::{Condition, conditions};
use super::program::Program;
use super::seen::{Observation, Seen};
use super::{Notes, Probe};
use crate::domain::Coverage;
use crate::language::js::package::is_typescript;

#[derive(Clone, Default)]
pub struct Contrast {
    /// The last one in the function's code that no test before it meets, and that some other does not.
    pub condition: Option<String>,
    /// What the function's first test gets, where both get objects that are too large to be written out.
    pub usual: Option<Seen>,
}

/// With what it was seen to do, if it does the same each time.
type Test<'a> = (&'a Program, &'a Notes, Option<&'a Observation>);

impl Probe<'_> {
    pub(super) fn contrasts(&self, tests: &[Test]) -> Vec<Contrast> {
        let mut by_function = BTreeMap::<_, Vec<_>>::new();
        for (place, (program, _, seen)) in tests.iter().enumerate() {
            if let Some((function, seen)) = program.last().target().zip(*seen) {
                by_function.entry(function).or_default().push((place, seen));
            }
        }
        let mut all = vec![Contrast::default(); tests.len()];
        for (function, own) in by_function {
            let mut large =
                own.iter().filter(|(_, seen)| !seen.threw && seen.value.short_literal().is_none());
            if let Some((_, first)) = large.next() {
                for (place, _) in
                    large.filter(|(_, seen)| seen.value.difference(&first.value).is_some())
                {
                    all[*place].usual = Some(first.value.clone());
                }
            }

            let Some(span) = &self.function(function).location else { continue };
            let file = self.js.package.root.join(&span.path);
            let Ok(source) = self.js.package.read(&file) else { continue };
            let reached = Vec::from_iter(own.iter().map(|&(place, _)| {
                self.js
                    .coverage([&self.ledger.counts(tests[place].1.hits.iter().map(|hit| hit / 4))])
            }));
            let forms = self.known.targets[function].forms.iter();
            let names =
                Vec::from_iter(forms.flat_map(|form| form.iter().map(|one| one.name.clone())));
            for Condition { place: [line, column], phrase } in
                conditions(&source, is_typescript(&file), span, &names)
            {
                let meets = |one: &Coverage| {
                    one.ran_at(&span.path, [line, column, line, column]) == Some(true)
                };
                if let Some(first) =
                    reached.iter().position(meets).filter(|_| !reached.iter().all(meets))
                {
                    all[own[first].0].condition = Some(phrase);
                }
            }
        }
        all
    }
}
