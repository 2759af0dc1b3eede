//! Builds the firmware, runs it in QEMU, and measures it.

pub mod bench;
mod board;
pub mod build;
mod image;
mod qemu;
pub mod script;

pub use board::Board;
pub use image::{Fault, Image};
pub use qemu::{Emulator, Outcome};

use std::path::{Path, PathBuf};

/// A path from the top of the checkout.
pub fn in_checkout(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name(path)
}

/// Compiles the guide's Rust examples.
#[cfg(doctest)]
#[doc = include_str!("../../docs/integration.md")]
struct IntegrationGuide;

/// Compiles the README's.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
struct Readme;

/// And those of the packages' own.
#[cfg(doctest)]
#[doc = include_str!("../../core/README.md")]
#[doc = include_str!("../../host/input/README.md")]
struct PackageReadmes;
