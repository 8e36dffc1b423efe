//! The mutation score, the hunt, pinning, findings, and the refiners that use their evidence.

use serde_json::Value;

use crate::harness::*;

const GRADE: &str = "exports.grade = (points) => (points >= 731 ? 'pass' : 'fail');";

fn whole(mut command: std::process::Command) -> Ran {
    for part in ["PROBE", "PIN", "MUTATION"] {
        command.env_remove(format!("TESTWRIGHT_NO_{part}"));
    }
    Ran::of(command.arg("--json"))
}

fn probe(project: &Project) -> Value {
    whole(project.command(&["generate", "--model", "none", "--max-executions", "6000"]))
        .exits(0)
        .json()
}

fn replacements(score: &Value) -> Vec<&str> {
    items(&score["survivors"]).map(|one| text(&one["replacement"])).collect()
}

#[test]
fn each_fate_is_told_apart_and_a_gate_holds() {
    let project = Project::with_source(&format!(
        "{GRADE}
         const UNIT = 'cm';
         exports.unit = () => UNIT;
         exports.count = (n) => {{ let i = 0; while (i < n) i++; return i; }};
         exports.unused = () => 'never';"
    ));
    let server = Server::knowing(&[
        ("grade", "assert.equal(grade(900), 'pass'); assert.equal(grade(1), 'fail');"),
        ("unit", "assert.equal(unit(), 'cm');"),
        ("count", "assert.equal(count(3), 3);"),
    ]);
    let flags = ["--no-probe", "--min-mutation", "99", "--min-coverage", "10"];
    let summary = whole(project.generation(&server, &flags)).exits(1).json();
    assert_eq!(
        Vec::from_iter(items(&summary["unmetGates"]).map(|one| &one["name"])),
        ["min-mutation"]
    );
    let score = project.run(&["mutate", "--json"]).exits(0).json();
    assert_eq!(score["score"], summary["mutation"]["score"]);
    assert_eq!(replacements(&score), ["points > 731", "() => undefined", "\"\""]);
    assert_eq!((&score["timeout"], &score["noCoverage"]), (&1.into(), &1.into()), "{score}");
    project.write("testwright.toml", "min-mutation = 99");
    assert_has(project.run(&["mutate"]).exits(1).stdout, "min-mutation");
    project.run(&["mutate", "--min-mutation", "10"]).exits(0);
}

/// Scores a suite of these cases. Each mutant that is `spared` passes them under plain mocha, and
/// every other fails them.
#[track_caller]
fn check(source: &str, cases: &str, spared: &[&str]) {
    let project = Project::with_source(source);
    let imports =
        "const [assert, fs, os, lib] = ['assert', 'fs', 'os', '../..'].map((one) => require(one));";
    project.write("test/generated/index.test.js", format!("{imports}\n{cases}"));
    let score = project.run(&["mutate", "--json", "--jobs", "1"]).exits(0).json();
    let change =
        |one: &Value| format!("{} → {}", text(&one["original"]), text(&one["replacement"]));
    assert_eq!(Vec::from_iter(items(&score["survivors"]).map(change)), spared, "{score:#}");
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

#[test]
fn a_rejection_that_mocha_ignores_is_no_kill() {
    check(
        "const note = async (log) => log?.push(1);
         exports.one = () => (note(), 1);",
        "it('gives 1', () => assert.equal(lib.one(), 1));",
        &["async (log) => log?.push(1) → () => undefined", "log?.push → log.push"],
    );
}

#[test]
fn a_late_error_is_held_against_the_mutant_that_caused_it() {
    check(
        "const fs = require('fs');
         exports.look = () => void fs.stat('.', (error) => fs.stat(__dirname, () => assertNone(error)));
         function assertNone(error) { if (error) throw error; }
         exports.wait = (done) => setTimeout(done, 20, null, 'a', 'b', 'c');",
        "it('looks', () => lib.look()); it('waits', (done) => void lib.wait(done));",
        &[
            "() => void fs.stat('.', (error) => fs.stat(__dirname, () => assertNone(error))) → () => undefined",
            "(error) => fs.stat(__dirname, () => assertNone(error)) → () => undefined",
            "() => assertNone(error) → () => undefined",
            "{ if (error) throw error; } → {}",
            "error → false",
            "'a' → \"\"",
            "'b' → \"\"",
            "'c' → \"\"",
        ],
    );
}

#[test]
fn a_file_that_one_mutant_leaves_kills_no_other() {
    check(
        "const fs = require('fs');
         const LABELS = 'a' + 'b';
         exports.locked = function (file) {
           fs.writeFileSync(file, 'c', { flag: 'wx' });
           fs.appendFileSync(file, 'd');
           try { return 1; } finally { fs.rmSync(file); }
         };",
        "it('locks', () => {
           assert.equal(lib.locked(os.tmpdir() + '/lock'), 1);
           assert(!fs.existsSync(os.tmpdir() + '/lock'));
         });",
        &[
            "'a' → \"\"",
            "'b' → \"\"",
            "'c' → \"\"",
            "{ flag: 'wx' } → {}",
            "'wx' → \"\"",
            "'d' → \"\"",
        ],
    );
}

