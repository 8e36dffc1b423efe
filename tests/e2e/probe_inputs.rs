//! The probe's inputs: by overload, from a registry or a long example, and those that it avoids.

use crate::harness::*;
use crate::probe::{check, probe};

#[test]
fn each_overload_gets_its_own_kinds_of_argument() {
    let project = Project::with_source(
        "class Span {
           constructor(size) { this.size = size; }
           grow(by) { return typeof by === 'number' ? this.size + by : new Span(this.size * by.size); }
           tag(labels) { return Object.keys(labels).length ? 'tagged' : 'bare'; }
         }
         exports.Span = Span;",
    );
    project.write(
        "index.d.ts",
        "export class Span {
           constructor(size: number); size: number;
           grow(by: number): number; grow(other: Span): Span;
           tag(labels: Record<string, unknown>): string;
         }",
    );
    assert_eq!(probe(&project, &[])["findings"], serde_json::json!([]));
    let suite = project.suite();
    assert_has(&suite, "returns a Span with size");
    [".grow({", ".tag(span)", ".tag(new"].iter().for_each(|part| assert_lacks(&suite, part));
}

#[test]
fn a_key_that_a_look_up_missed_is_registered_first() {
    let source = "const codecs = {};
        /** @param {string} name @param {Function} fn */
        exports.register = (name, fn) => { codecs[name] = fn; };
        /** @param {object} record */
        exports.encode = (record) => {
          const [key] = Object.keys(record);
          if (!codecs[key]) throw new Error('no such codec');
          return ['encoded', codecs[key](record[key])];
        };";
    check(source, &["lib.register('gizmo', ", "lib.encode({ gizmo: "]);
}

#[test]
fn an_example_may_be_long_and_pass_one_of_the_package_s_functions() {
    let project = Project::with_source(
        "exports.steps = (n) => [n, n + 1, n + 2];
         exports.fit = (data, model) => {
           const [a, b, c] = model(data.length);
           return b - a === 1 && c - b === 1 ? 'fits' : 'misses';
         };",
    );
    let data = vec!["7"; 90].join(", ");
    project.write("README.md", format!("```js\nlib.fit([{data}], lib.steps);\n```\n"));
    probe(&project, &[]);
    assert_has(project.suite(), ", lib.steps), 'fits')");
    assert_lacks(project.suite(), "7, 7, 7");
}

#[test]
fn a_list_is_sorted_where_the_name_says_so_and_its_items_are_of_the_sorts_in_the_docs() {
    let project = Project::with_source(
        "/** @param {number[]} xs */
         exports.spreadSorted = (xs) => Math.max(0, xs[xs.length - 1] - xs[0]);
         exports.total = (edits) => edits.reduce((sum, one) => sum + (one.cut ? -one.cut : one.pad), 0);",
    );
    project.write("README.md", "```js\nlib.total([{ cut: 1 }, { pad: 4 }]);\n```\n");
    let mut command = project.command(&["generate", "--model", "none", "--max-executions", "4000"]);
    Ran::of(command.env_remove("TESTWRIGHT_NO_PROBE").env_remove("TESTWRIGHT_NO_MUTATION"))
        .exits(0);
    let suite = project.suite();
    let lists =
        suite.split("lib.spreadSorted([").skip(1).map(|rest| rest.split(']').next().unwrap());
    let lists =
        Vec::from_iter(lists.map(|list| {
            Vec::from_iter(list.split(", ").map(|one| one.parse::<f64>().unwrap_or(0.0)))
        }));
    assert!(!lists.is_empty() && lists.iter().all(|list| list.is_sorted()), "{suite}");
    let mut objects = suite.split('{').filter_map(|rest| Some(rest.split_once('}')?.0));
    assert!(!objects.any(|one| one.contains("cut: ") && one.contains("pad: ")), "{suite}");
}

