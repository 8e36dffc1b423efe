//! Makes findings of the failing tests that speak against the code.

use super::untested::brief;
use crate::domain::{Finding, Function};
use crate::generate::{Basis, Dispute, Trail, Tried};
use crate::language::Language;

fn finding(language: &Language, of: &Function, test: &Tried, dispute: &Dispute) -> Option<Finding> {
    // Such an expression as `last.String()` would not say what was called.
    let name = of.title.rsplit(['.', '#']).next()?;
    let (call, message) = match dispute.disagreements.first() {
        Some(one) if one.expression.contains(name) => {
            (one.expression.clone(), format!("gives {}, not {}", one.observed, one.expected))
        }
        _ => {
            let why = test.outcome.failure.as_ref()?.message.split("\nat line").next()?;
            (
                of.title.clone(),
                format!("fails the test `{}`: {}", language.title(&test.source), brief(why)),
            )
        }
    };
    let finding = Finding {
        property: dispute.property.clone(),
        evidence: dispute.evidence.clone(),
        ..Finding::new(of, dispute.kind, call, message)
    };
    let test = language.suspend(&test.source, &finding.message, &finding.comment())?;
    Some(Finding { test, ..finding })
}

/// Adds one for each function and kind that `known` lacks.
pub fn add(known: &mut Vec<Finding>, language: &Language, trails: &[Trail], dismissed: &[String]) {
    for Trail { function, tests, .. } in trails {
        for test in tests {
            if let Basis::Disputed(dispute) = &test.basis
                && let Some(found) = finding(language, function, test, dispute)
                && !dismissed.contains(&found.id)
                && known.iter().all(|one| one.id != found.id || one.doubt.is_some())
            {
                known.retain(|one| one.id != found.id);
                known.push(found);
            }
        }
    }
}
