//! What tests have around them, such as a fake or the undoing of one. A file has each once, at its top.

use oxc::ast::ast::Statement;

use crate::language::js::nest::gist;
use crate::language::js::syntax::{self, Callback, Edit, Tree, call_in};

#[derive(Default)]
pub struct Fixtures {
    /// Each with its kind, and the name that it declares.
    statements: Vec<(Kind, Option<String>, String)>,
    undoings: Vec<String>,
}

/// In the order in which they are printed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Type,
    Mock,
    Declaration,
    Undoing,
}

/// None for a test, and for what cannot be told to serve one.
pub fn kind_of(tree: &Tree, statement: &Statement) -> Option<Kind> {
    match statement {
        Statement::ImportDeclaration(import) => import.import_kind.is_type().then_some(Kind::Type),
        Statement::FunctionDeclaration(_) | Statement::VariableDeclaration(_) => {
            Some(Kind::Declaration)
        }
        _ => match tree.text(&call_in(statement)?.callee) {
            "vi.mock" | "jest.mock" => Some(Kind::Mock),
            "afterEach" => {
                let hook = Callback::last_of(call_in(statement)?)?;
                let is_plain =
                    hook.parameters.items.is_empty() && !hook.inner_text(tree).contains("await ");
                (is_plain && hook.block.is_some()).then_some(Kind::Undoing)
            }
            _ => None,
        },
    }
}

impl Fixtures {
    /// Takes those of one test. One that would collide with another's stays with its test.
    pub fn take(&mut self, block: &str, typescript: bool) -> String {
        syntax::parse(block, typescript, |tree| {
            let found = tree.program.body.iter().filter_map(|one| Some((kind_of(tree, one)?, one)));
            let mut found = Vec::from_iter(found.map(|(kind, one)| {
                let name =
                    tree.inside(one.node_id()).find_map(|node| node.kind().as_binding_identifier());
                (
                    kind,
                    name.filter(|_| kind != Kind::Mock && kind != Kind::Undoing)
                        .map(|name| name.name.to_string()),
                    one,
                )
            }));
            let collides = found.iter().any(|(_, name, one)| {
                let mut known = self.statements.iter();
                name.is_some()
                    && known.any(|(_, other, text)| {
                        other == name && gist(text) != gist(tree.text(*one))
                    })
            });
            found.retain(|(kind, ..)| !collides || *kind == Kind::Type);
            for (kind, name, one) in &found {
                let hook =
                    call_in(one).and_then(Callback::last_of).filter(|_| *kind == Kind::Undoing);
                for text in hook.iter().flat_map(|hook| hook.statements()).map(|one| tree.text(one))
                {
                    if self.undoings.iter().all(|known| gist(known) != gist(text)) {
                        self.undoings.push(text.to_owned());
                    }
                }
                let text = tree.text(*one);
                if hook.is_none()
                    && self.statements.iter().all(|known| gist(&known.2) != gist(text))
                {
                    self.statements.push((*kind, name.clone(), text.to_owned()));
                }
            }
            let edits = found.iter().map(|(.., one)| Edit::replace(*one, ""));
            syntax::apply(block, edits.collect()).trim().to_owned()
        })
    }

    /// What follows the file's imports.
    pub fn print(mut self) -> String {
        self.statements.sort_by_key(|(kind, ..)| *kind);
        // What is rendered goes first, while its fakes are still there.
        self.undoings.sort_by_key(|one| (!one.starts_with("cleanup"), gist(one)));
        let line = |(kind, _, text): &(Kind, _, String)| match kind {
            Kind::Type => format!("{text}\n"),
            _ => format!("\n{text}\n"),
        };
        let hook = format!("\nafterEach(() => {{\n{}\n}});\n", self.undoings.join("\n"));
        self.statements
            .iter()
            .map(line)
            .chain((!self.undoings.is_empty()).then_some(hook))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tests_share_what_is_the_same_and_keep_what_is_not() {
        let mut fixtures = Fixtures::default();
        let blocks = [
            "function fake() { return 1; }\nafterEach(() => { a(); });\nit('one')",
            "function fake() {\n  return 1\n}\nafterEach(() => { a(); cleanup(); });\nit('two')",
            "function fake() { return 2; }\nit('three')",
        ];
        assert_eq!(
            blocks.map(|one| fixtures.take(one, false)),
            ["it('one')", "it('two')", blocks[2]]
        );
        assert_eq!(
            fixtures.print(),
            "\nfunction fake() { return 1; }\n\nafterEach(() => {\ncleanup();\na();\n});\n"
        );
    }
}
