//! Has the probe compare the two sides, and then find calls for what the tests miss.

use std::collections::{HashMap, HashSet};
use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use tokio_util::sync::CancellationToken;

use super::package::{Desk, Earlier};
use super::results::Extent;
use crate::change::{FileChange, Reach, clues, keys, name_in};
use crate::domain::{Clue, Function, Lines};
use crate::language::Language;
use crate::probe::{Difference, Effort, Gaps, Lanes, Part, Reviser, Revision, Role, Search};
use crate::run::{find_calls, uncovered, within};

/// How many programs may show nothing new while no difference is known: as a rule, and where the user has set a time limit.
const PATIENCE: [usize; 2] = [32_000, 160_000];

/// Where programs are slow, so long a time with nothing new ends the search sooner.
const LULL: Duration = Duration::from_secs(8);

/// The patience in the search for calls that kill mutants.
const FOR_KILLS: usize = 6_000;

/// A difference is told only once it is sure, so that gets this long in any case.
const FOR_MAKING_SURE: Duration = Duration::from_secs(20);

const CODE: [&str; 9] = ["js", "cjs", "mjs", "jsx", "ts", "cts", "mts", "tsx", "go"];

fn is_code(file: &FileChange) -> bool {
    file.path()
        .extension()
        .is_some_and(|ending| CODE.iter().any(|one| ending.eq_ignore_ascii_case(one)))
}

/// Whether it is for people, or for tools other than those that run the code.
fn is_aside(file: &Path, root: &Path) -> bool {
    let name = name_in(root, file).to_lowercase();
    let last = name.rsplit('/').next().unwrap_or_default();
    name.starts_with(".github/")
        || [".md", ".mdx", ".lock", "-lock.json", "-lock.yaml", ".sum"]
            .iter()
            .any(|end| last.ends_with(end))
        || ["license", "changelog", "history", ".git", ".eslint", ".prettier", ".editorconfig"]
            .iter()
            .any(|start| {
                last.starts_with(start)
                    && !CODE.iter().any(|end| last.ends_with(end) && !last.starts_with('.'))
            })
}

/// By the path that a function has now, the one that it had, where only its module is another.
fn moved(old: &[Function], new: &[Function]) -> HashMap<String, String> {
    fn only<'a>(ours: &'a [Function], theirs: &[Function]) -> Vec<&'a Function> {
        let paths = HashSet::<_>::from_iter(theirs.iter().map(|one| &one.path));
        ours.iter().filter(|one| !paths.contains(&one.path)).collect()
    }
    let (gone, added) = (only(old, new), only(new, old));
    let pairs = added.iter().filter_map(|now| {
        let [was] = Vec::from_iter(gone.iter().filter(|one| one.title == now.title))[..] else {
            return None;
        };
        Some((now.path.clone(), was.path.clone()))
    });
    pairs.collect()
}

fn given(roles: &[(Function, Role)]) -> impl Iterator<Item = (&Function, Role)> {
    roles.iter().map(|(function, role)| (function, *role))
}

fn effort(patience: usize, stop: CancellationToken) -> Effort {
    Effort { max_executions: None, patience, stop }
}

