//! Puts a broken property into words.

use std::collections::BTreeMap;
use std::time::Duration;

use super::case::{Case, Cause};
use super::doubt::{Evidence, OUT_OF_RANGE, TEMPLATE, TEMPLATING};
use super::examiner::{Examiner, Hope, Leaf, Shown};
use super::file::{Belief, File, Suspect};
use super::growth::Slow;
use super::law::{Breach, Claim, Ground, Law, Loss, Relation, Term};
use super::propose::{BUILT_IN, ENDS, has_word};
use super::traits::{Trait, traits_of};
use super::weigh::Neighbour;
use crate::domain::text::{clip, count};
use crate::domain::{Finding, FindingKind, Location, Suspicion};
use crate::probe::Search;

/// What the skipped test of a slow call allows it.
const QUICK: Duration = Duration::from_millis(250);

/// Worded to follow the reproduction.
fn message(law: &Law, Breach { loss, got, wanted, .. }: &Breach, shown: &Shown) -> String {
    let other = clip(&shown.other, 80);
    match (law, loss) {
        (_, Loss::Endless | Loss::Crash | Loss::Leak | Loss::Refusal) => got.clone(),
        (Law::Claim(Claim { left: Term::Literal(_), .. }), _) => format!("gives {wanted}"),
        (Law::Claim(Claim { right: Term::Literal(_), relation: Relation::AtMost, .. }), _) => {
            format!("gives {got}")
        }
        (Law::Claim(Claim { relation: Relation::Apart, .. }), _) => {
            format!("gives the very object that {other} is")
        }
        (Law::KeepsPrototypes, _) => format!("adds {got}"),
        (
            Law::Claim(Claim {
                relation: Relation::Equals | Relation::Stays,
                right: Term::Input(_) | Term::Used(_) | Term::Literal(_),
                ..
            }),
            _,
        ) => {
            format!("gives {got}, not {wanted}")
        }
        (Law::Claim(_), _) => format!("gives {got}, where {other} gives {wanted}"),
        _ => format!("gives {got}"),
    }
}

fn evidence(Belief { property, held, .. }: &Belief, neighbour: Option<String>) -> String {
    let ground = match property.ground {
        Ground::Docs => "its docs say so, and ",
        Ground::Names => "the names suggest it, and ",
        Ground::Always | Ground::Runs => "",
    };
    let like = neighbour.map(|call| format!(", such as {}", clip(&call, 100))).unwrap_or_default();
    format!("{ground}it held for {}{like}", count(*held, "other call"))
}

fn place_of_crash<P: Examiner>(executor: &P, breach: &Breach) -> Option<Location> {
    let of_goal = |goal: u32| {
        let place = executor.places(&|_| true).into_iter().find(|one| one.goal == goal)?;
        Some((place.path, place.range[0]))
    };
    let (path, line) = breach.line.clone().or_else(|| of_goal(breach.goal?))?;
    Some(Location { path, line })
}

fn symptom(finding: &Finding, Breach { loss, path, got, wanted, .. }: &Breach) -> Option<String> {
    match (finding.kind, loss) {
        (_, Loss::Leak | Loss::Refusal) => Some(got.clone()),
        // The language has few words for many mistakes. Go adds the numbers in brackets.
        (_, Loss::Crash) => Some(format!("{} {}", finding.id, got.split('[').next()?)),
        (FindingKind::RoundTrip | FindingKind::Idempotence, _) => {
            Some(format!("{path} {got} {wanted}"))
        }
        _ => None,
    }
}

impl<P: Examiner> Case<P> {
    fn new(executor: &P, program: &P::Program, hope: Hope, one: Finding, cause: Cause) -> Self {
        let test = executor.skipped_test(program, hope, &one.message, &one.comment());
        Self { finding: Finding { test, ..one }, program: program.clone(), cause, broken: None }
    }
}

