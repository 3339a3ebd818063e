//! A world's resources, by type.
//!
//! Every run of a system looks up each resource that it takes. So, as with components, a type that the compiler knows
//! leads to its entry by an index that is a constant.

use std::any::TypeId;

use super::resources::StoredResource;
use crate::reflect::TypeKey;
use crate::storage::SplitCell;
use crate::type_map::hash_of;

/// Ends a chain. It is past all entries.
const END: u32 = u32::MAX;

struct Entry {
    key: TypeId,
    /// The next entry whose type has the same chain.
    next: u32,
    resource: SplitCell<StoredResource>,
}

/// Its order depends on what has come and gone, so whatever walks it sorts by name first.
pub(crate) struct ResourceTable<const CHAINS: usize = 256> {
    /// The first entry of each chain.
    chains: Box<[u32; CHAINS]>,
    entries: Vec<Entry>,
}

impl<const CHAINS: usize> Default for ResourceTable<CHAINS> {
    fn default() -> Self {
        Self { chains: Box::new([END; CHAINS]), entries: Vec::new() }
    }
}

impl<const CHAINS: usize> ResourceTable<CHAINS> {
    #[inline(always)]
    fn position(&self, key: TypeId) -> Option<usize> {
        let mut position = self.chains[hash_of(key) % CHAINS] as usize;
        loop {
            let entry = self.entries.get(position)?;
            if entry.key == key {
                return Some(position);
            }
            position = entry.next as usize;
        }
    }

    /// The resource holds one value, of the type `key`.
    #[inline(always)]
    pub fn get(&self, key: TypeId) -> Option<&SplitCell<StoredResource>> {
        Some(&self.entries[self.position(key)?].resource)
    }

    #[inline(always)]
    pub fn get_mut(&mut self, key: TypeId) -> Option<&mut StoredResource> {
        self.position(key).map(|position| self.entries[position].resource.get_mut())
    }

    /// Adds a resource, or replaces the one of its type.
    ///
    /// # Panics
    /// Unless it holds one value, of the type `key`.
    pub fn insert(&mut self, key: TypeId, resource: StoredResource) {
        assert!(resource.len() == 1 && resource.descriptor().key == TypeKey::Rust(key));
        if let Some(old) = self.get_mut(key) {
            *old = resource;
            return;
        }
        let next = std::mem::replace(&mut self.chains[hash_of(key) % CHAINS], self.entries.len() as u32);
        self.entries.push(Entry { key, next, resource: SplitCell::new(resource) });
    }

    pub fn remove(&mut self, key: TypeId) -> Option<StoredResource> {
        let (position, last) = (self.position(key)?, self.entries.len() - 1);
        *self.link_to(position) = self.entries[position].next;
        if position != last {
            *self.link_to(last) = position as u32;
        }
        Some(self.entries.swap_remove(position).resource.into_inner())
    }

    /// What leads to an entry: the start of its chain, or the entry before it.
    fn link_to(&mut self, position: usize) -> &mut u32 {
        let first = &mut self.chains[hash_of(self.entries[position].key) % CHAINS];
        let mut earlier = *first as usize;
        if earlier == position {
            return first;
        }
        while self.entries[earlier].next as usize != position {
            earlier = self.entries[earlier].next as usize;
        }
        &mut self.entries[earlier].next
    }

    pub fn values(&self) -> impl Iterator<Item = &SplitCell<StoredResource>> {
        self.entries.iter().map(|entry| &entry.resource)
    }

    pub fn iter(&self) -> impl Iterator<Item = (TypeId, &StoredResource)> {
        self.entries.iter().map(|entry| (entry.key, &*entry.resource))
    }

    pub fn into_resources(self) -> impl Iterator<Item = (TypeId, StoredResource)> {
        self.entries.into_iter().map(|entry| (entry.key, entry.resource.into_inner()))
    }
}

impl FromIterator<(TypeId, StoredResource)> for ResourceTable {
    fn from_iter<I: IntoIterator<Item = (TypeId, StoredResource)>>(resources: I) -> Self {
        let mut table = Self::default();
        resources.into_iter().for_each(|(key, resource)| table.insert(key, resource));
        table
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::change::Stamp;
    use crate::reflect::Description;
    use crate::storage::Values;

    fn entry<const N: usize>() -> (TypeId, StoredResource) {
        let mut values = Values::of(Description::<[u8; N]>::new());
        values.push([0u8; N]);
        (TypeId::of::<[u8; N]>(), StoredResource::new(values, Stamp::default()))
    }

    #[test]
    fn resources_that_share_chains_are_found_whichever_others_have_gone() {
        let makers = [entry::<0>, entry::<1>, entry::<2>, entry::<3>, entry::<4>];
        for gone in 0..1 << makers.len() {
            let mut table = ResourceTable::<2>::default();
            makers.iter().map(|make| make()).for_each(|(key, resource)| table.insert(key, resource));
            let is_gone = |size: usize| gone >> size & 1 == 1;
            for size in (0..makers.len()).filter(|&size| is_gone(size)) {
                assert!(table.remove(makers[size]().0).is_some());
            }
            for (size, make) in makers.iter().enumerate() {
                let found = table.get(make().0).map(|resource| resource.descriptor().layout.size());
                assert_eq!(found, (!is_gone(size)).then_some(size));
            }
        }
    }
}
