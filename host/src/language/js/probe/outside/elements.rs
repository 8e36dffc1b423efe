//! React's elements as values: the children of a component, and what is put around one.

use super::Act;
use crate::language::js::jsx;
use crate::language::js::probe::code::Names;
use crate::language::js::probe::generate::{Generator, one, pick};
use crate::language::js::probe::knowledge::Knowledge;
use crate::language::js::probe::program::{Callee, Program, Step};
use crate::language::js::probe::target::Target;
use crate::language::js::probe::types::Type;
use crate::language::js::probe::value::{Text, Value};
use crate::probe::Role;
use crate::probe::text::WORDS;

/// The class of an element.
pub const MARKUP: &str = "ReactElement";

/// The prop, and the code for what a wrapper is put around.
pub const CHILDREN: &str = "children";

/// The tag of a component that throws, which a test's file declares.
pub const BROKEN: &str = "Broken";

/// Below this, children are text.
const MOST_DEPTH: u8 = 4;

impl Value {
    pub fn element(tag: &str, props: Vec<(Text, Self)>) -> Self {
        Self::Element { tag: tag.into(), props: Self::Object(props).into() }
    }

    /// What a wrapper is put around.
    pub fn wrapped() -> Self {
        Self::code(MARKUP, CHILDREN)
    }

    pub fn is_wrapped(&self) -> bool {
        matches!(self, Self::Code { class: MARKUP, .. })
    }

    pub fn is_broken(&self) -> bool {
        matches!(self, Self::Element { tag, .. } if &**tag == BROKEN)
    }

    pub fn fields(&self) -> &[(Text, Self)] {
        if let Self::Object(all) = self { all } else { &[] }
    }

    /// Of props.
    pub fn children(&self) -> &[Self] {
        match self.fields().iter().find(|(key, _)| &**key == CHILDREN) {
            Some((_, Self::Array(all))) => all,
            Some((_, only)) => std::slice::from_ref(only),
            None => &[],
        }
    }

    /// The same props with other children.
    pub fn with_children(&self, mut children: Vec<Self>) -> Self {
        let others = self.fields().iter().filter(|(key, _)| &**key != CHILDREN).cloned();
        let children =
            if children.len() > 1 { Some(Self::Array(children)) } else { children.pop() };
        Self::Object(others.chain(children.map(|one| (CHILDREN.into(), one))).collect())
    }
}

impl Names<'_> {
    pub fn element(&self, tag: &str, props: &Value) -> String {
        let others = match props {
            Value::Code { .. } => Some(props.clone()),
            _ => Some(props.with_children(Vec::new())).filter(|one| !one.fields().is_empty()),
        };
        jsx::call(tag, others.map(|one| self.value(&one)), self.values(props.children()))
    }
}

impl Type {
    /// What a component's children may be.
    pub fn markup() -> Self {
        let one = Self::OneOf(vec![Self::Text, Self::Element]);
        Self::OneOf(vec![Self::Text, Self::Element, Self::List(one.into())])
    }
}

impl Target {
    fn says(&self, words: &[&str]) -> bool {
        let body = self.function.body.as_deref().unwrap_or("");
        words.iter().any(|word| body.contains(word) || self.name().ends_with(word))
    }

    fn catches(&self) -> bool {
        self.says(&["getDerivedStateFromError", "componentDidCatch"])
    }
}

impl Step {
    /// What it renders, as a value.
    fn as_element(&self, known: &Knowledge) -> Option<Value> {
        let own = &known.targets[self.target().filter(|_| self.act() == Some(Act::Render))?];
        Some(Value::element(
            &own.code,
            self.arguments.first().map_or(&[][..], Value::fields).into(),
        ))
    }
}

impl Knowledge {
    fn components(&self) -> impl Iterator<Item = (usize, &Target)> {
        let all = self.targets.iter().enumerate();
        all.filter(|(_, one)| one.act == Some(Act::Render) && one.role != Role::Excluded)
    }

    pub fn component(&self, tag: &str) -> Option<usize> {
        Some(self.components().find(|(_, one)| one.code == tag)?.0)
    }

    /// The components that give others a context.
    pub fn providers(&self) -> impl Iterator<Item = &str> {
        let all = self.components().filter(|(_, one)| one.says(&["Provider", "Context value="]));
        all.map(|(_, one)| &*one.code)
    }

    /// The type that is declared for the props of an element.
    pub fn props_of(&self, tag: &str) -> Option<&Type> {
        let parameter = self.targets[self.component(tag)?].parameter(0)?;
        parameter.declared.then_some(&parameter.ty)
    }

    /// Each component in what a program renders, with the nearest around it.
    fn nestings(&self, program: &Program) -> Vec<(Text, Text)> {
        fn walk(parent: Option<&Text>, value: &Value, all: &mut Vec<(Text, Text)>) {
            let own = match value {
                Value::Element { tag, .. } if !tag.starts_with('\'') => Some(tag),
                _ => None,
            };
            all.extend(own.cloned().zip(parent.cloned()));
            value.parts().into_iter().for_each(|part| walk(own.or(parent), part, all));
        }
        let mut all = Vec::new();
        program
            .0
            .iter()
            .filter_map(|step| step.as_element(self))
            .for_each(|one| walk(None, &one, &mut all));
        all
    }

    pub fn note_nestings(&mut self, example: &Program) {
        for (child, parent) in self.nestings(example) {
            self.evidence.parents.entry(child).or_default().insert(parent);
        }
    }

