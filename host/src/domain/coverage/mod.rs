//! Istanbul's counters, by source file.

mod file;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use serde::{Serialize, Serializer};

use super::Span;
use file::Kind;
pub use file::{FileCoverage, Range, Shape, Share};

/// By counter, how much it rose.
type Rises = BTreeMap<usize, u64>;

/// Loading a package raises counters all over it, and one test raises few. So the tests that load
/// the same code share a base, and each costs only as much as it ran.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    base: Arc<Base>,
    /// On top of the base, for files that it has.
    rises: BTreeMap<String, Rises>,
    /// The bases that have been summed to make this one.
    summands: Vec<Arc<Base>>,
}

#[derive(Clone, Debug, Default)]
struct Base {
    /// By path relative to the package.
    files: BTreeMap<String, FileCoverage>,
    /// By kind.
    shares: OnceLock<[Share; 3]>,
}

impl Base {
    fn shares(&self) -> [Share; 3] {
        *self.shares.get_or_init(|| {
            [FileCoverage::statements, FileCoverage::functions, FileCoverage::arms]
                .map(|kind| Share::of(self.files.values().flat_map(kind)))
        })
    }
}

fn pairs(rises: &Rises) -> impl Iterator<Item = (usize, u64)> {
    rises.iter().map(|(&counter, &rise)| (counter, rise))
}

impl Coverage {
    pub fn is_empty(&self) -> bool {
        self.base.files.is_empty()
    }

    pub fn shape(&self, path: &str) -> Option<&Arc<Shape>> {
        Some(&self.base.files.get(path)?.shape)
    }

    pub fn shapes(&self) -> impl Iterator<Item = (&str, &Arc<Shape>)> {
        self.base.files.iter().map(|(path, file)| (path.as_str(), &file.shape))
    }

    /// The same counts, all in a base that others can share.
    pub fn into_base(self) -> Self {
        self.files().map(|(path, file)| (path.clone(), file.into_owned())).collect()
    }

    /// The same for all that share a base, for as long as one of them lives.
    pub fn base_id(&self) -> usize {
        Arc::as_ptr(&self.base).addr()
    }

    pub fn is_shared(&self) -> bool {
        Arc::strong_count(&self.base) > 1
    }

    /// By file, the counters that are above zero in the base.
    pub fn reached_by_base(&self) -> impl Iterator<Item = (&str, Vec<usize>)> {
        self.base.files.iter().map(|(path, FileCoverage { counts, .. })| {
            (path.as_str(), (0..counts.len()).filter(|&counter| counts[counter] > 0).collect())
        })
    }

    /// By file, the other counters that are above zero.
    pub fn reached_beyond_base(&self) -> impl Iterator<Item = (&str, Vec<usize>)> {
        self.rises.iter().map(|(path, rises)| {
            let counts = &self.base.files[path].counts;
            (path.as_str(), rises.keys().copied().filter(|&counter| counts[counter] == 0).collect())
        })
    }

