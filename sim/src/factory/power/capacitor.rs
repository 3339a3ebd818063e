//! An entity's demand is its drain plus the power of those of its components that can work this tick. They slow in
//! proportion to what it gets after the drain.

use std::cell::Cell;
use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use cogline_ecs::{Component, Resource};

use crate::base::clock::{Shift, WorkTime};
use crate::base::content::GridId;
use crate::base::counters::Counters;
use crate::base::units::{Energy, Power, Tick};

/// What an entity with `electric` or `burner` asks for, and how far it has fallen behind for lack of it.
///
/// What it gets in a tick it uses in that tick, so it does not change while its demand is met.
#[derive(Component, Clone, Copy, Debug)]
#[component(name = "capacitor")]
pub(crate) struct Capacitor {
    /// The drain included.
    pub demand: Power,
    drain: Power,
    /// How far the entity's clock is behind the world's.
    lost: WorkTime,
    /// The part of that which the latest tick added, in the same unit.
    just_lost: u32,
    /// The index of its grid, or [`Self::OFF_GRID`].
    grid: u32,
}

impl Capacitor {
    const OFF_GRID: u32 = u32::MAX;
    /// Below this many watts, a loss is worked out in 64 bits.
    const MODEST: u64 = 1 << 31;

    /// The capacitor of an entity on this grid, or of one that has only burners.
    pub fn new(grid: Option<GridId>) -> Self {
        let grid = grid.map_or(Self::OFF_GRID, |grid| grid.0.into());
        Self { demand: Power::ZERO, drain: Power::ZERO, lost: WorkTime(0), just_lost: 0, grid }
    }

    /// Adds to what it draws even when idle.
    pub fn add_drain(&mut self, drain: Power) {
        self.drain.0 = self.drain.0.saturating_add(drain.0);
        self.demand = self.drain;
    }

    #[inline(always)]
    pub fn grid(&self) -> Option<GridId> {
        u16::try_from(self.grid).ok().map(GridId)
    }

    /// Whether it got less than it asked for in the latest tick, and had work to do.
    pub fn is_short(&self) -> bool {
        self.just_lost > 0
    }

    /// Whether its work stood still in the latest tick.
    pub fn is_starved(&self) -> bool {
        u64::from(self.just_lost) == WorkTime::TICK.0
    }

    /// The index of its grid. Without one, it is past all grids.
    #[inline(always)]
    pub fn grid_index(&self) -> usize {
        self.grid as usize
    }

    /// Takes this tick's energy. Says whether it has become or ceased to be short or starved.
    #[inline(always)]
    pub fn receive(&mut self, energy: Energy) -> bool {
        let before = (self.is_short(), self.is_starved());
        self.fall_behind(energy);
        before != (self.is_short(), self.is_starved())
    }

    /// Goes through so many more ticks like the latest.
    #[inline(always)]
    pub fn repeat(&mut self, ticks: u64) {
        self.lost = self.lost.plus(WorkTime(ticks.saturating_mul(self.just_lost.into())));
    }

    /// It has no branch on whether the entity works, which in a shortage would be mispredicted for many.
    #[inline(always)]
    fn fall_behind(&mut self, energy: Energy) {
        let (demand, drain) = (self.demand.0, self.drain.0);
        // One that wants nothing divides nothing by one.
        let wanted = select_unpredictable(demand > drain, demand.wrapping_sub(drain), 1);
        let covered = select_unpredictable(energy.0 > drain, energy.0, drain);
        let lacking = select_unpredictable(demand > covered, demand.wrapping_sub(covered), 0);
        self.just_lost = if wanted < Self::MODEST {
            // The compiler divides short numbers in a branch of their own, which would be mispredicted. So 2^32 is added
            // to the quotient, and the cast drops it.
            ((wanted << u32::BITS) + (lacking << WorkTime::FRACTION_BITS)).div_ceil(wanted) as u32
        } else {
            (u128::from(lacking) << WorkTime::FRACTION_BITS).div_ceil(wanted.into()) as u32
        };
        self.lost = self.lost.plus(WorkTime(self.just_lost.into()));
    }

    /// Forgets the latest tick, for an entity that is switched off or on.
    pub fn rest(&mut self) {
        self.just_lost = 0;
    }

