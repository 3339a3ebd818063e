//! Copying an entity, and moving one to another world.

use super::{EntityBuilder, World};
use crate::component_type::ComponentType;
use crate::entity::Entity;
use crate::error::Result;
use crate::storage::Location;

impl World {
    /// Makes a new, awake entity with copies of another's components. A dormant entity thus serves as a template.
    ///
    /// # Errors
    /// If the entity is gone, or holds a type that is neither plain data nor `Clone`.
    pub fn clone_entity(&mut self, entity: Entity) -> Result<Entity> {
        self.copy_entity(entity)?.spawn(self)
    }

    /// Copies of an entity's components, to add to, or to spawn in any world. Fails as [`clone_entity`](Self::clone_entity) does.
    pub fn copy_entity(&self, entity: Entity) -> Result<EntityBuilder> {
        let mut builder = EntityBuilder::new();
        for (component, value) in self.values_at(self.storage.locate(entity)?) {
            // SAFETY: the value is of this type, in its column.
            unsafe { builder.add_clone(&component, value)? };
        }
        Ok(builder)
    }

    /// Moves an entity to another world, where it gets a new id. Here it counts as despawned, and there as spawned.
    ///
    /// Ids inside its components are not translated.
    pub fn move_entity(&mut self, entity: Entity, to: &mut World) -> Result<Entity> {
        let (location, is_dormant) = (self.storage.locate(entity)?, self.is_dormant(entity));
        self.component_types_of(entity)?.iter().try_for_each(|component| to.register_type(component))?;
        self.announce_despawn(entity, location);
        let mut builder = EntityBuilder::new();
        for (component, value) in self.values_at(location) {
            // SAFETY: the value is of this type, and `dismantle` forgets it.
            unsafe { builder.adopt(&component, value) };
        }
        self.dismantle(entity, location, false).ok();
        let moved = builder.spawn(to)?;
        // A hook over there may have despawned it.
        to.set_dormant(moved, is_dormant).ok();
        self.settle();
        Ok(moved)
    }

    /// Every value of one entity, in order of type name and instance.
    fn values_at(&self, location: Location) -> impl Iterator<Item = (ComponentType, *const u8)> {
        self.storage.stores_at(location).into_iter().flat_map(move |store| {
            let store = &self.storage.stores[store];
            let (values, count) = store.instances(location).unwrap_or((std::ptr::null_mut(), 0));
            let value = move |index: usize| values.wrapping_add(index * store.descriptor.size()).cast_const();
            (0..count).map(move |index| (ComponentType(store.descriptor.clone()), value(index)))
        })
    }
}
