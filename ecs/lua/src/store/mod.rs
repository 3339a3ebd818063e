//! A sorted world as luaecs sees one. Nothing here knows of Lua.

mod bulk;
mod parts;
mod sections;
mod serials;

use std::collections::BTreeMap;

use cogline_ecs::{ComponentType, Entity, EntityBuilder, Layout, World};

pub(crate) use parts::Parts;
pub(crate) use serials::Serial;
use serials::Serials;

use crate::error::{Error, Result};
use crate::schema::{ColumnId, Type};

/// The first type that every world registers.
pub(crate) const REMOVED: ColumnId = 0;

/// A holder, and the index of one of its instances.
type Seat = (Entity, usize);

struct Column {
    component: ComponentType,
    holds_objects: bool,
    /// Every instance in order, for the calls that go by position. It is made on demand, and survives only appends.
    roster: Option<Vec<Seat>>,
}

pub(crate) struct Store {
    world: World,
    columns: Vec<Column>,
    /// Only for holders that have lost an instance.
    serials: BTreeMap<(Entity, ColumnId), Serials>,
    /// The keys of the Lua values that have left the store, for the caller to let go of.
    pub released: Vec<i64>,
    /// How often ids have started afresh. An id means nothing in another epoch.
    pub epoch: u64,
}

impl Default for Store {
    fn default() -> Self {
        let world = World::with_layout(Layout::Sorted);
        Self { world, columns: Vec::new(), serials: BTreeMap::new(), released: Vec::new(), epoch: 0 }
    }
}

#[cold]
pub(crate) fn missing(entity: Entity, ty: &Type) -> Error {
    error!("entity {} has no `{}`", entity.id(), ty.name)
}

pub(crate) fn object_keys(bytes: &[u8]) -> impl Iterator<Item = i64> {
    bytes.as_chunks().0.iter().map(|&key| i64::from_ne_bytes(key))
}

impl Store {
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, for changes that the store does not see.
    pub fn world_mut(&mut self) -> &mut World {
        self.columns.iter_mut().for_each(|column| column.roster = None);
        &mut self.world
    }

    pub fn add_column(&mut self, component: &ComponentType, holds_objects: bool) -> Result<ColumnId> {
        self.world.register_type(component)?;
        self.columns.push(Column { component: component.clone(), holds_objects, roster: None });
        Ok(self.columns.len() - 1)
    }

    #[inline]
    pub fn component(&self, column: ColumnId) -> &ComponentType {
        &self.columns[column].component
    }

    #[inline]
    pub fn require(&self, entity: Entity) -> Result {
        if self.world.contains(entity) { Ok(()) } else { fail!("there is no entity {}", entity.id() as i64) }
    }

    #[inline]
    pub fn count(&self, column: ColumnId, entity: Entity) -> usize {
        self.world.instance_count(entity, self.component(column))
    }

    #[inline]
    pub fn holds(&self, column: ColumnId, entity: Entity) -> bool {
        self.count(column, entity) > 0
    }

    /// The next holder of a column, or with none the next entity.
    #[inline]
    pub fn holder_after(&self, column: Option<ColumnId>, entity: Entity) -> Option<Entity> {
        let next = Entity::from_id(entity.id() + 1);
        // Holders mostly come in runs, and a lookup costs less than a search.
        if column.map_or_else(|| self.world.contains(next), |column| self.holds(column, next)) {
            return Some(next);
        }
        self.world.seek(column.map(|column| self.component(column)), next)
    }

    pub fn holders(&self, column: Option<ColumnId>) -> impl Iterator<Item = Entity> {
        std::iter::successors(self.holder_after(column, Entity::NONE), move |&last| self.holder_after(column, last))
    }

    pub fn roster(&mut self, column: ColumnId) -> &[Seat] {
        let roster = self.columns[column].roster.take().unwrap_or_else(|| {
            let seats = |entity| (0..self.count(column, entity)).map(move |index| (entity, index));
            self.holders(Some(column)).flat_map(seats).collect()
        });
        self.columns[column].roster.insert(roster)
    }

    /// All of an entity's instances, one after another.
    fn bytes(&self, column: ColumnId, entity: Entity) -> &[u8] {
        self.world.bytes(entity, self.component(column)).unwrap_or_default()
    }

    #[inline]
    fn span(&self, ty: &Type, index: usize) -> std::ops::Range<usize> {
        let start = if index == 0 { ty.offset } else { index * self.component(ty.column).size() + ty.offset };
        start..start + ty.size
    }

    #[inline(always)]
    pub fn read(&self, ty: &Type, entity: Entity, index: usize) -> Option<&[u8]> {
        self.world.bytes(entity, self.component(ty.column))?.get(self.span(ty, index))
    }

    /// Overwrites an instance.
    #[inline]
    pub fn write(&mut self, ty: &Type, entity: Entity, index: usize, value: &[u8]) -> Result {
        let (span, column) = (self.span(ty, index), &self.columns[ty.column]);
        let old = self.world.bytes_mut(entity, &column.component).and_then(|all| all.get_mut(span));
        let old = old.ok_or_else(|| missing(entity, ty))?;
        if column.holds_objects {
            self.released.extend(object_keys(old));
        }
        old.copy_from_slice(value);
        Ok(())
    }

    pub fn spawn(&mut self) -> Result<Entity> {
        Ok(EntityBuilder::new().spawn(&mut self.world)?)
    }

    /// Adds an instance. The caller has checked that the entity may have another.
    #[inline]
    fn add(&mut self, column: ColumnId, entity: Entity, value: &[u8]) -> Result {
        let column = &mut self.columns[column];
        self.world.insert_bytes(entity, &column.component, value)?;
        if let Some(roster) = &mut column.roster {
            match roster.last() {
                Some(&(last, _)) if last > entity => column.roster = None,
                Some(&(last, index)) if last == entity => roster.push((entity, index + 1)),
                _ => roster.push((entity, 0)),
            }
        }
        Ok(())
    }

    pub fn set_tag(&mut self, column: ColumnId, entity: Entity, is_set: bool) -> Result {
        match (self.holds(column, entity), is_set) {
            (false, true) => self.add(column, entity, &[]),
            (true, false) => self.take_all(column, entity),
            _ => Ok(()),
        }
    }

    fn release(&mut self, column: ColumnId, entity: Entity) {
        let Column { component, holds_objects, roster } = &mut self.columns[column];
        *roster = None;
        if *holds_objects {
            self.released.extend(object_keys(self.world.bytes(entity, component).unwrap_or_default()));
        }
    }

    fn take_all(&mut self, column: ColumnId, entity: Entity) -> Result {
        self.release(column, entity);
        self.world.remove_type(entity, &self.columns[column].component)?;
        Ok(())
    }

    pub fn remove_instance(&mut self, ty: &Type, entity: Entity, index: usize) -> Result {
        if self.columns[ty.column].holds_objects {
            let key = self.read(ty, entity, index).and_then(|bytes| object_keys(bytes).next());
            self.released.extend(key);
        }
        let column = &mut self.columns[ty.column];
        self.world.remove_instance_of(entity, &column.component, index)?;
        column.roster = None;
        self.serials.entry((entity, ty.column)).or_default().remove(index);
        Ok(())
    }
}
