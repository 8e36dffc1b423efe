//! Go modules, under the real `go`.

use serde_json::Value;

use crate::harness::*;

const GRADE: &str = "func Grade(points int) string {
	if points >= 731 {
		return \"pass\"
	}
	return \"fail\"
}
";

/// A module whose one package, `lib`, has this after its package clause.
pub fn module(code: &str) -> Project {
    let project = Project::empty();
    project.write("go.mod", "module example.com/lib\n\ngo 1.21\n");
    project.write("lib.go", format!("package lib\n\n{code}"));
    project
}

pub fn probing(project: &Project, arguments: &[&str]) -> Ran {
    let given = ["generate", "--model", "none", "--max-executions", "12000", "--json", "-v"];
    let mut command = project.command(&[&given, arguments].concat());
    Ran::of(command.env_remove("TESTWRIGHT_NO_PROBE")).exits(0)
}

#[track_caller]
pub fn assert_clean(project: &Project) {
    assert_eq!(project.shell("gofmt -l .").exits(0).stdout, "");
    project.shell("go vet ./... && go test -count=5 -shuffle=on ./...").exits(0);
}

fn answering(code: &'static str) -> Server {
    Server::new(move |_| Reply::Text(format!("```go\n{code}\n```")))
}

#[test]
fn every_kind_of_value_is_made_and_printed() {
    let project = Project::copy("go");
    let summary = probing(&project, &["values"]).json();
    assert_eq!(summary["coverage"]["statements"], 100.0, "{summary:#}");
    assert_eq!(summary["probe"]["tried"], summary["probe"]["passed"]);
    let suite = project.read("values/values_gen_test.go");
    for part in [
        "-128",
        "math.MaxUint64",
        "math.NaN()",
        "math.Inf(",
        "math.Abs(",
        "complex(",
        "[]byte(",
        "Red",
        "&Point{",
        "[2]int{",
        "map[string]int{",
        "make(chan int",
        "calls = append(calls",
        "Square{",
        "uint16(",
        "errors.Is(err, context.Canceled)",
        "&bytes.Buffer{}",
        "time.Date(",
        "time.Hour",
        "Larger[int](",
        "NewStack()",
        ".Push(",
        "Test_halve",
        "tests := []struct",
    ] {
        assert_has(&suite, part);
    }
    assert_clean(&project);
    assert_has(project.shell("go test -cover ./values").stdout, "coverage: 100.0%");
    assert!(!project.root.join("outcomes/outcomes_gen_test.go").exists());
}

#[test]
fn every_outcome_is_told_apart() {
    let project = Project::copy("go");
    let summary = probing(&project, &["outcomes/outcomes.go", "--call-limit", "2s"]).json();
    let suite = project.read("outcomes/outcomes_gen_test.go");
    for part in [
        "ErrEmpty",
        "letters are too many",
        "recover()",
        "it is negative",
        "Unit = old",
        "TestQuit",
        "TestDepth",
        "TestHoard",
    ] {
        assert_has(&suite, part);
    }
    let finding = |name: &str| {
        let found = items(&summary["findings"])
            .find(|one| one["function"] == format!("example.com/zoo/outcomes.{name}"));
        found.map_or(Value::Null, |one| one["message"].clone())
    };
    assert_has(finding("First"), "index out of range");
    assert_has(finding("Steps"), "does not return");
    assert_has(finding("Depth"), "stack overflow");
    assert_has(finding("Hoard"), "memory");
    assert_eq!(finding("Quit"), Value::Null);
    assert_has(&summary["untested"], "cannot make a value of type unsafe.Pointer");
    assert_has(
        project.read("outcomes/suspected_bugs_gen_test.go"),
        "t.Skip(\"suspected bug: it panics",
    );
    assert_has(
        project.shell("go test -v -count=3 -shuffle=on ./outcomes").exits(0).stdout,
        "--- SKIP",
    );
}

/// Each function sorts its argument into one of many arms, so that many values become tests. It
/// gives back the value, for the guest to print, and a digest that shows whether the host did.
#[test]
fn printed_values_compile_and_equal_the_originals() {
    let kinds = [
        "int8",
        "uint64",
        "int",
        "uintptr",
        "rune",
        "byte",
        "float32",
        "float64",
        "complex64",
        "string",
        "Name",
        "[]byte",
        "[3]byte",
        "[2]float64",
        "[][]string",
        "map[Name][]int16",
        "*int",
        "**string",
        "[]*Pair",
        "Pair",
        "any",
        "[]any",
        "time.Duration",
    ];
    let arms = String::from_iter((0..10).map(|arm| format!("case {arm}:\nreturn v, sum\n")));
    let functions = kinds.iter().enumerate().map(|(number, kind)| {
        format!("func Echo{number}(v {kind}) ({kind}, uint32) {{\nswitch sum := digest(v); sum % 11 {{\n{arms}default:\nreturn v, sum\n}}\n}}\n")
    });
    let shared = std::fs::read_to_string(fixture("go-digest.txt")).unwrap();
    for seed in ["1", "2"] {
        let project = module(&(shared.clone() + &String::from_iter(functions.clone())));
        let ran = probing(&project, &["--seed", seed, "--function", "Echo*"]);
        assert_lacks(&ran.stderr, "dropped");
        assert!(ran.json()["tests"]["kept"].as_u64().unwrap() > 220, "{}", ran.stdout);
        project.shell("go vet . && go test .").exits(0);
    }
}

