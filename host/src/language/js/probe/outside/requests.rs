//! Makes requests to the package's servers, and writes them for the client that its tests have.

use std::sync::LazyLock;

use regex::Regex;

use super::{Act, Fact, Outside, Server, Sight};
use crate::language::js::probe::code::{self, Names};
use crate::language::js::probe::generate::{Generator, one, pick};
use crate::language::js::probe::program::{Access, Callee, Program, Step};
use crate::language::js::probe::seen::Seen;
use crate::language::js::probe::target::{Member, Shape};
use crate::language::js::probe::types::Type;
use crate::language::js::probe::value::{Text, Value};
use crate::language::js::syntax::quote;
use crate::language::private::keys::pattern;

/// The places of a request's arguments.
pub const PARAMETERS: usize = 0;
pub const QUERY: usize = 1;
pub const HEADERS: usize = 2;
pub const BODY: usize = 3;

/// An id that nothing has, however much other tests have made.
pub const UNKNOWN_ID: f64 = 9999.0;

/// A route that no server has.
const ASTRAY: &str = "GET /unknown";

static PARAMETER: LazyLock<Regex> = LazyLock::new(|| pattern(r":([0-9A-Za-z_]+)"));

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Client {
    Supertest,
    Inject,
    /// What it gives is a `Response`.
    Fetch,
}

pub fn parameters_in(route: &str) -> impl Iterator<Item = &str> {
    PARAMETER.captures_iter(route).map(|found| found.extract::<1>().1[0])
}

impl Outside {
    /// Puts a server's routes in the form that a request can have, and adds those to be guessed.
    /// Gives how many of them are the server's own word.
    pub fn complete(&self, shape: &mut Shape) -> usize {
        static EXTRA: LazyLock<Regex> = LazyLock::new(|| pattern(r"\{.*?\}|\(.*?\)|\?"));
        let Some(server) = shape.server else { return 0 };
        for member in &mut shape.members {
            member.key = EXTRA.replace_all(&member.key, "").replace('*', "any").into();
        }
        let known = shape.members.len();
        let is_mounted =
            server == Server::Middleware || server == Server::Handler && self.has_express;
        let guesses = if known == 0 { self.routes.guesses(!is_mounted) } else { Vec::new() };
        let guesses = guesses.into_iter().chain((!is_mounted).then(|| ASTRAY.to_owned()));
        shape.members.extend(guesses.map(|key| Member {
            key: key.into(),
            act: Some(Act::Request),
            ..Member::default()
        }));
        known
    }

    pub fn note_creation(&mut self, program: &Program, sight: &Sight) {
        fn path_to_id(seen: &Seen) -> Option<Vec<Text>> {
            let Seen::Record(fields, _) = seen else { return None };
            let is_id = |(key, one): &&(String, Seen)| {
                key.to_lowercase().ends_with("id")
                    && matches!(one.kind(), Some("number" | "string"))
            };
            let inner = || {
                let mut fields = fields.iter();
                fields.find_map(|(key, one)| {
                    Some([vec![key.as_str().into()], path_to_id(one)?].concat())
                })
            };
            fields.iter().find(is_id).map(|(key, _)| vec![key.as_str().into()]).or_else(inner)
        }
        let is_first =
            program.0.iter().filter(|step| step.act() == Some(Act::Request)).count() == 1;
        let path = sight.get(&Fact::Json).filter(|_| program.last().writes() && is_first);
        if let Some(path) = path.as_ref().and_then(path_to_id) {
            // Later ones are plainer.
            self.creations.retain(|(other, _)| other.last().callee != program.last().callee);
            self.creations.push((program.clone(), path));
        }
    }

    pub fn client(&self, server: Server) -> Client {
        match server {
            Server::Fastify => Client::Inject,
            Server::Hono => Client::Fetch,
            _ if self.has_supertest => Client::Supertest,
            _ => Client::Fetch,
        }
    }

    /// What `http.createServer` can take. The worker's `send` makes the same.
    fn listener(&self, server: Server, code: &str) -> String {
        let last = "(_req, res) => res.end()";
        match server {
            Server::Koa => format!("{code}.callback()"),
            Server::Express | Server::Node => code.to_owned(),
            Server::Middleware if self.has_express => {
                format!("express().use(express.json(), {code}).use({last})")
            }
            _ if self.has_express => format!("express().use(express.json(), {code})"),
            Server::Middleware => format!("(req, res) => {code}(req, res, () => res.end())"),
            _ => code.to_owned(),
        }
    }

