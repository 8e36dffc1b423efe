//! Makes the programs that were found for their kills few and plain.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::Result;

use super::hunt::encoded;
use super::{Aim, Choice, Hunt, MutantExecutor};
use crate::probe::search::hash;
use crate::probe::{Effort, Grade, Hunter, Rule, Search};

/// How many entries are simplified in one round.
pub(super) const AT_ONCE: usize = 12;

impl<A: MutantExecutor> Hunt<A> {
    pub fn choose<P: Hunter>(&self, search: &Search<P>) -> Vec<Choice> {
        self.choose_among(search, true)
    }

    fn choose_among<P: Hunter>(&self, search: &Search<P>, is_final: bool) -> Vec<Choice> {
        let (corpus, goals) = (&search.corpus, search.executor.goals());
        let mut chosen = self.kills.choose(corpus, corpus.choose(goals), is_final);
        self.kills.weed(&mut chosen, corpus, &goals.free);
        // Many inputs give `false` or nothing, so where no mutant changes that, a test runs its code
        // and checks none of it. The first test of a function stays.
        let mut tested = BTreeSet::new();
        chosen.retain(|Choice { entry, mutants, .. }| {
            let trace = &corpus.entries[*entry].trace;
            let is_idle = is_final && mutants.is_empty() && self.compared.contains(entry);
            let is_doubtful = trace.grade() > Grade::Sound
                || [Rule::DullResult, Rule::OutOfForm].into_iter().any(|one| trace.rules.has(one));
            tested.insert((trace.function, trace.effect)) || !(is_idle && is_doubtful)
        });
        chosen
    }

    /// A program that was hard to find often kills what earlier ones, or poor ones, were kept for.
    pub async fn thin<P: Hunter>(&mut self, search: &mut Search<P>, effort: &Effort) -> Result<()> {
        let (mut extra, covering): (Vec<_>, Vec<_>) =
            self.choose_among(search, false).into_iter().partition(|one| one.is_extra);
        extra.sort_by_key(|one| Reverse(one.entry));
        let (poor, covering): (Vec<_>, Vec<_>) = covering
            .into_iter()
            .partition(|one| search.corpus.entries[one.entry].trace.grade() > Grade::Sound);
        let open = extra.iter().chain(&poor).flat_map(|one| one.mutants.clone()).collect();
        let entries: Vec<_> = covering.iter().chain(&extra).map(|one| one.entry).collect();
        self.sweep(search, &entries, open, effort).await
    }

    /// Puts in place of each extra program the plainest that kills the same, the worst first.
    pub async fn simplify<P: Hunter>(
        &mut self,
        search: &mut Search<P>,
        effort: &Effort,
    ) -> Result<()> {
        // A program can come back as a new entry, since its cost may rise once it is studied.
        let mut tried = BTreeSet::new();
        while !search.is_spent(effort) {
            let mut extra = self.choose_among(search, false);
            let form = |one: &Choice| hash(&search.corpus.entries[one.entry].program);
            extra.retain(|one| one.is_extra && !tried.contains(&form(one)));
            extra.sort_by_key(|one| Reverse(search.corpus.entries[one.entry].trace.cost()));
            extra.truncate(AT_ONCE * search.scale());
            if extra.is_empty() {
                break;
            }
            tried.extend(extra.iter().map(form));
            self.simplify_once(search, &extra, effort).await?;
        }
        Ok(())
    }

    pub(super) async fn simplify_once<P: Hunter>(
        &mut self,
        search: &mut Search<P>,
        extra: &[Choice],
        effort: &Effort,
    ) -> Result<()> {
        let (mut aims, mut forms, mut owners) = (Vec::new(), Vec::new(), Vec::new());
        for Choice { entry, mutants, .. } in extra {
            let (loading, running) = mutants.iter().partition(|&&one| self.is_at_load(one));
            let entry = &search.corpus.entries[*entry];
            forms.extend(search.executor.shrink(&entry.program, &entry.notes, true));
            owners.resize(forms.len(), (aims.len(), entry.trace.cost()));
            aims.push(Aim { running, loading, whole: true });
        }
        let traces = search.evaluate(&forms, false, effort).await?;
        let mut plainer: Vec<_> = forms.into_iter().zip(owners).zip(traces).collect();
        plainer
            .retain(|((_, (_, cost)), trace)| search.corpus.is_fair(trace) && trace.cost() < *cost);
        plainer.sort_by_key(|((_, (aim, _)), trace)| (*aim, trace.cost()));
        let attempts: Vec<_> =
            plainer.into_iter().map(|((form, (aim, _)), _)| (form, None, aim)).collect();
        let encoded = encoded(search, &attempts);
        let comparisons =
            effort.stop.run_until_cancelled(self.mutants.compare(aims, &encoded)).await;

        let mut won: Vec<_> =
            attempts.into_iter().zip(comparisons.transpose()?.unwrap_or_default()).collect();
        won.retain(|((.., aim), comparison)| comparison.kills.len() == extra[*aim].mutants.len());
        let entered =
            search.enter(won.iter().map(|((form, ..), _)| form.clone()).collect(), effort).await?;
        for (((.., aim), comparison), entry) in won.into_iter().zip(entered) {
            if let Some(entry) = entry {
                self.kills.note(entry, comparison.kills);
                self.kills.replaced.insert(extra[aim].entry);
            }
        }
        Ok(())
    }
}
