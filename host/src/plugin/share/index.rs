//! An index: a plain list of plugins and strategies that someone keeps.

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::web;
use crate::config::{Reference, document};
use crate::domain::Problem;

const OURS: &[u8] = include_bytes!("../../../index.toml");

/// Many versions of Testwright read the same index, so unknown keys are passed over.
#[derive(Deserialize)]
struct Index {
    entries: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
pub struct Entry {
    pub name: String,
    #[serde(default)]
    pub kind: String,
    pub description: String,
    pub reference: Reference,
}

/// The entries that hold every word. `place` is a path or a URL; with none, our own index is read.
pub async fn search(place: Option<&str>, words: &[String]) -> Result<Vec<Entry>> {
    let place = place.map(|place| Reference::from(place.to_owned()));
    let Index { mut entries } = match &place {
        None => document::parse_bytes(OURS, "the built-in index")?,
        Some(Reference::Web(url)) => {
            let problem = || Problem::environment("cannot fetch the index", "check its address");
            document::parse_bytes(&web::get(url).await.with_context(problem)?, "the index")?
        }
        Some(path) => document::read(path.to_string().as_ref())?,
    };
    entries.retain(|Entry { name, kind, description, .. }| {
        let text = format!("{name} {kind} {description}").to_lowercase();
        words.iter().all(|word| text.contains(&word.to_lowercase()))
    });
    for (entry, place) in entries.iter_mut().zip(place.iter().cycle()) {
        entry.reference = entry.reference.clone().beside(place)?;
    }
    Ok(entries)
}
