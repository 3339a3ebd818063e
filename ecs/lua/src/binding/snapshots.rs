//! The store's state hash, snapshots and diffs. They leave out Lua components, which are transient types.

use cogline_ecs::snapshot::{Loader, Saver, State};
use cogline_ecs::{Layout, Options};

use super::call::Call;
use super::entry::Results;
use super::stack::{Slot, Stack};
use super::worlds::sweep_objects;
use crate::error::Result;

fn snapshot_argument<'a>(stack: Stack, slot: Slot) -> Result<&'a [u8]> {
    stack.string(slot).ok_or_else(|| error!("a snapshot is a string, not {}", stack.describe(slot)))
}

pub(super) fn hash(call: Call<'_>) -> Results {
    call.stack.push_integer(call.state.store(|store| Ok(store.world().state_hash()?))? as i64);
    Ok(1)
}

pub(super) fn snapshot(call: Call<'_>) -> Results {
    let bytes = call.state.store(|store| Ok(Saver::new().to_bytes(store.world())?))?;
    call.stack.push_string_guarded(&bytes).map(|()| 1)
}

/// `(snapshot, snapshot)`. Returns every difference as text, or nothing.
pub(super) fn diff(stack: Stack) -> Results {
    let (old, new) = (State::read(snapshot_argument(stack, 1)?)?, State::read(snapshot_argument(stack, 2)?)?);
    let diff = old.diff(&new);
    if diff.is_empty() { Ok(0) } else { stack.push_string_guarded(format!("{diff:#}").as_bytes()).map(|()| 1) }
}

pub(super) fn restore(call: Call<'_>) -> Results {
    let snapshot = snapshot_argument(call.stack, 2)?;
    call.state.store(|store| {
        let known = store.world().component_types();
        let loader = Loader::new().options(Options::new().layout(Layout::Sorted));
        let world = known.iter().fold(loader, Loader::component_type).load(snapshot)?;
        let mut held = world.memory().components.into_iter().filter(|used| used.holders > 0);
        if let Some(unknown) = held.find(|used| !known.contains(&used.component)) {
            fail!("the snapshot has `{}`, which this world has not registered", unknown.component.name());
        }
        store.restart(world).map(drop)
    })?;
    sweep_objects(call)
}
