//! Finds a place for the suite in which the package's runner will see it, by trying some.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::launch::Launch;
use super::linters::{Speech, UNPARSED};
use super::{Copy, JsxRuntime, REHEARSAL_LIMIT};
use crate::language::js::JavaScript;
use crate::language::js::package::layout::{Layout, Place};
use crate::language::js::syntax::quote;

pub struct Placing {
    pub layout: Layout,
    /// Whether the runner finds files there with no more said.
    pub is_reached: bool,
    pub jsx: Option<JsxRuntime>,
}

impl JavaScript {
    pub(super) async fn placing(&self) -> Result<&Placing> {
        self.placing.get_or_try_init(|| self.choose_place()).await
    }

    pub async fn find_place(&self) -> Result<()> {
        self.placing().await.map(drop)
    }

    /// Once a place has been found, this is final.
    pub(in crate::language::js) fn layout(&self) -> Layout {
        let usual = || Layout::usual(self.package.style.extension);
        self.placing.get().map_or_else(usual, |placing| placing.layout.clone())
    }

    async fn choose_place(&self) -> Result<Placing> {
        let (package, extension) = (&self.package, self.package.style.extension);
        let usual = Layout::usual(extension);
        let is_settled =
            package.suite_folder().read_dir().is_ok_and(|mut all| all.next().is_some());
        let Some(launch) = self.launch() else {
            // A runner that we do not write for would take our files for its own, and fail them.
            let other = self
                .own_launch()
                .filter(|_| !is_settled && package.existing_tests().next().is_some());
            let is_taken = match other {
                Some(other) => {
                    self.first_reached(&other, std::slice::from_ref(&usual)).await?.is_some()
                }
                None => false,
            };
            let apart =
                Layout::new(Place::Folder("generated-tests".to_owned()), ".generated", extension);
            return Ok(Placing {
                layout: if is_taken { apart } else { usual },
                is_reached: false,
                jsx: None,
            });
        };
        let theirs = package
            .conventions
            .layout
            .clone()
            .filter(|_| !is_settled && package.runner == package.framework());
        let first = theirs.map_or(usual.clone(), |theirs| Layout { extension, ..theirs });
        let folder = |name: &str| Place::Folder(name.to_owned());
        let places = [
            first.place.clone(),
            Place::Beside(None),
            folder("test"),
            folder("tests"),
            // A file beside the first module would pass for one of these, and the others would not.
            folder("src/__tests__"),
            folder("src/test"),
            folder("src/tests"),
            Place::Beside(Some("__tests__".to_owned())),
            folder("__tests__"),
            folder("spec"),
            folder("test/unit"),
            folder("tests/unit"),
            usual.place.clone(),
        ];
        let is_near = |place: &Place| {
            !matches!(place, Place::Folder(name) if name.starts_with("src/"))
                || package.root.join("src").is_dir()
        };
        let plain = if package.style.typescript { ["ts", "tsx"] } else { ["js", "jsx"] };
        let mut rounds = vec![vec![first]];
        for extension in [extension]
            .into_iter()
            .chain(plain.into_iter().filter(|one| *one != extension))
            .filter(|_| !is_settled)
        {
            let named = |place: &Place| {
                [".test", ".spec", "-test"]
                    .map(|suffix| Layout::new(place.clone(), suffix, extension))
            };
            rounds.push(places.iter().filter(|one| is_near(one)).flat_map(named).collect());
        }
        for layouts in &rounds {
            if let Some(at) = self.first_reached(&launch, layouts).await? {
                let jsx = self.try_jsx(&launch, &layouts[at]).await?;
                return Ok(Placing { layout: layouts[at].clone(), is_reached: true, jsx });
            }
        }
        // If not even a file like its own is run, the runner is broken here, and its tests are the guide.
        let is_broken = self.toolchain.failure.is_some() && package.conventions.layout.is_some();
        Ok(Placing {
            layout: if is_broken { rounds.swap_remove(0).swap_remove(0) } else { usual },
            is_reached: is_broken,
            jsx: None,
        })
    }

