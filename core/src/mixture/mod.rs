//! The population behind noisy results.
