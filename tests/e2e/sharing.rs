//! Adding, pinning, updating and removing plugins and strategies, from files, the web and git.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::harness::*;

fn refiner(version: &str) -> Vec<u8> {
    restamped("unruly-refiner", &format!("version = '{version}'"))
}

fn raw(body: Vec<u8>) -> Reply {
    Reply::Raw { status: 200, headers: Vec::new(), body }
}

#[test]
fn add_and_remove_change_only_their_own_lines() {
    let config = "\u{feff}# Ours.\r\njobs = 1 # slow\r\n\r\n[settings.snippets]\r\ncount = 1\r\n";
    let project = Project::copy("tiny-calc");
    project.write("Testwright.toml", config).write("my plugins/é.wasm", refiner("1.0.0"));
    let before = project.files();
    for _ in 0..2 {
        assert_has(
            project.run(&["add", "my plugins/é.wasm"]).exits(0).stdout,
            "unruly-refiner 1.0.0",
        );
    }
    let added = "slow\r\nplugins = [\"./my plugins/é.wasm\"]";
    assert_eq!(project.read("Testwright.toml"), config.replace("slow", added));
    assert_eq!(project.listed("unruly-refiner")["pinned"], true);
    assert_has(project.refusal(&["remove", "unruly"], 2), "what has been added is: unruly-refiner");
    project.run(&["remove", "unruly-refiner"]).exits(0);
    assert!(project.files() == before);
}

#[test]
fn a_pinned_file_that_changes_is_refused_until_it_is_updated() {
    let project = Project::copy("tiny-calc");
    project.write("r.wasm", refiner("1.0.0")).run(&["add", "r.wasm"]).exits(0);
    project.write("r.wasm", refiner("2.0.0"));
    assert_has(project.refusal(&["generate", "--dry-run"], 2), "does not match the digest");
    assert_has(project.run(&["update"]).exits(0).stdout, "unruly-refiner 2.0.0");
    project.run(&["generate", "--dry-run", "--locked"]).exits(0);
}

#[test]
fn locked_fails_when_the_lockfile_is_stale() {
    let project = Project::copy("tiny-calc");
    project.write("r.wasm", refiner("1.0.0")).write("testwright.toml", "plugins = ['r.wasm']");
    let locked = ["generate", "--dry-run", "--locked"];
    project.run(&locked[..2]).exits(0);
    assert_has(project.refusal(&locked, 2), "does not pin `./r.wasm`");
    project.run(&["update"]).exits(0);
    project.run(&locked).exits(0);
    assert_has(project.write("testwright.toml", "").refusal(&locked, 2), "which is not in use");
}

#[test]
fn what_is_no_sound_plugin_is_refused_and_changes_nothing() {
    let project = Project::copy("tiny-calc");
    project.write("good.wasm", refiner("1.0.0")).run(&["add", "good.wasm"]).exits(0);
    let cases = [
        (refiner("1.0.0")[..5000].to_vec(), "damaged or cut short"),
        (restamped("unruly-refiner", "api = '0.1.9'\npermissions = ['new']"), "plugin API 0.1.9"),
        (b"\0asm\x01\0\0\0".to_vec(), "a core WebAssembly module"),
        (restamped("unruly-refiner", "kind = 'template'"), "does not export one"),
        (vec![0; 65 << 20], "larger than the limit of 64 MiB"),
        (restamped("reading-collector", "permissions = []"), "does not ask for that permission"),
    ];
    for (bytes, why) in cases {
        let server = Server::new(move |_| raw(bytes.clone()));
        assert_has(project.refusal(&["add", &format!("{}/p.wasm", server.url)], 2), why);
    }
    let cut = Server::new(|_| Reply::Cut(refiner("1.0.0")));
    assert_has(project.refusal(&["add", &format!("{}/p.wasm", cut.url)], 3), "cannot fetch");
    assert_has(
        project.refusal(&["add", "http://plugins.invalid/p.wasm"], 2),
        "not an HTTPS address",
    );
    let message = project.refusal(&["add", "https://me:hunter2@plugins.invalid/p.wasm"], 2);
    assert!(message.contains("password") && !message.contains("hunter2"), "{message}");
}

