//! Values that stand in a fixed relation to the fake clock.

use heck::ToSnakeCase;
use serde::{Deserialize, Serialize};

use crate::language::js::probe::value::Value;
use crate::probe::text::is_among;

/// The worker's clock starts at the same time.
pub const START: &str = "new Date('2024-01-15T12:00:00Z')";
const START_TIME: f64 = 1_705_320_000_000.0;

const UNITS: [(i64, &str, &str); 4] = [
    (86_400_000, "day", " * 24 * 60 * 60 * 1000"),
    (3_600_000, "hour", " * 60 * 60 * 1000"),
    (60_000, "minute", " * 60 * 1000"),
    (1000, "second", "000"),
];

/// In milliseconds: as far from the start as a moment may be.
const FURTHEST: f64 = 800.0 * 86_400_000.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Form {
    Milliseconds,
    Seconds,
    Date,
}

/// The largest unit of which a time is all but a whole number, that number, and what is left.
fn split(time: i64) -> (Option<(&'static str, &'static str)>, i64, i64) {
    let whole = UNITS.into_iter().find_map(|(size, name, code)| {
        let rest = [0, 1, -1].into_iter().find(|rest| time > 1 && (time - rest) % size == 0)?;
        Some((Some((name, code)), (time - rest) / size, rest))
    });
    whole.unwrap_or((None, time, 0))
}

/// Of milliseconds, as in `8 * 60 * 60 * 1000`.
pub fn duration(time: i64) -> String {
    let (unit, count, rest) = split(time);
    let whole = format!("{count}{}", unit.map_or("", |(_, code)| code));
    match (whole.strip_prefix("1 * ").unwrap_or(&whole), rest) {
        _ if time < 60_000 => time.to_string(),
        (whole, 0) => whole.to_owned(),
        (whole, _) => format!("{whole} {} 1", if rest > 0 { '+' } else { '-' }),
    }
}

pub fn in_words(time: i64) -> String {
    match split(time) {
        (Some((unit, _)), count, rest) => {
            let nearly = ["just under ", "", "just over "][(rest + 1) as usize];
            format!("{nearly}{}", crate::domain::text::count(count as usize, unit))
        }
        _ => format!("{time} ms"),
    }
}

/// In milliseconds. Nobody waits for less.
pub const SHORTEST: f64 = 50.0;

/// Whether a parameter or a field of this name may hold a length of time.
pub fn is_span(name: &str) -> bool {
    name.to_snake_case().split('_').any(|word| is_among("delay wait timeout interval ms ttl", word))
}

/// How hard a time is to read.
pub fn cost(time: i64) -> u32 {
    let (_, count, rest) = split(time.abs());
    16 + 6 * count.max(1).ilog10() + 8 * u32::from(rest != 0) + 12 * u32::from(time == 0)
}

impl Form {
    pub fn code(self, ahead: i64) -> String {
        let (now, size) = match self {
            Self::Seconds => ("Date.now() / 1000", (ahead.abs() / 1000).to_string()),
            _ => ("Date.now()", duration(ahead.abs())),
        };
        let size = if size.contains(['+', '-']) { format!("({size})") } else { size };
        match (self, format!("{now} {} {size}", if ahead < 0 { '-' } else { '+' })) {
            (Self::Date, _) if ahead == 0 => "new Date()".to_owned(),
            (Self::Date, sum) => format!("new Date({sum})"),
            _ if ahead == 0 => now.to_owned(),
            (_, sum) => sum,
        }
    }

    /// Whether a parameter or a field of this name may hold a point in time.
    pub fn suits(name: &str) -> bool {
        let names = "at time timestamp since until expires expiry exp deadline date now";
        name.to_snake_case().rsplit('_').next().is_some_and(|last| is_among(names, last))
    }
}

impl Value {
    /// For what may be a point in time, one that is later by so many of its own units.
    pub fn moved(&self, by: f64, in_seconds: bool) -> Option<Self> {
        let (ahead, form) = match self {
            Self::Moment { ahead, form } => (*ahead as f64, *form),
            Self::Code { class: "Date", .. } => (0.0, Form::Date),
            _ if in_seconds => (self.as_number()? * 1000.0 - START_TIME, Form::Seconds),
            _ => (self.as_number()? - START_TIME, Form::Milliseconds),
        };
        let ahead = ahead + if form == Form::Seconds { by * 1000.0 } else { by };
        (ahead.abs() < FURTHEST).then_some(Self::Moment { ahead: ahead as i64, form })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_code_for_a_time_has_that_value() {
        let random = &mut fastrand::Rng::with_seed(1);
        for _ in 0..500 {
            let time =
                (random.i64(1..400) * UNITS[random.usize(..4)].0 + random.i64(-2..=2)).max(0);
            let code = duration(time).replace("- ", "+ -");
            let product = |term: &str| {
                term.split(" * ").map(|one| one.parse::<i64>().unwrap()).product::<i64>()
            };
            assert_eq!(code.split(" + ").map(product).sum::<i64>(), time, "{code}");
        }
    }

    #[test]
    fn a_time_is_written_in_its_largest_whole_unit() {
        for (time, code, words) in [
            (250, "250", "250 ms"),
            (2000, "2000", "2 seconds"),
            (3_600_000, "60 * 60 * 1000", "1 hour"),
            (28_799_999, "8 * 60 * 60 * 1000 - 1", "just under 8 hours"),
        ] {
            assert_eq!((&*duration(time), &*in_words(time)), (code, words));
        }
        assert_eq!(Form::Date.code(-60_001), "new Date(Date.now() - (60 * 1000 + 1))");
        assert_eq!(Form::Seconds.code(60_000), "Date.now() / 1000 + 60");
    }
}
