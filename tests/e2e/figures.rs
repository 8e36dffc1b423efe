//! Figures, reasons and exit codes say what is so.

use serde_json::{Value, json};

use crate::go;
use crate::harness::*;
use crate::probe::probe;

const SIGN: &str = "exports.sign = (a) => (a > 0 ? 'plus' : 'minus');\n";

fn generate(project: &Project, arguments: &[&str]) -> Ran {
    let mut command = project.command(&["generate", "--json", "--model", "none"]);
    Ran::of(command.args(arguments).env_remove("TESTWRIGHT_NO_PROBE"))
}

fn counted(project: &Project) -> Vec<String> {
    project.report()["coverage"].as_object().unwrap().keys().cloned().collect()
}

#[test]
fn source_that_nothing_loads_counts_as_the_packages_settings_say() {
    let project = Project::with_source(SIGN);
    for file in [
        "lib/big.js",
        "lib/old/legacy.js",
        "examples/a.js",
        "dist/bundle.js",
        "index.min.js",
        "vite.config.js",
        "lib/a.spec.js",
    ] {
        project.write(file, "exports.f = (a) => { if (a) return 1; return 2; };\n");
    }
    let summary =
        generate(&project, &["--max-executions=200", "--min-coverage=80"]).exits(1).json();
    assert_eq!(summary["unmetGates"][0]["got"], 20.0);
    assert_eq!(summary["unloaded"], json!(["lib/big.js", "lib/old/legacy.js"]));
    assert!(project.run(&["mutate", "--json"]).exits(0).json()["noCoverage"].as_u64() > Some(5));

    for (file, text, runner, files) in [
        (".nycrc.yml", "exclude:\r\n  - lib/old\r\n", "mocha", &["index.js", "lib/big.js"][..]),
        (
            ".c8rc.json",
            "\u{feff}{\"include\": [\"index.js\", \"examples\"]}",
            "mocha",
            &["examples/a.js", "index.js"],
        ),
        (
            "jest.config.js",
            "module.exports = { collectCoverageFrom: ['<rootDir>/index.js', 'lib/*/*.js', '!**/big.js'] };",
            "jest",
            &["index.js", "lib/old/legacy.js"],
        ),
        (
            "vitest.config.ts",
            "export default { test: { coverage: { exclude: ['lib/**'] } } } satisfies object;",
            "vitest",
            &["index.js"],
        ),
    ] {
        project.write(file, text);
        generate(&project, &["--max-executions=200", "--framework", runner]).exits(0);
        assert_eq!(counted(&project), files, "{file}");
        std::fs::remove_file(project.root.join(file)).unwrap();
    }
}

#[test]
fn nothing_to_add_is_success_and_nothing_kept_is_not() {
    let project = Project::with_source(&format!(
        "{SIGN}const name = require('os').hostname(); exports._host = () => name;\n"
    ));
    project.write(
        "package.json",
        r#"{"name": "lib", "scripts": {"test": "node --test test/own.test.js"}}"#,
    );
    project.write(
        "test/own.test.js",
        "require('node:test')('x', () => { [1, -1].map(require('..').sign); });",
    );
    let summary = probe(&project, &[]);
    assert_eq!((&summary["tests"]["kept"], &summary["untested"]), (&0.into(), &json!([])));
    project.edit("index.js", "_host", "host");
    generate(&project, &["--max-executions=200"]).exits(1);
}

#[test]
fn a_function_that_had_no_turn_is_said_to_have_had_none() {
    let summary = generate(&Project::numbered(40), &["--max-executions=10"]).exits(0).json();
    let reasons = Vec::from_iter(items(&summary["untested"]).map(|one| &one["reason"]));
    assert!(reasons.len() >= 30);
    reasons.iter().for_each(|reason| assert_has(reason, "the execution budget ran out first"));
}

