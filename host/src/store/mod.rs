//! What runs have learned about a package: every answer and verdict, written as it arrives.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use rusqlite::{Connection, OptionalExtension, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::domain::{Answer, Failure, Problem, Verdict};
use crate::tools::write_atomically;

/// Holds all that we write in a package, apart from its suite.
const FOLDER: &str = ".testwright";

/// Kept in SQLite's `user_version`.
const VERSION: u32 = 1;

const SCHEMA: &str = "
    CREATE TABLE answers (key TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT;
    CREATE TABLE verdicts (key TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT;
    CREATE TABLE results (key TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT;
";

/// It touches the package only once there is something to keep.
pub struct Store {
    folder: PathBuf,
    connection: OnceCell<Connection>,
}

impl Store {
    pub fn open(package: &Path) -> Result<Self> {
        let store = Self { folder: package.join(FOLDER), connection: OnceCell::new() };
        // A cloned package could lead our writes to any file of the user's.
        let ours = [store.folder.clone(), store.file(), store.folder.join("reports")];
        if let Some(link) = ours.iter().find(|path| path.is_symlink()) {
            anyhow::bail!(Problem::input(
                format!("{} is a link", link.display()),
                "remove it; Testwright writes only inside the package"
            ));
        }
        if store.file().exists() {
            store.connect()?;
        }
        Ok(store)
    }

    /// The folder for the collectors' files.
    pub fn reports(&self) -> Result<PathBuf> {
        self.make_folder()?;
        Ok(self.folder.join("reports"))
    }

    pub fn answer(&self, key: &str) -> Result<Option<Answer>> {
        self.get("SELECT json FROM answers WHERE key = ?", key)
    }

    pub fn keep_answer(&self, key: &str, answer: &Answer) -> Result<()> {
        self.put("INSERT OR REPLACE INTO answers VALUES (?, ?)", key, answer)
    }

    pub fn verdict(&self, key: &str) -> Result<Option<(Verdict, Option<Failure>)>> {
        self.get("SELECT json FROM verdicts WHERE key = ?", key)
    }

    pub fn keep_verdict(
        &self,
        key: &str,
        verdict: Verdict,
        failure: Option<&Failure>,
    ) -> Result<()> {
        self.put("INSERT OR REPLACE INTO verdicts VALUES (?, ?)", key, &(verdict, failure))
    }

    /// The results document of the last run that finished.
    pub fn results(&self) -> Result<Option<serde_json::Value>> {
        self.get("SELECT json FROM results WHERE key = ?", "last")
    }

    pub fn keep_results(&self, results: &serde_json::Value) -> Result<()> {
        self.put("INSERT OR REPLACE INTO results VALUES (?, ?)", "last", results)
    }

    fn get<T: DeserializeOwned>(&self, query: &str, key: &str) -> Result<Option<T>> {
        let Some(connection) = self.connection.get() else { return Ok(None) };
        let read = || {
            let json: Option<String> =
                connection.prepare_cached(query)?.query_row([key], |row| row.get(0)).optional()?;
            anyhow::Ok(json.as_deref().map(serde_json::from_str).transpose()?)
        };
        read().with_context(|| self.problem())
    }

    fn put(&self, query: &str, key: &str, value: &impl Serialize) -> Result<()> {
        let row = [key, &serde_json::to_string(value)?];
        let written =
            self.connect()?.prepare_cached(query).and_then(|mut statement| statement.execute(row));
        written.map(drop).with_context(|| self.problem())
    }

    fn connect(&self) -> Result<&Connection> {
        if let Some(connection) = self.connection.get() {
            return Ok(connection);
        }
        self.make_folder()?;
        let (connection, version) = connect(&self.file()).with_context(|| self.problem())?;
        ensure!(
            version == VERSION,
            Problem::environment(
                format!("{} is from a newer Testwright (format {version})", self.file().display()),
                "upgrade Testwright, or move the file away to start afresh"
            )
        );
        Ok(self.connection.get_or_init(|| connection))
    }

    fn make_folder(&self) -> Result<()> {
        let ignore = self.folder.join(".gitignore");
        if ignore.exists() { Ok(()) } else { write_atomically(&ignore, b"*\n") }
    }

    fn file(&self) -> PathBuf {
        self.folder.join("store.sqlite")
    }

    fn problem(&self) -> Problem {
        Problem::environment(
            format!("cannot use {}", self.file().display()),
            "check the free space on the disk; if the file is damaged, move it away to start afresh",
        )
    }
}

fn connect(file: &Path) -> rusqlite::Result<(Connection, u32)> {
    let mut connection = Connection::open(file)?;
    connection.busy_timeout(Duration::from_secs(30))?;
    let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
    let mut version = transaction.pragma_query_value(None, "user_version", |row| row.get(0))?;
    if version == 0 {
        transaction.execute_batch(SCHEMA)?;
        transaction.pragma_update(None, "user_version", VERSION)?;
        version = VERSION;
    }
    transaction.commit()?;
    if version == VERSION {
        // A commit then outlives the process without waiting for the disk.
        connection.execute_batch("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;")?;
    }
    Ok((connection, version))
}
