//! Saved state, frames and prior tables.
