//! The NPMLE and each unit's result, against independent computations and published figures.

mod awkward;
#[path = "../common/mod.rs"]
mod common;
mod families;
mod oracle;
mod published;
mod refusals;
mod units;
