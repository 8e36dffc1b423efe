//! What a strong model writes reaches the suite as it was written, and what it doubts is told.

use serde_json::json;

use crate::harness::*;

const SOURCE: &str = "/** Limits a number. */\nfunction clamp(n, low, high) {\n  if (low > high) throw new RangeError('reversed');\n  return { value: Math.min(Math.max(n, low), high), note: undefined };\n}\n";

fn package(script: &str) -> Project {
    let project = Project::empty().with_runners();
    let is_esm = script.contains("vitest");
    let manifest = json!({ "name": "lib", "type": if is_esm { "module" } else { "commonjs" }, "scripts": { "test": script } });
    let end = if is_esm { "export { clamp };" } else { "module.exports = { clamp };" };
    project.write("package.json", manifest.to_string()).write("index.js", SOURCE.to_owned() + end);
    project
}

fn gist(code: &str) -> String {
    code.replace([' ', '\n', ';', ','], "").replace("test", "it")
}

/// The whole of `tests` is in the suite, which passes under its runner and stays as it is.
fn check(script: &str, imports: &str, tests: &'static str, told: &str) {
    let (project, answer) = (package(script), format!("{imports}\n{tests}"));
    let server = Server::new(move |_| Reply::Text(format!("```js\n{answer}\n```")));
    let ran = project.generate(&server, &["-v", "--max-requests", "1"]).exits(0);
    assert_has(server.asked()[0].prompt(), told);
    let suite = project.suite();
    assert!(gist(&suite).contains(&gist(tests)), "{suite}\n{}", ran.stderr);
    project.shell(&format!("{script} test/generated/*")).exits(0);
    let again = project.generate(&server, &["--max-requests", "1"]).exits(0).json();
    assert_eq!((project.suite(), &again["tests"]["kept"]), (suite, &ran.json()["tests"]["kept"]));
}

#[test]
fn vitests_mocks_tables_and_matchers_stay() {
    let tests = "describe('clamp', () => {
      afterEach(() => { vi.restoreAllMocks(); });
      test.each([[-5, 0], [15, 10]])('gives %d as %d', (n, value) => {
        expect(clamp(n, 0, 10)).toEqual({ value });
      });
      describe('inside the range', () => {
        // Nothing else decides the upper end.
        it('asks Math.min', ({ expect }) => {
          const min = vi.spyOn(Math, 'min');
          expect(clamp(5, 0, 10)).toMatchObject({ value: expect.any(Number) });
          expect(min).toHaveBeenCalledOnce();
        });
      });
    });";
    let imports = "import { afterEach, describe, expect, it, test, vi } from 'vitest';\nimport { clamp } from 'lib';";
    check("vitest run", imports, tests, "import { describe, expect, it } from 'vitest';");
}

#[test]
fn jests_do_too() {
    let tests = "describe('clamp', () => {
      const low = 0;
      it.each([{ n: -5, value: 0 }])('gives $n as $value', ({ n, value }) => {
        expect(clamp(n, low, 10)).toHaveProperty('value', value);
      });
      it('refuses a reversed range', () => {
        expect(jest.fn(() => clamp(1, 5, low))).toThrow(RangeError);
      });
    });";
    check("jest", "const { clamp } = require('lib');", tests, "You write jest unit tests");
}

#[test]
fn so_do_the_context_of_nodes_runner_and_shared_set_up() {
    let tests = "describe('clamp', () => {
      let high;
      beforeEach(() => { high = 10; });
      it('asks Math.min', (t) => {
        const min = t.mock.method(Math, 'min');
        assert.strictEqual(clamp(15, 0, high).value, 10);
        assert.strictEqual(min.mock.callCount(), 1);
      });
      for (const n of [1, 2]) {
        it(`keeps ${n}`, () => { assert.strictEqual(clamp(n, 0, high).value, n); });
      }
    });";
    check("node --test", "const { clamp } = require('lib');", tests, "require('node:test');");
}

#[test]
fn that_a_promise_is_there_is_no_assertion_and_each_loss_has_its_reason() {
    let project = Project::with_source("exports.later = async (n) => n;");
    let answer = "it('is a promise', () => { assert.ok(later(1)); });
      it('waits', async () => { assert.ok(await later(1)); });
      it('waits again', async () => { assert.ok(await later(1)); });";
    let ran = project.generate(&Server::knowing(&[("later", answer)]), &["-v"]).exits(0);
    assert_has(&ran.stderr, "left out `is a promise`: no assertion about the package");
    assert_has(&ran.stderr, "left out `waits again`: the suite has the same test");
    assert_eq!(ran.json()["tests"]["kept"], 1);
}

