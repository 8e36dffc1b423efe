//! Names a test for its case and its result.

use super::check::{Check, How, PRIMARY};
use super::kinds::{Form, Style};
use super::layout::Plan;
use super::literal::Context;
use super::supply::Supply;
use super::value::{Shape, Value};
use crate::domain::text::{clip, count};
use crate::probe::title::{a, list, verb};

/// The most that a value takes of a title.
const LONGEST: usize = 40;

/// With each of its strings in single quotes, unless the string has one itself.
fn requoted(literal: &str) -> String {
    let Some(start) = literal.find(['"', '`']) else { return literal.to_owned() };
    let (mark, after) = literal[start..].split_at(1);
    let Some((inside, rest)) = after.split_once(mark) else { return literal.to_owned() };
    let mark = if inside.contains('\'') { mark } else { "'" };
    format!("{}{mark}{inside}{mark}{}", &literal[..start], requoted(rest))
}

/// As a title has it, if it is short enough.
fn short(literal: &str) -> Option<String> {
    let literal =
        literal.strip_prefix("[]byte(").map_or(literal, |rest| rest.trim_end_matches(')'));
    let text = match literal.split_once('{') {
        Some((kind, items)) if kind.starts_with("[]") && !kind.contains("interface") => {
            format!("[{}]", items.strip_suffix('}').unwrap_or(items))
        }
        Some((kind, entries)) if kind.starts_with("map[") && !kind.contains("interface") => {
            format!("{{{entries}")
        }
        _ => literal.to_owned(),
    };
    Some(requoted(&text)).filter(|text| text.chars().count() <= LONGEST && !text.contains('\\'))
}

