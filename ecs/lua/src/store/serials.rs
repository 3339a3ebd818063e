//! Names for an entity's instances that stay the same when an earlier one is removed.
//!
//! An iterator remembers these rather than indices, so nothing has to find the open iterators and correct them.

use cogline_ecs::Entity;

use super::Store;
use crate::schema::ColumnId;

/// How many instances of its type an entity was given before this one.
pub(crate) type Serial = u64;

/// The serials of one holder's instances: `listed`, and then every number from `next` on.
#[derive(Default)]
pub(super) struct Serials {
    listed: Vec<Serial>,
    next: Serial,
}

impl Serials {
    pub fn remove(&mut self, index: usize) {
        while self.listed.len() <= index {
            self.listed.push(self.next);
            self.next += 1;
        }
        self.listed.remove(index);
    }

    fn at(&self, index: usize) -> Serial {
        self.listed.get(index).copied().unwrap_or_else(|| self.next + (index - self.listed.len()) as Serial)
    }

    /// As `binary_search`.
    fn search(&self, serial: Serial) -> Result<usize, usize> {
        match serial.checked_sub(self.next) {
            Some(beyond) => Ok(self.listed.len() + beyond as usize),
            None => self.listed.binary_search(&serial),
        }
    }
}

impl Store {
    /// Whether an entity's instances may have serials other than their indices.
    #[inline]
    pub fn has_lost_instances(&self, entity: Entity) -> bool {
        !self.serials.is_empty() && self.serials.range((entity, 0)..=(entity, ColumnId::MAX)).next().is_some()
    }

    #[inline]
    fn serials(&self, column: ColumnId, entity: Entity) -> Option<&Serials> {
        if self.serials.is_empty() { None } else { self.serials.get(&(entity, column)) }
    }

    #[inline]
    pub fn serial(&self, column: ColumnId, entity: Entity, index: usize) -> Serial {
        self.serials(column, entity).map_or(index as Serial, |serials| serials.at(index))
    }

    /// Where an instance is now, unless it was removed.
    #[inline]
    pub fn index_of(&self, column: ColumnId, entity: Entity, serial: Serial) -> Option<usize> {
        self.serials(column, entity).map_or(Some(serial as usize), |serials| serials.search(serial).ok())
    }

    /// The entity's next instance, if it has one.
    pub fn serial_after(&self, column: ColumnId, entity: Entity, serial: Serial) -> Option<Serial> {
        let next = serial + 1;
        let (Ok(index) | Err(index)) = self.serials(column, entity).map_or(Ok(next as usize), |all| all.search(next));
        (index < self.count(column, entity)).then(|| self.serial(column, entity, index))
    }
}
