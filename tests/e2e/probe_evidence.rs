//! What the probe learns from real calls and from earlier runs, and packages that once stopped it.

use serde_json::{Value, json};

use crate::harness::*;
use crate::probe::{check, probe};

/// Bounded by time, since a search that counts its runs takes no news and keeps no corpus.
fn timed(project: &Project, arguments: &[&str]) -> Value {
    let mut command = project.command(&["generate", "--json", "--model", "none"]);
    Ran::of(command.args(arguments).env_remove("TESTWRIGHT_NO_PROBE")).exits(0).json()
}

/// No search finds a text by its checksum.
const CHECKSUM: &str =
    "const sum = (text) => require('crypto').createHash('md5').update(text).digest('hex');";

#[test]
fn an_inner_function_gets_what_it_got_while_an_example_ran() {
    let project = Project::with_source(&format!(
        "{CHECKSUM}
         const open = (ticket) => (sum(ticket.code) === sum('reviver'.toUpperCase() + 77) ? 'open' : 'shut');
         exports.open = open;
         exports.enter = (word) => open({{ code: word.toUpperCase() + 77 }}) + '!';"
    ));
    project.write("README.md", "```js\nlib.enter('reviver');\n```\n");
    probe(&project, &[]);
    assert_has(project.suite(), "lib.open({ code: 'REVIVER77' }), 'open')");
}

#[test]
fn it_varies_what_the_package_s_tests_computed_and_remembers_that() {
    let project = Project::with_source(&format!(
        "{CHECKSUM}
         exports.Safe = class Safe {{
           #isOpen;
           constructor(code) {{ this.#isOpen = sum(code) === sum('code-' + 6 * 7777); }}
           take(count) {{
             if (!this.#isOpen) return 'shut';
             return count > 3 ? 'many' : 'few';
           }}
         }};"
    ))
    .with_runners();
    let manifest = json!({ "name": "lib", "scripts": { "test": "mocha" }, "devDependencies": { "mocha": "*" } });
    project.write("package.json", manifest.to_string()).write(
        "test/safe.js",
        "const assert = require('assert'), { Safe } = require('..');
         it('opens', () => assert.equal(new Safe(['code', 46662].join('-')).take(1), 'few'));",
    );
    timed(&project, &["--time-limit", "25s"]);
    let written = || {
        let texts = project
            .files()
            .into_iter()
            .filter(|(path, _)| path.to_string_lossy().contains("test/"));
        String::from_iter(texts.map(|(_, bytes)| String::from_utf8(bytes).unwrap()))
    };
    ["Safe('code-46662')", "'many'"].iter().for_each(|part| assert_has(written(), part));

    project.shell("rm -r test").exits(0);
    timed(&project, &["--time-limit", "15s", "--no-mutation"]);
    assert_has(written(), "Safe('code-46662')");
}

#[test]
fn an_es_module_is_loaded_again_with_no_false_crash() {
    let project = Project::with_source(
        "export const size = (text) => (typeof text === 'string' ? text.length : -1);",
    );
    project.write("package.json", r#"{ "name": "lib", "type": "module", "main": "index.js" }"#);
    let summary = probe(&project, &[]);
    assert_eq!(summary["findings"], json!([]));
    assert_eq!(summary["coverage"]["branches"], 100.0);
}

#[test]
fn a_mutant_that_is_no_pattern_leaves_the_others_to_be_tried() {
    let project = Project::with_source(r"exports.isBlank = (text) => /^[\t\v]+$/u.test(text);");
    let mut command = project.command(&["generate", "--json", "--model", "none"]);
    command.args(["--max-executions", "3000"]).env_remove("TESTWRIGHT_NO_PROBE");
    let ran = Ran::of(command.env_remove("TESTWRIGHT_NO_MUTATION")).exits(0);
    assert_lacks(&ran.stderr, "warning");
    assert!(ran.json()["mutation"]["score"].as_f64().unwrap() > 0.0);
}

#[test]
fn a_copy_is_not_its_original_and_both_sides_of_a_comparison_change() {
    let source = "exports.clone = (items) => items.slice();
        exports.same = (a, b) => {
          if (a.constructor === DataView && b.constructor === DataView) return a.byteLength - b.byteLength;
          return a === b;
        };
        exports.nest = (name) => Object.assign(Object.create(null), { [name.trim()]: Object.create(null) });";
    check(
        source,
        &[
            "returns a copy",
            "notStrictEqual(copy, items)",
            "new DataView(",
            "JSON.parse(JSON.stringify(",
        ],
    );
}
