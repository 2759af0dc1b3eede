//! The mcmc module.
