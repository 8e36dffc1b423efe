//! What the docs and the tests of a package say of which of its members are meant for use.

use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::target::Target;
use crate::language::private::keys::pattern;

#[derive(Default)]
pub struct Manual {
    /// Whether it shows any of the functions in use. If not, its silence means nothing.
    pub is_there: bool,
    /// The fields that it or the types name.
    pub fields: BTreeSet<String>,
    /// The methods that the docs call, though their names look private.
    pub marked: BTreeSet<String>,
    /// Each word that it writes as code, also with the word before its dot.
    mentions: HashSet<String>,
    /// The names of what the package's own code calls.
    pub used: HashSet<String>,
}

impl Manual {
    /// Of the docs, a test, or a comment.
    pub fn note_fields(&mut self, code: &str) {
        static FIELD: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"[\w)\]][.#](\w+)(?:[^\w(]|$)|[{,]\s*(\w+):|@(?:property|prop|member) +(?:\{.*?\} +)?\[?(\w+)",
            )
        });
        let names = FIELD.captures_iter(code).map(|found| found.extract::<1>().1[0].to_owned());
        self.fields.extend(names);
    }

    /// Of a whole page or a test.
    pub fn note_mentions(&mut self, text: &str, is_page: bool) {
        static CODE: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"[\w$]*(?:[.#`][\w$]+)+\(?|[\w$]+\(|# [\w$]+"));
        for found in CODE.find_iter(text).map(|one| one.as_str()) {
            let words = Vec::from_iter(found.trim_end_matches('(').split(['.', '#', '`', ' ']));
            self.mentions.extend(words.iter().map(|word| word.to_string()));
            self.mentions.extend(words.windows(2).map(|pair| pair.join(".")));
            let called = words.last().filter(|last| last.starts_with('_') && found.ends_with('('));
            self.marked.extend(called.filter(|_| is_page).map(|name| name.to_string()));
        }
    }

    /// Whether it is a member that the package uses and nothing describes.
    pub fn omits(&self, target: &Target) -> bool {
        let path = Vec::from_iter(target.code.split('.'));
        let mention = match path[..] {
            [_, .., owner, name] if target.is_free() => format!("{owner}.{name}"),
            _ if target.is_free() => return false,
            _ => target.name().to_owned(),
        };
        self.is_there
            && target.function.doc.as_ref().is_none_or(|doc| !doc.contains('@'))
            && !target.is_declared
            && self.used.contains(target.name())
            && !self.mentions.contains(&mention)
    }
}
