//! Faults, kills and other runs lose nothing, and stored answers replay a run.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use rustix::process::Signal;

use crate::harness::*;

fn unbroken(count: usize) -> String {
    let project = Project::numbered(count);
    project.generate(&Server::new(Server::learner), &[]).exits(0);
    project.suite()
}

#[test]
fn requests_that_fail_at_random_change_nothing() {
    let server =
        Server::new(|asked| match fastrand::Rng::with_seed(asked.number as u64).u8(..20) {
            fault @ 0..5 => Reply::Raw {
                status: [408, 409, 429, 500, 503][fault as usize],
                headers: Vec::new(),
                body: Vec::new(),
            },
            5 => Reply::Cut(b"{\"choices\": []}".into()),
            _ => Server::learner(asked),
        });
    let project = Project::numbered(12);
    project.generate(&server, &[]).exits(0);
    assert!(server.asked().len() > 27);
    assert_eq!(project.suite(), unbroken(12));
}

#[test]
fn a_run_that_is_killed_twenty_times_ends_as_an_unbroken_one_and_pays_once() {
    let server = Server::new(|asked| {
        std::thread::sleep(Duration::from_millis(40));
        Server::learner(asked)
    });
    let (project, mut random) = (Project::numbered(12), fastrand::Rng::with_seed(8));
    let began = Instant::now();
    let (expected, usual) = (unbroken(12), began.elapsed());
    for kill in 1..=20 {
        let (stored, before) = (stored_prompts(&project), server.asked().len());
        let mut child = project.generation(&server, &["--concurrency", "1", "-q"]).spawn().unwrap();
        std::thread::sleep(usual.mul_f64(random.f64() * f64::from(kill) / 16.0));
        signal(&child, Signal::KILL);
        child.wait().unwrap();
        assert!(server.asked()[before..].iter().all(|asked| !stored.contains(&asked.prompt())));
    }
    project.generate(&server, &[]).exits(0);
    assert_eq!(project.suite(), expected);
    assert_eq!(stored_prompts(&project).len(), 24);
}

fn stored_prompts(project: &Project) -> HashSet<String> {
    let file = project.top.path().join("answers.jsonl");
    project.run(&["export", "--all", "-o", file.to_str().unwrap()]);
    let text = std::fs::read_to_string(file).unwrap_or_default();
    let lines =
        text.lines().skip(1).map(|line| serde_json::from_str::<serde_json::Value>(line).unwrap());
    lines
        .map(|line| items(&line["messages"]).filter_map(|one| one["text"].as_str()).collect())
        .collect()
}

#[test]
fn a_suite_that_was_half_written_is_finished_by_the_next_run() {
    let (project, server) = (Project::numbered(4), Server::new(Server::learner));
    project.generate(&server, &[]).exits(0);
    let (whole, file) = (project.suite(), project.read("test/generated/more.test.js"));
    std::fs::remove_file(project.root.join("test/generated/more.test.js")).unwrap();
    project.write("test/generated/.testwright-unfinished-abc", &file[..50]);
    let body = file.split_once('\n').unwrap().1;
    let journal = serde_json::json!([{ "path": "more.test.js", "body": body }, { "path": "../../escaped.js", "body": body }]);
    let store = rusqlite::Connection::open(project.root.join(".testwright/store.sqlite")).unwrap();
    store.execute("INSERT INTO records VALUES ('journal', ?)", [journal.to_string()]).unwrap();
    project.run(&["generate", "--model", "none"]).exits(0);
    assert_eq!(project.suite(), whole);
    assert!(!project.root.join("escaped.js").exists());
}

#[test]
fn after_a_full_disk_the_same_command_goes_on() {
    let (project, server) = (Project::numbered(12), Server::new(Server::learner));
    // So that the cache is warm.
    let expected = unbroken(12);
    let command = project.generation(&server, &["--concurrency", "1"]);
    let mut limited = std::process::Command::new("sh");
    limited
        .args(["-c", "trap '' XFSZ; ulimit -f 300; exec \"$@\"", "sh"])
        .arg(command.get_program())
        .args(command.get_args());
    limited
        .envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))))
        .current_dir(&project.root);
    assert_has(Ran::of(&mut limited).exits(3).stderr, "free space");
    assert!((2..24).contains(&server.asked().len()));
    project.generate(&server, &[]).exits(0);
    assert!(server.asked().len() <= 25);
    assert_eq!(project.suite(), expected);
}

