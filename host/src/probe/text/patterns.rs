//! Makes text that a regular expression matches.

use fastrand::Rng;
use regex_syntax::ParserBuilder;
use regex_syntax::hir::{Class, Hir, HirKind};

/// Where a class allows it, text is made of these.
const PLAIN: &str = "abcdeiost123 ABC-_.";

/// None for a pattern with syntax that only JavaScript has, such as a back reference.
fn parse(pattern: &str) -> Option<Hir> {
    // A look-around is taken as a plain group, or left out. That is often near enough.
    let pattern = pattern
        .replace("(?=", "(?:")
        .replace("(?<=", "(?:")
        .replace("[^]", ".")
        .replace(r"\/", "/");
    let pattern = pattern.replace("(?!", "(?P<not>").replace("(?<!", "(?P<not>");
    ParserBuilder::new().nest_limit(50).build().parse(&pattern).ok()
}

pub fn sample(pattern: &str, random: &mut Rng) -> Option<String> {
    let mut text = String::new();
    write(&parse(pattern)?, random, &mut text);
    Some(text).filter(|text| text.len() < 200)
}

/// For each repetition with no bound: a text that leads up to it, and one that it repeats.
pub fn loops(pattern: &str) -> Vec<(String, String)> {
    fn walk(pattern: &Hir, before: &str, random: &mut Rng, all: &mut Vec<(String, String)>) {
        let text_of = |part: &Hir, random: &mut Rng| {
            let mut text = String::new();
            write(part, random, &mut text);
            text
        };
        match pattern.kind() {
            HirKind::Repetition(repeated) => {
                for _ in (0..2).filter(|_| repeated.max.is_none()) {
                    let found = (before.to_owned(), text_of(&repeated.sub, random));
                    all.extend((!found.1.is_empty() && !all.contains(&found)).then_some(found));
                }
                walk(&repeated.sub, before, random, all)
            }
            HirKind::Capture(group) => walk(&group.sub, before, random, all),
            HirKind::Alternation(choices) => {
                choices.iter().for_each(|one| walk(one, before, random, all))
            }
            HirKind::Concat(parts) => {
                let mut before = before.to_owned();
                for part in parts {
                    walk(part, &before, random, all);
                    if part.properties().minimum_len() != Some(0) {
                        before += &text_of(part, random);
                    }
                }
            }
            _ => {}
        }
    }
    let mut all = Vec::new();
    parse(pattern).iter().for_each(|parsed| walk(parsed, "", &mut Rng::with_seed(0), &mut all));
    all
}

fn is_digit(pattern: &Hir) -> bool {
    matches!(pattern.kind(), HirKind::Class(Class::Unicode(class))
        if class.ranges().first().is_some_and(|range| (range.start(), range.end()) == ('0', '9'))
            && class.ranges().get(1).is_none_or(|next| !next.start().is_ascii()))
}

fn write(pattern: &Hir, random: &mut Rng, text: &mut String) {
    match pattern.kind() {
        _ if text.len() >= 200 => {}
        HirKind::Literal(bytes) => *text += &String::from_utf8_lossy(&bytes.0),
        HirKind::Class(Class::Unicode(class)) => {
            let ranges = class.ranges();
            let holds =
                |c: &char| ranges.iter().any(|range| (range.start()..=range.end()).contains(c));
            let plain: Vec<_> = PLAIN.chars().filter(holds).collect();
            let usual = &plain[..plain.len().min(if random.bool() { 5 } else { 20 })];
            let any = random.choice(&ranges[..ranges.len().min(12)]).map(|range| range.start());
            text.extend(
                random
                    .choice(usual)
                    .copied()
                    .filter(|_| {
                        ranges.len() > 12
                            || random.u8(..4) > 0
                            || any.is_some_and(|c| !c.is_ascii_graphic())
                    })
                    .or(any),
            );
        }
        // Fields of digits are mostly those of dates and times.
        HirKind::Repetition(repeated) if is_digit(&repeated.sub) && random.u8(..4) > 0 => {
            match (repeated.min, repeated.max) {
                (2, _) | (1, Some(2)) => *text += &format!("{:02}", random.u8(1..=12)),
                (4, _) => *text += "2020",
                (least, most) => {
                    let length =
                        random.u32(least..=most.unwrap_or(u32::MAX).min(least.saturating_add(3)));
                    text.extend((0..length.min(200)).map(|_| random.char('1'..='5')));
                }
            }
        }
        HirKind::Repetition(repeated) => {
            let most = repeated.max.unwrap_or(u32::MAX).min(repeated.min.saturating_add(2));
            (0..random.u32(repeated.min..=most).min(200))
                .for_each(|_| write(&repeated.sub, random, text));
        }
        HirKind::Capture(group) if group.name.as_deref() != Some("not") => {
            write(&group.sub, random, text)
        }
        HirKind::Concat(parts) => parts.iter().for_each(|part| write(part, random, text)),
        HirKind::Alternation(choices) => {
            write(&choices[random.usize(..choices.len())], random, text)
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_loop_comes_with_a_text_that_leads_to_it() {
        let loops = super::loops(r"^rgb\( *x{2}(?:;|,)?(ab)+$");
        assert_eq!(loops, [("rgb(", " "), ("rgb(xx", "ab")].map(|(a, b)| (a.into(), b.into())));
    }
}
