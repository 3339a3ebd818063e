//! A disabled entity neither acts, draws nor supplies, and afterwards goes on where it stopped. Its slots can still
//! be reached, but a disabled source gives nothing and a disabled sink takes nothing.

use cogline_ecs::{Entity, World};

use super::{ring_of, wake, with_stock};
use crate::clock::{Clock, WorkTime};
use crate::entity::Disabled;
use crate::inserters::Inserter;
use crate::power::{Capacitor, Demand};
use crate::production::{Assembler, Furnace};
use crate::resources::Resources;
use crate::vehicles::Vehicle;

/// Does nothing to an entity that is disabled or gone.
pub(crate) fn disable(world: &mut World, entity: Entity) {
    let since = world.the::<Clock>().now;
    if !world.has::<Disabled>(entity) && world.insert(entity, Disabled { since }).is_ok() {
        switch(world, entity, false);
    }
}

/// Does nothing to an entity that is enabled or gone.
pub(crate) fn enable(world: &mut World, entity: Entity) {
    let Ok(Disabled { since }) = world.remove(entity) else { return };
    let ticks = world.the::<Clock>().now.saturating_sub(since);
    let pause = WorkTime::of(ticks);
    world.instances_mut::<Assembler>(entity).iter_mut().for_each(|assembler| assembler.craft.postpone(pause));
    world.instances_mut::<Furnace>(entity).iter_mut().for_each(|furnace| furnace.craft.postpone(pause));
    world.instances_mut::<Inserter>(entity).iter_mut().for_each(|inserter| inserter.postpone(pause));
    if let Some(vehicle) = world.get_mut::<Vehicle>(entity) {
        vehicle.postpone(ticks);
    }
    switch(world, entity, true);
}

fn switch(world: &mut World, entity: Entity, on: bool) {
    with_stock(world, |world, stock| stock.set_open(ring_of(world, entity), on));
    if let Some(capacitor) = world.get_mut::<Capacitor>(entity) {
        capacitor.rest();
        let (capacitor, demand) = (*capacitor, world.the::<Demand>());
        if on { demand.connect(&capacitor) } else { demand.disconnect(&capacitor) }
    }
    wake(world, entity);
}
