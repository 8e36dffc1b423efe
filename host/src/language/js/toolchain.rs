//! Has the package's own runner say where imports lead and what files compile to. Its settings are
//! code, so it works in a confined copy, and each of its answers is kept.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::JavaScript;
use super::compiler::exchange;
use super::native::Copy;
use super::package::conventions::has_module_syntax;
use super::package::scripts::unquoted;
use super::package::{is_source, is_typescript, read_source};
use crate::domain::text::is_marked;
use crate::domain::{Event, Framework, Progress};
use crate::sandbox::Guest;

/// A guest needs these as the sandbox has them.
const OF_THE_SANDBOX: &[&str] = &["HOME", "TMPDIR", "PATH", "NODE_OPTIONS"];

/// What compiled files are, and so what runs them.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Modules {
    Node,
    CommonJs,
    Vite,
}

/// What the runner's settings say. Guests get it whole.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Manner {
    modules: Modules,
    compiles: bool,
    setup_files: Vec<PathBuf>,
    variables: BTreeMap<String, Value>,
    /// The variables that a private file gives, and that so have other values on the user's machine.
    #[serde(default)]
    withheld: Vec<String>,
    #[serde(flatten)]
    rest: Map<String, Value>,
}

#[derive(Default)]
pub struct Toolchain {
    /// None where there is nothing to follow, or the runner does not start.
    pub manner: Option<Manner>,
    /// Why it does not.
    pub failure: Option<String>,
    running: tokio::sync::Mutex<Option<(Guest, Copy)>>,
}

#[derive(Serialize, Deserialize)]
struct Compiled {
    code: String,
    esm: bool,
}

/// Counters and switches pass no type check, and change the types that a test sees.
pub fn unchecked(code: &str) -> String {
    // Nothing may come before a `#!` line, nor before the comment that holds Jest's settings.
    let end = match code.trim_start() {
        start if start.starts_with("#!") => code.find('\n').map(|end| end + 1),
        start if start.starts_with("/*") => code.find("*/").map(|end| end + 2),
        _ => None,
    };
    let (start, rest) = code.split_at(end.unwrap_or(0));
    format!("{start}// @ts-nocheck\n{rest}")
}

impl JavaScript {
    /// Learns how the package's runner loads code. It comes before all else.
    pub async fn follow_runner(&mut self, progress: &Progress) -> Result<()> {
        let Some(launch) = self.launch().filter(|launch| launch.may_load_more(self)) else {
            return Ok(());
        };
        let variables = launch.step.variables.iter().filter_map(|word| {
            let (name, value) = word.split_once('=')?;
            Some((name.to_owned(), Value::from(unquoted(value))))
        });
        let variables = Vec::from_iter(variables);
        let mut manner = match self.recall::<Manner>(&"manner") {
            Some(manner) => manner,
            None => match self.start_toolchain().await? {
                Ok((running, manner)) => {
                    self.retain(&"manner", &manner)?;
                    *self.toolchain.running.get_mut() = Some(running);
                    manner
                }
                Err(why) => {
                    let why = format!("{} does not start: {why}", launch.name());
                    progress(Event::Warning(format!(
                        "{why}\nCode is loaded as Node alone loads it"
                    )));
                    self.toolchain.failure = Some(why);
                    return Ok(());
                }
            },
        };
        let stand_ins = &self.project_policy().stand_ins;
        let is_private = |name: &&String| {
            let gives = |line: &str| {
                line.trim_start_matches("export ").split(['=', ' ']).next() == Some(name)
            };
            stand_ins.values().any(|text| text.lines().any(gives))
        };
        let is_from_file = |name: &&String| name.starts_with("VITE_") && is_private(name);
        manner.withheld = manner.variables.keys().filter(is_from_file).cloned().collect();
        manner.variables.retain(|name, _| !manner.withheld.contains(name));
        manner.variables.extend(variables);
        let given = manner.variables.iter().filter_map(|(name, value)| {
            let is_fit = !OF_THE_SANDBOX.contains(&name.as_str()) && !name.starts_with("LD_");
            Some((name.clone(), value.as_str().filter(|_| is_fit)?.to_owned()))
        });
        self.policy.env.extend(given);
        self.package.setup_files = manner.setup_files.clone();
        let is_empty = !manner.compiles && manner.setup_files.is_empty();
        self.toolchain.manner = (!is_empty).then_some(manner);
        // A compiler may take seconds over its first file.
        if let Some(first) =
            self.package.targets().next().filter(|one| self.is_for_toolchain(&one.file))
        {
            self.served(&first.file, false).await?;
        }
        Ok(())
    }

