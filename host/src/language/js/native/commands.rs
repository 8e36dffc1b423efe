//! The command that runs the generated suite, and what to tell the user of it.

use serde_json::json;

use crate::domain::Framework;
use crate::domain::text::shell_word;
use crate::language::Advice;
use crate::language::js::JavaScript;
use crate::language::js::package::layout::Place;
use crate::language::js::package::scripts::Step;
use crate::language::js::package::{SUITE_FOLDER, read_source};

impl JavaScript {
    /// Only commands that a rehearsal runs.
    pub(super) fn advice(&self) -> Advice {
        let old = self.package.manifest["scripts"]["test"]
            .as_str()
            .filter(|old| !old.contains("no test specified"));
        let line = |added: String| {
            format!(
                "\"test\": {}",
                json!(old.map_or(added.clone(), |old| format!("{old} && {added}")))
            )
        };
        if let Some(launch) =
            self.launch().filter(|_| self.placing.get().is_some_and(|one| one.is_reached))
        {
            let (step, up) = (
                launch.bare(),
                self.package
                    .root
                    .strip_prefix(&launch.folder)
                    .map_or(0, |inside| inside.iter().count()),
            );
            let enter =
                if up == 0 { String::new() } else { format!("cd {} && ", "../".repeat(up)) };
            return Advice {
                command: enter + &step.typed(),
                script: (old.is_none() && !launch.is_in_test).then(|| line(step.text())),
            };
        }
        let (plain, folder) = (self.suite_command(), self.suite_home());
        let (missing, typed) = (self.missing_tools(&plain), Step::of(&plain).typed());
        // npx can fetch mocha by itself.
        let install = if missing.iter().all(|tool| *tool == "mocha") {
            String::new()
        } else {
            format!("npm install --save-dev {} && ", missing.join(" "))
        };
        let added = if missing.is_empty() { plain } else { typed.clone() };
        let is_there = old.is_some_and(|old| old.contains(&folder));
        Advice { command: install + &typed, script: (!is_there).then(|| line(added)) }
    }

    fn suite_home(&self) -> String {
        match self.layout().place {
            Place::Folder(folder) => shell_word(&folder),
            _ => SUITE_FOLDER.to_owned(),
        }
    }

    /// For a suite that the runner's own settings do not find.
    pub(super) fn suite_command(&self) -> String {
        let (style, folder, layout) = (self.package.style, self.suite_home(), self.layout());
        let step = self.launch().map(|launch| launch.bare()).unwrap_or_default();
        let start = |usual: &str| match style.framework.place_in(&step) {
            Some(at) => Step { words: step.words[..=at].to_vec(), ..step.clone() }.text(),
            None => usual.to_owned(),
        };
        let hooks = step.options(&["--import", "--require", "-r", "--loader"]);
        let loader = match style.typescript {
            _ if !hooks.is_empty() => "",
            true if self.package.depends_on("ts-node") && !self.package.depends_on("tsx") => {
                " --require ts-node/register"
            }
            // As two words, mocha would take `tsx` for a path.
            true => " --import=tsx",
            false => "",
        };
        let lingering = |flag| if self.surface().lingers { flag } else { "" };
        match style.framework {
            Framework::Mocha => {
                // Mocha looks for settings in package.json, and gives up on one with a byte order mark.
                let marked = std::fs::read(self.package.root.join("package.json"))
                    .is_ok_and(|bytes| bytes.starts_with("\u{feff}".as_bytes()));
                let is_configured = marked || !self.settings_of("mocha", &[".mocharc"]).is_empty();
                let unconfigured = if is_configured { " --no-config --no-package" } else { "" };
                let extension = if style.typescript {
                    format!(" --extension {}", style.extension)
                } else {
                    String::new()
                };
                format!(
                    "mocha{unconfigured}{hooks}{loader}{extension}{} --recursive {folder}",
                    lingering(" --exit")
                )
            }
            Framework::Node => {
                let at = Framework::Node.place_in(&step).unwrap_or(0);
                let after = Step { words: step.words[at..].to_vec(), ..Step::default() };
                let options = after.options(&["--import", "--require", "--loader"])
                    + lingering(" --test-force-exit");
                format!(
                    "{}{options} {folder}/*{}.{}",
                    start(&format!("node{loader} --test")),
                    layout.suffix,
                    layout.extension
                )
            }
            Framework::Vitest => {
                let is_hidden = self.placing.get().is_some_and(|one| !one.is_reached)
                    && self.toolchain.failure.is_none()
                    && !self.settings_of("vitest", &["vitest.config", "vite.config"]).is_empty();
                // It has no flag for `include`, nor for doing without settings, but any JSON object will serve.
                let options = if is_hidden {
                    let page = self.page().filter(|_| self.page_pragma().is_none());
                    let page = page.map(|name| format!(" --environment {name}"));
                    format!(" --config package.json{}", page.unwrap_or_default())
                } else {
                    step.options(&["--config", "-c"])
                };
                format!("{} run{options} {folder}", start("vitest"))
            }
            Framework::Jest => {
                let is_esm =
                    style.esm && !style.typescript && !self.takes_commonjs(&self.candidate_path());
                let usual =
                    if is_esm { "NODE_OPTIONS=--experimental-vm-modules jest" } else { "jest" };
                let options = step.options(&["--config", "-c"]) + lingering(" --forceExit");
                let settings = self.settings_of("jest", &["jest.config"]);
                // It refuses to have both kinds of pattern.
                let wanted = if settings.is_empty()
                    && options.is_empty()
                    && style.extension.len() == 2
                    && folder == SUITE_FOLDER
                {
                    folder
                } else if settings.contains("testRegex") {
                    format!(
                        "--rootDir . --roots {folder} --testRegex '[.]{}[.]'",
                        &layout.suffix[1..]
                    )
                } else {
                    format!("--rootDir . --roots {folder} --testMatch '**/*{}.*'", layout.suffix)
                };
                format!("{}{options} --coverage=false {wanted}", start(usual))
            }
        }
    }

    /// What must be installed before [`Self::suite_command`] can run.
    pub(super) fn missing_tools(&self, command: &str) -> Vec<&'static str> {
        ["mocha", "vitest", "jest", "tsx"]
            .into_iter()
            .filter(|tool| command.split([' ', '=']).any(|word| word == *tool))
            .filter(|tool| self.package.installed(tool).is_none())
            .collect()
    }

    /// The text of the settings for a tool, in the package or its workspace. Their files are named by these stems.
    pub(super) fn settings_of(&self, tool: &str, stems: &[&str]) -> String {
        let is_named = |entry: &std::fs::DirEntry| {
            let name = entry.file_name().to_string_lossy().into_owned();
            stems.iter().any(|stem| format!("{name}.").starts_with(&format!("{stem}.")))
        };
        let texts = self.package.manifests().flat_map(|(folder, manifest)| {
            let files = folder.read_dir().into_iter().flatten().flatten().filter(is_named);
            let texts = files.map(|file| read_source(&file.path()).unwrap_or_default() + "\n");
            texts.chain(manifest.get(tool).map(ToString::to_string))
        });
        texts.collect()
    }
}
