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

/// With the user's own key, OpenRouter's charge is only its fee, and the provider's comes on top.
/// Otherwise the second is a part of the first.
fn cost(usage: &Value) -> Option<f64> {
    let own = usage["cost"].as_f64().filter(|cost| *cost >= 0.0)?;
    let upstream = usage["cost_details"]["upstream_inference_cost"].as_f64().unwrap_or(0.0);
    Some(if usage["is_byok"] == true || upstream > own { own + upstream.max(0.0) } else { own })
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
        cost: cost(&reply["usage"]),
        too_long: false,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_charge_on_a_users_own_key_is_counted_once() {
        for (own, is_byok, total) in
            [(0.0, None, 2.0), (0.25, Some(true), 2.25), (2.0, Some(false), 2.0)]
        {
            let usage = json!({ "cost": own, "is_byok": is_byok, "cost_details": { "upstream_inference_cost": 2 } });
            assert_eq!(cost(&usage), Some(total));
        }
    }
}
