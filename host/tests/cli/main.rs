//! The table reader, the option parsers and the binary, as users meet them.

#[path = "../common/mod.rs"]
mod common;
mod tables;
