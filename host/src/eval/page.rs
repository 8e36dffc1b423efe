//! An evaluation as a page with no script. Each dot and each run links to its prompts.

use std::fmt::{Result, Write};

use super::Evaluation;
use super::compare::{MEASURES, name, value};
use super::format::Figure;
use super::outcome::Outcome;
use super::tables::figure;
use crate::domain::text::clip;

const LEFT: f64 = 190.0;
const WIDTH: f64 = 290.0;

fn text(raw: &str) -> String {
    let escape = |c: char| match c {
        '<' | '>' | '&' | '"' | '\'' => format!("&#{};", u32::from(c)),
        _ if c.is_control() && c != '\n' => c.escape_unicode().to_string(),
        _ => c.to_string(),
    };
    raw.chars().map(escape).collect()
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

impl Evaluation {
    pub fn page(&self) -> anyhow::Result<String> {
        let mut page = format!(
            "<!doctype html>\n<html lang=\"en\"><meta charset=\"utf-8\"><meta name=\"viewport\" content=\"width=device-width\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <title>Testwright evaluation</title><style>{}</style>\n<h1>{}</h1>\n",
            include_str!("page.css"),
            if self.variants.len() > 1 {
                text(&self.variants.join(" against "))
            } else {
                "Scenarios".into()
            }
        );
        for table in self.tables().iter().rev() {
            page += "<table>";
            for (number, row) in table.iter().enumerate() {
                let tag = if number == 0 { "th" } else { "td" };
                writeln!(
                    page,
                    "<tr>{}</tr>",
                    row.iter()
                        .map(|cell| format!("<{tag}>{}</{tag}>", text(cell)))
                        .collect::<String>()
                )?;
            }
            page += "</table>\n";
        }
        page += "<h2>Each run</h2><p>A dot leads to that run's prompts.";
        for (place, variant) in self.variants.iter().enumerate().filter(|_| self.variants.len() > 1)
        {
            write!(page, " <span class=\"v{}\">● {}</span>", place % 4, text(variant))?;
        }
        page += "</p><div class=\"plots\">";
        MEASURES.into_iter().try_for_each(|measure| self.plot(measure, &mut page))?;
        page += "</div>\n<h2>Checks</h2>";
        self.checks(&mut page)?;
        Ok(page + "</html>\n")
    }

    fn plot(&self, measure: Option<Figure>, page: &mut String) -> Result {
        let runs = self.scenarios.iter().flat_map(|scenario| scenario.runs.iter().flatten());
        let Some(highest) = runs.filter_map(|run| value(run, measure)).reduce(f64::max) else {
            return Ok(());
        };
        let most = measure
            .map_or(1.0, |figure| if figure.is_percentage() { 100.0 } else { highest.max(1.0) });
        let row = 12.0 + 7.0 * self.variants.len() as f64;
        let bottom = row * self.scenarios.len() as f64;
        write!(
            page,
            "<figure><figcaption>{}</figcaption><svg viewBox=\"0 0 510 {}\">",
            name(measure),
            bottom + 22.0
        )?;
        for share in [0.0, 0.5, 1.0] {
            let (x, label) = (
                LEFT + share * WIDTH,
                figure(share * most, &name(measure)).parse::<f64>().unwrap_or(0.0),
            );
            write!(
                page,
                "<line x1=\"{x}\" x2=\"{x}\" y2=\"{bottom}\"/><text x=\"{x}\" y=\"{}\" text-anchor=\"middle\">{label}</text>",
                bottom + 16.0
            )?;
        }
        for (number, scenario) in self.scenarios.iter().enumerate() {
            let top = row * number as f64;
            write!(
                page,
                "<text x=\"{}\" y=\"{}\" text-anchor=\"end\">{}</text>",
                LEFT - 10.0,
                top + row / 2.0 + 4.0,
                text(&clip(&scenario.name, 26))
            )?;
            for (place, runs) in scenario.runs.iter().enumerate() {
                for (run, value) in runs.iter().filter_map(|run| Some((run, value(run, measure)?)))
                {
                    let (x, y) = (LEFT + value / most * WIDTH, top + 9.5 + 7.0 * place as f64);
                    let title = text(&format!("{}: {}", run.folder, figure(value, &name(measure))));
                    writeln!(
                        page,
                        "<a href=\"{}\" tabindex=\"-1\"><circle class=\"v{}\" cx=\"{x:.1}\" cy=\"{y}\" r=\"4\"><title>{title}</title></circle></a>",
                        link(run),
                        place % 4
                    )?;
                }
            }
        }
        writeln!(page, "</svg></figure>")
    }

    fn checks(&self, page: &mut String) -> Result {
        for scenario in &self.scenarios {
            write!(page, "<details><summary>{}</summary><ul>", text(&scenario.name))?;
            for (variant, runs) in self.variants.iter().zip(&scenario.runs) {
                for (number, run) in (1..).zip(runs) {
                    write!(
                        page,
                        "<li>{} run {number}: {}, <a href=\"{}/log.txt\">log</a>",
                        text(variant),
                        figure(run.score, &name(None)),
                        text(&run.folder)
                    )?;
                    run.reports.iter().try_for_each(|report| {
                        write!(page, ", <a href=\"{}#functions\">prompts</a>", text(report))
                    })?;
                    run.faults()
                        .iter()
                        .try_for_each(|fault| write!(page, "<pre>{}</pre>", text(fault)))?;
                    page.push_str("</li>\n");
                }
            }
            page.push_str("</ul></details>\n");
        }
        Ok(())
    }
}
