//! What a library implements to take part.

use std::ops::Range;

use crate::Shape;

/// Work on a world that is prepared once and run many times, so that it may keep its queries.
pub type Pass<S> = Box<dyn FnMut(&mut S)>;

/// The operations from which most workloads are made. The functions named here are in [`crate::rules`].
///
/// Operations take whole lists, so that a library can borrow its storage once for all of them.
pub trait Store: Sized + 'static {
    /// The library's handle for an entity.
    type Id: Copy + 'static;

    /// Spawns a `Position` and a `Velocity` for each index, by the library's bulk call.
    fn spawn_batch(&mut self, indices: Range<u32>);

    /// Spawns the same one call at a time, and appends the ids.
    fn spawn(&mut self, indices: Range<u32>, ids: &mut Vec<Self::Id>);

    /// Spawns one entity of any shape. This is never timed.
    fn spawn_shaped(&mut self, index: u32, shape: Shape);

    /// Despawns the entities in the order given.
    fn despawn(&mut self, ids: &[Self::Id]);

    /// Gives each entity a `Boost`, of `boost(its place in the list)`.
    fn add_boosts(&mut self, ids: &[Self::Id]);

    /// Takes each entity's `Boost` away.
    fn remove_boosts(&mut self, ids: &[Self::Id]);

    /// Looks up each entity's `Position`, and sums `read` of them.
    fn read_positions(&mut self, ids: &[Self::Id]) -> u64;

    /// `advance` for each `Position` and `Velocity`.
    fn advance(&mut self) -> Pass<Self>;

    /// `lift` for each `Position` and `Boost`.
    fn lift(&mut self) -> Pass<Self>;

    /// `recharge` for each `Charge`.
    fn recharge(&mut self) -> Pass<Self>;

    /// `orbit` for each `Position` and `Velocity`, in parallel. Rayon's global pool already has `threads` threads.
    fn orbit(&mut self, threads: usize) -> Pass<Self>;

    /// One run of the library's scheduler over three systems: `advance`, `recharge`, then `fall`.
    fn schedule(&mut self) -> Pass<Self>;

    /// The wrapping sum of the digests of every `Position`, `Velocity`, `Charge` and `Boost`.
    fn checksum(&mut self) -> u64;
}

/// A store that can go to bytes and back. Its entities all have a `Position` and a `Velocity`, and nothing else.
pub trait SavedStore: Store {
    /// Writes every entity with its id.
    fn save(&mut self) -> Vec<u8>;

    /// Makes a new world from what `save` wrote.
    fn load(&self, bytes: &[u8]) -> Self;
}

/// One way to give an entity several components of one type.
pub trait InstanceStore: Sized + 'static {
    /// Spawns an entity with `Owner(index)`, and a part for each of `parts(index)`. This is never timed.
    fn spawn_owner(&mut self, index: u32);

    /// `credit`s each part with its owner's value.
    fn credit_parts(&mut self) -> Pass<Self>;

    /// `credit`s each owner with the value of each of its parts.
    fn credit_owners(&mut self) -> Pass<Self>;

    /// The wrapping sum of the digests of every owner and part.
    fn checksum(&mut self) -> u64;
}
