//! Code that meets the outside. Each project's suite must pass, and fail for each planted change.

use std::path::Path;

use serde_json::{Value, json};

use crate::harness::*;

fn project(name: &str) -> Project {
    Project::copy(&format!("boundaries/{name}"))
}

fn generate(project: &Project, runs: &str) -> Ran {
    let mut command =
        project.command(&["generate", "--model", "none", "--max-executions", runs, "--json"]);
    Ran::of(command.env_remove("TESTWRIGHT_NO_PROBE").env_remove("TESTWRIGHT_NO_MUTATION"))
}

fn check(project: &Project, expected: &Value, runs: &str) {
    let summary = generate(project, runs).exits(0).json();
    assert_eq!((&summary["unchecked"], &summary["findings"]), (&json!([]), &json!([])));
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let suite = String::from_iter(items(&summary["files"]).map(|file| project.read(&text(file))));
    items(&expected["parts"]).for_each(|part| assert_has(&suite, &text(part)));
    project.shell(&text(&expected["run"])).exits(0);
    for change in items(&expected["breaks"]) {
        let [file, old, new] = [0, 1, 2].map(|place| text(&change[place]));
        let whole = project.read(&file);
        assert_has(&whole, &old);
        project.write(&file, whole.replacen(&old, &new, 1));
        assert_ne!(project.shell(&text(&expected["test"])).code, 0, "{change} passes:\n{suite}");
        project.write(&file, whole);
    }
}

fn check_fixture(project: &Project, runs: &str) {
    check(project, &read_json(project.root.join("expected.json")), runs);
}

#[test]
fn the_example_service_is_tested_with_what_node_ships() {
    let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/tiny-service");
    let expected = read_json(fixture("boundaries/tiny-service.json"));
    check(&Project::copy_of(&example), &expected, "12000");
}

