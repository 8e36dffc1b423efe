//! Where requests go, and the credentials that go with them.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use reqwest::Url;
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use super::service::{Protocol, Service};
use crate::domain::Problem;

/// A shorter value is a placeholder for a local server, and may well be a word in an answer.
const SHORTEST_SECRET: usize = 8;

/// What the user says about reaching the model.
#[derive(Clone, Default)]
pub struct Endpoint {
    pub base_url: Option<String>,
    /// Whether a file in the package chose it. Anyone may have written that, so it gets no secret.
    pub from_package: bool,
    /// Each as `Name: value`.
    pub headers: Vec<String>,
    pub timeout: Option<Duration>,
}

pub struct Address {
    pub url: Url,
    pub headers: HeaderMap,
    /// What to tell a user who is turned away.
    pub key_hint: String,
    secrets: Vec<String>,
}

fn variable(name: &str) -> Option<String> {
    Some(std::env::var(name).ok()?.trim().to_owned()).filter(|value| !value.is_empty())
}

impl Address {
    pub fn new(service: &Service, model: &str, endpoint: &Endpoint) -> Result<Self> {
        let chosen = endpoint.base_url.clone().or_else(|| variable(service.url_variable?));
        let base = chosen.as_deref().or(service.url).with_context(|| {
            Problem::input(
                format!("{}:{model} has no address", service.prefix),
                format!("set {}, or pass --base-url", service.url_variable.unwrap_or_default()),
            )
        })?;
        let url =
            route(service, base, model, variable("OPENAI_API_VERSION")).context(Problem::input(
                "the base URL is not an HTTP address",
                "write it like http://localhost:8080/v1",
            ))?;
        let found = service.key_variables.iter().find_map(|name| Some((*name, variable(name)?)));
        let name = found.as_ref().map_or(service.key_variables[0], |(name, _)| name);
        let key_hint = match (&found, endpoint.from_package) {
            (_, true) => format!(
                "{name} is never sent to a base-url from testwright.toml; if you trust the address, pass it as --base-url"
            ),
            (Some(_), _) => format!("check the key in {name}, and its account's credit"),
            (None, _) => format!("put your key in {name}"),
        };
        ensure!(
            found.is_some() || chosen.is_some() || !service.needs_key,
            Problem::environment(
                "there is no API key",
                format!("{key_hint}, or name a server that needs none with --base-url")
            )
        );

        let mut lines = Vec::from_iter(found.map(|(_, key)| match service.key_header {
            Some(header) => format!("{header}: {key}"),
            None => format!("authorization: Bearer {key}"),
        }));
        lines.extend(endpoint.headers.iter().cloned());
        let in_url = url.query_pairs().filter(|(name, _)| name != "api-version");
        let mut secrets: Vec<_> = in_url.map(|(_, value)| value.into_owned()).collect();
        secrets.extend(url.password().map(String::from));
        secrets.extend(
            lines.iter().filter_map(|line| Some(line.trim().rsplit([' ', ':']).next()?.to_owned())),
        );
        secrets.retain(|secret| secret.len() >= SHORTEST_SECRET);
        lines.retain(|_| !endpoint.from_package);
        if service.protocol == Protocol::Messages {
            lines.insert(0, "anthropic-version: 2023-06-01".into());
        }
        let mut headers = HeaderMap::new();
        for line in &lines {
            let (name, value) = header(line).context(Problem::input(
                "a key or a --header cannot be sent",
                "write a header as 'Name: value', and keep both on one line",
            ))?;
            headers.insert(name, value);
        }
        Ok(Self { url, headers, key_hint, secrets })
    }

    /// Without a password or a query, either of which can be a secret.
    pub fn shown(&self) -> String {
        self.url.origin().ascii_serialization() + self.url.path()
    }

    pub fn redact(&self, text: String) -> String {
        self.secrets.iter().fold(text, |text, secret| text.replace(secret, "[key]"))
    }

    /// A header may hold a plain word, such as the package's name, which an answer needs too.
    pub fn redact_answer(&self, text: String, request: &str) -> String {
        let is_word =
            |secret: &str| secret.len() < 16 && secret.bytes().all(|c| c.is_ascii_alphabetic());
        let secrets = self.secrets.iter().filter(|one| !is_word(one) && !request.contains(*one));
        secrets.fold(text, |text, secret| text.replace(secret, "[key]"))
    }
}

fn header(line: &str) -> Option<(HeaderName, HeaderValue)> {
    let (name, value) = line.split_once(':')?;
    Some((name.trim().parse().ok()?, value.trim().parse().ok()?))
}

/// Each service's own tools take a bare host, and add the rest.
fn route(service: &Service, base: &str, model: &str, api_version: Option<String>) -> Option<Url> {
    let mut url = match service.prefix {
        "ollama" if !base.contains("://") => {
            let port = if base.contains(':') { "" } else { ":11434" };
            Url::parse(&format!("http://{base}{port}"))
        }
        _ => Url::parse(base),
    }
    .ok()
    .filter(|url| matches!(url.scheme(), "http" | "https"))?;
    let has_version = url.query_pairs().any(|(name, _)| name == "api-version");
    let path = url.path().trim_end_matches('/').to_owned();
    let middle = match service.prefix {
        "azure" if path.is_empty() && (has_version || api_version.is_some()) => {
            if let Some(version) = api_version.filter(|_| !has_version) {
                url.query_pairs_mut().append_pair("api-version", &version);
            }
            vec!["openai", "deployments", model]
        }
        "azure" if path.is_empty() => vec!["openai", "v1"],
        "anthropic" | "ollama" if !path.ends_with("/v1") => vec!["v1"],
        _ => Vec::new(),
    };
    let end: &[_] = match service.protocol {
        Protocol::Chat => &["chat", "completions"],
        Protocol::Completions => &["completions"],
        Protocol::Responses => &["responses"],
        Protocol::Messages => &["messages"],
    };
    url.path_segments_mut().ok()?.pop_if_empty().extend(middle).extend(end);
    Some(url)
}

#[cfg(test)]
mod tests {
    use super::super::service::SERVICES;
    use super::*;

    #[test]
    fn each_service_completes_its_base_url() {
        for (prefix, base, version, url) in [
            ("openai", "http://h/v1/", None, "http://h/v1/chat/completions"),
            ("completions", "http://h/v1?k=1", None, "http://h/v1/completions?k=1"),
            ("anthropic", "https://h/gateway", None, "https://h/gateway/v1/messages"),
            ("anthropic", "https://h/v1", None, "https://h/v1/messages"),
            ("ollama", "box", None, "http://box:11434/v1/chat/completions"),
            ("ollama", "box:81", None, "http://box:81/v1/chat/completions"),
            ("azure", "https://h/", None, "https://h/openai/v1/chat/completions"),
            (
                "azure",
                "https://h",
                Some("7"),
                "https://h/openai/deployments/a%2Fb/chat/completions?api-version=7",
            ),
            ("openai", "ftp://h", None, ""),
        ] {
            let service = SERVICES.iter().find(|service| service.prefix == prefix).unwrap();
            let routed = route(service, base, "a/b", version.map(String::from));
            assert_eq!(routed.map(String::from).unwrap_or_default(), url);
        }
    }
}
