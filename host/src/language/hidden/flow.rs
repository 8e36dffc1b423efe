//! Follows what a package reads as it loads to the places that use it.
//!
//! No choice of values finds every `driver === DISK`, so a test that runs such a place is refused
//! whatever it does there. This goes by names, in the text of any language: where it errs, a
//! harmless test is lost.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::domain::Coverage;
use crate::language::private::keys::pattern;

/// A value is followed through so many names.
const MOST_NAMES: usize = 40;

/// A file of code.
pub struct Text<'a> {
    pub file: &'a Path,
    /// As coverage has it.
    pub name: String,
    pub code: &'a str,
}

/// Where one value goes.
#[derive(Default)]
pub struct Flow {
    /// Each file's name in coverage, with a line and a column.
    uses: Vec<(String, [u32; 4])>,
    /// The lines that hold it as the package loads, or at any time.
    pub lines: Vec<String>,
}

/// A name that the value has been given.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Holder {
    name: String,
    /// The file that declares it. None for a field.
    file: Option<PathBuf>,
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// Where a text stands as a whole word, outside comments.
fn mentions<'a>(code: &'a str, word: &'a str) -> impl Iterator<Item = usize> {
    code.match_indices(word).map(|(at, _)| at).filter(move |&at| {
        let before = &code[line_start(code, at)..at];
        !before.ends_with(is_word)
            && !code[at + word.len()..].starts_with(is_word)
            && !before.contains("// ")
            && !["*", "/*", "//"].iter().any(|mark| before.trim_start().starts_with(mark))
    })
}

fn line_start(code: &str, at: usize) -> usize {
    code[..at].rfind('\n').map_or(0, |end| end + 1)
}

/// From the start of its statement, which may be some lines up.
fn lead(code: &str, at: usize) -> &str {
    let mut start = line_start(code, at);
    while start > 0
        && (code[..start].trim_end().ends_with(['=', '(', '|', '&', '?', ':', '+'])
            || code[start..].trim_start().starts_with(['?', ':', '.', '|', '&']))
    {
        start = line_start(code, start - 1);
    }
    let lead = &code[start..at];
    lead.rsplit_once(';').map_or(lead, |(_, last)| last)
}

/// The name that the statement around a place gives its value to.
fn holder(text: &Text, at: usize) -> Option<Holder> {
    static HEADS: LazyLock<[Regex; 3]> = LazyLock::new(|| {
        let variable = r"(?:^|[,{)])\s*(?:(?:export|const|let|var|if|else) +)*([\w$]+\.)*([\w$]+)(?:, *\w+|: *[\w.<>\[\]| ]+| +[\w.*\[\]]+)? *:?=[^=>]";
        let (field, tagged) = (r#"(?:^|[{,])\s*["']?([\w$]+)["']? *:[^=]"#, r"^\s+([A-Z]\w*) .*`");
        [tagged, field, variable].map(pattern)
    });
    let lead = format!("{} ", lead(text.code, at));
    let heads = HEADS.iter().filter_map(|head| head.captures_iter(&lead).last());
    let head = heads.max_by_key(|head| head.get_match().end())?;
    let name = head.iter().flatten().last()?.as_str().to_owned();
    let is_variable = head.get(2).is_some() && head.get(1).is_none();
    Some(Holder { name, file: is_variable.then(|| text.file.to_owned()) })
}

impl Text<'_> {
    fn place(&self, at: usize) -> [u32; 4] {
        let line = self.code[..at].matches('\n').count() + 1;
        let column = self.code[line_start(self.code, at)..at].encode_utf16().count();
        [line, column, line, column].map(|number| number as u32)
    }

    /// With the `case` labels that follow a `switch`.
    fn line(&self, at: usize) -> String {
        let mut lines = self.code[line_start(self.code, at)..].lines();
        let first = lines.next().unwrap_or_default();
        let labels = lines.take(if first.contains("switch") { 40 } else { 0 });
        labels
            .filter(|line| line.trim_start().starts_with("case "))
            .fold(first.to_owned(), |all, line| all + line)
    }

    /// From the last line at the margin up to a place: the start of its top-level declaration.
    fn declaration(&self, at: usize) -> &str {
        let mut start = line_start(self.code, at);
        while start > 0 && self.code[start..].starts_with([' ', '\t', '\n', '\r', ')', '}']) {
            start = line_start(self.code, start - 1);
        }
        &self.code[start..at]
    }

    /// The places that mean this holder, and not another thing of its name.
    fn uses(&self, holder: &Holder) -> Vec<usize> {
        let mut found = Vec::from_iter(mentions(self.code, &holder.name));
        if found.is_empty() {
            return found;
        }
        let name = regex::escape(&holder.name);
        let unpacked = pattern(&format!(r"\{{[^{{}}]*\b{name}\b[^{{}}]*\}}\s*(=[^>=]|from\b)"));
        let parameter = pattern(&format!(
            r"(?:\bfunc(?:tion)?\b(?: \([^()]*\))?[^(){{\n]*\([^()]*\b{name}\b|\([^()]*\b{name}\b[^()]*\)(?:: [^=\n]+)? *=>|\b{name} *=>)"
        ));
        let is_go = self.file.extension().is_some_and(|ending| ending == "go");
        let is_in_scope = unpacked.is_match(self.code)
            || holder.file.as_ref().is_some_and(|file| {
                file == self.file || is_go && file.parent() == self.file.parent()
            });
        found.retain(|&at| {
            let before = &self.code[line_start(self.code, at)..at];
            let is_quoted = ['"', '\''].iter().any(|&mark| before.matches(mark).count() % 2 == 1);
            let is_parameter = || {
                let (lead, rest) =
                    (self.declaration(at), self.code[at..].lines().next().unwrap_or_default());
                parameter
                    .find(&format!("{lead}{rest}"))
                    .is_some_and(|found| found.start() <= lead.len())
            };
            match before.ends_with('.') && !before.ends_with("...") {
                _ if is_quoted => false,
                // The variables themselves are watched as a test runs.
                true => {
                    !before.ends_with("process.env.") && holder.file.as_deref() != Some(self.file)
                }
                false => is_in_scope && !is_parameter(),
            }
        });
        found
    }
}

