//! Changes to words that the threads of a pass may share.

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering::Relaxed};

use super::parallel::PIECE;

/// Whether other threads may be at the same words. If not, a load and a store do, at a fraction of the cost of one
/// atomic change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Company {
    Alone,
    Threads,
}

impl Company {
    #[inline(always)]
    pub fn set_bits(self, word: &AtomicU64, bits: u64) {
        match self {
            Self::Alone => word.store(word.load(Relaxed) | bits, Relaxed),
            Self::Threads => _ = word.fetch_or(bits, Relaxed),
        }
    }

    /// Applies `change`, and gives what was there.
    #[inline(always)]
    pub fn update(self, word: &AtomicU32, change: impl Fn(u32) -> u32) -> u32 {
        let before = word.load(Relaxed);
        if self == Self::Alone {
            word.store(change(before), Relaxed);
            return before;
        }
        word.fetch_update(Relaxed, Relaxed, |old| Some(change(old)).filter(|&new| new != old)).unwrap_or_else(|old| old)
    }
}

/// Knows whether the work under way is kept on one thread.
#[derive(Debug, Default)]
pub(crate) struct Sharing {
    is_alone: AtomicBool,
    has_one_thread: bool,
    always_splits: bool,
}

impl Sharing {
    pub fn new(has_one_thread: bool, always_splits: bool) -> Self {
        Self { is_alone: false.into(), has_one_thread, always_splits }
    }

    #[inline(always)]
    pub fn company(&self) -> Company {
        if self.is_alone.load(Relaxed) { Company::Alone } else { Company::Threads }
    }

    pub fn always_splits(&self) -> bool {
        self.always_splits
    }

    /// Whether there may be several threads to share work among. Asking starts no pool.
    pub fn may_split(&self) -> bool {
        !self.has_one_thread && !cogline_ecs::is_serial()
    }

    /// How many threads should share some work.
    #[inline]
    pub fn threads(&self, is_large: bool) -> usize {
        if (is_large || self.always_splits) && !cogline_ecs::is_serial() { rayon::current_num_threads() } else { 1 }
    }

    /// Says that the work is on so many threads, until the result is dropped. No other work that asks this for its
    /// company may run meanwhile.
    #[inline]
    pub fn keep_company(&self, threads: usize) -> impl Drop {
        struct Restore<'a>(&'a AtomicBool);
        impl Drop for Restore<'_> {
            #[inline]
            fn drop(&mut self) {
                self.0.store(false, Relaxed);
            }
        }
        self.is_alone.store(threads == 1, Relaxed);
        Restore(&self.is_alone)
    }

    /// Does work on so many items, on this thread if they are few or there is no other.
    #[inline]
    pub fn run(&self, items: usize, work: &mut dyn FnMut()) {
        let threads = self.threads(items >= PIECE);
        let _company = self.keep_company(threads);
        if threads == 1 { cogline_ecs::serially(work) } else { work() }
    }
}

impl Clone for Sharing {
    fn clone(&self) -> Self {
        Self::new(self.has_one_thread, self.always_splits)
    }
}
