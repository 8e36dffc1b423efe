//! JSX is how tests are printed and how people write them. In between they call `createElement`,
//! which needs no compiler, so these two conversions are all that knows the syntax.

use oxc::allocator::Allocator;
use oxc::ast::AstKind;
use oxc::ast::ast::{
    Argument, Expression, JSXAttributeItem, JSXAttributeValue, JSXChild, JSXElementName,
    ObjectPropertyKind,
};
use oxc::semantic::NodeId;
use oxc::span::GetSpan;
use oxc::syntax::xml_entities::decode_entities;

use super::syntax::{self, Chain, Tree, quote};

/// Gives other text for a node, or None to leave it.
type Rewrite = for<'a> fn(&Tree<'a>, AstKind<'a>) -> Option<String>;

/// The text of a node, with the outermost nodes in it that `rewrite` takes rewritten.
fn rewritten(tree: &Tree, id: NodeId, rewrite: Rewrite) -> String {
    let span = tree.span(id);
    let (mut done, end) = match id {
        NodeId::ROOT => (0, tree.source.len()),
        _ => (span.start as usize, span.end as usize),
    };
    let mut text = String::new();
    for node in tree.inside(id) {
        if node.span().start as usize >= done
            && let Some(new) = rewrite(tree, node.kind())
        {
            text += &tree.source[done..node.span().start as usize];
            text += &new;
            done = node.span().end as usize;
        }
    }
    text + &tree.source[done..end]
}

fn decoded(text: &str) -> String {
    let (allocator, mut decoded) = (Allocator::default(), None);
    decode_entities(text, &mut decoded, text.len(), &allocator);
    decoded.as_ref().map_or(text, |one| one.as_str()).to_owned()
}

/// A line break counts as a space between words, and as nothing at either end.
fn shown(text: &str) -> String {
    let (lines, blanks) = (Vec::from_iter(text.split('\n')), [' ', '\t', '\r']);
    let trimmed = lines.iter().enumerate().map(|(at, line)| {
        let line = if at > 0 { line.trim_start_matches(blanks) } else { line };
        if at + 1 < lines.len() { line.trim_end_matches(blanks) } else { line }
    });
    decoded(&Vec::from_iter(trimmed.filter(|line| !line.is_empty())).join(" "))
}

fn as_call<'a>(tree: &Tree<'a>, node: AstKind<'a>) -> Option<String> {
    let code = |id| rewritten(tree, id, as_call);
    let (tag, attributes, children) = match node {
        AstKind::JSXFragment(all) => ("Fragment".to_owned(), &[][..], &all.children),
        AstKind::JSXElement(one) => {
            let name = &one.opening_element.name;
            let tag = match name {
                JSXElementName::Identifier(_) | JSXElementName::NamespacedName(_) => {
                    quote(tree.text(name))
                }
                _ => tree.text(name).to_owned(),
            };
            (tag, &one.opening_element.attributes[..], &one.children)
        }
        _ => return None,
    };
    let props = attributes.iter().filter_map(|attribute| match attribute {
        JSXAttributeItem::SpreadAttribute(all) => {
            Some(format!("...{}", code(all.argument.node_id())))
        }
        JSXAttributeItem::Attribute(one) => {
            let value = match &one.value {
                None => "true".to_owned(),
                Some(JSXAttributeValue::StringLiteral(text)) => quote(&decoded(&text.value)),
                Some(JSXAttributeValue::ExpressionContainer(inner)) => {
                    code(inner.expression.as_expression()?.node_id())
                }
                Some(element) => code(element.node_id()),
            };
            Some(syntax::field(tree.text(&one.name), value))
        }
    });
    let children = Vec::from_iter(children.iter().filter_map(|child| match child {
        JSXChild::Text(text) => Some(quote(&shown(&text.value))).filter(|one| one != "''"),
        JSXChild::ExpressionContainer(inner) => {
            Some(code(inner.expression.as_expression()?.node_id()))
        }
        JSXChild::Spread(all) => Some(format!("...{}", code(all.expression.node_id()))),
        element => Some(code(element.node_id())),
    }));
    let props = format!("{{ {} }}", Vec::from_iter(props).join(", "));
    Some(call(&tag, Some(props).filter(|_| !attributes.is_empty()), children))
}

pub fn call(tag: &str, props: Option<String>, children: Vec<String>) -> String {
    let props = props.or((!children.is_empty()).then(|| "null".to_owned()));
    let all = [tag.to_owned()].into_iter().chain(props).chain(children);
    format!("createElement({})", Vec::from_iter(all).join(", "))
}

/// With calls in place of its elements, and on its first line the imports that those need.
pub fn lower(source: &str) -> String {
    if !source.contains("</") && !source.contains("/>") {
        return source.to_owned();
    }
    let lowered = syntax::parse(source, true, |tree| rewritten(tree, NodeId::ROOT, as_call));
    let mut names = vec!["createElement", "Fragment"];
    syntax::parse(&lowered, true, |tree| {
        names.retain(|name| lowered != source && tree.globals().any(|one| one.name == *name))
    });
    match names.join(", ") {
        none if none.is_empty() => lowered,
        names => format!("import {{ {names} }} from 'react'; {lowered}"),
    }
}

/// Whether it means the same with no quotes around it, wherever a formatter breaks its line.
fn is_bare(text: &str) -> bool {
    let is_word = |word: &str| {
        !word.is_empty() && quote(word) == format!("'{word}'") && !word.starts_with("//")
    };
    text.split(' ').all(is_word) && !text.contains(['{', '}', '<', '>', '&', '"', '*'])
}

