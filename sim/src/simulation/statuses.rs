//! What each machine and inserter is doing and has done, and where things are.

use ahash::AHashMap;
use cogline_ecs::{All, Entity};
use serde::Serialize;

use super::{Simulation, tick_schedule};
use crate::catalog::Catalog;
use crate::content::RecipeId;
use crate::entity::{Building, Disabled};
use crate::movement::Hopper;
use crate::production::Craft;
use crate::resources::Resources;
use crate::slots::{Ring, Shelves, SlotId};
use crate::status::Status;
use crate::timesheet::{self, Inspector, Timesheet, Workers, WorkersItem};
use crate::units::{Size, Tick, Tile};
use crate::vehicles::{Stop, Vehicle};

/// A type of component that has a status.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is the component of that name")]
pub enum Part {
    Assembler,
    Furnace,
    Inserter,
}

/// One machine or inserter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StatusRow<'a> {
    /// Its entity.
    pub entity: Entity,
    /// What it is.
    pub part: Part,
    /// Which of the entity's components of that type, from 0.
    pub instance: usize,
    /// A machine's recipe; for a furnace, the one that it ran last.
    pub recipe: Option<RecipeId>,
    /// What an inserter takes from, if that has slots.
    pub source: Option<Entity>,
    /// What an inserter drops into, if that has slots.
    pub target: Option<Entity>,
    /// What it is about to do, on the energy that it got in the latest tick.
    pub status: Status,
    /// The tick after the last on which its work went forward, or else the first that was tracked. Without tracking,
    /// the present one.
    pub since: Tick,
    /// The time that it has spent in each status, in order of status and without zeros. Without tracking, empty.
    pub times: &'a [(Status, Tick)],
}

/// How an entity comes to have a place on the map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[non_exhaustive]
pub enum Placement {
    /// It stands still, and no other building overlaps it.
    Building,
    /// It drives; its place is the nearest tile.
    Vehicle,
    /// It hops; its place is the tile that it has claimed.
    Hopper,
}

impl Simulation {
    /// Starts or stops totalling the time that each machine and inserter spends in each status. That costs nothing
    /// while it is off, and is no part of the hash or of a snapshot.
    pub fn track_status(&mut self, on: bool) {
        if std::mem::replace(&mut self.tracks_status, on) == on {
            return;
        }
        self.schedule = tick_schedule(&self.options, on);
        if on {
            let (entities, now): (Vec<_>, _) = (self.world.view::<Entity>().iter().collect(), self.tick());
            entities.into_iter().for_each(|entity| timesheet::open(&mut self.world, entity, now));
        } else {
            timesheet::close_all(&mut self.world);
        }
    }

    /// Sets all times back to zero, to leave a warm-up out of them.
    pub fn reset_status_times(&mut self) {
        let now = self.tick();
        self.world.query::<&mut Timesheet>().for_each(|sheet| sheet.restart(now));
    }

    /// Visits every machine and inserter: in order of entity, then of [`Part`], then of instance.
    pub fn for_each_status(&self, visit: impl FnMut(&StatusRow)) {
        self.visit_statuses(None, visit);
    }

    /// Visits the rows of all entities, or those of `only` one, without their `source` and `target`.
    pub(super) fn visit_statuses(&self, only: Option<Entity>, mut visit: impl FnMut(&StatusRow)) {
        let (world, now) = (&self.world, self.tick());
        let shelves = Shelves { slots: world.the(), filters: world.the(), content: &world.the::<Catalog>().content };
        let inspector = Inspector { shelves, machines: world.the(), inserters: world.the() };
        let rings = world.view::<(&Ring, Entity)>();
        let owners: AHashMap<_, _> =
            rings.iter().take_while(|_| only.is_none()).map(|(ring, entity)| (ring.first_slot, entity)).collect();
        let owner = |ring| owners.get(&ring).copied().filter(|_| ring != SlotId::NONE);
        let recipe = |craft: &Craft| craft.recipe(&inspector.machines[craft.kind]);
        let mut times = Vec::new();

        // A first term that is optional lets every entity through.
        let entities = world.view::<(Option<&Ring>, Entity, All<&Timesheet>, Workers)>();
        let mut visit_entity = |(_, entity, sheets, workers): (Option<&Ring>, Entity, &[Timesheet], WorkersItem)| {
            let assemblers = workers.0.iter().map(|machine| (Part::Assembler, recipe(&machine.craft), None, None));
            let furnaces = workers.1.iter().map(|machine| (Part::Furnace, recipe(&machine.craft), None, None));
            let inserters =
                workers.2.iter().map(|arm| (Part::Inserter, None, owner(arm.source.ring), owner(arm.target.ring)));
            let parts = assemblers.enumerate().chain(furnaces.enumerate()).chain(inserters.enumerate());
            let mut sheets = sheets.iter();
            for ((instance, (part, recipe, source, target)), (status, _)) in parts.zip(inspector.statuses(workers)) {
                let since = sheets.next().map_or(now, |sheet| {
                    sheet.times(now, &mut times);
                    sheet.worked_until(now)
                });
                visit(&StatusRow { entity, part, instance, recipe, source, target, status, since, times: &times });
            }
        };
        match only {
            Some(entity) => entities.get(entity).into_iter().for_each(&mut visit_entity),
            None => entities.in_id_order().for_each(visit_entity),
        }
    }

    /// Visits every entity that has a place on the map: buildings, then vehicles, then hoppers, each in order of id.
    pub fn for_each_placed(&self, mut visit: impl FnMut(Entity, Tile, Size, Placement)) {
        let buildings = self.world.view::<(&Building, Entity)>();
        buildings
            .in_id_order()
            .for_each(|(building, entity)| visit(entity, building.at, building.size, Placement::Building));
        let vehicles = self.world.view::<(&Vehicle, All<&Stop>, Option<&Disabled>, Entity)>();
        vehicles.in_id_order().for_each(|(vehicle, route, disabled, entity)| {
            let tile = vehicle.tile(route, disabled.map_or(self.tick(), |disabled| disabled.since));
            visit(entity, tile, Size::default(), Placement::Vehicle);
        });
        let hoppers = self.world.view::<(&Hopper, Entity)>().including_dormant();
        hoppers
            .in_id_order()
            .for_each(|(hopper, entity)| visit(entity, hopper.at(), Size::default(), Placement::Hopper));
    }
}
