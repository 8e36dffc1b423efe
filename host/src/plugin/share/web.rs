//! Fetches one small file over HTTPS.

use std::time::Duration;

use anyhow::{Result, ensure};
use reqwest::Url;

use super::check_size;
use crate::domain::Problem;
use crate::tools::download;

/// Only this machine may be spoken to without TLS. `host` may end in a port.
pub fn is_this_machine(host: &str) -> bool {
    let url = Url::parse(&format!("http://{host}"));
    url.is_ok_and(|url| matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]")))
}

pub async fn get(url: &str) -> Result<Vec<u8>> {
    let url = Url::parse(url)?;
    let secure = url.scheme() == "https";
    ensure!(
        secure || is_this_machine(url.authority()),
        Problem::input("it is not an HTTPS address", "plain HTTP is only for localhost")
    );
    let client = download::client().https_only(secure).read_timeout(Duration::from_secs(60));
    let mut response = client.build()?.get(url).send().await?.error_for_status()?;
    check_size(response.content_length().unwrap_or(0))?;
    let mut bytes = Vec::new();
    while let Some(chunk) = response.chunk().await? {
        bytes.extend(chunk);
        check_size(bytes.len() as u64)?;
    }
    Ok(bytes)
}