#[test]
fn the_hunt_finds_a_boundary_and_a_second_run_changes_nothing() {
    let project = module(GRADE);
    project.write(
        "own_test.go",
        "package lib\n\nimport \"testing\"\n\nfunc TestGrade(t *testing.T) {}\n",
    );
    let whole = |arguments: &[&str]| {
        let mut command = project.command(
            &[&["generate", "--model", "none", "--max-executions", "4000", "--json"], arguments]
                .concat(),
        );
        Ran::of(command.env_remove("TESTWRIGHT_NO_PROBE").env_remove("TESTWRIGHT_NO_MUTATION"))
            .exits(0)
            .json()
    };
    let before = project.files();
    assert_eq!(whole(&["./..."])["mutation"]["score"], 100.0);
    let suite = project.read("lib_gen_test.go");
    let added = project
        .files()
        .into_keys()
        .filter(|path| !before.contains_key(path) && !path.starts_with(".testwright"));
    assert_eq!(Vec::from_iter(added), [std::path::Path::new("lib_gen_test.go")]);
    assert_clean(&project);
    assert_eq!(whole(&["--jobs", "1"])["tests"]["new"], 0);
    assert_eq!(project.read("lib_gen_test.go"), suite);
    assert_eq!(project.run(&["mutate", "--json"]).exits(0).json()["score"], 100.0);
    project.edit("lib.go", ">= 731", "> 731");
    project.shell("go test .").exits(1);
}

#[test]
fn doctor_finds_the_module_from_a_package_inside_it() {
    let project = module(GRADE);
    project.write("inner/inner.go", "package inner\n\nfunc One() int { return 1 }\n");
    let mut doctor = project.command(&["doctor", "--model", "none"]);
    assert_has(
        Ran::of(doctor.current_dir(project.root.join("inner"))).exits(0).stdout,
        "1 function",
    );
}

#[test]
fn a_models_test_is_repaired_retried_and_pinned() {
    let server = Server::new(|asked| {
        let call = if asked.prompt().contains("undefined: Rate") { "Grade" } else { "Rate" };
        Reply::Text(format!(
            "```go\npackage main\nimport \"os\"\nfunc TestIt(t *testing.T) {{\nspare := 1\n\
             if got := strings.ToUpper({call}(900)); got != \"GOOD\" {{\nt.Errorf(\"got %s\", got)\n}}\n}}\n```"
        ))
    });
    let project = module(GRADE);
    let mut command = project.generation(&server, &["--json"]);
    let summary = Ran::of(command.env_remove("TESTWRIGHT_NO_PIN")).exits(0).json();
    assert_has(server.asked()[0].prompt(), "package lib\n\nimport \"testing\"\n```");
    assert_has(&summary["disagreements"], "GOOD");
    assert_has(project.read("lib_gen_test.go"), "got != \"PASS\"");
    assert_clean(&project);
}

#[test]
fn a_models_comments_stay_and_its_claim_of_a_bug_is_reported_beside_its_passing_tests() {
    let project = module(
        "// Half rounds up.\nfunc Half(n *int) int {\n\tif *n == 0 {\n\t\treturn 0\n\t}\n\treturn *n / 2\n}\n",
    );
    project.write("two.go", "package lib\n\nfunc Twice(n *int) int { return 2 * *n }\n");
    // Each file of tests, and that of the suspected bugs, gets this helper.
    let server = Server::new(|asked| {
        let tests = match asked.prompt().contains("2 * *n") {
            true => "func TestTwice(t *testing.T) { if Twice(to(3)) != 6 { t.Fail() } }",
            false => {
                "// An even number needs no rounding.\n\
         func TestHalfHalvesAnEvenNumber(t *testing.T) { if Half(to(8)) != 4 { t.Fail() } }\n\
         // Bug: it rounds down.\n\
         func TestHalfRoundsUp(t *testing.T) { if got := Half(to(7)); got != 4 { t.Errorf(\"got %d\", got) } }"
            }
        };
        Reply::Text(format!("```go\nfunc to(n int) *int {{ return &n }}\n{tests}\n```"))
    });
    let summary = project.generate_fully(&server, &[]).exits(0).json();
    assert_has(&summary["findings"][0]["evidence"], "it rounds down");
    assert_has(project.read("suspected_bugs_gen_test.go"), "t.Run(\"rounds up\"");
    assert_has(
        project.read("lib_gen_test.go"),
        "// An even number needs no rounding.\n\tt.Run(\"halves an even number\"",
    );
    assert_has(project.read("two_gen_test.go"), "(3)) != 6");
    assert!(server.asked().iter().all(|one| !one.prompt().contains("was rejected")));
    assert_clean(&project);
}

