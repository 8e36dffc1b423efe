//! An evaluation as a page with no script. Each dot and each run links to its prompts.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::Evaluation;
use super::compare::{MEASURES, name, value};
use super::format::Figure;
use super::outcome::Outcome;
use super::tables::{Table, figure};
use crate::domain::text::clip;

const LEFT: f64 = 190.0;
const WIDTH: f64 = 290.0;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'";

/// With its control characters spelled out. The template escapes what is special to HTML.
fn text(raw: &str) -> String {
    let spell = |c: char| match c.is_control() && c != '\n' {
        true => c.escape_unicode().to_string(),
        false => c.to_string(),
    };
    raw.chars().map(spell).collect()
}

/// The paths hold only names of ours and of scenarios, which have nothing special to a URL.
fn link(outcome: &Outcome) -> String {
    text(
        &outcome
            .reports
            .last()
            .map_or(format!("{}/log.txt", outcome.folder), |page| format!("{page}#functions")),
    )
}

/// The class in `page.css` that colours a variant.
fn colour(place: usize) -> String {
    format!("v{}", place % 4)
}

fn table(rows: &Table) -> Markup {
    html! {
        table {
            @for (number, row) in rows.iter().enumerate() {
                tr {
                    @for cell in row {
                        @if number == 0 { th { (text(cell)) } } @else { td { (text(cell)) } }
                    }
                }
            }
        }
    }
}

fn checks(variant: &str, number: usize, run: &Outcome) -> Markup {
    html! {
        li {
            (text(variant)) " run " (number) ": " (value(run, None).map_or("failed".into(), |score| figure(score, &name(None))))
            ", " a href={ (text(&run.folder)) "/log.txt" } { "log" }
            @for report in &run.reports {
                ", " a href={ (text(report)) "#functions" } { "prompts" }
            }
            @for fault in &run.faults() { pre { (text(fault)) } }
        }
    }
}

impl Evaluation {
    pub fn page(&self) -> String {
        let is_comparison = self.variants.len() > 1;
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "Testwright evaluation" }
                style { (PreEscaped(include_str!("page.css"))) }
                h1 {
                    @if is_comparison { (text(&self.variants.join(" against "))) } @else { "Scenarios" }
                }
                @for rows in self.tables().iter().rev() { (table(rows)) }
                h2 { "Each run" }
                p {
                    "A dot leads to that run's prompts."
                    @if is_comparison {
                        @for (place, variant) in self.variants.iter().enumerate() {
                            " " span class=(colour(place)) { "● " (text(variant)) }
                        }
                    }
                }
                div.plots {
                    @for plot in MEASURES.into_iter().filter_map(|one| self.plot(one)) { (plot) }
                }
                h2 { "Checks" }
                @for scenario in &self.scenarios {
                    details {
                        summary { (text(&scenario.name)) }
                        ul {
                            @for (variant, runs) in self.variants.iter().zip(&scenario.runs) {
                                @for (number, run) in (1..).zip(runs) { (checks(variant, number, run)) }
                            }
                        }
                    }
                }
            }
        };
        page.into_string() + "\n"
    }

    /// None if no run has that measure.
    fn plot(&self, measure: Option<Figure>) -> Option<Markup> {
        let runs = self.scenarios.iter().flat_map(|scenario| scenario.runs.iter().flatten());
        let highest = runs.filter_map(|run| value(run, measure)).reduce(f64::max)?;
        let most = measure
            .map_or(1.0, |figure| if figure.is_percentage() { 100.0 } else { highest.max(1.0) });
        let row = 12.0 + 7.0 * self.variants.len() as f64;
        let bottom = row * self.scenarios.len() as f64;
        let shown = |value: f64| figure(value, &name(measure));
        let tick = |share: f64| {
            let x = LEFT + share * WIDTH;
            let label = shown(share * most).parse::<f64>().unwrap_or(0.0);
            html! {
                line x1=(x) x2=(x) y2=(bottom) {}
                text x=(x) y=(bottom + 16.0) text-anchor="middle" { (label) }
            }
        };
        let dot = |run: &Outcome, place: usize, top: f64| {
            let value = value(run, measure)?;
            let (x, y) = (LEFT + value / most * WIDTH, top + 9.5 + 7.0 * place as f64);
            Some(html! {
                a href=(link(run)) tabindex="-1" {
                    circle class=(colour(place)) cx=(format!("{x:.1}")) cy=(y) r="4" {
                        title { (text(&run.folder)) ": " (shown(value)) }
                    }
                }
            })
        };
        Some(html! {
            figure {
                figcaption { (name(measure)) }
                svg viewBox={ "0 0 510 " (bottom + 22.0) } {
                    @for share in [0.0, 0.5, 1.0] { (tick(share)) }
                    @for (number, scenario) in self.scenarios.iter().enumerate() {
                        @let top = row * number as f64;
                        text x=(LEFT - 10.0) y=(top + row / 2.0 + 4.0) text-anchor="end" {
                            (text(&clip(&scenario.name, 26)))
                        }
                        @for (place, runs) in scenario.runs.iter().enumerate() {
                            @for dot in runs.iter().filter_map(|run| dot(run, place, top)) { (dot) }
                        }
                    }
                }
            }
        })
    }
}
