//! Prints tests as one file of the suite, and reads such a file back into its tests.

use std::path::{Path, PathBuf};

use anyhow::Result;
use async_trait::async_trait;
use serde::Deserialize;
use serde_json::json;

use super::package::is_generated;
use super::{Go, Package};
use crate::domain::text::digest;
use crate::language::{Placed, Printed, Printer, Reader, Reopened};
use crate::tools::UNFINISHED;

/// What the name of each file that we write has in it.
const SIGN: &str = "_gen";

const SUSPECTS: &str = "suspected_bugs";

/// A file whose name ends in one or two of these is built only there.
const PLATFORMS: &[&str] = &[
    "darwin", "linux", "android", "ios", "386", "amd64", "arm", "arm64", "loong64", "ppc64",
    "ppc64le", "riscv64", "s390x",
];

/// One row of a table, or one subtest.
#[derive(Deserialize)]
pub struct Unit {
    pub function: String,
    pub title: String,
    pub lines: [u32; 2],
    pub source: String,
}

#[derive(Deserialize)]
struct Merged {
    text: String,
    titles: Vec<String>,
}

/// The statement that skips the test of a suspected bug. A JSON text is one of Go's too.
pub fn skip(message: &str) -> String {
    format!("t.Skip({})", json!(format!("suspected bug: it {message}")))
}

pub fn is_of_suspects(file: &Path) -> bool {
    file.file_name().is_some_and(|name| name.to_string_lossy().starts_with(SUSPECTS))
}

impl Go {
    /// Those that are ours, and those that have a name which we might want.
    pub fn suite_files(&self) -> Vec<PathBuf> {
        let concerns = |file: &PathBuf| {
            let name = file.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            name.starts_with(UNFINISHED)
                || name.contains(SIGN) && name.ends_with("_test.go")
                || is_generated(file)
        };
        self.packages.iter().flat_map(Package::files).filter(concerns).collect()
    }

    /// Whether tags or the platform keep it out of the build.
    pub(super) fn is_ignored(&self, file: &Path) -> bool {
        self.package_at(file).is_some_and(|one| one.ignored.iter().any(|name| file.ends_with(name)))
    }

    pub(super) fn package_at(&self, file: &Path) -> Option<&Package> {
        self.packages.iter().find(|package| file.parent() == Some(&package.folder))
    }

    pub(super) fn title_of(&self, source: &str) -> String {
        let units = self.units(self.package_of(source), source);
        units.into_iter().next().map(|unit| unit.title).unwrap_or_default()
    }

    pub(super) fn retitled(&self, source: &str, title: &str) -> Option<String> {
        let unit = self.units(self.package_of(source), source).into_iter().next()?;
        let lines = source.split_inclusive('\n').take(unit.lines[0] as usize - 1);
        let (before, own) = source.split_at(lines.map(str::len).sum());
        let old = [json!(unit.title).to_string(), format!("`{}`", unit.title)];
        let old = old.into_iter().find(|one| own.contains(one))?;
        Some(before.to_owned() + &own.replacen(&old, &json!(title).to_string(), 1))
    }

    pub(super) fn units(&self, package: &Package, text: &str) -> Vec<Unit> {
        self.helper.about(package, "split", json!({ "source": text })).unwrap_or_default()
    }
}

#[async_trait(?Send)]
impl Printer for Go {
    fn suite_file(&self, source: &str) -> (String, String) {
        let (mut stem, mut ending) = (source.trim_end_matches(".go"), "_test.go".to_owned());
        while let Some((rest, platform)) =
            stem.rsplit_once('_').filter(|(_, last)| PLATFORMS.contains(last))
        {
            (stem, ending) = (rest, format!("_{platform}{ending}"));
        }
        // A file that was written under other tags stays as it is.
        let numbers = [String::new()].into_iter().chain((2..).map(|number| number.to_string()));
        let mut stems = numbers.map(|number| format!("{stem}{SIGN}{number}"));
        let is_free =
            |stem: &String| !self.is_ignored(&self.selection.root.join(format!("{stem}{ending}")));
        (stems.find(is_free).unwrap_or_default(), ending)
    }

