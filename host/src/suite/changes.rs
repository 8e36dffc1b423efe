//! Asks git which lines of a package have changed, for `--since`.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;

use anyhow::{Context, Result};

use crate::domain::{Problem, Span};

/// By file: the lines, as they are numbered now.
pub struct Changes(BTreeMap<String, Vec<RangeInclusive<u32>>>);

impl Changes {
    /// All that differs from where the work branched off `reference`, committed or not.
    pub fn since(root: &Path, reference: &str) -> Result<Self> {
        Self::read(root, reference).with_context(|| {
            Problem::input(
                format!("cannot find what changed since `{reference}`"),
                "name a branch, tag or commit; a shallow clone may need `git fetch --unshallow`",
            )
        })
    }

    fn read(root: &Path, reference: &str) -> Result<Self> {
        let git = |arguments: &[&str]| crate::tools::git(root, arguments);
        let base = git(&["merge-base", "--end-of-options", reference, "HEAD"])?;
        let diff = [
            "diff",
            "--relative",
            "--no-ext-diff",
            "--no-textconv",
            "--no-color",
            "--no-renames",
            "--ignore-cr-at-eol",
            base.trim(),
        ];
        let mut changes = BTreeMap::new();
        for file in git(&[&diff[..], &["--name-only", "-z"]].concat())?.split_terminator('\0') {
            let hunks =
                git(&[&diff[..], &["--unified=0", "--inter-hunk-context=0", "--", file]].concat())?;
            changes.insert(file.to_owned(), hunks.lines().filter_map(new_lines).collect());
        }
        for file in
            git(&["ls-files", "--others", "--exclude-standard", "--exclude=node_modules", "-z"])?
                .split_terminator('\0')
        {
            changes.insert(file.to_owned(), vec![1..=u32::MAX]);
        }
        Ok(Self(changes))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn touch(&self, span: &Span) -> bool {
        self.0
            .get(&span.path)
            .into_iter()
            .flatten()
            .any(|lines| *lines.start() <= span.last_line && *lines.end() >= span.first_line)
    }
}

/// Reads `@@ -3,2 +5,4 @@`. Lines that were only removed give an empty range between their neighbours.
fn new_lines(line: &str) -> Option<RangeInclusive<u32>> {
    let added = line.strip_prefix("@@ ")?.split(' ').nth(1)?.strip_prefix('+')?;
    let (first, count) = added.split_once(',').unwrap_or((added, "1"));
    let (first, count): (u32, u32) = (first.parse().ok()?, count.parse().ok()?);
    Some(if count == 0 { first + 1..=first } else { first..=first + count - 1 })
}
