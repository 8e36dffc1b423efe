//! Makes a prompt fit a model's context by leaving out its least useful sections.

use std::collections::BTreeMap;

use anyhow::Result;

use crate::domain::{Prompt, Section, tokens_in};
use crate::plugin::{Plugins, Rendered};

/// The most useful first. The kinds of other plugins stand where the empty one does.
const ORDER: [&str; 11] = [
    "failure",
    "body",
    "uncovered",
    "mutants",
    "doc",
    "intent",
    "working-calls",
    "",
    "usage",
    "definitions",
    "example",
];

/// A failed test and its failure are of use only together, and each other section stands alone.
fn groups(prompt: &Prompt) -> Vec<Vec<&Section>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for (number, section) in prompt.sections.iter().enumerate() {
        let kind = if section.kind == "failed-test" { "failure" } else { &section.kind };
        let place = |kind| ORDER.iter().position(|known| *known == kind);
        let rank = (place(kind).or(place("")), (kind != "failure").then_some(number));
        groups.entry(rank).or_default().push(section);
    }
    groups.into_values().collect()
}

/// `room` is in tokens. The bare prompt is given even if it does not fit. None when no template
/// is left.
pub async fn fit(
    plugins: &impl Plugins,
    prompt: &Prompt,
    room: u64,
) -> Result<Option<(Prompt, Rendered)>> {
    let fits = |rendered: &Rendered| tokens_in(&rendered.messages) <= room;
    let whole = plugins.render(prompt).await?;
    if whole.as_ref().is_none_or(fits) {
        return Ok(whole.map(|rendered| (prompt.clone(), rendered)));
    }
    let mut best = Prompt { sections: Default::default(), ..prompt.clone() };
    for group in groups(prompt) {
        let mut fuller = best.clone();
        fuller.sections.extend(group.into_iter().cloned());
        if plugins.render(&fuller).await?.as_ref().is_some_and(fits) {
            best = fuller;
        }
    }
    Ok(plugins.render(&best).await?.map(|rendered| (best, rendered)))
}
