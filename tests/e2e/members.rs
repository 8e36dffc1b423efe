//! Commands at the root of a workspace.

use serde_json::{Value, json};

use crate::go::probing;
use crate::harness::*;

/// Two libraries, of which `b` has a runner and the smaller source, and a site that cannot be loaded.
fn workspace() -> Project {
    let project = Project::empty();
    project
        .write("package.json", r#"{"name": "all", "workspaces": ["packages/*", "site"]}"#)
        .write("packages/a/package.json", r#"{"name": "a"}"#)
        .write(
            "packages/a/index.js",
            "exports.one = () => 1;\nexports.uno = () => 1;\nexports.un = () => 1;\n",
        )
        .write("packages/b/package.json", r#"{"name": "b", "scripts": {"test": "mocha"}}"#)
        .write("packages/b/index.js", "exports.eins = () => 1;\n")
        .write("site/package.json", r#"{"name": "site"}"#);
    project
}

/// Tests whichever function it is asked about.
fn server() -> Server {
    Server::new(|asked| {
        let calls = ["a.one", "a.uno", "a.un", "b.eins"];
        let call = calls.iter().find(|call| asked.prompt().contains(&format!("{call}("))).unwrap();
        let package = &call[..1];
        Reply::Text(format!(
            "```js\nconst assert = require('assert');\nconst {package} = require('{package}');\n\
             it('gives 1', () => assert.strictEqual({call}(), 1));\n```"
        ))
    })
}

fn statuses(summary: &Value) -> Vec<String> {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    items(&summary["members"]).map(|one| text(&one["path"]) + " " + &text(&one["status"])).collect()
}

#[test]
fn the_members_share_one_budget_and_one_summary() {
    let (project, server) = (workspace(), server());
    let summary = project.generate(&server, &["--max-requests", "3"]).exits(0).json();
    assert_eq!(statuses(&summary), ["packages/a done", "packages/b done", "site skipped"]);
    // `b` goes first and needs only one of its share.
    assert_eq!(server.asked().len(), 3);
    assert_has(server.asked()[0].prompt(), "b.eins(");
    assert_eq!(summary["package"], "all");
    assert_eq!((&summary["functions"], &summary["tests"]["kept"]), (&json!(4), &json!(3)));
    assert_eq!(summary["stopped"], "max-requests");
    assert_eq!(summary["coverage"]["statements"], 87.5, "{summary:#}");
    for file in items(&summary["files"]).chain(items(&summary["reports"])) {
        assert!(project.root.join(file.as_str().unwrap()).is_file(), "{file}");
    }
    assert!(!project.root.join("site/.testwright").exists());

    // A gate is for the total, which `a` alone would not meet.
    project.write("testwright.toml", "min-coverage = 85\nmax-requests = 3");
    project.generate(&server, &[]).exits(0);
    let ran = Ran::of(&mut project.generation(&server, &["--min-coverage", "90"])).exits(1);
    assert_has(&ran.stdout, "wants 90%, and it is 87.5%");
    assert_has(&ran.stdout, "site        skipped: ");
}

#[test]
fn filters_and_changes_choose_among_the_members() {
    let (project, server) = (workspace(), server());
    project
        .write("index.js", "exports.top = () => 1;\n")
        .write("testwright.toml", "exclude = ['un']");
    let listed = project.run(&["explore", "--function", "packages/a/*", "--function", "top"]);
    let listed = listed.exits(0).stdout;
    assert_eq!(listed.lines().count(), 3, "{listed}");
    assert_has(&listed, "a.uno()  packages/a/index.js:2");
    assert_has(&listed, "all.top()  index.js:1");
    let typo = project.generate(&server, &["--function", "b.einz"]).exits(2);
    assert_has(typo.stderr, "did you mean `b.eins`?");

    project.commit();
    project.edit("packages/a/index.js", "uno = () => 1", "uno = () => 2 - 1");
    let summary = project.generate(&server, &["--since", "HEAD"]).exits(0).json();
    assert_eq!(
        statuses(&summary),
        [". skipped", "packages/a done", "packages/b skipped", "site skipped"]
    );
    assert_eq!(summary["functions"], 1);
}

#[test]
fn a_model_in_the_roots_file_needs_agreement_too() {
    let (project, server) = (workspace(), server());
    project.write("testwright.toml", format!("model = 'openai:x'\nbase-url = '{}'", server.url));
    assert_has(project.run(&["generate"]).exits(2).stderr, "--trust-settings");
    assert!(server.asked().is_empty());
}

#[test]
fn ctrl_c_leaves_the_other_members_and_says_so() {
    let project = workspace();
    let server = Server::new(|_| Reply::Never);
    let mut command = project.generation(&server, &["--json"]);
    let child = command.env_remove("TESTWRIGHT_NO_PROBE").spawn().unwrap();
    wait_until("it asks", || !server.asked().is_empty());
    signal(&child, rustix::process::Signal::INT);
    let summary = Ran::from(child.wait_with_output().unwrap()).exits(130).json();
    assert_eq!(statuses(&summary), ["packages/a unreached", "packages/b done", "site unreached"]);
    assert_eq!(summary["stopped"], "interrupted");
}

#[test]
fn each_module_of_a_go_work_gets_tests_and_a_score() {
    let project = Project::copy("go/projects/work");
    let summary = probing(&project, &[]).json();
    let files =
        ["cli/main_gen_test.go", "units/internal/num/num_gen_test.go", "units/units_gen_test.go"];
    assert_eq!(summary["files"], json!(files));
    project.shell(summary["command"].as_str().unwrap()).exits(0);
    let scored = project.run(&["mutate", "--json", "--min-mutation", "100"]).exits(1).json();
    let killed = items(&scored["members"]).map(|one| one["summary"]["killed"].as_u64().unwrap());
    assert_eq!(scored["killed"], killed.sum::<u64>());
    assert!(project.root.join(scored["survivors"][0]["path"].as_str().unwrap()).is_file());
}
