//! The rules that a state keeps, checked one by one. A world that comes from outside is checked before it runs.

use cogline_ecs::{All, Entity, Resource, World};

use super::summary::count_stock;
use crate::catalog::{Catalog, Directory};
use crate::clock::Clock;
use crate::content::{Content, FilterId, GridId, ItemId};
use crate::events::Agenda;
use crate::inserters::{Inserter, InserterKinds, Reach};
use crate::power::{Accumulator, Burner, Capacitor, Generator, Grids};
use crate::production::{Assembler, Craft, Furnace, MachineKinds};
use crate::resources::Resources;
use crate::slots::{Chest, End, Ledger, Ring, Sink, SlotFilters, SlotId, Slots, Source};
use crate::vehicles::{Dock, Stop, Vehicle};

type Verdict<T = ()> = Result<T, String>;

/// Says which rule is broken, if any is.
pub(super) fn verify(world: &World) -> Verdict {
    has::<Clock>(world)?;
    has::<Slots>(world)?;
    has::<Ledger>(world)?;
    has::<Grids>(world)?;
    has::<Catalog>(world)?;
    has::<Directory>(world)?;
    has::<Agenda>(world)?;
    has::<SlotFilters>(world)?;
    has::<MachineKinds>(world)?;
    has::<InserterKinds>(world)?;
    let content = &world.the::<Catalog>().content;
    verify_components(world, content, &Rings::trace(world, content)?)?;
    verify_books(world, content)
}

fn has<R: Resource>(world: &World) -> Verdict {
    let name = std::any::type_name::<R>().rsplit("::").next().unwrap_or_default();
    ensure(world.resource::<R>().is_some(), || format!("it has no `{name}`"))
}

fn ensure(holds: bool, fault: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(fault()) }
}

/// For each slot that is in use, its ring.
struct Rings(Vec<Option<SlotId>>);

impl Rings {
    /// Walks every ring and the free list, which between them hold each slot once.
    fn trace(world: &World, content: &Content) -> Verdict<Self> {
        let slots = world.the::<Slots>();
        let all = slots.all();
        ensure(all.first().is_some_and(|none| none.next == SlotId::NONE && none.count() == 0), || {
            "slot 0 is in use".into()
        })?;
        let (mut rings, mut seen) = (vec![None; all.len()], vec![false; all.len()]);
        (rings[0], seen[0]) = (Some(SlotId::NONE), true);
        let mut visit = |id: SlotId| {
            let slot =
                all.get(id.index()).filter(|slot| slot.id == id).ok_or_else(|| format!("there is no slot {}", id.0))?;
            ensure(!std::mem::replace(&mut seen[id.index()], true), || format!("slot {} is reached twice", id.0))?;
            let is_known =
                slot.item().index() < content.items().len() || slot.item() == ItemId::NONE && slot.count() == 0;
            ensure(is_known, || format!("slot {} holds an unknown item", id.0)).map(|()| slot)
        };
        for ring in world.view::<&Ring>().iter().map(|ring| ring.first_slot).filter(|&ring| ring != SlotId::NONE) {
            let mut upcoming = Some(ring);
            while let Some(id) = upcoming {
                upcoming = Some(visit(id)?.next).filter(|&next| next != ring);
                rings[id.index()] = Some(ring);
            }
        }
        let mut id = slots.first_free();
        while id != SlotId::NONE {
            let slot = visit(id)?;
            ensure(slot.count() == 0, || format!("the free slot {} holds items", id.0))?;
            id = slot.next;
        }
        let lost = seen.iter().position(|seen| !seen);
        lost.map_or(Ok(Self(rings)), |lost| Err(format!("slot {lost} is neither in a ring nor free")))
    }

    fn has_end(&self, end: End) -> bool {
        self.0.get(end.slot.index()) == Some(&Some(end.ring))
    }

