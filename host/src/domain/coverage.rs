//! Istanbul's counters, by source file.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::Hash;
use std::sync::Arc;

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

use super::Span;

/// First line and column, then last line and column.
pub type Range = [u32; 4];

/// Where a file's counters are. It is shared by every measurement of that file.
#[derive(Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    pub statements: Vec<Range>,
    pub functions: Vec<Range>,
    /// The arms of each branch.
    pub branches: Vec<Vec<Range>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FileCoverage {
    pub shape: Arc<Shape>,
    /// One for each statement, then each function, then each arm.
    pub counts: Vec<u64>,
}

/// Keyed by path relative to the package.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Coverage(pub BTreeMap<String, FileCoverage>);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Share {
    pub covered: usize,
    pub total: usize,
}

impl Share {
    fn of<'a>(counts: impl IntoIterator<Item = &'a u64>) -> Self {
        counts.into_iter().fold(Self::default(), |share, &count| Self {
            covered: share.covered + usize::from(count > 0),
            total: share.total + 1,
        })
    }

    /// Rounded down to two places, and 100 when there is nothing to cover, as nyc has it.
    pub fn percent(self) -> f64 {
        (self.covered * 10_000).checked_div(self.total).map_or(100.0, |parts| parts as f64 / 100.0)
    }
}

impl FileCoverage {
    pub fn untouched(shape: Arc<Shape>) -> Self {
        let arms: usize = shape.branches.iter().map(Vec::len).sum();
        Self { counts: vec![0; shape.statements.len() + shape.functions.len() + arms], shape }
    }

    fn statements(&self) -> &[u64] {
        &self.counts[..self.shape.statements.len()]
    }

    fn functions(&self) -> &[u64] {
        &self.counts[self.shape.statements.len()..][..self.shape.functions.len()]
    }

    fn arms(&self) -> &[u64] {
        &self.counts[self.shape.statements.len() + self.shape.functions.len()..]
    }

    fn branches(&self) -> impl Iterator<Item = &[u64]> {
        let mut rest = self.arms();
        self.shape.branches.iter().filter_map(move |arms| rest.split_off(..arms.len()))
    }

    fn add(&mut self, other: &Self) {
        if Arc::ptr_eq(&self.shape, &other.shape) || self.shape == other.shape {
            add_counts(&mut self.counts, &other.counts);
            return;
        }
        // Two builds of one source, such as a CommonJS and an ES one, have different counters.
        let both = [&*self, other];
        let (statements, s) =
            union(both.map(|file| file.shape.statements.iter().zip(file.statements().chunks(1))));
        let (functions, f) =
            union(both.map(|file| file.shape.functions.iter().zip(file.functions().chunks(1))));
        let (branches, b) = union(both.map(|file| file.shape.branches.iter().zip(file.branches())));
        self.shape = Arc::new(Shape { statements, functions, branches });
        self.counts = [s, f, b].concat();
    }
}

fn add_counts(sums: &mut [u64], counts: &[u64]) {
    sums.iter_mut().zip(counts).for_each(|(sum, &count)| *sum = sum.saturating_add(count));
}

/// Each place once, with its counts summed.
fn union<'a, Place: Clone + Eq + Hash + 'a>(
    files: [impl Iterator<Item = (&'a Place, &'a [u64])>; 2],
) -> (Vec<Place>, Vec<u64>) {
    let (mut places, mut sums, mut starts) = (Vec::new(), Vec::new(), HashMap::new());
    for (place, counts) in files.into_iter().flatten() {
        let start = *starts.entry(place).or_insert_with(|| {
            places.push(place.clone());
            sums.resize(sums.len() + counts.len(), 0);
            sums.len() - counts.len()
        });
        add_counts(&mut sums[start..], counts);
    }
    (places, sums)
}

impl Coverage {
    pub fn add_file(&mut self, path: &str, file: &FileCoverage) {
        match self.0.get_mut(path) {
            Some(known) => known.add(file),
            None => drop(self.0.insert(path.to_owned(), file.clone())),
        }
    }

    pub fn add(&mut self, other: &Self) {
        other.0.iter().for_each(|(path, file)| self.add_file(path, file));
    }

    pub fn statements(&self) -> Share {
        Share::of(self.0.values().flat_map(FileCoverage::statements))
    }

    pub fn branches(&self) -> Share {
        Share::of(self.0.values().flat_map(FileCoverage::arms))
    }

