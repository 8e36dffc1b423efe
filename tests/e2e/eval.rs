//! Scenarios, baselines and comparisons.

use serde_json::Value;

use crate::harness::*;

const SUITE: &str = r#"
model = "openai:scripted"
[settings]
probe = false
pin = false
mutation = false
max-requests = 8
[workspace.files]
"package.json" = '{"name": "lib"}'
"index.js" = "exports.f1 = () => 1;\nexports.f2 = () => 2;"
"#;
const GENERATE: &str = "[[steps]]\nrun = 'generate'\n";

fn suite(scenarios: &[(&str, &str)]) -> Project {
    let project = Project::empty();
    project.write("suite.toml", SUITE);
    for (name, text) in scenarios {
        project.write(format!("{name}.scenario.toml"), text);
    }
    project
}

fn eval(project: &Project, server: &Server, arguments: &[&str]) -> Ran {
    project.run(&[&["eval", "--base-url", &server.url], arguments].concat())
}

fn examples() -> Project {
    let project = Project::copy_of(&fixture("../../examples/scenarios"));
    let _ = std::fs::remove_dir_all(project.root.join(".testwright"));
    project
}

fn names(results: &Value) -> Vec<&str> {
    items(&results["scenarios"]).map(|one| one["name"].as_str().unwrap()).collect()
}

#[test]
#[ignore = "downloads packages, and is slow"]
fn the_example_scenarios_keep_their_baseline_and_fit_the_schema() {
    let project = examples();
    let results = project.run(&["eval", "--ci", "--require-cache", "--json"]).exits(0).json();
    assert!(names(&results).len() >= 15);
    consume("node", "scenarios.js", &project);
}

#[test]
fn a_changed_score_and_a_broken_refiner_fail_the_examples() {
    let project = examples();
    let replay = ["eval", "--ci", "--require-cache", "--filter", "default-tells-all-at-once"];
    project.run(&replay).exits(0);

    let broken = restamped(
        "unruly-refiner",
        "name = 'doc-comment'\nstages = ['start']\nsettings.vice.default = 'none'\nsettings.vice.description = ''\nsettings.upfront.default = true\nsettings.upfront.description = ''",
    );
    project.write("broken.wasm", broken);
    let set = format!("plugins=['{}']", project.root.join("broken.wasm").display());
    let ran = project.run(&[&replay[..], &["--set", &set]].concat());
    assert_ne!(ran.code, 0);
    for part in ["scenario `default-tells-all-at-once`", "step 1", "+from a third party"] {
        assert_has(&ran.stderr, part);
    }

    let mut baseline = read_json(project.root.join("baseline.json"));
    baseline["scenarios"]
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|one| one["score"] = 0.125.into());
    project.write("baseline.json", baseline.to_string());
    assert_has(project.run(&replay).exits(1).stdout, "improved from 0.125");
}

#[test]
fn every_check_can_fail_and_says_why() {
    let checks = r#"
        [steps.expect]
        exit = 1
        created = ["nothing"]
        changed = ["index.js"]
        untouched = ["test", "absent"]
        only-changed = []
        tests-contain = ["f3()"]
        tests-lack = ["f1"]
        prompts-contain = ["f3()"]
        prompts-lack = ["f1"]
        refiners-fired = ["snippets"]
        refiners-idle = ["retry-with-error"]
        findings = ["lib.f1"]
        at-least.tests = 3
        at-most = { tokens = 1, cost = 1 }
        commands = [{ run = "false" }, { run = "echo one", prints = ["two"] }]
        no-new-diagnostics = ["eslint", "tsc"]
    "#;
    let project = suite(&[("strict", &format!("{GENERATE}{checks}"))]);
    let server = Server::new(|asked| match asked.prompt().contains("was rejected") {
        true => Reply::code(&format!(
            "// eslint-disable-next-line no-alert\nif (false) {{ Math.flor(1); }} assert.equal({0}(), {1});",
            asked.function(),
            &asked.function()[1..]
        )),
        false => Server::learner(asked),
    });
    let results = eval(&project, &server, &["--json"]).exits(0).json();
    let run = &results["scenarios"][0]["runs"][0][0];
    assert_eq!((&run["kind"], &run["score"]), (&"edit".into(), &0.0.into()), "{run:#}");
    assert_eq!(items(&run["annotations"]).filter(|one| one["message"] != "").count(), 20);
    let folder = format!("{}/runs/strict/run-1", results["folder"].as_str().unwrap());
    assert_has(project.read(&format!("{folder}/log.txt")), "`echo one` did not print `two`");
    assert_has(project.read(&format!("{folder}/step-1/after/test/generated/index.test.js")), "f1");
}

