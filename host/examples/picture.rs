//! Draws the README's picture: `cargo run --example picture > docs/precision.svg`.

use bayeslet::input::{Select, Table};
use bayeslet::precision::{self, Limit, Options, Sample};
use bayeslet::report::Precision;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let table = Table::from_text("K (mmol/L): 4.0 3.9 4.0 4.0 4.7 4.2")?;
    let readings = table.readings(&Select::default())?;
    let options = Options {
        mu_prior: "normal:4.45,0.6".parse()?,
        sigma_prior: "gamma:2,0.5".parse()?,
        limit: Some(Limit::Sd(0.3)),
        plots: true,
        ..Options::default()
    };
    let analysis = precision::analyse(&Sample::repeats(&readings.values), &options)?;
    let page = Precision { readings: &readings, options: &options, analysis: &analysis }.page();
    let [_readings, sigma, ..] = page.figures() else { return Err("no figure of sigma".into()) };
    print!("{}", sigma.to_svg());
    Ok(())
}
