//! Scores the share of written files that are short.

use serde_json::Value;
use testwright_plugin::{Evaluator, Result, Step, setting};

struct Plugin;

impl Evaluator for Plugin {
    fn evaluate(step: &Step) -> Result<f64> {
        let document: Value = serde_json::from_str(&step.json())?;
        let (files, mut long) = (document["files"].as_array().ok_or("there are no files")?, 0.0);
        for file in files {
            let lines = file["after"].as_str().unwrap_or("").lines().count();
            if lines > setting("lines")? {
                step.annotate(&format!(
                    "{} has {lines} lines",
                    file["path"].as_str().unwrap_or("")
                ));
                long += 1.0;
            }
        }
        Ok(1.0 - long / files.len().max(1) as f64)
    }
}

testwright_plugin::export!(Plugin as Evaluator);
