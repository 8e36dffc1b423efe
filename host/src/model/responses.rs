//! OpenAI's Responses protocol, the only one that some of its models speak.

use serde_json::{Value, json};

use crate::domain::{Answer, Request};

pub fn body(request: &Request) -> Value {
    let input = request.messages.iter().map(|one| json!({ "role": one.role, "content": one.text }));
    json!({
        "input": Vec::from_iter(input),
        "temperature": request.temperature,
        "max_output_tokens": request.max_tokens,
        // Or the provider keeps the package's code.
        "store": false,
    })
}

/// None if it is in another format.
pub fn read(reply: &Value) -> Option<Answer> {
    let items = reply["output"].as_array()?.iter();
    let parts = items.filter_map(|item| item["content"].as_array()).flatten();
    let texts = parts.filter(|part| part["type"] == "output_text");
    let tokens = |name: &str| reply["usage"][name].as_u64().unwrap_or(0);
    Some(Answer {
        text: texts.filter_map(|part| part["text"].as_str()).collect(),
        cut_off: reply["incomplete_details"]["reason"] == "max_output_tokens",
        input_tokens: tokens("input_tokens"),
        output_tokens: tokens("output_tokens"),
        ..Answer::default()
    })
}
