//! Tuning glibc's allocator.

/// glibc keeps what a scan or an index build has freed, in each thread's own heap, until it is asked.
pub fn release() {
    // SAFETY: it takes no pointer, and touches only memory that is already free.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}

/// For a process of our own. A thread's heap otherwise grows by one system call a page, which stalls the others.
pub fn grow_in_strides() {
    // SAFETY: it takes no pointer, and only sets how much address space is asked for at a time.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::mallopt(libc::M_TOP_PAD, 16 << 20);
    }
}
