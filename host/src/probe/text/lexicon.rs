//! What a package's docs and code show of the texts that it takes. A text is the plainer the
//! more it is like those.

use std::collections::{BTreeSet, HashSet};

use super::{ASSORTED, Format, WORDS, common_ends, outline, tokens};
use crate::probe::{Rule, Rules};

/// Stands before and after a text.
const EDGE: char = '\u{fffe}';

/// Of the texts that are known to suit a place, so many are compared.
pub(super) const MOST_EXAMPLES: usize = 12;

/// One example that is longer than this shows no form.
const LONGEST_FORM: usize = 32;

/// For a text of marks alone.
const BARE: u32 = 24;

/// For each point of surprise.
const SURPRISE: u32 = 12;

pub struct Lexicon {
    /// In lower case.
    pub(super) words: BTreeSet<String>,
    known_words: HashSet<String>,
    code_words: HashSet<String>,
    texts: HashSet<String>,
    /// The classes of tokens that have been seen side by side.
    pairs: HashSet<(char, char)>,
    /// Those of them that the package itself shows.
    shown: HashSet<(char, char)>,
}

impl Default for Lexicon {
    fn default() -> Self {
        let (words, known_words, code_words, texts, pairs, shown) = Default::default();
        let mut lexicon = Self { words, known_words, code_words, texts, pairs, shown };
        stock().for_each(|text| _ = lexicon.note_text(text));
        lexicon.shown = ["a b", "1.5", "-1"].into_iter().flat_map(self::pairs).collect();
        lexicon
    }
}

/// The texts that need no package to show them.
fn stock() -> impl Iterator<Item = &'static str> {
    WORDS.into_iter().chain(ASSORTED.iter().copied()).chain(Format::all_samples())
}

fn pairs(text: &str) -> impl Iterator<Item = (char, char)> {
    outline(text)
        .chain([EDGE])
        .scan(EDGE, |before, one| Some((std::mem::replace(before, one), one)))
}

/// Whether each bracket and double quote has its partner.
fn is_balanced(text: &str) -> bool {
    let (mut open, mut bytes) = (Vec::new(), text.bytes());
    while let Some(byte) = bytes.next() {
        match (byte, open.last()) {
            (b'\\', _) => _ = bytes.next(),
            (b'"', Some(b'"')) | (b')', Some(b'(')) | (b']', Some(b'[')) | (b'}', Some(b'{')) => {
                _ = open.pop()
            }
            (_, Some(b'"')) => {}
            (b'"' | b'(' | b'[' | b'{', _) => open.push(byte),
            (b')' | b']' | b'}', _) => return false,
            _ => {}
        }
    }
    open.is_empty()
}

/// Whether one has most of the other's start and its end.
fn overlap(text: &str, example: &str) -> bool {
    let (start, end) = common_ends(text.as_bytes(), example.as_bytes());
    2 * (start + end) >= text.len().max(example.len())
}

/// Whether the examples have a form, and it is like none. One long example is of a language, in
/// which a text need not be like it.
pub fn is_out_of_form<'a>(text: &str, examples: impl Iterator<Item = &'a str>) -> bool {
    let has_form = |one: &str| outline(one).any(|class| class != 'a' && class != ' ');
    let (mut count, mut is_short) = (0, false);
    examples.take(MOST_EXAMPLES).all(|one| {
        (count, is_short) = (count + 1, one.len() <= LONGEST_FORM);
        has_form(one) && !overlap(text, one) && !outline(text).eq(outline(one))
    }) && (count > 1 || is_short)
}

impl Lexicon {
    /// Takes the words of docs or comments.
    pub fn note_prose(&mut self, prose: &str) {
        let is_word = |word: &&str| (3..=12).contains(&word.len());
        for word in prose.split(|symbol: char| !symbol.is_ascii_alphabetic()).filter(is_word) {
            if self.known_words.insert(word.to_lowercase()) && word.len() > 3 {
                self.words.insert(word.to_lowercase());
            }
        }
    }

    /// Takes the words of code, such as a table's keys. They are real, though nobody would choose them.
    pub fn note_code(&mut self, code: &str) {
        let words = code.split(|symbol: char| !symbol.is_ascii_alphabetic());
        let words = words.filter(|word| word.len() > 3 && !self.code_words.contains(*word));
        self.code_words.extend(Vec::from_iter(words.map(String::from)));
    }

    /// Takes a text that a person has written as a value, and says whether it is new.
    pub fn note_text(&mut self, text: &str) -> bool {
        self.shown.extend(pairs(text));
        self.note_constant(text)
    }

    /// The same for one in the package's code, which may be only a part of an input.
    pub fn note_constant(&mut self, text: &str) -> bool {
        self.shown.extend(pairs(text).filter(|(one, next)| *one != EDGE && *next != EDGE));
        let is_new = self.texts.insert(text.to_owned());
        if is_new {
            let words = tokens(text).filter(|token| token.starts_with(char::is_alphabetic));
            self.known_words.extend(words.filter(|word| word.len() > 1).map(str::to_lowercase));
            self.pairs.extend(pairs(text));
        }
        is_new
    }

