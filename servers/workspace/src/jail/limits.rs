//! Resource limits, set between fork and exec.

#![allow(unsafe_code)]

use std::os::unix::process::CommandExt;
use std::process::Command;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use super::Policy;

const FILE_BYTES: u64 = 4 << 30;

pub(super) fn apply(command: &mut Command, policy: &Policy) {
    // Unlike the limit on address space, that on data lets runtimes reserve what they never touch.
    let mut limits =
        vec![(Resource::Data, policy.memory_bytes), (Resource::Fsize, FILE_BYTES), (Resource::Core, 0)];
    limits.extend(task_limit().map(|tasks| (Resource::Nproc, tasks)));
    let restrict = move || {
        for &(resource, wanted) in &limits {
            let limit = Some(getrlimit(resource).maximum.map_or(wanted, |present| present.min(wanted)));
            let set = setrlimit(resource, Rlimit { current: limit, maximum: limit });
            // macOS refuses a data limit below what the process has already mapped.
            if cfg!(target_os = "linux") {
                set?;
            }
        }
        heed_interrupts();
        #[cfg(target_os = "linux")]
        {
            volunteer_for_oom_killer();
            close_inherited_files();
        }
        Ok(())
    };
    // SAFETY: the closure only makes system calls; it neither allocates nor takes a lock.
    unsafe { command.pre_exec(restrict) };
}

/// A shell starts background programs with interrupts ignored, and their children inherit that.
fn heed_interrupts() {
    // SAFETY: the call installs no handler.
    unsafe { libc::signal(libc::SIGINT, libc::SIG_DFL) };
}

/// The kernel counts all of a user's threads, so the limit has to start from those that exist.
fn task_limit() -> Option<u64> {
    const SPARE_TASKS: u64 = 1024;
    let load = std::fs::read_to_string("/proc/loadavg").ok()?;
    let tasks: u64 = load.split(['/', ' ']).nth(4)?.parse().ok()?;
    Some(tasks + SPARE_TASKS)
}

/// If many processes together exhaust memory, they should die rather than the user's programs.
#[cfg(target_os = "linux")]
fn volunteer_for_oom_killer() {
    use rustix::fs::{Mode, OFlags, open};
    if let Ok(file) = open(c"/proc/self/oom_score_adj", OFlags::WRONLY | OFlags::CLOEXEC, Mode::empty()) {
        let _ = rustix::io::write(file, b"1000");
    }
}

/// Whoever started us may have left files or sockets open, which would be a way out.
#[cfg(target_os = "linux")]
fn close_inherited_files() {
    // SAFETY: the call takes no pointers, and only marks descriptors to be closed at exec.
    unsafe { libc::syscall(libc::SYS_close_range, 3, libc::c_uint::MAX, libc::CLOSE_RANGE_CLOEXEC) };
}
