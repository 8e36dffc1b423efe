//! Changes a text a little, mostly by whole words, numbers and marks.

use fastrand::Rng;

use super::{WORDS, class, tokens};

const MARKS: &str = " .,-_:;/\\=+*?!#$%&@|^~<>()[]{}'\"\n\t";
const BRACKETS: [[&str; 2]; 6] =
    [["\"", "\""], ["'", "'"], ["(", ")"], ["[", "]"], ["{", "}"], [" ", " "]];

/// `other` is a text that may suit the same place, such as one of the package's constants.
pub fn mutate(text: &str, other: &str, random: &mut Rng) -> String {
    let all = Vec::from_iter(tokens(text));
    let mark = random.usize(..MARKS.len());
    let (mark, number) = (&MARKS[mark..=mark], random.u8(..13).to_string());
    let piece = match random.u8(..10) {
        0..4 => other,
        4 => random.choice(Vec::from_iter(tokens(other))).unwrap_or(mark),
        5 => &number,
        6..9 => mark,
        _ => WORDS[random.usize(..3)],
    };
    let start = random.usize(..=all.len());
    let end = all.len().min(start + [1, 1, 1, 2, 3][random.usize(..5)]);
    let [before, part, after] = [0..start, start..end, end..all.len()].map(|at| all[at].concat());
    let [open, close] = BRACKETS[random.usize(..BRACKETS.len())];
    match random.u8(..16) {
        0 | 1 => [text, piece].concat(),
        2 => [piece, text].concat(),
        3 | 4 => [&before, piece, &part, &after].concat(),
        5..8 => [&before, piece, &after].concat(),
        8 => before + &after,
        9 => [before, part.clone(), part, after].concat(),
        10 => [before, part.to_uppercase(), after].concat(),
        11 if random.bool() => before,
        11 => part + &after,
        12 => [text, mark, if random.bool() { text } else { other }].concat(),
        13 if random.bool() => [open, text, close].concat(),
        13 => [&before, open, &part, close, &after].concat(),
        _ => {
            let at = text.floor_char_boundary(random.usize(..=text.len()));
            let next = text.ceil_char_boundary(at + random.usize(..2));
            let symbol = char::from(random.u8(32..127)).to_string();
            [&text[..at], if random.bool() { piece } else { &symbol }, &text[next..]].concat()
        }
    }
}

/// With `piece` in place of one of its words or numbers, or between two.
pub fn put_in(text: &str, piece: &str, random: &mut Rng) -> String {
    let mut all = Vec::from_iter(tokens(text));
    let is_alike = |one: &str| one.chars().next().map(class) == piece.chars().next().map(class);
    let alike = Vec::from_iter((0..all.len()).filter(|&at| is_alike(all[at])));
    match random.choice(alike).filter(|_| random.bool()) {
        Some(at) => all[at] = piece,
        None => all.insert(random.usize(..=all.len()), piece),
    }
    all.concat()
}
