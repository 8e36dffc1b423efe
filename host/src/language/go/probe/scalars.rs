//! Numbers and texts: corner values, the package's constants, and the common formats.

use fastrand::Rng;

use super::kinds::{Form, Kind, Words};
use super::supply::{Site, Supply};
use crate::probe::text::{ASSORTED, WORDS, patterns};

const FLOATS: &[f64] = &[0.0, 1.0, 2.0, 0.5, 1.5, 2.5, 0.25, 0.1, 3.75, 100.0, 1234.5678, 0.001];

pub const MODES: [i128; 3] = [0o644, 0o600, 0o755];

/// In nanoseconds, from the largest.
pub const DURATIONS: [(i128, &str); 5] = [
    (3_600_000_000_000, "Hour"),
    (60_000_000_000, "Minute"),
    (1_000_000_000, "Second"),
    (1_000_000, "Millisecond"),
    (1_000, "Microsecond"),
];

/// The range in which a number of this name is ordinary.
pub fn usual_range(name: &str) -> Option<(i128, i128)> {
    match name {
        "year" => Some((2018, 2025)),
        "month" => Some((1, 12)),
        "day" => Some((1, 28)),
        "hour" => Some((0, 23)),
        "minute" | "second" => Some((0, 59)),
        _ => None,
    }
}

/// As a float of so many bits holds it. A literal cannot be negative zero, or one NaN and not another.
pub fn float_bits(number: f64, size: usize) -> u64 {
    let number = if size == 32 { f64::from(number as f32) } else { number };
    if number.is_nan() { f64::NAN } else { number + 0.0 }.to_bits()
}

impl Supply<'_> {
    /// The function's own words mostly, and the nearest of those.
    fn word<'s, T>(
        &'s self,
        site: Site,
        list: fn(&Words) -> &Vec<T>,
        random: &mut Rng,
    ) -> Option<&'s T> {
        let analysis = &self.package.analysis;
        let function = if random.u8(..3) == 0 { site.root } else { site.function };
        let sources = [
            &analysis.functions[function].samples,
            &analysis.functions[function].words,
            &analysis.words,
        ];
        let first = [0, 0, 1, 1, 1, 1, 1, 2][random.usize(..8)];
        let words = sources[first..].iter().map(|words| list(words)).find(|all| !all.is_empty())?;
        let reach = if random.bool() { words.len().min(12) } else { words.len() };
        random.choice(&words[..reach])
    }

    fn number(&self, site: Site, random: &mut Rng) -> i128 {
        let word =
            self.word(site, |words| &words.integers, random).and_then(|text| text.parse().ok());
        match (random.u8(..20), word) {
            (0..5, Some(word)) => word,
            (5..7, Some(word)) => word + [-1, 1][random.usize(..2)],
            (7, Some(word)) => word * random.i128(2..4),
            (8..10, _) => random.i128(1..10) * 10_i128.pow(random.u32(1..10)),
            (10, _) => 1 << random.u32(4..64),
            (11, _) => -random.i128(1..4),
            (12, _) => random.i128(10..130),
            (13, _) => [1234, 1_234_567, -1234, 1999][random.usize(..4)],
            _ => random.i128(0..6),
        }
    }

    pub fn integer(&self, kind: &Kind, site: Site, random: &mut Rng) -> i128 {
        let (least, most) = kind.limits();
        let number = match (random.u8(..24), usual_range(site.name)) {
            _ if kind.is_file_mode() => MODES[random.usize(..MODES.len())],
            (1.., Some((low, high))) => random.i128(low..=high),
            (0, _) => [least, most][random.usize(..2)],
            (1..16, _) if kind.is_duration() => {
                self.number(site, random).clamp(-100, 1000) * DURATIONS[random.usize(..4)].0
            }
            (1..14, _) if kind.name == "rune" || kind.name == "byte" => random
                .choice(['a', 'b', 'z', 'A', 'Z', '0', '9', ' ', '-', '\n', 'é', '世'])
                .map_or(0, |c| c as i128),
            _ => self.number(site, random),
        };
        if (least..=most).contains(&number) { number } else { number.rem_euclid(most + 1) }
    }

    pub fn float(&self, size: usize, site: Site, random: &mut Rng) -> u64 {
        let word = self.word(site, |words| &words.floats, random).copied();
        let number = match (random.u8(..20), word) {
            (0, _) => [f64::NAN, f64::INFINITY, f64::NEG_INFINITY][random.usize(..3)],
            (1..5, Some(word)) => word,
            (5..9, _) => self.number(site, random) as f64,
            (9..11, _) => {
                format!("{}e{}", random.u8(1..10), random.i32(-20..30)).parse().unwrap_or(1.0)
            }
            _ => FLOATS[random.usize(..FLOATS.len())],
        };
        float_bits(if random.u8(..6) == 0 { -number } else { number }, size)
    }

    /// A part of a text.
    pub fn piece(&self, site: Site, random: &mut Rng) -> Vec<u8> {
        let word = self.word(site, |words| &words.texts, random);
        match (random.u8(..10), word) {
            (0..5, Some(word)) => word.clone().into(),
            (5 | 6, _) => self.number(site, random).to_string().into(),
            (7 | 8, _) => random
                .choice(b" .,-_:;/\\=+*?!#$%&@|^~<>()[]{}'\"\n\t0aA")
                .copied()
                .into_iter()
                .collect(),
            _ => WORDS[random.usize(..3)].into(),
        }
    }

    pub fn text(&self, kind: &Kind, site: Site, random: &mut Rng) -> Vec<u8> {
        let pattern = self.word(site, |words| &words.patterns, random);
        let found = match random.u8(..20) {
            0..5 => self.word(site, |words| &words.texts, random).map(|word| word.clone().into()),
            5..8 => pattern.and_then(|pattern| patterns::sample(pattern, random)).map(Vec::from),
            8..10 => random.choice(&self.outputs).cloned(),
            10..13 => Some((0..random.u8(2..5)).flat_map(|_| self.piece(site, random)).collect()),
            13..15 if kind.form != Form::String => {
                Some((1..=self.number(site, random).clamp(1, 32) as u8).collect())
            }
            15 | 16 => Some(ASSORTED[random.usize(..ASSORTED.len())].into()),
            _ => None,
        };
        let example =
            |random: &mut Rng| random.choice(Vec::from_iter(self.examples(site))).map(Vec::from);
        let text = found
            .or_else(|| example(random))
            .unwrap_or_else(|| WORDS[random.usize(..WORDS.len())].into());
        if kind.form == Form::Array { resized(&text, kind.size.min(64)) } else { text }
    }
}

/// Cut short, or filled up with more of the same.
pub fn resized(text: &[u8], length: usize) -> Vec<u8> {
    let text = if text.is_empty() { b"a" } else { text };
    text.iter().copied().cycle().take(length).collect()
}
