//! `review`, on changes to small repositories.

use std::collections::BTreeSet;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::*;

const ROUTES: &str = r"const SCHEMES = /^(https?|ftp|mailto):/;

function hasBase(path, base) {
  return path.startsWith(base);
}

exports.stripBase = (path, base) => (hasBase(path, base) ? path.slice(base.length) : path);

exports.isLink = (url) => SCHEMES.test(url);

exports.clamp = (n) => {
  if (n > 10) return 10;
  return n < 0 ? 0 : n;
};

exports.sorted = (items) => [...items].sort();

exports.token = (name) => `${name}${Math.random()}`;
exports.spell = () => [...process.cwd()].reverse().join('-');

exports.legacy = () => 1;

exports.LIMITS = { page: 50, nonce: Math.random() };
";

const TESTS: &str = r"const assert = require('node:assert');
const { stripBase, isLink, clamp, sorted } = require('..');

it('strips', () => assert.equal(stripBase('/docs/intro', '/docs'), '/intro'));
it('knows links', () => assert.equal(isLink('https://example.com'), true));
it('sorts', () => assert.deepEqual(sorted(['b', 'a']), ['a', 'b']));
it('caps', () => {
  assert.equal(clamp(11), 10);
});
it('floors', () => {
  assert.equal(clamp(-1), 0);
});
";

fn routes() -> Project {
    let project = Project::with_source(ROUTES).with_runners();
    project
        .write("package.json", r#"{"name": "lib", "scripts": {"test": "mocha"}}"#)
        .write(".gitignore", "node_modules\n.env\n")
        .write("test/lib.js", TESTS)
        .commit();
    project
}

fn reviewing(project: &Project, arguments: &[&str]) -> Command {
    let mut command = project.command(&[&["review", "--since", "HEAD"], arguments].concat());
    command.env_remove("TESTWRIGHT_NO_MUTATION");
    command
}

/// Its JSON, once the project has been seen to be as it was.
#[track_caller]
fn review(project: &Project, arguments: &[&str], code: i32) -> Value {
    let before = project.files();
    let ran = Ran::of(reviewing(project, arguments).arg("--json")).exits(code);
    assert!(before == project.files(), "the project was changed");
    ran.json()
}

fn difference<'a>(review: &'a Value, function: &str) -> &'a Value {
    let found = items(&review["differences"]).find(|one| one["function"] == function);
    found.unwrap_or_else(|| panic!("none for {function} in {review:#}"))
}

/// What Node prints for the call.
fn replay(project: &Project, found: &Value) -> String {
    let [imports, call] = ["imports", "call"].map(|key| found[key].as_str().unwrap());
    std::fs::write(project.root.join("replay.js"), format!("{imports}\n{call}")).unwrap();
    project.shell("node -p \"$(cat replay.js)\"").exits(0).stdout
}

#[test]
fn each_difference_comes_with_a_call_that_shows_it() {
    let project = routes();
    project.edit(
        "index.js",
        "path.startsWith(base)",
        "path.toLowerCase().startsWith(base.toLowerCase())",
    );
    project.edit("index.js", "|ftp|", "|");
    project.edit("index.js", "[...items].sort()", "items.sort()");
    project.edit("index.js", "exports.sorted", "// In place.\nexports.sorted");
    project.edit("index.js", "exports.legacy = () => 1;\n", "");
    project.edit("index.js", "page: 50", "page: 20");
    let found = review(&project, &["--no-mutation", "--fail-on", "differences"], 1);
    assert_eq!((&found["failing"], &found["failedOn"]), (&json!([]), &json!(["differences"])));
    let link = difference(&found, "lib.isLink");
    assert_has(&link["call"], "ftp:");
    assert_eq!((&link["before"], &link["after"]), (&json!("true"), &json!("false")));
    assert_has(&difference(&found, "lib.sorted")["after"], "changes argument 1");
    assert_eq!(difference(&found, "lib.sorted")["line"], 17);
    difference(&found, "lib.legacy");
    let functions = items(&found["differences"]).map(|one| one["function"].as_str());
    assert_eq!(BTreeSet::from_iter(functions).len(), 5, "{found:#}");
    assert_eq!(difference(&found, "lib.LIMITS")["call"], "exported.LIMITS.page");

    let strip = difference(&found, "lib.stripBase");
    let after = replay(&project, strip);
    project.shell("git checkout -q index.js").exits(0);
    for (side, printed) in [("before", replay(&project, strip)), ("after", after)] {
        assert_eq!(strip[side].as_str().unwrap().trim_matches('\''), printed.trim_end());
    }
}

