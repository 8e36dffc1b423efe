//! Properties that are broken become findings, and those that hold become tests.

use serde_json::{Value, json};

use crate::harness::*;

const SUSPECTS: &str = "test/generated/suspected-bugs.test.js";

fn examine(project: &Project, runs: &str, arguments: &[&str]) -> Value {
    let given =
        ["generate", "--json", "--model", "none", "--no-mutation", "--max-executions", runs];
    let mut command = project.command(&[&given, arguments].concat());
    Ran::of(command.env_remove("TESTWRIGHT_NO_PROBE")).exits(0).json()
}

fn ids(summary: &Value, is_likely: bool) -> Vec<&str> {
    let all = items(&summary["findings"]).filter(|one| one["doubt"].is_null() == is_likely);
    all.filter_map(|one| one["id"].as_str()).collect()
}

#[test]
fn each_kind_of_bug_is_told_once_and_can_be_dismissed() {
    let project = Project::copy("bugs/js").with_runners();
    let summary = examine(&project, "40000", &["--all-findings"]);
    let expected = [
        "put:pollution",
        "initials:crash",
        "stringifyPairs:round-trip",
        "Shelf#set:invariant",
        "compareTags:comparison",
        "median:argument",
        "unitOf:garbage",
        "normalizePath:idempotence",
        "trimTail:slow",
    ];
    assert_eq!(ids(&summary, true), expected, "{:#}", summary["findings"]);
    assert!(ids(&summary, false).iter().any(|id| id.ends_with("Age:round-trip")));
    let crash = &summary["findings"][1];
    assert_eq!(crash["location"], json!({ "path": "index.js", "line": 27 }));
    assert_has(&crash["evidence"], "such as kit.initials(");
    assert_has(project.suite(), "kit.decodeWord(kit.encodeWord(text)), text);");
    assert_lacks(project.read("test/generated/index.test.js"), "compareTags('', ");

    let skipped = project.read(SUSPECTS);
    project.write("test/open.js", skipped.replace("it.skip(", "it(").replace("../..", ".."));
    assert_has(project.shell("npx mocha test/open.js").exits(9).stdout, "0 passing");
    std::fs::remove_file(project.root.join("test/open.js")).unwrap();

    project.write("testwright.toml", "dismissed = ['put:pollution', 'trimTail:slow']\n");
    let again = examine(&project, "6000", &["--function", "put", "--function", "initials"]);
    for field in ["id", "reproduction", "message", "property", "evidence", "location"] {
        assert_eq!(again["findings"][0][field], crash[field]);
    }
    assert_lacks(&again["findings"], "put:pollution");
    assert_lacks(project.read(SUSPECTS), "Property (pollution)");
}

#[test]
fn options_twins_and_arguments_show_bugs_whose_tests_fail() {
    let project = Project::copy("bugs/js-twins").with_runners();
    let summary = examine(&project, "40000", &[]);
    let found = ids(&summary, true);
    for id in [
        "formatRow:round-trip",
        "compare:comparison",
        "Stack#includes:twins",
        "label:argument",
        "clone:argument",
        "Amount#abs:argument",
    ] {
        assert!(found.contains(&id), "{id}: {:#}", summary["findings"]);
    }
    let skipped = project.read(SUSPECTS);
    assert_has(&skipped, "{ style: 'tabs' }");
    project.write("test/open.js", skipped.replace("it.skip(", "it(").replace("../..", ".."));
    assert_has(
        project.shell("npx mocha test/open.js").exits(found.len() as i32).stdout,
        "0 passing",
    );
}

