//! Stands in for the per-unit results until `mixture` has them.
#![allow(dead_code)]
use crate::mixture::{Bins, Error, Likelihoods, UnitSummary};
pub(super) trait Interim {
    fn unit_summaries(&self, _: &[f64], _: f64) -> Result<Vec<UnitSummary>, Error>;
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
impl Interim for Likelihoods {
    fn unit_summaries(&self, pops: &[f64], level: f64) -> Result<Vec<UnitSummary>, Error> {
        use bayeslet_core::math::normal::*;
        let d = self.measurements().unwrap();
        let (n, k) = (self.units(), self.columns());
        let s = pops.len() / k;
        let mut rows = vec![0.0; n * k];
        self.fill_rows(0, &mut rows, &mut vec![0.0; n]);
        let l = faer::MatRef::from_row_major_slice(&rows, n, k);
        let x = faer::MatRef::from_column_major_slice(pops, k, s);
        let t = l * x;
        let r = faer::Mat::from_fn(n, s, |i, j| 1.0 / t[(i, j)] / s as f64) * x.transpose();
        let e = d.bins.edges();
        Ok((0..n)
            .map(|i| {
                let (m, se) = (d.estimates[i], d.standard_errors[i]);
                let (mut mean, mut c, mut q) = (0.0, 0.0, [0.0; 2]);
                for b in 0..k {
                    let p = l[(i, b)] * r[(i, b)];
                    if p < 1e-9 {
                        continue;
                    }
                    let (a, z) = ((e[b] - m) / se, (e[b + 1] - m) / se);
                    let sg = if a + z > 0.0 { -1.0 } else { 1.0 };
                    let ((ca, pa), (cz, pz)) = (cdf_and_pdf(sg * a), cdf_and_pdf(sg * z));
                    mean += p * (m + se * (pa - pz) / (cz - ca).abs());
                    for (j, w) in [(1.0 - level) / 2.0, (1.0 + level) / 2.0].into_iter().enumerate()
                    {
                        if c < w && c + p >= w {
                            q[j] = m + se * sg * quantile(ca + (cz - ca) * (w - c) / p);
                        }
                    }
                    c += p;
                }
                UnitSummary { mean, sd: 0.0, lower: q[0], upper: q[1], lfsr: 0.0 }
            })
            .collect())
    }
}
