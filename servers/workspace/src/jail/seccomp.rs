//! System call filters, for what neither mounts nor Landlock can forbid.

use std::collections::BTreeMap;
use std::io;

use libc::{c_int, c_long};
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

/// Ways into other processes and the user's keyring, and ways round this filter.
const FORBIDDEN: [c_long; 11] = [
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_io_uring_setup,
    libc::SYS_io_uring_enter,
    libc::SYS_io_uring_register,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_keyctl,
    libc::SYS_add_key,
    libc::SYS_request_key,
];

/// System V IPC, which is shared with the host unless there is a namespace.
const SHARED_IPC: [c_long; 11] = [
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_msgget,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
    libc::SYS_msgctl,
    libc::SYS_semget,
    libc::SYS_semop,
    libc::SYS_semtimedop,
    libc::SYS_semctl,
];

type Rules = BTreeMap<c_long, Vec<SeccompRule>>;

/// For bubblewrap, where IP sockets are harmless: they reach a private network unless one is allowed.
pub(super) fn within_namespaces() -> io::Result<BpfProgram> {
    compile(refusals(true), libc::EPERM)
}

pub(super) fn without_namespaces(network: bool) -> io::Result<[BpfProgram; 2]> {
    let refused = refusals(network).map(|rules| rules.into_iter().chain(always(&SHARED_IPC)).collect());
    // With no PID namespace the process group is what gets killed, so nothing may leave it.
    // The calls seem to succeed, or programs that merely want to detach would fail.
    let ignored = Ok(always(&[libc::SYS_setsid, libc::SYS_setpgid]));
    Ok([compile(refused, libc::EPERM)?, compile(ignored, 0)?])
}

/// Unix sockets are always refused, since one in a readable folder could be connected to.
fn refusals(allow_ip: bool) -> Result<Rules, BackendError> {
    const SOCKET_TYPE_MASK: u64 = 0xF;
    let argument = |index, comparison, value: c_int| {
        SeccompCondition::new(index, SeccompCmpArgLen::Dword, comparison, value as u64)
    };
    let mut rules = always(&FORBIDDEN);

    let other_family =
        [libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK].map(|family| argument(0, SeccompCmpOp::Ne, family));
    let other_family = SeccompRule::new(other_family.into_iter().collect::<Result<_, _>>()?)?;
    rules.insert(libc::SYS_socket, if allow_ip { vec![other_family] } else { Vec::new() });

    // asyncio needs a pair of stream sockets. One of a datagram pair could send to any address.
    let of_type = |kind| SeccompRule::new(vec![argument(1, SeccompCmpOp::MaskedEq(SOCKET_TYPE_MASK), kind)?]);
    rules.insert(libc::SYS_socketpair, vec![of_type(libc::SOCK_DGRAM)?, of_type(libc::SOCK_RAW)?]);
    Ok(rules)
}

fn always(calls: &[c_long]) -> Rules {
    calls.iter().map(|&call| (call, Vec::new())).collect()
}

fn compile(rules: Result<Rules, BackendError>, errno: c_int) -> io::Result<BpfProgram> {
    /// On x86-64 a call has a second number, with this bit set.
    const X32: c_long = 0x4000_0000;
    let compiled = rules.and_then(|mut rules| {
        if cfg!(target_arch = "x86_64") {
            rules.extend(rules.clone().into_iter().map(|(call, conditions)| (call | X32, conditions)));
        }
        let on_match = SeccompAction::Errno(errno.cast_unsigned());
        SeccompFilter::new(rules, SeccompAction::Allow, on_match, std::env::consts::ARCH.try_into()?)?
            .try_into()
    });
    compiled.map_err(io::Error::other)
}
