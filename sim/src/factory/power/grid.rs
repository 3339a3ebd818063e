//! A grid serves demand from free generators, then burner generators, then accumulators, and charges accumulators
//! only from the generators' surplus. In a shortage every consumer gets the same fraction of its demand, rounded
//! down, and suppliers give only what is delivered.

use std::collections::BTreeMap;

use cogline_ecs::Resource;
use serde::{Deserialize, Serialize};

use crate::base::content::GridId;
use crate::base::units::{Energy, Power};

/// What a grid has done. `generated + discharged = delivered + charged`.
///
/// A figure stops at `u64::MAX`, which a terawatt reaches in 85 hours. The rates in reports go on past that.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GridFigures {
    /// What consumers have asked for, over all ticks.
    pub demanded: Energy,
    /// What they have been given.
    pub delivered: Energy,
    /// What generators could have given.
    pub available: Energy,
    /// What generators have given.
    pub generated: Energy,
    /// What accumulators have taken.
    pub charged: Energy,
    /// What accumulators have given.
    pub discharged: Energy,
    /// What accumulators held at the end of the latest tick.
    pub stored: Energy,
    /// What they could hold.
    pub capacity: Energy,
}

/// The figures of the grids on which something has happened.
#[derive(Resource, Clone, Debug, Default, Serialize, Deserialize)]
#[resource(name = "grids")]
pub(crate) struct Grids(BTreeMap<GridId, GridFigures>);

impl Grids {
    pub fn figures(&self, grid: GridId) -> GridFigures {
        self.0.get(&grid).copied().unwrap_or_default()
    }

    pub fn set_figures(&mut self, grid: GridId, figures: GridFigures) {
        self.0.insert(grid, figures);
    }
}

/// The totals of a grid that reports take rates from, with no upper limit.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct GridTotals {
    pub demanded: u128,
    pub delivered: u128,
    pub available: u128,
}

impl GridTotals {
    fn of(figures: GridFigures) -> Self {
        Self {
            demanded: figures.demanded.0.into(),
            delivered: figures.delivered.0.into(),
            available: figures.available.0.into(),
        }
    }
}

/// Suppliers of one rank, or accumulators that charge: what they can do in this tick, and what is asked of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Rank {
    pub possible: Energy,
    pub asked: Energy,
}

impl Rank {
    #[inline]
    pub fn offer(&mut self, energy: Energy) {
        self.possible = sum([self.possible, energy]);
    }

    /// Asks for as much of `need` as the rank has left.
    fn serve(&mut self, need: &mut Energy) {
        let energy = (*need).min(self.possible - self.asked);
        self.asked += energy;
        *need -= energy;
    }
}

/// The part of its demand that each consumer of a grid gets, in 2^-32.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Portion(u64);

impl Portion {
    #[inline(always)]
    pub fn of(self, demand: Power) -> Energy {
        Energy(((u128::from(demand.0) * u128::from(self.0)) >> u32::BITS) as u64)
    }
}

/// One grid in one tick. What is possible and what is stored carry over to the next.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Balance {
    pub free: Rank,
    pub burning: Rank,
    pub discharging: Rank,
    pub charging: Rank,
    pub stored: Energy,
    pub capacity: Energy,
    pub demand: Power,
    pub delivered: Energy,
    /// In a shortage, the part of its demand that each consumer gets, in 2^-32.
    pub fraction: Option<u32>,
}

impl Balance {
    /// What a consumer gets.
    #[inline]
    pub fn share(&self, demand: Power) -> Energy {
        self.portion().of(demand)
    }

    #[inline]
    pub fn portion(&self) -> Portion {
        Portion(self.fraction.map_or(1 << u32::BITS, u64::from))
    }

    pub fn ration(&mut self, demand: Power) {
        self.demand = demand;
        let supply = sum([self.free.possible, self.burning.possible, self.discharging.possible]);
        let fraction = || ((u128::from(supply.0) << u32::BITS) / u128::from(demand.0)) as u32;
        self.fraction = (supply < demand.per_tick()).then(fraction);
    }

    /// Asks the ranks for what is delivered. In a shortage, that must have been summed up from the consumers.
    pub fn call_on_suppliers(&mut self) {
        if self.fraction.is_none() {
            self.delivered = self.demand.per_tick();
        }
        for rank in [&mut self.free, &mut self.burning, &mut self.discharging, &mut self.charging] {
            rank.asked = Energy::ZERO;
        }
        let mut need = self.delivered;
        for rank in [&mut self.free, &mut self.burning, &mut self.discharging] {
            rank.serve(&mut need);
        }
        if self.fraction.is_none() {
            let mut room = self.charging.possible;
            self.free.serve(&mut room);
            self.burning.serve(&mut room);
            self.charging.asked = self.charging.possible - room;
        }
    }

    /// The figures after so many ticks like this one.
    #[inline]
    pub fn record(&self, before: GridFigures, ticks: u64) -> GridFigures {
        let all = |energy: Energy| Energy(energy.0.saturating_mul(ticks));
        GridFigures {
            demanded: sum([before.demanded, all(self.demand.per_tick())]),
            delivered: sum([before.delivered, all(self.delivered)]),
            available: sum([before.available, all(self.free.possible), all(self.burning.possible)]),
            generated: sum([before.generated, all(self.free.asked), all(self.burning.asked)]),
            charged: sum([before.charged, all(self.charging.asked)]),
            discharged: sum([before.discharged, all(self.discharging.asked)]),
            stored: sum([self.stored, all(self.charging.asked)]).saturating_sub(all(self.discharging.asked)),
            capacity: self.capacity,
        }
    }
}

#[inline]
pub(crate) fn sum<const N: usize>(parts: [Energy; N]) -> Energy {
    Energy(parts.iter().fold(0, |sum, part| sum.saturating_add(part.0)))
}

/// Carries on the totals of grids beyond their figures.
#[derive(Clone, Debug, Default)]
pub(crate) struct LongTotals(BTreeMap<GridId, GridTotals>);

impl LongTotals {
    pub fn of(&self, grid: GridId, figures: GridFigures) -> GridTotals {
        self.0.get(&grid).copied().unwrap_or(GridTotals::of(figures))
    }

    /// Adds one tick's figures, so many times, to those `before` it.
    #[cold]
    pub fn add(&mut self, grid: GridId, before: GridFigures, tick: GridFigures, ticks: u64) {
        let totals = self.0.entry(grid).or_insert(GridTotals::of(before));
        totals.demanded += u128::from(tick.demanded.0) * u128::from(ticks);
        totals.delivered += u128::from(tick.delivered.0) * u128::from(ticks);
        totals.available += u128::from(tick.available.0) * u128::from(ticks);
    }
}
