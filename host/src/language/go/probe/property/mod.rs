//! Holds programs to properties. `go/guest/laws.go` is the other side.

mod claim;
mod leaves;
mod print;
mod table;

use anyhow::Result;
use fastrand::Rng;
use serde_json::json;

use super::kinds::Style as Form;
use super::supply::{ROOT, used};
use super::value::{Program, Shape, Value};
use super::worker::Death;
use super::{Notes, Probe};
use crate::probe::{
    Callee, Checked, Edit, Examiner, Hope, Law, Leaf, Pace, Plainness, Purpose, Table,
};
use crate::probe::{Shown, Style, Subject, Verdict};

impl Examiner for Probe<'_> {
    const HAS_PROTOTYPES: bool = false;

    fn subject(&self, function: usize, _: Option<(&Program, &Notes)>) -> Option<Subject> {
        let (package, place) = self.targets[function];
        let supply = &self.supplies[package];
        let own = &supply.package.analysis.functions[place];
        let callee = supply.callee(own.callee.filter(|_| own.exported || !supply.has_surface)?);
        let (owner, name) = own.name.split_once('.').unwrap_or(("", &own.name));
        let members = |kind: Option<&usize>| {
            let all = kind.into_iter().flat_map(|&kind| supply.methods(kind));
            Vec::from_iter(all.map(|one| Callee::Method(supply.callee(one).code.clone())))
        };
        // What decodes into its receiver is a reader like any other.
        let is_method = callee.style == Form::Method && !supply.is_filler(callee);
        Some(Subject {
            function,
            name: name.to_owned(),
            owner: format!("{package} {owner}"),
            doc: own.doc.clone(),
            style: if is_method { Style::Method } else { Style::Function },
            inputs: callee.parameters.len(),
            parameters: callee.names.clone(),
            derives: is_method
                && callee
                    .results
                    .first()
                    .is_some_and(|&one| supply.base(one) == supply.base(callee.parameters[0])),
            converts: false,
            peers: members(callee.parameters.first().filter(|_| is_method)),
            offers: members(callee.results.first()),
        })
    }

    fn function_of(&self, program: &Program) -> usize {
        program.function
    }

    fn plainness(&self, program: &Program) -> Option<Plainness> {
        self.supply(program).plainness(&program.call)
    }

    fn leaves(&self, program: &Program) -> Vec<Leaf> {
        self.supply(program).leaves(&program.call).into_iter().map(|(_, leaf)| leaf).collect()
    }

    fn purposes(&self, program: &Program) -> Vec<Purpose> {
        let each = self.supply(program).leaves(&program.call).into_iter().map(|(way, _)| {
            let around = &way[..way.len().saturating_sub(1)];
            match around.iter().fold(&program.call, |value, &place| &value.parts[place]).shape {
                Shape::Record => Purpose::Field,
                _ => Purpose::Data,
            }
        });
        each.collect()
    }

    /// Go has no optional arguments.
    fn without_options(&self, _: &Program) -> Option<Program> {
        None
    }

    fn with_option(&self, _: &Program, _: &Program, _: &mut Rng) -> Option<Program> {
        None
    }

    fn mirror(&self, program: &Program) -> Option<Program> {
        let mut call = program.call.clone();
        let [first, second, ..] = &mut call.parts[..] else { return None };
        (first.kind == second.kind).then(|| *second = first.clone())?;
        Some(Program { call: self.supply(program).within_bounds(call)?, ..*program })
    }

    fn lengthen(&self, program: &Program, random: &mut Rng) -> Option<Program> {
        let (supply, mut call) = (self.supply(program), program.call.clone());
        let (callee, object) = (call.callee()?, call.parts.first()?.clone());
        let step = match supply.changers[object.kind].contains(&callee) && random.bool() {
            true => Value {
                kind: object.kind,
                shape: Shape::Step(callee),
                parts: call.parts[1..].into(),
            },
            false => supply.step(object.kind, supply.inside(&call, 0, ROOT), random)?,
        };
        call.parts[0] = used(object, step);
        Some(Program { function: program.function, call: supply.within_bounds(call)? })
    }

    fn edit(&self, program: &Program, leaf: usize, edit: &Edit) -> Option<Program> {
        let call = self.supply(program).edited(&program.call, leaf, edit)?;
        Some(Program { function: program.function, call })
    }

    /// Go's own take no longer than their text is long.
    fn patterns<'n>(&self, _: &'n Notes) -> Vec<(&'n str, &'n str)> {
        Vec::new()
    }

    async fn check(&mut self, cases: &[(&Program, &[Law])], pace: Pace) -> Result<Vec<Checked>> {
        let programs = Vec::from_iter(cases.iter().map(|(program, _)| Program::clone(program)));
        let laws = cases
            .iter()
            .map(|(program, laws)| laws.iter().map(|law| self.encode_law(program, law)).collect());
        let laws = Vec::from_iter(laws);
        let all = self
            .execute_with(&programs, &laws, json!({ "patient": pace != Pace::Usual }), None)
            .await?;
        let each = cases.iter().zip(all).map(|((program, laws), ran)| match ran {
            Some(Ok(reply)) => {
                let package = self.supply(program).package;
                let hidden = self.go.hidden(package).of_reading(&reply.variables.running);
                let mut checked =
                    reply.checked.clone().filter(|_| hidden.is_none()).unwrap_or_default();
                let own = &package.functions[self.targets[program.function].1].location;
                let folder = own.as_ref().and_then(|span| span.path.rsplit_once('/'));
                for verdict in &mut checked.verdicts {
                    if let Verdict::Breaks(breach) = verdict {
                        breach.line.take_if(|(file, _)| file.is_empty());
                        let both = breach.line.as_mut().zip(folder);
                        both.into_iter()
                            .for_each(|((file, _), (up, _))| *file = format!("{up}/{file}"));
                    }
                }
                Checked { hits: super::rules::hits(package, &reply), ..checked }
            }
            Some(Err(Death { is_exit: false, is_hasty: false, message, .. })) => {
                Checked::of_death(laws, Some(message))
            }
            _ => Checked::default(),
        });
        Ok(each.collect())
    }

    fn show(&self, program: &Program, hope: Hope) -> Shown {
        self.shown(program, hope)
    }

    fn skipped_test(&self, program: &Program, hope: Hope, message: &str, comment: &str) -> String {
        self.failing_test(program, hope, message, comment)
    }

    fn property_tests(&self, table: &Table<Program>) -> Vec<String> {
        self.tests_of(table).unwrap_or_default()
    }
}
