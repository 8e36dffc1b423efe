//! Our Go helpers, and the `go` command as it runs in the sandbox.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::process::Command;

use super::{Options, Selection};
use crate::domain::text::digest;
use crate::domain::{Event, Problem, Progress};
use crate::language::private::keys::redact;
use crate::language::private::{Private, StandIn, holds_home};
use crate::sandbox::{Grants, Limits, Mode, Policy, Report};
use crate::tools::{Cache, Golang, write_atomically};

macro_rules! files {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../../../go/", $name)))),*] };
}

/// These are compiled into the package's test binaries.
const RUNTIME: &[(&str, &str)] = files![
    "guest/build.go",
    "guest/cases.go",
    "guest/copy.go",
    "guest/difference.go",
    "guest/effects.go",
    "guest/files.go",
    "guest/fingerprint.go",
    "guest/globals.go",
    "guest/guest.go",
    "guest/laws.go",
    "guest/literal.go",
    "guest/observe.go",
    "guest/outside.go",
    "guest/probe.go",
    "guest/watchdog.go",
    "trace/clock.go",
    "trace/mutants.go",
    "trace/operands.go",
    "trace/surroundings.go",
    "trace/trace.go",
    "trace/variables.go",
];

const HELPER: &[(&str, &str)] = files![
    "go.mod",
    "helper/analyse.go",
    "helper/basics.go",
    "helper/borrow.go",
    "helper/conditions.go",
    "helper/constraints.go",
    "helper/documents.go",
    "helper/edits.go",
    "helper/examples.go",
    "helper/fakes.go",
    "helper/fronts.go",
    "helper/generics.go",
    "helper/globals.go",
    "helper/graph.go",
    "helper/harness.go",
    "helper/instrument.go",
    "helper/kinds.go",
    "helper/load.go",
    "helper/main.go",
    "helper/merge.go",
    "helper/mutate.go",
    "helper/outline.go",
    "helper/own.go",
    "helper/registry.go",
    "helper/repair.go",
    "helper/scenes.go",
    "helper/split.go",
    "helper/stock.go",
    "helper/surroundings.go",
    "helper/testfile.go",
    "helper/usages.go",
    "helper/support/transport.go",
    "helper/web.go",
    "helper/words.go",
    "runner/main.go",
    "runner/transcript.go",
];

/// Where the overlay puts the runtime, inside the module.
const RUNTIME_FOLDER: &str = "testwright_overlay";

const TOOL_LIMIT: Duration = Duration::from_secs(600);

pub struct Toolbox {
    go: Golang,
    pub helper: PathBuf,
    pub runner: PathBuf,
    /// The folder that keeps what the packages' own tests have done.
    pub results: PathBuf,
    /// The module's path, and the version of Go that it is written in.
    pub module: String,
    pub language: String,
    pub has_testify: bool,
    pub tags: Vec<String>,
    pub mode: Mode,
    /// The module's folder, and those of the user's modules that it uses.
    pub local: Vec<PathBuf>,
    /// For the package's code.
    pub policy: Policy,
    pub private: Private,
    /// What the `go` command needs beyond that.
    settings: BTreeMap<String, String>,
    build_cache: PathBuf,
    module_folder: PathBuf,
    /// Holds overlays and binaries.
    work: TempDir,
}

/// Files that a build sees in place of those on disk.
pub struct Overlay {
    folder: TempDir,
    /// What a private file that is built in holds.
    pub stand_in: StandIn,
    /// An empty path stands for no file.
    replaced: BTreeMap<PathBuf, PathBuf>,
}

impl Overlay {
    pub fn put(&mut self, path: PathBuf, text: &str) -> Result<()> {
        let copy =
            self.path(&format!("{}.go", &digest([path.as_os_str().as_encoded_bytes()])[..16]));
        fs::write(&copy, text)?;
        self.replaced.insert(path, copy);
        Ok(())
    }

    pub fn hide(&mut self, path: PathBuf) {
        self.replaced.insert(path, PathBuf::new());
    }

    /// For a file that lasts as long as the overlay does.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Go names some files by where their text really is.
    fn explain(&self, message: &str) -> String {
        let copies = self.replaced.iter().filter_map(|(path, copy)| {
            Some((path.file_name()?.to_str()?, copy.file_name()?.to_str()?))
        });
        let words = message.split_inclusive(char::is_whitespace).map(|word| {
            let named = copies
                .clone()
                .find_map(|(name, copy)| Some(format!("{name}{}", word.split_once(copy)?.1)));
            named.unwrap_or(word.to_owned())
        });
        words.collect()
    }
}

