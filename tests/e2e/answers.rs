//! Answers as models write them end as `fixtures/answers/expected.json` says.

use std::fs;

use crate::harness::*;

#[test]
fn each_answer_yields_its_tests_with_no_second_request() {
    for (name, expected) in read_json(fixture("answers/expected.json")).as_object().unwrap() {
        let answer = fs::read_to_string(fixture("answers").join(name)).unwrap();
        let (project, server) =
            (Project::copy("tiny-calc"), Server::new(move |_| Reply::Text(answer.clone())));
        let ran = project.generate(&server, &["--function", "divide", "--max-requests", "1"]);
        assert_eq!(ran.code, 0, "{name}: {}", project.report()["tests"]);
        items(&expected["suite_contains"])
            .for_each(|part| assert_has(project.suite(), part.as_str().unwrap()));
        items(&expected["suite_lacks"])
            .for_each(|part| assert_lacks(project.suite(), part.as_str().unwrap()));
        project.shell("npx mocha --recursive test/generated").exits(0);
    }
}

#[test]
fn a_completion_model_goes_on_from_the_opening() {
    let project = Project::copy("tiny-calc");
    let server = Server::new(|_| {
        Reply::Text(
            "halves', () => {\n assert.equal(tinyCalc.divide(7, 2), 3.5);\n  });\n  it('is cut"
                .into(),
        )
    });
    project
        .run(&[
            "generate",
            "--model",
            "completions:m",
            "--base-url",
            &server.url,
            "--function",
            "divide",
        ])
        .exits(0);
    let asked = &server.asked()[0];
    assert_eq!(asked.path, "/v1/completions");
    assert!(
        asked.prompt().starts_with("// Unit tests of tinyCalc.divide(a, b)"),
        "{}",
        asked.prompt()
    );
    assert_has(project.suite(), "divide(7, 2), 3.5");
}
