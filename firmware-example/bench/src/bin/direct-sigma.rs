//! The direct port of the grid, with a density for each reading in each cell.

#![no_std]
#![no_main]

use bench::{direct, inputs};

#[bench::entry]
fn main() -> ! {
    bench::measure(&mut || {
        let readings = inputs::potassium();
        Some(direct::grid_mean_of_sigma(|mu, sigma| {
            let inverse = 1.0 / sigma;
            readings
                .iter()
                .map(|reading| direct::bell((reading - mu) * inverse) * inverse)
                .product()
        }))
    })
    .send()
}
