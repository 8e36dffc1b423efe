//! A reader expects each part of a test to matter. A control is the same program without one part.

use super::knowledge::Knowledge;
use super::outside::{Act, CHILDREN, Fact, MARKUP};
use super::parameter;
use super::program::{Program, Site};
use super::reply::Reply;
use super::types::Type;
use super::value::Value;
use crate::probe::{Rule, Rules};

/// For one program's values.
const MOST_CONTROLS: usize = 8;

/// The part that a control lacks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Step,
    /// An optional argument, or a field of one.
    Option,
    /// Any other field, or all that an object of the package's has beyond a plain one.
    Data,
}

impl Part {
    /// Much input gives the same truth value, so there the path must be the same too.
    pub fn rules(self, whole: &Reply, control: &Reply) -> Rules {
        let Some((ours, theirs)) = whole.seen.as_ref().zip(control.seen.as_ref()) else {
            return Rules::default();
        };
        let is_coarse = ours.value.kind() == Some("boolean");
        // Beside a telling result, a test is not about what becomes of its receiver.
        let is_answer = !is_coarse && !ours.threw && ours.value.tells() && ours.same.is_none();
        let is_same = ours.asserts_the_same(theirs, is_answer) && control.fault.is_none();
        Rules::of([
            (Rule::IdleStep, is_same && self == Self::Step),
            (
                Rule::UnusedInput,
                is_same && (whole.hits == control.hits || whole.kinds != control.kinds),
            ),
            (Rule::IdleOption, is_same && self == Self::Option && !is_coarse),
            (Rule::IdleOption, self != Self::Step && ours.misses_the_difference(theirs)),
        ])
    }
}

/// What the controls of a program show.
#[derive(Default)]
pub struct Verdict {
    pub rules: Rules,
    /// The facts that its options decide.
    pub stressed: Vec<Fact>,
    /// Whether some part of it keeps its last step from changing something.
    pub is_held_back: bool,
}

pub fn verdict(program: &Program, whole: &Reply, controls: &[(Part, &Reply)]) -> Verdict {
    let sight = |reply: &'_ Reply| Some(reply.seen.as_ref()?.sight().into_owned());
    let options = controls.iter().filter(|(part, _)| *part == Part::Option && program.is_staged());
    let others = Vec::from_iter(options.filter_map(|(_, control)| sight(control)));
    let (own, mut stressed) = (sight(whole).unwrap_or_default(), Vec::new());
    // Each option gets a fact before any gets a second.
    let each = Vec::from_iter(others.iter().map(|other| {
        let mut news = Vec::from_iter(own.news(other));
        news.sort_by_key(|(fact, seen)| fact.weight(seen));
        news
    }));
    for (fact, _) in (0..2).flat_map(|turn| each.iter().filter_map(move |news| news.get(turn))) {
        stressed.extend((!stressed.contains(*fact)).then(|| (*fact).clone()));
    }
    let mut all = controls.iter().filter_map(|(_, control)| sight(control));
    let is_held_back = all.any(|other| other.earlier.is_some() && !other.is_quiet());
    Verdict { rules: rules(program, whole, controls), stressed, is_held_back }
}

fn rules(program: &Program, whole: &Reply, controls: &[(Part, &Reply)]) -> Rules {
    let each = controls.iter().map(|(part, control)| (*part, control, part.rules(whole, control)));
    // A test that nothing happens needs the step that would have set it off, beside the one that stops it.
    let is_stopped = matches!(program.last().act(), Some(Act::Wait | Act::Fire))
        && whole
            .seen
            .as_ref()
            .is_some_and(|seen| seen.sight().is_quiet() && seen.sight().effects().next().is_none())
        && each.clone().any(|(part, _, rules)| part == Part::Step && !rules.has(Rule::IdleStep));
    each.filter(|(part, control, _)| {
        !(is_stopped && *part == Part::Step && control.hits != whole.hits)
    })
    .fold(Rules::default(), |all, (.., rules)| all.and(rules))
}

