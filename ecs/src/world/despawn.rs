//! Ending entities.

use std::panic::resume_unwind;
use std::thread;

use super::World;
use crate::entity::Entity;
use crate::error::Result;
use crate::storage::Location;

impl World {
    /// Drops an entity and its components. Relationships that name it then follow their rule.
    ///
    /// If a component's `Drop` panics, the entity is gone all the same.
    pub fn despawn(&mut self, entity: Entity) -> Result<()> {
        let location = self.storage.locate(entity)?;
        self.announce_despawn(entity, location);
        self.dismantle(entity, location, true).unwrap_or_else(|panic| resume_unwind(panic));
        self.settle();
        Ok(())
    }

    /// Despawns every entity, in id order. Ids go on from where they were.
    pub fn clear(&mut self) {
        for entity in self.entities().collect::<Vec<_>>() {
            // A relationship may have taken it already.
            self.despawn(entity).ok();
        }
    }

    #[inline]
    pub(super) fn announce_despawn(&mut self, entity: Entity, location: Location) {
        if self.reactions.has_hooks() {
            for store in self.storage.stores_at(location) {
                self.announce_removal(store, entity, location, 0..self.storage.stores[store].count(location));
            }
        }
    }

    /// Removes the entity. Its values are dropped, unless the caller has moved them out.
    #[inline]
    pub(super) fn dismantle(&mut self, entity: Entity, location: Location, drop_values: bool) -> thread::Result<()> {
        let (segment, row, mut outcome) = (location.segment(), location.row(), Ok(()));
        for index in 0..self.storage.segment(segment).stores.len() {
            let store = self.storage.segment(segment).stores[index];
            // Looking first leaves a column that is shared with a fork alone, if the entity is not in it.
            let Some(slots) = self.storage.stores[store].column(segment).and_then(|column| column.slots(row)) else {
                continue;
            };
            let column = self.storage.column_mut(store, segment);
            if drop_values {
                // SAFETY: these are the row's slots.
                outcome = outcome.and(unsafe { column.erase(row, slots, self.clock) });
            } else {
                column.close(row, slots, self.clock);
            }
            self.note_removal(store, entity, location);
        }
        self.storage.remove_row(entity, location);
        if !self.storage.link_stores.is_empty() {
            self.queue_link_rules(entity);
        }
        outcome
    }
}
