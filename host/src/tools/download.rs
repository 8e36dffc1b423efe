//! Fetches a large file, with resume and a checksum.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use anyhow::{Result, bail, ensure};
use backon::{ExponentialBuilder, Retryable};
use reqwest::{Client, ClientBuilder, RequestBuilder, StatusCode, header};
use sha2::{Digest, Sha256};

use crate::domain::{Event, Progress};

/// What a file must turn out to be.
pub struct Expected<'a> {
    pub name: &'a str,
    pub size: u64,
    pub sha256: Option<&'a str>,
}

/// Must come before any HTTP client is made.
pub fn choose_cryptography() {
    // Fails only when it has been done already.
    #[allow(
        deprecated,
        reason = "the provider with post-quantum keys is a long C build for every install"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
}

/// The start of every HTTP client: the system's certificates and proxies, and our name.
pub fn client() -> ClientBuilder {
    choose_cryptography();
    Client::builder()
        .user_agent(concat!("testwright/", env!("CARGO_PKG_VERSION")))
        .connect_timeout(Duration::from_secs(20))
}

/// `target` appears only once it is whole and checked. A broken download goes on where it ended.
pub async fn fetch(
    request: impl Fn() -> RequestBuilder,
    expected: &Expected<'_>,
    target: &Path,
    progress: &Progress,
) -> Result<()> {
    let partial = target.with_added_extension("incomplete");
    (|| append(request(), expected, &partial, progress))
        .retry(ExponentialBuilder::default().with_max_times(4))
        .when(|error| {
            let status = error.downcast_ref::<reqwest::Error>().map(reqwest::Error::status);
            status.is_some_and(|status| status.is_none_or(|status| status.is_server_error()))
        })
        .await?;
    let path = partial.clone();
    let (size, sha256) = tokio::task::spawn_blocking(move || {
        let mut hash = Sha256::new();
        let size =
            io::copy(&mut io::BufReader::with_capacity(1 << 20, File::open(path)?), &mut hash)?;
        io::Result::Ok((size, hex::encode(hash.finalize())))
    })
    .await??;
    if size != expected.size || expected.sha256.is_some_and(|wanted| wanted != sha256) {
        fs::remove_file(&partial)?;
        bail!("{} does not match its published size and checksum", expected.name);
    }
    Ok(fs::rename(partial, target)?)
}

async fn append(
    mut request: RequestBuilder,
    expected: &Expected<'_>,
    partial: &Path,
    progress: &Progress,
) -> Result<()> {
    let mut file = File::options().create(true).append(true).open(partial)?;
    let mut done = file.metadata()?.len();
    if done >= expected.size {
        return Ok(());
    } else if done > 0 {
        request = request.header(header::RANGE, format!("bytes={done}-"));
    }
    let mut response = request.send().await?.error_for_status()?;
    if response.status() != StatusCode::PARTIAL_CONTENT {
        file.set_len(0)?;
        done = 0;
    }
    while let Some(chunk) = response.chunk().await? {
        done += chunk.len() as u64;
        ensure!(done <= expected.size, "{} is longer than its published size", expected.name);
        file.write_all(&chunk)?;
        progress(Event::Transfer {
            name: format!("Downloading {}", expected.name),
            done,
            total: expected.size,
        });
    }
    Ok(())
}
