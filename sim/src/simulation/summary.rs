//! The state of a run in the scenario's own words.

use std::collections::BTreeMap;

use cogline_ecs::{Entity, World};
use serde::Serialize;

use super::Simulation;
use crate::catalog::Catalog;
use crate::content::ItemId;
use crate::error::Error;
use crate::inserters::Inserter;
use crate::movement::Hopper;
use crate::resources::Resources;
use crate::slots::{ItemTotals, Ledger, Ring, Sink, Slots};
use crate::vehicles::Dock;

/// What `cogline run --json` prints, less the time taken.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// How many ticks have been run.
    pub tick: u64,
    /// The state's hash, as 16 hexadecimal digits.
    pub hash: String,
    /// How many entities are alive.
    pub entities: usize,
    /// Every item that was ever present.
    pub items: BTreeMap<String, ItemSummary>,
    /// The living entities that are named outside blocks.
    pub named: BTreeMap<String, EntitySummary>,
}

/// The books of one item: `initial + produced - consumed = stock`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ItemSummary {
    /// What entities were built with.
    pub initial: u64,
    /// Crafted, or taken from a source.
    pub produced: u64,
    /// Used, burnt, given to a sink, or removed with an entity.
    pub consumed: u64,
    /// Counted in slots and hands.
    pub stock: u64,
}

/// One entity. What does not apply to it is `None`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct EntitySummary {
    /// The sum of all its slots, without zeros.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub contents: Option<BTreeMap<String, u64>>,
    /// What its sinks have received, without zeros.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub received: Option<BTreeMap<String, u64>>,
    /// How many vehicles have left its docks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub departures: Option<u64>,
    /// The tile that its hopper has claimed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub at: Option<[i32; 2]>,
}

impl Simulation {
    /// Sums up the state. This walks the whole world.
    pub fn summary(&self) -> Result<Summary, Error> {
        let items = self.content().items().zip(count_stock(&self.world)).filter_map(|((id, item), stock)| {
            let ItemTotals { initial, produced, consumed } = self.item_totals(id);
            let summary = ItemSummary { initial, produced, consumed, stock };
            (summary != ItemSummary::default()).then(|| (item.name.clone(), summary))
        });
        let named = self
            .names()
            .top_level()
            .filter_map(|(index, name)| Some((name.to_owned(), self.entity_summary(index.entity())?)));
        Ok(Summary {
            tick: self.tick().0,
            hash: format!("{:016x}", self.hash()?),
            entities: self.world.len(),
            items: items.collect(),
            named: named.collect(),
        })
    }

    /// Sums up one entity, if it is alive.
    pub fn entity_summary(&self, entity: Entity) -> Option<EntitySummary> {
        let world = &self.world;
        let (sinks, docks) = (world.instances::<Sink>(entity), world.instances::<Dock>(entity));
        let held =
            |ring: &Ring| world.the::<Slots>().ring(ring.first_slot).map(|slot| (slot.item(), slot.count().into()));
        let received = sinks.iter().flat_map(|sink| world.the::<Ledger>().received(sink.slot));
        world.contains(entity).then(|| EntitySummary {
            contents: world.get::<Ring>(entity).map(|ring| self.by_name(held(ring))),
            received: (!sinks.is_empty()).then(|| self.by_name(received)),
            departures: (!docks.is_empty()).then(|| docks.iter().map(|dock| dock.departures).sum()),
            at: world.get::<Hopper>(entity).map(|hopper| [hopper.at().x, hopper.at().y]),
        })
    }

    fn by_name(&self, amounts: impl Iterator<Item = (ItemId, u64)>) -> BTreeMap<String, u64> {
        let mut sums = BTreeMap::new();
        for (item, count) in amounts.filter(|&(_, count)| count > 0) {
            *sums.entry(self.content()[item].name.clone()).or_default() += count;
        }
        sums
    }
}

/// How many of each item are in slots and hands, by id.
pub(super) fn count_stock(world: &World) -> Vec<u64> {
    let mut stock = vec![0; world.the::<Catalog>().content.items().len()];
    let mut add = |item: ItemId, count: u16| {
        if let Some(sum) = stock.get_mut(item.index()) {
            *sum += u64::from(count);
        }
    };
    world.the::<Slots>().all().iter().for_each(|slot| add(slot.item(), slot.count()));
    world.view::<&Inserter>().for_each(|inserter| add(inserter.hand.item, inserter.hand.count));
    stock
}
