//! Drives each language's own tools to make a component. They run the author's code unconfined.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};
use tokio::process::Command;

use super::{Language, Project};
use crate::domain::{Event, Problem, Progress};
use crate::plugin::Permission;
use crate::tools::npm::Pinned;
use crate::tools::{Cache, Node};

const TARGET: &str = "wasm32-unknown-unknown";
const CONDA_RUST: &str = "1.96";
const COMPONENTIZE_QJS: &str = "0.5.0";
const COMPONENTIZE_PY: &str = "0.25.1";

pub async fn compile(project: &Project, cache: &Cache, progress: &Progress) -> Result<Vec<u8>> {
    let (manifest, scratch) = (&project.manifest, tempfile::tempdir()?);
    let reading = if manifest.permissions.contains(&Permission::Sources) { "reading-" } else { "" };
    let world = format!("{reading}{}-plugin", manifest.kind);
    let mut output = scratch.path().join("plugin.wasm");
    let mut command = match project.language {
        Language::Rust => cargo(&project.folder, cache, progress).await?,
        Language::JavaScript => {
            let mut command = componentize_qjs(&project.folder, cache, progress).await?;
            command.args(["--wit", "sdk/wit", "--world", &world, "--js", "sdk/entry.js"]);
            command.args(["--module-root", ".", "--sync", "--output"]).arg(&output);
            command
        }
        Language::Python => {
            let mut command = componentize_py(cache, progress).await?;
            command.args([
                "-d",
                "sdk/wit",
                "-w",
                &world,
                "componentize",
                "-p",
                ".",
                "-p",
                "sdk/python",
            ]);
            command.args(["testwright_plugin.exports", "--output"]).arg(&output);
            command
        }
    };
    let printed = run(command.current_dir(&project.folder)).await.map_err(|error| {
        let hint = match reading.is_empty() && error.to_string().contains("sources") {
            true => "to read the package, put permissions = [\"sources\"] in plugin.toml",
            false => "mend it, and build again",
        };
        error.context(Problem::input(format!("cannot build `{}`", manifest.name), hint))
    })?;
    if project.language == Language::Rust {
        let messages = printed.lines().filter_map(|line| serde_json::from_str(line).ok());
        let mut files = messages.filter_map(|message: serde_json::Value| {
            Some(PathBuf::from(
                message["filenames"][0].as_str().filter(|file| file.ends_with(".wasm"))?,
            ))
        });
        let problem = Problem::input("Cargo made no component", "set crate-type = [\"cdylib\"]");
        output = files.next_back().context(problem)?;
    }
    Ok(fs::read(output)?)
}

/// What it printed. The error is what it complained of.
async fn run(command: &mut Command) -> Result<String> {
    let program = command.as_std().get_program().to_owned();
    let output = command.stdin(Stdio::null()).kill_on_drop(true).output().await;
    let output = output.with_context(|| format!("cannot run {}", program.display()))?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}

async fn cargo(folder: &Path, cache: &Cache, progress: &Progress) -> Result<Command> {
    let usual = std::env::var_os("PATH").unwrap_or_default();
    let with = |prefix: &Path| {
        std::env::join_paths([prefix.join("bin")].into_iter().chain(std::env::split_paths(&usual)))
    };
    let libraries = async |path: &OsString, target: &[&str]| {
        let mut rustc = Command::new("rustc");
        rustc.args(["--print", "target-libdir"]).args(target).env("PATH", path).current_dir(folder);
        run(&mut rustc).await.map(PathBuf::from)
    };
    let mut path = match std::env::var_os("TESTWRIGHT_WASM_RUST") {
        Some(prefix) => with(prefix.as_ref())?,
        None => usual.clone(),
    };
    if !libraries(&path, &["--target", TARGET]).await.is_ok_and(|folder| folder.is_dir()) {
        path = with(&conda_rust(cache, progress).await?)?;
    }
    // Rust's own component linker does the work of a separate encoding step.
    let linker = libraries(&path, &[]).await?.with_file_name("bin/wasm-component-ld");
    let mut flags = format!(
        "-Clinker={}\x1f-Clinker-flavor=wasm-ld\x1f-Clink-arg=--wasi-adapter=none",
        linker.display()
    );
    // Panic messages would else hold the author's home folder. The last prefix that fits counts.
    let home = std::env::var_os("CARGO_HOME").map(PathBuf::from);
    let crates = home.or(std::env::home_dir().map(|own| own.join(".cargo"))).unwrap_or_default();
    let registries = crates.join("registry/src").read_dir().into_iter().flatten().flatten();
    for folder in [crates].into_iter().chain(registries.map(|one| one.path())) {
        flags += &format!("\x1f--remap-path-prefix={}=crates", folder.display());
    }
    let mut cargo = Command::new("cargo");
    cargo.args(["build", "--quiet", "--release", "--target", TARGET]);
    cargo.arg("--message-format=json-render-diagnostics");
    cargo.env("PATH", path).env("CARGO_ENCODED_RUSTFLAGS", flags);
    Ok(cargo)
}

