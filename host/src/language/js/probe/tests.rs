//! What holds for any program that the search can make.

use serde_json::json;

use super::code::Names;
use super::controls::Part;
use super::observation::Observation;
use super::target::Target;
use super::value::Value;
use super::*;
use crate::domain::Function;
use crate::language::js::imports::{Import, What};
use crate::language::js::syntax;

fn knowing(body: &str) -> Knowledge {
    let function = Function {
        signature: "mix".into(),
        body: Some(body.into()),
        facts: [("js/kind".into(), "function".into())].into(),
        ..Function::default()
    };
    let import = Import::new("lib", What::Named("mix".into()), "mix");
    let target = Target::new(&function, Role::Wanted, import, "mix".into(), &[]);
    Knowledge::new(
        vec![target],
        Default::default(),
        Vec::new(),
        Default::default(),
        Default::default(),
    )
}

fn knowledge() -> Knowledge {
    knowing(
        r"function mix(text, items, options, callback, file, ...a) { return a.default === '\'\n\\\u2028${' || a.__proto__ > 1e21; }",
    )
}

fn programs(known: &Knowledge, seed: u64) -> Vec<Program> {
    let mut generator = Generator { known, function: Some(0), random: &mut Rng::with_seed(seed) };
    let mut all = Vec::from_iter(generator.generate(0));
    for _ in 0..10 {
        all.extend(generator.mutate(&all[all.len() - 1], &[], &all[0]));
    }
    all
}

fn seen(value: serde_json::Value) -> serde_json::Value {
    json!({ "how": "returned", "threw": false, "value": value, "calls": { "list": [[], 0, true] },
        "changes": [], "files": [], "patches": [], "foreign": false })
}

/// `told` has what differs from a run that gives 7.
fn reply(told: serde_json::Value) -> Reply {
    let list = |key: &str| told.get(key).cloned().unwrap_or(json!([]));
    let seen = seen(told.get("value").cloned().unwrap_or(json!({ "code": "7" })));
    let parts = json!([0, told["fault"], list("signs"), list("miscasts"), [], [], seen, null]);
    serde_json::from_value(parts).unwrap()
}

#[test]
fn a_type_whose_methods_give_that_type_has_values_that_end() {
    let mut known = knowing("function mix(chain) { return chain.add().times(); }");
    let method = json!({ "method": { "named": "#0" } });
    let fields = json!([["add", method, false], ["times", method, false]]);
    known.types = serde_json::from_value(json!({ "#0": { "record": fields } })).unwrap();
    for seed in 0..20 {
        let random = &mut Rng::with_seed(seed);
        let mut generator = Generator { known: &known, function: Some(0), random };
        assert!(generator.value(&types::Type::Named("#0".into()), 0).is_fake());
    }
}

#[test]
fn an_example_promises_nothing_that_its_text_leaves_open() {
    let known = knowing("function mix(text, size) { return text + size; }");
    for (example, promises) in [
        ("mix('c', 3) // => 'c3'", 1),
        ("mix() // => 4", 0),
        (r"mix('[', 3) // => '\[3'", 0),
        ("const key = { id: 1 };\nmix(mix(key), key) // => true", 0),
    ] {
        assert_eq!(known.promises_in(example, 0).len(), promises, "{example}");
    }
}

