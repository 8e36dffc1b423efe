//! Paired differences between variants, with their intervals.

use serde::Serialize;

use super::Scored;
use super::format::Figure;
use super::outcome::{Outcome, mean};

/// Student's t at 97.5%, from 1 degree of freedom. Past these, 2.09 is on the safe side.
const T: [f64; 20] = [
    12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23, 2.20, 2.18, 2.16, 2.14, 2.13,
    2.12, 2.11, 2.10, 2.09, 2.09,
];

/// None stands for the score.
pub const MEASURES: [Option<Figure>; 6] = [
    None,
    Some(Figure::Statements),
    Some(Figure::Branches),
    Some(Figure::Mutation),
    Some(Figure::Tokens),
    Some(Figure::Seconds),
];

/// Of one variant from the first, in one measure.
#[derive(Serialize)]
pub struct Difference {
    pub variant: String,
    pub against: String,
    pub measure: String,
    pub pairs: usize,
    /// Of the first variant, and of this one.
    pub means: [f64; 2],
    pub difference: f64,
    /// At 95%. None for a single pair, and for pairs that all differ alike.
    pub interval: Option<[f64; 2]>,
    pub verdict: &'static str,
}

pub fn name(measure: Option<Figure>) -> String {
    measure.map_or("score".into(), |figure| figure.to_string())
}

/// A run that failed says nothing about how good its variant is.
pub fn value(outcome: &Outcome, measure: Option<Figure>) -> Option<f64> {
    match measure {
        _ if outcome.error.is_some() => None,
        None => Some(outcome.score),
        Some(Figure::Mutation) if outcome.figures.get(&Figure::Tests) == Some(&0.0) => Some(0.0),
        Some(figure) => outcome.figures.get(&figure).copied(),
    }
}

fn interval(differences: &[f64]) -> Option<[f64; 2]> {
    let (middle, freedom) = (
        mean(differences.iter().copied()),
        differences.len().checked_sub(1).filter(|left| *left > 0)?,
    );
    let variance =
        differences.iter().map(|one| (one - middle).powi(2)).sum::<f64>() / freedom as f64;
    // Equal differences, as from seeds that change nothing, do not show how far others would stray.
    if variance < 1e-12 {
        return None;
    }
    let half = T[freedom.min(T.len()) - 1] * (variance / differences.len() as f64).sqrt();
    Some([middle - half, middle + half].map(|end| mean([end])))
}

fn difference(
    pairs: &[[f64; 2]],
    measure: Option<Figure>,
    [against, variant]: [&str; 2],
) -> Difference {
    let differences = Vec::from_iter(pairs.iter().map(|[first, other]| other - first));
    let (means, interval) =
        ([0, 1].map(|side| mean(pairs.iter().map(|pair| pair[side]))), interval(&differences));
    // A busy machine alone moves times by this much.
    let noise = if measure == Some(Figure::Seconds) { (means[0] / 10.0).max(0.5) } else { 0.0 };
    let verdict = match interval {
        Some([low, _]) if low > noise => "higher",
        Some([_, high]) if high < -noise => "lower",
        _ if differences.iter().all(|one| *one == 0.0) => "same results",
        None => "too few to tell",
        _ => "no clear difference",
    };
    let (variant, against) = (variant.to_owned(), against.to_owned());
    Difference {
        variant,
        against,
        measure: name(measure),
        pairs: pairs.len(),
        means,
        difference: mean(differences),
        interval,
        verdict,
    }
}

/// The runs of one scenario are not independent, so a pair is a scenario's means. Only where there
/// is one scenario is a pair one seed.
pub fn compare(variants: &[String], scenarios: &[Scored]) -> Vec<Difference> {
    let mut all = Vec::new();
    for (place, variant) in variants.iter().enumerate().skip(1) {
        for measure in MEASURES {
            let of_seeds = |scenario: &Scored| -> Vec<_> {
                let runs = scenario.runs[0].iter().zip(&scenario.runs[place]);
                runs.filter_map(|(first, other)| {
                    Some([value(first, measure)?, value(other, measure)?])
                })
                .collect()
            };
            let groups =
                Vec::from_iter(scenarios.iter().map(of_seeds).filter(|pairs| !pairs.is_empty()));
            let pairs = match &groups[..] {
                [only] => only.clone(),
                _ => groups
                    .iter()
                    .map(|pairs| [0, 1].map(|side| mean(pairs.iter().map(|pair| pair[side]))))
                    .collect(),
            };
            let mut found = difference(&pairs, measure, [&variants[0], variant]);
            let mut runs =
                scenarios.iter().flat_map(|one| one.runs[0].iter().chain(&one.runs[place]));
            if runs.any(|run| run.error.is_some()) {
                (found.interval, found.verdict) = (None, "a run failed");
            }
            all.extend((!pairs.is_empty() || measure.is_none()).then_some(found));
        }
    }
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_is_clear_only_when_its_interval_leaves_out_zero() {
        let of = |pairs: &[[f64; 2]]| difference(pairs, Some(Figure::Statements), ["a", "b"]);
        let steady = of(&[[10.0, 13.0], [50.0, 54.0], [90.0, 95.0]]);
        assert_eq!((steady.verdict, steady.interval), ("higher", Some([1.5174, 6.4826])));
        assert_eq!(of(&[[13.0, 10.0], [54.0, 50.0], [95.0, 90.0]]).verdict, "lower");
        for (pairs, verdict) in [
            (&[[1.0, 90.0]][..], "too few to tell"),
            (&[[1.0, 3.0], [1.0, 3.0]], "too few to tell"),
            (&[[1.0, 1.0], [2.0, 2.0]], "same results"),
            (&[[10.0, 40.0], [50.0, 45.0], [20.0, 30.0]], "no clear difference"),
        ] {
            assert_eq!(of(pairs).verdict, verdict);
        }
    }

    #[test]
    fn noise_alone_is_called_clear_about_once_in_twenty() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut is_clear = |_: &u32| {
            let pairs = Vec::from_iter((0..8).map(|_| [random.f64(), random.f64()]));
            difference(&pairs, None, ["a", "b"]).verdict != "no clear difference"
        };
        assert!((70..130).contains(&(0..2000).filter(&mut is_clear).count()));
    }
}
