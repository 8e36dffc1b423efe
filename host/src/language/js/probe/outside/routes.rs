//! What the source shows of the requests that it expects: their paths, fields and headers.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, BindingPattern, Expression, ObjectExpression};
use oxc::semantic::AstNode;
use regex::Regex;
use serde::Deserialize;

use crate::language::js::probe::types::Type;
use crate::language::js::probe::value::{Text, Value};
use crate::language::js::syntax::{Chain, Tree};
use crate::language::private::keys::pattern;
use crate::probe::text::is_among;

/// Of a server that keeps no list of its routes, so many are guessed.
const MOST_GUESSES: usize = 40;

/// Values for a schema's field, by a word in what it says of that.
const SAMPLES: [(&str, &str); 7] = [
    ("password", "correct-horse-1"),
    ("email", "ada@example.com"),
    ("uuid", "123e4567-e89b-42d3-a456-426614174000"),
    ("objectid", "507f1f77bcf86cd799439011"),
    ("datetime", "2024-01-15T12:00:00Z"),
    ("url(", "https://example.com/"),
    ("uri(", "https://example.com/"),
];

/// The worker's `servers.js` has the same names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Server {
    Express,
    Router,
    Fastify,
    Hono,
    Koa,
    Node,
    /// A function of a request and a response.
    Handler,
    Middleware,
}

/// Each field with whether it may be left out.
pub type Fields = Vec<(Text, Type, bool)>;

#[derive(Default)]
pub struct Routes {
    pub paths: BTreeSet<String>,
    methods: BTreeSet<String>,
    /// What its schemas describe, and what its functions read of a body.
    pub forms: Vec<Fields>,
    pub queries: BTreeSet<Text>,
    pub headers: BTreeSet<Text>,
}

/// A field of a schema, in the words of zod, Joi, JSON Schema or the like.
fn described(tree: &Tree, value: &Expression) -> Option<(Type, bool)> {
    static KIND: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"\b(array|enum|string|text|email|number|integer|int|boolean|date|object)\b")
    });
    let text = tree.text(value).to_lowercase();
    (!value.is_function() && !value.is_literal()).then_some(())?;
    let words = tree.inside(value.node_id()).filter_map(|node| node.kind().as_string_literal());
    let words = words.filter(|one| !KIND.is_match(&one.value) && !one.value.contains(' '));
    let choices = Vec::from_iter(words.map(|one| Type::Exactly(Value::text(&one.value))));
    let sample = SAMPLES.iter().find(|(word, _)| text.contains(word));
    let ty = match &KIND.captures(&text)?[1] {
        _ if text.contains("boolean") => Type::Bool,
        "array" => Type::List(Type::Text.into()),
        "object" => Type::Record(Vec::new()),
        "number" | "integer" | "int" => Type::Number,
        _ if !choices.is_empty() && (text.contains("enum") || text.contains("valid(")) => {
            Type::OneOf(choices)
        }
        _ if let Some((_, sample)) = sample => Type::Exactly(Value::text(sample)),
        "date" => Type::Exactly(Value::text("2024-01-15")),
        _ => Type::Text,
    };
    Some((ty, ["optional", "default", "nullish"].iter().any(|word| text.contains(word))))
}

impl Routes {
    pub fn note(&mut self, tree: &Tree) {
        let mut read = Vec::<(Option<u32>, Text)>::new();
        for node in tree.nodes() {
            match node.kind() {
                AstKind::StringLiteral(text) => self.note_text(&text.value),
                AstKind::RegExpLiteral(literal) => {
                    static GROUP: LazyLock<Regex> = LazyLock::new(|| pattern(r"\(.*?\)"));
                    let source = GROUP.replace_all(&literal.regex.pattern.text, ":id");
                    self.note_text(source.replace("\\/", "/").trim_matches(['^', '$']));
                }
                AstKind::ObjectExpression(object) => self.note_schema(tree, object),
                _ => {}
            }
            let function =
                || tree.function_around(node.id()).map(|one| oxc::span::GetSpan::span(&one).start);
            for (holder, key) in reads(node) {
                match holder {
                    "body" | "payload" | "json" => read.push((function(), key.into())),
                    "query" | "searchParams" => _ = self.queries.insert(key.into()),
                    "headers" | "header" => _ = self.headers.insert(key.to_lowercase().into()),
                    _ => {}
                }
            }
        }
        read.sort();
        read.dedup();
        self.forms.extend(read.chunk_by(|one, next| one.0 == next.0).map(|own| {
            let guess = |key| Some(Type::by_name(key)).filter(|ty| *ty != Type::Any);
            Vec::from_iter(
                own.iter().map(|(_, key)| (key.clone(), guess(key).unwrap_or(Type::Text), false)),
            )
        }));
    }