#[test]
fn what_was_kept_from_a_run_with_no_mutant_kills_none() {
    check(
        "const early = (name) => 'on:' + name;
         const late = (name) => 'at:' + name;
         const first = { [early(1)]: 1 };
         let second;
         exports.first = (name) => first[early(name)];
         exports.second = (name) => (second ??= { [late(2)]: 2 })[late(name)];",
        "it('finds the first', () => assert.deepEqual([1, 2].map(lib.first), [1, undefined]));
         it('finds the second', () => assert.deepEqual([1, 2].map(lib.second), [undefined, 2]));",
        &["'on:' → \"\"", "'at:' → \"\""],
    );
}

#[test]
fn a_wait_that_would_end_is_no_timeout() {
    check(
        "exports.soon = (done, detach = false) => {
           const timer = setTimeout(done, 5);
           if (detach) timer.unref();
         };
         exports.say = (done) => process.stdout.write('hi', done);",
        "it('calls back', (done) => void lib.soon(done));
         it('prints', (done) => void lib.say(done));",
        &["false → true", "detach → true", "detach → false", "'hi' → \"\""],
    );
}

#[test]
fn a_mutant_that_is_only_slower_is_no_timeout() {
    check(
        "exports.sum = (n, quick = true) => (quick ? n : Array(n).fill(1).reduce((a, b) => a + b));",
        "it('sums', () => assert.equal(lib.sum(200000), 200000));",
        &[
            "true → false",
            "Array(n) → Array()",
            "(a, b) => a + b → () => undefined",
            "a + b → a - b",
        ],
    );
}

#[test]
fn a_cap_that_many_trials_pass_together_kills_no_mutant() {
    check(
        "exports.save = (file) =>
           require('fs').writeFileSync(file, Buffer.alloc(12 << 20, 'a' + 'b' + 'c' + 'd' + 'e'));",
        "it('saves', () => {
           const file = fs.mkdtempSync(os.tmpdir() + '/') + '/file';
           lib.save(file);
           assert(fs.existsSync(file));
         });",
        &["'a' → \"\"", "'b' → \"\"", "'c' → \"\"", "'d' → \"\"", "'e' → \"\""],
    );
}

#[test]
fn a_go_mutant_that_is_only_slower_or_at_odds_with_a_kept_value_survives() {
    let project = crate::go::module(
        r#"import "sync"

var once sync.Once
var table map[int]bool

func key(n int) int { return n }

func Has(n int) bool {
	once.Do(func() { table = map[int]bool{key(1): true} })
	return table[key(n)]
}

func Count(n int, quick bool) (count int) {
	if quick {
		count = n
	}
	for count != n {
		count++
	}
	return
}
"#,
    );
    project.write(
        "lib_gen_test.go",
        r#"// Generated by Testwright

package lib

import "testing"

func TestHas(t *testing.T) {
	if !Has(1) {
		t.Fail()
	}
}

func TestCount(t *testing.T) {
	if Count(50000, true) != 50000 {
		t.Fail()
	}
}
"#,
    );
    let score = project.run(&["mutate", "--json", "--jobs", "1"]).exits(0).json();
    let spared = Vec::from_iter(items(&score["survivors"]).map(|one| text(&one["original"])));
    assert_eq!(spared, ["n", "quick", "quick", "count != n", "count++"], "{score:#}");
}

#[test]
fn the_hunt_finds_a_boundary_and_the_rows_of_a_table() {
    let project = Project::with_source(&format!(
        "{GRADE}
         const CAPITALS = {{ peru: 'Lima', chad: 'Ndjamena', fiji: 'Suva', oman: 'Muscat', mali: 'Bamako' }};
         exports.capital = (country) => CAPITALS[country];"
    ));
    assert_eq!(probe(&project)["mutation"]["score"], 100.0);
    for part in ["731", "'Ndjamena'", "'Muscat'"] {
        assert_has(project.suite(), part);
    }
    project.shell("npx mocha --recursive test/generated").exits(0);
    project.edit("index.js", ">= 731", "> 731");
    assert_ne!(project.shell("npx mocha --recursive test/generated").code, 0);
}