#[test]
fn what_the_packages_own_tests_reach_gets_no_test() {
    let project = module(&format!("{GRADE}\nfunc Two() int {{ return 2 }}\n"));
    let own = "func TestTwo(t *testing.T) {\n\tif Two() != 2 {\n\t\tt.Fail()\n\t}\n}\n";
    project.write("own_test.go", format!("package lib\n\nimport \"testing\"\n\n{own}"));
    let summary = probing(&project, &["--min-coverage", "100"]).json();
    assert_eq!(summary["existingTests"]["after"]["statements"], 100.0, "{summary:#}");
    assert_lacks(project.read("lib_gen_test.go"), "Two()");
}

#[test]
fn each_verdict_is_given() {
    let project = module(&format!("{GRADE}\nfunc Spin() {{\nfor {{\n}}\n}}\n"));
    let secret = project.top.path().join("secret");
    std::fs::write(&secret, "hush").unwrap();
    let prying = format!(
        "if _, err := os.ReadFile({secret:?}); err != nil || Grade(1) == \"\" {{ t.Fatal(err) }}"
    );
    let cases = [
        ("if Grade(1) != \"fail\" { t.Fail() }", "passed"),
        ("if Grade(1) != \"pass\" { t.Fail() }", "failed"),
        ("Grade(\"1\")", "failed"),
        ("os.Exit(0)", "failed"),
        (&prying, "failed"),
        ("Grade(1)", "trivial"),
        ("a := Grade(1); b := Grade(1); if a != b { t.Fail() }", "trivial"),
        ("t.Skip()", "pending"),
        ("Spin(); t.Fail()", "timeout"),
        ("if runs++; runs > 1 || Grade(1) == \"\" { t.Fail() }", "flaky"),
    ];
    let files = Vec::from_iter(cases.iter().enumerate().map(|(number, (body, _))| {
        let file = project.top.path().join(format!("t{number}_test.go"));
        let text = format!("package lib\nimport (\"os\"; \"testing\")\nvar runs = len(os.Args) * 0\nfunc TestIt(t *testing.T) {{\n{body}\n}}\n");
        std::fs::write(&file, text).unwrap();
        file
    }));
    let results = Ran::of(project.command(&["validate", "--json"]).args(files)).exits(1).json();
    let verdicts = items(&results["results"]).map(|one| one["verdict"].as_str().unwrap());
    assert_eq!(Vec::from_iter(verdicts), cases.map(|(_, verdict)| verdict), "{results:#}");
}

#[test]
fn a_file_as_people_save_it_and_a_build_tag_work() {
    let project = module("");
    project.write(
        "grade.go",
        format!("\u{feff}//go:build extra\n\npackage lib\n\n{GRADE}").replace('\n', "\r\n"),
    );
    assert_eq!(project.run(&["explore", "--json"]).json()["functions"], serde_json::json!([]));
    project.write("testwright.toml", "build-tags = ['extra']");
    let summary =
        project.generate(&answering("if Grade(1) != \"fail\" {\nt.Fail()\n}"), &[]).exits(0).json();
    assert_eq!(summary["command"], "go test -tags extra ./...");
    assert_has(
        project.shell("go test -v -tags extra . && go test .").exits(0).stdout,
        "--- PASS: TestGrade",
    );
}

#[test]
fn what_cannot_be_built_gets_gos_own_message_and_a_hint() {
    let generate = ["generate", "--model", "none"];
    let refusal = |code| module(code).run(&generate).exits(2).stderr;
    ["undefined: lost", "hint: mend it"]
        .iter()
        .for_each(|part| assert_has(refusal("var X = lost"), part));
    let missing = refusal("import _ \"example.org/gone\"");
    ["example.org/gone", "go mod tidy"].iter().for_each(|part| assert_has(&missing, part));
    assert_has(
        module(GRADE).refusal(&[&generate[..], &["--go", "no-such-go"]].concat(), 3),
        "hint: install Go",
    );
    let loose = Project::empty();
    assert_has(loose.write("lib.go", "package lib").refusal(&generate, 2), "go mod init");
}

#[test]
#[ignore = "needs testify"]
fn a_module_that_uses_testify_gets_tests_that_do() {
    let project = Project::copy("go");
    project.shell(&format!("sh '{}'", fixture("../vendor-testify").display())).exits(0);
    let summary = probing(&project, &["./..."]).json();
    assert_eq!(summary["probe"]["tried"], summary["probe"]["passed"]);
    ["assert.Equal(t, ", "require.NoError(t, ", "assert.InEpsilon(t, "]
        .iter()
        .for_each(|part| assert_has(project.read("values/values_gen_test.go"), part));
    project.shell("go test ./...").exits(0);
}
