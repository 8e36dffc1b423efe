//! Finds the scenarios under a folder, gives each what its suites say, and checks it all.

use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use toml::{Spanned, Table, Value};
use unicode_normalization::UnicodeNormalization;
use walkdir::WalkDir;

use super::format::{Action, Language, Step, Workspace, Written};
use crate::config::{Reference, Settings, document};
use crate::domain::Problem;
use crate::domain::text::decode;
use crate::model::{Spec, Weights};
use crate::plugin::Manifest;
use crate::plugin::builtin::{Embedded, PLUGINS, STRATEGIES};

const SUITE: &str = "suite.toml";
const ENDING: &str = ".scenario.toml";
const USUAL_TIMEOUT: Duration = Duration::from_secs(30 * 60);

/// What a suite hands down.
#[derive(Clone, Default)]
pub struct Heritage {
    pub tags: Vec<String>,
    pub skip: bool,
    pub optional: bool,
    pub language: Option<Language>,
    timeout: Option<Duration>,
    /// As `testwright.toml` has them. Each file among them is named by its real path.
    pub settings: Table,
    /// With the real path of its folder.
    pub workspace: Option<(Workspace, Option<PathBuf>)>,
}

pub struct Scenario {
    pub name: String,
    /// From the root.
    pub file: String,
    pub given: Heritage,
    /// Each with its own settings.
    pub steps: Vec<(Step, Table)>,
}

impl Scenario {
    pub fn timeout(&self) -> Duration {
        self.given.timeout.unwrap_or(USUAL_TIMEOUT)
    }
}

/// The outermost suite around a folder, which holds the baseline and the answers.
pub fn root_of(folder: &Path) -> Result<PathBuf> {
    let mut outermost = folder;
    for above in folder.ancestors().skip(usize::from(folder.is_file())) {
        if document::find(above, SUITE)?.is_file() || outermost.is_file() {
            outermost = above;
        }
    }
    Ok(outermost.to_owned())
}

/// Those at or under `place`, by name. It is a real path.
pub fn scenarios(root: &Path, place: &Path) -> Result<Vec<Scenario>> {
    let (mut suites, mut found) = (HashMap::<PathBuf, Heritage>::new(), Vec::new());
    let mut names = HashMap::new();
    let is_ours = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0 || !name.starts_with('.') && name != "node_modules"
    };
    for entry in WalkDir::new(root).sort_by_file_name().into_iter().filter_entry(is_ours) {
        let (path, is_folder) =
            entry.map(|one| (one.path().to_owned(), one.file_type().is_dir()))?;
        let inherited =
            || path.parent().and_then(|folder| suites.get(folder)).cloned().unwrap_or_default();
        if is_folder {
            let file = document::find(&path, SUITE)?;
            let suite = if file.is_file() {
                Source::read(root, &file)?.suite(inherited())?
            } else {
                inherited()
            };
            suites.insert(path, suite);
        } else if path.to_string_lossy().to_lowercase().ends_with(ENDING) {
            let source = Source::read(root, &path)?;
            let (scenario, span) = source.scenario(inherited())?;
            if let Some(other) = names.insert(scenario.name.to_lowercase(), source.place(&span)) {
                bail!(source.fault(
                    &span,
                    format!("the name `{}` is taken by {other}", scenario.name),
                    "give each scenario a name of its own"
                ));
            }
            found.extend(path.starts_with(place).then_some(scenario));
        }
    }
    ensure!(
        !found.is_empty(),
        Problem::input(
            format!("there is no scenario in {}", place.display()),
            format!("the name of a scenario's file ends in {ENDING}")
        )
    );
    found.sort_by(|one, other| one.name.cmp(&other.name));
    Ok(found)
}

/// `over` wins, key by key in tables too.
pub fn overlay(under: &mut Table, over: &Table) {
    for (key, value) in over {
        match (under.get_mut(key), value) {
            (Some(Value::Table(inner)), Value::Table(more)) => overlay(inner, more),
            _ => _ = under.insert(key.clone(), value.clone()),
        }
    }
}

struct Source<'a> {
    root: &'a Path,
    file: &'a Path,
    text: String,
    table: Table,
}

impl<'a> Source<'a> {
    fn read(root: &'a Path, file: &'a Path) -> Result<Self> {
        let table = document::read(file)?;
        Ok(Self { root, file, text: decode(&std::fs::read(file)?).replace("\r\n", "\n"), table })
    }

    fn written(&self) -> Result<Written> {
        document::parse_bytes(self.text.as_bytes(), &self.file.display().to_string())
    }

    fn line(&self, span: &Range<usize>) -> usize {
        self.text.bytes().take(span.start).filter(|byte| *byte == b'\n').count() + 1
    }

