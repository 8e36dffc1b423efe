//! The command that starts the package's own runner, and the same with a report of each case.

use std::path::PathBuf;

use super::Copy;
use crate::domain::Framework;
use crate::domain::text::shell_word;
use crate::language::js::JavaScript;
use crate::language::js::package::scripts::{self, Step};

/// Wrappers that would instrument the code a second time.
const COVERAGE_TOOLS: [&str; 3] = ["nyc", "c8", "istanbul"];

/// Scripts with these in their names are not the way to run the unit tests once.
const OTHER_SCRIPTS: &[&str] =
    &["watch", "debug", "inspect", "e2e", "browser", "bench", "ui", "update"];

pub struct Launch {
    pub folder: PathBuf,
    pub step: Step,
    /// None for a runner that we know nothing of. Its exit code is then all that it tells.
    pub runner: Option<Framework>,
    /// Whether `npm test` runs it.
    pub is_in_test: bool,
}

impl JavaScript {
    /// For the runner that the suite is written for. None if the package does not have it.
    pub(in crate::language::js) fn launch(&self) -> Option<Launch> {
        self.launch_of(self.package.framework())
    }

    /// For the tests that it has.
    pub(super) fn own_launch(&self) -> Option<Launch> {
        self.launch_of(self.package.runner).or_else(|| {
            let steps = scripts::steps(&self.package.manifest, "test");
            let steps = steps.iter().filter(|step| !super::audit::is_checker(step));
            let words = Vec::from_iter(steps.map(|step| without_wrapper(step, None).text()));
            let text = Some(words.join(" && "))
                .filter(|text| !text.is_empty() && !text.contains("no test specified"))?;
            let step = Step { variables: Vec::new(), words: vec![text] };
            Some(Launch { folder: self.package.root.clone(), step, runner: None, is_in_test: true })
        })
    }

    fn launch_of(&self, runner: Framework) -> Option<Launch> {
        let package = &self.package;
        let filters = [Framework::Vitest, Framework::Jest].contains(&runner);
        let is_installed = runner == Framework::Node || package.installed(runner.name()).is_some();
        let scripted = package.manifests().find_map(|(folder, manifest)| {
            let names = manifest["scripts"].as_object()?.keys().map(String::as_str);
            let names = names.filter(|name| {
                (name.contains("test") || name.contains("spec"))
                    && !name.split([':', '-']).any(|word| OTHER_SCRIPTS.contains(&word))
            });
            let (name, mut step) = ["test"].into_iter().chain(names).find_map(|name| {
                let mut steps = scripts::steps(&manifest, name).into_iter();
                Some((name, steps.find(|step| runner.place_in(step).is_some())?))
            })?;
            if folder != package.root {
                let member = package.root.strip_prefix(folder).ok().filter(|_| filters)?;
                step.words.push(shell_word(&format!("{}/", member.display())));
            }
            Some(Launch {
                folder: folder.to_owned(),
                step,
                runner: Some(runner),
                is_in_test: name == "test",
            })
        });
        let has_tests = package.conventions.layout.is_some() && package.runner_is_known();
        let usual = match runner {
            Framework::Vitest => Some("vitest run"),
            Framework::Jest => Some("jest"),
            Framework::Mocha => {
                (has_tests && is_installed && package.depends_on("mocha")).then_some("mocha")
            }
            Framework::Node => {
                (package.conventions.runner == Some(runner)).then_some("node --test")
            }
        };
        let usual = usual.map(|command| Launch {
            folder: package.root.clone(),
            step: Step::of(command),
            runner: Some(runner),
            is_in_test: false,
        });
        // Our own mocha stands in for the package's.
        scripted.or(usual).filter(|_| is_installed || !filters)
    }
}