    #[inline(always)]
    fn shift(&self, now: Tick) -> Shift {
        let Shift { begin, end } = Shift::full(now);
        let lost_before = self.lost.0.wrapping_sub(self.just_lost.into());
        Shift { begin: WorkTime(begin.0.wrapping_sub(lost_before)), end: WorkTime(end.0.wrapping_sub(self.lost.0)) }
    }
}

/// The shift of a component that draws `power` while it works, on an entity with this capacitor or none.
#[inline(always)]
pub(crate) fn shift(capacitor: Option<&Capacitor>, power: Power, now: Tick) -> Shift {
    match capacitor {
        Some(capacitor) if power != Power::ZERO => capacitor.shift(now),
        _ => Shift::full(now),
    }
}

/// By grid, the summed demand of the capacitors that are not disabled. It is kept up as they change.
#[derive(Resource, Debug)]
#[resource(transient)]
pub(crate) struct Demand {
    sums: Counters,
    /// Whether any capacitor's demand has changed since the grids were last served, even if no sum has.
    has_changed: AtomicBool,
}

impl Clone for Demand {
    fn clone(&self) -> Self {
        Self { sums: self.sums.clone(), has_changed: self.has_changed().into() }
    }
}

impl Demand {
    pub fn new(grids: usize) -> Self {
        Self { sums: Counters::new(grids), has_changed: true.into() }
    }

    pub fn fit(&mut self, grids: usize) {
        self.sums.grow(grids);
    }

    /// Lends it to the threads of one pass.
    pub fn share(&mut self) -> &Self {
        self.sums.prepare();
        self
    }

    pub fn of(&self, grid: GridId) -> Power {
        Power(self.sums.sum(grid.index()))
    }

    #[inline(always)]
    pub fn has_changed(&self) -> bool {
        self.has_changed.load(Relaxed)
    }

    pub fn note_served(&mut self) {
        *self.has_changed.get_mut() = false;
    }

    pub fn connect(&self, capacitor: &Capacitor) {
        self.change(capacitor, capacitor.demand.0);
    }

    pub fn disconnect(&self, capacitor: &Capacitor) {
        self.change(capacitor, capacitor.demand.0.wrapping_neg());
    }

    #[inline(always)]
    fn change(&self, capacitor: &Capacitor, difference: u64) {
        if let Some(grid) = capacitor.grid() {
            self.sums.add(grid.index(), difference);
            if !self.has_changed() {
                self.has_changed.store(true, Relaxed);
            }
        }
    }
}

/// One entity's energy, as its machines and inserters see it during a tick.
pub(crate) struct EntityPower<'a> {
    /// Several of an entity's inserters may hold it at once, while they wait for their turns.
    pub capacitor: Option<&'a Cell<Capacitor>>,
    pub demand: &'a Demand,
    pub now: Tick,
}

impl<'a> EntityPower<'a> {
    #[inline(always)]
    pub fn new(capacitor: Option<&'a mut Capacitor>, demand: &'a Demand, now: Tick) -> Self {
        Self { capacitor: capacitor.map(Cell::from_mut), demand, now }
    }

    #[inline(always)]
    pub fn shift(&self, power: Power) -> Shift {
        shift(self.capacitor.map(Cell::get).as_ref(), power, self.now)
    }

    /// Adds a component's power to the demand when it begins to draw, and takes it off when it ends.
    #[inline(always)]
    pub fn switch(&self, power: Power, was_drawing: bool, draws: bool) {
        if was_drawing != draws
            && power != Power::ZERO
            && let Some(cell) = self.capacitor
        {
            let difference = if draws { power.0 } else { power.0.wrapping_neg() };
            cell.update(|old| Capacitor { demand: Power(old.demand.0.wrapping_add(difference)), ..old });
            self.demand.change(&cell.get(), difference);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_time_lost_is_the_share_that_is_lacking_rounded_up() {
        let edge = Capacitor::MODEST;
        for wanted in [1, 3, 13_000, (1 << 24) + 1, edge - 3, edge - 1, edge, u64::MAX - 7] {
            let near_ends = (0..300).flat_map(|step| [step, wanted.saturating_sub(step), wanted / 300 * step]);
            for given in near_ends.filter(|&given| given <= wanted) {
                let mut capacitor = Capacitor { demand: Power(7 + wanted), drain: Power(7), ..Capacitor::new(None) };
                capacitor.receive(Energy(7 + given));
                let lost = (u128::from(wanted - given) << 24).div_ceil(wanted.into());
                assert_eq!(u128::from(capacitor.lost.0), lost, "{given} of {wanted}");
            }
        }
    }
}