/// A crash that the examination could not weigh is not likely to be a bug.
pub fn of_suspicion<P: Examiner>(
    Search { executor, corpus, .. }: &Search<P>,
    program: &P::Program,
    suspicion @ Suspicion { kind, message, .. }: &Suspicion,
) -> Case<P> {
    let number = executor.function_of(program);
    let function = executor.function(number);
    // Each run of such a call costs a worker, so the examination may not have got to it.
    let is_plain_hang = *kind == FindingKind::Hang
        && !message.contains("exit")
        && executor.called(program).len() == 1
        && !executor.leaves(program).is_empty()
        && executor.plainness(program).is_some_and(|one| one.is_vouched)
        && traits_of(executor, program).is_empty()
        && corpus.entries.iter().any(|one| one.trace.function == number && one.trace.succeeded);
    let (property, evidence, doubt) = match kind {
        FindingKind::Docs => {
            ("gives what its docs show", "the call is one of their examples", None)
        }
        FindingKind::Type => {
            let leaves = executor.leaves(program);
            let is_lookup = message.starts_with("gives undefined")
                && matches!(leaves[..], [_, .., Leaf::Number(_)]);
            let doubt = is_lookup.then_some(OUT_OF_RANGE);
            ("gives its declared type", "the call keeps to the types", doubt)
        }
        _ if is_plain_hang => (ENDS, "it ends for other input of that kind", None),
        _ => (ENDS, "the call keeps to the types", Some("no input like it is known to work")),
    };
    let finding = Finding {
        property: format!("{} {property}", function.title),
        evidence: evidence.to_owned(),
        doubt: doubt.map(Into::into),
        ..Finding::new(function, *kind, executor.reproduction(program), message.clone())
    };
    // The functions of one file mostly hand a result on.
    let file = finding.location.as_ref().filter(|_| *kind == FindingKind::Type);
    let symptom = file.map(|at| format!("{} {message}", at.path));
    let cause = Cause { symptom, ..Cause::about(finding.id.clone()) };
    Case::new(executor, program, Hope::Cleared(suspicion), finding, cause)
}

pub fn of_breach<P: Examiner>(
    Search { executor, .. }: &Search<P>,
    file: &File<P>,
    place: usize,
    suspect: &Suspect<P>,
    neighbour: Option<&Neighbour<P>>,
) -> Case<P> {
    let (belief, Suspect { program, breach, .. }) = (&file.beliefs[place], suspect);
    let (property, function) = (&belief.property, executor.function_of(program));
    let hope = Hope::Law(&property.law, breach);
    let shown = executor.show(program, hope);
    let mut finding = Finding {
        property: property.statement.clone(),
        evidence: evidence(belief, neighbour.map(|one| executor.reproduction(&one.program))),
        doubt: Evidence::new(executor, file, place, suspect, neighbour).doubt().map(Into::into),
        ..Finding::new(
            executor.function(function),
            if breach.loss == Loss::Endless { FindingKind::Hang } else { property.kind },
            shown.reproduction.clone(),
            message(&property.law, breach, &shown),
        )
    };
    let (crash, special) = (place_of_crash(executor, breach), traits_of(executor, program));
    let about = Cause::about;
    let cause = match &crash {
        _ if finding.kind == FindingKind::Pollution => {
            about(format!("pollution in {:?}", finding.location.as_ref().map(|at| &at.path)))
        }
        // A writer that only looks like one of the language's differs from it in many ways.
        None if property.topic.ends_with(BUILT_IN) => about(property.topic.clone()),
        _ if special.contains(&Trait::Inherited) => about("inherited".to_owned()),
        Some(Location { path, line }) => about(format!("{path}:{line}")),
        // One function mostly hands on what another has got wrong.
        None if finding.kind == FindingKind::Garbage => about(format!("{:?}", breach.loss)),
        None if finding.kind == FindingKind::Comparison => {
            Cause { special, ..about(finding.id.clone()) }
        }
        // Many texts read as one other type, and all for one reason.
        None if breach.loss == Loss::Misread && special.contains(&Trait::Lookalike) => {
            about(format!("{} kind", property.topic))
        }
        None if finding.kind == FindingKind::RoundTrip => {
            Cause { special, ..about(property.topic.clone()) }
        }
        None => about(property.topic.clone()),
    };
    let cause = Cause { symptom: symptom(&finding, breach), ..cause };
    finding.location = crash.or(finding.location);
    Case::new(executor, program, hope, finding, cause)
}

pub fn of_slow<P: Examiner>(
    Search { executor, .. }: &Search<P>,
    files: &BTreeMap<usize, File<P>>,
    Slow { swelling: one, growth, is_usual }: &Slow<P>,
) -> Case<P> {
    let (hope, name) = (Hope::Quick(one.leaf, &one.pump, QUICK), &files[&one.function].name);
    let doubt = match has_word(name, TEMPLATING) {
        true => Some(TEMPLATE),
        false => is_usual.then_some("so much work may be needed"),
    };
    let finding = Finding {
        property: format!("the time of {name} grows with its input"),
        evidence: "whoever can send such a text can block the process".to_owned(),
        doubt: doubt.map(Into::into),
        ..Finding::new(
            executor.function(one.function),
            FindingKind::Slow,
            executor.show(&one.program, hope).reproduction,
            format!("is slow: twice the text takes {growth:.0} times as long"),
        )
    };
    let special = one.pump.sort().chars().map(Trait::Mark).collect();
    let cause = Cause { special, ..Cause::about("slow".to_owned()) };
    Case::new(executor, &one.program, hope, finding, cause)
}
