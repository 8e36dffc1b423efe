//! Tests with no model, and beside one.

use serde_json::Value;

use crate::harness::*;

pub fn probe(project: &Project, arguments: &[&str]) -> Value {
    let mut command =
        project.command(&["generate", "--json", "--model", "none", "--max-executions", "3000"]);
    let ran = Ran::of(command.args(arguments).env_remove("TESTWRIGHT_NO_PROBE")).exits(0);
    assert_lacks(&ran.stderr, "warning");
    ran.json()
}

pub fn check(source: &str, parts: &[&str]) -> (Project, Value) {
    let project = Project::with_source(source);
    let summary = probe(&project, &[]);
    project.shell("TZ=Asia/Tokyo npx mocha --recursive test/generated").exits(0);
    parts.iter().for_each(|part| assert_has(project.suite(), part));
    (project, summary)
}

#[test]
fn it_covers_a_package_and_a_seed_gives_the_same_suite_with_any_jobs() {
    let suites = ["1", "2"].map(|jobs| {
        let project = Project::copy_of(&fixture("../../examples/tiny-kit"));
        let summary = probe(&project, &["--jobs", jobs]);
        assert_eq!(
            summary["coverage"],
            serde_json::json!({ "statements": 100.0, "branches": 100.0 })
        );
        let suite = project.suite();
        assert_eq!(probe(&project, &[])["tests"]["new"], 0);
        suite
    });
    assert_eq!(suites[0], suites[1]);
    assert_has(&suites[0], "record present behaviour");
    assert_has(&suites[0], "it('returns 10 for 15, 0 and 10'");
    assert_has(&suites[0], "name: 'RangeError'");
}

#[test]
fn it_finds_what_the_code_compares_reads_and_matches() {
    let source = r"exports.route = function (request) {
        if (request.method !== 'PURGE') return 405;
        if (!/^\/item-\d{3}$/.test(request.url)) return 404;
        return request.retries === 7919 ? 429 : 200;
    };";
    check(source, &["'PURGE'", "/item-", "retries: 7919"]);
}