    /// How unlike all known texts the order of its marks is.
    fn surprise(&self, text: &str) -> u32 {
        if self.texts.contains(text) {
            return 0;
        }
        let is_mark = |class: char| !matches!(class, 'a' | '0' | EDGE);
        let of_pair = |(one, next): (char, char)| match (is_mark(one), is_mark(next)) {
            _ if self.pairs.contains(&(one, next)) => 0,
            (true, true) => 2,
            (false, false) => 0,
            _ => 1,
        };
        // Such a word is what is left where two were joined, or one was cut.
        let is_made_up = |word: &str| {
            word.len() > 3
                && word.bytes().all(|one| one.is_ascii_lowercase())
                && !self.known_words.contains(word)
                && !self.code_words.contains(word)
        };
        let mut humps = tokens(text).flat_map(|word| word.split(char::is_uppercase).take(1));
        pairs(text).map(of_pair).sum::<u32>()
            + 2 * u32::from(!is_balanced(text))
            + 3 * u32::from(humps.any(is_made_up))
    }

    /// How many of its tokens stand where the package's texts, and one stock text like it, have none such.
    fn departures(&self, text: &str) -> u32 {
        let beside = |example: &str| {
            let (mut known, mut count, mut is_counted) = (Vec::from_iter(pairs(example)), 0, false);
            for pair in pairs(text) {
                let is_new = !self.shown.contains(&pair) && !known.contains(&pair);
                known.extend(is_new.then_some(pair));
                // One token makes a pair with each neighbour.
                is_counted = is_new && !is_counted;
                count += u32::from(is_counted);
            }
            count
        };
        match if self.texts.contains(text) { 0 } else { beside("") } {
            0 => 0,
            count => stock().filter(|one| overlap(text, one)).map(beside).fold(count, u32::min),
        }
    }

    /// For all the texts of one program. One odd mark is an edge case, and a heap of them is not.
    pub fn rules<'a>(&self, texts: impl IntoIterator<Item = &'a str>) -> Rules {
        let (mut departures, mut surprise, mut is_open) = (0, 0, false);
        for text in BTreeSet::from_iter(texts) {
            departures += self.departures(text);
            surprise = surprise.max(text.chars().nth(1).map_or(0, |_| self.surprise(text)));
            is_open |= !is_balanced(text);
        }
        Rules::of([
            (Rule::StrangeText, departures > 1 || surprise > 2 || is_open),
            (Rule::GarbledText, departures > 3 || surprise > 4),
        ])
    }

    /// For stray letters, made-up words and padded numbers.
    fn scraps(&self, text: &str) -> u32 {
        let cost = |(before, token): (&str, &str)| match token.as_bytes() {
            // A directive such as `%d` or `\n` is one letter.
            [b'a'..=b'z' | b'A'..=b'Z', rest @ ..] if ["%", "\\"].contains(&before) => {
                12 * rest.len().min(1) as u32
            }
            [b'0', _, ..] => 6,
            [b'0'..=b'9', ..] => 2 + 2 * token.len().min(8) as u32,
            _ if !token.starts_with(char::is_alphabetic) => 1,
            [b'a'..=b'c'] => 6,
            [_] => 10,
            _ if WORDS.contains(&token) => 0,
            _ if self.known_words.contains(token) => 3,
            _ if self.known_words.contains(&token.to_lowercase()) => 6,
            _ => 16,
        };
        [""].into_iter().chain(tokens(text)).zip(tokens(text)).map(cost).sum()
    }

    /// `examples` are known to suit its place, the most ordinary first.
    pub fn cost<'a>(&self, text: &str, examples: impl Iterator<Item = &'a str>) -> u32 {
        let length = text.len() as u32;
        if let Some(turn) = examples.take(MOST_EXAMPLES).position(|one| one == text && length > 0) {
            return 10 + turn.min(3) as u32 + length / 6;
        }
        let own = match WORDS.iter().position(|word| *word == text) {
            Some(turn) => 16 + turn as u32,
            None if text.is_empty() => 44,
            None if self.texts.contains(text) => 22 + length / 4,
            None => {
                let size = length / 8 + tokens(text).count() as u32;
                let oddness = self.surprise(text).max(self.departures(text));
                24 + size + self.scraps(text) + SURPRISE * oddness
            }
        };
        // A reader expects a word or a number beside a mark.
        let is_bare = !text.is_empty() && !text.contains(char::is_alphanumeric);
        own + BARE * u32::from(is_bare)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::probe::Grade;

    #[test]
    fn one_odd_mark_is_an_edge_case_and_a_heap_of_them_is_not() {
        let mut lexicon = Lexicon::default();
        let grade = |lexicon: &Lexicon, text| lexicon.rules([text]).grade();
        for text in ["a\0b", r#"{"a":["b","c"]}"#, "\t", "1.2.3x"] {
            assert_eq!(grade(&lexicon, text), Grade::Sound, "{text}");
        }
        for text in ["apple)(:4:3)", "<=\u{3000} 1", "%-^a ~>|| b", "]", "-apple."] {
            assert!(grade(&lexicon, text) > Grade::Sound, "{text}");
        }
        assert_eq!(lexicon.rules(["apple#", "pear!"]), Rules::only(Rule::StrangeText));
        lexicon.note_text("~>1.2 || %-^d");
        assert_eq!(grade(&lexicon, "~>2 || %-^a"), Grade::Sound);
    }

    #[test]
    fn a_text_is_the_plainer_the_more_it_is_like_the_examples() {
        let (mut lexicon, example) = (Lexicon::default(), "at run (main.js:10:5)");
        lexicon.note_text(example);
        let texts = [example, "at new run (main.js:10:5)", "at s (:3:1"];
        let costs = texts.map(|text| lexicon.cost(text, [example].into_iter()));
        assert!(costs.is_sorted(), "{costs:?}");
        let costs = ["apple", "main", "xq", ""].map(|text| lexicon.cost(text, [].into_iter()));
        assert!(costs.is_sorted(), "{costs:?}");
    }
}
