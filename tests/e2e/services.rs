//! What each provider wants, and what it may answer.

use serde_json::{Value, json};

use crate::harness::*;

const KEY: &str = "sk-canary-0123456789";

fn good() -> Reply {
    Reply::code("assert.equal(add(1, 2), 3);")
}

fn error(status: u16, error: Value) -> Reply {
    Reply::json(status, json!({ "error": error }))
}

/// At the server's bare address.
fn ask(model: &str, server: &Server, variable: &str, arguments: &[&str]) -> (Ran, Project) {
    let (project, base) = (Project::copy("tiny-calc"), server.url.trim_end_matches("/v1"));
    let usual =
        ["generate", "--json", "-v", "--function", "add", "--model", model, "--base-url", base];
    (Ran::of(project.command(&usual).args(arguments).env(variable, KEY)), project)
}

#[test]
fn each_service_gets_its_path_its_key_and_extra_headers_and_no_echo_is_kept() {
    for (model, variable, path, header) in [
        ("openai:m", "OPENAI_API_KEY", "/chat/completions", "authorization: bearer"),
        ("completions:m", "OPENAI_API_KEY", "/completions", "authorization: bearer"),
        ("anthropic:m", "ANTHROPIC_API_KEY", "/v1/messages", "x-api-key:"),
        ("azure:m", "AZURE_OPENAI_API_KEY", "/openai/v1/chat/completions", "api-key:"),
        ("gemini:m", "GEMINI_API_KEY", "/chat/completions", "authorization: bearer"),
        ("ollama:m", "OLLAMA_API_KEY", "/v1/chat/completions", "authorization: bearer"),
        ("openrouter:m", "OPENROUTER_API_KEY", "/chat/completions", "authorization: bearer"),
    ] {
        let server = Server::new(|asked| match asked.number {
            0 => {
                let body = json!({ "error": { "message": asked.headers } }).to_string();
                Reply::Raw {
                    status: 529,
                    headers: vec!["retry-after-ms: 1"],
                    body: body.replace("-canary", r"\u002dcanary").into(),
                }
            }
            _ => Reply::Text(format!("assert.equal(add(1, 2), 3); // {KEY}")),
        });
        let (ran, project) = ask(
            model,
            &server,
            variable,
            &["--header", "X-Team: team-canary", "--max-requests", "1"],
        );
        let asked = &server.asked()[0];
        assert_eq!(
            (asked.path.as_str(), &asked.body["model"], asked.body.get("n")),
            (path, &json!("m"), None)
        );
        assert_eq!(asked.body["temperature"], 0.0);
        assert_has(&asked.headers, &format!("\n{header} {KEY}"));
        assert_has(&asked.headers, "x-team: team-canary");
        assert_eq!(ran.json()["model"]["outputTokens"], 5);
        project.run(&["export"]).exits(0);
        let files = project.files().into_values().collect::<Vec<_>>().concat();
        assert_lacks(ran.stdout + &ran.stderr + &String::from_utf8_lossy(&files), "canary");
    }
}

#[test]
fn anthropic_gets_a_limit_a_system_prompt_and_no_temperature_once_it_refuses_one() {
    let server = Server::new(|asked| match asked.body.get("temperature") {
        Some(_) => error(
            400,
            json!({ "type": "invalid_request_error", "message": "`temperature` is deprecated for this model." }),
        ),
        None if asked.number == 1 => {
            Reply::json(200, json!({ "content": [], "stop_reason": "refusal" }))
        }
        None => {
            let text =
                "```js\nit('a', () => { assert.equal(add(1, 2), 3); });\nit('b', () => { assert.eq";
            Reply::json(
                200,
                json!({ "content": [{ "type": "text", "text": text }], "stop_reason": "model_context_window_exceeded" }),
            )
        }
    });
    let (ran, project) = ask("anthropic:m", &server, "ANTHROPIC_API_KEY", &[]);
    assert_eq!(ran.exits(0).json()["tests"]["kept"], 1);
    let Asked { body, headers, .. } = &server.asked()[0];
    assert_has(headers, "anthropic-version: 2023-06-01");
    assert!(
        body["max_tokens"].is_u64()
            && body["system"].is_string()
            && body["messages"][0]["role"] == "user",
        "{body}"
    );
    assert_eq!(project.report()["prompts"][1]["completions"][0]["cutOff"], true);
}

#[test]
fn a_reasoning_model_gets_the_limit_under_its_other_name() {
    let server = Server::new(|asked| {
        match ["max_tokens", "temperature"].into_iter().find(|name| asked.body.get(name).is_some())
        {
            Some(name) => error(400, json!({ "param": name, "message": "Unsupported parameter" })),
            None => good(),
        }
    });
    ask("openai:m", &server, "OPENAI_API_KEY", &["--max-answer-tokens", "900"]).0.exits(0);
    assert_eq!(server.asked()[2].body["max_completion_tokens"], 900);
}

