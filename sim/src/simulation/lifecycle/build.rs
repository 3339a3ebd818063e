//! Makes entities from their specs, on any tick.

use std::any::TypeId;
use std::sync::Arc;

use cogline_ecs::{Entity, EntityBuilder, World};

use super::changes::{self, ChangeKind};
use super::ports;
use super::wake::{prepare_edit, wake};
use crate::base::clock::Clock;
use crate::base::content::Content;
use crate::base::error::Error;
use crate::base::resources::Resources;
use crate::base::units::{Tick, Tile};
use crate::blueprint::{Block, Placed};
use crate::buildings::{EntitySpec, check_mixing};
use crate::creatures;
use crate::factory::ports::Change;
use crate::factory::power::Demand;
use crate::factory::slots::{Ledger, Ring, SlotFilters, SlotId, Slots, ring_of};
use crate::factory::{Building, Catalog, EntityIndex, Estimator, Needs, Site, SiteMap, Spec};

/// Builds the entities of a new world. Their buildings are on the site map already.
pub(crate) fn build_blocks(world: &mut World, blocks: &[Block]) -> Result<(), Error> {
    let content = Arc::clone(&world.expect_resource::<Catalog>().content);
    let mut estimator = Estimator::new(&content);
    let mut context = BuildContext::open(world);
    for block in blocks {
        let needs: Vec<_> = block.entities.iter().map(|spec| spec.needs(&mut estimator)).collect();
        let slots = needs.iter().map(|needs| needs.slots).sum::<u64>().saturating_mul(block.count.into());
        context.slots.reserve(slots.min(Slots::LIMIT as u64) as usize);
        for placed in block.placed() {
            context.spawn(world, &placed, needs[placed.member()])?;
        }
    }
    context.close(world);
    for placed in blocks.iter().flat_map(Block::placed) {
        connect(world, &placed)?;
    }
    ports::note(world, None);
    ports::settle_quietly(world);
    Ok(())
}

/// Refuses one more entity for a running factory, if it has no room there.
pub(crate) fn check_one(world: &World, spec: &EntitySpec) -> Result<(), Error> {
    if let Some(at) = spec.at {
        creatures::check_room(world, spec.creature(), at)?;
        for tile in spec.size.tiles(at).filter(|_| spec.is_building()) {
            check_tile(world, tile)?;
            creatures::check_ground(world, tile)?;
        }
        check_mixing(world, at, spec.size, &spec.pipes)?;
    }
    let needs = spec.needs(&mut Estimator::new(&world.expect_resource::<Catalog>().content));
    check_limits(world, world.expect_resource(), world.expect_resource(), spec, needs)
}

/// Refuses a tile that a building covers.
pub(super) fn check_tile(world: &World, tile: Tile) -> Result<(), Error> {
    let building = world.expect_resource::<SiteMap>().0.get(tile);
    building.map_or(Ok(()), |by| Err(Error::Taken { tile, by: by.entity() }))
}

/// Refuses an entity before anything is changed, going by the most that it could need.
fn check_limits(
    world: &World,
    slots: &Slots,
    filters: &SlotFilters,
    spec: &EntitySpec,
    needs: Needs,
) -> Result<(), Error> {
    if needs.slots + slots.all().len() as u64 > Slots::LIMIT as u64 {
        return Err(Error::Limit { what: "slots", limit: Slots::LIMIT });
    }
    if needs.filters > filters.room() as u64 {
        return Err(Error::Limit { what: "kinds of filtered slot", limit: SlotFilters::LIMIT });
    }
    try_each_spec(spec, |spec, instance| spec.check_room(world, instance))
}

/// Builds one more entity in a running factory, for a caller that knows that no wall and no creature is in the way. If
/// that is refused, the state is as it was.
pub(crate) fn build_part(world: &mut World, spec: &EntitySpec) -> Result<Entity, Error> {
    prepare_edit(world);
    let entity = world.next_entity();
    let index = EntityIndex::of(entity);
    let placed = Placed { index, first_of_copy: index, at: spec.at, spec };
    let building = building_of(&placed);
    if let Some(Building { at, size }) = building {
        let sites = &mut world.expect_resource_mut::<SiteMap>().0;
        sites.insert(at, size, index).map_err(|(tile, by)| Error::Taken { tile, by: by.entity() })?;
    }

    let needs = spec.needs(&mut Estimator::new(&world.expect_resource::<Catalog>().content));
    let mut context = BuildContext::open(world);
    let spawned = context.spawn(world, &placed, needs);
    context.close(world);
    if let Err(refusal) = spawned {
        if let Some(Building { at, size }) = building {
            world.expect_resource_mut::<SiteMap>().0.remove(at, size);
        }
        return Err(refusal);
    }

    connect(world, &placed)?;
    ports::note(world, Some(entity));
    ports::add_to_index(world, entity);
    if let Some(building) = building {
        ports::repair(world, Change::Built { building, ring: ring_of(world, entity) });
    }
    ports::settle(world);
    creatures::admit(world, entity);
    changes::note(world, entity, ChangeKind::Built);
    wake(world, entity);
    Ok(entity)
}

