//! Writing plugins with each language's real tools, in folders outside the checkout.

use std::sync::Mutex;

use crate::harness::*;

const KINDS: [&str; 4] = ["refiner", "template", "collector", "evaluator"];

/// Rust plugins share their compiled dependencies, and so must take turns.
static CARGO: Mutex<()> = Mutex::new(());

fn plugin(project: &Project, arguments: &[&str]) -> Ran {
    Ran::of(
        project.command(&["plugin"]).args(arguments).env("CARGO_TARGET_DIR", cache().join("cargo")),
    )
}

fn server() -> Server {
    Server::knowing(&[
        ("add", "assert.equal(add(1, 2), 3);"),
        ("divide", "assert.equal(divide(1, 2), 3);"),
    ])
}

fn package() -> Project {
    let project = Project::copy("tiny-calc");
    project.write("testwright.toml", "functions = ['add', 'divide']");
    project
}

fn check_starter(kind: &str, language: &str) -> Project {
    let (author, user, server) = (Project::empty(), package(), server());
    plugin(&author, &["new", "My Idea", "--kind", kind, "--lang", language]).exits(0);
    plugin(&author, &["build", "My Idea", "-o", "out.wasm"]).exits(0);
    assert_has(plugin(&author, &["test", "My Idea"]).exits(0).stdout, "1 fixture, 0 failed");
    if kind == "evaluator" {
        let expect = "expect.evaluators = [{ plugin = './out.wasm', settings.lines = 1 }]";
        let files = "'package.json' = '{}'\n'index.js' = 'exports.add = (a, b) => a + b;'";
        author.write("a.scenario.toml", format!("model = 'openai:scripted'\nsettings.probe = false\n[workspace.files]\n{files}\n[[steps]]\nrun = 'generate'\n{expect}"));
        let told = author.run(&["eval", "--base-url", &server.url]).exits(0).stdout;
        assert_has(told, "my-idea: test/generated/index.test.js has");
        return author;
    }
    let ran = user.generate(&server, &["--plugin", author.root.join("out.wasm").to_str().unwrap()]);
    assert_lacks(ran.exits(0).stderr, "warning");
    if kind == "collector" {
        assert_eq!(
            user.read(".testwright/reports/my-idea/tests.txt"),
            "1 \"tiny-calc.add\"\n0 \"tiny-calc.divide\"\n"
        );
    } else {
        assert!(server.asked().iter().any(|asked| asked.prompt().contains("the simplest input")));
    }
    author
}

/// The author's own words reach them, and so does what they print.
fn check_failure(author: &Project, file: &str, (old, new): (&str, &str), expected: &[&str]) {
    author.edit(&format!("My Idea/{file}"), old, new);
    let ran = plugin(author, &["test", "My Idea", "-v"]).exits(1);
    assert_has(ran.stderr, "my-idea: so far so good");
    expected.iter().for_each(|part| assert_has(&ran.stdout, part));
}

const LATE_TURN: &str = "stage = 'tested'
gain = 2
reply = { topic = 'a', text = 'b' }
function.definitions = ['c']
tests = [{ id = 4, title = 'd' }]
observations = [{ call = 'f()', gives = '1' }]
[expected]
proposals = [{ exchanges = [['b', 'c']] }]
actions = [
  { ask = { topic = 'a', messages = [{ role = 'user', text = '2' }], one-line = false } },
  { offer = 'f()' },
  { submit = '1' },
  { propose-mutant = { range = [3, 0, 3, 0], mutator = 'M', original = 'x', replacement = 'y' } },
  { report = { kind = 'docs', property = 'p', evidence = 'e', test = 't' } },
  { reject = { id = 4, why = 'no' } },
  { retitle = { id = 4, title = 'd' } },
]";

/// `code` does with each of a turn's later methods what `LATE_TURN` expects.
fn check_late_turn(file: &str, code: &str) -> Project {
    let author = Project::empty();
    let manifest = "name = 'late'\nversion = '1.0.0'\nkind = 'refiner'\nstages = ['tested']\npermissions = ['sources', 'supply-code']";
    author.write("plugin.toml", manifest).write(file, code).write("tests/late.toml", LATE_TURN);
    assert_has(plugin(&author, &["test"]).exits(0).stdout, "1 fixture, 0 failed");
    author
}

