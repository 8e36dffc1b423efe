//! Real models, a real model server and real packages. They download, so only `--full` runs them.

use std::net::TcpListener;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::harness::*;

const SMALL_MODEL: &str = "local:HuggingFaceTB/SmolLM2-135M-Instruct";

fn check_model(model: &[&str]) {
    let project = Project::copy("tiny-calc");
    let run = |seed: &str| {
        let aim = ["--function", "add", "--function", "divide", "--seed", seed];
        let length = ["--max-answer-tokens", "120", "--max-requests", "24"];
        project.run(&[&["generate", "--json"], model, &aim, &length].concat())
    };
    // Its answers differ from one kind of processor to the next, so it may need more of them.
    let passes = |seed| Some((seed, run(seed))).filter(|(_, ran)| ran.code == 0);
    let (seed, first) = ["1", "2", "3", "4"].into_iter().find_map(passes).expect("no test passed");
    let (first, again) = (first.json(), run(seed).exits(0).json());
    assert!(first["model"]["outputTokens"].as_u64() > Some(0), "{first}");
    assert_eq!(again["model"]["requests"], 0);
    let passing = format!(" {} passing", first["tests"]["kept"]);
    assert_has(project.shell("npx mocha --recursive test/generated").exits(0).stdout, &passing);
}

#[test]
#[ignore = "downloads a model"]
fn the_embedded_model_writes_passing_tests() {
    check_model(&["--model", SMALL_MODEL]);
}

#[test]
#[ignore = "downloads a model, and needs llama-server"]
fn llama_server_writes_passing_tests_through_every_protocol() {
    // So that the model is converted.
    Project::copy("tiny-calc").run(&["generate", "--model", SMALL_MODEL, "--max-requests", "1"]);
    let files = walkdir::WalkDir::new(cache().join("models")).into_iter().map(Result::unwrap);
    let model = files.map(walkdir::DirEntry::into_path).find(|file| {
        file.extension().is_some_and(|ending| ending == "gguf")
            && file.to_string_lossy().contains("135M")
    });
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut server = Command::new("llama-server");
    server.arg("--model").arg(model.unwrap()).args(["--port", &address.port().to_string()]);
    server.args(["--ctx-size", "2048", "--parallel", "1"]);
    let _server = Running(server.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap());
    wait_until("the server listens", || std::net::TcpStream::connect(address).is_ok());
    for model in ["openai:small", "completions:small", "anthropic:small"] {
        check_model(&["--model", model, "--base-url", &format!("http://{address}/v1"), "-j", "1"]);
    }
}

/// A package as it is published, with the dependencies of these kinds left out.
fn published(name_and_version: &str, omit: &str) -> Project {
    let project = Project::empty();
    let fetch = format!(
        "tar -xzf \"../$(npm pack --silent --pack-destination .. {name_and_version})\" --strip-components=1"
    );
    project.shell(&fetch).exits(0);
    let mut manifest = read_json(project.root.join("package.json"));
    manifest.as_object_mut().unwrap().remove(omit);
    project.write("package.json", manifest.to_string());
    project.shell("npm install --ignore-scripts --legacy-peer-deps --no-audit").exits(0);
    project
}

#[test]
#[ignore = "downloads packages"]
fn popular_packages_are_explored_and_covered() {
    for (name, case) in read_json(fixture("popular.json")).as_object().unwrap() {
        let (project, text) =
            (published(name, "devDependencies"), |key| case[key].as_str().unwrap());
        let explored = project.run(&["explore", "--json"]).exits(0).json();
        let paths = items(&explored["functions"])
            .map(|function| format!(".{}", function["path"].as_str().unwrap().replace('/', ".")));
        let paths: Vec<_> = paths.collect();
        for documented in text("documented").split(' ') {
            let end = format!(".{documented}");
            assert!(paths.iter().any(|path| path.ends_with(&end)), "{name} lacks {documented}");
        }
        let assert = match text("import").starts_with("import") {
            true => "import assert from 'assert';",
            false => "const assert = require('assert');",
        };
        let (import, equal) = (text("import"), text("equal"));
        let test = format!("{assert}{import}it('a', async () => assert.deepStrictEqual({equal}));");
        let result: &Value = &project.validate(&[test], &[])[0];
        assert_eq!(result["verdict"], "passed", "{name}: {}", result["message"]);
        let called = &result["coverage"][text("coveredFile")]["functions"]["covered"];
        assert!(called.as_u64() > Some(0), "{name}");
    }
}
