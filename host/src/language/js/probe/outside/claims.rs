//! The assertions about what a run asked of the outside, and what that then showed.

use heck::ToLowerCamelCase;

use super::fact::{Asked, Facts};
use super::requests::Client;
use super::{Act, Fact, Kit, Outside, Sight, react};
use crate::language::js::package::Assertions;
use crate::language::js::probe::code;
use crate::language::js::probe::program::Program;
use crate::language::js::probe::proof::{HOLE, Proof};
use crate::language::js::probe::seen::Seen;
use crate::language::js::syntax::{member, quote};

/// A test asserts so many facts of its own accord, and as many more for the sake of mutants.
const MOST_FACTS: usize = 3;

/// Of one stub's calls, so many have their arguments asserted.
const MOST_CALLS: usize = 3;

/// A longer body is asserted by its parts.
const LONGEST_BODY: usize = 500;

impl Seen {
    /// For Jest and Vitest: code that is equal to it, as far as it is known.
    fn pattern(&self) -> String {
        match self {
            _ if let Some(code) = self.literal().filter(|code| code.len() <= LONGEST_BODY) => code,
            Self::Record(fields, _) | Self::Error(fields) if self.tells() => {
                let told = fields.iter().filter(|(_, one)| one.tells()).take(8);
                format!(
                    "expect.objectContaining({})",
                    code::object(told.map(|(key, one)| (key, one.pattern())))
                )
            }
            Self::List(items, _, true) if items.len() < 4 => {
                format!("[{}]", Vec::from_iter(items.iter().map(Self::pattern)).join(", "))
            }
            Self::List(..) => "expect.any(Array)".into(),
            Self::Ends(start, _) => format!("expect.stringContaining({})", quote(start)),
            Self::Near(number) => format!("expect.closeTo({})", code::number(*number)),
            Self::Date(_) => "expect.any(Date)".into(),
            _ => match self.kind() {
                Some("string") => "expect.any(String)".into(),
                Some("number") => "expect.any(Number)".into(),
                Some("function") => "expect.any(Function)".into(),
                _ => "expect.anything()".into(),
            },
        }
    }
}

impl Sight {
    /// What a test is about: what its last step changed, or else how it differs from the usual one.
    pub fn points(&self, program: &Program, usual: Option<&Self>) -> Facts {
        let is_first = program.last().act().is_some_and(|act| act.renders() || act == Act::Request);
        let before = if is_first { usual } else { self.earlier.as_deref() };
        // Two pages differ in too much for that to say anything.
        let is_apart = !self.stressed.is_empty() || program.does(Act::Render);
        let before = before.filter(|_| !is_first || !is_apart);
        let news = before.into_iter().flat_map(|before| self.news(before));
        let mut news = Vec::from_iter(news.map(|(fact, seen)| (fact.clone(), seen)));
        news.sort_by_key(|(fact, seen)| (!self.stressed.contains(fact), fact.weight(seen)));
        // A class is a matter of style, unless it is all that shows.
        let has_more = news.first().is_some_and(|(fact, _)| !fact.is_style());
        news.retain(|(fact, _)| !has_more || !fact.is_style() || self.stressed.contains(fact));
        let stressed = self.stressed.iter().filter_map(|one| Some((one.clone(), self.get(one)?)));
        let mut stressed = Vec::from_iter(stressed);
        stressed.sort_by_key(|(fact, seen)| fact.weight(seen));
        // Where an option matters to what a step has changed, that is all there is to say.
        if news.iter().all(|(fact, _)| !self.stressed.contains(fact)) {
            news.splice(news.len().min(1)..news.len().min(1), stressed);
        }
        let is_own_doing = |entry: &str| {
            program.0.iter().any(|one| one.outside() == Some((Act::Stored, &entry.into())))
        };
        let news = Vec::from_iter(news.into_iter().filter(|(fact, _)| {
            !(is_first && matches!(fact, Fact::Stored(entry) if is_own_doing(entry)))
        }));
        let is_basic = |fact: &Fact| match fact {
            Fact::Header(name) => ["location", "set-cookie"].contains(&&**name),
            Fact::Current(_) => is_first || news.is_empty(),
            _ => matches!(fact, Fact::Status | Fact::Json | Fact::Text | Fact::Gives),
        };
        let is_told = |(fact, seen): &&(Fact, Seen)| {
            seen.tells()
                || *fact == Fact::Current(None)
                    && seen.is_undefined()
                    && self.shown.len() == 1
                    && self.asked.is_empty()
        };
        let mut all = Vec::from_iter(
            self.shown.iter().filter(is_told).filter(|one| is_basic(&one.0)).cloned(),
        );
        let is_plain = |(fact, _): &&(Fact, Seen)| {
            !matches!(
                fact,
                Fact::Property(..) | Fact::Attribute(..) | Fact::Elapsed | Fact::Hidden(_)
            )
        };
        // What has not changed is worth saying where nothing else is.
        let is_bare =
            news.is_empty() && all.is_empty() && (is_first || self.effects().next().is_none());
        let rest = self.shown.iter().filter(is_told).filter(is_plain).filter(|_| is_bare).cloned();
        for one in news.iter().cloned().chain(rest) {
            // What only the usual test shows is no point of this one, unless it has no other.
            let is_gone = is_first
                && !all.is_empty()
                && self.stressed.is_empty()
                && self.shown.iter().all(|own| own.0 != one.0);
            // These are asserted only to tell a mutant.
            let is_minor = [Fact::Elapsed, Fact::Header("content-type".into())].contains(&one.0);
            if !all.contains(&one) && !is_gone && !is_minor {
                all.push(one);
            }
        }
        all.truncate(MOST_FACTS);
        all
    }

