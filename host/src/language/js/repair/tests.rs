//! What each rule makes of an answer, and what holds for any answer.

use super::*;
use crate::language::js::fences::find_code;
use crate::language::js::package::Assertions;

/// For a package `calc` that exports `add` and `divide`.
fn repaired(code: &str, style: Style) -> Vec<Candidate> {
    let module =
        serde_json::json!({ "specifier": "calc", "binding": "calc", "keys": ["add", "divide"] });
    let globals =
        ["Error", "RangeError", "Math", "Array", "Object", "NaN", "setTimeout", "undefined"];
    let context = Context {
        modules: &[serde_json::from_value(module).unwrap()],
        globals: &globals.map(String::from).into(),
        style,
        has_expect: style.assertions == Assertions::Expect,
        function: &Function {
            path: "calc.add".into(),
            module: "calc".into(),
            ..Function::default()
        },
    };
    repair(code, &context)
}

fn squeezed(text: &str) -> String {
    text.split_whitespace().collect()
}

/// Each expected test is written without its imports.
#[track_caller]
fn check(answer: &str, expected: &[&str]) {
    let tests = repaired(answer, Style::default()).into_iter().map(|test| {
        assert!(test.refusal.is_none(), "{answer}: {:?}", test.refusal);
        squeezed(test.source.split_once("\n\n").unwrap().1)
    });
    assert_eq!(Vec::from_iter(tests), Vec::from_iter(expected.iter().copied().map(squeezed)));
}

#[test]
fn one_rule_at_a_time() {
    let cases = [
        ("() => { assert.ok(add(1, 2))); }", "() => { assert.ok(add(1, 2)); }"),
        ("() => { assert.ok(add(1, 2); }", "() => { assert.ok(add(1, 2)); }"),
        ("() => { assert.ok(await add()); }", "async () => { assert.ok(await add()); }"),
        ("(done) => { assert.ok(add()); }", "() => { assert.ok(add()); }"),
        ("function (done) { assert.ok(add()); done(); }", "function () { assert.ok(add()); }"),
        ("() => { add(() => done()); }", "(done) => { add(() => done()); }"),
        ("() => { assert.rejects(add()); }", "async () => { await assert.rejects(add()); }"),
        ("() => { console.log('a'); assert.ok(add()); }", "() => { assert.ok(add()); }"),
        ("() => { var a = 1, b; assert(add(a)); }", "() => { const a = 1; assert(add(a)); }"),
        (
            "() => { const a: number = add<1>(1 as any)!; assert(a); }",
            "() => { const a = add(1); assert(a); }",
        ),
        ("() => { assert(add((a?: 1): 2 => a)); }", "() => { assert(add((a) => a)); }"),
        ("(t) => { t.diagnostic('a'); t.assert.ok(add()); }", "() => { assert.ok(add()); }"),
        (
            "async () => { await expect(add()).resolves.toBe(3); }",
            "async () => { assert.strictEqual((await add()), 3); }",
        ),
        ("() => { a = add(); assert(a); }", "() => { const a = add(); assert(a); }"),
        ("() => { const a = add(); assert(add()); }", "() => { add(); assert(add()); }"),
    ];
    for (written, expected) in cases {
        check(&format!("it('sums', {written});"), &[&format!("it('sums', {expected});")]);
    }
}

#[test]
fn the_package_is_not_one_of_its_own_exports() {
    let answer = "import { calc } from 'calc'; it('sums', () => { assert(calc.add(1)); });";
    assert!(repaired(answer, Style::default())[0].source.contains("const calc = require('calc');"));
}

#[test]
fn the_inner_tests_of_nodes_runner_become_cases() {
    check(
        "test('all', async (t) => { const two = 2;
           await t.test('one', () => { assert(add(1)); });
           await t.test('two', (t) => { t.assert.ok(add(two)); }); });",
        &[
            "describe('all', () => { it('one', () => { assert(add(1)); }); });",
            "describe('all', () => { const two = 2; it('two', () => { assert.ok(add(two)); }); });",
        ],
    );
}

#[test]
fn a_negation_that_would_claim_less_is_refused() {
    let answer = "it('a', () => { expect(add()).not.toEqual({ a: 1 }); });";
    let [test] = &repaired(answer, Style::default())[..] else { panic!("not one test") };
    assert!(test.refusal.is_some(), "{}", test.source);
}

