//! Moves the files that a case writes from the working folder, or from `/tmp`, into a temporary one.

use oxc::ast::AstKind;
use oxc::ast::ast::{Expression, StringLiteral};
use oxc::span::GetSpan;

use super::Context;
use crate::language::js::syntax::{Chain, Edit, Tree};

const VERBS: [&str; 5] = ["write", "append", "output", "save", "createWrite"];

const SHARED: &str = "/tmp/";

const MAKE: &str = "\nconst folder = fs.mkdtempSync(path.join(os.tmpdir(), 'test-'));";
const REMOVE: &str = "fs.rmSync(folder, { recursive: true });";

pub fn edits(tree: &Tree, _: &Context) -> Vec<Edit> {
    let Some((_, case)) = tree.cases().next().filter(|(_, case)| case.block.is_some()) else {
        return Vec::new();
    };
    let scoping = tree.semantic.scoping();
    let in_the_way = scoping.symbol_ids().any(|symbol| match scoping.symbol_name(symbol) {
        "fs" | "os" | "path" => case.body.contains_inclusive(scoping.symbol_span(symbol)),
        name => name == "folder",
    });
    let writes = tree
        .calls()
        .filter(|call| VERBS.iter().any(|verb| Chain::of(&call.callee).last().starts_with(verb)));
    let names = writes.filter_map(|call| text_of(tree, call.arguments.first()?.as_expression()?));
    let names: Vec<_> = names.filter(|name| is_file_name(name)).collect();
    let literals = tree.nodes().filter_map(|node| node.kind().as_string_literal());
    let literals: Vec<_> = literals.filter(|text| names.contains(&text.value.as_str())).collect();
    let movable = |literal: &&StringLiteral| {
        let call = tree.parent(literal.node_id()).as_call_expression();
        let owner = call.map_or("", |call| Chain::of(&call.callee).name());
        case.body.contains_inclusive(literal.span) && !["assert", "path"].contains(&owner)
    };
    // A path that is put together from parts would stay behind, and a bare name could collide.
    let shared = literals.iter().filter(|text| text.value.starts_with(SHARED)).count();
    let is_torn = shared > 0
        && (shared < literals.len()
            || tree.source.matches("/tmp").count() > shared
            || tree.source.contains("tmpdir"));
    if in_the_way || is_torn || literals.is_empty() || !literals.iter().all(movable) {
        return Vec::new();
    }
    let joined = |literal: &&StringLiteral| {
        let name = tree.text(*literal).replacen(SHARED, "", 1);
        Edit::replace(*literal, format!("path.join(folder, {name})"))
    };
    let mut edits: Vec<_> = literals.iter().map(joined).collect();
    // With a callback or a returned promise, the case's body ends before its work does.
    let returns = case.statements().iter().any(|one| tree.text(&one.span()).starts_with("return"));
    if case.parameters.items.is_empty() && !returns {
        edits.push(Edit::insert(case.body.start + 1, format!("{MAKE}\ntry {{")));
        edits.push(Edit::insert(case.body.end - 1, format!("}} finally {{\n{REMOVE}\n}}\n")));
    } else {
        edits.push(Edit::insert(case.body.start + 1, MAKE));
    }
    edits
}

/// The text of a literal, or of the variable that holds one.
fn text_of<'a>(tree: &Tree<'a>, expression: &'a Expression<'a>) -> Option<&'a str> {
    match expression {
        Expression::StringLiteral(literal) => Some(literal.value.as_str()),
        Expression::Identifier(name) => {
            match tree.semantic.symbol_declaration(tree.symbol(name)?).kind() {
                AstKind::VariableDeclarator(declarator) => match declarator.init.as_ref()? {
                    Expression::StringLiteral(literal) => Some(literal.value.as_str()),
                    _ => None,
                },
                _ => None,
            }
        }
        _ => None,
    }
}

/// Such as `out.json`, and not a sentence that is written to a stream.
fn is_file_name(text: &str) -> bool {
    let plain = |part: &str| {
        !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c))
    };
    let name = text.strip_prefix(SHARED).unwrap_or(text.trim_start_matches("./"));
    name.rsplit_once('.').is_some_and(|(stem, ending)| {
        plain(stem)
            && (2..=5).contains(&ending.len())
            && ending.chars().all(|c| c.is_ascii_lowercase())
    })
}
