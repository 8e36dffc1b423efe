//! The names that one file defines and uses. Where it cannot tell, it counts a use.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;

use oxc::ast::AstKind;
use oxc::ast::ast::{AssignmentExpression, CallExpression, Expression, IdentifierReference};
use oxc::semantic::{NodeId, SymbolId};
use oxc::span::{GetSpan, Span};

use crate::language::js::imports::{self, What};
use crate::language::js::syntax::{Chain, Tree};
use crate::probe::text::is_among;

/// On a value that nothing is known of, these are far more likely to be the language's own.
const BUILT_IN: &str = "add call apply concat delete entries filter find forEach get has includes indexOf join keys length map match name pop push replace set shift size slice sort split test then toString trim values prototype exports";

pub enum Name {
    Symbol(usize, String),
    /// Of an object, a class or the module itself.
    Member(String),
    /// Any part of it.
    Module(PathBuf),
}

pub struct Use {
    /// A member's name, and the module to look in if not this one.
    pub member: Option<(Option<PathBuf>, String)>,
    /// What counts where nothing defines such a member.
    pub otherwise: Option<Name>,
    pub span: Span,
}

#[derive(Default)]
pub struct Names {
    /// Each with whether it is a function.
    pub definitions: Vec<(Name, Span, bool)>,
    pub uses: Vec<Use>,
    pub imports: BTreeSet<PathBuf>,
}

struct Reader<'t, 'a> {
    tree: &'t Tree<'a>,
    resolve: &'t dyn Fn(&str) -> Option<PathBuf>,
    imported: HashMap<SymbolId, Option<PathBuf>>,
    /// The statements that only import, and the names that are only being assigned to.
    passed_over: Vec<Span>,
    names: Names,
}

impl Names {
    pub fn of(tree: &Tree, resolve: &dyn Fn(&str) -> Option<PathBuf>) -> Self {
        let (imported, passed_over, names) = Default::default();
        let mut reader = Reader { tree, resolve, imported, passed_over, names };
        for statement in imports::read(tree) {
            reader.passed_over.push(tree.span(statement.id));
            for (symbol, import) in statement.bindings {
                let span = tree.semantic.scoping().symbol_span(symbol);
                let member = match import.what {
                    What::Whole => None,
                    What::Default => Some("default".to_owned()),
                    What::Named(name) => Some(name),
                };
                let module = reader.import(&import.module, member, span);
                reader.imported.insert(symbol, module);
                reader.define(symbol, span, false);
            }
        }
        let importing = std::mem::take(&mut reader.passed_over);
        let is_import = |span: Span| importing.iter().any(|one| one.contains_inclusive(span));
        tree.nodes()
            .filter(|node| !is_import(node.span()))
            .for_each(|node| reader.note(node.kind()));
        reader.names
    }
}

