//! An entity's parts as a list inside one component: with child entities, the peers' ways to have several of a type.

use std::ops::DerefMut;

use cogline_bench_harness::{Digest, rules};

/// The parts on the heap.
pub(crate) type Boxed = Vec<u32>;

/// The parts inside the component, which has room for the most that an entity has.
pub(crate) type Inline = smallvec::SmallVec<[u32; 4]>;

pub(crate) trait PartList: FromIterator<u32> + DerefMut<Target = [u32]> + Send + Sync + 'static {
    fn of(index: u32) -> Self {
        rules::parts(index).collect()
    }

    #[inline(always)]
    fn credit_each(&mut self, owner: u32) {
        self.iter_mut().for_each(|part| rules::credit(part, owner));
    }

    #[inline(always)]
    fn credit_to(&self, owner: &mut u32) {
        self.iter().for_each(|part| rules::credit(owner, *part));
    }

    fn digest_with(&self, owner: u32) -> u64 {
        self.iter().map(Digest::digest).fold(owner.digest(), u64::wrapping_add)
    }
}

impl PartList for Boxed {}
impl PartList for Inline {}
