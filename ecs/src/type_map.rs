//! Maps keyed by `TypeId`.

use std::any::TypeId;
use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, Hasher};
use std::sync::Arc;

/// Its order is not stable, so whatever walks one sorts by name first.
pub(crate) type TypeMap<V> = HashMap<TypeId, V, BuildHasherDefault<PassThrough>>;

/// A `TypeId` is a hash already, and a constant, so this costs nothing at run time.
#[derive(Default)]
pub(crate) struct PassThrough(u64);

impl Hasher for PassThrough {
    #[inline]
    fn write_u64(&mut self, bits: u64) {
        self.0 ^= bits;
    }

    #[inline]
    fn write_u128(&mut self, bits: u128) {
        self.0 ^= bits as u64;
    }

    fn write(&mut self, bytes: &[u8]) {
        self.0 = twox_hash::XxHash3_64::oneshot_with_seed(self.0, bytes);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}

/// A constant, for a type that the compiler knows.
#[inline(always)]
pub(crate) fn hash_of(key: TypeId) -> usize {
    BuildHasherDefault::<PassThrough>::new().hash_one(key) as usize
}

/// A `TypeMap` of numbers, for the lookups that every call on one entity makes.
///
/// In front of the map is an array whose index, for a type that the compiler knows, is a constant. Forks share both.
#[derive(Clone)]
pub(crate) struct TypeIndex {
    front: Arc<[(TypeId, usize); FRONT]>,
    all: Arc<TypeMap<usize>>,
}

const FRONT: usize = 256;

/// The type and the number that mark a free place.
struct Free;
const FREE: usize = usize::MAX;

impl Default for TypeIndex {
    fn default() -> Self {
        Self { front: Arc::new([(TypeId::of::<Free>(), FREE); FRONT]), all: Arc::default() }
    }
}

impl TypeIndex {
    #[inline(always)]
    fn place(key: TypeId) -> usize {
        hash_of(key) % FRONT
    }

    #[inline(always)]
    pub fn get(&self, key: TypeId) -> Option<usize> {
        let (found, value) = self.front[Self::place(key)];
        match value {
            _ if found == key => Some(value),
            FREE => None,
            _ => self.get_behind(key),
        }
    }

    #[cold]
    fn get_behind(&self, key: TypeId) -> Option<usize> {
        self.all.get(&key).copied()
    }

    pub fn insert(&mut self, key: TypeId, value: usize) {
        Arc::make_mut(&mut self.front)[Self::place(key)] = (key, value);
        Arc::make_mut(&mut self.all).insert(key, value);
    }
}
