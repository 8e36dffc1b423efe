//! The words of the package's docs and comments. They stand in for fragments such as 'f'.

use std::collections::BTreeSet;

use crate::language::js::package::{Package, is_source, read_source};
use crate::language::js::syntax;

const MOST_FILES: usize = 200;

#[derive(Default)]
pub struct Vocabulary(BTreeSet<String>);

impl Vocabulary {
    pub fn read(package: &Package) -> Self {
        let mut words = BTreeSet::from(["utf8".to_owned()]);
        let is_doc = |file: &&std::path::PathBuf| {
            file.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("md"))
        };
        let docs = package
            .tree
            .files
            .iter()
            .filter(is_doc)
            .take(MOST_FILES)
            .filter_map(|file| read_source(file).ok());
        let sources = package.tree.files.iter().filter(|file| is_source(file)).take(MOST_FILES);
        let comments = sources.filter_map(|file| read_source(file).ok()).map(|text| {
            syntax::parse(&text, true, |tree| {
                Vec::from_iter(tree.program.comments.iter().map(|one| tree.text(&one.span)))
                    .join(" ")
            })
        });
        for text in docs.chain(comments) {
            let is_word = |word: &&str| {
                (4..=12).contains(&word.len())
                    && word.bytes().all(|letter| letter.is_ascii_lowercase())
            };
            words.extend(
                text.split([' ', '\n', '\r', ',', '\'', '"']).filter(is_word).map(String::from),
            );
        }
        Self(words)
    }

    pub fn has(&self, word: &str) -> bool {
        self.0.contains(word)
    }

    /// Some that end or begin as this text does.
    pub fn like<'a>(&'a self, text: &'a str) -> impl Iterator<Item = &'a str> {
        let ends = [text, &text[text.floor_char_boundary(text.len().saturating_sub(1))..]];
        let ending = ends
            .into_iter()
            .flat_map(|end| self.0.iter().filter(move |word| word.ends_with(end)).take(6));
        ending
            .chain(self.0.iter().filter(move |word| word.starts_with(text)).take(2))
            .map(String::as_str)
    }
}