    /// Whether it has a component inside itself, or inside another than the examples put it in.
    pub(super) fn is_misnested(&self, program: &Program) -> bool {
        self.nestings(program).iter().any(|(child, parent)| {
            match self.evidence.parents.get(child) {
                Some(usual) => !usual.contains(parent),
                None => child == parent,
            }
        })
    }

    /// Whether a person could have written its elements.
    pub(super) fn has_sound_elements(&self, program: &Program) -> bool {
        let is_child = |one: &Value| one.sort() == MARKUP || one.kind() == "string";
        let are_sound = |props: &Value| match props.children() {
            [only] => is_child(only) || only.kind() == "function",
            all => all.iter().all(is_child),
        };
        let is_unsound = |value: &Value| match value {
            Value::Element { tag, props } => {
                let Value::Object(fields) = &**props else { return true };
                // A tag of the page's takes only what an example gives it.
                let is_usual = |(key, one): &(Text, Value)| {
                    &**key == CHILDREN && one.kind() != "function"
                        || self.evidence.shows_field(key, one)
                };
                !are_sound(props)
                    || match self.props_of(tag) {
                        Some(ty) => !self.types.allows(ty, props),
                        None => self.component(tag).is_none() && !fields.iter().all(is_usual),
                    }
            }
            _ => false,
        };
        let is_right = |step: &Step| {
            let holes = step.values().into_iter().filter(|one| one.is_wrapped()).count();
            holes == usize::from(step.act() == Some(Act::Provider))
                && (step.act() != Some(Act::Render) || step.arguments.iter().all(are_sound))
        };
        let catches =
            |code: &str| self.component(code).is_some_and(|one| self.targets[one].catches());
        let is_caught = program.0.iter().any(|step| {
            step.target().is_some_and(|one| self.targets[one].catches())
                || step.outside().is_some_and(|(_, key)| catches(key))
        });
        program.0.iter().all(is_right)
            && !program.has(is_unsound)
            && (is_caught || !program.has(Value::is_broken))
    }
}

impl Generator<'_> {
    fn props(&mut self, target: usize, depth: u8) -> Value {
        let (outer, own) = (self.function.replace(target), &self.known.targets[target]);
        let props = match own.parameter(0).filter(|one| one.declared) {
            Some(parameter) => self.value(&parameter.ty, depth),
            None => Value::Object(Vec::new()),
        };
        self.function = outer;
        Value::Object(props.fields().into())
    }

    pub fn element(&mut self, depth: u8) -> Value {
        let (known, word) = (self.known, Value::text(one(&WORDS, self.random)));
        let catches = self.function.is_some_and(|one| known.targets[one].catches());
        let others = known.components().filter(|(number, _)| Some(*number) != self.function);
        match self.random.choice(Vec::from_iter(others)) {
            _ if catches && self.random.bool() => Value::element(BROKEN, Vec::new()),
            Some((number, own)) if depth < MOST_DEPTH && self.chance(70) => {
                let props = match self.props(number, depth + 1) {
                    bare if bare.children().is_empty() && self.chance(70) => {
                        bare.with_children(vec![word])
                    }
                    props => props,
                };
                Value::Element { tag: own.code.as_str().into(), props: props.into() }
            }
            _ => Value::element(
                one(&["'p'", "'button'"], self.random),
                vec![(CHILDREN.into(), word)],
            ),
        }
    }

    /// What the scene for a provider has for its value.
    pub(super) fn wrapper(&mut self, tag: &str) -> Option<Value> {
        let props = self.props(self.known.component(tag)?, 0);
        let props = props.with_children(vec![Value::wrapped()]).into();
        Some(Value::Element { tag: tag.into(), props })
    }

    /// With one child more somewhere, or inside another component.
    pub(super) fn compose(&mut self, parent: &Program) -> Option<Program> {
        let (known, view) = (self.known, parent.rendering()?);
        let mut program = parent.clone();
        match (self.random.u8(..4), parent.0[view].as_element(known)) {
            (0, _) | (_, None) => {
                let tag = self.random.choice(Vec::from_iter(known.providers()))?;
                return self.with_scene(parent, Act::Provider, tag);
            }
            (1, Some(own)) => {
                let (outer, _) = self.random.choice(Vec::from_iter(known.components()))?;
                let callee =
                    Callee::Outside { act: Act::Render, key: "".into(), target: Some(outer) };
                let arguments = vec![self.props(outer, 0).with_children(vec![own])];
                program.0[view] = Step { callee, receiver: Value::Undefined, arguments };
            }
            _ => {
                program.0[view].arguments.resize(1, Value::Object(Vec::new()));
                let mut sites = program.sites();
                sites.retain(|(site, _)| {
                    site[..] == [view, 0]
                        || site.len() > 2 && program.get(&site[..site.len() - 1]).sort() == MARKUP
                });
                let (site, props) = pick(&sites, self.random)?;
                let (mut children, word) = (props.children().to_vec(), one(&WORDS, self.random));
                // Children are often several of a kind, each with a text of its own.
                let child = match children.last().cloned().filter(|_| self.random.bool()) {
                    Some(mut twin) => {
                        let is_text = |one: &Value| one.kind() == "string";
                        twin.change(&mut |one| {
                            *one = if is_text(one) { Value::text(word) } else { one.clone() }
                        });
                        twin
                    }
                    None => self.element(1),
                };
                children.push(child);
                return Some(program.with(site, props.with_children(children)));
            }
        }
        Some(program)
    }
}
