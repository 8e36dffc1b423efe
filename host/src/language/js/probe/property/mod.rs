//! Holds programs to properties. `node/probe/property/` is the other side.

mod claim;
mod leaves;
mod options;
mod print;
mod table;

use std::collections::HashMap;
use std::rc::Rc;

use anyhow::Result;
use fastrand::Rng;

use super::encode::Look;
use super::generate::Generator;
use super::mutate::bounded;
use super::program::{Callee, Program, Step};
use super::target::Shape;
use super::value::Value;
use super::worker::Reload;
use super::{Notes, Probe};
use crate::probe::{
    self, Checked, Edit, Examiner, Hope, Law, Leaf, Pace, Plainness, Purpose, Role, Table,
};
use crate::probe::{Shown, Style, Subject};

/// More than a test of the probe's may have, since a store must fill up to go wrong.
const MOST_STEPS: usize = 14;

fn members(shape: Option<&Option<Rc<Shape>>>) -> Vec<probe::Callee> {
    let all = shape.into_iter().flatten().flat_map(|shape| &shape.members);
    let each = all.filter(|one| one.act.is_none()).map(|one| match one.signature {
        Some(_) => probe::Callee::Method(one.key.to_string()),
        None => probe::Callee::Field(one.key.to_string()),
    });
    each.collect()
}

impl Probe<'_> {
    /// `written` has the laws as a worker takes them, for each form of call that has had them.
    fn request<'p>(
        &self,
        (program, laws): (&'p Program, &'p [Law]),
        is_patient: bool,
        written: &mut HashMap<(&'p Callee, usize, *const [Law]), String>,
    ) -> String {
        let (last, known) = (program.last(), &self.known);
        let laws = written.entry((&last.callee, last.arguments.len(), laws)).or_insert_with(|| {
            serde_json::Value::from_iter(laws.iter().map(|law| known.encode_law(program, law)))
                .to_string()
        });
        let program_text = known.encode(program, Look::Glance, String::new);
        let method = match &last.callee {
            Callee::Member { key, target: Some(target), .. } => Some((key, target)),
            _ => None,
        };
        let how = serde_json::json!({
            "isTree": known.is_tree(program),
            "isPatient": is_patient,
            "isHostile": program_text.contains("__proto__") || program_text.contains("constructor"),
            "first": usize::from(!claim::has_receiver(last)),
            "method": method,
        });
        format!(r#"["check",{program_text},{how},{laws}]"#)
    }
}