#[test]
fn an_empty_quota_is_not_put_down_to_the_key() {
    let server = Server::new(|_| error(429, json!({ "code": "insufficient_quota" })));
    let refusal = ask("openrouter:m", &server, "OPENROUTER_API_KEY", &[]).0.exits(3).stderr;
    assert_has(refusal, "hint: check the account's quota");
}

#[test]
fn a_bad_key_an_unknown_model_and_an_empty_quota_end_the_run_at_once() {
    let fatal: [fn(&Asked) -> Reply; 7] = [
        |_| error(401, json!({ "message": "no" })),
        |_| error(404, json!({ "code": "DeploymentNotFound" })),
        |_| error(429, json!({ "code": "insufficient_quota" })),
        |_| error(200, json!({ "code": 402, "message": "Insufficient credits" })),
        |_| error(400, json!({ "message": "Your credit balance is too low" })),
        |_| {
            Reply::json(400, json!([{ "error": { "code": 400, "message": "API key not valid." } }]))
        },
        |_| Reply::Raw {
            status: 429,
            headers: vec!["Retry-After: Fri, 01 Jan 2100 00:00:00 GMT"],
            body: Vec::new(),
        },
    ];
    for script in fatal {
        let server = Server::new(script);
        assert_has(
            ask("openrouter:m", &server, "OPENROUTER_API_KEY", &[]).0.exits(3).stderr,
            "hint: ",
        );
        assert_eq!(server.asked().len(), 1);
    }
}

#[test]
fn an_empty_filtered_or_endless_answer_is_a_failed_attempt() {
    let empty: [fn() -> Reply; 5] = [
        || {
            Reply::json(
                200,
                json!({ "choices": [{ "message": { "content": null, "refusal": "No." }, "finish_reason": "novel" }] }),
            )
        },
        || {
            Reply::json(
                200,
                json!({ "choices": [{ "finish_reason": "length" }], "usage": { "prompt_tokens": 1, "total_tokens": 99 } }),
            )
        },
        || error(400, json!({ "code": "content_filter", "message": "The prompt was filtered" })),
        || Reply::Raw { status: 500, headers: vec!["x-should-retry: false"], body: Vec::new() },
        || Reply::Endless,
    ];
    for first in empty {
        let server = Server::new(move |asked| if asked.number == 0 { first() } else { good() });
        let (ran, project) = ask("gemini:m", &server, "GOOGLE_API_KEY", &[]);
        assert_eq!(ran.exits(0).json()["model"]["requests"], 2);
        assert_eq!(project.report()["tests"][0]["failure"]["kind"], "empty");
    }
}

#[test]
fn a_stalled_request_is_paid_for_and_tried_three_times_at_most() {
    let flags = ["--request-timeout", "2s", "--max-requests", "1"];
    let server = Server::new(|asked| if asked.number == 0 { Reply::Never } else { good() });
    let ran = ask("openai:m", &server, "OPENAI_API_KEY", &flags).0.exits(0);
    assert_eq!(ran.json()["model"]["outputTokens"], 10);
    let server = Server::new(|_| Reply::Never);
    let ran = ask("openai:m", &server, "OPENAI_API_KEY", &flags).0.exits(3);
    assert_has(ran.stderr, "hint: raise --request-timeout");
    assert_eq!(server.asked().len(), 3);
}

#[test]
fn a_model_that_has_only_the_responses_protocol_can_be_used() {
    let server = Server::new(|asked| match asked.path.as_str() {
        "/responses" => {
            let part = json!({ "type": "output_text", "text": "assert.equal(add(1, 2), 3);" });
            let output = json!([{ "type": "reasoning" }, { "type": "message", "content": [part] }]);
            Reply::json(200, json!({ "error": null, "output": output }))
        }
        _ => error(404, json!({ "message": "This model is only supported in v1/responses" })),
    });
    assert_has(ask("openai:m", &server, "OPENAI_API_KEY", &[]).0.exits(3).stderr, "responses:NAME");
    let ran = ask("responses:m", &server, "OPENAI_API_KEY", &[]).0.exits(0);
    assert_eq!(
        (&ran.json()["tests"]["kept"], &server.asked()[1].body["store"]),
        (&json!(1), &json!(false))
    );
}

