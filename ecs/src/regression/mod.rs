//! Finding the first tick on which two runs differ.

#[cfg(test)]
mod tests;
mod trace;

pub use trace::{Parting, Trace, TraceError};
