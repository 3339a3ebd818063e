//! The tick, and the finer time that work is measured in.

use cogline_ecs::{Reflect, Resource};
use serde::{Deserialize, Serialize};

use super::units::Tick;

/// The simulation's time.
#[derive(Resource, Clone, Copy, Debug, Default, Serialize, Deserialize)]
#[resource(name = "clock")]
#[non_exhaustive]
pub struct Clock {
    /// The tick that is being run, or between ticks the next one. It counts from 0.
    pub now: Tick,
}

/// A moment or a length of time in 2^-24 ticks, which lasts for 580 simulated years.
#[derive(Reflect, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct WorkTime(pub u64);

impl WorkTime {
    pub const FRACTION_BITS: u32 = 24;
    pub const TICK: Self = Self(1 << Self::FRACTION_BITS);

    pub fn of(ticks: Tick) -> Self {
        Self(ticks.0.saturating_mul(Self::TICK.0))
    }

    pub fn plus(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }

    /// The fewest whole ticks in which a clock can go from here to another moment.
    #[inline(always)]
    pub fn ticks_until(self, due: Self) -> Tick {
        Tick(if due > self { (due.0 - self.0 - 1) / Self::TICK.0 + 1 } else { 0 })
    }
}

/// The stretch of its own clock that a machine or an inserter works through in this tick.
///
/// Work is kept as the moment at which it is due, so it does not change while it goes on. A shortage of energy does
/// not move that moment: it holds back the entity's clock.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shift {
    pub begin: WorkTime,
    pub end: WorkTime,
}

impl Shift {
    /// The shift of whatever needs no energy.
    #[inline(always)]
    pub fn full(now: Tick) -> Self {
        let begin = WorkTime(now.0 << WorkTime::FRACTION_BITS);
        Self { begin, end: WorkTime(begin.0.wrapping_add(WorkTime::TICK.0)) }
    }

    /// Before this shift: what share of some work is still to do, from 1 down to 0.
    #[inline]
    pub fn share_left(self, due: WorkTime, length: WorkTime) -> f32 {
        // `begin` leaves out what the tick before has lost, and `end` does not.
        let now = self.end.0.wrapping_sub(WorkTime::TICK.0);
        (due.0.saturating_sub(now) as f32 / length.0.max(1) as f32).min(1.0)
    }

    /// The fewest further ticks in which the clock can reach a moment.
    #[inline(always)]
    pub fn ticks_until(self, due: WorkTime) -> Tick {
        self.end.ticks_until(due)
    }
}
