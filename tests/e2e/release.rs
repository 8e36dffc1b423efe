//! The GitHub Action's script, and the npm wrapper.

use std::process::Command;

use crate::harness::*;

const BINARY: &str = env!("CARGO_BIN_EXE_testwright");

#[test]
fn the_action_runs_shards_and_a_merge_and_writes_the_job_summary() {
    let (project, server) = (Project::empty(), Server::new(Server::learner));
    let action = |package: &Project, inputs: &[(&str, &str)]| {
        let (mut command, usual) =
            (Command::new(fixture("../../release/action")), package.command(&[]));
        command
            .envs(usual.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .current_dir(&project.root);
        command
            .env("INPUT_PATH", &package.root)
            .envs([("INPUT_BINARY", BINARY), ("INPUT_MODEL", "openai:m")]);
        command.envs([("GITHUB_OUTPUT", "output"), ("GITHUB_STEP_SUMMARY", "summary")]);
        Ran::of(command.envs(inputs.iter().copied()))
    };
    for number in [1, 2] {
        let (shard, arguments) =
            (Project::numbered(4), format!("--base-url={}\r\n--exclude=$(exit 9)\n", server.url));
        action(&shard, &[("INPUT_SHARD", &format!("{number}/2")), ("INPUT_ARGUMENTS", &arguments)])
            .exits(0);
        let output = project.read("output");
        let store = output.lines().rev().find_map(|line| line.strip_prefix("store=")).unwrap();
        project.write(format!("shards/{number}/store.sqlite"), std::fs::read(store).unwrap());
    }
    action(&Project::numbered(4), &[("INPUT_MERGE", "shards")]).exits(0);
    assert_has(project.read("summary"), "Tests kept: 4 of 8");
    action(&Project::numbered(4), &[("INPUT_SINCE", "nowhere")]).exits(2);
}

#[test]
#[ignore = "packs a large binary"]
fn the_npm_wrapper_does_the_main_job() {
    let project = Project::copy_of(&fixture("../../examples/tiny-kit"));
    let platform = project.shell("node -p \"process.platform + '-' + process.arch\"").stdout;
    let mut pack = Command::new("node");
    pack.arg(fixture("../../release/npm/pack.js")).arg(project.top.path());
    Ran::of(pack.arg(format!("{}={BINARY}", platform.trim()))).exits(0);
    project.shell("npm install --offline --no-save --no-audit ../*.tgz").exits(0);
    let wrapper = |arguments| {
        project.shell(&format!(
            "TESTWRIGHT_CACHE_DIR='{}' npm exec --offline -- testwright {arguments}",
            cache().display()
        ))
    };
    wrapper("generate --model none --max-executions 3000").exits(0);
    project.shell("npx mocha --recursive test/generated").exits(0);
    wrapper("generate --no-such-flag").exits(2);
}
