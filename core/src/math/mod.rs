//! Special functions and small linear algebra, for `f32` on a device and `f64` on a host.

pub mod normal;
mod real;
mod sum;

pub use real::Real;
pub use sum::CompensatedSum;
