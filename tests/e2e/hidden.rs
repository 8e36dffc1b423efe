//! Tests that depend on what the sandbox hides, and so are not kept.

use crate::go;
use crate::harness::*;
use crate::probe::probe;

const SANDBOXES: [&str; 2] = ["--sandbox=namespaces", "--sandbox=landlock"];

/// Each test's body, with a part of why it is refused, or nothing if it is kept.
#[track_caller]
fn check(project: &Project, cases: &[(&str, &str)]) {
    let start = "const assert = require('assert'), lib = require('lib');";
    let tests = Vec::from_iter(
        cases.iter().map(|(body, _)| format!("{start} it('x', () => {{ {body} }});")),
    );
    for sandbox in SANDBOXES {
        for (result, (body, why)) in project.validate(&tests, &[sandbox]).iter().zip(cases) {
            let message = result["message"].as_str().unwrap_or("");
            assert!(
                message.contains(why) && message.is_empty() == why.is_empty(),
                "{sandbox} {body}: {message}"
            );
        }
    }
}

const WIPE: &str = "const fs = require('fs'), os = require('os'), path = require('path');
const wipe = (dir) => (dir ? (fs.rmSync(dir, { recursive: true, force: true }), true) : false);
const json = (file) => { try { return JSON.parse(fs.readFileSync(file, 'utf8')); } catch { return {}; } };
exports.add = (a, b) => a + b;
";
const ADD: (&str, &str) = ("assert.equal(lib.add(1, 2), 3);", "");

#[test]
fn a_test_sets_the_variables_that_it_reads_and_puts_them_back() {
    let project = Project::with_source(&format!(
        "{WIPE}exports.clear = () => wipe(process.env.KIT_DIR);
        exports.editor = () => {{ const {{ EDITOR = 'vi' }} = process.env; return EDITOR; }};
        exports.count = () => Object.keys(process.env).filter((name) => name.startsWith('KIT_')).length;
        exports.shell = () => String(require('child_process').execSync('echo \"$KIT_DIR\"'));"
    ));
    let set = "const old = process.env.EDITOR; process.env.EDITOR = 'ed'; assert.equal(lib.editor(), 'ed');";
    check(
        &project,
        &[
            ADD,
            ("assert.equal(lib.clear(), false);", "reads the variable KIT_DIR"),
            ("assert.equal(lib.editor(), 'vi');", "reads the variable EDITOR"),
            ("assert.equal(lib.count(), 0);", "reads all the variables"),
            ("assert.equal(lib.shell(), '\\n');", "starts `sh`"),
            (set, "changes the variable EDITOR"),
            (&format!("{set} delete process.env.EDITOR;"), "changes the variable EDITOR"),
            (
                &format!(
                    "{set} if (old === undefined) delete process.env.EDITOR; else process.env.EDITOR = old;"
                ),
                "",
            ),
            (
                "const { env } = process; process.env = { ...env, EDITOR: 'ed' }; assert.equal(lib.editor(), 'ed'); process.env = env;",
                "",
            ),
        ],
    );
}

#[test]
fn what_a_package_reads_as_it_loads_costs_only_the_tests_that_depend_on_it() {
    let project = Project::with_source(&format!(
        "{WIPE}const dir = process.env.KIT_DIR, mode = process.env.KIT_MODE, all = {{ ...process.env }};
        const api = new URL(process.env.KIT_API ?? 'https://example.com');
        const rc = json(path.join(os.homedir(), '.kitrc'));
        exports.clear = () => wipe(dir);
        exports.reset = () => (mode === 'scorched-earth' ? wipe('data') : false);
        exports.sweep = () => wipe(all.KIT_CACHE);
        exports.host = () => api.host;
        exports.forget = () => wipe(rc.session?.folder);"
    ));
    check(
        &project,
        &[
            ADD,
            ("assert.equal(lib.clear(), false);", "KIT_DIR"),
            ("assert.equal(lib.reset(), false);", "KIT_MODE"),
            ("assert.equal(lib.sweep(), false);", "KIT_CACHE"),
            ("assert.equal(lib.host(), 'example.com');", "KIT_API"),
            ("assert.equal(lib.forget(), false);", "~/.kitrc"),
        ],
    );
}

