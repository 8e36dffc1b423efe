//! Writes text and errors, and keeps text from outside from steering the terminal.

use std::io::{self, Write};
use std::path::Path;

use console::style;

use crate::domain::{Blame, Problem};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    GateNotMet = 1,
    BadInput = 2,
    BadEnvironment = 3,
    Interrupted = 130,
}

/// On one line, with control characters and those that reorder text spelled out.
pub fn plain(text: &str) -> String {
    let steers =
        |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    text.chars()
        .map(|c| if steers(c) { c.escape_default().to_string() } else { c.to_string() })
        .collect()
}

/// Later lines are indented, so that none can pass for one of ours.
pub fn paragraph(text: &str, indent: usize) -> String {
    let lines = text
        .lines()
        .filter(|line| !line.trim().is_empty())
        .map(|line| plain(&line.replace('\t', "  ")));
    lines.collect::<Vec<_>>().join(&format!("\n{}", " ".repeat(indent)))
}

/// From the working folder, if it is inside that.
pub fn nearby(path: &Path) -> &Path {
    path.strip_prefix(std::env::current_dir().unwrap_or_default()).unwrap_or(path)
}

/// A reader that has gone, such as `head`, is no error.
pub fn print(text: &str) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written,
    }
}

pub fn print_json(value: &impl serde::Serialize) -> anyhow::Result<()> {
    Ok(print(&(serde_json::to_string_pretty(value)? + "\n"))?)
}

pub fn say(line: &str) {
    let _ = writeln!(io::stderr(), "{line}");
}

pub fn hint(error: &anyhow::Error) -> Option<&str> {
    error.downcast_ref::<Problem>().map(|problem| problem.hint.as_str())
}

pub fn blame(error: &anyhow::Error) -> Exit {
    match error.downcast_ref::<Problem>().map(|problem| problem.blame) {
        Some(Blame::Input) => Exit::BadInput,
        _ => Exit::BadEnvironment,
    }
}

pub fn report(error: &anyhow::Error) -> Exit {
    say(&format!(
        "{} {}",
        style("error:").for_stderr().red().bold(),
        paragraph(&error.to_string(), 4)
    ));
    for cause in error.chain().skip(1) {
        say(&format!("  Caused by: {}", paragraph(&cause.to_string(), 4)));
    }
    if let Some(hint) = hint(error) {
        say(&format!("{} {}", style("hint:").for_stderr().cyan().bold(), plain(hint)));
    }
    blame(error)
}
