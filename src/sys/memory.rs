//! Giving freed memory back to the system.

/// glibc keeps what a scan or an index build has freed, in each thread's own heap, until it is asked.
pub fn release() {
    // SAFETY: it takes no pointer, and touches only memory that is already free.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}
