//! Adding or removing one component type on many entities.
//!
//! These keep a column at hand for as long as the entities stay in its segment, so ids in order are the quickest.

use super::World;
use crate::component::Component;
use crate::entity::Entity;
use crate::storage::{Column, StoreId};

impl World {
    /// As [`insert`](Self::insert) for each pair, but quicker. Entities that are gone are passed over. Returns how many
    /// values went in.
    pub fn insert_batch<T: Component>(&mut self, pairs: impl IntoIterator<Item = (Entity, T)>) -> usize {
        let store = self.storage.register::<T>();
        let quickly = |column: &mut Column, row: usize, value: T| {
            // SAFETY: the column is of `T`, and an opened slot is filled at once.
            unsafe {
                if !column.try_open(row) {
                    return Err(value);
                }
                column.typed_value::<T>(row).write(value);
            }
            Ok(())
        };
        self.edit_batch(store, pairs.into_iter(), quickly, |world, entity, value| world.insert(entity, value).is_ok())
    }

    /// Drops the component, or all its instances, from each of the entities that holds it. Returns how many did.
    pub fn remove_batch<T: Component>(&mut self, entities: impl IntoIterator<Item = Entity>) -> usize {
        let store = self.storage.register::<T>();
        let quickly = |column: &mut Column, row: usize, ()| {
            // SAFETY: the slot held a `T`, which the column has just given up.
            column.try_close(row).then(|| unsafe { column.typed_value::<T>(row).drop_in_place() }).ok_or(())
        };
        let pairs = entities.into_iter().map(|entity| (entity, ()));
        self.edit_batch(store, pairs, quickly, |world, entity, ()| world.remove::<T>(entity).is_ok())
    }

    /// Tries each edit `quickly`, and otherwise `in_general`. Returns how many succeeded.
    #[inline(always)]
    fn edit_batch<V>(
        &mut self,
        store: StoreId,
        edits: impl Iterator<Item = (Entity, V)>,
        quickly: impl Fn(&mut Column, usize, V) -> Result<(), V>,
        in_general: impl Fn(&mut Self, Entity, V) -> bool,
    ) -> usize {
        self.deferring_reactions(move |world| {
            let (mut edits, mut done) = (edits, 0);
            loop {
                let (directory, store) = (&world.storage.directory, &mut world.storage.stores[store]);
                let mut at_hand = None;
                let (entity, value) = loop {
                    let Some((entity, value)) = edits.next() else { return done };
                    let Some(location) = directory.get(entity) else { continue };
                    let column = match &mut at_hand {
                        Some((segment, column)) if *segment == location.segment() => column,
                        _ => match store.private_column(location.segment()) {
                            Some(column) => &mut at_hand.insert((location.segment(), &raw mut *column)).1,
                            None => break (entity, value),
                        },
                    };
                    // SAFETY: it comes from a mutable borrow of the store, which nothing has used since.
                    match quickly(unsafe { &mut **column }, location.row(), value) {
                        Ok(()) => done += 1,
                        Err(value) => break (entity, value),
                    }
                };
                done += usize::from(in_general(world, entity, value));
            }
        })
    }
}
