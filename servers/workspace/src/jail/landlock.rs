//! Reduced protection, for systems that forbid user namespaces: Landlock and seccomp.

#![allow(unsafe_code)]

use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use landlock::{
    ABI, Access as _, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};
use rustix::thread::{CapabilitySet, CapabilitySets, set_capabilities, set_no_new_privs};

use super::rules::Access;
use super::{Policy, limits, seccomp};

/// Before this version a file outside the jail could be truncated.
const REQUIRED: ABI = ABI::V3;
/// Adds device control and signals, where the kernel has them.
const WANTED: ABI = ABI::V6;

const READABLE: [&str; 5] = ["/dev/random", "/dev/urandom", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat"];
const WRITABLE: [&str; 3] = ["/dev/null", "/dev/zero", "/dev/full"];

pub(super) fn command(policy: &Policy, program: &Path) -> io::Result<Command> {
    let ruleset = ruleset(policy).map_err(io::Error::other)?.ok_or(io::ErrorKind::Unsupported)?;
    let filters = seccomp::without_namespaces(policy.network)?;
    let restrict = move || {
        // With no new privileges, root does not get its capabilities back at exec.
        let none = CapabilitySet::empty();
        set_no_new_privs(true)?;
        set_capabilities(None, CapabilitySets { effective: none, permitted: none, inheritable: none })?;
        // SAFETY: the call takes no pointers, and the descriptor is open.
        if unsafe { libc::syscall(libc::SYS_landlock_restrict_self, ruleset.as_raw_fd(), 0) } != 0 {
            return Err(io::Error::last_os_error());
        }
        filters
            .iter()
            .try_for_each(|filter| seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error()))
    };

    let mut command = Command::new(program);
    limits::apply(&mut command, policy);
    // SAFETY: the closure only makes system calls; it neither allocates nor takes a lock.
    unsafe { command.pre_exec(restrict) };
    Ok(command)
}

fn ruleset(policy: &Policy) -> Result<Option<OwnedFd>, RulesetError> {
    let rules = policy.rules();
    let having =
        |wanted| rules.iter().filter(move |(_, access)| *access == wanted).map(|(path, _)| path.as_path());
    let hidden: Vec<&Path> = having(Access::None).collect();
    let open = |access| having(access).flat_map(|path| all_but(path, &hidden));
    let process_info = policy.process_info.then_some("/proc");
    let readable = open(Access::Read).chain(READABLE.into_iter().chain(process_info).map(PathBuf::from));
    let writable = open(Access::Write).chain(WRITABLE.map(PathBuf::from));

    let ruleset = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(AccessFs::from_all(REQUIRED))?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(AccessFs::from_all(WANTED))?
        .scope(Scope::from_all(WANTED))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(WANTED)))?
        .add_rules(path_beneath_rules(writable, AccessFs::from_all(WANTED)))?;
    Ok(ruleset.into())
}

/// Landlock can only allow, so a folder that holds a hidden one is allowed entry by entry.
fn all_but(path: &Path, hidden: &[&Path]) -> Vec<PathBuf> {
    if hidden.contains(&path) {
        return Vec::new();
    }
    if !hidden.iter().any(|hidden| hidden.starts_with(path)) {
        return vec![path.to_owned()];
    }
    let entries = std::fs::read_dir(path).into_iter().flatten().flatten().map(|entry| entry.path());
    // A rule for a link would open its target.
    entries.filter(|entry| !entry.is_symlink()).flat_map(|entry| all_but(&entry, hidden)).collect()
}
