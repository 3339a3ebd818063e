//! The tiles that an inserter works on.

use std::cmp::Ordering;

use cogline_ecs::Component;

use crate::base::units::{Direction, Tile};

/// The tiles that an inserter with `facing` reaches, so that it notices a building that is put there later.
#[derive(Component, Clone, Copy, Debug)]
#[component(name = "reach", multi)]
pub(crate) struct Reach {
    /// Which of the entity's inserters.
    pub inserter: u32,
    pub from: Tile,
    pub to: Tile,
}

impl Reach {
    /// How far either tile is from the inserter's own.
    pub fn tiles(&self) -> u16 {
        (self.to.x.abs_diff(self.from.x).max(self.to.y.abs_diff(self.from.y)) / 2) as u16
    }

    /// The way that the inserter carries items.
    pub fn way(&self) -> Direction {
        match (self.to.x.cmp(&self.from.x), self.to.y < self.from.y) {
            (Ordering::Greater, _) => Direction::East,
            (Ordering::Less, _) => Direction::West,
            (Ordering::Equal, true) => Direction::North,
            (Ordering::Equal, false) => Direction::South,
        }
    }
}
