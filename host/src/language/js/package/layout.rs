//! Where the test file for a source file goes, and what it is called.

use std::path::Path;

use serde::Serialize;

use super::SUITE_FOLDER;
use super::conventions::module_name;

const SOURCE_FOLDERS: &[&str] = &["src/", "lib/", "source/", "dist/"];

const TEST_FOLDERS: &[&str] = &["test", "tests", "spec", "specs", "__tests__", "__test__"];

const SUFFIXES: &[&str] = &[".test", ".spec", "-test", "_test", "-spec", "_spec"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub enum Place {
    /// In the source file's folder, or in one of this name inside that.
    Beside(Option<String>),
    Folder(String),
    /// In a folder that has the source's folders inside it.
    Mirror(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Layout {
    pub place: Place,
    /// Between the source's name and the extension.
    pub suffix: String,
    pub extension: &'static str,
}

impl Place {
    pub(super) fn flattened(self) -> Self {
        if let Self::Mirror(folder) = self { Self::Folder(folder) } else { self }
    }
}

fn inside(source: &str) -> &str {
    SOURCE_FOLDERS.iter().find_map(|folder| source.strip_prefix(folder)).unwrap_or(source)
}

fn folder_of(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn joined(parts: &[&str]) -> String {
    Vec::from_iter(parts.iter().copied().filter(|part| !part.is_empty())).join("/")
}

impl Layout {
    pub fn new(place: Place, suffix: &str, extension: &'static str) -> Self {
        Self { place, suffix: suffix.to_owned(), extension }
    }

    /// For a package that shows no other.
    pub fn usual(extension: &'static str) -> Self {
        Self::new(Place::Folder(SUITE_FOLDER.to_owned()), ".test", extension)
    }

    /// The one that a test follows. `sources` are the package's own, named as it is.
    pub(super) fn of_test(name: &str, sources: &[String]) -> Self {
        let (path, written) = name.rsplit_once('.').unwrap_or((name, ""));
        let extension = ["mjs", "cjs", "ts", "mts", "cts"]
            .into_iter()
            .find(|known| written.trim_end_matches('x').eq_ignore_ascii_case(known));
        let suffix = SUFFIXES.iter().copied().find(|one| path.ends_with(one)).unwrap_or("");
        let folders = Vec::from_iter(folder_of(name).split('/'));
        let has_source = |folder: &str| sources.iter().any(|one| folder_of(one) == folder);
        let place = match folders.iter().position(|folder| TEST_FOLDERS.contains(folder)) {
            None if suffix.is_empty() => Place::Folder("test".to_owned()),
            None if has_source(folder_of(name)) || folders.len() > 1 => Place::Beside(None),
            None => Place::Folder(folders.concat()),
            Some(at) if at > 0 && (at > 1 || has_source(folders[0])) && at + 1 == folders.len() => {
                Place::Beside(Some(folders[at].to_owned()))
            }
            Some(at) => {
                // `test/unit/api/user.js` is for `src/api/user.js`.
                let tail = |from: usize| joined(&folders[from..]);
                let is_mirrored = |from: &usize| {
                    sources.iter().any(|source| folder_of(inside(source)) == tail(*from))
                };
                match (at + 1..folders.len()).find(is_mirrored) {
                    Some(from) => Place::Mirror(joined(&folders[..from])),
                    None => Place::Folder(folders.join("/")),
                }
            }
        };
        Self::new(place, suffix, extension.unwrap_or("js"))
    }

    /// The start and the end of the file's name, from the package's folder.
    pub fn file(&self, source: &str) -> (String, String) {
        let plain = |path: &str, keeps: &str| {
            let is_odd = |c: char| !c.is_alphanumeric() && !"_.".contains(c) && !keeps.contains(c);
            let stem = Path::new(path).with_extension("").to_string_lossy().replace(is_odd, "-");
            stem.trim_start_matches(['.', '-']).to_owned()
        };
        let stem = match &self.place {
            Place::Folder(folder) if folder == SUITE_FOLDER => {
                joined(&[folder, &plain(inside(source), "")])
            }
            Place::Folder(folder) => {
                joined(&[folder, &plain(&format!("{}.js", module_name(inside(source))), "")])
            }
            Place::Mirror(folder) => joined(&[folder, &plain(inside(source), "/")]),
            Place::Beside(folder) => {
                let name = plain(source.rsplit('/').next().unwrap_or(source), "");
                joined(&[folder_of(source), folder.as_deref().unwrap_or(""), &name])
            }
        };
        (stem, format!("{}.{}", self.suffix, self.extension))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_test_is_named_and_placed_like_an_old_one() {
        let sources =
            ["src/index.ts", "src/api/user.ts", "src/api/cart/index.ts"].map(String::from);
        let cases = [
            ("src/api/user.spec.ts", "src/api/cart/index.spec.ts"),
            ("src/api/__tests__/user.test.tsx", "src/api/cart/__tests__/index.test.ts"),
            ("tests/strings.test.mts", "tests/api-cart.test.mts"),
            ("test/unit/api/user-test.js", "test/unit/api/cart/index-test.js"),
            ("test.js", "test/api-cart.js"),
        ];
        for (old, new) in cases {
            let (stem, ending) = Layout::of_test(old, &sources).file(&sources[2]);
            assert_eq!(stem + &ending, new);
        }
    }
}
