//! Tells which requests a person would send, makes them plainer, and says them in words.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value as Json;

use super::{
    BAD_BODY, HEADERS, METHODS, PLAIN_HANDLER, Route, SEGMENTS, STATUSES, status_name, text_of,
    usual_values,
};
use crate::language::go::probe::check::{Check, How};
use crate::language::go::probe::supply::{Site, Supply};
use crate::language::go::probe::value::{Shape, Value};
use crate::language::private::keys::pattern;
use crate::probe::text::is_among;

/// The expected document, and that with each of a text's differences from it alone.
fn with_one_fault(text: &str, expected: &str) -> Vec<String> {
    let fields =
        |text: &str| serde_json::from_str::<serde_json::Map<_, _>>(text).unwrap_or_default();
    let (given, whole) = (fields(text), fields(expected));
    let each =
        whole.iter().filter(|(key, value)| given.get(*key) != Some(value)).map(|(key, _)| {
            let mut other = whole.clone();
            match given.get(key) {
                Some(own) => other[key] = own.clone(),
                None => _ = other.shift_remove(key),
            }
            Json::Object(other).to_string()
        });
    each.chain([expected.to_owned()]).collect()
}

impl<'a> Supply<'a> {
    /// Plainer forms of a part of a request.
    pub fn plainer_wire(&self, text: &[u8], site: Site) -> Vec<Vec<u8>> {
        let text = str::from_utf8(text).unwrap_or("");
        let own = self.routes(site).into_iter().filter(|one| one.handler == Some(site.root));
        let all = match site.name {
            "method" => vec!["GET".to_owned(), "POST".to_owned()],
            "target" => {
                let (path, query) = text.split_once('?').unwrap_or((text, ""));
                let pairs = Vec::from_iter(query.split('&'));
                let less = (0..pairs.len()).map(|gone| {
                    let rest = [&pairs[..gone], &pairs[gone + 1..]].concat().join("&");
                    format!("{path}?{rest}").trim_end_matches('?').to_owned()
                });
                let ends = text.rfind(['/', '=']).into_iter().flat_map(|at| {
                    SEGMENTS[..4].iter().map(move |end| format!("{}{end}", &text[..=at]))
                });
                let starts =
                    own.map(Route::start).flat_map(|start| [start.to_owned(), format!("{start}1")]);
                let moved =
                    starts.chain(["/".to_owned()]).map(|start| text.replacen(path, &start, 1));
                less.chain(ends).chain(moved).collect()
            }
            "body" => {
                let mended = self
                    .package
                    .analysis
                    .web
                    .bodies
                    .iter()
                    .flat_map(|whole| with_one_fault(text, whole));
                [BAD_BODY.to_owned(), "{}".to_owned()].into_iter().chain(mended).collect()
            }
            "value" => HEADERS.iter().map(|(_, all)| all[0].to_owned()).collect(),
            _ => SEGMENTS[..2].iter().map(|one| one.to_string()).collect(),
        };
        all.into_iter().map(Vec::from).collect()
    }

