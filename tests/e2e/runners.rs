//! Packages with tests of their own, under each real runner.

use serde_json::json;

use crate::harness::*;

const SOURCE: &str = "function sign(n) {\n  if (n < 0) return -1;\n  return 1;\n}\nfunction later(n, done) {\n  setTimeout(() => done(n), 1);\n}\n";

fn server() -> Server {
    Server::knowing(&[
        (
            "sign",
            "it('is 1', () => assert.equal(sign(9), 1)); it('is -1', () => assert.equal(sign(-9), -1));",
        ),
        (
            "later",
            "describe('x', () => { let n; before(() => { n = 2; }); it('calls back', (done) => { later(n, (m) => { assert.equal(m, 2); done(); }); }); });",
        ),
    ])
}

/// `own` is the path of a test that people wrote, and what it imports from its runner.
fn package(script: &str, source: &str, own: [&str; 2]) -> Project {
    let project = Project::empty().with_runners();
    let esm = source != "index.js";
    let manifest = json!({ "name": "lib", "main": source, "type": if esm { "module" } else { "commonjs" }, "scripts": { "lint": "exit 0", "test": script } });
    let text = if source.ends_with(".ts") {
        SOURCE
            .replace("(n)", "(n: number)")
            .replace("done(n: number)", "done(n)")
            .replace("(n, done)", "(n: number, done: (n: number) => void)")
    } else {
        SOURCE.to_owned()
    };
    project.write("package.json", manifest.to_string()).write(
        source,
        text + if esm { "export { sign, later };" } else { "module.exports = { sign, later };" },
    );
    let import = if esm {
        format!("import {{ sign }} from '../{source}';")
    } else {
        "const { sign } = require('..');".to_owned()
    };
    project.write(own[0], format!("{}\n{import}\nit('is positive', () => {{ if (sign(12345) !== 1) throw new Error('no'); }});\n", own[1]));
    project
}

/// A suite stays in `test/generated` once that is there, whether or not the runner looks in it.
fn settled(project: &Project) -> &Project {
    project.write("test/generated/.gitkeep", "")
}

fn check(project: &Project, framework: &str, reached: bool) {
    let server = server();
    let ran = project.generate(&server, &[]).exits(0);
    let (summary, suite) = (ran.json(), project.suite());
    assert_lacks(&ran.stderr, "warning");
    assert_eq!(summary["framework"], framework);
    assert_eq!(summary["existingTests"]["before"]["branches"], 50.0);
    assert_eq!(
        summary["existingTests"]["after"],
        json!({ "statements": 100.0, "branches": 100.0 })
    );
    assert!(server.asked().iter().any(|asked| asked.prompt().contains("sign(12345)")));
    assert!(
        suite.contains("sign(-9)") && suite.contains("later(") && !suite.contains("sign(9)"),
        "{suite}"
    );
    project.shell(summary["command"].as_str().unwrap()).exits(0);

    assert_eq!(summary["scriptToAdd"].is_null(), reached, "{summary}");
    if let Some(line) = summary["scriptToAdd"].as_str() {
        let mut manifest = read_json(project.root.join("package.json"));
        manifest["scripts"]["test"] =
            serde_json::from_str(line.strip_prefix("\"test\": ").unwrap()).unwrap();
        project.write("package.json", manifest.to_string());
    }
    project.shell("npm test").exits(0);
    let again = project.generate(&server, &[]).exits(0).json();
    assert!(
        project.suite() == suite && again["scriptToAdd"].is_null() && again["tests"]["kept"] == 2,
        "{again}"
    );
    project.edit(
        read_json(project.root.join("package.json"))["main"].as_str().unwrap(),
        "return -1",
        "return -2",
    );
    assert_ne!(project.shell("npm test").code, 0, "npm test does not run the suite");
}

#[test]
fn mocha() {
    let project = package("npm run lint && mocha", "index.js", ["test/own.js", ""]);
    check(&project, "mocha", true);
    assert_has(project.read("test/index.js"), "sign(-9)");
    check(settled(&package("mocha", "index.js", ["test/own.js", ""])), "mocha", false);
    check(&package("mocha --recursive", "index.mjs", ["test/own.js", ""]), "mocha", true);
}

#[test]
fn node_test() {
    check(
        &package(
            "node --test",
            "index.js",
            ["test/own.test.js", "const { it } = require('node:test');"],
        ),
        "node:test",
        true,
    );
    check(
        &package(
            "tsx --test test/*.test.ts",
            "index.ts",
            ["test/own.test.ts", "import { it } from 'node:test';"],
        ),
        "node:test",
        true,
    );
}

#[test]
fn jest() {
    check(&package("jest", "index.js", ["test/own.test.js", ""]), "jest", true);
    let project = package("jest", "index.js", ["spec/own.js", ""]);
    project
        .write("jest.config.js", "module.exports = { testRegex: 'spec/.*js', roots: ['spec'] };");
    std::fs::rename(project.root.join("spec/own.js"), project.root.join("spec/own.spec.js"))
        .unwrap();
    check(settled(&project), "jest", false);
    assert_lacks(project.suite(), "node:");
}