impl Examiner for Probe<'_> {
    const HAS_PROTOTYPES: bool = true;

    fn subject(&self, function: usize, sample: Option<(&Program, &Notes)>) -> Option<Subject> {
        let own = &self.known.targets[function];
        if own.role == Role::Excluded || own.is_undocumented || own.act.is_some() {
            return None;
        }
        let is_main = self.known.main().is_some_and(|main| std::ptr::eq(main, own));
        let style = match () {
            _ if !own.is_free() => Style::Method,
            _ if own.kind() == "class" || is_main => Style::Maker,
            _ => Style::Function,
        };
        let sample = sample.filter(|(program, _)| program.last().target() == Some(function));
        let receiver = sample.and_then(|(program, notes)| match program.last().receiver {
            Value::Var(maker) => notes.shapes.get(maker),
            _ => None,
        });
        let passed = sample.map_or(0, |(program, _)| program.last().arguments.len());
        let needed = own.forms[0].iter().filter(|one| !one.optional && !one.may_lack).count();
        let title = &own.function.title;
        // What a package says of itself, it says of the function that it is.
        let description =
            self.js.package.description().filter(|_| is_main || self.known.targets.len() == 1);
        Some(Subject {
            function,
            name: own.name().to_owned(),
            owner: title[..title.rfind(['.', '#']).unwrap_or(0)].to_owned(),
            doc: own.function.doc.iter().map(String::as_str).chain(description).collect(),
            style,
            inputs: passed.max(needed) + usize::from(style == Style::Method),
            parameters: (style == Style::Method)
                .then(String::new)
                .into_iter()
                .chain(own.parameter_names())
                .collect(),
            derives: sample.is_some_and(|(_, notes)| {
                let name = |shape: Option<&Option<Rc<Shape>>>| Some(shape?.as_ref()?.name.clone());
                !notes.gave_itself
                    && name(receiver).is_some()
                    && name(receiver) == name(notes.shapes.last())
            }),
            converts: sample.is_some_and(|(program, notes)| {
                let gives_text = notes.result.as_ref().map(|code| code.parse::<f64>().is_err());
                matches!(
                    (program.last().arguments.first(), gives_text),
                    (Some(Value::Text(_)), Some(false)) | (Some(Value::Number(_)), Some(true))
                )
            }),
            peers: members(receiver),
            offers: members(sample.and_then(|(_, notes)| notes.shapes.last())),
        })
    }

    fn function_of(&self, program: &Program) -> usize {
        self.known.subject(program, program.0.len() - 1)
    }

    fn plainness(&self, program: &Program) -> Option<Plainness> {
        self.known.plainness(program)
    }

    fn leaves(&self, program: &Program) -> Vec<Leaf> {
        self.known.leaves(program).into_iter().map(|(_, leaf)| leaf).collect()
    }

    fn purposes(&self, program: &Program) -> Vec<Purpose> {
        let each = self.known.leaves(program).into_iter().map(|(site, _)| match () {
            _ if self.known.is_option(program, &site) => Purpose::Option,
            _ if self.known.field_at(program, &site).is_some_and(|(_, is_known)| is_known) => {
                Purpose::Field
            }
            _ => Purpose::Data,
        });
        each.collect()
    }

    fn without_options(&self, program: &Program) -> Option<Program> {
        self.known.without_options(program)
    }

    fn with_option(&self, program: &Program, donor: &Program, random: &mut Rng) -> Option<Program> {
        let function = Some(self.function_of(program));
        Generator { known: &self.known, function, random }.with_option(program, donor)
    }

    fn mirror(&self, program: &Program) -> Option<Program> {
        let (last, mut mirrored) = (program.last(), program.clone());
        let is_method = claim::has_receiver(last);
        let copy = match if is_method { &last.receiver } else { last.arguments.first()? } {
            Value::Var(maker) => {
                let own = Program::part(&program.0, [*maker].into());
                Value::Graft(own.clone().into(), own.0.len() - 1)
            }
            other => other.clone(),
        };
        *mirrored.0.last_mut()?.arguments.get_mut(usize::from(!is_method))? = copy;
        bounded(mirrored)
    }

    fn lengthen(&self, program: &Program, random: &mut Rng) -> Option<Program> {
        let Value::Var(object) = program.last().receiver else { return None };
        let is_on_it = |one: &&Step| one.receiver == Value::Var(object) && one.uses().count() == 1;
        let others = self.known.sequels.get(&program.0[object].callee).filter(|_| object == 0);
        let others = others.into_iter().flatten().flat_map(|one| &one.0).filter(is_on_it);
        // To read a field changes no state.
        let others = others.filter(|one| !one.arguments.is_empty() || one.is_call());
        let own = program.0.iter().filter(is_on_it);
        let all =
            if random.u8(..3) == 0 { Vec::from_iter(own) } else { own.chain(others).collect() };
        let (step, mut longer) = (random.choice(all)?.clone(), program.clone());
        longer.insert(random.usize(object + 1..program.0.len()), step);
        (longer.0.len() <= MOST_STEPS).then_some(longer)
    }

    fn edit(&self, program: &Program, leaf: usize, edit: &Edit) -> Option<Program> {
        self.known.edit(program, leaf, edit)
    }

    fn patterns<'n>(&self, notes: &'n Notes) -> Vec<(&'n str, &'n str)> {
        let hints = notes.hints.iter().filter(|hint| hint.0 == "pattern");
        hints.filter_map(|hint| Some((hint.2.as_str()?, hint.1.as_str()?))).collect()
    }

    async fn check(&mut self, cases: &[(&Program, &[Law])], pace: Pace) -> Result<Vec<Checked>> {
        let is_patient = pace != Pace::Usual;
        let (mut may_run, mut written) = (self.stalls.ration(), HashMap::new());
        let order =
            Vec::from_iter((0..cases.len()).filter(|&at| cases.len() == 1 || may_run(cases[at].0)));
        let requests = order.iter().map(|&at| self.request(cases[at], is_patient, &mut written));
        let requests = Vec::from_iter(requests);
        let reload = if pace == Pace::Alone { Reload::Always } else { Reload::Never };
        let runs = self.workers.run(&mut self.ledger, &requests, reload).await?;
        let mut all = vec![Checked::default(); cases.len()];
        for (at, ran) in order.into_iter().zip(runs) {
            let (program, laws) = cases[at];
            self.stalls.note(program, self.loss(&ran));
            all[at] = match ran {
                // It may have gone wrong only for want of a variable.
                Ok(reply) if self.js.hidden().of_reading(&reply.variables).is_some() => continue,
                Ok(reply) => Checked { hits: reply.hits, ..reply.checked.unwrap_or_default() },
                Err(how) => Checked::of_death(laws, how),
            };
        }
        Ok(all)
    }

    fn show(&self, program: &Program, hope: Hope) -> Shown {
        self.known.show(program, hope)
    }

    fn skipped_test(&self, program: &Program, hope: Hope, message: &str, comment: &str) -> String {
        self.known.failing_test(program, hope, message, comment, self.js.package.style.esm)
    }

    fn property_tests(&self, table: &Table<Program>) -> Vec<String> {
        self.tests_of(table).unwrap_or_default()
    }
}
