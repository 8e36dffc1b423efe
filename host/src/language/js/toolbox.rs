//! Our Node helpers and the pinned packages that they use, laid out in the cache.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tokio::process::Command;

use crate::domain::text::digest;
use crate::domain::{Problem, Progress};
use crate::tools::npm::Pinned;
use crate::tools::{Cache, Node, write_atomically};

macro_rules! helpers {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../../../node/", $name)))),*] };
}

const HELPERS: &[(&str, &str)] = helpers![
    "channel.js",
    "fuel.js",
    "hooks.js",
    "hooks-thread.mjs",
    "loader.js",
    "recorder.js",
    "servers.js",
    "source-map.js",
    "compiler/clues.js",
    "compiler/compile.js",
    "compiler/format.js",
    "compiler/lint.js",
    "compiler/main.js",
    "compiler/mutate.js",
    "compiler/scope.js",
    "compiler/shapes.js",
    "compiler/switches.js",
    "compiler/watch.js",
    "explorer/locate.js",
    "explorer/main.js",
    "explorer/order.js",
    "explorer/safety.js",
    "explorer/walk.js",
    "mutants/cases.js",
    "mutants/dialect.js",
    "mutants/loop.js",
    "mutants/main.js",
    "mutants/operators.js",
    "mutants/snapshots.js",
    "mutants/suite.js",
    "mutants/switch.js",
    "native/eslint.config.js",
    "native/mocha-reporter.js",
    "native/node-reporter.js",
    "probe/callbacks.js",
    "probe/describe.js",
    "probe/build.js",
    "probe/compare.js",
    "probe/property/check.js",
    "probe/property/difference.js",
    "probe/property/pollution.js",
    "probe/property/sense.js",
    "probe/folder.js",
    "probe/outbox.js",
    "probe/shapes.js",
    "probe/errors.js",
    "probe/execute.js",
    "probe/glance.js",
    "probe/goals.js",
    "probe/loops.js",
    "probe/main.js",
    "probe/output.js",
    "probe/outside/acts.js",
    "probe/outside/clock.js",
    "probe/outside/elements.js",
    "probe/outside/page.js",
    "probe/outside/react.js",
    "probe/outside/reply.js",
    "probe/outside/report.js",
    "probe/outside/requests.js",
    "probe/outside/seams.js",
    "probe/outside/stage.js",
    "probe/outside/stubs.js",
    "probe/outside/variables.js",
    "probe/privacy.js",
    "probe/signs.js",
    "probe/world.js",
    "probe/zones.js",
    "project/api.js",
    "project/dom.js",
    "project/follow.js",
    "project/manner.js",
    "project/mocks.js",
    "project/vite.js",
    "runner/bundle.js",
    "runner/caller.js",
    "runner/chance.js",
    "runner/clock.js",
    "runner/counters.js",
    "runner/context.js",
    "runner/failure.js",
    "runner/files.js",
    "runner/leftovers.js",
    "runner/machine.js",
    "runner/main.js",
    "runner/mistakes.js",
    "runner/mocha.js",
    "runner/start.js",
    "runner/tables.js",
    "runner/variables.js",
    "runner/wrap.js",
    "toolchain/find.js",
    "toolchain/hooks.js",
    "toolchain/jest.js",
    "toolchain/main.js",
    "toolchain/vitest.js",
    "toolchain/window.mjs",
    "types/graph.js",
    "types/main.js",
    "types/project.js",
    "types/signatures.js",
];

const PACKAGES: Pinned = Pinned {
    name: "runner",
    description: "mocha, nyc, Stryker, ESLint and Prettier",
    manifest: include_str!("../../../node/packages/runner/package.json"),
    lockfile: include_str!("../../../node/packages/runner/package-lock.json"),
    native: None,
};

pub struct Toolbox {
    pub(super) node: Node,
    helpers: PathBuf,
    /// The `node_modules` of the pinned packages.
    pub(super) packages: PathBuf,
    /// Where compiled files are kept between runs.
    pub(super) compiled: PathBuf,
}

impl Toolbox {
    pub async fn install(cache: &Cache, node: Node, progress: &Progress) -> Result<Self> {
        let packages = PACKAGES.install(cache, progress).await?.join("node_modules");
        let texts = HELPERS.iter().map(|(_, text)| *text);
        let identity = format!("{} {} {}", node.version, node.binary.display(), packages.display());
        let hash = &digest(texts.chain([identity.as_str()]))[..12];
        let name = format!("helpers/{hash}");
        let helpers = cache.folder(&name, async |folder| lay_out(folder, &packages, &node).await);
        let helpers = helpers.await.with_context(|| {
            Problem::environment(
                "cannot set up the test runner",
                format!("delete {} and try again", cache.path("npm").display()),
            )
        })?;
        Ok(Self { node, helpers, packages, compiled: cache.path(&format!("compiled/{hash}")) })
    }

    /// All that a guest must read in order to run them.
    pub(super) fn files(&self) -> Vec<PathBuf> {
        let pinned = self.packages.parent().unwrap_or(&self.packages);
        [self.node.files(), vec![self.helpers.clone(), pinned.to_owned()]].concat()
    }

    /// `script` is one of the helpers, or else an absolute path.
    pub(super) fn command(&self, script: impl AsRef<Path>) -> Vec<String> {
        [&self.node.binary, &self.helpers.join(script)]
            .map(|path| path.display().to_string())
            .into()
    }
}

async fn lay_out(folder: &Path, packages: &Path, node: &Node) -> Result<()> {
    for (name, text) in HELPERS {
        write_atomically(&folder.join(name), text.as_bytes())?;
    }
    fs::write(folder.join("package.json"), r#"{"type": "commonjs"}"#)?;
    std::os::unix::fs::symlink(packages, folder.join("node_modules"))?;
    let mut bundle = Command::new(&node.binary);
    let output =
        bundle.arg(folder.join("runner/bundle.js")).env_clear().kill_on_drop(true).output().await?;
    ensure!(output.status.success(), String::from_utf8_lossy(&output.stderr).into_owned());
    Ok(())
}
