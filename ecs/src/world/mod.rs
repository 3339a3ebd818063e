//! The world, with a file for each group of its methods.

mod arena;
mod batches;
mod builder;
mod bundles;
mod bytes;
mod claims;
mod components;
mod despawn;
mod entity_ref;
mod events;
mod fingerprint;
mod fork;
mod hash;
mod hierarchy;
mod hooks;
mod instances;
mod memory;
mod observers;
mod origin;
mod relations;
mod required;
mod resource_table;
mod resources;
mod restored;
mod spawn;
mod system_states;
mod transfer;

use std::fmt;

pub use builder::EntityBuilder;
pub(crate) use claims::{Claim, Claimant};
pub use entity_ref::{ChildSpawner, EntityMut, EntityRef};
pub(crate) use fingerprint::Fingerprint;
pub(crate) use hierarchy::{ChildOrder, ChildPlace};
pub use memory::{ComponentMemory, MemoryUse};
pub(crate) use observers::{Observer, Trigger};
pub(crate) use origin::{Code, Origin, Source};
pub use relations::ChildOf;
use resource_table::ResourceTable;
pub(crate) use resources::{ResourceStamps, StoredResource, missing as missing_resource};
pub use restored::Restored;
pub(crate) use system_states::{LogId, SavedLocal, SystemState};

use crate::change::Stamp;
use crate::component::Component;
use crate::component_type::ComponentType;
use crate::entity::Entity;
use crate::error::Result;
use crate::options::{Layout, Options};
use crate::storage::{Log, SplitCell, Storage};
use crate::type_map::TypeMap;

/// Entities with their components, and resources. A program may have any number of worlds, which share nothing.
pub struct World {
    pub(crate) storage: Storage,
    /// The stamp that a write gets now.
    pub(crate) clock: Stamp,
    pub(crate) resources: ResourceTable,
    pub(crate) thread_bound: TypeMap<resources::ThreadBound>,
    pub(crate) events: TypeMap<SplitCell<Log>>,
    pub(crate) systems: system_states::SystemStates,
    pub(crate) reactions: hooks::Reactions,
    pub(crate) observers: observers::Observers,
    /// How many ids, from the next on, running systems have been promised.
    pub(crate) reserved: SplitCell<u64>,
    hash_memo: hash::HashMemo,
}

impl Default for World {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World").field("layout", &self.layout()).field("entities", &self.len()).finish_non_exhaustive()
    }
}

impl World {
    /// An empty world in the archetype layout.
    pub fn new() -> Self {
        Self::with_options(Options::new())
    }

    /// An empty world in the given layout.
    pub fn with_layout(layout: Layout) -> Self {
        Self::with_options(Options::new().layout(layout))
    }

    /// An empty world with the given settings.
    pub fn with_options(options: Options) -> Self {
        Self {
            storage: Storage::new(options),
            clock: Stamp(1),
            resources: ResourceTable::default(),
            thread_bound: TypeMap::default(),
            events: TypeMap::default(),
            systems: system_states::SystemStates::default(),
            reactions: hooks::Reactions::default(),
            observers: observers::Observers::default(),
            reserved: SplitCell::default(),
            hash_memo: hash::HashMemo::default(),
        }
    }

    /// The world's layout.
    pub fn layout(&self) -> Layout {
        self.storage.options.layout
    }

    /// How many entities are alive, dormant ones included.
    #[inline]
    pub fn len(&self) -> usize {
        self.storage.living
    }

    /// Whether no entity is alive.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the entity is alive.
    #[inline]
    pub fn contains(&self, entity: Entity) -> bool {
        self.storage.directory.get(entity).is_some()
    }

    /// The id that the next entity will get.
    pub fn next_entity(&self) -> Entity {
        Entity::from_id(self.storage.next_id)
    }

    /// Leaves out the ids below `next`, as when entities must keep the ids that they have in some other file. It does
    /// nothing if `next` was already passed, since ids only grow.
    ///
    /// # Panics
    /// If `next` is 2^63 or more, which would leave too few ids.
    pub fn skip_to(&mut self, next: Entity) {
        assert!(next.id() < 1 << 63, "ids cannot skip to {next}");
        self.storage.next_id = self.storage.next_id.max(next.id());
    }

    /// All living entities, dormant ones included, in id order.
    pub fn entities(&self) -> impl Iterator<Item = Entity> {
        self.storage.entity_runs().flat_map(|run| self.storage.ids(&run)).copied()
    }

    /// The living entity with the lowest id from `from` on, dormant or not, that holds `component` if one is given.
    ///
    /// It is the step of a cursor that stays valid while the world changes.
    #[inline]
    pub fn seek(&self, component: Option<&ComponentType>, from: Entity) -> Option<Entity> {
        let store = match component {
            Some(component) => Some(&self.storage.stores[self.storage.find(component.0.key)?]),
            None => None,
        };
        self.storage.seek(store, from)
    }

    /// Puts an entity to rest, or wakes it. Queries skip a dormant entity; it is still alive, hashed and saved, and
    /// the world's own methods still reach it.
    pub fn set_dormant(&mut self, entity: Entity, is_dormant: bool) -> Result<()> {
        let location = self.storage.locate(entity)?;
        self.storage.set_dormant(location, is_dormant);
        Ok(())
    }

    /// Whether the entity is alive and dormant.
    pub fn is_dormant(&self, entity: Entity) -> bool {
        self.storage.directory.get(entity).is_some_and(|location| self.storage.is_dormant(location))
    }

    /// Sorts every entity into the table of its present component types, and frees all spare room.
    ///
    /// Queries then run at full speed on entities that have gained or lost components since they were spawned. No id
    /// or result changes; in the archetype layout the plain visiting order may.
    pub fn regroup(&mut self) {
        self.storage.regroup();
    }

    /// Marks the present moment, for [`Query::since`](crate::Query::since).
    pub fn stamp(&mut self) -> Stamp {
        self.clock.0 += 1;
        Stamp(self.clock.0 - 1)
    }

    /// Makes a component type known before its first use.
    pub fn register<T: Component>(&mut self) {
        self.storage.register::<T>();
    }

    /// As [`register`](Self::register), for any type.
    ///
    /// # Errors
    /// If the type was defined at run time, and the world has another of its name.
    pub fn register_type(&mut self, component: &ComponentType) -> Result<()> {
        self.storage.register_type(component).map(drop)
    }

    /// Every component type that the world knows, in the order of their names.
    pub fn component_types(&self) -> Vec<ComponentType> {
        self.storage.stores_by_name().into_iter().map(|store| ComponentType(store.descriptor.clone())).collect()
    }

    /// The types that an entity holds, in the order of their names.
    pub fn component_types_of(&self, entity: Entity) -> Result<Vec<ComponentType>> {
        let stores = self.storage.stores_at(self.storage.locate(entity)?);
        Ok(stores.into_iter().map(|store| ComponentType(self.storage.stores[store].descriptor.clone())).collect())
    }
}