impl Toolbox {
    pub async fn install(
        selection: &Selection,
        options: &Options,
        cache: &Cache,
        mode: Mode,
        grants: &Grants,
        progress: &Progress,
    ) -> Result<Self> {
        let folder = &selection.module;
        let go = Golang::find(options.binary.as_deref(), folder).await?;
        let manifest: Value =
            go.ask(folder, &["mod", "edit", "-json"]).await.with_context(|| {
                Problem::input("cannot read go.mod", "mend it, until `go build` works")
            })?;
        let mut local = [vec![folder.clone()], local_modules(&manifest, folder)].concat();
        let mut readable = vec![go.root.clone(), go.modules.clone()];
        if let Some(above) = go.workspace.parent().filter(|_| go.workspace.is_absolute()) {
            local.extend(local_modules(&go.ask(folder, &["work", "edit", "-json"]).await?, above));
            readable.extend([go.workspace.clone(), go.workspace.with_added_extension("sum")]);
            readable.push(above.join("vendor"));
        }
        let folders = Vec::from_iter(local.iter().map(PathBuf::as_path));
        let mut private = Private::find(&folders, selection.root.join(".testwright"));
        let policy = private.policy(readable.into_iter().chain(local.clone()), grants);

        let build_cache = cache.path("go-build");
        fs::create_dir_all(&build_cache)?;
        let shown = |path: &Path| path.display().to_string();
        let settings = [
            ("CGO_ENABLED", "0".to_owned()),
            ("GOCACHE", shown(&build_cache)),
            (
                "GOFLAGS",
                format!("-buildvcs=false -tags={}", options.tags.join(",").replace(' ', ",")),
            ),
            ("GOMODCACHE", shown(&go.modules)),
            ("GOPROXY", "off".to_owned()),
            ("GOROOT", shown(&go.root)),
            ("GOTOOLCHAIN", "local".to_owned()),
            (
                "GOWORK",
                if go.workspace.is_absolute() { shown(&go.workspace) } else { "off".to_owned() },
            ),
            // Or else each command starts a second process, to report on the first.
            ("GO_TELEMETRY_CHILD", "2".to_owned()),
            ("PATH", format!("{}:/usr/bin:/bin", shown(&go.root.join("bin")))),
        ];
        let settings = BTreeMap::from(settings.map(|(name, value)| (name.to_owned(), value)));
        let texts = HELPER.iter().chain(RUNTIME).map(|(_, text)| *text);
        let name = format!("helpers/go-{}", &digest(texts.chain([go.version.as_str()]))[..12]);
        let helper = cache.folder(&name, async |folder| {
            progress(Event::Note(format!("Building the helpers for {}, once", go.version)));
            lay_out(folder, &go, &settings).await
        });
        let helper = helper.await.with_context(|| {
            Problem::environment(
                "cannot build the Go helpers",
                "check that `go build` works in a new module",
            )
        })?;
        let mut required = manifest["Require"].as_array().into_iter().flatten();
        Ok(Self {
            helper: helper.join("bin/helper"),
            runner: helper.join("bin/runner"),
            results: cache.path("compiled/go-results"),
            module: manifest["Module"]["Path"].as_str().unwrap_or("").to_owned(),
            language: format!("go{}", manifest["Go"].as_str().unwrap_or("1.16")),
            has_testify: required
                .any(|one| one["Path"] == "github.com/stretchr/testify" && one["Indirect"] != true),
            tags: options.tags.clone(),
            module_folder: folder.clone(),
            work: tempfile::Builder::new()
                .prefix("testwright-")
                .tempdir_in(std::env::temp_dir().canonicalize()?)?,
            go,
            mode,
            local,
            policy,
            private,
            settings,
            build_cache,
        })
    }

    /// All that a verdict depends on, beside the code.
    pub fn identity(&self) -> Result<String> {
        Ok(serde_json::to_string(&(self.mode, &self.policy, &self.settings, &self.go.version))?)
    }

    /// The import path of the folder that holds the runtime's packages.
    pub fn runtime(&self) -> String {
        format!("{}/{RUNTIME_FOLDER}", self.module)
    }

    pub fn overlay(&self) -> Result<Overlay> {
        Ok(Overlay {
            folder: tempfile::tempdir_in(self.work.path())?,
            stand_in: StandIn::Blank,
            replaced: BTreeMap::new(),
        })
    }