#[test]
fn vitest() {
    check(
        &package("vitest", "index.ts", ["test/own.test.ts", "import { it } from 'vitest';"]),
        "vitest",
        true,
    );
    let project =
        package("vitest run", "index.mjs", ["src/own.test.js", "import { it } from 'vitest';"]);
    project.write("vitest.config.js", "export default { test: { include: ['src/*.test.js'] } };");
    check(&project, "vitest", true);
    assert_has(project.read("src/index.test.js"), "sign(-9)");
}

#[test]
fn a_test_that_fails_only_under_the_package_s_runner_is_dropped() {
    let project =
        Project::with_source("exports.list = () => structuredClone([1]); exports.one = () => 1;")
            .with_runners();
    // Jest gives tests an Array of their own, which is not the one that Node's functions use.
    let server = Server::knowing(&[
        ("list", "assert.ok(list() instanceof Array);"),
        ("one", "assert.equal(one(), 1);"),
    ]);
    let ran = project.generate(&server, &["--framework", "jest", "-v"]).exits(0);
    assert_has(&ran.stderr, "it fails under jest");
    assert_eq!(ran.json()["tests"]["kept"], 1);
    project.shell("npx jest").exits(0);
}

#[test]
fn the_suite_goes_where_a_linter_with_types_can_read_it() {
    let project = Project::empty();
    let scripts = json!({ "test": "mocha '{src,test}/**/*.test.js'", "lint": "eslint ." });
    project.write(
        "package.json",
        json!({ "name": "lib", "main": "src/index.js", "scripts": scripts }).to_string(),
    );
    project.write("src/index.js", "exports.twice = (n) => n * 2;\n");
    project.write(
        "eslint.config.js",
        "const parse = (code, options) => {
          if (options.filePath.includes('/test/')) throw new Error('it is not in the project');
          return require('espree').parse(code, options);
        };
        module.exports = [{ languageOptions: { parser: { parse } } }];",
    );
    let project = project.with_runners();
    let server = Server::knowing(&[("twice", "it('doubles', () => assert.equal(twice(2), 4));")]);
    assert_eq!(
        project.generate(&server, &[]).exits(0).json()["files"],
        json!(["src/index.test.js"])
    );
    project.shell("npx eslint .").exits(0);
}

#[test]
fn the_suite_passes_eslint_and_the_package_s_tsc() {
    let messy = "const fs = require('fs'); let spare;\nit('is', async function (done) { var a = sign(-9), b = 2; let c = sign(1); try { assert.equal(a, -1); done(); } catch (e) { done(e); } });
        it('refuses text', () => { assert.equal(sign('te\\yt'.concat([1, , 2].hasOwnProperty(1))), 1); });";
    let server = Server::knowing(&[
        ("sign", messy),
        (
            "later",
            "it('calls back', (done) => { later(2, (m, extra) => { assert.equal(m, 2); done(); }); });",
        ),
    ]);
    let project = package("exit 0", "index.js", ["docs/a.txt", ""]);
    project.write("eslint.config.js", "const { node, mocha } = require('globals');\nmodule.exports = [require('@eslint/js').configs.recommended, { languageOptions: { globals: { ...node, ...mocha } } }];");
    assert_eq!(project.generate(&server, &[]).exits(0).json()["tests"]["kept"], 3);
    project.shell("npx eslint test").exits(0);

    for framework in ["mocha", "vitest"] {
        let project = package("exit 0", "index.ts", ["docs/a.txt", ""]);
        project.write("tsconfig.json", r#"{"compilerOptions": {"strict": true, "noEmit": true, "noUnusedLocals": true, "module": "nodenext", "skipLibCheck": true, "types": ["node"]}}"#);
        let summary = project.generate(&server, &["--framework", framework]).exits(0).json();
        assert!(summary["tests"]["kept"].as_u64() >= Some(2), "{}", project.suite());
        let checked = project.shell("npx tsc");
        assert_eq!(checked.code, 0, "{}{}", checked.stdout, project.suite());
    }
}

#[test]
fn imports_get_their_endings_where_vitest_is_not_installed() {
    let project = Project::empty();
    let manifest = json!({ "name": "lib", "type": "module", "main": "src/index.js" });
    project
        .write("package.json", manifest.to_string())
        .write("src/index.js", "export * from './sign.js';\n")
        .write("src/sign.js", format!("{SOURCE}export {{ sign }};"))
        .write(
            "src/sign.test.js",
            "import { expect, it } from 'vitest';\nimport { sign } from './sign';\n\
             it('is positive', () => { expect(sign(12345)).toBe(1); });\n",
        );
    let summary = project.generate(&server(), &[]).exits(0).json();
    assert!(summary["tests"]["kept"].as_u64() >= Some(1), "{summary:#}");
}