#[test]
fn a_refactoring_has_no_difference_and_what_the_tests_miss_has_a_call() {
    let project = routes();
    project.edit("index.js", "  if (n > 10) return 10;\n", "  if (n >= 10) return 10;\n");
    project.edit("index.js", "return n < 0 ? 0 : n;", "if (n < 0) return 0;\n  return n;");
    project.edit("index.js", "`${name}${Math.random()}`", "name + String(Math.random()).trim()");
    project.edit("index.js", "[...process.cwd()]", "process.cwd().split('')");
    project.edit("package.json", "\"scripts\"", "\"dependencies\": {\"ms\": \"2\"}, \"scripts\"");
    let found = review(&project, &["--min-coverage", "100"], 1);
    assert_eq!(found["differences"], json!([]));
    assert_eq!(found["compared"]["lines"], json!({"covered": 5, "total": 5}));
    assert_eq!(found["unmetGates"][0]["name"], "min-coverage");
    assert_has(&found["dependencies"], "ms");
    assert_eq!(found["uncovered"][0]["firstLine"], 14);
    assert_has(&found["uncovered"][0]["call"], "clamp(");

    let survivors = Vec::from_iter(items(&found["survivors"]));
    assert!(survivors.is_sorted_by_key(|one| one["call"].is_null()));
    let of = |code: &str| *survivors.iter().find(|one| one["replacement"] == code).unwrap();
    assert_eq!(of("n > 10")["call"], Value::Null, "it is equivalent");
    let (killable, usual) = (of("true"), replay(&project, of("true")));
    project.edit("index.js", killable["original"].as_str().unwrap(), "true");
    assert_ne!(replay(&project, killable), usual);
}

#[test]
fn a_method_that_only_a_call_shows_is_compared_unless_it_is_new() {
    let project = Project::with_source(
        "exports.gauge = (most) => ({\n  fits(level) {\n    return level <= most;\n  },\n});\n",
    );
    project.commit().edit("index.js", "<= most;\n  },", "< most;\n  },\n  limit: () => most,");
    let found = review(&project, &["--no-mutation"], 0);
    assert_has(&found["differences"], ".fits(");
    assert_lacks(&found["differences"], "limit(");
}

#[test]
fn a_new_test_shows_what_the_search_cannot_find() {
    let project = routes();
    let rare = "(n) => {\n  if (global.rare) return 7;";
    project.edit("index.js", "(n) => {", rare);
    project.edit("index.js", "exports.legacy", "exports.added = () => 2;\nexports.legacy");
    let tests = "it('is rare', () => { global.rare = true; assert.equal(clamp(1), 7); });
        it('is new', () => assert.equal(require('..').added(), 2));";
    project.write("test/lib.js", format!("{TESTS}{tests}"));
    let found = review(&project, &["--no-mutation", "--fail-on", "differences"], 1);
    let titles = Vec::from_iter(items(&found["newlyPassing"]).map(|one| &one["title"]));
    assert_eq!(titles, ["is rare"]);
}

