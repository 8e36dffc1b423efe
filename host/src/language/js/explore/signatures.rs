//! Adds types to signatures, from declaration files and from JSDoc.

use std::collections::HashMap;

use oxc::ast::AstKind;
use oxc::span::GetSpan;

use super::definitions::{Definition, Docs, read_parameters, read_type};
use crate::language::js::package::{Package, is_declaration};
use crate::language::js::syntax::{self, Tree};

const MOST_OVERLOADS: usize = 12;

pub struct Declaration {
    parameters: Vec<String>,
    /// With its colon.
    returns: String,
    pub doc: Option<String>,
    /// The signatures of the overloads that this one cannot take in.
    pub others: Vec<String>,
}

impl Declaration {
    /// The parameters in brackets, and the type of the result.
    pub fn signature(&self) -> String {
        format!("({}){}", self.parameters.join(", "), self.returns)
    }

    /// Takes in an overload that only adds parameters, and lists any other.
    fn widen(&mut self, overload: Self) {
        let written = self.parameters.iter().map(|one| one.replacen("?:", ":", 1));
        let theirs = overload.parameters.iter().map(|one| one.replacen("?:", ":", 1));
        if overload.returns != self.returns || !written.eq(theirs.take(self.parameters.len())) {
            let signature = overload.signature();
            if !self.others.contains(&signature) && self.others.len() < MOST_OVERLOADS {
                self.others.push(signature);
            }
            return;
        }
        let added = overload.parameters.into_iter().skip(self.parameters.len());
        self.parameters.extend(added.map(|one| match one.split_once(':') {
            Some((name, kind)) if syntax::is_identifier(name) => format!("{name}?:{kind}"),
            _ => one,
        }));
    }
}

/// What the package's `.d.ts` files declare, by class and name.
#[derive(Default)]
pub struct Declared(HashMap<(String, String), Declaration>);

impl Declared {
    pub fn read(package: &Package) -> Self {
        let mut declared = Self::default();
        let files = package.tree.files.iter().filter(|file| is_declaration(file));
        for text in files.filter_map(|file| package.read(file).ok()) {
            syntax::parse(&text, true, |tree| declared.add(tree));
        }
        declared
    }

    fn add(&mut self, tree: &Tree) {
        let docs = Docs::of(tree);
        for node in tree.nodes() {
            let class = tree.ancestors(node.id()).find_map(|kind| match kind {
                AstKind::Class(class) => {
                    Some(class.id.as_ref().map_or("", |name| name.name.as_str()))
                }
                AstKind::TSInterfaceDeclaration(interface) => Some(interface.id.name.as_str()),
                _ => None,
            });
            let (name, parameters, returns) = match node.kind() {
                AstKind::Function(f) => {
                    (f.id.as_ref().map(|name| name.name.as_str().into()), &f.params, &f.return_type)
                }
                AstKind::MethodDefinition(m) => {
                    (m.key.static_name(), &m.value.params, &m.value.return_type)
                }
                AstKind::TSMethodSignature(m) if class.is_some() => {
                    (m.key.static_name(), &m.params, &m.return_type)
                }
                _ => continue,
            };
            let key = match (class.unwrap_or(""), name.as_deref()) {
                (_, None) => continue,
                (class, Some("constructor")) => (String::new(), class.to_owned()),
                (class, Some(name)) => (class.to_owned(), name.to_owned()),
            };
            let parameters: Vec<_> = read_parameters(tree, parameters)
                .into_iter()
                .map(|parameter| parameter.text)
                .collect();
            let returns = read_type(tree, returns.as_deref());
            let exported = tree.parent(node.id()).as_export_declaration().map(GetSpan::span);
            let doc = docs.before(exported.unwrap_or(node.kind().span()).start);
            let declaration = Declaration { parameters, returns, doc, others: Vec::new() };
            match self.0.get_mut(&key) {
                Some(first) => first.widen(declaration),
                None => _ = self.0.insert(key, declaration),
            }
        }
    }

    /// `owner` is empty for a function of the module itself.
    pub fn find(&self, owner: &str, name: &str) -> Option<&Declaration> {
        self.0.get(&(owner.to_owned(), name.to_owned()))
    }
}

/// The parameters in brackets and the type of the result, with any types that the doc gives.
pub fn with_jsdoc(definition: &Definition) -> String {
    let (mut types, mut returns) = (HashMap::new(), definition.returns.clone());
    for text in definition.doc.iter().flat_map(|doc| tags(doc)) {
        let Some((tag, rest)) = text.split_once(' ') else { continue };
        let Some((kind, rest)) = braced(rest.trim_start()) else { continue };
        match tag {
            "@param" | "@arg" => {
                let name = rest.split_whitespace().next().unwrap_or("");
                let bare = name.trim_start_matches('[').split(['=', ']']).next().unwrap_or("");
                types.insert(bare, (kind, name.starts_with('[')));
            }
            "@returns" | "@return" if returns.is_empty() => returns = format!(": {kind}"),
            _ => {}
        }
    }
    let parameters = definition.parameters.iter().map(|parameter| {
        let rest = parameter
            .text
            .strip_prefix(&parameter.name)
            .filter(|rest| !rest.starts_with([':', '?']));
        match (types.get(parameter.name.as_str()), rest) {
            (Some((kind, true)), Some("")) => format!("{}?: {kind}", parameter.name),
            (Some((kind, _)), Some(default)) => format!("{}: {kind}{default}", parameter.name),
            _ => parameter.text.clone(),
        }
    });
    format!("({}){returns}", parameters.collect::<Vec<_>>().join(", "))
}

/// The rest of the line from each tag on. A line may have several.
fn tags(doc: &str) -> impl Iterator<Item = &str> {
    doc.lines().flat_map(|line| {
        let is_start =
            move |&at: &usize| line[..at].chars().next_back().is_none_or(char::is_whitespace);
        line.match_indices('@').map(|(at, _)| at).filter(is_start).map(move |at| &line[at..])
    })
}

/// What is inside the braces that a text starts with, and what follows them.
fn braced(text: &str) -> Option<(&str, &str)> {
    let mut depth = 1;
    text.strip_prefix('{')?.split_once(|c| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        depth == 0
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_line_may_have_several_tags() {
        let tags = super::tags("By a@b.c @param {A} a @returns {B}\n  @arg {C} c");
        assert_eq!(
            Vec::from_iter(tags),
            ["@param {A} a @returns {B}", "@returns {B}", "@arg {C} c"]
        );
    }
}
