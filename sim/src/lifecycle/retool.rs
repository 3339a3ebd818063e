//! An assembler changes its recipe: its slots leave the ring, and those of the new recipe take their place.

use std::ops::Range;
use std::sync::Arc;

use cogline_ecs::{Entity, World};

use super::{ring_of, wake};
use crate::alarm::Alarm;
use crate::catalog::Catalog;
use crate::clock::Clock;
use crate::content::RecipeId;
use crate::entity::Disabled;
use crate::error::Error;
use crate::inserters::{Inserter, InserterAlarm};
use crate::power::{Burner, Capacitor, Demand};
use crate::production::{Assembler, Craft, Furnace, MachineKinds};
use crate::resources::Resources;
use crate::slots::{End, Ledger, Ring, SlotFilters, SlotId, Slots, Store};
use crate::units::Power;
use crate::vehicles::Stop;

/// The entity must have this assembler. What its slots held counts as consumed.
pub(crate) fn retool(world: &mut World, entity: Entity, instance: usize, recipe: RecipeId) -> Result<(), Error> {
    let (old, content) = (world.instances::<Assembler>(entity)[instance].craft, &world.the::<Catalog>().content);
    let (content, old_kind) = (Arc::clone(content), &world.the::<MachineKinds>()[old.kind]);
    if old.recipe(old_kind) == Some(recipe) {
        return Ok(());
    }
    if world.the::<Slots>().all().len() + content[recipe].inputs.len() + content[recipe].outputs.len() > Slots::LIMIT {
        return Err(Error::Limit { what: "slots", limit: Slots::LIMIT });
    }
    lower_demand(world, entity, old.drawn(old_kind));
    let kind = world.the_mut::<MachineKinds>().with_recipe(old.kind, recipe, &content);

    let old_ring = ring_of(world, entity);
    let mut slots = world.take::<Slots>();
    let members = |slots: &Slots, ring| slots.ring(ring).map(|slot| slot.id).filter(|&id| id != SlotId::NONE).collect();
    let mut ids: Vec<_> = members(&slots, old_ring);
    let own = own_slots(world, entity, instance, &ids);
    for slot in ids[own.clone()].iter().map(|&id| &slots[id]).filter(|slot| slot.count() > 0) {
        world.the::<Ledger>().consume(slot.item(), slot.count().into());
    }
    let displaced = slots.link(&ids[own.clone()]);
    slots.free_ring(displaced);

    let role = |filter| world.the::<SlotFilters>().role(filter);
    let mut fresh = slots.new_ring();
    world.the::<MachineKinds>()[kind].add_slots(&mut fresh);
    let first_slot = fresh.finish(role);
    ids.splice(own, members(&slots, first_slot));
    let ring = slots.link(&ids);
    slots.survey(ring, role);
    if old_ring != SlotId::NONE {
        redirect(world, &mut slots, old_ring, ring);
    }
    world.insert_resource(slots);

    let craft = &mut world.instances_mut::<Assembler>(entity)[instance].craft;
    *craft = Craft::new(kind, first_slot);
    craft.first_store_slot = old.first_store_slot;
    world.insert(entity, Ring { first_slot: ring })?;
    wake(world, entity);
    Ok(())
}

/// Where an assembler's slots lie in its ring; if it has none, where they would.
fn own_slots(world: &World, entity: Entity, instance: usize, ring: &[SlotId]) -> Range<usize> {
    let assemblers = &world.instances::<Assembler>(entity)[instance..];
    let later: Vec<_> = (assemblers[1..].iter().map(|assembler| assembler.craft.first_slot))
        .chain(world.instances::<Furnace>(entity).iter().map(|furnace| furnace.craft.first_slot))
        .chain(world.get::<Store>(entity).map(|store| store.first_slot))
        .chain(world.instances::<Burner>(entity).iter().map(|burner| burner.first_slot))
        .collect();
    let end = ring.iter().position(|id| later.contains(id)).unwrap_or(ring.len());
    ring.iter().position(|&id| id == assemblers[0].craft.first_slot).unwrap_or(end)..end
}

fn lower_demand(world: &mut World, entity: Entity, power: Power) {
    let Some(capacitor) = world.get_mut::<Capacitor>(entity) else { return };
    let before = *capacitor;
    capacitor.demand.0 -= power.0;
    let after = *capacitor;
    if !world.has::<Disabled>(entity) {
        world.the::<Demand>().disconnect(&before);
        world.the::<Demand>().connect(&after);
    }
}

/// Has inserters and routes start afresh at the ring, whose first slot may be another now.
fn redirect(world: &mut World, slots: &mut Slots, old: SlotId, new: SlotId) {
    let ringing = Alarm::ringing(world.the::<Clock>().now);
    world.query::<(&mut Inserter, &mut InserterAlarm)>().for_each(|(inserter, alarm)| {
        if inserter.source.ring == old {
            (inserter.source, alarm.0) = (End::of(new), ringing);
            slots.note_taker(new);
        }
        if inserter.target.ring == old {
            (inserter.target, alarm.0) = (End::of(new), ringing);
            slots.note_dropper(new);
        }
    });
    world.query::<&mut Stop>().for_each(|stop| stop.ring = if stop.ring == old { new } else { stop.ring });
}
