//! Tells code that a template found in the model's answer from code that it supplied itself.

use crate::domain::{Dialect, Message, Prompt, Role};

pub const OFFENCE: &str = "supplied test code of its own, which needs the permission `supply-code`";

/// The start of an answer becomes part of the test. A fence and the host's own opening are free.
pub fn in_lead_in(messages: &[Message], prompt: &Prompt) -> bool {
    let Some(last) = messages.last().filter(|last| last.role == Role::Assistant) else {
        return false;
    };
    let code = match last.text.strip_prefix("```") {
        Some(rest) => rest.trim_start_matches(|c: char| c.is_ascii_alphabetic()),
        None => &last.text,
    };
    !words(&prompt.function.opening).starts_with(&words(code))
}

/// A piece is the model's if it is one unbroken part of the answer, whatever its layout.
pub fn in_pieces(pieces: &[String], answer: &str, dialect: &Dialect) -> bool {
    let (whole, found) = (words(answer), (dialect.find_code)(answer));
    pieces.iter().any(|piece| !found.contains(piece) && !whole.contains(&words(piece)))
}

fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
