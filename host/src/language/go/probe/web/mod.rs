//! Requests to a package's handlers, and what its code shows of those that it expects.

mod contrast;
mod judge;
mod make;
mod route;
mod title;

use std::collections::HashSet;

use heck::ToSnakeCase;
use serde::Deserialize;

use super::value::{Shape, Value};

pub use contrast::Contrast;

const METHODS: [&str; 7] = ["GET", "POST", "PUT", "DELETE", "PATCH", "OPTIONS", "HEAD"];

/// For a part of a path, or the value of a query.
const SEGMENTS: [&str; 8] = ["1", "apple", "2", "unknown", "0", "true", "-1", "200"];

/// The manner of the handler that answers "ok".
const PLAIN_HANDLER: &str = "a handler";

/// What no decoder takes.
const BAD_BODY: &str = "not json";

const STATUSES: [i128; 6] = [200, 404, 500, 201, 401, 429];

/// Values by a word in the header's name.
const HEADERS: [(&str, &[&str]); 12] = [
    ("-ip", &["203.0.113.7"]),
    ("forwarded-for", &["203.0.113.7"]),
    ("content-type", &["application/json", "application/x-www-form-urlencoded", "text/plain"]),
    ("authorization", &["Bearer secret", "Basic YWRhOnNlY3JldA=="]),
    ("origin", &["https://example.com"]),
    ("encoding", &["gzip", "deflate"]),
    ("method", &["POST", "PUT", "DELETE"]),
    ("accept", &["application/json", "text/html"]),
    ("host", &["example.org"]),
    ("proto", &["https"]),
    ("range", &["bytes=0-1"]),
    ("", &["secret", "1"]),
];

/// What code shows of the requests that it expects.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Web {
    paths: Vec<String>,
    methods: Vec<String>,
    queries: Vec<String>,
    headers: Vec<String>,
    wildcards: Vec<String>,
    cookies: Vec<String>,
    bodies: Vec<String>,
}

/// With the place of its handler among the functions.
#[derive(Deserialize)]
pub struct Route {
    pattern: String,
    handler: Option<usize>,
}

impl Web {
    /// Those that are ordinary in a target.
    pub fn words(&self) -> HashSet<&str> {
        let own = self.paths.iter().chain(&self.queries).flat_map(|one| one.split(['/', ' ']));
        own.chain(["", "1", "apple", "unknown"]).collect()
    }
}

impl Route {
    /// Of its path, up to the first wildcard.
    fn start(&self) -> &str {
        let path = self.pattern.rsplit(' ').next().unwrap_or("");
        path.split(['{', ':', '*']).next().unwrap_or("")
    }
}

/// How a test sends a request to what a function gives.
#[derive(Clone, Copy, Deserialize)]
pub struct Served {
    pub callee: usize,
    pub adapter: Option<usize>,
}

fn text_of(value: &Value) -> &str {
    if let Shape::Text(text) = &value.shape { str::from_utf8(text).unwrap_or("") } else { "" }
}

/// The name that `net/http` has for it.
pub fn status_name(code: &str) -> Option<&'static str> {
    const NAMES: &str = "200 OK 201 Created 202 Accepted 204 NoContent 206 PartialContent \
        301 MovedPermanently 302 Found 303 SeeOther 304 NotModified 307 TemporaryRedirect \
        308 PermanentRedirect 400 BadRequest 401 Unauthorized 403 Forbidden 404 NotFound \
        405 MethodNotAllowed 406 NotAcceptable 409 Conflict 410 Gone 412 PreconditionFailed \
        413 RequestEntityTooLarge 415 UnsupportedMediaType 418 Teapot 422 UnprocessableEntity \
        429 TooManyRequests 500 InternalServerError 501 NotImplemented 502 BadGateway \
        503 ServiceUnavailable 504 GatewayTimeout";
    NAMES.split_whitespace().skip_while(|word| *word != code).nth(1)
}

/// What a JSON body gives as the reason for a refusal, in quotes.
fn complaint(body: &[u8]) -> Option<String> {
    let body: serde_json::Value = serde_json::from_slice(body).ok()?;
    let reasons = ["/error", "/error/message", "/message", "/detail", "/title"];
    let mut texts = reasons.into_iter().filter_map(|path| body.pointer(path)?.as_str());
    let is_brief = |text: &&str| (1..=48).contains(&text.len()) && !text.contains(char::is_control);
    texts.find(is_brief).map(|text| format!("'{text}'"))
}

/// For a setting of a handler, by the last word of its name.
pub fn usual_settings(name: &str) -> &'static [&'static str] {
    match name.to_snake_case().trim_end_matches('s').rsplit('_').next() {
        Some("method") => &METHODS[..4],
        Some("header") => &["X-Request-Id", "Content-Type"],
        Some("user" | "username" | "login") => &["ada", "grace"],
        Some("password" | "secret") => &["secret", "other-secret"],
        _ => &[],
    }
}

fn usual_values(header: &str) -> &'static [&'static str] {
    let name = header.to_lowercase();
    HEADERS.iter().find(|(word, _)| name.contains(word)).map_or(&[], |one| one.1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_header_gets_values_of_its_own_kind() {
        let names = ["X-Forwarded-For", "X-Forwarded-Proto", "X-Forwarded-Host"];
        let firsts = names.map(|name| usual_values(name)[0]);
        assert_eq!(firsts, ["203.0.113.7", "https", "example.org"]);
    }

    #[test]
    fn a_refusal_is_told_by_its_brief_reason() {
        let told = |body: &str| complaint(body.as_bytes());
        assert_eq!(told(r#"{"status":400,"error":"no name"}"#).unwrap(), "'no name'");
        assert_eq!(told(r#"{"error":{"message":"gone"}}"#).unwrap(), "'gone'");
        assert_eq!([r#"{"error":"a\nb"}"#, r#"{"error":1}"#, "{"].map(told), [None, None, None]);
    }

    #[test]
    fn a_status_has_the_name_of_its_constant() {
        assert_eq!(["200", "404", "299"].map(status_name), [Some("OK"), Some("NotFound"), None]);
    }
}