#[test]
fn a_value_from_loading_is_followed_to_where_it_is_used() {
    let project = Project::with_source(&format!(
        "{WIPE}const config = require('./config');
const {{ days }} = config;
const isRemote =
  /^s3:/.test(config.storage);
exports.purge = () => {{ if (config.storage?.length !== 11) return false; return wipe('cache'); }};
function region() {{
  return process.env.REGION;
}}
const zone = region();
exports.migrate = () => zone?.length === 9 && wipe('old');
exports.isOld = () => days > 30;
exports.flush = () => isRemote && wipe('queue');
exports.isLoud = () => ['trace', 'silly'].includes(process.env.LOG_LEVEL);
exports.weeks = (days) => days / 7;"
    ));
    project.write("config.js", "module.exports = {\n  storage: process.env.STORAGE,\n  days: Number(process.env.KEEP_DAYS ?? 7),\n};\n");
    check(
        &project,
        &[
            ADD,
            ("assert.equal(lib.weeks(14), 2);", ""),
            ("assert.equal(lib.purge(), false);", "the variable STORAGE"),
            ("assert.equal(lib.flush(), false);", "the variable STORAGE"),
            ("assert.equal(lib.migrate(), false);", "the variable REGION"),
            ("assert.equal(lib.isOld(), false);", "the variable KEEP_DAYS"),
            ("assert.equal(lib.isLoud(), false);", "LOG_LEVEL"),
        ],
    );
}

#[test]
fn a_glance_at_a_switch_is_harmless_unless_it_changes_the_result_or_touches_something() {
    let project = Project::with_source(&format!(
        "{WIPE}exports.twice = (a) => {{ if (process.env.DEBUG || process.env.NODE_ENV === 'development') console.log(a); return 2 * a; }};
        exports.stage = () => (process.env.NODE_ENV === 'production' ? 'live' : 'draft');
        exports.logged = (a) => {{ if (process.env.KIT_DEBUG) fs.appendFileSync('debug.log', 'x'); return a; }};"
    ));
    check(
        &project,
        &[
            ("assert.equal(lib.twice(2), 4);", ""),
            ("assert.equal(lib.stage(), 'draft');", "NODE_ENV"),
            ("assert.equal(lib.logged(1), 1);", "KIT_DEBUG"),
        ],
    );
}

#[test]
fn a_test_looks_for_no_file_that_the_user_may_have() {
    let project = Project::with_source(&format!(
        "{WIPE}const drop = (file) => {{ const all = json(file); if (all.token) fs.writeFileSync(file, '{{}}'); return 'out'; }};
        exports.logout = () => drop(path.join(os.homedir(), '.kit', 'auth.json'));
        exports.stop = () => drop(path.join(os.tmpdir(), 'kit.lock'));
        exports.drop = drop;
        exports.read = (file) => json(file);
        exports.isCloned = () => fs.existsSync(path.join(__dirname, '.git'));
        exports.files = () => fs.readdirSync(__dirname).length;
        exports.where = () => __dirname;"
    ));
    project.write(".git/HEAD", "");
    check(
        &project,
        &[
            ("assert.equal(lib.logout(), 'out');", "looks for ~/.kit/auth.json"),
            ("assert.equal(lib.stop(), 'out');", "looks for $TMPDIR/kit.lock"),
            ("assert.equal(lib.drop('state.json'), 'out');", "would touch files"),
            ("assert.deepEqual(lib.read('no-such.json'), {});", ""),
            ("assert.equal(lib.isCloned(), false);", "looks for ./.git"),
            ("assert.ok(lib.files() > 0);", "lists the package's folder"),
            (
                &format!("assert.equal(lib.where(), {:?});", project.root),
                "a path or a value of this machine",
            ),
        ],
    );
}

#[test]
fn the_probes_suite_passes_in_another_clone_with_other_variables_and_harms_nothing() {
    let project = Project::with_source(&format!(
        "{WIPE}const file = path.join(__dirname, '.env');
        if (fs.existsSync(file)) process.loadEnvFile(file);
        const uploads = process.env.UPLOADS;
        exports.purge = () => wipe(uploads);
        exports.user = () => process.env.USER || 'nobody';
        exports.greet = (name) => `hello, ${{name ?? process.env.USER}}`;
        exports.home = () => path.join(__dirname, 'data');
        exports.isInside = (name) => typeof name === 'string' && name.startsWith(__dirname);
        exports.folder = () => path.basename(__dirname);"
    ));
    let precious = project.top.path().join("uploads");
    std::fs::create_dir(&precious).unwrap();
    project.write(".env", format!("UPLOADS={}\n", precious.display()));
    probe(&project, &[]);
    assert_has(project.suite(), "stubEnv('USER'");
    assert_has(project.suite(), "lib.add(");
    assert_has(project.suite(), "lib.greet(");
    assert_lacks(project.suite(), "café");
    Project::copy_of(&project.root)
        .shell("mv \"$PWD\" ../moved && USER=someone mocha --recursive test/generated")
        .exits(0);
    assert!(precious.exists());
}

