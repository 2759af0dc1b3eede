//! Deconvolves 1,500 simulated effects: 60% are zero, and the rest are Normal(2.5, 0.7).
//!
//! Run it with `cargo run --release -p bayeslet --example effects [FILE]`. The file has the
//! columns `estimate`, `se` and `truth`, and is `tests/reference/effects.csv` by default.

use std::error::Error;

use bayeslet::deconvolve::{Fit, Method, Options, Prior};
use bayeslet::input::Table;
use bayeslet::mixture::{Bins, Likelihoods};

const EFFECTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/reference/effects.csv");

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args().nth(1).unwrap_or(EFFECTS.into());
    let data = Table::open(&path)?.estimates("estimate", "se")?;
    let truths = Table::open(&path)?.estimates("truth", "se")?.estimates;
    let on =
        |bins| Likelihoods::gaussian(data.estimates.clone(), data.standard_errors.clone(), bins);
    let likelihoods = on(Bins::equal(-2.05, 4.95, 70)?)?;

    let npmle = Options { method: Method::Npmle, ..Options::default() }.fit(likelihoods.clone())?;
    println!("The NPMLE's atoms, at a KKT gap of {:.0e}:", npmle.npmle()?.kkt_gap);
    for (center, weight) in npmle.centers().iter().zip(npmle.weights()) {
        if *weight > 1e-3 {
            println!("  {center:5.2}  {weight:.3}");
        }
    }

    let flat =
        Options { prior: Some(Prior::Dirichlet(1.0)), ..Options::default() }.fit(likelihoods)?;
    println!("\nThe flat Dirichlet's posterior is by {}, as {}.", flat.method(), flat.reason());
    let posterior = flat.posterior().ok_or("no posterior")?;
    for (range, bins) in [("-0.55 to 0.45", 15..25), ("-1.25 to 1.25", 8..33)] {
        let mass = posterior.draws.map(|weights| weights[bins.clone()].iter().sum());
        println!("  mass from {range}: {:.3} ± {:.3}", mass.mean(), mass.sd());
    }
    if let Some(ratio) = posterior.prior_information_ratio {
        println!("  prior information ratio: {ratio:.2}");
    }

    let options = Options::default();
    let default =
        options.fit(on(options.default_bins(&data.estimates, &data.standard_errors)?)?)?;

    println!("\nEach unit        squared error   90% intervals cover   their width");
    println!(
        "raw estimate     {:.3}",
        mean(data.estimates.iter().zip(&truths).map(|(a, b)| (a - b).powi(2)))
    );
    for (name, fit) in [("NPMLE", &npmle), ("flat Dirichlet", &flat), ("the defaults", &default)] {
        print_accuracy(name, fit, &truths)?;
    }
    Ok(())
}

fn print_accuracy(name: &str, fit: &Fit, truths: &[f64]) -> Result<(), Box<dyn Error>> {
    let units = fit.units(0.9)?;
    let pairs = || units.iter().zip(truths);
    let error = mean(pairs().map(|(unit, truth)| (unit.mean - truth).powi(2)));
    let covered =
        mean(pairs().map(|(unit, truth)| f64::from((unit.lower..=unit.upper).contains(truth))));
    let width = mean(units.iter().map(|unit| unit.upper - unit.lower));
    println!("{name:17}{error:<16.3}{covered:<22.3}{width:.2}");
    Ok(())
}

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len() as f64;
    values.sum::<f64>() / count
}
