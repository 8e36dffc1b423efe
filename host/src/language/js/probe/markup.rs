//! Follows the elements in an example, and renders those of the package's components.

use oxc::ast::AstKind;
use oxc::ast::ast::{Argument, Expression};
use oxc::span::{GetSpan, Span};

use super::outside::Act;
use super::program::{Callee, Step};
use super::reader::Reader;
use super::target::Target;
use super::value::Value;
use crate::language::js::syntax::{Chain, quote};

impl<'a> Reader<'_, 'a> {
    fn component(&self, tag: &'a Expression<'a>) -> Option<usize> {
        let (name, fits) = (Chain::of(tag).last(), |one: &Target| one.act == Some(Act::Render));
        let imported = || self.find(self.page.aliases.get(name)?.as_deref()?, fits);
        self.find(name, fits).or_else(imported)
    }

    /// What can be followed of one child. Of a loop or a condition, that is its first element.
    fn children(&mut self, child: &'a Expression<'a>) -> Vec<Value> {
        let first = self.tree.inside(child.node_id()).find_map(|node| match node.kind() {
            AstKind::CallExpression(call) if call.callee.is_specific_id("createElement") => {
                Some(call)
            }
            _ => None,
        });
        let value = match first.filter(|_| !child.is_function()) {
            Some(call) if call.span != child.span() => self.element(&call.arguments),
            _ => self.value(child),
        };
        match value {
            Some(Value::Array(all)) => all,
            other => Vec::from_iter(other),
        }
    }

    /// Of a call of `createElement`. For a component of the example's own, it gives the children.
    pub(super) fn element(&mut self, arguments: &'a [Argument<'a>]) -> Option<Value> {
        let mut given = arguments.iter().filter_map(Argument::as_expression);
        let tag = given.next()?;
        let props = given.next().and_then(|one| self.value(one)).unwrap_or(Value::Null);
        let children = Vec::from_iter(given.flat_map(|child| self.children(child)));
        let (tag, props) = match (tag, self.component(tag)) {
            (Expression::StringLiteral(name), _) if !children.is_empty() => {
                (quote(&name.value), Value::Null.with_children(children))
            }
            (_, Some(target)) => {
                let mut fields = props.fields().to_vec();
                fields.retain(|(key, one)| one.stands_alone() && !["key", "ref"].contains(&&**key));
                let props = match Value::Object(fields) {
                    props if children.is_empty() => props,
                    props => props.with_children(children),
                };
                self.page.calls.push((target, vec![Some(props.clone())]));
                (self.known.targets[target].code.clone(), props)
            }
            _ => return Some(Value::Array(children)),
        };
        Some(Value::Element { tag: tag.into(), props: props.into() })
    }

    /// Makes a step of an element that no other of the package's holds.
    pub(super) fn render(&mut self, span: Span, value: &Value) {
        if let Value::Element { tag, props } = value
            && let Some(target) = self.known.component(tag)
            && span.start >= self.rendered_until
        {
            self.rendered_until = span.end;
            let callee = Callee::Function { target, construct: false };
            self.push(Step { callee, receiver: Value::Undefined, arguments: vec![*props.clone()] });
        }
    }
}
