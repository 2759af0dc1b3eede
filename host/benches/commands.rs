//! Times each command end to end.

fn main() {}
