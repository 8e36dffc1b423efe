//! Takes the types out of an answer in TypeScript, for a package in JavaScript.

use oxc::ast::AstKind;
use oxc::span::{GetSpan, Span};

use super::brackets;
use crate::language::js::syntax::{self, Edit, Tree};

/// None if the code is JavaScript already, or is not TypeScript either.
pub fn strip(code: &str) -> Option<String> {
    syntax::parse(code, false, |tree| tree.error.clone())?;
    let mended = brackets::mend(code, true).ok()?;
    let edits = syntax::parse(&mended, true, edits);
    (!edits.is_empty()).then(|| syntax::apply(&mended, edits))
}

fn edits(tree: &Tree) -> Vec<Edit> {
    let after = |value: Span, whole: Span| Span::new(value.end, whole.end);
    let spans = tree.nodes().filter_map(|node| match node.kind() {
        AstKind::TSAsExpression(cast) => Some(after(cast.expression.span(), cast.span)),
        AstKind::TSSatisfiesExpression(cast) => Some(after(cast.expression.span(), cast.span)),
        AstKind::TSNonNullExpression(cast) => Some(after(cast.expression.span(), cast.span)),
        AstKind::TSTypeAssertion(cast) => {
            Some(Span::new(cast.span.start, cast.expression.span().start))
        }
        AstKind::FormalParameter(parameter) if parameter.optional => {
            Some(after(parameter.pattern.span(), parameter.span))
        }
        AstKind::ImportDeclaration(import) if import.import_kind.is_type() => Some(import.span),
        AstKind::TSTypeAnnotation(_)
        | AstKind::TSTypeParameterDeclaration(_)
        | AstKind::TSTypeParameterInstantiation(_)
        | AstKind::TSInterfaceDeclaration(_)
        | AstKind::TSTypeAliasDeclaration(_) => Some(node.kind().span()),
        _ => None,
    });
    spans.map(|span| Edit::replace(&span, "")).collect()
}
