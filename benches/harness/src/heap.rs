//! Asks glibc's allocator how much is in use. Unlike a counting allocator, this costs the timed code nothing and
//! also sees what a C library allocates. Elsewhere there are no memory figures.
#![allow(unsafe_code)]

/// The bytes that are allocated now, modulo 4 GiB.
fn counter() -> Option<u32> {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        // SAFETY: `mallinfo` takes the allocator's locks and only reads.
        let info = unsafe { libc::mallinfo() };
        Some(info.uordblks.wrapping_add(info.hblkhd) as u32)
    }
    #[cfg(not(all(target_os = "linux", target_env = "gnu")))]
    None
}

/// Drops `value`, and says how many bytes of the heap it held.
pub fn freed_by_dropping<T>(value: T) -> Option<usize> {
    let before = counter();
    drop(value);
    let freed = before?.wrapping_sub(counter()?) as i32;
    Some(freed.max(0) as usize)
}

/// Stops the allocator from giving memory back to the system. Otherwise a spawn's time is mostly page faults, and
/// depends on which library ran before it. Call it before any thread starts.
pub fn keep_warm() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: both calls only set a threshold, under the allocator's lock.
    unsafe {
        libc::mallopt(libc::M_MMAP_MAX, 0);
        libc::mallopt(libc::M_TRIM_THRESHOLD, i32::MAX);
    }
}
