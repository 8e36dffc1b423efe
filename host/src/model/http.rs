//! Posts JSON to a provider: retries what is temporary, bounds the reply, and keeps the key out of it.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use backon::{ExponentialBuilder, Retryable};
use reqwest::{Client, Response, StatusCode, Url, redirect};
use serde_json::Value;
use tokio::time::Instant;

use crate::domain::text::clip;
use crate::domain::{Event, Problem, Progress};
use crate::tools::download;

const REPLY_LIMIT_MIB: usize = 4;
const TIME_LIMIT: Duration = Duration::from_secs(600);
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
const RETRIES: usize = 6;

/// Where the user wants requests to go.
#[derive(Clone, Debug, Default)]
pub struct Endpoint {
    pub base_url: Option<String>,
    /// Whether a file in the package chose it. Anyone may have written that, so it gets no key.
    pub from_package: bool,
}

#[derive(Clone)]
pub struct Http {
    client: Client,
    pub url: Url,
    key: Option<String>,
    key_hint: String,
    /// No request starts before this, once the server has asked for a pause.
    resume_at: Arc<Mutex<Instant>>,
    progress: Progress,
}

pub enum Reply {
    Accepted(Value),
    /// The server will not take this request, though it may take another.
    Rejected {
        message: String,
        parameter: Option<String>,
    },
}

struct Setback {
    error: anyhow::Error,
    status: Option<StatusCode>,
    temporary: bool,
}

impl Http {
    pub fn new(
        endpoint: &Endpoint,
        usual: &str,
        path: &str,
        key_variable: &str,
        progress: &Progress,
    ) -> Result<Self> {
        let problem = || {
            Problem::input(
                "the base URL is not an HTTP address",
                "write it like http://localhost:8080/v1",
            )
        };
        let mut url =
            Url::parse(endpoint.base_url.as_deref().unwrap_or(usual)).with_context(problem)?;
        ensure!(matches!(url.scheme(), "http" | "https"), problem());
        url.set_path(&format!("{}/{path}", url.path().trim_end_matches('/')));
        let key = std::env::var(key_variable)
            .ok()
            .map(|key| key.trim().to_owned())
            .filter(|key| !key.is_empty());
        let key_hint = match (&key, endpoint.from_package) {
            (_, true) => format!(
                "{key_variable} is never sent to a base-url from testwright.toml; if you trust the address, pass it as --base-url"
            ),
            (Some(_), _) => format!("check the key in {key_variable}, and its account's credit"),
            (None, _) => format!("put your key in {key_variable}"),
        };
        ensure!(
            key.is_some() || endpoint.base_url.is_some(),
            Problem::environment(
                "there is no API key",
                format!("{key_hint}, or name a server that needs none with --base-url")
            )
        );
        Ok(Self {
            client: download::client()
                .timeout(TIME_LIMIT)
                .redirect(redirect::Policy::none())
                .build()?,
            url,
            key: key.filter(|_| !endpoint.from_package),
            key_hint,
            resume_at: Arc::new(Mutex::new(Instant::now())),
            progress: progress.clone(),
        })
    }

    /// Without a password or a query, either of which can be a secret.
    pub fn address(&self) -> String {
        self.url.origin().ascii_serialization() + self.url.path()
    }