    /// None for one that no client would send, and no server give.
    pub fn wire_cost(&self, value: &Value, site: Site) -> Option<u32> {
        static TARGET: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"^(/|(/[\w.,:=-]+)+/?)(\?[\w.-]+=[\w.,:/-]+(&[\w.-]+=[\w.,:/-]+)*)?$")
        });
        static WORDS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[\w/-][\w =&.,:;/@-]*$"));
        let (text, web) = (text_of(value), &self.package.analysis.web);
        let length = text.len() as u32 / 2;
        let is_usual = |word: &str| self.web_words.contains(word);
        match (&value.shape, site.name) {
            (Shape::Int(status), _) => {
                let rank = STATUSES.iter().position(|one| one == status).unwrap_or(STATUSES.len());
                status_name(&status.to_string()).map(|_| 4 * rank as u32)
            }
            (_, "method") => {
                METHODS.iter().position(|one| *one == text).map(|rank| 2 * rank as u32)
            }
            (_, "target") => {
                let strange =
                    text.split(['/', '?', '&', '=']).filter(|word| !is_usual(word)).count() as u32;
                let is_bare =
                    text.starts_with("/1") && web.paths.is_empty() || text.ends_with("=1");
                let own =
                    self.routes(site).into_iter().filter(|one| one.handler == Some(site.root));
                let is_astray = own.map(|one| !text.starts_with(one.start())).reduce(|a, b| a && b);
                let is_astray = is_astray == Some(true);
                TARGET.is_match(text).then_some(
                    length
                        + 8 * (strange
                            + 5 * u32::from(is_astray)
                            + u32::from(text.len() > 1 && text.ends_with('/')))
                        + 3 * u32::from(is_bare),
                )
            }
            (_, "header") => (is_among("Content-Type Cookie", text)
                || web.headers.iter().any(|one| one == text))
            .then_some(8),
            (_, "wildcard") => web.wildcards.iter().any(|one| one == text).then_some(0),
            (_, "body") if text.starts_with(['{', '[']) => text.parse::<Json>().ok().map(|_| {
                // A body that is turned away should have one thing wrong with it.
                match super::title::differences(text, &web.bodies) {
                    Some(all) => 4 + 12 * all.len().pow(2) as u32,
                    None if text == "{}" => 20,
                    None => 40 + length / 8,
                }
            }),
            (_, "body") if text.is_empty() => Some(24),
            _ => {
                let is_known =
                    HEADERS.iter().any(|(_, all)| all.contains(&text)) || text == BAD_BODY;
                WORDS.is_match(text).then_some(if is_known {
                    4
                } else {
                    8 + length + 8 * u32::from(!is_usual(text))
                })
            }
        }
    }

    pub fn has_bad_wire(&self, value: &Value, site: Site<'a>) -> bool {
        let is_bad = |(place, part): (usize, &Value)| {
            self.has_bad_wire(part, self.inside(value, place, site))
        };
        match value.shape {
            // A fake that fails needs no status.
            Shape::Record if self.is_transport(value) => {
                value.parts.last().is_some_and(Value::is_zero)
                    && value.parts.iter().enumerate().any(is_bad)
            }
            Shape::Zero => self.is_transport(value),
            Shape::Text(_) | Shape::Int(_) => site.is_wire && self.wire_cost(value, site).is_none(),
            _ => value.parts.iter().enumerate().any(is_bad),
        }
    }

    /// The request among a call's arguments, before its headers are set.
    pub(super) fn request_in<'v>(&self, call: &'v Value) -> Option<&'v Value> {
        let mut all = call.parts.iter().map(|part| part.history().0);
        all.find(|made| self.is_wire(made) && made.parts.len() > 1)
    }

    /// Whether a request has a body although its method takes none.
    pub fn has_stray_body(&self, call: &Value) -> bool {
        self.request_in(call)
            .is_some_and(|made| made.parts.len() > 2 && !text_of(&made.parts[0]).starts_with('P'))
    }

    /// Whether a header has a value that is not of its kind.
    pub fn has_odd_header(&self, call: &Value) -> bool {
        call.all().into_iter().any(|step| match (&step.shape, &step.parts[..]) {
            (Shape::Step(number), [name, value]) if self.callee(*number).code == "Header.Set" => {
                let usual = usual_values(text_of(name));
                usual != HEADERS[HEADERS.len() - 1].1 && !usual.contains(&text_of(value))
            }
            _ => false,
        })
    }

    /// What the handler of a call of `ServeHTTP` is made by, before any adapter.
    pub fn handler_in<'v>(&self, call: &'v Value) -> Option<&'v Value> {
        self.declared(call.callee()?)?.served.filter(|one| Some(one.callee) == call.callee())?;
        let made = call.parts[0].history().0;
        let is_adapter = made.callee().is_some_and(|one| self.callee(one).is_adapter);
        Some(if is_adapter { made.parts[0].history().0 } else { made })
    }

    /// Whether the handler is another function's, or has one of the package's own behind it.
    pub fn has_stray_handler(&self, call: &Value) -> bool {
        let Some(made) = self.handler_in(call) else { return false };
        let own = call.callee().and_then(|one| self.declared(one)?.callee);
        let is_handler =
            |one: &&Value| self.kind(one).label.starts_with("Handler") && !self.kind(one).own;
        let is_stock = |one: &Value| {
            let inner = if one.shape == Shape::Boxed { &one.parts[0] } else { one };
            inner.callee().is_some_and(|maker| self.callee(maker).manner.contains("handler"))
        };
        // Among settings, one may be left out.
        let is_given = |one: &&Value| !one.is_zero() || made.parts.contains(one);
        let outer = call.parts[0].history().0;
        let behind = made.parts.iter().chain(outer.parts.iter().skip(1)).flat_map(Value::all);
        made.callee() != own || behind.filter(is_handler).filter(is_given).any(|one| !is_stock(one))
    }

    /// Our own handlers in a value: how each is called, and whether it is a setting and no next one.
    pub(super) fn stock_handlers(&self, value: &Value, is_setting: bool) -> Vec<(&'a str, bool)> {
        let manner = value.callee().map_or("", |one| &self.callee(one).manner);
        let is_setting =
            is_setting || matches!(value.shape, Shape::Record | Shape::List | Shape::Step(_));
        let inner = value.parts.iter().flat_map(|part| self.stock_handlers(part, is_setting));
        inner.chain(manner.contains("handler").then_some((manner, is_setting))).collect()
    }

    /// Whether a reader could not tell from the response which of its handlers has run.
    pub fn has_twin_handlers(&self, call: &Value) -> bool {
        let all = self.stock_handlers(call, false);
        let has_next = all.iter().any(|(_, is_setting)| !is_setting);
        let is_twin =
            |(at, one): (usize, &(&str, bool))| all[..at].iter().any(|other| other.0 == one.0);
        all.iter().enumerate().any(is_twin)
            || has_next
                && all.iter().any(|(manner, is_setting)| *is_setting && !manner.contains("custom"))
    }

    /// Whether the response is one that a plain request would get with no code in the way.
    pub fn is_untouched(&self, call: &Value, checks: &[&Check]) -> bool {
        let sent = self.request_in(call).map_or("GET", |made| text_of(&made.parts[0]));
        let is_usual = |check: &&Check| {
            ["200", "418", "\"\"", "\"ok\""].contains(&&*check.want)
                || check.how == How::Ok
                || check.want.starts_with(&format!("\"{sent} /"))
                || check.want.starts_with("\"192.0.2.1")
                || check.path.contains("Content-Type") && check.want.contains("text/plain")
        };
        let has_earned_it = |part: &Value| {
            let (made, steps) = part.history();
            self.is_wire(made) && !steps.is_empty() && checks.iter().any(|one| one.want == "\"ok\"")
        };
        // That a request finds a handler which was set up for it is no matter of course.
        let is_routed = self.stock_handlers(call, false).iter().any(|(manner, is_setting)| {
            let sign = if *manner == PLAIN_HANDLER { "\"ok\"" } else { "418" };
            *is_setting && checks.iter().any(|one| one.want == sign)
        });
        checks.iter().any(|one| one.is_status())
            && !is_routed
            && checks.iter().all(is_usual)
            && !call.parts.iter().any(has_earned_it)
    }

    pub fn is_transport(&self, value: &Value) -> bool {
        self.kind(value).fake.is_some() && self.kind(value).label.ends_with("akeTransport")
    }
}
