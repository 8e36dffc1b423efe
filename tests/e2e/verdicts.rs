//! Each file in `fixtures/verdicts` gets the verdict that `expected.json` gives it.

use serde_json::Value;

use crate::harness::*;

fn check(alone: bool, arguments: &[&str]) {
    let (project, expected) =
        (Project::copy("tiny-calc"), read_json(fixture("verdicts/expected.json")));
    let (before, cases) = (project.files(), expected.as_object().unwrap());
    let files: Vec<_> = cases.keys().map(|name| fixture("verdicts/cases").join(name)).collect();
    let batches = files.chunks(if alone { 1 } else { files.len() });
    let runs = batches.map(|batch| {
        Ran::of(project.command(&["validate", "--json"]).args(arguments).args(batch)).json()
    });
    let results: Vec<Value> =
        runs.flat_map(|run| run["results"].as_array().unwrap().clone()).collect();
    assert_eq!(results.len(), cases.len());
    let wrong = cases
        .iter()
        .zip(&results)
        .filter(|((_, expected), result)| expected["verdict"] != result["verdict"]);
    let wrong: Vec<_> = wrong
        .map(|((name, _), result)| format!("{name}: {} {}", result["verdict"], result["message"]))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    for result in results.iter().filter(|result| result["verdict"] != "passed") {
        assert_lacks(result["message"].as_str().unwrap(), std::env::temp_dir().to_str().unwrap());
    }
    assert!(before == project.files());
}

#[test]
fn in_one_batch() {
    check(false, &[]);
}

#[test]
fn each_alone() {
    check(true, &[]);
}

#[test]
#[cfg(target_os = "linux")]
fn under_landlock_alone() {
    check(false, &["--sandbox", "landlock"]);
}

const START: &str = "const assert = require('assert'); const calc = require('tiny-calc');\n";

#[test]
fn a_test_may_use_the_machine_and_not_depend_on_it() {
    let source = "exports.id = () => process.pid; exports.host = () => require('os').hostname();
        exports.isAlive = (pid) => process.kill(pid, 0);";
    let checks = [
        "lib.id() < 2 ** 22",
        "!lib.host().startsWith('other')",
        "lib.id() === process.pid",
        "lib.isAlive(process.pid)",
    ];
    let start = "const assert = require('assert'); const lib = require('lib');";
    let tests = checks.map(|check| format!("{start} it('a', () => assert.ok({check}));"));
    let results = Project::with_source(source).validate(&tests, &[]);
    let verdicts = Vec::from_iter(results.iter().map(|one| one["verdict"].as_str().unwrap()));
    assert_eq!(verdicts, ["flaky", "flaky", "passed", "passed"]);
    assert_has(&results[0]["message"], "the machine");
}

#[test]
fn each_case_of_a_file_has_its_own_verdict_and_coverage() {
    let test = "it('a', () => assert.equal(calc.add(1, 2), 3));
        it('b', () => assert.equal(calc.divide(1, 2), 3));
        it('c', () => { calc.range(1); });
        it('d', () => { process.exit(0); });
        it('e', () => assert.throws(() => calc.divide(1, 0)));";
    let result = &Project::copy("tiny-calc").validate(&[format!("{START}{test}")], &[])[0];
    let cases = items(&result["cases"])
        .map(|case| (case["title"].as_str().unwrap(), case["verdict"].as_str().unwrap()));
    assert_eq!(
        cases.collect::<Vec<_>>(),
        [("a", "passed"), ("b", "failed"), ("c", "trivial"), ("d", "failed"), ("e", "passed")]
    );
    assert_eq!(result["verdict"], "failed");
    let calls = |case: usize| {
        [0, 1].map(|function| {
            result["cases"][case]["coverage"]["index.js"]["f"][function.to_string()]
                .as_u64()
                .unwrap()
        })
    };
    assert_eq!((calls(0), calls(4)), ([1, 0], [0, 1]));
}

#[test]
fn only_a_test_that_touches_a_source_of_change_is_run_again() {
    let tests = ["assert.equal(calc.add(1, 2), 3)", "assert.ok(calc.coin() <= 1)"]
        .map(|check| format!("{START}it('a', () => {check});"));
    let results = Project::copy("tiny-calc").validate(&tests, &[]);
    assert!(results.iter().all(|result| result["verdict"] == "passed"));
    assert_eq!(results[0]["runs"], 1);
    assert!(results[1]["runs"].as_u64() > Some(1));
}

#[test]
fn coverage_is_that_of_stock_nyc() {
    let tests = [
        "assert.equal(calc.range(3).length, 3)",
        "assert.rejects(calc.addAsync('a'))",
        "assert.equal(calc.divide(1, 0), 1)",
    ];
    let (project, tests) =
        (Project::copy("tiny-calc"), tests.map(|check| format!("{START}it('a', () => {check});")));
    for (ours, stock) in
        project.validate(&tests, &[]).iter().zip(project.validate(&tests, &["--runner", "stock"]))
    {
        assert!(ours["coverage"]["index.js"]["statements"]["covered"].as_u64() > Some(0));
        assert_eq!((&ours["verdict"], &ours["coverage"]), (&stock["verdict"], &stock["coverage"]));
    }
}
