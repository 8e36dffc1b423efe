//! Translates tests that are written for mocha to the package's own runner.

use std::collections::BTreeSet;

use crate::domain::Framework;
use crate::language::js::imports::{INTERFACE, Import, What};
use crate::language::js::package::Style;
use crate::language::js::syntax::{self, Callback, Edit, Tree, calls_one_of};

pub fn translate(body: &str, style: Style, imports: &mut BTreeSet<Import>) -> String {
    let mut edits = Vec::new();
    syntax::parse(body, style.typescript, |tree| {
        let has_expect = imports.iter().any(|import| import.local == "expect");
        let is_of_runner = |name: &str| {
            INTERFACE.contains(&name)
                || ["vi", "jest"].contains(&name)
                || name == "expect" && !has_expect
        };
        for name in tree.globals().filter(|name| is_of_runner(&name.name)) {
            let theirs = match name.name.trim_end_matches("All") {
                "it" | "test" => if style.says_test { "test" } else { "it" }.to_owned(),
                ours @ ("before" | "after")
                    if matches!(style.framework, Framework::Jest | Framework::Vitest) =>
                {
                    format!("{ours}All")
                }
                same => same.to_owned(),
            };
            let import = |module| Import::new(module, What::Named(theirs.clone()), &theirs);
            // In CommonJS, Jest has declared that name already.
            imports.extend(style.runner().filter(|_| style.esm || theirs != "jest").map(import));
            edits.push(Edit::replace(name, theirs));
        }
        // Only mocha and Jest pass a `done` first.
        if matches!(style.framework, Framework::Node | Framework::Vitest) {
            let callbacks = tree
                .calls()
                .filter(|call| calls_one_of(call, &INTERFACE[1..]))
                .filter_map(Callback::last_of)
                .filter(|callback| !callback.takes_context(tree));
            edits.extend(
                callbacks.filter_map(|callback| with_promise(tree, callback, style.typescript)),
            );
        }
    });
    syntax::apply(body, edits)
}

fn with_promise(tree: &Tree, callback: Callback, typescript: bool) -> Option<Edit> {
    let done = callback.parameters.items.first()?.pattern.get_identifier_name()?;
    let (result, parameter) =
        if typescript { ("<void>", "error?: unknown") } else { ("", "error") };
    let settle = format!("const {done} = ({parameter}) => (error ? reject(error) : resolve());");
    Some(Edit::replace(
        &callback.span,
        format!(
            "() => new Promise{result}((resolve, reject) => {{\n{settle}\n{}\n}})",
            callback.inner_text(tree).trim()
        ),
    ))
}
