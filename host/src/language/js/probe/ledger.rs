//! The numbers of the goals in each file that has loaded. They outlast any one worker.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::language::js::compiler::Counts;
use crate::probe::Goals;

#[derive(Default)]
pub struct Ledger {
    pub goals: Goals,
    /// Each file with its first goal, in the order of those.
    files: Vec<(PathBuf, u32)>,
    /// By file, the line with which a worker gets its code.
    pub replies: HashMap<PathBuf, Rc<str>>,
}

impl Ledger {
    /// Of the code that a worker loads.
    pub fn bytes(&self) -> usize {
        self.replies.values().map(|reply| reply.len()).sum()
    }

    pub fn files(&self) -> &[(PathBuf, u32)] {
        &self.files
    }

    pub fn first_goal(&self, file: &Path) -> Option<u32> {
        self.files.iter().find(|(known, _)| known == file).map(|(_, first)| *first)
    }

    /// Gives a file's first goal. None if it cannot have so many.
    pub fn number(&mut self, file: PathBuf, plain: u32, arms: Vec<u32>) -> Option<u32> {
        let count: u64 = arms.iter().chain([&plain]).map(|&count| u64::from(count)).sum();
        self.replies.get(&file).filter(|code| code.len() as u64 > count)?;
        if self.first_goal(&file).is_none() {
            self.files.push((file.clone(), self.goals.count() as u32));
            (0..plain).map(|_| 1).chain(arms).for_each(|arms| self.goals.add(arms));
        }
        self.first_goal(&file)
    }

    pub fn counts(&self, goals: impl IntoIterator<Item = u32>) -> Counts {
        let mut counts: Counts =
            self.files.iter().map(|(file, _)| (file.clone(), Vec::new())).collect();
        for goal in goals {
            let file = self.files.partition_point(|(_, first)| *first <= goal) - 1;
            counts[file].1.extend([u64::from(goal - self.files[file].1), 1]);
        }
        counts
    }
}
