//! Warns whoever is about to link cargo's own archive into firmware.

use std::env;

fn main() {
    println!("cargo::rerun-if-env-changed=BAYESLET_WILL_TRIM");
    let is = |name, value| env::var(name).is_ok_and(|given| given == value);
    if is("CARGO_CFG_TARGET_OS", "none")
        && is("PROFILE", "release")
        && !is("BAYESLET_WILL_TRIM", "1")
    {
        println!(
            "cargo::warning=this archive holds Rust's memcpy, sinf and more, which would replace \
             your application's. Build it with cmake/archive.cmake, which leaves them out."
        );
    }
}
