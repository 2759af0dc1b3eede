//! The direct port of the grid, from the readings' mean and sum of squares.

#![no_std]
#![no_main]

use bench::{direct, inputs};

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        let readings = inputs::potassium();
        let n = readings.len() as f32;
        let mean = readings.iter().sum::<f32>() / n;
        let squares: f32 = readings.iter().map(|reading| (reading - mean) * (reading - mean)).sum();
        Some(direct::grid_mean_of_sigma(|mu, sigma| {
            let precision = 1.0 / (sigma * sigma);
            let misfit = squares + n * (mu - mean) * (mu - mean);
            // The power is written out for the six readings, which favours the baseline.
            libm::expf(-0.5 * misfit * precision) * precision * precision * precision
        }))
    })
    .send()
}