    fn file(&self, path: &str) -> Option<Cow<'_, FileCoverage>> {
        let mut file = Cow::Borrowed(self.base.files.get(path)?);
        if let Some(rises) = self.rises.get(path) {
            file.to_mut().raise(pairs(rises));
        }
        Some(file)
    }

    fn files(&self) -> impl Iterator<Item = (&String, Cow<'_, FileCoverage>)> {
        self.base.files.keys().filter_map(|path| Some((path, self.file(path)?)))
    }

    fn ran(&self, path: &str, counter: usize) -> bool {
        self.base.files[path].counts[counter] > 0
            || self.rises.get(path).is_some_and(|rises| rises.contains_key(&counter))
    }

    /// Adds to the base, which is then its own.
    pub fn add_file(&mut self, path: &str, file: &FileCoverage) {
        if self.summands.is_empty() && self.is_shared() {
            self.summands.push(self.base.clone());
        }
        let base = Arc::make_mut(&mut self.base);
        base.shares.take();
        let Some(known) = base.files.get_mut(path) else {
            base.files.insert(path.to_owned(), file.clone());
            return;
        };
        if known.shape != file.shape {
            // Its counters are about to get other numbers.
            known.raise(self.rises.remove(path).unwrap_or_default());
        }
        known.add(file);
    }

    /// Adds to some counters of a file, and leaves the base shared if that has the file.
    pub fn raise(
        &mut self,
        path: &str,
        shape: &Arc<Shape>,
        rises: impl IntoIterator<Item = (usize, u64)>,
    ) {
        if self.shape(path).is_none() {
            self.add_file(path, &FileCoverage::untouched(shape.clone()));
        }
        let known = &self.base.files[path];
        if known.shape != *shape {
            let mut file = FileCoverage::untouched(shape.clone());
            file.raise(rises);
            return self.add_file(path, &file);
        }
        for (counter, rise) in rises {
            if rise > 0 && counter < known.counts.len() {
                let sum =
                    self.rises.entry(path.to_owned()).or_default().entry(counter).or_default();
                *sum = sum.saturating_add(rise);
            }
        }
    }

    fn has_base_of(&self, other: &Self) -> bool {
        self.summands.iter().chain([&self.base]).any(|base| Arc::ptr_eq(base, &other.base))
    }

    /// A base counts once, as loading does when tests run together.
    pub fn add(&mut self, other: &Self) {
        if self.is_empty() {
            return self.clone_from(other);
        }
        if !other.is_empty() && !self.has_base_of(other) {
            if self.summands.is_empty() {
                self.summands.push(self.base.clone());
            }
            other.base.files.iter().for_each(|(path, file)| self.add_file(path, file));
            self.summands.push(other.base.clone());
        }
        for (path, rises) in &other.rises {
            self.raise(path, &other.base.files[path].shape, pairs(rises));
        }
    }

    fn shares(&self) -> [Share; 3] {
        let (files, mut shares) = (&self.base.files, self.base.shares());
        for (path, counters) in self.reached_beyond_base() {
            let kinds = counters.into_iter().map(|counter| files[path].shape.kind(counter));
            kinds.for_each(|kind| shares[kind as usize].covered += 1);
        }
        shares
    }

    pub fn statements(&self) -> Share {
        self.shares()[Kind::Statement as usize]
    }

    pub fn branches(&self) -> Share {
        self.shares()[Kind::Arm as usize]
    }

    /// The first line and the kind of each place that starts within these lines, and whether it ran.
    fn inside(&self, span: &Span) -> impl Iterator<Item = (u32, Kind, bool)> {
        self.shape(&span.path).into_iter().flat_map(move |shape| {
            let all = shape.sorted();
            let rest = &all[all.partition_point(|(at, _)| at[0] < span.first_line)..];
            rest.iter()
                .take_while(|(at, _)| at[0] <= span.last_line)
                .map(|&(at, counter)| (at[0], shape.kind(counter), self.ran(&span.path, counter)))
        })
    }

    /// Whether a function that starts within these lines was called.
    pub fn enters(&self, span: &Span) -> bool {
        self.inside(span).any(|(_, kind, ran)| kind == Kind::Function && ran)
    }

    /// Those of these lines on which a statement or an arm starts that never ran.
    pub fn missed(&self, span: &Span) -> BTreeSet<u32> {
        let missed = self.inside(span).filter(|&(_, kind, ran)| kind != Kind::Function && !ran);
        missed.map(|(line, ..)| line).collect()
    }

    /// Whether all the statements ran that start on a line, or else the one that it continues.
    pub fn ran_line(&self, path: &str, line: u32) -> Option<bool> {
        let span = Span { path: path.to_owned(), first_line: line, last_line: line };
        let own = self.inside(&span).filter(|(_, kind, _)| *kind == Kind::Statement);
        let own = own.map(|(.., ran)| ran).reduce(|all, ran| all && ran);
        own.or_else(|| self.ran_at(path, [line, 0, line, 0]))
    }

    /// Whether the innermost statement, arm or function around a place ran.
    pub fn runs(&self, path: &str, place: Range) -> bool {
        self.shape(path).is_some() && self.ran_at(path, place) != Some(false)
    }

    /// The same, or None where nothing is around it.
    pub fn ran_at(&self, path: &str, [line, column, ..]: Range) -> Option<bool> {
        let all = self.shape(path)?.sorted();
        let begun = &all[..all.partition_point(|(at, _)| (at[0], at[1]) <= (line, column))];
        let innermost = begun.iter().rposition(|(at, _)| (line, column) <= (at[2], at[3]))?;
        // The arms of an `if` have the place of the whole statement, whose condition ran for either.
        let mut same =
            begun[..=innermost].iter().rev().take_while(|(at, _)| *at == begun[innermost].0);
        Some(same.any(|&(_, counter)| self.ran(path, counter)))
    }

    /// How many arms and functions the files have.
    pub fn parts(&self) -> usize {
        let [_, functions, arms] = self.base.shares();
        functions.total + arms.total
    }

    /// The same files with every counter at zero.
    pub fn blank(&self) -> Self {
        let untouched = |(path, shape): (&str, &Arc<Shape>)| {
            (path.to_owned(), FileCoverage::untouched(shape.clone()))
        };
        self.shapes().map(untouched).collect()
    }

    pub fn renamed(&self, name: impl Fn(&str) -> String) -> Self {
        self.files().map(|(path, file)| (name(path), file.into_owned())).collect()
    }

    /// Of some of its files.
    pub fn only(&self, is_wanted: impl Fn(&str) -> bool) -> Self {
        let wanted = self.files().filter(|(path, _)| is_wanted(path));
        wanted.map(|(path, file)| (path.clone(), file.into_owned())).collect()
    }

    /// How many counters are above zero.
    pub fn reached(&self) -> usize {
        self.shares().iter().map(|share| share.covered).sum()
    }

    /// How many counters `other` would raise from zero.
    pub fn gain(&self, other: &Self) -> usize {
        let is_known = self.has_base_of(other);
        let gain = |path: &String| match other.rises.get(path) {
            Some(rises) if is_known && self.shape(path) == other.shape(path) => {
                rises.keys().filter(|&&counter| !self.ran(path, counter)).count()
            }
            _ => {
                let Some(file) = other.file(path) else { return 0 };
                let Some(known) = self.file(path) else { return Share::of(&file.counts).covered };
                let mut both = known.clone().into_owned();
                both.add(&file);
                Share::of(&both.counts).covered - Share::of(&known.counts).covered
            }
        };
        if is_known {
            other.rises.keys().map(gain).sum()
        } else {
            other.base.files.keys().map(gain).sum()
        }
    }
}

