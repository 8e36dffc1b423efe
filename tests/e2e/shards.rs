//! Shards run apart, and `merge` makes one suite of them.

use crate::harness::*;

fn shards(
    count: usize,
    make: impl Fn() -> Project,
    command: impl Fn(&Project) -> std::process::Command,
) -> Vec<Project> {
    let projects = Vec::from_iter((0..count).map(|_| make()));
    let runs = (1..).zip(&projects).map(|(number, project)| {
        command(project).args(["-q", "--shard", &format!("{number}/{count}")]).spawn().unwrap()
    });
    Vec::from_iter(runs)
        .into_iter()
        .for_each(|run| _ = Ran::from(run.wait_with_output().unwrap()).exits(0));
    projects
}

fn merge(into: &Project, shards: &[Project]) -> Ran {
    Ran::of(
        into.command(&["merge", "--json"])
            .args(shards.iter().map(|shard| shard.root.join(".testwright"))),
    )
}

#[test]
fn four_shards_merge_to_the_suite_of_one_run_and_a_wrong_set_is_refused() {
    let (server, make) = (Server::new(Server::learner), || Project::numbered(9));
    let (whole, merged) = (make(), make());
    let expected = whole.generate(&server, &[]).exits(0).json();
    let all = shards(4, make, |project| project.generation(&server, &[]));

    assert_has(merge(&merged, &all[..3]).exits(2).stderr, "shard 4/4 is missing");
    assert_has(
        merge(&merged, std::slice::from_ref(&whole)).exits(2).stderr,
        "holds no finished shard",
    );
    let edited = make();
    edited.edit("more.js", "=> 8", "=> 80");
    assert_has(merge(&edited, &all).exits(2).stderr, "is from other sources");
    assert_eq!(merged.suite() + &edited.suite(), "");

    let summary = merge(&merged, &all).exits(0).json();
    for field in ["tests", "coverage", "model"] {
        assert_eq!(summary[field], expected[field]);
    }
    assert_eq!(merged.suite(), whole.suite());
    assert_eq!(merged.generate(&server, &[]).exits(0).json()["model"]["requests"], 0);
}

#[test]
fn shards_of_the_probe_merge_to_the_coverage_of_one_run() {
    let make = || Project::copy_of(&fixture("../../examples/tiny-kit"));
    let probe = |project: &Project| {
        let mut command =
            project.command(&["generate", "--json", "--model", "none", "--max-executions", "3000"]);
        command.env_remove("TESTWRIGHT_NO_PROBE");
        command
    };
    let (whole, merged) = (make(), make());
    let summary = merge(&merged, &shards(2, make, probe)).exits(0).json();
    assert_eq!(summary["coverage"], Ran::of(&mut probe(&whole)).json()["coverage"]);
    merged.shell("npx mocha --recursive test/generated").exits(0);
}
