//! A package in a temporary folder, and the binary to run on it.

mod server;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;

pub use server::{Asked, Reply, Server};

pub const HOSTILE: &str = "</script><img src=x onerror=alert(1)>]]>&\u{1b}[31m|";

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../tests/fixtures")
        .join(name)
        .canonicalize()
        .expect(name)
}

pub fn read_json(file: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

/// Shared by all tests, and kept between runs.
pub fn cache() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache")
}

pub struct Project {
    pub top: TempDir,
    pub root: PathBuf,
    /// Where the binary and the user's commands look for programs.
    path: String,
}

pub struct Ran {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    /// Every package is tested under a path with a space and an accent.
    pub fn empty() -> Self {
        let top = tempfile::tempdir().unwrap();
        let root = top.path().canonicalize().unwrap().join("my café");
        fs::create_dir(&root).unwrap();
        Self { top, root, path: std::env::var("PATH").unwrap() }
    }

    pub fn copy(name: &str) -> Self {
        Self::copy_of(&fixture(name))
    }

    pub fn copy_of(source: &Path) -> Self {
        let project = Self::empty();
        for entry in WalkDir::new(source)
            .into_iter()
            .map(Result::unwrap)
            .filter(|entry| entry.file_type().is_file())
        {
            project
                .write(entry.path().strip_prefix(source).unwrap(), fs::read(entry.path()).unwrap());
        }
        project
    }

    /// A package named `lib` with this as its `index.js`.
    pub fn with_source(source: &str) -> Self {
        let project = Self::empty();
        project.write("package.json", r#"{"name": "lib"}"#).write("index.js", source);
        project
    }

    /// Its functions `f0`, `f1` and so on give their own numbers, and are in two files.
    pub fn numbered(count: usize) -> Self {
        let source = |numbers: std::ops::Range<usize>| {
            numbers.map(|n| format!("exports.f{n} = () => {n};\n")).collect::<String>()
        };
        let project = Self::with_source(
            &(source(0..count / 2) + "Object.assign(exports, require('./more'));\n"),
        );
        project.write("more.js", source(count / 2..count));
        project
    }

    /// Gives it mocha, Jest, Vitest, tsx, TypeScript and ESLint.
    pub fn with_runners(self) -> Self {
        std::os::unix::fs::symlink(fixture("runners/node_modules"), self.root.join("node_modules"))
            .unwrap();
        self
    }

    /// Has a folder's programs found before the machine's.
    pub fn with_programs(mut self, folder: &Path) -> Self {
        self.path = format!("{}:{}", folder.display(), self.path);
        self
    }

    pub fn write(&self, name: impl AsRef<Path>, contents: impl AsRef<[u8]>) -> &Self {
        let path = self.root.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.root.join(name)).expect(name)
    }

