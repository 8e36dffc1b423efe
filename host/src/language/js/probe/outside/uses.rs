//! What the package's files import and call, and which of them lead to a driver.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use oxc::ast::AstKind;
use oxc::semantic::NodeId;
use oxc::span::GetSpan;

use super::Manner;
use crate::language::js::imports::{self, Import};
use crate::language::js::package::Package;
use crate::language::js::package::conventions::specifiers;
use crate::language::js::syntax::Tree;
use crate::probe::text::is_among;

/// The modules that talk to a database, a network or a process. One with a slash is a whole scope.
const DRIVERS: &str = "child_process http https dns net pg postgres mysql mysql2 mongodb mongoose \
    redis ioredis sqlite3 better-sqlite3 knex sequelize typeorm kysely @prisma/ @libsql/ \
    @supabase/ @aws-sdk/ @google-cloud/ @sendgrid/ @octokit/ @slack/ aws-sdk firebase-admin \
    nodemailer resend stripe twilio amqplib kafkajs bullmq execa axios got ky undici superagent";

/// Functions that a page has, and that its stand-ins in tests lack.
const OF_PAGES: [&str; 4] =
    ["matchMedia", "ResizeObserver", "IntersectionObserver", "navigator.clipboard"];

/// A function of another module that a file calls.
pub struct Use {
    pub import: Import,
    pub keys: Vec<String>,
    pub manner: Manner,
}

/// What the package's files import and call.
#[derive(Default)]
pub struct Uses {
    pub(super) files: BTreeMap<PathBuf, (Vec<String>, Vec<Use>)>,
    pub(super) globals: BTreeSet<&'static str>,
}

pub fn is_driver(module: &str) -> bool {
    let name = module.trim_start_matches("node:").split('/').next().unwrap_or("");
    is_among(DRIVERS, name) || is_among(DRIVERS, &format!("{name}/"))
}

/// The keys after a name, and how its function answers, where the code calls that.
fn called(tree: &Tree, mut at: NodeId) -> Option<(Vec<String>, Manner)> {
    let mut keys = Vec::new();
    while let AstKind::StaticMemberExpression(read) = tree.parent(at) {
        keys.push(read.property.name.to_string());
        at = read.node_id();
    }
    let call = tree.parent(at).as_call_expression()?;
    if call.callee.span() != tree.span(at) {
        return tree.text(&call.callee).ends_with("promisify").then_some((keys, Manner::CallsBack));
    }
    let function = tree.function_around(at)?;
    let has_callback = call.arguments.last().and_then(|one| one.as_expression());
    let manner = match tree.parent(call.node_id()) {
        _ if has_callback.is_some_and(|one| one.is_function()) => Manner::CallsBack,
        AstKind::AwaitExpression(_) => Manner::Resolves,
        AstKind::StaticMemberExpression(read) if is_among("then catch", &read.property.name) => {
            Manner::Resolves
        }
        AstKind::StaticMemberExpression(_) => Manner::Returns,
        _ if tree.text(&function).starts_with("async") => Manner::Resolves,
        _ => Manner::Returns,
    };
    Some((keys, manner))
}

impl Uses {
    pub fn note(&mut self, tree: &Tree, file: &Path) {
        let bindings = imports::read(tree).into_iter().flat_map(|one| one.bindings);
        let uses = bindings.flat_map(|(symbol, import)| {
            let calls = tree.references(symbol).filter_map(|at| called(tree, at));
            Vec::from_iter(calls.map(|(keys, manner)| Use { import: import.clone(), keys, manner }))
        });
        let modules = specifiers(tree.source);
        self.files.insert(file.to_owned(), (modules.map(String::from).collect(), uses.collect()));
        let named = OF_PAGES.into_iter().chain(["fetch", "Math.random"]);
        self.globals.extend(
            named.filter(|name| tree.source.contains(name.trim_start_matches("navigator"))),
        );
    }

    /// The files that lead to a driver, each after those through which it does.
    pub fn leading_out(&self, package: &Package) -> Vec<PathBuf> {
        let mut found = Vec::new();
        loop {
            let is_next = |(file, (modules, _)): &(&PathBuf, &(Vec<String>, _))| {
                let leads = |module: &String| {
                    is_driver(module)
                        || own(package, file, module).is_some_and(|one| found.contains(&one))
                };
                !found.contains(file) && modules.iter().any(leads)
            };
            let next =
                Vec::from_iter(self.files.iter().filter(is_next).map(|(file, _)| file.clone()));
            if next.is_empty() {
                return found;
            }
            found.extend(next);
        }
    }
}

/// The file of the package's that an import means.
pub fn own(package: &Package, from: &Path, module: &str) -> Option<PathBuf> {
    let named = package.candidate_specifier(from, module)?;
    Some(
        package
            .entries
            .iter()
            .chain(&package.modules)
            .find(|one| one.specifier == named)?
            .file
            .clone(),
    )
}