impl Flow {
    /// `source` is a variable or a file, and `reads` says whether a line that names it reads it.
    pub fn of(
        source: &str,
        reads: impl Fn(&str) -> bool,
        texts: &[Text],
        loading: &Coverage,
    ) -> Self {
        static FUNCTION: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"^(?:export )?(?:func (?:\([^()]*\) )?|(?:async )?function |const |exports\.)([\w$]+)",
            )
        });
        let (mut flow, mut seen) = (Self::default(), HashSet::new());
        let first =
            texts.iter().flat_map(|text| mentions(text.code, source).map(move |at| (text, at)));
        let mut places = Vec::from_iter(first.filter(|(text, at)| reads(&text.line(*at))));
        // Code may unpack the variables, or keep a copy of them all.
        let mut holders = vec![Holder { name: source.to_owned(), file: None }];
        holders.retain(|_| !places.is_empty() && source.chars().all(is_word));
        while !places.is_empty() || !holders.is_empty() {
            for (text, at) in places.drain(..) {
                flow.lines.push(text.line(at));
                if loading.ran_at(&text.name, text.place(at)) == Some(false) {
                    continue;
                }
                holders.extend(holder(text, at));
                // Nothing says when a function of another Go package runs, so its callers answer for it.
                let is_unwatched = loading.shape(&text.name).is_none() && seen.len() > 1;
                let is_returned = lead(text.code, at).contains("return ");
                let function =
                    FUNCTION.captures(text.declaration(at)).filter(|_| is_unwatched || is_returned);
                holders.extend(function.map(|found| Holder {
                    name: found[1].to_owned(),
                    file: Some(text.file.to_owned()),
                }));
            }
            for holder in holders.drain(..) {
                if seen.len() < MOST_NAMES && seen.insert(holder.clone()) {
                    places.extend(
                        texts.iter().flat_map(|text| {
                            text.uses(&holder).into_iter().map(move |at| (text, at))
                        }),
                    );
                }
            }
            flow.uses.extend(places.iter().map(|(text, at)| (text.name.clone(), text.place(*at))));
        }
        flow
    }

    pub fn is_used(&self) -> bool {
        !self.uses.is_empty()
    }

    /// `own` is what one case ran, without loading.
    pub fn reaches(&self, own: &Coverage) -> bool {
        self.uses.iter().any(|(file, at)| own.ran_at(file, *at) == Some(true))
    }

    /// What it may be compared with: the texts on its lines, the constants named there, and what
    /// lies just past each number.
    pub fn literals(&self, texts: &[Text]) -> Vec<String> {
        static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r#"["'`]([\w.:/-]{1,40})["'`]|[<>]=? *(\d{1,9})\b|\b([A-Za-z_]\w+)"#)
        });
        static CONSTANT: LazyLock<Regex> =
            LazyLock::new(|| pattern(r#"^(?:: *\w+| +\w+)? *[:=] *["'`]([\w.:/-]{1,40})["'`]"#));
        let defined = |name: &str| {
            let mut all = texts
                .iter()
                .flat_map(|text| mentions(text.code, name).map(|at| &text.code[at + name.len()..]));
            all.find_map(|rest| Some(CONSTANT.captures(rest)?[1].to_owned()))
        };
        let tokens = self.lines.iter().flat_map(|line| TOKEN.captures_iter(line));
        let mut seen = BTreeSet::new();
        let values = tokens.filter(|token| seen.insert(token[0].to_owned())).filter_map(|token| {
            let number = || Some((token.get(2)?.as_str().parse::<u64>().ok()? + 1).to_string());
            token
                .get(1)
                .map(|text| text.as_str().to_owned())
                .or_else(number)
                .or_else(|| defined(token.get(3)?.as_str()))
        });
        values.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_statement_gives_its_value_to_a_variable_or_a_field() {
        for (code, name, is_variable) in [
            ("const dir = process.env.HERE;", "dir", true),
            ("export const dir: string =\n  other ??\n  process.env.HERE;", "dir", true),
            ("let a = 1, isOn = !!process.env.HERE;", "isOn", true),
            ("if (ready) mode = pick(env.HERE);", "mode", true),
            ("exports.dir = env['HERE'];", "dir", false),
            ("const all = { port: 1, 'dir': env.HERE };", "dir", false),
            ("module.exports={storage:process.env.HERE};", "storage", false),
            ("var mode = os.Getenv(\"HERE\")", "mode", true),
            ("\tif dir, ok := os.LookupEnv(\"HERE\"); ok {", "dir", true),
            ("\t\tDir: os.Getenv(\"HERE\"),", "Dir", false),
            ("\tDir string `env:\"HERE\"`", "Dir", false),
        ] {
            let text = Text { file: "a".as_ref(), name: String::new(), code };
            let found = holder(&text, code.find("HERE").unwrap()).expect(code);
            assert_eq!((found.name.as_str(), found.file.is_some()), (name, is_variable), "{code}");
        }
    }
}
