//! Coverage as nyc's summary has it, and that of one test.

use std::collections::BTreeSet;

use results::{File, Share};
use serde_json::{Value, json};

use crate::document::Reached;

pub fn summary(files: &[File]) -> Value {
    let of = |files: &[File]| -> Value {
        let shares = [
            ("lines", Share::of(files.iter().flat_map(|file| file.lines().into_values()))),
            (
                "statements",
                Share::of(files.iter().flat_map(|file| &file.statements).map(|one| one.1)),
            ),
            (
                "functions",
                Share::of(files.iter().flat_map(|file| &file.functions).map(|one| one.2)),
            ),
            ("branches", Share::of(files.iter().flat_map(File::arms))),
        ];
        let told = |share: Share| json!({ "total": share.total, "covered": share.covered, "skipped": 0, "pct": (share.rate() * 1e4).round() / 100.0 });
        shares.into_iter().map(|(kind, share)| (kind, told(share))).collect()
    };
    files
        .chunks(1)
        .map(|one| (one[0].path.as_str(), of(one)))
        .chain([("total", of(files))])
        .collect()
}

/// Each count is 0 or 1.
pub fn of_test(files: &[File], reached: &[&Reached]) -> Vec<File> {
    let own = files.iter().filter_map(|file| {
        let lists = Vec::from_iter(reached.iter().filter_map(|part| part.get(&file.path)));
        lists.first()?;
        let runs = lists.iter().flat_map(|list| list.split(' ')).filter_map(|run| {
            let (first, last) = run.split_once('-').unwrap_or((run, run));
            Some(first.parse::<usize>().ok()?..=last.parse().ok()?)
        });
        let (numbers, mut file) = (BTreeSet::from_iter(runs.flatten()), file.clone());
        file.counters()
            .enumerate()
            .for_each(|(number, count)| *count = numbers.contains(&number).into());
        Some(file)
    });
    own.collect()
}
