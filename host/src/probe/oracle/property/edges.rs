//! Changes that make an edge case of a value, and those that make it plain again.

use std::collections::HashSet;

use fastrand::Rng;

use super::edge_values::{
    CONTROLS, ESCAPES, FRUIT, INHERITED, LETTERS, LOOKALIKES, MARKS, NESTINGS, NUMBERS, NUMERALS,
};
use super::examiner::{Edit, Leaf};
use super::traits::names_in;
use crate::probe::text::{WORDS, tokens};

fn any<T: Copy>(items: &[T], random: &mut Rng) -> T {
    items[random.usize(..items.len())]
}

fn is_word(token: &str) -> bool {
    token.starts_with(char::is_alphabetic)
}

fn is_numeral(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_digit())
}

/// With `new` in place of one of the tokens that fit.
fn replacing(text: &str, fits: fn(&str) -> bool, new: &str, random: &mut Rng) -> Option<String> {
    let mut all = Vec::from_iter(tokens(text));
    let at = random.choice(Vec::from_iter((0..all.len()).filter(|&at| fits(all[at]))))?;
    all[at] = new;
    Some(all.concat())
}

/// A word gives way to a path that leads to a prototype, written as the text may write paths.
fn with_path(text: &str, random: &mut Rng) -> Option<String> {
    let keys = [any(&NESTINGS, random), &["a"]].concat();
    let path = match random.u8(..4) {
        0 => format!("{}[{}]", keys[0], keys[1..].join("][")),
        1 => keys.join("/"),
        _ => keys.join("."),
    };
    replacing(text, is_word, &path, random)
}

/// A character that means something, by itself or escaped, and now and then with a digit behind it.
fn piece(random: &mut Rng) -> String {
    let mark = any(MARKS.as_bytes(), random);
    let piece = match random.u8(..20) {
        0..9 => char::from(mark).into(),
        9 => format!("%{mark:02X}"),
        10 => format!("\\{}", char::from(mark)),
        11..14 => any(&CONTROLS, random).into(),
        14..17 => any(&ESCAPES, random).into(),
        _ => any(&LETTERS, random).to_owned(),
    };
    if random.u8(..6) == 0 { piece + "1" } else { piece }
}

/// With one letter or digit for another, as a hash, a colour or an escape may have it.
fn other_character(text: &str, random: &mut Rng) -> String {
    let at = random.usize(..=text.len());
    let swap = |(place, old): (usize, char)| match place == at && old.is_ascii_alphanumeric() {
        true => random.digit(16),
        false => old,
    };
    text.char_indices().map(swap).collect()
}

/// A text with many pieces that have none of the `lost` marks, and the same with each piece alone.
pub fn heap(leaf: &Leaf, lost: &HashSet<char>, random: &mut Rng) -> Option<(Leaf, Vec<Leaf>)> {
    let (text, make): (_, fn(String) -> Leaf) = match leaf {
        Leaf::Text(text) => (text, Leaf::Text),
        Leaf::Key(key) => (key, Leaf::Key),
        _ => return None,
    };
    let words = text.char_indices().filter(|(_, one)| one.is_alphanumeric());
    let at = random.choice(Vec::from_iter(words)).map_or(0, |(at, one)| at + one.len_utf8());
    let with = |piece: &str| make([&text[..at], piece, "a", &text[at..]].concat());
    let pieces =
        (0..16).map(|_| piece(random)).filter(|one| !one.contains(|mark| lost.contains(&mark)));
    let pieces = Vec::from_iter(pieces);
    Some((with(&pieces.join("a")), pieces.iter().map(|one| with(one)).collect()))
}

