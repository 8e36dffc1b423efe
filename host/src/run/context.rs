//! Finds for each function the code that it uses, and an example of the package's own tests.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;

use crate::domain::{Context, Function, Span};
use crate::language::{Language, Mention, Outline};

/// Of all the definitions for one function.
const MOST_BYTES: usize = 8000;

/// Of one definition, and of the example.
const MOST_LINES: usize = 60;

/// What a helper's helper uses is seldom needed.
const DEEPEST: usize = 2;

/// The package's code, by the names that it defines and uses.
struct Index {
    texts: BTreeMap<String, String>,
    /// By path, each name that is used, with its line.
    uses: HashMap<String, Vec<(u32, String)>>,
    definitions: HashMap<String, Vec<Span>>,
    /// By path, each function, and whether it is a constructor.
    functions: HashMap<String, Vec<(Span, bool)>>,
}

fn excerpt<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    let mut lines = Vec::from_iter(lines);
    let mark = format!("// … {} more lines", lines.len().saturating_sub(MOST_LINES));
    if lines.len() > MOST_LINES {
        lines.splice(MOST_LINES.., [&*mark]);
    }
    lines.join("\n")
}

fn holds(outer: &Span, inner: &Span) -> bool {
    outer.holds(&inner.path, inner.first_line) && outer.holds(&inner.path, inner.last_line)
}

impl Index {
    fn new(texts: BTreeMap<String, String>, outline: Outline, root: &Path) -> Self {
        let span = |Mention { file, range, .. }: &Mention| {
            let path = file.strip_prefix(root).ok()?.to_str()?.to_owned();
            let is_part = texts.contains_key(&path) && range[0] > 0;
            is_part.then_some(Span { path, first_line: range[0], last_line: range[2] })
        };
        let (mut uses, mut definitions) =
            (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for (at, name) in outline.uses.iter().filter_map(|one| Some((span(one)?, &one.name))) {
            uses.entry(at.path).or_default().push((at.first_line, name.clone()));
        }
        for one in outline.definitions.iter().map(|one| &one.mention) {
            definitions.entry(one.name.clone()).or_default().extend(span(one));
        }
        let mut functions = HashMap::<_, Vec<_>>::new();
        for one in outline.definitions.iter().filter(|one| one.is_function).map(|one| &one.mention)
        {
            let Some(at) = span(one) else { continue };
            let own = functions.entry(at.path.clone()).or_default();
            own.push((at, one.name.ends_with(" constructor")));
        }
        uses.values_mut().for_each(|all| all.sort());
        definitions
            .values_mut()
            .for_each(|all| all.sort_by_key(|one| (one.path.clone(), one.first_line)));
        Self { texts, uses, definitions, functions }
    }

    fn used_in(&self, span: &Span) -> impl Iterator<Item = &Span> {
        let all = self.uses.get(&span.path).map_or(&[][..], Vec::as_slice);
        let own = all[all.partition_point(|(line, _)| *line < span.first_line)..].iter();
        let own = own.take_while(|(line, _)| *line <= span.last_line);
        own.filter_map(|(_, name)| self.definitions.get(name)).flatten()
    }

    /// What to show of a definition. One inside another function says nothing by itself, but a
    /// constructor that sets a field is worth showing whole.
    fn whole<'a>(&'a self, used: &'a Span, user: &Span) -> Option<&'a Span> {
        let all = self.functions.get(&used.path).into_iter().flatten();
        let around = all.filter(|(one, _)| holds(one, used) && !holds(used, one));
        match around.min_by_key(|(one, _)| one.last_line - one.first_line) {
            Some((constructor, true)) => Some(constructor),
            Some((other, false)) if !holds(other, user) => None,
            _ => Some(used),
        }
    }

    /// With the comment above it.
    fn text(&self, span: &Span) -> String {
        let lines = Vec::from_iter(self.texts[&span.path].lines().take(span.last_line as usize));
        let above = lines.iter().take(span.first_line as usize - 1).rev();
        let is_comment = |line: &&&str| line.trim_start().starts_with(['/', '*']);
        let start = span.first_line as usize - 1 - above.take_while(is_comment).count();
        excerpt(lines.into_iter().skip(start))
    }

    fn definitions_for(&self, function: &Span) -> Vec<String> {
        let (mut open, mut seen) = (VecDeque::from([(function, 0)]), HashSet::new());
        let (mut shown, mut texts, mut room) = (vec![function], Vec::new(), MOST_BYTES);
        while let Some((user, depth)) = open.pop_front() {
            for used in self
                .used_in(user)
                .filter_map(|one| self.whole(one, user))
                .filter(|one| seen.insert((&one.path, one.first_line, one.last_line)))
            {
                if holds(used, function) || shown.iter().any(|known| holds(known, used)) {
                    continue;
                }
                let text = self.text(used);
                // These only pass a name on.
                if ["import ", "export {", "export *"]
                    .iter()
                    .any(|one| text.lines().any(|line| line.starts_with(one)))
                    || text.contains("= require(")
                {
                    open.push_front((used, depth));
                } else if let Some(left) = room.checked_sub(text.len()) {
                    room = left;
                    shown.push(used);
                    texts.push(text);
                    open.extend((depth + 1 < DEEPEST).then_some((used, depth + 1)));
                }
            }
        }
        texts
    }
}

pub fn furnish(functions: &mut [Function], language: &Language) -> Result<()> {
    let index = Index::new(language.sources(), language.outline()?, language.root());
    let tests = language
        .own_tests()
        .into_iter()
        .map(|(path, text)| (path, Arc::<str>::from(excerpt(text.lines()))));
    let tests = Vec::from_iter(tests);
    let stem = |path: &str| {
        Path::new(path).file_prefix().unwrap_or_default().to_string_lossy().into_owned()
    };
    let mut examples = HashMap::new();
    for function in functions {
        let Some(span) = &function.location else { continue };
        let example = examples.entry(span.path.clone()).or_insert_with(|| {
            let nearness = |path: &str| strsim::levenshtein(&stem(path), &stem(&span.path));
            tests.iter().min_by_key(|(path, _)| nearness(path)).map(|(_, text)| text.clone())
        });
        function.context =
            Context { definitions: index.definitions_for(span), example: example.clone() };
    }
    Ok(())
}
