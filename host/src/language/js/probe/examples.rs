//! Reads programs out of code that calls the package: its docs, its tests, and a model's answers.

use oxc::ast::AstKind;
use oxc::ast::ast::{Expression, Statement};
use oxc::span::{GetSpan, Span};

use super::knowledge::Knowledge;
use super::mutate::bounded;
use super::program::Program;
use super::promises::{omits_an_effect, promised_in};
use super::reader::{Page, Reader};
use super::target::Target;
use super::value::Value;
use crate::language::js::fences;
use crate::language::js::syntax::{self, Chain};

/// Of all pages and files together.
const MOST_PROGRAMS: usize = 3000;

impl Knowledge {
    /// A program for each call in it whose arguments can be followed.
    pub fn programs_in(&self, code: &str, about: usize) -> Vec<Program> {
        let mut page = Page::default();
        page.read(self, code, Some(about));
        page.programs().filter_map(|one| self.fit(one)).collect()
    }

    /// Takes in what the functions' own docs and these pages show, and gives their programs.
    pub fn study(&mut self, pages: &[Vec<String>]) -> Vec<Program> {
        let mut texts = Vec::new();
        for (about, Target { function, .. }) in self.targets.iter().enumerate() {
            let doc = function.doc.as_deref().unwrap_or("");
            let tagged = doc.split("@example").skip(1).map(|rest| {
                rest.split("\n@").next().unwrap_or("").replace("```js", "").replace("```", "")
            });
            let all =
                function.usages.iter().cloned().chain(tagged).chain(fences::code_blocks(doc, true));
            texts.extend(all.map(|text| (about, text)));
        }
        let sure = texts.iter().filter(|(about, text)| {
            !self.may_be_of_a_namesake(text, *about)
                && !pages.iter().flatten().any(|block| omits_an_effect(text, block))
        });
        self.promises = sure.flat_map(|(about, text)| self.promises_in(text, *about)).collect();

        let own = texts.iter().map(|(about, text)| (std::slice::from_ref(text), Some(*about)));
        let mut programs = Vec::new();
        for (blocks, about) in own.chain(pages.iter().map(|blocks| (&blocks[..], None))) {
            let mut page = Page::default();
            blocks.iter().for_each(|block| page.read(self, block, about));
            programs.extend(
                page.programs()
                    .filter_map(|one| self.fit(one))
                    .take(MOST_PROGRAMS.saturating_sub(programs.len())),
            );
            page.calls.iter().for_each(|(target, given)| self.note_call(*target, given));
        }
        programs.iter().for_each(|one| self.note_nestings(one));
        self.examples = programs.iter().cloned().collect();
        programs
    }

    /// The calls whose results a comment gives, up to the first statement that cannot be followed.
    pub fn promises_in(&self, code: &str, about: usize) -> Vec<(Program, Value)> {
        syntax::parse(code, true, |tree| {
            let (page, mut promises) = (&mut Page::default(), Vec::new());
            let mut reader = Reader::new(self, tree, page, Some(about));
            for statement in &tree.program.body {
                let expression = match statement {
                    Statement::ExpressionStatement(one) => &one.expression,
                    Statement::VariableDeclaration(all)
                        if let [one] = &all.declarations[..]
                            && let Some(init) = &one.init =>
                    {
                        reader.visit(AstKind::VariableDeclarator(one));
                        init
                    }
                    Statement::ImportDeclaration(_) => continue,
                    _ => break,
                };
                let shown = match expression {
                    Expression::CallExpression(call)
                        if tree.text(&call.callee) == "console.log"
                            && call.arguments.len() == 1 =>
                    {
                        call.arguments[0].as_expression().unwrap_or(expression)
                    }
                    other => other,
                };
                let step = match reader.value(shown) {
                    Some(Value::Var(step)) if step + 1 == reader.page.steps.len() => step,
                    None if Chain::of(shown).name() != "require" => break,
                    _ => continue,
                };
                let (end, comments) = (statement.span().end, &tree.program.comments);
                let comment = comments.iter().find(|one| one.span.start >= end);
                let between = comment.map(|one| tree.text(&Span::new(end, one.span.start)));
                let is_next = between
                    .is_some_and(|gap| gap.trim().is_empty() && gap.matches('\n').count() < 2);
                let promised = comment
                    .filter(|_| is_next)
                    .and_then(|one| self.literal(promised_in(tree.text(&one.content_span()))?));
                let is_declaration = matches!(statement, Statement::VariableDeclaration(_));
                match (promised, bounded(Program(reader.page.steps[..=step].to_vec()))) {
                    (Some(promised), Some(program)) => {
                        // With no input, the result comes of earlier calls or of the machine.
                        let has_input = program.0.iter().any(|one| !one.arguments.is_empty());
                        let is_sure = has_input && !program.repeats_an_object();
                        promises.extend(is_sure.then_some((program, promised)));
                    }
                    // It is there for an effect, which the programs after it would lack.
                    _ if !is_declaration && reader.page.steps[step].uses().count() == 0 => break,
                    _ => {}
                }
            }
            promises
        })
    }

    /// Of an expression that needs nothing of the package's.
    pub fn value_in(&self, code: &str) -> Option<Value> {
        syntax::parse(&format!("({code})"), false, |tree| {
            let [Statement::ExpressionStatement(only)] = &tree.program.body[..] else {
                return None;
            };
            let value = Reader::new(self, tree, &mut Page::default(), None).value(&only.expression);
            value.filter(|value| tree.error.is_none() && value.stands_alone())
        })
    }

    fn literal(&self, text: &str) -> Option<Value> {
        let calls = syntax::parse(&format!("({text})"), false, |tree| tree.calls().count());
        self.value_in(text).filter(|value| calls == 0 && value.kind() != "function")
    }
}
