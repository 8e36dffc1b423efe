//! Gathers the imports at the top in the suite's module system: corrected, complete, and all used.

use std::collections::{BTreeMap, BTreeSet};

use oxc::ast::AstKind;
use oxc::semantic::NodeId;
use oxc::span::GetSpan;
use oxc::syntax::keyword::is_global_object;

use super::Context;
use crate::language::js::explore::Module;
use crate::language::js::imports::{self, Import, What};
use crate::language::js::package::Assertions;
use crate::language::js::syntax::{Edit, Tree};

pub const BUILT_IN: &[&str] = &[
    "assert",
    "buffer",
    "child_process",
    "crypto",
    "events",
    "fs",
    "http",
    "https",
    "net",
    "os",
    "path",
    "perf_hooks",
    "process",
    "querystring",
    "readline",
    "stream",
    "string_decoder",
    "timers",
    "url",
    "util",
    "vm",
    "worker_threads",
    "zlib",
];

const BUILT_IN_MEMBERS: &[(&str, &[&str])] = &[
    ("node:events", &["EventEmitter"]),
    ("node:fs", &["existsSync", "mkdtempSync", "readFileSync", "rmSync", "writeFileSync"]),
    ("node:os", &["tmpdir"]),
    ("node:test", &["mock"]),
    ("node:stream", &["Duplex", "PassThrough", "Readable", "Transform", "Writable"]),
    ("node:util", &["inspect", "promisify"]),
];

/// What a test means by these is not the package's export of the same name.
const GLOBALS: &[&str] = &[
    "describe",
    "it",
    "test",
    "before",
    "after",
    "beforeEach",
    "afterEach",
    "expect",
    "require",
    "module",
    "process",
    "console",
    "Buffer",
    "URL",
    "setTimeout",
    "setImmediate",
    "setInterval",
    "clearTimeout",
    "Array",
    "Boolean",
    "Date",
    "Error",
    "JSON",
    "Map",
    "Math",
    "Number",
    "Object",
    "Promise",
    "RegExp",
    "Set",
    "String",
    "Symbol",
    "TypeError",
    "RangeError",
    "SyntaxError",
    "parseInt",
    "parseFloat",
    "isNaN",
    "isFinite",
];

/// How a name is used.
#[derive(Default)]
struct Uses<'a> {
    called: bool,
    members: Vec<&'a str>,
}

impl<'a> Uses<'a> {
    fn add(&mut self, tree: &Tree<'a>, reference: NodeId) {
        let span = tree.span(reference);
        match tree.parent(reference) {
            AstKind::StaticMemberExpression(member) => {
                self.members.push(member.property.name.as_str())
            }
            AstKind::CallExpression(call) => self.called |= call.callee.span() == span,
            AstKind::NewExpression(new) => self.called |= new.callee.span() == span,
            _ => {}
        }
    }

    fn fit(&self, module: &Module) -> bool {
        !self.called
            && !self.members.is_empty()
            && self.members.iter().all(|member| module.keys.iter().any(|key| key == member))
    }
}

pub fn edits(tree: &Tree, context: &Context) -> Vec<Edit> {
    let (mut edits, mut wanted) = (Vec::new(), BTreeMap::new());
    let statements = imports::read(tree);
    for statement in &statements {
        edits.push(Edit::remove(tree, statement.id));
        for (symbol, import) in &statement.bindings {
            let mut uses = Uses::default();
            tree.references(*symbol).for_each(|at| uses.add(tree, at));
            if import.is_given() {
                // `mocha.describe(…)`
                let through = tree
                    .references(*symbol)
                    .filter_map(|at| tree.parent(at).as_static_member_expression());
                edits.extend(
                    through
                        .filter(|_| !matches!(import.what, What::Named(_)))
                        .map(|member| Edit::replace(member, member.property.name.as_str())),
                );
            } else if tree.references(*symbol).next().is_some() {
                wanted
                    .entry(import.local.clone())
                    .or_insert_with(|| correct(import.clone(), &uses, context));
            }
        }
    }
    let mut missing: BTreeMap<&str, Uses> = BTreeMap::new();
    tree.globals()
        .for_each(|name| missing.entry(name.name.as_str()).or_default().add(tree, name.node_id()));
    for (name, uses) in missing {
        if let Some(import) = supply(name, &uses, context) {
            wanted.entry(name.to_owned()).or_insert_with(|| correct(import, &uses, context));
        }
    }
    let header = imports::print(&wanted.into_values().collect::<BTreeSet<_>>(), context.style.esm);
    let rest = crate::language::js::syntax::apply(tree.source, edits);
    vec![Edit::replace(
        &oxc::span::Span::new(0, tree.source.len() as u32),
        format!("{header}\n{}\n", rest.trim()),
    )]
}

