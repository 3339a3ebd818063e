//! A view of 64 rows of a column, for inner loops.

use std::ops::Range;
use std::ptr;

use super::bitmap::rank;
use crate::dispatch::prefetch;

/// How much alike some rows are. As a constant, it lets the compiler drop all other cases from a loop.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Regularity {
    Unknown,
    /// Every row holds the type, or none does.
    NoGaps,
    /// And no row has several instances.
    OneEach,
}

/// Both forms of column look alike through it: by row, every row counts as occupied.
pub struct Word<T> {
    pub(crate) values: *mut T,
    /// The rows that have a slot.
    pub(crate) occupied: u64,
    /// For a multi-instance type: each slot's row in the word.
    pub(crate) bits: *const [u8],
    /// For a multi-instance type: where each occupied row's slots end.
    pub(crate) ends: *const u32,
}

impl<T> Clone for Word<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Word<T> {}

impl<T> Word<T> {
    #[inline(always)]
    pub(crate) fn by_row(values: *mut T) -> Self {
        Self { values, occupied: u64::MAX, bits: ptr::slice_from_raw_parts(ptr::null(), 0), ends: ptr::null() }
    }

    #[inline(always)]
    pub(crate) fn untyped(self) -> Word<()> {
        Word { values: self.values.cast(), occupied: self.occupied, bits: self.bits, ends: self.ends }
    }

    /// Whether each row is seen at a glance to have one slot, which saves a load.
    #[inline(always)]
    fn has_one_each(self) -> bool {
        self.occupied == u64::MAX && self.bits.len() == 64
    }

    /// The slots of the row that lies `step` rows after row `bit`.
    ///
    /// # Safety
    /// All those rows hold the type, `is_multi` is true to it, the word is at least as regular as is `known`, and the
    /// column has not changed since the view was made.
    #[inline(always)]
    pub(crate) unsafe fn slots(self, bit: usize, step: usize, is_multi: bool, known: Regularity) -> Range<usize> {
        let holder = if known == Regularity::Unknown { rank(self.occupied, bit) } else { bit } + step;
        if !is_multi || known == Regularity::OneEach || self.has_one_each() {
            return holder..holder + 1;
        }
        // SAFETY: `ends` has an entry for each row of the word that holds the type.
        unsafe { (if holder == 0 { 0 } else { *self.ends.add(holder - 1) as usize })..*self.ends.add(holder) as usize }
    }

    /// Starts to load the values of the row that lies `step` rows after row `bit`, if it has any.
    #[inline(always)]
    pub(crate) fn prefetch(self, bit: usize, step: usize, is_multi: bool) {
        let holder = rank(self.occupied, bit) + step;
        if !is_multi || self.has_one_each() {
            return prefetch(self.values.wrapping_add(holder));
        }
        // Where its instances start is itself still to be loaded, so that is a guess.
        prefetch(self.ends.wrapping_add(holder));
        let guess = self.values.wrapping_add(bit * self.bits.len() / 64);
        prefetch(guess);
        prefetch(guess.wrapping_byte_add(64));
    }
}
