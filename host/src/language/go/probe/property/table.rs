//! Writes a property that holds as a test: a fuzz target with its seeds, or else a table.

use crate::language::go::probe::Probe;
use crate::language::go::probe::code::{Manner, Writer};
use crate::language::go::probe::layout::Layout;
use crate::language::go::probe::literal::Context;
use crate::language::go::probe::value::{Program, Value};
use crate::probe::text::is_among;
use crate::probe::{Edit, Law, Leaf, Table};

/// Each stands in a call for the variable, until the code is written.
const MARKS: (&str, i128) = ("the variable", 113);

impl Probe<'_> {
    /// The better first.
    pub(super) fn tests_of(&self, table: &Table<Program>) -> Option<Vec<String>> {
        let (Table { property, program, leaf, rows, .. }, supply) =
            (table, self.supply(&table.program));
        let Law::Claim(claim) = &property.law else { return None };
        let way = supply.leaves(&program.call).into_iter().nth(*leaf)?.0;
        let with = |value: &Leaf| supply.edited(&program.call, *leaf, &Edit::Set(value.clone()));
        let part = |call: &Value| way.iter().fold(call, |value, &at| &value.parts[at]).clone();
        let (mark, stem) = match rows[0] {
            Leaf::Text(_) => (Leaf::Text(MARKS.0.into()), "text"),
            Leaf::Integer(_) => (Leaf::Integer(MARKS.1), "number"),
            _ => (Leaf::Number(MARKS.1 as f64 + 0.5), "number"),
        };
        let marked = Program { call: with(&mark)?, ..*program };
        let own = self.written(&marked, claim, "", Manner::Inline);
        let (name, value) = (Writer::new(supply, Manner::Inline).name(stem), part(&marked.call));
        let kind = &supply.kind(&value).name;
        let check = format!("got, want := {}, {}\n{}", own.left, own.right, own.assertion());
        let body = |premise: fn(&str) -> String| {
            let (ours, theirs) = own.statements.split_at(own.premise);
            let body = [premise(&ours.join("\n")), theirs.join("\n"), check.clone()].join("\n");
            let marks = [Context::Untyped, Context::Typed].map(|one| supply.scalar(&value, one));
            marks
                .iter()
                .fold(body, |body, mark| body.replace(mark, &name))
                .trim()
                .replace("\n\n", "\n")
        };
        let cells = |context| {
            rows.iter()
                .map(|row| Some(supply.scalar(&part(&with(row)?), context)))
                .collect::<Option<Vec<_>>>()
        };

        let place = self.targets[program.function].1;
        let looped = format!(
            "for _, {name} := range []{kind}{{{}}} {{\n{}\n}}",
            cells(Context::Typed)?.join(", "),
            body(str::to_owned)
        );
        let mut all = vec![supply.file(place, "", &property.statement, &Layout::of(looped))];
        // Only Go's own types can be fuzzed.
        if table.is_unbroken
            && is_among("string []byte int int64 int32 uint uint64 uint32 float64", kind)
        {
            let seeds = Vec::from_iter(
                cells(Context::Untyped)?.iter().map(|seed| format!("f.Add({seed})")),
            );
            let body = body(skipping);
            let (test, testing) = (
                supply.package.test_name(&supply.package.functions[place].title),
                supply.alias("testing"),
            );
            let fuzz = format!(
                "func Fuzz{}(f *{testing}.F) {{\n// {}.\n{}\nf.Fuzz(func(t *{testing}.T, {name} {kind}) {{\n{body}\n}})\n}}\n",
                &test["Test".len()..],
                property.statement,
                seeds.join("\n")
            );
            all.insert(0, supply.around(&fuzz, place));
        }
        Some(all.into_iter().map(|text| self.completed(program, &text).unwrap_or(text)).collect())
    }
}

/// Input that the function refuses says nothing of the property.
fn skipping(statements: &str) -> String {
    statements
        .replace("t.Fatal(err)", "return")
        .replace("require.NoError(t, err)", "if err != nil {\nreturn\n}")
}
