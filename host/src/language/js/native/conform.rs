//! Has the package's own formatter, `tsc` and linters go over test files before they are written.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use anyhow::Result;

use super::Copy;
use super::linters::{Linter, Speech, UNPARSED};
use crate::domain::text::{line_ending, mark_line};
use crate::language::Reader;
use crate::language::js::JavaScript;
use crate::tools::write_atomically;

/// A rule that a file breaks more often than this is switched off for the file.
const MOST_EXCUSES: usize = 3;

/// A test file as it will be on disk, to a linter's eye.
pub fn marked(body: &str) -> String {
    with_line(body, 0, &mark_line(""))
}

/// How many lines of comments it opens with.
fn heading(text: &str) -> usize {
    text.lines().take_while(|line| line.starts_with("//")).count()
}

fn with_line(text: &str, at: usize, line: &str) -> String {
    let mut lines = Vec::from_iter(text.split_inclusive('\n'));
    let line = format!("{line}{}", line_ending(text));
    lines.insert(at.min(lines.len()), &line);
    lines.concat()
}

impl JavaScript {
    /// What cannot be mended is excused by a comment, and what cannot be excused is left as it is.
    pub(super) async fn conform_files(&self, files: &mut [(PathBuf, String)]) -> Result<()> {
        let is_new = |file: &&(PathBuf, String)| !self.conformed.borrow().contains_key(*file);
        let given = Vec::from_iter(files.iter().filter(is_new).cloned());
        let linters = self.linters(&Vec::from_iter(given.iter().map(|(path, _)| path.as_path())));
        if given.is_empty() || linters.is_empty() && !self.has_tsc() {
            self.take_conformed(files);
            return Ok(());
        }
        let (copy, mut texts) = (Copy::of(self)?, given.clone());
        let formatters =
            || linters.iter().filter(|one| [Speech::Silent, Speech::Biome].contains(&one.speech));
        // A tool that sorts imports takes along a comment that touches one.
        for (_, text) in texts.iter_mut().filter(|_| !linters.is_empty()) {
            *text = with_line(text, heading(text), "");
        }
        // Comments go by line, and any tool may move lines, so all of them go first.
        let mut is_clean = true;
        for linter in formatters().chain(
            linters.iter().filter(|one| !formatters().any(|other| std::ptr::eq(other, *one))),
        ) {
            is_clean &= self.mend(&copy, linter, &mut texts).await?.is_empty();
        }
        for formatter in formatters().filter(|one| linters.len() > 1 && one.only_formats()) {
            self.mend(&copy, formatter, &mut texts).await?;
        }
        let mended = texts.clone();
        self.excuse_types(&copy, &mut texts).await?;
        let linters_again = if is_clean && texts == mended { &[][..] } else { &linters };
        for linter in linters_again.iter().filter(|one| !one.only_formats()) {
            let mut remarks = self.mend(&copy, linter, &mut texts).await?;
            // Up to version 8, a file may say that it has newer syntax than the package allows itself.
            if let Some(major @ ..=8) = self.package.major_version_of("eslint")
                && remarks.iter().any(|(.., rule)| rule == UNPARSED)
            {
                let line = format!("/* eslint-env {} */", if major < 7 { "es6" } else { "es2020" });
                texts
                    .iter_mut()
                    .for_each(|(_, text)| *text = with_line(text, heading(text), &line));
                remarks = self.mend(&copy, linter, &mut texts).await?;
            }
            remarks.retain(|(.., rule)| rule != UNPARSED);
            for (path, text) in &mut texts {
                let own = remarks.iter().filter(|(file, ..)| {
                    linter.folder.join(file) == *path || self.package.root.join(file) == *path
                });
                *text = self.excuse(
                    text,
                    linter.speech,
                    own.map(|(_, line, rule)| (*line, rule.as_str())).collect(),
                );
            }
        }
        for formatter in formatters().filter(|one| linters_again.len() > 1 && one.only_formats()) {
            self.mend(&copy, formatter, &mut texts).await?;
        }
        self.conformed
            .borrow_mut()
            .extend(given.into_iter().zip(texts.into_iter().map(|(_, text)| text)));
        self.take_conformed(files);
        Ok(())
    }

