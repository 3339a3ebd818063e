//! Works out again all that follows from the state and is not saved with it.

use cogline_ecs::{Entity, Without, World};

use super::past_work::PastWork;
use super::ports;
use crate::base::error::Error;
use crate::base::resources::Resources;
use crate::buildings::KINDS;
use crate::factory::ports::PortIndex;
use crate::factory::power::{Balances, Capacitor, Demand};
use crate::factory::reader::ContentNames;
use crate::factory::slots::{Ledger, Ring, SlotFilters, Slots};
use crate::factory::{Building, Catalog, Disabled, EntityIndex, SiteMap, Sites};

/// Readies a world that has been loaded, forked or edited by hand.
pub(crate) fn restore(world: &mut World) -> Result<(), Error> {
    let content = &world.expect_resource::<Catalog>().content;
    let items = content.items().len();
    let demand = Demand::new(content.grids().len());
    world.expect_resource_mut::<Ledger>().fit(items);
    world.query_filtered::<&Capacitor, Without<Disabled>>().for_each(|capacitor| demand.connect(capacitor));
    world.insert_resource(demand);
    world.insert_resource(Balances::new());
    survey_rings(world);
    map_sites(world)?;
    ports::note(world, None);
    world.remove_resource::<PortIndex>();
    world.remove_resource::<PastWork>();
    world.remove_resource::<ContentNames>();
    for kind in KINDS {
        kind.restore(world)?;
    }
    ports::settle_quietly(world);
    Ok(())
}

fn survey_rings(world: &mut World) {
    let mut slots = world.take_resource::<Slots>();
    slots.fit_side_tables();
    slots.reset_alarms(false, false, world.next_entity());
    slots.find_accounts(|sink| world.expect_resource::<Ledger>().account_of(sink));
    let filters = world.expect_resource::<SlotFilters>();
    world.view::<&Ring>().for_each(|ring| slots.survey(ring.first_slot, |filter| filters.role(filter)));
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