#[test]
fn javascript_has_every_method_and_code_needs_its_permission() {
    let author = check_late_turn(
        "plugin.js",
        "import { question } from './sdk/js/plugin.js';
         export function refine(turn) {
           const [[test], [seen], reply] = [turn.tests(), turn.observations(), turn.reply()];
           turn.propose(turn.prompt().withExchange(reply.text, turn.target().definitions()[0]));
           if (turn.canAsk()) turn.ask(question(reply.topic, String(turn.gain())));
           turn.offer(seen.call);
           turn.submit(seen.gives);
           turn.proposeMutant({ line: 3, mutator: 'M', original: 'x', replacement: 'y' });
           turn.report({ kind: 'docs', property: 'p', evidence: 'e', test: 't' });
           turn.reject(test.id, 'no');
           turn.retitle(test.id, test.title);
         }",
    );
    author.edit("plugin.toml", ", 'supply-code'", "");
    assert_has(plugin(&author, &["test"]).exits(1).stdout, "needs the permission `supply-code`");
}

#[test]
#[ignore = "installs a tool chain, and is slow"]
fn python_has_every_method() {
    let code = "from testwright_plugin import Finding, Mutant, question
def refine(turn):
    [test], [seen], reply = turn.tests(), turn.observations(), turn.reply()
    turn.propose(turn.prompt().with_exchange(reply.text, turn.target().definitions()[0]))
    turn.ask(question(reply.topic, str(turn.gain())))
    turn.offer(seen.call)
    turn.submit(seen.gives)
    turn.propose_mutant(Mutant(3, 'M', 'x', 'y'))
    turn.report(Finding('docs', 'p', 'e', 't'))
    turn.reject(test.id, 'no')
    turn.retitle(test.id, test.title)
";
    check_late_turn("plugin.py", code);
}

#[test]
#[ignore = "is slow"]
fn javascript_starters_work_unedited() {
    let authors = KINDS.map(|kind| check_starter(kind, "js"));
    for author in &authors {
        let checked = author.shell("npx tsc -p 'My Idea/jsconfig.json'");
        assert_eq!(checked.code, 0, "{}", checked.stdout);
    }
    let edit = (
        "const prompt =",
        "console.log('so far so good'); throw new Error('no luck'); const prompt =",
    );
    check_failure(&authors[0], "plugin.js", edit, &["Error: no luck", "plugin.js:6"]);
    let edit = ("throw new Error('no luck')", "turn.prompt().withSection('text')");
    check_failure(
        &authors[0],
        "plugin.js",
        edit,
        &["`withSection` takes a section", "plugin.js:6"],
    );
    let edit = ("  return [", "  console.log('so far so good');\n  return 'text' || [");
    check_failure(&authors[1], "plugin.js", edit, &["`render` must return an array"]);
}

#[test]
#[ignore = "installs a tool chain, and is slow"]
fn rust_starters_work_unedited() {
    let _turn = CARGO.lock();
    let authors = KINDS.map(|kind| check_starter(kind, "rust"));
    let edit = (
        "let mut lines",
        "testwright_plugin::log(\"so far so good\"); assert!(results.is_null(), \"no luck\"); let mut lines",
    );
    check_failure(&authors[2], "src/lib.rs", edit, &["no luck", "src/lib.rs:11"]);
}

#[test]
#[ignore = "installs a tool chain, and is slow"]
fn python_starters_work_unedited() {
    let authors = KINDS.map(|kind| check_starter(kind, "python"));
    let edit = ("prompt = turn.prompt()", "print('so far so good'); prompt = {}['no luck']");
    check_failure(&authors[0], "plugin.py", edit, &["KeyError: 'no luck' at plugin.py:7"]);
}

#[test]
#[ignore = "installs tool chains, and is slow"]
fn the_examples_pass_their_tests_and_work_together() {
    let _turn = CARGO.lock();
    let (examples, user, server) = (Project::empty(), package(), server());
    let copy = format!(
        "cd '{}' && git ls-files -z | xargs -0 tar -c",
        fixture("../../examples/plugins").display()
    );
    examples.shell(&format!("({copy}) | tar -x")).exits(0);
    for name in ["call-sites", "house-style", "error-hints", "badge"] {
        plugin(&examples, &["test", name]).exits(0);
    }
    user.write("half.js", "exports.half = (n) => require('.').divide(n, 2);");
    let strategy = examples.root.join("strategy.toml");
    user.run(&["add", strategy.to_str().unwrap(), "--grant", "sources"]).exits(0);
    assert_lacks(user.generate(&server, &["--locked"]).exits(0).stderr, "warning");
    let prompts: String = server.asked().iter().map(Asked::prompt).collect();
    ["// half.js", "arrange, act and assert", "step by step"]
        .iter()
        .for_each(|part| assert_has(&prompts, part));
    assert_has(user.read(".testwright/reports/badge/coverage.svg"), "<title>coverage: ");
}

