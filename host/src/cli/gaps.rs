//! What the tests miss, for a person: lines that none runs, and mutants that survive.

use super::output::{paragraph, plain};
use super::summary::listed;
use crate::domain::Mutant;
use crate::probe::text::excerpts;
use crate::probe::{Killer, Script};
use crate::run::{Judged, Uncovered};

/// Of the mutants that one call kills, so many are named where room is short.
const FEW: usize = 3;

pub fn mutant(
    Mutant { path, range: [line, column, ..], original, replacement, .. }: &Mutant,
) -> String {
    let [old, new] =
        [original, replacement].map(|code| Vec::from_iter(code.split_whitespace()).join(" "));
    let [old, new] = excerpts([&old, &new], 50);
    plain(&format!("{path}:{line}:{}  {old}  →  {new}", column + 1))
}

pub fn call(script: &Script, indent: usize) -> String {
    paragraph(&script.call, indent)
}

/// Each call with the mutants that it would kill, then each mutant that has none.
pub fn with_calls(all: &[Judged], indent: usize, is_brief: bool) -> [Vec<String>; 2] {
    let (mut groups, mut others) = (Vec::<(&Killer, Vec<String>)>::new(), Vec::new());
    for one in all {
        let Some(killer) = &one.killer else {
            others.push(mutant(&one.mutant));
            continue;
        };
        match groups.iter_mut().find(|(known, _)| known.script.call == killer.script.call) {
            Some((_, own)) => own.push(mutant(&one.mutant)),
            None => groups.push((killer, vec![mutant(&one.mutant)])),
        }
    }
    let gap = format!("\n{}", " ".repeat(indent));
    let told = groups.into_iter().map(|(Killer { script, gives, .. }, mut own)| {
        if is_brief && own.len() > FEW + 1 {
            let more = format!("and {} more", own.len() - FEW);
            own.splice(FEW.., [more]);
        }
        let gives = gives
            .as_ref()
            .filter(|_| !script.call.contains('\n'))
            .map(|gives| format!("  // {}", plain(gives)));
        format!(
            "{}{gap}  killed by {}{}",
            own.join(&gap),
            call(script, indent + 4),
            gives.unwrap_or_default()
        )
    });
    [told.collect(), others]
}

/// `has_calls` is whether any were looked for.
pub fn survivors(all: &[Judged], has_calls: bool, most: usize) -> Vec<String> {
    let [killable, others] = with_calls(all, 2, most < usize::MAX);
    let heading = "No test notices these changes:";
    let other = if has_calls {
        "No test notices these changes, and no call was found that would:"
    } else {
        heading
    };
    [listed(heading, killable.into_iter(), most), listed(other, others.into_iter(), most)].concat()
}

pub fn uncovered(heading: &str, all: &[Uncovered], most: usize) -> Vec<String> {
    let lines = all.iter().map(|Uncovered { path, first_line, last_line, script }| {
        let end = if last_line > first_line { format!("-{last_line}") } else { String::new() };
        let reached = script.as_ref().map(|script| format!("  reached by {}", call(script, 6)));
        format!("{}:{first_line}{end}{}", plain(path), reached.unwrap_or_default())
    });
    listed(heading, lines, most)
}
