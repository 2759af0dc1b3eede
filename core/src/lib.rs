//! A device's own precision, and the population behind noisy results.

#![no_std]
#![forbid(unsafe_code)]

pub mod math;
pub mod mixture;
pub mod precision;
pub mod wire;
