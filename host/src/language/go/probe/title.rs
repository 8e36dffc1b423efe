//! Names a test for its case and its result.

use super::Notes;
use super::check::{Check, How, PRIMARY};
use super::cost::is_blank;
use super::kinds::{Form, Style};
use super::layout::Plan;
use super::literal::Context;
use super::scalars::usual_range;
use super::supply::Supply;
use super::value::{Body, Shape, Value};
use crate::domain::text::count;
use crate::language::go::guest::End;
use crate::probe::title::{a, list, verb};

/// The most that a value takes of a title.
const LONGEST: usize = 40;

/// The most that a doc comment or a message takes.
const LONGEST_PHRASE: usize = 72;

/// A test that is to be named.
pub struct Case<'c> {
    pub plan: &'c Plan<'c>,
    pub notes: &'c Notes,
    /// All the calls of its function that are to be tests, itself included, the ordinary one first.
    pub siblings: &'c [(&'c Value, &'c Notes)],
    /// If not, it stands among the tests of the method that changed the receiver.
    pub is_own: bool,
    pub is_first: bool,
}

/// The first clause of a doc comment such as "Push adds an item.", from its verb on.
fn promise(name: &str, doc: &str) -> Option<String> {
    let doc = Vec::from_iter(doc.split("\n\n").next()?.split_whitespace()).join(" ") + " ";
    let rest = doc.strip_prefix(name)?.strip_prefix(' ')?;
    // A comma may also stand between two adjectives.
    let starts_clause = |(at, _): &(usize, &str)| {
        let word = rest[at + 2..].split(' ').next().unwrap_or("");
        word.ends_with("ing") || ["and", "but", "if", "or", "so", "unless", "which"].contains(&word)
    };
    let ends = [". ", "; ", ": ", " (", " - "].iter().filter_map(|mark| rest.find(mark));
    let end = ends.chain(rest.match_indices(", ").find(starts_clause).map(|(at, _)| at)).min();
    let clause = rest[..end.unwrap_or(rest.len())].trim_end();
    let (verb, _) = clause.split_once(' ')?;
    let is_deed = verb.ends_with('s')
        && verb.bytes().all(|one| one.is_ascii_lowercase())
        && !["is", "has", "implements", "satisfies"].contains(&verb);
    is_deed.then(|| clause.to_owned())
}

/// The cause that a message ends with, less what is in brackets and any of the `inputs` at its end.
fn gist<'m>(message: &'m str, inputs: &[&[u8]]) -> Option<&'m str> {
    let parts = message.split(" (").next()?.rsplit(": ");
    let mut text =
        parts.into_iter().find(|part| part.contains(' ') && !inputs.contains(&part.as_bytes()))?;
    if let Some((before, last)) = text.rsplit_once(", ")
        && inputs.contains(&last.as_bytes())
    {
        text = before;
    }
    let ends = text.match_indices(' ').map(|(at, _)| at).chain([text.len()]);
    let text = &text[..ends.take_while(|&at| at <= LONGEST_PHRASE).last()?];
    Some(text.trim_end()).filter(|text| !text.contains('\\'))
}

