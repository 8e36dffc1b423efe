//! Changes a program towards what the package was seen to want of the outside.

use serde_json::Value as Json;

use super::seams::Kind;
use super::{Act, Form, Outside};
use crate::language::js::probe::generate::{Generator, one, pick};
use crate::language::js::probe::hints::Hint;
use crate::language::js::probe::program::{Program, Site, Step};
use crate::language::js::probe::types::Type;
use crate::language::js::probe::value::{Text, Value};

impl Outside {
    /// The scene that a hint asks for, where the function with this name is tested.
    pub fn need(&self, Hint(kind, act, key, _): &Hint, tested: &str) -> Option<(Act, Text)> {
        let act: Act = serde_json::from_value(act.clone()).ok().filter(|_| kind == "need")?;
        // Of the functions that were on their way out, the last is the nearest to the boundary. The
        // package's own seam comes before a driver's, unless that seam is what is being tested.
        let all = Vec::from_iter(key.as_array().into_iter().flatten().filter_map(Json::as_str));
        let is_own = |code: &&str| {
            self.seam(code).is_some_and(|seam| seam.kind == Kind::Own && seam.name() != tested)
        };
        let last = all.last().copied().or(key.as_str())?;
        let key = all.iter().copied().rev().take(2).find(is_own).unwrap_or(last);
        (act.is_scene() && (act != Act::Stub || self.seam(key).is_some()))
            .then(|| (act, key.into()))
    }

    pub fn note_needs(&mut self, function: usize, name: &str, hints: &[Hint]) {
        let needs = Vec::from_iter(hints.iter().filter_map(|hint| self.need(hint, name)));
        self.needs.entry(function).or_default().extend(needs);
    }

    /// Whether the package can run without a scene that it has had a use for.
    pub(super) fn is_optional(&self, act: Act, key: &str) -> bool {
        act != Act::Stub || self.seam(key).is_none_or(|seam| seam.kind == Kind::Harmless)
    }
}

impl Hint {
    pub fn of_variable(name: &str) -> Self {
        Self("need".into(), "variable".into(), name.into(), false)
    }
}

impl Generator<'_> {
    /// With this scene, in place of any like it.
    pub fn with_scene(&mut self, program: &Program, act: Act, key: &str) -> Option<Program> {
        let value = match act {
            Act::Stub => Some(self.stand_in(self.known.outside.seam(key)?)),
            Act::Variable if self.chance(30) => Some(Value::Undefined),
            Act::Variable => Some(match self.listed_field(&key.into(), &Type::Text, 0).1 {
                _ if Type::by_name(key) == Type::Number || key.ends_with("PORT") => {
                    Value::text("8080")
                }
                text => text,
            }),
            Act::File if key.ends_with(".json") => Some(self.value(&Type::of_kind("object"), 1)),
            Act::File => Some(Value::Text(self.text())),
            Act::Provider => Some(self.wrapper(key)?),
            Act::Stored => Some(self.value(&Type::Any, 2)),
            _ => None,
        };
        let (mut program, scene) =
            (program.clone(), act.step(key, Value::Undefined, Vec::from_iter(value)));
        match program.0.iter().position(|step| step.callee == scene.callee) {
            Some(place) => program.0[place] = scene,
            None => program.insert(0, scene),
        }
        Some(program)
    }

    /// None if the hint is not about the outside, or leads nowhere.
    pub fn follow_outside(&mut self, program: &Program, hint: &Hint) -> Option<Program> {
        let tested = self.function.map_or("", |one| self.known.targets[one].name());
        if let Some((act, key)) = self.known.outside.need(hint, tested) {
            return self.with_scene(program, act, &key);
        }
        let Hint(kind, had, wanted, _) = hint;
        match kind.as_str() {
            "timer" => {
                let time = wanted.as_f64()? - one(&[0.0, 0.0, 0.0, 1.0], self.random);
                Some(program.with_step(program.0.len(), wait(time)))
            }
            "moment" => {
                let mut sites = program.sites();
                sites.retain(|(_, value)| value.kind() == "number" || value.sort() == "Date");
                let is_named = |site: &Site| Form::suits(&self.known.name_at(program, site));
                if sites.iter().any(|(site, _)| is_named(site)) {
                    sites.retain(|(site, _)| is_named(site));
                }
                let (site, old) = pick(&sites, self.random)?;
                let form = match wanted.as_bool()? {
                    _ if old.sort() == "Date" => Form::Date,
                    true => Form::Seconds,
                    false => Form::Milliseconds,
                };
                let ahead = one(&[-60_000, -60_000, 60_000], self.random);
                Some(program.with(site, Value::Moment { ahead, form }))
            }
            "refused" => self.comply(program, wanted.as_str()?),
            "equal" if program.does(Act::Clock) && self.chance(80) => {
                self.retime(program, had, wanted)
            }
            "equal" if had.as_u64().is_some_and(|one| (200..600).contains(&one)) => {
                let mut sites = program.sites();
                sites.retain(|(_, value)| matches!(value, Value::Reply { .. }));
                let (site, Value::Reply { body, .. }) = pick(&sites, self.random)? else {
                    return None;
                };
                let status = u16::try_from(wanted.as_u64()?).ok()?;
                Some(program.with(site, Value::Reply { status, body: body.clone() }))
            }
            _ => None,
        }
    }

    /// Moves a time in the program by as much as a comparison was off, or lets that much pass.
    fn retime(&mut self, program: &Program, had: &Json, wanted: &Json) -> Option<Program> {
        let gap = wanted.as_f64()? - had.as_f64()? + one(&[0.0, 0.0, 1.0, -1.0], self.random);
        let (by, in_seconds) = (one(&[gap, -gap], self.random), self.random.bool());
        let moved = program.sites().into_iter().filter_map(|(site, value)| {
            match program.0[site[0]].act() {
                Some(Act::Wait) => Some((site, Value::number(value.as_number()? + by))),
                _ => Some((
                    site,
                    value.moved(by, in_seconds).or_else(|| value.moved(by, !in_seconds))?,
                )),
            }
        });
        let last = program.0.len() - 1;
        match self.random.choice(Vec::from_iter(moved)) {
            Some((site, value)) if last < 2 || self.chance(70) => Some(program.with(&site, value)),
            _ => Some(program.with_step(last, wait(gap.abs()))),
        }
    }
}

pub fn wait(time: f64) -> Step {
    Act::Wait.step("", Value::Undefined, vec![Value::number(time)])
}