    /// An expression that gives a promise of the response.
    pub fn request(&self, server: Server, step: &Step, names: &Names) -> String {
        let (method, _) =
            step.outside().and_then(|(_, route)| route.split_once(' ')).unwrap_or_default();
        let (app, url) = (names.value(&step.receiver), url(step, names));
        let Value::Object(headers) = &step.arguments[HEADERS] else { return String::new() };
        let mut headers =
            Vec::from_iter(headers.iter().map(|(name, one)| (&**name, names.value(one))));
        let (body, client) =
            (step.arguments.get(BODY).map(|one| names.value(one)), self.client(server));
        if client == Client::Supertest {
            let set = headers.iter().map(|(name, value)| format!(".set({}, {value})", quote(name)));
            let rest = String::from_iter(set.chain(body.map(|body| format!(".send({body})"))));
            return format!(
                "request({}).{}({url}){rest}",
                self.listener(server, &app),
                method.to_lowercase()
            );
        }
        let is_inject = client == Client::Inject;
        let mut fields =
            Vec::from_iter((method != "GET" || is_inject).then(|| ("method", quote(method))));
        fields.extend(is_inject.then(|| ("url", url.clone())));
        headers.extend(
            body.as_ref()
                .filter(|_| !is_inject)
                .map(|_| ("content-type", quote("application/json"))),
        );
        fields
            .extend((!headers.is_empty()).then(|| ("headers", code::object(headers.into_iter()))));
        fields.extend(body.map(|body| match is_inject {
            true => ("payload", body),
            false => ("body", format!("JSON.stringify({body})")),
        }));
        let (has_fields, options) = (!fields.is_empty(), code::object(fields.into_iter()));
        let rest = if has_fields { format!("{url}, {options}") } else { url };
        match server {
            Server::Fastify => format!("{app}.inject({options})"),
            Server::Hono => format!("{app}.request({rest})"),
            Server::Node => format!("sendRequest({app}, {rest})"),
            _ => format!("sendRequest(http.createServer({}), {rest})", self.listener(server, &app)),
        }
    }
}

/// As code. The worker's `urlOf` makes the same.
pub fn url(step: &Step, names: &Names) -> String {
    let encode = |text: &str| {
        String::from_iter(text.bytes().map(|byte| {
            match byte.is_ascii_alphanumeric() || b"-_.!~*'()".contains(&byte) {
                true => char::from(byte).to_string(),
                false => format!("%{byte:02X}"),
            }
        }))
    };
    let part = |value: &Value| match value {
        Value::Var(_) => format!("${{{}}}", names.value(value)),
        Value::Text(text) => encode(text),
        other => encode(&names.value(other)),
    };
    let fields =
        |place: usize| if let Value::Object(all) = &step.arguments[place] { &all[..] } else { &[] };
    let (_, path) = step.outside().and_then(|(_, route)| route.split_once(' ')).unwrap_or_default();
    let path = path.replace(['`', '\\', '$'], "");
    let path = PARAMETER.replace_all(&path, |found: &regex::Captures| {
        let given = fields(PARAMETERS).iter().find(|(key, _)| **key == found[1]);
        given.map(|(_, value)| part(value)).unwrap_or_default()
    });
    let pairs = fields(QUERY).iter().map(|(key, value)| format!("{}={}", encode(key), part(value)));
    let url = format!("{path}?{}", Vec::from_iter(pairs).join("&"));
    match url.trim_end_matches('?') {
        url if url.contains("${") => format!("`{url}`"),
        url => quote(url),
    }
}

