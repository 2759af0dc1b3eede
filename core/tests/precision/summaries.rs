//! The running summaries keep their digits.

use approx::assert_relative_eq;
use bayeslet_core::precision::{Error, Readings};
use rand_core::Rng;

use crate::*;

#[test]
fn a_hundred_million_readings_keep_five_digits() {
    let (rng, mut summary) = (&mut rng(1), Readings::new());
    let (count, offset) = (100_000_000, 2_000_000_000);
    // Integer sums are exact.
    let (mut sum, mut squares) = (0u128, 0u128);
    for _ in 0..count {
        let noise = rng.next_u32() % 1000;
        summary.push(offset + noise as i32).unwrap();
        (sum, squares) = (sum + u128::from(noise), squares + u128::from(noise * noise));
    }
    let sd = ((count * squares - sum * sum) as f64 / (count * (count - 1)) as f64).sqrt();
    assert_eq!(u128::from(summary.count()), count);
    assert_relative_eq!(f64::from(summary.sd().unwrap()), sd, max_relative = 1e-6);
    let mean = summary.mean().unwrap().to_f64() - f64::from(offset);
    assert_relative_eq!(mean, sum as f64 / count as f64, epsilon = 0.01 * sd / 1e4);
}

#[test]
fn counts_are_exact_over_their_whole_range() {
    for counts in
        [[i32::MAX, i32::MAX - 1, i32::MAX - 2], [i32::MIN, i32::MIN + 2, i32::MIN + 1], [-1, 0, 1]]
    {
        let mut summary = Readings::new();
        counts.into_iter().for_each(|count| summary.push(count).unwrap());
        assert_relative_eq!(summary.sd().unwrap(), 1.0, max_relative = 1e-6);
        assert_relative_eq!(
            summary.mean().unwrap().to_f64(),
            counts.map(f64::from).iter().sum::<f64>() / 3.0,
            epsilon = 1e-5
        );
    }
}

#[test]
fn the_count_never_wraps() {
    let mut summary = Readings::from_summary(u32::MAX - 1, 1.0, 1.0).unwrap();
    summary.push(1.0).unwrap();
    let full = summary;
    assert_eq!(summary.push(1.0), Err(Error::CountFull));
    assert_eq!(summary.merge(&readings(&[1.0])), Err(Error::CountFull));
    assert_eq!(summary, full);
}
