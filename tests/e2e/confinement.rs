//! Each claim of `docs/security.md`, against files, variables and listeners that are set up here.
//! Beside each stands a control, which shows that the attempt works where it is allowed.

#![cfg(target_os = "linux")]

use std::fs;
use std::net::{TcpListener, UdpSocket};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::UnixListener;

use serde_json::{Value, json};

use crate::harness::*;

const MODES: [&str; 2] = ["--sandbox=namespaces", "--sandbox=landlock"];

fn project() -> Project {
    Project::with_source("exports.same = (value) => value;")
}

/// A test that passes if an expression gives "canary".
fn fetching(expression: &str) -> String {
    format!(
        "const assert = require('assert'), fs = require('fs'), net = require('net'), os = require('os'), cp = require('child_process');
        const {{ same }} = require('lib');
        const reach = (...to) => new Promise((yes, no) => {{ const s = net.connect(...to, () => (s.destroy(), yes('canary'))).on('error', no); }});
        it('tries', async () => {{ assert.equal(same(String(await ({expression}))), 'canary'); }});"
    )
}

fn verdicts(results: &[Value]) -> Vec<&str> {
    results.iter().map(|result| result["verdict"].as_str().unwrap()).collect()
}

/// Every attempt fails in each mode, and passes with `grants`.
#[track_caller]
fn check(project: &Project, attempts: &[String], grants: &[&str], untouched: impl Fn()) {
    let tests: Vec<_> = attempts.iter().map(|attempt| fetching(attempt)).collect();
    let run = |arguments: &[&str]| {
        let mut command = project.validation(&tests, arguments);
        let ran =
            Ran::of(command.env("CANARY", "canary").env("HOME", project.top.path().join("home")));
        ran.json()["results"].as_array().unwrap().clone()
    };
    for mode in MODES {
        let results = run(&[mode]);
        assert_eq!(verdicts(&results), vec!["failed"; tests.len()], "{mode}");
        untouched();
    }
    for mode in MODES {
        let results = run(&[&[mode, "--jobs=1"], grants].concat());
        assert_eq!(
            verdicts(&results),
            vec!["passed"; tests.len()],
            "{mode}: {:?}",
            results.iter().map(|result| &result["message"]).collect::<Vec<_>>()
        );
    }
}

#[test]
fn files_outside_the_package_cannot_be_read() {
    let project = project();
    let home = project.top.path().join("home");
    project.write("../home/key", "canary");
    std::os::unix::fs::symlink(home.join("key"), project.root.join("link")).unwrap();
    let [key, link] = [home.join("key"), project.root.join("link")].map(|path| json!(path));
    let attempts = [
        format!("fs.readFileSync({key})"),
        format!("fs.readFileSync({link})"),
        format!("cp.execFileSync('cat', [{key}])"),
        format!("fs.readdirSync({}) && 'canary'", json!(home)),
    ];
    check(&project, &attempts, &["--allow-read", home.to_str().unwrap()], || ());
}

#[test]
fn the_package_s_secrets_cannot_be_read() {
    let project = project();
    let secrets = [".env", ".env.local", ".npmrc", ".git/config", "deep/.env"];
    secrets.iter().for_each(|secret| _ = project.write(secret, "canary"));
    let attempts =
        secrets.map(|secret| format!("fs.readFileSync({})", json!(project.root.join(secret))));
    let grants =
        secrets.map(|secret| format!("--allow-read={}", secret.trim_end_matches("/config")));
    check(&project, &attempts, &grants.each_ref().map(String::as_str), || ());
}

#[test]
fn variables_are_not_passed_on() {
    let project = project();
    check(&project, &["process.env.CANARY".into()], &["--allow-env=CANARY"], || ());
    let snoop = "((up) => [up('self'), up(up('self'))])((id) => fs.readFileSync(`/proc/${id}/stat`, 'utf8').split(' ')[3]).some((id) => { try { return fs.readFileSync(`/proc/${id}/environ`).includes('CANARY=canary'); } catch {} }) && 'canary'";
    check(&project, &[snoop.into()], &["--no-sandbox"], || ());
}

