//! What code scanning asks of a SARIF file.

use serde_json::Value;

use crate::harness::*;

fn files(project: &Project) -> Vec<Value> {
    let sarif =
        read_json(project.root.join("packages/lib/.testwright/reports/sarif/findings.sarif"));
    let places = items(&sarif["runs"][0]["results"]).map(|one| &one["locations"][0]);
    places.map(|one| one["physicalLocation"]["artifactLocation"]["uri"].clone()).collect()
}

#[test]
fn every_result_has_a_file_from_the_top_of_the_repository() {
    let project = Project::empty();
    let readme = "```js\nconst lib = require('lib');\nlib.tag(1); // => 'plain'\nlib.top(1, 2); // => 1\n```\n";
    project
        .write("packages/lib/package.json", r#"{"name": "lib"}"#)
        .write("packages/lib/README.md", readme)
        // The second has no place in the source.
        .write(
            "packages/lib/index.js",
            "exports.tag = () => 'bold';\nexports.top = new Function('a', 'b', 'return b');\n",
        )
        .commit();
    let mut command =
        project.command(&["generate", "packages/lib", "--max-executions=300", "--plugin=sarif"]);
    Ran::of(command.env_remove("TESTWRIGHT_NO_PROBE"));
    let mut files = files(&project);
    files.sort_by_key(Value::to_string);
    assert_eq!(files, ["packages/lib/index.js", "packages/lib/package.json"]);
}
