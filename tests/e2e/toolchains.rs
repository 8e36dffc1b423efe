//! Projects that only their own toolchain can load, and whose own commands must stay green.

use serde_json::{Value, json};

use crate::harness::*;

fn project(name: &str) -> Project {
    Project::copy(&format!("projects/{name}")).with_runners()
}

/// With the probe and mutants, and no model.
fn generate(project: &Project) -> Ran {
    let mut command =
        project.command(&["generate", "--model", "none", "--max-executions", "1500", "--json"]);
    Ran::of(command.env_remove("TESTWRIGHT_NO_PROBE").env_remove("TESTWRIGHT_NO_MUTATION"))
}

/// Each fixture says which files it must get, and what they must hold.
fn check(name: &str) -> (Project, Ran) {
    let project = project(name);
    let (expected, before) = (read_json(project.root.join("expected.json")), project.files());
    let ran = generate(&project).exits(0);
    let summary = ran.json();
    assert_eq!((&summary["unchecked"], &summary["failingBefore"]), (&json!([]), &json!([])));
    let files = expected["files"].as_object().unwrap();
    assert_eq!(summary["files"], json!(Vec::from_iter(files.keys())), "{}", ran.stderr);
    for (file, parts) in files {
        items(parts).for_each(|part| assert_has(project.read(file), part.as_str().unwrap()));
    }
    let after = project.files();
    assert!(before.iter().all(|(path, bytes)| after[path] == *bytes), "a file of theirs changed");
    project.shell(expected["run"].as_str().unwrap()).exits(0);
    let scored = project.run(&["mutate", "--json"]).exits(0).json();
    assert_eq!(scored["score"], summary["mutation"]["score"], "{scored}");
    (project, ran)
}

#[test]
#[ignore = "slow: a whole tool chain"]
fn vitest_loads_what_vite_loads_and_biome_stays_content() {
    let (project, first) = check("vite-app");
    let suite = project.suite();
    let again = generate(&project).exits(0).json();
    assert_eq!(again["tests"]["kept"], first.json()["tests"]["kept"]);
    assert_eq!(project.suite(), suite);
}

#[test]
#[ignore = "slow: a whole tool chain"]
fn jest_compiles_as_it_is_set_up_to() {
    check("jest-service");
}

#[test]
fn mocha_s_hooks_are_followed_and_an_application_s_unsafe_modules_are_named() {
    let (_, ran) = check("mocha-app");
    assert_has(&ran.stderr, "src/server.ts is left out: it starts a server as it loads");
    assert_has(&ran.stderr, "src/db.ts, src/orders.ts are left out: src/db.ts: it connects");
    assert_eq!(ran.json()["functions"], 5, "a seed script is no target");
}

fn survivors(scored: &Value) -> Vec<&str> {
    items(&scored["survivors"]).map(|one| one["original"].as_str().unwrap()).collect()
}

#[test]
fn anyone_s_tests_are_scored_and_validated() {
    let project = project("own-tests");
    let scored = project.run(&["mutate", "--json"]).exits(0).json();
    // One file runs only under the real runner, and one runs `shout` and asserts nothing.
    assert_eq!(survivors(&scored), ["{\n  return text.trim();\n}", "text.trim()"], "{scored}");

    let validate =
        |file: &str| project.run(&["validate", "--json", file]).json()["results"][0].clone();
    for file in ["test/price.test.js", "test/fixture.test.js"] {
        assert_eq!(validate(file)["verdict"], "passed", "{}", validate(file));
    }
    project.write("test/global.test.js", "it('has no globals here', () => expect(1).toBe(1));");
    assert_eq!(validate("test/global.test.js")["verdict"], "failed");
}