fn without_wrapper(step: &Step, runner: Option<Framework>) -> Step {
    let mut step = step.clone();
    if COVERAGE_TOOLS.contains(&step.program()) {
        let is_program = |word: &String| {
            ["node", "tsx", "ava", "tape", "uvu", "jasmine"].contains(&word.as_str())
        };
        let program = step.words.iter().position(is_program).or_else(|| runner?.place_in(&step));
        step.words.drain(..program.unwrap_or(0));
    }
    step
}

impl Launch {
    pub fn name(&self) -> String {
        self.runner.map_or("npm test".to_owned(), |runner| runner.name().to_owned())
    }

    /// Whether its runner may load code in any way that Node does not.
    pub fn may_load_more(&self, js: &JavaScript) -> bool {
        let is_hook = |word: &String| {
            ["--require", "--import", "loader", "tsx", "ts-mocha"]
                .iter()
                .any(|one| word.contains(one))
                || word == "-r"
                || word == "--file"
        };
        let has_hook = self.step.variables.iter().chain(&self.step.words).any(is_hook);
        match self.runner {
            Some(Framework::Mocha) => {
                has_hook
                    || !js.settings_of("mocha", &[".mocharc"]).is_empty()
                    || !self.step.options(&["--config", "--opts"]).is_empty()
                    || js.package.root.join("test/mocha.opts").is_file()
                    || js.package.top != js.package.root
            }
            Some(Framework::Node) => has_hook,
            other => other.is_some(),
        }
    }

    /// With nothing that watches, or that would end it early. Vitest's type check writes into its own
    /// folder, and `tsc` is run apart.
    fn once(&self) -> Step {
        let mut step = self.step.without(
            &["--watch", "--ui", "--bail", "--changed", "--onlyChanged", "--typecheck"],
            &[],
        );
        step.words.retain(|word| {
            self.runner != Some(Framework::Vitest) || !["watch", "dev"].contains(&word.as_str())
        });
        step
    }

    /// The same, less what measures coverage.
    pub fn bare(&self) -> Step {
        let starts =
            ["--coverage", "--collectCoverage", "--experimental-test-coverage", "--test-coverage"];
        without_wrapper(&self.once(), self.runner).without(&starts, &[])
    }

    /// A command that leaves a report in a copy. With `whole`, it is as the package has it.
    pub fn reported(&self, js: &JavaScript, copy: &Copy, whole: bool) -> String {
        let step = if whole { self.once() } else { self.bare() };
        let Some(runner) = self.runner else { return step.text() };
        let quiet = match runner {
            _ if whole => "",
            // Before version 1, any value switches it on.
            Framework::Vitest if js.package.major_version_of("vitest") != Some(0) => {
                " --coverage.enabled=false"
            }
            Framework::Jest => " --coverage=false",
            _ => "",
        };
        reporting(js, copy, runner, &step) + quiet
    }
}

pub fn reporting(js: &JavaScript, copy: &Copy, runner: Framework, step: &Step) -> String {
    let output = shell_word(&copy.top.join("report").display().to_string());
    let reporter =
        |name: &str| shell_word(&js.toolbox.command(format!("native/{name}-reporter.js"))[1]);
    let valued =
        ["--reporter", "-R", "--outputFile", "--test-reporter", "--test-reporter-destination"];
    let mut step = step.without(&["--outputFile.", "--colors"], &valued);
    let more = match runner {
        Framework::Vitest => format!("--reporter=dot --reporter=json --outputFile.json={output}"),
        Framework::Jest => format!("--json --outputFile={output} --forceExit"),
        Framework::Mocha => format!("--reporter={} --exit --no-bail", reporter("mocha")),
        Framework::Node => {
            // What follows its first path is a path too.
            let flags = format!(
                "--test-reporter={} --test-reporter-destination={output}",
                reporter("node")
            );
            step.words.insert(runner.place_in(&step).map_or(0, |at| at + 1), flags);
            String::new()
        }
    };
    format!("rm -f {output}\nexport TESTWRIGHT_REPORT={output}\n{} {more}", step.text())
}
