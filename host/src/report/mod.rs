//! Results for people: an [`Account`] in plain words, and a [`Page`] that adds the figures.

mod account;
mod chart;
mod crosscheck;
mod deconvolve;
mod digits;
mod fleet;
mod noise;
mod page;
mod precision;
mod study;

pub use account::Account;
pub use crosscheck::Crosscheck;
pub use deconvolve::Deconvolution;
pub use fleet::{Devices, Recomputed};
pub use noise::{Monitor, SelfTest, Stability};
pub use page::{Figure, Page};
pub use precision::Precision;
pub use study::{Studies, Study};