#[test]
fn a_test_that_checks_less_is_told() {
    let project = routes();
    project.edit("test/lib.js", "it('strips'", "it.skip('strips'");
    project.edit("test/lib.js", "assert.equal(clamp(-1), 0)", "assert.ok(clamp(-1) < 5)");
    project.edit("test/lib.js", "it('sorts', ", "// it('sorts', ");
    project.edit("test/lib.js", "it('knows links'", "it('knows a link'");
    project.edit("test/lib.js", "it('caps'", "it('runs', () => assert.ok(true));\nit('caps'");
    let found = review(&project, &[], 0);
    let told = items(&found["weakened"]).map(|one| format!("{} {}", one["title"], one["kind"]));
    assert_eq!(
        BTreeSet::from_iter(told.map(|text| text.replace('"', ""))),
        ["floors loosened", "runs cannot-fail", "sorts deleted", "strips skipped"]
            .map(String::from)
            .into()
    );
    assert_has(&review(&project, &["--no-mutation"], 0)["unchecked"], "the changes to tests");
    let loosened = items(&found["weakened"]).find(|one| one["kind"] == "loosened").unwrap();
    assert_has(&loosened["mutants"][0]["call"], "clamp(-");
}

#[test]
fn only_a_test_that_the_change_breaks_fails_the_review() {
    let project = routes();
    project.write("test/old.js", "it('was broken', () => { throw new Error('long ago'); });");
    project.commit().write(".env", "KEY=kept-out-of-the-cache");
    project.edit("index.js", "return 10;", "return 9;");
    let cache = project.top.path().join("cache");
    let ran = Ran::of(reviewing(&project, &["--no-mutation"]).env("TESTWRIGHT_CACHE_DIR", &cache));
    let told = ran.exits(1).stdout;
    assert_has(&told, "Failing tests:\n  test/lib.js:7  caps");
    assert_has(&told, "\n    HEAD   10\n    yours  9\n");
    assert_has(&told, "Failing on HEAD too:\n  test/old.js:1  was broken");
    project.shell("grep -r kept-out-of-the-cache ../cache").exits(1);
}

#[test]
fn tests_that_never_end_fail_from_a_subfolder_too() {
    let project = routes();
    project.edit("index.js", "if (n > 10) return 10;", "while (n > 10);");
    let found = review(&project, &["test", "--no-mutation", "--time-limit", "8s"], 1);
    assert_has(&found["failing"][0]["message"], "has not ended");
}

#[test]
fn a_base_that_is_missing_comes_with_its_cure() {
    let project = routes();
    project.shell("git branch -m main && git checkout -qb work").exits(0);
    assert_has(project.run(&["review", "--since", "master"]).exits(2).stderr, "mean `main`?");
    project.write("README.md", "one").commit();
    project.shell("git clone -q --depth 1 \"file://$PWD\" ../clone").exits(0);
    let mut shallow = project.command(&["review", "../clone", "--since", "origin/main"]);
    let error = Ran::of(&mut shallow).exits(2).stderr;
    let cure = error.split('`').find(|part| part.starts_with("git fetch")).expect(&error);
    project.shell(&format!("cd ../clone && {cure}")).exits(0);
    assert_has(project.run(&["review", "../clone", "--since", "HEAD"]).exits(0).stdout, "Nothing");
    project.shell("cd ../clone && git merge-base HEAD origin/main").exits(0);
}

#[test]
fn generate_aims_at_what_reaches_a_changed_constant_or_helper() {
    let project = routes();
    project.edit("index.js", "|ftp|", "|");
    project.edit("index.js", "path.startsWith(base)", "path.indexOf(base) === 0");
    project.generate(&Server::knowing(&[]), &["--since", "HEAD"]);
    let report = project.report();
    let chosen = Vec::from_iter(items(&report["functions"]).map(|one| &one["path"]));
    assert_eq!(chosen, ["lib.stripBase", "lib.isLink"]);
}

