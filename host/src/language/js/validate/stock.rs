//! The reference: plain `nyc mocha` for each file, confined, with its report taken at its word.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use crate::domain::text::clip;
use crate::domain::{Case, Coverage, Failure, FailureKind, FileCoverage, Outcome, Shape, Verdict};
use crate::language::js::JavaScript;
use crate::language::js::package::read_source;

const LIMIT: Duration = Duration::from_secs(30);

#[derive(Deserialize)]
struct MochaReport {
    tests: Vec<MochaTest>,
    pending: Vec<MochaTest>,
    failures: Vec<MochaTest>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct MochaTest {
    full_title: String,
    err: Value,
}

/// Istanbul's tables are keyed by a counter's number.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct NycFile {
    statement_map: BTreeMap<usize, Value>,
    fn_map: BTreeMap<usize, Value>,
    branch_map: BTreeMap<usize, Value>,
    s: BTreeMap<usize, u64>,
    f: BTreeMap<usize, u64>,
    b: BTreeMap<usize, Vec<u64>>,
}

impl JavaScript {
    pub(super) async fn validate_with_nyc(&self, file: &Path) -> Result<Outcome> {
        let source = read_source(file)?;
        let folder = tempfile::Builder::new().prefix("testwright-").tempdir()?;
        let (work, root) = (folder.path().canonicalize()?, &self.package.root);
        // Beside a link by the package's name, a copy can import the package as any user would.
        let link = work
            .join("node_modules")
            .join(self.package.name.replace("..", "_").trim_start_matches('/'));
        fs::create_dir_all(link.parent().unwrap_or(&work))?;
        std::os::unix::fs::symlink(root, link)?;
        let real = file.canonicalize()?;
        let test = if real.starts_with(root) {
            real
        } else {
            work.join(file.file_name().unwrap_or_default())
        };
        if test.starts_with(&work) {
            fs::write(&test, source)?;
        }
        fs::write(
            work.join("nyc.json"),
            r#"{"include": [], "all": false, "check-coverage": false}"#,
        )?;
        let cache =
            self.toolbox.compiled.join(format!("nyc-{}", &self.package.tree.fingerprint[..16]));
        fs::create_dir_all(&cache)?;

        let mut policy = self.tool_policy();
        policy.grant(&crate::sandbox::Grants {
            write: vec![work.clone(), cache.clone()],
            ..Default::default()
        });
        policy.env.insert("NODE_PATH".into(), self.toolbox.packages.display().to_string());
        let (tools, at) = (&self.toolbox.packages, work.display());
        let mut command = self.toolbox.command(tools.join("nyc/bin/nyc.js"));
        command.extend([
            format!("--cwd={}", root.display()),
            format!("--nycrc-path={at}/nyc.json"),
            format!("--cache-dir={}", cache.display()),
        ]);
        command.extend([
            format!("--temp-dir={at}/raw"),
            format!("--report-dir={at}"),
            "--reporter=json".into(),
        ]);
        command.extend(self.toolbox.command(tools.join("mocha/bin/mocha.js")));
        command.extend(
            ["--no-config", "--no-package", "--exit", "--reporter=json", "--reporter-option"]
                .map(String::from),
        );
        command.extend([format!("output={at}/mocha.json"), test.display().to_string()]);
        let report = self.mode.spawn(&policy, &command).await?.finish(LIMIT).await?;
        let timed_out = report.exit.is_none() && report.breach.is_none();

        let clean = |message: &str| {
            self.without_paths(&clip(message.trim(), 600), &report).replace(&format!("{at}/"), "")
        };
        let mut outcome = match read_json::<MochaReport>(&work.join("mocha.json")) {
            Some(mocha) => from_mocha(&mocha, clean),
            None if timed_out => Outcome {
                verdict: Verdict::Timeout,
                ..Outcome::refused(
                    FailureKind::Limit,
                    format!("it was still running after {} s", LIMIT.as_secs()),
                )
            },
            None => Outcome::refused(
                FailureKind::Error,
                clean(&format!("mocha wrote no report. {}", report.output.trim())),
            ),
        };
        let files = read_json::<BTreeMap<PathBuf, NycFile>>(&work.join("coverage-final.json"))
            .unwrap_or_default();
        outcome.coverage = files
            .into_iter()
            .filter_map(|(path, file)| Some((self.package.relative(&path)?, file.convert()?)))
            .collect();
        Ok(Outcome { runs: 1, ..outcome })
    }
}

/// The guest wrote the file, so it may be a link or a pipe.
fn read_json<T: serde::de::DeserializeOwned>(file: &Path) -> Option<T> {
    fs::symlink_metadata(file).ok().filter(fs::Metadata::is_file)?;
    serde_json::from_str(&read_source(file).ok()?).ok()
}

fn from_mocha(mocha: &MochaReport, clean: impl Fn(&str) -> String) -> Outcome {
    let among = |tests: &[MochaTest], test: &MochaTest| {
        tests.iter().any(|other| other.full_title == test.full_title)
    };
    let hooks = mocha.failures.iter().filter(|failure| !among(&mocha.tests, failure));
    let cases = mocha.tests.iter().chain(hooks).map(|test| {
        let mut case = Case {
            titles: vec![test.full_title.clone()],
            verdict: Verdict::Passed,
            failure: None,
            coverage: Coverage::default(),
        };
        if let Some(failure) =
            mocha.failures.iter().find(|failure| failure.full_title == test.full_title)
        {
            let verdict = if failure.err["code"] == "ERR_MOCHA_TIMEOUT" {
                Verdict::Timeout
            } else {
                Verdict::Failed
            };
            case.reject(
                verdict,
                None,
                clean(failure.err["message"].as_str().unwrap_or("it failed")),
            );
        } else if among(&mocha.pending, test) {
            case.reject(Verdict::Pending, None, "it is skipped, or has no body");
        }
        case
    });
    let failure = Some(Failure { kind: None, message: "it defines no test".into() });
    let mut outcome = Outcome {
        verdict: Verdict::Trivial,
        failure,
        cases: cases.collect(),
        ..Outcome::default()
    };
    super::judge::conclude(&mut outcome);
    outcome
}

impl NycFile {
    fn convert(self) -> Option<FileCoverage> {
        let range = |place: &Value| {
            [("start", "line"), ("start", "column"), ("end", "line"), ("end", "column")]
                .map(|(end, part)| place[end][part].as_u64().unwrap_or(0) as u32)
        };
        let shape = Shape::new(
            self.statement_map.values().map(range).collect(),
            self.fn_map.values().map(|function| range(&function["decl"])).collect(),
            self.branch_map
                .values()
                .map(|branch| {
                    branch["locations"].as_array().into_iter().flatten().map(range).collect()
                })
                .collect(),
        );
        let counts: Vec<_> = self
            .s
            .into_values()
            .chain(self.f.into_values())
            .chain(self.b.into_values().flatten())
            .collect();
        let file = FileCoverage::untouched(Arc::new(shape));
        (file.counts.len() == counts.len()).then_some(FileCoverage { counts, ..file })
    }
}
