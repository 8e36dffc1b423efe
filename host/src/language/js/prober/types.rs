//! The types that a package declares, and which values a wish allows.

use std::collections::{HashMap, HashSet};

use oxc::ast::AstKind;
use oxc::ast::ast::TSSignature;

use super::program::{Text, Value};
use super::wish::{Wish, name_of};
use crate::language::js::package::{Package, is_typescript};
use crate::language::js::syntax;

#[derive(Default)]
pub struct Types {
    /// The package's interfaces and aliases.
    named: HashMap<String, Wish>,
    /// The interfaces that list all of their fields.
    closed: HashSet<String>,
    classes: Vec<String>,
}

/// How far up a chain of `extends` fields are looked for.
const GENERATIONS: usize = 4;

impl Types {
    pub fn read(package: &Package, classes: Vec<String>) -> Self {
        let (mut types, mut closed, mut heirs) = (HashMap::new(), HashSet::new(), Vec::new());
        let files = package.tree.files.iter().filter(|file| is_typescript(file)).take(500);
        for text in files.filter_map(|file| package.read(file).ok()) {
            syntax::parse(&text, true, |tree| {
                types.extend(tree.nodes().filter_map(|node| match node.kind() {
                    AstKind::TSIntersectionType(all) => {
                        let parts = all.types.iter().map(|part| Wish::of_type(tree, part));
                        heirs.extend(parts.map(|part| (name_of(tree, all), part)));
                        Some((name_of(tree, all), Wish::Any))
                    }
                    AstKind::TSTypeAliasDeclaration(it) => {
                        Some((it.id.name.to_string(), Wish::of_type(tree, &it.type_annotation)))
                    }
                    AstKind::TSInterfaceDeclaration(it) => {
                        let is_index = |one: &_| matches!(one, TSSignature::TSIndexSignature(_));
                        if it.extends.is_empty() && !it.body.body.iter().any(is_index) {
                            closed.insert(it.id.name.to_string());
                        }
                        heirs.extend(it.extends.iter().map(|parent| {
                            (
                                it.id.name.to_string(),
                                Wish::Named(tree.text(&parent.type_name).into()),
                            )
                        }));
                        Some((it.id.name.to_string(), Wish::of_members(tree, &it.body.body)))
                    }
                    _ => None,
                }));
            });
        }
        types.retain(|name, _| !classes.contains(name));
        let mut types = Self { named: types, closed, classes };
        for _ in 0..GENERATIONS {
            heirs.iter().for_each(|(heir, parent)| types.inherit(heir, parent));
        }
        types
    }

    /// Gives a type the fields of one that it extends, but for those that it has.
    fn inherit(&mut self, heir: &str, parent: &Wish) {
        match (self.open(parent).clone(), self.named.get_mut(heir)) {
            (Wish::Record(mut fields), Some(Wish::Record(own))) => {
                fields.retain(|(key, ..)| own.iter().all(|(known, ..)| known != key));
                own.extend(fields);
            }
            // The fields of `string & { brand: 'id' }` are for the compiler alone.
            (whole @ Wish::Record(_), Some(own @ Wish::Any))
            | (whole @ (Wish::Text | Wish::Number | Wish::Function), Some(own)) => *own = whole,
            _ => {}
        }
    }

    /// What a name stands for, as far as that is known.
    pub fn open<'a>(&'a self, wish: &'a Wish) -> &'a Wish {
        let meaning = |wish: &&'a Wish| {
            if let Wish::Named(name) = wish { self.named.get(name) } else { None }
        };
        std::iter::successors(Some(wish), meaning).take(5).last().unwrap_or(wish)
    }

    /// Whether the only object that it takes is one with any keys, which an instance is not meant for.
    pub fn wants_data(&self, wish: &Wish) -> bool {
        let is_data = |one: &Wish| *self.open(one) == Wish::Record(Vec::new());
        match self.open(wish) {
            Wish::OneOf(wishes) => {
                wishes.iter().any(is_data)
                    && wishes.iter().all(|one| is_data(one) || !self.allows(one, &Value::Var(0)))
            }
            _ => is_data(wish),
        }
    }

    /// In doubt, it does.
    pub fn allows(&self, wish: &Wish, value: &Value) -> bool {
        self.allows_within(wish, value, 6)
    }

    fn allows_within(&self, wish: &Wish, value: &Value, depth: u8) -> bool {
        let allows = |wish, value| depth == 0 || self.allows_within(wish, value, depth - 1);
        match (self.open(wish), value) {
            (Wish::Any, _) => true,
            (Wish::OneOf(wishes), _) => wishes.iter().any(|wish| allows(wish, value)),
            (Wish::Exactly(only), _) => only == value,
            (Wish::Bool, _) => value.kind() == "boolean",
            (Wish::Number, _) => value.kind() == "number",
            (Wish::Text | Wish::Path, _) => value.kind() == "string",
            (Wish::Record(_) | Wish::Named(_), Value::Var(_)) => true,
            (Wish::Function, _) => value.kind() == "function",
            (Wish::List(item), Value::Array(items)) => items.iter().all(|one| allows(item, one)),
            (Wish::List(_), Value::Made { class, .. }) => !["Object", "Promise"].contains(class),
            (Wish::List(_), _) => false,
            (Wish::Tuple(wishes), Value::Array(items)) => {
                wishes.len() == items.len()
                    && wishes.iter().zip(items).all(|(wish, one)| allows(wish, one))
            }
            (Wish::Record(known), Value::Object(fields)) => {
                let given = |key: &Text| fields.iter().find(|(name, _)| name == key);
                // As in TypeScript, an object that shares no field with an interface is not one.
                let is_foreign = matches!(wish, Wish::Named(name) if self.closed.contains(name))
                    && !fields.is_empty()
                    && !known.is_empty()
                    && known.iter().all(|(key, ..)| given(key).is_none());
                !is_foreign
                    && known.iter().all(|(key, wish, optional)| {
                        given(key).map_or(*optional, |(_, one)| allows(wish, one))
                    })
            }
            (Wish::Record(known), _) => known.is_empty() && value.kind() == "object",
            (Wish::Named(name), Value::Code { class, .. } | Value::Made { class, .. })
                if name == class =>
            {
                true
            }
            (Wish::Named(name), _) => {
                !super::values::is_built_in(name) && !self.classes.contains(name)
            }
            (Wish::Tuple(_), _) => false,
        }
    }
}