    /// Has the runner compile, with counters, all that exploring has loaded. It is slow only once.
    pub(super) async fn compile_loaded(&self) -> Result<()> {
        let loaded = Vec::from_iter(self.served.borrow().keys().map(|(file, _)| file.clone()));
        for file in loaded.iter().filter(|file| self.is_for_toolchain(file)) {
            self.watched(file).await?;
        }
        Ok(())
    }

    async fn start_toolchain(&self) -> Result<Result<((Guest, Copy), Manner), String>> {
        let Some(launch) = self.launch() else { return Ok(Err("there is no runner".into())) };
        let (copy, mut step) = (Copy::of(self)?, launch.bare());
        let words = Vec::from_iter(step.words.iter().map(|word| unquoted(word)));
        let job = json!({
            "runner": self.package.framework().name(),
            "words": words,
            "root": copy.root,
            "tops": [copy.mirror(&self.package.top), &self.package.top],
        });
        step.words = vec!["exec".to_owned()];
        step.words.extend(
            self.toolbox
                .command("toolchain/main.js")
                .iter()
                .map(|word| crate::domain::text::shell_word(word)),
        );
        let variables = step.variables.drain(..).map(|one| format!("export {one}\n"));
        let command = String::from_iter(variables) + &step.text();
        let guest = copy.start(self, &launch.folder, &command).await?;
        Ok(match exchange(guest, job).await {
            Ok((guest, answer)) => answer.map(|manner| ((guest, copy), manner)),
            Err(error) => Err(format!("{error:#}")),
        })
    }

    async fn ask_toolchain<T: Serialize + DeserializeOwned>(
        &self,
        request: Value,
    ) -> Result<Result<T, String>> {
        let mut slot = self.toolchain.running.lock().await;
        let ask = async {
            // Taken out, so that a request that is given up cannot leave its answer for the next.
            let (guest, copy) = match slot.take() {
                Some(running) => running,
                None => self.start_toolchain().await?.map_err(|why| anyhow::anyhow!(why))?.0,
            };
            let (guest, answer) = exchange(guest, request.clone()).await?;
            *slot = Some((guest, copy));
            Ok(answer)
        };
        self.recall_or(&request, ask).await
    }

    fn modules(&self) -> Option<Modules> {
        self.toolchain.manner.as_ref().filter(|manner| manner.compiles).map(|manner| manner.modules)
    }

    /// The stand-in for a browser that the package's tests run in.
    pub(super) fn page(&self) -> Option<&str> {
        self.toolchain.manner.as_ref()?.rest.get("environment")?.as_str()
    }

    /// The line by which a file of tests asks for one, where the runner's settings do not.
    pub(super) fn page_pragma(&self) -> Option<String> {
        let pragma = self.toolchain.manner.as_ref()?.rest.get("pragma")?.as_str()?;
        Some(format!("/** {pragma} */\n"))
    }

    pub(super) fn is_under_vite(&self) -> bool {
        self.modules() == Some(Modules::Vite)
    }

    /// Whether a test at this path must be made CommonJS before a guest can run it.
    pub(super) fn takes_commonjs(&self, path: &Path) -> bool {
        self.modules()
            .is_some_and(|one| one != Modules::Node || self.package.is_esm(path) != Some(true))
    }

    /// Whether the scripts that we write for guests are ES modules.
    pub(super) fn scripts_are_modules(&self) -> bool {
        let path = self.candidate_path();
        self.package.is_esm(&path) == Some(true) && !self.takes_commonjs(&path)
    }

