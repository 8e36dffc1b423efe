//! What other systems do to the sandbox, brought about on this one.

#![cfg(target_os = "linux")]

use std::os::unix::process::CommandExt;
use std::process::Command;

use crate::harness::*;

/// Gives the command a seccomp listener from the start, as WSL 2 does with mirrored networking.
#[allow(unsafe_code)]
fn under_a_listener(command: &mut Command) -> Ran {
    // SAFETY: the child makes only system calls, and the program outlives the one that reads it.
    unsafe {
        command.pre_exec(|| {
            let (code, k) = (libc::BPF_RET as u16, libc::SECCOMP_RET_ALLOW);
            let mut allow = libc::sock_filter { code, jt: 0, jf: 0, k };
            let program = libc::sock_fprog { len: 1, filter: &mut allow };
            libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
            let (mode, flags) =
                (libc::SECCOMP_SET_MODE_FILTER, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER);
            // It counts only while it is open, and a copy stays open past `exec`.
            match libc::dup(libc::syscall(libc::SYS_seccomp, mode, flags, &program) as i32) {
                -1 => Err(std::io::Error::last_os_error()),
                _ => Ok(()),
            }
        });
    }
    Ran::of(command)
}

#[test]
fn where_the_seccomp_listener_is_taken_guests_are_traced() {
    for mode in ["--sandbox=namespaces", "--sandbox=landlock"] {
        let project = Project::with_source(
            "const fs = require('fs');
            const names = fs.readFileSync(`${__dirname}/.env`, 'utf8').match(/^\\w+/gm);
            if (names[0] !== 'REGION') throw new Error('no stand-in');
            exports.twice = (n) => n * 2;
            exports.save = (n) => { try { fs.writeFileSync(`${__dirname}/out`, `${n}`); } catch {} return 1; };",
        );
        project.write(".env", "REGION=canary\n");
        let mut command = project.command(&["generate", "--max-executions=500", "--json", mode]);
        under_a_listener(command.env_remove("TESTWRIGHT_NO_PROBE")).exits(0);
        assert_has(project.suite(), "twice(");
        assert_lacks(project.suite(), "save(");
        assert!(!project.root.join("out").exists());
    }
}

#[test]
#[ignore = "slow: runs other tests again"]
fn a_traced_guest_is_confined_as_any_other() {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--test-threads=1", "confinement::", "privacy::ignored_data"]);
    assert_lacks(under_a_listener(&mut command).exits(0).stdout, " 0 passed");
}

/// The host reads the package as root of a user namespace, and a guest gives that right up.
#[test]
fn a_package_that_only_the_host_can_read_fails_the_check_of_the_sandbox() {
    let project = Project::with_source("exports.one = () => 1;");
    let as_root = |words: &str| {
        let (binary, cache) = (env!("CARGO_BIN_EXE_testwright"), cache());
        project.shell(&format!("unshare -r '{binary}' {words} --cache-dir '{}'", cache.display()))
    };
    as_root("doctor .").exits(0);
    project.shell("chmod 000 package.json").exits(0);
    let ran = as_root("generate").exits(3);
    assert_has(&ran.stderr, "the sandbox cannot read this package");
    assert_has(&ran.stderr, "Docker Desktop");
    assert_has(as_root("doctor .").exits(3).stdout, "the sandbox cannot read this package");
}