impl<'a> Reader<'_, 'a> {
    fn name(&self, symbol: SymbolId) -> Name {
        Name::Symbol(symbol.index(), self.tree.semantic.scoping().symbol_name(symbol).to_owned())
    }

    fn define(&mut self, symbol: SymbolId, span: Span, is_function: bool) {
        self.names.definitions.push((self.name(symbol), span, is_function));
    }

    fn define_member(&mut self, word: &str, span: Span, is_function: bool) {
        self.names.definitions.push((Name::Member(word.to_owned()), span, is_function));
    }

    fn declare(&mut self, symbol: SymbolId, kind: AstKind, is_function: bool) {
        self.define(symbol, kind.span(), is_function);
        let mut around = self.tree.ancestors(kind.node_id()).take(2);
        if around.any(|one| matches!(one, AstKind::ExportDeclaration(_))) {
            self.define_member(
                self.tree.semantic.scoping().symbol_name(symbol),
                kind.span(),
                is_function,
            );
        }
    }

    fn import(&mut self, specifier: &str, member: Option<String>, span: Span) -> Option<PathBuf> {
        let module = (self.resolve)(specifier)?;
        let member = member.map(|word| (Some(module.clone()), word));
        self.names.uses.push(Use { member, otherwise: Some(Name::Module(module.clone())), span });
        self.names.imports.insert(module.clone());
        Some(module)
    }

    fn level(&self, id: NodeId) -> Option<NodeId> {
        self.tree.function_around(id).map(|function| function.node_id())
    }

    /// A statement beside a variable's declaration, such as `table.add(1)`, is a part of it.
    fn note_change(&mut self, subject: &IdentifierReference, by: AstKind, is_function: bool) {
        let Some(symbol) = self.tree.symbol(subject) else { return };
        let declaration = self.tree.semantic.scoping().symbol_declaration(symbol);
        if self.level(declaration) == self.level(by.node_id()) {
            self.define(symbol, by.span(), is_function);
            self.passed_over.push(subject.span);
        }
    }

    fn note_assignment(&mut self, change: &'a AssignmentExpression<'a>, kind: AstKind<'a>) {
        let is_function = change.right.is_function();
        if let Some(member) = change.left.as_member_expression() {
            member
                .static_property_name()
                .iter()
                .for_each(|word| self.define_member(word, change.span, is_function));
            self.passed_over.push(member.span());
        }
        let subject = self.tree.names_in(kind.node_id()).next();
        if let Some(subject) = subject.filter(|one| one.span.start == change.span.start) {
            self.note_change(subject, kind, is_function);
        }
    }

    fn note_call(&mut self, call: &'a CallExpression<'a>, kind: AstKind<'a>) {
        if let Some(specifier) = call.common_js_require() {
            self.import(&specifier.value, None, call.span);
        } else if let AstKind::ExpressionStatement(_) = self.tree.parent(kind.node_id()) {
            let (chain, first) = (Chain::of(&call.callee), call.arguments.first());
            let subject = match chain.name() {
                "Object" => first.and_then(|one| Some(Chain::of(one.as_expression()?).root)),
                _ => Some(chain.root).filter(|_| !chain.words.is_empty()),
            };
            if let Some(Expression::Identifier(subject)) = subject {
                let is_own =
                    self.tree.symbol(subject).is_some_and(|one| !self.imported.contains_key(&one));
                is_own.then(|| self.note_change(subject, kind, false));
            }
        }
    }

    fn note_reference(&mut self, name: &IdentifierReference, id: NodeId) {
        let Some(symbol) = self.tree.symbol(name) else { return };
        // Of a module, a class or a literal, a member stands for itself alone.
        let declaration = self.tree.semantic.symbol_declaration(symbol).kind();
        let has_members = self.imported.contains_key(&symbol)
            || match declaration {
                AstKind::VariableDeclarator(one) => {
                    matches!(one.init, Some(Expression::ObjectExpression(_)))
                }
                other => matches!(other, AstKind::Class(_) | AstKind::Function(_)),
            };
        let read = self.tree.parent(id).as_static_member_expression().filter(|_| has_members);
        let word = read
            .map(|read| read.property.name.to_string())
            .filter(|word| !is_among(BUILT_IN, word));
        let module = self.imported.get(&symbol).cloned().flatten();
        let (member, otherwise) = (word.map(|word| (module, word)), Some(self.name(symbol)));
        self.names.uses.push(Use { member, otherwise, span: name.span });
    }

    fn note(&mut self, kind: AstKind<'a>) {
        let (span, id) = (kind.span(), kind.node_id());
        let is_passed_over = self.passed_over.iter().rev().take(4).any(|one| *one == span);
        match kind {
            AstKind::VariableDeclarator(one) => {
                let is_function = one.init.as_ref().is_some_and(Expression::is_function);
                let bound = one.id.get_binding_identifiers();
                bound.iter().for_each(|name| self.declare(name.symbol_id(), kind, is_function));
            }
            AstKind::Function(one) => {
                one.id.iter().for_each(|name| self.declare(name.symbol_id(), kind, true))
            }
            AstKind::Class(one) => {
                one.id.iter().for_each(|name| self.declare(name.symbol_id(), kind, false))
            }
            AstKind::TSEnumDeclaration(one) => self.declare(one.id.symbol_id(), kind, false),
            AstKind::MethodDefinition(one) if let Some(word) = one.key.name() => {
                self.define_member(&word, span, true)
            }
            AstKind::PropertyDefinition(one) if let Some(word) = one.key.name() => self
                .define_member(
                    &word,
                    span,
                    one.value.as_ref().is_some_and(Expression::is_function),
                ),
            AstKind::ObjectProperty(one)
                if let Some(word) = one.key.name()
                    && (one.value.is_function() || self.level(id).is_none()) =>
            {
                self.define_member(&word, span, one.value.is_function())
            }
            AstKind::ExportDefaultDeclaration(_) => self.define_member("default", span, false),
            AstKind::ExportSpecifier(one) => {
                self.define_member(&one.exported.name(), span, false);
                if let AstKind::ExportFromDeclaration(from) = self.tree.parent(id) {
                    self.import(&from.source.value, Some(one.local.name().to_string()), span);
                }
            }
            AstKind::ExportAllDeclaration(all) => {
                all.exported.iter().for_each(|name| self.define_member(&name.name(), span, false));
                self.import(&all.source.value, None, span);
            }
            AstKind::ImportExpression(one)
                if let Expression::StringLiteral(specifier) = &one.source =>
            {
                self.import(&specifier.value, None, span);
            }
            AstKind::AssignmentExpression(change) => self.note_assignment(change, kind),
            AstKind::CallExpression(call) => self.note_call(call, kind),
            AstKind::IdentifierReference(name) if !is_passed_over => self.note_reference(name, id),
            AstKind::StaticMemberExpression(_) | AstKind::PrivateFieldExpression(_)
                if !is_passed_over =>
            {
                let Some(read) = kind.as_member_expression_kind() else { return };
                let word =
                    self.tree.text(&span).rsplit(['.', '#']).next().unwrap_or_default().trim();
                if matches!(read.object(), Expression::ThisExpression(_))
                    || !is_among(BUILT_IN, word)
                {
                    self.names.uses.push(Use {
                        member: Some((None, word.to_owned())),
                        otherwise: None,
                        span,
                    });
                }
            }
            _ => {}
        }
    }
}
