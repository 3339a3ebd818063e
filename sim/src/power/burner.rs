//! A burner consumes a whole fuel item when it first needs it. If the entity's store holds a fuel, that replaces the
//! burner's slot. With `electric` too, it burns only for what the grid does not give.

use cogline_ecs::{All, Component, Query, Res, Without};

use super::grid::sum;
use super::{Balances, Capacitor};
use crate::blueprint::BurnerSpec;
use crate::content::{Amount, Content, FilterId, ItemId};
use crate::entity::Disabled;
use crate::slots::{FilterObject, NewRing, Ring, Shelves, Slot, SlotFilters, SlotId, Stock, StockParts, Store};
use crate::units::Energy;

/// Turns fuel into energy.
#[derive(Component, Clone, Copy, Debug)]
#[component(name = "burner", multi)]
pub(crate) struct Burner {
    /// What is left of the items that it has consumed.
    energy: Energy,
    /// Its own slot, or the first of the store.
    pub first_slot: SlotId,
    slots: u16,
    pub filter: FilterId,
}

impl Burner {
    /// Whether the store replaces the burner's slot.
    pub fn uses_store(spec: &BurnerSpec, store: &[Amount], content: &Content) -> bool {
        store.iter().any(|limit| content[spec.filter].allows(limit.item))
    }

    pub fn on_store(spec: &BurnerSpec, store: Store) -> Self {
        Self { energy: Energy::ZERO, first_slot: store.first_slot, slots: store.slots as u16, filter: spec.filter }
    }

    pub fn with_slot(spec: &BurnerSpec, ring: &mut NewRing, filters: &mut SlotFilters) -> Self {
        let Amount { item, count } = spec.contents.unwrap_or(Amount { item: ItemId::NONE, count: 0 });
        let first_slot =
            ring.push(filters.intern(FilterObject::Fuel(spec.filter)), item, count, BurnerSpec::SLOT_LIMIT);
        Self { energy: Energy::ZERO, first_slot, slots: 1, filter: spec.filter }
    }

    /// The slots with something that it burns, and the energy in each item.
    fn fuels<'a>(self, shelves: &'a Shelves) -> impl Iterator<Item = (&'a Slot, Energy)> {
        let slots = shelves.slots.ring(self.first_slot).take(self.slots.into());
        let burnable = slots.filter(move |slot| slot.count() > 0 && shelves.allows(self.filter, slot.item()));
        burnable.filter_map(|slot| Some((slot, shelves.content[slot.item()].fuel?)))
    }

    #[inline]
    fn burn(&mut self, wanted: Energy, ring: SlotId, stock: &Stock) -> Energy {
        if self.energy < wanted {
            for (slot, value) in self.fuels(stock) {
                let count = wanted.saturating_sub(self.energy).0.div_ceil(value.0).min(slot.count().into());
                if count > 0 {
                    stock.consume(ring, slot, count as u16);
                    self.energy = sum([self.energy, Energy(value.0.saturating_mul(count))]);
                }
            }
        }
        let given = wanted.min(self.energy);
        self.energy -= given;
        given
    }
}

/// All the energy that an entity's burners could give now.
pub(super) fn reserve(burners: &[Burner], shelves: &Shelves) -> Energy {
    let mut total = Energy::ZERO;
    for (position, burner) in burners.iter().enumerate() {
        total = sum([total, burner.energy]);
        for (slot, value) in burner.fuels(shelves) {
            let shares =
                |other: &Burner| other.first_slot == burner.first_slot && shelves.allows(other.filter, slot.item());
            if !burners[..position].iter().any(shares) {
                total = sum([total, Energy(value.0.saturating_mul(slot.count().into()))]);
            }
        }
    }
    total
}

/// Draws on an entity's burners in their order, and says what they gave.
#[inline]
pub(super) fn burn(burners: &mut [Burner], wanted: Energy, ring: SlotId, stock: &Stock) -> Energy {
    burners.iter_mut().fold(Energy::ZERO, |given, burner| given + burner.burn(wanted - given, ring, stock))
}

type Consumer<'a> = (All<&'a mut Burner>, &'a mut Capacitor, &'a Ring);

pub(super) fn burn_for_own_demand(
    mut consumers: Query<Consumer, Without<Disabled>>,
    balances: Res<Balances>,
    mut stock: StockParts,
) {
    let stock = Stock::of(&mut stock);
    consumers.par_for_each(|(burners, capacitor, ring)| {
        let from_grid =
            capacitor.grid().map_or(Energy::ZERO, |grid| balances.by_grid[grid.index()].share(capacitor.demand));
        let from_fuel = burn(burners, capacitor.demand.per_tick() - from_grid, ring.first_slot, &stock);
        capacitor.receive(from_grid + from_fuel);
    });
}
