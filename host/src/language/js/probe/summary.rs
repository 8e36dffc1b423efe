//! Says what a test is about in words, where its values are too many or too large for a title.

use super::parameter::Parameter;
use super::program::{Program, Step};
use super::seen::Seen;
use super::title::Speaker;
use super::value::Value;
use super::wording::{BRIEF, quoted};
use crate::probe::title::{change, list, promise, quirk, verb};

/// A summary names no more options than these.
const MOST_OPTIONS: usize = 3;

const LONGEST_SETTING: usize = 7;

fn texts(program: &Program) -> Vec<&str> {
    let mut all = Vec::new();
    program.visit(|value| all.extend(value.as_text().map(|text| &**text)));
    all
}

impl Speaker<'_> {
    /// What is special about its input, beside that of its function's first test.
    pub fn quirk(&self) -> Option<String> {
        self.contrast.topic.clone().or_else(|| self.oddity())
    }

    fn oddity(&self) -> Option<String> {
        let usual = self.contrast.first.as_ref()?;
        let known = texts(usual);
        let is_ours = |text: &&str| self.known.evidence.texts.iter().all(|one| **one != **text);
        let of_text =
            texts(self.program).into_iter().filter(is_ours).find_map(|text| quirk(text, &known));
        let is_negative = |value: &Value| value.as_number().is_some_and(|one| one < 0.0);
        of_text.map(String::from).or_else(|| {
            let sites = self.program.sites();
            let (site, _) =
                sites.iter().find(|(_, one)| is_negative(one) && !usual.has(is_negative))?;
            let parameters = self.known.parameters_of(&self.program.0[site[0]], &[])?;
            let name = match &site[..] {
                [holder @ .., place] if holder.len() > 1 => self.program.get(holder).key(*place)?,
                _ => &parameters.get(site[1])?.name,
            };
            (name.len() > 2 && !name.starts_with("opt")).then(|| format!("a negative {name}"))
        })
    }

    /// The fields of its records that the package reads, and that the first test has not the same.
    fn options(&self) -> Vec<String> {
        let fields = |program: &Program| {
            let given = program.0.iter().flat_map(|step| &step.arguments);
            Vec::from_iter(given.flat_map(|one| match one {
                Value::Object(fields) => fields.clone(),
                _ => Vec::new(),
            }))
        };
        let usual = self.contrast.first.as_ref().map(fields).unwrap_or_default();
        // What an example gives an earlier call is not known to matter.
        let mut steps = self.program.clone();
        let last = steps.0.len() - 1;
        for step in &mut steps.0[..last] {
            step.arguments.retain(|one| !self.known.evidence.shows(one));
        }
        let mut own = fields(&steps);
        own.retain(|field| self.known.evidence.is_field(&field.0) && !usual.contains(field));
        // Beside a setting, a long text is only what it is applied to.
        let is_data =
            |value: &Value| value.as_text().is_some_and(|text| text.len() > LONGEST_SETTING);
        if !own.iter().all(|(_, value)| is_data(value)) {
            own.retain(|(_, value)| !is_data(value));
        }
        let said = own.iter().map(|(key, value)| match self.input(value) {
            text if text.len() < BRIEF * 2 / 3 && text != "true" && !text.starts_with("a ") => {
                format!("{key}: {text}")
            }
            _ => format!("the {key} option"),
        });
        said.filter(|_| own.len() <= MOST_OPTIONS).collect()
    }

    /// The earlier call whose text has got into the result.
    fn source(&self, result: &str) -> Option<&str> {
        let step = self.known.effect(self.program)?;
        let text = self.program.0[step].arguments.first()?.as_text()?.trim();
        (text.len() > 2 && result.contains(text)).then(|| self.name(step))
    }

    /// If not, its records are only what it works on.
    fn may_have_options(&self) -> bool {
        let is_data = |one: &Parameter| {
            one.declared
                && !one.optional
                && !["opt", "conf", "sett"].iter().any(|start| one.name.starts_with(start))
        };
        let given = |step: &Step| {
            let parameters = self.known.parameters_of(step, &[]).unwrap_or_default();
            !parameters.iter().take(step.arguments.len()).all(is_data)
        };
        self.program.0.iter().any(given)
    }

    pub fn summary(&self) -> Option<String> {
        let (last, own) = (self.program.last(), self.name(self.program.0.len() - 1));
        let subject = &self.known.targets[self.contrast.function];
        let got = if let Seen::Text(text) = &self.seen.value { Some(&**text) } else { None };
        let given = last.arguments.first().and_then(Value::as_text).map(|text| &**text);
        let edit = match &self.seen.changes[..] {
            [(0, before, after)] if got.is_none() => before.printed().zip(after.printed()),
            _ => given.zip(got),
        };
        let (options, quirk) = (list(&self.options()), self.quirk());
        let with = |deed: String| match (&*options, &quirk) {
            ("", None) => deed,
            ("", Some(quirk)) => format!("{deed} ({quirk})"),
            _ => format!("{deed} with {options}"),
        };
        if let Some(change) = edit.and_then(|(before, after)| change(before, after, quoted)) {
            return Some(with(change));
        } else if let Some(step) =
            got.and_then(|got| self.source(got)).filter(|_| options.is_empty())
        {
            return Some(with(format!("{own}() shows the text that {step}() was given")));
        }
        let is_special = !options.is_empty() || quirk.is_some();
        let doc = subject.function.doc.as_deref();
        let is_about_result =
            self.contrast.step.is_some() || self.known.effect(self.program).is_none();
        match doc.and_then(|doc| promise(subject.name(), doc)).filter(|_| is_about_result) {
            Some(deed) if is_special || self.contrast.first.is_none() => Some(with(deed)),
            _ if !options.is_empty() && !self.seen.value.is_blank() && self.may_have_options() => {
                Some(format!("applies {options}"))
            }
            _ => {
                let (deed, inputs) = (verb(own)?, self.inputs());
                let is_told =
                    !inputs.is_empty() && !inputs.contains('…') && self.program.0.len() < 3;
                match quirk {
                    Some(quirk) if !is_told => Some(format!("{deed} its input ({quirk})")),
                    Some(quirk) => Some(format!("{deed} {inputs} ({quirk})")),
                    None => is_told.then(|| format!("{deed} {inputs}")),
                }
            }
        }
    }
}
