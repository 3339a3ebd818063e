//! A timing wheel for one pass over one shard: when each entity is due, and for each tick which groups have any such.
//!
//! An entity has one booking at most, so the wheel never grows, and it gives the due entities in order of id.

use wide::{CmpEq, i8x16};

use super::shard::{GROUP, SHARD};
use crate::base::units::Tick;

const BUCKETS: usize = 255;
/// In the place of a bucket, for an entity that has no booking.
const UNBOOKED: u8 = u8::MAX;
/// Whatever has longer to wait is woken after this long, and books again.
pub(super) const LONGEST_SLEEP: Tick = Tick(BUCKETS as u64 - 1);

/// A tick, with its place on the wheel.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Moment {
    pub tick: Tick,
    bucket: u8,
}

impl Moment {
    #[inline]
    pub fn of(tick: Tick) -> Self {
        Self { tick, bucket: (tick.0 % BUCKETS as u64) as u8 }
    }

    /// The bucket of a tick that is less than one turn of the wheel ahead.
    #[inline(always)]
    fn bucket_after(self, ticks: usize) -> u8 {
        let bucket = usize::from(self.bucket) + ticks;
        (if bucket < BUCKETS { bucket } else { bucket - BUCKETS }) as u8
    }

    #[inline(always)]
    fn ticks_until(self, bucket: u8) -> usize {
        usize::from(bucket) + if bucket < self.bucket { BUCKETS } else { 0 } - usize::from(self.bucket)
    }
}

#[derive(Clone, Debug)]
#[repr(C, align(64))]
pub(super) struct Wheel {
    /// By entity, the bucket of its booking.
    bookings: [[u8; GROUP]; SHARD / GROUP],
    /// By bucket, a bit for each group that may have a booking in it. There is one spare, so that any byte is an index.
    groups: [u64; BUCKETS + 1],
    /// A bit for each bucket that has any group.
    used: [u64; 4],
}

impl Wheel {
    #[cold]
    pub fn new() -> Box<Self> {
        Box::new(Self { bookings: [[UNBOOKED; _]; _], groups: [0; _], used: [0; _] })
    }

    /// Makes the entity at this place of the shard due after so many ticks, unless it will be sooner.
    #[inline(always)]
    pub fn book(&mut self, place: usize, now: Moment, sleep: Tick) {
        debug_assert!(sleep <= LONGEST_SLEEP);
        let booking = &mut self.bookings[place / GROUP][place % GROUP];
        if *booking != UNBOOKED && now.ticks_until(*booking) <= sleep.0 as usize {
            return;
        }
        *booking = now.bucket_after(sleep.0 as usize);
        let bucket = usize::from(*booking);
        self.groups[bucket] |= 1 << (place / GROUP);
        self.used[bucket / 64] |= 1 << (bucket % 64);
    }

    /// The groups of this tick's bucket, as bits.
    pub fn bucket(&self, now: Moment) -> u64 {
        self.groups[usize::from(now.bucket)]
    }

    /// Empties this tick's bucket, and gives its groups as bits. Each must then be [taken](Self::take_group).
    #[inline]
    pub fn take_bucket(&mut self, now: Moment) -> u64 {
        let bucket = usize::from(now.bucket);
        self.used[bucket / 64] &= !(1 << (bucket % 64));
        std::mem::take(&mut self.groups[bucket])
    }

    /// Ends a group's bookings for this tick, and gives their entities as bits.
    #[inline(always)]
    pub fn take_group(&mut self, group: usize, now: Moment) -> u64 {
        let wanted = i8x16::splat(now.bucket.cast_signed());
        let mut due = 0;
        for (quarter, bookings) in self.bookings[group].as_chunks_mut::<16>().0.iter_mut().enumerate() {
            let buckets: i8x16 = bytemuck::cast(*bookings);
            let is_due = buckets.cmp_eq(wanted);
            // A byte that is equal compares as all ones, which is `UNBOOKED`.
            *bookings = bytemuck::cast(buckets | is_due);
            due |= u64::from(is_due.move_mask() as u16) << (16 * quarter);
        }
        due
    }

    /// The first tick from `now` on whose bucket is not empty.
    #[inline]
    pub fn next_due(&self, now: Moment) -> Tick {
        let mut ahead = 0;
        while ahead < BUCKETS {
            let bucket = usize::from(now.bucket_after(ahead));
            match self.used[bucket / 64] >> (bucket % 64) {
                0 => ahead += (64 - bucket % 64).min(BUCKETS - bucket),
                used => return now.tick + Tick(ahead as u64 + u64::from(used.trailing_zeros())),
            }
        }
        Tick::NEVER
    }

    /// The place of every entity that has a booking.
    pub fn booked(&self) -> impl Iterator<Item = usize> {
        (0..).zip(self.bookings.as_flattened()).filter(|&(_, &bucket)| bucket != UNBOOKED).map(|(place, _)| place)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_booking_comes_due_on_its_tick_from_anywhere_on_the_wheel() {
        for now in (1000..1000 + BUCKETS as u64).map(Tick) {
            for sleep in [0, 1, 63, 64, 200, LONGEST_SLEEP.0].map(Tick) {
                let mut wheel = Wheel::new();
                wheel.book(5 * GROUP + 37, Moment::of(now), sleep);
                assert_eq!(wheel.next_due(Moment::of(now)), now + sleep);

                let then = Moment::of(now + sleep);
                assert_eq!(wheel.take_bucket(then), 1 << 5);
                assert_eq!(wheel.take_group(5, then), 1 << 37);
                assert_eq!((wheel.next_due(then), wheel.booked().count()), (Tick::NEVER, 0));
            }
        }
    }

    #[test]
    fn the_sooner_of_two_bookings_counts_and_leaves_the_neighbours_alone() {
        let (now, soon, late) = (Moment::of(Tick(250)), Tick(3), Tick(20));
        let mut wheel = Wheel::new();
        for (place, sleep) in [(0, late), (0, soon), (1, soon), (1, late), (63, late)] {
            wheel.book(place, now, sleep);
        }
        assert_eq!(wheel.take_group(0, Moment::of(now.tick + soon)), 0b11);
        assert_eq!(wheel.take_group(0, Moment::of(now.tick + late)), 1 << 63);
    }
}
