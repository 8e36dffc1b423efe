//! Names a test for its case and its result.

use super::Notes;
use super::check::{Check, How, PRIMARY};
use super::cost::is_blank;
use super::kinds::{Form, Style};
use super::layout::Plan;
use super::literal::quote;
use super::supply::Supply;
use super::value::{Shape, Value};
use super::wording::{requoted, short};
use crate::domain::text::count;
use crate::language::go::guest::End;
use crate::probe::title::{a, change, gist, list, promise, quirk, verb};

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

impl Supply<'_> {
    /// The best first. Each of the others may serve where another test has taken those before it.
    pub fn titles(&self, case: &Case) -> Vec<String> {
        let when = self.conditions(case.plan.call).map(|one| format!(" when {one}"));
        let all = self.response_titles(case).unwrap_or_else(|| self.call_titles(case));
        let told = |title: String| match &when {
            Some(when) if !title.contains(" when ") => title + when,
            _ => title,
        };
        all.into_iter().map(told).collect()
    }

    fn call_titles(&self, case: &Case) -> Vec<String> {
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
        // One item shows no order.
        let is_shown = |text: &String| {
            call.parts.first().is_none_or(|first| first.history().1.len() != 1)
                || !["order", "minimum", "maximum", " all "].iter().any(|word| text.contains(word))
        };
        let promise = promise.filter(|text| does_its_job && !is_question && is_shown(text));
        let promise = promise.and_then(|text| match self.circumstances(call, None, false) {
            _ if case.is_first && self.is_usual(call) => Some(text),
            given => (!is_exact && verb.is_none()).then(|| format!("{text} {given}")),
        });
        let condition = self.cause(case).filter(|_| case.is_own && (is_exact || !does_its_job));
        let condition = condition.map(|one| format!("{outcome} when {}", requoted(one)));
        let usual =
            case.siblings.first().filter(|(usual, notes)| *usual != call && notes.end == End::Well);
        let usual = usual.map(|(usual, _)| *usual);
        let known = usual.map(|usual| Vec::from_iter(usual.strings()));
        let quirk = known.and_then(|known| call.strings().find_map(|one| quirk(one, &known)));
        let plain =
            by_values(usual) + &quirk.map(|quirk| format!(" ({quirk})")).unwrap_or_default();
        let change = self.change(case).filter(|_| !is_exact);
        let all =
            promise.into_iter().chain(condition).chain(change).chain([plain, by_values(None)]);
        all.map(|title| if case.is_own { title } else { format!("{} {title}", callee.name()) })
            .collect()
    }

    /// What the call has made of the text that it was given first.
    fn change(&self, Case { plan, .. }: &Case) -> Option<String> {
        let Shape::Text(given) = &plan.call.parts.first()?.shape else { return None };
        let got = plan.checks.iter().find(|one| one.key() == "r0 $")?.text()?;
        change(str::from_utf8(given).ok()?, str::from_utf8(&got).ok()?, |one| requoted(&quote(one)))
    }

    /// The condition on which the call has ended, if that is what the test is about.
    pub(super) fn cause(&self, Case { plan, notes, siblings, .. }: &Case) -> Option<&str> {
        let (callee, has_failed) = (
            plan.call.callee()?,
            notes.end != End::Well
                || plan.checks.iter().any(|one| one.is_status() && *one.want >= *"400"),
        );
        notes.path.iter().find_map(|&counter| {
            let sharers =
                siblings.iter().filter(|(_, other)| other.path.binary_search(&counter).is_ok());
            let is_alone = siblings.len() > 1 && sharers.count() == 1;
            // That an error is passed on says nothing of where it came from.
            let explains = |text: &&str| {
                if has_failed { !text.ends_with(" fails") } else { is_alone || notes.is_dull }
            };
            // What is so of a new receiver's fields is its own affair.
            let is_inner = |text: &str| {
                let (callee, subject) = (self.callee(callee), text.split([' ', '.']).next());
                callee.style == Style::Method
                    && plan.call.parts[0].history().1.is_empty()
                    && notes.is_dull
                    && !callee.names.iter().any(|name| Some(&**name) == subject)
            };
            self.exit(callee, counter).filter(|text| explains(text) && !is_inner(text))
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
                || self.fake(made).is_some()
                || made.callee().is_some_and(|one| self.callee(one).manner == "$0")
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
                _ if place + callee.scenes.len() >= call.parts.len() => format!("{name} {text}"),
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
            // A function that finds nothing in one has looked for what a middleware puts there.
            if let [only] = &call.parts[..]
                && is_dull
                && only.history().1.is_empty()
            {
                if self.is_wire(only) {
                    return "for a request that no handler has seen".to_owned();
                } else if self.kind(only).label == "Context" && given.is_empty() {
                    return "for a context with nothing in it".to_owned();
                }
            }
            return if given.is_empty() { String::new() } else { format!("for {}", list(&given)) };
        };
        let (made, steps) = receiver.history();
        let is_new = made.callee().is_some_and(|one| !self.callee(one).is_named_value())
            && made.parts.iter().all(|part| self.goes_without_saying(part))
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
        let is_told =
            |check: &&Check| check.how != How::Ok && !self.is_byte_count(plan.call, check);
        let all = plan.checks.iter().filter(is_told);
        // Where it gives nothing, what it has done is the news.
        let is_nothing = |check: &&Check| check.how == How::Nil && !notes.is_dull;
        let Some(first) = all.clone().min_by_key(is_nothing) else {
            return ("returns no error".to_owned(), true);
        };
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
                (_, Some(value))
                    if plan.call.parts.get(place).is_some_and(|file| {
                        !file.parts.is_empty() && file.shape == Shape::Path { is_folder: false }
                    }) =>
                {
                    return (format!("replaces the content with {value}"), true);
                }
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
            (("f", _), _, Some(record), _) if record != "calls" && !check.is_dull() => {
                return vague(format!("adds to {record}"));
            }
            (("f", _), ..) => match check.want.split(['"', '`', '(']).nth(1) {
                Some(first) if check.how == How::Deep && first.contains(' ') => {
                    return vague(format!(
                        "sends {}",
                        first.split(' ').take(2).collect::<Vec<_>>().join(" ")
                    ));
                }
                Some(first) if check.how == How::Deep => return vague(format!("calls {first}")),
                _ => "asks nothing of the outside".to_owned(),
            },
            (("e", _), .., value) => format!("waits {}", value.unwrap_or_default()),
            (("w", _), .., Some(value)) => format!("writes {value}"),
            (("w", _), ..) => return vague("writes its output".to_owned()),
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
                    _ if check.path == "$.String()" && !is_writer => "String()",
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
}
