//! Says a value in a few words, for a title.

use super::cost::is_blank;
use super::kinds::{Form, Style};
use super::literal::Context;
use super::scalars::usual_range;
use super::supply::Supply;
use super::value::{Body, Shape, Value};
use crate::domain::text::count;
use crate::probe::title::{a, list};

/// The most that a value takes of a title.
const LONGEST: usize = 40;

/// With each of its strings in single quotes, unless the string has one itself.
pub fn requoted(literal: &str) -> String {
    let Some(start) = literal.find(['"', '`']) else { return literal.to_owned() };
    let (mark, after) = literal[start..].split_at(1);
    let Some((inside, rest)) = after.split_once(mark) else { return literal.to_owned() };
    let mark = if inside.contains('\'') { mark } else { "'" };
    format!("{}{mark}{inside}{mark}{}", &literal[..start], requoted(rest))
}

fn unconverted(literal: &str) -> &str {
    literal.strip_prefix("[]byte(").and_then(|rest| rest.strip_suffix(')')).unwrap_or(literal)
}

fn fitting(text: String) -> Option<String> {
    Some(text).filter(|text| text.chars().count() <= LONGEST + 12)
}

/// As a title has it, if it is short enough.
pub fn short(literal: &str) -> Option<String> {
    let literal = unconverted(literal);
    let text = match literal.split_once('{') {
        Some((kind, items)) if kind.starts_with("[]") && !kind.contains("interface") => {
            format!("[{}]", items.strip_suffix('}').unwrap_or(items))
        }
        Some((kind, entries)) if kind.starts_with("map[") && !kind.contains("interface") => {
            format!("{{{entries}")
        }
        _ => literal.to_owned(),
    };
    Some(requoted(&text).replace("\\x1b", "ESC"))
        .filter(|text| text.chars().count() <= LONGEST && text.matches("\\x").count() < 2)
}