    fn are_own(&self, ring: Option<&Ring>, slots: &[SlotId]) -> bool {
        let is_own = |ring, slot| slot == SlotId::NONE || self.has_end(End { ring, slot });
        ring.is_some_and(|ring| slots.iter().all(|&slot| is_own(ring.first_slot, slot)))
    }
}

fn verify_components(world: &World, content: &Content, rings: &Rings) -> Verdict {
    let (machines, inserters) = (world.the::<MachineKinds>(), world.the::<InserterKinds>());
    let is_grid = |grid: GridId| grid.index() < content.grids().len();
    let is_filter = |filter: FilterId| filter.index() < content.filters().len();
    let is_sound = |craft: &Craft, ring| {
        machines.get(craft.kind).is_some() && rings.are_own(ring, &[craft.first_slot, craft.first_store_slot])
    };
    macro_rules! each {
        ($name:literal, $($term:ty),+ => |$($item:ident),+| $holds:expr) => {
            for ($($item),+, entity) in world.view::<($($term),+, Entity)>().iter() {
                ensure($holds, || format!("the {} of entity {entity} points at something that is not there", $name))?;
            }
        };
    }
    each!("chest", &Chest, Option<&Ring> => |chest, ring| chest.slots > 0 && rings.are_own(ring, &[chest.first_slot]));
    each!("source", &Source, Option<&Ring> => |source, ring| rings.are_own(ring, &[source.slot]));
    each!("sink", &Sink, Option<&Ring> => |sink, ring| rings.are_own(ring, &[sink.slot]));
    each!("assembler", &Assembler, Option<&Ring> => |machine, ring| is_sound(&machine.craft, ring));
    each!("furnace", &Furnace, Option<&Ring> => |machine, ring| is_sound(&machine.craft, ring));
    each!("inserter", &Inserter => |arm| {
        let holds_an_item = arm.hand.count == 0 || arm.hand.item.index() < content.items().len();
        inserters.get(arm.kind).is_some() && rings.has_end(arm.source) && rings.has_end(arm.target) && holds_an_item
    });
    each!("inserter", &Reach, All<&Inserter> => |reach, arms| (reach.inserter as usize) < arms.len());
    each!("burner", &Burner, Option<&Ring> => |burner, ring| {
        rings.are_own(ring, &[burner.first_slot]) && is_filter(burner.filter)
    });
    each!("capacitor", &Capacitor => |capacitor| capacitor.grid().is_none_or(is_grid));
    each!("generator", &Generator => |generator| is_grid(generator.grid));
    each!("accumulator", &Accumulator => |accumulator| is_grid(accumulator.grid));
    each!("dock", &Dock, Option<&Ring> => |dock, ring| rings.are_own(ring, &[dock.takes, dock.gives, dock.cell]));
    each!("route", &Stop => |stop| rings.has_end(End::of(stop.ring)) && is_filter(stop.load) && is_filter(stop.unload));
    each!("vehicle", &Vehicle, All<&Stop> => |vehicle, route| vehicle.fits(route));
    Ok(())
}

fn verify_books(world: &World, content: &Content) -> Verdict {
    for ((id, item), stock) in content.items().zip(count_stock(world)) {
        let totals = world.the::<Ledger>().totals(id);
        let booked = totals.initial.wrapping_add(totals.produced).wrapping_sub(totals.consumed);
        ensure(booked == stock, || {
            format!("the books have {booked} of `{}`, but slots and hands hold {stock}", item.name)
        })?;
    }
    for (id, grid) in content.grids() {
        let figures = world.the::<Grids>().figures(id);
        let sides = [figures.generated, figures.discharged, figures.delivered, figures.charged].map(|energy| energy.0);
        let balances = sides[0].wrapping_add(sides[1]) == sides[2].wrapping_add(sides[3]);
        ensure(balances || sides.contains(&u64::MAX), || {
            format!("the energy of the grid `{}` does not add up", grid.name)
        })?;
    }
    Ok(())
}