#[test]
fn three_bugs_against_the_docs_are_reported_and_none_is_recorded() {
    let project = Project::with_source(
        "/** By the Gregorian calendar. */\nexports.isLeap = (year) => year % 4 === 0;\n\
         /** Refuses a negative side. */\nexports.area = (side) => side * side;\n\
         /** Rounds halves away from zero. */\nexports.round = (n) => Math.round(n);\n\
         /** Adds the tax. */\nexports.gross = (net) => net * 1.25;",
    );
    let server = Server::new(|asked| match (&*asked.function(), asked.prompt()) {
        (_, prompt) if prompt.contains("This test of it fails") && prompt.contains("halves") => {
            Reply::Text("BUG: -2.5 should go to -3.".into())
        }
        ("isLeap", _) => Reply::code(
            "it('skips 1900', () => {\n// The code seems to miss centuries.\nassert.strictEqual(isLeap(1900), false); });",
        ),
        ("area", _) => Reply::code(
            "// Bug: it takes any side.\nit('refuses -1', () => { assert.throws(() => area(-1)); });",
        ),
        ("round", _) => Reply::code("assert.strictEqual(round(-2.5), -3);"),
        ("gross", _) => Reply::code("assert.strictEqual(gross(100), 120);"),
        _ => Reply::Text("FINE".into()),
    });
    let summary = project.generate_fully(&server, &[]).exits(0).json();
    let ids = Vec::from_iter(items(&summary["findings"]).map(|one| one["id"].as_str().unwrap()));
    assert_eq!(ids, ["isLeap:docs", "area:docs", "round:docs"]);
    let told = items(&summary["disagreements"]).map(|one| one["observed"].as_str().unwrap());
    assert_eq!(Vec::from_iter(told), ["true", "-2", "125"]);
    for call in ["isLeap(1900)", "area(-1)", "round(-2.5)"] {
        assert_lacks(project.read("test/generated/index.test.js"), call);
        assert_has(project.read("test/generated/suspected-bugs.test.js"), call);
    }
}

#[test]
fn a_prompt_shows_what_the_function_uses_and_how_the_package_tests() {
    let long = "  n += 1;\n".repeat(300);
    let project = Project::with_source(&format!(
        "const {{ scale }} = require('./scale');\nconst UNUSED = 7;\nexports.grow = (n) => {{\n{long}  return scale(n);\n}};"
    ));
    project.write(
        "scale.js",
        "const FACTOR = 31;\n// Makes it larger.\nexports.scale = (n) => n * FACTOR;",
    );
    project.write(
        "test/index.test.js",
        "describe('ours', () => { it('is in our style', () => {}); });",
    );
    let prompt = project.run(&["generate", "--dry-run", "--function", "grow"]).exits(0).stdout;
    for part in ["// Makes it larger.", "FACTOR = 31", "is in our style", "// … 53 more lines"] {
        assert_has(&prompt, part);
    }
    assert_lacks(&prompt, "UNUSED");
}

#[test]
fn a_methods_prompt_shows_the_constructor_and_no_stray_line_or_comment() {
    let project = Project::with_source(
        "/** @typedef {number} Stray */\nclass Counter {\n  constructor(start) {\n    this.count = Math.abs(start);\n  }\n  reset() {\n    this.count = -1;\n  }\n  read() {\n    return this.count;\n  }\n}\nexports.Counter = Counter;",
    );
    let prompt = project.run(&["generate", "--dry-run", "--function", "read"]).exits(0).stdout;
    assert_has(&prompt, "constructor(start) {\n      this.count = Math.abs(start);");
    assert_lacks(&prompt, "this.count = -1");
    assert_lacks(project.run(&["explore", "--json"]).exits(0).stdout, "Stray");
}

#[test]
fn survivors_are_asked_about_with_no_probe() {
    let project = Project::with_source("exports.isAdult = (age) => age >= 18;");
    let server =
        Server::new(|asked| match asked.prompt().contains("in the line `exports.isAdult =") {
            true => Reply::code("assert.strictEqual(isAdult(18), true);"),
            false => Reply::code("assert.strictEqual(isAdult(3), false);"),
        });
    let summary = project.generate_fully(&server, &["--no-probe"]).exits(0).json();
    assert_eq!(summary["mutation"]["score"], 100.0);
}
