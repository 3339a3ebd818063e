//! Addresses in a column, in the form that a query's inner loop wants.

use std::ops::Range;
use std::ptr::NonNull;

use super::bitmap::rank;
use crate::component::Component;
use crate::dispatch::prefetch;
use crate::kind::Instances;
use crate::kind::switch::{Only, Switch};

/// The rows that one view serves, beside the row that it was made for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// No other.
    Row,
    /// Those of the same word of 64 rows.
    Word,
    /// All of the segment.
    Segment,
}

impl Reach {
    /// The rows that both reach.
    #[inline(always)]
    pub(crate) fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Segment, Self::Segment) => Self::Segment,
            (Self::Row, _) | (_, Self::Row) => Self::Row,
            _ => Self::Word,
        }
    }
}

type IfMulti<T> = <<T as Component>::Instances as Instances>::IfMulti;

/// For a single-instance type it is one address, to which a row's number is added.
pub struct View<T: Component> {
    values: *mut T,
    block: Only<IfMulti<T>, BlockView>,
}

impl<T: Component> Clone for View<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: Component> Copy for View<T> {}

impl<T: Component> View<T> {
    /// `values` is where row 0 would lie, or for a multi-instance type where the block starts.
    #[inline(always)]
    pub(super) fn new(values: *mut T, block: impl FnOnce() -> BlockView) -> Self {
        Self { values, block: IfMulti::<T>::wrap(block) }
    }

    /// A view in which no row holds the type.
    #[inline(always)]
    pub(crate) fn empty() -> Self {
        Self::new(NonNull::dangling().as_ptr(), || BlockView::EMPTY)
    }

    /// The index of the instances, if the type has several.
    #[inline(always)]
    pub(crate) fn block(self) -> Option<BlockView> {
        IfMulti::<T>::get(self.block)
    }

    #[inline(always)]
    fn value(self, slot: usize) -> *mut T {
        self.values.wrapping_add(slot)
    }

    /// As `value`, which the compiler then knows not to be null.
    ///
    /// # Safety
    /// The slot holds a value.
    #[inline(always)]
    pub(crate) unsafe fn held(self, slot: usize) -> *mut T {
        let value = self.value(slot);
        // SAFETY: a value lies in an allocation, or has no size and an aligned address.
        unsafe { std::hint::assert_unchecked(!value.is_null()) };
        value
    }

    /// # Safety
    /// The view reaches the row, the row holds the type, and the column has not changed since the view was made.
    #[inline(always)]
    pub(crate) unsafe fn slots(self, row: usize) -> Range<usize> {
        match self.block() {
            // SAFETY: as the caller promises.
            Some(block) => unsafe { block.slots(row) },
            None => row..row + 1,
        }
    }

    /// Starts to load the row's values, if it has any.
    #[inline(always)]
    pub(crate) fn prefetch(self, row: usize) {
        let Some(block) = self.block() else { return prefetch(self.value(row)) };
        if block.order == Order::OneEach {
            return prefetch(self.value(row % 64));
        }
        // Where its instances start is itself still to be loaded, so that is a guess.
        prefetch(block.ends.wrapping_add(block.holders_before(row)));
        let guess = self.value(row % 64 * block.len() / 64);
        prefetch(guess);
        prefetch(guess.wrapping_byte_add(64));
    }
}

/// How much must be looked up to find a row's slots in a block.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Order {
    /// Nothing: the holders are the word's first rows, and each has one instance.
    OneEach,
    /// Its end: the holders are the word's first rows.
    NoGaps,
    /// Its place among the holders, and then its end.
    Any,
}

/// Which slots of a multi-instance column belong to which of 64 rows. Slots count from the block's start.
#[derive(Clone, Copy)]
pub struct BlockView {
    /// The rows that hold the type.
    pub(crate) holders: u64,
    /// For each slot, its row's place in the word.
    bits: *const u8,
    /// For each holder, where its slots end.
    ends: *const u32,
    len: u32,
    word: u16,
    order: Order,
}

impl BlockView {
    pub(super) const EMPTY: Self =
        Self { holders: 0, bits: std::ptr::null(), ends: std::ptr::null(), len: 0, word: 0, order: Order::OneEach };

    #[inline(always)]
    pub(super) fn new(word: usize, holders: u64, len: u32, bits: *const u8, ends: *const u32) -> Self {
        let has_gaps = holders & holders.wrapping_add(1) != 0;
        let order = match has_gaps {
            true => Order::Any,
            false if holders.trailing_ones() == len => Order::OneEach,
            false => Order::NoGaps,
        };
        Self { holders, bits, ends, len, word: word as u16, order }
    }

    /// As `new`, where the holders are known to be the word's first rows, with one instance each.
    #[inline(always)]
    pub(super) fn one_each(word: usize, holders: u64, bits: *const u8) -> Self {
        Self { holders, bits, len: holders.trailing_ones(), word: word as u16, ..Self::EMPTY }
    }

    /// How many instances the word's rows have together.
    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        self.len as usize
    }

    #[inline(always)]
    fn holders_before(self, row: usize) -> usize {
        if self.order == Order::Any { rank(self.holders, row % 64) } else { row % 64 }
    }

    /// # Safety
    /// As for `View::slots`.
    #[inline(always)]
    pub(crate) unsafe fn slots(self, row: usize) -> Range<usize> {
        debug_assert!(row / 64 == usize::from(self.word) && self.holders >> (row % 64) & 1 == 1);
        if self.order == Order::OneEach {
            return row % 64..row % 64 + 1;
        }
        let holder = self.holders_before(row);
        // SAFETY: `ends` has an entry for each row of the word that holds the type.
        unsafe {
            let start = if holder == 0 { 0 } else { *self.ends.add(holder - 1) };
            start as usize..*self.ends.add(holder) as usize
        }
    }

    /// The row that a slot belongs to.
    ///
    /// # Safety
    /// The slot is in the block, and the column has not changed since the view was made.
    #[inline(always)]
    pub(crate) unsafe fn row_of(self, slot: usize) -> usize {
        debug_assert!(slot < self.len());
        // SAFETY: `bits` has an entry for each slot.
        usize::from(self.word) * 64 + usize::from(unsafe { *self.bits.add(slot) })
    }
}
