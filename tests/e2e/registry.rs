//! Sharing through a real OCI registry, and with `oras` as the other party.

use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::harness::*;

const PASSWORD: &str = "s3cret-pass";
const HTPASSWD: &str = "tester:$2y$05$Z1cy51bmwCyag3cL7Y2e9uDIx9O7jKCmul21CD213ZtboAWZJrKIa\n";

struct Registry {
    address: String,
    server: Option<Running>,
    home: Project,
}

impl Registry {
    fn start(with_password: bool) -> Self {
        let home = Project::empty();
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        let mut config = json!({ "version": 0.1, "storage": { "filesystem": { "rootdirectory": home.root.join("data") } }, "http": { "addr": address } });
        if with_password {
            config["auth"] =
                json!({ "htpasswd": { "realm": "test", "path": home.root.join("htpasswd") } });
        }
        home.write("htpasswd", HTPASSWD).write("config.yml", config.to_string());
        let mut server = Command::new("docker-registry");
        server
            .arg("serve")
            .arg(home.root.join("config.yml"))
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let server = Some(Running(server.spawn().unwrap()));
        wait_until("the registry listens", || TcpStream::connect(&address).is_ok());
        Self { address, server, home }
    }

    fn at(&self, name: &str) -> String {
        format!("{}/team/{name}", self.address)
    }

    /// With this registry's Docker settings, and a cache of the project's own for what is shared.
    fn run(&self, project: &Project, arguments: &[&str]) -> Ran {
        let mut command = project.command(arguments);
        command
            .env("DOCKER_CONFIG", &self.home.root)
            .env("TESTWRIGHT_CACHE_DIR", project.top.path().join("cache"));
        let ran = Ran::of(&mut command);
        assert_lacks(ran.stdout.clone() + &ran.stderr, PASSWORD);
        ran
    }

    fn oras(&self, project: &Project, arguments: &str) -> Ran {
        let config = self.home.root.join("config.json");
        project
            .shell(&format!(
                "oras {arguments} --plain-http --registry-config '{}'",
                config.display()
            ))
            .exits(0)
    }
}

fn refiner(version: &str) -> Vec<u8> {
    restamped("unruly-refiner", &format!("version = '{version}'"))
}

#[test]
#[ignore = "needs docker-registry and oras"]
fn a_strategy_is_pushed_added_and_then_run_with_the_registry_stopped() {
    for with_password in [false, true] {
        let (mut registry, author, user) =
            (Registry::start(with_password), Project::empty(), Project::copy("tiny-calc"));
        let (plugin, strategy) = (registry.at("note:1"), registry.at("plan:1"));
        author.write("r.wasm", refiner("1.0.0")).write("c.wasm", restamped("unruly-collector", ""));
        if with_password {
            assert_has(
                registry.run(&author, &["plugin", "push", "r.wasm", &plugin]).exits(3).stderr,
                "docker login",
            );
            registry.oras(&author, &format!("login {} -u tester -p {PASSWORD}", registry.address));
        }
        registry.run(&author, &["plugin", "push", "r.wasm", &plugin]).exits(0);
        author.write("plan.toml", format!("extends = 'classic'\nplugins = ['{plugin}', 'c.wasm']"));
        registry.run(&author, &["plugin", "push", "plan.toml", &strategy]).exits(0);
        registry
            .run(author.write("r.wasm", refiner("2.0.0")), &["plugin", "push", "r.wasm", &plugin])
            .exits(0);

        assert_has(
            registry.run(&user, &["add", &strategy]).exits(0).stdout,
            "unruly-refiner 1.0.0",
        );
        let server = Server::knowing(&[
            ("add", "assert.equal(add(1, 2), 3);"),
            ("divide", "assert.equal(divide(1, 2), 3);"),
        ]);
        let generate = |registry: &Registry| {
            let given = [
                "generate",
                "--json",
                "--locked",
                "--model",
                "openai:m",
                "--base-url",
                &server.url,
            ];
            registry
                .run(&user, &[&given[..], &["--function", "add", "--function", "divide"]].concat())
                .exits(0);
            std::fs::remove_dir_all(user.root.join(".testwright/reports/unruly-collector"))
                .unwrap();
        };
        generate(&registry);
        assert!(server.asked().iter().any(|asked| asked.prompt().contains("from a third party")));
        registry.server = None;
        generate(&registry);
        let before = user.files();
        registry.run(&user, &["update"]).exits(3);
        assert!(before == user.files());
    }
}

#[test]
#[ignore = "needs docker-registry and oras"]
fn a_moved_tag_changes_nothing_until_update_and_a_changed_blob_is_refused() {
    let (registry, author, user) =
        (Registry::start(false), Project::empty(), Project::copy("tiny-calc"));
    let tag = registry.at("note:latest");
    let push = |version| {
        registry
            .run(author.write("r.wasm", refiner(version)), &["plugin", "push", "r.wasm", &tag])
            .exits(0)
    };
    push("1.0.0");
    registry.run(&user, &["add", &tag]).exits(0);
    push("2.0.0");
    let clone = Project::copy_of(&user.root);
    assert_has(registry.run(&clone, &["plugin", "list"]).exits(0).stdout, "unruly-refiner 1.0.0");
    assert_has(registry.run(&clone, &["update"]).exits(0).stdout, "unruly-refiner 2.0.0");

    let (blob, _) =
        registry.home.files().into_iter().find(|(_, bytes)| *bytes == refiner("2.0.0")).unwrap();
    for spoiled in [refiner("6.6.6"), refiner("2.0.0")[..5000].to_vec()] {
        registry.home.write(&blob, spoiled);
        let before = user.files();
        assert_has(
            registry.run(&user, &["update"]).exits(3).stderr,
            "cut short, or does not match its digest",
        );
        assert!(before == user.files());
    }
}

#[test]
#[ignore = "needs docker-registry and oras"]
fn oras_pulls_what_we_push_and_we_pull_what_it_pushes() {
    let (registry, author, other) =
        (Registry::start(false), Project::empty(), Project::copy("tiny-calc"));
    let (ours, theirs) = (registry.at("ours:1"), registry.at("theirs:1"));
    registry
        .run(author.write("r.wasm", refiner("1.0.0")), &["plugin", "push", "r.wasm", &ours])
        .exits(0);
    registry.oras(&other, &format!("pull {ours}"));
    assert!(other.files()[std::path::Path::new("unruly-refiner.wasm")] == refiner("1.0.0"));
    let manifest = registry.oras(&other, &format!("manifest fetch {ours}")).json();
    assert_eq!(manifest["config"]["mediaType"], "application/vnd.wasm.config.v0+json");
    let config = registry.oras(&other, &format!("manifest fetch-config {ours}")).json();
    assert_eq!(config["layerDigests"][0], manifest["layers"][0]["digest"]);
    assert_eq!(config["component"]["exports"], json!(["testwright:plugin/refiner@0.1.1"]));

    author.write("r.wasm", refiner("3.0.0")).write("config.json", config.to_string());
    registry.oras(&author, &format!("push {theirs} --config config.json:application/vnd.wasm.config.v0+json r.wasm:application/wasm"));
    assert_has(registry.run(&other, &["add", &theirs]).exits(0).stdout, "unruly-refiner 3.0.0");
}
