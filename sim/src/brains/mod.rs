//! Brains steer creatures.
//!
//! A brain is no entity. It exists because some entities carry its id, each as a named part, and it only writes
//! intent for [`movement`](crate::movement) to settle. To add a type of your own, declare its [`parts!`](crate::parts),
//! implement [`Brain`], and register it in [`BrainTypes`].

mod assembly;
#[cfg(feature = "lua")]
mod lua;
mod membership;
mod mind;
mod nearest;
mod parts;
mod registry;
mod think;
mod types;

pub(crate) use self::assembly::{Assembly, Roster};
pub(crate) use self::membership::Breeds;
pub use self::membership::{BrainId, Membership, Memory};
pub use self::mind::{Mind, Sighting};
pub(crate) use self::nearest::SpatialIndex;
pub use self::parts::{Anatomy, Count, Form, Part, PartRule, Parts, Seen};
pub(crate) use self::registry::BrainType;
pub use self::registry::{Brain, BrainError, BrainTypes};
pub(crate) use self::think::{Shapes, remember, think};
pub(crate) use self::types::Hero;
pub use self::types::HeroParts;
pub(crate) use crate::controller::Controllers;
pub use crate::controller::{Controller, Input};
