//! A fleet's frames.

pub use crate::input::{Capture, Source};
