//! Entity ids.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// The id of an entity. Ids count from 1 in each world, only grow, and are never reused, so a stale one stays dead.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
#[serde(rename = "cogline_ecs::Entity")]
pub struct Entity(u64);

/// The name by which a serializer can tell an id from any other number.
pub(crate) const SERDE_NAME: &str = "cogline_ecs::Entity";

impl Entity {
    /// An id that no entity ever has, and the default. It stands for "nobody" in plain data, which has no `Option`.
    pub const NONE: Self = Self(0);

    /// The entity with this number, whether or not it exists.
    #[inline]
    pub const fn from_id(id: u64) -> Self {
        Self(id)
    }

    /// The entity's number.
    #[inline]
    pub const fn id(self) -> u64 {
        self.0
    }
}

impl fmt::Display for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}

impl fmt::Debug for Entity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The entities of one [`spawn_batch`](crate::World::spawn_batch), whose ids are consecutive.
#[derive(Clone, Debug)]
pub struct Batch(pub(crate) std::ops::Range<u64>);

impl Iterator for Batch {
    type Item = Entity;

    fn next(&mut self) -> Option<Entity> {
        self.0.next().map(Entity)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl ExactSizeIterator for Batch {}
