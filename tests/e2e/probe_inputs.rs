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
fn a_path_is_found_by_its_use_and_a_mark_of_no_width_is_escaped() {
    let source = "const fs = require('fs');
        exports.load = (where) => {
          const text = fs.readFileSync(where, 'utf8');
          return text.startsWith('\\ufeff') ? 'marked' : 'plain';
        };";
    let (project, _) = check(source, &["'plain'", "'\\ufeff", "a file with a byte order mark"]);
    assert_lacks(project.suite(), "\u{feff}");
}
