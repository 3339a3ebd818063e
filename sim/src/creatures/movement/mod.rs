//! The two ways to move: a [`Hopper`] goes from tile to tile, and a free [`Body`] floats.
//!
//! Brains and tasks only write intent. Movement then settles all of a tick's intents together.

mod body;
mod claims;
mod hopper;
mod intents;
mod route;
mod settle;
mod take_offs;
mod terrain;

pub use self::body::{Acceleration, Body};
pub(crate) use self::body::{Force, apply_pushes, step_bodies};
pub(crate) use self::claims::Claims;
pub use self::hopper::Hopper;
pub(crate) use self::hopper::Hopping;
pub(crate) use self::intents::{Batch, Hop, Intents, Rest};
pub(crate) use self::route::{Route, steps_between};
pub(crate) use self::terrain::{Land, Map, Terrain};
pub use crate::base::vector::Vector;