    /// Whether a function that starts within these lines was called.
    pub fn enters(&self, span: &Span) -> bool {
        let Some(file) = self.0.get(&span.path) else { return false };
        let mut functions = file.shape.functions.iter().zip(file.functions());
        functions
            .any(|(at, &calls)| calls > 0 && (span.first_line..=span.last_line).contains(&at[0]))
    }

    /// Each statement and arm of a file, with its count.
    fn places(&self, path: &str) -> impl Iterator<Item = (&Range, &u64)> {
        self.0.get(path).into_iter().flat_map(|file| {
            let places = file.shape.statements.iter().chain(file.shape.branches.iter().flatten());
            places.zip(file.statements().iter().chain(file.arms()))
        })
    }

    /// Of the statements and arms that start within these lines.
    pub fn within(&self, span: &Span) -> Share {
        let inside = self.places(&span.path).filter(|(at, _)| span.holds(&span.path, at[0]));
        Share::of(inside.map(|(_, count)| count))
    }

    /// Those of these lines on which a statement or an arm starts that never ran.
    pub fn missed(&self, span: &Span) -> BTreeSet<u32> {
        let missed = self.places(&span.path).filter(|(_, count)| **count == 0);
        missed.map(|(at, _)| at[0]).filter(|&line| span.holds(&span.path, line)).collect()
    }

    /// Whether the innermost statement, arm or function around a place ran.
    pub fn runs(&self, path: &str, [line, column, ..]: Range) -> bool {
        let Some(file) = self.0.get(path) else { return false };
        let all = self.places(path).chain(file.shape.functions.iter().zip(file.functions()));
        let around =
            all.filter(|(at, _)| ((at[0], at[1])..=(at[2], at[3])).contains(&(line, column)));
        around.max_by_key(|(at, _)| (at[0], at[1])).is_none_or(|(_, &count)| count > 0)
    }

    /// How many arms and functions the files have.
    pub fn parts(&self) -> usize {
        self.0.values().map(|file| file.arms().len() + file.functions().len()).sum()
    }

    /// The same files with every counter at zero.
    pub fn blank(&self) -> Self {
        Self(
            self.0
                .iter()
                .map(|(path, file)| (path.clone(), FileCoverage::untouched(file.shape.clone())))
                .collect(),
        )
    }

    /// How many counters are above zero.
    pub fn reached(&self) -> usize {
        Share::of(self.0.values().flat_map(|file| &file.counts)).covered
    }

    /// How many counters `other` would raise from zero.
    pub fn gain(&self, other: &Self) -> usize {
        let gain = |(path, file): (&String, &FileCoverage)| {
            let Some(known) = self.0.get(path) else { return Share::of(&file.counts).covered };
            let mut both = known.clone();
            both.add(file);
            Share::of(&both.counts).covered - Share::of(&known.counts).covered
        };
        other.0.iter().map(gain).sum()
    }
}

/// Totals, then the counters under Istanbul's own names and numbers.
impl Serialize for FileCoverage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        fn numbered<T>(items: impl IntoIterator<Item = T>) -> BTreeMap<usize, T> {
            items.into_iter().enumerate().collect()
        }
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("statements", &Share::of(self.statements()))?;
        map.serialize_entry("functions", &Share::of(self.functions()))?;
        map.serialize_entry("branches", &Share::of(self.arms()))?;
        map.serialize_entry("s", &numbered(self.statements()))?;
        map.serialize_entry("f", &numbered(self.functions()))?;
        map.serialize_entry("b", &numbered(self.branches()))?;
        map.end()
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    impl Coverage {
        /// A file with a statement on each of these lines, run this many times.
        pub fn of_lines(lines: &[(u32, u64)]) -> Self {
            let statements = lines.iter().map(|&(line, _)| [line, 0, line, 9]).collect();
            let shape = Arc::new(Shape { statements, ..Shape::default() });
            let counts = lines.iter().map(|&(_, count)| count).collect();
            Self([("index.js".to_owned(), FileCoverage { shape, counts })].into())
        }
    }

    #[test]
    fn two_builds_of_a_source_merge_by_place() {
        let mut sum = Coverage::of_lines(&[(1, 2), (2, 0)]);
        let other = Coverage::of_lines(&[(3, 0), (2, 5), (1, 1)]);
        assert_eq!(sum.gain(&other), 1);
        sum.add(&other);
        assert_eq!(sum, Coverage::of_lines(&[(1, 3), (2, 5), (3, 0)]));
        assert_eq!(sum.statements().percent(), 66.66);
        assert_eq!(sum.branches().percent(), 100.0);
    }
}
