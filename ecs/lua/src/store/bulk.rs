//! Changes to many entities at once.

use std::collections::HashMap;
use std::mem;

use cogline_ecs::{Entity, Layout, World};

use super::{Store, object_keys};
use crate::error::Result;
use crate::schema::{ColumnId, Form, Type};

impl Store {
    pub fn delete_holders(&mut self, tag: ColumnId) -> Result {
        let doomed: Vec<_> = self.holders(Some(tag)).collect();
        for column in 0..self.columns.len() {
            if self.columns[column].holds_objects || self.columns[column].roster.is_some() {
                doomed.iter().for_each(|&entity| self.release(column, entity));
            }
        }
        for entity in doomed {
            // A host's relationship may have taken it already.
            self.world.despawn(entity).ok();
            while let Some((&key, _)) = self.serials.range((entity, 0)..=(entity, ColumnId::MAX)).next() {
                self.serials.remove(&key);
            }
        }
        Ok(())
    }

    pub fn clear(&mut self, column: ColumnId) -> Result {
        let holders: Vec<_> = self.holders(Some(column)).collect();
        // From the back, so that a packed column has nothing to move.
        holders.into_iter().rev().try_for_each(|entity| self.take_all(column, entity))
    }

    /// Puts another world in the place of this one, and returns the old.
    pub fn restart(&mut self, mut world: World) -> Result<World> {
        self.columns.iter().try_for_each(|column| world.register_type(&column.component))?;
        self.serials.clear();
        self.epoch += 1;
        Ok(mem::replace(self.world_mut(), world))
    }

    /// Starts afresh with an entity for each id. By position, they take over the old entities' components.
    pub fn renumber(&mut self, ids: impl IntoIterator<Item = Entity>) -> Result {
        let old = self.restart(World::with_layout(Layout::Sorted))?;
        let mut old_entities = old.entities();
        for id in ids {
            self.world.skip_to(id);
            self.spawn()?;
            let Some(old_entity) = old_entities.next() else { continue };
            for column in 0..self.columns.len() {
                if let Some(values) = old.bytes(old_entity, self.component(column)) {
                    self.add_all(column, id, values)?;
                }
            }
        }
        Ok(())
    }

    /// Drops the entities after the last that has a component, and numbers the rest from 1.
    pub fn generate_eids(&mut self) -> Result {
        let last = (0..self.columns.len()).filter_map(|column| self.holders(Some(column)).last()).max();
        let kept = self.world.entities().take_while(|&entity| Some(entity) <= last).count();
        self.renumber((1..=kept as u64).map(Entity::from_id))
    }

    fn add_all(&mut self, column: ColumnId, entity: Entity, values: &[u8]) -> Result {
        match self.component(column).size() {
            0 => self.add(column, entity, &[]),
            size => values.chunks(size).try_for_each(|value| self.add(column, entity, value)),
        }
    }

    pub fn swap(&mut self, a: &Type, b: &Type) -> Result {
        let columns = [a.whole_column()?, b.whole_column()?];
        if a.size != b.size || matches!(a.form, Form::Object) != matches!(b.form, Form::Object) {
            fail!("`{}` and `{}` differ in size", a.name, b.name);
        }
        let contents = columns.map(|column| {
            self.holders(Some(column)).map(|entity| (entity, self.bytes(column, entity).to_vec())).collect::<Vec<_>>()
        });
        for (values, to) in contents.iter().zip([b, a]) {
            if !to.is_multi && values.iter().any(|(_, bytes)| bytes.len() > to.size) {
                fail!("`{}` is not `multi`, so it cannot take several instances", to.name);
            }
        }
        // The Lua values only move, so they are not let go of.
        let released = self.released.len();
        columns.into_iter().try_for_each(|column| self.clear(column))?;
        self.released.truncate(released);
        for (values, to) in contents.iter().zip([b, a]).take(if a.column == b.column { 1 } else { 2 }) {
            values.iter().try_for_each(|(entity, bytes)| self.add_all(to.column, *entity, bytes))?;
        }
        Ok(())
    }

    /// Tags the descendants of the tag's holders. A value of `link` starts with the id of the parent.
    pub fn propagate(&mut self, link: &Type, tag: ColumnId) -> Result {
        if link.size < 8 || matches!(link.form, Form::Object) {
            fail!("`{}` does not start with the 8 bytes of an eid", link.name);
        }
        let mut children: HashMap<Entity, Vec<Entity>> = HashMap::new();
        for child in self.holders(Some(link.column)) {
            if let Some(&parent) = self.read(link, child, 0).and_then(<[u8]>::first_chunk) {
                children.entry(Entity::from_id(u64::from_ne_bytes(parent))).or_default().push(child);
            }
        }
        let mut parents: Vec<_> = self.holders(Some(tag)).collect();
        while let Some(parent) = parents.pop() {
            for child in children.remove(&parent).unwrap_or_default() {
                self.set_tag(tag, child, true)?;
                parents.push(child);
            }
        }
        Ok(())
    }

    /// The keys of all Lua values in the store.
    pub fn object_keys(&self) -> impl Iterator<Item = i64> {
        let columns = (0..self.columns.len()).filter(|&column| self.columns[column].holds_objects);
        columns.flat_map(move |column| {
            self.holders(Some(column)).flat_map(move |entity| object_keys(self.bytes(column, entity)))
        })
    }

    /// Bytes reserved, and bytes used.
    pub fn memory(&self) -> (usize, usize) {
        let memory = self.world.memory();
        let values: usize = memory.components.iter().map(|used| used.instances * used.component.size()).sum();
        (memory.total_bytes(), values + self.world.len() * size_of::<Entity>())
    }

    pub fn shrink(&mut self) {
        self.world_mut().regroup();
        self.serials.retain(|&(entity, _), _| self.world.contains(entity));
        self.released.shrink_to_fit();
    }
}
