//! Go modules as people have them: with tests of their own, a `TestMain`, and build tags.

use std::time::Instant;

use crate::go::{module, probing};
use crate::harness::*;

fn own_test(code: &str) -> String {
    format!("package lib\n\nimport (\n\t\"os\"\n\t\"testing\"\n)\n\nvar _ = os.Args\n\n{code}\n")
}

#[test]
fn a_hand_written_file_gets_the_verdict_of_go_test() {
    let project = Project::copy("go/projects/own");
    let files = ["main_test.go", "external_test.go", "internal_test.go", "wrong_test.go"];
    let results = project.run(&[&["validate", "--json"], &files[..]].concat()).exits(1).json();
    let verdicts = items(&results["results"]).map(|one| one["verdict"].as_str().unwrap());
    assert_eq!(Vec::from_iter(verdicts), ["passed", "passed", "passed", "failed"], "{results:#}");
    assert_has(&results["results"][3]["cases"][0]["message"], "it gives -8");
    assert_has(&results["results"][3]["cases"][1]["message"], "deadlock");
}

#[test]
fn every_kind_of_hand_written_test_kills_mutants_and_one_that_fails_kills_none() {
    let project = Project::copy("go/projects/own");
    let scored = project.run(&["mutate", "--json"]).json();
    let source = project.read("shop.go");
    let lines = items(&scored["survivors"]).map(|one| one["range"][0].as_u64().unwrap() as usize);
    let mut functions = Vec::from_iter(lines.map(|line| {
        source.lines().nth(line - 1).unwrap().split([' ', '(']).nth(1).unwrap_or_default()
    }));
    functions.dedup();
    assert_eq!(functions, ["Unchecked", "Wrong"], "{scored:#}");
    assert_eq!([&scored["killed"], &scored["timeout"]], [10, 1], "{scored:#}");
}

#[test]
fn test_main_runs_before_the_probe_even_if_it_writes_and_moves() {
    let project = module(
        "var unit string\n\nfunc Show(n int) string {\n\tif n == 1 {\n\t\treturn unit\n\t}\n\treturn unit + \"s\"\n}\n",
    );
    let main = "func TestMain(m *testing.M) {
	if os.WriteFile(\"started\", nil, 0o600) != nil || os.Remove(\"started\") != nil {
		os.Exit(2)
	}
	os.CreateTemp(\"\", \"log\")
	os.Chdir(\"testdata\")
	text, _ := os.ReadFile(\"unit.txt\")
	unit = string(text)
	os.Exit(m.Run())
}";
    project.write("main_test.go", own_test(main)).write("testdata/unit.txt", "furlong");
    probing(&project, &[]);
    assert_has(project.read("lib_gen_test.go"), "\"furlongs\"");
    project.shell("go vet . && go test -shuffle=on .").exits(0);
}

#[test]
fn a_suite_stays_green_under_other_tags_and_each_set_of_tags_gets_its_own() {
    let project = Project::copy("go/projects/tags");
    probing(&project, &[]);
    let first = project.read("plans_gen_test.go");
    assert_has(&first, "//go:build !pro && !sale\n");
    assert_lacks(project.read("plain_gen_test.go"), "//go:build");
    assert_eq!(
        probing(&project, &["--build-tags", "pro"]).json()["regressions"],
        serde_json::json!([])
    );
    assert_eq!(project.read("plans_gen_test.go"), first);
    assert_has(project.read("plans_gen2_test.go"), "//go:build pro && !sale\n");
    project.shell("for tags in '' pro sale,slow; do go test -tags=$tags . || exit; done").exits(0);
}

#[test]
fn a_test_that_makes_one_of_theirs_fail_is_dropped() {
    let project = module(
        "import \"flag\"\n\nfunc Two() int { return 2 }\n\nfunc Mute() bool {\n\tif flag.Lookup(\"muted\") == nil {\n\t\tflag.Bool(\"muted\", true, \"\")\n\t}\n\treturn true\n}\n\nfunc isMuted() bool { return flag.Lookup(\"muted\") != nil }\n",
    );
    let theirs = "func TestLoud(t *testing.T) {\n\tif isMuted() {\n\t\tt.Fail()\n\t}\n}";
    project.write("a_test.go", own_test(theirs));
    let summary = probing(&project, &["--exclude", "isMuted"]).json();
    assert_has(&summary["untested"], "it fails under go test");
    assert_has(project.read("lib_gen_test.go"), "Two()");
    project.shell("go test -count=2 .").exits(0);
}

#[test]
fn a_suspected_bug_that_go_vet_refuses_is_not_written() {
    let project = module(
        "import \"fmt\"\n\nfunc Two() int { return 2 }\n\nfunc Sayf(format string, all ...any) string {\n\tif format == \"%d\" && len(all) == 0 {\n\t\treturn format[len(format)+1:]\n\t}\n\treturn fmt.Sprintf(format, all...)\n}\n",
    );
    assert_has(probing(&project, &[]).stderr, "suspected_bugs_gen_test.go is not written");
    project.shell("go vet .").exits(0);
}

#[test]
fn slow_tests_count_in_full_and_are_paid_for_once() {
    let project = module(
        "import \"time\"\n\nfunc Nap() int {\n\ttime.Sleep(12 * time.Second)\n\treturn 1\n}\n",
    );
    project.write("own_test.go", own_test("func TestNap(t *testing.T) { Nap() }"));
    let run = || {
        let began = Instant::now();
        let ran = project.run(&["generate", "--model", "none", "--time-limit", "4s", "--json"]);
        assert_eq!(ran.exits(0).json()["existingTests"]["before"]["statements"], 100.0);
        began.elapsed().as_secs()
    };
    run();
    assert!(run() < 12);
}

#[test]
fn with_no_path_the_packages_below_count_and_a_broken_one_is_named() {
    let project = module("func One() int { return 1 }\n");
    project.write("inner/inner.go", "package inner\n\nfunc Two() int { return 2 }\n");
    project.write("broken/broken.go", "package broken\n\nvar X = lost\n");
    project.write(
        "libtest/help.go",
        "package libtest\n\nimport \"testing\"\n\nfunc Help(t *testing.T) {}\n",
    );
    project.write("package.json", r#"{"devDependencies": {"prettier": "3"}}"#);
    let ran = project.run(&["explore"]).exits(0);
    assert_eq!(ran.stdout.lines().count(), 2, "{}", ran.stdout);
    assert_has(&ran.stdout, "inner.Two");
    assert_has(&ran.stderr, "undefined: lost");
    std::fs::remove_file(project.root.join("package.json")).unwrap();
    assert_lacks(project.run(&["explore", "."]).exits(0).stdout, "inner.Two");
}
