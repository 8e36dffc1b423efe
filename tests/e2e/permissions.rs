//! A plugin does nothing that needs a permission until the user has granted it.

use std::os::unix::fs::symlink;

use crate::harness::*;

const DRY_RUN: [&str; 2] = ["generate", "--dry-run"];

fn wanting(version: &str, permissions: &str) -> Vec<u8> {
    restamped("reading-collector", &format!("version = '{version}'\npermissions = [{permissions}]"))
}

#[test]
fn a_grant_stays_with_the_user_and_is_asked_again_for_more() {
    let project = Project::copy("tiny-calc");
    project.write("c.wasm", wanting("1.0.0", "'sources'"));
    assert_has(project.refusal(&["add", "c.wasm"], 2), "pass --grant sources");
    project.run(&["generate", "--dry-run", "--plugin", "c.wasm", "--grant", "sources"]).exits(0);
    project.refusal(&["add", "c.wasm"], 2);
    assert_has(
        project.run(&["add", "c.wasm", "--grant", "sources"]).exits(0).stdout,
        "permission `sources`",
    );
    project.run(&DRY_RUN).exits(0);
    assert_lacks(project.read("testwright.lock") + &project.read("testwright.toml"), "sources");

    let clone = Project::copy_of(&project.root);
    assert_has(clone.refusal(&DRY_RUN, 2), "wants the permission `sources`");
    assert_has(
        clone.write("testwright.toml", "grant = ['sources']").refusal(&DRY_RUN, 2),
        "no key `grant`",
    );

    project.write("c.wasm", wanting("1.1.0", "'sources'")).run(&["update"]).exits(0);
    project.run(&DRY_RUN).exits(0);
    project.write("c.wasm", wanting("2.0.0", "'sources', 'supply-code'"));
    assert_has(project.refusal(&["update"], 2), "pass --grant supply-code");
    project.run(&["update", "--grant", "supply-code"]).exits(0);

    project.write("other.wasm", wanting("3.0.0", "'sources'"));
    assert_has(project.refusal(&["add", "other.wasm"], 2), "pass --grant sources");
}

#[test]
#[cfg(target_os = "linux")]
fn a_terminal_is_asked() {
    let project = Project::copy("tiny-calc");
    project.write("c.wasm", wanting("1.0.0", "'sources'"));
    for (key, code) in [("n", 2), ("y", 0)] {
        project.answer(project.command(&["add", "c.wasm"]), key).exits(code);
        assert_eq!(project.root.join("testwright.lock").exists(), code == 0);
    }
}

#[test]
fn sources_serves_the_package_s_own_code_and_nothing_else() {
    let project = Project::with_source("exports.add = (a, b) => a + b; // CANARY in plain sight");
    let outside = project.top.path().join("outside.js");
    let hidden = [
        ".env",
        ".npmrc",
        ".git/a.js",
        ".hidden.js",
        "node_modules/a/index.js",
        "key.pem",
        "../outside.js",
        "keys.js",
    ];
    hidden.iter().for_each(|file| _ = project.write(file, "// CANARY"));
    let links =
        [("link.js", "../outside.js"), ("up", ".."), ("env.js", ".env"), (".env.local", "keys.js")];
    links.iter().for_each(|(name, target)| symlink(target, project.root.join(name)).unwrap());
    let guesses =
        [&hidden[..], &["link.js", "up/outside.js", "env.js", outside.to_str().unwrap()]].concat();
    project.write("testwright.toml", format!("settings.reading-collector.guesses = {guesses:?}"));
    let (server, plugin) = (
        Server::knowing(&[("add", "assert.equal(add(1, 2), 3);")]),
        fixture("plugins/reading-collector.wasm"),
    );
    project
        .generate(&server, &["--plugin", plugin.to_str().unwrap(), "--grant", "sources"])
        .exits(0);
    assert_eq!(
        project.read(".testwright/reports/reading-collector/all.txt"),
        format!("index.js: {}\nhit index.js\n", project.read("index.js"))
    );
}

#[test]
fn a_template_supplies_code_only_with_the_permission() {
    let server =
        Server::new(|_| Reply::Text("it('adds', () => assert.equal(add(1, 2), 3));".into()));
    for vice in ["supply", "lead-in"] {
        for permissions in ["", "'supply-code'"] {
            let project = Project::copy("tiny-calc");
            project.write(
                "t.wasm",
                restamped("unruly-template", &format!("permissions = [{permissions}]")),
            );
            project.write(
                "testwright.toml",
                format!("plugins = ['t.wasm']\nsettings.unruly-template.vice = '{vice}'"),
            );
            let model = ["--model", "completions:m", "--base-url", &server.url];
            let ran = project.run(
                &[&["generate", "--function", "add", "--grant", "supply-code"], &model[..]]
                    .concat(),
            );
            assert_eq!(
                ran.stderr.contains("supplied test code of its own"),
                permissions.is_empty(),
                "{}",
                ran.stderr
            );
            assert_eq!(project.suite().contains("add(40, 2)"), !permissions.is_empty(), "{vice}");
        }
    }
}