fn sharp_text(text: &str, random: &mut Rng) -> String {
    let all = Vec::from_iter(tokens(text));
    let at = random.usize(..=all.len());
    let end = all.len().min(at + random.usize(1..=3));
    let [before, part, after] = [0..at, at..end, end..all.len()].map(|span| all[span].concat());
    let own = random.choice(&all).filter(|_| random.u8(..8) == 0).map(|token| token.to_string());
    let piece = &own.unwrap_or_else(|| piece(random))[..];
    let special = match random.u8(..100) {
        0..2 => Some(String::new()),
        2..5 => Some(piece.to_owned()),
        5..12 => replacing(text, is_word, any(&INHERITED, random), random),
        12..15 => with_path(text, random),
        15..19 => replacing(text, is_word, any(&LOOKALIKES, random), random),
        19..31 => replacing(text, is_numeral, any(&NUMERALS, random), random),
        31..38 => Some([before.as_str(), &after].concat()),
        38..41 => Some(before.clone()),
        41..47 => Some([before.as_str(), &part, &part, &after].concat()),
        47..49 => Some([text, piece, text].concat()),
        49..52 => Some([before.as_str(), &part.to_uppercase(), &after].concat()),
        52..54 => Some([piece, text, piece].concat()),
        54..58 => Some([before.as_str(), piece, piece, &part, &after].concat()),
        58..64 => Some([before.as_str(), piece, &after].concat()),
        64..69 => Some([piece, text].concat()),
        69..75 => Some([text, piece].concat()),
        // What one step of the code takes away may lay bare another thing.
        75..80 => Some([text, piece, &self::piece(random)].concat()),
        80..83 => Some([piece, &self::piece(random), text].concat()),
        83..86 => Some([before.as_str(), piece, &self::piece(random), &part, &after].concat()),
        86..88 => Some(any(&LOOKALIKES, random).to_owned()),
        88..90 => Some([text, &part.repeat(random.usize(2..40))].concat()),
        90..92 => Some(other_character(text, random)),
        _ => None,
    };
    special.unwrap_or_else(|| {
        let (start, rest) = text.split_at(text.floor_char_boundary(random.usize(..=text.len())));
        [start, piece, rest].concat()
    })
}

fn sharp_number(old: f64, random: &mut Rng) -> f64 {
    let near = [-old, old + 1.0, old - 1.0, old + 0.5, old * 10.0, old / 10.0, old * 1000.0];
    match random.u8(..10) {
        0..3 => any(&near, random),
        3 => -any(&NUMBERS, random),
        4 => f64::from(random.i32(-20..400)) / any(&[1.0, 1.0, 10.0, 100.0], random),
        _ => any(&NUMBERS, random),
    }
}

/// One change that makes an edge case of a leaf.
pub fn sharpen(leaf: &Leaf, random: &mut Rng) -> Edit {
    Edit::Set(match leaf {
        Leaf::Key(_) if random.u8(..3) == 0 => Leaf::Key(any(&INHERITED, random).into()),
        Leaf::Key(key) => Leaf::Key(sharp_text(key, random)),
        Leaf::Null | Leaf::Bare => Leaf::Record(0),
        Leaf::Date(_) => Leaf::Date(false),
        _ if random.u8(..30) == 0 => Leaf::Null,
        Leaf::Text(text) => Leaf::Text(sharp_text(text, random)),
        Leaf::Number(number) => Leaf::Number(sharp_number(*number, random)),
        Leaf::Integer(number) => Leaf::Integer(sharp_number(*number as f64, random) as i128),
        Leaf::List(0) => Leaf::List(1),
        &Leaf::List(length) => {
            let mut places = Vec::from_iter(0..length);
            match random.u8(..7) {
                0 => places.clear(),
                1 => places.truncate(1),
                2 => places.reverse(),
                3 => places = vec![0; length.max(2)],
                4 => places = places.repeat(random.usize(2..=12 / length.min(6))),
                5 => _ = places.remove(random.usize(..length)),
                _ => places.insert(random.usize(..=length), random.usize(..length)),
            }
            return Edit::Pick(places);
        }
        Leaf::Record(_) => match random.u8(..5) {
            0 => Leaf::Record(0),
            1 => Leaf::Null,
            2 => Leaf::Bare,
            _ => return Edit::Nest(any(&NESTINGS, random)),
        },
    })
}

