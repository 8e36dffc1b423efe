//! Changes all of a suite's files or none. What a run leaves half done, the next one finishes.
//!
//! The caller holds the store's lock.

use anyhow::Result;

use super::{Change, Suite};
use crate::language::Language;
use crate::store::{Record, Store};

/// The suite as it is.
pub fn read(language: &Language) -> Result<Suite> {
    match language.suite() {
        (None, files) => Suite::of(language.root(), files),
        (Some(folder), others) => Suite::read(language.root(), &folder, others),
    }
}

pub fn is_open(store: &Store) -> Result<bool> {
    Ok(store.record::<serde::de::IgnoredAny>(Record::Journal)?.is_some())
}

pub fn commit(store: &Store, suite: &Suite, changes: &[Change]) -> Result<()> {
    store.keep(Record::Journal, &changes)?;
    changes.iter().try_for_each(|change| suite.apply(change))?;
    store.forget(Record::Journal)
}

/// The suite, once no change to it is outstanding.
pub fn settle(store: &Store, language: &Language) -> Result<Suite> {
    if let Some(changes) = store.record::<Vec<Change>>(Record::Journal)? {
        let suite = read(language)?;
        suite.sweep();
        commit(store, &suite, &changes)?;
    }
    read(language)
}