#[test]
fn a_call_that_waits_between_tries_is_tested_without_waiting() {
    let project = Project::with_source(
        "/** @param {() => Promise<boolean>} isReady */
        exports.poll = async function poll(isReady) {
          for (let left = 4; left > 0; left--) {
            if (await isReady()) return 'ready';
            await new Promise((resolve) => setTimeout(resolve, 60000));
          }
          return 'late';
        };",
    );
    project.write("package.json", r#"{ "name": "lib", "scripts": { "test": "node --test" } }"#);
    let breaks = [["index.js", "left = 4", "left = 3"], ["index.js", "'late'", "'ready'"]];
    let expected = json!({
        "run": "node --test", "test": "node --test", "parts": ["runTimers("], "breaks": breaks,
    });
    check(&project, &expected, "3000");
}

#[test]
#[ignore = "is slow"]
fn go_handlers_interfaces_clients_variables_and_time_are_faked() {
    check_fixture(&project("go-service"), "20000");
}

#[test]
#[ignore = "slow: a whole tool chain"]
fn vitest_fakes_each_boundary_of_a_typed_service() {
    check_fixture(&project("vitest-service").with_runners(), "14000");
}

#[test]
#[ignore = "slow: a whole tool chain"]
fn hooks_and_components_are_rendered_and_used() {
    check_fixture(&project("jest-widgets").with_runners(), "3000");
}

#[test]
#[ignore = "slow: a whole tool chain"]
fn a_model_s_test_in_jsx_is_kept_and_read_again() {
    let server = Server::knowing(&[(
        "Stepper",
        "import { render, screen } from '@testing-library/react';
        it('starts at one', () => {
          render(<Stepper />);
          assert.ok(screen.queryByText('Step 1') !== null);
        });",
    )]);
    let project = project("jest-widgets").with_runners();
    let first = project.generate(&server, &["--function", "Stepper"]).exits(0).json();
    assert_eq!(first["files"], json!(["test/generated/Stepper.test.tsx"]));
    let written = project.read("test/generated/Stepper.test.tsx");
    assert_has(&written, "render(<Stepper />);");
    let second = project.generate(&server, &["--function", "Stepper"]).exits(0).json();
    assert_eq!((&second["tests"]["kept"], &second["tests"]["new"]), (&json!(1), &json!(0)));
    assert_eq!(project.read("test/generated/Stepper.test.tsx"), written);
}

#[test]
#[ignore = "slow: a whole tool chain"]
fn a_nameless_component_is_rendered_under_a_dependency_s_set_up_file() {
    let project = Project::empty();
    let manifest = json!({
        "name": "badge", "type": "module", "main": "src/index.jsx", "scripts": { "test": "vitest run" },
        "devDependencies": { "vitest": "*", "react": "*", "@testing-library/react": "*" },
    });
    let settings = json!({ "test": {
        "include": ["src/__tests__/*.test.*"], "environment": "jsdom", "setupFiles": ["@testing-library/dom"],
    } });
    project.write("package.json", manifest.to_string());
    project.write("vitest.config.js", format!("export default {settings};"));
    project.write(
        "src/index.jsx",
        "import * as React from 'react';
        export default React.forwardRef((props, ref) => <p ref={ref}>New</p>);",
    );
    let project = project.with_runners();
    let summary = generate(&project, "200").exits(0).json();
    assert_eq!(summary["files"], json!(["src/__tests__/index.test.jsx"]));
    assert_has(project.read("src/__tests__/index.test.jsx"), "render(<Badge />)");
    assert_eq!(summary["unchecked"], json!([]));
}

#[test]
fn a_hook_that_cannot_be_rendered_names_what_it_lacks_and_is_no_bug() {
    let project = Project::with_source(
        "const { useState } = require('react');
        exports.useFlag = function useFlag() { return useState(false)[0]; };
        exports.twice = (n) => n * 2;",
    );
    let summary = generate(&project.with_runners(), "500").exits(0).json();
    assert_eq!(summary["findings"], json!([]));
    assert_has(&summary["untested"][0]["reason"], "Vitest with jsdom");
}

#[test]
#[ignore = "slow: a whole tool chain"]
fn a_hook_s_test_has_its_page_whichever_files_the_runner_takes() {
    let cases = [("**/__tests__/*-test.js", "-test.js"), ("checks/*.check.js", "test/generated/")];
    for (include, place) in cases {
        let project = Project::with_source(
            "import { basename } from 'node:path';
            import { useState } from 'react';
            export function useName(path = 'a/b.txt') { return useState(basename(path))[0]; }",
        );
        let manifest = json!({
            "name": "lib", "type": "module", "scripts": { "test": "vitest run" },
            "devDependencies": { "vitest": "*", "react": "*", "@testing-library/react": "*" },
        });
        let settings = json!({ "test": { "include": [include], "environment": "jsdom" } });
        project.write("package.json", manifest.to_string());
        project.write("vitest.config.js", format!("export default {settings};"));
        let project = project.with_runners();
        let summary = generate(&project, "200").exits(0).json();
        assert_has(&summary["files"][0], place);
        project.shell(summary["command"].as_str().unwrap()).exits(0);
    }
}

#[test]
#[ignore = "slow: a whole tool chain"]
fn a_model_s_tests_may_use_the_same_means() {
    let server = Server::knowing(&[
        (
            "remind",
            "import { vi } from 'vitest';
            it('reminds', () => {
              vi.useFakeTimers();
              const send = vi.fn();
              remind(send);
              vi.advanceTimersByTime(5000);
              vi.useRealTimers();
              assert.strictEqual(send.mock.calls.length, 1);
            });",
        ),
        (
            "isOnMain",
            "import { vi } from 'vitest';
            vi.mock('node:child_process', () => ({ execSync: () => 'main' }));
            it('knows the branch', () => assert.strictEqual(isOnMain(), true));",
        ),
        (
            "createNotes",
            "import request from 'supertest';
            it('has no notes', async () => {
              assert.strictEqual((await request(createNotes()).get('/notes/1')).status, 404);
            });",
        ),
    ]);
    let project = project("vitest-service").with_runners();
    let chosen = ["remind", "isOnMain", "createNotes"].map(|name| ["--function", name]);
    let summary = project.generate(&server, chosen.as_flattened()).exits(0).json();
    assert_eq!(summary["tests"]["kept"], 3, "{summary}");
    assert_has(server.asked()[0].prompt(), "supertest");
    project.shell("npx vitest run").exits(0);
}