    /// Whether the runner's tests can be loaded as any module is, with its `describe` and `it` supplied.
    pub(super) fn loads_tests_as_modules(&self) -> bool {
        [Framework::Jest, Framework::Vitest].contains(&self.package.framework())
            && self.modules().is_some_and(|one| one != Modules::Node)
    }

    /// Whether a test gets the `expect` and the mocks of the package's runner.
    pub(super) fn has_expect(&self) -> bool {
        [Framework::Jest, Framework::Vitest].contains(&self.package.framework())
            && self.toolchain.manner.is_some()
    }

    /// Whether it is the runner that compiles a module.
    pub(super) fn is_for_toolchain(&self, id: &Path) -> bool {
        // Vitest leaves `require` to Node, and so all that a CommonJS file leads to.
        let is_commonjs = || {
            is_source(id)
                && !is_typescript(id)
                && self.package.is_esm(id) != Some(true)
                && read_source(id).is_ok_and(|text| !has_module_syntax(&text))
        };
        self.modules().is_some_and(|one| one != Modules::Vite || !is_commonjs())
    }

    /// What a guest's import leads to. None leaves the matter to Node.
    pub(super) async fn locate(
        &self,
        specifier: &str,
        from: &Path,
        esm: bool,
    ) -> Result<Option<PathBuf>> {
        let ours = || self.package.resolve(specifier, from, esm);
        let is_candidate_s =
            self.package.entry_named(specifier).is_some() && self.package.covered(from).is_none();
        let is_required_under_vite = self.is_under_vite() && !esm;
        if self.modules().is_none() || is_candidate_s || is_required_under_vite {
            return Ok(ours());
        }
        let request = json!({ "resolve": { "specifier": specifier, "from": from, "esm": esm } });
        Ok(self.ask_toolchain::<Option<PathBuf>>(request).await?.ok().flatten().or_else(ours))
    }

    /// The line that answers a guest's request for a module. `id` is the guest's word, and may name no
    /// file. `altered` takes the place of the file's text.
    pub(super) async fn through_toolchain(
        &self,
        id: &Path,
        altered: Option<&str>,
    ) -> Result<Rc<str>> {
        let name = id.to_string_lossy();
        let file = Path::new(name.split('?').next().unwrap_or_default());
        let is_open = |real: PathBuf| {
            real == file && self.project_policy().readable(&real) && !self.policy.hides(&real)
        };
        if file.is_absolute() && file.exists() && !file.canonicalize().is_ok_and(is_open) {
            return Ok(json!(null).to_string().into());
        }
        let mask = |text: String| self.private_of(file).mask(file, text);
        let is_copied = file == id
            && is_source(file)
            && file
                .strip_prefix(&self.package.top)
                .is_ok_and(|inside| !inside.iter().any(|part| part == "node_modules"));
        let text = if is_copied { read_source(file).ok() } else { None };
        let masked = text.clone().map(mask).filter(|masked| Some(masked) != text.as_ref());
        // The copy has no file of ours, and a change to one does not void the answers that are kept.
        let is_ours =
            |text: &String| is_marked(text) || file.starts_with(self.package.suite_folder());
        let (source, esm) = (
            altered.map(unchecked).or(masked).or(text.filter(is_ours)),
            self.package.is_esm(file) == Some(true),
        );
        let request = json!({ "compile": { "file": id, "source": source, "esm": esm, "maps": altered.is_none() } });
        let reply = match self.ask_toolchain::<Option<Compiled>>(request).await? {
            Ok(Some(compiled)) if is_copied => json!(compiled),
            Ok(Some(Compiled { code, esm })) => json!({ "code": mask(code), "esm": esm }),
            Ok(None) => {
                json!(source.map(|code| Compiled { esm: esm || has_module_syntax(&code), code }))
            }
            Err(error) => json!({ "error": error }),
        };
        Ok(reply.to_string().into())
    }
}
