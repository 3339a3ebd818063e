//! Builds an entity from the table that a scenario would hold for it.

use std::sync::Arc;

use cogline_ecs::Entity;

use crate::blueprint::{Ends, EntityIndex, EntitySpec, Link, Names};
use crate::catalog::{Catalog, Directory};
use crate::entity::Building;
use crate::error::Error;
use crate::production::{Assembler, MachineKinds};
use crate::resources::Resources;
use crate::scenario::{EntityTable, mismatched_cells, read_entity};
use crate::simulation::Simulation;
use crate::slots::Slots;
use crate::vehicles::{Dock, Vehicle};
use crate::{lifecycle, limits, timesheet};

impl Simulation {
    /// Builds one more entity, from the keys that a file would give it. They may name prototypes, living entities and
    /// the entity itself, and its `name` may be that of one that has been removed.
    ///
    /// Inserters that face its tiles reach it from the next tick on.
    pub fn build<'a>(&mut self, table: impl Into<EntityTable<'a>>) -> Result<Entity, Error> {
        if self.world.len() as u64 >= limits::ENTITIES {
            return Err(Error::Limit { what: "entities", limit: limits::ENTITIES as usize });
        }
        let (table, index) = (table.into(), EntityIndex::of(self.world.next_entity()));
        let name = table.name();
        let namesake = name.as_deref().and_then(|name| self.names().find(name));
        if let Some(namesake) = namesake.map(EntityIndex::entity).filter(|&other| self.world.contains(other)) {
            return Err(self.refusal(namesake, "is the name of an entity already"));
        }
        let content = Arc::clone(&self.world.the::<Catalog>().content);
        let displaced = name.as_deref().and_then(|name| self.names_mut().reassign(name, Some(index)));
        self.read_and_build(table).inspect_err(|_| {
            self.world.the_mut::<Catalog>().content = content;
            if let Some(name) = &name {
                self.names_mut().reassign(name, displaced);
            }
        })
    }

    fn read_and_build(&mut self, table: EntityTable) -> Result<Entity, Error> {
        let (mut content, prototypes) = (self.content().clone(), &self.world.the::<Directory>().prototypes);
        let spec = read_entity(table, &mut content, prototypes, self.names(), self.world.the())?;
        self.check_links(&spec)?;
        self.world.the_mut::<Catalog>().content = Arc::new(content);
        let (entity, now) = (lifecycle::build_one(&mut self.world, &spec)?, self.tick());
        if self.tracks_status {
            timesheet::open(&mut self.world, entity, now);
        }
        Ok(entity)
    }

    /// What the reader checks between the entities of a file, with the world in place of the file.
    fn check_links(&self, spec: &EntitySpec) -> Result<(), Error> {
        let (world, own) = (&self.world, self.world.next_entity());
        let living = |link: Link| match link.resolve(EntityIndex::of(own)).entity() {
            entity if entity == own || world.contains(entity) => Ok(entity),
            entity => Err(self.refusal(entity, "has been removed")),
        };
        for inserter in &spec.inserters {
            let Ends::Named { from, to } = inserter.ends else { continue };
            for end in [living(from)?, living(to)?] {
                if world.has::<Vehicle>(end) || end == own && spec.vehicle.is_some() {
                    return Err(self.refusal(end, "is a vehicle, which no inserter may name"));
                }
            }
        }
        let Some(vehicle) = &spec.vehicle else { return Ok(()) };
        vehicle.route.iter().try_for_each(|stop| {
            let stop = living(stop.stop)?;
            if !world.has::<Building>(stop) {
                return Err(self.refusal(stop, "cannot be a stop: a stop is a building"));
            }
            let (slots, kinds) = (world.the::<Slots>(), world.the::<MachineKinds>());
            let docks = world.instances::<Dock>(stop).iter();
            let crafts = world.instances::<Assembler>(stop).iter().map(|assembler| assembler.craft);
            let complaint = mismatched_cells(
                docks.map(|dock| (slots[dock.gives].item(), slots[dock.cell].item())),
                crafts.filter_map(|craft| craft.recipe(&kinds[craft.kind])),
                vehicle.battery.map_or(0, |battery| battery.cells),
                self.content(),
            );
            complaint.map_or(Ok(()), |complaint| Err(self.refusal(stop, &complaint)))
        })
    }

    fn names_mut(&mut self) -> &mut Names {
        Arc::make_mut(&mut self.world.the_mut::<Directory>().names)
    }
}
