//! What holds for any program that the search can make.

use super::*;
use crate::language::js::imports::Import;
use crate::language::js::imports::What;
use crate::language::js::syntax;

fn knowledge() -> Knowledge {
    let function = Function {
        signature: "mix".into(),
        body: Some(
            r"function mix(text, items, options, callback, file, ...a) { return a.default === '\'\n\\\u2028${' || a.__proto__ > 1e21; }"
                .into(),
        ),
        facts: [("js/kind".into(), "function".into())].into(),
        ..Function::default()
    };
    let import = Import::new("lib", What::Named("mix".into()), "mix");
    Knowledge::new(
        vec![Target::new(&function, Role::Wanted, import, "mix".into(), &[])],
        Default::default(),
        Vec::new(),
        Default::default(),
    )
}

fn programs(known: &Knowledge, seed: u64) -> Vec<Program> {
    let mut supply = Supply { known, function: Some(0), random: &mut Rng::with_seed(seed) };
    let mut all = Vec::from_iter(supply.invent(0));
    for _ in 0..10 {
        all.extend(supply.vary(&all[all.len() - 1], &[], &all[0]));
    }
    all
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
                let code = format!("mix({})", code::Names { results: &[], done: "" }.value(value));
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
    let seen = r#"{ "how": "returned", "threw": false, "value": { "text": "'\n" }, "same": null,
        "calls": { "list": [[], 0, true] }, "changes": [], "files": [], "patches": [], "foreign": false }"#;
    let seen: Observation = serde_json::from_str(seen).unwrap();
    for program in (0..25).flat_map(|seed| programs(&known, seed)) {
        for program in shrink::simpler(&program, &known.words, false).into_iter().chain([program]) {
            let test = known
                .test(
                    &program.with_fresh("gizmo"),
                    &Notes::default(),
                    &seen,
                    &[],
                    &Default::default(),
                    false,
                )
                .unwrap();
            for code in [test, known.for_worker(&program, "gizmo")] {
                assert!(syntax::parse(&code, false, |tree| tree.error.is_none()), "{code}");
            }
        }
    }
}