#[test]
fn a_test_is_added_for_a_new_kill_alone() {
    let mut project = project("own-tests");
    // As part of something larger it is copied under its whole path, which needs no escapes here.
    let plain = project.root.with_file_name("plain");
    std::fs::rename(std::mem::replace(&mut project.root, plain), &project.root).unwrap();
    project.write("../package.json", "{}");
    let summary = generate(&project).exits(0).json();
    assert_eq!(summary["existingTests"]["before"]["statements"], 100.0);
    assert_eq!((&summary["untested"], &summary["mutation"]["score"]), (&json!([]), &json!(100.0)));
    assert_eq!(summary["files"], json!(["test/text.generated.test.js"]));
}

#[test]
fn what_a_command_refuses_is_left_out_and_what_failed_before_is_theirs() {
    let project = Project::with_source("exports.one = () => 1;\nexports.two = () => 2;\n");
    let check = "const [, line] = require('child_process').spawnSync('grep', ['-rn', 'two()', 'test']).stdout.toString().match(/^(.*?:\\d+)/) ?? [];\nif (line) { console.log(`${line}:1 error no twos`); process.exit(1); }";
    let scripts = json!({ "lint": "node scripts/check.js", "typecheck": "node scripts/broken.js" });
    project.write("package.json", json!({ "name": "lib", "scripts": scripts }).to_string());
    project.write("scripts/check.js", check).write("scripts/broken.js", "throw Error('old');");
    let server =
        Server::knowing(&[("one", "assert.equal(one(), 1);"), ("two", "assert.equal(two(), 2);")]);
    let ran = Ran::of(&mut project.generation(&server, &[])).exits(0);
    assert!(
        ran.stdout.starts_with("`node scripts/broken.js` fails in the sandbox without"),
        "{}",
        ran.stdout
    );
    assert_has(&ran.stdout, "lib.two: its test was dropped: `node scripts/check.js` refuses it");
    assert_has(project.suite(), "one()");
    project.shell("node scripts/check.js").exits(0);
}

#[test]
fn a_runner_that_does_not_start_gives_its_real_error() {
    let project = project("own-tests");
    project.write("vitest.config.js", "export default { test: missing };");
    let server = Server::knowing(&[("shout", "assert.equal(shout(' a '), 'a');")]);
    let ran = project.generate(&server, &[]).exits(3);
    assert_has(&ran.json()["unchecked"][0]["reason"], "missing is not defined");
    assert_lacks(ran.stdout + &ran.stderr, "--config package.json");
}

#[test]
fn only_the_file_that_breaks_their_tests_is_left_out_even_where_one_failed_before() {
    let project = Project::with_source("export * from './one.js';\nexport * from './two.js';\n");
    let manifest = json!({ "name": "lib", "type": "module", "scripts": { "test": "mocha" } });
    project.write("package.json", manifest.to_string());
    project.write("one.js", "export const one = () => 1;\nexport const zero = () => 0;");
    project.write("two.js", "export const two = () => 2;");
    let theirs = "import fs from 'node:fs';\nimport assert from 'node:assert';\nimport { zero } from '../one.js';\nit('is old', () => assert.equal(zero(), 1));\nit('minds', () => assert(!fs.existsSync('test/two.test.js')));";
    project.write("test/zero.test.js", theirs);
    let server =
        Server::knowing(&[("one", "assert.equal(one(), 1);"), ("two", "assert.equal(two(), 2);")]);
    let summary = project.generate(&server, &[]).exits(0).json();
    assert_eq!(summary["files"], json!(["test/one.test.js"]), "{summary}");
    assert_has(&summary["failingBefore"][0]["reason"], "is old");
    // As their test does, and not through the entry.
    assert_has(project.read("test/one.test.js"), "import { one } from '../one.js';");
}

#[test]
fn an_application_whose_entry_needs_a_page_is_tested_by_its_modules() {
    let project = Project::with_source("document.body.append(require('./sum.js').sum(1, 2));");
    project.write("package.json", r#"{"name": "app", "private": true}"#);
    project.write("sum.js", "exports.sum = (a, b) => a + b;");
    let ran = project.run(&["explore"]).exits(0);
    assert_has(&ran.stderr, "index.js is left out: ReferenceError: document is not defined");
    assert_has(&ran.stdout, "app/sum.js.sum(a, b)");
}
