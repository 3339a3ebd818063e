//! Makes entities from their specs, on any tick.

use std::sync::Arc;

use cogline_ecs::{Entity, EntityBuilder, World};

use super::connect::{attach_facing_inserters, connect};
use super::creatures;
use super::{inserters_awake, machines_awake};
use crate::blueprint::{Ends, EntityIndex, EntitySpec, Placed};
use crate::brains::Breeds;
use crate::catalog::Catalog;
use crate::clock::Clock;
use crate::content::{Content, RecipeId};
use crate::entity::{Building, SiteMap};
use crate::error::Error;
use crate::inserters::{Inserter, InserterKinds, Reach};
use crate::power::{Accumulator, Burner, Capacitor, Demand, Generator};
use crate::production::{Assembler, Craft, Furnace, MachineKinds};
use crate::resources::Resources;
use crate::slots::{Chest, Ledger, Ring, Sink, SlotFilters, SlotId, Slots, Source, Store};
use crate::units::Tick;
use crate::vehicles::{Dock, DockQueue, Vehicle};

/// Builds entities that may name each other. Their indices go on from the world's next entity, and their buildings
/// are on the site map already.
pub(crate) fn build<'a, I: Iterator<Item = Placed<'a>>>(
    world: &mut World,
    entities: impl Fn() -> I,
) -> Result<(), Error> {
    let mut workshop = Workshop::open(world);
    let built = entities().try_for_each(|placed| workshop.spawn(world, &placed));
    workshop.close(world);
    built?;
    entities().try_for_each(|placed| connect(world, &placed))
}

/// Builds one more entity in a running factory. If that is refused, the state is as it was.
pub(crate) fn build_one(world: &mut World, spec: &EntitySpec) -> Result<Entity, Error> {
    creatures::check_room(world, spec)?;
    build_part(world, spec)
}

/// As [`build_one`], for a caller that knows there is room for a creature.
pub(crate) fn build_part(world: &mut World, spec: &EntitySpec) -> Result<Entity, Error> {
    let entity = world.next_entity();
    let index = EntityIndex::of(entity);
    let site = spec.at.filter(|_| spec.is_building());
    if let Some(at) = site {
        let sites = &mut world.the_mut::<SiteMap>().0;
        sites.insert(at, spec.size, index).map_err(|(tile, by)| Error::Taken { tile, by: by.entity() })?;
    }
    let built = build(world, || std::iter::once(Placed { index, first_of_copy: index, at: spec.at, spec }));
    match (site, &built) {
        (Some(at), Ok(())) => attach_facing_inserters(world, entity, Building { at, size: spec.size }),
        (Some(at), Err(_)) => world.the_mut::<SiteMap>().0.remove(at, spec.size),
        (None, _) => {}
    }
    creatures::admit(world, entity);
    built.map(|()| entity)
}

/// The resources that building draws on, out of the world for as long as it lasts.
struct Workshop {
    now: Tick,
    content: Arc<Content>,
    slots: Slots,
    filters: SlotFilters,
    ledger: Ledger,
    machine_kinds: MachineKinds,
    inserter_kinds: InserterKinds,
    demand: Demand,
    breeds: Breeds,
    builder: EntityBuilder,
}

impl Workshop {
    fn open(world: &mut World) -> Self {
        let mut this = Self {
            now: world.the::<Clock>().now,
            content: Arc::clone(&world.the::<Catalog>().content),
            slots: world.take(),
            filters: world.take(),
            ledger: world.take(),
            machine_kinds: world.take(),
            inserter_kinds: world.take(),
            demand: world.take(),
            breeds: world.take(),
            builder: EntityBuilder::new(),
        };
        this.ledger.fit(this.content.items().len());
        this.demand.fit(this.content.grids().len());
        this
    }

    fn close(self, world: &mut World) {
        world.insert_resource(self.slots);
        world.insert_resource(self.filters);
        world.insert_resource(self.ledger);
        world.insert_resource(self.machine_kinds);
        world.insert_resource(self.inserter_kinds);
        world.insert_resource(self.demand);
        world.insert_resource(self.breeds);
    }

    fn spawn(&mut self, world: &mut World, placed: &Placed) -> Result<(), Error> {
        let spec = placed.spec;
        self.check_limits(spec)?;
        self.add_slots_and_their_users(spec);
        self.add_inserters(placed);
        self.add_power(spec);
        creatures::equip(&mut self.builder, placed, &mut self.breeds);
        match (placed.at, &spec.vehicle) {
            (Some(at), Some(vehicle)) => _ = self.builder.add(Vehicle::new(vehicle, at)),
            (Some(at), None) if spec.is_building() => _ = self.builder.add(Building { at, size: spec.size }),
            _ => {}
        }
        let entity = self.builder.spawn(world)?;
        debug_assert_eq!(entity, placed.index.entity());
        Ok(())
    }