    fn suspects_file(&self, source: &str) -> (String, String) {
        self.suite_file(&Path::new(source).with_file_name(SUSPECTS).to_string_lossy())
    }

    fn skip(&self) -> &'static str {
        "t.Skip"
    }

    /// Were the helper to fail, the text would not parse, and formatting it would say so.
    fn draft(&self, file: &Path, tests: &[Placed]) -> Printed {
        let package = self.package_at(file).unwrap_or(&self.packages[0]);
        // Its names must differ from those of the passing tests, which are not written yet.
        let mark = if is_of_suspects(file) { "_suspectedBug" } else { "" };
        let placed = tests.iter().map(
            |test| json!({ "name": package.test_name(&test.group) + mark, "source": test.source }),
        );
        let request = json!({ "file": file, "tests": Vec::from_iter(placed) });
        let Merged { text, titles } = self
            .helper
            .about(package, "merge", request)
            .unwrap_or_else(|error| Merged { text: format!("{error:#}"), titles: Vec::new() });
        let titles =
            tests.iter().zip(titles).map(|(test, title)| format!("{} {title}", test.group));
        Printed { text: format!("\n{text}"), titles: titles.collect() }
    }

    async fn format(&self, _file: &Path, text: &str) -> Result<String> {
        let text: String = self.helper.ask("format", json!({ "source": text }))?;
        // The mark goes above, and must not become the package's doc comment.
        Ok(if text.starts_with("// ") { text } else { format!("\n{text}") })
    }

    fn essence(&self, source: &str) -> String {
        let tokens = self.helper.ask("essence", json!({ "source": source }));
        digest([&self.package_of(source).path, &tokens.unwrap_or(source.to_owned())])
    }
}

impl Reader for Go {
    fn suite(&self) -> (Option<PathBuf>, Vec<PathBuf>) {
        (None, self.suite_files())
    }

    fn is_test_file(&self, file: &Path) -> bool {
        is_generated(file) && !self.is_ignored(file)
    }

    fn read_printed(&self, file: &Path, text: &str) -> Vec<Placed> {
        let Some(package) = self.package_at(file) else { return Vec::new() };
        let units = self.units(package, text).into_iter();
        units
            .map(|unit| Placed { group: package.group(&unit.function), source: unit.source })
            .collect()
    }

    fn suspend(&self, source: &str, message: &str, comment: &str) -> Option<String> {
        let unit = self.units(self.package_of(source), source).into_iter().next()?.source;
        let opening = "(t *testing.T) {\n";
        let (before, body) = unit.split_at(unit.rfind(opening)? + opening.len());

        let source = format!("{before}{}\n{comment}\n{body}", skip(message));
        self.helper.ask("format", json!({ "source": source })).ok()
    }

    fn reopen(&self, source: &str) -> Option<Reopened> {
        let skip = source
            .lines()
            .find(|line| line.trim_start().starts_with("t.Skip(\"suspected bug: it "))?;
        let quoted = skip.trim().strip_prefix("t.Skip(")?.strip_suffix(')')?;
        let reason = serde_json::from_str(quoted).unwrap_or(quoted.trim_matches('"').to_owned());
        let indent = &skip[..skip.len() - skip.trim_start().len()];
        let body =
            source.split_once(skip)?.1.lines().skip(1).take_while(|line| line.starts_with(indent));
        let body = body.filter(|line| !line.trim_start().starts_with("//"));
        Some(Reopened {
            source: source.replacen(skip, "", 1),
            message: reason.replacen("suspected bug: it ", "", 1),
            reproduction: Vec::from_iter(body.map(str::trim)).join("; ").replace("{;", "{"),
        })
    }
}
