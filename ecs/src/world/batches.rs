//! Adding or removing one component type on many entities.
//!
//! These keep 64 rows at hand for as long as the entities stay among them, so ids in order are the quickest.

use super::World;
use crate::component::Component;
use crate::entity::Entity;
use crate::storage::WordEdit;

impl World {
    /// As [`insert`](Self::insert) for each pair, but quicker. Entities that are gone are passed over. Returns how many
    /// values went in. Hooks' commands run after the last.
    pub fn insert_batch<T: Component>(&mut self, pairs: impl IntoIterator<Item = (Entity, T)>) -> usize {
        // SAFETY: `edit_batch` gives a word of `T`, and a bit of it.
        let quickly = |word: &mut WordEdit<'_, T>, bit, value| unsafe { word.put(bit, value) };
        let in_general = |world: &mut Self, entity, value| world.insert(entity, value).is_ok();
        self.deferring_reactions(|world| world.edit_batch(pairs.into_iter(), quickly, in_general))
    }

    /// Drops the component, or all its instances, from each of the entities that holds it. Returns how many did. Hooks'
    /// commands run after the last.
    pub fn remove_batch<T: Component>(&mut self, entities: impl IntoIterator<Item = Entity>) -> usize {
        // SAFETY: `edit_batch` gives a word of `T`, and a bit of it.
        let quickly = |word: &mut WordEdit<'_, T>, bit, ()| unsafe { word.take(bit) }.map(drop).ok_or(());
        let in_general = |world: &mut Self, entity, ()| world.remove::<T>(entity).is_ok();
        let pairs = entities.into_iter().map(|entity| (entity, ()));
        self.deferring_reactions(|world| world.edit_batch(pairs, quickly, in_general))
    }

    /// Tries each edit `quickly`, and otherwise `in_general`. Returns how many succeeded.
    #[inline(always)]
    fn edit_batch<T: Component, V>(
        &mut self,
        mut edits: impl Iterator<Item = (Entity, V)>,
        quickly: impl Fn(&mut WordEdit<'_, T>, usize, V) -> Result<(), V>,
        in_general: impl Fn(&mut Self, Entity, V) -> bool,
    ) -> usize {
        let (store, mut done, mut next) = (self.storage.register::<T>(), 0, edits.next());
        'edits: while let Some((mut entity, mut value)) = next {
            let (directory, store) = (&self.storage.directory, &mut self.storage.stores[store]);
            if let Some(first) = directory.get(entity)
                && let Some(column) = store.private_column(first.segment())
                && let Some(mut word) = column.edit_word(first.row() / 64)
            {
                let mut location = first;
                value = loop {
                    if let Err(refused) = quickly(&mut word, location.row() % 64, value) {
                        break refused;
                    }
                    done += 1;
                    let Some(following) = edits.next() else { return done };
                    let Some(near) = directory.get(following.0).filter(|near| near.is_in_word_of(first)) else {
                        next = Some(following);
                        continue 'edits;
                    };
                    (location, (entity, value)) = (near, following);
                };
            }
            done += usize::from(in_general(self, entity, value));
            next = edits.next();
        }
        done
    }
}
