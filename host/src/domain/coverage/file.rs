//! Where the counters of one source file are, and how often each was raised.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use serde::ser::SerializeMap;
use serde::{Deserialize, Serialize, Serializer};

/// First line and column, then last line and column.
pub type Range = [u32; 4];

/// Where a file's counters are. It is shared by every measurement of that file.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Shape {
    pub statements: Vec<Range>,
    pub functions: Vec<Range>,
    /// The arms of each branch.
    pub branches: Vec<Vec<Range>>,
    /// Each place with its counter, in the order of their starts.
    #[serde(skip)]
    sorted: OnceLock<Vec<(Range, usize)>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FileCoverage {
    pub shape: Arc<Shape>,
    /// One for each statement, then each function, then each arm.
    pub counts: Vec<u64>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Statement,
    Function,
    Arm,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Share {
    pub covered: usize,
    pub total: usize,
}

impl Share {
    pub(super) fn of<'a>(counts: impl IntoIterator<Item = &'a u64>) -> Self {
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

impl Shape {
    pub fn new(statements: Vec<Range>, functions: Vec<Range>, branches: Vec<Vec<Range>>) -> Self {
        Self { statements, functions, branches, sorted: OnceLock::new() }
    }

    pub(super) fn kind(&self, counter: usize) -> Kind {
        match counter.checked_sub(self.statements.len()) {
            None => Kind::Statement,
            Some(function) if function < self.functions.len() => Kind::Function,
            Some(_) => Kind::Arm,
        }
    }

    /// Where a counter is, and whether it is that of a function.
    pub fn place(&self, counter: usize) -> Option<(Range, bool)> {
        let all = self.statements.iter().chain(&self.functions);
        let range = all.chain(self.branches.iter().flatten()).nth(counter)?;
        Some((*range, self.kind(counter) == Kind::Function))
    }

    /// Of those that start together, statements come first and functions last.
    pub(super) fn sorted(&self) -> &[(Range, usize)] {
        self.sorted.get_or_init(|| {
            let all = self.statements.iter().chain(&self.functions);
            let mut all =
                Vec::from_iter(all.chain(self.branches.iter().flatten()).copied().zip(0..));
            all.sort_by_key(|&(at, counter)| (at[0], at[1], self.kind(counter) == Kind::Function));
            all
        })
    }
}

impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
            || (&self.statements, &self.functions, &self.branches)
                == (&other.statements, &other.functions, &other.branches)
    }
}

impl FileCoverage {
    pub fn untouched(shape: Arc<Shape>) -> Self {
        let arms: usize = shape.branches.iter().map(Vec::len).sum();
        Self { counts: vec![0; shape.statements.len() + shape.functions.len() + arms], shape }
    }

    pub(super) fn statements(&self) -> &[u64] {
        &self.counts[..self.shape.statements.len()]
    }

    pub(super) fn functions(&self) -> &[u64] {
        &self.counts[self.shape.statements.len()..][..self.shape.functions.len()]
    }

    pub(super) fn arms(&self) -> &[u64] {
        &self.counts[self.shape.statements.len() + self.shape.functions.len()..]
    }

    fn branches(&self) -> impl Iterator<Item = &[u64]> {
        let mut rest = self.arms();
        self.shape.branches.iter().filter_map(move |arms| rest.split_off(..arms.len()))
    }

    pub(super) fn raise(&mut self, rises: impl IntoIterator<Item = (usize, u64)>) {
        for (counter, rise) in rises {
            if let Some(count) = self.counts.get_mut(counter) {
                *count = count.saturating_add(rise);
            }
        }
    }

    pub(super) fn add(&mut self, other: &Self) {
        if self.shape == other.shape {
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
        self.shape = Arc::new(Shape::new(statements, functions, branches));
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
