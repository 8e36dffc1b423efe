//! What is special about a value. A plainer counterexample may have fewer of these traits and no
//! others, or it might show another bug.

use std::collections::BTreeSet;

use super::edge_values::INHERITED;
use super::examiner::{Examiner, Leaf};
use crate::probe::text::tokens;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Trait {
    /// It names a member that all objects have.
    Inherited,
    Empty,
    Null,
    /// A record with no prototype, or a date that is none.
    Exotic,
    Zero,
    NegativeZero,
    Negative,
    Fraction,
    Large,
    /// Too large or too small to be exact.
    Vast,
    /// A text that reads as a number, a truth value or null.
    Lookalike,
    /// A text with a zero before the other digits of a number.
    Padded,
    /// A path whose last part is missing.
    Dangling,
    /// Any character but a plain letter or a digit.
    Mark(char),
}

fn those<const COUNT: usize>(all: [(Trait, bool); COUNT]) -> impl Iterator<Item = Trait> {
    all.into_iter().filter_map(|(one, has)| has.then_some(one))
}

fn of_number(number: f64) -> Vec<Trait> {
    Vec::from_iter(those([
        (Trait::Zero, number == 0.0),
        (Trait::NegativeZero, number == 0.0 && number.is_sign_negative()),
        (Trait::Negative, number < 0.0),
        (Trait::Fraction, number.fract() != 0.0),
        (Trait::Large, number.abs() > 1000.0),
        (Trait::Vast, number != 0.0 && !(1e-15..9e15).contains(&number.abs())),
    ]))
}

/// Those by which a text may lead to what all objects have.
pub fn names_in(text: &str) -> impl Iterator<Item = &'static str> {
    INHERITED.into_iter().chain(["prototype"]).filter(|name| text.contains(name))
}

fn of_text(text: &str) -> Vec<Trait> {
    let numerals = tokens(text).filter(|one| one.starts_with(|first: char| first.is_ascii_digit()));
    let digits = numerals.map(str::len).max().unwrap_or(0);
    let whole = those([
        (Trait::Inherited, names_in(text).next().is_some()),
        (Trait::Dangling, text.ends_with(['.', '[', '/'])),
        (Trait::Padded, tokens(text).any(|one| one.len() > 1 && one.starts_with('0'))),
        (Trait::Large, digits > 4),
        (Trait::Vast, digits > 15),
        (Trait::Lookalike, ["true", "null"].contains(&text) || text.parse::<f64>().is_ok()),
    ]);
    let rest = text.replace(INHERITED[0], "");
    whole.chain(rest.chars().filter(|one| !one.is_ascii_alphanumeric()).map(Trait::Mark)).collect()
}

/// A mark is there as often as the text has it.
pub fn traits(leaf: &Leaf) -> Vec<Trait> {
    match leaf {
        Leaf::Text(text) | Leaf::Key(text) if !text.is_empty() => of_text(text),
        Leaf::Number(number) => of_number(*number),
        Leaf::Integer(number) => of_number(*number as f64),
        Leaf::List(1..) | Leaf::Record(1..) | Leaf::Date(true) => Vec::new(),
        Leaf::Bare | Leaf::Date(false) => vec![Trait::Exotic],
        Leaf::Null => vec![Trait::Null],
        _ => vec![Trait::Empty],
    }
}

pub fn traits_of<P: Examiner>(executor: &P, program: &P::Program) -> BTreeSet<Trait> {
    executor.leaves(program).iter().flat_map(traits).collect()
}
