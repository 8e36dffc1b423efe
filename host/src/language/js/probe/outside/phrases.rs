//! Says in words what a test has the outside do, and what comes of that.

use super::fact::{Asked, Query};
use super::requests::{self, BODY, HEADERS, PARAMETERS, QUERY, UNKNOWN_ID};
use super::{Act, CHILDREN, Fact, Sight, react, time};
use crate::domain::text::count;
use crate::language::js::probe::code::Names;
use crate::language::js::probe::program::Step;
use crate::language::js::probe::seen::Seen;
use crate::language::js::probe::title::Speaker;
use crate::language::js::probe::value::Value;
use crate::language::js::probe::wording::{BRIEF, exactly, result};

/// Of the steps and the answers that lead to a result, a title names so many.
pub const MOST_CAUSES: usize = 2;

pub fn times(number: usize) -> String {
    ["never", "once", "twice"].get(number).map_or(count(number, "time"), |one| one.to_string())
}

/// The first text in a body that may say what went wrong.
fn message(seen: &Seen) -> Option<&Seen> {
    match seen {
        Seen::Text(_) => Some(seen),
        Seen::Record(fields, _) => {
            let mut told =
                fields.iter().filter(|(key, _)| ["message", "error", "msg"].contains(&&**key));
            told.find_map(|(_, one)| message(one))
        }
        _ => None,
    }
}

impl Value {
    pub fn moment_in_words(ahead: i64) -> String {
        match ahead {
            0 => "now".to_owned(),
            ..0 => format!("{} ago", time::in_words(-ahead)),
            _ => format!("{} from now", time::in_words(ahead)),
        }
    }
}

