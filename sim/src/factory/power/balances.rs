//! What the systems of power hand on to each other, and keep from tick to tick so as not to work it out again.

use std::ops::Range;

use cogline_ecs::{Resource, World};

use super::grid::{Balance, GridFigures, Grids, LongTotals, Portion, Rank};
use crate::base::content::GridId;
use crate::base::resources::Resources;
use crate::base::units::{Energy, Tick};

/// The balance of every grid.
#[derive(Resource, Clone, Debug, Default)]
#[resource(transient)]
pub(crate) struct Balances {
    pub by_grid: Vec<Balance>,
    /// Whether a capacitor may still remember a shortage.
    pub was_short: bool,
    /// By grid, what the capacitors got when they were last given their shares.
    pub portions: Vec<Portion>,
    /// Whether the balances say what the suppliers can do in the next tick. If not, that tick surveys them.
    pub is_surveyed: bool,
    /// Whether any generator's offer depends on its fuel, and so has to be asked for on every tick.
    pub has_burner_generators: bool,
    /// Whether nothing but the factory's own systems sees or changes the world between two ticks of a step.
    pub may_put_off: bool,
    pub spell: Spell,
    /// Whether the accumulators have to be visited on this tick.
    pub is_draw_due: bool,
    /// The ticks that need no serving unless a demand changes, as each is like the last that was served. Those of them
    /// that have gone by are not in the grids' figures or in the spell yet.
    steady: Range<Tick>,
    /// The totals of the grids whose figures have stopped growing. Only their differences matter, so they are not saved.
    pub long_totals: LongTotals,
}

/// A run of ticks in each of which every accumulator takes or gives the same. They are visited once for all of it.
#[derive(Clone, Debug, Default)]
pub(crate) struct Spell {
    /// By grid, what is possible and asked of the accumulators: in charging, and in discharging.
    pub ranks: Vec<[Rank; 2]>,
    /// The ticks that are booked in the grids' figures, and not yet in the accumulators.
    pub owed: u64,
    /// How many more ticks leave every accumulator's offers as they are.
    pub left: u64,
}

impl Balances {
    pub fn new() -> Self {
        Self { was_short: true, ..Self::default() }
    }

    /// Has the suppliers surveyed again, as they may change. Nothing may be owed to the accumulators or the figures.
    pub fn outdate(&mut self) {
        debug_assert_eq!(self.spell.owed, 0);
        (self.is_surveyed, self.spell.left) = (false, 0);
        self.forget_steady_ticks();
    }

    /// What is possible and asked of each grid's accumulators now.
    pub fn accumulator_ranks(&self) -> impl Iterator<Item = [Rank; 2]> {
        self.by_grid.iter().map(|balance| [balance.charging, balance.discharging])
    }

    /// For how many ticks the present balances can go on without a visit to the accumulators.
    #[inline]
    fn spell_left(&self) -> u64 {
        match self.accumulator_ranks().eq(self.spell.ranks.iter().copied()) {
            _ if self.spares_accumulators() => u64::MAX,
            true => self.spell.left,
            false => 0,
        }
    }

    #[inline]
    fn spares_accumulators(&self) -> bool {
        self.accumulator_ranks().flatten().all(|rank| rank.asked == Energy::ZERO)
    }

    /// Lets up to `most` ticks with the present balances go by without a visit to the accumulators, and says how many.
    #[inline]
    pub fn put_off_accumulators(&mut self, most: u64) -> u64 {
        let ticks = self.spell_left().min(most);
        if !self.spares_accumulators() {
            self.spell.left -= ticks;
            self.spell.owed += ticks;
        }
        ticks
    }

    /// Notes that all ticks before `next` have been served, and finds out how many more will be like the last of them.
    #[inline]
    pub fn look_ahead(&mut self, next: Tick) {
        let may_change = !self.is_surveyed || self.was_short || self.has_burner_generators || self.is_draw_due;
        self.steady = next..Tick(next.0.saturating_add(if may_change { 0 } else { self.spell_left() }));
    }

    /// Has the next tick served. All steady ticks that have gone by must have been booked.
    pub fn forget_steady_ticks(&mut self) {
        self.steady = Range::default();
    }

    /// How many ticks from `now` on need no serving, unless a demand has changed.
    #[inline(always)]
    pub fn steady_ticks(&self, now: Tick) -> u64 {
        if self.steady.contains(&now) { (self.steady.end - now).0 } else { 0 }
    }

    /// Books the steady ticks that have gone by before `now`.
    #[inline]
    pub fn catch_up(&mut self, grids: &mut Grids, now: Tick) {
        let ticks = now.min(self.steady.end).saturating_sub(self.steady.start);
        if ticks > Tick::ZERO {
            self.steady.start += ticks;
            self.put_off_accumulators(ticks.0);
            self.record(grids, ticks.0);
        }
    }

    /// Adds so many ticks with the present balances to the grids' figures.
    #[inline]
    pub fn record(&mut self, grids: &mut Grids, ticks: u64) {
        for (index, balance) in self.by_grid.iter_mut().enumerate() {
            let grid = GridId(index as u16);
            let before = grids.figures(grid);
            let figures = balance.record(before, ticks);
            if figures.demanded.max(figures.available) == Energy(u64::MAX) {
                self.long_totals.add(grid, before, balance.record(GridFigures::default(), 1), ticks);
            }
            if figures != before {
                grids.set_figures(grid, figures);
            }
            balance.stored = figures.stored;
        }
    }
}

/// The guard of the systems that survey suppliers.
pub(crate) fn needs_survey(world: &World) -> bool {
    !world.expect_resource::<Balances>().is_surveyed
}