/// With each of its strings in single quotes, unless the string has one itself.
fn requoted(literal: &str) -> String {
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
fn short(literal: &str) -> Option<String> {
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
    Some(requoted(&text))
        .filter(|text| text.chars().count() <= LONGEST && !text.replace("\\n", "").contains('\\'))
}

impl Supply<'_> {
    /// The best first. Each of the others may serve where another test has taken those before it.
    pub fn titles(&self, case: &Case) -> Vec<String> {
        let (call, number) = (case.plan.call, case.plan.call.callee().unwrap_or(0));
        let (callee, (outcome, is_exact)) = (self.callee(number), self.outcome(case));
        let promise = self.declared(number).and_then(|one| promise(callee.name(), &one.doc));
        let does_its_job = case.is_own && case.notes.end == End::Well && !case.notes.is_dull;
        let verb = promise.as_ref().and_then(|text| Some(text.split_once(' ')?.0.to_owned()));
        let verb = verb
            .filter(|verb| callee.name().to_lowercase().starts_with(&verb[..verb.len() - 1]))
            .or(self::verb(callee.name()));
        let by_values = |usual| {
            let circumstances = self.circumstances(call, usual, case.notes.is_dull);
            match (
                verb.as_ref().filter(|_| does_its_job && !is_exact),
                circumstances.strip_prefix("for "),
            ) {
                (Some(verb), Some(input)) => format!("{verb} {input}"),
                _ => format!("{outcome} {circumstances}").trim_end().to_owned(),
            }
        };
        let is_question =
            self.values(callee) == 1 && self.kinds()[callee.results[0]].form == Form::Bool;
        // One test cannot show both sides of a choice.
        let is_whole = |text: &String| {
            text.len() <= LONGEST_PHRASE
                && !text.split(' ').any(|word| {
                    ["if", "or", "whether", "when", "unless", "true", "error"].contains(&word)
                })
        };
        let promise = promise.clone().filter(|text| {
            does_its_job && case.is_first && self.is_usual(call) && is_whole(text) && !is_question
        });
        let condition = self.cause(case).filter(|_| case.is_own && (is_exact || !does_its_job));
        let condition = condition.map(|one| format!("{outcome} when {}", requoted(one)));
        let usual =
            case.siblings.first().filter(|(usual, notes)| *usual != call && notes.end == End::Well);
        let usual = usual.map(|(usual, _)| *usual);
        let all = promise.into_iter().chain(condition).chain([by_values(usual), by_values(None)]);
        all.map(|title| if case.is_own { title } else { format!("{} {title}", callee.name()) })
            .collect()
    }

    /// The condition on which the call has ended, if that is what the test is about.
    fn cause(&self, Case { plan, notes, siblings, .. }: &Case) -> Option<&str> {
        let (callee, has_failed) = (plan.call.callee()?, notes.end != End::Well);
        notes.path.iter().find_map(|&counter| {
            let sharers =
                siblings.iter().filter(|(_, other)| other.path.binary_search(&counter).is_ok());
            let is_alone = siblings.len() > 1 && sharers.count() == 1;
            // That an error is passed on says nothing of where it came from.
            let explains = |text: &&str| {
                if has_failed { !text.ends_with(" fails") } else { is_alone || notes.is_dull }
            };
            self.exit(callee, counter).filter(explains)
        })
    }

    /// Such as "for 1 and 2". Of many arguments, it leaves out those that `usual` has too. That
    /// a receiver is new matters only where the result `is_dull`.
    pub fn circumstances(&self, call: &Value, usual: Option<&Value>, is_dull: bool) -> String {
        let callee = self.callee(call.callee().unwrap_or(0));
        let is_method = callee.style == Style::Method;
        // What only takes the result, or has to be there, goes without saying.
        let is_told = |&(place, part): &(usize, &Value)| {
            let made = if part.shape == Shape::Boxed { &part.parts[0] } else { part };
            let is_outlet = self.is_outlet(call, part)
                || made.callee().is_some_and(|one| self.callee(one).is_prop);
            !(is_outlet || place + 1 == call.parts.len() && self.lacks_rest(call))
        };
        let mut given = Vec::from_iter(
            call.parts.iter().enumerate().skip(usize::from(is_method)).filter(is_told),
        );
        let are_several = given.len() > 1;
        if let Some(usual) = usual.filter(|usual| {
            given.len() > 2 && given.iter().any(|&(place, part)| usual.parts[place] != *part)
        }) {
            given.retain(|&(place, part)| usual.parts[place] != *part);
        }
        let given = Vec::from_iter(given.into_iter().take(4).map(|(place, part)| {
            let (name, text) = (&callee.names[place], self.describe(part));
            let is_bare = part.is_literal() && self.kind(part).is_basic()
                || part.shape == Shape::Zero && text == "nil";
            match text.as_str() {
                _ if name.len() < 2
                    || !is_bare
                    || !are_several && !matches!(part.shape, Shape::Bool(_) | Shape::Zero) =>
                {
                    text
                }
                "an empty string" => format!("an empty {name}"),
                "nil" => format!("a nil {name}"),
                _ if let Some(size) = text.strip_prefix("a string ") => {
                    format!("{} {size}", a(name))
                }
                _ => format!("{name} {text}"),
            }
        }));
        let Some(receiver) = call.parts.first().filter(|_| is_method) else {
            return if given.is_empty() { String::new() } else { format!("for {}", list(&given)) };
        };
        let (made, steps) = receiver.history();
        let is_new = made.callee().is_some_and(|one| !self.callee(one).is_named_value())
            && made.parts.iter().all(Value::is_empty_list)
            || is_blank(made);
        let state = match (is_new, steps.is_empty(), given.is_empty()) {
            (true, false, _) if !given.iter().any(|one| one.contains(" after ")) => {
                format!("after {}", self.steps(&steps))
            }
            (true, true, false) if !is_dull => String::new(),
            (.., true) => format!("for {}", self.describe(receiver)),
            _ => format!("on {}", self.describe(receiver)),
        };
        if given.is_empty() {
            state
        } else {
            format!("for {} {state}", list(&given)).trim_end().to_owned()
        }
    }

    /// With whether it says all that the test expects.
    fn outcome(&self, Case { plan, notes, .. }: &Case) -> (String, bool) {
        let mut all = plan.checks.iter().filter(|check| check.how != How::Ok);
        let Some(first) = all.next() else { return ("returns no error".to_owned(), true) };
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
            How::Near => {
                let x = check.want.parse::<f64>().ok()?;
                let round = format!("{x:.3e}").parse::<f64>().ok()?;
                short(&format!(
                    "{}{round}",
                    if (round - x).abs() > 1e-9 * x.abs() { "about " } else { "" }
                ))
            }
            How::Prefix => None,
            _ if check.want == "\"\"" => Some("an empty string".to_owned()),
            _ if check.want.starts_with("[]") && check.want.ends_with("{}") => {
                Some("an empty slice".to_owned())
            }
            _ => short(&check.want).filter(|text| !text.is_empty()),
        };
        let callee = self.callee(plan.call.callee().unwrap_or(0));
        let place: usize = check.of[1..].parse().unwrap_or(0);
        let items = || count(check.want.parse().unwrap_or(0), "item");
        let with_gist = |verb: &str| {
            let inputs =
                Vec::from_iter(plan.call.parts.iter().filter_map(|part| match &part.shape {
                    Shape::Text(text) => Some(&text[..]),
                    _ => None,
                }));
            let gist =
                gist(check.want.get(1..check.want.len().saturating_sub(1)).unwrap_or(""), &inputs);
            gist.map_or(verb.to_owned(), |gist| format!("{verb} with '{gist}'"))
        };
        let vague = |text| (text, false);
        let text = match (check.of.split_at(1), check.how, check.member(), value(check)) {
            (("p", _), ..) => with_gist("panics"),
            (_, How::Is, ..) => format!("fails with {}", check.want),
            (_, How::Message | How::Fails, ..) => with_gist("fails"),
            (.., value) if !check.before.is_empty() => match (check.variable(), value) {
                ("found", _) => "leaves no such entry".to_owned(),
                ("stored", value) => format!("stores {}", value.as_deref().unwrap_or("it")),
                (_, value) => format!("writes {}", value.as_deref().unwrap_or("the file")),
            },
            (("r", _), _, None, _) if check.is_length() => {
                return vague(format!("returns {}", items()));
            }
            (("r", _), _, Some(member), Some(value)) if !check.is_length() => {
                return vague(format!(
                    "returns {} with {member} {value}",
                    self.noun(callee.results[place])
                ));
            }
            (("r", _), _, None, Some(_)) => {
                let wholes = plan.checks.iter().filter(|one| {
                    one.of.starts_with('r')
                        && one.member().is_none()
                        && one.how != How::Ok
                        && (one == &check || one.of != check.of)
                });
                format!("returns {}", Vec::from_iter(wholes.filter_map(value)).join(", "))
            }
            (("r", _), ..) => {
                return vague(format!("returns {}", self.noun(callee.results[place])));
            }
            (("c", _), _, _, value) => match value.as_deref() {
                Some("nil" | "0") => "does not call back".to_owned(),
                Some(times) if check.kind == "int" => {
                    format!("calls back {}", count(times.parse().unwrap_or(0), "time"))
                }
                Some(value) => format!("calls back with {value}"),
                None => "calls back".to_owned(),
            },
            (("g", name), _, _, value) => {
                value.map_or(format!("sets {name}"), |value| format!("sets {name} to {value}"))
            }
            (_, _, member, value) => {
                let is_writer = self.kinds()[callee.parameters[place]].label.contains("Write");
                let name = match callee.names[place].as_str() {
                    _ if callee.style == Style::Method && place == 0 => "the receiver",
                    "" | "_" => "its argument",
                    name => name,
                };
                let member =
                    member.map(|member| if member == "Get" { "the value" } else { member });
                let name = match (member.unwrap_or(name), check.is_length()) {
                    (name, true) => format!("the length of {name}"),
                    (name, false) => name.to_owned(),
                };
                match value {
                    Some(value) if is_writer && matches!(member, None | Some("Body")) => {
                        format!("writes {value}")
                    }
                    Some(value) if notes.is_dull => format!("leaves {name} at {value}"),
                    Some(value) => {
                        return (
                            format!("sets {name} to {value}"),
                            member.is_none() && !value.contains('{'),
                        );
                    }
                    None if notes.is_dull => format!("leaves {name} as it is"),
                    None => {
                        return vague(format!(
                            "{} {name}",
                            if is_writer { "writes to" } else { "changes" }
                        ));
                    }
                }
            }
        };
        (text, true)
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
    fn steps(&self, steps: &[&Value]) -> String {
        let names = steps.iter().filter_map(|step| Some(self.callee(step.callee()?).code.clone()));
        let mut names = Vec::from_iter(names);
        names.dedup();
        fitting(list(&Vec::from_iter(steps.iter().map(|step| self.invocation(step)))))
            .unwrap_or_else(|| list(&names))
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
        format!("{}({})", callee.name(), given.join(", "))
    }

    fn describe(&self, value: &Value) -> String {
        let (kind, noun) = (self.kind(value), self.noun(value.kind));
        let thing = noun.split_once(' ').map_or(noun.as_str(), |(_, thing)| thing);
        let parts = || Vec::from_iter(value.parts.iter().map(|part| self.describe(part)));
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
                    .and_then(|literal| {
                        short(&literal).or(fitting(requoted(unconverted(&literal))))
                    })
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
                let fields =
                    self.set_fields(value).map(|(field, part)| self.setting(&field.name, part));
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
                (callee, [])
                    if callee.code.starts_with("New")
                        && self.makers[value.kind]
                            .iter()
                            .filter(|&&one| self.callee(one).parameters.is_empty())
                            .count()
                            < 2 =>
                {
                    Some(format!("a new {thing}"))
                }
                (callee, _) if callee.style == Style::Expression => None,
                (callee, _) if callee.code.starts_with("New") => {
                    fitting(self.invocation(value)).or(Some(format!("a new {thing}")))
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
                (true, None) => "an empty folder".to_owned(),
                (true, Some(content)) => format!("a folder with a file of {content}"),
                (false, None) => "a missing file".to_owned(),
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_doc_comment_promises_what_follows_the_name() {
        let promise = |doc| promise("Push", doc);
        assert_eq!(
            promise("Push adds an\nitem, and more. It is fast.").as_deref(),
            Some("adds an item")
        );
        assert_eq!(
            ["Push is like Add.", "Pushes an item.", "Push the item."].map(promise),
            [None, None, None]
        );
    }

    #[test]
    fn a_message_is_known_by_its_cause() {
        let gist = |message| gist(message, &[b"a b"]);
        assert_eq!(gist("cannot load x: found no key (use quotes: 'x')"), Some("found no key"));
        assert_eq!(["bad name: a b", "bad name, a b"].map(gist), [Some("bad name"); 2]);
    }
}
