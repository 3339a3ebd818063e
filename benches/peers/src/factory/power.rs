//! In a shortage every consumer gets the same fraction of its demand, and its own clock falls behind.

use super::plant::Totals;

/// One tick, in the unit that work is timed in.
pub(super) const TICK: u64 = 1 << 24;

#[cfg_attr(feature = "bevy_ecs", derive(bevy_ecs::component::Component))]
pub(super) struct Capacitor {
    demand: u64,
    drain: u64,
    /// How far the entity's clock is behind the world's, and how much of that the latest tick added.
    lost: u64,
    just_lost: u64,
}

impl Capacitor {
    pub fn new(drain: u64, totals: &mut Totals) -> Self {
        totals.demand += drain;
        Self { demand: drain, drain, lost: 0, just_lost: 0 }
    }

    /// The stretch of its own clock that the entity works through in this tick.
    #[inline]
    pub fn shift(&self, now: u64) -> (u64, u64) {
        (now * TICK + self.just_lost - self.lost, (now + 1) * TICK - self.lost)
    }

    #[inline]
    pub fn switch(&mut self, power: u64, was_drawing: bool, draws: bool, totals: &mut Totals) {
        if was_drawing != draws {
            let difference = if draws { power } else { power.wrapping_neg() };
            self.demand = self.demand.wrapping_add(difference);
            totals.demand = totals.demand.wrapping_add(difference);
        }
    }

    /// Takes `fraction` of its demand, in 2^-32.
    #[inline]
    pub fn receive(&mut self, fraction: u64, totals: &mut Totals) {
        let energy = (self.demand * fraction) >> 32;
        totals.delivered += energy;
        let (wanted, got) = (self.demand - self.drain, energy.saturating_sub(self.drain));
        self.just_lost = if got >= wanted { 0 } else { TICK - got * TICK / wanted };
        self.lost += self.just_lost;
    }
}