    fn note_text(&mut self, text: &str) {
        static PATH: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(/[\w:.-]{1,40}){0,6}/?$"));
        if text.starts_with('/') && PATH.is_match(text) {
            self.paths.insert(text.to_owned());
        } else if is_among("POST PUT PATCH DELETE OPTIONS", text) {
            self.methods.insert(text.to_owned());
        }
    }

    fn note_schema(&mut self, tree: &Tree, object: &ObjectExpression) {
        let fields = object.properties.iter().filter_map(|one| {
            let field = one.as_property()?;
            let key = field.key.static_name().filter(|key| !is_among("body params query", key))?;
            let (ty, optional) = described(tree, &field.value)?;
            Some((key.as_ref().into(), ty, optional))
        });
        let fields: Fields = fields.collect();
        if 2 * fields.len() > object.properties.len() && !self.forms.contains(&fields) {
            self.forms.push(fields);
        }
    }

    /// For a server that keeps no list.
    pub fn guesses(&self, has_paths: bool) -> Vec<String> {
        let paths = self.paths.iter().filter(|_| has_paths).map(|path| match path.len() {
            2.. if path.ends_with('/') => format!("{path}:id"),
            _ => path.clone(),
        });
        let methods =
            BTreeSet::from_iter(self.methods.iter().map(|one| &**one).chain(["GET", "POST"]));
        let routes = ["/".to_owned()]
            .into_iter()
            .chain(paths)
            .flat_map(|path| methods.iter().map(move |method| format!("{method} {path}")));
        routes.take(MOST_GUESSES).collect()
    }
}

/// The last word of each thing from which a node reads a key, and that key.
fn reads<'a>(node: &AstNode<'a>) -> Vec<(&'a str, String)> {
    let last = |holder: &'a Expression<'a>| match holder {
        Expression::AwaitExpression(inner) => Chain::of(&inner.argument).last(),
        _ => Chain::of(holder).last(),
    };
    match node.kind() {
        AstKind::StaticMemberExpression(read)
            if !is_among("get has length", &read.property.name) =>
        {
            vec![(last(&read.object), read.property.name.to_string())]
        }
        AstKind::ComputedMemberExpression(read) => Vec::from_iter(
            read.static_property_name().map(|key| (last(&read.object), key.to_string())),
        ),
        AstKind::CallExpression(call)
            if let [Argument::StringLiteral(key)] = &call.arguments[..] =>
        {
            let chain = Chain::of(&call.callee);
            let holder = match chain.words[..] {
                ["get"] if is_among("req request ctx", chain.name()) => "headers",
                ["get"] => chain.name(),
                [.., holder, "get"] | [.., holder] => holder,
                [] => "",
            };
            vec![(holder, key.value.to_string())]
        }
        AstKind::VariableDeclarator(one)
            if let (BindingPattern::ObjectPattern(all), Some(init)) = (&one.id, &one.init) =>
        {
            let keys = all.properties.iter().filter_map(|field| field.key.static_name());
            keys.map(|key| (last(init), key.to_string())).collect()
        }
        _ => Vec::new(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::js::syntax;

    #[test]
    fn requests_are_read_from_schemas_and_from_what_handlers_take() {
        let source = r"
            const user = z.object({ mail: z.string().email(), role: z.enum(['a', 'b']).optional() });
            app.post('/users/', (req) => { const { name } = req.body; return req.body.age + req.query.page; });
            if (req.method === 'PUT' && /^\/keys\/(\w+)$/.test(req.url)) req.get('X-Key');";
        let mut routes = Routes::default();
        syntax::parse(source, false, |tree| routes.note(tree));
        let keys =
            routes.forms.iter().map(|form| Vec::from_iter(form.iter().map(|one| (&*one.0, one.2))));
        assert_eq!(
            Vec::from_iter(keys),
            [[("mail", false), ("role", true)], [("age", false), ("name", false)]]
        );
        assert_eq!(
            (&routes.queries, &routes.headers),
            (&["page".into()].into(), &["x-key".into()].into())
        );
        let guesses = routes.guesses(true);
        assert!(
            ["PUT /keys/:id", "GET /users/:id"]
                .iter()
                .all(|one| guesses.contains(&one.to_string()))
        );
    }
}
