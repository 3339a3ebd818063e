//! The `cogline` command.

fn main() {}