    fn place(&self, span: &Range<usize>) -> String {
        format!("{}, line {}", self.file.display(), self.line(span))
    }

    fn fault(&self, span: &Range<usize>, what: impl Into<String>, hint: &str) -> anyhow::Error {
        anyhow!("line {}: {}", self.line(span), what.into())
            .context(Problem::input(format!("cannot use {}", self.file.display()), hint))
    }

    /// A file or folder that this file names. It must be among the scenarios, which came together.
    fn find(&self, path: &Path, span: &Range<usize>) -> Result<PathBuf> {
        let hint = "a path starts from this file's folder, and stays inside the outermost suite";
        let real = self.file.with_file_name("").join(path).canonicalize();
        let real =
            real.map_err(|_| self.fault(span, format!("{} does not exist", path.display()), hint))?;
        ensure!(
            real.starts_with(self.root),
            self.fault(
                span,
                format!("{} is outside {}", path.display(), self.root.display()),
                hint
            )
        );
        Ok(real)
    }

    fn resolve(
        &self,
        reference: &Reference,
        known: Embedded,
        span: &Range<usize>,
    ) -> Result<Reference> {
        match reference {
            Reference::BuiltIn(name) if known.iter().all(|(own, _)| own != name) => {
                let names = Vec::from_iter(known.iter().map(|(name, _)| *name)).join(", ");
                Err(self.fault(
                    span,
                    format!("`{name}` is not built in"),
                    &format!("name a file, a shared one, or one of {names}"),
                ))
            }
            Reference::File(path) => self.find(path, span).map(Reference::File),
            other => Ok(other.clone()),
        }
    }

    fn settings(&self, checked: Option<&Spanned<Settings>>, raw: Option<&Value>) -> Result<Table> {
        let (Some(checked), Some(Value::Table(raw))) = (checked, raw) else {
            return Ok(Table::new());
        };
        let (span, Settings { model, strategy, plugins, answers, settings, .. }) =
            (&checked.span(), checked.get_ref());
        ensure!(
            answers.is_none(),
            self.fault(
                span,
                "a scenario cannot set `answers`",
                "they are in answers.jsonl, beside the baseline"
            )
        );
        let mut table = raw.clone();
        let named = |reference, known| {
            self.resolve(reference, known, span).map(|one| Value::from(one.to_string()))
        };
        if let Some(strategy) = strategy {
            table.insert("strategy".into(), named(strategy, STRATEGIES)?);
        }
        if !plugins.is_empty() {
            table.insert(
                "plugins".into(),
                plugins.iter().map(|one| named(one, PLUGINS)).collect::<Result<Vec<_>>>()?.into(),
            );
        }
        if let Some(model) = model {
            table.insert("model".into(), self.model(model, span)?.into());
        }
        // One that is added here may take a built-in plugin's place, with other settings.
        for (name, bytes) in
            PLUGINS.iter().filter(|(name, _)| plugins.is_empty() && settings.contains_key(*name))
        {
            let hint = format!("`testwright plugin inspect {name}` lists its settings");
            let settled = Manifest::of(bytes)?.settle(settings.get(*name));
            settled.map_err(|error| self.fault(span, error.to_string(), &hint))?;
        }
        Ok(table)
    }

    /// A file is named by its real path, unless it is missing, as it may be in a replay.
    fn model(&self, model: &str, span: &Range<usize>) -> Result<String> {
        let hint = "`testwright generate --help` lists the kinds of model";
        match Spec::parse(model, &self.file.with_file_name("")) {
            Ok(Spec::Local(Weights::File(file))) if file.exists() => {
                Ok(format!("local:{}", self.find(&file, span)?.display()))
            }
            Ok(_) => Ok(model.to_owned()),
            Err(error) => Err(self.fault(span, error.to_string(), hint)),
        }
    }

    fn inherit(&self, written: &Written, mut heritage: Heritage) -> Result<Heritage> {
        overlay(
            &mut heritage.settings,
            &self.settings(written.settings.as_ref(), self.table.get("settings"))?,
        );
        if let Some(model) = &written.model {
            heritage
                .settings
                .insert("model".into(), self.model(model.get_ref(), &model.span())?.into());
        }
        if let Some(strategy) = &written.strategy {
            let reference =
                self.resolve(&strategy.get_ref().clone().into(), STRATEGIES, &strategy.span())?;
            heritage.settings.insert("strategy".into(), reference.to_string().into());
        }
        let workspace = written.workspace.as_ref().map(|one| self.workspace(one)).transpose()?;
        Ok(Heritage {
            tags: [heritage.tags, written.tags.clone()].concat(),
            skip: written.skip.unwrap_or(heritage.skip),
            optional: written.optional.unwrap_or(heritage.optional),
            language: written.language.or(heritage.language),
            timeout: written.timeout.or(heritage.timeout),
            workspace: workspace.or(heritage.workspace),
            settings: heritage.settings,
        })
    }

