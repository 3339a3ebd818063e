//! Generators and accumulators. Those of one rank give in proportion to what they can give, to the last watt-tick.

use cogline_ecs::{All, Component, Has, Query, Res, ResMut, Scratch, Without};

use super::burner::{self, Burner};
use super::grid::{Balance, Rank, sum};
use super::{Balances, Capacitor};
use crate::blueprint::{AccumulatorSpec, GeneratorSpec};
use crate::catalog::Catalog;
use crate::content::GridId;
use crate::entity::Disabled;
use crate::slots::{Ring, Shelves, SlotFilters, Slots, Stock, StockParts};
use crate::units::{Energy, Power};

/// Supplies a grid: for free, or with a burner on the entity, from only as much fuel as is drawn.
#[derive(Component, Clone, Copy, Debug)]
#[component(name = "generator", multi)]
pub(crate) struct Generator {
    power: Power,
    pub grid: GridId,
}

impl Generator {
    pub fn new(spec: &GeneratorSpec) -> Self {
        Self { power: spec.power, grid: spec.grid }
    }
}

/// Stores a grid's surplus, and gives it back when the generators fall short.
#[derive(Component, Clone, Copy, Debug)]
#[component(name = "accumulator", multi)]
pub(crate) struct Accumulator {
    pub stored: Energy,
    capacity: Energy,
    power: Power,
    pub grid: GridId,
}

impl Accumulator {
    pub fn new(spec: &AccumulatorSpec) -> Self {
        Self { stored: Energy::ZERO, capacity: spec.capacity, power: spec.power, grid: spec.grid }
    }

    fn can_give(&self) -> Energy {
        self.stored.min(self.power.per_tick())
    }

    fn can_take(&self) -> Energy {
        self.capacity.saturating_sub(self.stored).min(self.power.per_tick())
    }
}

/// Splits what is asked of a rank among its members. Each one's rounding is carried to the next, so the parts add up
/// exactly; that is why members must come in order of id.
#[derive(Clone, Copy, Default)]
pub(super) struct Split {
    /// In 2^-64.
    fraction: u128,
    carried: u64,
}

impl Split {
    fn of(rank: Rank) -> Self {
        let fraction = (u128::from(rank.asked.0) << u64::BITS).div_ceil(rank.possible.0.max(1).into());
        Self { fraction, carried: 0 }
    }

    #[inline]
    fn part(&mut self, possible: Energy) -> Energy {
        let exact = u128::from(possible.0) * self.fraction + u128::from(self.carried);
        self.carried = exact as u64;
        Energy((exact >> u64::BITS) as u64)
    }
}

/// What each of an entity's generators can give from its fuel. An entity that is on no grid serves itself first.
fn offers<'a>(
    generators: &'a [Generator],
    burners: &[Burner],
    capacitor: &Capacitor,
    shelves: &Shelves,
) -> impl Iterator<Item = (GridId, Energy)> + use<'a> {
    let own_need = if capacitor.grid().is_none() { capacitor.demand.per_tick() } else { Energy::ZERO };
    let mut left = burner::reserve(burners, shelves).saturating_sub(own_need);
    generators.iter().map(move |generator| {
        let offer = left.min(generator.power.per_tick());
        left -= offer;
        (generator.grid, offer)
    })
}

type Fuelled<'a> = (All<&'a Generator>, All<&'a Burner>, Option<&'a Capacitor>);

/// Sums up what each grid's generators can give.
pub(super) fn survey_generators(
    mut generators: Query<Fuelled, Without<Disabled>>,
    (slots, filters, catalog): (Res<Slots>, Res<SlotFilters>, Res<Catalog>),
    mut balances: ResMut<Balances>,
) {
    let shelves = Shelves { slots: &slots, filters: &filters, content: &catalog.content };
    let balances = &mut balances.by_grid;
    generators.for_each(|(generators, burners, capacitor)| match capacitor {
        Some(capacitor) if !burners.is_empty() => offers(generators, burners, capacitor, &shelves)
            .for_each(|(grid, offer)| balances[grid.index()].burning.offer(offer)),
        _ => generators.iter().for_each(|free| balances[free.grid.index()].free.offer(free.power.per_tick())),
    });
}

/// Starts each grid's balance with what its accumulators can give and take.
pub(super) fn survey_accumulators(
    mut accumulators: Query<(&Accumulator, Has<Disabled>)>,
    catalog: Res<Catalog>,
    mut balances: ResMut<Balances>,
) {
    balances.by_grid.clear();
    balances.by_grid.resize(catalog.content.grids().len(), Balance::default());
    let balances = &mut balances.by_grid[..];
    accumulators.for_each(|(accumulator, is_disabled)| {
        let balance = &mut balances[accumulator.grid.index()];
        balance.stored = sum([balance.stored, accumulator.stored]);
        balance.capacity = sum([balance.capacity, accumulator.capacity]);
        if !is_disabled {
            balance.discharging.offer(accumulator.can_give());
            balance.charging.offer(accumulator.can_take());
        }
    });
}

pub(super) fn draw_on_accumulators(
    accumulators: Query<&mut Accumulator, Without<Disabled>>,
    balances: Res<Balances>,
    mut splits: Scratch<Vec<[Split; 2]>>,
) {
    let ranks = balances.by_grid.iter().map(|balance| [balance.charging, balance.discharging]);
    if ranks.clone().flatten().all(|rank| rank.asked == Energy::ZERO) {
        return;
    }
    splits.clear();
    splits.extend(ranks.map(|ranks| ranks.map(Split::of)));
    accumulators.in_id_order().for_each(|accumulator| {
        let [charging, discharging] = &mut splits[accumulator.grid.index()];
        let (taken, given) = (charging.part(accumulator.can_take()), discharging.part(accumulator.can_give()));
        accumulator.stored = accumulator.stored + taken - given;
    });
}

type Burning<'a> = (All<&'a Generator>, All<&'a mut Burner>, &'a Capacitor, &'a Ring);

pub(super) fn draw_on_burner_generators(
    generators: Query<Burning, Without<Disabled>>,
    balances: Res<Balances>,
    mut stock: StockParts,
    mut splits: Scratch<Vec<Split>>,
) {
    if balances.by_grid.iter().all(|balance| balance.burning.asked == Energy::ZERO) {
        return;
    }
    let stock = Stock::of(&mut stock);
    splits.clear();
    splits.extend(balances.by_grid.iter().map(|balance| Split::of(balance.burning)));
    generators.in_id_order().for_each(|(generators, burners, capacitor, ring)| {
        let offers = offers(generators, burners, capacitor, &stock);
        let drawn = offers.map(|(grid, offer)| splits[grid.index()].part(offer)).sum();
        burner::burn(burners, drawn, ring.first_slot, &stock);
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_parts_of_a_split_add_up_and_stay_in_proportion() {
        let members = [7, 0, 1, 1_000_003, 999_999_999_989, 13].map(Energy);
        let possible: Energy = members.into_iter().sum();
        for asked in [0, 1, 2, 12_345_678, possible.0 - 1, possible.0].map(Energy) {
            let mut split = Split::of(Rank { possible, asked });
            let parts = members.map(|member| split.part(member));
            assert_eq!(parts.into_iter().sum::<Energy>(), asked);
            for (part, member) in parts.into_iter().zip(members) {
                let exact = u128::from(member.0) * u128::from(asked.0) / u128::from(possible.0);
                assert!(part <= member && u128::from(part.0).abs_diff(exact) <= 1, "{part:?} of {member:?}");
            }
        }
    }
}
