//! Drives the real binary on copies of small packages.

mod answers;
mod authoring;
mod budgets;
mod confinement;
mod errors;
mod eval;
mod formats;
mod harness;
mod mutants;
mod packages;
mod permissions;
mod plugins;
mod probe;
mod providers;
mod real;
mod refiners;
mod registry;
mod release;
mod reports;
mod resume;
mod runners;
mod services;
mod shards;
mod sharing;
mod suite;
mod verdicts;