#[test]
fn each_rule_applies_to_its_case_and_to_no_other() {
    let mut known =
        knowing("function mix(text, size, onEnd = null) { return text.trim() + size; }");
    known.study(&[vec!["mix('a b', 2); mix('c', 3) // => 7".into()]]);
    known.promises = known.promises_in("mix('c', 3) // => 8", 0).into_iter().collect();
    let list = |item: &str| json!({ "value": { "list": [[{ "code": item }], 1, true] } });
    let (usual, nothing) = ("mix('apple', 2)", json!({}));
    for (code, told, expected) in [
        (usual, nothing.clone(), None),
        (usual, json!({ "fault": "endless" }), Some(Rule::Unfinished)),
        (usual, json!({ "fault": "outside" }), Some(Rule::Outside)),
        ("mix('c', 3)", nothing.clone(), Some(Rule::ShowsBug)),
        (usual, json!({ "fault": "engine" }), Some(Rule::Crash)),
        (usual, json!({ "signs": ["garbage"] }), Some(Rule::Garbage)),
        ("mix([], 2)", nothing.clone(), Some(Rule::BreaksTypes)),
        (usual, json!({ "signs": ["unheard"] }), Some(Rule::IdleStep)),
        (usual, json!({ "value": { "code": "undefined" } }), Some(Rule::ShowsNothing)),
        (usual, json!({ "value": { "type": "number" } }), Some(Rule::ShowsLittle)),
        (usual, json!({ "miscasts": ["number as flag"] }), Some(Rule::Miscast)),
        ("mix('apple', 2, () => 1, 4)", nothing.clone(), Some(Rule::UnusedInput)),
        ("mix('apple', -2)", nothing.clone(), Some(Rule::Misfit)),
        ("mix(')(:|~', 2)", nothing.clone(), Some(Rule::GarbledText)),
        ("mix('apple', 1e200)", nothing.clone(), Some(Rule::ExtremeNumber)),
        (usual, list("undefined"), Some(Rule::Hole)),
        ("mix('apple')", nothing.clone(), Some(Rule::MissingArgument)),
        (
            usual,
            json!({ "signs": ["threw"], "value": { "error": [["name", { "text": "URIError" }]] } }),
            Some(Rule::LeakedError),
        ),
        (usual, json!({ "value": { "text": "long ".repeat(60) } }), Some(Rule::TooLarge)),
        (usual, json!({ "signs": ["doubtful"] }), Some(Rule::Doubtful)),
        ("mix('a~^b', 2)", nothing.clone(), Some(Rule::StrangeText)),
        (usual, json!({ "signs": ["wavers"] }), Some(Rule::Unsteady)),
        (usual, json!({ "signs": ["threw"] }), Some(Rule::Fails)),
        (usual, json!({ "signs": ["printed"] }), Some(Rule::SideEffect)),
        (usual, json!({ "value": { "text": "apple" } }), Some(Rule::DullResult)),
        ("mix('apple', 2, () => 1)", json!({ "signs": ["uncalled"] }), Some(Rule::IdleCallback)),
        ("mix('applple', 2)", nothing.clone(), Some(Rule::StrangeText)),
    ] {
        let trace = known.judge(&known.programs_in(code, 0)[0], &reply(told.clone()), &[]);
        assert_eq!(trace.rules.iter().next(), expected, "{code} {told}");
    }
    known.targets[0].is_undocumented = true;
    let trace = known.judge(&known.programs_in(usual, 0)[0], &reply(nothing.clone()), &[]);
    assert_eq!(trace.rules, Rules::only(Rule::PrivateHelper));
    (known.targets[0].role, known.targets[0].is_undocumented) = (Role::Helper, false);
    let trace = known.judge(&known.programs_in(usual, 0)[0], &reply(nothing), &[]);
    assert_eq!(trace.rules, Rules::only(Rule::WrongFunction));
}

#[test]
fn a_value_is_unlike_the_examples_unless_the_code_looks_for_its_kind() {
    let mut known = knowing("function mix(input) { return input; }");
    known.study(&[vec!["mix('a b')".into()]]);
    let rules = |known: &Knowledge| known.read(&known.programs_in("mix(2)", 0)[0], &[]).rules;
    assert_eq!(rules(&known), Rules::only(Rule::UnlikeExamples));
    known.evidence.note_test("input", "number");
    assert_eq!(rules(&known), Rules::default());
}

#[test]
fn a_text_out_of_form_costs_more_unless_it_is_refused() {
    let mut known = knowing("function mix(input) { return input; }");
    known.study(&[vec!["mix('1.2.3'); mix('<your text>')".into()]]);
    let is_out = |code, told| {
        known.judge(&known.programs_in(code, 0)[0], &reply(told), &[]).rules.has(Rule::OutOfForm)
    };
    assert!(is_out("mix('apple')", json!({})));
    assert!(!is_out("mix('4.5.6')", json!({})));
    assert!(!is_out("mix('apple')", json!({ "signs": ["threw"] })));
    assert_eq!(known.examples.len(), 1);
}

