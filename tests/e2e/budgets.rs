//! Budgets and Ctrl-C stop a run cleanly, and a repeated run pays for nothing twice.

use std::time::Duration;

use rustix::process::Signal;

use crate::harness::*;

/// Answers about `add`, and keeps every other request waiting.
fn stalling() -> Server {
    Server::new(|asked| {
        if asked.function() == "add" {
            Reply::code("assert.equal(add(1, 2), 3);")
        } else {
            Reply::Never
        }
    })
}

#[test]
fn the_time_limit_writes_what_has_passed() {
    let project = Project::copy("tiny-calc");
    let ran = Ran::of(&mut project.generation(&stalling(), &["--time-limit", "12s"])).exits(0);
    assert_has(&ran.stdout, "The time ran out");
    assert_has(&ran.stdout, "tiny-calc.divide: the run stopped first");
    assert_has(&ran.stderr, "tiny-calc.add: 1 of 1 passed; about ");
    assert_has(project.suite(), "add(1, 2)");
}

#[test]
fn ctrl_c_writes_what_has_passed() {
    let (project, server) = (Project::copy("tiny-calc"), stalling());
    let log = project.top.path().join("log");
    let child = project
        .generation(&server, &["--json"])
        .stderr(std::fs::File::create(&log).unwrap())
        .spawn()
        .unwrap();
    wait_until("a test has passed", || {
        std::fs::read_to_string(&log).unwrap().contains("1 of 1 passed")
    });
    signal(&child, Signal::INT);
    assert_eq!(
        Ran::from(child.wait_with_output().unwrap()).exits(130).json()["stopped"],
        "interrupted"
    );
    assert_has(project.suite(), "add(1, 2)");
}

/// Is right only at a retry, and takes its time at random.
fn slow_learner() -> Server {
    Server::new(|asked| {
        std::thread::sleep(Duration::from_millis(fastrand::u64(0..150)));
        Server::learner(asked)
    })
}

#[test]
fn a_request_budget_buys_the_same_suite_with_any_number_of_jobs() {
    let suites = ["1", "5"].map(|jobs| {
        let (project, server) = (Project::numbered(6), slow_learner());
        let summary =
            project.generate(&server, &["--max-requests", "9", "--jobs", jobs]).exits(0).json();
        assert_eq!((server.asked().len(), &summary["model"]["requests"]), (9, &9.into()));
        assert_eq!(
            (&summary["tests"]["kept"], &summary["stopped"]),
            (&3.into(), &"max-requests".into())
        );
        project.suite()
    });
    assert_eq!(suites[0], suites[1]);
}

#[test]
fn a_repeated_run_asks_nothing_twice() {
    let (project, server) = (Project::numbered(6), slow_learner());
    project.generate(&server, &["--max-requests", "9"]).exits(0);
    let model = project.generate(&server, &[]).exits(0).json()["model"].clone();
    assert_eq!(
        (&model["cached"], &model["requests"], server.asked().len()),
        (&9.into(), &3.into(), 12)
    );
    assert_eq!(project.read(".testwright/.gitignore"), "*\n");
}

#[test]
fn shards_and_patterns_choose_the_functions() {
    let asked = |arguments: &[&str]| {
        let server = Server::knowing(&[]);
        Project::numbered(6).generate(&server, arguments).exits(1);
        server
            .asked()
            .iter()
            .map(Asked::function)
            .collect::<std::collections::BTreeSet<_>>()
            .into_iter()
            .collect::<String>()
    };
    assert_eq!(asked(&["--shard", "2/3"]), "f1f4");
    assert_eq!(asked(&["--function", "lib.f[0-2]", "--exclude", "f1"]), "f0f2");
    assert_eq!(asked(&["--max-executions", "2", "--no-probe", "--no-pin"]), "f0f1");
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_file() {
    let requests = |variable: Option<&str>, arguments: &[&str]| {
        let (project, server) = (Project::numbered(6), Server::knowing(&[]));
        project.write("testwright.toml", "max-requests = 1");
        Ran::of(
            project
                .generation(&server, arguments)
                .envs(variable.map(|value| ("TESTWRIGHT_MAX_REQUESTS", value))),
        )
        .exits(1);
        server.asked().len()
    };
    assert_eq!(
        [
            requests(None, &[]),
            requests(Some("2"), &[]),
            requests(Some("2"), &["--max-requests", "3"])
        ],
        [1, 2, 3]
    );
}

#[test]
fn tokens_and_cost_are_spread_over_all_functions_and_never_overshot() {
    // Each answer has 10 tokens in and 5 out, which cost 2 cents.
    for (budget, most, stop) in
        [("--max-tokens", "100", "max-tokens"), ("--max-cost", "0.13", "max-cost")]
    {
        let (project, server) = (Project::numbered(6), slow_learner());
        let arguments = [budget, most, "--price", "1000,2000", "--concurrency", "2"];
        let ran = project.generate(&server, &arguments).exits(0);
        let (summary, asked) = (ran.json(), server.asked());
        assert!((7..=8).contains(&asked.len()), "{}", asked.len());
        assert_eq!(
            std::collections::BTreeSet::from_iter(asked[..7].iter().map(Asked::function)).len(),
            6
        );
        assert_eq!(summary["stopped"], stop);
        assert!(
            (summary["model"]["cost"].as_f64().unwrap() - 0.02 * asked.len() as f64).abs() < 1e-9
        );
        assert_has(&ran.stderr, " tokens, $0.1");
    }
    let unpriced = ["generate", "--model", "openai:m", "--max-cost", "1"];
    assert_has(Project::numbered(2).refusal(&unpriced, 2), "--price");
}