/// Its `tsc` is this script.
fn with_tsc(script: &str) -> (i32, Value) {
    let project = Project::empty();
    project
        .write("package.json", r#"{"name": "lib", "main": "index.ts"}"#)
        .write("tsconfig.json", "{}");
    project.write("index.ts", "export const twice = (a: number) => 2 * a;\n");
    project
        .write("node_modules/typescript/package.json", "{}")
        .write("node_modules/.bin/tsc", format!("#!/bin/sh\n{script}\n"));
    project.shell("chmod +x node_modules/.bin/tsc").exits(0);
    let ran = generate(&project, &["--max-executions=100"]);
    let summary = ran.json();
    (
        ran.code,
        items(&summary["unchecked"])
            .find(|one| one["check"] == "tsc" || one["check"] == "tsc --noEmit")
            .cloned()
            .unwrap_or_default(),
    )
}

#[test]
fn a_check_that_was_stopped_or_did_not_start_has_not_passed() {
    assert_eq!(with_tsc("exit 0"), (0, Value::Null));
    let (code, check) = with_tsc("kill -9 $$");
    assert_eq!((code, &check["reason"]), (3, &"it was ended by signal 9".into()));
    assert_eq!(with_tsc("exit 1").0, 3);
    let (_, check) = with_tsc("echo \"error TS5083: Cannot read file 'base.json'.\"; exit 1");
    assert_has(&check["reason"], "TS5083");
}

#[test]
fn vitest_reads_its_settings_in_the_sandbox() {
    for sandbox in ["--sandbox=namespaces", "--sandbox=landlock"] {
        let project = Project::with_source(SIGN).with_runners();
        project.write("vitest.config.ts", "export default {};\n");
        assert_eq!(probe(&project, &["--framework=vitest", sandbox])["unchecked"], json!([]));
    }
}

#[test]
fn go_tells_each_package_that_fails_and_runs_what_its_tests_prepare() {
    let project = go::module("var Unit = \"m\"\n\nfunc Label() string { return \"1 \" + Unit }\n");
    project.write("lib_test.go", "package lib\n\nimport \"testing\"\n\nfunc init() { Unit = \"ft\" }\n\nfunc TestOwn(t *testing.T) {}\n");
    for name in ["a", "b"] {
        project.write(
            format!("{name}/code.go"),
            format!("package {name}\n\nfunc Twice(n int) int {{ return 2 * n }}\n"),
        );
        project.write(format!("{name}/code_test.go"), format!("package {name}\n\nimport \"testing\"\n\nfunc TestBroken(t *testing.T) {{ t.Fail() }}\n"));
    }
    let summary = go::probing(&project, &["./..."]).json();
    for name in ["a", "b"] {
        assert_has(&summary["failingBefore"], &format!("lib/{name}: --- FAIL: TestBroken"));
    }
    assert_has(project.read("lib_gen_test.go"), "\"1 ft\"");
}

#[test]
fn a_file_that_cannot_be_read_is_of_no_concern() {
    let project = Project::with_source(SIGN);
    project.write("docker.log", "x").write("volume/data", "x");
    project.shell("chmod 000 docker.log volume").exits(0);
    let mut command = project.command(&["generate", "--model", "none", "--max-executions", "100"]);
    command.env_remove("TESTWRIGHT_NO_PROBE");
    let mut limited = std::process::Command::new("setpriv");
    if rustix::process::geteuid().is_root() {
        limited.args(["--bounding-set", "-dac_override,-dac_read_search"]);
    }
    limited.arg(command.get_program()).args(command.get_args()).current_dir(&project.root);
    limited.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    let ran = Ran::of(&mut limited);
    project.shell("chmod 700 volume").exits(0);
    assert_lacks(ran.exits(0).stderr, "warning");
}

#[test]
fn a_child_process_may_read_about_itself_and_no_other() {
    let project = Project::with_source(SIGN);
    let read = |file: &str| {
        format!(
            "it('x', () => require('assert').equal(require('lib').sign(require('child_process').execFileSync('cat', ['{file}']).length), 'plus'));"
        )
    };
    let tests = [read("/proc/self/stat"), read(&format!("/proc/{}/stat", std::process::id()))];
    let results = project.validate(&tests, &["--sandbox=landlock"]);
    assert_eq!(Vec::from_iter(results.iter().map(|one| &one["verdict"])), ["passed", "failed"]);
}

#[test]
fn a_go_mutant_is_on_while_the_package_loads_too() {
    let project = go::module(
        "func scale(n int) int { return n * 3 }\n\nvar unit = scale(6)\n\nfunc IsUnit(n int) bool { return scale(n) == unit }\n",
    );
    let test = "// Generated by Testwright\npackage lib\n\nimport \"testing\"\n\nfunc TestIsUnit(t *testing.T) {\n\tif !IsUnit(6) {\n\t\tt.Fail()\n\t}\n}\n";
    project.write("lib_gen_test.go", test);
    let scored = project.run(&["mutate", "--json"]).exits(0).json();
    assert_has(&scored["survivors"], "n / 3");
}
