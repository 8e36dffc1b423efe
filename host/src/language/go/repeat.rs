//! Runs the tests of some files several times, each time in another order.

use std::path::PathBuf;

use anyhow::Result;

use super::Go;
use super::build::{Beside, Code};
use super::native::LIMIT;
use super::package::is_generated;
use super::runner::Run;
use crate::domain::text::decode;
use crate::language::{Backend, CaseRun, Ending, Outliner};

impl Go {
    pub(super) async fn repeat(
        &self,
        files: &[PathBuf],
        turns: usize,
    ) -> Result<Vec<Vec<CaseRun>>> {
        let mut all = vec![Vec::new(); turns];
        for file in files {
            let Some(package) = self.package_at(file) else { continue };
            let (text, name) =
                (decode(&std::fs::read(file)?), self.relative(file).unwrap_or_default());
            let case = |title: &str, ending| CaseRun {
                file: name.clone(),
                title: title.to_owned(),
                ending,
            };
            let ours = is_generated(file).then(|| ("testwright_test.go".to_owned(), text.as_str()));
            let binary = match self
                .compile(package, Code::Plain, Beside::Tests, ours.as_slice(), true)
                .await?
            {
                Ok(binary) => binary,
                Err(why) => {
                    all.iter_mut()
                        .for_each(|turn| turn.push(case("", Ending::Failed(why.clone()))));
                    continue;
                }
            };
            let titles = self.tests_in(file, &text).into_iter().filter_map(|one| one.title);
            let titles = Vec::from_iter(titles.filter(|title| !title.starts_with("Benchmark")));
            for (turn, cases) in all.iter_mut().enumerate() {
                let order = if turn == 0 { "off".to_owned() } else { turn.to_string() };
                let run = Run::of(titles.iter().map(String::as_str), LIMIT);
                let run = run.with(&["-test.v", &format!("-test.shuffle={order}")]);
                let (ran, _) = self.run_anywhere(&binary, &run).await?;
                for title in &titles {
                    let start = ran.output.find(&format!("=== RUN   {title}\n")).unwrap_or(0);
                    cases.push(case(
                        title,
                        match ran.failed.contains(title) {
                            true => Ending::Failed(self.reason(&ran.output[start..])),
                            false if ran.passed.contains(title) => Ending::Passed,
                            false => Ending::Skipped,
                        },
                    ));
                }
                if !ran.is_ok() && ran.failed.is_empty() {
                    cases.push(case("", Ending::Failed(self.fit_to_report(&ran.complaint()))));
                }
            }
        }
        Ok(all)
    }
}