/// The function's own module first.
fn modules<'a>(context: &'a Context) -> impl Iterator<Item = &'a Module> {
    let is_own = |module: &&Module| module.specifier == context.function.module;
    context
        .modules
        .iter()
        .filter(is_own)
        .chain(context.modules.iter().filter(move |module| !is_own(module)))
}

fn exports(module: &Module, name: &str) -> bool {
    module.keys.iter().any(|key| key == name)
}

fn supply(name: &str, uses: &Uses, context: &Context) -> Option<Import> {
    if name == "expect" && context.style.assertions == Assertions::Chai {
        return Some(Import::new("chai", What::Named(name.to_owned()), name));
    } else if GLOBALS.contains(&name) || is_global_object(name) {
        return None;
    }
    let whole = |module: &str| Import::new(module, What::Whole, name);
    let named = |module: &str| Import::new(module, What::Named(name.to_owned()), name);
    let built_in = (BUILT_IN.contains(&name) && (name == "assert" || !uses.called))
        .then(|| whole(&format!("node:{name}")));
    built_in
        .or_else(|| {
            modules(context)
                .find(|module| module.binding == name)
                .map(|module| whole(&module.specifier))
        })
        .or_else(|| {
            modules(context)
                .find(|module| exports(module, name))
                .map(|module| named(&module.specifier))
        })
        .or_else(|| {
            BUILT_IN_MEMBERS
                .iter()
                .find(|(_, members)| members.contains(&name))
                .map(|(module, _)| named(module))
        })
        .or_else(|| {
            modules(context)
                .find(|module| uses.fit(module) || module.binding.eq_ignore_ascii_case(name))
                .map(|module| whole(&module.specifier))
        })
}

fn correct(mut import: Import, uses: &Uses, context: &Context) -> Import {
    let plain = if context.style.esm { What::Default } else { What::Whole };
    let bare = import.module.trim_start_matches("node:").to_owned();
    // Unless the package's tests have the strict one, the matchers have been rewritten for the other.
    if import.local == "assert" && ["assert", "assert/strict", "chai"].contains(&bare.as_str()) {
        let is_strict = context.style.assertions == Assertions::Strict
            && (bare == "assert/strict" || import.what == What::Named("strict".into()));
        return Import::new(
            if is_strict { "node:assert/strict" } else { "node:assert" },
            plain,
            "assert",
        );
    }
    let simple = |name: &str| {
        name.rsplit('/').next().unwrap_or("").replace(['-', '_', '.'], "").to_lowercase()
    };
    let guessed = import.module.starts_with('.') && !import.module.ends_with(".json")
        || import.module.starts_with("path/to");
    let built_in = BUILT_IN.contains(&bare.split('/').next().unwrap_or(""));
    let exact = modules(context).find(|module| module.specifier == import.module);
    let near = || {
        modules(context).find(|module| {
            !built_in
                && (guessed
                    || simple(&module.specifier) == simple(&import.module)
                    || import.module.starts_with(&format!("{}/", module.specifier)))
        })
    };
    let Some(mut module) = exact.or_else(near) else {
        if built_in {
            import.module = format!("node:{bare}");
        }
        if !matches!(import.what, What::Named(_)) && (built_in || !context.style.esm) {
            import.what = plain;
        }
        return import;
    };
    if let What::Named(name) = &import.what {
        module = std::iter::once(module)
            .chain(modules(context))
            .find(|module| exports(module, name))
            .unwrap_or(module);
    }
    let what = match &import.what {
        What::Named(name)
            if exports(module, name)
                || !module.callable && !uses.fit(module)
                || !module.binding.eq_ignore_ascii_case(name) =>
        {
            import.what
        }
        _ if !module.callable && exports(module, &import.local) && !uses.fit(module) => {
            What::Named(import.local.clone())
        }
        _ if module.has_default && !uses.fit(module) => What::Default,
        _ if module.callable && !module.has_default => plain,
        _ => What::Whole,
    };
    Import { module: module.specifier.clone(), what, local: import.local }
}