#[test]
fn after_an_edit_only_that_function_is_asked_about() {
    let (project, server) = (Project::numbered(4), Server::new(Server::learner));
    project.generate(&server, &[]).exits(0);
    project.edit("index.js", "f1 = () => 1", "f1 = () => 2 - 1");
    project.generate(&server, &[]).exits(0);
    assert_eq!(Vec::from_iter(server.asked()[8..].iter().map(Asked::function)), ["f1", "f1"]);
}

#[test]
fn runs_at_the_same_time_on_one_package_keep_each_others_tests() {
    let (project, server) = (Project::numbered(6), Server::new(Server::learner));
    let runs = ["f[03]", "f[14]", "f[25]"]
        .map(|share| project.generation(&server, &["-q", "--function", share]).spawn().unwrap());
    runs.into_iter().for_each(|run| _ = Ran::from(run.wait_with_output().unwrap()).exits(0));
    assert_has(project.shell("npx mocha --recursive test/generated").exits(0).stdout, "6 passing");
}

#[test]
fn exported_answers_replay_a_run_with_no_model_and_a_miss_shows_what_changed() {
    let (first, server) = (Project::numbered(4), Server::new(Server::learner));
    first.generate(&server, &[]).exits(0);
    assert_has(first.run(&["export"]).exits(0).stdout, "8 answers");
    let answers = first.read("testwright.answers.jsonl");
    [first.top.path().to_str().unwrap(), "127.0.0.1"]
        .iter()
        .for_each(|local| assert_lacks(&answers, local));

    let (second, replay) = (
        Project::numbered(4),
        ["generate", "--json", "--model", "openai:scripted", "--require-cache"],
    );
    second.write("testwright.answers.jsonl", format!("\u{feff}{}", answers.replace('\n', "\r\n")));
    assert_eq!(second.run(&replay).exits(0).json()["model"]["cached"], 8);
    assert_eq!(second.suite(), first.suite());
    second.edit("index.js", "f1 = () => 1", "f1 = () => 2 - 1");
    let miss = second.run(&replay).exits(3).stderr;
    ["lib.f1", "-() => 1", "+() => 2 - 1"]
        .iter()
        .for_each(|part| assert_has(miss.replace("exports.f1 = ", ""), part));
    second.write("testwright.answers.jsonl", answers + "<<<<<<< HEAD\n");
    assert_has(second.run(&replay).exits(2).stderr, "line 10");
}

#[test]
fn a_file_of_answers_may_be_missing_if_the_settings_name_it_but_not_if_a_flag_does() {
    let (project, server) = (Project::numbered(1), Server::new(Server::learner));
    project.write("testwright.toml", "answers = 'ours.jsonl'");
    assert_has(project.generate(&server, &["--answers", "typo.jsonl"]).exits(2).stderr, "typo");
    project.generate(&server, &[]).exits(0);
    project.run(&["export"]).exits(0);
    assert_has(project.read("ours.jsonl"), "lib.f0");
}

#[test]
fn clean_frees_our_parts_of_the_cache_and_nothing_else() {
    let project = Project::empty();
    project.write("packages/app/index.js", "mine");
    assert_has(project.refusal(&["clean", "--cache-dir", "."], 2), "held other files");
    project.run(&["clean", "--cache-dir", "cache"]).exits(0);
    project
        .write("cache/models/a/model.gguf", [0; 2000])
        .write("cache/compiled/b", "b")
        .write("cache/notes.txt", "mine");
    let clean = |arguments: &[&str]| {
        project.run(&[&["clean", "--cache-dir", "cache"], arguments].concat()).exits(0).stdout
    };
    let exists = |path: &str| project.root.join("cache").join(path).exists();
    assert_has(clean(&["--dry-run"]), "2.00 kB  kept");
    clean(&["compiled"]);
    assert!(exists("models") && !exists("compiled"));
    assert_has(clean(&[]), "2.00 kB  freed");
    assert!(exists("notes.txt") && !exists("models"));
}
