//! Formats a printed file, and where the package has no linter makes it pass ESLint's recommended rules.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use oxc::ast::AstKind;
use serde_json::json;

use crate::domain::Problem;
use crate::language::js::{JavaScript, jsx, syntax};

impl JavaScript {
    pub(super) async fn polish(&self, file: &Path, source: &str) -> Result<String> {
        let style = self.package.style;
        // Those rules do not see that an element uses its name.
        let has_jsx = file.extension().is_some_and(|one| one == "jsx");
        if style.typescript
            || has_jsx
            || !self.linters(&[file]).iter().all(|one| one.only_formats())
        {
            return self.prettify(file, source).await;
        }
        let lint =
            |task: &str, source: &str| json!({ task: { "source": source, "esm": style.esm } });
        let tidy: String =
            self.ask_compiler(lint("tidy", source)).await?.map_err(|error| anyhow!(error))?;
        let text = self.prettify(file, &tidy).await?;
        let offences: Vec<(usize, String)> =
            self.ask_compiler(lint("offences", &text)).await?.map_err(|error| anyhow!(error))?;
        let mut rules = BTreeMap::<_, BTreeSet<_>>::new();
        offences
            .into_iter()
            .for_each(|(line, rule)| _ = rules.entry(line).or_default().insert(rule));
        let comments = rules.into_iter().map(|(line, rules)| {
            (line, format!("eslint-disable-next-line {}", Vec::from_iter(rules).join(", ")))
        });
        Ok(self.annotate(&text, comments.collect()).0)
    }

    async fn prettify(&self, file: &Path, source: &str) -> Result<String> {
        let sample =
            self.package.conventions.sample().map(|text| json!({ "file": file, "source": text }));
        let request = json!({ "format": { "file": file, "source": source, "sample": sample } });
        let formatted = self.ask_compiler(request).await?;
        let problem = || {
            Problem::input(
                format!("cannot format {}", file.display()),
                "check that `npx prettier --check .` can read the package's settings",
            )
        };
        formatted.map_err(|error| anyhow!(error)).with_context(problem)
    }

    /// Puts a comment above each of these lines that is inside a case, and lists the others.
    pub(in crate::language::js) fn annotate(
        &self,
        text: &str,
        mut comments: BTreeMap<usize, String>,
    ) -> (String, Vec<usize>) {
        syntax::parse(text, self.package.style.typescript, |tree| {
            let (mut annotated, mut start) = (String::new(), 0);
            for (number, line) in (1..).zip(text.split_inclusive('\n')) {
                let holds = |span: oxc::span::Span| span.start < start && start < span.end;
                let in_text = || {
                    tree.nodes().any(|node| matches!(node.kind(), AstKind::TemplateLiteral(literal) if holds(literal.span)))
                };
                let in_test = || {
                    tree.calls()
                        .filter(|call| {
                            holds(call.span) && syntax::Callback::last_of(call).is_some()
                        })
                        .count()
                        > 1
                };
                if comments.contains_key(&number) && in_test() && !in_text() {
                    let (indent, ending) = (
                        &line[..line.len() - line.trim_start().len()],
                        &line[line.trim_end().len()..],
                    );
                    for comment in comments.remove(&number).unwrap_or_default().lines() {
                        annotated += &match jsx::is_in_text(tree, start) {
                            true => format!("{indent}{{/* {comment} */}}{ending}"),
                            false => format!("{indent}// {comment}{ending}"),
                        };
                    }
                }
                annotated += line;
                start += line.len() as u32;
            }
            (annotated, comments.into_keys().collect())
        })
    }
}
