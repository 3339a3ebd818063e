//! Copies of a whole world, for what-if runs and rollback.

use std::mem;

use super::World;
use super::hooks::Reactions;
use crate::error::Result;
use crate::reflect::Persistence;
use crate::storage::SplitCell;
use crate::type_map::TypeMap;

impl World {
    /// A copy that goes on independently, with the same ids, hooks, unread events and systems' state. Kept aside, it is
    /// a checkpoint for [`restore`](Self::restore).
    ///
    /// Plain-data columns are shared until either world writes to them, a segment at a time. All else is cloned at
    /// once. Non-`Send` resources are left out, and so are transient ones that cannot be cloned.
    ///
    /// # Errors
    /// If it meets a type that is neither plain data nor `Clone`, which the error names.
    pub fn fork(&self) -> Result<World> {
        let resources = self.resources.iter().filter(|(_, values)| {
            values.descriptor().persistence != Persistence::Transient || values.descriptor().require_clone().is_ok()
        });
        Ok(World {
            storage: self.storage.fork()?,
            clock: self.clock,
            resources: resources.map(|(id, values)| Ok((id, values.try_clone()?))).collect::<Result<_>>()?,
            thread_bound: TypeMap::default(),
            events: self
                .events
                .iter()
                .map(|(&id, log)| Ok((id, SplitCell::new(log.try_clone()?))))
                .collect::<Result<_>>()?,
            systems: self.systems.fork()?,
            reactions: Reactions::with_hooks(self.reactions.hooks.clone()),
            observers: self.observers.fork(),
            reserved: SplitCell::default(),
            hash_memo: self.hash_memo.clone(),
        })
    }

    /// Rolls back to a [`fork`](Self::fork), which can be used again. The next id goes back too, so the ids of the
    /// abandoned future are issued again. No hook is called. Non-`Send` resources stay as they are, and so do transient
    /// ones of which the checkpoint has no copy.
    pub fn restore(&mut self, checkpoint: &World) -> Result<()> {
        let mut restored = checkpoint.fork()?;
        restored.systems.inherit_claims(&self.systems);
        restored.thread_bound = mem::take(&mut self.thread_bound);
        for (id, mut resource) in mem::take(&mut self.resources).into_resources() {
            if resource.descriptor().persistence == Persistence::Transient && restored.resources.get(id).is_none() {
                // Its stamps may lie in the abandoned future, where it would count as changed until the clock got there.
                let stamps = &mut resource.stamps;
                stamps.added = stamps.added.min(restored.clock);
                stamps.changed = stamps.changed.min(restored.clock);
                restored.resources.insert(id, resource);
            }
        }
        *self = restored;
        Ok(())
    }
}