#[test]
fn a_file_that_is_written_goes_in_a_temporary_folder() {
    check(
        "it('saves', () => { const file = 'a.json'; fs.writeFileSync(file, '1'); assert(add('a.json')); });",
        &["it('saves', () => { const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'test-'));
           try { const file = path.join(folder, 'a.json'); fs.writeFileSync(file, '1');
                 assert(add(path.join(folder, 'a.json'))); }
           finally { fs.rmSync(folder, { recursive: true }); } });"],
    );
    check(
        "it('saves', (done) => { add().save('/tmp/a.json', () => { assert(add()); done(); }); });",
        &["it('saves', (done) => { const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'test-'));
           add().save(path.join(folder, 'a.json'), () => { assert(add()); done(); }); });"],
    );
    check(
        "it('saves', () => { const at = calc.mkdtempSync('a'); assert(calc.add(at)); calc.rmSync(at); });",
        &[
            "it('saves', () => { const at = fs.mkdtempSync('a'); assert(calc.add(at)); fs.rmSync(at); });",
        ],
    );
    for same in [
        "assert(add().write('/etc/tmp/a.json'));",
        "assert(add().rmSync('a'));",
        "assert.throws(() => calc.rmSync('a'));",
        "const calc = add(); calc.rmSync('a'); assert(calc);",
        "add().save('/tmp/a.json'); assert(!fs.existsSync('/tmp' + '/a.json'));",
        "add().save('/tmp/a.json'); add().save('a.json'); assert(add());",
        "assert.equal(add().save('a.json'), 'a.json');",
        "assert(add().write('Hi. ok'));",
        "assert(add('a.json'));",
    ] {
        let test = format!("it('saves', () => {{ {same} }});");
        check(&test, &[&test]);
    }
}

#[test]
fn matchers_claim_what_they_claimed() {
    let cases = [
        ("expect(add()).toBe(3)", "assert.strictEqual(add(), 3)"),
        ("expect(add()).not.toBe(3)", "assert.notStrictEqual(add(), 3)"),
        ("expect(add()).to.deep.equal([3])", "assert.deepStrictEqual(add(), [3])"),
        ("expect(add()).to.be.null", "assert.strictEqual(add(), null)"),
        ("expect(add()).to.not.be.above(2)", "assert.ok(!(add() > 2))"),
        ("expect(add()).toBeCloseTo(1 + 2)", "assert.ok(Math.abs(add() - (1 + 2)) < 0.005)"),
        ("expect(add()).toHaveLength(2)", "assert.strictEqual(add().length, 2)"),
        ("expect(add).toThrow(RangeError)", "assert.throws(add, RangeError)"),
        ("assert.isTrue(add())", "assert.strictEqual(add(), true)"),
    ];
    let case = |claim| format!("it('sums', () => {{ {claim}; }});");
    cases.into_iter().for_each(|(theirs, ours)| check(&case(theirs), &[&case(ours)]));
    check(
        &format!("const assert = require('assert/strict'); {}", case("assert.equal(add(), 3)")),
        &[&case("assert.strictEqual(add(), 3)")],
    );
}

#[test]
fn each_case_takes_the_hooks_around_it_and_the_declarations_that_it_needs() {
    check(
        "describe('calc.add', () => { const two = 2; let one; beforeEach(() => { one = 1; });
           it.only('one', () => { assert(add(one)); });
           it.skip('none', () => {});
           context('more', () => { it.skip('two', () => { assert(add(two)); }); }); });",
        &[
            "describe('', () => { let one; beforeEach(() => { one = 1; });
               it('one', () => { assert(add(one)); }); });",
            "describe('', () => { const two = 2; let one; beforeEach(() => { one = 1; });
               describe('more', () => { it('two', () => { assert(add(two)); }); }); });",
        ],
    );
}

#[test]
fn an_answer_in_the_packages_own_idiom_stays_as_it_is() {
    for (framework, assertions, test) in [
        (
            Framework::Vitest,
            Assertions::Expect,
            "test.each([[1, 2]])('adds %d', (a, b) => { expect(add(a, vi.fn())).toMatchObject({ b }); });",
        ),
        (
            Framework::Jest,
            Assertions::Expect,
            "it('sums', () => { expect(add()).toEqual([expect.any(Array)]); });",
        ),
        (
            Framework::Mocha,
            Assertions::Chai,
            "it('sums', () => { expect(add()).to.have.keys('a').and.be.ok; });",
        ),
        (
            Framework::Node,
            Assertions::Node,
            "it('sums', (t) => { t.mock.method(Math, 'min'); assert(add()); });",
        ),
    ] {
        let [one] = &repaired(test, Style { framework, assertions, ..Style::default() })[..] else {
            panic!("not one test: {test}")
        };
        assert!(one.refusal.is_none() && one.source.contains(test), "{one:?}");
    }
}

#[test]
fn a_test_imports_only_the_types_that_it_uses() {
    let answer =
        "import { add, type A, type B } from 'calc'; it('sums', () => { assert(add(1 as A)); });";
    let test =
        repaired(answer, Style { esm: true, typescript: true, ..Style::default() }).remove(0);
    assert!(
        test.source
            .contains("import { add } from 'calc';\n\nimport type { A } from 'calc';\n\nit("),
        "{test:?}"
    );
}

#[test]
fn an_answer_that_was_cut_off_keeps_its_whole_statements() {
    check(
        "it('a', () => { assert.equal(add(1, 2), 3);\n assert.equal(add(10, 20), 3",
        &["it('a', () => { assert.equal(add(1, 2), 3); });"],
    );
}

