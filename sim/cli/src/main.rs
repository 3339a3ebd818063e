//! The `cogline` program.

use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(cogline::main(std::env::args_os()))
}