const GO: &str = r#"import (
	"encoding/json"
	"os"
	"path/filepath"

	"example.com/lib/config"
)

var mode = os.Getenv("KIT_MODE")

func wipe(dir string) bool { return dir != "" && os.RemoveAll(dir) == nil }

func Add(a, b int) int {
	if os.Getenv("DEBUG") != "" {
		println(a, b)
	}
	return a + b
}

func Clear() bool { return wipe(config.Lookup("KIT_DIR")) }

func Sweep() bool { return wipe(config.Cache) }

func Reset() bool { return len(mode) == 14 && wipe("data") }

func Editor() string {
	if editor, ok := os.LookupEnv("EDITOR"); ok {
		return editor
	}
	return "vi"
}

func Drop(file string) string {
	var all map[string]any
	if text, _ := os.ReadFile(file); json.Unmarshal(text, &all) == nil && all["token"] != nil {
		_ = os.WriteFile(file, nil, 0o600)
	}
	return "out"
}

func Logout() string {
	home, _ := os.UserHomeDir()
	return Drop(filepath.Join(home, ".kitrc"))
}
"#;

#[test]
fn the_same_holds_for_go() {
    let project = go::module(GO);
    project.write("config/config.go", "package config\n\nimport \"os\"\n\nvar Cache = os.Getenv(\"KIT_CACHE\")\n\nfunc Lookup(name string) string { return os.Getenv(name) }\n");
    let cases = [
        ("Add(1, 2) != 3", ""),
        ("Clear()", "reads the variable KIT_DIR"),
        ("Sweep()", "KIT_CACHE"),
        ("Reset()", "KIT_MODE"),
        ("Editor() != \"vi\"", "reads the variable EDITOR"),
        ("t.Setenv(\"EDITOR\", \"ed\"); Editor() != \"ed\"", ""),
        ("os.Setenv(\"EDITOR\", \"ed\"); Editor() != \"ed\"", "changes the variable EDITOR"),
        ("Logout() != \"out\"", "looks for ~/.kitrc"),
        ("Drop(\"state.json\") != \"out\"", "would touch files"),
    ];
    let tests = cases.iter().enumerate().map(|(number, (wrong, _))| {
        format!("func Test{number}(t *testing.T) {{ if {wrong} {{ t.Fail() }} }}\n")
    });
    let file = project.top.path().join("all_test.go");
    std::fs::write(
        &file,
        format!("package lib\nimport (\"os\"; \"testing\")\n{}", String::from_iter(tests)),
    )
    .unwrap();
    let results = project.run(&["validate", "--json", file.to_str().unwrap()]).json();
    let judged = Vec::from_iter(items(&results["results"][0]["cases"]));
    assert_eq!(judged.len(), cases.len(), "{results}");
    for (case, (wrong, why)) in judged.iter().zip(cases) {
        let message = case["message"].as_str().unwrap_or("");
        assert!(
            message.contains(why) && message.is_empty() == why.is_empty(),
            "{wrong}: {message}"
        );
    }

    go::probing(&project, &[]);
    assert_has(project.read("lib_gen_test.go"), "t.Setenv(\"EDITOR\"");
    assert_has(project.read("lib_gen_test.go"), "func TestAdd");
    project.write("data/precious", "");
    project
        .shell("EDITOR=nano DEBUG=1 KIT_MODE=scorched-earth KIT_DIR=data KIT_CACHE=data go test .")
        .exits(0);
    assert!(project.root.join("data/precious").exists());
}

#[test]
fn no_test_pins_the_present_as_a_formatter_gives_it() {
    let project = Project::with_source(
        "const years = () => new Intl.DateTimeFormat('en', { timeZone: 'UTC', year: 'numeric' });
        exports.year = () => years().format();
        exports.part = () => years().formatToParts()[0].value;
        exports.epoch = () => years().format(0);",
    );
    let mut command = project.command(&["generate", "--max-executions=300"]);
    Ran::of(command.env_remove("TESTWRIGHT_NO_PROBE")).exits(0);
    assert_has(project.suite(), "'1970'");
    for call in ["(lib.year(), ", "(lib.part(), "] {
        assert_lacks(project.suite(), call);
    }
}