#[test]
fn two_arguments_of_one_shape_shrink_in_step() {
    let known = knowing("function mix(a, b) { return a === b; }");
    let [big, small] = ["mix([{ x: /a/ }], [{ x: /b/ }])", "mix([/a/], [/b/])"]
        .map(|code| known.programs_in(code, 0).remove(0));
    assert!(known.simpler(&big, false).contains(&small));
}

#[test]
fn a_title_says_in_words_what_its_values_would_hide() {
    let mut known = knowing("function mix(text, options) { return options.wide ? text : ''; }");
    known.evidence.note_field("wide");
    let long = "the quick brown fox jumps over the lazy dog";
    let title = |code: &str, value: String| {
        let first = known.programs_in("mix('apple')", 0).pop();
        let contrast = super::contrast::Contrast { first, ..Default::default() };
        let seen = serde_json::from_value(seen(json!({ "text": value }))).unwrap();
        known.titles(&known.programs_in(code, 0)[0], &seen, &contrast).remove(0)
    };
    assert_eq!(
        title(&format!("mix('{long}')"), long.replace("fox", "cat")),
        r#"replaces "fox" with "cat""#
    );
    assert_eq!(title("mix('a', { wide: true })", "b\n".repeat(9)), "applies the wide option");
    assert_eq!(title("mix(' a')", "A".into()), r#"returns "A" for " a" (leading whitespace)"#);
}

#[test]
fn a_title_shows_a_text_with_no_escapes_of_its_own() {
    let code = Names::NONE.value(&Value::Array(vec![Value::text("it's\\\n"), Value::text("\t")]));
    assert_eq!(wording::short(code, 40).unwrap(), r#"["it's\↵", "\t"]"#);
}

#[test]
fn a_control_shows_a_part_to_be_idle_only_if_the_result_is_the_same() {
    let (whole, mut control) = (reply(json!({})), reply(json!({})));
    let worst = |part: Part, control: &Reply| part.rules(&whole, control).iter().next();
    assert_eq!(worst(Part::Data, &control), Some(Rule::UnusedInput));
    control.hits = [4].into();
    let all = [Part::Step, Part::Option, Part::Data].map(|part| worst(part, &control));
    assert_eq!(all, [Some(Rule::IdleStep), Some(Rule::IdleOption), None]);
    assert_eq!(worst(Part::Step, &reply(json!({ "value": { "code": "8" } }))), None);
}

#[test]
fn a_printed_literal_reads_back_as_itself() {
    let (known, mut checked) = (knowledge(), 0);
    let is_literal = |value: &Value| {
        use Value::*;
        matches!(value, Undefined | Null | Bool(_) | Text(_) | Array(_) | Object(_))
            || matches!(value, Number(bits) if !f64::from_bits(*bits).is_nan())
    };
    for program in (0..200).flat_map(|seed| programs(&known, seed)) {
        for value in &program.last().arguments {
            let mut all_are = true;
            value.visit(&mut |part| all_are &= is_literal(part));
            if all_are {
                let code = format!("mix({})", Names::NONE.value(value));
                assert_eq!(
                    known.programs_in(&code, 0)[0].last().arguments,
                    std::slice::from_ref(value),
                    "{code}"
                );
                checked += 1;
            }
        }
    }
    assert!(checked > 1000);
}

#[test]
fn a_program_and_its_simpler_forms_print_as_tests_that_parse() {
    let known = knowledge();
    let seen: Observation = serde_json::from_value(seen(json!({ "text": "'\n" }))).unwrap();
    for program in (0..25).flat_map(|seed| programs(&known, seed)) {
        for program in known.simpler(&program, false).into_iter().chain([program]) {
            let (named, contrast) = (program.with_fresh("gizmo"), Default::default());
            let title = &known.titles(&named, &seen, &contrast)[0];
            let test = known.case(title, &named, &Notes::default(), &seen, &[], &contrast).unwrap();
            assert!(syntax::parse(&test, false, |tree| tree.error.is_none()), "{test}");
            let encoded = known.encode(&program, Look::Glance, String::new);
            assert!(serde_json::from_str::<serde_json::Value>(&encoded).is_ok(), "{encoded}");
            let stored: Program = serde_json::from_value(json!(program)).unwrap();
            assert_eq!(stored.retargeted(Some), Some(program));
        }
    }
}