    /// Refuses an entity before anything is changed, going by the most that it could need.
    fn check_limits(&self, spec: &EntitySpec) -> Result<(), Error> {
        let recipe_slots = |recipe: RecipeId| self.content[recipe].inputs.len() + self.content[recipe].outputs.len();
        let chests = spec.chests.iter().map(|chest| usize::from(chest.slots));
        let assemblers = spec.assemblers.iter().map(|assembler| recipe_slots(assembler.recipe));
        let furnaces = spec.furnaces.iter().map(|_| 1 + self.content.items().len());
        let others = spec.sources.len() + spec.sinks.len() + spec.store.len() + spec.burners.len();
        let slots = chests.chain(assemblers).chain(furnaces).sum::<usize>() + others;
        let filters = spec.chests.len() + spec.furnaces.len() + spec.burners.len();
        let limits = [
            (slots + self.slots.all().len() > Slots::LIMIT, "slots", Slots::LIMIT),
            (filters > self.filters.room(), "kinds of filtered slot", SlotFilters::LIMIT),
            (spec.inserters.len() > self.inserter_kinds.room(), "kinds of inserter", InserterKinds::LIMIT),
        ];
        limits.into_iter().find(|limit| limit.0).map_or(Ok(()), |(_, what, limit)| Err(Error::Limit { what, limit }))
    }

    /// Lays out the entity's ring: chests, sources, sinks, assemblers, furnaces, the store, burners.
    fn add_slots_and_their_users(&mut self, spec: &EntitySpec) {
        let Self { content, filters, machine_kinds: kinds, builder, ledger, .. } = self;
        let mut ring = self.slots.new_ring();
        for chest in &spec.chests {
            builder.add(Chest::new(chest, &mut ring, filters, content));
        }
        for source in &spec.sources {
            builder.add(Source::new(source, &mut ring));
        }
        for _ in &spec.sinks {
            let sink = Sink::new(&mut ring);
            ledger.open_account(sink.slot);
            builder.add(sink);
        }
        let mut machines: Vec<_> =
            spec.assemblers.iter().map(|machine| kinds.assembler(machine, &spec.store, content)).collect();
        machines.extend(spec.furnaces.iter().map(|machine| kinds.furnace(machine, &spec.store, content, filters)));
        let crafts: Vec<_> =
            machines.into_iter().map(|kind| Craft::new(kind, kinds[kind].add_slots(&mut ring))).collect();
        let store = Store::new(&spec.store, &mut ring);
        for burner in &spec.burners {
            builder.add(match store.filter(|_| Burner::uses_store(burner, &spec.store, content)) {
                Some(store) => Burner::on_store(burner, store),
                None => Burner::with_slot(burner, &mut ring, filters),
            });
        }
        let first_slot = ring.finish(|filter| filters.role(filter));

        for slot in self.slots.ring(first_slot).filter(|slot| slot.count() > 0) {
            ledger.start_with(slot.item(), slot.count().into());
        }
        if first_slot != SlotId::NONE || !crafts.is_empty() {
            builder.add(Ring { first_slot });
        }
        self.add_machines(spec, crafts, store);
        if let Some(store) = store {
            self.add_store(spec, store);
        }
    }

    fn add_machines(&mut self, spec: &EntitySpec, crafts: Vec<Craft>, store: Option<Store>) {
        if !crafts.is_empty() {
            self.builder.add(machines_awake(self.now));
        }
        for (position, mut craft) in crafts.into_iter().enumerate() {
            craft.first_store_slot = store.map_or(SlotId::NONE, |store| store.first_slot);
            if position < spec.assemblers.len() {
                self.builder.add(Assembler { craft });
            } else {
                self.builder.add(Furnace { craft });
            }
        }
    }

    fn add_store(&mut self, spec: &EntitySpec, store: Store) {
        self.builder.add(store);
        for dock in &spec.docks {
            self.builder.add(Dock::new(dock, store, &self.slots));
        }
        if !spec.docks.is_empty() {
            self.builder.add(DockQueue::default());
        }
    }

    fn add_inserters(&mut self, placed: &Placed) {
        for (inserter, spec) in (0..).zip(&placed.spec.inserters) {
            self.builder.add(Inserter::new(self.inserter_kinds.intern(spec), self.now));
            if let (Ends::Facing { direction, reach }, Some(at)) = (spec.ends, placed.at) {
                let [from, to] = [-1, 1].map(|side| at.towards(direction, side * i32::from(reach)));
                self.builder.add(Reach { inserter, from, to });
            }
        }
        if !placed.spec.inserters.is_empty() {
            self.builder.add(inserters_awake(self.now));
        }
    }

    fn add_power(&mut self, spec: &EntitySpec) {
        if let Some(capacitor) = Capacitor::new(spec) {
            self.demand.connect(&capacitor);
            self.builder.add(capacitor);
        }
        for generator in &spec.generators {
            self.builder.add(Generator::new(generator));
        }
        for accumulator in &spec.accumulators {
            self.builder.add(Accumulator::new(accumulator));
        }
    }
}
