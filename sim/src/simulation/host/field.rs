//! One figure of all entities at once.

use cogline_ecs::{All, Entity};

use super::lookup::unknown;
use crate::content::ItemId;
use crate::entity::{Building, Disabled};
use crate::error::Error;
use crate::movement::{Body, Hopper};
use crate::power::Accumulator;
use crate::resources::Resources;
use crate::simulation::Simulation;
use crate::slots::{Ledger, Ring, Sink, Slots};
use crate::units::{TICKS_PER_SECOND, Tile};
use crate::vehicles::{Dock, Stop, Vehicle};

/// A figure that can be read in bulk. Each has a name for [`Simulation::field_named`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// `x`: the tile's column, for whatever has a place.
    X,
    /// `y`: the tile's row.
    Y,
    /// `enabled`: 1 or 0, for every entity.
    Enabled,
    /// `status`: a position in [`Status::NAMES`](crate::Status::NAMES), with one row for each machine and inserter.
    Status,
    /// `contents:ITEM`: how many are in its slots, for whatever has slots.
    Contents(ItemId),
    /// `received:ITEM`: how many its sinks have taken, for whatever has sinks.
    Received(ItemId),
    /// `stored_joules`: what its accumulators hold, rounded down.
    StoredJoules,
    /// `departures`: how many vehicles have left its docks.
    Departures,
}

const PLAIN_FIELDS: [(&str, Field); 6] = [
    ("x", Field::X),
    ("y", Field::Y),
    ("enabled", Field::Enabled),
    ("status", Field::Status),
    ("stored_joules", Field::StoredJoules),
    ("departures", Field::Departures),
];

/// Two columns of one length, in order of id.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct FieldValues {
    /// The [id](Entity::id) of each entity that has the field.
    pub ids: Vec<u64>,
    /// Its value there.
    pub values: Vec<i64>,
}

impl FieldValues {
    fn push(&mut self, entity: Entity, value: impl TryInto<i64>) {
        self.ids.push(entity.id());
        self.values.push(value.try_into().unwrap_or(i64::MAX));
    }
}

impl Simulation {
    /// The field of this name, such as `status` or `contents:gear`.
    pub fn field_named(&self, name: &str) -> Result<Field, Error> {
        match name.split_once(':') {
            Some(("contents", item)) => self.item(item).map(Field::Contents),
            Some(("received", item)) => self.item(item).map(Field::Received),
            _ => PLAIN_FIELDS.into_iter().find(|row| row.0 == name).map(|row| row.1).ok_or_else(|| {
                let known = PLAIN_FIELDS.map(|row| row.0).into_iter().chain(["contents:ITEM", "received:ITEM"]);
                unknown("field", name, known)
            }),
        }
    }

    /// Reads one field of all the entities that have it.
    pub fn field(&self, field: Field) -> FieldValues {
        let (world, mut found) = (&self.world, FieldValues::default());
        match field {
            Field::X | Field::Y => world.entities().for_each(|entity| {
                if let Some(tile) = self.tile_of(entity) {
                    found.push(entity, if field == Field::X { tile.x } else { tile.y });
                }
            }),
            Field::Enabled => world.entities().for_each(|entity| found.push(entity, !world.has::<Disabled>(entity))),
            Field::Status => self.for_each_status(|row| found.push(row.entity, row.status.code())),
            Field::Contents(item) => {
                let slots = world.the::<Slots>();
                world.view::<(&Ring, Entity)>().in_id_order().for_each(|(ring, entity)| {
                    let held = slots.ring(ring.first_slot).filter(|slot| slot.item() == item);
                    found.push(entity, held.map(|slot| u64::from(slot.count())).sum::<u64>());
                });
            }
            Field::Received(item) => {
                let ledger = world.the::<Ledger>();
                world.view::<(All<&Sink>, Entity)>().in_id_order().for_each(|(sinks, entity)| {
                    let receipts = sinks.iter().flat_map(|sink| ledger.received(sink.slot));
                    found.push(entity, receipts.filter(|row| row.0 == item).map(|row| row.1).sum::<u64>());
                });
            }
            Field::StoredJoules => {
                world.view::<(All<&Accumulator>, Entity)>().in_id_order().for_each(|(cells, entity)| {
                    let stored: u128 = cells.iter().map(|cell| u128::from(cell.stored.0)).sum();
                    found.push(entity, stored / u128::from(TICKS_PER_SECOND));
                });
            }
            Field::Departures => world.view::<(All<&Dock>, Entity)>().in_id_order().for_each(|(docks, entity)| {
                found.push(entity, docks.iter().map(|dock| dock.departures).sum::<u64>());
            }),
        }
        found
    }

    pub(super) fn tile_of(&self, entity: Entity) -> Option<Tile> {
        let world = &self.world;
        let driven = || {
            let now = world.get::<Disabled>(entity).map_or(self.tick(), |disabled| disabled.since);
            Some(world.get::<Vehicle>(entity)?.tile(world.instances::<Stop>(entity), now))
        };
        (world.get::<Building>(entity).map(|building| building.at))
            .or_else(|| world.get::<Hopper>(entity).map(Hopper::at))
            .or_else(|| world.get::<Body>(entity).map(|body| body.position().tile()))
            .or_else(driven)
    }
}
