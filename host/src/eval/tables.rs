//! An evaluation as tables, for the terminal, for Markdown and for the page.

use super::Evaluation;
use super::compare::{Difference, MEASURES, name, value};
use super::outcome::mean;

/// Its first row is the headings.
pub type Table = Vec<Vec<String>>;

pub fn figure(value: f64, measure: &str) -> String {
    let places = match measure {
        "score" => 3,
        "tokens" => 0,
        _ => 1,
    };
    format!("{value:.places$}")
}

impl Evaluation {
    pub fn tables(&self) -> Vec<Table> {
        let is_comparison = self.variants.len() > 1;
        let mut headings = vec!["scenario".to_owned()];
        headings.extend(is_comparison.then(|| "variant".to_owned()));
        headings.extend(MEASURES.map(name));
        headings.extend((!is_comparison).then(|| "baseline".to_owned()));
        let mut scenarios = vec![headings];
        for scenario in &self.scenarios {
            for (variant, runs) in self.variants.iter().zip(&scenario.runs) {
                let mut row = vec![scenario.name.clone()];
                row.extend(is_comparison.then(|| variant.clone()));
                row.extend(MEASURES.map(|measure| {
                    let values = Vec::from_iter(runs.iter().filter_map(|run| value(run, measure)));
                    if measure.is_none() && runs.iter().any(|run| run.error.is_some()) {
                        let failed = runs.len() - values.len();
                        if runs.len() == 1 {
                            "failed".into()
                        } else {
                            format!("{failed} of {} failed", runs.len())
                        }
                    } else if values.is_empty() {
                        String::new()
                    } else {
                        figure(mean(values), &name(measure))
                    }
                }));
                row.extend(scenario.change.map(|change| {
                    match scenario.baseline.filter(|old| *old != scenario.score) {
                        Some(old) => format!("{change} from {old}"),
                        None => change.to_string(),
                    }
                }));
                scenarios.push(row);
            }
        }
        let differences =
            self.comparison.chunk_by(|_, next| next.measure != name(None)).map(|all| {
                let headings = [
                    "measure",
                    &all[0].against,
                    &all[0].variant,
                    "difference",
                    "95% interval",
                    "pairs",
                    "verdict",
                ];
                let row = |one: &Difference| {
                    let shown = |value| {
                        if one.pairs == 0 { String::new() } else { figure(value, &one.measure) }
                    };
                    let signed =
                        |value| format!("{}{}", if value > 0.0 { "+" } else { "" }, shown(value));
                    let interval = one.interval.map_or("none".into(), |[low, high]| {
                        format!("{} to {}", signed(low), signed(high))
                    });
                    let [first, other] = one.means.map(shown);
                    vec![
                        one.measure.clone(),
                        first,
                        other,
                        signed(one.difference),
                        interval,
                        one.pairs.to_string(),
                        one.verdict.into(),
                    ]
                };
                [headings.map(String::from).into()].into_iter().chain(all.iter().map(row)).collect()
            });
        [scenarios].into_iter().chain(differences).collect()
    }

    pub fn markdown(&self) -> String {
        let escape = |cell: &String| -> String {
            let plain = cell.replace(char::is_control, " ");
            plain
                .chars()
                .flat_map(|c| "\\`*_[]<>|~&#!$@".contains(c).then_some('\\').into_iter().chain([c]))
                .collect()
        };
        let line = |row: &Vec<String>| {
            format!("| {} |\n", Vec::from_iter(row.iter().map(escape)).join(" | "))
        };
        let table = |rows: Table| {
            let rule = format!("|{}\n", "---|".repeat(rows[0].len()));
            line(&rows[0]) + &rule + &rows[1..].iter().map(line).collect::<String>()
        };
        Vec::from_iter(self.tables().into_iter().rev().map(table)).join("\n")
    }
}
