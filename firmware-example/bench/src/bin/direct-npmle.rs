//! A floor under dense mix-SQP: the matrix, and mixsqp's best counts of 10 EM steps and 7 Hessians.

#![no_std]
#![no_main]

use bench::direct;
use bench::inputs::{BINS, UNITS};
use core::hint::black_box;

#[bench::entry]
fn main() -> ! {
    let mut matrix = [[0.0; BINS]; UNITS];
    let mut weights = [1.0 / BINS as f32; BINS];
    let fill = bench::measure(&mut || {
        direct::fill(&mut matrix);
        Some(0.0)
    });
    let em_step = bench::measure(&mut || {
        direct::em_step(&matrix, &mut weights);
        Some(0.0)
    });
    let hessian = bench::measure(&mut || {
        black_box(&direct::hessian(&matrix, &weights));
        Some(weights.iter().sum())
    });
    fill.then(10, em_step).then(7, hessian).holding(&matrix).holding(&weights).send()
}
