//! JavaScript and TypeScript, on Node.

mod assertion;
mod bundles;
mod checker;
mod compiler;
mod dialect;
mod explore;
mod fences;
mod imports;
mod jsx;
mod mutants;
mod native;
mod nest;
mod outline;
mod package;
mod print;
mod probe;
mod recall;
mod repair;
mod scope;
mod session;
mod syntax;
mod toolbox;
mod toolchain;
mod validate;

use std::cell::{OnceCell, RefCell};
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::Result;
use async_trait::async_trait;

use super::hidden::{Hidden, Memo};
use super::interface::{Backend, Candidate, Pinned, Scope, Tester};
use super::private::{Private, StandIn};
use crate::domain::{Coverage, Dialect, Function, Mutant, Outcome, Progress};
use crate::sandbox::{Grants, Guest, Mode, Policy};
pub(super) use dialect::in_language;
pub use package::{Package, members};
pub use toolbox::Toolbox;

/// One package, and the means to run code against it.
pub struct JavaScript {
    pub package: Package,
    toolbox: Toolbox,
    mode: Mode,
    policy: Policy,
    grants: Grants,
    /// For the package's own commands, which see the whole of its workspace.
    project: OnceCell<(Private, Policy)>,
    toolchain: toolchain::Toolchain,
    /// Where their answers are kept.
    recalled: OnceCell<PathBuf>,
    /// By module and by whether it has counters, the line that a guest gets.
    served: RefCell<HashMap<(PathBuf, bool), Rc<str>>>,
    own_tests: OnceCell<native::OwnTests>,
    placing: tokio::sync::OnceCell<native::Placing>,
    /// By path and text, what the package's formatter and checkers have made of a test file.
    conformed: RefCell<HashMap<(PathBuf, String), String>>,
    /// Known once a package that declares types is to be probed.
    checker: OnceCell<checker::Checker>,
    memo: Memo,
    compiler: tokio::sync::Mutex<Option<Guest>>,
    compiled: RefCell<HashMap<PathBuf, compiler::Slot>>,
    loadings: RefCell<HashMap<compiler::Counts, Coverage>>,
    /// A second compiler, so that its slow work holds up no validation.
    mutator: tokio::sync::Mutex<Option<Guest>>,
    mutants: RefCell<mutants::Register>,
    /// By path and text, since the suite is printed again after each change.
    formatted: RefCell<HashMap<(PathBuf, String), String>>,
    /// A runner that has started and waits for its job.
    spare: RefCell<Option<Guest>>,
    /// Both are known once the package has been explored.
    leaders: RefCell<explore::Leaders>,
    surface: OnceCell<Rc<explore::Surface>>,
}

impl JavaScript {
    pub fn new(mut package: Package, toolbox: Toolbox, mode: Mode, grants: &Grants) -> Self {
        let readable = Vec::from_iter(package.readable().chain(toolbox.files()));
        let policy = package.private.policy(readable.into_iter(), grants);
        Self {
            package,
            toolbox,
            mode,
            policy,
            grants: grants.clone(),
            project: OnceCell::new(),
            toolchain: Default::default(),
            recalled: OnceCell::new(),
            served: RefCell::default(),
            own_tests: OnceCell::new(),
            placing: Default::default(),
            conformed: RefCell::default(),
            checker: OnceCell::new(),
            memo: Memo::default(),
            compiler: None.into(),
            compiled: RefCell::default(),
            loadings: RefCell::default(),
            mutator: None.into(),
            mutants: RefCell::default(),
            formatted: RefCell::default(),
            spare: None.into(),
            leaders: RefCell::default(),
            surface: OnceCell::new(),
        }
    }

    fn project(&self) -> &(Private, Policy) {
        self.project.get_or_init(|| {
            let Package { top, root, dependencies, .. } = &self.package;
            let apart = dependencies.local.values().filter(|folder| !folder.starts_with(top));
            let folders = Vec::from_iter([top].into_iter().chain(apart).map(PathBuf::as_path));
            let mut private = Private::find(&folders, root.join(".testwright"));
            let readable = self.package.readable().chain(self.toolbox.files()).chain([top.clone()]);
            let policy = private.policy(readable, &self.grants);
            let policy = private.for_runner(&policy, StandIn::Close);
            (private, Policy { limits: crate::sandbox::Limits::SHELL, ..policy })
        })
    }

    fn project_policy(&self) -> &Policy {
        &self.project().1
    }

    /// What knows the secrets of a file, which may be outside the package.
    fn private_of(&self, file: &Path) -> &Private {
        if self.policy.readable(file) { &self.package.private } else { &self.project().0 }
    }

    pub fn load_time(&self) -> std::time::Duration {
        self.surface().took
    }

    fn hidden(&self) -> Hidden<'_> {
        let Self { package: Package { root, private, .. }, policy, memo, .. } = self;
        Hidden { root, top: root, policy, private, memo, linked: None }
    }

    fn surface(&self) -> Rc<explore::Surface> {
        self.surface.get().cloned().unwrap_or_default()
    }
}

#[async_trait(?Send)]
impl Backend for JavaScript {
    fn name(&self) -> &str {
        &self.package.name
    }

    fn root(&self) -> &Path {
        &self.package.root
    }

    fn sources(&self) -> BTreeMap<String, String> {
        self.package.sources()
    }

    fn dialect(&self) -> Dialect {
        self.dialect_of_tests()
    }

    fn own_tests(&self) -> Vec<(String, String)> {
        let files = self
            .package
            .existing_tests()
            .filter_map(|file| Some((self.package.relative(file)?, self.package.read(file).ok()?)));
        files.filter(|(_, text)| package::conventions::has_cases(text)).collect()
    }

    fn fingerprint(&self) -> Result<String> {
        let policy = serde_json::to_string(&(self.mode, &self.policy))?;
        Ok(crate::domain::text::digest([
            &self.package.tree.fingerprint,
            &policy,
            env!("CARGO_PKG_VERSION"),
        ]))
    }

    async fn explore(&self, progress: &Progress) -> Result<Vec<Function>> {
        self.find_functions(progress).await
    }

    async fn warm_up(&self) -> Result<()> {
        self.compile_loaded().await
    }

    async fn scope(&self, loaded: &Coverage, progress: &Progress) -> Result<Scope> {
        JavaScript::scope(self, loaded, progress).await
    }

    fn mutant(&self, number: u32) -> Option<Mutant> {
        Some(self.described(number)?.mutant.clone())
    }
}

#[async_trait(?Send)]
impl Tester for JavaScript {
    fn repair(&self, function: &Function, code: &str) -> Vec<Candidate> {
        let surface = self.surface();
        let context = repair::Context {
            modules: &surface.modules,
            globals: &surface.globals,
            style: self.package.style,
            has_expect: self.has_expect(),
            function,
        };
        repair::repair(code, &context)
    }

    fn title(&self, source: &str) -> String {
        self.title_of(source)
    }

    fn retitle(&self, source: &str, title: &str) -> Option<String> {
        self.retitled(source, title)
    }

    async fn validate(&self, source: &str) -> Result<Outcome> {
        self.validate_candidate(source).await
    }

    async fn pin(&self, source: &str) -> Result<Option<Pinned>> {
        self.pin_candidate(source).await
    }
}