/// The changes by which a leaf may lead to a prototype. They are few, and worth trying all.
pub fn hostile(leaf: &Leaf) -> Vec<Edit> {
    let texts = |text: &str| {
        let parts = Vec::from_iter(tokens(text));
        let words = Vec::from_iter((0..parts.len()).filter(|&at| is_word(parts[at])).take(3));
        let with = |places: &[usize], news: &[&str]| {
            let new = |at| places.iter().position(|place| *place == at).map(|turn| news[turn]);
            String::from_iter((0..parts.len()).map(|at| new(at).unwrap_or(parts[at])))
        };
        let paths = NESTINGS.iter().flat_map(|keys| {
            let keys = [keys, &["a"][..]].concat();
            [keys.join("."), format!("{}[{}]", keys[0], keys[1..].join("]["))]
        });
        let news = Vec::from_iter(paths.chain(INHERITED[..2].iter().map(|one| one.to_string())));
        let inside = words.iter().flat_map(|&at| news.iter().map(move |new| (at, new)));
        let inside = inside.map(|(at, new)| with(&[at], &[new]));
        let both = words.get(..2).map(|two| with(two, NESTINGS[1]));
        Vec::from_iter(inside.chain(both).chain(news[..1].to_vec()))
    };
    match leaf {
        Leaf::Text(text) => texts(text).into_iter().map(Leaf::Text).map(Edit::Set).collect(),
        Leaf::Key(key) => texts(key).into_iter().map(Leaf::Key).map(Edit::Set).collect(),
        Leaf::Record(1..) => NESTINGS.map(Edit::Nest).into(),
        _ => Vec::new(),
    }
}

/// One change that leaves a leaf as ordinary as it was.
pub fn vary(leaf: &Leaf, random: &mut Rng) -> Option<Edit> {
    let small = random.u8(1..=28).min(random.u8(2..=28));
    let mut other = |text| match random.bool() {
        true => replacing(text, is_numeral, &(small % 9 + 1).to_string(), random),
        false => replacing(text, is_word, any(&FRUIT, random), random),
    };
    Some(Edit::Set(match leaf {
        Leaf::Text(text) => Leaf::Text(other(text)?),
        Leaf::Key(key) => Leaf::Key(other(key)?),
        Leaf::Number(_) => Leaf::Number(small.into()),
        Leaf::Integer(_) => Leaf::Integer(small.into()),
        &Leaf::List(length @ 2..) => {
            let mut places = Vec::from_iter(0..length);
            random.shuffle(&mut places);
            return Some(Edit::Pick(places));
        }
        _ => return None,
    }))
}

/// One of a very few values, so that calls on one object meet at a key and fill a small store.
pub fn crowd(leaf: &Leaf, random: &mut Rng) -> Option<Edit> {
    Some(Edit::Set(match leaf {
        Leaf::Text(text) if text.chars().all(char::is_alphabetic) => {
            Leaf::Text(any(&FRUIT[..3], random).into())
        }
        Leaf::Number(_) => Leaf::Number(random.u8(..5).into()),
        Leaf::Integer(_) => Leaf::Integer(random.u8(..5).into()),
        _ => return None,
    }))
}