impl Speaker<'_> {
    /// A step that is an act, as in "after …".
    pub fn act(&self, step: &Step) -> String {
        let Some((act, key)) = step.outside() else { return String::new() };
        let given = Vec::from_iter(step.arguments.iter().map(|one| self.input(one))).join(", ");
        match (act, react::event(key)) {
            (Act::Wait, _) => time::in_words(step.arguments[0].as_number().unwrap_or(0.0) as i64),
            (Act::Request, _) => key.to_string(),
            (Act::Invoke, _) => match self.part_name(key) {
                Some(name) => format!("{name}({given})"),
                None if given.is_empty() => "a call".into(),
                None => format!("a call with {given}"),
            },
            (Act::Rerender, _) => {
                let site = self.program.origin(key).unwrap_or_default();
                format!("{} changes to {given}", self.known.name_at(self.program, &site))
            }
            (Act::Unmount, _) => "unmounting".into(),
            (Act::Notify, _) => format!("its {key} reports {given}"),
            (_, Some((event, _, target))) => match (&*event, target.in_words()) {
                ("click", target) => format!("a click on {target}"),
                (_, place) if event.starts_with("key") => {
                    match (&*event, given.trim_matches('"')) {
                        ("keyDown", key) => format!("pressing {key} on {place}"),
                        ("keyUp", key) => format!("releasing {key}"),
                        (_, key) => format!("{event} of {key}"),
                    }
                }
                (_, target) if !given.is_empty() => format!("typing {given} into {target}"),
                (_, target) => format!("{event} on {target}"),
            },
            _ => String::new(),
        }
    }

    fn part_name<'a>(&'a self, keys: &'a str) -> Option<&'a str> {
        self.known.targets[self.program.0[self.program.rendering()?].target()?].part_name(keys)
    }

    fn answer(&self, answer: &Value) -> Option<String> {
        Some(match answer {
            _ if answer.is_error() => "fails".into(),
            Value::Reply { status: 200, body } if **body != Value::Null => {
                format!("answers {}", self.input(body))
            }
            Value::Reply { status, .. } => format!("answers {status}"),
            Value::Null | Value::Undefined => "gives nothing".into(),
            Value::Object(fields) if fields.iter().any(|(_, one)| one.is_stub()) => {
                let data = fields.iter().filter(|(_, one)| !one.is_stub()).cloned();
                format!(
                    "gives {}",
                    self.input(
                        &Some(Value::Object(data.collect()))
                            .filter(|one| !one.parts().is_empty())?
                    )
                )
            }
            _ => format!("gives {}", self.input(answer)),
        })
    }

    /// What the outside says, as in "when …". What goes wrong comes first.
    pub(super) fn conditions(&self, sight: &Sight) -> Vec<String> {
        let (program, mut all) = (self.program, Vec::new());
        for (number, site) in program.stubs().iter().enumerate() {
            let answers = program.get(site).parts();
            let used = &answers[..answers.len().min(sight.calls(number))];
            let name = self.known.name_at(program, site);
            let is_told = |one: &&Value| {
                one.is_error()
                    || matches!(one, Value::Reply { .. })
                    || program.0[site[0]].is_scene() && **one != Value::Undefined
                    || !self.known.is_effect(program, site)
            };
            let said = match used {
                [first, .., last] if first != last => {
                    let repeats = used.iter().take_while(|one| one == &first).count();
                    self.answer(first).map(|one| format!("{one} {}", times(repeats)))
                }
                [.., last] if is_told(last) => self.answer(last),
                _ => None,
            };
            all.extend(said.map(|said| format!("{name} {said}")));
        }
        all.sort_by_key(|one| !one.contains(" fails"));
        all.extend(program.0.iter().filter_map(|step| {
            match (step.outside()?, step.arguments.first()) {
                ((Act::Variable, name), Some(Value::Undefined)) => {
                    Some(format!("{name} is not set"))
                }
                ((Act::Variable, name), Some(value)) => {
                    Some(format!("{name} is {}", self.input(value)))
                }
                ((Act::File, name), Some(value)) => {
                    Some(format!("{} holds {}", name.rsplit('/').next()?, self.input(value)))
                }
                ((Act::Stored, entry), Some(Value::Text(text)))
                    if text.starts_with(['{', '['])
                        && serde_json::from_str::<serde_json::Value>(text).is_err() =>
                {
                    Some(format!("{} has broken JSON", entry.split(' ').next()?))
                }
                ((Act::Stored, entry), Some(value)) => {
                    Some(format!("{} has {}", entry.split(' ').next()?, self.input(value)))
                }
                _ => None,
            }
        }));
        all
    }

    pub(super) fn response(&self, sight: &Sight, status: u16) -> String {
        let body = sight.get(&Fact::Json).or(sight.get(&Fact::Text));
        let told = match (&body, sight.get(&Fact::Header("location".into()))) {
            (_, Some(place)) if status / 100 == 3 => {
                return format!("redirects to {}", result(&place, self.room));
            }
            (Some(body), _) if status >= 400 => {
                message(body).and_then(|one| exactly(one, self.room))
            }
            (Some(body), _) => {
                exactly(body, BRIEF).or(message(body).and_then(|one| exactly(one, self.room)))
            }
            _ => None,
        };
        format!(
            "responds with {status}{}",
            told.map(|one| format!(" and {one}")).unwrap_or_default()
        )
    }

    /// What sets a request apart, as in "for …".
    pub(super) fn request(&self) -> Vec<String> {
        let last = self.program.last();
        let fields = |place: usize| {
            if let Some(Value::Object(all)) = last.arguments.get(place) { &all[..] } else { &[] }
        };
        let each =
            [PARAMETERS, QUERY, HEADERS].into_iter().flat_map(fields).map(
                |(key, value)| match value {
                    Value::Var(_) => "what has been created".to_owned(),
                    _ if value.as_number() == Some(UNKNOWN_ID) => format!("an unknown {key}"),
                    _ => format!("{key} {}", self.input(value)),
                },
            );
        let body = last.arguments.get(BODY).map(|body| match fields(BODY) {
            [] if body.kind() == "object" => "an empty body".to_owned(),
            _ => self.input(body),
        });
        // A route that was guessed has no group of its own.
        let route = last
            .outside()
            .filter(|_| last.target().is_none() && last.uses().count() == 1)
            .map(|(_, route)| {
                let names = Names { results: &self.steps, done: "" };
                format!(
                    "{} {}",
                    route.split(' ').next().unwrap_or(""),
                    requests::url(last, &names).trim_matches('\'')
                )
            });
        match route {
            Some(route) => [route]
                .into_iter()
                .chain(fields(HEADERS).iter().map(|one| format!("a {} header", one.0)))
                .chain(body)
                .collect(),
            None => each.chain(body).collect(),
        }
    }

    pub(super) fn fact(&self, fact: &Fact, seen: &Seen, is_first: bool) -> String {
        let value = result(seen, self.room.min(2 * BRIEF));
        let name = if let Fact::Current(Some(keys)) = fact { self.part_name(keys) } else { None };
        match (fact, is_first) {
            (_, true) if let Some(name) = name => format!("starts with {name} {value}"),
            (_, false) if let Some(name) = name => format!("has {name} {value}"),
            (Fact::Current(_), true) => format!("starts with {value}"),
            (Fact::Current(_) | Fact::Gives, _) => format!("gives {value}"),
            (Fact::Stored(_), _) if value == "null" => "leaves nothing in storage".into(),
            (Fact::Stored(_), _) => format!("stores {value}"),
            (Fact::Title, _) => format!("sets the title to {value}"),
            (Fact::Style(name), _) => format!("leaves the page's {name} at {value}"),
            (Fact::Count(query), _) if value == "0" => {
                format!("does not show {}", query.in_words())
            }
            (Fact::Count(Query::Text(text)), true) if self.is_child(text) => {
                "renders its children".into()
            }
            (Fact::Count(query), _) if value == "1" => format!("shows {}", query.in_words()),
            (Fact::Count(query), _) => format!("shows {} {value} times", query.in_words()),
            (Fact::Hidden(query), _) => {
                format!(
                    "{} {}",
                    if value == "true" { "hides" } else { "reveals" },
                    query.in_words()
                )
            }
            (Fact::Property(query, name) | Fact::Attribute(query, name), _)
                if let Ok(is_on) = value.trim_matches('"').parse::<bool>()
                    && name != "value" =>
            {
                let (not, state) =
                    (if is_on { "" } else { "not " }, name.trim_start_matches("aria-"));
                format!("marks {} as {not}{state}", query.in_words())
            }
            (Fact::Attribute(query, name), _) if value == "null" => {
                format!("gives {} no {name}", query.in_words())
            }
            (Fact::Property(query, name) | Fact::Attribute(query, name), _) => {
                format!("gives {} the {name} {value}", query.in_words())
            }
            _ => format!("gives {value}"),
        }
    }

    /// Whether it is all that the component is given to show.
    fn is_child(&self, text: &str) -> bool {
        let props = self.program.last().arguments.first();
        props.is_some_and(|props| match props.children() {
            [Value::Element { props, .. }] => props.children() == [Value::text(text)],
            all => all == [Value::text(text)],
        })
    }

    /// Those that a step's elements are given, but for their children. What may be left out comes first.
    pub(super) fn props(&self, step: usize) -> Vec<String> {
        let (program, mut all) = (self.program, Vec::new());
        for (site, value) in program.sites().into_iter().filter(|(site, _)| site[0] == step) {
            let holder = (site.len() > 2).then(|| program.get(&site[..site.len() - 1]));
            let owner = match holder {
                _ if value.is_broken() => {
                    all.push((false, self.input(value)));
                    continue;
                }
                None => String::new(),
                Some(Value::Element { .. }) if site.len() == 3 && program.0[step].is_scene() => {
                    String::new()
                }
                Some(Value::Element { tag, .. }) => format!(" on {tag}"),
                Some(_) => continue,
            };
            let ty = self.known.type_at(program, &site);
            for (place, (key, one)) in value.fields().iter().enumerate() {
                let said = match one {
                    _ if &**key == CHILDREN
                        || key.starts_with("on") && one.kind() == "function" =>
                    {
                        continue;
                    }
                    Value::Bool(true) => key.to_string(),
                    _ if one.kind() == "function" => key.to_string(),
                    _ => format!("{key} {}", self.input(one)),
                };
                let less = Value::Object(
                    [&value.fields()[..place], &value.fields()[place + 1..]].concat(),
                );
                let is_needed = ty.as_ref().is_some_and(|ty| !self.known.types.allows(ty, &less));
                all.push((is_needed, said + &owner));
            }
        }
        all.sort_by_key(|(is_needed, _)| *is_needed);
        all.dedup();
        all.into_iter().take(MOST_CAUSES + 1).map(|(_, said)| said).collect()
    }

    pub(super) fn calls(&self, stub: usize, Asked(number, calls): &Asked) -> String {
        let name = self.known.name_at(self.program, &self.program.stubs()[stub]);
        let first = calls.iter().flatten().flatten().find(|one| one.tells());
        match first.filter(|_| *number == 1) {
            _ if *number == 0 => format!("does not call {name}"),
            Some(given) => format!("calls {name} with {}", result(given, self.room)),
            None if *number == 1 => format!("calls {name}"),
            None => format!("calls {name} {}", times(*number)),
        }
    }
}
