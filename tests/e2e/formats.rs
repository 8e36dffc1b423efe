//! What users keep on disk goes on working. `fixtures/formats` has a folder for each version.

use crate::harness::*;

/// A stored answer belongs to its server's address, so a proxy stands in for a fixed one.
fn replay(project: &Project) -> Ran {
    let proxy = Server::knowing(&[]);
    let mut command = project.command(&["generate", "--json"]);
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
fn the_store_settings_strategy_suite_and_plugins_of_version_1_work() {
    let project = version_1();
    let suite = project.suite();
    let summary = replay(&project).exits(0).json();
    assert_eq!(
        (&summary["model"]["requests"], &summary["model"]["cached"]),
        (&0.into(), &3.into())
    );
    assert!(items(&summary["plugins"]).all(|plugin| plugin["stopped"].is_null()));
    assert_eq!(items(&summary["plugins"]).count(), 3);
    assert_eq!(summary["files"][0], "test/generated/index.test.js");
    assert_eq!(project.suite(), suite);
    assert_eq!(project.report()["tests"].as_array().unwrap().len(), 3);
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
