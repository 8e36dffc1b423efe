//! How one file has changed, line by line.

use std::fs;
use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use crate::domain::text::decode;
use crate::language::redact;

/// A larger file has changed as a whole.
const LARGEST: usize = 16 << 20;

/// After this, a diff makes do with larger hunks.
const PATIENCE: Duration = Duration::from_secs(2);

pub struct FileChange {
    /// Both are whole paths in the working tree. None where that side has no such file.
    pub old: Option<PathBuf>,
    pub new: Option<PathBuf>,
    /// What the base has, with git's mode for it.
    pub(super) blob: (u32, Vec<u8>),
    /// With any keys masked. Empty for a file that is not there, or is no text.
    pub before: String,
    pub after: String,
    pub hunks: Vec<Hunk>,
}

/// Lines, counted from 0, and those that took their place.
#[derive(Debug, PartialEq)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
}

impl Hunk {
    pub fn old_lines(&self) -> RangeInclusive<u32> {
        self.old.start as u32 + 1..=self.old.end as u32
    }

    pub fn new_lines(&self) -> RangeInclusive<u32> {
        self.new.start as u32 + 1..=self.new.end as u32
    }
}

fn text(bytes: &[u8]) -> Option<String> {
    (bytes.len() <= LARGEST && !bytes.contains(&0)).then(|| decode(bytes))
}

fn hunks(before: &str, after: &str) -> Vec<Hunk> {
    let [old, new] = [before, after].map(|text| Vec::from_iter(text.lines()));
    let deadline = Some(Instant::now() + PATIENCE);
    let all = capture_diff_slices_deadline(Algorithm::Patience, &old, &new, deadline);
    // What is put in or taken out says nothing sure of where it is on the other side.
    let (mut at, mut hunks) = ((0, 0), Vec::<Hunk>::new());
    for (tag, old, new) in all.iter().map(|one| one.as_tag_tuple()) {
        let (start, end) = (at, (at.0 + old.len(), at.1 + new.len()));
        match hunks.last_mut() {
            _ if tag == DiffTag::Equal => {}
            Some(last) if (last.old.end, last.new.end) == start => {
                (last.old.end, last.new.end) = end
            }
            _ => hunks.push(Hunk { old: start.0..end.0, new: start.1..end.1 }),
        }
        at = end;
    }
    hunks
}

impl FileChange {
    /// None if only its line endings, its byte order mark or its mode have changed.
    pub(super) fn of(old: Option<(PathBuf, u32, Vec<u8>)>, new: Option<PathBuf>) -> Option<Self> {
        let (old, blob) = old.map(|(path, mode, bytes)| (path, (mode, bytes))).unzip();
        let blob = blob.unwrap_or_default();
        let read = |path: &PathBuf| {
            let about = path.symlink_metadata().ok()?;
            (about.is_file() && about.len() <= LARGEST as u64).then(|| fs::read(path).ok())?
        };
        let now = new.as_ref().map_or(Some(Vec::new()), read);
        let texts = text(&blob.1).zip(now.and_then(|bytes| text(&bytes)));
        let hunks = match &texts {
            Some((before, after)) => hunks(before, after),
            None => vec![Hunk { old: 0..1, new: 0..1 }],
        };
        let (before, after) =
            texts.map(|(old, new)| (redact(&old), redact(&new))).unwrap_or_default();
        (old != new || !hunks.is_empty()).then_some(Self { old, new, blob, before, after, hunks })
    }

    pub fn path(&self) -> &PathBuf {
        self.new.as_ref().or(self.old.as_ref()).expect("a change has a side")
    }

    /// Each hunk, with what it took out and what it put in.
    pub fn edits(&self) -> impl Iterator<Item = (&Hunk, String, String)> {
        let [old, new] = [&self.before, &self.after].map(|text| Vec::from_iter(text.lines()));
        let part = |all: &[&str], lines: &Range<usize>| {
            all.get(lines.clone()).unwrap_or_default().join("\n")
        };
        self.hunks.iter().map(move |hunk| (hunk, part(&old, &hunk.old), part(&new, &hunk.new)))
    }

    /// Where a line of the base is now. None if it has changed.
    pub fn follow(&self, line: u32) -> Option<u32> {
        let line = line as usize;
        match self.hunks.iter().rfind(|hunk| hunk.old.start < line) {
            Some(hunk) if line <= hunk.old.end => None,
            Some(hunk) => Some((line - hunk.old.end + hunk.new.end) as u32),
            None => Some(line as u32),
        }
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    pub fn change(path: &str, before: &str, after: &str) -> FileChange {
        FileChange {
            old: Some(path.into()),
            new: Some(path.into()),
            blob: Default::default(),
            before: before.into(),
            after: after.into(),
            hunks: hunks(before, after),
        }
    }

    #[test]
    fn hunks_make_the_new_text_of_the_old_and_other_lines_can_be_followed() {
        let random = &mut fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let mut text =
                || String::from_iter((0..random.u8(..12)).map(|_| format!("{}\n", random.u8(..4))));
            let file = change("a", &text(), &text());
            let [mut lines, after] =
                [&file.before, &file.after].map(|one| Vec::from_iter(one.lines()));
            for (number, line) in (1..).zip(&lines) {
                assert!(file.follow(number).is_none_or(|now| after[now as usize - 1] == *line));
            }
            for Hunk { old, new } in file.hunks.iter().rev() {
                lines.splice(old.clone(), after[new.clone()].iter().copied());
            }
            assert_eq!(lines, after);
        }
    }

    #[test]
    fn other_line_endings_and_a_byte_order_mark_are_no_change() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let path = file.path().to_owned();
        let change = |now: &str| {
            fs::write(&path, now).unwrap();
            FileChange::of(Some((path.clone(), 0, "a\nb\n".into())), Some(path.clone()))
                .map(|one| one.hunks)
        };
        assert_eq!(change("\u{feff}a\r\nb\r\n"), None);
        assert_eq!(change("a\r\nc\r\n"), Some(vec![Hunk { old: 1..2, new: 1..2 }]));
    }
}
