//! Writes a review's findings as the commands with which a GitHub workflow annotates lines.

use results::review::{Level, Remark, Reviewed};
use testwright_plugin::{Collector, Result, Run};

/// GitHub shows no more of one level for a step.
const MOST: usize = 10;

struct GithubAnnotations;

/// A command ends with its line, so no text of the package's can start another.
fn data(text: &str) -> String {
    let visible = text.chars().take(1000).filter(|c| *c == '\n' || !c.is_control());
    String::from_iter(visible).replace('%', "%25").replace('\n', "%0A")
}

fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

impl Collector for GithubAnnotations {
    fn collect(run: &Run) -> Result<()> {
        let Reviewed { review } = serde_json::from_str(&run.json())?;
        let remarks = review.map(|review| review.remarks()).unwrap_or_default();
        let mut commands = String::new();
        for (level, command) in
            [(Level::Error, "error"), (Level::Warning, "warning"), (Level::Note, "notice")]
        {
            let own = remarks.iter().filter(|one| one.rule.1 == level).take(MOST);
            for Remark { rule: (.., title), path, lines: [first, last], message } in own {
                let place = format!(",file={},line={first},endLine={last}", property(path));
                let place = if path.is_empty() { "" } else { &place };
                commands +=
                    &format!("::{command} title={}{place}::{}\n", property(title), data(message));
            }
        }
        run.emit("commands.txt", commands.as_bytes());
        Ok(())
    }
}

testwright_plugin::export!(GithubAnnotations as Collector);
