//! Puts the values that a failing test found in place of those that it expected.

use anyhow::Result;
use serde_json::json;

use super::Go;
use super::guest::Pin;
use crate::domain::Disagreement;
use crate::language::Pinned;

/// `rest` follows an expected value. The report of a failure on the next line may repeat the old one.
fn with_new_message(rest: &str, old: &str, new: &str) -> String {
    let mut lines = Vec::from_iter(rest.split_inclusive('\n').map(str::to_owned));
    let is_report =
        |line: &&mut String| ["t.Error", "t.Fatal"].iter().any(|call| line.contains(call));
    let inside = |literal: &str| Some(literal.strip_prefix('"')?.strip_suffix('"')?.to_owned());
    if let Some(line) = lines.get_mut(1).filter(is_report) {
        *line = line.replace(&format!(", {old})"), &format!(", {new})"));
        let (old, new) = match inside(old).zip(inside(new)) {
            Some((old, new)) => (old, new.replace('%', "%%")),
            None if old.parse::<f64>().is_ok() => (old.to_owned(), new.to_owned()),
            None => return lines.concat(),
        };
        for (before, after) in [("'", "'"), (" ", ","), (" ", "\"")] {
            *line =
                line.replace(&format!("{before}{old}{after}"), &format!("{before}{new}{after}"));
        }
    }
    lines.concat()
}

impl Go {
    pub(super) async fn pin_candidate(&self, source: &str) -> Result<Option<Pinned>> {
        let mut pins = self.validate_alone(source).await?.1;
        pins.sort_by_key(|pin| std::cmp::Reverse(pin.start));
        pins.dedup_by_key(|pin| pin.start);
        let (mut pinned, mut disagreements) = (source.to_owned(), Vec::new());
        for Pin { start, end, expression, found } in pins {
            let Some(expected) = pinned.get(start..end).map(str::to_owned) else { return Ok(None) };
            pinned.replace_range(start..end, &found);
            let rest = pinned.split_off(start + found.len());
            pinned += &with_new_message(&rest, &expected, &found);
            disagreements.insert(0, Disagreement { expression, expected, observed: found });
        }
        let request = json!({ "source": pinned });
        let source = self.helper.about(self.package_of(source), "complete", request).ok();
        Ok(source
            .filter(|_| !disagreements.is_empty())
            .map(|source| Pinned { source, disagreements }))
    }
}

#[cfg(test)]
mod tests {
    use super::with_new_message;

    #[test]
    fn a_message_names_the_pinned_value() {
        for (old, new, message, wanted) in [
            ("\"1 KB\"", "\"5%\"", "\"want '1 KB', got %s\", got)", "\"want '5%%', got %s\", got)"),
            (
                "\"a\"",
                "\"b\"",
                "\"F() = %s, want %s\", got, \"a\")",
                "\"F() = %s, want %s\", got, \"b\")",
            ),
            ("2", "3", "\"F(2) = %d, want 2\", got)", "\"F(2) = %d, want 3\", got)"),
        ] {
            let block = |message| format!(" {{\nt.Errorf({message}\n}}\nuse(1, {old})\n");
            assert_eq!(with_new_message(&block(message), old, new), block(wanted));
        }
    }
}
