//! Finds, for a module that cannot be the first of its import cycle to load, one that can lead.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::loading::LOAD_LIMIT;
use crate::language::js::JavaScript;
use crate::language::js::package::conventions::specifiers;
use crate::language::js::package::{Entry, is_source};
use crate::language::js::session::Job;
use crate::language::js::syntax::quote;
use crate::language::private::StandIn;

/// By file, those of the package that it imports.
type Graph = BTreeMap<PathBuf, Vec<PathBuf>>;

/// By the specifier of a module in a cycle, that of the one to load before it, if it needs one.
pub type Leaders = BTreeMap<String, Option<String>>;

/// All that a file leads to, through one import or more.
fn reached<'a>(graph: &'a Graph, from: &Path) -> BTreeSet<&'a PathBuf> {
    let (mut seen, mut next) = (BTreeSet::new(), Vec::from_iter(&graph[from]));
    while let Some(file) = next.pop() {
        if seen.insert(file) {
            next.extend(&graph[file]);
        }
    }
    seen
}

/// Each is the files that all lead to one another.
fn cycles(graph: &Graph) -> BTreeSet<Vec<&PathBuf>> {
    let all = BTreeMap::from_iter(graph.keys().map(|file| (file, reached(graph, file))));
    let around = |(file, others): (&&PathBuf, &BTreeSet<_>)| {
        Vec::from_iter(others.iter().copied().filter(|other| all[other].contains(file)))
    };
    all.iter().map(around).filter(|cycle| cycle.len() > 1).collect()
}

impl JavaScript {
    /// What a library publishes has to load by itself.
    pub(super) async fn find_leaders(&self, entries: &[&Entry]) -> Result<()> {
        let entries = Vec::from_iter(entries.iter().filter(|entry| !entry.published));
        let graph = self.graph(entries.iter().map(|entry| entry.file.clone()).collect()).await?;
        for cycle in cycles(&graph) {
            let entry_of = |file: &PathBuf| entries.iter().find(|entry| entry.file == *file);
            let names = Vec::from_iter(cycle.iter().map(|file| match entry_of(file) {
                Some(entry) => entry.specifier.clone(),
                None => self.package.file_specifier(file),
            }));
            let wanted = (0..cycle.len()).filter(|&at| entry_of(cycle[at]).is_some());
            let wanted = Vec::from_iter(wanted);
            if wanted.is_empty() {
                continue;
            }
            let question = ("leaders", &names, &wanted);
            let found = self.recall_or(&question, self.try_orders(&names, &wanted)).await?;
            self.leaders.borrow_mut().extend(wanted.iter().map(|at| {
                (names[*at].clone(), found.get(at).and_then(|leader| names.get(*leader)).cloned())
            }));
        }
        Ok(())
    }

    async fn graph(&self, mut next: Vec<PathBuf>) -> Result<Graph> {
        let mut graph = Graph::new();
        while let Some(file) = next.pop() {
            if graph.contains_key(&file) {
                continue;
            }
            let (text, mut own) = (self.package.read(&file).unwrap_or_default(), Vec::new());
            let is_installed = |name: &str| self.package.depends_on(name) || name.contains(':');
            for specifier in specifiers(&text).filter(|name| !is_installed(name)) {
                let found = self.locate(specifier, &file, self.is_under_vite()).await?;
                let found = found.or_else(|| self.package.beside(&file, specifier));
                own.extend(
                    found.filter(|one| is_source(one) && self.package.covered(one).is_some()),
                );
            }
            next.extend(own.clone());
            graph.insert(file, own);
        }
        Ok(graph)
    }

    /// Both numbers of each pair are places in `cycle`.
    async fn try_orders(
        &self,
        cycle: &[String],
        wanted: &[usize],
    ) -> Result<BTreeMap<usize, usize>> {
        let guest = self
            .mode
            .spawn(&self.tool_policy(), &self.toolbox.command("explorer/order.js"))
            .await?;
        let job = Job {
            scripts: &self.importers(cycle.iter().map(String::as_str)),
            cover: false,
            stand_in: StandIn::Blank,
            load_limit: LOAD_LIMIT,
            details: json!({ "wanted": wanted }),
        };
        let pairs = self.converse::<Vec<_>>(guest, job).await?.done;
        Ok(pairs.into_iter().flatten().collect())
    }

    /// Those to load before these modules.
    pub(in crate::language::js) fn leaders_of<'a>(
        &self,
        modules: impl Iterator<Item = &'a str>,
    ) -> BTreeSet<String> {
        let leaders = self.leaders.borrow();
        modules.filter_map(|module| leaders.get(module)?.clone()).collect()
    }

    /// Has a guest's script load them first, with no change to its lines.
    pub(in crate::language::js) fn lead(&self, script: &mut Value) {
        if self.leaders.borrow().values().all(Option::is_none) {
            return;
        }
        let source = script["source"].as_str().unwrap_or_default();
        let is_module = script["esm"] == true && !self.is_under_vite();
        let lines = self.leaders_of(specifiers(source)).into_iter().map(|leader| match is_module {
            true => format!("import {};", quote(&leader)),
            false => format!("require({});", quote(&leader)),
        });
        // A directive counts only at the very start.
        let start =
            source.find("use strict").filter(|at| *at == 1).map_or(0, |_| "'use strict';".len());
        let (directive, rest) = source.split_at_checked(start).unwrap_or(("", source));
        script["source"] = format!("{directive}{}{rest}", String::from_iter(lines)).into();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cycle_holds_only_files_that_lead_to_one_another() {
        let edges = [("a", "b"), ("b", "ce"), ("c", "bd"), ("d", "d"), ("e", "f"), ("f", "e")];
        let files = |names: &str| Vec::from_iter(names.chars().map(|c| c.to_string().into()));
        let graph = Graph::from_iter(edges.map(|(from, to)| (from.into(), files(to))));
        let found = cycles(&graph).into_iter().map(|one| Vec::from_iter(one.into_iter().cloned()));
        assert_eq!(Vec::from_iter(found), [files("bc"), files("ef")]);
    }
}