    fn workspace(&self, written: &Spanned<Workspace>) -> Result<(Workspace, Option<PathBuf>)> {
        let (span, workspace @ Workspace { folder, npm, files, .. }) =
            (&written.span(), written.get_ref());
        let hint =
            "give a workspace `folder` or `npm`, or `files`, or one of the first two with files";
        ensure!(
            folder.is_none() || npm.is_none(),
            self.fault(span, "it has both `folder` and `npm`", hint)
        );
        ensure!(
            folder.is_some() || npm.is_some() || !files.is_empty(),
            self.fault(span, "the workspace is empty", hint)
        );
        if let Some(package) =
            npm.as_ref().filter(|one| !crate::tools::npm::is_pinned(one.get_ref()))
        {
            bail!(self.fault(
                &package.span(),
                format!("`{}` is not a pinned package", package.get_ref()),
                "write it like plural@1.1.0"
            ));
        }
        let real = folder.as_ref().map(|one| {
            let real = self.find(one.get_ref().as_ref(), &one.span())?;
            ensure!(
                real.is_dir(),
                self.fault(&one.span(), format!("{} is no folder", one.get_ref()), hint)
            );
            Ok(real)
        });
        Ok((workspace.clone(), real.transpose()?))
    }

    fn suite(&self, inherited: Heritage) -> Result<Heritage> {
        let written = self.written()?;
        if let Some(span) =
            written.name.as_ref().map(Spanned::span).or(written.steps.first().map(Spanned::span))
        {
            bail!(self.fault(
                &span,
                "a suite has no `name` and no `steps`",
                "put them in a scenario's own file"
            ));
        }
        self.inherit(&written, inherited)
    }

    /// With the place of its name.
    fn scenario(&self, inherited: Heritage) -> Result<(Scenario, Range<usize>)> {
        let written = self.written()?;
        let given = self.inherit(&written, inherited)?;
        let own = self.file.file_name().context("it has no name")?.to_string_lossy();
        let stem = own.get(..own.len().saturating_sub(ENDING.len())).unwrap_or("");
        let (span, name) =
            written.name.map_or((0..0, stem.to_owned()), |name| (name.span(), name.into_inner()));
        let name = String::from_iter(name.nfc());
        let is_plain = |c: char| c.is_alphanumeric() || " -_.".contains(c);
        ensure!(
            name.len() <= 100
                && name.starts_with(char::is_alphanumeric)
                && name.chars().all(is_plain),
            self.fault(
                &span,
                format!("`{name}` cannot be a name"),
                "it names a folder too: use up to 100 letters, digits, spaces, `-`, `_` and `.`"
            )
        );
        ensure!(
            given.workspace.is_some(),
            self.fault(
                &(0..0),
                "there is no [workspace]",
                "give one here, or in a suite.toml above"
            )
        );
        ensure!(
            !written.steps.is_empty(),
            self.fault(
                &(0..0),
                "there are no [[steps]]",
                "the least is one with run = \"generate\""
            )
        );
        let steps =
            written.steps.into_iter().enumerate().map(|(number, step)| self.step(number, step));
        let file = self.file.strip_prefix(self.root)?.display().to_string();
        Ok((Scenario { name, file, given, steps: steps.collect::<Result<_>>()? }, span))
    }

    fn step(&self, number: usize, step: Spanned<Step>) -> Result<(Step, Table)> {
        let (span, mut step) = (&step.span(), step.into_inner());
        ensure!(
            step.run == Some(Action::Generate)
                || !(step.expect.needs_results() || step.update || step.settings.is_some()),
            self.fault(
                span,
                "this step has settings or checks that only `generate` can meet",
                "give it run = \"generate\""
            )
        );
        if let Some(figure) = step.expect.score.iter().find(|figure| !figure.is_percentage()) {
            bail!(self.fault(
                span,
                format!("`{figure}` cannot be a score"),
                "use statements, branches or mutation"
            ));
        }
        for evaluator in &mut step.expect.evaluators {
            *evaluator.plugin.get_mut() =
                self.resolve(evaluator.plugin.get_ref(), PLUGINS, &evaluator.plugin.span())?;
        }
        let settings =
            self.settings(step.settings.as_ref(), self.table["steps"][number].get("settings"))?;
        Ok((step, settings))
    }
}
