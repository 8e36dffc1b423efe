//! Drives the real binary on copies of small packages.

mod answers;
mod budgets;
mod confinement;
mod errors;
mod formats;
mod harness;
mod packages;
mod plugins;
mod providers;
mod real;
mod refiners;
mod runners;
mod suite;
mod verdicts;
