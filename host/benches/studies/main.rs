//! Studies end to end on one thread, beside lme4's fit and bootstrap intervals.
//!
//! `cargo bench -p bayeslet --bench studies [-- SAMPLES]` gives lme4 that many bootstrap samples, by
//! default its own 500. `RSCRIPT` names an `Rscript` that has lme4. The run fails if the two
//! repeatabilities disagree.

use std::error::Error;
use std::fmt::Write;
use std::ops::RangeInclusive;
use std::process::Command;
use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// A factor's name, how many levels it has within each of the one before, and its SD.
type Factor = (&'static str, RangeInclusive<u32>, f64);

fn simulate(factors: &[Factor]) -> Result<(String, usize)> {
    let (mut rng, mut units) = (Xoshiro256PlusPlus::seed_from_u64(1), vec![(String::new(), 100.0)]);
    for (_, counts, sd) in factors {
        for (labels, mean) in std::mem::take(&mut units) {
            for level in 0..rng.random_range(counts.clone()) {
                units.push((
                    format!("{labels}L{level},"),
                    mean + sd * rng.sample::<f64, _>(StandardNormal),
                ));
            }
        }
    }
    let mut table =
        factors.iter().map(|factor| format!("{},", factor.0)).collect::<String>() + "value\n";
    units.iter().try_for_each(|(labels, value)| writeln!(table, "{labels}{value:.4}"))?;
    Ok((table, units.len()))
}

fn output(command: &mut Command) -> Result<String> {
    let output =
        command.output().map_err(|error| format!("{:?}: {error}", command.get_program()))?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}

fn main() -> Result<()> {
    let samples = std::env::args().find_map(|argument| argument.parse().ok()).unwrap_or(500u32);
    let sites = [("site", 3..=3, 1.0), ("day", 5..=5, 0.5), ("rep", 5..=5, 1.0)];
    let uneven = |sites| {
        vec![
            ("site", sites..=sites, 1.0),
            ("lot", 2..=6, 0.5),
            ("day", 5..=15, 0.5),
            ("run", 1..=3, 0.5),
            ("rep", 1..=4, 1.0),
        ]
    };
    let by_analyte = [&[("analyte", 50..=50, 9.0)], &sites[..]].concat();
    let cases = [
        ("3 x 5 x 5", sites.to_vec(), "--run day", Some("site/day")),
        ("50 analytes of it", by_analyte, "--run day --by analyte", None),
        ("Four uneven factors", uneven(10), "--run lot,day,run", Some("site/lot/day/run")),
        ("Ten times as many", uneven(100), "--run lot,day,run", None),
    ];
    println!("| Study | Readings | bayeslet, s | lme4, s | Ratio |\n|---|--:|--:|--:|--:|");
    for (name, factors, options, formula) in cases {
        let ((table, readings), file) = (simulate(&factors)?, tempfile::NamedTempFile::new()?);
        std::fs::write(&file, table)?;
        let mut ours = Command::new(env!("CARGO_BIN_EXE_bayeslet"));
        ours.arg("precision").arg(file.path()).args(options.split(' '));
        ours.args(["--site", "site", "--json", "--threads", "1"]);
        let (mut seconds, mut json) = (f64::INFINITY, String::new());
        for _ in 0..3 {
            let start = Instant::now();
            json = output(&mut ours)?;
            seconds = seconds.min(start.elapsed().as_secs_f64());
        }
        let Some(formula) = formula else {
            println!("| {name} | {readings} | {seconds:.3} | | |");
            continue;
        };

        let mut peer = Command::new(std::env::var_os("RSCRIPT").unwrap_or("Rscript".into()));
        peer.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/studies/lme4.R")).arg(file.path());
        peer.args([formula, &samples.to_string()])
            .envs([("OPENBLAS_NUM_THREADS", "1"), ("OMP_NUM_THREADS", "1")]);
        let peer: Vec<f64> =
            output(&mut peer)?.lines().map(str::parse).collect::<std::result::Result<_, _>>()?;
        let answer: serde_json::Value = serde_json::from_str(&json)?;
        let sigma = answer["sigma"]["median"].as_f64().ok_or("no sigma")?;
        if (sigma / peer[1] - 1.0).abs() > 0.03 {
            return Err(
                format!("{name}: the repeatability is {sigma}, and by lme4 {}", peer[1]).into()
            );
        }
        println!(
            "| {name} | {readings} | {seconds:.3} | {:.1} | {:.0} |",
            peer[0],
            peer[0] / seconds
        );
    }
    Ok(())
}