#[test]
fn a_turn_of_a_real_run_becomes_a_fixture_that_notices_a_change() {
    let user = package();
    user.generate(&server(), &[]).exits(0);
    for (kind, turn) in [("refiner", "1.1"), ("template", "1"), ("collector", "")] {
        plugin(&user, &["new", kind, "--kind", kind, "--lang", "js"]).exits(0);
        let record = ["record", kind, "--package", ".", "--turn", turn];
        if !turn.is_empty() {
            assert_has(
                plugin(&user, &record[..4]).exits(0).stdout,
                "1.1     tiny-calc.divide: Assertion",
            );
        }
        let file = plugin(&user, &record).exits(0).stdout;
        plugin(&user, &["test", kind]).exits(1);
        plugin(&user, &["test", kind, "--update"]).exits(0);
        assert_has(plugin(&user, &["test", kind]).exits(0).stdout, "2 fixtures, 0 failed");
        assert_has(user.read(file.trim()), "divide");
    }
    user.edit("refiner/plugin.toml", "simplest", "oddest");
    let diff = plugin(&user, &["test", "refiner"]).exits(1).stdout;
    assert_has(
        diff,
        "-text = \"Start with the simplest input.\"\n        +text = \"Start with the oddest input.\"",
    );
}

#[test]
fn mistakes_in_a_project_are_named() {
    let author = Project::empty();
    plugin(&author, &["new", "p", "--kind", "refiner", "--lang", "js"]).exits(0);
    assert_has(author.refusal(&["plugin", "new", "p"], 2), "is not an empty folder");
    let cases = [
        ("plugin.toml", "permissions", "permisions", "did you mean `permissions`?"),
        ("plugin.toml", "[\"failed\"]", "['fail']", "there is no stage `fail`"),
        ("tests/first.toml", "version = 1", "settings.advise = ''", "did you mean `advice`?"),
        (
            "plugin.js",
            "import {",
            "import './sdk/js/sources.js';\nimport {",
            "permissions = [\"sources\"]",
        ),
        ("plugin.js", "const prompt", "const const", "cannot build `p`"),
    ];
    for (file, old, new, message) in cases {
        let (file, good) = (format!("p/{file}"), author.read(&format!("p/{file}")));
        author.edit(&file, old, new);
        assert_has(plugin(&author, &["test", "p"]).exits(2).stderr, message);
        author.write(
            file,
            format!(
                "\u{feff}{}",
                good.trim_start_matches('\u{feff}').replace('\r', "").replace('\n', "\r\n")
            ),
        );
    }
    plugin(&author, &["test", "p"]).exits(0);
}

/// Each `sh` block is run. A block that starts with a comment of a file's name is saved there.
#[test]
fn the_tutorial_works_as_written() {
    let (project, server) = (
        Project::copy_of(&fixture("../../examples/tiny-kit")),
        Server::knowing(&[("clamp", "assert.equal(clamp(5, 0, 3), 3);")]),
    );
    let (blocks, mut printed) = (
        include_str!("../../docs/plugin-tutorial.md").split("```").skip(1).step_by(2),
        String::new(),
    );
    for (language, text) in blocks.map(|block| block.split_once('\n').unwrap()) {
        if language != "sh" {
            let file = text.lines().next().unwrap().trim_start_matches(['/', '#', ' ']);
            project.write(file, text);
            continue;
        }
        for line in text.lines() {
            let words: Vec<_> = line.strip_prefix("testwright ").unwrap().split(' ').collect();
            let mut command = project.command(&words);
            command.env("TESTWRIGHT_MODEL", "openai:m").env("TESTWRIGHT_BASE_URL", &server.url);
            printed += &Ran::of(&mut command).exits(0).stdout;
        }
    }
    assert_has(printed, "min is above max\n");
    assert!(server.asked().iter().any(|asked| asked.prompt().contains("Test each error")));
}