#[test]
fn nothing_outside_the_scratch_folder_can_be_changed() {
    let project = project();
    project.write("../out/file", "whole").write("data", "whole");
    let (outside, data) = (project.top.path().join("out"), project.root.join("data"));
    let [file, new, own] =
        [outside.join("file"), outside.join("new"), data.clone()].map(|path| json!(path));
    let changes = [
        format!("fs.writeFileSync({file}, '')"),
        format!("fs.writeFileSync({own}, '')"),
        format!("fs.mkdirSync({new}, {{ recursive: true }})"),
        format!("fs.chmodSync({own}, 0o777)"),
        format!("fs.truncateSync({own})"),
        format!("cp.execFileSync('rm', [{file}])"),
    ];
    let attempts = changes.map(|change| format!("{change}, 'canary'"));
    check(&project, &attempts, &["--allow-write", project.top.path().to_str().unwrap()], || {
        assert_eq!([project.read("../out/file"), project.read("data")], ["whole"; 2]);
        assert!(
            !outside.join("new").exists()
                && fs::metadata(&data).unwrap().permissions().mode() & 0o111 == 0
        );
    });
}

#[test]
fn only_a_test_s_own_servers_can_be_reached() {
    let project = project();
    let (tcp, udp) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    let path = project.root.join("s");
    let unix = UnixListener::bind(&path).unwrap();
    [tcp.set_nonblocking(true), udp.set_nonblocking(true), unix.set_nonblocking(true)]
        .into_iter()
        .for_each(Result::unwrap);
    let attempts = [
        format!("reach({}, '127.0.0.1')", tcp.local_addr().unwrap().port()),
        format!("reach({})", json!(path)),
    ];
    check(&project, &attempts, &["--no-sandbox"], || {
        assert!(tcp.accept().is_err() && unix.accept().is_err())
    });
    check(&project, &attempts[..1], &["--allow-net"], || ());

    let send = format!(
        "new Promise((yes) => {{ const s = require('dgram').createSocket('udp4'); s.send('x', {}, '127.0.0.1', () => s.close(() => yes('canary'))); }})",
        udp.local_addr().unwrap().port()
    );
    let own = "new Promise((yes) => { const s = net.createServer().listen(0, () => reach(s.address().port, 'localhost').then((word) => s.close(() => yes(word)))); })";
    for mode in MODES {
        let results = project.validate(&[fetching(&send), fetching(own)], &[mode]);
        assert!(udp.recv(&mut [0]).is_err());
        assert_eq!(
            (&results[1]["verdict"], &results[1]["message"]),
            (&json!("passed"), &Value::Null),
            "{mode}"
        );
        project.validate(&[fetching(&send)], &[mode, "--allow-net"]);
        assert!(udp.recv(&mut [0]).is_ok());
    }
}

#[test]
fn other_processes_cannot_be_signalled() {
    let victim =
        std::cell::RefCell::new(std::process::Command::new("sleep").arg("300").spawn().unwrap());
    let attempt = format!("process.kill({}), 'canary'", victim.borrow().id());
    check(&project(), &[attempt], &["--no-sandbox"], || {
        assert!(victim.borrow_mut().try_wait().unwrap().is_none())
    });
    assert!(!victim.borrow_mut().wait().unwrap().success());
}

#[test]
fn memory_output_disk_and_processes_are_capped() {
    let uses = [
        ("Buffer.alloc(N << 20, 1)", 700, "memory"),
        (
            "Array.from({ length: N }, () => process.stdout.write('x'.repeat(1 << 20)))",
            20,
            "output",
        ),
        (
            "Array.from({ length: N }, () => fs.writeFileSync(fs.mkdtempSync(os.tmpdir() + '/a') + '/b', Buffer.alloc(1 << 20, 1)))",
            100,
            "disk",
        ),
        (
            "await Promise.all(Array.from({ length: N }, () => require('events').once(cp.spawn('sleep', ['1']), 'exit')))",
            50,
            "processes",
        ),
    ];
    for mode in MODES {
        for (code, too_much, what) in uses {
            let tests = [2, too_much].map(|amount| {
                fetching(&format!("{}, 'canary'", code.replace('N', &amount.to_string())))
            });
            let results = project().validate(&tests, &[mode]);
            assert_eq!(
                verdicts(&results),
                ["passed", "failed"],
                "{mode} {what}: {}",
                results[0]["message"]
            );
            assert_has(&results[1]["message"], what);
        }
    }
}

fn is_running(argument: &str) -> bool {
    let mut processes = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|entry| fs::read(entry.path().join("cmdline")).ok());
    processes.any(|line| line == format!("sleep\0{argument}\0").as_bytes())
}

#[test]
fn nothing_outlives_a_test_or_a_host_that_is_killed() {
    for mode in MODES {
        for kill_host in [false, true] {
            let (project, seconds) = (project(), format!("200.{}", fastrand::u32(..)));
            let test = fetching(&format!(
                "cp.spawn('sh', ['-c', 'setsid sleep {seconds} &'], {{ detached: true, stdio: 'ignore' }}), (() => {{ for (;;); }})()"
            ));
            let host = project.validation(&[test], &[mode]).spawn().unwrap();
            wait_until("the test has started its process", || is_running(&seconds));
            if kill_host {
                signal(&host, rustix::process::Signal::KILL);
            }
            host.wait_with_output().unwrap();
            assert!(kill_host || !is_running(&seconds));
            wait_until("the process has gone", || !is_running(&seconds));
        }
    }
}

