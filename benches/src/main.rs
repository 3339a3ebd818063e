//! The benchmark's command line.

use std::process::ExitCode;

use clap::Parser;
use cogline_bench_harness::heap;
use cogline_benches::{Format, compare};

/// Times cogline's layouts beside other ECS libraries. Build with `--features peers` to have those.
#[derive(Parser)]
struct Cli {
    #[command(flatten)]
    compare: compare::Args,
    /// Print tables as Markdown
    #[arg(long, global = true)]
    markdown: bool,
}

fn main() -> ExitCode {
    heap::keep_warm();
    let cli = Cli::parse();
    if cfg!(debug_assertions) {
        eprintln!("warning: this is a debug build, so its times mean nothing; use --release");
    }
    let format = if cli.markdown { Format::Markdown } else { Format::Text };
    match compare::run(&cli.compare, format) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
