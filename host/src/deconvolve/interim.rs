//! Stands in for the per-unit results until `mixture` has them.
#![allow(dead_code)]
use crate::mixture::{Bins, Error, Likelihoods, UnitSummary};
pub(super) trait Interim {
    fn unit_summaries(&self, _: &[f64], _: f64) -> Result<Vec<UnitSummary>, Error> {
        Err(Error::Population)
    }
    fn bin_probabilities(&self, _: &[f64], _: std::ops::Range<usize>) -> Result<Vec<f64>, Error> {
        Err(Error::Population)
    }
    fn unit_draws(
        &self,
        _: &[f64],
        _: usize,
        _: &mut impl rand_core::Rng,
    ) -> Result<Vec<f64>, Error> {
        Err(Error::Population)
    }
    fn check_measurements(estimates: &[f64], ses: &[f64]) -> Result<(), Error> {
        Likelihoods::gaussian(estimates.to_vec(), ses.to_vec(), Bins::equal(0.0, 1.0, 1)?).map(drop)
    }
}
impl Interim for Likelihoods {}