#[test]
fn a_mistake_is_named_with_its_file_and_line_before_anything_runs() {
    let cases = [
        ("[[steps]]\nrun = 'generate'\nexpect.craeted = []", "line 3", "craeted"),
        ("[settings]\n\nmax-request = 1", "line 3", "max-request"),
        ("[workspace]\nfolder = 'lost'", "line 2", "lost does not exist"),
        ("[workspace]\nfolder = '../..'", "line 2", "is outside"),
        ("\nstrategy = 'clasic'", "line 2", "`clasic` is not built in"),
        ("[settings]\nsettings.snippets.cont = 1", "line 1", "`cont`"),
        ("[workspace]\nnpm = 'plural'", "line 2", "not a pinned package"),
        ("\n\nname = 'A'\n[[steps]]", "line 3", "is taken by"),
        ("[[steps]]\nfiles.'../x' = ''", "line 2", "no plain path"),
        ("[[steps]]\n[[steps]]\nexpect.at-least.tests = 1", "line 2", "only `generate`"),
    ];
    for (text, line, what) in cases {
        let saved = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let project = suite(&[("a", GENERATE), ("more/b", &saved)]);
        let message = project.refusal(&["eval"], 2);
        ["b.scenario.toml", line, what].iter().for_each(|part| assert_has(&message, part));
    }
}

#[test]
fn filters_tags_and_shards_choose_and_a_baseline_is_kept() {
    let project = suite(&[
        ("one", "tags = ['quick']\n[[steps]]"),
        ("deep/two", "[[steps]]\nexpect.created = ['x']"),
        ("rare", "optional = true\n[[steps]]"),
        ("never", "skip = true\ntags = ['quick']\n[[steps]]"),
    ]);
    let chosen = |flags: &[&str]| {
        names(&project.run(&[&["eval", "--json"], flags].concat()).exits(0).json()).join(" ")
    };
    assert_eq!(chosen(&[]), "one two");
    assert_eq!(chosen(&["--tag", "quick"]), "one");
    assert_eq!(chosen(&["--filter", "ra*"]), "rare");
    assert_eq!(chosen(&["deep"]), "two");
    assert_eq!(["1/2", "2/2"].map(|shard| chosen(&["--shard", shard])), ["one", "two"]);

    project.run(&["eval", "--ci"]).exits(1);
    project.run(&["eval", "--update-baseline"]).exits(0);
    project.run(&["eval", "--ci"]).exits(0);
    project.write("one.scenario.toml", "[[steps]]\nexpect.exit = 1");
    let told = project.run(&["eval", "--ci"]).exits(1).stdout;
    ["worsened from 1", "step 1, exit: it exited with 0"]
        .iter()
        .for_each(|part| assert_has(&told, part));
}

#[test]
fn a_command_cannot_leave_its_copy_and_a_hang_fails_alone() {
    let project = suite(&[("stuck", &format!("timeout = '5s'\n{GENERATE}"))]);
    let secret = project.write("secret", "hush").root.join("secret");
    let command = format!("cat '{0}'; echo lost >'{0}'", secret.display());
    project.write(
        "prying.scenario.toml",
        format!("[[steps]]\nexpect.commands = [{{ run = \"{command}\", prints = ['hush'] }}]"),
    );
    let results = eval(&project, &Server::new(|_| Reply::Never), &["--json"]).exits(1).json();
    let [prying, stuck] = [0, 1].map(|place| &results["scenarios"][place]["runs"][0][0]);
    assert_eq!((&prying["kind"], &prying["score"]), (&"answer".into(), &0.5.into()));
    assert_eq!(project.read("secret"), "hush");
    assert_eq!(
        (&stuck["kind"], &stuck["error"]),
        (&"failed".into(), &"it did not end within 5s".into())
    );
}

