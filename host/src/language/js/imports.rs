//! Reads what a file imports, in either module system, and prints imports in one.

use std::collections::BTreeSet;

use oxc::ast::AstKind;
use oxc::ast::ast::{
    BindingIdentifier, BindingPattern, Expression, ImportDeclarationSpecifier, VariableDeclarator,
};
use oxc::semantic::{NodeId, SymbolId};
use oxc::syntax::identifier::is_identifier_name;

use super::syntax::{Tree, quote};

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum What {
    /// What `require` gives, or `import *`.
    Whole,
    Default,
    Named(String),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    pub module: String,
    pub what: What,
    pub local: String,
}

/// A statement that does nothing but import.
pub struct Importing {
    pub id: NodeId,
    pub bindings: Vec<(SymbolId, Import)>,
}

impl Import {
    pub fn new(module: &str, what: What, local: &str) -> Self {
        Self { module: module.to_owned(), what, local: local.to_owned() }
    }
}

fn bind(module: &str, what: What, name: &BindingIdentifier) -> (SymbolId, Import) {
    (name.symbol_id(), Import::new(module, what, &name.name))
}

fn named(name: &str) -> What {
    if name == "default" { What::Default } else { What::Named(name.to_owned()) }
}

/// At any depth, since models also import inside their tests.
pub fn read(tree: &Tree) -> Vec<Importing> {
    let statement = |kind: AstKind| match kind {
        AstKind::ImportDeclaration(declaration) if declaration.import_kind.is_value() => {
            let module = declaration.source.value.as_str();
            let specifiers = declaration.specifiers.as_ref()?.iter().map(|specifier| {
                let what = match specifier {
                    ImportDeclarationSpecifier::ImportSpecifier(one) => named(&one.imported.name()),
                    ImportDeclarationSpecifier::ImportDefaultSpecifier(_) => What::Default,
                    ImportDeclarationSpecifier::ImportNamespaceSpecifier(_) => What::Whole,
                };
                bind(module, what, specifier.local())
            });
            Some(specifiers.collect())
        }
        AstKind::VariableDeclaration(declaration) => {
            let each: Option<Vec<_>> = declaration.declarations.iter().map(required).collect();
            let bindings = each?.concat();
            let scoping = tree.semantic.scoping();
            bindings
                .iter()
                .all(|(symbol, _)| !scoping.symbol_is_mutated(*symbol))
                .then_some(bindings)
        }
        _ => None,
    };
    tree.nodes()
        .filter_map(|node| Some(Importing { id: node.id(), bindings: statement(node.kind())? }))
        .collect()
}

/// The module that an expression requires, if that is all it does.
pub fn required_module<'a>(expression: &'a Expression) -> Option<&'a str> {
    let Expression::CallExpression(call) = expression else { return None };
    Some(call.common_js_require()?.value.as_str())
}

fn required(declarator: &VariableDeclarator) -> Option<Vec<(SymbolId, Import)>> {
    let (module, what) = match declarator.init.as_ref()? {
        Expression::StaticMemberExpression(member) => {
            (required_module(&member.object)?, named(&member.property.name))
        }
        other => (required_module(other)?, What::Whole),
    };
    match &declarator.id {
        BindingPattern::BindingIdentifier(name) => Some(vec![bind(module, what, name)]),
        BindingPattern::ObjectPattern(pattern) if what == What::Whole && pattern.rest.is_none() => {
            let each = pattern.properties.iter().map(|property| {
                let BindingPattern::BindingIdentifier(name) = &property.value else { return None };
                Some(bind(module, named(&property.key.static_name()?), name))
            });
            each.collect()
        }
        _ => None,
    }
}

/// Node's own modules come first, then other packages, then files.
pub fn print(imports: &BTreeSet<Import>, esm: bool) -> String {
    let rank = |module: &str| (!module.starts_with("node:"), module.starts_with('.'));
    let modules: BTreeSet<_> =
        imports.iter().map(|import| (rank(&import.module), &import.module)).collect();
    let mut lines = String::new();
    for (_, module) in modules {
        let from = quote(module);
        let (mut names, mut default) = (Vec::new(), None);
        for Import { what, local, .. } in imports.iter().filter(|import| import.module == *module) {
            match (what, esm) {
                (What::Whole, true) => lines += &format!("import * as {local} from {from};\n"),
                (What::Whole, false) => lines += &format!("const {local} = require({from});\n"),
                (What::Default, true) if default.is_none() => default = Some(local.clone()),
                (What::Default, true) => names.push(format!("default as {local}")),
                (What::Default, false) => {
                    lines += &format!("const {local} = require({from}).default;\n")
                }
                (What::Named(name), _) if name == local => names.push(name.clone()),
                (What::Named(name), _) => {
                    let name = if is_identifier_name(name) { name.clone() } else { quote(name) };
                    names.push(format!("{name}{} {local}", if esm { " as" } else { ":" }));
                }
            }
        }
        let braces = (!names.is_empty()).then(|| format!("{{ {} }}", names.join(", ")));
        let clause = default.into_iter().chain(braces).collect::<Vec<_>>().join(", ");
        if !clause.is_empty() {
            lines += &if esm {
                format!("import {clause} from {from};\n")
            } else {
                format!("const {clause} = require({from});\n")
            };
        }
    }
    lines
}

/// Modules that a file loads only so that they come first.
pub fn print_leaders(modules: impl Iterator<Item = String>, esm: bool) -> String {
    let line = |module: String| {
        let from = quote(&module);
        let statement = if esm { format!("import {from}") } else { format!("require({from})") };
        format!("{statement}; // Their import cycle loads only from here.\n")
    };
    modules.map(line).collect()
}

impl Import {
    /// Whether a test has it without an import, while it is validated.
    pub fn is_given(&self) -> bool {
        let is_usual = |name: &str| {
            INTERFACE.contains(&name) || ["expect", "vi", "jest", "suite"].contains(&name)
        };
        is_runner(&self.module) && !matches!(&self.what, What::Named(name) if !is_usual(name))
    }
}

/// What every runner has, under one name or another.
pub const INTERFACE: &[&str] = &[
    "describe",
    "it",
    "test",
    "before",
    "after",
    "beforeEach",
    "afterEach",
    "beforeAll",
    "afterAll",
];

/// The modules that define `describe` and `it`.
pub fn is_runner(module: &str) -> bool {
    matches!(module, "mocha" | "node:test" | "vitest" | "jest" | "@jest/globals")
}
