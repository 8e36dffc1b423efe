//! Lists how many tests each function got.

use serde_json::Value;
use testwright_plugin::{Collector, Result, Run, setting};

struct Plugin;

impl Collector for Plugin {
    fn collect(run: &Run) -> Result<()> {
        let results: Value = serde_json::from_str(&run.json())?;
        let mut lines = String::new();
        for function in results["functions"].as_array().ok_or("there are no functions")? {
            lines += &format!("{} {}\n", function["kept"], function["path"]);
        }
        run.emit(&setting::<String>("file")?, lines.as_bytes());
        Ok(())
    }
}

testwright_plugin::export!(Plugin as Collector);
