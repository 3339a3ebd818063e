//! A map keyed by `TypeId`.

use std::any::TypeId;
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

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

    fn write(&mut self, bytes: &[u8]) {
        self.0 = xxhash_rust::xxh3::xxh3_64_with_seed(bytes, self.0);
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
