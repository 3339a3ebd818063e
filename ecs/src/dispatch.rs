//! Chooses vector instructions at run time. This is the only module that knows of any processor.
//!
//! A query's loop is compiled twice, with the user's closure inlined into both. Rust never fuses or reorders float
//! operations, so the two give the same results.
#![allow(unsafe_code)]

/// Which of the two loops to run.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dispatch {
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code))]
    has_avx2: bool,
}

impl Dispatch {
    pub const PORTABLE: Self = Self { has_avx2: false };

    pub fn detect() -> Self {
        #[cfg(target_arch = "x86_64")]
        {
            use std::arch::is_x86_feature_detected as has;
            Self { has_avx2: has!("avx2") && has!("bmi1") && has!("bmi2") && has!("popcnt") }
        }
        #[cfg(not(target_arch = "x86_64"))]
        Self::PORTABLE
    }

    /// `work` must be `#[inline(always)]`, or it is compiled only once, for the oldest processor.
    #[inline(always)]
    pub fn run<R>(self, work: impl FnOnce() -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        if self.has_avx2 {
            #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
            fn with_avx2<R>(work: impl FnOnce() -> R) -> R {
                work()
            }
            // SAFETY: only `detect` sets the flag, having found these features.
            return unsafe { with_avx2(work) };
        }
        portably(work)
    }
}

#[inline(never)]
fn portably<R>(work: impl FnOnce() -> R) -> R {
    work()
}

/// Starts to load an address into the cache. Any address will do.
#[inline(always)]
pub(crate) fn prefetch<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch cannot fault, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch(_address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
}