#[test]
fn no_finding_rests_on_a_wrapper_an_iterable_for_an_array_or_a_vanishing_number() {
    let source = "const wrap = (fn) => function () { return fn.apply(this, arguments); };
        exports.shout = wrap((text) => text.toUpperCase());
        /** @param {number[]} xs */
        exports.rest = (xs) => xs.slice(1);
        /** @param {number} n */
        exports.scale = (n) => (n !== 0 && n * n === 0 ? null.value : n * 2);";
    assert_eq!(check(source, &["lib.rest("]).1["findings"], serde_json::json!([]));
}

#[test]
fn a_stand_in_records_a_result_and_answers_with_one() {
    let source =
        "exports.tell = (value, listener) => { listener(null, [value]); listener(null, []); };
        exports.relay = (key, fetcher) => new Promise((resolve, reject) => {
          fetcher(key, (error, found) => (error ? reject(error) : resolve({ found })));
        });";
    let (project, _) =
        check(source, &["calls.push([a, b])", "=> callback(null, x)", "=> callback(new Error("]);
    ["'called'", "next();", "(resolve, reject) => reject("]
        .iter()
        .for_each(|part| assert_lacks(project.suite(), part));
}

#[test]
fn functions_that_get_no_tests_leave_the_search_to_those_that_do() {
    let helper = |number| format!("exports.other{number} = (n) => (n * n === {number}.5 ? 1 : 2);");
    let project = Project::with_source(&format!(
        "{} exports.route = (request) => {{
           if (request.method !== 'PURGE') return 405;
           if (request.role !== 'keeper') return 403;
           return request.depth === 41 ? 204 : 400;
         }};",
        String::from_iter((0..150).map(helper))
    ));
    probe(&project, &["--function", "lib.route"]);
    assert_has(project.suite(), "204");
}

#[test]
fn a_method_gets_what_worked_for_the_function_of_its_name() {
    let source = "function Box(value) { this.value = value; }
        const box = (module.exports = (value) => new Box(value));
        box.Box = Box;
        box.pluck = (holder, path) => holder.outer.inner[path.key].toFixed(1);
        Box.prototype.pluck = function (path) { return box.pluck(this.value, path); };";
    let project = Project::with_source(source);
    project.write(
        "README.md",
        "```js\nlib.pluck({ outer: { inner: { a: 7 } } }, { key: 'a' });\n```\n",
    );
    probe(&project, &[]);
    assert_has(project.suite(), ".pluck({ key: 'a' })");
}

#[test]
fn a_path_is_found_by_its_use_and_a_mark_of_no_width_is_escaped() {
    let source = "const fs = require('fs');
        exports.load = (where) => {
          const text = fs.readFileSync(where, 'utf8');
          return text.startsWith('\\ufeff') ? 'marked' : 'plain';
        };";
    let (project, _) = check(source, &["'plain'", "'\\ufeff", "a file with a byte order mark"]);
    assert_lacks(project.suite(), "\u{feff}");
}

#[test]
fn an_option_is_of_the_kind_that_its_use_calls_for_and_a_stream_is_one() {
    let source = "const read = (text, opts) => Object.keys(opts.alias ?? {}).includes(text) ? 'aliased' : text;
        exports.parse = (text, options) => read(text.trim(), Object.assign({ alias: undefined }, options));
        exports.gather = async (stream) => { let all = ''; for await (const part of stream) all += part; return all; };";
    let (project, _) = check(source, &["alias: {", "gather(Readable.from(['"]);
    assert_lacks(project.suite(), "alias: [");
}

#[test]
fn a_member_that_the_docs_omit_is_left_to_its_caller_and_one_that_they_call_is_public() {
    let project = Project::with_source(
        "exports.Table = class Table {
           look(word) { return this.fold(word) + '!'; }
           fold(word) { return word.toLowerCase(); }
           _t(word) { return `<${word.trim()}>`; }
         };",
    );
    project.write(
        "README.md",
        "```js\nconst table = new lib.Table();\ntable.look('Hi');\ntable._t('Hi');\n```\n",
    );
    probe(&project, &[]);
    [".look(", "._t("].iter().for_each(|part| assert_has(project.suite(), part));
    assert_lacks(project.suite(), ".fold(");
}