    /// What a test must assert in order to tell it from a mutant's.
    pub fn against(&self, rival: &Self) -> Option<Proof> {
        let mut pairs = self.asked.iter().zip(&rival.asked).enumerate();
        let of_calls = pairs.find(|(_, (ours, theirs))| ours.1.is_some() && ours != theirs);
        of_calls.map(|(stub, _)| Proof::Asked(stub)).or_else(|| {
            // No person would assert a class in passing, or that a page lacks a mutant's own text.
            let is_real = |(fact, _): &(&Fact, Seen)| {
                !fact.is_style() && !format!("{fact:?}").contains("Stryker was here")
            };
            self.news(rival).filter(is_real).find_map(|(fact, ours)| {
                let claim =
                    ours.against(&rival.get(fact).unwrap_or(Seen::Code("undefined".into())), HOLE)?;
                Some(Proof::Fact(fact.clone(), claim))
            })
        })
    }
}

impl Outside {
    fn expects(&self) -> bool {
        self.style.assertions == Assertions::Expect && self.kit != Kit::Node
    }

    /// About the calls of the mock function with this name.
    pub fn claim_calls(&self, name: &str, Asked(count, calls): &Asked) -> Vec<String> {
        let calls = calls.iter().flatten().take(MOST_CALLS).enumerate();
        let is_told = |(call, given): &(usize, &Vec<Seen>)| {
            given.iter().any(Seen::tells)
                && (*call == 0 || calls.clone().any(|(_, other)| other != *given))
        };
        let told = calls.clone().filter(is_told);
        if !self.expects() {
            let times = if self.kit == Kit::Node { "callCount()" } else { "calls.length" };
            let each = told.flat_map(|(call, given)| {
                let all = Seen::List(given.clone(), given.len(), true);
                match (all.short_literal(), self.kit.arguments(name, call)) {
                    (Some(_), of) => all.claims(&of, None),
                    (None, of) => {
                        let parts = given.iter().enumerate().filter(|(_, one)| one.tells());
                        parts
                            .flat_map(|(place, one)| one.claims(&format!("{of}[{place}]"), None))
                            .collect()
                    }
                }
            });
            return [format!("assert.strictEqual({name}.mock.{times}, {count});")]
                .into_iter()
                .chain(each)
                .collect();
        }
        let each = told.map(|(call, given)| {
            match Vec::from_iter(given.iter().map(Seen::pattern)).join(", ") {
                given if *count == 1 => format!("toHaveBeenCalledWith({given})"),
                given => format!("toHaveBeenNthCalledWith({}, {given})", call + 1),
            }
        });
        let times = match count {
            0 => "not.toHaveBeenCalled()".to_owned(),
            _ => format!("toHaveBeenCalledTimes({count})"),
        };
        [times].into_iter().chain(each).map(|claim| format!("expect({name}).{claim};")).collect()
    }

    /// About the `points` of a test, and the facts that its proofs name. `gives` is its last call.
    pub fn claim_facts(
        &self,
        sight: &Sight,
        mut points: Facts,
        proofs: &[&Proof],
        client: Client,
        gives: &str,
    ) -> Vec<String> {
        let proved = proofs.iter().filter_map(|proof| {
            if let Proof::Fact(fact, claim) = proof { Some((fact, claim)) } else { None }
        });
        let most = points.len() + MOST_FACTS;
        for (fact, _) in proved.clone() {
            let is_new = points.len() < most && points.iter().all(|(known, _)| known != fact);
            points.extend(sight.get(fact).filter(|_| is_new).map(|seen| (fact.clone(), seen)));
        }
        let mut lines = Vec::new();
        for (fact, seen) in points.iter().filter(|(_, seen)| seen.tells() || seen.is_undefined()) {
            let mut of = subject(fact, client, gives);
            if let Some(line) = self.claim_whole(fact, seen, &of) {
                lines.push(line);
                continue;
            }
            if of.starts_with("await ") {
                lines.push(format!("const body = {of};"));
                of = "body".into();
            }
            let mut claims = seen.claims(&of, None);
            let more =
                proved.clone().filter(|(own, _)| *own == fact && seen.short_literal().is_none());
            for claim in more.map(|(_, claim)| claim.replace(HOLE, &of)).take(MOST_FACTS) {
                claims.extend(Some(claim).filter(|one| !claims.contains(one)));
            }
            lines.extend(claims);
        }
        lines
    }