#[test]
fn a_title_that_says_nothing_is_made_from_the_assertion() {
    check(
        "it('test calc.add', () => { assert.equal(add(1, 2), 3); });",
        &["it('returns 3 for 1 and 2', () => { assert.equal(add(1, 2), 3); });"],
    );
}

#[test]
fn imports_are_corrected_and_follow_the_module_system() {
    let answer = "const fs = require('fs'); const { add } = require('./calc'); it('a', () => { assert(add(divide())); });";
    let header = |esm| {
        let tests = repaired(answer, Style { esm, ..Style::default() });
        tests[0].source.split_once("\n\n").unwrap().0.to_owned()
    };
    assert_eq!(
        header(false),
        "const assert = require('node:assert');\nconst { add, divide } = require('calc');"
    );
    assert_eq!(
        header(true),
        "import assert from 'node:assert';\nimport { add, divide } from 'calc';"
    );
}

#[test]
fn what_cannot_be_mended_is_refused_with_the_reason() {
    let cases = [
        (" \n", "holds no code"),
        ("const a = 1;", "no complete test"),
        ("it('a', => 1);", "SyntaxError"),
        ("it('a', () => { assert.throws(() => mul(1)); });", "mul is not defined"),
        (&";".repeat(70_000), "64 KiB"),
    ];
    for (answer, reason) in cases {
        let refusal = repaired(answer, Style::default()).remove(0).refusal.unwrap();
        assert!(refusal.failure.unwrap().message.contains(reason), "{reason}");
    }
}

/// Every answer and test among the fixtures.
fn corpus() -> Vec<String> {
    let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/fixtures");
    let folders = ["answers", "verdicts/cases"].map(|folder| format!("{fixtures}/{folder}"));
    let entries = folders.iter().flat_map(|folder| {
        walkdir::WalkDir::new(folder).min_depth(1).sort_by_file_name().into_iter()
    });
    let texts = entries.map(|entry| std::fs::read(entry.unwrap().path()).unwrap());
    texts.map(|bytes| crate::domain::text::decode(&bytes)).collect()
}

fn damage(text: &mut String, other: &str, random: &mut fastrand::Rng) {
    const SCRAPS: &[&str] = &[
        "(",
        ")",
        "{",
        "}",
        "[",
        "]",
        ";",
        ",",
        "'",
        "`",
        "\n",
        "\r\n",
        "é",
        "😀",
        "\u{2028}",
        "//",
        "/*",
        "```",
        "await ",
        "async ",
        "done",
        "done();",
        "expect(",
        ".not",
        ".to.be.a('é')",
        "it(",
        "let a;",
        "this.",
        "return ",
        "import ",
        "export ",
        "...",
        "=>",
        ": number",
    ];
    let mut range = |text: &str| {
        let start = text.floor_char_boundary(random.usize(..=text.len()));
        start..text.floor_char_boundary(start + random.usize(..80))
    };
    let (here, there) = (range(text), range(other));
    match random.u8(..5) {
        0 => text.truncate(here.start),
        1 => text.replace_range(here, ""),
        2 => text.insert_str(here.start, &other[there]),
        _ => text.insert_str(here.start, SCRAPS[random.usize(..SCRAPS.len())]),
    }
}

#[test]
fn any_answer_gives_tests_that_parse_or_a_refusal() {
    let (corpus, mut mended) = (corpus(), 0);
    for seed in 0..4000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut answer = corpus[random.usize(..corpus.len())].clone();
        for _ in 0..random.u8(1..4) {
            damage(&mut answer, &corpus[random.usize(..corpus.len())], &mut random);
        }
        let style = Style { esm: random.bool(), typescript: random.bool(), ..Style::default() };
        for code in find_code(&answer) {
            let tests = repaired(&code, style);
            assert!(!tests.is_empty(), "seed {seed}");
            for test in tests.into_iter().filter(|test| test.refusal.is_none()) {
                let error =
                    syntax::parse(&test.source, style.typescript, |tree| tree.error.clone());
                assert!(error.is_none(), "seed {seed}: {}", test.source);
                mended += 1;
            }
        }
    }
    assert!(mended > 500, "only {mended} tests came through");
}

#[test]
fn no_cut_changes_what_an_assertion_claims() {
    let claims = [
        "assert.strictEqual(add(100, 20), 120);",
        "assert.deepStrictEqual(add([1],\n[2]), [1,\n2]);",
        "assert.throws(() => {\ndivide(1, 0);\n}, RangeError);",
    ];
    let answer =
        format!("describe('a', () => {{\nit('b', () => {{\n{}\n}});\n}});", claims.join("\n"));
    let mut seen = HashSet::new();
    for cut in 0..=answer.len() {
        let tests = repaired(&answer[..cut], Style::default());
        for Candidate { source, .. } in tests.into_iter().filter(|test| test.refusal.is_none()) {
            let whole = claims.iter().filter(|claim| source.contains(claim.trim_end_matches(';')));
            assert_eq!(source.matches("assert.").count(), whole.clone().count(), "{source}");
            seen.insert(whole.count());
        }
    }
    assert!(seen.contains(&1) && seen.contains(&3));
}
