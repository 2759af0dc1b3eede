//! The sampler, and the posterior of the population.

mod calibration;
mod calibration_of_defaults;
#[path = "../common/mod.rs"]
mod common;
mod defaults;
mod diagnostics;
mod door;
mod effects;
mod few_bins;
mod many_units;
mod populations;
mod sampler;
mod saved;
mod targets;

use bayeslet::deconvolve::{Method, Options, Prior};
use bayeslet::mcmc::Sampling;

fn options(method: Method, prior: Prior) -> Options {
    Options { method, prior: Some(prior), ..Options::default() }
}

/// One short chain, for studies that average over many fits.
fn brief(prior: Prior, draws: usize, seed: u64) -> Options {
    let sampling =
        Sampling { chains: 1, warmup: 100, draws, doublings: 0, seed, ..Sampling::default() };
    Options { sampling, ..options(Method::Nuts, prior) }
}