#[test]
fn no_kill_comes_from_private_state() {
    let project = Project::with_source(
        "exports.Box = class { constructor() { this._label = 'hidden'; } open() { return 1; } };",
    );
    assert!(replacements(&probe(&project)["mutation"]).contains(&"\"\""));
    assert_lacks(project.suite(), "hidden");
}

#[test]
fn a_wrong_guess_is_pinned_and_listed_unless_that_is_turned_off() {
    let server = Server::knowing(&[("grade", "assert.equal(grade(900), 'good');")]);
    let project = Project::with_source(GRADE);
    whole(project.generation(&server, &["--no-probe", "--no-pin"])).exits(1);
    let summary = whole(project.generation(&server, &["--no-probe"])).exits(0).json();
    ["grade(900), 'pass'", "present behaviour"]
        .iter()
        .for_each(|part| assert_has(project.suite(), part));
    assert_has(&summary["disagreements"], "good");
}

#[test]
fn code_that_contradicts_its_readme_gets_a_skipped_test_and_no_passing_one() {
    let project =
        Project::with_source("exports.half = (n) => n >> 1; exports.twice = (n) => n * 2;");
    project.write(
        "README.md",
        "```js\nconst lib = require('lib');\nlib.half(7); // => 3.5\nlib.twice(7); // => 14\n```\n",
    );
    let findings = probe(&project)["findings"].clone();
    assert_eq!(Vec::from_iter(items(&findings).map(|one| &one["function"])), ["lib.half"]);
    assert_has(project.read("test/generated/suspected-bugs.test.js"), "half(7), 3.5");
    assert_lacks(project.read("test/generated/index.test.js"), "half(7)");
    assert_has(project.shell("npx mocha --recursive test/generated").exits(0).stdout, "1 pending");
}

#[test]
fn an_example_is_not_held_against_another_function_of_the_same_name() {
    let project = Project::with_source(
        "exports.less = (a, b) => a < b; exports.reversed = { less: (a, b) => a > b };",
    );
    project.write(
        "README.md",
        "```js\nconst lib = require('lib');\nlib.less(1, 2); // => true\n```\n",
    );
    assert_eq!(items(&probe(&project)["findings"]).count(), 0);
}

#[test]
fn refiners_are_shown_working_calls_uncovered_code_and_survivors() {
    let project = Project::with_source(
        "exports.open = (word) => {
           if (require('crypto').createHash('md5').update(word).digest('hex').startsWith('c8dae1')) {
             return 'unlocked';
           }
           console.debug('a wrong word');
           return 'shut';
         };",
    );
    let server = Server::knowing(&[("open", "assert.equal(open('x'), 'shut');")]);
    let plugins = ["working-calls", "uncovered-code", "surviving-mutants"]
        .map(|name| format!("--plugin={name}"));
    let mut command = project.generation(&server, &["--max-executions", "2000"]);
    command.args(plugins);
    whole(command).exits(0);
    let after = |title: &str| {
        let prompts = server.asked().into_iter().map(|asked| asked.prompt());
        prompts.filter_map(|text| Some(text.split_once(title)?.1.to_owned())).next().expect(title)
    };
    assert_has(after("These calls work"), "lib.open(");
    assert_has(after("No test runs all of these lines"), "return 'unlocked'");
    assert_has(after("No test fails when"), "becomes");
}

#[test]
fn a_pattern_that_is_a_table_gets_no_mutants_and_still_matches() {
    let words = Vec::from_iter((0..1200).map(|number| format!("w{number}"))).join("|");
    check(
        &format!("exports.isWord = (text) => /^(?:{words})$/.test(text);"),
        "it('knows a word', () => assert.equal(lib.isWord('w7'), true));",
        &[],
    );
}

#[test]
fn a_run_ends_once_it_has_nothing_left_to_improve() {
    let project = Project::empty();
    for name in ["package.json", "index.js", "README.md"] {
        project.write(name, std::fs::read(fixture("../../examples/tiny-kit").join(name)).unwrap());
    }
    let mut command = project.command(&["generate", "--json", "--max-executions", "60000"]);
    command.env_remove("TESTWRIGHT_NO_PROBE").env_remove("TESTWRIGHT_NO_MUTATION");
    let summary = Ran::of(&mut command).exits(0).json();
    assert_eq!(summary["mutation"]["score"], 100.0);
    assert!(summary["probe"]["executions"].as_u64() < Some(30_000), "{}", summary["probe"]);
}
