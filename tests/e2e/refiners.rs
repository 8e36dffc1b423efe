//! When each built-in refiner fires, seen through the real components.

use serde_json::Value;

use crate::harness::*;

/// Each prompt that was sent at temperature 0 about a function whose tests all fail.
fn prompts(project: &Project, strategy: &str, answer: fn(&Asked) -> Reply) -> Vec<Value> {
    project.generate(&Server::new(answer), &["--strategy", strategy]).exits(1);
    items(&project.report()["prompts"])
        .filter(|prompt| prompt["temperature"] == 0.0)
        .cloned()
        .collect()
}

fn wrong(_: &Asked) -> Reply {
    Reply::code("assert.equal(twice(1), 77);")
}

/// A letter for each section: body, doc, the failed test to retry, usage.
fn sections(prompt: &Value) -> String {
    let text = prompt["messages"].to_string();
    [('b', "n * 2"), ('d', "Doubles."), ('r', "was rejected"), ('u', "twice(21)")]
        .iter()
        .filter(|(_, part)| text.contains(part))
        .map(|(letter, _)| letter)
        .collect()
}

fn documented() -> Project {
    let project = Project::with_source("/** Doubles. */\nexports.twice = (n) => n * 2;");
    project.write("README.md", "```js\ntwice(21);\n```");
    project
}

#[test]
fn classic_tries_every_mix_of_context_once_with_and_without_a_retry() {
    let prompts = prompts(&documented(), "classic", wrong);
    let sent: Vec<_> = prompts.iter().map(sections).collect();
    assert_eq!(
        sent,
        [
            "", "b", "bd", "bdr", "bdu", "bdru", "br", "bu", "bru", "d", "dr", "du", "dru", "r",
            "u", "ru"
        ]
    );
    for prompt in &prompts {
        for origin in items(&prompt["provenance"]).filter(|origin| !origin["prompt"].is_null()) {
            let (parent, child) =
                (&sent[origin["prompt"].as_u64().unwrap() as usize], sections(prompt));
            let added = match origin["refiner"].as_str().unwrap() {
                "function-body" => 'b',
                "doc-comment" => 'd',
                "retry-with-error" => 'r',
                _ => 'u',
            };
            assert!(!parent.contains(added) && child.contains(added), "{parent} to {child}");
            assert_eq!(child.contains('r'), added == 'r', "{parent} to {child}");
        }
    }
    assert_has(&prompts[3]["messages"], "2 == 77");
}

#[test]
fn a_refiner_with_nothing_to_add_proposes_nothing() {
    let bare = || Project::with_source("exports.twice = (n) => n * 2;");
    let sent =
        |answer| prompts(&bare(), "classic", answer).iter().map(sections).collect::<Vec<_>>();
    assert_eq!(sent(wrong), ["", "b", "br", "r"]);
    assert_eq!(sent(|_| Reply::Text(String::new())), ["", "b"]);
}

#[test]
fn default_says_everything_in_its_first_prompt() {
    assert_eq!(
        prompts(&documented(), "default", wrong).iter().map(sections).collect::<Vec<_>>(),
        ["bdu", "bdru"]
    );
}

#[test]
fn a_strategy_file_chooses_refiners_temperatures_samples_and_collectors() {
    let (project, server) = (documented(), Server::new(wrong));
    project.write("s.toml", "refiners = ['doc-comment']\ncollectors = ['json-report']\ntemperatures = [0.3]\nsamples = 2\nsettings.doc-comment.upfront = true");
    let summary = project.generate(&server, &["--strategy", "s.toml"]).exits(1).json();
    assert_eq!(summary["reports"].as_array().unwrap().len(), 1);
    let [first, second] = &server.asked()[..] else { panic!("not two requests") };
    assert_eq!((sections(&first.body), &first.body["temperature"]), ("d".to_owned(), &0.3.into()));
    assert_ne!(first.body["seed"], second.body["seed"]);
}
