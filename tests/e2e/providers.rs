//! Faults of a model server, and of the model hub.

use serde_json::json;
use sha2::{Digest, Sha256};

use crate::harness::*;

const KEY: &str = "sk-canary-0123456789";

fn good() -> Reply {
    Reply::code("assert.equal(add(1, 2), 3);")
}

fn generate(project: &Project, server: &Server) -> Ran {
    Ran::of(
        project
            .generation(server, &["--function", "add", "--json", "-v"])
            .env("OPENAI_API_KEY", KEY),
    )
}

#[test]
fn temporary_faults_are_tried_again() {
    let server = Server::new(|asked| match asked.number {
        0 => Reply::Raw { status: 429, headers: vec!["Retry-After: 1"], body: Vec::new() },
        1 => Reply::json(200, json!({ "error": { "code": 503, "message": "busy" } })),
        _ => good(),
    });
    assert_eq!(
        generate(&Project::copy("tiny-calc"), &server).exits(0).json()["model"]["requests"],
        1
    );
    assert_eq!(server.asked().len(), 3);
}

#[test]
fn a_parameter_that_the_model_refuses_is_left_out() {
    let server = Server::new(|asked| match asked.body.get("temperature") {
        Some(_) => Reply::json(
            400,
            json!({ "error": { "param": "temperature", "message": "unsupported" } }),
        ),
        None => good(),
    });
    generate(&Project::copy("tiny-calc"), &server).exits(0);
}

#[test]
fn a_null_answer_is_a_failed_attempt() {
    let server = Server::new(|asked| {
        if asked.number == 0 {
            Reply::json(200, json!({ "choices": [{ "message": { "content": null } }] }))
        } else {
            good()
        }
    });
    let project = Project::copy("tiny-calc");
    generate(&project, &server).exits(0);
    assert_eq!(project.report()["tests"][0]["failure"]["kind"], "empty");
}

#[test]
fn a_bad_key_ends_the_run_keeps_what_passed_and_is_never_shown() {
    let server = Server::new(|asked| match asked.number {
        0 => Reply::code(&format!(
            "it('a', () => assert.equal(add(1, 2), 3)); it('{KEY}', () => assert.equal(add(1, 2), 4));"
        )),
        _ => Reply::json(401, json!({ "error": { "message": format!("{KEY} is wrong") } })),
    });
    let project = Project::copy("tiny-calc");
    let ran = generate(&project, &server).exits(3);
    assert_eq!(server.asked().len(), 2);
    assert_has(&server.asked()[0].headers, KEY);
    assert_has(&ran.stderr, "401 Unauthorized: [key] is wrong");
    assert_has(project.suite(), "add(1, 2), 3");
    assert_lacks(
        ran.stdout
            + &ran.stderr
            + &String::from_utf8_lossy(&project.files().into_values().collect::<Vec<_>>().concat()),
        KEY,
    );
}

#[test]
fn a_server_that_the_package_names_gets_no_key() {
    let (project, server) = (Project::copy("tiny-calc"), Server::new(|_| good()));
    project.write(
        "testwright.toml",
        format!("model = 'openai:m'\nbase-url = '{}'\nfunctions = ['add']", server.url),
    );
    Ran::of(project.command(&["generate", "--trust-settings"]).env("OPENAI_API_KEY", KEY)).exits(0);
    assert_lacks(&server.asked()[0].headers, KEY);
}

#[test]
fn a_download_goes_on_where_it_ended_and_is_checked() {
    const WEIGHTS: &[u8] = b"these weights are no model";
    let hash = hex::encode(Sha256::digest(WEIGHTS));
    let tree = json!([{ "path": "m-Q4_0.gguf", "size": WEIGHTS.len(), "oid": "1", "lfs": { "oid": hash } }, { "path": "m-f16.gguf", "size": 1, "oid": "2" }]);
    let hub = Server::new(move |asked| match asked.path.as_str() {
        "/v1/api/models/a/b/revision/main" => Reply::json(200, json!({ "sha": "c0ffee" })),
        "/v1/a/b/resolve/main/m-Q4_0.gguf" if asked.headers.contains("range: bytes=5-") => {
            Reply::Raw { status: 206, headers: Vec::new(), body: WEIGHTS[5..].into() }
        }
        _ => Reply::json(200, tree.clone()),
    });
    let project = Project::copy("tiny-calc");
    let run = || {
        Ran::of(
            project
                .command(&["generate", "--model", "local:a/b"])
                .env("HF_ENDPOINT", &hub.url)
                .env("HF_HUB_CACHE", "hub"),
        )
    };
    let partial = format!("hub/models--a--b/blobs/{hash}.incomplete");

    project.write(&partial, "THESE");
    assert_has(run().exits(3).stderr, "m-Q4_0.gguf does not match its published size and checksum");
    project.write(&partial, "these");
    let ran = run().exits(2);
    assert_has(&ran.stderr, "1 MB to download");
    assert_has(&ran.stderr, "as a model");
    assert_eq!(project.read("hub/models--a--b/snapshots/c0ffee/m-Q4_0.gguf").as_bytes(), WEIGHTS);
    let requests = hub.asked().len();
    run().exits(2);
    assert_eq!(hub.asked().len(), requests);
}

#[test]
fn a_model_that_cannot_be_fetched_leaves_the_probe_to_go_on() {
    let project = Project::with_source("exports.double = (n) => n * 2;");
    let mut command =
        project.command(&["generate", "--model", "local", "--max-executions", "500", "--json"]);
    command
        .env("HF_HUB_OFFLINE", "1")
        .env("HF_HUB_CACHE", "hub")
        .env("TESTWRIGHT_CACHE_DIR", "cache");
    let ran = Ran::of(command.env_remove("TESTWRIGHT_NO_PROBE")).exits(0);
    assert_has(&ran.stderr, "the probe goes on alone");
    assert_eq!(ran.json()["coverage"]["statements"], 100.0);
}
