//! Writes a program for a person to read, on one line.

use super::author::FRESH_WORDS;
use super::code::{Names, declared, furnishing};
use super::knowledge::Knowledge;
use super::program::{Program, Step};
use super::value::Value;

/// The variable for a step's result.
pub fn subject(step: usize) -> String {
    if step == 0 { "subject".to_owned() } else { format!("subject{}", step + 1) }
}

/// The statements that make its list of calls and its files.
pub fn needs(program: &Program) -> Vec<String> {
    let records = program.has(|value| matches!(value, Value::Spy { .. }));
    let mut lines = Vec::from_iter(records.then(|| "const calls = [];".to_owned()));
    if let Some(statements) = furnishing(program) {
        lines.push("const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'test-'));".into());
        lines.extend(statements);
    }
    lines
}

impl Knowledge {
    /// A statement for each call whose result is not used exactly once. The last is the program's own.
    fn statements(&self, program: &Program, done: &str) -> Vec<String> {
        let (shared, program) = declared(&program.with_fresh(FRESH_WORDS[0]));
        let mut statements =
            Vec::from_iter(shared.map(|line| line.trim_end_matches(';').to_owned()));
        let mut results = Vec::new();
        for number in 0..program.0.len() {
            let names = Names { results: &results, done };
            let call = self.expression(&program, number, &names);
            let uses = program.0.iter().flat_map(Step::uses).filter(|used| *used == number).count();
            let is_inline = uses == 1 && !self.is_awaited(&program, number);
            match uses {
                0 => statements.push(call.clone()),
                _ if is_inline => {}
                _ => statements.push(format!("const {} = {call}", subject(number))),
            }
            results.push(if is_inline { call } else { subject(number) });
        }
        statements
    }

    pub fn reproduction(&self, program: &Program) -> String {
        self.statements(program, "() => {}").join("; ").replace('\n', " ")
    }

    /// The same, after all that it needs.
    pub fn script(&self, program: &Program) -> String {
        let all = needs(program).into_iter().map(|line| line.trim_end_matches(';').to_owned());
        Vec::from_iter(all.chain(self.statements(program, "console.log")))
            .join("; ")
            .replace('\n', " ")
    }
}
