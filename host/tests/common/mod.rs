//! Where the tests find their data.

#![allow(dead_code, reason = "each test binary uses its own part")]

use std::io::Write;
use std::path::{Path, PathBuf};

/// A generated input, or its answer from an independent computation.
pub fn reference(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/reference").join(name)
}

/// A published data set beside the checkout. Reports a skip if it is absent.
pub fn public_data(name: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/public-data").join(name);
    if !path.exists() {
        // Straight to the stream, since the harness hides `eprintln!` in a passing test.
        let _ = writeln!(std::io::stderr(), "skipped: no ../shared/public-data/{name}");
        return None;
    }
    Some(path)
}
