//! The process that parses, checks and prints Go for us. It runs none of what it reads.

use std::cell::RefCell;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

use anyhow::{Context, Result, anyhow};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::Package;

pub struct Helper {
    child: Child,
    pipes: RefCell<(ChildStdin, BufReader<ChildStdout>)>,
}

impl Helper {
    pub fn start(binary: &Path) -> Result<Self> {
        let mut command = Command::new(binary);
        // Ctrl-C is for the host, which still has a suite to print.
        command.env_clear().process_group(0).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut child =
            command.stderr(Stdio::null()).spawn().context("cannot start the Go helper")?;
        let (input, output) =
            child.stdin.take().zip(child.stdout.take()).context("it has no pipes")?;
        Ok(Self { child, pipes: (input, BufReader::new(output)).into() })
    }

    /// It blocks, as a parser in this process would.
    pub fn ask<T: DeserializeOwned>(&self, job: &str, mut request: Value) -> Result<T> {
        let ((input, output), mut line) = (&mut *self.pipes.borrow_mut(), String::new());
        request["do"] = job.into();
        let said = input
            .write_all(format!("{request}\n").as_bytes())
            .and_then(|()| output.read_line(&mut line));
        said.ok().filter(|&length| length > 0).context("the Go helper has ended")?;
        serde_json::from_str::<Result<T, String>>(&line)?.map_err(|error| anyhow!(error))
    }

    pub fn about<T: DeserializeOwned>(
        &self,
        package: &Package,
        job: &str,
        mut request: Value,
    ) -> Result<T> {
        request["package"] = package.number.into();
        self.ask(job, request)
    }
}

impl Drop for Helper {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