#[test]
fn gemini_3_gets_a_limit_and_no_temperature_and_an_answer_lost_to_thinking_is_explained() {
    let server = Server::new(|asked| match asked.number {
        0 => Reply::json(200, json!({ "choices": [{ "finish_reason": "length" }] })),
        _ => good(),
    });
    let ran = ask("gemini:gemini-3-pro", &server, "GEMINI_API_KEY", &[]).0.exits(0);
    assert_has(ran.stderr, "raise --max-answer-tokens");
    let body = &server.asked()[0].body;
    assert_eq!((body.get("temperature"), &body["max_tokens"]), (None, &json!(16_384)));
}

#[test]
fn ollama_is_asked_one_thing_at_a_time() {
    let server = Server::new(|asked| {
        std::thread::sleep(std::time::Duration::from_secs(1));
        Reply::code(&format!("assert.ok({}(2) > 0);", asked.function()))
    });
    let flags =
        ["generate", "--model", "ollama:m", "--base-url", &server.url, "--max-requests", "2"];
    Project::numbered(2).run(&flags).exits(0);
    let asked = server.asked();
    assert!((asked[1].when - asked[0].when).as_secs() >= 1);
}

#[test]
fn a_pause_holds_back_every_request() {
    let server = Server::new(|asked| match asked.number {
        0 => Reply::Raw { status: 429, headers: vec!["Retry-After: 3"], body: Vec::new() },
        _ => {
            std::thread::sleep(std::time::Duration::from_secs(1));
            Server::learner(asked)
        }
    });
    Project::numbered(4).generate(&server, &["--concurrency", "2", "--max-requests", "5"]).exits(0);
    // The second was in flight already.
    let asked = server.asked();
    assert!((asked[2].when - asked[0].when).as_secs() >= 3);
}

#[test]
fn a_header_that_holds_a_word_of_the_answer_does_not_damage_it() {
    let server = Server::knowing(&[(
        "add",
        "const anything = 3; assert.equal(require('tiny-calc').add(1, 2), anything);",
    )]);
    let flags =
        ["--function", "add", "--header", "X-Title: tiny-calc", "--header", "X-Key: anything"];
    let project = Project::copy("tiny-calc");
    project.generate(&server, &flags).exits(0);
    assert_has(project.suite(), "anything");
}

#[test]
fn a_run_with_only_rejections_fails_and_they_hold_no_later_run_back() {
    let project = Project::numbered(1);
    let rejecting = Server::new(|_| error(400, json!({ "message": "No such thing" })));
    assert_has(project.generate(&rejecting, &[]).exits(3).stderr, "rejects every request");
    project.run(&["export", "--all"]).exits(0);
    project.generate(&Server::new(Server::learner), &[]).exits(0);
}

#[test]
fn a_budget_of_tokens_buys_the_same_answers_however_late_they_come() {
    let run = |seed: u64| {
        let server = Server::new(move |asked| {
            let wait = fastrand::Rng::with_seed(seed + asked.number as u64).u64(..300);
            std::thread::sleep(std::time::Duration::from_millis(wait));
            Server::learner(asked)
        });
        Project::numbered(6)
            .generate(&server, &["--max-tokens", "110", "--concurrency", "3"])
            .exits(0);
        std::collections::BTreeSet::from_iter(server.asked().iter().map(Asked::prompt))
    };
    let [first, second] = [10, 20].map(run);
    assert_eq!((first.len(), &first), (10, &second));
}

#[test]
fn the_cost_that_a_provider_reports_is_counted() {
    let server = Server::new(|_| {
        Reply::json(
            200,
            json!({ "choices": [{ "message": { "content": "No." } }], "usage": { "cost": 0.25 } }),
        )
    });
    let summary = ask("openrouter:m", &server, "OPENROUTER_API_KEY", &["--max-cost", "0.25"])
        .0
        .exits(1)
        .json();
    assert_eq!(
        (&summary["model"]["cost"], &summary["stopped"]),
        (&json!(0.25), &json!("max-cost"))
    );
}

#[test]
fn a_prompt_loses_its_least_useful_sections_to_fit_the_context() {
    let source = format!("/** {} */\nexports.add = (a, b) => a + b;", "Adds. ".repeat(300));
    let too_long = |asked: &Asked| asked.prompt().len() > 1500;
    for arguments in [&["--context-tokens", "600"][..], &[]] {
        let server = Server::new(move |asked| {
            if too_long(asked) {
                error(400, json!({ "code": "context_length_exceeded" }))
            } else {
                good()
            }
        });
        Project::with_source(&source).generate(&server, arguments).exits(0);
        let asked = server.asked();
        assert_eq!(asked.len(), if arguments.is_empty() { 2 } else { 1 });
        assert_has(asked[asked.len() - 1].prompt(), "a + b");
    }
}