impl FromIterator<(String, FileCoverage)> for Coverage {
    fn from_iter<Files: IntoIterator<Item = (String, FileCoverage)>>(files: Files) -> Self {
        let base = Base { files: files.into_iter().collect(), shares: OnceLock::new() };
        Self { base: base.into(), ..Self::default() }
    }
}

impl PartialEq for Coverage {
    fn eq(&self, other: &Self) -> bool {
        self.files().eq(other.files())
    }
}

impl Serialize for Coverage {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.files())
    }
}

#[cfg(test)]
pub mod tests {
    use super::*;

    impl Coverage {
        /// A file with a statement on each of these lines, run this many times.
        pub fn of_lines(lines: &[(u32, u64)]) -> Self {
            let statements = lines.iter().map(|&(line, _)| [line, 0, line, 9]).collect();
            let shape = Arc::new(Shape::new(statements, Vec::new(), Vec::new()));
            let counts = lines.iter().map(|&(_, count)| count).collect();
            Self::from_iter([("index.js".to_owned(), FileCoverage { shape, counts })])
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

    fn raised(loading: &Coverage, rises: &[(usize, u64)]) -> Coverage {
        let mut test = loading.clone();
        test.raise("index.js", loading.shape("index.js").unwrap(), rises.iter().copied());
        test
    }

    #[test]
    fn tests_share_what_loading_reached_and_it_counts_once() {
        let loading = Coverage::of_lines(&[(1, 1), (2, 0), (3, 0), (4, 0)]);
        let [one, other] = [&[(0, 1), (1, 2)], &[(1, 1), (2, 1)]].map(|all| raised(&loading, all));
        assert_eq!([one.base_id(), other.base_id()], [loading.base_id(); 2]);
        assert_eq!(one, Coverage::of_lines(&[(1, 2), (2, 2), (3, 0), (4, 0)]));
        assert_eq!(Vec::from_iter(one.reached_beyond_base()), [("index.js", vec![1])]);
        assert_eq!(one.statements(), Share { covered: 2, total: 4 });

        let mut sum = Coverage::of_lines(&[(1, 0), (2, 0), (3, 0), (4, 0)]);
        assert_eq!(sum.gain(&one), 2);
        sum.add(&one);
        assert_eq!([sum.gain(&one), sum.gain(&other)], [0, 1]);
        sum.add(&other);
        assert_eq!(sum, Coverage::of_lines(&[(1, 2), (2, 3), (3, 1), (4, 0)]));
    }

    #[test]
    fn rises_keep_their_places_when_another_build_joins() {
        let loading = Coverage::of_lines(&[(1, 1), (2, 0), (3, 0)]);
        let mut sum = raised(&Coverage::of_lines(&[(3, 0), (4, 0)]), &[(1, 7)]);
        sum.add(&loading);
        let test = raised(&loading, &[(1, 5)]);
        assert_eq!(sum.gain(&test), 1);
        sum.add(&test);
        assert_eq!(sum, Coverage::of_lines(&[(3, 0), (4, 7), (1, 1), (2, 5)]));
    }

    #[test]
    fn places_are_found_by_line() {
        let statements = vec![[4, 2, 4, 9], [1, 0, 5, 1], [2, 2, 2, 9], [7, 0, 7, 9]];
        let shape = Arc::new(Shape::new(statements, vec![[1, 9, 1, 12]], Vec::new()));
        let mut coverage = Coverage::default();
        coverage.raise("index.js", &shape, [(1, 1), (2, 1), (4, 1)]);
        let span = |first_line, last_line| Span { path: "index.js".into(), first_line, last_line };
        assert_eq!([span(1, 5), span(2, 7)].map(|span| coverage.enters(&span)), [true, false]);
        assert_eq!(coverage.missed(&span(2, 7)), [4, 7].into());
        let runs = [2, 3, 4, 5, 6, 7].map(|line| coverage.runs("index.js", [line, 2, line, 3]));
        assert_eq!(runs, [true, true, false, true, true, false]);
    }
}