    pub fn overlay_with_runtime(&self) -> Result<Overlay> {
        let (mut overlay, import) = (self.overlay()?, format!("\"{}/", self.runtime()));
        for (name, text) in RUNTIME {
            let path = self.module_folder.join(RUNTIME_FOLDER).join(name);
            overlay.put(path, &text.replace("\"testwright/", &import))?;
        }
        Ok(overlay)
    }

    /// For a whole suite, or for a command of the user's.
    pub fn tool_policy(&self) -> Policy {
        let mut policy = Policy { limits: Limits::TOOL, ..self.policy.clone() };
        policy.env.extend(self.settings.clone());
        policy
    }

    /// Runs a `go` command that runs none of the package's code. It alone may write to the build
    /// cache. Gives what it printed, or else its complaint.
    pub async fn go(
        &self,
        folder: &Path,
        command: &[&str],
        overlay: &Overlay,
    ) -> Result<Result<String, String>> {
        let (listing, printed) = (overlay.path("overlay.json"), overlay.path("printed"));
        fs::write(&listing, json!({ "Replace": overlay.replaced }).to_string())?;
        let mut policy = self.tool_policy();
        if overlay.stand_in != StandIn::Blank {
            policy = self.private.for_runner(&policy, overlay.stand_in);
        }
        let write = vec![overlay.folder.path().to_owned(), self.build_cache.clone()];
        policy.grant(&Grants { write, ..Grants::default() });
        policy.env.insert("PRINTED".to_owned(), printed.display().to_string());
        let (go, flag) =
            (self.go.binary().display().to_string(), format!("-overlay={}", listing.display()));
        let words = [&[go.as_str(), command[0], &flag], &command[1..]].concat();
        let report =
            self.run(&policy, folder, r#"exec "$@" >"$PRINTED""#, &words, TOOL_LIMIT).await?;
        let printed = fs::read_to_string(printed).unwrap_or_default();
        match (report.exit, report.breach) {
            (Some(0), _) => Ok(Ok(printed)),
            (_, Some(breach)) => anyhow::bail!("`go {}` {breach}", command[0]),
            (None, _) => anyhow::bail!("`go {}` did not end", command[0]),
            _ => Ok(Err(redact(&overlay.explain(report.output.trim())))),
        }
    }

    /// Runs a shell script, confined, in a folder. Its exit is None at the limit.
    pub async fn run(
        &self,
        policy: &Policy,
        folder: &Path,
        script: &str,
        arguments: &[&str],
        limit: Duration,
    ) -> Result<Report> {
        let (script, folder) =
            (format!("cd \"$0\" || exit\n{script}"), folder.display().to_string());
        let words =
            ["/bin/sh", "-c", &script, &folder].into_iter().chain(arguments.iter().copied());
        self.mode.spawn(policy, &Vec::from_iter(words.map(String::from))).await?.finish(limit).await
    }
}

/// The modules on disk that a `go.mod` or a `go.work` names.
fn local_modules(manifest: &Value, folder: &Path) -> Vec<PathBuf> {
    let items = |list: &str| manifest[list].as_array().into_iter().flatten();
    let paths = items("Replace")
        .map(|one| &one["New"]["Path"])
        .chain(items("Use").map(|one| &one["DiskPath"]));
    let folders = paths.filter_map(|path| folder.join(path.as_str()?).canonicalize().ok());
    folders.filter(|folder| folder.join("go.mod").is_file() && !holds_home(folder)).collect()
}

async fn lay_out(folder: &Path, go: &Golang, settings: &BTreeMap<String, String>) -> Result<()> {
    for (name, text) in HELPER.iter().chain(RUNTIME) {
        write_atomically(&folder.join(name), text.as_bytes())?;
    }
    // The first `go vet` studies the standard library, which must not come out of a run's time.
    for arguments in [&["build", "-o", "bin/", "./helper", "./runner"][..], &["vet", "./guest"]] {
        let mut command = Command::new(go.binary());
        command.args(arguments).current_dir(folder).env_clear().envs(settings).env("GOWORK", "off");
        let output = command
            .env("HOME", folder)
            .env("TMPDIR", std::env::temp_dir())
            .kill_on_drop(true)
            .output()
            .await?;
        ensure!(
            output.status.success() || arguments[0] == "vet",
            String::from_utf8_lossy(&output.stderr).into_owned()
        );
    }
    Ok(())
}
