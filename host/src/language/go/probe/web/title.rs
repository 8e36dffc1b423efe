//! Names a test of a handler for its settings, its request and the response.

use super::{BAD_BODY, PLAIN_HANDLER, complaint, text_of};
use crate::language::go::probe::check::{Check, PRIMARY};
use crate::language::go::probe::kinds::Form;
use crate::language::go::probe::supply::Supply;
use crate::language::go::probe::title::Case;
use crate::language::go::probe::value::{Shape, Value};
use crate::language::go::probe::wording::{requoted, short};
use crate::probe::title::list;

/// Of a handler's settings, or of a body's fields, a title names so many.
const MOST_SETTINGS: usize = 3;

/// Such as "Vary 'Origin'".
fn header_in_words(check: &Check) -> Option<String> {
    let name = check.member()?;
    Some(match short(&check.want) {
        _ if check.want == "\"\"" => format!("no {name}"),
        Some(value) => format!("{name} {value}"),
        None => match check.want.rsplit_once(", ").and_then(|(_, last)| {
            short(&format!("\"{}", last.trim_start_matches('"').trim_end_matches('}')))
        }) {
            Some(last) => format!("a {name} that ends with {last}"),
            None => format!("its {name} header"),
        },
    })
}

fn body_in_words(check: &Check, has_failed: bool) -> Option<String> {
    match short(&check.want.replace("\\n\"", "\"")) {
        _ if check.is_dull() => None,
        Some(text) if !check.want.contains('{') => Some(text),
        _ => complaint(
            check.want.replace("\\n", "").replace('\\', "").trim_matches(['"', '`']).as_bytes(),
        )
        .filter(|_| has_failed),
    }
}

/// How a document differs from the nearest of those that the code expects.
pub(super) fn differences(text: &str, expected: &[String]) -> Option<Vec<String>> {
    let fields = |text: &str| serde_json::from_str::<serde_json::Map<_, _>>(text).ok();
    let given = fields(text).filter(|all| !all.is_empty())?;
    let each = expected.iter().filter_map(|one| fields(one));
    let each = each.filter(|usual| given.keys().all(|key| usual.contains_key(key))).map(|usual| {
        Vec::from_iter(usual.iter().filter_map(|(key, value)| match given.get(key) {
            None => Some(format!("no {key}")),
            Some(own) => (own != value).then(|| format!("{key} {}", requoted(&own.to_string()))),
        }))
    });
    each.min_by_key(Vec::len)
}

const COMPLETE: &str = "a complete body";

fn against(text: &str, expected: &[String]) -> Option<String> {
    match differences(text, expected)? {
        none if none.is_empty() => Some(COMPLETE.to_owned()),
        few => (few.len() <= MOST_SETTINGS).then(|| list(&few)),
    }
}

