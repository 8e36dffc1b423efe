//! The shell commands that run the package's own tests, and the generated ones.

use crate::domain::Framework;
use crate::language::js::JavaScript;
use crate::language::js::package::{SUITE_FOLDER, read_source};

/// Wrappers that would instrument the code a second time.
const COVERAGE_TOOLS: [&str; 3] = ["nyc", "c8", "istanbul"];

impl JavaScript {
    /// What `npm test` does to run tests, less its linting and building where those can be told apart.
    pub(super) fn own_command(&self) -> Option<String> {
        let script = self.package.manifest["scripts"]["test"]
            .as_str()
            .filter(|script| !script.contains("no test specified"))?;
        let step = Framework::ALL.into_iter().find_map(|framework| self.step(framework));
        Some(step.map_or_else(|| script.to_owned(), |words| words.join(" ")))
    }

    /// The words of the step of `npm test` that starts a runner.
    fn step(&self, framework: Framework) -> Option<Vec<&str>> {
        let scripts = self.package.manifest["scripts"].as_object()?;
        let mut names = vec!["test"];
        let mut next = 0;
        while let Some(name) = names.get(next) {
            next += 1;
            for step in
                scripts.get(*name)?.as_str()?.split(['&', ';']).flat_map(|step| step.split("||"))
            {
                let mut words: Vec<_> = step
                    .split_whitespace()
                    .filter(|word| !word.starts_with("--watch") && *word != "npx")
                    .collect();
                if ["npm", "yarn", "pnpm", "run-s", "run-p", "npm-run-all"]
                    .contains(words.first().unwrap_or(&""))
                {
                    let called: Vec<_> = words
                        .into_iter()
                        .filter(|word| scripts.contains_key(*word) && !names.contains(word))
                        .collect();
                    names.extend(called);
                } else if let Some(runner) = words.iter().position(|word| framework.is_run_by(word))
                {
                    let program = words[..runner]
                        .iter()
                        .position(|word| ["node", "tsx"].contains(word))
                        .unwrap_or(runner);
                    if let Some(wrapper) =
                        words[..program].iter().position(|word| COVERAGE_TOOLS.contains(word))
                    {
                        words.drain(wrapper..program);
                    }
                    return Some(words);
                }
            }
        }
        None
    }

    /// Runs the generated suite alone. `reached` is whether the runner's own settings find it.
    pub(super) fn suite_command(&self, reached: bool) -> String {
        let style = self.package.style;
        let words = self.step(style.framework).unwrap_or_default();
        let (before, after) = words.split_at(
            words
                .iter()
                .position(|word| style.framework.is_run_by(word))
                .map_or(0, |runner| runner + 1),
        );
        let option = |names: &[&str]| {
            let is_named =
                |word: &str| names.iter().any(|name| word.split('=').next() == Some(name));
            let kept = after
                .iter()
                .enumerate()
                .filter(|&(at, word)| is_named(word) || at > 0 && names.contains(&after[at - 1]));
            kept.map(|(_, word)| format!(" {word}")).collect::<String>()
        };
        let start =
            |usual: &str| if before.is_empty() { usual.to_owned() } else { before.join(" ") };
        let loader = match style.typescript {
            true if self.package.depends_on("ts-node") && !self.package.depends_on("tsx") => {
                " --require ts-node/register"
            }
            // As two words, mocha would take `tsx` for a path.
            true => " --import=tsx",
            false => "",
        };
        let lingers = self.surface().lingers;
        match style.framework {
            Framework::Mocha => {
                // Mocha looks for settings in package.json, and gives up on one with a byte order mark.
                let marked = std::fs::read(self.package.root.join("package.json"))
                    .is_ok_and(|bytes| bytes.starts_with("\u{feff}".as_bytes()));
                let unconfigured = if marked || !self.settings_of("mocha", &[".mocharc"]).is_empty()
                {
                    " --no-config --no-package"
                } else {
                    ""
                };
                let extension = if style.typescript {
                    format!(" --extension {}", style.extension)
                } else {
                    String::new()
                };
                format!(
                    "mocha{unconfigured}{loader}{extension}{} --recursive {SUITE_FOLDER}",
                    if lingers { " --exit" } else { "" }
                )
            }
            Framework::Node => {
                let options = option(&["--import", "--require", "--loader"])
                    + if lingers { " --test-force-exit" } else { "" };
                format!(
                    "{}{options} {SUITE_FOLDER}/*.test.{}",
                    start(&format!("node{loader} --test")),
                    style.extension
                )
            }
            Framework::Vitest => {
                let hidden = !reached
                    && !self.settings_of("vitest", &["vitest.config", "vite.config"]).is_empty();
                // It has no flag for `include`, nor for doing without settings, but any JSON object will serve.
                let options = if hidden {
                    " --config package.json".to_owned()
                } else {
                    option(&["--config", "-c"])
                };
                format!("{} run{options} {SUITE_FOLDER}", start("vitest"))
            }
            Framework::Jest => {
                let usual = if style.esm && !style.typescript {
                    "NODE_OPTIONS=--experimental-vm-modules jest"
                } else {
                    "jest"
                };
                let options =
                    option(&["--config", "-c"]) + if lingers { " --forceExit" } else { "" };
                let settings = self.settings_of("jest", &["jest.config"]);
                // It refuses to have both kinds of pattern.
                let wanted = if reached
                    || settings.is_empty() && options.is_empty() && style.extension.len() == 2
                {
                    SUITE_FOLDER.to_owned()
                } else if settings.contains("testRegex") {
                    format!("--rootDir . --roots {SUITE_FOLDER} --testRegex '[.]test[.]'")
                } else {
                    format!("--rootDir . --roots {SUITE_FOLDER} --testMatch '**/*.test.*'")
                };
                format!("{}{options} --coverage=false {wanted}", start(usual))
            }
        }
    }

    /// What must be installed before [`Self::suite_command`] can run.
    pub(super) fn missing_tools(&self, command: &str) -> Vec<&'static str> {
        ["mocha", "vitest", "jest", "tsx"]
            .into_iter()
            .filter(|tool| {
                command.split([' ', '=']).any(|word| word == *tool) && !self.is_installed(tool)
            })
            .collect()
    }

    pub(super) fn is_installed(&self, name: &str) -> bool {
        self.package.root.ancestors().any(|folder| folder.join("node_modules").join(name).exists())
    }

    /// The text of the package's settings for a tool, whose files are named by one of these stems.
    pub(super) fn settings_of(&self, tool: &str, stems: &[&str]) -> String {
        let is_named = |entry: &std::fs::DirEntry| {
            stems
                .iter()
                .any(|stem| entry.file_name().to_string_lossy().starts_with(&format!("{stem}.")))
        };
        let files = self.package.root.read_dir().into_iter().flatten().flatten().filter(is_named);
        let texts = files.map(|file| read_source(&file.path()).unwrap_or_default() + "\n");
        texts.chain(self.package.manifest.get(tool).map(ToString::to_string)).collect()
    }
}

/// A command of a script, as it must be typed outside one.
pub fn typed(command: &str) -> String {
    let mut words: Vec<_> = command.split(' ').collect();
    if let Some(program) = words
        .iter()
        .position(|word| !word.contains('='))
        .filter(|&program| words[program] != "node")
    {
        words.insert(program, "npx");
    }
    words.join(" ")
}
