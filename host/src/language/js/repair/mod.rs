//! Makes whole, single tests out of a model's code. No rule changes what an assertion claims.

mod borrowed;
mod brackets;
mod context;
mod declarations;
mod done;
mod folder;
mod interface;
mod links;
mod matchers;
mod missing_async;
mod noise;
mod split;
mod title;
mod type_imports;
mod types;
mod unawaited;
mod undeclared;
mod unused;

pub use links::BUILT_IN;
pub use matchers::with_assert;
pub use title::{describe, written};
pub use types::strip as strip_types;

use std::collections::HashSet;

use super::explore::Module;
use super::imports::INTERFACE;
use super::jsx;
use super::package::Style;
use super::syntax::{self, Edit, Tree};
use crate::domain::{FailureKind, Framework, Function, Outcome};
use crate::language::Candidate;

/// The most code that one answer may hold, in bytes.
const SIZE_LIMIT: usize = 64 << 10;

const MOST_CASES: usize = 64;

/// How often a rule is applied, since one edit can uncover the next.
const MOST_PASSES: usize = 8;

pub struct Context<'a> {
    pub modules: &'a [Module],
    pub globals: &'a HashSet<String>,
    pub style: Style,
    /// Whether the runner gives tests an `expect`.
    pub has_expect: bool,
    pub function: &'a Function,
}

impl Context<'_> {
    fn is_global(&self, name: &str) -> bool {
        let of_commonjs = ["require", "module", "exports", "__dirname", "__filename"];
        self.globals.contains(name)
            || INTERFACE.contains(&name)
            || name == "arguments"
            || self.has_expect && name == "expect"
            || [(Framework::Vitest, "vi"), (Framework::Jest, "jest")]
                .contains(&(self.style.framework, name))
            || !self.style.esm && of_commonjs.contains(&name)
    }
}

type Rule = for<'a> fn(&Tree<'a>, &Context) -> Vec<Edit>;

/// For the answer as a whole, in order.
const WHOLE: &[Rule] = &[
    interface::edits,
    type_imports::edits,
    context::edits,
    missing_async::edits,
    noise::edits,
    matchers::edits,
    borrowed::edits,
    links::edits,
];

/// For each case, once it stands alone.
const EACH: &[Rule] = &[
    done::edits,
    unawaited::edits,
    undeclared::edits,
    unused::edits,
    declarations::edits,
    title::edits,
    folder::edits,
    links::edits,
];

pub fn repair(code: &str, context: &Context) -> Vec<Candidate> {
    let refuse = |kind, message: String| {
        vec![Candidate { source: code.to_owned(), refusal: Some(Outcome::refused(kind, message)) }]
    };
    if code.trim().is_empty() {
        return refuse(FailureKind::Empty, "the answer holds no code".into());
    } else if code.len() > SIZE_LIMIT {
        return refuse(FailureKind::Limit, "the code is longer than the limit of 64 KiB".into());
    }
    let (typescript, code) = (context.style.typescript, &*jsx::lower(code));
    let stripped = if typescript { None } else { types::strip(code) };
    let whole = match brackets::mend(stripped.as_deref().unwrap_or(code), typescript) {
        Ok(mended) => follow(WHOLE, mended, context),
        Err(message) => return refuse(FailureKind::Syntax, message),
    };
    let cases = syntax::parse(&whole, typescript, |tree| split::cases(tree, context));
    let cases = cases.into_iter().enumerate().map(|(number, case)| {
        if number >= MOST_CASES {
            let message = format!("an answer may hold at most {MOST_CASES} tests");
            return Candidate {
                source: case,
                refusal: Some(Outcome::refused(FailureKind::Limit, message)),
            };
        }
        let source = follow(EACH, case, context);
        let refusal = syntax::parse(&source, typescript, |tree| match &tree.error {
            Some(error) => Some(Outcome::refused(FailureKind::Syntax, error.describe(&source))),
            None => undeclared::unknown_name(tree, context)
                .map(|message| Outcome::refused(FailureKind::Error, message)),
        });
        Candidate { source, refusal }
    });
    let cases: Vec<_> = cases.collect();
    if cases.is_empty() {
        refuse(FailureKind::Empty, "the code holds no complete test".into())
    } else {
        cases
    }
}

fn follow(rules: &[Rule], mut source: String, context: &Context) -> String {
    let typescript = context.style.typescript;
    for rule in rules {
        for _ in 0..MOST_PASSES {
            let edited = syntax::apply(
                &source,
                syntax::parse(&source, typescript, |tree| rule(tree, context)),
            );
            let broken = || {
                syntax::parse(&edited, typescript, |tree| {
                    tree.error.as_ref().is_some_and(|error| error.fatal)
                })
            };
            if edited == source || broken() {
                break;
            }
            source = edited;
        }
    }
    source
}

#[cfg(test)]
mod tests;
