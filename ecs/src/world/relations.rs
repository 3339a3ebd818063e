//! Relationships, which are components that name a target, and references to objects outside the world.

use std::sync::PoisonError;

use super::World;
use crate::component::Component;
use crate::entity::Entity;
use crate::reflect::OnTargetDespawn;
use crate::storage::{Store, StoreId};

/// Makes an entity the child of another. Despawning a parent despawns its children, and theirs.
#[derive(crate::Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct ChildOf(#[component(target = despawn_holder)] pub Entity);

impl World {
    /// The entities whose relationship `T` names `target`, dormant ones included, each once and in id order.
    ///
    /// It is empty for a type that is no relationship. The lookup is by an index, which follows every write.
    pub fn holders_of<T: Component>(&self, target: Entity) -> Vec<Entity> {
        self.storage.store::<T>().map(|store| self.holders_in(store, target)).unwrap_or_default()
    }

    /// The entities that are a [`ChildOf`] this one, in id order.
    pub fn children(&self, parent: Entity) -> Vec<Entity> {
        self.holders_of::<ChildOf>(parent)
    }

    /// The entity that this one is a [`ChildOf`].
    pub fn parent(&self, child: Entity) -> Option<Entity> {
        self.get::<ChildOf>(child).map(|parent| parent.0)
    }

    /// Of the ids in `owned`, which must ascend, those that no instance of `T` holds any more.
    ///
    /// A component may hold just the id of an object that lives elsewhere, such as a texture. This tells the owner of
    /// the objects which it can free, by one merge of two sorted lists. Dormant entities count as holders.
    pub fn sweep<T: Component, Id: Ord>(
        &self,
        owned: impl IntoIterator<Item = Id>,
        id_in: impl Fn(&T) -> Id,
    ) -> Vec<Id> {
        let mut held = Vec::new();
        self.view::<&T>().including_dormant().for_each(|value| held.push(id_in(value)));
        held.sort();
        let mut held = held.into_iter().peekable();
        let is_orphan = |id: &Id| {
            while held.next_if(|held| held < id).is_some() {}
            held.peek() != Some(id)
        };
        owned.into_iter().filter(is_orphan).collect()
    }

    fn holders_in(&self, store: &Store, target: Entity) -> Vec<Entity> {
        let Some(index) = &store.links else { return Vec::new() };
        if let Some(index) = index.read().ok().filter(|index| index.is_fresh()) {
            return index.holders(target);
        }
        let links_of = |holder: Entity| self.targets(store, holder).map(move |target| (holder, target));
        let mut index = index.write().unwrap_or_else(PoisonError::into_inner);
        index.refresh(|holder| match holder {
            Some(holder) => links_of(holder).collect(),
            None => self
                .storage
                .holder_runs(store)
                .flat_map(|run| self.storage.ids(&run))
                .copied()
                .flat_map(links_of)
                .collect(),
        });
        index.holders(target)
    }

    /// The target of each of the holder's instances.
    fn targets(&self, store: &Store, holder: Entity) -> impl Iterator<Item = Entity> {
        let instances = self.storage.directory.get(holder).and_then(|location| store.instances(location));
        instances.zip(store.descriptor.link.as_ref()).into_iter().flat_map(|((values, count), link)| {
            let size = store.descriptor.size();
            (0..count).map(move |index| (link.target)(values.wrapping_add(index * size)))
        })
    }

    /// Queues what each relationship prescribes for the holders that name a despawned entity.
    pub(super) fn queue_link_rules(&mut self, target: Entity) {
        for &store in &self.storage.link_stores {
            for holder in self.holders_in(&self.storage.stores[store], target) {
                self.reactions.queue.run(move |world, _| {
                    world.apply_link_rule(store, holder, target);
                    Ok(())
                });
            }
        }
    }

    /// Earlier commands may have changed the holder, so it looks again.
    fn apply_link_rule(&mut self, store_id: StoreId, holder: Entity, target: Entity) {
        let (Some(store), Ok(location)) = (self.storage.stores.get(store_id), self.storage.locate(holder)) else {
            return;
        };
        let doomed: Vec<_> = self.targets(store, holder).map(|named| named == target).collect();
        match store.descriptor.link.as_ref().filter(|_| doomed.contains(&true)).map(|link| link.rule) {
            Some(OnTargetDespawn::DropLink) => self.remove_doomed(store_id, holder, location, &doomed),
            Some(OnTargetDespawn::DespawnHolder) => _ = self.despawn(holder),
            None => {}
        }
    }
}
