//! Tells by their content the files that hold the same code as others, bundled or minified.

use std::collections::HashSet;

use oxc::ast::AstKind;

use super::syntax;

/// Fewer say nothing of what a file was built from.
const FEWEST_MARKS: usize = 10;

/// Those that come and go with the kind of module.
const OF_MODULES: [&str; 5] = ["exports", "default", "defineProperty", "__esModule", "use strict"];

/// The texts and the names of members in a file. Bundling and minifying leave those as they are.
type Marks = HashSet<String>;

fn marks(source: String) -> Marks {
    syntax::parse(&source, true, |tree| {
        let all = tree.nodes().filter_map(|node| match node.kind() {
            AstKind::StringLiteral(text) if !text.value.starts_with('.') => {
                Some(text.value.as_str())
            }
            AstKind::StaticMemberExpression(read) => Some(read.property.name.as_str()),
            _ => None,
        });
        all.filter(|mark| !OF_MODULES.contains(mark)).map(String::from).collect()
    })
}

fn holds_most(whole: &Marks, part: &Marks) -> bool {
    10 * whole.intersection(part).count() >= 9 * part.len()
}

/// For each of the `others`, whether it is a bundle of the code that tests load, or one of the
/// sources of the one file that they load.
pub fn other_forms(
    loaded: impl ExactSizeIterator<Item = String>,
    others: impl Iterator<Item = String>,
) -> Vec<bool> {
    let is_one_file = loaded.len() == 1;
    let (loaded, others) =
        (Marks::from_iter(loaded.flat_map(marks)), Vec::from_iter(others.map(marks)));
    let is_part = |one: &Marks| is_one_file && holds_most(&loaded, one);
    // A small module has only common marks, so the parts must also make up most of the whole.
    let parts = others.iter().filter(|one| is_part(one) && !holds_most(one, &loaded));
    let is_made_of_them = 2 * HashSet::<_>::from_iter(parts.flatten()).len() > loaded.len();
    let is_copy = |one: &Marks| holds_most(one, &loaded) || is_made_of_them && is_part(one);
    others.iter().map(|one| loaded.len() >= FEWEST_MARKS && is_copy(one)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(name: &str, word: &str, cases: std::ops::Range<u8>) -> String {
        let cases = cases.map(|at| format!("if ({name}.field{at}) return '{word} {at}';"));
        format!("exports.f = function ({name}) {{ {} }};", String::from_iter(cases))
    }

    #[test]
    fn a_bundle_and_its_sources_are_one_and_a_translation_or_a_small_module_is_not() {
        let check = |others: &[String]| {
            other_forms([code("options", "day", 0..8)].into_iter(), others.iter().cloned())
        };
        assert_eq!(check(&[code("e", "day", 0..9), code("options", "Tag", 0..8)]), [true, false]);
        assert_eq!(check(&[code("a", "day", 0..4), code("a", "day", 4..8)]), [true, true]);
        assert_eq!(check(&[code("a", "day", 0..1)]), [false]);
        assert_eq!(other_forms(["a.b".into()].into_iter(), ["a.b".into()].into_iter()), [false]);
    }
}
