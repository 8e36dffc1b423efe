//! Follows a change through the names that it touches, to all the code that may behave otherwise.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::{Changes, is_code, name_in};
use crate::domain::{Function, Lines, Range};
use crate::language::{Definition, Mention, Outline};

pub struct Reach {
    /// The changed lines, and each that uses what they define, however indirectly.
    pub all: Lines,
    /// Those of them that no call lies between: the changed ones, and those that read a changed value.
    pub sites: Lines,
}

fn overlap(one: Range, other: Range) -> bool {
    (one[0], one[1]) <= (other[2], other[3]) && (other[0], other[1]) <= (one[2], one[3])
}

impl Reach {
    pub fn of(changes: &Changes, outline: &Outline, root: &Path) -> Self {
        let (mut defined, mut used) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        outline
            .definitions
            .iter()
            .for_each(|one| defined.entry(&*one.mention.file).or_default().push(one));
        outline.uses.iter().for_each(|one| used.entry(&*one.name).or_default().push(one));
        let mut starts = Vec::new();
        for file in &changes.files {
            let Some(path) = file.new.as_deref() else { continue };
            for (hunk, old, new) in file.edits() {
                let lines = hunk.new_lines();
                // An empty range ends before it starts, and so overlaps only what is around it.
                starts.push((path, [*lines.start(), 0, *lines.end(), u32::MAX]));
                // A line that is gone, such as `table.add(1)`, may have been a part of a definition.
                let gone = old.lines().filter(|line| is_code(line) && !new.contains(line.trim()));
                let subjects = HashSet::<_>::from_iter(gone.filter_map(|line| {
                    let (name, _) = line.trim_start().split_once(['.', '['])?;
                    Some(name)
                }));
                let own = defined.get(path).into_iter().flatten();
                let is_loose = |one: &&&Definition| {
                    let name = one.mention.name.rsplit(' ').next().unwrap_or_default();
                    !one.is_function && subjects.contains(name)
                };
                starts.extend(own.filter(is_loose).map(|one| (path, one.mention.range)));
            }
        }
        let follow = |through_calls: bool| {
            let (mut lines, mut seen, mut open) =
                (changes.lines(root), HashSet::new(), starts.clone());
            while let Some((file, range)) = open.pop() {
                let own = defined.get(file).into_iter().flatten();
                let around = Vec::from_iter(own.filter(|one| overlap(one.mention.range, range)));
                // What is around a function, such as an object of methods, changes only by its calls.
                let inner =
                    around.iter().filter(|one| one.is_function).map(|one| one.mention.range).max();
                let is_direct = |one: &Definition| {
                    !one.is_function && inner.is_none_or(|inner| one.mention.range > inner)
                };
                for one in around.iter().filter(|one| through_calls || is_direct(one)) {
                    let name = &*one.mention.name;
                    let uses = used.get(name).filter(|_| seen.insert(name));
                    for Mention { file, range, .. } in uses.into_iter().flatten() {
                        lines.add(&name_in(root, file), range[0]..=range[0]);
                        open.push((file, *range));
                    }
                }
            }
            lines
        };
        Self { all: follow(true), sites: follow(false) }
    }

    pub fn holds(&self, function: &Function) -> bool {
        function.location.as_ref().is_some_and(|span| self.all.touch(span))
    }
}
