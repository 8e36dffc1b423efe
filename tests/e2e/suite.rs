//! What the written suite looks like, and what later runs do to it.

use crate::harness::*;

const FILE: &str = "test/generated/index.test.js";

fn server() -> Server {
    Server::knowing(&[
        (
            "add",
            "const calc = require('tiny-calc'), fs = require('fs');\nit('test case', function (done) { const unused = 1; assert.strictEqual(calc.add(1,2), 3); done() });\nit('again', function (done) { assert.strictEqual(calc.add(1, 2), 3); done() })",
        ),
        (
            "divide",
            "it('works', () => { expect(divide(7, 2)).toBe(3.5); });\nit('works', () => { expect(() => divide(1, 0)).toThrow(RangeError); });",
        ),
        ("range", "it('adds later', async () => { assert.equal(await addAsync(1, 2), 3); });"),
    ])
}

fn generated() -> (Project, Server) {
    let (project, server) = (Project::copy("tiny-calc"), server());
    project.generate(&server, &[]).exits(0);
    (project, server)
}

#[test]
fn the_suite_reads_well_and_nothing_else_is_touched() {
    let (project, server) = (Project::copy("tiny-calc"), server());
    let before = project.files();
    let summary = Ran::of(&mut project.generation(&server, &[])).exits(0).stdout;
    let timeless: Vec<_> =
        summary.lines().map(|line| line.split(", in ").next().unwrap()).collect();
    insta::assert_snapshot!(project.suite() + "\n" + &timeless.join("\n"));
    let mut after = project.files();
    after.retain(|path, _| !path.starts_with("test") && !path.starts_with(".testwright"));
    assert!(before == after);
}

#[test]
fn a_second_run_changes_nothing_even_in_a_fresh_clone_with_other_answers() {
    let (project, server) = generated();
    let first = project.suite();
    assert_eq!(project.generate(&server, &[]).exits(0).json()["tests"]["new"], 0);
    std::fs::remove_dir_all(project.root.join(".testwright")).unwrap();
    project.write(FILE, first.replace('\n', "\r\n"));
    let summary = project
        .generate(&Server::knowing(&[("add", "assert.equal(add(5, 5), 10);")]), &[])
        .exits(0)
        .json();
    assert_eq!(
        (project.suite(), &summary["tests"]["kept"]),
        (first.replace('\n', "\r\n"), &4.into())
    );
}

#[test]
fn new_tests_only_add_lines() {
    let (project, _) = generated();
    let first = project.suite();
    project
        .generate(&Server::knowing(&[("range", "assert.deepEqual(range(2), [0, 1]);")]), &[])
        .exits(0);
    assert_has(project.suite(), &first[first.find("describe(").unwrap()..]);
    assert_has(project.suite(), "range(2)");
}

#[test]
fn an_edited_file_is_never_overwritten() {
    let (project, server) = generated();
    project.edit(FILE, "describe('add'", "// Mine now.\ndescribe('add'");
    let edited = project.read(FILE);
    assert_eq!(project.generate(&server, &["--update"]).exits(0).json()["tests"]["new"], 0);
    project
        .generate(
            &Server::knowing(&[("range", "assert.deepEqual(range(2), [0, 1]);")]),
            &["--update"],
        )
        .exits(0);
    assert_eq!(project.read(FILE), edited);
    assert_has(project.read("test/generated/index.2.test.js"), "range(2)");
}

#[test]
fn a_test_that_now_fails_is_a_regression_until_update() {
    let (project, _) = generated();
    let first = project.suite();
    project.edit("index.js", "return a + b;", "return a - b;");
    let server = Server::knowing(&[("add", "assert.strictEqual(add(1, 2), -1);")]);
    let summary = project.generate(&server, &[]).exits(1).json();
    assert_has(&summary["regressions"][0]["message"], "-1 !== 3");
    assert_eq!(project.suite(), first);
    project.generate(&server, &["--update"]).exits(0);
    assert_has(project.suite(), "add(1, 2), -1");
    assert_has(project.shell("npx mocha --recursive test/generated").exits(0).stdout, "4 passing");
}

#[test]
fn an_update_of_one_function_spares_the_failing_tests_of_another() {
    let (project, server) = generated();
    let first = project.suite();
    project.edit("index.js", "return a + b;", "return a - b;");
    let ran = project.generate(&server, &["--update", "--function", "divide"]).exits(1);
    assert_has(ran.stderr, "a test of add fails too");
    assert_eq!(project.suite(), first);
}

#[test]
fn a_change_of_runner_converts_the_files_that_are_there() {
    let (project, server) = generated();
    let first = project.suite();
    project.generate(&server, &["--framework", "node:test"]).exits(0);
    assert_has(project.suite(), "node:test");
    project.generate(&server, &["--framework", "mocha"]).exits(0);
    assert_eq!(project.suite(), first);
}

