//! Views of 64 rows of a column, for inner loops.

use std::ops::Range;
use std::ptr;

use super::bitmap::rank;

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

    /// The slots of the row that lies `step` rows after row `bit`.
    ///
    /// # Safety
    /// All those rows hold the type, `is_multi` is true to it, and the column has not changed since the view was made.
    #[inline(always)]
    pub(crate) unsafe fn slots(self, bit: usize, step: usize, is_multi: bool) -> Range<usize> {
        let holder = rank(self.occupied, bit) + step;
        if !is_multi {
            return holder..holder + 1;
        }
        // SAFETY: `ends` has an entry for each row of the word that holds the type.
        unsafe { (if holder == 0 { 0 } else { *self.ends.add(holder - 1) as usize })..*self.ends.add(holder) as usize }
    }
}

/// 64 rows of a column that lies by row, under edit. The bits and the count stay in registers until it is dropped.
pub(crate) struct WordEdit<'a, T> {
    values: *mut T,
    present: u64,
    holders: usize,
    home: (&'a mut u64, &'a mut usize),
}

impl<'a, T> WordEdit<'a, T> {
    #[inline(always)]
    pub(super) fn new(values: *mut T, present: &'a mut u64, holders: &'a mut usize) -> Self {
        Self { values, present: *present, holders: *holders, home: (present, holders) }
    }

    /// Gives the value back if the row has one already.
    ///
    /// # Safety
    /// The column is of `T`, and `bit` is below 64.
    #[inline(always)]
    pub unsafe fn put(&mut self, bit: usize, value: T) -> Result<(), T> {
        if self.present >> bit & 1 == 1 {
            return Err(value);
        }
        (self.present, self.holders) = (self.present | 1 << bit, self.holders + 1);
        // SAFETY: the row has a slot, which is empty.
        unsafe { self.values.add(bit).write(value) };
        Ok(())
    }

    /// # Safety
    /// As for `put`.
    #[inline(always)]
    pub unsafe fn take(&mut self, bit: usize) -> Option<T> {
        if self.present >> bit & 1 == 0 {
            return None;
        }
        (self.present, self.holders) = (self.present & !(1 << bit), self.holders - 1);
        // SAFETY: the slot held a value, which the column has just given up.
        Some(unsafe { self.values.add(bit).read() })
    }
}

impl<T> Drop for WordEdit<'_, T> {
    #[inline(always)]
    fn drop(&mut self) {
        (*self.home.0, *self.home.1) = (self.present, self.holders);
    }
}
