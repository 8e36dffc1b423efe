//! Writes a property that holds as a test: over a table, or with fast-check.

use super::print::assertion;
use crate::language::js::imports::{self, Import, What};
use crate::language::js::probe::Probe;
use crate::language::js::probe::code;
use crate::language::js::probe::knowledge::RESERVED;
use crate::language::js::probe::program::Program;
use crate::language::js::probe::value::Value;
use crate::language::js::syntax::quote;
use crate::probe::{Law, Leaf, Table};

const FAST_CHECK: &str = "fast-check";

fn literal(leaf: &Leaf) -> Option<String> {
    match leaf {
        Leaf::Text(text) => Some(quote(text)),
        Leaf::Number(number) => Some(code::number(*number)),
        _ => None,
    }
}

impl Probe<'_> {
    /// The better first.
    pub(super) fn tests_of(&self, table: &Table<Program>) -> Option<Vec<String>> {
        let (Table { property, program, rows, .. }, known) = (table, &self.known);
        let (Law::Claim(claim), esm) = (&property.law, self.js.package.style.esm) else {
            return None;
        };
        let (stem, arbitrary) = match rows[0] {
            Leaf::Text(_) => ("text", "fc.string()"),
            _ => ("number", "fc.integer()"),
        };
        let is_free = |name: &str| !known.imports.contains_key(name) && !RESERVED.contains(&name);
        let name = [stem, "value", "given"].into_iter().find(|name| is_free(name))?;
        let site = known.leaves(program).into_iter().nth(table.leaf)?.0;
        let own = known.write(&program.with(&site, Value::code("Name", name)), Some(claim), true);
        let check = match assertion(claim.relation, &own.call, &own.left, &own.right) {
            check if own.right == name => check.replacen("deepStrictEqual", "strictEqual", 1),
            check => check,
        };
        let body = [own.statements, vec![check]].concat().join("\n");
        let (title, waits) = (quote(&property.statement), body.contains("await "));
        let rows = rows.iter().map(literal).collect::<Option<Vec<_>>>()?;
        let start = if waits { "async ()" } else { "()" };
        let looped = format!(
            "it({title}, {start} => {{\nfor (const {name} of [{}]) {{\n{body}\n}}\n}});\n",
            rows.join(", ")
        );
        let mut all = vec![known.with_imports(&looped, esm)];
        if table.is_unbroken
            && table.is_total
            && !waits
            && is_free("fc")
            && self.js.package.depends_on(FAST_CHECK)
        {
            let examples = Vec::from_iter(rows.iter().map(|row| format!("[{row}]"))).join(", ");
            let case = format!(
                "it({title}, () => {{\nconst property = fc.property({arbitrary}, ({name}) => {{\n{body}\n}});\n\
                 fc.assert(property, {{ seed: 1, examples: [{examples}] }});\n}});\n"
            );
            let import =
                Import::new(FAST_CHECK, if esm { What::Default } else { What::Whole }, "fc");
            all.insert(0, imports::print(&[import].into(), esm) + &known.with_imports(&case, esm));
        }
        Some(all)
    }
}