    /// Where a layout puts the tests of the package's first module.
    pub(super) fn sample_file(&self, layout: &Layout) -> PathBuf {
        let package = &self.package;
        let first = package.conventions.imported.first().or(package
            .entries
            .iter()
            .chain(&package.modules)
            .next()
            .map(|one| &one.file));
        let (stem, ending) =
            layout.file(&first.and_then(|file| package.relative(file)).unwrap_or_default());
        package.root.join(format!("{stem}-canary{ending}"))
    }

    /// The places of the files that the runner loads, and whose text then runs with no error.
    pub(super) async fn reached(
        &self,
        launch: &Launch,
        canaries: &[(PathBuf, String)],
    ) -> Result<(Copy, Vec<usize>)> {
        let copy = Copy::without_tests(self)?;
        for (at, (file, start)) in canaries.iter().enumerate().rev() {
            let mark = quote(&copy.top.join(format!("reached-{at}")).display().to_string());
            let text = format!(
                "// @ts-nocheck\n{start}(process.getBuiltinModule || require)('fs').writeFileSync({mark}, '');\n"
            );
            copy.write(file, &text)?;
        }
        let command = launch.reported(self, &copy, false);
        copy.run_in(self, &launch.folder, &command, REHEARSAL_LIMIT).await?;
        let reached = (0..canaries.len()).filter(|at| copy.read(format!("reached-{at}")).is_some());
        let reached = reached.collect();
        Ok((copy, reached))
    }

    /// The first in which the runner loads a file, and the package's `tsc` and ESLint can bear one.
    async fn first_reached(&self, launch: &Launch, layouts: &[Layout]) -> Result<Option<usize>> {
        let find = async {
            let canaries = layouts.iter().map(|layout| (self.sample_file(layout), String::new()));
            let canaries = Vec::from_iter(canaries);
            let (copy, mut reached) = self.reached(launch, &canaries).await?;
            // Where its own tests are, ours can do no more harm.
            let is_theirs = layouts.len() == 1 && self.package.conventions.layout.is_some();
            let strays =
                if is_theirs { Vec::new() } else { self.outside_root_folder(&copy).await? };
            reached.retain(|&at| !strays.contains(&canaries[at].0));
            let files = Vec::from_iter(reached.iter().map(|&at| canaries[at].0.as_path()));
            let unread =
                if is_theirs { Vec::new() } else { self.unread_by_linter(&copy, &files).await? };
            Ok(reached.into_iter().find(|&at| !unread.contains(&canaries[at].0)))
        };
        self.recall_or(&("reached", layouts), find).await
    }

    /// ESLint with types refuses a file that no `tsconfig.json` takes in.
    async fn unread_by_linter(&self, copy: &Copy, files: &[&Path]) -> Result<Vec<PathBuf>> {
        let has_types =
            self.settings_of("eslintConfig", &["eslint.config", ".eslintrc"]).contains("project");
        let mut unread = Vec::new();
        for linter in self
            .linters(files)
            .iter()
            .filter(|one| has_types && !files.is_empty() && one.speech == Speech::EslintJson)
        {
            let printed = linter.run(self, copy, files.iter().copied()).await?;
            let refused =
                linter.speech.remarks(&printed).into_iter().filter(|(.., rule)| rule == UNPARSED);
            unread.extend(refused.map(|(file, ..)| self.package.root.join(file)));
        }
        Ok(unread)
    }

    /// The files that `tsconfig.json` takes in, and that its `rootDir` does not allow.
    async fn outside_root_folder(&self, copy: &Copy) -> Result<Vec<PathBuf>> {
        if !self.package.style.typescript || !self.has_tsc() {
            return Ok(Vec::new());
        }
        let (_, printed) = copy.capture(self, &self.package.root, "tsc --showConfig").await?;
        let config: Value = serde_json::from_str(&printed).unwrap_or_default();
        let path =
            |name: &Value| Some(self.package.root.join(name.as_str()?.trim_start_matches("./")));
        let Some(root) = path(&config["compilerOptions"]["rootDir"]) else { return Ok(Vec::new()) };
        let files = config["files"].as_array().into_iter().flatten().filter_map(path);
        Ok(files
            .filter(|file| !file.starts_with(&root) && !root.to_string_lossy().contains(".."))
            .collect())
    }
}
