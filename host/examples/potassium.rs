//! Six readings of blood potassium from one puncture: how precise is the analyser, and what would a
//! thousand more readings look like?
//!
//! The data and the priors are those of Allen Downey's "Estimation with Small Samples", in *Data Q&A*.

use bayeslet::input::Reading;
use bayeslet::precision::{self, Axis, Engine, Options, Prior, Sample};
use bayeslet_core::precision as core;
use rand_core::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;

const MMOL_PER_LITRE: [f32; 6] = [4.0, 3.9, 4.0, 4.0, 4.7, 4.2];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let readings = MMOL_PER_LITRE.map(|value| Reading::Value(value.into()));
    let (mu_prior, sigma_prior) =
        (Prior::Normal { mean: 4.45, sd: 0.6 }, Prior::Gamma { shape: 2.0, scale: 0.5 });
    let options = Options { mu_prior, sigma_prior, ..Options::default() };
    let grid = Engine::Grid {
        mu: Axis { low: 2.0, high: 7.0, points: 51 },
        sigma: Axis { low: 0.01, high: 5.0, points: 101 },
    };

    for (name, engine) in
        [("51 x 101 grid", grid), ("self-placing grid", Engine::Core), ("NUTS", Engine::Nuts)]
    {
        let sigma = precision::analyse(
            &Sample::repeats(&readings),
            &Options { engine, ..options.clone() },
        )?
        .sigma;
        let mean = sigma.mean.ok_or("sigma has no mean")?;
        println!(
            "{name:>17}: sigma has mean {mean:.6}, and 95% lies in {:.3} to {:.3}",
            sigma.lower, sigma.upper
        );
    }

    // The device's own code can simulate the analysers that might have given these readings.
    let mut summary = core::Readings::new();
    MMOL_PER_LITRE.into_iter().try_for_each(|value| summary.push(value))?;
    let model = core::Model::new()
        .with_mu(core::Prior::normal(4.45, 0.6))
        .with_sigma(core::Prior::gamma(2.0, 0.5));
    let (posterior, rng) = (model.posterior(&summary)?, &mut Xoshiro256PlusPlus::seed_from_u64(1));
    println!("\nThe middle 95% of 1,000 more readings, from five such analysers:");
    for _ in 0..5 {
        let analyser = posterior.draw(rng)?;
        let mut future: Vec<f32> = (0..1000).map(|_| analyser.reading(rng).to_f32()).collect();
        future.sort_by(f32::total_cmp);
        println!("  {:.2} to {:.2} mmol/L", future[25], future[974]);
    }
    Ok(())
}