    pub fn edit(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old), "{name} lacks {old}");
        self.write(name, self.read(name).replace(old, new));
    }

    /// Makes it a repository first, if it is none.
    pub fn commit(&self) -> &Self {
        let name = "-c user.name=t -c user.email=t@example.com";
        self.shell(&format!("git init -q && git add . && git {name} commit -qm one")).exits(0);
        self
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_testwright"));
        command
            .args(arguments)
            .current_dir(&self.root)
            .env("PATH", &self.path)
            .env("TESTWRIGHT_CACHE_DIR", cache())
            .env("TESTWRIGHT_CONFIG_DIR", self.top.path().join("config"))
            .envs(
                ["PROBE", "PIN", "MUTATION", "CALLS"]
                    .map(|part| (format!("TESTWRIGHT_NO_{part}"), "1")),
            )
            .env_remove("OPENAI_API_KEY")
            .env_remove("OPENAI_API_VERSION");
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// Runs a command in a terminal, and presses a key when it asks. Its words must need no quotes.
    pub fn answer(&self, command: Command, key: &str) -> Ran {
        let (log, mut script) =
            (self.top.path().join(format!("{key}.log")), Command::new("script"));
        let words = Vec::from_iter(command.get_args().map(|word| word.to_str().unwrap())).join(" ");
        script
            .args(["-qefc", &format!("\"$BINARY\" {words}")])
            .arg(&log)
            .env("BINARY", command.get_program());
        script
            .envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .current_dir(&self.root);
        let mut child = script.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        wait_until("it asks", || fs::read_to_string(&log).is_ok_and(|text| text.contains("[y/N]")));
        let mut keys = child.stdin.take().unwrap();
        writeln!(keys, "{key}").unwrap();
        child.wait_with_output().unwrap().into()
    }

    /// Gives the message, once the package has been seen to be as it was.
    #[track_caller]
    pub fn refusal(&self, arguments: &[&str], code: i32) -> String {
        let before = self.files();
        let ran = self.run(arguments).exits(code);
        assert!(before == self.files(), "the package was changed");
        ran.stderr
    }

    /// What `plugin list` says of one plugin. Null if it is not in use.
    pub fn listed(&self, name: &str) -> Value {
        let all = self.run(&["plugin", "list", "--json"]).exits(0).json();
        items(&all["plugins"]).find(|plugin| plugin["name"] == name).cloned().unwrap_or_default()
    }

    pub fn generation(&self, server: &Server, arguments: &[&str]) -> Command {
        self.command(
            &[&["generate", "--model", "openai:scripted", "--base-url", &server.url], arguments]
                .concat(),
        )
    }

    pub fn generate(&self, server: &Server, arguments: &[&str]) -> Ran {
        Ran::of(self.generation(server, arguments).arg("--json"))
    }

    /// With the probe, pinning and mutants, as a user has them.
    pub fn generate_fully(&self, server: &Server, arguments: &[&str]) -> Ran {
        let mut command = self.generation(server, arguments);
        for part in ["PROBE", "PIN", "MUTATION"] {
            command.env_remove(format!("TESTWRIGHT_NO_{part}"));
        }
        Ran::of(command.args(["--json", "-v", "--max-executions", "3000"]))
    }

    /// The results of `validate` for these test files, in order.
    pub fn validate(&self, tests: &[impl AsRef<str>], arguments: &[&str]) -> Vec<Value> {
        Ran::of(&mut self.validation(tests, arguments)).json()["results"]
            .as_array()
            .unwrap()
            .clone()
    }

    pub fn validation(&self, tests: &[impl AsRef<str>], arguments: &[&str]) -> Command {
        let mut command = self.command(&[&["validate", "--json"], arguments].concat());
        for (number, test) in tests.iter().enumerate() {
            let file = self.top.path().join(format!("{number}.js"));
            fs::write(&file, test.as_ref()).unwrap();
            command.arg(file);
        }
        command
    }

    /// Runs a command as the user would, with no sandbox.
    pub fn shell(&self, command: &str) -> Ran {
        let (own, usual) =
            (self.root.join("node_modules/.bin"), fixture("runners/node_modules/.bin"));
        let path = format!("{}:{}:{}", own.display(), usual.display(), self.path);
        let command = command.replace("npx ", "");
        Ran::of(
            Command::new("sh")
                .args(["-c", &command])
                .env("PATH", path)
                .env("CI", "1")
                .env("NO_COLOR", "1")
                .env("CGO_ENABLED", "0")
                .current_dir(&self.root),
        )
    }

    pub fn files(&self) -> BTreeMap<PathBuf, Vec<u8>> {
        let entries = WalkDir::new(&self.root).into_iter().map(Result::unwrap);
        entries
            .map(|entry| {
                (
                    entry.path().strip_prefix(&self.root).unwrap().to_owned(),
                    fs::read(entry.path()).unwrap_or_default(),
                )
            })
            .collect()
    }

    /// The text of all generated files.
    pub fn suite(&self) -> String {
        self.files()
            .into_iter()
            .filter(|(path, bytes)| {
                let is_go = path.extension().is_some_and(|ending| ending == "go");
                path.starts_with("test/generated")
                    || !is_go && bytes.starts_with(b"// Generated by")
            })
            .map(|(_, bytes)| String::from_utf8(bytes).unwrap())
            .collect()
    }

    pub fn report(&self) -> Value {
        read_json(self.root.join(".testwright/reports/json-report/report.json"))
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("no JSON: {}\n{}", self.stdout, self.stderr))
    }
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}

/// A server that ends with its test.
pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().and_then(|()| self.0.wait()).unwrap();
    }
}

/// A fixture plugin with more lines in its manifest, or other ones.
pub fn restamped(name: &str, manifest: &str) -> Vec<u8> {
    use wasm_encoder::ComponentSection;
    let mut bytes = fs::read(fixture(&format!("plugins/{name}.wasm"))).unwrap();
    let own = fs::read_to_string(fixture(&format!("../../plugins/fixtures/{name}/plugin.toml")));
    let mut table: toml::Table = own.unwrap().parse().unwrap();
    table.extend(manifest.parse::<toml::Table>().unwrap());
    let data = table.to_string().into_bytes().into();
    wasm_encoder::CustomSection { name: "testwright-manifest".into(), data }
        .append_to_component(&mut bytes);
    bytes
}

/// Has a script in `tests/consumers` read what was written.
pub fn consume(program: &str, script: &str, project: &Project) {
    let mut command = Command::new(program);
    command.arg(fixture(&format!("../consumers/{script}"))).current_dir(&project.root);
    Ran::of(command.env("HOSTILE", HOSTILE).env("NODE_PATH", fixture("runners/node_modules")))
        .exits(0);
}

pub fn signal(child: &Child, signal: rustix::process::Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_child(child), signal).unwrap();
}

#[track_caller]
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !holds() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[track_caller]
pub fn assert_has(text: impl ToString, part: &str) {
    assert!(text.to_string().contains(part), "`{part}` is not in:\n{}", text.to_string());
}

#[track_caller]
pub fn assert_lacks(text: impl ToString, part: &str) {
    assert!(!text.to_string().contains(part), "`{part}` is in:\n{}", text.to_string());
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> + Clone {
    list.as_array().into_iter().flatten()
}