    fn take_conformed(&self, files: &mut [(PathBuf, String)]) {
        for file in files {
            if let Some(text) = self.conformed.borrow().get(file) {
                file.1 = text.clone();
            }
        }
    }

    /// Gives what the tool still objects to. Its lines count the mark.
    async fn mend(
        &self,
        copy: &Copy,
        linter: &Linter,
        files: &mut [(PathBuf, String)],
    ) -> Result<Vec<(String, usize, String)>> {
        files.iter().try_for_each(|(path, text)| copy.write(path, &marked(text)))?;
        let printed = linter.run(self, copy, files.iter().map(|(path, _)| path.as_path())).await?;
        for (path, text) in files {
            let Some(mended) = copy.read(copy.mirror(path)) else { continue };
            let lines =
                mended.split_inclusive('\n').filter(|line| line.trim_end() != mark_line(""));
            let mended = String::from_iter(lines);
            // The tool is the package's code, and must not make other tests of them.
            let is_whole =
                self.read_printed(path, &mended).len() == self.read_printed(path, text).len();
            if is_whole && self.hidden().in_text(&mended) == self.hidden().in_text(text) {
                *text = mended;
            }
        }
        Ok(linter.speech.remarks(&printed))
    }

    fn excuse(&self, text: &str, speech: Speech, remarks: BTreeSet<(usize, &str)>) -> String {
        let (top, mut lines) = (heading(text), BTreeMap::<_, Vec<_>>::new());
        let is_for_file = |rule: &str| {
            let own = Vec::from_iter(remarks.iter().filter(|(_, other)| *other == rule));
            speech != Speech::Biome
                && (own.len() > MOST_EXCUSES || own.iter().any(|(line, _)| *line <= top + 1))
        };
        let mut whole = BTreeSet::from_iter(
            remarks.iter().map(|(_, rule)| *rule).filter(|rule| is_for_file(rule)),
        );
        for &(line, rule) in remarks.iter().filter(|(_, rule)| !whole.contains(rule)) {
            lines.entry(line.saturating_sub(1)).or_default().push(rule);
        }
        let comment = |rules: &Vec<&str>| match speech {
            Speech::Biome => Vec::from_iter(
                rules.iter().map(|rule| format!("biome-ignore {rule}: the test needs this")),
            )
            .join("\n"),
            _ => format!("eslint-disable-next-line {}", rules.join(", ")),
        };
        let (text, outside) = self
            .annotate(text, lines.iter().map(|(line, rules)| (*line, comment(rules))).collect());
        whole.extend(
            outside.iter().flat_map(|line| &lines[line]).filter(|_| speech != Speech::Biome),
        );
        // Only this form reaches the lines above it.
        let is_above =
            |rule: &&str| remarks.iter().any(|(line, other)| other == rule && *line <= top + 1);
        whole.iter().rev().fold(text, |text, rule| {
            let line = if is_above(rule) {
                format!("/* eslint {rule}: off */")
            } else {
                format!("/* eslint-disable {rule} */")
            };
            with_line(&text, top, &line)
        })
    }

    /// Biome 2 follows links into our folder, and obeys settings there that Biome 1 would refuse.
    pub(super) fn shield_from_biome(&self) -> Result<()> {
        let file = self.package.root.join(".testwright/biome.json");
        if self.package.major_version_of("@biomejs/biome").is_none_or(|major| major < 2) {
            let _ = std::fs::remove_file(file);
            return Ok(());
        }
        write_atomically(&file, b"{ \"root\": false, \"files\": { \"includes\": [\"!**\"] } }\n")
    }
}
