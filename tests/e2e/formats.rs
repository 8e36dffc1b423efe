//! What users keep on disk goes on working. `fixtures/formats` has a folder for each version.

use crate::harness::*;

/// A stored answer belongs to its server's address, so a proxy stands in for a fixed one.
fn replay(project: &Project) -> Ran {
    let proxy = Server::knowing(&[]);
    let mut command = project.command(&["generate", "--json", "--locked"]);
    command.env("TESTWRIGHT_CONFIG_DIR", project.root.join("user"));
    command.env("HTTP_PROXY", &proxy.url).env("http_proxy", &proxy.url);
    let ran = Ran::of(&mut command);
    assert_eq!(proxy.asked().len(), 0);
    ran
}

fn version_1() -> Project {
    let project = Project::copy("formats/v1");
    std::fs::rename(project.root.join("store"), project.root.join(".testwright")).unwrap();
    project
}

#[test]
fn the_store_settings_strategy_lockfile_grants_suite_and_plugins_of_version_1_work() {
    let project = version_1();
    let suite = project.suite();
    let summary = replay(&project).exits(0).json();
    assert_eq!(
        (&summary["model"]["requests"], &summary["model"]["cached"]),
        (&0.into(), &2.into())
    );
    assert!(items(&summary["plugins"]).all(|plugin| plugin["stopped"].is_null()));
    assert_eq!(items(&summary["plugins"]).count(), 4);
    assert_eq!(summary["files"][0], "test/generated/index.test.js");
    assert_eq!(project.suite(), suite);
    assert_eq!(summary["tests"]["tried"], 2);
}

#[test]
fn a_plugin_project_and_a_stored_run_of_version_1_work() {
    let project = version_1();
    project.run(&["plugin", "test", "authored"]).exits(0);
    project.run(&["plugin", "record", "authored", "--package", ".", "--turn", "1.1"]).exits(0);
    assert_has(project.read("authored/tests/divide-1.toml"), "divide(8, 2), 3");
}

#[test]
fn recorded_answers_and_a_shard_of_version_1_give_their_suite() {
    let replay = ["generate", "--require-cache", "--answers", "recorded.jsonl"];
    for arguments in [&replay[..], &["merge", "store"]] {
        let project = Project::copy("formats/v1");
        let suite = project.suite();
        std::fs::remove_dir_all(project.root.join("test")).unwrap();
        Ran::of(project.command(arguments).env("TESTWRIGHT_CONFIG_DIR", project.root.join("user")))
            .exits(0);
        assert_eq!(project.suite(), suite);
    }
}

#[test]
fn a_scenario_its_baseline_and_an_evaluator_of_version_1_work() {
    assert_has(version_1().run(&["eval", "scenarios", "--ci"]).exits(0).stdout, "0.857");
}

#[test]
fn a_go_suite_of_version_1_is_kept_and_grows() {
    let project = Project::copy("formats/v1/go");
    let before = project.read("grade_gen_test.go");
    let generate = || {
        let given = ["generate", "--model", "none", "--max-executions", "2000"];
        Ran::of(project.command(&given).env_remove("TESTWRIGHT_NO_PROBE")).exits(0);
        project.read("grade_gen_test.go")
    };
    assert_eq!(generate(), before);
    project.write("grade.go", project.read("grade.go") + "\nfunc Top() int { return 100 }\n");
    let after = generate();
    assert_has(&after, "returns 'pass' for 50");
    assert_has(&after, "func TestTop(");
}

#[test]
fn a_store_that_is_newer_or_damaged_is_named_and_left_alone() {
    // SQLite keeps its user version in the four bytes from 60.
    for (at, message) in [(63, "is from a newer Testwright"), (0, "if the file is damaged")] {
        let project = version_1();
        let file = project.root.join(".testwright/store.sqlite");
        let mut bytes = std::fs::read(&file).unwrap();
        bytes[at] = 99;
        std::fs::write(&file, &bytes).unwrap();
        assert_has(replay(&project).exits(3).stderr, message);
        assert!(std::fs::read(&file).unwrap() == bytes);
    }
}
