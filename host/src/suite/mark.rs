//! The first line of a generated file, which tells whether anyone has edited the rest.

use crate::domain::text::{line_ending, mark_line as line, split_pragma};

pub fn add(body: &str) -> String {
    let (pragma, rest) = split_pragma(body);
    format!("{pragma}{}{}{rest}", line(&plain(body)), line_ending(body))
}

/// The rest of a file that is as we wrote it. A mark of a later version counts as an edit.
pub fn strip(text: &str) -> Option<String> {
    let text = plain(text);
    let (pragma, rest) = split_pragma(&text);
    let (first, rest) = rest.split_once('\n')?;
    Some(format!("{pragma}{rest}")).filter(|body| first == line(body))
}

/// Git and editors change line endings without anyone meaning to.
fn plain(text: &str) -> String {
    text.replace("\r\n", "\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pragma_stays_the_first_thing_in_a_file() {
        let body = "/** @jest-environment jsdom */\nit();\n";
        let text = add(body);
        assert!(text.starts_with("/** @jest") && crate::domain::text::is_marked(&text));
        assert_eq!(strip(&text).as_deref(), Some(body));
        assert_eq!(strip(&text.replace("jsdom", "node")), None);
    }

    #[test]
    fn any_change_but_of_line_endings_is_an_edit() {
        let body = "it('é', () => {\n  assert(f());\n});\n";
        let text = add(body);
        assert_eq!(strip(&text).as_deref(), Some(body));
        assert_eq!(strip(&text.replace('\n', "\r\n")).as_deref(), Some(body));
        assert_eq!(add(&body.replace('\n', "\r\n")), text.replace('\n', "\r\n"));
        for (at, _) in text.char_indices() {
            assert_eq!(strip(&format!("{}~{}", &text[..at], &text[at..])), None, "{at}");
        }
    }
}
