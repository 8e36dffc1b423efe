//! Amounts of money, in dollars.

use std::str::FromStr;

use serde::Deserialize;

use crate::domain::Answer;

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "f64")]
pub struct Dollars(pub f64);

/// Of a million tokens in, and of a million out.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Price(Dollars, Dollars);

const AMOUNT: &str = "write an amount of dollars, such as 2.50";

impl TryFrom<f64> for Dollars {
    type Error = &'static str;

    fn try_from(amount: f64) -> Result<Self, Self::Error> {
        (0.0..1e9).contains(&amount).then_some(Self(amount)).ok_or(AMOUNT)
    }
}

impl FromStr for Dollars {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.trim().trim_start_matches('$').parse::<f64>().or(Err(AMOUNT))?.try_into()
    }
}

impl FromStr for Price {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let read = || {
            text.split_once(',').and_then(|(of_input, of_output)| {
                Some(Self(of_input.parse().ok()?, of_output.parse().ok()?))
            })
        };
        read().ok_or("write the dollars for a million tokens in and out, such as 1.25,10")
    }
}

impl Price {
    pub fn of(self, answer: &Answer) -> f64 {
        let Self(Dollars(of_input), Dollars(of_output)) = self;
        (of_input * answer.input_tokens as f64 + of_output * answer.output_tokens as f64) / 1e6
    }
}
