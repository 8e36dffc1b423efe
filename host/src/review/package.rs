//! The review of one package. The tests and the comparison go on side by side.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use tokio::sync::{OnceCell, SetOnce};
use tokio_util::sync::CancellationToken;

use super::Review;
use crate::change::{Base, Changes, FileChange, Mirror};
use crate::config::Settings;
use crate::domain::{Event, Progress};
use crate::language::{Language, Unchecked};
use crate::run::{self, Form, Machine, Opened, Shelf, within};

pub struct Budget {
    pub began: Instant,
    pub limit: Duration,
    /// Whether the user has set the limit, and so is willing to wait for it.
    pub is_chosen: bool,
}

impl Budget {
    /// Ends when `share` of the limit is gone, but gives `least` of it however late it is.
    pub fn until(&self, share: f64, least: f64) -> CancellationToken {
        let left = self.limit.mul_f64(share).saturating_sub(self.began.elapsed());
        within(Some(left.max(self.limit.mul_f64(least))), &CancellationToken::new())
    }
}

/// The package as the base has it.
pub struct Earlier {
    pub opened: Rc<Opened>,
    pub mirror: Mirror,
    /// What it has to say is of no use to the user, unless they ask for details.
    pub progress: Progress,
}

/// All that the parts of a review share.
pub struct Desk<'a> {
    path: &'a Path,
    base: &'a Base,
    shelf: &'a Shelf,
    pub machine: &'a Machine,
    pub settings: &'a Settings,
    pub budget: Budget,
    pub changes: Changes,
    pub opened: Rc<Opened>,
    earlier: OnceCell<Result<Earlier, String>>,
    /// Set once the tests have run, and once all that they miss is known.
    pub surveyed: SetOnce<()>,
    pub judged: SetOnce<()>,
    pub review: RefCell<Review>,
}

/// Passes on only warnings, as details.
pub fn hushed(loud: Progress, about: &'static str) -> Progress {
    Arc::new(move |event| {
        if let Event::Warning(text) = event {
            loud(Event::Detail(format!("{about}: {text}")));
        }
    })
}

pub async fn review(
    path: &Path,
    base: &Base,
    settings: &Settings,
    budget: Budget,
    machine: &Machine,
    shelf: &Shelf,
) -> Result<Review> {
    let opened = shelf.open(path, Form::Source, settings, machine).await?;
    let language = opened.language();
    let changes = base.changes(&language.folders())?;
    let mut review = Review::of(language.name().to_owned(), language.root().to_owned(), base);
    (review.changed_files, review.dependencies) = (changes.files.len(), changes.dependencies());
    (review.context.language, review.context.runner) =
        (Some(language.dialect().language), language.runner());
    if changes.files.is_empty() {
        return Ok(review);
    }
    let (earlier, surveyed, judged) = Default::default();
    let desk = Desk {
        path,
        base,
        shelf,
        machine,
        settings,
        budget,
        changes,
        opened,
        earlier,
        surveyed,
        judged,
        review: review.into(),
    };
    let testing = async {
        desk.attempt("the tests", Box::pin(desk.test()).await);
        let _ = (desk.surveyed.set(()), desk.judged.set(()));
    };
    let probing = async { desk.attempt("the behaviour", Box::pin(desk.probe()).await) };
    tokio::join!(testing, probing);
    if let Err(error) = Box::pin(desk.find_witnesses()).await {
        desk.leave_out("the changed tests on the earlier code", format!("{error:#}"));
    }
    Ok(desk.review.take())
}

impl Desk<'_> {
    pub fn language(&self) -> &Language {
        self.opened.language()
    }

    pub fn jobs(&self) -> usize {
        run::jobs(self.settings.jobs)
    }

    pub fn note(&self, step: &str) {
        (self.machine.progress)(Event::Note(step.to_owned()));
    }

    pub fn detail(&self, what: &str) {
        (self.machine.progress)(Event::Detail(format!(
            "{what}, after {:.1?}",
            self.budget.began.elapsed()
        )));
    }

    /// A check that ends with an error has not been made, which does not stop the others.
    pub fn attempt<T>(&self, check: &str, result: Result<T>) -> Option<T> {
        let explain = |error: anyhow::Error| match self.earlier.get() {
            Some(Ok(earlier)) => earlier.mirror.explain(&format!("{error:#}")),
            _ => format!("{error:#}"),
        };
        result
            .map_err(|error| {
                self.review.borrow_mut().unchecked.push(Unchecked::failed(check, explain(error)))
            })
            .ok()
    }

    /// For a check that was made only in part.
    pub fn leave_out(&self, check: &str, why: impl Into<String>) {
        self.review.borrow_mut().unchecked.push(Unchecked::left_out(check, why.into()));
    }

    pub async fn earlier(&self) -> Result<&Earlier> {
        let open = async || self.open_earlier(false).await.map_err(|error| format!("{error:#}"));
        self.earlier
            .get_or_init(open)
            .await
            .as_ref()
            .map_err(|why| anyhow!("the code of {} cannot be used: {why}", self.base.reference))
    }

    /// `with_tests` leaves the tests as they are now.
    pub async fn open_earlier(&self, with_tests: bool) -> Result<Earlier> {
        let (language, mut machine) = (self.language(), self.machine.clone());
        let (root, cache) = (language.root(), &self.opened.workbench.cache);
        let is_undone = |file: &&FileChange| !with_tests || !language.is_of_tests(file.path());
        let undone = Vec::from_iter(self.changes.files.iter().filter(is_undone));
        let shelf = cache.path(if with_tests { "compiled/mixes" } else { "compiled/bases" });
        let folders = language.folders();
        let mirror =
            Mirror::of(&undone, root, &folders, &mut machine.grants, cache, &shelf).await?;
        machine.progress = hushed(machine.progress, "of the earlier code");
        let path = mirror.package(self.path)?;
        let opened = self.shelf.open(&path, Form::Source, self.settings, &machine).await;
        let opened = opened.map_err(|error| anyhow!(mirror.explain(&format!("{error:#}"))))?;
        Ok(Earlier { opened, mirror, progress: machine.progress })
    }
}
