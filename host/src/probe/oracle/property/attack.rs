//! Searches for input that breaks a property which is believed.

use std::collections::{BTreeMap, VecDeque};

use anyhow::Result;

use super::breed::{Child, breed, firsts};
use super::examiner::{Examiner, Pace};
use super::file::File;
use crate::probe::{Effort, Search};

/// How many programs one round makes, and the fewest of those for one function.
const ROUND: [usize; 2] = [600, 2];

/// How many runs of a function may bring nothing new, for each point of its promise and each goal
/// that it reaches, up to so many.
const PATIENCE: usize = 100;
const LARGE: usize = 80;

/// So many programs that reach new code go to the corpus at once, since that costs a fresh load.
const FINDS: usize = 100;

struct Attack<'a, P: Examiner> {
    search: &'a mut Search<P>,
    files: &'a mut BTreeMap<usize, File<P>>,
    /// By function, the programs that wait for their turn.
    waiting: BTreeMap<usize, VecDeque<Child<P>>>,
    finds: Vec<P::Program>,
}

impl<P: Examiner> Attack<'_, P> {
    async fn try_all(&mut self, children: Vec<Child<P>>, effort: &Effort) -> Result<()> {
        let Self { search, files, waiting, finds } = self;
        let children =
            children.into_iter().map(|one| (search.executor.function_of(&one.program), one));
        let children =
            Vec::from_iter(children.filter(|(function, _)| files.contains_key(function)));
        let cases =
            children.iter().map(|(function, one)| (&one.program, &files[function].laws[..]));
        let all = search.check(&Vec::from_iter(cases), Pace::Usual, effort).await?;
        for ((function, child), checked) in children.into_iter().zip(all) {
            let Some(file) = files.get_mut(&function) else { continue };
            let is_whole = file.note(&search.executor, &child.program, &checked, child.parent);
            let is_new = |hit: &u32| !search.corpus.best.contains_key(&(hit / 4));
            if file.quiet == 0 && checked.gave && checked.hits.iter().any(is_new) {
                finds.push(child.program.clone());
            }
            let queue = waiting.entry(function).or_default();
            let is_telling = child.parent.is_some_and(|at| file.bases[at].health() >= 0.5);
            if !is_whole && is_telling && queue.len() < ROUND[0] {
                queue.extend(child.split(&search.executor));
            }
        }
        Ok(())
    }

    /// Empty once no function is worth more runs.
    fn round(&mut self) -> Vec<Child<P>> {
        let is_open =
            |file: &File<P>| file.quiet < PATIENCE * file.promise() * file.size().clamp(1, LARGE);
        let open = self.files.iter().filter(|(_, file)| is_open(file));
        let open = Vec::from_iter(open.map(|(function, file)| (*function, file.weight())));
        let (whole, mut children) = (open.iter().map(|(_, own)| own).sum::<usize>(), Vec::new());
        for (function, own) in open {
            let Some(file) = self.files.get_mut(&function) else { continue };
            let (share, queue) =
                ((ROUND[0] * own / whole).max(ROUND[1]), self.waiting.entry(function).or_default());
            let queued = queue.len().min(share / 2);
            children.extend(queue.drain(..queued));
            for _ in queued..share {
                let child = breed(self.search, function, file);
                let child = child.filter(|one| self.search.is_new(&(&one.program, 0)));
                file.quiet += usize::from(child.as_ref().is_none_or(|one| one.parent.is_none()));
                children.extend(child);
            }
        }
        children
    }
}

/// Gives the programs that have reached code which the corpus does not.
pub async fn attack<P: Examiner>(
    search: &mut Search<P>,
    files: &mut BTreeMap<usize, File<P>>,
    effort: &Effort,
) -> Result<Vec<P::Program>> {
    let waiting = files.iter().map(|(of, file)| (*of, firsts(&search.executor, file).into()));
    let crashing = search.findings.values().map(|(_, one, _)| Child::new(one.clone(), None));
    let (waiting, mut children) = (waiting.collect(), Vec::from_iter(crashing));
    let mut attack = Attack { search, files, waiting, finds: Vec::new() };
    children.extend(attack.round());
    while !children.is_empty() && !attack.search.is_spent(effort) {
        attack.try_all(children, effort).await?;
        if attack.finds.len() >= FINDS {
            attack.search.evaluate(&std::mem::take(&mut attack.finds), false, effort).await?;
        }
        children = attack.round();
    }
    Ok(attack.finds)
}
