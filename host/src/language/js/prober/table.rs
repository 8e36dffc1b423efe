//! Prints calls that differ only in their literals as one test with a table.

use super::Probe;
use super::code::{self, Names};
use super::knowledge::{Knowledge, RESERVED};
use super::program::{Callee, Program, Value};
use super::proof::{Proof, Subject};
use super::seen::{How, Observation, Seen};
use crate::language::js::syntax::{is_identifier, quote};

const FEWEST_ROWS: usize = 3;
const MOST_ROWS: usize = 16;

/// Of a row's literals together.
const LONGEST_ROW: usize = 70;

/// A test that is one call with literals, and one assertion that its result equals a literal.
pub struct Row {
    /// Rows share a table if they share this: the function, and how many arguments it gets.
    form: (usize, usize),
    /// The arguments, then the result.
    cells: Vec<String>,
    is_deep: bool,
    cost: u32,
    title: String,
}

impl Knowledge {
    pub fn row(&self, program: &Program, seen: &Observation, proofs: &[&Proof]) -> Option<Row> {
        let [step] = &program.0[..] else { return None };
        let Callee::Function { target, construct: false } = step.callee else { return None };
        let is_literal = |value: &Value| {
            use Value::*;
            matches!(
                value,
                Undefined
                    | Null
                    | Bool(_)
                    | Number(_)
                    | Text(_)
                    | Array(_)
                    | Object(_)
                    | Member { .. }
            )
        };
        let is_only_result = seen.how == How::Returned
            && !seen.threw
            && seen.same.is_none()
            && seen.changes.is_empty()
            && seen.patches.is_empty()
            && seen.printed.is_none()
            && proofs
                .iter()
                .all(|proof| matches!(proof, Proof::Any | Proof::Claim(Subject::Result, _)));
        let mut cells = Names { results: &[], done: "" }.values(&step.arguments);
        cells.push(seen.value.literal()?);
        let fits = is_only_result
            && !program.has(|value| !is_literal(value))
            && cells.concat().len() <= LONGEST_ROW;
        fits.then(|| Row {
            form: (target, step.arguments.len()),
            is_deep: !matches!(seen.value, Seen::Code(_) | Seen::Text(_))
                || cells[cells.len() - 1].starts_with('/'),
            cells,
            cost: step.arguments.iter().map(|one| super::plainness::cost(one, &self.words)).sum(),
            title: self.title(program, seen, &Default::default()),
        })
    }

    fn table(&self, rows: &[&Row], esm: bool) -> String {
        let (target, count) = (&self.targets[rows[0].form.0], rows[0].form.1);
        let mut names = Vec::<String>::new();
        for place in 0..count {
            let is_free = |name: &String| {
                is_identifier(name)
                    && !names.contains(name)
                    && !["cases", "expected", &target.import.local].contains(&name.as_str())
                    && !RESERVED.contains(&name.as_str())
            };
            let own = target.parameter(place).map(|one| one.name.clone()).filter(is_free);
            names.push(own.unwrap_or(format!("argument{}", place + 1)));
        }
        let call = format!("{}({})", target.code, names.join(", "));
        names.push("expected".into());
        let lines =
            rows.iter().map(|row| code::object(names.iter().zip(row.cells.clone())) + ",\n");
        let equal =
            if rows.iter().any(|row| row.is_deep) { "deepStrictEqual" } else { "strictEqual" };
        let are_alike = rows.iter().all(|row| row.cells.last() == rows[0].cells.last());
        let rest = if are_alike { "likewise" } else { "the listed result" };
        let case = format!(
            "it({}, () => {{\nconst cases = [\n{}];\nfor (const {{ {} }} of cases) {{\nassert.{equal}({call}, expected);\n}}\n}});\n",
            quote(&format!("{}, and {rest} for {} more inputs", rows[0].title, rows.len() - 1)),
            lines.collect::<String>(),
            names.join(", "),
        );
        self.with_imports(&case, esm)
    }
}

impl Probe<'_> {
    /// Each table with the keys of the rows that it takes the place of.
    pub fn tables<Key: Copy>(&self, mut rows: Vec<(Key, &Row)>) -> Vec<(Vec<Key>, String)> {
        rows.sort_by_key(|(_, row)| (row.form, row.cost, row.cells.concat().len()));
        let alike = rows.chunk_by(|(_, one), (_, next)| one.form == next.form);
        let parts = alike
            .filter(|rows| rows.len() >= FEWEST_ROWS)
            .flat_map(|rows| rows.chunks(rows.len().div_ceil(rows.len().div_ceil(MOST_ROWS))));
        let table = |part: &[(Key, &Row)]| {
            let (keys, rows): (Vec<_>, Vec<_>) = part.iter().copied().unzip();
            (keys, self.known.table(&rows, self.js.package.style.esm))
        };
        parts.map(table).collect()
    }
}
