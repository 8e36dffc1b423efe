//! Says where the goals are, and writes a program so that a person can run it.

use anyhow::Result;

use super::outcome::Outcome;
use crate::language::js::probe::Probe;
use crate::language::js::probe::encode::Look;
use crate::language::js::probe::program::Program;
use crate::language::js::probe::worker::Reload;
use crate::language::js::syntax::quote;
use crate::probe::{Author, Hunter, Narrator, Place, Script};

/// For code in which a line opens or closes at most one block.
fn indented(code: &str) -> String {
    let mut depth = 0_usize;
    let lines = code.lines().map(str::trim).map(|line| {
        depth = depth.saturating_sub(line.starts_with('}').into());
        let own = "  ".repeat(depth) + line;
        depth += usize::from(line.ends_with('{'));
        own
    });
    Vec::from_iter(lines).join("\n")
}

impl Narrator for Probe<'_> {
    fn places(&self, is_wanted: &dyn Fn(&str) -> bool) -> Vec<Place> {
        super::places(self.js, &self.ledger, is_wanted)
    }

    /// One that meets the outside needs its runner's means, and so is written as a test.
    async fn script(&mut self, program: &Program) -> Result<Script> {
        let mut call = self.known.script(program);
        if program.is_staged()
            && let Some((_, notes)) =
                self.execute(std::slice::from_ref(program), Look::Trial).await?.pop()
            && notes.staged.is_some()
        {
            call = indented(self.working_call(program, &notes).trim());
        }
        let whole = self.known.with_imports(&call, self.js.package.style.esm);
        Ok(Script { imports: self.js.as_from_root(whole[..whole.len() - call.len()].trim()), call })
    }

    async fn outcomes(&mut self, programs: &[Program]) -> Result<Vec<Option<String>>> {
        let encoded = Vec::from_iter(programs.iter().map(|one| self.encode(one)));
        let all = self.workers.run(&mut self.ledger, &encoded, Reload::Always).await?;
        Ok(all.into_iter().map(|ran| Outcome::of(ran)?.gist()).collect())
    }
}

impl crate::language::js::JavaScript {
    /// Code with each of the package's modules named by its file, as from the package's folder.
    pub fn as_from_root(&self, code: &str) -> String {
        let package = &self.package;
        package.entries.iter().chain(&package.modules).fold(code.to_owned(), |code, entry| {
            let file = quote(&format!("./{}", package.relative(&entry.file).unwrap_or_default()));
            let name = quote(&entry.specifier);
            ["from ", "require("].iter().fold(code, |code, start| {
                code.replace(&format!("{start}{name}"), &format!("{start}{file}"))
            })
        })
    }
}