impl Supply<'_> {
    /// Unless `is_own`, the test stands among those of the method that changed the receiver.
    pub fn title(&self, plan: &Plan, is_own: bool) -> String {
        let name = &self.callee(plan.call.callee().unwrap_or(0)).code;
        let (case, outcome) = (self.case(plan.call), self.outcome(plan));
        let is_vague = ["returns a ", "returns an ", "returns bytes", "changes ", "succeeds"]
            .iter()
            .any(|start| outcome.starts_with(start));
        let title = match (verb(name).filter(|_| is_vague && is_own), case.strip_prefix("for ")) {
            (Some(verb), Some(input)) => format!("{verb} {input}"),
            _ => format!("{outcome} {case}").trim_end().to_owned(),
        };
        if is_own { title } else { format!("{name} {title}") }
    }

    /// Such as "for 1 and 2".
    pub fn case(&self, call: &Value) -> String {
        let callee = self.callee(call.callee().unwrap_or(0));
        let mut all = Vec::from_iter(call.parts.iter().map(|part| self.describe(part)));
        if self.lacks_rest(call) {
            all.pop();
        }
        let receiver = (callee.style == Style::Method && all.len() > 1).then(|| all.remove(0));
        all.truncate(4);
        // What a constructor makes of nothing goes without saying.
        let is_new = |made: &Value| {
            made.callee().is_some()
                && made.parts.iter().all(Value::is_empty_list)
                && self.makers[made.kind].len() < 3
        };
        match receiver {
            _ if all.is_empty() => String::new(),
            Some(receiver) if !is_new(&call.parts[0]) => {
                format!("for {} on {receiver}", list(&all))
            }
            _ => format!("for {}", list(&all)),
        }
    }

    fn outcome(&self, plan: &Plan) -> String {
        let mut all = plan.checks.iter().filter(|check| check.how != How::Ok);
        let Some(first) = all.next() else { return "succeeds".to_owned() };
        let worth = |check: &Check| {
            let is_whole = check.rank == PRIMARY;
            (check.rank, is_whole || !check.is_dull(), is_whole || check.kind != "bool")
        };
        let alike = all.filter(|check| check.of == first.of);
        let check =
            alike.fold(first, |best, one| if worth(one) > worth(best) { one } else { best });
        let value = |check: &Check| match check.how {
            How::Nil => Some("nil".to_owned()),
            How::Nan => Some("NaN".to_owned()),
            How::Near => check
                .want
                .parse::<f64>()
                .ok()
                .and_then(|x| format!("{x:.3e}").parse::<f64>().ok())
                .and_then(|x| short(&format!("about {x}"))),
            _ if check.is_opening() => {
                short(&check.want).map(|text| format!("a text that starts {text}"))
            }
            _ => short(&check.want).filter(|text| !text.is_empty()),
        };
        let member = check
            .path
            .strip_prefix("$.")
            .filter(|member| !member.starts_with("String()") && !member.starts_with("UTC()"));
        let member = member
            .map(|member| member.trim_end_matches(['(', '#', ')']))
            .or(check.path.starts_with("len(").then_some("length"));
        let callee = self.callee(plan.call.callee().unwrap_or(0));
        let place: usize = check.of[1..].parse().unwrap_or(0);
        match (check.of.split_at(1), check.how, member, value(check)) {
            (("p", _), ..) => "panics".to_owned(),
            (_, How::Is, ..) => format!("fails with {}", check.want),
            (_, How::Message, ..) => {
                let message = check
                    .want
                    .trim_matches(['"', '`'])
                    .rsplit(": ")
                    .find(|part| part.contains(' '));
                let message = message.filter(|part| !part.contains('\\'));
                message.map_or("fails".to_owned(), |part| {
                    format!("fails with '{}'", clip(part, 2 * LONGEST).replace('…', "..."))
                })
            }
            (_, How::Fails, ..) => "fails".to_owned(),
            (.., value) if !check.before.is_empty() => match (check.variable(), value) {
                ("found", _) => "leaves no such entry".to_owned(),
                ("stored", value) => format!("stores {}", value.as_deref().unwrap_or("it")),
                (_, value) => format!("writes {}", value.as_deref().unwrap_or("the file")),
            },
            (("r", _), _, Some(member), Some(value)) => format!("gives {member} {value}"),
            (("r", _), _, None, Some(_)) => {
                let wholes = plan.checks.iter().filter(|one| {
                    one.of.starts_with('r') && one.path == check.path && one.how != How::Ok
                });
                format!("returns {}", Vec::from_iter(wholes.filter_map(value)).join(", "))
            }
            (("r", _), ..) => format!("returns {}", self.noun(callee.results[place])),
            (("c", _), _, _, value) => match value.as_deref() {
                Some("nil" | "0") if member.is_none() => "does not call back".to_owned(),
                Some(times) if check.path == "$" && check.kind == "int" => {
                    format!("calls back {}", count(times.parse().unwrap_or(0), "time"))
                }
                Some(value) if member.is_none() => format!("calls back with {value}"),
                _ => "calls back".to_owned(),
            },
            (("g", name), _, _, value) => {
                value.map_or(format!("sets {name}"), |value| format!("sets {name} to {value}"))
            }
            (_, _, Some(member), Some(value)) => format!("leaves {member} {value}"),
            (_, _, _, value) => {
                let name = match callee.style {
                    Style::Method if place == 0 => "the receiver",
                    _ => callee
                        .names
                        .get(place)
                        .filter(|name| !name.is_empty())
                        .map_or("its argument", String::as_str),
                };
                value.map_or(format!("changes {name}"), |value| format!("leaves {name} as {value}"))
            }
        }
    }

    /// Whether it has a `String` method, and so is a value and no container.
    fn prints(&self, kind: usize) -> bool {
        self.package.analysis.callees.iter().any(|one| {
            one.style == Style::Method
                && one.code == "String"
                && self.base(one.parameters[0]) == self.base(kind)
        })
    }

    fn noun(&self, number: usize) -> String {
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
        let has_receiver = callee.style == Style::Method && !matches!(call.shape, Shape::Step(_));
        let given = match call.parts[usize::from(has_receiver)..].split_last() {
            Some((last, others))
                if callee.variadic && matches!(last.shape, Shape::List | Shape::Zero) =>
            {
                Vec::from_iter(others.iter().chain(&last.parts))
            }
            _ => Vec::from_iter(&call.parts[usize::from(has_receiver)..]),
        };
        let given = Vec::from_iter(given.into_iter().map(|part| self.describe(part)));
        format!("{}({})", callee.code, given.join(", "))
    }

    fn describe(&self, value: &Value) -> String {
        let (kind, noun) = (self.kind(value), self.noun(value.kind));
        let thing = noun.split_once(' ').map_or(noun.as_str(), |(_, thing)| thing);
        let parts = || Vec::from_iter(value.parts.iter().map(|part| self.describe(part)));
        let fitting = |text: String| Some(text).filter(|text| text.chars().count() <= LONGEST + 12);
        let text = match &value.shape {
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
                    .and_then(|literal| short(&literal).or(fitting(requoted(&literal))))
                    .or(Some(long))
            }
            Shape::List | Shape::Map | Shape::Channel { .. } if value.parts.is_empty() => {
                Some(format!("an empty {thing}"))
            }
            Shape::List => fitting(format!("[{}]", parts().join(", ")))
                .or(Some(count(value.parts.len(), "item"))),
            Shape::Map => {
                let entries = value
                    .entries()
                    .into_iter()
                    .map(|entry| entry.each_ref().map(|one| self.describe(one)).join(": "));
                fitting(format!("{{{}}}", Vec::from_iter(entries).join(", ")))
            }
            Shape::Channel { .. } => fitting(format!("a channel of {}", parts().join(", "))),
            Shape::Record => {
                let fields = self
                    .set_fields(value)
                    .map(|(field, part)| format!("{} {}", field.name, self.describe(part)));
                let names = self.set_fields(value).map(|(field, _)| field.name.clone());
                fitting(list(&Vec::from_iter(fields)))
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
                        && !self.is_text(self.kind(inner))
                        && ![Form::Pointer, Form::Struct].contains(&self.kind(inner).form) =>
                {
                    Some(format!("a {}", self.kind(inner).name))
                }
                _ => None,
            }
            .or_else(|| parts().pop()),
            &Shape::Call(number) => match (self.callee(number), &parts()[..]) {
                (callee, all) if !callee.manner.is_empty() => {
                    let fill = |text: String, (place, part): (usize, &String)| {
                        text.replace(&format!("${place}"), part)
                    };
                    Some(all.iter().enumerate().fold(callee.manner.clone(), fill))
                }
                (callee, [])
                    if !callee.code.ends_with([')', '}']) && callee.style == Style::Expression =>
                {
                    Some(callee.code.clone())
                }
                (callee, [only])
                    if callee.style == Style::Expression
                        || callee.style == Style::Function && self.prints(value.kind) =>
                {
                    Some(only.clone())
                }
                (callee, _) if callee.style == Style::Expression => None,
                (callee, _) => {
                    fitting(self.invocation(value)).or(Some(format!("{noun} from {}", callee.code)))
                }
            },
            Shape::Used => {
                let (made, steps) = value.history();
                let names =
                    steps.iter().filter_map(|step| Some(self.callee(step.callee()?).code.clone()));
                let mut names = Vec::from_iter(names);
                names.dedup();
                let whole = steps.iter().map(|step| self.invocation(step));
                let steps = fitting(list(&Vec::from_iter(whole))).unwrap_or_else(|| list(&names));
                let is_plain = made.size() < 3 || made.is_zero();
                Some(format!(
                    "{} after {steps}",
                    if is_plain { noun.clone() } else { self.describe(made) }
                ))
            }
            &Shape::Path { is_folder } => Some(match (is_folder, parts().pop()) {
                (true, None) => "an empty folder".to_owned(),
                (true, Some(content)) => format!("a folder with a file of {content}"),
                (false, None) => "a missing file".to_owned(),
                (false, Some(content)) => format!("a file of {content}"),
            }),
            Shape::Callback(_) | Shape::Step(_) => None,
            Shape::Float(bits) if !f64::from_bits(*bits).is_finite() => {
                Some(f64::from_bits(*bits).to_string().replace("inf", "Inf"))
            }
            _ => short(&self.scalar(value, Context::Typed)),
        };
        text.unwrap_or(noun)
    }
}