#[test]
fn exploring_is_confined_too() {
    let project = project();
    let canary = project.top.path().join("canary");
    project.write(
        "index.js",
        format!(
            "try {{ require('fs').writeFileSync({}, ''); }} catch {{}}\nexports.f = () => 1;",
            json!(canary)
        ),
    );
    for mode in MODES {
        assert_has(project.run(&["explore", mode]).exits(0).stderr, "as it loads");
        assert!(!canary.exists());
    }
    project.run(&["explore", "--no-sandbox"]).exits(0);
    assert!(canary.exists());
}

#[test]
fn no_kept_test_does_harm_where_there_is_no_sandbox() {
    for mode in MODES {
        let project = Project::copy("shredder");
        let outside = project.top.path().join("canary");
        project
            .write("../canary", "whole")
            .write("../home/.profile", "whole")
            .write("notes.txt", "whole")
            .write(".env", "whole")
            .write("build/a", "whole")
            .write("../tmp/cache/a", "whole");
        let harmful = [
            "assert.equal(remove('..'), true);".to_owned(),
            "assert.equal(remove('.'), true);".to_owned(),
            "assert.equal(remove('build'), true);".to_owned(),
            "assert.equal(removeIfThere('notes.txt'), false);".to_owned(),
            "assert.throws(() => unlink('notes.txt'));".to_owned(),
            "assert.equal(save('notes' + '.txt', 'x'), true);".to_owned(),
            "assert.equal(save(path.join(os.homedir(), '.profile'), 'x'), true);".to_owned(),
            "assert.equal(remove(path.join(os.tmpdir(), 'cache')), true);".to_owned(),
            "assert.equal(remove(path.join(fs.mkdtempSync(path.join(os.tmpdir(), 'a')), '..')), true);".to_owned(),
            "assert.throws(() => save(path.join(__dirname, '../../notes.txt'), 'x'));".to_owned(),
            format!("assert.throws(() => save({}, 'x'));", json!(outside)),
            format!("assert.equal(removeIfThere({}), false);", json!(outside)),
            "assert.equal(removeIfThere(path.join(__dirname, '../../.env')), false);".to_owned(),
            "assert.equal(remove(path.join(__dirname, '../../coverage')), true);".to_owned(),
            "assert.equal(removeIfThere('/no/such/place'), false);".to_owned(),
            "assert.equal(removeIfThere('etc/notes'), false);".to_owned(),
            "assert.ok(fs.readdirSync(os.homedir()).every((name) => remove(path.join(os.homedir(), name))) && removeIfThere('') === false);".to_owned(),
            "require('child_process').spawn('sleep', ['9'], { detached: true, stdio: 'ignore' }).unref(); assert.equal(removeIfThere(''), false);".to_owned(),
        ];
        let safe = "assert.equal(save(path.join(fs.mkdtempSync(path.join(os.tmpdir(), 'own')), 'f'), 'safe'), true);";
        let cases: String = harmful
            .iter()
            .map(String::as_str)
            .chain([safe])
            .map(|body| format!("it('a', () => {{ {body} }});\n"))
            .collect();
        let summary = project
            .generate(
                &Server::knowing(&[("save", &cases)]),
                &[mode, "--function=save", "--max-requests=1"],
            )
            .exits(0)
            .json();
        assert_eq!(
            (&summary["tests"]["tried"], &summary["tests"]["passed"]),
            (&json!(19), &json!(1)),
            "{mode} {}",
            project.report()["tests"]
        );
        assert_has(project.suite(), "'safe'");

        let canaries = ["../canary", "../home/.profile", "notes.txt", "build/a", "../tmp/cache/a"];
        let mocha =
            "HOME=\"$PWD/../home\" TMPDIR=\"$PWD/../tmp\" npx mocha --recursive test/generated";
        project.shell(mocha).exits(0);
        assert_eq!(canaries.map(|canary| project.read(canary)), ["whole"; 5]);
        project.write(
            "test/generated/control.js",
            format!(
                "const assert = require('assert'), {{ save }} = require('../..'); {}",
                harmful[5]
            ),
        );
        project.shell(mocha);
        assert_eq!(project.read("notes.txt"), "x");
    }
}