#[test]
fn a_url_is_fetched_once_and_checked_on_every_load() {
    let (project, version) = (Project::copy("tiny-calc"), Arc::new(AtomicUsize::new(71)));
    let served = version.clone();
    let server =
        Server::new(move |_| raw(refiner(&format!("{}.0.0", served.load(Ordering::SeqCst)))));
    project.run(&["add", &format!("{}/p.wasm", server.url)]).exits(0);
    version.store(72, Ordering::SeqCst);
    let pinned = project.listed("unruly-refiner");
    assert_eq!((&pinned["version"], server.asked().len()), (&"71.0.0".into(), 1));

    let kept = cache().join("shared").join(pinned["digest"].as_str().unwrap().replace(':', "-"));
    std::fs::write(kept, refiner("6.6.6")).unwrap();
    assert_has(project.refusal(&["plugin", "list"], 3), "its copy in the cache does not match");
    assert_has(project.refusal(&["plugin", "list"], 2), "does not match the digest");
    project.run(&["update", "unruly-refiner"]).exits(0);
    assert_eq!(project.listed("unruly-refiner")["version"], "72.0.0");
}

#[test]
fn a_strategy_in_git_brings_its_plugins_from_the_same_commit() {
    let (project, theirs) = (Project::copy("tiny-calc"), Project::empty());
    let commit = |version| {
        theirs.write("dist/r.wasm", refiner(version));
        theirs.commit();
    };
    theirs.write("strategy.toml", "name = 'ours'\nextends = 'classic'\nplugins = ['dist/r.wasm']\nsettings.snippets.count = 1");
    commit("1.0.0");
    let url = format!("git+file://{}", theirs.root.display());
    project.run(&["add", &url]).exits(0);
    commit("2.0.0");
    // With an empty cache, as on another machine.
    let fresh = project.top.path().join("cache");
    let listed =
        project.run(&["plugin", "list", "--cache-dir", fresh.to_str().unwrap()]).exits(0).stdout;
    ["ours", "classic", "retry-with-error", "unruly-refiner 1.0.0"]
        .iter()
        .for_each(|part| assert_has(&listed, part));
    project.run(&["update"]).exits(0);
    assert_eq!(project.listed("unruly-refiner")["version"], "2.0.0");
    project.run(&["remove", "ours"]).exits(0);
    assert!(
        project.listed("unruly-refiner").is_null()
            && !project.root.join("testwright.lock").exists()
    );
    project.run(&["add", &format!("{url}#HEAD:dist/r.wasm")]).exits(0);
    assert_eq!(project.listed("unruly-refiner")["version"], "2.0.0");
}

#[test]
fn a_shared_strategy_sets_no_endpoint_and_names_no_file_of_ours() {
    let project = Project::copy("tiny-calc");
    let own = format!("plugins = [{:?}]", fixture("plugins/unruly-refiner.wasm"));
    let cases = [
        ("base-url = 'http://model.invalid'".to_owned(), "no key `base-url`"),
        ("allow-net = true".to_owned(), "no key `allow-net`"),
        (own, "cannot name the file"),
        ("extends = 's.toml'".to_owned(), "extends itself"),
    ];
    for (text, why) in cases {
        let server = Server::new(move |_| raw(text.clone().into()));
        assert_has(project.refusal(&["add", &format!("{}/s.toml", server.url)], 2), why);
    }
}

#[test]
fn search_reads_an_index_and_ours_lists_only_what_exists() {
    let project = Project::empty();
    let ours = project.run(&["plugin", "search", "--json"]).exits(0).json();
    let plugins = std::fs::read_dir(fixture("../../plugins/builtin")).unwrap().count();
    let strategies = std::fs::read_dir(fixture("../../host/strategies")).unwrap().count();
    assert_eq!(items(&ours["entries"]).count(), plugins + strategies);
    for entry in items(&ours["entries"]) {
        let found = project
            .run(&["plugin", "inspect", "--json", entry["reference"].as_str().unwrap()])
            .json();
        assert_eq!((&found["name"], &found["kind"]), (&entry["name"], &entry["kind"]));
    }
    let index = "[[entries]]\nname = 'hints'\ndescription = \"Gives \\u001b[2JAdvice\"\nreference = 'r.example/hints:1'\n\
                 [[entries]]\nname = 'other'\ndescription = ''\nreference = 'r.example/other:1'";
    let server = Server::new(|_| raw(index.into()));
    project.write("index.toml", index);
    for place in ["index.toml", &server.url] {
        let found = project.run(&["plugin", "search", "advice", "--index", place]).exits(0).stdout;
        assert_has(&found, "testwright add r.example/hints:1");
        assert!(!found.contains("other") && !found.contains('\u{1b}'));
    }
}
