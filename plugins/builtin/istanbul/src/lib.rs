//! Writes the suite's coverage in Istanbul's own format.

use results::Covered;
use serde_json::Value;
use testwright_plugin::{Collector, Result, Run};

struct Istanbul;

impl Collector for Istanbul {
    fn collect(run: &Run) -> Result<()> {
        let files = serde_json::from_str::<Covered>(&run.json())?.files();
        let all: Value = files.iter().map(|file| (&file.path, file.istanbul())).collect();
        run.emit("coverage-final.json", all.to_string().as_bytes());
        Ok(())
    }
}

testwright_plugin::export!(Istanbul as Collector);
