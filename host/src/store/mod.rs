//! What runs have learned about a package: every answer and verdict, written as it arrives.

pub mod recording;

use std::cell::OnceCell;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, OpenFlags, Params, TransactionBehavior};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::domain::{Failure, Problem, Verdict};
use crate::tools::{lock, write_atomically};
pub use recording::{Exchange, Recording};

/// Holds all that we write in a package, apart from its suite.
const FOLDER: &str = ".testwright";
const FILE: &str = "store.sqlite";

/// Kept in SQLite's `user_version`.
const VERSION: u32 = 1;

/// An answer's source is the server or the weights that gave it.
const SCHEMA: &str = "
    CREATE TABLE answers (key TEXT, source TEXT, json TEXT NOT NULL, PRIMARY KEY (key, source)) STRICT;
    CREATE TABLE verdicts (key TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT;
    CREATE TABLE records (key TEXT PRIMARY KEY, json TEXT NOT NULL) STRICT;
";

/// What the store holds one of.
#[derive(Clone, Copy)]
pub enum Record {
    /// The results document of the last run that finished.
    Results,
    /// The files that its coverage is of.
    Sources,
    /// The keys of the answers that the last run used.
    Used,
    /// The changes to the suite that a run has begun to make.
    Journal,
    /// The probe's best programs, for the next run to start from.
    Corpus,
    /// By its number.
    Shard(usize),
}

impl Record {
    fn key(self) -> String {
        match self {
            Self::Results => "results".into(),
            Self::Sources => "sources".into(),
            Self::Used => "used".into(),
            Self::Corpus => "corpus".into(),
            Self::Journal => "journal".into(),
            Self::Shard(number) => format!("shard {number}"),
        }
    }
}

/// It touches the package only once there is something to keep.
pub struct Store {
    pub file: PathBuf,
    connection: OnceCell<Connection>,
}

/// The results document that collectors got from a package's last run.
pub fn last_results(package: &Path) -> Result<serde_json::Value> {
    Store::open(package)?.record(Record::Results)?.with_context(|| {
        Problem::input(
            format!("{} has no finished run", package.display()),
            "run `testwright generate` there first",
        )
    })
}

impl Store {
    pub fn open(package: &Path) -> Result<Self> {
        let store = Self { file: package.join(FOLDER).join(FILE), connection: OnceCell::new() };
        // A cloned package could lead our writes to any file of the user's.
        let ours = [
            package.join(FOLDER),
            store.file.clone(),
            store.beside("node_modules"),
            store.beside("reports"),
            store.beside("lock"),
        ];
        let is_our_link = |path: &Path| {
            path.ends_with("reports")
                && fs::read_link(path).is_ok_and(|to| to == Path::new("node_modules"))
        };
        if let Some(link) = ours.iter().find(|path| path.is_symlink() && !is_our_link(path)) {
            bail!(Problem::input(
                format!("{} is a link", link.display()),
                "remove it; Testwright writes only inside the package"
            ));
        }
        if store.file.exists() {
            store.connect()?;
        }
        Ok(store)
    }

    /// Another run's store, to read. `path` is its file, its folder or its package.
    pub fn visit(path: &Path) -> Result<Self> {
        let places = [path.join(FOLDER).join(FILE), path.join(FILE), path.to_owned()];
        let file = places.into_iter().find(|place| place.is_file()).with_context(|| {
            Problem::input(
                format!("there is no store at {}", path.display()),
                format!("name a copy of a shard's {FOLDER} folder"),
            )
        })?;
        let opened = Connection::open_with_flags(&file, OpenFlags::SQLITE_OPEN_READ_ONLY).and_then(
            |connection| {
                let version =
                    connection.pragma_query_value(None, "user_version", |row| row.get(0))?;
                Ok((connection, version))
            },
        );
        let store = Self { file, connection: OnceCell::new() };
        store.adopt(opened)?;
        Ok(store)
    }

    /// The folder for the collectors' files.
    pub fn reports(&self) -> Result<PathBuf> {
        self.make_folder()?;
        Ok(self.beside("reports"))
    }

    /// The same, once it is a link to a folder by the one name that linters and formatters pass over.
    /// With `afresh`, that is empty.
    pub fn open_reports(&self, afresh: bool) -> Result<PathBuf> {
        let (link, folder) = (self.reports()?, self.beside("node_modules"));
        let is_ready = fs::read_link(&link).is_ok_and(|to| to == Path::new("node_modules"))
            && !folder.is_symlink();
        if afresh || !is_ready {
            let _ = (fs::remove_dir_all(&link), fs::remove_dir_all(&folder));
            std::os::unix::fs::symlink("node_modules", &link).with_context(|| self.problem())?;
        }
        fs::create_dir_all(folder).with_context(|| self.problem())?;
        Ok(link)
    }

    /// Whoever writes the suite or the reports holds this.
    pub async fn lock(&self) -> Result<File> {
        self.make_folder()?;
        lock(&self.beside("lock")).await
    }

    /// With no `source`, the newest from any.
    pub fn answer(&self, key: &str, source: Option<&str>) -> Result<Option<Exchange>> {
        let query = "SELECT json FROM answers WHERE key = ?1 AND source = coalesce(?2, source) ORDER BY rowid";
        Ok(self.select(query, (key, source))?.pop())
    }

    pub fn answers(&self) -> Result<Recording> {
        Ok(self.select("SELECT json FROM answers ORDER BY rowid", ())?.into_iter().collect())
    }

    pub fn keep_answer(&self, key: &str, source: &str, exchange: &Exchange) -> Result<()> {
        self.execute(
            "INSERT OR REPLACE INTO answers VALUES (?, ?, ?)",
            (key, source, serde_json::to_string(exchange)?),
        )
    }

    pub fn take_answers_of(&self, other: &Self) -> Result<()> {
        let rows = other.select("SELECT json_array(key, source, json(json)) FROM answers", ())?;
        rows.into_iter().try_for_each(|(key, source, exchange): (String, String, _)| {
            self.keep_answer(&key, &source, &exchange)
        })
    }

    pub fn verdict(&self, key: &str) -> Result<Option<(Verdict, Option<Failure>)>> {
        Ok(self.select("SELECT json FROM verdicts WHERE key = ?", [key])?.pop())
    }

    pub fn keep_verdict(
        &self,
        key: &str,
        verdict: Verdict,
        failure: Option<&Failure>,
    ) -> Result<()> {
        self.execute(
            "INSERT OR REPLACE INTO verdicts VALUES (?, ?)",
            (key, serde_json::to_string(&(verdict, failure))?),
        )
    }

    pub fn record<T: DeserializeOwned>(&self, record: Record) -> Result<Option<T>> {
        Ok(self.select("SELECT json FROM records WHERE key = ?", [record.key()])?.pop())
    }

    /// The newest last.
    pub fn shards<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        self.select("SELECT json FROM records WHERE key LIKE 'shard %' ORDER BY rowid", ())
    }

    pub fn keep(&self, record: Record, value: &impl Serialize) -> Result<()> {
        self.execute(
            "INSERT OR REPLACE INTO records VALUES (?, ?)",
            (record.key(), serde_json::to_string(value)?),
        )
    }

    pub fn forget(&self, record: Record) -> Result<()> {
        self.execute("DELETE FROM records WHERE key = ?", [record.key()])
    }

    fn select<T: DeserializeOwned>(&self, query: &str, given: impl Params) -> Result<Vec<T>> {
        let Some(connection) = self.connection.get() else { return Ok(Vec::new()) };
        let read = || -> Result<_> {
            let mut statement = connection.prepare_cached(query)?;
            let rows = statement.query_map(given, |row| row.get::<_, String>(0))?;
            rows.map(|json| Ok(serde_json::from_str(&json?)?)).collect()
        };
        read().with_context(|| self.problem())
    }

    fn execute(&self, query: &str, given: impl Params) -> Result<()> {
        let written = self
            .connect()?
            .prepare_cached(query)
            .and_then(|mut statement| statement.execute(given));
        written.map(drop).with_context(|| self.problem())
    }

    fn connect(&self) -> Result<&Connection> {
        if let Some(connection) = self.connection.get() {
            return Ok(connection);
        }
        self.make_folder()?;
        self.adopt(connect(&self.file))
    }

    fn adopt(&self, opened: rusqlite::Result<(Connection, u32)>) -> Result<&Connection> {
        let (connection, version) = opened.with_context(|| self.problem())?;
        ensure!(
            version <= VERSION,
            Problem::environment(
                format!("{} is from a newer Testwright (format {version})", self.file.display()),
                "upgrade Testwright, or move the file away to start afresh"
            )
        );
        Ok(self.connection.get_or_init(|| connection))
    }

    fn make_folder(&self) -> Result<()> {
        let ignore = self.beside(".gitignore");
        if ignore.exists() {
            Ok(())
        } else {
            write_atomically(&ignore, b"*\n").with_context(|| self.problem())
        }
    }

    fn beside(&self, name: &str) -> PathBuf {
        self.file.with_file_name(name)
    }

    fn problem(&self) -> Problem {
        Problem::environment(
            format!("cannot use {}", self.file.display()),
            "check the free space on the disk; if the file is damaged, move it away to start afresh",
        )
    }
}

fn connect(file: &Path) -> rusqlite::Result<(Connection, u32)> {
    // SQLite does not wait for another process when it changes the kind of journal.
    let _alone = file
        .parent()
        .and_then(|folder| File::open(folder).ok())
        .filter(|folder| folder.lock().is_ok());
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
