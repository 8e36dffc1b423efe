//! What a provider's error means for the run.

use std::time::{Duration, SystemTime};

use reqwest::StatusCode;
use reqwest::header::HeaderMap;
use serde_json::Value;

use crate::domain::text::clip;

/// Several providers tell these apart only by their words, under a status of 400.
const TOO_LONG: [&str; 6] = [
    "context_length",
    "context length",
    "context size",
    "context window",
    "context limit",
    "exceeds the maximum number of tokens",
];
const NO_ACCESS: [&str; 5] =
    ["api key", "api_key", "credit balance", "insufficient_quota", "usage limit"];
const NO_MODEL: [&str; 4] =
    ["model_not_found", "not a valid model", "invalid model", "v1/responses"];
const FILTERED: [&str; 3] = ["content_filter", "content_policy", "was flagged"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Meaning {
    Temporary,
    /// No answer came in time, though one may have been written and charged for.
    Stalled,
    /// The key is wrong, or its account has no credit.
    NoAccess,
    /// The model's name or the address is wrong.
    NoModel,
    TooLong,
    /// The prompt was refused for what it says.
    Filtered,
    /// This request was refused, though another may not be.
    Rejected,
}

pub struct Complaint {
    pub meaning: Meaning,
    /// None if no reply came.
    pub status: Option<StatusCode>,
    pub message: String,
    /// The field of the request that it is about.
    pub parameter: Option<String>,
    /// How long the server asks all requests to wait.
    pub pause: Option<Duration>,
}

impl Complaint {
    pub fn new(meaning: Meaning, status: Option<StatusCode>, message: String) -> Self {
        Self { meaning, status, message, parameter: None, pause: None }
    }

    /// None for a reply that holds no error. `json` is null if `text` is not JSON.
    pub fn of(status: StatusCode, headers: &HeaderMap, json: &Value, text: &str) -> Option<Self> {
        // Gemini wraps its error in a list, and OpenRouter may put one in a choice.
        let places = [&json["error"], &json[0]["error"], &json["choices"][0]["error"]];
        let error = match places.into_iter().find(|error| !error.is_null()) {
            None if status.is_success() => return None,
            error => error.unwrap_or(json),
        };
        let inner = error["code"]
            .as_u64()
            .and_then(|code| StatusCode::from_u16(code.try_into().ok()?).ok());
        let status =
            if status.is_success() { inner.unwrap_or(StatusCode::BAD_GATEWAY) } else { status };
        let message = error["message"].as_str().or(error.as_str()).unwrap_or(text).trim();
        // OpenRouter's own message says only that the provider behind it failed.
        let message = &match &error["metadata"]["raw"] {
            Value::Null => message.to_owned(),
            Value::String(raw) => format!("{message}: {raw}"),
            raw => format!("{message}: {raw}"),
        };
        let words = format!("{message} {} {}", error["code"], error["type"]).to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
        let wish = header(headers, "x-should-retry").and_then(|wish| wish.parse::<bool>().ok());
        let meaning = match status.as_u16() {
            _ if wish == Some(true) => Meaning::Temporary,
            400 | 403 if says(&FILTERED) => Meaning::Filtered,
            400 | 422 | 500 if says(&TOO_LONG) => Meaning::TooLong,
            400 | 422 if words.contains("too long") => Meaning::TooLong,
            413 => Meaning::TooLong,
            400 if says(&NO_ACCESS) => Meaning::NoAccess,
            400 if says(&NO_MODEL) => Meaning::NoModel,
            400 | 422 => Meaning::Rejected,
            401..=403 | 407 => Meaning::NoAccess,
            429 if words.contains("insufficient_quota") => Meaning::NoAccess,
            408 | 409 | 429 | 500.. if wish.is_none() => Meaning::Temporary,
            408 | 409 | 429 | 500.. => Meaning::Rejected,
            _ => Meaning::NoModel,
        };
        let parameter = error["param"].as_str().map(String::from);
        let message = format!("{status}: {}", clip(message, 400));
        Some(Self {
            meaning,
            status: Some(status),
            message,
            parameter,
            pause: pause(headers).or_else(|| delay(error)),
        })
    }

    pub fn blames(&self, field: &str) -> bool {
        let mut words = self.message.split(|c: char| !c.is_alphanumeric() && c != '_');
        self.parameter
            .as_deref()
            .map_or_else(|| words.any(|word| word == field), |named| named == field)
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok()
}

/// Gemini sends no header for it.
fn delay(error: &Value) -> Option<Duration> {
    let delay = error["details"].as_array()?.iter().find_map(|one| one["retryDelay"].as_str())?;
    Duration::try_from_secs_f64(delay.strip_suffix('s')?.parse().ok()?).ok()
}

fn pause(headers: &HeaderMap) -> Option<Duration> {
    let seconds = |name: &str, unit: f64| {
        Duration::try_from_secs_f64(header(headers, name)?.parse::<f64>().ok()? * unit).ok()
    };
    let date = || httpdate::parse_http_date(header(headers, "retry-after")?).ok();
    seconds("retry-after-ms", 0.001)
        .or_else(|| seconds("retry-after", 1.0))
        .or_else(|| date()?.duration_since(SystemTime::now()).ok())
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::Meaning::*;
    use super::*;

    #[test]
    fn errors_are_told_apart() {
        let said = |message: &str| json!({ "error": { "message": message } });
        let coded = |code: Value| json!({ "error": { "message": "no", "code": code } });
        for (status, body, meaning) in [
            (200, json!({ "choices": [], "error": null }), None),
            (200, coded(402.into()), Some(NoAccess)),
            (200, json!({ "choices": [coded(502.into())] }), Some(Temporary)),
            (400, json!([said("API key not valid.")]), Some(NoAccess)),
            (400, said("Your credit balance is too low"), Some(NoAccess)),
            (400, said("prompt is too long: 9 tokens > 8 maximum"), Some(TooLong)),
            (400, json!({ "message": "The maximum context length is 8 tokens" }), Some(TooLong)),
            (400, said("a/b is not a valid model ID"), Some(NoModel)),
            (400, said("This model is only supported in v1/responses"), Some(NoModel)),
            (400, coded("content_filter".into()), Some(Filtered)),
            (400, said("`temperature` is deprecated"), Some(Rejected)),
            (403, said("It requires moderation. Your input was flagged"), Some(Filtered)),
            (
                400,
                json!({ "error": { "message": "Provider returned error", "metadata": { "raw": "prompt is too long" } } }),
                Some(TooLong),
            ),
            (404, Value::Null, Some(NoModel)),
            (429, coded("insufficient_quota".into()), Some(NoAccess)),
            (429, said("Rate limit reached for this API key"), Some(Temporary)),
            (500, said("The server took too long"), Some(Temporary)),
            (529, said("Overloaded"), Some(Temporary)),
        ] {
            let status = StatusCode::from_u16(status).unwrap();
            let complaint = Complaint::of(status, &HeaderMap::new(), &body, "");
            assert_eq!(complaint.map(|one| one.meaning), meaning, "{body}");
        }
    }

    #[test]
    fn a_pause_may_stand_in_the_error() {
        let body =
            json!([{ "error": { "details": [{ "violations": [] }, { "retryDelay": "37.5s" }] } }]);
        let complaint = Complaint::of(StatusCode::TOO_MANY_REQUESTS, &HeaderMap::new(), &body, "");
        assert_eq!(complaint.unwrap().pause, Some(Duration::from_millis(37_500)));
    }

    #[test]
    fn a_pause_is_in_milliseconds_seconds_or_a_date() {
        let of = |pairs: &[(&'static str, &str)]| {
            pause(
                &pairs
                    .iter()
                    .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()))
                    .collect(),
            )
        };
        assert_eq!(
            of(&[("retry-after", "9"), ("retry-after-ms", "250")]),
            Some(Duration::from_millis(250))
        );
        assert_eq!(of(&[("retry-after", "1.5")]), Some(Duration::from_millis(1500)));
        assert!(
            of(&[("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")])
                > Some(Duration::from_secs(1 << 20))
        );
        for nonsense in ["-1", "NaN", "1e99", "soon", "Mon, 01 Jan 2001 00:00:00 GMT"] {
            assert_eq!(of(&[("retry-after", nonsense)]), None);
        }
    }
}