fn is_name(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|one| one.is_ascii_alphanumeric() || "-_".contains(one))
}

fn as_element<'a>(tree: &Tree<'a>, node: AstKind<'a>) -> Option<String> {
    let call =
        node.as_call_expression().filter(|one| one.callee.is_specific_id("createElement"))?;
    let given = Option::<Vec<_>>::from_iter(call.arguments.iter().map(Argument::as_expression))?;
    let code = |one: &Expression| rewritten(tree, one.node_id(), as_element);
    let is_own = |name: &str| name.starts_with(char::is_lowercase);
    let tag = match given.first()? {
        Expression::StringLiteral(name) if is_name(&name.value) && is_own(&name.value) => {
            name.value.as_str()
        }
        Expression::Identifier(name) if !is_own(&name.name) => name.name.as_str(),
        one @ Expression::StaticMemberExpression(_)
            if !Chain::of(one).name().is_empty() && !tree.text(*one).contains(['(', '[', '?']) =>
        {
            tree.text(*one)
        }
        _ => return None,
    };
    let attribute = |property: &ObjectPropertyKind<'a>| match property {
        ObjectPropertyKind::SpreadProperty(all) => Some(format!(" {{...{}}}", code(&all.argument))),
        ObjectPropertyKind::ObjectProperty(one) => {
            let name = one.key.static_name().filter(|name| is_name(name) && !one.method)?;
            one.kind.eq(&oxc::ast::ast::PropertyKind::Init).then(|| match &one.value {
                Expression::BooleanLiteral(truth) if truth.value => format!(" {name}"),
                Expression::StringLiteral(text)
                    if text.value.is_empty() || is_bare(&text.value) =>
                {
                    format!(" {name}=\"{}\"", text.value)
                }
                value => format!(" {name}={{{}}}", code(value)),
            })
        }
    };
    let attributes = match given.get(1) {
        None | Some(Expression::NullLiteral(_)) => String::new(),
        Some(Expression::ObjectExpression(props)) => {
            props.properties.iter().map(attribute).collect::<Option<_>>()?
        }
        Some(other) => format!(" {{...{}}}", code(other)),
    };
    let mut children = String::new();
    for child in given.iter().skip(2) {
        let is_after_text = !children.is_empty() && !children.ends_with(['>', '}']);
        children += &match child {
            Expression::StringLiteral(text) if is_bare(&text.value) && !is_after_text => {
                text.value.to_string()
            }
            Expression::CallExpression(inner)
                if let Some(element) = as_element(tree, AstKind::CallExpression(inner)) =>
            {
                element
            }
            other => format!("{{{}}}", code(other)),
        };
    }
    Some(match tag {
        "Fragment" if attributes.is_empty() => format!("<>{children}</>"),
        _ if children.is_empty() => format!("<{tag}{attributes} />"),
        _ => format!("<{tag}{attributes}>{children}</{tag}>"),
    })
}

/// With an element in place of each call of `createElement` that one can say.
pub fn raise(source: &str) -> String {
    syntax::parse(source, true, |tree| rewritten(tree, NodeId::ROOT, as_element))
}

/// Whether what is written at this place would be text on the page.
pub fn is_in_text(tree: &Tree, at: u32) -> bool {
    tree.nodes().any(|node| {
        matches!(node.kind(), AstKind::JSXText(text) if text.span.start < at && at <= text.span.end)
    })
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    #[test]
    fn an_element_becomes_the_call_that_a_compiler_makes() {
        let source = "render(<A.B on data-x=\"a &amp; b\" {...c} d={<></>}>\n  one\n  two {/* no */}\n  <p>{e}</p>\n</A.B>);";
        assert_eq!(
            lower(source),
            "import { createElement, Fragment } from 'react'; render(createElement(A.B, { on: true, 'data-x': 'a & b', ...c, d: createElement(Fragment) }, 'one two ', createElement('p', null, e)));"
        );
        assert_eq!(lower("a('</b>');"), "a('</b>');");
    }

    #[test]
    fn a_call_stays_where_no_element_means_the_same() {
        for source in
            ["createElement(tabs)", "createElement(A, { 'a b': 1 })", "createElement('A')"]
        {
            assert_eq!(raise(source), source);
        }
        assert_eq!(raise("createElement(A, { b: 'c' }, 'd', 'e')"), "<A b=\"c\">d{'e'}</A>");
    }

    fn element(random: &mut Rng, depth: u8) -> String {
        let text = |random: &mut Rng| {
            let marks =
                ["a", "b c", " ", "\n", "{", "</A>", "&amp;", "\"", "'", "\\", "é", "\u{a0}"];
            quote(&String::from_iter((0..random.u8(..4)).filter_map(|_| random.choice(marks))))
        };
        let value = |random: &mut Rng| match random.u8(..4) {
            0 if depth < 3 => element(random, depth + 1),
            1 => "true".to_owned(),
            _ => text(random),
        };
        let props = random.bool().then(|| format!("{{ 'aria-label': {} }}", value(random)));
        let children = (0..random.u8(..4)).map(|_| value(random)).collect();
        call(random.choice(["A", "A.B", "'p'"]).unwrap(), props, children)
    }

    #[test]
    fn a_printed_element_is_read_back_as_it_was() {
        for seed in 0..300 {
            let source = element(&mut Rng::with_seed(seed), 0);
            let printed = raise(&source);
            assert!(printed.starts_with('<'), "{printed}");
            assert_eq!(lower(&printed).split_once("; ").unwrap().1, source, "{printed}");
        }
    }
}
