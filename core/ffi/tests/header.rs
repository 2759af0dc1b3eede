//! The committed header is what cbindgen writes. `UPDATE_HEADER=1` rewrites it.

use std::{env, fs};

#[test]
fn the_header_is_up_to_date() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let mut header = Vec::new();
    let builder = cbindgen::Builder::new().with_config(config).with_src("src/lib.rs");
    builder.generate().unwrap().write(&mut header);
    if env::var_os("UPDATE_HEADER").is_some() {
        fs::write("include/bayeslet.h", &header).unwrap();
    }
    assert!(
        header == fs::read("include/bayeslet.h").unwrap(),
        "the header is stale: run `UPDATE_HEADER=1 cargo test -p bayeslet-ffi`"
    );
}

#[test]
fn the_header_names_this_release() {
    let (header, version) =
        (fs::read_to_string("include/bayeslet.h").unwrap(), env!("CARGO_PKG_VERSION"));
    let number =
        version.split('.').fold(0, |number, part| 100 * number + part.parse::<u32>().unwrap());
    let macros = format!(
        "#define BAYESLET_VERSION \"{version}\"\n#define BAYESLET_VERSION_NUMBER {number}\n"
    );
    assert!(header.contains(&macros), "cbindgen.toml names another release");
}
