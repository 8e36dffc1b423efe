//! Splits a file into its cases, each with the imports and the set-up that it needs.

use std::collections::HashSet;

use oxc::ast::ast::Statement;
use oxc::semantic::{NodeId, SymbolId};
use oxc::span::GetSpan;

use crate::language::js::imports;
use crate::language::js::print::{FixtureKind, fixture_kind};
use crate::language::js::syntax::{Callback, Chain, Tree, call_in, calls_one_of, is_case};

const BEFORE: &[&str] = &["before", "beforeEach", "beforeAll"];
const AFTER: &[&str] = &["after", "afterEach", "afterAll"];

/// The statements of a `describe`, or of the file, that are not tests.
type Level<'a> = Vec<&'a Statement<'a>>;

struct Splitter<'t, 'a> {
    tree: &'t Tree<'a>,
    imports: HashSet<NodeId>,
    levels: Vec<Level<'a>>,
    cases: Vec<String>,
}

pub fn cases(tree: &Tree) -> Vec<String> {
    let imports: HashSet<_> = imports::read(tree).iter().map(|statement| statement.id).collect();
    let body = &tree.program.body;
    let is_import = |statement: &&Statement| is_header(tree, &imports, statement);
    let header: String =
        body.iter().filter(is_import).map(|statement| terminated(tree, statement)).collect();
    let loose: String = body
        .iter()
        .filter(|statement| !is_import(statement))
        .map(|statement| terminated(tree, statement))
        .collect();
    let mut splitter = Splitter { tree, imports, levels: Vec::new(), cases: Vec::new() };
    splitter.walk(body);
    let names_test = |call| {
        calls_one_of(call, &["describe", "it", "test"]) || Chain::of(&call.callee).last() == "skip"
    };
    if splitter.cases.is_empty()
        && tree.calls().any(|call| Chain::of(&call.callee).name() == "assert")
        && !tree.calls().any(names_test)
    {
        let waits = tree.nodes().any(|node| {
            node.kind().as_await_expression().is_some() && tree.function_around(node.id()).is_none()
        });
        splitter
            .cases
            .push(format!("it('', {}() => {{\n{loose}}});", if waits { "async " } else { "" }));
    }
    splitter.cases.into_iter().map(|case| format!("{header}\n{case}\n")).collect()
}

/// What loads a module or replaces one, and so must stay at the top of the file.
fn is_header(tree: &Tree, imports: &HashSet<NodeId>, statement: &Statement) -> bool {
    let is_mock = fixture_kind(tree, statement) == Some(FixtureKind::Mock)
        && tree.function_around(statement.node_id()).is_none();
    is_mock || imports.contains(&statement.node_id()) || statement.is_module_declaration()
}

/// On a line of its own, so that it cannot run into the next.
fn terminated(tree: &Tree, statement: &Statement) -> String {
    let text = tree.text(statement);
    let open =
        matches!(statement, Statement::ExpressionStatement(_) | Statement::VariableDeclaration(_))
            && !text.ends_with(';');
    format!("{text}{}\n", if open { ";" } else { "" })
}

fn hook<'a>(statement: &'a Statement<'a>, names: &[&str]) -> Option<Callback<'a>> {
    Callback::last_of(call_in(statement).filter(|call| calls_one_of(call, names))?)
}

