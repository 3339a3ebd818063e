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

    /// Calls `work`, which must be `#[inline(always)]`, or it is compiled only once, for the oldest processor.
    ///
    /// As arguments, `fixed` and `state` are known not to change through other pointers, and so stay in registers.
    #[inline(always)]
    pub fn run<F, S: ?Sized, R>(self, fixed: &F, state: &mut S, work: impl FnOnce(&F, &mut S) -> R) -> R {
        #[cfg(target_arch = "x86_64")]
        if self.has_avx2 {
            #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
            fn with_avx2<F, S: ?Sized, R>(fixed: &F, state: &mut S, work: impl FnOnce(&F, &mut S) -> R) -> R {
                work(fixed, state)
            }
            // SAFETY: only `detect` sets the flag, having found these features.
            return unsafe { with_avx2(fixed, state, work) };
        }
        portably(fixed, state, work)
    }
}

#[inline(never)]
fn portably<F, S: ?Sized, R>(fixed: &F, state: &mut S, work: impl FnOnce(&F, &mut S) -> R) -> R {
    work(fixed, state)
}

/// Starts to load an address into the cache, and changes no result. Any address will do, and so will a reference.
#[inline(always)]
pub fn prefetch<T>(_address: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch cannot fault, and every x86-64 processor has it.
    unsafe {
        std::arch::x86_64::_mm_prefetch(_address.cast(), std::arch::x86_64::_MM_HINT_T0);
    }
}