/// The user's own tool chains are left as they are.
async fn conda_rust(cache: &Cache, progress: &Progress) -> Result<PathBuf> {
    let problem = || {
        Problem::environment(
            format!("there is no Rust that builds for {TARGET}"),
            format!("run `rustup target add {TARGET}`"),
        )
    };
    let prefix = cache.path(&format!("rust/{CONDA_RUST}"));
    // A conda prefix cannot be moved, so the folder that appears whole is only a marker.
    let marker = format!("rust/{CONDA_RUST}.done");
    let made = cache.folder(&marker, async |_| {
        let Ok(micromamba) = which::which("micromamba") else { bail!(problem()) };
        progress(Event::Note(format!("Installing a Rust for {TARGET} from conda-forge, once")));
        let mut create = Command::new(micromamba);
        create
            .args(["create", "--yes", "--quiet", "--channel", "conda-forge", "--prefix"])
            .arg(&prefix);
        create.args([format!("rust={CONDA_RUST}"), format!("rust-std-{TARGET}={CONDA_RUST}")]);
        run(&mut create).await.map(drop).with_context(problem)
    });
    made.await?;
    Ok(prefix)
}

async fn componentize_qjs(folder: &Path, cache: &Cache, progress: &Progress) -> Result<Command> {
    let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" };
    let platform = match (cfg!(target_os = "macos"), cfg!(target_env = "musl")) {
        (true, _) => format!("darwin-{processor}"),
        (_, musl) => format!("linux-{processor}-{}", if musl { "musl" } else { "gnu" }),
    };
    let tool = Pinned {
        name: "componentize",
        description: "componentize-qjs",
        manifest: include_str!("../../../node/packages/componentize/package.json"),
        lockfile: include_str!("../../../node/packages/componentize/package-lock.json"),
        native: Some(format!("@andreiltd/componentize-qjs-binding-{platform}@{COMPONENTIZE_QJS}")),
    };
    let mut command = Command::new(Node::find(folder).await?.binary);
    command.arg(tool.install(cache, progress).await?.join("node_modules/componentize-qjs/cli.mjs"));
    Ok(command)
}

async fn componentize_py(cache: &Cache, progress: &Progress) -> Result<Command> {
    let name = format!("python/componentize-py-{COMPONENTIZE_PY}");
    let installed = cache.folder(&name, async |folder| {
        progress(Event::Note("Installing componentize-py, once".into()));
        let mut pip = Command::new("python3");
        pip.args(["-m", "pip", "install", "--quiet", "--only-binary=:all:", "--target"])
            .arg(folder);
        run(pip.arg(format!("componentize-py=={COMPONENTIZE_PY}")).current_dir(folder))
            .await
            .map(drop)
    });
    let folder = installed.await.context(Problem::environment(
        "cannot install componentize-py",
        "it needs Python 3.9 or later as `python3`, with pip",
    ))?;
    let mut command = Command::new("python3");
    command.arg(folder.join("bin/componentize-py")).env("PYTHONPATH", folder);
    Ok(command)
}
