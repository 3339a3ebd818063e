//! A set of small numbers that the threads of a pass add to at once.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use super::sharing::Company;

pub(crate) const BITS: usize = u64::BITS as usize;

/// A bit for each number, and above those a bit for each word that has any. So emptying it takes a step for each
/// member and one for every 4,096 numbers, and gives the members in order whoever added them.
#[derive(Debug, Default)]
pub(crate) struct BitSet {
    words: Vec<AtomicU64>,
    used_words: Vec<AtomicU64>,
    has_members: AtomicBool,
}

impl BitSet {
    /// Makes room for the numbers below `len`.
    #[inline]
    pub fn fit(&mut self, len: usize) {
        if len > self.words.len() * BITS {
            self.words.resize_with(len.div_ceil(BITS), AtomicU64::default);
            self.used_words.resize_with(self.words.len().div_ceil(BITS), AtomicU64::default);
        }
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        !self.has_members.load(Relaxed)
    }

    #[inline(always)]
    pub fn contains(&self, number: usize) -> bool {
        self.words.get(number / BITS).is_some_and(|word| word.load(Relaxed) >> (number % BITS) & 1 == 1)
    }

    /// Adds a number, unless there is no room for it.
    #[inline(always)]
    pub fn insert(&self, number: usize, company: Company) {
        let (place, bit) = (number / BITS, 1 << (number % BITS));
        let Some(word) = self.words.get(place) else { return };
        let before = word.load(Relaxed);
        if before & bit != 0 {
            return;
        }
        company.set_bits(word, bit);
        if before == 0 {
            company.set_bits(&self.used_words[place / BITS], 1 << (place % BITS));
            // Threads that only read the flag do not take its cache line from each other.
            if self.is_empty() {
                self.has_members.store(true, Relaxed);
            }
        }
    }

    /// As `insert`, and quicker, while no other thread has the set.
    #[inline(always)]
    pub fn insert_alone(&mut self, number: usize) {
        let place = number / BITS;
        let Some(word) = self.words.get_mut(place) else { return };
        *word.get_mut() |= 1 << (number % BITS);
        *self.used_words[place / BITS].get_mut() |= 1 << (place % BITS);
        *self.has_members.get_mut() = true;
    }

    /// Takes over the members of another set, and leaves that empty and no smaller. Its own must all have been taken.
    #[inline]
    pub fn take_from(&mut self, other: &mut Self) {
        *self.has_members.get_mut() = false;
        if !other.is_empty() {
            self.fit(other.words.len() * BITS);
            std::mem::swap(self, other);
        }
    }

    /// For the 64 words from `64 * place` on, a bit for each that has members.
    #[inline(always)]
    pub fn used_words(&self, place: usize) -> u64 {
        self.used_words.get(place).map_or(0, |used| used.load(Relaxed))
    }

    /// Whether `used_words` has anything at so many places from this one on.
    #[inline]
    pub fn has_used_words(&self, first: usize, places: usize) -> bool {
        self.used_words.iter().skip(first).take(places).any(|used| used.load(Relaxed) != 0)
    }

    /// As `used_words`, for a thread that goes on to [take](Self::take_word) those, while nothing is inserted.
    #[inline(always)]
    pub fn take_used_words(&self, place: usize) -> u64 {
        self.used_words.get(place).filter(|used| used.load(Relaxed) != 0).map_or(0, take)
    }

    /// Takes out the members from `64 * place` on, as bits.
    #[inline(always)]
    pub fn take_word(&self, place: usize) -> u64 {
        self.words.get(place).map_or(0, take)
    }

    /// Takes the members out, lowest first.
    #[inline(always)]
    pub fn drain(&mut self, mut each: impl FnMut(usize)) {
        if !std::mem::take(self.has_members.get_mut()) {
            return;
        }
        for (group, used) in self.used_words.iter_mut().enumerate() {
            for place in ones(std::mem::take(used.get_mut())).map(|bit| group * BITS + bit) {
                ones(std::mem::take(self.words[place].get_mut())).for_each(|bit| each(place * BITS + bit));
            }
        }
    }
}

#[inline(always)]
fn take(word: &AtomicU64) -> u64 {
    let bits = word.load(Relaxed);
    word.store(0, Relaxed);
    bits
}

/// The positions of a word's set bits, lowest first.
#[inline(always)]
pub(crate) fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(lowest)
    })
}

impl Clone for BitSet {
    fn clone(&self) -> Self {
        let copy = |words: &[AtomicU64]| words.iter().map(|word| word.load(Relaxed).into()).collect();
        Self { words: copy(&self.words), used_words: copy(&self.used_words), has_members: (!self.is_empty()).into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn members_come_out_once_and_in_order() {
        let mut set = BitSet::default();
        set.fit(10_000);
        [9_999, 0, 4_096].into_iter().for_each(|number| set.insert(number, Company::Threads));
        [63, 0, 64, 1 << 20].into_iter().for_each(|number| set.insert(number, Company::Alone));
        set.insert_alone(4_095);
        let mut members = Vec::new();
        set.drain(|number| members.push(number));
        assert_eq!(members, [0, 63, 64, 4_095, 4_096, 9_999]);
        assert!(set.is_empty());
    }
}
