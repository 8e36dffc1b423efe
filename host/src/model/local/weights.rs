//! Gets a GGUF file for a model: the user's own, a published one, or one that we convert.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::convert;
use super::hub::Repository;
use crate::domain::{Event, Problem};
use crate::model::Means;
use crate::model::spec::Weights;
use crate::tools::Cache;

/// The best trades of size for quality on a CPU, the fastest first.
const PREFERRED: [&str; 4] = ["q4_0", "q4_k_m", "q8_0", ""];

const CONVERTED: &str = "model.gguf";

fn converted(repository: &str) -> String {
    format!("models/{}-v{}", repository.replace('/', "--"), convert::VERSION)
}

pub fn is_at_hand(weights: &Weights, cache: &Cache) -> Result<bool> {
    let Weights::Hub { repository, file } = weights else { return Ok(true) };
    let fetched = Repository::new(repository)?
        .cached()
        .is_some_and(|(_, held)| choose(&held, file.as_deref()).is_some());
    Ok(fetched || file.is_none() && cache.path(&converted(repository)).exists())
}

pub async fn obtain(weights: &Weights, means: &Means<'_>) -> Result<PathBuf> {
    let (name, wanted) = match weights {
        Weights::File(file) => return Ok(file.clone()),
        Weights::Hub { repository, file } => (repository, file.as_deref()),
    };
    let converted = converted(name);
    if wanted.is_none() && means.cache.path(&converted).exists() {
        return Ok(means.cache.path(&converted).join(CONVERTED));
    }
    let (folder, files) = fetch(name, wanted, means).await.with_context(|| {
        Problem::environment(format!("cannot get the model {name}"), "check its name and your connection; HF_ENDPOINT names a mirror, and HF_TOKEN opens a gated model")
    })?;
    if !needs_converting(&files) {
        return Ok(folder.join(&files[0]));
    }
    let made = means.cache.folder(&converted, async |target| {
        let (target, progress) = (target.join(CONVERTED), means.progress.clone());
        tokio::task::spawn_blocking(move || convert::convert(&folder, &target, &progress)).await?
    });
    let problem = || {
        Problem::environment(
            format!("cannot convert the model {name}"),
            "check the free space on the disk, or name a repository of GGUF files",
        )
    };
    Ok(made.await.with_context(problem)?.join(CONVERTED))
}

async fn fetch(
    name: &str,
    wanted: Option<&str>,
    means: &Means<'_>,
) -> Result<(PathBuf, Vec<String>)> {
    let repository = Repository::new(name)?;
    if let Some((folder, held)) = repository.cached()
        && let Some(files) = choose(&held, wanted)
    {
        return Ok((folder, files));
    }
    let revision = repository.list().await?;
    let names: Vec<_> = revision.files.iter().map(|file| file.path.clone()).collect();
    let files = choose(&names, wanted).with_context(|| match wanted {
        Some(file) => format!("it has no file {file}"),
        None => "it has neither a GGUF file nor a single model.safetensors".to_owned(),
    })?;
    let entries: Vec<_> =
        revision.files.iter().filter(|entry| files.contains(&entry.path)).collect();
    let megabytes =
        entries.iter().map(|entry| repository.remaining(entry)).sum::<u64>().div_ceil(1_000_000);
    (means.progress)(Event::Note(format!(
        "Fetching the model {name}, once: {megabytes} MB to download"
    )));
    if needs_converting(&files) {
        // So that a model which cannot be converted costs no long download.
        let small: Vec<_> =
            entries.iter().copied().filter(|entry| entry.path != convert::TENSORS).collect();
        convert::check(&repository.fetch(&revision, &small, means.progress).await?)?;
    }
    Ok((repository.fetch(&revision, &entries, means.progress).await?, files))
}

fn needs_converting(files: &[String]) -> bool {
    files.iter().any(|file| file == convert::TENSORS)
}

/// What stands before and after the number in such a name as `m-00002-of-00003.gguf`, and the count.
fn split(name: &str) -> Option<(&str, &str, usize)> {
    let (before, after) = name.rsplit_once("-of-")?;
    let (stem, number) = before.rsplit_once('-')?;
    let count = after.split_once('.')?.0.parse().ok().filter(|count| (1..1000).contains(count))?;
    number.parse::<usize>().is_ok().then_some((stem, after, count))
}

/// All the parts of a GGUF file in order, since llama.cpp finds the rest beside the first.
fn parts(name: &str, names: &[String]) -> Option<Vec<String>> {
    let Some((stem, after, count)) = split(name) else { return Some(vec![name.to_owned()]) };
    let all = Vec::from_iter((1..=count).map(|number| format!("{stem}-{number:05}-of-{after}")));
    all.iter().all(|one| names.contains(one)).then_some(all)
}

/// The parts of one GGUF file, or else all that a conversion reads.
fn choose(names: &[String], wanted: Option<&str>) -> Option<Vec<String>> {
    if let Some(wanted) = wanted {
        return parts(names.iter().find(|name| name.eq_ignore_ascii_case(wanted))?, names);
    }
    let suits = |name: &str, kind: &str| {
        let stem = split(name).map(|(stem, ..)| stem).or(name.strip_suffix(".gguf"));
        name.ends_with(".gguf")
            && !name.contains("mmproj")
            && stem.is_some_and(|one| one.ends_with(kind))
    };
    let published = PREFERRED.iter().find_map(|kind| {
        let mut fitting = names.iter().filter(|name| suits(&name.to_lowercase(), kind));
        fitting.find_map(|name| parts(name, names))
    });
    let sources = convert::SOURCES.map(String::from);
    published
        .or_else(|| sources.iter().all(|source| names.contains(source)).then(|| sources.to_vec()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_split_file_is_fetched_whole_or_not_at_all() {
        let names = ["m-f16.gguf", "m-Q4_0-00001-of-00002.gguf", "m-Q4_0-00002-of-00002.gguf"]
            .map(String::from);
        for wanted in [None, Some(&*names[2])] {
            assert_eq!(choose(&names, wanted).unwrap(), names[1..]);
        }
        assert_eq!(choose(&names[..2], Some(&names[1])), None);
        assert_eq!(choose(&names[..2], None).unwrap(), names[..1]);
    }
}
