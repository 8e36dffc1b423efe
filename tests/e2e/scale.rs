//! What a test costs does not depend on how large its package is.

use serde_json::{Value, json};

use crate::harness::*;
use crate::probe::probe;

#[test]
fn what_loading_reaches_is_told_once_and_testpilot_puts_it_back() {
    let project = Project::numbered(6);
    probe(&project, &["--plugin", "testpilot"]);
    let report = project.report();
    assert_eq!(report["loads"], json!([{ "index.js": "0 2 4 6", "more.js": "0 2 4" }]));
    let test = items(&report["tests"]).find(|test| test["function"] == "lib.f4").unwrap();
    assert_eq!([&test["load"], &test["reached"]], [&json!(0), &json!({ "more.js": "3 7" })]);

    let theirs = read_json(project.root.join(".testwright/reports/testpilot/report.json"));
    let test = items(&theirs["tests"]).find(|test| test["api"] == "lib.f4").unwrap();
    let covered = items(&test["coveredStatements"]).filter_map(Value::as_str);
    let lines = Vec::from_iter(covered.filter_map(|place| place.split(':').next()));
    assert_eq!(
        lines.join(" "),
        "index.js@1 index.js@2 index.js@3 index.js@4 more.js@1 more.js@2 more.js@2 more.js@3"
    );
}

#[test]
fn a_file_that_one_case_loads_counts_for_that_case_alone() {
    let project =
        Project::with_source("exports.one = () => 1;\nexports.two = () => require('./two');\n");
    project.write("two.js", "module.exports = 2;\n");
    let test = "const assert = require('assert');\nconst { one, two } = require('lib');\n\
        it('two', () => assert.equal(two(), 2));\nit('one', () => assert.equal(one(), 1));\n";
    let outcome = &project.validate(&[test], &[])[0];
    let counts = |of: &Value| ["index.js", "two.js"].map(|file| of["coverage"][file]["s"].clone());
    let index = |one, two| json!({ "0": 1, "1": one, "2": 1, "3": two });
    assert_eq!(counts(&outcome["cases"][0]), [index(0, 1), json!({ "0": 1 })]);
    assert_eq!(counts(&outcome["cases"][1]), [index(1, 0), Value::Null]);
    assert_eq!(counts(outcome), [index(1, 1), json!({ "0": 1 })]);
}
