//! Runs `generate` in a process of its own, so that a crash or a hang costs one scenario.

use std::fs::{self, File};
use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use tokio::process::Command;
use toml::Table;

use super::Runner;
use super::discover::overlay;
use crate::config::{self, document};
use crate::model::Spec;
use crate::sandbox::{Grants, Mode};
use crate::tools::write_atomically;

/// For a run that would otherwise count seconds, which no replay can repeat.
const USUAL_EXECUTIONS: i64 = 20_000;

/// Set for a run that `eval` starts.
const IN_SCENARIO: &str = "TESTWRIGHT_IN_SCENARIO";

/// So that no run of a scenario goes on paying once `eval` has been killed.
pub fn end_with_parent() {
    if std::env::var_os(IN_SCENARIO).is_some() {
        #[cfg(target_os = "linux")]
        let _ =
            rustix::process::set_parent_process_death_signal(Some(rustix::process::Signal::KILL));
    }
}

impl Runner<'_> {
    /// Gives the exit code, and what it printed to stderr, which `log` gets as it comes.
    pub(super) async fn generate(
        &self,
        root: &Path,
        settings: &Table,
        given: &Table,
        update: bool,
        log: &Path,
    ) -> Result<(Option<i32>, String)> {
        // A file in the package cannot have a key sent to an address, and neither may a scenario.
        let file = document::find(root, config::FILE)?;
        let old = fs::read(&file).ok();
        let mut all: Table = if old.is_some() { document::read(&file)? } else { Table::new() };
        overlay(&mut all, settings);
        ensure!(
            !(self.options.require_cache && all.contains_key("time-limit")),
            "the workspace's {} has a time-limit, so it cannot be replayed exactly",
            config::FILE
        );
        let model =
            all.get("model").and_then(toml::Value::as_str).map(|one| Spec::parse(one, root));
        let is_hosted = matches!(model, Some(Ok(Spec::Hosted(..))));
        if !["time-limit", "max-requests", "max-executions"]
            .iter()
            .any(|key| all.contains_key(*key))
        {
            all.insert("max-executions".into(), USUAL_EXECUTIONS.into());
        }
        write_atomically(&file, all.to_string().as_bytes())?;
        let before = fs::metadata(log)?.len() as usize;
        let mut command = self.command(root)?;
        let address = self.options.base_url.iter().filter(|_| is_hosted);
        command.envs(address.map(|url| ("TESTWRIGHT_BASE_URL", url)));
        // What the user has `given` reaches the run through that file too.
        let is_own_address = given.contains_key("base-url") || self.options.base_url.is_some();
        let is_own = is_own_address || given.contains_key("model") && !all.contains_key("base-url");
        command
            .args((is_own || self.options.consent.trusts_settings).then_some("--trust-settings"));
        command.args(update.then_some("--update")).stderr(File::options().append(true).open(log)?);
        let status = command.status().await.context("cannot start Testwright")?;
        old.map_or_else(|| Ok(fs::remove_file(&file)?), |old| write_atomically(&file, &old))?;
        Ok((status.code(), String::from_utf8_lossy(&fs::read(log)?[before..]).into_owned()))
    }

    fn command(&self, root: &Path) -> Result<Command> {
        let (options, machine) = (self.options, self.machine);
        let mut command = Command::new(std::env::current_exe()?);
        // What a scenario does must not depend on the user's shell.
        for (name, _) in std::env::vars_os().filter(|(name, _)| {
            name.to_string_lossy().starts_with("TESTWRIGHT_") && name != "TESTWRIGHT_CONFIG_DIR"
        }) {
            command.env_remove(name);
        }
        command.args(["generate", "--verbose", "--jobs", &self.jobs_each.to_string()]).arg(root);
        command
            .arg("--cache-dir")
            .arg(self.cache.path(""))
            .arg("--answers")
            .arg(&self.answers.at_start);
        command.args(options.require_cache.then_some("--require-cache"));
        command.envs(
            (!options.headers.is_empty())
                .then(|| ("TESTWRIGHT_HEADER", options.headers.join("\n"))),
        );
        command.args(
            options.consent.given.iter().map(|permission| format!("--grant={}", permission.name())),
        );
        let Grants { read, write, env, network } = &machine.grants;
        for (flag, paths) in [("--allow-read", read), ("--allow-write", write)] {
            paths.iter().for_each(|path| _ = command.arg(flag).arg(path));
        }
        command
            .args(env.iter().map(|name| format!("--allow-env={name}")))
            .args(network.then_some("--allow-net"));
        command.args(machine.sandbox.map(|mode| match mode {
            Mode::None => "--no-sandbox".to_owned(),
            kind => format!("--sandbox={kind:?}").to_lowercase(),
        }));
        command
            .env("NO_COLOR", "1")
            .env(IN_SCENARIO, "1")
            .stdin(Stdio::null())
            .stdout(Stdio::null())
            .process_group(0)
            .kill_on_drop(true);
        Ok(command)
    }
}
