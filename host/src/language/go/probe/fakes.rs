//! The types that tests declare in order to stand in for the outside.

use fastrand::Rng;
use heck::ToUpperCamelCase;
use serde::Deserialize;

use super::supply::{Site, Supply};
use super::value::{Shape, Value};
use crate::language::private::keys::pattern;
use crate::probe::title::list;

#[derive(Deserialize)]
pub struct Fake {
    /// Empty for one that the package's own tests declare.
    source: String,
    /// The source file whose tests have it under its plain name.
    home: String,
    /// Whether the package has a real one too, or its tests a fake of their own.
    pub is_spare: bool,
}

impl<'a> Supply<'a> {
    /// Of a fake, or a pointer to one.
    pub fn fake(&self, value: &Value) -> Option<&'a Fake> {
        self.kinds()[self.base(value.kind)].fake.as_ref()
    }

    /// One that answers the methods which the function calls, and seldom fails.
    pub fn answers(&self, number: usize, site: Site<'a>, random: &mut Rng) -> Value {
        let (fields, mut record) =
            (&self.kinds()[number].fields, Value::leaf(number, Shape::Record));
        for (place, field) in fields.iter().enumerate() {
            let odds = if self.kinds()[field.kind].name == "error" { 1 } else { 7 };
            record.parts.push(match random.usize(..8.max(2 * fields.len())) < odds {
                true => self.draw(field.kind, self.inside(&record, place, site), random),
                false => self.zero(field.kind),
            });
        }
        record
    }

    /// A test with the fakes that it names. No two files of a package may declare the same one.
    pub fn with_fakes(&self, mut test: String, function: usize) -> String {
        let file = &self.package.analysis.functions[function].file;
        for kind in self.kinds() {
            let Some(fake) = kind
                .fake
                .as_ref()
                .filter(|one| !one.source.is_empty() && test.contains(&kind.label))
            else {
                continue;
            };
            test = format!("{test}\n{}", fake.source);
            if fake.home != *file {
                let own = file.trim_end_matches(".go").to_upper_camel_case();
                let name = pattern(&format!(r"\b{}\b", kind.label));
                test = name.replace_all(&test, format!("{}For{own}", kind.label)).into_owned();
            }
        }
        test
    }

    /// What the fakes in a call answer, as in "when …". What goes wrong comes first.
    pub fn conditions(&self, call: &Value) -> Option<String> {
        let fakes = call.all().into_iter().filter(|one| self.kind(one).fake.is_some());
        let each = fakes.flat_map(|fake| {
            let is_transport = self.is_transport(fake);
            self.set_fields(fake).filter_map(move |(field, part)| {
                let method = field.name.trim_end_matches(char::is_numeric);
                let named =
                    |end| method.strip_suffix(end).map(|start: &str| start.to_upper_camel_case());
                match (is_transport, &*field.name) {
                    (true, "err") => Some("the request fails".to_owned()),
                    (true, "status") if part.shape == Shape::Int(200) => None,
                    (true, _) => Some(format!("the server answers {}", self.describe(part))),
                    _ if let Some(name) = named("Err")
                        .or((self.kind(part).name == "error")
                            .then(|| self.kind(fake).label.clone())) =>
                    {
                        Some(match part.callee().map(|one| self.callee(one)) {
                            Some(known) if known.is_named_value() => {
                                format!("{name} fails with {}", known.code)
                            }
                            _ => format!("{name} fails"),
                        })
                    }
                    _ if let Some(name) = named("Result") => {
                        Some(format!("{name} gives {}", self.describe(part)))
                    }
                    (_, name) => Some(format!("{name} is {}", self.describe(part)))
                        .filter(|_| !name.ends_with("OK")),
                }
            })
        });
        let mut all = Vec::from_iter(each);
        all.sort_by_key(|one| !one.contains(" fails"));
        all.truncate(if all.first()?.contains(" fails") { 1 } else { 2 });
        Some(list(&all))
    }
}
