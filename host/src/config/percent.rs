//! A gate's threshold.

use std::str::FromStr;

use serde::Deserialize;

const HINT: &str = "write a percentage from 0 to 100";

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "f64")]
pub struct Percent(pub f64);

impl TryFrom<f64> for Percent {
    type Error = &'static str;

    fn try_from(number: f64) -> Result<Self, Self::Error> {
        (0.0..=100.0).contains(&number).then_some(Self(number)).ok_or(HINT)
    }
}

impl FromStr for Percent {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.trim_end_matches('%').parse::<f64>().map_err(|_| HINT)?.try_into()
    }
}
