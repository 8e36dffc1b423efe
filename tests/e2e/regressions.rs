//! A failing test is a regression whatever its cause, and nothing goes without the user's word.

use serde_json::Value;

use crate::go;
use crate::harness::*;
use crate::probe::probe;

const FILE: &str = "test/generated/index.test.js";
const SUSPECTS: &str = "test/generated/suspected-bugs.test.js";

fn again(project: &Project, arguments: &[&str], code: i32) -> Value {
    let mut command =
        project.command(&["generate", "--json", "--model", "none", "--max-executions", "400"]);
    Ran::of(command.args(arguments).env_remove("TESTWRIGHT_NO_PROBE")).exits(code).json()
}

fn signs() -> Project {
    let project = Project::with_source("exports.sign = (a) => (a > 0 ? 'plus' : 'minus');\n");
    probe(&project, &[]);
    project
}

#[test]
fn state_that_leaks_between_calls_is_a_regression() {
    let body = "out.push(String(name)); if (name.length > 3) out.push('long'); return out; };";
    let project =
        Project::with_source(&format!("exports.tags = (name) => {{ const out = []; {body}"));
    probe(&project, &[]);
    let before = project.suite();
    project.write("index.js", format!("const out = []; exports.tags = (name) => {{ {body}"));
    assert_eq!(again(&project, &[], 1)["regressions"][0]["removed"], false);
    assert_eq!(project.suite(), before);
    assert_has(project.run(&["mutate"]).exits(1).stdout, "Failing with no mutant");
    assert_eq!(again(&project, &["--update"], 0)["regressions"][0]["removed"], true);
    project.shell("mocha --recursive test/generated").exits(0);
}

#[test]
fn a_failure_in_an_edited_file_is_a_regression_and_covers_nothing() {
    let project = signs();
    project
        .write(FILE, project.read(FILE) + "// Mine now.\n")
        .edit("index.js", "'minus'", "'less'");
    let before = project.suite();
    let summary = again(&project, &["--min-coverage", "100"], 1);
    assert_eq!(summary["regressions"][0]["file"], FILE);
    assert_eq!(summary["coverage"]["branches"], 50.0);
    again(&project, &["--update"], 1);
    assert_eq!(project.suite(), before);

    let scored = project.run(&["mutate", "--json", "--min-mutation", "1"]).exits(1).json();
    assert_eq!(scored["regressions"][0]["file"], FILE);
}

#[test]
fn an_edited_file_that_needs_the_packages_runner_is_judged_by_that() {
    let project =
        Project::with_source("exports.sign = (a) => (a > 0 ? 'plus' : 'minus');\n").with_runners();
    project.write("package.json", r#"{"name": "lib", "devDependencies": {"jest": "*"}}"#);
    project.write(FILE, "it('signs', () => { expect(require('../..').sign(1)).toBe('plus'); });\n");
    assert_eq!(again(&project, &[], 0)["regressions"], serde_json::json!([]));
    project.edit(FILE, "'plus'", "'more'");
    assert_eq!(again(&project, &[], 1)["regressions"][0]["title"], "signs");
}

#[test]
fn no_test_records_a_bug_while_a_regression_shows_it() {
    let project = signs();
    let before = project.suite();
    project.write("index.js", "module.exports = require('./signs');\n");
    project.write("signs.js", "exports.sign = (a) => (a > 0 ? 'minus' : 'plus');\nexports.other = (a) => exports.sign(a) + '!';\n");
    let summary = again(&project, &[], 1);
    assert_eq!(project.suite(), before);
    assert_has(&summary["untested"], "while one of the suite fails");
}

#[test]
fn a_finding_stays_until_it_no_longer_reproduces() {
    let project = Project::with_source(
        "/** @param {string} s\n@returns {number} */\nexports.size = (s) => (s.startsWith('zq') ? s.nope.x : s.length);\n",
    );
    let found = probe(&project, &[])["findings"].clone();
    let before = project.read(SUSPECTS);
    std::fs::remove_dir_all(project.root.join(".testwright")).unwrap();
    let short = || {
        let mut command =
            project.command(&["generate", "--json", "--model", "none", "--max-executions", "1"]);
        Ran::of(command.env_remove("TESTWRIGHT_NO_PROBE")).exits(0).json()
    };
    let summary = short();
    assert_eq!(project.read(SUSPECTS), before);
    for field in ["function", "kind", "reproduction", "message"] {
        assert_eq!(summary["findings"][0][field], found[0][field]);
    }
    project.edit("index.js", "s.nope.x", "0");
    assert_eq!(short()["findings"], serde_json::json!([]));
    assert!(!project.root.join(SUSPECTS).exists());
}

#[test]
fn a_change_of_runner_converts_the_suite_and_loses_no_test() {
    let project = Project::with_source("module.exports = (a) => (a > 0 ? 'plus' : 'minus');\nmodule.exports.twice = (a) => 2 * a;\n").with_runners();
    probe(&project, &[]);
    for (runner, file) in [("vitest", "test/generated/index.test.mjs"), ("jest", FILE)] {
        let before = project.suite();
        let summary = probe(&project, &["--framework", runner]);
        let titles = before.lines().filter(|line| line.contains(" it("));
        titles.for_each(|title| assert_has(project.suite(), title));
        assert_eq!(summary["files"], serde_json::json!([file]));
        assert_eq!(std::fs::read_dir(project.root.join("test/generated")).unwrap().count(), 1);
        project.shell(summary["command"].as_str().unwrap()).exits(0);
    }
}

#[test]
fn the_same_holds_for_go() {
    let body = "\tout = append(out, name)\n\tif len(name) > 3 {\n\t\tout = append(out, \"long\")\n\t}\n\treturn out\n}\n\nfunc First(name string) byte { return name[0] }\n";
    let project = go::module(&format!("func Tags(name string) (out []string) {{\n{body}"));
    go::probing(&project, &[]);
    let read = || ["lib_gen_test.go", "suspected_bugs_gen_test.go"].map(|file| project.read(file));
    let before = read();
    project.write(
        "lib.go",
        format!("package lib\n\nvar out []string\n\nfunc Tags(name string) []string {{\n{body}"),
    );
    let mut command =
        project.command(&["generate", "--json", "--model", "none", "--max-executions", "1"]);
    let summary = Ran::of(command.env_remove("TESTWRIGHT_NO_PROBE")).exits(1).json();
    assert_eq!(summary["findings"][0]["kind"], "crash");
    assert_eq!(read(), before);
    project.write("lib_gen_test.go", format!("{}// Mine now.\n", before[0]));
    assert_eq!(again(&project, &[], 1)["regressions"][0]["removed"], false);
    project.run(&["mutate"]).exits(1);
}
