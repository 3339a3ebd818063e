//! The `cogline` program.

use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(cogline_cli::main(std::env::args_os()))
}
