//! The newest Node, runners, TypeScript and Go. `tests/run --full` installs them.

use serde_json::json;

use crate::go::{assert_clean, module, probing};
use crate::harness::*;

fn project(script: &str) -> Project {
    let project = Project::empty().with_programs(&fixture("newest/node_modules/.bin"));
    std::os::unix::fs::symlink(fixture("newest/node_modules"), project.root.join("node_modules"))
        .unwrap();
    let manifest = json!({ "name": "lib", "main": "index.js", "scripts": { "test": script } });
    project.write("package.json", manifest.to_string()).write(".gitignore", "node_modules\n");
    project
}

fn in_full(project: &Project, arguments: &[&str]) -> Ran {
    let mut command = project.command(arguments);
    command.arg("--json");
    Ran::of(command.env_remove("TESTWRIGHT_NO_PROBE").env_remove("TESTWRIGHT_NO_MUTATION"))
}

/// Generates, has the project's own commands pass, and reviews a change that the suite must catch.
fn check(project: &Project, source: &str) {
    let ran = in_full(project, &["generate", "--max-executions=1000"]).exits(0);
    let summary = ran.json();
    assert_lacks(&ran.stderr, "warning");
    assert_eq!((&summary["unchecked"], &summary["failingBefore"]), (&json!([]), &json!([])));
    assert_eq!(summary["coverage"]["branches"], 100.0, "{summary}");
    assert!(summary["mutation"]["score"].as_f64() > Some(80.0), "{summary}");
    project.shell("npm test").exits(0);
    project.commit().edit(source, "'fail'", "'retry'");
    assert_ne!(project.shell("npm test").code, 0);
    let review = in_full(project, &["review", "--since", "HEAD"]).json();
    assert_has(&review["differences"], "retry");
}

#[test]
#[ignore = "needs the newest tools"]
fn javascript_under_mocha_and_jest() {
    for script in ["mocha --recursive", "jest"] {
        let project = project(script);
        project.write("index.js", "exports.grade = (points) => (points > 73 ? 'pass' : 'fail');\n");
        check(&project, "index.js");
    }
}

#[test]
#[ignore = "needs the newest tools"]
fn typescript_under_vitest_tsx_and_node_itself() {
    for runner in ["vitest run", "tsx --test", "node --test"] {
        let project = project(&format!("tsc && {runner}"));
        project.edit("package.json", r#""index.js""#, r#""index.ts", "type": "module""#);
        let options = json!({
            "strict": true, "noEmit": true, "skipLibCheck": true, "module": "nodenext",
            "allowImportingTsExtensions": true, "types": ["node"],
        });
        project.write("tsconfig.json", json!({ "compilerOptions": options }).to_string()).write(
            "index.ts",
            "export const grade = (points: number) => (points > 73 ? 'pass' : 'fail');\n",
        );
        check(&project, "index.ts");
    }
}

#[test]
#[ignore = "needs the newest tools"]
fn no_test_pins_what_temporal_says_of_the_present() {
    let project = project("mocha --recursive");
    project.write(
        "index.js",
        "exports.year = () => Temporal.Now.plainDateISO('UTC').year;
        exports.day = () => Math.floor(Temporal.Now.instant().epochMilliseconds / 864e5);
        exports.zone = () => Temporal.Now.timeZoneId();
        exports.leap = () => Temporal.PlainDate.from('2024-02-01').daysInMonth;",
    );
    in_full(&project, &["generate", "--max-executions=1000"]).exits(0);
    let suite = project.suite();
    assert_has(&suite, "leap(), 29");
    for call in ["(lib.year(), ", "(lib.day(), ", "(lib.zone(), "] {
        assert_lacks(&suite, call);
    }
}

#[test]
#[ignore = "needs the newest tools"]
fn a_generic_method_of_go_gets_types_and_tests() {
    let project = module(
        "type Shelf struct{ Limit int }

func (s Shelf) Fit[T any](items []T) []T {
	if s.Limit > 0 && len(items) > s.Limit {
		return items[:s.Limit]
	}
	return items
}

type Box[V comparable] struct{ Value V }

func (b *Box[V]) Or[W comparable](first, second W) W {
	var zero V
	if b.Value == zero {
		return second
	}
	return first
}
",
    )
    .with_programs(&fixture("../../target/tools/newest-go/go/bin"));
    project.edit("go.mod", "go 1.21", "go 1.27");
    let ran = probing(&project, &[]);
    assert_eq!(ran.json()["coverage"]["statements"], 100.0, "{}", ran.stderr);
    assert_clean(&project);
}
