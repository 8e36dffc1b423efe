//! The functions with which the package's own tests make records and fakes. Ours call them too.
//!
//! Only one that returns an object literal is taken, since its text then says all that it gives.

use std::path::Path;

use oxc::ast::AstKind;
use oxc::ast::ast::{Expression, ObjectPropertyKind, Statement};

use super::code::Names;
use super::evidence::{Evidence, Slot};
use super::knowledge::{Knowledge, RESERVED};
use super::outside::{Act, MARKUP};
use super::program::Program;
use super::value::{Text, Value};
use crate::language::js::imports::{Import, What};
use crate::language::js::package::Package;
use crate::language::js::syntax::{Chain, Tree};
use crate::language::private::keys::pattern;

/// A factory as its file has it.
pub struct Written {
    import: Import,
    /// The code of each.
    fields: Vec<(Text, String)>,
    /// Whether it spreads its one argument over them.
    takes_overrides: bool,
}

pub struct Factory {
    pub name: String,
    pub defaults: Value,
    takes_overrides: bool,
}

/// What a function gives, if it does nothing else.
fn returned<'a>(statements: &'a [Statement<'a>]) -> Option<&'a Expression<'a>> {
    let [Statement::ReturnStatement(only)] = statements else { return None };
    only.argument.as_ref()
}

pub fn written_in<'a>(tree: &Tree<'a>, package: &Package, file: &Path) -> Vec<Written> {
    let read = |node: AstKind<'a>| {
        let (name, parameters, result) = match node {
            AstKind::Function(one) if !one.r#async => {
                (one.name()?.as_str(), &one.params, returned(&one.body.as_ref()?.statements)?)
            }
            AstKind::VariableDeclarator(one) => {
                let Some(Expression::ArrowFunctionExpression(made)) = &one.init else {
                    return None;
                };
                let result = match made.body.as_function_body() {
                    Some(block) => returned(&block.statements),
                    None => made.body.as_expression(),
                };
                (
                    one.id.get_identifier_name()?.as_str(),
                    &made.params,
                    result.filter(|_| !made.r#async)?,
                )
            }
            _ => return None,
        };
        let Expression::ObjectExpression(object) = result.get_inner_expression() else {
            return None;
        };
        let (mut properties, mut takes_overrides) = (&object.properties[..], false);
        if let [only] = &parameters.items[..]
            && let Some((ObjectPropertyKind::SpreadProperty(last), others)) =
                properties.split_last()
            && (only.optional
                || only.initializer.as_ref().is_some_and(|one| tree.text(&**one) == "{}"))
            && only
                .pattern
                .get_identifier_name()
                .is_some_and(|own| own == tree.text(&last.argument))
        {
            (properties, takes_overrides) = (others, true);
        }
        let fields = properties.iter().map(|property| {
            let one = property.as_property()?;
            let chain = Chain::of(&one.value);
            // What a mock answers by itself, a test of ours would not know.
            let is_mock = ["vi", "jest"].contains(&chain.name())
                && chain.words == ["fn"]
                && tree.text(&one.value).ends_with("()");
            Some((
                one.key.static_name()?.as_ref().into(),
                if is_mock { "" } else { tree.text(&one.value) }.to_owned(),
            ))
        });
        let exported = format!(
            r"export (const|function) {0}\b|export \{{[^}}]*\b{0}\s*[,}}]|exports(\.{0} =| = \{{[^}}]*\b{0}\s*[,}}])",
            regex::escape(name)
        );
        let import = Import::new(&package.file_specifier(file), What::Named(name.to_owned()), name);
        let is_fit = parameters.items.len() == usize::from(takes_overrides)
            && pattern(&exported).is_match(tree.source);
        Some(Written { import, fields: fields.collect::<Option<_>>()?, takes_overrides })
            .filter(|_| is_fit)
    };
    // To import a file of tests would run them again.
    let nodes = tree.nodes().filter(|_| tree.cases().next().is_none());
    nodes.filter_map(|node| read(node.kind())).collect()
}

impl Factory {
    /// The fields that a call must override in order to give this value. None if no call gives it.
    fn overrides(&self, value: &Value) -> Option<Value> {
        let (own, given) = (self.defaults.fields(), value.fields());
        let has_same_keys = own.len() == given.len()
            && own.iter().all(|(key, _)| given.iter().any(|other| other.0 == *key));
        let others = Vec::from_iter(given.iter().filter(|one| !own.contains(one)).cloned());
        let mut is_data = true;
        value.visit(&mut |one| {
            is_data &= one.kind() != "function"
                && !matches!(one, Value::File { .. } | Value::Folder(_) | Value::Moment { .. })
        });
        let is_fit = has_same_keys
            && is_data
            && value.stands_alone()
            && (self.takes_overrides || others.is_empty());
        (is_fit && others.len() < own.len()).then_some(Value::Object(others))
    }
}

impl Knowledge {
    pub fn note_factories(&mut self, all: Vec<Written>) {
        for Written { import, fields, takes_overrides } in all {
            let value = |code: &str| {
                if code.is_empty() { Some(Value::SILENT_STUB) } else { self.value_in(code) }
            };
            let fields = fields.into_iter().map(|(key, code)| Some((key, value(&code)?)));
            let Some(fields) = fields.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty())
            else {
                continue;
            };
            if !self.imports.contains_key(&import.local) && !RESERVED.contains(&&*import.local) {
                let (name, defaults) = (import.local.clone(), Value::Object(fields));
                if !defaults.is_fake() {
                    self.evidence.note_shown(Slot::default(), &defaults);
                }
                self.imports.insert(name.clone(), import);
                self.evidence.factories.push(Factory { name, defaults, takes_overrides });
            }
        }
    }

    /// The name of the one that has a mock for each of a fake's methods.
    pub fn factory_of_fake(&self, fake: &Value) -> Option<&str> {
        let mut all = self.evidence.factories.iter().filter(|one| one.defaults.is_fake());
        let has =
            |one: &Factory, key: &Text| one.defaults.fields().iter().any(|(own, _)| own == key);
        Some(&all.find(|one| fake.fields().iter().all(|(key, _)| has(one, key)))?.name)
    }

    /// With a call of a factory in place of each record that one makes.
    pub fn with_factories(&self, program: &Program) -> Program {
        let mut made = program.clone();
        for (site, _) in program.sites().into_iter().rev() {
            // Props, and the parts of an address, are written apart.
            let is_spread = match site.len() {
                2 => program.0[site[0]]
                    .act()
                    .is_some_and(|act| act == Act::Render || act == Act::Request && site[1] < 3),
                length => program.get(&site[..length - 1]).sort() == MARKUP,
            };
            if let Some((factory, overrides)) =
                self.evidence.factory_of(made.get(&site)).filter(|_| !is_spread)
            {
                let given = if overrides.fields().is_empty() {
                    String::new()
                } else {
                    Names::NONE.value(&overrides)
                };
                *made.at(&site) = Value::code("Object", &format!("{}({given})", factory.name));
            }
        }
        made
    }
}

impl Evidence {
    /// The one that makes a record, and what it must be given.
    pub fn factory_of(&self, value: &Value) -> Option<(&Factory, Value)> {
        self.factories.iter().find_map(|one| Some((one, one.overrides(value)?)))
    }
}
