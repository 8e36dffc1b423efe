//! Drops a `done` that a case does not need, and reconciles one with `async`.

use oxc::span::GetSpan;

use super::Context;
use crate::language::js::syntax::{Callback, Edit, Tree, call_in};

pub fn edits(tree: &Tree, _: &Context) -> Vec<Edit> {
    let cases = tree.cases().filter(|(_, case)| !case.takes_context(tree));
    cases.flat_map(|(_, case)| mend(tree, case).unwrap_or_default()).collect()
}

fn mend<'a>(tree: &Tree<'a>, case: Callback<'a>) -> Option<Vec<Edit>> {
    let calls_done = |name: &str| {
        let last = case.statements().last()?;
        call_in(last)
            .filter(|call| call.callee.is_specific_id(name) && call.arguments.is_empty())
            .map(|_| Edit::remove(tree, last.node_id()))
    };
    let Some(parameter) = case.parameters.items.first() else {
        // It calls a `done` that it never took.
        return match tree
            .names_in(case.id)
            .filter(|name| name.name == "done" && tree.symbol(name).is_none())
            .count()
        {
            0 => None,
            1 if calls_done("done").is_some() => Some(vec![calls_done("done")?]),
            _ => Some(vec![Edit::replace(case.parameters, "(done)")]),
        };
    };
    let done = parameter.pattern.get_binding_identifier()?;
    let without = Edit::replace(&case.parameters.span(), "()");
    match tree.references(done.symbol_id()).count() {
        0 => Some(vec![without]),
        1 if calls_done(&done.name).is_some() => Some(vec![without, calls_done(&done.name)?]),
        // Mocha refuses a case that both takes `done` and returns a promise.
        _ if case.is_async => {
            let name = tree.text(parameter);
            Some(vec![Edit::replace(
                &case.span,
                format!(
                    "({name}) => {{\n(async () => {{{}}})().catch({});\n}}",
                    case.inner_text(tree),
                    done.name
                ),
            )])
        }
        _ => None,
    }
}