#[test]
fn go_is_reviewed_too() {
    let project = Project::empty();
    project
        .write("go.mod", "module example.com/allow\n\ngo 1.22\n")
        .write(
            "allow.go",
            "package allow\n\nimport \"net\"\n\nconst single, Version = \"/32\", 1\n\n\
             // Allows says whether addr is the host.\nfunc Allows(host, addr string) bool {\n\
             \t_, block, err := net.ParseCIDR(host + single)\n\
             \treturn err == nil && block.Contains(net.ParseIP(addr))\n}\n\n\
             type rule struct{}\n\nfunc Sign(n int) int {\n\tif n < 0 {\n\t\treturn -1\n\t}\n\treturn 1\n}\n",
        )
        .write(
            "allow_test.go",
            "package allow\n\nimport \"testing\"\n\nfunc TestAllows(t *testing.T) {\n\
             \tif !Allows(\"10.0.0.1\", \"10.0.0.1\") || Sign(5) != 1 {\n\t\tt.Fail()\n\t}\n}\n\
             \nfunc (rule) onlyInTests() {}\n",
        )
        .commit();
    project.edit("allow.go", "/32\", 1", "/24\", 2");
    project.edit("allow.go", "n < 0", "0 > n");
    let found = review(&project, &[], 0);
    let [wider, version] = &found["differences"].as_array().unwrap()[..] else {
        panic!("{found:#}")
    };
    assert_eq!((&version["call"], &version["after"]), (&json!("Version"), &json!("2")));
    assert_has(wider["call"].as_str().unwrap(), "Allows(\"10.0.0.");
    assert_eq!((&wider["before"], &wider["after"]), (&json!("false"), &json!("true")));
    assert_has(&found["survivors"][0]["call"], "Sign(");
}

#[test]
fn a_workspace_is_reviewed_where_it_has_changed() {
    let project = Project::empty();
    project
        .write("package.json", r#"{"name": "all", "workspaces": ["packages/*"]}"#)
        .write("packages/a/package.json", r#"{"name": "a"}"#)
        .write("packages/a/index.js", "exports.one = () => 1;\n")
        .write("packages/b/package.json", r#"{"name": "b"}"#)
        .write("packages/b/index.js", "throw new Error('untouched');\n")
        .commit();
    project.edit("packages/a/index.js", "1", "2");
    let found = review(&project, &["--no-mutation"], 0);
    assert_eq!(difference(&found, "a.one")["path"], "packages/a/index.js");
}

#[test]
#[ignore = "needs Chromium"]
fn the_action_annotates_and_its_reports_keep_text_as_text() {
    let project = routes();
    project.edit(
        "index.js",
        "return n < 0 ? 0 : n",
        &format!("return n < 0 ? 0 : {}", json!(HOSTILE)),
    );
    let (mut action, usual) =
        (Command::new(fixture("../../release/action")), reviewing(&project, &[]));
    action
        .envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))))
        .envs([("INPUT_BINARY", env!("CARGO_BIN_EXE_testwright")), ("INPUT_MODE", "review")])
        .envs([("INPUT_PATH", "."), ("INPUT_SINCE", "HEAD"), ("RUNNER_TEMP", "..")])
        .envs([("GITHUB_OUTPUT", "../output"), ("GITHUB_STEP_SUMMARY", "../summary")])
        .env("INPUT_ARGUMENTS", "--plugin=sarif")
        .current_dir(&project.root);
    let log = Ran::of(&mut action).exits(0).stdout;
    let marked = |line: &&str| line.starts_with("::") && line.contains("file=index.js,line=13");
    assert_has(log.lines().find(marked).expect(&log), "clamp(");
    consume("node", "review.js", &project);
}

#[test]
fn an_agent_is_served_through_the_official_client() {
    let project = routes();
    let (usual, mut client) = (reviewing(&project, &[]), Command::new("node"));
    client.arg(fixture("../consumers/mcp.js")).arg(usual.get_program());
    client.env("TESTWRIGHT_CACHE_DIR", cache()).env("TESTWRIGHT_CONFIG_DIR", "../config");
    Ran::of(client.current_dir(&project.root)).exits(0);
}
