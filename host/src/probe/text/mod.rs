//! Texts as inputs: which a person would write, and how to change and shrink one.

mod formats;
mod lexicon;
mod mutate;
pub mod patterns;
mod shrink;

pub use formats::{ASSORTED, Format, map_named};
pub use lexicon::{Lexicon, is_out_of_form};
pub use mutate::{mutate, put_in};

/// What a person would write first, where any text will do.
pub const WORDS: [&str; 5] = ["apple", "pear", "plum", "hello world", "Hello"];

/// `a` for any letter, `0` for any digit, and else itself.
fn class(symbol: char) -> char {
    match symbol {
        '0'..='9' => '0',
        _ if symbol.is_alphabetic() => 'a',
        _ => symbol,
    }
}

/// Whether it is one of some names that spaces keep apart.
pub fn is_among(names: &str, word: &str) -> bool {
    names.split(' ').any(|name| name == word)
}

/// How many items two lists share at their start, and then how many of the rest at their end.
pub fn common_ends<T: PartialEq>(ours: &[T], theirs: &[T]) -> (usize, usize) {
    let start = ours.iter().zip(theirs).take_while(|(a, b)| a == b).count();
    let ends = ours[start..].iter().rev().zip(theirs[start..].iter().rev());
    (start, ends.take_while(|(a, b)| a == b).count())
}

/// Its words, its numbers, and each of its other symbols.
pub fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let first = text.chars().next()?;
        let end = match class(first) {
            kind @ ('a' | '0') => text.find(|next| class(next) != kind).unwrap_or(text.len()),
            _ => first.len_utf8(),
        };
        let token;
        (token, text) = text.split_at(end);
        Some(token)
    })
}

/// What is left of a text when its numbers, and its words, all look alike.
pub fn outline(text: &str) -> impl Iterator<Item = char> {
    tokens(text).filter_map(|token| token.chars().next().map(class))
}

/// Two texts, each cut down to about `room` characters around where they first differ.
pub fn excerpts(texts: [&str; 2], room: usize) -> [String; 2] {
    let [ours, theirs] = texts.map(|text| Vec::from_iter(text.chars()));
    let is_short = ours.len().max(theirs.len()) <= room;
    let start = if is_short { 0 } else { common_ends(&ours, &theirs).0.saturating_sub(room / 3) };
    [ours, theirs].map(|all| {
        let (end, mark) = (all.len().min(start + room), |is_cut| if is_cut { "…" } else { "" });
        format!(
            "{}{}{}",
            mark(start > 0),
            String::from_iter(&all[start..end]),
            mark(end < all.len())
        )
    })
}
