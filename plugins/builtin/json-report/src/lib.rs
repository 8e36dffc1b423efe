//! Writes the results document as it is.

use testwright_plugin::{Collector, Result, Run};

struct JsonReport;

impl Collector for JsonReport {
    fn collect(run: &Run) -> Result<()> {
        run.emit("report.json", run.json().as_bytes());
        Ok(())
    }
}

testwright_plugin::export!(JsonReport as Collector);
