//! Makes a case wait for the promises that hold its assertions.

use oxc::span::GetSpan;

use super::Context;
use crate::language::js::syntax::{Chain, Edit, Tree, call_in};

pub fn edits(tree: &Tree, _: &Context) -> Vec<Edit> {
    let mut edits = Vec::new();
    for (_, case) in tree
        .cases()
        .filter(|(_, case)| case.parameters.items.is_empty() || case.takes_context(tree))
    {
        let promises = case.statements().iter().enumerate().filter(|(index, statement)| {
            call_in(statement).map(|call| Chain::of(&call.callee)).is_some_and(|chain| match chain
                .last()
            {
                "rejects" | "doesNotReject" => chain.name() == "assert",
                // An earlier promise may be waiting for the statements after it.
                "then" | "catch" | "finally" => index + 1 == case.statements().len(),
                _ => chain.words.iter().any(|word| ["rejects", "resolves"].contains(word)),
            })
        });
        let awaits: Vec<_> =
            promises.map(|(_, statement)| Edit::insert(statement.span().start, "await ")).collect();
        if !awaits.is_empty() && !case.is_async {
            edits.push(Edit::insert(case.span.start, "async "));
        }
        edits.extend(awaits);
    }
    edits
}