impl Supply<'_> {
    /// Of what a constructor is given.
    pub fn goes_without_saying(&self, part: &Value) -> bool {
        let held = if part.shape == Shape::Boxed { &part.parts[0] } else { part };
        part.is_empty_list()
            || part.shape == Shape::Callback(Body::Less)
            || part.is_zero() && self.kind(part).is_duration()
            || self.fake(held).is_some()
            || held.callee().is_some_and(|one| self.callee(one).manner == "$0")
            || held.callee().is_some_and(|one| self.callee(one).is_prop)
    }

    /// Such as "Size 2", or "Page.Size 2" for a struct with one field set.
    fn setting(&self, name: &str, value: &Value) -> String {
        let record = if value.shape == Shape::Pointer { &value.parts[0] } else { value };
        match Vec::from_iter(self.set_fields(record).filter(|_| record.shape == Shape::Record))[..]
        {
            [(field, part)] => self.setting(&format!("{name}.{}", field.name), part),
            _ => format!("{name} {}", self.describe(value)),
        }
    }

    /// Such as "Push(1) and Pop()".
    pub fn steps(&self, steps: &[&Value]) -> String {
        let names = steps.iter().filter_map(|step| {
            let request = step.parts.iter().find_map(|part| self.request_in_words(part));
            let route = request.and_then(|words| Some(words.split(" with ").next()?.to_owned()));
            route.or(Some(self.callee(step.callee()?).code.clone()))
        });
        let mut names = Vec::from_iter(names);
        names.dedup();
        fitting(list(&Vec::from_iter(steps.iter().map(|step| self.invocation(step)))))
            .unwrap_or_else(|| list(&names))
    }

    pub fn noun(&self, number: usize) -> String {
        let kind = &self.kinds()[self.base(number)];
        let name = match kind.form {
            _ if !kind.label.is_empty() => &kind.label,
            Form::Slice if self.is_text(kind) => return "bytes".to_owned(),
            Form::Slice => "slice",
            Form::Array => "array",
            Form::Map => "map",
            Form::Func => "function",
            Form::Chan => "channel",
            Form::Struct => "struct",
            Form::Interface => "value",
            _ => &kind.name,
        };
        a(name)
    }

    /// Such as "Set('a', 1)", with no receiver.
    fn invocation(&self, call: &Value) -> String {
        let callee = self.callee(call.callee().unwrap_or(0));
        if callee.is_pause() {
            let wait = self.describe(&call.parts[0]).to_lowercase();
            return match wait.split_once(" * time.") {
                Some((number, unit)) => format!("{number} {unit}s"),
                None => wait.replace("time.", "1 "),
            };
        } else if let Some(request) = call.parts.iter().find_map(|part| self.request_in_words(part))
        {
            return request;
        }
        let has_receiver = callee.style == Style::Method && !matches!(call.shape, Shape::Step(_));
        let given = match call.parts[usize::from(has_receiver)..].split_last() {
            Some((last, others))
                if callee.variadic && matches!(last.shape, Shape::List | Shape::Zero) =>
            {
                Vec::from_iter(others.iter().chain(&last.parts))
            }
            _ => Vec::from_iter(&call.parts[usize::from(has_receiver)..]),
        };
        let given = given
            .into_iter()
            .filter(|part| self.fake(part.parts.first().unwrap_or(part)).is_none());
        let given = Vec::from_iter(given.map(|part| self.describe(part)));
        format!("{}({})", callee.name(), given.join(", "))
    }

    pub fn describe(&self, value: &Value) -> String {
        let (kind, noun) = (self.kind(value), self.noun(value.kind));
        let thing = noun.split_once(' ').map_or(noun.as_str(), |(_, thing)| thing);
        let parts = || Vec::from_iter(value.parts.iter().map(|part| self.describe(part)));
        let text = match &value.shape {
            _ if let Some(request) = self.request_in_words(value) => Some(request),
            Shape::Zero if kind.can_be_nil() => Some("nil".to_owned()),
            Shape::Zero | Shape::Record if value.is_zero() => Some(format!("a zero {thing}")),
            Shape::Text(text) if text.is_empty() && kind.form == Form::String => {
                Some("an empty string".to_owned())
            }
            Shape::Text(text) => {
                let literal = Some(self.scalar(value, Context::Typed))
                    .filter(|literal| !literal.contains("0x"));
                let amount = count(text.len(), "byte");
                let long = match kind.form {
                    Form::String => format!("a string of {amount}"),
                    Form::Array => noun.clone(),
                    _ => amount,
                };
                literal
                    .and_then(|literal| {
                        short(&literal).or(fitting(requoted(unconverted(&literal))))
                    })
                    .or(Some(long))
            }
            Shape::List | Shape::Map | Shape::Channel { .. } if value.parts.is_empty() => {
                Some(format!("an empty {thing}"))
            }
            Shape::List => fitting(format!("[{}]", parts().join(", ")))
                .or(parts().pop().filter(|_| value.parts.len() == 1))
                .or(Some(count(value.parts.len(), "item"))),
            Shape::Map => {
                let entries = value
                    .entries()
                    .into_iter()
                    .map(|entry| entry.each_ref().map(|one| self.describe(one)).join(": "));
                let keys = value.entries().into_iter().map(|[key, _]| self.describe(key) + ": …");
                fitting(format!("{{{}}}", Vec::from_iter(entries).join(", ")))
                    .or(fitting(format!("{{{}}}", Vec::from_iter(keys).join(", "))))
            }
            Shape::Channel { .. } => fitting(format!("a channel of {}", parts().join(", "))),
            Shape::Record => {
                let fields =
                    self.set_fields(value).map(|(field, part)| self.setting(&field.name, part));
                let names = self.set_fields(value).map(|(field, _)| field.name.clone());
                let fields = Vec::from_iter(fields);
                fitting(list(&fields))
                    .or(fields.first().cloned().filter(|_| fields.len() == 1))
                    .or(Some(list(&Vec::from_iter(names.take(4)))))
                    .map(|fields| format!("{noun} with {fields}"))
            }
            Shape::Pointer if self.kind(&value.parts[0]).is_basic() => {
                Some(format!("a pointer to {}", parts()[0]))
            }
            Shape::Pointer => parts().pop(),
            Shape::Boxed => match &value.parts[0] {
                inner if self.kind(inner).is_basic() && inner.is_literal() => {
                    short(&self.scalar(inner, Context::Untyped))
                }
                inner if inner.shape == Shape::Zero && self.kind(inner).can_be_nil() => {
                    Some(format!("a nil {}", self.kind(inner).name))
                }
                inner
                    if self.kind(inner).label.is_empty()
                        && inner.parts.is_empty()
                        && !self.is_text(self.kind(inner))
                        && ![Form::Pointer, Form::Struct].contains(&self.kind(inner).form) =>
                {
                    Some(format!("an empty {}", self.kind(inner).name))
                }
                _ => None,
            }
            .or_else(|| parts().pop()),
            &Shape::Call(number) => match (self.callee(number), &parts()[..]) {
                (callee, all) if !callee.manner.is_empty() => {
                    let fill = |text: String, (place, part): (usize, &String)| {
                        let width = if usual_range(&callee.names[place]).is_some() { 2 } else { 0 };
                        text.replace(&format!("${place}"), &format!("{part:0>width$}"))
                    };
                    Some(all.iter().enumerate().fold(callee.manner.clone(), fill))
                }
                (callee, _) if callee.is_named_value() => Some(callee.code.clone()),
                (callee, [only]) if callee.style == Style::Expression => Some(only.clone()),
                (callee, _)
                    if callee.code.starts_with("New")
                        && callee.style == Style::Function
                        && value.parts.iter().all(|part| self.goes_without_saying(part))
                        && self.makers[value.kind]
                            .iter()
                            .filter(|&&one| self.callee(one).parameters.is_empty())
                            .count()
                            < 2 =>
                {
                    Some(format!("a new {thing}"))
                }
                (callee, _) if callee.style == Style::Expression => None,
                (callee, [receiver, ..])
                    if callee.style == Style::Method && !receiver.contains(' ') =>
                {
                    fitting(format!("{receiver}.{}", self.invocation(value)))
                }
                (callee, _) if callee.code.starts_with("New") => {
                    let settings = Vec::from_iter(self.settings(value).into_iter().take(3));
                    let is_plain = value.all().iter().all(|one| one.shape != Shape::Record);
                    match fitting(self.invocation(value)) {
                        _ if !is_plain && !settings.is_empty() => {
                            Some(format!("{noun} with {}", list(&settings)))
                        }
                        call => call.or(Some(format!("a new {thing}"))),
                    }
                }
                (callee, _) => {
                    fitting(self.invocation(value)).or(Some(format!("{noun} from {}", callee.code)))
                }
            },
            Shape::Used => {
                let (made, steps) = value.history();
                let steps = self.steps(&steps);
                let is_plain = made.size() < 2 || made.is_zero() || is_blank(made);
                Some(format!(
                    "{} after {steps}",
                    if is_plain { noun.clone() } else { self.describe(made) }
                ))
            }
            &Shape::Path { is_folder } => Some(match (is_folder, parts().pop()) {
                (true, None) => "a directory".to_owned(),
                (true, Some(content)) => format!("a directory with a file of {content}"),
                (false, None) => "a path that does not exist".to_owned(),
                (false, Some(content)) => format!("a file of {content}"),
            }),
            Shape::Callback(Body::Fixed) if !value.parts.is_empty() => {
                let has_failed = value
                    .parts
                    .last()
                    .is_some_and(|one| self.kind(one).name == "error" && !one.is_zero());
                let result =
                    if has_failed { "fails".to_owned() } else { format!("returns {}", parts()[0]) };
                fitting(format!("{noun} that {result}"))
            }
            Shape::Callback(_) | Shape::Step(_) => None,
            Shape::Float(bits) if !f64::from_bits(*bits).is_finite() => {
                Some(f64::from_bits(*bits).to_string().replace("inf", "Inf"))
            }
            _ => short(&self.scalar(value, Context::Typed)),
        };
        text.unwrap_or(noun)
    }
}