    /// Where one assertion says all.
    fn claim_whole(&self, fact: &Fact, seen: &Seen, of: &str) -> Option<String> {
        let literal = seen.literal().filter(|code| code.len() <= LONGEST_BODY);
        let has_matchers = self.expects() && self.has_dom_matchers;
        Some(match (fact, literal.as_deref()) {
            (Fact::Count(query), Some(count @ ("0" | "1"))) if has_matchers => {
                let (verb, not) = if count == "0" { ("query", "not.") } else { ("get", "") };
                format!("expect({}).{not}toBeInTheDocument();", query.code(verb))
            }
            (Fact::Hidden(query), Some(truth)) if has_matchers => {
                let not = if truth == "true" { "not." } else { "" };
                format!("expect({}).{not}toBeVisible();", query.code("get"))
            }
            (Fact::Hidden(_), Some("true")) => format!("assert.notStrictEqual({of}, null);"),
            (Fact::Hidden(_), _) => format!("assert.strictEqual({of}, null);"),
            (Fact::Count(query), Some("0")) => {
                format!("assert.strictEqual({}, null);", query.code("query"))
            }
            (Fact::Count(query), Some("1")) => {
                format!("assert.notStrictEqual({}, null);", query.code("query"))
            }
            (Fact::Attribute(query, name), Some("null")) if has_matchers => {
                format!("expect({}).not.toHaveAttribute({});", query.code("get"), quote(name))
            }
            (Fact::Attribute(query, name), Some(value)) if has_matchers => {
                format!("expect({}).toHaveAttribute({}, {value});", query.code("get"), quote(name))
            }
            (Fact::Property(query, name), Some(value)) if self.expects() => {
                format!("expect({}).toHaveProperty({}, {value});", query.code("get"), quote(name))
            }
            (Fact::Json, _)
                if self.expects() && (literal.is_some() || matches!(seen, Seen::Record(..))) =>
            {
                let pattern = seen.pattern();
                match pattern.strip_prefix("expect.objectContaining") {
                    Some(fields) => format!("expect({of}).toMatchObject{fields};"),
                    None => format!("expect({of}).toEqual({pattern});"),
                }
            }
            (Fact::Json, Some(value)) => format!("assert.deepStrictEqual({of}, {value});"),
            (Fact::Text, Some(value)) => format!("assert.strictEqual({of}, {value});"),
            _ => return None,
        })
    }
}

/// The expression for it.
pub fn subject(fact: &Fact, client: Client, gives: &str) -> String {
    let by_client = |all: [&str; 3]| all[client as usize].to_owned();
    match fact {
        Fact::Status => by_client(["response.status", "response.statusCode", "response.status"]),
        Fact::Json => by_client(["response.body", "response.json()", "await response.json()"]),
        Fact::Text => by_client(["response.text", "response.body", "await response.text()"]),
        Fact::Header(name) if client == Client::Fetch => {
            format!("response.headers.get({})", quote(name))
        }
        Fact::Header(name) => format!("response.headers{}", member(name)),
        Fact::Current(key) => {
            format!("result.current{}", react::path(key.as_deref().unwrap_or("")))
        }
        Fact::Gives => gives.to_owned(),
        Fact::Stored(entry) => {
            let (area, key) = entry.split_once(' ').unwrap_or_default();
            format!("{area}.getItem({})", quote(key))
        }
        Fact::Title => "document.title".into(),
        Fact::Style(name) => format!("document.body.style{}", member(&name.to_lower_camel_case())),
        Fact::Elapsed => "Date.now() - start".into(),
        Fact::Count(query) => format!("{}.length", query.code("getAll")),
        Fact::Hidden(query) => {
            format!("{}.closest('[hidden], [style*=\"display: none\"]')", query.code("get"))
        }
        Fact::Property(query, name) => format!("{}{}", query.code("get"), member(name)),
        Fact::Attribute(query, name) => {
            format!("{}.getAttribute({})", query.code("get"), quote(name))
        }
    }
}

impl Fact {
    /// For a person.
    pub fn name(&self) -> String {
        subject(self, Client::Supertest, "the result")
    }
}
