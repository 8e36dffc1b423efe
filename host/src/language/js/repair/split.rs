//! Splits an answer into its tests, each with the imports, the groups and the set-up that it needs.

use std::collections::{BTreeSet, HashSet};

use oxc::ast::ast::Statement;

use super::{Context, title};
use crate::language::js::imports;
use crate::language::js::nest::{self, Part};
use crate::language::js::print::{FixtureKind, fixture_kind};
use crate::language::js::syntax::{Chain, Tree, call_in, is_test};

pub fn cases<'a>(tree: &Tree<'a>, context: &Context) -> Vec<String> {
    let imports = HashSet::<_>::from_iter(imports::read(tree).into_iter().map(|one| one.id));
    let (header, body): (Vec<_>, Vec<_>) =
        tree.program.body.iter().partition(|one| imports.contains(&one.node_id()));
    let header = String::from_iter(header.iter().map(|one| Part::bare(tree, one).text + "\n"));
    let (top, mut body) = take_top(tree, body);
    body.retain(|one| {
        let chain = call_in(one).map(|call| Chain::of(&call.callee));
        chain.is_none_or(|chain| chain.name() != "xdescribe")
    });
    let mut tests = Vec::from_iter(nest::nests(tree, &body).into_iter().map(|mut nest| {
        let is_of_function = |frame: &&mut nest::Frame| title::says_nothing(&frame.title, context);
        nest.frames.iter_mut().take_while(is_of_function).for_each(|frame| frame.title.clear());
        (nest.uses(), nest.tidied().print())
    }));
    tests.extend(loose_assertions(tree, &body));
    let whole = |(mut names, test): (BTreeSet<String>, String)| {
        format!("{header}\n{}{test}\n", nest::print_set_up(&nest::needed(&top, &mut names)))
    };
    tests.into_iter().map(whole).collect()
}

/// Whether it has an `await` outside any function.
fn waits(tree: &Tree, statement: &Statement) -> bool {
    tree.inside(statement.node_id()).any(|node| {
        node.kind().as_await_expression().is_some() && tree.function_around(node.id()).is_none()
    })
}

/// Takes out what stays at the top of a file: what cannot stand in a group, with all that it
/// needs, and the helpers that need nothing of a group.
fn take_top<'a>(
    tree: &Tree<'a>,
    body: Vec<&'a Statement<'a>>,
) -> (Vec<Part>, Vec<&'a Statement<'a>>) {
    let parts = Vec::from_iter(body.iter().map(|one| Part::bare(tree, one)));
    let has_tests = tree.calls().any(is_test);
    let must_stay = |one: &Statement| {
        one.is_module_declaration()
            || fixture_kind(tree, one) == Some(FixtureKind::Mock)
            || has_tests && waits(tree, one) && one.is_declaration()
    };
    let is_helper = |one: &Statement| {
        let is_function = match one {
            Statement::VariableDeclaration(all) => {
                let mut values = all.declarations.iter().map(|one| one.init.as_ref());
                all.kind.is_const()
                    && values.all(|value| value.is_some_and(|one| one.is_function()))
            }
            other => matches!(other, Statement::FunctionDeclaration(_)),
        };
        let mut calls =
            tree.inside(one.node_id()).filter_map(|one| one.kind().as_call_expression());
        is_function && !calls.any(is_test)
    };
    let needs =
        |user: usize, at: usize| parts[at].names().any(|one| parts[user].uses.contains(one));
    let (places, mut stays) =
        (0..body.len(), Vec::from_iter(body.iter().map(|one| must_stay(one))));
    while let Some(next) = places.clone().find(|&at| {
        let is_free =
            || places.clone().all(|other| other == at || stays[other] || !needs(at, other));
        !stays[at]
            && (places.clone().any(|user| stays[user] && needs(user, at))
                || is_helper(body[at]) && is_free())
    }) {
        stays[next] = true;
    }
    let top = places.clone().filter(|&at| stays[at]).map(|at| parts[at].clone()).collect();
    (top, places.filter(|&at| !stays[at]).map(|at| body[at]).collect())
}

/// One case of all the statements, where they assert and define none.
fn loose_assertions(tree: &Tree, body: &[&Statement]) -> Option<(BTreeSet<String>, String)> {
    let names = Vec::from_iter(tree.calls().map(|call| Chain::of(&call.callee).name()));
    let has = |wanted: &[&str]| names.iter().any(|name| wanted.contains(name));
    if !has(&["assert", "expect"]) || has(&["describe", "xdescribe", "it", "xit", "test"]) {
        return None;
    }
    let is_async = tree.program.body.iter().any(|one| waits(tree, one));
    let parts = Vec::from_iter(body.iter().map(|one| Part::bare(tree, one)));
    let code = String::from_iter(parts.iter().map(|one| one.text.clone() + "\n"));
    let test = format!("it('', {}() => {{\n{code}}});", if is_async { "async " } else { "" });
    Some((parts.into_iter().flat_map(|one| one.uses).collect(), test))
}