/// The same text with one thing less that is special about it, the nearest first.
fn blunt_texts(text: &str) -> Vec<String> {
    let parts = Vec::from_iter(tokens(text));
    let with = |at: usize, count: usize, new: &str| {
        [&parts[..at], &[new], &parts[parts.len().min(at + count)..]].concat().concat()
    };
    let places = || (0..parts.len()).take(40);
    let mut all = Vec::from_iter(names_in(text).map(|name| text.replace(name, "key")));
    all.extend(places().map(|at| with(at, 1, if is_numeral(parts[at]) { "2" } else { "a" })));
    all.extend((1..=3).flat_map(|count| places().map(move |at| with(at, count, ""))));
    all.extend(["a", "2"].iter().flat_map(|new| places().map(|at| with(at + 1, 0, new))));
    all.extend([WORDS[0], "2"].map(String::from));
    let halves = parts.split_at(parts.len() / 2);
    all.extend([halves.0.concat(), halves.1.concat()].into_iter().filter(|_| parts.len() > 6));
    all
}

/// The changes that may take the edge off a leaf, the nearest first.
pub fn blunt(leaf: &Leaf) -> Vec<Edit> {
    let numbers = |old: f64| [old.abs(), old.round(), old + 1.0, old - 1.0, 2.0, 10.0];
    let mut all = match leaf {
        Leaf::Text(text) => blunt_texts(text).into_iter().map(Leaf::Text).collect(),
        Leaf::Key(key) => blunt_texts(key).into_iter().map(Leaf::Key).collect(),
        Leaf::Number(number) => numbers(*number).map(Leaf::Number).into(),
        Leaf::Integer(number) => numbers(*number as f64).map(|one| Leaf::Integer(one as _)).into(),
        Leaf::Null => vec![Leaf::Record(1), Leaf::Number(2.0), Leaf::Text(WORDS[0].into())],
        Leaf::Record(0) | Leaf::Bare => vec![Leaf::Record(1)],
        Leaf::Date(_) => vec![Leaf::Date(true)],
        Leaf::Record(_) => Vec::new(),
        Leaf::List(0) => vec![Leaf::List(1), Leaf::List(3)],
        &Leaf::List(length) => {
            let less = (0..length).map(|gone| (0..length).filter(|at| *at != gone).collect());
            let others = [(0..length).chain([0]).collect(), (0..length).rev().collect()];
            return less.filter(|_| length > 1).chain(others).map(Edit::Pick).collect();
        }
    };
    all.retain(|other| format!("{other:?}") != format!("{leaf:?}"));
    all.into_iter().map(Edit::Set).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::probe::oracle::property::traits::{Trait, traits};
    use crate::probe::text::ASSORTED;

    #[test]
    fn a_heap_has_what_its_singles_have_and_no_mark_that_is_known_to_be_lost() {
        for seed in 0..500 {
            let random = &mut Rng::with_seed(seed);
            let (leaf, lost) = (Leaf::Key(any(&FRUIT, random).into()), HashSet::from(['%', '\n']));
            let (whole, singles) = heap(&leaf, &lost, random).unwrap();
            let marks = |leaves: &[Leaf]| {
                let all = leaves.iter().flat_map(traits);
                HashSet::<_>::from_iter(all.filter(|one| matches!(one, Trait::Mark(_))))
            };
            assert!(matches!(whole, Leaf::Key(_)), "{whole:?}");
            assert!(lost.iter().all(|one| !marks(&singles).contains(&Trait::Mark(*one))));
            assert_eq!(marks(&[whole]), marks(&singles));
        }
    }

    #[test]
    fn some_change_takes_the_edge_off_any_text() {
        for seed in 0..500 {
            let random = &mut Rng::with_seed(seed);
            let start = any(ASSORTED, random).to_owned();
            let leaf = Leaf::Text((0..3).fold(start, |text, _| sharp_text(&text, random)));
            let is_plain = |edit: &Edit| matches!(edit, Edit::Set(one) if traits(one).is_empty());
            assert!(traits(&leaf).is_empty() || blunt(&leaf).iter().any(is_plain), "{leaf:?}");
            for edit in hostile(&leaf) {
                let Edit::Set(hostile) = edit else { panic!("{edit:?}") };
                assert!(traits(&hostile).contains(&Trait::Inherited), "{hostile:?}");
            }
        }
    }
}