impl Supply<'_> {
    /// None unless it answers a request.
    pub fn response_titles(&self, case @ Case { plan, .. }: &Case) -> Option<Vec<String>> {
        let status = &*plan.checks.iter().find(|check| check.is_status())?.want;
        let request = plan.call.parts.iter().find_map(|part| self.request_in_words(part))?;
        let (first, _) = plan.call.parts[0].history();
        let is_made = first.callee().is_some() && !self.is_wire(first)
            || self.kinds()[self.base(first.kind)].own;
        let made = self.handler_in(plan.call).unwrap_or(first);
        let mut settings = if is_made { self.settings(made) } else { Vec::new() };
        settings.truncate(MOST_SETTINGS);
        let with =
            if settings.is_empty() { String::new() } else { format!("with {}, ", list(&settings)) };
        // What has been done to the handler, or to a store behind it.
        let used =
            plan.call.parts.iter().flat_map(Value::all).filter(|one| one.shape == Shape::Used);
        let steps = used.map(Value::history).filter(|(made, _)| !self.is_wire(made));
        let steps = Vec::from_iter(steps.flat_map(|(_, steps)| steps));
        let end = match self.refusal(case).filter(|_| status >= "400" && status != "418") {
            _ if !steps.is_empty() => format!(" after {}", self.steps(&steps)),
            Some(why) if self.conditions(plan.call).is_none() => why,
            _ => String::new(),
        };
        let is_bare = !request.contains(" with ") && !end.starts_with(" without");
        let request = match status {
            "401" if is_bare => request + " with no credentials",
            "400" | "403" if is_bare && request.starts_with('P') => {
                request + " with no body or headers"
            }
            // It may be complete only for another handler.
            "400" | "422" => request.replace(COMPLETE, "a JSON body"),
            _ => request,
        };
        let titles = self.outcomes(case, status).into_iter();
        Some(titles.map(|outcome| format!("{with}{request} {outcome}{end}")).collect())
    }

    /// Each names another of its headers: first those that its settings decide, then the rarest.
    fn outcomes(&self, Case { plan, notes, siblings, .. }: &Case, status: &str) -> Vec<String> {
        let (body, handlers) =
            (plan.checks.iter().find(|one| one.is_body()), self.stock_handlers(plan.call, false));
        let sharers = |check: &Check| {
            siblings.iter().filter(|(_, other)| other.checks.contains(check)).count()
        };
        let is_stressed = |check: &Check| notes.contrast.stresses(check);
        let mut headers = Vec::from_iter(plan.checks.iter().filter(|one| {
            one.is_header() && !one.is_content_type() && (one.rank == PRIMARY || is_stressed(one))
        }));
        headers.sort_by_key(|one| (notes.contrast.weight(one), sharers(one)));
        let is_passed = body.is_some_and(|one| one.want == "\"ok\"") && status == "200";
        let reached = match status {
            _ if is_passed && handlers.contains(&(PLAIN_HANDLER, false)) => {
                Some("reaches the next handler")
            }
            _ if is_passed && handlers.contains(&(PLAIN_HANDLER, true)) => {
                Some("reaches its handler")
            }
            "418" if !handlers.is_empty() => Some("reaches the custom handler"),
            _ => None,
        };
        let reason = body.and_then(|one| body_in_words(one, status >= "400"));
        let plain = match (reached, &reason) {
            (Some(reached), _) => reached.to_owned(),
            (_, Some(reason)) => format!("responds with {status} and {reason}"),
            _ => format!("responds with {status}"),
        };
        let is_turned = plan.checks.iter().any(|one| !one.is_header() && is_stressed(one));
        let each =
            headers.iter().filter_map(|one| header_in_words(one)).map(|header| match status {
                "200" if !is_turned && (is_passed || reason.is_none()) => format!("gets {header}"),
                _ if let Some(reached) = reached => format!("{reached} and gets {header}"),
                _ => format!("responds with {status} and {header}"),
            });
        let mut all = Vec::from_iter(each);
        let is_about_header = status.starts_with('3')
            || headers.first().is_some_and(|one| match is_turned {
                true => is_stressed(one) && reached.is_none() && reason.is_none(),
                false => is_stressed(one) || reason.is_none() || is_passed,
            });
        all.insert(if is_about_header { all.len() } else { 0 }, plain);
        all
    }

    /// Why a request was turned away, as the end of a title.
    fn refusal(&self, Case { plan, notes, siblings, .. }: &Case) -> Option<String> {
        let analysis = &self.package.analysis;
        let is_missing = plan.checks.iter().any(|one| one.is_status() && one.want == "404");
        let made = self.request_in(plan.call)?;
        let target = text_of(&made.parts[1]);
        let path = target.split('?').next()?;
        let (start, last) = path.trim_end_matches('/').rsplit_once('/').unwrap_or_default();
        // Of a header or a wildcard, each name with its value.
        let set = |call: &'_ Value, method: &str| {
            let steps =
                call.parts.iter().map(Value::history).filter(|(made, _)| self.is_wire(made));
            let steps = steps.flat_map(|(_, steps)| steps);
            let own = steps
                .filter(|step| step.callee().is_some_and(|one| self.callee(one).code == method));
            Vec::from_iter(own.map(|step| [0, 1].map(|at| text_of(&step.parts[at]).to_owned())))
        };
        let is_fine = |check: &Check| check.is_status() && *check.want < *"400";
        let fine =
            Vec::from_iter(siblings.iter().filter(|(_, other)| other.checks.iter().any(is_fine)));
        let is_alike = |call: &Value| {
            self.request_in(call).is_some_and(|other| other.parts[..2] == made.parts[..2])
        };
        let (own, wildcards) = (set(plan.call, "Header.Set"), set(plan.call, "SetPathValue"));
        let needs =
            fine.iter().filter(|(call, _)| is_alike(call)).map(|(call, _)| set(call, "Header.Set"));
        let lacking = needs
            .min_by_key(Vec::len)
            .into_iter()
            .flatten()
            .find(|[name, _]| own.iter().all(|one| one[0] != *name));
        let odd = Vec::from_iter(wildcards.iter().filter(|[_, value]| value != "1"));
        let is_known = |path: &str| analysis.web.paths.iter().any(|one| one.contains(path));
        let is_of_fine = |counter: &u32| fine.iter().any(|(_, other)| other.path.contains(counter));
        let conditions = notes.path.iter().filter(|one| !is_of_fine(one));
        let mut conditions = conditions.filter_map(|one| Some(&analysis.conditions.get(one)?.text));
        match conditions.find(|one| {
            !one.ends_with(" fails") && !one.contains(".Method") && !one.contains(") is ")
        }) {
            _ if is_missing && !start.is_empty() && is_known(start) && !is_known(last) => {
                Some(" for an unknown id".to_owned())
            }
            _ if let Some([name, _]) = lacking => Some(format!(" without {name}")),
            _ if let [[name, value]] = odd[..] => Some(format!(" for {name} '{value}'")),
            Some(condition) => Some(format!(" when {}", requoted(condition))),
            None => (is_missing && (target == "/" || !is_known(target)))
                .then(|| " for an unknown path".to_owned()),
        }
    }

    /// What sets apart the making of a handler.
    pub fn settings(&self, made: &Value) -> Vec<String> {
        let parts = made.parts.iter().filter(|part| !self.goes_without_saying(part));
        let each = parts.flat_map(|part| {
            let part = part.history().0;
            let callee = part.callee().map(|one| self.callee(one));
            match (&part.shape, callee) {
                (Shape::List, _) if self.kinds()[self.kind(part).element].form == Form::Func => {
                    part.parts.iter().map(|one| self.describe(one)).collect()
                }
                (Shape::Pointer | Shape::Boxed, _) => self.settings(part),
                (Shape::List, _) if part.parts.iter().any(|one| one.shape == Shape::Record) => {
                    self.settings(part)
                }
                (Shape::Record, _) => self
                    .set_fields(part)
                    .map(|(field, one)| match self.kind(one).form {
                        Form::Func if let [first, ..] = &one.parts[..] => {
                            format!("{} giving {}", field.name, self.describe(first))
                        }
                        Form::Bool | Form::Func | Form::Interface => field.name.clone(),
                        _ => format!("{} {}", field.name, self.describe(one)),
                    })
                    .collect(),
                (_, Some(callee)) if callee.code.starts_with("New") => self.settings(part),
                (_, Some(callee)) if callee.manner.contains("echoes") => Vec::new(),
                (Shape::Zero, _) => Vec::new(),
                _ => vec![self.describe(part)],
            }
        });
        each.collect()
    }

    /// Such as "POST /items with Origin 'x'".
    pub fn request_in_words(&self, request: &Value) -> Option<String> {
        let (made, steps) = request.history();
        let [method, target, body @ ..] = &made.parts[..] else { return None };
        let body = body.iter().map(|body| match text_of(body) {
            "" => "no body".to_owned(),
            BAD_BODY => "a body that is no JSON".to_owned(),
            text if let Some(words) = against(text, &self.package.analysis.web.bodies) => words,
            text if text.len() > 48 => "a long body".to_owned(),
            text => text.replace('"', ""),
        });
        let steps = steps.iter().filter_map(|step| {
            match (&*self.callee(step.callee()?).code, &step.parts[..]) {
                ("SetBasicAuth", [user, password]) => Some(format!(
                    "the login {} and the password {}",
                    self.describe(user),
                    self.describe(password)
                )),
                (_, [_, value]) if text_of(target).contains(&format!("/{}", text_of(value))) => {
                    None
                }
                (_, [name, value]) => Some(format!("{} {}", text_of(name), self.describe(value))),
                _ => None,
            }
        });
        let more = Vec::from_iter(body.chain(steps));
        let more = if more.is_empty() { String::new() } else { format!(" with {}", list(&more)) };
        self.is_wire(made).then(|| format!("{} {}{more}", text_of(method), text_of(target)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_body_is_told_by_how_it_differs_from_the_expected() {
        let said = |text| against(text, &[r#"{"id":"a","price":2}"#.to_owned()]);
        assert_eq!(said(r#"{"id":"a","price":2}"#).unwrap(), "a complete body");
        assert_eq!(said(r#"{"price":-1}"#).unwrap(), "no id and price -1");
        assert_eq!([r#"{"rate":2}"#, "{}", "["].map(said), [None, None, None]);
    }
}
