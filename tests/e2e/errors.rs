//! Each mistake gets one clear error with a hint, and leaves the package as it was.

use std::process::Command;

use crate::harness::*;

fn refusal(project: &Project, command: &mut Command) -> String {
    let before = project.files();
    let ran = Ran::of(command.arg("--quiet"));
    assert!(before == project.files() && ran.stdout.is_empty(), "{}", ran.stderr);
    format!(
        "{}exit {}\n\n",
        ran.stderr.replace(project.root.to_str().unwrap(), "[package]"),
        ran.code
    )
}

fn generate(project: &Project, arguments: &[&str]) -> String {
    refusal(project, project.command(&["generate"]).env("TESTWRIGHT_MODEL", "none").args(arguments))
}

#[test]
fn an_empty_variable_is_no_error() {
    let project = Project::numbered(1);
    let mut command = project.command(&["generate", "--dry-run"]);
    let empty =
        ["MODEL", "JOBS", "QUIET", "FUNCTION"].map(|name| (format!("TESTWRIGHT_{name}"), ""));
    assert_has(Ran::of(command.envs(empty)).exits(0).stdout, "(user)");
}

#[test]
fn a_bad_package() {
    let mut all = generate(&Project::empty(), &["gone"]) + &generate(&Project::empty(), &[]);
    for source in [
        "throw new TypeError('no \\u001b[31mgood')",
        "require('left-pad')",
        "window.x = 1",
        "exports.n = 1",
        "process.exit(4)",
    ] {
        let project = Project::with_source(source);
        if source.contains("left-pad") {
            project.write("package.json", r#"{"name": "lib", "dependencies": {"left-pad": "1"}}"#);
        }
        all += &generate(&project, &[]);
    }
    for manifest in [r#"{"name": "lib", "main": "dist/index.js"}"#, r#"{"name": "lib",}"#] {
        all += &generate(Project::empty().write("package.json", manifest), &[]);
    }
    insta::assert_snapshot!(all);
}

#[test]
fn bad_settings() {
    let configs = [
        "\nmax-request = 3",
        "jobs = 0",
        "time-limit = 30",
        "version = 2\nnew = 1",
        "allow-net = true",
        "settings.snippets.cuont = 1",
        "settings.snippets.count = 'a'",
    ];
    let mut all: String = configs
        .iter()
        .map(|config| generate(Project::copy("tiny-calc").write("testwright.toml", config), &[]))
        .collect();
    all += &generate(Project::copy("tiny-calc").write("testwright.toml", b"\xff\xfes\0"), &[]);
    let project = Project::copy("tiny-calc");
    project.write("s.toml", "refiners = ['chat']");
    let flags = [
        ["--model", "gpt"],
        ["--model", "local:index.js"],
        ["--strategy", "best"],
        ["--strategy", "s.toml"],
        ["--function", "divde"],
        ["--model", "openai:m"],
        ["--allow-read", "gone"],
    ];
    all.extend(flags.iter().map(|arguments| generate(&project, arguments)));
    insta::assert_snapshot!(all);
}

#[test]
fn a_file_that_is_no_plugin() {
    let (project, good) = (
        Project::copy("tiny-calc"),
        std::fs::read(fixture("plugins/unruly-refiner.wasm")).unwrap(),
    );
    let mut newer = good.clone();
    (0..good.len())
        .filter(|&at| good[at..].starts_with(b"api = \"0.1."))
        .for_each(|at| newer[at + 11] = b'9');
    project
        .write("core.wasm", b"\0asm\x01\0\0\0")
        .write("bare.wasm", b"\0asm\x0d\0\x01\0")
        .write("cut.wasm", &good[..900])
        .write("newer.wasm", newer);
    let files = ["index.js", "gone.wasm", "core.wasm", "bare.wasm", "cut.wasm", "newer.wasm"];
    insta::assert_snapshot!(files.map(|file| generate(&project, &["--plugin", file])).concat());
}

#[test]
fn no_node() {
    let project = Project::copy("tiny-calc");
    let refusal = refusal(&project, project.command(&["generate"]).env("PATH", project.top.path()));
    assert_eq!(
        refusal,
        "error: cannot find Node.js\nhint: install Node.js 20.6.0 or later, and put `node` on PATH\nexit 3\n\n"
    );
    let checks = Ran::of(project.command(&["doctor", "--json"]).env("PATH", project.top.path()))
        .exits(3)
        .json();
    assert_eq!(checks["checks"][0]["message"], "cannot find Node.js");
}

#[test]
fn an_unreachable_model() {
    let project = Project::copy("tiny-calc");
    // Bound, so that the port is ours, but not listening.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let url = format!("http://{}/v1", socket.local_addr().unwrap());
    let refusal = generate(&project, &["--model", "openai:m", "--base-url", &url]);
    assert!(
        refusal.starts_with(&format!("error: cannot reach the model at {url}/chat/completions\n")),
        "{refusal}"
    );
    assert!(
        refusal
            .ends_with("hint: check that the server is running, and check --base-url\nexit 3\n\n"),
        "{refusal}"
    );
}

#[test]
fn help_completions_and_doctor_answer() {
    let project = Project::copy("tiny-calc");
    for command in ["generate", "explore", "validate", "doctor"] {
        assert_has(
            project.run(&[command, "--help"]).exits(0).stdout,
            &format!("Examples:\n  testwright {command}"),
        );
    }
    assert_has(project.run(&["completions", "zsh"]).exits(0).stdout, "--max-requests");
    let doctor = project.run(&["doctor"]).exits(0).stdout;
    ["tiny-calc loads, with 7 functions", "tests see only the package", "Yarn Plug'n'Play"]
        .iter()
        .for_each(|part| assert_has(&doctor, part));
}
