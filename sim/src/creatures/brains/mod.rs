//! Brains steer creatures.
//!
//! A brain is no entity. It exists because some entities carry its id, each as a named part, and it only writes
//! intent for [`movement`](crate::movement) to settle. To add a type of your own, declare its [`parts!`](crate::parts),
//! implement [`Brain`], and register it in [`BrainTypes`].

mod group;
mod index;
#[cfg(feature = "lua")]
mod lua;
mod membership;
mod mind;
mod nearest;
mod parts;
mod registry;
mod roster;
mod shapes;
mod think;
mod types;

pub(crate) use self::index::BrainIndex;
pub(crate) use self::membership::Breeds;
pub use self::membership::{BrainId, Membership, Memory};
pub use self::mind::{Mind, Sighting};
pub(crate) use self::nearest::SpatialIndex;
pub use self::parts::{Anatomy, Count, Form, Part, PartRule, Parts, Seen};
pub(crate) use self::registry::BrainType;
pub use self::registry::{Brain, BrainTypes};
pub(crate) use self::roster::Roster;
pub(crate) use self::shapes::Shapes;
pub(crate) use self::think::{remember, rest, think};
pub(crate) use self::types::Hero;
pub use self::types::HeroParts;
pub use super::controller::{Controller, Input};
pub use crate::base::error::BrainError;
