//! A factory simulation on `cogline-ecs`.

pub mod blueprint;
pub mod content;
pub mod input;
pub mod limits;
pub mod scenario;
pub mod units;