impl Generator<'_> {
    /// The arguments of a request.
    pub fn request(&mut self, route: &str) -> Vec<Value> {
        let parameters = parameters_in(route).map(|name| match self.random.u8(..10) {
            0..7 if name.to_lowercase().ends_with("id") => {
                (name.into(), Value::number(one(&[1.0, 1.0, UNKNOWN_ID], self.random)))
            }
            _ => self.wire_field(&name.into()),
        });
        let mut all = [parameters.collect(), Vec::new(), Vec::new()].map(Value::Object).to_vec();
        if ["POST", "PUT", "PATCH"].iter().any(|method| route.starts_with(method)) {
            all.push(self.body());
        }
        for place in [QUERY, HEADERS] {
            if self.chance(25) {
                self.add_to_request(&mut all, place);
            }
        }
        all
    }

    fn body(&mut self) -> Value {
        let form = pick(&self.known.outside.routes.forms, self.random).map_or(&[][..], |one| one);
        let share = one(&[0, 100], self.random);
        let mut fields = Vec::new();
        for (key, ty, optional) in form {
            if !optional || self.chance(share) {
                fields.push(self.listed_field(key, ty, 0));
            }
        }
        Value::Object(fields)
    }

    /// As a schema has it, if one does.
    fn wire_field(&mut self, key: &Text) -> (Text, Value) {
        let fields = self.known.outside.routes.forms.iter().flatten();
        match self.random.choice(Vec::from_iter(fields.filter(|one| one.0 == *key))) {
            Some((_, ty, _)) => self.listed_field(key, ty, 0),
            None if Type::by_name(key) == Type::Number => (key.clone(), self.number()),
            None => self.listed_field(key, &Type::Text, 0),
        }
    }

    /// Gives a request another body, or one more field in its query or its headers.
    pub fn add_to_request(&mut self, arguments: &mut [Value], place: usize) -> Option<()> {
        let routes = &self.known.outside.routes;
        let key = match place {
            BODY => {
                *arguments.get_mut(BODY)? = self.body();
                return Some(());
            }
            HEADERS => self.random.choice(&routes.headers)?,
            _ if self.chance(25) => &pick(pick(&routes.forms, self.random)?, self.random)?.0,
            _ => self.random.choice(&routes.queries)?,
        };
        let field = match &**key {
            "authorization" => (key.clone(), Value::text("Bearer secret")),
            _ => self.wire_field(key),
        };
        let Value::Object(fields) = &mut arguments[place] else { return None };
        fields.retain(|(known, _)| known != key);
        fields.push(field);
        Some(())
    }

    /// The last request with each field that a refusal names.
    pub fn comply(&mut self, program: &Program, refusal: &str) -> Option<Program> {
        let mut program = program.clone();
        let arguments = &mut program.0.last_mut()?.arguments;
        let place = if arguments.len() > BODY { BODY } else { QUERY };
        let Value::Object(fields) = arguments.get_mut(place)? else { return None };
        let words = Vec::from_iter(refusal.split(|one: char| !one.is_alphanumeric() && one != '_'));
        let forms = self.known.outside.routes.forms.iter().flatten();
        for (key, ..) in forms.filter(|(key, ..)| words.contains(&&**key)) {
            fields.retain(|(known, _)| known != key);
            fields.push(self.wire_field(key));
        }
        Some(program)
    }

    /// The last request, about what an earlier one has made.
    pub fn about_creation(&mut self, program: &Program) -> Option<Program> {
        let (mut last, all) = (program.last().clone(), &self.known.outside.creations);
        let path_of = |step: &Step| Some(step.outside()?.1.split_once(' ')?.1.to_owned());
        let path = path_of(&last)?;
        let near = all
            .iter()
            .filter(|(one, _)| path_of(one.last()).is_some_and(|own| path.starts_with(&own)));
        let (creation, keys) = self.random.choice(Vec::from_iter(near))?;
        let mut steps = creation.0.clone();
        last.receiver = creation.last().receiver.clone();
        if let Value::Object(parameters) = &mut last.arguments[PARAMETERS]
            && let Some((_, id)) = parameters.last_mut()
        {
            for key in keys {
                let callee = Callee::Member { key: key.clone(), access: Access::Get, target: None };
                steps.push(Step {
                    callee,
                    receiver: Value::Var(steps.len() - 1),
                    arguments: Vec::new(),
                });
            }
            *id = Value::Var(steps.len() - 1);
        }
        let is_whole = last.uses().all(|used| used < steps.len());
        is_whole.then(|| Program([steps, vec![last]].concat()))
    }
}
