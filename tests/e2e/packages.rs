//! Packages in the shapes that people publish. A new shape is a new folder in `fixtures/packages`.

use std::fs;

use serde_json::Value;

use crate::harness::*;

fn shapes() -> impl Iterator<Item = (String, Project, Value)> {
    let mut names: Vec<_> = fs::read_dir(fixture("packages"))
        .unwrap()
        .map(|entry| entry.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names.into_iter().map(|name| {
        let mut project = Project::copy(&format!("packages/{name}"));
        let expected = read_json(project.root.join("expected.json"));
        project.root.extend(expected["packageDir"].as_str());
        (name, project, expected)
    })
}

fn paths(project: &Project, target: &str) -> Vec<String> {
    items(&project.run(&["explore", target, "--json"]).exits(0).json()["functions"])
        .map(|function| function["path"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn explore_finds_the_functions_of_each_shape() {
    for (name, project, expected) in shapes() {
        let paths = paths(&project, ".");
        let found = |end: &Value| paths.iter().any(|path| path.ends_with(end.as_str().unwrap()));
        assert!(
            items(&expected["functions"]).all(found)
                && !items(&expected["notFunctions"]).any(found),
            "{name}: {paths:?}"
        );
    }
}

#[test]
fn a_good_test_passes_and_covers_the_source_of_each_shape() {
    for (name, project, expected) in shapes() {
        let file =
            project.top.path().join(format!("good.{}", expected["testExt"].as_str().unwrap()));
        fs::write(&file, expected["test"].as_str().unwrap()).unwrap();
        let before = project.files();
        let result =
            &project.run(&["validate", "--json", file.to_str().unwrap()]).json()["results"][0];
        assert_eq!(result["verdict"], "passed", "{name}: {}", result["message"]);
        let covered =
            &result["coverage"][expected["coveredFile"].as_str().unwrap()]["functions"]["covered"];
        assert!(covered.as_u64() > Some(0), "{name}: {}", result["coverage"]);
        assert!(
            result["coverage"].as_object().unwrap().keys().all(|file| !file.starts_with("..")),
            "{name}"
        );
        assert!(before == project.files(), "{name} was changed");
    }
}

#[test]
fn the_suite_of_each_shape_runs_with_the_command_that_we_print() {
    for (name, project, expected) in shapes() {
        let test = expected["test"].as_str().unwrap().to_owned();
        let server = Server::new(move |_| Reply::code(&test));
        let project = if expected["testExt"] == "ts" { project.with_runners() } else { project };
        if expected["packageDir"].is_string() {
            project.shell("cd ../.. && npm install --offline --no-audit").exits(0);
        }
        let ran = project.generate(&server, &["--max-requests", "1"]);
        assert_eq!(ran.code, 0, "{name}: {} {}", ran.stderr, project.report()["tests"]);
        assert_lacks(&ran.stderr, "warning");
        let run = project.shell(ran.json()["command"].as_str().unwrap());
        assert!(
            run.code == 0 && run.stdout.contains(" passing"),
            "{name}: {}{}{}",
            project.suite(),
            run.stdout,
            run.stderr
        );
    }
}

#[test]
fn a_function_comes_with_its_signature_doc_body_place_and_usages() {
    let project = Project::with_source(
        "/**\n * Doubles.\n * @param {number} n\n * @returns {number}\n */\nexports.twice = (n) => n * 2;\nexports.half = function (n, digits = 2) {};\n",
    );
    project.write("index.d.ts", "export function half(n: number, digits?: number): number;\n");
    project.write("README.md", "```sh\ntwice(0)\n```\n\n```js\nlib.twice(4); // 8\n```\n");
    insta::assert_snapshot!(project.run(&["explore", "--json"]).exits(0).stdout);
}

#[test]
fn a_bare_folder_and_a_single_file_are_packages_too() {
    let project = Project::empty();
    project
        .write("sum.js", "exports.sum = (a, b) => a + b;")
        .write("neg.js", "exports.neg = (a) => -a;");
    assert_eq!(paths(&project, ".").len(), 2);
    assert_eq!(paths(&project, "sum.js").len(), 1);
    project
        .generate(&Server::knowing(&[("sum", "assert.equal(sum(1, 2), 3);")]), &["sum.js"])
        .exits(0);
    assert_has(project.shell("npx mocha --recursive test/generated").exits(0).stdout, "1 passing");
}

#[test]
fn an_entry_that_starts_a_server_gives_way_to_the_other_modules() {
    let project =
        Project::with_source("require('./prices'); require('http').createServer().listen(8080);");
    project.write("prices.js", "exports.net = (gross) => gross / 1.2;");
    assert_eq!(paths(&project, "."), ["lib/prices.js.net"]);
    assert_has(project.run(&["explore", "index.js"]).exits(2).stderr, "it starts a server");
}

#[test]
fn files_as_people_save_them_give_the_same_suite() {
    let server = Server::knowing(&[("toSeconds", "assert.equal(toSeconds(parse('2m')), 120);")]);
    let generate = |config: &str, save: fn(String) -> String| {
        let project = Project::copy("packages/ts-source-only");
        project
            .write(config, "strategy = 'own plan.toml'\nfunctions = ['toSeconds']\n")
            .write("own plan.toml", "temperatures = [0.25]\n");
        project
            .write(".prettierrc", "{\n\"semi\": false\n}\n")
            .write("README.md", "```ts\ntoSeconds(\n  parse('1h'));\n```\n");
        for (path, bytes) in project.files().into_iter().filter(|(_, bytes)| !bytes.is_empty()) {
            project.write(path, save(String::from_utf8(bytes).unwrap()));
        }
        let summary = project.generate(&server, &[]).exits(0).json();
        (project.suite(), summary["coverage"].clone(), project.report()["prompts"].clone())
    };
    let clean = generate("testwright.toml", |text| text);
    assert_lacks(&clean.0, ";");
    let saved = |text: String| {
        format!(
            "\u{feff}{}",
            text.replace("\"compilerOptions\"", "// Why not?\n\"compilerOptions\"")
                .replace('\n', "\r\n")
        )
    };
    assert_eq!(generate("Testwright.TOML", saved), clean);
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let project = Project::with_source(&format!("exports.f = () => 1; //{}", "x".repeat(17 << 20)));
    assert_has(
        project.run(&["explore"]).exits(2).stderr,
        "index.js is larger than the limit of 16 MiB",
    );
    let project = Project::with_source("exports.f = () => 1;");
    project.write(format!("{}deep.js", "d/".repeat(70)), "");
    assert_has(project.run(&["explore"]).exits(2).stderr, "is more than 64 folders deep");
}

#[test]
fn commonjs_typescript_gets_a_whole_require_when_a_module_imports_it() {
    let project = Project::empty();
    project
        .write("package.json", r#"{"name": "lib", "type": "module", "main": "index.ts"}"#)
        .write("index.ts", "export { kinds } from './old.cts';")
        .write(
            "old.cts",
            "#!/usr/bin/env node\nexports.kinds = (): string => `${typeof require.cache} ${typeof require.extensions}`;",
        );
    let test = "import assert from 'node:assert'; import { kinds } from 'lib';
        it('has both', () => assert.equal(kinds(), 'object object'));";
    let results = project.validate(&[test], &[]);
    assert_eq!(results[0]["verdict"], "passed", "{}", results[0]);
}