impl<'a> Splitter<'_, 'a> {
    fn walk(&mut self, statements: &'a [Statement<'a>]) {
        let tree = self.tree;
        let calls = |statement: &Statement| {
            tree.inside(statement.node_id()).filter_map(|node| node.kind().as_call_expression())
        };
        let defines_tests =
            |statement: &&Statement| !statement.is_declaration() && calls(statement).any(is_case);
        let is_set_up = |statement: &&'a Statement<'a>| {
            let other = call_in(statement).is_some_and(|call| {
                matches!(
                    Chain::of(&call.callee).name(),
                    "assert" | "expect" | "describe" | "it" | "test" | "xit" | "xdescribe"
                )
            });
            !other && !defines_tests(statement) && !is_header(tree, &self.imports, statement)
        };
        self.levels.push(statements.iter().filter(is_set_up).collect());
        for statement in statements.iter().filter(defines_tests) {
            let call = call_in(statement);
            let group = call
                .filter(|call| calls_one_of(call, &["describe", "context", "suite"]))
                .and_then(Callback::last_of);
            match group {
                Some(group) if group.block.is_some() => self.walk(group.statements()),
                _ if call.is_some_and(|call| {
                    matches!(Chain::of(&call.callee).last(), "skip" | "xdescribe")
                }) => {}
                _ => self.add(statement),
            }
        }
        self.levels.pop();
    }

    fn symbols_in(&self, statement: &Statement) -> impl Iterator<Item = SymbolId> {
        self.tree.names_in(statement.node_id()).filter_map(|name| self.tree.symbol(name))
    }

    /// The set-up that declares or changes what the case uses, or that concerns no variable at all.
    fn needed(&self, case: &Statement) -> Vec<Level<'a>> {
        let scoping = self.tree.semantic.scoping();
        let declares = |statement: &Statement, symbol: SymbolId| {
            statement.is_declaration()
                && statement.span().contains_inclusive(scoping.symbol_span(symbol))
        };
        let all = || self.levels.iter().flatten();
        let is_shared = |symbol: SymbolId| all().any(|statement| declares(statement, symbol));
        let (mut symbols, mut chosen): (HashSet<_>, _) =
            (self.symbols_in(case).collect(), HashSet::new());
        while let Some(next) = all().find(|statement| {
            let shared: Vec<_> =
                self.symbols_in(statement).filter(|&symbol| is_shared(symbol)).collect();
            let acts = !statement.is_declaration()
                && (shared.is_empty() || shared.iter().any(|symbol| symbols.contains(symbol)));
            !chosen.contains(&statement.node_id())
                && (acts || symbols.iter().any(|&symbol| declares(statement, symbol)))
        }) {
            chosen.insert(next.node_id());
            symbols.extend(self.symbols_in(next));
        }
        self.levels
            .iter()
            .map(|level| {
                level
                    .iter()
                    .copied()
                    .filter(|statement| chosen.contains(&statement.node_id()))
                    .collect()
            })
            .collect()
    }

    fn add(&mut self, statement: &'a Statement<'a>) {
        let (tree, levels) = (self.tree, self.needed(statement));
        let call = call_in(statement).filter(|call| is_case(call));
        let Some((title, case)) =
            call.and_then(|call| Some((call.arguments.first()?, Callback::last_of(call)?)))
        else {
            // A loop that defines cases, or a case with no body.
            let wrapped =
                self.wrap(&levels, "'cases'", terminated(tree, statement), call.is_none());
            return self.cases.push(wrapped);
        };
        let title = if title.span() == case.span { "''" } else { tree.text(title) };
        let uses_this = tree.inside(case.id).any(|node| {
            node.kind().as_this_expression().is_some()
                && tree
                    .ancestors(node.id())
                    .find(|kind| kind.as_function().is_some())
                    .is_some_and(|function| function.node_id() == case.id)
        });
        let parameters = tree.text(case.parameters).trim_start_matches('(').trim_end_matches(')');
        let head = format!(
            "{}{}",
            if case.is_async { "async " } else { "" },
            if uses_this {
                format!("function ({parameters})")
            } else {
                format!("({parameters}) =>")
            }
        );
        let print = |set_up: &str| {
            format!("it({title}, {head} {{\n{set_up}{}\n}});\n", case.inner_text(tree).trim())
        };
        let text = match self
            .inline(&levels, case)
            .filter(|_| title.starts_with(['\'', '"']) || levels.concat().is_empty())
        {
            Some(set_up) => print(&set_up),
            None => self.wrap(&levels, "'with set-up'", print(""), false),
        };
        self.cases.push(text);
    }

    /// The set-up as the first statements of the case, if it means the same there.
    fn inline(&self, levels: &[Level<'a>], case: Callback<'a>) -> Option<String> {
        let (tree, statements) = (self.tree, levels.concat());
        let mut hooks: Vec<_> = statements
            .iter()
            .filter_map(|statement| {
                Some((
                    call_in(statement)?.callee_name() == Some("beforeEach"),
                    hook(statement, BEFORE)?,
                ))
            })
            .collect();
        hooks.sort_by_key(|(each, _)| *each);
        let simple = |hook: &Callback| {
            let returns = tree.inside(hook.id).any(|node| {
                node.kind().as_this_expression().is_some()
                    || node.kind().as_return_statement().is_some()
                        && tree
                            .function_around(node.id())
                            .is_some_and(|function| function.node_id() == hook.id)
            });
            hook.block.is_some()
                && hook.parameters.items.is_empty()
                && (case.is_async || !hook.is_async)
                && !returns
        };
        if statements.iter().any(|statement| hook(statement, AFTER).is_some())
            || !hooks.iter().all(|(_, hook)| simple(hook))
        {
            return None;
        }
        let plain =
            statements.iter().copied().filter(|statement| hook(statement, BEFORE).is_none());
        let set_up: Vec<_> =
            plain.chain(hooks.iter().flat_map(|(_, hook)| hook.statements())).collect();
        // In one scope, each name must stand for one thing.
        let together: Vec<_> = set_up.iter().copied().chain(case.statements()).collect();
        let declared: Vec<_> =
            together.iter().flat_map(|statement| declared_by(statement)).collect();
        let mut names = together.iter().flat_map(|statement| tree.names_in(statement.node_id()));
        let clash = |name: &str, symbol| {
            declared.iter().any(|(other, its)| *other == name && Some(*its) != symbol)
        };
        let clashes = names.any(|name| {
            clash(&name.name, tree.symbol(name))
                && tree.symbol(name).is_none_or(|symbol| {
                    !together.iter().any(|statement| {
                        statement
                            .span()
                            .contains_inclusive(tree.semantic.scoping().symbol_span(symbol))
                    })
                })
        }) || declared.iter().any(|(name, symbol)| clash(name, Some(*symbol)));
        (!clashes).then(|| set_up.iter().map(|statement| terminated(tree, statement)).collect())
    }

    fn wrap(&self, levels: &[Level<'a>], title: &str, inner: String, always: bool) -> String {
        let line = |statement: &&Statement| {
            let text = terminated(self.tree, statement);
            [("beforeAll(", "before("), ("afterAll(", "after(")]
                .iter()
                .find_map(|(theirs, ours)| Some(format!("{ours}{}", text.strip_prefix(theirs)?)))
                .unwrap_or(text)
        };
        let kept = levels.iter().enumerate().rev().filter(|(depth, level)| {
            !level.is_empty() || always && *depth == 0 && levels.concat().is_empty()
        });
        kept.fold(inner, |inner, (_, level)| {
            format!(
                "describe({title}, () => {{\n{}\n{inner}}});\n",
                level.iter().map(line).collect::<String>()
            )
        })
    }
}

fn declared_by<'a>(statement: &'a Statement<'a>) -> Vec<(&'a str, SymbolId)> {
    let names = match statement {
        Statement::VariableDeclaration(declaration) => declaration
            .declarations
            .iter()
            .flat_map(|declarator| declarator.id.get_binding_identifiers())
            .collect(),
        Statement::FunctionDeclaration(function) => function.id.iter().collect(),
        Statement::ClassDeclaration(class) => class.id.iter().collect(),
        _ => Vec::new(),
    };
    names.into_iter().map(|name| (name.name.as_str(), name.symbol_id())).collect()
}
