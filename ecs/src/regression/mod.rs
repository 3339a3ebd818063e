//! Finding the first tick on which two runs differ.

mod hunt;
#[cfg(test)]
mod tests;
mod trace;

pub use hunt::{Divergence, Setup, Subject, find_nondeterminism, hunt};
pub use trace::{Parting, Trace, TraceError};