#[test]
fn an_interrupted_or_killed_evaluation_goes_on_and_pays_for_nothing_twice() {
    use rustix::process::Signal;
    for (stop, code) in [(Signal::INT, 130), (Signal::KILL, -1)] {
        let project = suite(&[("cafe\u{301}", "[[steps]]"), ("second", GENERATE)]);
        let is_retry = |asked: &Asked| asked.prompt().contains("was rejected");
        let tiring =
            Server::new(
                move |asked| if is_retry(asked) { Reply::Never } else { Server::learner(asked) },
            );
        let child =
            project.command(&["eval", "-j", "1", "--base-url", &tiring.url]).spawn().unwrap();
        wait_until("both retries are asked", || tiring.asked().len() == 4);
        signal(&child, stop);
        Ran::from(child.wait_with_output().unwrap()).exits(code);
        let server = Server::new(Server::learner);
        let told = eval(&project, &server, &[]).exits(0).stderr;
        assert_has(&told, "café/run-1: 1, as before");
        assert_has(&told, "second/run-1: 1\n");
        assert_eq!(Vec::from_iter(server.asked().iter().map(is_retry)), [true, true]);
    }
}

#[test]
fn a_plugin_is_a_variant_and_one_that_crashes_gets_no_score() {
    let (project, server) = (suite(&[("one", GENERATE)]), Server::new(Server::learner));
    project.write("empty.wasm", "");
    let ran = eval(&project, &server, &["--compare", "default", "empty.wasm"]).exits(2);
    assert_has(ran.stderr, "cannot load plugin `empty.wasm`");
    assert!(server.asked().is_empty());

    let results = eval(&project, &server, &["--json", "--compare", "classic", "classic,titles"]);
    assert!(items(&results.exits(0).json()["comparison"]).all(|one| one["pairs"] == 1));

    project.write("broken.toml", "version = 1\nrefiners = ['no-such-plugin']");
    let table = eval(&project, &server, &["--compare", "classic", "./broken.toml"]).stdout;
    assert_has(&table, "a run failed");
    assert_lacks(&table, "0.000");
}

fn comparison(other: &str) -> (Project, Value) {
    let project = suite(&[("one", GENERATE)]);
    project.write("<b>lazy.toml", "version = 1");
    let flags = ["--json", "--n", "2", "--compare", "classic", other];
    let results = eval(&project, &Server::new(Server::learner), &flags).exits(0).json();
    (project, results)
}

#[test]
fn a_worse_strategy_shows_and_one_beside_itself_does_not() {
    let verdicts = |results: &Value| -> Vec<_> {
        let counted = items(&results["comparison"]).filter(|one| one["measure"] != "seconds");
        counted.map(|one| format!("{} {}", one["measure"], one["verdict"])).collect()
    };
    let same = verdicts(&comparison("classic").1);
    assert!(same.len() >= 4 && same.iter().all(|one| one.contains("same results")), "{same:?}");
    let (project, worse) = comparison("./<b>lazy.toml");
    // Two seeds that change nothing do not show how far others would stray.
    assert_has(verdicts(&worse).concat(), r#""statements" "too few to tell""#);
    let statements = items(&worse["comparison"]).find(|one| one["measure"] == "statements");
    assert!(statements.unwrap()["difference"].as_f64() < Some(0.0));
    for file in ["index.html", "results.md"] {
        assert_lacks(
            project.read(&format!("{}/{file}", worse["folder"].as_str().unwrap())),
            "<b>lazy",
        );
    }
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_of_a_comparison_leads_down_to_a_prompt() {
    consume("node", "comparison.js", &comparison("./<b>lazy.toml").0);
}
