//! The probe, as a run sees that of any language.

use anyhow::Result;

use super::program::Program;
use super::{Draft, Notes, Probe, Ring};
use crate::domain::{Coverage, Finding, Function, Suspicion};
use crate::language::{Author, Commission};

impl<'js> Author for Probe<'js> {
    type Arena = Ring<'js>;
    type Draft = Draft;

    fn arena(&self) -> Ring<'js> {
        self.ring()
    }

    fn function(&self, number: usize) -> &Function {
        Probe::function(self, number)
    }

    fn examples(&mut self) -> Vec<Program> {
        Probe::examples(self)
    }

    fn read<'a>(&mut self, pieces: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<Program> {
        Probe::read(self, pieces)
    }

    fn coverage(&self, goals: impl Iterator<Item = u32>) -> Coverage {
        Probe::coverage(self, goals)
    }

    fn most_concerned(
        &self,
        program: &Program,
        usual: usize,
        goals: impl Iterator<Item = u32>,
    ) -> &Function {
        Probe::most_concerned(self, program, usual, goals)
    }

    async fn tests(&mut self, programs: &[Commission<'_, Self>]) -> Result<Vec<Option<Draft>>> {
        Probe::tests(self, programs).await
    }

    async fn breaking_types(&self, programs: &[&Program]) -> Result<Vec<bool>> {
        Probe::breaking_types(self, programs).await
    }

    fn source(draft: &Draft) -> &str {
        &draft.source
    }

    fn tables(&self, drafts: Vec<(usize, &Draft)>) -> Vec<(Vec<usize>, String)> {
        let rows = drafts.into_iter().filter_map(|(key, draft)| Some((key, draft.row.as_ref()?)));
        Probe::tables(self, rows.collect())
    }

    fn reproduction(&self, program: &Program) -> String {
        Probe::reproduction(self, program)
    }

    fn working_call(&self, program: &Program, notes: &Notes) -> String {
        Probe::working_call(self, program, notes)
    }

    fn finding(&self, function: usize, program: &Program, suspicion: &Suspicion) -> Finding {
        Probe::finding(self, function, program, suspicion)
    }
}
