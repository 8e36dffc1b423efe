//! The process that holds the model in memory.

use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, bail};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdin, ChildStdout, Command};
use tokio::task::JoinHandle;

use crate::domain::text::clip;
use crate::domain::{Answer, Request};

pub struct Worker {
    child: Child,
    requests: ChildStdin,
    answers: Lines<BufReader<ChildStdout>>,
    complaints: JoinHandle<Vec<u8>>,
}

impl Worker {
    pub fn start(node: &Path, arguments: &[String]) -> Result<Self> {
        let mut child = Command::new(node)
            .args(arguments)
            .env_clear()
            .envs(
                ["PATH", "HOME", "TMPDIR"]
                    .into_iter()
                    .filter_map(|name| Some((name, std::env::var_os(name)?))),
            )
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            // Ctrl-C is for the host.
            .process_group(0)
            .kill_on_drop(true)
            .spawn()?;
        let mut stderr = child.stderr.take().context("it has no stderr")?;
        let complaints = tokio::spawn(async move {
            let mut bytes = Vec::new();
            let _ = stderr.read_to_end(&mut bytes).await;
            bytes
        });
        let requests = child.stdin.take().context("it has no stdin")?;
        let answers = BufReader::new(child.stdout.take().context("it has no stdout")?).lines();
        Ok(Self { child, requests, answers, complaints })
    }

    /// The worker comes back only if it is fit for another request.
    pub async fn ask(mut self, request: &Request) -> Result<(Answer, Self)> {
        // If it has died, reading says why.
        let _ = self
            .requests
            .write_all(format!("{}\n", serde_json::to_string(request)?).as_bytes())
            .await;
        if let Some(line) = self.answers.next_line().await? {
            return Ok((serde_json::from_str(&line)?, self));
        }
        let status = self.child.wait().await?;
        bail!(
            "it ended ({status}). {}",
            clip(String::from_utf8_lossy(&self.complaints.await?).trim(), 600)
        )
    }
}
