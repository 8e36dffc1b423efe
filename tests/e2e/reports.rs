//! Each report is read by a schema or a real consumer, and hostile text stays text in it.

use crate::harness::*;

const FORMATS: [&str; 7] =
    ["junit", "lcov", "cobertura", "istanbul", "stryker", "sarif", "testpilot"];

/// A run with a retry, a finding, a surviving mutant and uncovered code.
fn hostile_run() -> Project {
    let text = serde_json::to_string(HOSTILE).unwrap();
    let project = Project::with_source(&format!(
        "// {HOSTILE}\nexports.clamp = (n) => {{\n  if (n > 9) return 9;\n  if (n !== n + 0 * n - n + n && Math.PI < 3) return {text};\n  return n;\n}};\n\
         exports[{text}] = () => 1;\nexports.tag = () => {text};\n"
    ));
    project
        .write("README.md", "```js\nconst lib = require('lib');\nlib.tag(1); // => 'plain'\n```\n");
    let server = Server::new(move |asked| {
        match (asked.function().as_str(), asked.prompt().contains("was rejected")) {
            ("clamp", false) => {
                Reply::code(&format!("it('errs', () => assert.equal(clamp(1), {text}));"))
            }
            ("clamp", true) => {
                Reply::code(&format!("it({text}, () => assert.equal(clamp(12), 9));"))
            }
            _ => Reply::Text(HOSTILE.into()),
        }
    });
    let mut command = project.generation(&server, &["--max-executions", "2000"]);
    let ran =
        Ran::of(command.env_remove("TESTWRIGHT_NO_PROBE").env_remove("TESTWRIGHT_NO_MUTATION"))
            .exits(0);
    assert_lacks(ran.stdout + &ran.stderr, "\u{1b}");
    project
}

#[test]
fn every_format_is_made_from_the_stored_run_and_passes_its_consumer() {
    let project = hostile_run();
    std::fs::remove_dir_all(project.root.join(".testwright/reports")).unwrap();
    project.write("index.js", "// Since edited.");
    Ran::of(project.command(&["report"]).args(FORMATS.map(|name| format!("--plugin={name}"))))
        .exits(0);
    consume("node", "formats.js", &project);
    consume("python3", "xml_formats.py", &project);
}

#[test]
#[ignore = "needs Chromium"]
fn the_page_works_by_mouse_and_keyboard_and_with_5000_attempts() {
    let project = hostile_run();
    consume("node", "page.js", &project);

    let mut results = project.report();
    let (prompt, test) = (results["prompts"][0].clone(), results["tests"][0].clone());
    let numbered = |one: &serde_json::Value, id: usize| {
        let mut one = one.clone();
        (one["id"], one["prompts"]) = (id.into(), serde_json::json!([id]));
        one
    };
    results["prompts"] = (0..5000).map(|id| numbered(&prompt, id)).collect();
    results["tests"] = (0..5000).map(|id| numbered(&test, id)).collect();
    let store = rusqlite::Connection::open(project.root.join(".testwright/store.sqlite")).unwrap();
    store
        .execute("UPDATE records SET json = ? WHERE key = 'results'", [results.to_string()])
        .unwrap();
    Ran::of(project.command(&["report"]).args(FORMATS.map(|name| format!("--plugin={name}"))))
        .exits(0);
    consume("node", "large-page.js", &project);
}

#[test]
fn report_opens_the_page_and_needs_a_run() {
    let project = Project::numbered(2);
    assert_has(project.refusal(&["report"], 2), "has no finished run");
    project.generate(&Server::new(Server::learner), &[]).exits(0);
    project
        .write("browser", "#!/bin/sh\necho \"$1\" >opening && mv opening opened\n")
        .shell("chmod +x browser")
        .exits(0);
    Ran::of(project.command(&["report", "--open"]).env("BROWSER", project.root.join("browser")))
        .exits(0);
    wait_until("the browser has started", || project.root.join("opened").exists());
    assert_has(project.read("opened"), "html-report/index.html");
}

#[test]
fn testpilots_lists_of_functions_and_answers_are_read() {
    let (project, folder) = (Project::copy("tiny-calc"), fixture("testpilot"));
    let import = |project: &Project, folder: &std::path::Path| {
        let mut command = project.command(&[
            "generate",
            "--json",
            "--model",
            "none",
            "--plugin",
            "testpilot",
            "--import-api",
        ]);
        Ran::of(
            command
                .arg(folder.join("api.json"))
                .arg("--import-prompts")
                .arg(folder.join("prompts.json")),
        )
        .exits(0)
        .json()
    };
    let summary = import(&project, &folder);
    assert_eq!(summary["functions"], 7);
    assert_has(project.suite(), "add(1, 2), 3");
    let again = Project::copy("tiny-calc");
    import(&again, &project.root.join(".testwright/reports/testpilot"));
    assert_eq!(again.suite(), project.suite());
    assert_has(
        again.run(&["generate", "--import-api", "package.json"]).exits(2).stderr,
        "cannot read package.json",
    );
}