    pub async fn post(&self, body: &Value) -> Result<Reply> {
        let mut refused_connections = 0;
        let posted = (|| self.post_once(body))
            .retry(
                ExponentialBuilder::default()
                    .with_min_delay(Duration::from_millis(500))
                    .with_max_times(RETRIES),
            )
            .when(|setback| {
                refused_connections +=
                    u32::from(setback.error.downcast_ref().is_some_and(reqwest::Error::is_connect));
                setback.temporary && refused_connections < 3
            })
            .notify(|setback, _| {
                (self.progress)(Event::Detail(format!(
                    "the request will be tried again: {:#}",
                    setback.error
                )))
            });
        posted.await.map_err(|Setback { error, status, .. }| {
            let (what, hint) = match status.map(|status| status.as_u16()) {
                None => ("cannot reach", "check that the server is running, and check --base-url"),
                Some(401..=403 | 429) => ("was turned away by", self.key_hint.as_str()),
                Some(500..) => {
                    ("got no answer from", "try again later; the answers so far are stored")
                }
                Some(_) => (
                    "got no answer from",
                    "check the model's name, and --base-url, which usually ends in /v1",
                ),
            };
            error.context(Problem::environment(
                format!("{what} the model at {}", self.address()),
                hint,
            ))
        })
    }

    async fn post_once(&self, body: &Value) -> Result<Reply, Setback> {
        let resume_at = *self.resume_at.lock().unwrap_or_else(PoisonError::into_inner);
        tokio::time::sleep_until(resume_at).await;
        let mut request = self.client.post(self.url.clone()).json(body);
        if let Some(key) = &self.key {
            request = request.bearer_auth(key);
        }
        let response = request.send().await.map_err(broken)?;
        let (status, headers) = (response.status(), response.headers().clone());
        let text = self.read(response).await?;
        let json = serde_json::from_str::<Value>(&text).ok();
        let error = json.as_ref().map_or(&Value::Null, |json| &json["error"]);
        if status.is_success() && error.is_null() {
            let not_json = || Setback {
                error: anyhow!("its reply is not JSON: {}", clip(text.trim(), 200)),
                status: Some(status),
                temporary: false,
            };
            return json.map(Reply::Accepted).ok_or_else(not_json);
        }
        // A gateway can pass on an error under a status of 200.
        let inner = error["code"]
            .as_u64()
            .and_then(|code| StatusCode::from_u16(code.try_into().ok()?).ok());
        let status =
            if status.is_success() { inner.unwrap_or(StatusCode::BAD_GATEWAY) } else { status };
        let message =
            clip(error["message"].as_str().or(error.as_str()).unwrap_or(&text).trim(), 400);
        if matches!(status.as_u16(), 400 | 413 | 422) {
            return Ok(Reply::Rejected {
                message,
                parameter: error["param"].as_str().map(String::from),
            });
        }
        let header = |name: &str| headers.get(name)?.to_str().ok();
        let seconds = |name: &str, unit: f64| {
            Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? * unit).ok()
        };
        if let Some(pause) =
            seconds("retry-after-ms", 0.001).or_else(|| seconds("retry-after", 1.0))
        {
            *self.resume_at.lock().unwrap_or_else(PoisonError::into_inner) =
                Instant::now() + pause.min(LONGEST_PAUSE);
        }
        let usually = matches!(status.as_u16(), 408 | 409 | 429 | 500..)
            && error["code"] != "insufficient_quota";
        let temporary =
            header("x-should-retry").and_then(|wish| wish.parse().ok()).unwrap_or(usually);
        Err(Setback { error: anyhow!("{status}: {message}"), status: Some(status), temporary })
    }

    async fn read(&self, mut response: Response) -> Result<String, Setback> {
        let mut bytes = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(broken)? {
            bytes.extend(chunk);
            if bytes.len() > REPLY_LIMIT_MIB << 20 {
                let error = anyhow!("its reply is longer than the limit of {REPLY_LIMIT_MIB} MiB");
                return Err(Setback { error, status: Some(response.status()), temporary: false });
            }
        }
        let text = String::from_utf8_lossy(&bytes);
        // A short key is a placeholder for a local server, and may well be a word in an answer.
        Ok(self
            .key
            .as_ref()
            .filter(|key| key.len() >= 8)
            .map_or_else(|| text.to_string(), |key| text.replace(key, "[key]")))
    }
}

fn broken(error: reqwest::Error) -> Setback {
    Setback { temporary: !error.is_builder(), error: error.without_url().into(), status: None }
}
