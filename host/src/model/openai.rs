//! OpenAI's chat and completions protocols, which most servers speak.

use serde_json::{Value, json};

use super::hosted::text_of;
use crate::domain::{Answer, Request};

/// A completion model's own default is a few words.
const COMPLETION_TOKENS: u32 = 512;

pub fn chat(request: &Request, refuses_limit: bool) -> Value {
    let messages =
        request.messages.iter().map(|one| json!({ "role": one.role, "content": one.text }));
    // Reasoning models know the limit only by the first name, and Ollama only by the second.
    let limit = if refuses_limit { "max_completion_tokens" } else { "max_tokens" };
    json!({
        "messages": Vec::from_iter(messages),
        "temperature": request.temperature,
        "seed": request.seed,
        limit: request.max_tokens,
    })
}

pub fn completion(request: &Request, refuses_limit: bool) -> Value {
    json!({
        "prompt": Vec::from_iter(request.messages.iter().map(|one| one.text.as_str())).join("\n"),
        "temperature": request.temperature,
        "seed": request.seed,
        "max_tokens": (!refuses_limit).then(|| request.max_tokens.unwrap_or(COMPLETION_TOKENS)),
        // The end of the outermost block, past which it would wander on.
        "stop": ["\n});", "\n```"],
    })
}

/// None if it is in another format.
pub fn read(reply: &Value) -> Option<Answer> {
    let choice = reply["choices"].as_array()?.first().unwrap_or(&Value::Null);
    let tokens = |name: &str| reply["usage"][name].as_u64().unwrap_or(0);
    // Gemini counts thinking only in the total.
    let rest = tokens("total_tokens").saturating_sub(tokens("prompt_tokens"));
    Some(Answer {
        text: text_of(choice.get("text").unwrap_or(&choice["message"]["content"])),
        cut_off: choice["finish_reason"] == "length",
        input_tokens: tokens("prompt_tokens"),
        output_tokens: tokens("completion_tokens").max(rest),
        cost: reply["usage"]["cost"].as_f64().filter(|cost| *cost >= 0.0),
        too_long: false,
    })
}
