//! The foundations: numbers with units, content, limits and errors. They know nothing of slots or buildings.

pub(crate) mod bit_set;
pub mod clock;
pub mod content;
pub mod counters;
pub mod diagnostic;
pub mod error;
pub mod interned;
pub mod limits;
pub mod parallel;
pub mod resources;
pub(crate) mod search;
pub(crate) mod sharing;
pub mod sorting;
pub mod units;
pub mod value;
pub mod vector;
