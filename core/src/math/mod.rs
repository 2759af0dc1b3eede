//! Special functions and small linear algebra, for `f32` on a device and `f64` on a host.

pub(crate) mod elementary;
pub(crate) mod ldl;
pub mod normal;
mod real;
pub(crate) mod slices;
mod sum;
mod truncated;

pub use real::Real;
pub use sum::CompensatedSum;
pub use truncated::TruncatedNormal;