fn building_of(placed: &Placed) -> Option<Building> {
    let at = placed.at?;
    placed.spec.is_building().then_some(Building { at, size: placed.spec.size })
}

/// Connects a new entity to those that it names or faces.
fn connect(world: &mut World, placed: &Placed) -> Result<(), Error> {
    let location = placed.location();
    try_each_spec(placed.spec, |spec, instance| spec.connect(world, &location, instance))
}

fn try_each_spec(
    entity: &EntitySpec,
    mut step: impl FnMut(&dyn Spec, usize) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut outcome = Ok(());
    entity.each_spec(&mut |spec, instance| {
        if outcome.is_ok() {
            outcome = step(spec, instance);
        }
    });
    outcome
}

/// The resources that every building draws on, out of the world for as long as building lasts.
struct BuildContext {
    now: Tick,
    content: Arc<Content>,
    slots: Slots,
    filters: SlotFilters,
    ledger: Ledger,
    demand: Demand,
    builder: EntityBuilder,
    shared: Vec<TypeId>,
}

impl BuildContext {
    fn open(world: &mut World) -> Self {
        let mut this = Self {
            now: world.expect_resource::<Clock>().now,
            content: Arc::clone(&world.expect_resource::<Catalog>().content),
            slots: world.take_resource(),
            filters: world.take_resource(),
            ledger: world.take_resource(),
            demand: world.take_resource(),
            builder: EntityBuilder::new(),
            shared: Vec::new(),
        };
        this.ledger.fit(this.content.items().len());
        this.demand.fit(this.content.grids().len());
        this
    }

    fn close(self, world: &mut World) {
        world.insert_resource(self.slots);
        world.insert_resource(self.filters);
        world.insert_resource(self.ledger);
        world.insert_resource(self.demand);
    }

    fn spawn(&mut self, world: &mut World, placed: &Placed, needs: Needs) -> Result<(), Error> {
        check_limits(world, &self.slots, &self.filters, placed.spec, needs)?;
        self.lay_out(world, placed);
        if let Some(building) = building_of(placed) {
            self.builder.add(building);
        }
        let entity = self.builder.spawn(world)?;
        debug_assert_eq!(entity, placed.index.entity());
        Ok(())
    }

    /// Gives each spec its turn at the site, and then adds the components that they share.
    fn lay_out(&mut self, world: &mut World, placed: &Placed) {
        self.shared.clear();
        let mut site = Site {
            world,
            content: &self.content,
            filters: &mut self.filters,
            ledger: &mut self.ledger,
            now: self.now,
            location: placed.location(),
            instance: 0,
            builder: &mut self.builder,
            ring: self.slots.new_ring(),
            needs_ring: false,
            store_limits: &placed.spec.store,
            store: None,
            capacitor: None,
            shared: &mut self.shared,
        };
        placed.spec.each_spec(&mut |spec, instance| {
            site.instance = instance;
            spec.build(&mut site);
        });
        creatures::equip(placed.spec.creature(), &mut site, || placed.spec.is_in_factory());

        let Site { ring, filters, needs_ring, store, capacitor, .. } = site;
        let first_slot = ring.finish(|filter| filters.role(filter));
        for slot in self.slots.ring(first_slot).filter(|slot| slot.count() > 0) {
            self.ledger.start_with(slot.item(), slot.count().into());
        }
        if first_slot != SlotId::NONE || needs_ring {
            self.builder.add(Ring { first_slot });
        }
        if let Some(store) = store {
            self.builder.add(store);
        }
        if let Some(capacitor) = capacitor {
            self.demand.connect(&capacitor);
            self.builder.add(capacitor);
        }
    }
}
