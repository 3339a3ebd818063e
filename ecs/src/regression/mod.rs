//! Finding the first tick on which two runs differ.

mod trace;

pub use trace::{Parting, Trace, TraceError};
