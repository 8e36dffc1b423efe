//! The `doctor` command.

use anyhow::Result;
use serde_json::json;

use super::flags::Doctor;
use super::output::{Exit, blame, hint, paragraph, print, print_json};
use crate::domain::Progress;
use crate::run::doctor::{self, Check, UNSUPPORTED};

pub async fn doctor(flags: &Doctor, progress: Progress) -> Result<Exit> {
    let checks = doctor::doctor(
        flags.path.as_deref(),
        flags.asking.settings(),
        &flags.machine.machine(progress),
    )
    .await;
    if flags.json {
        let checks = checks.iter().map(|Check { name, found }| match found {
            Ok(lines) => json!({ "name": name, "ok": true, "message": lines[0], "details": lines[1..] }),
            Err(error) => json!({ "name": name, "ok": false, "message": format!("{error:#}"), "details": [], "hint": hint(error) }),
        });
        print_json(&json!({ "checks": checks.collect::<Vec<_>>(), "unsupported": UNSUPPORTED }))?;
    } else {
        for Check { name, found } in &checks {
            let (state, text) = match found {
                Ok(lines) => ("ok", lines.join("\n- ")),
                Err(error) => (
                    "error",
                    format!(
                        "{error:#}\n{}",
                        hint(error).map(|hint| format!("hint: {hint}")).unwrap_or_default()
                    ),
                ),
            };
            print(&format!("{state:6}{name:9}{}\n", paragraph(&text, 15)))?;
        }
        print(&format!("\nNot supported: {UNSUPPORTED}.\n"))?;
    }
    Ok(checks.iter().find_map(|check| check.found.as_ref().err()).map_or(Exit::Done, blame))
}
