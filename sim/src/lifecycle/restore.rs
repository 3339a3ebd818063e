//! Works out again all that follows from the state and is not saved with it.

use cogline_ecs::{All, Bundle, Component, Entity, Without, World};

use super::{inserters_awake, machines_awake};
use crate::blueprint::{EntityIndex, Sites};
use crate::catalog::Catalog;
use crate::clock::Clock;
use crate::entity::{Building, Disabled, SiteMap};
use crate::error::Error;
use crate::inserters::Inserter;
use crate::power::{Balances, Capacitor, Demand};
use crate::production::{Assembler, Furnace};
use crate::resources::Resources;
use crate::slots::{Ledger, Ring, SlotFilters, Slots};

/// Readies a world that has been loaded, forked or edited by hand.
pub(crate) fn restore(world: &mut World) -> Result<(), Error> {
    let content = &world.the::<Catalog>().content;
    let (items, demand) = (content.items().len(), Demand::new(content.grids().len()));
    world.the_mut::<Ledger>().fit(items);
    world.query_filtered::<&Capacitor, Without<Disabled>>().for_each(|capacitor| demand.connect(capacitor));
    world.insert_resource(demand);
    world.insert_resource(Balances::new());
    survey_rings(world);
    map_sites(world)?;

    let now = world.the::<Clock>().now;
    give_to_holders::<Assembler>(world, machines_awake(now))?;
    give_to_holders::<Furnace>(world, machines_awake(now))?;
    give_to_holders::<Inserter>(world, inserters_awake(now))
}

fn survey_rings(world: &mut World) {
    let mut slots = world.take::<Slots>();
    slots.fit_side_tables();
    let filters = world.the::<SlotFilters>();
    world.view::<&Ring>().for_each(|ring| slots.survey(ring.first_slot, |filter| filters.role(filter)));
    world.view::<&Inserter>().for_each(|inserter| {
        slots.note_taker(inserter.source.ring);
        slots.note_dropper(inserter.target.ring);
    });
    world.insert_resource(slots);
}

fn map_sites(world: &mut World) -> Result<(), Error> {
    let mut sites = Sites::default();
    for (building, entity) in world.view::<(&Building, Entity)>().iter() {
        let placed = sites.insert(building.at, building.size, EntityIndex::of(entity));
        placed.map_err(|(tile, by)| Error::Taken { tile, by: by.entity() })?;
    }
    world.insert_resource(SiteMap(sites));
    Ok(())
}

fn give_to_holders<T: Component>(world: &mut World, bundle: impl Bundle + Copy) -> Result<(), Error> {
    let holders: Vec<_> = world.view::<(All<&T>, Entity)>().iter().map(|(_, entity)| entity).collect();
    Ok(holders.into_iter().try_for_each(|entity| world.insert(entity, bundle))?)
}
