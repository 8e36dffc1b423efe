//! Makes targets of the methods of objects that only a call gives, such as a factory's.

use std::rc::Rc;

use super::Probe;
use super::outside::Act;
use super::program::Program;
use super::survey::Definition;
use super::target::{Member, Shape, Target};
use super::value::{Text, Value};
use crate::domain::{Function, Span};

/// With more than these, they are data and no interface.
const MOST_ADOPTED: usize = 300;

impl Probe<'_> {
    /// The shapes of the results of a program's steps, with a target for each of their methods.
    pub(super) fn adopt(
        &mut self,
        program: &Program,
        shapes: Vec<Option<Shape>>,
    ) -> Vec<Option<Rc<Shape>>> {
        let each = shapes.into_iter().zip(0..program.0.len()).map(|(shape, step)| {
            let (mut shape, maker) = (shape?, self.known.subject(program, step));
            if shape.server.is_some() || shape.members.iter().any(|one| one.act.is_some()) {
                self.adopt_acts(&mut shape, maker);
                return Some(Rc::new(shape));
            }
            let is_declared = |one: &Member| self.known.declared_methods.contains_key(&one.key);
            let is_new = |one: &Member| one.target.is_none() && one.signature.is_some();
            // Where the types name some of its methods, the others are private.
            if shape.members.iter().any(|one| is_new(one) && is_declared(one)) {
                shape.members.retain(|one| !is_new(one) || is_declared(one));
            }
            // An iterator's are the language's, and what the program has put in is its own.
            let iterates = ["next", "return"].map(|key| shape.members.iter().any(|one| *one.key == *key));
            let is_given = |key: &Text| {
                program.has(|one| matches!(one, Value::Object(fields) if fields.iter().any(|(own, _)| own == key)))
            };
            shape.members.retain(|one| !is_new(one) || iterates != [true; 2] && !is_given(&one.key));
            let name = shape.name.clone();
            for member in shape.members.iter_mut().filter(|one| is_new(one)) {
                member.target = self.adopt_method(&name, member, maker);
            }
            Some(Rc::new(shape))
        });
        each.collect()
    }

    /// Each route of a server gets tests of its own, and so does each function that a hook gives.
    fn adopt_acts(&mut self, shape: &mut Shape, maker: usize) {
        let known = &mut self.known;
        let (routes, maker) =
            (known.outside.complete(shape), known.targets[maker].maker.unwrap_or(maker));
        for (place, member) in shape.members.iter_mut().enumerate() {
            let (made_by, key) = (&known.targets[maker], &member.key);
            let identity = (made_by.function.path.clone(), key.clone(), "".into());
            let is_wanted = place < routes || member.act == Some(Act::Invoke);
            if is_wanted
                && !known.adopted.contains_key(&identity)
                && known.adopted.len() < MOST_ADOPTED
            {
                let name = made_by.part_name(key).filter(|_| place >= routes);
                let function = Function {
                    path: format!("{} {key}", made_by.function.path),
                    signature: format!(
                        "{}{}",
                        name.unwrap_or(""),
                        member.signature.as_deref().unwrap_or("()")
                    ),
                    facts: [("js/kind".into(), "method".into())].into(),
                    title: if place < routes {
                        key.to_string()
                    } else {
                        made_by.function.title.clone()
                    },
                    ..Function::default()
                };
                let forms = known.declared_actions.get(&(identity.0.clone(), key.clone()));
                let (import, forms) =
                    (made_by.import.clone(), forms.map_or(&[][..], Vec::as_slice));
                let target = Target::new(&function, made_by.role, import, String::new(), forms);
                let target =
                    Target { maker: Some(maker), constants: made_by.constants.clone(), ..target };
                let number = known.add(target);
                known.adopted.insert(identity.clone(), Some(number));
            }
            member.target = known.adopted.get(&identity).copied().flatten();
        }
    }

    fn adopt_method(&mut self, class: &str, method: &Member, maker: usize) -> Option<usize> {
        let (key, signature) = (&method.key, method.signature.clone()?);
        let identity = (class.to_owned(), key.clone(), signature.clone());
        if let Some(known) = self.known.adopted.get(&identity) {
            return *known;
        }
        let is_plain = ["Object", "Function"].contains(&class) || class.len() < 3;
        let loaded = self.definitions.get(&**key).into_iter().flatten();
        let marks = ["class $", "function $", "$.prototype", "$ = class", "$ = function"]
            .map(|mark| mark.replace('$', class));
        let loaded = loaded.filter(|one| {
            self.ledger.first_goal(&one.file).is_some()
                && (is_plain || marks.iter().any(|mark| one.source.contains(mark)))
        });
        let first = signature.trim_start_matches('(').split([',', ')']).next().unwrap_or("");
        let likeness = |one: &&Definition| {
            (one.span.source_text(&one.source).contains(&format!("({first}")), one.is_member)
        };
        let definition = loaded.rev().max_by_key(likeness);
        // A class that the package does not define is a dependency's.
        let is_wanted =
            (definition.is_some() || is_plain) && self.known.adopted.len() < MOST_ADOPTED;
        let target = is_wanted.then(|| {
            let maker = self.known.targets[maker].maker.unwrap_or(maker);
            let made_by = &self.known.targets[maker];
            let title = match is_plain {
                true => format!("{}().{key}", made_by.function.title),
                false => format!("{class}#{key}"),
            };
            let function = Function {
                path: format!("{}().{class}.{key}{signature}", made_by.function.path),
                signature: format!("{key}{signature}"),
                body: definition.map(|one| one.span.source_text(&one.source).to_owned()),
                location: definition.and_then(|one| {
                    let line = |at: u32| one.source[..at as usize].matches('\n').count() as u32 + 1;
                    let path = self.js.package.relative(&one.file)?;
                    Some(Span {
                        path,
                        first_line: line(one.span.start),
                        last_line: line(one.span.end),
                    })
                }),
                facts: [("js/kind".into(), "method".into())].into(),
                title,
                ..Function::default()
            };
            let forms = self.known.declared_methods.get(key).map_or(&[][..], Vec::as_slice);
            let target =
                Target::new(&function, made_by.role, made_by.import.clone(), String::new(), forms);
            Target { maker: Some(maker), is_undocumented: self.manual.omits(&target), ..target }
        });
        let number = target.map(|target| self.known.add(target));
        self.known.adopted.insert(identity, number);
        number
    }
}
