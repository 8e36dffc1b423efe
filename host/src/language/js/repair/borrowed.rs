//! Gives back to `fs` the calls for a temporary folder that a model has made on the package.

use oxc::ast::AstKind;
use oxc::ast::ast::Expression;

use super::Context;
use crate::language::js::syntax::{Chain, Edit, Tree};

const OF_FS: [&str; 3] = ["mkdtempSync", "rmSync", "rmdirSync"];

pub fn edits(tree: &Tree, context: &Context) -> Vec<Edit> {
    let scoping = tree.semantic.scoping();
    let is_assertion = |kind: AstKind| {
        kind.as_call_expression().is_some_and(|call| Chain::of(&call.callee).name() == "assert")
    };
    let set_up = tree.calls().filter(|call| !tree.ancestors(call.node_id()).any(is_assertion));
    let owners = set_up.filter_map(|call| {
        let Expression::StaticMemberExpression(member) = &call.callee else { return None };
        let Expression::Identifier(owner) = &member.object else { return None };
        let module = context.modules.iter().find(|module| module.binding == owner.name.as_str())?;
        let name = member.property.name.as_str();
        let is_local = tree
            .symbol(owner)
            .is_some_and(|one| scoping.symbol_scope_id(one) != scoping.root_scope_id());
        // The keys say nothing of a default export, or of what the exports inherit.
        let may_have_it = module.has_default
            || module.keys.iter().any(|key| key == name)
            || context.function.path.ends_with(name);
        (OF_FS.contains(&name) && !is_local && !may_have_it).then_some(&member.object)
    });
    owners.map(|owner| Edit::replace(owner, "fs")).collect()
}
