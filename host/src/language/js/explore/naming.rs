//! What a function is called: in lists, in titles, and in a test's code.

use heck::ToLowerCamelCase;

use super::{Key, Module, Reached};
use crate::language::js::imports::{Import, What};
use crate::language::js::package::Style;
use crate::language::js::syntax::{is_identifier, member};

/// Names that a test needs for other things.
const TAKEN: &[&str] = &[
    "assert", "describe", "it", "test", "before", "after", "fs", "os", "path", "require", "module",
    "process",
];

fn is_free(name: &str) -> bool {
    is_identifier(name) && !TAKEN.contains(&name)
}

/// Gives each module the name that tests know it by.
pub(super) fn bind(modules: &mut [Module], functions: &[Reached]) {
    for module in modules.iter_mut() {
        let last = module.specifier.rsplit('/').next().unwrap_or("");
        let stem = last
            .rsplit_once('.')
            .filter(|(_, ending)| ending.ends_with('s') && ending.len() <= 3)
            .map_or(last, |(stem, _)| stem);
        let camel = stem.to_lower_camel_case();
        let choices = [camel.clone(), format!("{camel}Lib"), format!("lib{camel}")];
        module.binding = choices.into_iter().find(|name| is_free(name)).unwrap_or("lib".into());
    }
    for itself in functions.iter().filter(|reached| reached.keys.is_empty()) {
        // A class keeps its capital, and a default export the name that its author gave it.
        let telling = itself.kind == "class"
            || itself.via_default && itself.name.len() > 2 && !itself.name.starts_with('_');
        if telling
            && is_free(&itself.name)
            && let Some(module) = modules.get_mut(itself.module)
        {
            module.binding = itself.name.clone();
        }
    }
}

fn dotted(start: &str, keys: &[Key]) -> String {
    keys.iter().fold(start.to_owned(), |path, key| match key {
        Key::Name(name) => format!("{path}.{name}"),
        Key::Symbol { symbol } => format!("{path}[Symbol.{symbol}]"),
    })
}

pub(super) fn path(module: &Module, reached: &Reached) -> String {
    dotted(&module.specifier, &reached.keys)
}

pub(super) fn title(module: &Module, reached: &Reached) -> String {
    let of_module =
        module.callable && (reached.via_default || !module.has_default) || reached.keys.is_empty();
    let title = dotted(if of_module { &module.binding } else { "" }, &reached.keys);
    title.trim_start_matches('.').replace(".prototype.", "#").replace(".prototype[", "#[")
}

/// The owner is empty for a function of the module itself.
pub(super) fn owner_and_name<'a>(module: &'a Module, reached: &'a Reached) -> (&'a str, &'a str) {
    let mut names = reached.keys.iter().rev().map(|key| match key {
        Key::Name(name) | Key::Symbol { symbol: name } => name.as_str(),
    });
    let name = names.next().unwrap_or(&module.binding);
    let owner = match names.next() {
        Some("prototype") => names.next().unwrap_or(&module.binding),
        other => other.unwrap_or(""),
    };
    (owner, name)
}

/// What a test imports, and the expression that it then calls. `receiver` is the parameters of a
/// method's class. With `uses_this`, it must be called on its module.
pub(super) fn access(
    module: &Module,
    reached: &Reached,
    receiver: Option<&str>,
    uses_this: bool,
    style: Style,
) -> (Import, String) {
    let is_apart = |name: &String, rest: &[Key]| {
        style.esm
            || (style.destructures || *name == module.binding)
                && !(uses_this && rest.is_empty() && reached.kind != "class")
    };
    let (what, local, keys) = match reached.keys.split_first() {
        _ if reached.via_default => (What::Default, &module.binding, &reached.keys[..]),
        Some((Key::Name(first), rest))
            if (is_apart(first, rest) && !module.callable || module.has_default)
                && is_free(first) =>
        {
            (What::Named(first.clone()), first, rest)
        }
        _ if style.esm && module.callable && !module.has_default => {
            (What::Default, &module.binding, &reached.keys[..])
        }
        _ => (What::Whole, &module.binding, &reached.keys[..]),
    };
    let callee = keys.iter().fold(local.clone(), |code, key| match (key, receiver) {
        (Key::Name(name), Some(parameters)) if name == "prototype" => {
            format!("new {code}({parameters})")
        }
        (Key::Name(name), _) => code + &member(name),
        (Key::Symbol { symbol }, _) => format!("{code}[Symbol.{symbol}]"),
    });
    let callee = if reached.kind == "class" { format!("new {callee}") } else { callee };
    (Import::new(&module.specifier, what, local), callee)
}
