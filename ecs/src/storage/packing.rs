//! The index of a packed column, which keeps no slot for a row that lacks the component.
//!
//! The values of each 64 rows, one word of the presence bitmap, are a *block*: adjacent slots in row order, with spare
//! slots after them. So an insertion is a short move, and a row's values are found by counting bits. All blocks share
//! one buffer, and lie in order until one outgrows its place and moves to the end.

use std::ops::Range;

use super::bitmap::rank;
use super::buffer::Buffer;

#[derive(Clone, Copy, Default)]
pub(super) struct Block {
    pub start: u32,
    pub len: u32,
    capacity: u32,
}

impl Block {
    #[inline(always)]
    pub fn slots(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

#[derive(Clone, Default)]
pub(super) struct Packing {
    pub blocks: Vec<Block>,
    /// Set for a multi-instance type, in which case `bits` and `ends` are as long as the buffer.
    is_multi: bool,
    /// For each slot, its row's place in the word.
    pub bits: Vec<u8>,
    /// From a block's start on, for each row that holds the type: where its instances end in the block.
    pub ends: Vec<u32>,
    /// The first slot past every block.
    used: usize,
    /// The number of values.
    pub len: usize,
    /// Each row below this has one value, in the slot of its number. Spawns of one instance each leave it so.
    one_each: usize,
}

impl Packing {
    pub fn new(is_multi: bool) -> Self {
        Self { is_multi, ..Self::default() }
    }

    /// Whether a word's holders are known to be its first rows, each with one value in the slot of its number.
    #[inline(always)]
    pub fn has_one_each(&self, word: usize) -> bool {
        word < self.one_each / 64 || self.one_each == self.len
    }

    /// How many of the block's values belong to its first `holders` rows.
    #[inline(always)]
    fn values_of_first(&self, block: Block, holders: usize) -> usize {
        if self.is_multi && holders > 0 { self.ends[block.start as usize + holders - 1] as usize } else { holders }
    }

    /// The slots of `holders` consecutive rows from `row` on, which are all set in `present`, their word.
    #[inline]
    pub fn slots(&self, row: usize, holders: usize, present: u64) -> Range<usize> {
        let (block, before) = (self.blocks[row / 64], rank(present, row % 64));
        let start = block.start as usize;
        start + self.values_of_first(block, before)..start + self.values_of_first(block, before + holders)
    }

    /// Opens `count` slots after the row's values, and returns the first. `present` is the row's word before the change.
    #[inline]
    pub fn open(&mut self, values: &mut Buffer, row: usize, present: u64, count: usize) -> usize {
        let (word, bit) = (row / 64, row % 64);
        if self.blocks.get(word).is_none_or(|block| ((block.capacity - block.len) as usize) < count) {
            self.make_room(values, word, count);
        }
        let block = self.blocks[word];
        let (start, end) = (block.slots().start, block.slots().end);
        let (before, is_holder) = (rank(present, bit), (present >> bit & 1) as usize);
        let at = start + self.values_of_first(block, before + is_holder);
        if at < end {
            values.shift(at, at + count, end - at);
        }
        if self.is_multi {
            let (own, mut last) = (start + before, start + present.count_ones() as usize);
            if at < end {
                self.bits.copy_within(at..end, at + count);
                self.ends.copy_within(own..last, own + 1 - is_holder);
            }
            if is_holder == 0 {
                self.ends[own] = (at - start) as u32;
                last += 1;
            }
            self.bits[at..at + count].iter_mut().for_each(|slot| *slot = bit as u8);
            self.ends[own..last].iter_mut().for_each(|end| *end += count as u32);
        }
        self.blocks[word].len += count as u32;
        self.len += count;
        self.one_each = match self.one_each {
            rows if rows == row && at == row && count == 1 && is_holder == 0 => rows + 1,
            rows if start == word * 64 => rows.min(row),
            rows => rows.min(word * 64),
        };
        at
    }

    /// Closes some slots of a row, whose values are gone. `present` is the row's word before the change.
    pub fn close(&mut self, values: &mut Buffer, row: usize, present: u64, slots: Range<usize>, is_last: bool) {
        let Range { start, end } = self.blocks[row / 64].slots();
        values.shift(slots.end, slots.start, end - slots.end);
        if self.is_multi {
            let (own, last) = (start + rank(present, row % 64), start + present.count_ones() as usize);
            self.bits.copy_within(slots.end..end, slots.start);
            self.ends[own..last].iter_mut().for_each(|end| *end -= slots.len() as u32);
            if is_last {
                self.ends.copy_within(own + 1..last, own);
            }
        }
        self.blocks[row / 64].len -= slots.len() as u32;
        self.len -= slots.len();
        self.one_each = self.one_each.min(row);
        if values.capacity() > 8 * (self.len + self.blocks.len()) + 64 {
            self.repack(values, 0);
        }
    }

    fn make_room(&mut self, values: &mut Buffer, word: usize, count: usize) {
        if word >= self.blocks.len() {
            // Spawns only append, so the block that they leave gives back its spare slots.
            if let Some(last) = self.blocks.last_mut().filter(|last| (last.start + last.capacity) as usize == self.used)
            {
                last.capacity = last.len;
                self.used = last.slots().end;
            }
            self.blocks.resize(word + 1, Block { start: self.used as u32, len: 0, capacity: 0 });
        }
        let wanted = self.blocks[word].len as usize + count;
        let capacity = wanted + wanted / 2;
        let place = |packing: &Self| {
            let block = packing.blocks[word];
            if (block.start + block.capacity) as usize == packing.used { block.start as usize } else { packing.used }
        };
        if place(self) + capacity > values.capacity() {
            if self.used > self.len + self.len / 4 + 2 * self.blocks.len() {
                self.repack(values, capacity);
            } else {
                values.grow((self.used + capacity).max(values.capacity() * 2));
                self.fit_index_to(values);
            }
        }
        let (block, start) = (self.blocks[word], place(self));
        if ((block.capacity - block.len) as usize) >= count {
            return;
        }
        if start != block.start as usize {
            values.shift(block.start as usize, start, block.len as usize);
            if self.is_multi {
                self.bits.copy_within(block.slots(), start);
                self.ends.copy_within(block.slots(), start);
            }
        }
        self.used = start + capacity;
        self.blocks[word] = Block { start: start as u32, len: block.len, capacity: capacity as u32 };
    }

    /// Puts the blocks back in order in a new buffer, each with some room, and with `extra` slots or more after them.
    fn repack(&mut self, values: &mut Buffer, extra: usize) {
        let roomy = |block: &Block| block.len + block.len / 8 + 1;
        let needed: usize = self.blocks.iter().map(|block| roomy(block) as usize).sum();
        let mut packed = values.sibling(needed + needed / 4 + extra);
        let (bits, ends) = (std::mem::take(&mut self.bits), std::mem::take(&mut self.ends));
        self.fit_index_to(&packed);
        (self.used, self.one_each) = (0, 0);
        for block in &mut self.blocks {
            let (from, to) = (block.slots(), self.used..self.used + block.len as usize);
            packed.copy_from(to.start, values, from.start, from.len());
            if self.is_multi {
                self.bits[to.clone()].copy_from_slice(&bits[from.clone()]);
                self.ends[to.clone()].copy_from_slice(&ends[from]);
            }
            *block = Block { start: to.start as u32, len: block.len, capacity: roomy(block) };
            self.used += block.capacity as usize;
        }
        *values = packed;
    }

    fn fit_index_to(&mut self, values: &Buffer) {
        assert!(u32::try_from(values.capacity()).is_ok(), "one segment cannot hold 2^32 instances of a type");
        if self.is_multi {
            self.bits.resize(values.capacity(), 0);
            self.ends.resize(values.capacity(), 0);
        }
    }

    pub fn bytes(&self) -> usize {
        self.blocks.capacity() * size_of::<Block>() + self.bits.capacity() + self.ends.capacity() * 4
    }
}
