//! Full protection: new namespaces that hold only the mounts which the policy names.

#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Seek, Write};
use std::os::fd::AsRawFd;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::io::{FdFlags, fcntl_setfd};
use rustix::process::Pid;

use super::rules::Access;
use super::{Policy, limits, seccomp};

pub(super) fn command(policy: &Policy, program: &Path, scratch: &Path) -> io::Result<Command> {
    let mut command = Command::new(which::which_global("bwrap").unwrap_or_else(|_| "/usr/bin/bwrap".into()));
    // Root keeps its capabilities unless they are dropped, and could then remount anything.
    command.args(["--unshare-all", "--cap-drop", "ALL", "--new-session", "--die-with-parent"]);
    if policy.network {
        command.arg("--share-net");
    }

    // A workspace at `/` goes beneath the private folders; any other goes on top.
    let rules = policy.rules();
    let (beneath, on_top): (Vec<_>, Vec<_>) = rules.iter().partition(|(path, _)| path.parent().is_none());
    for (path, access) in beneath {
        mount(&mut command, path, *access);
    }
    command.args(["--proc", "/proc", "--remount-ro", "/proc", "--dev", "/dev"]);
    command.arg("--bind").arg(scratch).arg("/tmp").arg("--bind").arg(scratch).arg("/dev/shm");
    for (path, access) in on_top {
        mount(&mut command, path, *access);
    }
    // Otherwise a file written to an invented path would seem saved, and vanish.
    command.args(["--remount-ro", "/"]).arg("--chdir").arg(&policy.directory);

    let filter = filter_file()?;
    command.arg("--seccomp").arg(filter.as_raw_fd().to_string()).arg("--").arg(program);
    limits::apply(&mut command, policy);
    // SAFETY: the closure makes one system call; it neither allocates nor takes a lock.
    unsafe { command.pre_exec(move || Ok(fcntl_setfd(&filter, FdFlags::empty())?)) };
    Ok(command)
}

/// The process group inside the jail, which bubblewrap's only child leads. A signal to bubblewrap
/// itself would end the jail at once.
pub(super) fn inner_group(bubblewrap: u32) -> Option<Pid> {
    std::fs::read_dir("/proc").ok()?.flatten().find_map(|process| {
        let id = process.file_name().to_str()?.parse().ok()?;
        let status = std::fs::read_to_string(process.path().join("stat")).ok()?;
        // After the name in brackets come the state and the parent.
        let parent: u32 = status.rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()?;
        if parent == bubblewrap { Pid::from_raw(id) } else { None }
    })
}

fn mount(command: &mut Command, path: &Path, access: Access) {
    match access {
        Access::Read => command.arg("--ro-bind").arg(path).arg(path),
        Access::Write => command.arg("--bind").arg(path).arg(path),
        Access::None => command.arg("--tmpfs").arg(path),
    };
}

/// The filter in the kernel's own layout, which is how bubblewrap reads it.
fn filter_file() -> io::Result<File> {
    let mut bytes = Vec::new();
    for instruction in seccomp::within_namespaces()? {
        bytes.extend(instruction.code.to_ne_bytes());
        bytes.extend([instruction.jt, instruction.jf]);
        bytes.extend(instruction.k.to_ne_bytes());
    }
    let mut file = File::from(memfd_create("seccomp", MemfdFlags::CLOEXEC)?);
    file.write_all(&bytes)?;
    file.rewind()?;
    Ok(file)
}