#[test]
fn tests_that_pass_only_alone_or_in_one_order_are_dropped() {
    let project = Project::with_source(
        "let n = 0, unit = 'm';\nexports.next = () => ++n;\nexports.use = (u) => (unit = u);\nexports.show = (x) => x + unit;",
    );
    let server = Server::knowing(&[
        (
            "next",
            "it('a', () => assert.equal(next(), 1)); it('b', () => { next(); assert.equal(next(), 2); });",
        ),
        ("use", "assert.equal(use('km'), 'km');"),
        (
            "show",
            "it('a', () => assert.equal(show(1), '1m')); it('b', () => assert.equal(show(2), '2m'));",
        ),
    ]);
    let summary = project.generate(&server, &[]).exits(0).json();
    assert_eq!(
        (&summary["tests"]["passed"], &summary["tests"]["kept"]),
        (&5.into(), &3.into()),
        "{}",
        project.suite()
    );
    assert_lacks(project.suite(), "km");
    assert!(summary["coverage"]["statements"].as_f64() < Some(100.0));
    project.shell("npx mocha --recursive test/generated").exits(0);
}

#[test]
fn a_test_that_any_other_can_make_fail_does_not_take_them_all_out() {
    let project = Project::with_source(
        "let calls = 0;\nexports.add = (a, b) => (calls++, a + b);\nexports.count = () => calls;",
    );
    let sums = (1..=4).map(|n| format!("it('adds {n}', () => assert.equal(add({n}, 0), {n}));"));
    let server = Server::knowing(&[
        ("add", &String::from_iter(sums)),
        ("count", "assert.equal(count(), 0);"),
    ]);
    assert_eq!(project.generate(&server, &[]).exits(0).json()["tests"]["kept"], 3);
    assert_lacks(project.suite(), "count()");
}

#[test]
fn a_test_that_formatting_breaks_takes_no_other_with_it() {
    let project = Project::with_source("exports.show = (x) => String(x);");
    let answer = "it('a', () => assert.equal(show(x=>x), 'x=>x'));
        it('b', () => assert.equal(show(1), '1')); it('c', () => assert.equal(show(2), '2'));";
    let summary = project.generate(&Server::knowing(&[("show", answer)]), &[]).exits(0).json();
    assert_eq!((&summary["tests"]["passed"], &summary["tests"]["kept"]), (&3.into(), &2.into()));
}

#[test]
fn since_aims_at_the_functions_that_changed() {
    let (project, server) = (Project::copy("tiny-calc"), server());
    project.commit();
    assert_eq!(project.generate(&server, &["--since", "HEAD"]).exits(0).json()["functions"], 0);
    project.edit("index.js", "a / b", "a / b + 0");
    project.edit("index.js", "  for (let i = 0; i < n; i++) out.push(i);\n", "");
    project.generate(&server, &["--since", "HEAD"]).exits(0);
    assert_eq!(
        items(&project.report()["functions"]).map(|function| &function["path"]).collect::<Vec<_>>(),
        ["tiny-calc.divide", "tiny-calc.range"]
    );
    assert_has(
        project.generate(&server, &["--since", "nowhere"]).exits(2).stderr,
        "cannot find what changed since `nowhere`",
    );
}

#[test]
fn any_printed_suite_is_read_back_and_printed_as_it_was() {
    let pieces =
        ["'", "\"", "`", "${", "\\", "\n", "\r\n", "*/", "//", "é", "\u{2028}", "});", " ", "a"];
    let imports = [
        ("const calc = require('tiny-calc');", "calc.add"),
        ("const { add } = require('tiny-calc');", "add"),
        ("import { add as path } from 'tiny-calc';", "path"),
        ("const add = require('tiny-calc');", "add.add"),
    ];
    let mut random = fastrand::Rng::with_seed(4);
    for (import, add) in imports {
        let mut text = || {
            let text: String =
                (0..random.usize(1..6)).map(|_| random.choice(pieces).unwrap()).collect();
            serde_json::Value::from(text)
        };
        let cases = (0..5).map(|number| {
            let (title, value) = (text(), text());
            format!("it({title}, () => {{ // {number}\nassert.equal({add}({value}, {number}), {value} + {number}); }});")
        });
        let answer = format!("{import}\n{}", cases.collect::<Vec<_>>().join("\n"));
        let project = Project::copy("tiny-calc");
        let first = project.generate(&Server::knowing(&[("add", &answer)]), &[]).exits(0).json();
        assert_eq!(first["tests"]["kept"], 5, "{answer}");
        let suite = project.suite();
        std::fs::remove_dir_all(project.root.join(".testwright")).unwrap();
        let other = Server::knowing(&[("range", "assert.deepEqual(range(2), [0, 1]);")]);
        project.generate(&other, &[]).exits(0);
        assert_has(project.suite(), &suite[suite.find("describe(").unwrap()..]);
        assert_has(project.suite(), "range(2)");
    }
}
