//! Some lines of some of a package's files.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::Span;

/// By path from the package. Lines that were taken out leave an empty range between their neighbours.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Lines(BTreeMap<String, Vec<RangeInclusive<u32>>>);

impl Lines {
    pub fn add(&mut self, path: &str, lines: RangeInclusive<u32>) {
        self.0.entry(path.to_owned()).or_default().push(lines);
    }

    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    pub fn of(&self, path: &str) -> &[RangeInclusive<u32>] {
        self.0.get(path).map_or(&[], Vec::as_slice)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &RangeInclusive<u32>)> {
        self.0.iter().flat_map(|(path, all)| all.iter().map(move |lines| (path, lines)))
    }

    pub fn holds(&self, path: &str, line: u32) -> bool {
        self.of(path).iter().any(|lines| lines.contains(&line))
    }

    /// An empty range touches what has both of its neighbours.
    pub fn touch(&self, Span { path, first_line, last_line }: &Span) -> bool {
        self.of(path).iter().any(|lines| lines.start() <= last_line && lines.end() >= first_line)
    }
}

impl<'a> FromIterator<&'a Span> for Lines {
    fn from_iter<T: IntoIterator<Item = &'a Span>>(spans: T) -> Self {
        let mut all = Self::default();
        spans.into_iter().for_each(|span| all.add(&span.path, span.first_line..=span.last_line));
        all
    }
}
