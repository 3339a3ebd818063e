//! Where a world's memory goes.

use super::World;
use crate::component_type::ComponentType;
use crate::storage::{Column, Store};

/// The memory of a world's entities and components, without what components own on the heap. What forks share counts
/// in each of them.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MemoryUse {
    /// The bytes of ids, tables and the directory.
    pub entity_bytes: usize,
    /// Each component type, in the order of their names.
    pub components: Vec<ComponentMemory>,
}

/// The memory of one component type.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ComponentMemory {
    /// The type.
    pub component: ComponentType,
    /// How many entities hold it.
    pub holders: usize,
    /// How many values there are.
    pub instances: usize,
    /// The bytes reserved for it, with spare room, bitmaps and change stamps.
    pub bytes: usize,
}

impl MemoryUse {
    /// All bytes together.
    pub fn total_bytes(&self) -> usize {
        self.entity_bytes + self.components.iter().map(|component| component.bytes).sum::<usize>()
    }
}

impl World {
    /// How much memory the world takes, by component type.
    pub fn memory(&self) -> MemoryUse {
        let measure = |store: &Store| ComponentMemory {
            component: ComponentType(store.descriptor.clone()),
            holders: store.columns().map(Column::holders).sum(),
            instances: store.columns().map(Column::len).sum(),
            bytes: store.bytes(),
        };
        let components = self.storage.stores_by_name().into_iter().map(measure).collect();
        MemoryUse { entity_bytes: self.storage.entity_bytes(), components }
    }
}
