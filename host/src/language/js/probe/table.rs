//! Prints calls that give the same result for different literals as one test with a table.

use super::code::{self, Names};
use super::knowledge::{Knowledge, RESERVED};
use super::observation::{How, Observation};
use super::program::{Callee, Program};
use super::proof::{Proof, Subject};
use super::seen::Seen;
use super::value::Value;
use super::wording::short;
use crate::language::js::syntax::{is_identifier, quote};

const FEWEST_ROWS: usize = 3;
const MOST_ROWS: usize = 8;

/// Of a row's literals together.
const LONGEST_ROW: usize = 70;

/// A test that is one call with literals, and one assertion that its result equals a literal.
pub struct Row {
    /// Rows share a table if they share their result and this: the function, and how many arguments it gets.
    form: (usize, usize),
    /// The arguments, then the result.
    cells: Vec<String>,
    is_deep: bool,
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
            && seen.same.or(seen.copy).is_none()
            && seen.changes.is_empty()
            && seen.patches.is_empty()
            && seen.printed.is_none()
            && proofs
                .iter()
                .all(|proof| matches!(proof, Proof::Any | Proof::Claim(Subject::Result, _)));
        let mut cells = Names::NONE.values(&step.arguments);
        cells.push(seen.value.literal()?);
        let fits = is_only_result
            && !step.arguments.is_empty()
            && !program.has(|value| !is_literal(value))
            && cells.concat().len() <= LONGEST_ROW;
        fits.then(|| Row {
            form: (target, step.arguments.len()),
            is_deep: !matches!(seen.value, Seen::Code(_) | Seen::Text(_))
                || cells[cells.len() - 1].starts_with('/'),
            cells,
        })
    }

    fn table(&self, rows: &[&Row], esm: bool) -> String {
        let (target, count) = (&self.targets[rows[0].form.0], rows[0].form.1);
        let mut names = Vec::<String>::new();
        for place in 0..count {
            let is_free = |name: &String| {
                is_identifier(name)
                    && !names.contains(name)
                    && *name != target.import.local
                    && !RESERVED.contains(&name.as_str())
            };
            let own = target.parameter(place).map(|one| one.name.clone()).filter(is_free);
            names.push(own.unwrap_or(format!("argument{}", place + 1)));
        }
        let call = format!("{}({})", target.code, names.join(", "));
        let (expected, is_single) = (&rows[0].cells[count], count == 1);
        let cases = rows.iter().map(|row| match is_single {
            true => row.cells[0].clone(),
            false => code::object(names.iter().zip(row.cells.clone())),
        });
        let pattern =
            if is_single { names.concat() } else { format!("{{ {} }}", names.join(", ")) };
        let equal = if rows[0].is_deep { "deepStrictEqual" } else { "strictEqual" };
        let spoken = |code: String| short(code, usize::MAX).unwrap_or_default();
        let inputs = rows.iter().map(|row| match spoken(row.cells[..count].join(", ")) {
            one if is_single => one,
            several => format!("({several})"),
        });
        let mut inputs = Vec::from_iter(inputs);
        while inputs.len() > 1 && inputs.concat().len() > LONGEST_ROW {
            inputs.pop();
        }
        inputs.extend((inputs.len() < rows.len()).then(|| "the like".to_owned()));
        let case = format!(
            "it({}, () => {{\nfor (const {pattern} of [{}]) {{\nassert.{equal}({call}, {expected});\n}}\n}});\n",
            quote(&format!(
                "returns {} for {}",
                spoken(expected.clone()),
                crate::probe::title::list(&inputs)
            )),
            Vec::from_iter(cases).join(", "),
        );
        self.with_imports(&case, esm)
    }

    /// Each table with the keys of the rows that it takes the place of.
    pub fn tables(&self, mut rows: Vec<(usize, &Row)>, esm: bool) -> Vec<(Vec<usize>, String)> {
        let likeness = |row: &Row| (row.form, row.cells.last().cloned());
        rows.sort_by_key(|(_, row)| (likeness(row), row.cells.concat().len()));
        let alike = rows.chunk_by(|(_, one), (_, next)| likeness(one) == likeness(next));
        let parts = alike
            .filter(|rows| rows.len() >= FEWEST_ROWS)
            .flat_map(|rows| rows.chunks(rows.len().div_ceil(rows.len().div_ceil(MOST_ROWS))));
        let table = |part: &[(usize, &Row)]| {
            let (keys, rows): (Vec<_>, Vec<_>) = part.iter().copied().unzip();
            (keys, self.table(&rows, esm))
        };
        parts.map(table).collect()
    }
}
