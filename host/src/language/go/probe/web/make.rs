//! Makes requests whose parts belong together, and changes one part of them.

use std::sync::LazyLock;

use fastrand::Rng;
use regex::Regex;
use serde_json::Value as Json;

use super::{BAD_BODY, METHODS, Route, SEGMENTS, STATUSES, Web, text_of, usual_values};
use crate::language::go::probe::supply::{Site, Supply, used};
use crate::language::go::probe::value::{Shape, Value};
use crate::language::private::keys::pattern;
use crate::probe::text::patterns;

/// A document with one field gone, or blank.
fn lacking(document: &str, random: &mut Rng) -> Option<String> {
    let mut fields: serde_json::Map<String, Json> = serde_json::from_str(document).ok()?;
    let key = random.choice(fields.keys())?.clone();
    match random.u8(..3) {
        0 if fields[&key].is_number() => fields[&key] = random.choice([-1, 100, 1_000_000])?.into(),
        0 if fields[&key].is_string() => fields[&key] = "ada@example.com".into(),
        _ => _ = fields.shift_remove(&key),
    }
    Some(Json::Object(fields).to_string())
}

impl<'a> Supply<'a> {
    /// One of what the function at a site reads, mostly, or else of what the package does.
    fn wanted(
        &self,
        site: Site,
        list: fn(&Web) -> &Vec<String>,
        random: &mut Rng,
    ) -> Option<&'a str> {
        let analysis = &self.package.analysis;
        let own = list(&analysis.functions[site.function].web);
        let all = if own.is_empty() || random.u8(..8) == 0 { list(&analysis.web) } else { own };
        let reach = if random.bool() { all.len().min(3) } else { all.len() };
        random.choice(&all[..reach]).map(String::as_str)
    }

    fn segment(&self, site: Site, random: &mut Rng) -> String {
        let is_plain = |text: &String| {
            text.len() < 16
                && !text.is_empty()
                && text.bytes().all(|one| one.is_ascii_alphanumeric())
        };
        let own = String::from_utf8(self.piece(site, random)).ok().filter(is_plain);
        own.filter(|_| random.u8(..3) == 0)
            .unwrap_or_else(|| SEGMENTS[random.usize(..8).min(random.usize(..8))].into())
    }

    fn with_query(&self, target: &str, site: Site, random: &mut Rng) -> Option<String> {
        let key = self.wanted(site, |web| &web.queries, random)?;
        let mark = if target.contains('?') { '&' } else { '?' };
        (!target.contains(&format!("{key}=")))
            .then(|| format!("{target}{mark}{key}={}", self.segment(site, random)))
    }

    /// The routes of a handler, or else all.
    pub(super) fn routes(&self, site: Site) -> Vec<&'a Route> {
        let all = &self.package.analysis.routes;
        let own = Vec::from_iter(all.iter().filter(|one| one.handler == Some(site.root)));
        if own.is_empty() { all.iter().collect() } else { own }
    }

    /// With the function of the handler that a target leads to.
    fn aimed(&self, site: Site<'a>, target: &str) -> Site<'a> {
        let fitting = self.routes(site).into_iter().filter(|one| target.starts_with(one.start()));
        let handler = fitting.max_by_key(|one| one.start().len()).and_then(|one| one.handler);
        Site { function: handler.unwrap_or(site.function), ..site }
    }

    /// A target, and the method that its route names.
    fn target(&self, site: Site<'a>, random: &mut Rng) -> (Option<String>, String) {
        static WILDCARD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{[^/]*\}|[:*]\w*"));
        let analysis = &self.package.analysis;
        let of_pattern = |random: &mut Rng| {
            let own = analysis.words.patterns.iter().map(String::as_str);
            let source = random.choice(Vec::from_iter(own.filter(|one| one.contains('/'))))?;
            patterns::sample(&source.replace("[^/]+", "[12]"), random)
                .filter(|one| one.starts_with('/'))
        };
        let route = random.choice(self.routes(site)).map(|one| one.pattern.clone());
        let named = self.wanted(site, |web| &web.paths, random).map(String::from);
        let whole = match random.u8(..20) {
            0 => Some("/unknown".into()),
            // A router may be mounted below another.
            1 | 2 => named.zip(route).map(|(start, rest)| match rest.split_once(' ') {
                Some((method, path)) => format!("{method} {start}{path}"),
                None => start + &rest,
            }),
            3..6 => of_pattern(random).or(named),
            _ => route.or(if random.bool() { of_pattern(random).or(named) } else { named }),
        };
        let whole = whole.unwrap_or("/".into()).replace("{$}", "").replace("//", "/");
        let (method, path) = whole.rsplit_once(' ').map_or((None, &*whole), |(a, b)| (Some(a), b));
        let site = self.aimed(site, path);
        let mut path = WILDCARD
            .replace_all(path, |_: &regex::Captures| self.segment(site, random))
            .into_owned();
        if path.len() > 1 && path.ends_with('/') && random.bool() {
            path += &self.segment(site, random);
        }
        while random.u8(..3) == 0
            && let Some(longer) = self.with_query(&path, site, random)
        {
            path = longer;
        }
        (method.map(String::from), path)
    }

    fn request_body(&self, site: Site, random: &mut Rng) -> String {
        let document = self.wanted(site, |web| &web.bodies, random);
        match (random.u8(..10), document) {
            (0, _) => BAD_BODY.into(),
            (1, _) if let Some(form) = self.with_query("", site, random) => form[1..].into(),
            (2..5, Some(whole)) if let Some(less) = lacking(whole, random) => less,
            (_, Some(whole)) => whole.to_owned(),
            _ => random.choice([r#"{"id":1}"#, "apple"]).unwrap_or_default().into(),
        }
    }

    fn header_value(&self, name: &str, site: Site<'a>, random: &mut Rng) -> String {
        match random.choice(usual_values(name)) {
            _ if name == "Cookie" => {
                let cookie = self.wanted(site, |web| &web.cookies, random).unwrap_or("session");
                format!("{cookie}={}", self.segment(site, random))
            }
            Some(value) if random.u8(..5) > 0 => value.to_string(),
            _ => self.segment(site, random),
        }
    }

    /// A text for a part of a request, or of a response from a fake.
    pub fn wire_text(&self, site: Site<'a>, random: &mut Rng) -> Vec<u8> {
        let mut wanted =
            |list, usual: &str| self.wanted(site, list, random).unwrap_or(usual).to_owned();
        match site.name {
            "method" => {
                let own = wanted(|web| &web.methods, "GET");
                if random.bool() {
                    own
                } else {
                    METHODS[random.usize(..7).min(random.usize(..4))].into()
                }
            }
            "header" => {
                let own = wanted(|web| &web.headers, "Content-Type");
                let has_cookies =
                    !self.package.analysis.functions[site.function].web.cookies.is_empty();
                if has_cookies && random.bool() { "Cookie".into() } else { own }
            }
            "wildcard" => wanted(|web| &web.wildcards, "id"),
            "target" => self.target(site, random).1,
            "body" => self.request_body(site, random),
            "user" => "ada".into(),
            "password" => "secret".into(),
            _ => self.segment(site, random),
        }
        .into()
    }

    pub fn wire_number(random: &mut Rng) -> i128 {
        STATUSES[random.usize(..STATUSES.len()).min(random.usize(..STATUSES.len()))]
    }

    pub fn is_wire(&self, value: &Value) -> bool {
        value.callee().is_some_and(|one| self.callee(one).is_wire)
    }

    pub fn is_request(&self, kind: usize) -> bool {
        self.makers[kind].iter().any(|&one| self.callee(one).is_wire)
    }

    /// One whose parts belong together.
    pub fn request(&self, kind: usize, site: Site<'a>, random: &mut Rng) -> Option<Value> {
        let (method, target) = self.target(site, random);
        let site = self.aimed(site, &target);
        let drawn = self.wire_text(Site { name: "method", ..site }, random);
        let method = method.filter(|_| random.u8(..10) > 0).map_or(drawn, Vec::from);
        let body = method.starts_with(b"P").then(|| self.request_body(site, random).into());
        let texts = Vec::from_iter([method, target.into()].into_iter().chain(body));
        let maker = *self.makers[kind]
            .iter()
            .find(|&&one| self.callee(one).parameters.len() == texts.len())?;
        let parts = texts
            .into_iter()
            .map(|text| Value::leaf(self.callee(maker).parameters[0], Shape::Text(text)));
        let mut request = Value { kind, shape: Shape::Call(maker), parts: parts.collect() };
        // With no router before it, a handler is told the parts of its path.
        let own = &self.package.analysis.functions[site.root].web.wildcards;
        for name in own.iter().filter(|_| own.len() < 4 && site.root == site.function) {
            let texts = [name.clone(), self.segment(site, random)];
            request = self.after(request, "SetPathValue", texts)?;
        }
        while random.u8(..4) == 0 {
            request = self.with_header(request, site, random)?;
        }
        Some(request)
    }

    fn after(&self, request: Value, code: &str, texts: [String; 2]) -> Option<Value> {
        let step =
            *self.changers[request.kind].iter().find(|&&one| self.callee(one).code == code)?;
        let parts = texts
            .map(|text| Value::leaf(self.callee(step).parameters[1], Shape::Text(text.into())));
        let step = Value { kind: request.kind, shape: Shape::Step(step), parts: parts.into() };
        Some(used(request, step))
    }

    fn with_header(&self, request: Value, site: Site<'a>, random: &mut Rng) -> Option<Value> {
        let name =
            String::from_utf8(self.wire_text(Site { name: "header", ..site }, random)).ok()?;
        let value = self.header_value(&name, site, random);
        self.after(request, "Header.Set", [name, value])
    }

    /// The same request with one thing more or other.
    pub fn vary_request(&self, request: &Value, site: Site<'a>, random: &mut Rng) -> Option<Value> {
        let made = Some(request.history().0).filter(|made| self.is_wire(made))?;
        let target = text_of(&made.parts[1]);
        let (site, mut other) = (self.aimed(site, target), made.clone());
        let (place, text) = match random.u8(..10) {
            0..3 => return self.with_header(request.clone(), site, random),
            3..5 => (1, self.with_query(target, site, random)?),
            5 | 6 => {
                let (start, _) = random.choice(Vec::from_iter(target.match_indices(['/', '='])))?;
                let end = target[start + 1..]
                    .find(['/', '?', '&'])
                    .map_or(target.len(), |at| start + 1 + at);
                (
                    1,
                    format!(
                        "{}{}{}",
                        &target[..=start],
                        self.segment(site, random),
                        &target[end..]
                    ),
                )
            }
            7 => (2, lacking(text_of(made.parts.get(2)?), random)?),
            8 => (
                0,
                String::from_utf8(self.wire_text(Site { name: "method", ..site }, random)).ok()?,
            ),
            _ => (2, self.request_body(site, random)),
        };
        if place == other.parts.len() {
            let longer = self.makers[made.kind]
                .iter()
                .find(|&&one| self.callee(one).parameters.len() == 3)?;
            other.shape = Shape::Call(*longer);
            other.parts[0].shape = Shape::Text("POST".into());
            other.parts.push(other.parts[0].clone());
        }
        other.parts[place].shape = Shape::Text(text.into());
        Some(request.replacing(made, &other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_document_with_one_change_is_still_a_document() {
        for seed in 0..40 {
            let whole = r#"{"id":"apple","price":2}"#;
            let less = lacking(whole, &mut Rng::with_seed(seed)).unwrap();
            assert!(less != whole && less.parse::<Json>().unwrap().is_object(), "{less}");
        }
    }
}
