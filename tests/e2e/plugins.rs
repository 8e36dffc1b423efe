//! Real components that misbehave are stopped and named, and the run keeps its results.

use serde_json::Value;

use crate::harness::*;

fn server() -> Server {
    Server::knowing(&[
        ("add", "assert.equal(add(1, 2), 3);"),
        ("divide", "assert.equal(divide(1, 2), 7);"),
        ("range", "assert.deepEqual(range(1), [0]);"),
    ])
}

/// Gives the plugin's standing, once the run has been seen to finish.
fn run_with(project: &Project, kind: &str, settings: &str, server: &Server) -> (Value, Ran) {
    project.write(
        "testwright.toml",
        format!("functions = ['add', 'divide', 'range']\n[settings.unruly-{kind}]\n{settings}"),
    );
    let plugin = fixture(&format!("plugins/unruly-{kind}.wasm"));
    let ran =
        project.generate(server, &["--plugin", plugin.to_str().unwrap(), "--verbose"]).exits(0);
    assert_eq!(project.report()["summary"]["tests"]["kept"], 2);
    assert_has(project.suite(), "add(1, 2)");
    (
        items(&ran.json()["plugins"])
            .find(|plugin| plugin["name"] == format!("unruly-{kind}"))
            .unwrap()
            .clone(),
        ran,
    )
}

fn check_stopped(kind: &str, settings: &str, why: &str) -> Project {
    let project = Project::copy("tiny-calc");
    let (standing, ran) = run_with(&project, kind, settings, &server());
    assert_has(&standing["stopped"], why);
    assert_eq!(
        ran.stderr.matches(&format!("warning: stopped {kind} `unruly-{kind}`")).count(),
        1,
        "{}",
        ran.stderr
    );
    assert_lacks(ran.stderr, "\u{1b}");
    project
}

#[test]
fn a_refiner_with_any_vice_is_stopped() {
    let vices = [
        ("loop", "ran for more than 5 s"),
        ("memory", "more than 256 MiB"),
        ("handles", "handles"),
        ("trap", "crashed"),
        ("panic", "the moon is in the wrong phase"),
        ("error", "luck"),
        ("log", "logged more than 64 KiB"),
        ("propose", "proposed more than 16 prompts"),
        ("chain", "proposed without end"),
    ];
    for (vice, why) in vices {
        check_stopped("refiner", &format!("vice = '{vice}'"), why);
    }
}

#[test]
fn a_third_party_refiner_adds_its_own_kind_of_section() {
    let server = server();
    let (standing, ran) =
        run_with(&Project::copy("tiny-calc"), "refiner", "vice = 'none'", &server);
    assert!(standing["stopped"].is_null());
    assert_has(ran.stderr, "unruly-refiner: adding a note");
    assert!(
        server.asked().iter().any(|asked| asked.prompt().contains("A note:\nfrom a third party"))
    );
}

#[test]
fn the_strategy_s_template_stands_in_for_one_that_is_stopped() {
    check_stopped("template", "vice = 'divide'", "crashed");
    let server = server();
    run_with(&Project::copy("tiny-calc"), "template", "vice = 'nothing'", &server);
    assert!(server.asked().iter().all(|asked| asked.prompt().starts_with("In the house style")));
}

#[test]
fn a_collector_writes_only_inside_its_own_folder() {
    let project = Project::copy("tiny-calc");
    assert!(
        run_with(&project, "collector", "path = 'a/size.txt'", &server()).0["stopped"].is_null()
    );
    assert!(
        project.read(".testwright/reports/unruly-collector/a/size.txt").parse::<usize>().unwrap()
            > 1000
    );

    let outside = tempfile::tempdir().unwrap();
    for path in
        ["../../../escaped", "a/../../escaped", outside.path().join("escaped").to_str().unwrap()]
    {
        let project =
            check_stopped("collector", &format!("path = '{path}'"), "no path inside its folder");
        assert!(project.files().keys().all(|file| !file.ends_with("escaped")));
    }
    assert_eq!(outside.path().read_dir().unwrap().count(), 0);
    check_stopped("collector", "vice = 'flood'", "more than 256 MiB");
}

#[test]
fn the_report_credits_each_plugin_with_what_it_led_to() {
    let server =
        Server::new(|asked| match (asked.function().as_str(), asked.prompt().contains("A note")) {
            ("add", _) => Reply::code("assert.equal(add(1, 2), 3);"),
            (_, noted) => {
                Reply::code(&format!("assert.equal(divide(8, 2), {});", 3 + u8::from(noted)))
            }
        });
    let project = Project::copy("tiny-calc");
    project.write("s.toml", format!("refiners = [{:?}]", fixture("plugins/unruly-refiner.wasm")));
    let given = ["--strategy", "s.toml", "--function", "add", "--function", "divide"];
    let summary = project.generate(&server, &given).exits(0).json();
    let credit = |plugin: usize| {
        ["proposed", "sent", "inputTokens", "outputTokens", "kept", "soleBranches"]
            .map(|key| summary["plugins"][plugin][key].as_u64().unwrap())
    };
    assert_eq!((credit(0), credit(1)), ([0, 3, 30, 15, 2, 1], [1, 1, 10, 5, 1, 1]));
}

#[test]
fn a_dry_run_prints_the_prompts_and_asks_and_writes_nothing() {
    let (project, server) = (Project::copy("tiny-calc"), server());
    let before = project.files();
    let prompts = project.generate(&server, &["--dry-run"]).exits(0).json();
    assert!(server.asked().is_empty() && before == project.files());
    project.generate(&server, &["--jobs", "1"]).exits(0);
    let texts =
        items(&prompts["prompts"][0]["messages"]).map(|message| message["text"].as_str().unwrap());
    assert_eq!(texts.collect::<String>(), server.asked()[0].prompt());
}

#[test]
fn the_markdown_summary_keeps_names_as_text() {
    let project =
        Project::with_source("exports.add = (a, b) => a + b; exports['<b>|\\u001b[2J'] = () => 1;");
    let ran = Ran::of(&mut project.generation(&server(), &[])).exits(0);
    assert_lacks(ran.stdout + &ran.stderr, "\u{1b}");
    let page = project.read(".testwright/reports/markdown-summary/summary.md");
    assert_has(&page, "| index.js | 3/4 |");
    assert_has(&page, r"\<b\>\|");
}

#[test]
fn the_committed_components_are_built_from_today_s_sources() {
    let plugins = fixture("../../plugins");
    let hash =
        Ran::of(&mut std::process::Command::new(plugins.join("source-hash"))).exits(0).stdout;
    assert_eq!(hash, include_str!("../../host/builtin/sources.sha256"), "run plugins/build");
}