impl Knowledge {
    pub fn controls(&self, program: &Program) -> Vec<(Part, Program)> {
        let steps = program.0[..program.0.len() - 1].iter().enumerate();
        // A variable that is read must be set, whatever it would be here without that.
        let steps = steps.filter(|(number, step)| {
            self.is_for_effect(program, *number) && step.act() != Some(Act::Variable)
        });
        let mut all = Vec::from_iter(
            steps.map(|(number, step)| (Part::Step, program.without(number, &step.receiver))),
        );
        if !self.examples.contains(program) || program.rendering().is_some() {
            // An object may be made as an example makes it, whatever is then asked of it.
            let is_usual = |site: &Site| {
                site[0] + 1 < program.0.len()
                    && program.rendering().is_none()
                    && self.evidence.shows(program.get(&site[..2]))
            };
            // What stands in for a part of the page has all of that one's methods.
            let is_whole = |site: &Site| match program.0[site[0]].outside() {
                Some((Act::Stub, code)) => self.outside.is_of_page(code),
                other => other.is_some_and(|(act, _)| act == Act::Notify),
            };
            let sites =
                program.sites().into_iter().filter(|(site, _)| !is_usual(site) && !is_whole(site));
            let values = sites.flat_map(|(site, value)| self.without_value(program, site, value));
            all.extend(values.take(MOST_CONTROLS));
        }
        let fitted = all.into_iter().filter_map(|(part, one)| Some((part, self.fit(one)?)));
        fitted.filter(|(_, one)| one != program).collect()
    }

    fn without_value(&self, program: &Program, site: Site, value: &Value) -> Vec<(Part, Program)> {
        let (step, place) = (&program.0[site[0]], site[1]);
        let parameters = self.parameters_of(step, &[]).unwrap_or_default();
        let parameter = parameter::at(&parameters, place);
        let is_optional = parameter.is_none_or(|one| {
            one.optional && !one.rest
                || one.may_lack && !one.declared
                || self.is_often_omitted(step, place, one)
        });
        let is_optional = is_optional || parameter.is_some_and(|one| one.name.starts_with("opt"));
        let is_option = is_optional && (place > 0 || value.kind() == "object") && step.is_call();
        let mut all = Vec::new();
        match value {
            // What a factory fills in is not there for a reader to wonder at.
            _ if self.evidence.factory_of(value).is_some() => {}
            Value::Object(fields) if !fields.is_empty() => {
                let ty = self.type_at(program, &site).unwrap_or(Type::Any);
                let without = |is_gone: &dyn Fn(usize, &str) -> bool| {
                    let kept =
                        fields.iter().enumerate().filter(|(at, (key, _))| !is_gone(*at, key));
                    let less = Value::Object(kept.map(|(_, field)| field.clone()).collect());
                    (less != *value && self.types.allows(&ty, &less))
                        .then(|| program.with(&site, less).settle())
                };
                let are_props = match site.len() {
                    2 => step.act() == Some(Act::Render),
                    length => program.get(&site[..length - 1]).sort() == MARKUP,
                };
                let is_option = is_option && site.len() == 2 || are_props;
                let part = if is_option { Part::Option } else { Part::Data };
                let is_read = |key: &str| {
                    part == Part::Option || !step.is_call() || self.evidence.is_field(key)
                };
                let each = (0..fields.len()).filter_map(|gone| {
                    without(&|at, key| {
                        at == gone && is_read(key) && !(are_props && key == CHILDREN)
                    })
                });
                all.extend(each.map(|control| (part, control)));
                // One entry of a table may be there only to be passed over.
                all.extend(without(&|_, key| !is_read(key)).map(|control| (Part::Data, control)));
            }
            Value::Undefined | Value::Done | Value::Spy { .. } => {}
            Value::Object(_) if step.act() == Some(Act::Render) => {}
            Value::Var(_) if self.type_at(program, &site).is_none() && !is_option => {
                all.push((Part::Data, program.with(&site, Value::Object(Vec::new())).settle()))
            }
            _ if is_option && site.len() == 2 && step.target().is_some() => {
                let mut less = program.with(&site, Value::Undefined);
                less.0[site[0]].arguments.pop_if(|last| *last == Value::Undefined);
                all.push((Part::Option, less.settle()));
            }
            _ => {}
        }
        all
    }
}
