//! Writes the suite's coverage as an LCOV trace.

use std::fmt::Write;

use results::{Covered, Share};
use testwright_plugin::{Collector, Result, Run};

struct Lcov;

impl Collector for Lcov {
    fn collect(run: &Run) -> Result<()> {
        let mut trace = String::new();
        for file in serde_json::from_str::<Covered>(&run.json())?.files() {
            // The format has no escapes.
            let word = |name: &str| name.replace(|c: char| c.is_control() || c == ',', "_");
            writeln!(trace, "TN:\nSF:{}", file.path.replace(char::is_control, "_"))?;
            for (name, [line, ..], _) in &file.functions {
                writeln!(trace, "FN:{line},{}", word(name))?;
            }
            for (name, _, count) in &file.functions {
                writeln!(trace, "FNDA:{count},{}", word(name))?;
            }
            for (line, count) in file.lines() {
                writeln!(trace, "DA:{line},{count}")?;
            }
            for (branch, arms) in file.branches.iter().enumerate() {
                for (arm, (_, count)) in arms.iter().enumerate() {
                    writeln!(trace, "BRDA:{},{branch},{arm},{count}", arms[0].0[0])?;
                }
            }
            for (kind, Share { covered, total }) in [
                ("FN", Share::of(file.functions.iter().map(|(.., count)| *count))),
                ("L", Share::of(file.lines().into_values())),
                ("BR", Share::of(file.arms())),
            ] {
                writeln!(trace, "{kind}F:{total}\n{kind}H:{covered}")?;
            }
            trace += "end_of_record\n";
        }
        run.emit("lcov.info", trace.as_bytes());
        Ok(())
    }
}

testwright_plugin::export!(Lcov as Collector);
