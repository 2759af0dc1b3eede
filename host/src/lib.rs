//! Precision from a few readings, and empirical Bayes deconvolution.

pub mod crosscheck;
pub mod deconvolve;
mod flag;
pub mod fleet;
pub mod input;
pub mod mcmc;
pub mod mixture;
mod option_values;
pub mod precision;
mod prior_table;
#[cfg(feature = "report")]
pub mod report;
mod summary;
mod versioned;

pub use flag::{Flag, FlagKind};
pub use summary::Summary;