impl Desk<'_> {
    fn changed_sources(&self) -> impl Iterator<Item = &FileChange> {
        let language = self.language();
        self.changes.files.iter().filter(|file| {
            !language.is_of_tests(file.path()) && !is_aside(file.path(), language.root())
        })
    }

    fn clues(&self) -> Vec<Clue> {
        clues(self.changes.files.iter().filter(|file| is_code(file)))
    }

    /// Each hunk, then each other line that reads a value which has changed.
    fn parts(&self, reach: &Reach) -> Vec<Part> {
        let (root, changed) = (self.language().root(), self.changes.lines(self.language().root()));
        let hunks = self.changed_sources().flat_map(|file| {
            let [old, new] =
                [&file.old, &file.new].map(|path| path.as_ref().map(|path| name_in(root, path)));
            file.hunks.iter().map(move |hunk| Part {
                sides: [
                    old.clone().map(|path| (path, hunk.old_lines())),
                    new.clone().map(|path| (path, hunk.new_lines())),
                ],
                is_hunk: true,
            })
        });
        let mut seen = HashSet::new();
        let uses = reach.sites.iter().filter(|(path, lines)| {
            lines.start() == lines.end()
                && !changed.holds(path, *lines.start())
                && seen.insert((*path, *lines.start()))
        });
        hunks
            .chain(uses.map(|(path, lines)| Part {
                sides: [None, Some((path.clone(), lines.clone()))],
                is_hunk: false,
            }))
            .collect()
    }

    /// The earlier code with its functions. None where all of the package is new.
    async fn earlier_functions(&self) -> Result<Option<(&Earlier, &[Function])>> {
        let found = async {
            let earlier = self.earlier().await?;
            anyhow::Ok((earlier, earlier.opened.functions(&earlier.progress).await?))
        };
        let is_added = |function: &Function| {
            let file =
                function.location.as_ref().map(|span| self.language().root().join(&span.path));
            self.changes.files.iter().any(|one| one.old.is_none() && one.new == file)
        };
        match found.await {
            Err(_) if self.opened.functions(&self.machine.progress).await?.iter().all(is_added) => {
                Ok(None)
            }
            found => {
                found.map(Some).map_err(|error| error.context("the earlier code does not load"))
            }
        }
    }

    pub async fn probe(&self) -> Result<()> {
        let (language, progress) = (self.language(), &self.machine.progress);
        let compares = self.changed_sources().next().is_some();
        if !compares {
            self.judged.wait().await;
            if self.review.borrow().weakened.iter().all(|one| one.mutants.is_empty()) {
                return Ok(());
            }
        }
        let reach = Reach::of(&self.changes, &language.outline()?, language.root());
        let ours = async {
            let roles = self.opened.roles(&[], &self.settings.exclude, progress).await?;
            self.opened.read_types(&roles, progress).await;
            anyhow::Ok(roles)
        };
        let theirs = async { if compares { self.earlier_functions().await } else { Ok(None) } };
        let (roles, earlier) = tokio::join!(ours, theirs);
        let (mut roles, earlier) = (roles?, self.attempt("the behaviour", earlier).flatten());
        self.detail("both sides are loaded");
        let affected = Vec::from_iter(
            given(&roles).map(|(one, _)| one).filter(|one| reach.holds(one)).cloned(),
        );
        let lanes = Lanes::new(self.jobs().div_ceil(2), false);
        self.review.borrow_mut().context.functions.clone_from(&affected);

        match (
            language,
            earlier.map(|(earlier, functions)| (earlier, earlier.opened.language(), functions)),
        ) {
            (Language::JavaScript(js), Some((_, Language::JavaScript(old), functions))) => {
                let moved = moved(functions, self.opened.functions(progress).await?);
                self.tell(js.gone_from(old, functions, &moved));
                self.tell(js.revalued_since(old, &self.clues()));
                let probe = js.probe(given(&roles), lanes);
                let earlier = probe.earlier(old, &moved);
                self.search(probe, Some(earlier), &reach).await
            }
            (Language::JavaScript(js), _) => {
                self.search(js.probe(given(&roles), lanes), None, &reach).await
            }
            (Language::Go(go), earlier) => {
                // Each package costs a build on either side.
                let folder = |one: &Function| {
                    Some(language.root().join(&one.location.as_ref()?.path).parent()?.to_owned())
                };
                let is_touched = |one: &&Function| {
                    self.changes
                        .files
                        .iter()
                        .any(|file| file.path().parent() == folder(one).as_deref())
                };
                let touched = given(&roles).map(|(one, _)| one).filter(is_touched).chain(&affected);
                let modules = HashSet::<_>::from_iter(touched.map(|one| one.module.clone()));
                roles.retain(|(one, _)| modules.contains(&one.module));
                let probe = go.probe(given(&roles), lanes, progress);
                let Some((earlier, Language::Go(old), _)) = earlier else {
                    return self.search(probe, None, &reach).await;
                };
                self.tell(go.gone_from(old));
                let mut theirs =
                    earlier.opened.roles(&[], &self.settings.exclude, &earlier.progress).await?;
                theirs.retain(|(one, _)| modules.contains(&one.module));
                let earlier = probe.earlier(old.probe(given(&theirs), lanes, &earlier.progress));
                self.search(probe, Some(earlier), &reach).await
            }
        }
    }

    /// Moves its place to the first of its hunk's lines that is `code`.
    fn skip_comments(&self, difference: &mut Difference, code: &Lines) {
        let Difference { path: Some(path), line: Some(line), .. } = difference else { return };
        let changed = self.changes.lines(self.language().root());
        let mut hunk = (*line..).take_while(|one| changed.holds(path, *one));
        *line = hunk.find(|one| code.holds(path, *one)).unwrap_or(*line);
    }

    fn tell(&self, found: Vec<Difference>) {
        let (minor, others): (Vec<_>, Vec<_>) =
            found.into_iter().partition(|one| one.caveat.is_some());
        let review = &mut *self.review.borrow_mut();
        review.differences.splice(..0, others);
        review.minor_differences.splice(..0, minor);
    }

    async fn search<P: Reviser>(
        &self,
        probe: P,
        earlier: Option<P::Earlier>,
        reach: &Reach,
    ) -> Result<()> {
        if probe.functions() == 0 {
            return Ok(());
        }
        let mut search = Search::new(probe, self.settings.seed.unwrap_or(0));
        let starts = match earlier {
            Some(earlier) => Some(self.compare(&mut search, earlier, reach).await?),
            None => None,
        };
        self.judged.wait().await;
        let review = &self.review;
        let (mut mutation, mut weakened, mut missed) = {
            let review = &mut *review.borrow_mut();
            (
                review.mutation.take(),
                std::mem::take(&mut review.weakened),
                std::mem::take(&mut review.uncovered),
            )
        };
        let survivors = mutation.iter_mut().flat_map(|one| &mut one.survivors);
        let survivors =
            Vec::from_iter(survivors.chain(weakened.iter_mut().flat_map(|one| &mut one.mutants)));
        let found = async {
            if survivors.is_empty() && missed.is_empty() {
                return Ok(());
            }
            self.note("Looking for calls that would catch what the tests miss");
            let holds_one = |function: &usize| {
                let span = search.executor.function(*function).location.as_ref();
                survivors.iter().any(|one| {
                    span.is_some_and(|span| span.holds(&one.mutant.path, one.mutant.range[0]))
                })
            };
            let unexplored = Vec::from_iter(search.aside.iter().copied().filter(holds_one));
            unexplored.iter().for_each(|one| _ = search.aside.remove(one));
            if starts.is_none() || !unexplored.is_empty() {
                search.executor.open().await?;
                let seeds = search.executor.examples().await?;
                search.explore(seeds, &effort(FOR_KILLS / 2, self.budget.until(0.7, 0.1))).await?;
            }
            let patience = FOR_KILLS * if self.budget.is_chosen { 4 } else { 1 };
            let efforts = [
                &effort(patience, self.budget.until(0.9, 0.15)),
                &effort(0, self.budget.until(0.97, 0.2)),
            ];
            find_calls(
                &mut search,
                self.language(),
                (survivors, &mut missed),
                starts.unwrap_or_default(),
                self.jobs(),
                efforts,
            )
            .await
        };
        let found = self.attempt("the calls for what the tests miss", found.await);
        self.detail("the calls are found");
        let review = &mut *review.borrow_mut();
        review.has_sought_calls = found.is_some();
        (review.mutation, review.weakened, review.uncovered) = (mutation, weakened, missed);
        Ok(())
    }

    /// Gives programs that reach the change.
    async fn compare<P: Reviser>(
        &self,
        search: &mut Search<P>,
        mut earlier: P::Earlier,
        reach: &Reach,
    ) -> Result<Vec<P::Program>> {
        let language = self.language();
        self.note("Comparing the old code with the new");
        tokio::try_join!(search.executor.open(), P::open_earlier(&mut earlier))?;
        let code = Vec::from_iter(self.changes.files.iter().filter(|file| is_code(file)));
        let keys = self.changed_sources().flat_map(|file| {
            let name = name_in(language.root(), file.path());
            keys(&file.after, |line| reach.all.holds(&name, line))
        });
        let clues = keys.chain(self.clues()).collect();
        let lull = if self.budget.is_chosen { self.budget.limit } else { LULL };
        let mut revision = Revision::new(earlier, self.parts(reach), clues, lull);
        let patience = PATIENCE[usize::from(self.budget.is_chosen)];
        let searching = effort(patience, self.budget.until(0.6, 0.35));

        // The tests that come or go with the change are the likeliest to show it.
        let about = self.review.borrow().context.functions.first().map(|one| one.path.clone());
        let about = about.unwrap_or_else(|| search.executor.function(0).path.clone());
        let mut examples = search.executor.examples().await?;
        let tests = code.iter().filter(|file| language.is_of_tests(file.path()));
        examples.extend(search.executor.read(
            tests.flat_map(|file| [&file.after, &file.before]).map(|text| (&*about, &**text)),
            Gaps::Fill,
        ));
        revision.begin(search, examples, |one| reach.holds(one), &searching).await?;
        self.detail("the examples are compared");
        revision.pursue(search, &searching).await?;
        self.surveyed.wait().await;
        let (news, searching) =
            (search.executor.news().await?, effort(patience, self.budget.until(0.65, 0.1)));
        revision.take_examples(search, news, &searching).await?;
        revision.pursue(search, &searching).await?;
        self.detail(&format!(
            "{} programs have run, {} of them on both sides",
            search.executions, revision.calls[0]
        ));

        revision.shrink(search, &effort(0, self.budget.until(0.75, 0.1))).await?;
        let making_sure = effort(
            0,
            within(Some(FOR_MAKING_SURE.max(self.budget.limit / 4)), &CancellationToken::new()),
        );
        let (mut found, is_cut_short) = revision.conclude(search, &making_sure).await?;
        if is_cut_short {
            self.leave_out(
                "the behaviour",
                "no time was left to make sure of some differences, which are not told",
            );
        }
        let lines = self.changes.code_lines(language.root());
        found.iter_mut().for_each(|one| self.skip_comments(one, &lines));
        self.tell(found);
        self.detail("the differences are sure");

        // A changed file that no program loads counts too.
        let mut reached = search.executor.coverage(revision.reached.iter().copied());
        reached.add(&language.scope(&reached, &self.machine.progress).await?.files);
        let lines =
            uncovered(&reached, lines.iter().map(|(path, lines)| (&**path, *lines.start()))).0;
        let [calls, reaching] = revision.calls;
        self.review.borrow_mut().compared = Some(Extent { calls, reaching, lines });
        Ok(revision.leads())
    }
}
