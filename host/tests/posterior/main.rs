//! The sampler, and the posterior of the population.

mod diagnostics;
mod sampler;
