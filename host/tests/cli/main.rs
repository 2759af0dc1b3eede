//! The option parsers and the binary, as users meet them.

mod browser;
#[path = "../common/mod.rs"]
mod common;
mod crosscheck;
mod deconvolve;
mod files;
mod fleet;
mod folder;
mod inputs;
mod noise;
mod precision;
mod usage;
