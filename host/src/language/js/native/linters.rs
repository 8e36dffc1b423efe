//! The formatters and linters that the package uses: how each mends a file, and says what is left.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use serde_json::Value;

use super::Copy;
use crate::domain::text::shell_word;
use crate::language::js::JavaScript;
use crate::language::js::package::scripts::{self, Step, unquoted};
use crate::language::private::keys::pattern;

/// In place of a rule, for a file that ESLint cannot read.
pub const UNPARSED: &str = "";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Speech {
    /// It only formats.
    Silent,
    EslintJson,
    /// A line for each remark, with ESLint's name for the rule at its end.
    Lines,
    Biome,
}

struct Tool {
    program: &'static str,
    package: &'static str,
    /// Its key in `package.json`, and the stems of its files of settings.
    settings: (&'static str, &'static [&'static str]),
    mends: &'static str,
    speech: Speech,
}

const fn tool(
    program: &'static str,
    settings: (&'static str, &'static [&'static str]),
    mends: &'static str,
    speech: Speech,
) -> Tool {
    Tool { program, package: program, settings, mends, speech }
}

/// Formatters come last, as they do in a script that mends.
const TOOLS: &[Tool] = &[
    tool(
        "eslint",
        ("eslintConfig", &["eslint.config", ".eslintrc"]),
        "--fix --format json",
        Speech::EslintJson,
    ),
    tool("xo", ("xo", &["xo.config", ".xo-config"]), "--fix --reporter json", Speech::EslintJson),
    tool("standard", ("standard", &[]), "--verbose --fix", Speech::Lines),
    tool("semistandard", ("semistandard", &[]), "--verbose --fix", Speech::Lines),
    tool("ts-standard", ("ts-standard", &[]), "--fix", Speech::Lines),
    tool("oxlint", ("oxlint", &[".oxlintrc"]), "--fix --format unix", Speech::Lines),
    Tool {
        package: "@biomejs/biome",
        ..tool(
            "biome",
            ("biome", &["biome"]),
            "check --write --reporter=github --max-diagnostics=5000",
            Speech::Biome,
        )
    },
    tool("prettier", ("prettier", &[".prettierrc", "prettier.config"]), "--write", Speech::Silent),
    tool("oxfmt", ("oxfmt", &[".oxfmtrc"]), "", Speech::Silent),
];

pub fn is_linter(program: &str) -> bool {
    TOOLS.iter().any(|tool| tool.program == program)
}

pub struct Linter {
    /// It takes the files after this.
    pub command: String,
    pub folder: PathBuf,
    pub speech: Speech,
}

impl Linter {
    pub fn only_formats(&self) -> bool {
        self.speech == Speech::Silent
    }

    /// Has it mend these files in a copy. Gives what it prints.
    pub(super) async fn run(
        &self,
        js: &JavaScript,
        copy: &Copy,
        files: impl Iterator<Item = &Path>,
    ) -> Result<String> {
        let name = |path: &Path| {
            shell_word(&format!("./{}", path.strip_prefix(&self.folder).unwrap_or(path).display()))
        };
        let command = format!("{} {}", self.command, Vec::from_iter(files.map(name)).join(" "));
        Ok(copy.capture(js, &self.folder, &command).await?.1)
    }
}

/// Whether a step that names what to check would come upon any of the files.
fn covers(step: &Step, folder: &Path, files: &[&Path]) -> bool {
    let starts = step.words[1..].iter().map(|word| unquoted(word)).filter_map(|word| {
        let fixed = word.split(['*', '{']).next().unwrap_or("");
        let start = folder.join(if fixed == word {
            fixed
        } else {
            fixed.rsplit_once('/').map_or("", |(start, _)| start)
        });
        let is_settings = start.is_file()
            && !fixed.is_empty()
            && (word.contains("config") || word.starts_with('.'));
        (start.exists() && !is_settings).then_some(start)
    });
    let starts = Vec::from_iter(starts);
    starts.is_empty() || starts.iter().any(|start| files.iter().any(|file| file.starts_with(start)))
}

impl JavaScript {
    /// Those that would look at any of the files.
    pub(in crate::language::js) fn linters(&self, files: &[&Path]) -> Vec<Linter> {
        let mut steps = Vec::new();
        for (folder, manifest) in self.package.manifests() {
            let names = manifest["scripts"].as_object().into_iter().flat_map(|all| all.keys());
            steps.extend(
                names.flat_map(|name| scripts::steps(&manifest, name)).map(|step| (folder, step)),
            );
        }
        let linter = |tool: &Tool| {
            self.package.installed(tool.package)?;
            let own =
                Vec::from_iter(steps.iter().filter(|(_, step)| step.program() == tool.program));
            let is_configured = !self.settings_of(tool.settings.0, tool.settings.1).is_empty();
            let (folder, start) =
                match own.iter().find(|(folder, step)| covers(step, folder, files)) {
                    Some((folder, step)) => (
                        *folder,
                        Step { words: vec![tool.program.to_owned()], ..step.clone() }.text()
                            + &step.options(&["--config", "--ignore-path"]),
                    ),
                    // An editor formats what no script does.
                    None if is_configured && (own.is_empty() || tool.speech == Speech::Silent) => {
                        (self.package.root.as_path(), tool.program.to_owned())
                    }
                    None => return None,
                };
            Some(Linter {
                command: format!("{start} {}", tool.mends),
                folder: folder.to_owned(),
                speech: tool.speech,
            })
        };
        TOOLS.iter().filter_map(linter).collect()
    }
}

impl Speech {
    /// Each remark's file as the tool names it, its line, and its rule.
    pub fn remarks(self, printed: &str) -> Vec<(String, usize, String)> {
        static LINE: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r"(?m)^\s*(?<file>[^:\n]+):(?<line>\d+):\d+: .*\((?<rule>[@\w/-]+)\)\]?( \(warning\))?$",
            )
        });
        static BIOME: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"(?m)^::\w+ title=(?<rule>lint/[\w/]+),file=(?<file>[^,]+),line=(?<line>\d+)")
        });
        let matched = |remark: &Regex| {
            let all = remark.captures_iter(printed);
            Vec::from_iter(all.filter_map(|one| {
                Some((one["file"].to_owned(), one["line"].parse().ok()?, one["rule"].to_owned()))
            }))
        };
        match self {
            Self::Silent => Vec::new(),
            Self::Lines => matched(&LINE),
            Self::Biome => matched(&BIOME),
            Self::EslintJson => {
                let json = printed.find("[{").map_or("", |start| &printed[start..]);
                let files =
                    serde_json::Deserializer::from_str(json).into_iter::<Vec<Value>>().next();
                let files = files.and_then(Result::ok).unwrap_or_default();
                let remarks = files.iter().flat_map(|file| {
                    file["messages"].as_array().into_iter().flatten().filter_map(|one| {
                        let rule =
                            one["ruleId"].as_str().or((one["fatal"] == true).then_some(UNPARSED));
                        let line = one["line"].as_u64().unwrap_or(1) as usize;
                        Some((file["filePath"].as_str()?.to_owned(), line, rule?.to_owned()))
                    })
                });
                let is_name = |rule: &str| {
                    rule.chars().all(|c| c.is_ascii_alphanumeric() || "@/-_".contains(c))
                };
                remarks.filter(|(.., rule)| is_name(rule)).collect()
            }
        }
    }
}
