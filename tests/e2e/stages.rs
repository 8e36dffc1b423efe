//! The stages and methods beyond a prompt, each through the built-in plugin that uses it.

use serde_json::json;

use crate::go::module;
use crate::harness::*;

fn said(text: &str) -> Reply {
    Reply::Text(text.into())
}

#[test]
fn a_dialogue_looks_up_a_name_and_goes_on_after_a_pass_that_gains_nothing() {
    let project = Project::with_source(
        "const LIMIT = 41;\nexports.size = (n) => {\n  if (n > LIMIT) {\n    return 'large';\n  }\n  return 'small';\n};",
    );
    let server = Server::new(|asked| match items(&asked.body["messages"]).count() {
        2 => said("LOOK UP LIMIT"),
        4 => Reply::code("assert.equal(size(1), 'small');"),
        6 => Reply::code("assert.equal(size(2), 'small');"),
        _ => Reply::code("assert.equal(size(42), 'large');"),
    });
    let summary = project.generate(&server, &["--strategy", "back-and-forth"]).exits(0).json();
    assert_eq!(summary["coverage"]["branches"], 100.0);
    let [.., last] = &server.asked()[..] else { panic!("no request") };
    for part in ["const LIMIT = 41;", "Those pass. Write", "Those pass, but reach nothing new"] {
        assert_has(last.prompt(), part);
    }
}

#[test]
fn the_answer_to_a_question_becomes_prompts_within_the_budget() {
    let project =
        Project::with_source("exports.sign = (n) => {\n  if (n < 0) return -1;\n  return 1;\n};");
    project.write("testwright.toml", "settings.slices.lines = 1");
    let server = Server::new(|asked| match asked.prompt().contains("Divide this function") {
        true => said("Here:\n- the guard\n- the rest"),
        false => Reply::code("assert.equal(sign(1), 1);"),
    });
    project.generate(&server, &["--strategy", "sliced", "--max-requests", "4"]).exits(0);
    let asked = server.asked();
    assert_eq!(asked.len(), 4);
    assert_has(asked[3].prompt(), "the guard");
}

#[test]
fn a_stalled_search_goes_on_from_an_offered_call_and_its_tests_get_titles() {
    let project = Project::with_source(
        "const hash = (text) => [...text].reduce((sum, one) => (sum * 31 + one.charCodeAt(0)) % 1000003, 7);\n\
         exports.open = (word) => {\n  if (hash(word) === hash('ses' + 'a'.toUpperCase() + 'me!')) {\n    return 'opened';\n  }\n  return 'shut';\n};",
    );
    let server = Server::new(|asked| match asked.prompt() {
        prompt if prompt.contains("realistic calls") => said("```js\nlib.open('sesAme!');\n```"),
        prompt if prompt.contains("opened") => said("opens for the 'secret' word\nand more"),
        _ => said("no"),
    });
    project.generate_fully(&server, &["--strategy", "short-answers"]).exits(0);
    assert_has(project.suite(), "it(\"opens for the 'secret' word\"");
    assert_has(project.suite(), "open('sesAme!'), 'opened'");
    assert!(server.asked().iter().all(|asked| !asked.prompt().contains("Write the tests")));
}

/// `tests` are a first one, and one that notices a change of 18 to 17.
fn check_mutants(project: &Project, tests: [&'static str; 2], flags: &[&str]) -> Ran {
    let server = Server::new(move |asked| match asked.prompt() {
        prompt if prompt.contains("OLD ==> NEW") => {
            said("18 ==> 17\n>= 18 ==> < 18\nnothing ==> x")
        }
        prompt => said(tests[usize::from(prompt.contains("`18` becomes `17`"))]),
    });
    let ran = project
        .generate(&server, &[&["--strategy", "realistic-faults", "-v"], flags].concat())
        .exits(0);
    for told in [
        "`17` in place of `18` survives",
        "`17` in place of `18` is killed",
        "`< 18` in place of `>= 18` is killed",
        "has no such code",
    ] {
        assert_has(&ran.stderr, told);
    }
    ran
}

#[test]
fn a_test_is_kept_for_killing_a_proposed_mutant() {
    let project = Project::with_source("exports.isAdult = (age) => age >= 18;");
    // With these five, another test needs a reason.
    let five = "```js\nit('a', () => assert(isAdult(30))); it('b', () => assert(isAdult(40)));
      it('c', () => assert(isAdult(50))); it('d', () => assert(isAdult(60)));
      it('e', () => assert(isAdult(70)));\n```";
    let tests = [
        five,
        "```js\nit('f', () => assert(!isAdult(17))); it('g', () => assert(isAdult(80)));\n```",
    ];
    check_mutants(&project, tests, &[]);
    assert_has(project.suite(), "isAdult(17)");
    assert_lacks(project.suite(), "isAdult(80)");
    assert_has(project.read("index.js"), ">= 18");
}

#[test]
fn go_has_proposed_mutants_and_new_titles_too() {
    let project = module("func IsAdult(age int) bool { return age >= 18 }");
    let tests = [
        "```go\nfunc TestOld(t *testing.T) { if !IsAdult(30) { t.Error(\"no\") } }\n```\n0 TITLE takes a \"grown\" one",
        "```go\nfunc TestYoung(t *testing.T) { if IsAdult(17) { t.Error(\"no\") } }\n```",
    ];
    let ran = check_mutants(&project, tests, &["--plugin", "judge"]);
    assert_has(
        project.read(ran.json()["files"][0].as_str().unwrap()),
        r#"t.Run("takes a \"grown\" one""#,
    );
}

#[test]
fn a_judge_rejects_and_retitles_the_probes_tests() {
    let project = Project::with_source("exports.sign = (n) => (n < 0 ? 'minus' : 'plus');");
    let server = Server::new(|asked| {
        let prompt = asked.prompt();
        let lines = prompt.split("\nTest ").skip(1).map(|test| {
            let verdict =
                if test.contains("'minus'") { "REJECT too gloomy" } else { "TITLE is kind" };
            format!("{} {verdict}\n", test.split(':').next().unwrap())
        });
        said(&String::from_iter(lines))
    });
    let ran = project.generate_fully(&server, &["--strategy", "judged"]).exits(0);
    assert_has(ran.stderr, "`judge` rejected it: too gloomy");
    assert_has(project.suite(), "it('is kind'");
    assert_lacks(project.suite(), "minus");
}

#[test]
fn observations_become_a_test_or_a_finding_with_no_model() {
    let project = Project::with_source(
        "/** @param {string} text */\nexports.countLetters = (text) => (text ? text.length : 0);\n\
         /**\n * @param {string} text\n * @example countGaps('a b c')\n */\nexports.countGaps = (text) => {\n  if (text === '') return -1;\n  if (text.includes(' ')) return text.split(' ').length - 1;\n  return 0;\n};",
    );
    let mut command = project.command(&[
        "generate",
        "--plugin",
        "never-negative",
        "--max-executions",
        "3000",
        "--json",
    ]);
    let summary = Ran::of(command.env_remove("TESTWRIGHT_NO_PROBE")).exits(0).json();
    assert_eq!(summary["model"]["name"], "none");
    assert_eq!(
        json!([summary["findings"][0]["id"], summary["findings"][1]]),
        json!(["countGaps:invariant", null])
    );
    let suite = project.read("test/generated/index.test.js");
    assert_has(&suite, "is never negative");
    assert_lacks(&suite, "countGaps('')");
}
