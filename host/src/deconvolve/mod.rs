//! The deconvolve module.