#[test]
fn misuse_random_input_and_functions_that_only_look_like_twins_raise_no_alarm() {
    let list = Project::with_source(
        "class Node { next = null; }
        class List {
          #first = null; #size = 0;
          /** @param {Node} node */
          add(node) { node.next = this.#first; this.#first = node; this.#size += 1; }
          get size() { return this.#size; }
          toArray() { const all = []; for (let at = this.#first; at; at = at.next) all.push(at); return all; }
        }
        module.exports = { Node, List };",
    );
    let keys = crate::go::module(
        "func Count(names map[*int]string) (n int) {\n\tfor range names {\n\t\tn++\n\t}\n\treturn n\n}\n",
    );
    let random = crate::go::module(
        "import \"math/rand\"\n\ntype Shade struct{ Level float64 }\n\n\
         func Any() Shade { return Shade{rand.Float64()} }\n\n\
         func Mix(a, b Shade) Shade { return Shade{(a.Level + b.Level) / 2} }\n",
    );
    let reader = crate::go::module(
        "import \"io\"\n\nfunc Take(n int, from io.Reader) string {\n\tif n != 2 {\n\t\treturn \"none\"\n\t}\n\
         \tall, _ := io.ReadAll(from)\n\treturn string(all)\n}\n",
    );
    let packed = crate::go::module(
        "type Packed []byte\n\nfunc (p Packed) Rest() int {\n\tif len(p) == 0 || p[0] != '!' {\n\
         \t\treturn 0\n\t}\n\treturn int(p[1])\n}\n",
    );
    let twins = crate::go::module(
        "import \"strings\"\n\nfunc Load(data []byte, width int) string {\n\tif width == 2 {\n\
         \t\treturn strings.ReplaceAll(string(data), \"%\", \"%%\")\n\t}\n\treturn string(data)\n}\n\n\
         func LoadString(text string) string { return text }\n",
    );
    for project in [list, keys, random, reader, packed, twins] {
        assert_eq!(examine(&project, "8000", &[])["findings"], json!([]));
    }
}

#[test]
fn a_slow_template_and_an_invalid_date_are_less_likely_bugs() {
    let project = Project::with_source(
        r"/** @param {string} text */
        exports.template = (text) => text.replace(/\s+$/, '');
        /** @param {Date} day */
        exports.stamp = (day) => day.toISOString();",
    );
    let summary = examine(&project, "8000", &["--all-findings"]);
    assert_eq!(ids(&summary, true), [""; 0], "{:#}", summary["findings"]);
    assert!(ids(&summary, false).contains(&"template:slow"), "{:#}", summary["findings"]);
}

#[test]
fn an_error_at_several_places_is_one_finding_and_misuse_is_none() {
    let project = Project::with_source(
        r"/** @param {string} text */
        exports.user = (text) => decodeURIComponent(text.split(':')[0]);
        /** @param {string} text */
        exports.host = (text) => decodeURIComponent(text.split('@').pop());
        /** @param {string} text @param {string[]} errors */
        exports.check = (text, errors) => { if (text.includes('!')) errors.push('loud'); return text.length; };
        /** @param {{ type: string, left?: any }} node */
        exports.walk = (node) => { if (node.type === 'Pair') node.left.seen = true; };
        /** @param {string} template @param {string[]} all */
        exports.sprintf = (template, ...all) => template.replace(/%s/g, () => all.shift().trim());",
    );
    let summary = examine(&project, "20000", &["--all-findings"]);
    let likely = ids(&summary, true);
    assert!(matches!(likely[..], ["user:crash" | "host:crash"]), "{:#}", summary["findings"]);
    for id in ["walk:crash", "sprintf:crash"] {
        assert!(ids(&summary, false).contains(&id), "{id}: {:#}", summary["findings"]);
    }
}

#[test]
fn a_result_of_the_wrong_type_that_is_handed_on_is_one_finding() {
    let project = Project::with_source(
        "/** @param {string} text @returns {string} */
        exports.unpack = (text) => (text.startsWith('#') ? text.slice(1) : null);
        /** @param {string} text @returns {string} */
        exports.unpackLoud = (text) => exports.unpack(text.toUpperCase());",
    );
    project.write(
        "index.d.ts",
        "export function unpack(text: string): string;\nexport function unpackLoud(text: string): string;\n",
    );
    let summary = examine(&project, "3000", &[]);
    let kinds = Vec::from_iter(items(&summary["findings"]).map(|one| &one["kind"]));
    assert_eq!(kinds, ["type"], "{:#}", summary["findings"]);
}

#[test]
fn a_members_bug_is_told_once_with_its_path_from_the_root() {
    let project = Project::empty();
    project
        .write("package.json", r#"{"name": "all", "workspaces": ["text"]}"#)
        .write("text/package.json", r#"{"name": "text"}"#)
        .write(
            "text/index.js",
            "exports.slug = (text) => {
              if (text.length === 0) return 'untitled';
              return text.trim().toLowerCase().replaceAll(' ', '-');
            };",
        );
    let summary = examine(&project, "3000", &[]);
    assert_eq!(ids(&summary, true), ["slug:idempotence"]);
    assert_eq!(summary["findings"][0]["location"]["path"], "text/index.js");
}

#[test]
fn go_gets_the_same_and_a_fuzz_target() {
    let project = Project::copy("bugs/go");
    let summary = examine(&project, "40000", &[]);
    let kinds = Vec::from_iter(items(&summary["findings"]).map(|one| &one["kind"]));
    assert_eq!(kinds, ["round-trip", "invariant", "argument"], "{:#}", summary["findings"]);
    let suite = project.read("kit_gen_test.go");
    assert_has(&suite, "f.Fuzz(func(t *testing.T, text string) {");
    crate::go::assert_clean(&project);
    project.edit("kit.go", r#""%25", "%", "#, "");
    assert_has(project.shell("go test -run FuzzEscape").exits(1).stdout, "FuzzEscape/seed#");
    let regressions =
        &project.run(&["generate", "--json", "--model", "none"]).exits(1).json()["regressions"];
    assert_has(regressions, "holds for its seeds");
}

#[test]
fn a_project_that_has_fast_check_gets_its_properties_in_that() {
    let source = "exports.encode = (text) => text.replace(/[%,]/g, encodeURIComponent);
        exports.decode = (text) => text.replace(/%2[5C]/g, decodeURIComponent);";
    let project = Project::with_source(source).with_runners();
    let manifest = json!({ "name": "lib", "devDependencies": { "fast-check": "*" } });
    project.write("package.json", manifest.to_string());
    project.write("README.md", "```js\nlib.encode('a,b');\n```\n");
    examine(&project, "6000", &[]);
    assert_has(project.suite(), "fc.property(fc.string(), (text) => {");
    project.shell("npx mocha --recursive test/generated").exits(0);
    project.edit("index.js", "[%,]", ",");
    project.edit("index.js", "%2[5C]", "%2C|%$");
    project.shell("npx mocha --recursive test/generated -g undoes").exits(1);
}

#[test]
fn a_passing_test_of_a_model_does_not_record_a_suspected_bug() {
    let project = Project::copy("bugs/js").with_runners();
    let test = "const kit = require('kit');
        it('puts a blank first', () => { assert.strictEqual(kit.compareTags('', ''), -1); });
        it('puts v31 first', () => { assert.strictEqual(kit.compareTags('v31', 'v4567'), -2); });";
    let server = Server::new(move |_| Reply::code(test));
    let given = ["-v", "--function", "compareTags", "--no-mutation", "--max-executions", "20000"];
    let mut command = project.generation(&server, &given);
    let ran = Ran::of(command.env_remove("TESTWRIGHT_NO_PROBE")).exits(0);
    assert_has(
        ran.stderr,
        "left out `puts a blank first`: kit.compareTags('', '') shows a suspected bug",
    );
    assert_has(project.suite(), "puts v31 first");
    assert_lacks(project.suite(), "puts a blank first");
}

#[test]
fn what_the_docs_and_a_model_agree_on_is_not_pinned_otherwise() {
    let project = Project::with_source(
        "/** How many are on the first page. Its size defaults to 2. */
        exports.count = (all, size = 3) => Math.min(all.length, size);",
    );
    let test = "it('is 2 by default', () => { assert.strictEqual(lib.count([1, 2, 3, 4]), 2); });
        it('takes a size', () => { assert.strictEqual(lib.count([1, 3], 1), 1); });";
    let server = Server::new(move |_| Reply::code(test));
    let mut command = project.generation(&server, &["--json"]);
    let summary = Ran::of(command.env_remove("TESTWRIGHT_NO_PIN")).exits(0).json();
    assert_eq!(ids(&summary, true), ["count:docs"]);
    assert_has(&summary["findings"][0]["evidence"], "Its size defaults to 2");
    assert_has(project.read(SUSPECTS), "lib.count([1, 2, 3, 4]), 2");
    assert_lacks(project.read("test/generated/index.test.js"), "[1, 2, 3, 4]");
}
