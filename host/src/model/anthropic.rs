//! Anthropic's messages protocol.

use serde_json::{Value, json};

use super::hosted::text_of;
use crate::domain::{Answer, Request, Role};

/// The most that the oldest models take.
const FEWEST_TOKENS: u32 = 4096;

pub fn body(request: &Request, refuses_limit: bool) -> Value {
    let (system, others): (Vec<_>, Vec<_>) =
        request.messages.iter().partition(|one| one.role == Role::System);
    let system = Vec::from_iter(system.iter().map(|one| one.text.as_str())).join("\n\n");
    let messages = others.iter().map(|one| json!({ "role": one.role, "content": one.text }));
    let limit = request.max_tokens.unwrap_or(FEWEST_TOKENS);
    json!({
        "system": (!system.is_empty()).then_some(system),
        "messages": Vec::from_iter(messages),
        "temperature": request.temperature.min(1.0),
        "max_tokens": if refuses_limit { limit.min(FEWEST_TOKENS) } else { limit },
    })
}

/// None if it is in another format.
pub fn read(reply: &Value) -> Option<Answer> {
    let tokens = |name: &str| reply["usage"][name].as_u64().unwrap_or(0);
    let read =
        ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"].map(tokens);
    Some(Answer {
        text: text_of(reply.get("content")?),
        cut_off: matches!(
            reply["stop_reason"].as_str(),
            Some("max_tokens" | "model_context_window_exceeded")
        ),
        input_tokens: read.into_iter().fold(0, u64::saturating_add),
        output_tokens: tokens("output_tokens"),
        ..Answer::default()
    })
}
