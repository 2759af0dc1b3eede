//! The firmware, in QEMU.

mod c;
mod demo;
mod fleet;
mod harness;
mod images;
mod input;
mod mixture;
mod noise;
mod precision;
mod runner;
mod sampler;
mod session;
mod state;
