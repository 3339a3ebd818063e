//! When some shards next have work. It spares a pass a look at each of them.

use super::pass::Pass;
use crate::base::units::Tick;

#[derive(Clone, Copy, Debug)]
pub(super) struct Outlook {
    /// By pass, the first tick that has a booking.
    pub next_due: [Tick; Pass::TIMED],
    /// A bit for each pass for which a shard's own thread has woken any of its entities.
    pub woken_passes: u16,
}

impl Default for Outlook {
    #[inline(always)]
    fn default() -> Self {
        Self { next_due: [Tick::NEVER; _], woken_passes: 0 }
    }
}

impl Outlook {
    /// That of several together.
    #[inline(always)]
    pub fn of<'a>(parts: impl IntoIterator<Item = &'a Self>) -> Self {
        parts.into_iter().fold(Self::default(), |all, part| Self {
            next_due: std::array::from_fn(|pass| part.next_due[pass].min(all.next_due[pass])),
            woken_passes: all.woken_passes | part.woken_passes,
        })
    }

    #[inline(always)]
    pub fn is_due(&self, pass: Pass, now: Tick) -> bool {
        self.woken_passes >> pass.index() & 1 == 1 || self.is_booked(pass, now)
    }

    #[inline(always)]
    pub fn is_booked(&self, pass: Pass, now: Tick) -> bool {
        self.next_due.get(pass.index()).is_some_and(|&next| next <= now)
    }

    /// The first tick that has a booking for any pass.
    #[inline(always)]
    pub fn first_booking(&self) -> Tick {
        self.next_due.into_iter().fold(Tick::NEVER, Tick::min)
    }
}
