//! What the probe asserts beside a result: later callbacks, events and printed text.

use crate::harness::*;
use crate::probe::check;

#[test]
fn a_test_waits_for_a_callback_that_comes_after_a_turn_or_a_timer() {
    let source = "exports.soon = (fn) => { process.nextTick(fn, 'tick'); };
        exports.debounce = (fn, wait) => {
          let last;
          const fire = () => (Date.now() - last < wait ? setTimeout(fire, 1) : fn('calm'));
          return () => { last = Date.now(); setTimeout(fire, wait); };
        };";
    let parts = ["setImmediate(resolve)", "['tick']", "setTimeout(resolve, ", "['calm']"];
    let (project, summary) = check(source, &parts);
    assert_eq!(summary["findings"], serde_json::json!([]));
    assert_lacks(project.suite(), ", -");
}

#[test]
fn no_test_waits_by_the_clock_for_files_or_for_a_chain_of_timers() {
    let source = "const fs = require('fs');
        exports.peek = (file, fn) => { fs.stat(file, (error) => fn(error ? 'none' : 'some')); };
        exports.relay = (fn) => { setTimeout(() => setTimeout(fn, 5, 'late'), 5); };
        exports.add = (a, b) => a + b;";
    let (project, _) = check(source, &["lib.add("]);
    // Fake timers are fine, and name the functions that they replace.
    ["setImmediate(", "setTimeout("].iter().for_each(|part| assert_lacks(project.suite(), part));
}

#[test]
fn what_is_printed_is_asserted_unless_it_comes_only_once() {
    let source = "let hasWarned = false;
        exports.greet = (name) => { console.log('Hi', name); };
        exports.old = (n) => {
          if (!hasWarned) console.warn('old() is going away');
          hasWarned = true;
          return n + 1;
        };";
    let parts = ["prints \"Hi\"", "printed, [['Hi', '", "console.log = original", "lib.old("];
    assert_lacks(check(source, &parts).0.suite(), "going away");
}

#[test]
fn it_listens_for_what_an_object_emits_and_for_what_its_field_is_told() {
    let source = "const { EventEmitter } = require('events');
        exports.Loader = class Loader extends EventEmitter {
          constructor() { super(); process.nextTick(() => this.#start()); }
          #start() { if (this.emit('warmed-up', 42)) this.count = 1; }
        };
        exports.channel = () => {
          const watchers = [];
          return {
            view: { watch(fn) { watchers.push(fn); } },
            send(text) { for (const fn of watchers) queueMicrotask(() => fn(`<${text}>`)); },
          };
        };";
    let (project, _) = check(source, &["emits \"warmed-up\" with 42", "view.watch(", "'<"]);
    assert_lacks(project.suite(), "MaxListeners");
}

#[test]
fn a_callback_may_end_a_loop_and_a_varying_result_leaves_the_error_asserted() {
    let source = "exports.each = (items, fn) => {
          for (const item of items) if (fn(item) === false) break;
        };
        exports.draw = (callback) => { callback(null, require('crypto').randomInt(1e9)); };";
    check(source, &["return false;", "strictEqual(error, null)", "typeof result, 'number'"]);
}

#[test]
fn an_earlier_call_is_waited_for_and_what_it_resolves_to_has_tests() {
    let source = "const soon = () => new Promise((resolve) => setImmediate(resolve));
        exports.open = async () => {
          const all = new Map();
          return {
            async put(key, value) { await soon(); all.set(key, value); },
            async has(key) { return all.has(key) ? 'stored' : 'absent'; },
          };
        };";
    check(source, &["= await lib.open();", "await open.put(", "'stored'"]);
}

#[test]
fn no_test_pins_the_width_of_the_terminal() {
    let source = "exports.rule = (mark) => mark.trim().repeat(process.stdout.columns ?? 2);
        exports.add = (a, b) => a + b;";
    assert_lacks(check(source, &["lib.add("]).0.suite(), "appleapple");
}