#[test]
fn it_asserts_state_callbacks_promises_iterators_and_files() {
    let source = "const fs = require('fs');
        exports.Stack = class Stack {
          #items = []; _secret = 1;
          push(item) { this.#items.push(item); this._secret++; }
          pop() { if (this.#items.length === 0) throw new Error('empty'); return this.#items.pop(); }
          get size() { return this.#items.length; }
        };
        exports.later = (n, callback) => { setTimeout(() => callback(null, n * 2), 5); };
        exports.third = async (n) => n / 7001;
        exports.upTo = function* (count) { for (let i = 0; i < count; i++) yield i; };
        exports.save = (file, text) => { fs.writeFileSync(file, text.toUpperCase()); };";
    let parts = [
        "stack.size, 1",
        "message: 'empty'",
        "await new Promise",
        "Math.abs(",
        "[...lib.upTo(",
        "fs.readFileSync(",
    ];
    let (project, summary) = check(source, &parts);
    assert_eq!(summary["coverage"]["statements"], 100.0);
    assert_lacks(project.suite(), "_secret");
    assert_lacks(project.suite(), "push(stack)");
}

#[test]
fn each_part_of_a_test_makes_a_difference_and_the_whole_result_is_asserted() {
    let source =
        "exports.shuffle = (items) => [...items].sort(() => require('crypto').randomInt(3) - 1);
        exports.index = (name) => Object.assign(Object.create(null), { [name]: name.length });
        exports.trim = function (text, options = {}) {
          return options.digits ? text.replace(/[0-9]/g, '') : text.trim();
        };";
    let (project, _) = check(source, &["].sort(), [", "deepStrictEqual({ ...", "in some order"]);
    let suite = project.suite();
    let call =
        suite.lines().find(|line| line.contains("lib.trim(") && line.contains("digits: true"));
    assert!(call.unwrap().contains(|c: char| c.is_ascii_digit()), "{suite}");
}

#[test]
fn an_argument_suits_its_part_and_a_title_names_the_set_up() {
    let project = Project::with_source(
        "const rules = new Map();
        exports.define = (word, meaning) => { rules.set(word, meaning); };
        exports.look = (word) => (rules.has(word) ? `means ${rules.get(word)}` : 'unknown');
        exports.total = function (xs, mode) {
          if (mode === 'legacy') throw new Error('no such mode');
          let sum = 0;
          for (let i = 0; i < xs.length; i++) sum += xs[i];
          return sum;
        };
        /** @param {import('./types').Edit} edit */
        exports.size = (edit) => (edit.cut ? -edit.cut : edit.paste ? edit.paste.length : 0);",
    );
    project.write("types.d.ts", "export interface Edit { cut?: number; paste?: string }");
    probe(&project, &[]);
    let suite = project.suite();
    assert_has(&suite, "lib.total([1, 2, 3], 'legacy')");
    assert_has(&suite, "\" after define(\"");
    let edits = suite.split("lib.size(").skip(1).map(|rest| rest.split(')').next().unwrap());
    for edit in edits {
        assert!(edit == "{}" || edit.contains("cut") || edit.contains("paste"), "{suite}");
    }
}

#[test]
fn an_emitter_gets_named_events_and_one_listener_for_on_and_off() {
    let source = "exports.EventEmitter = class EventEmitter {
          #all = {};
          on(event, fn) { (this.#all[event] ??= []).push(fn); }
          off(event, fn) {
            const all = this.#all[event];
            if (!all) return 'unknown';
            if (!all.includes(fn)) return 'missing';
            all.splice(all.indexOf(fn), 1);
            return 'removed';
          }
        };";
    let (project, _) = check(source, &["const listener = ", ", listener), 'removed')"]);
    let suite = project.suite();
    assert!(suite.split(".on(").skip(1).all(|rest| rest.trim_start().starts_with('\'')), "{suite}");
}

#[test]
fn a_collection_is_made_by_a_later_overload_and_seen_through_to_array() {
    let project = Project::with_source(
        "exports.Stack = class Stack {
           constructor(items = []) { this._items = [...items]; }
           pop() { return this._items.pop(); }
           toArray() { return [...this._items]; }
         };",
    );
    project.write(
        "index.d.ts",
        "export class Stack { constructor(); constructor(items: number[]); pop(): any; toArray(): any }",
    );
    assert_eq!(probe(&project, &[])["findings"], serde_json::json!([]));
    assert_has(project.suite(), "stack = new lib.Stack([");
    assert_has(project.suite(), "stack.toArray(), [");
}

#[test]
fn a_text_has_words_between_its_marks_and_no_function_s_source() {
    let source = "exports.pairs = (text) => {
          const parts = text.split('&');
          return parts.length > 1 ? parts.map((part) => part.toUpperCase()) : null;
        };
        exports.encode = (value) =>
          typeof value === 'function' ? encodeURIComponent(value) : 'data';";
    let (project, _) = check(source, &["'data'"]);
    let suite = project.suite();
    let joins = |three: &[u8]| {
        three[1] == b'&' && three[0].is_ascii_alphanumeric() && three[2].is_ascii_alphanumeric()
    };
    assert!(suite.as_bytes().windows(3).any(joins), "{suite}");
    assert_lacks(&suite, "%3D%3E");
}

#[test]
fn a_crash_that_an_earlier_run_brought_about_is_no_finding() {
    let source = "const names = {};
        exports.extend = (more) => { Object.assign(names, more); };
        /** @param {string} key */
        exports.shout = (key) => (Object.hasOwn(names, key) ? names[key] : key).toUpperCase();";
    assert_eq!(check(source, &["lib.shout("]).1["findings"], serde_json::json!([]));
}

#[test]
fn it_pins_no_chance_time_path_machine_or_error_of_the_engine() {
    let source = "exports.roll = () => Math.random(); exports.now = () => Date.now(); exports.here = () => process.cwd();
        exports.worker = () => `job-${process.pid}`; exports.agent = () => `node/${process.version}`;
        const host = require('os').hostname(); exports.host = () => `at ${host}`;
        exports.shout = (text) => text.toUpperCase();";
    let (project, _) =
        check(source, &["lib.shout(", "lib.now(), 1705320000000", "lib.roll(), 0.5"]);
    let suite = project.suite();
    ["TypeError", "testwright-", "Math.abs", "node/v", "'at ", "endsWith"]
        .iter()
        .for_each(|part| assert_lacks(&suite, part));
    for start in ["job-", "node/"] {
        assert_has(&suite, &format!("startsWith('{start}')"));
    }
}

#[test]
fn dates_are_given_and_asserted_in_the_form_that_holds_in_every_zone() {
    let source = "exports.noon = (year) => new Date(2000 + year, 0, 1, 12);
        exports.epoch = (days) => [new Date(days * 864e5)];
        /** @param {Date} date */ exports.hour = (date) => date.getHours();
        /** @param {Date} date */ exports.utcHour = (date) => date.getUTCHours();";
    let parts =
        ["-01-01T12:00:00')", "T00:00:00.000Z')]", "hour(new Date(20", "utcHour(new Date('"];
    check(source, &parts);
}

#[test]
fn hooks_closures_and_objects_of_the_old_style_are_put_to_work() {
    let source = "function Money(cents) { this.cents = cents * 1; }
        Money.prototype = { toString() { return String(this.cents); }, label() { return '$' + this; } };
        exports.Money = Money;
        exports.parse = (text) => ({ _: text.split(' ') });
        exports.drive = (maker) => () => maker.apply(null).next().value + 10;
        exports.keep = (items, options) => (options.sift ? items.filter((one) => options.sift(one)) : null);
        exports.skips = (options) => (options.ignore.test('vendor.lock') ? 'skipped' : 'kept');";
    let parts = [".label(), '$", "{ _: ['", "drive(function* ()", "sift: (", "'skipped'"];
    assert_eq!(check(source, &parts).1["findings"], serde_json::json!([]));
}

#[test]
fn a_slow_function_is_no_hang() {
    let source = "/** @param {number} n */
        exports.grind = (n) => { let sum = 0; for (let i = 0; i < 200000; i++) sum += n; return sum; };
        exports.add = (a, b) => a + b;";
    assert_eq!(check(source, &["lib.add("]).1["findings"], serde_json::json!([]));
}

#[test]
fn a_hang_an_exit_and_a_crash_are_findings_and_the_search_goes_on() {
    let source =
        "/** @param {number} n */ exports.spin = (n) => { while (n !== 0) n -= 2; return 'even'; };
        exports.quit = () => process.exit(1);
        exports.stall = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);
        /** @param {number[]} list */ exports.first = (list) => list[0].toFixed(1);
        exports.add = (a, b) => a + b;";
    let project = Project::with_source(source);
    let summary = probe(&project, &["--all-findings"]);
    let found = |name: &str| {
        let finding =
            items(&summary["findings"]).find(|one| one["function"] == format!("lib.{name}"));
        finding.expect(name)["message"].as_str().unwrap()
    };
    assert_eq!(
        ["spin", "quit", "stall"].map(found),
        ["does not end", "calls process.exit()", "does not end"]
    );
    assert_has(found("first"), "throws TypeError");
    // A function that never returns, whatever it gets, is meant not to.
    let likely = items(&summary["findings"]).filter(|one| one["doubt"].is_null());
    assert_eq!(Vec::from_iter(likely.map(|one| &one["id"])), ["first:crash", "spin:hang"]);
    assert_has(project.suite(), "lib.add(");
}

#[test]
fn work_that_never_ends_does_not_spoil_later_runs() {
    let source = "exports.listen = () => { new MessageChannel().port1.on('message', () => {}); };
        exports.third = async (n) => (n === 7001 ? 'found' : n / 3);";
    check(source, &["'found'"]);
}

#[test]
fn a_queue_that_waits_for_a_dropped_timer_does_not_spoil_later_runs() {
    let source = "const tasks = [];
        const flush = () => tasks.splice(0).forEach((task) => task());
        const later = (task, wait) => { if (tasks.push(task) === 1) setTimeout(flush, wait); };
        exports.nap = () => { later(() => {}, 5000); return 'asleep'; };
        exports.third = (n) => new Promise((give) => later(() => give(n === 7001 ? 'found' : n / 3), 1));";
    check(source, &["'found'"]);
}

#[test]
fn an_excluded_function_is_never_called_and_other_shapes_of_package_work() {
    let project =
        Project::with_source("exports.keep = (n) => n + 1; exports.wipe = () => process.exit(1);");
    assert_eq!(probe(&project, &["--exclude", "wipe"])["findings"], serde_json::json!([]));
    for shape in ["esm-only", "ts-source-only"] {
        let project = Project::copy(&format!("packages/{shape}")).with_runners();
        let summary = probe(&project, &[]);
        assert!(summary["coverage"]["statements"].as_f64() > Some(90.0), "{summary}");
        project.shell(summary["command"].as_str().unwrap()).exits(0);
    }
}

#[test]
fn what_typescript_calls_private_is_neither_called_nor_asserted() {
    let project = Project::with_source(
        "exports.Tally = class Tally {
           constructor(step) { this.step = step; this.sum = 0; this.calls = 0; }
           add() { this.note(); this.sum += this.step; }
           note() { return ++this.calls; }
         };",
    );
    project.write(
        "index.d.ts",
        "export class Tally { constructor(step: number); sum: number; private calls; private note; add(): void; }",
    );
    assert_eq!(probe(&project, &[])["findings"], serde_json::json!([]));
    assert_has(project.suite(), ".sum");
    ["calls", "note"].iter().for_each(|part| assert_lacks(project.suite(), part));
}

#[test]
fn inherited_fields_have_their_types_and_a_refused_locale_is_no_finding() {
    let project = Project::with_source(
        "exports.shout = (id, { cut, locale } = {}) => (cut ? cut(id) : id.toLocaleUpperCase(locale));",
    );
    project.write(
        "index.d.ts",
        "type Options = Middle & { locale?: string }; interface Middle extends Base {}
         interface Base { cut?: (text: string) => string } type Id = { brand: 'id' } & string;
         export function shout(id: Id, options?: Options): unknown;",
    );
    assert_eq!(probe(&project, &[])["findings"], serde_json::json!([]));
    assert_has(project.suite(), "cut: ");
}

#[test]
fn the_model_is_asked_again_only_where_it_can_add_and_its_wrong_answers_are_seeds() {
    let project = Project::with_source(
        "exports.add = (a, b) => a + b; exports.twice = (n) => n * 2;
         exports.open = (word) => require('crypto').createHash('md5').update(word).digest('hex').startsWith('c8dae1') ? 'open' : 'shut';",
    );
    let server = Server::knowing(&[("open", "assert.equal(open('sesame'), 'ajar');")]);
    let mut command = project.generation(&server, &["--max-executions", "2000"]);
    Ran::of(command.env_remove("TESTWRIGHT_NO_PROBE")).exits(0);
    let times = |name: &str| server.asked().iter().filter(|asked| asked.function() == name).count();
    assert!(times("twice") == 1 && times("open") > 1);
    assert_has(project.suite(), "lib.open('sesame'), 'open'");
}
