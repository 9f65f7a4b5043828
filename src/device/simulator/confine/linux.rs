//! Confinement on Linux: Landlock for files, and seccomp for what Landlock leaves open.
//!
//! Neither needs root or a user namespace. Landlock says nothing about UDP, local sockets, new
//! processes or a file's mode, so the system calls for those are refused outright.

use std::collections::BTreeMap;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use landlock::{
    ABI, Access, AccessFs, PathBeneath, PathFd, Ruleset, RulesetAttr, RulesetCreated,
    RulesetCreatedAttr, RulesetStatus, Scope, path_beneath_rules,
};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule, TargetArch,
};

use super::Policy;
use crate::device::{Error, Result};

/// What a JVM reads to load itself and to size its heap and pools.
const SYSTEM: [&str; 16] = [
    "/lib",
    "/lib64",
    "/usr/lib",
    "/usr/lib64",
    "/nix/store",
    "/etc/ld.so.cache",
    "/dev/random",
    "/dev/urandom",
    "/proc/cgroups",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/stat",
    "/proc/net/if_inet6",
    "/sys/devices/system/cpu",
    "/sys/fs/cgroup",
    "/sys/kernel/mm/transparent_hugepage",
];

/// What the C library reads to resolve a name.
const RESOLVER: [&str; 5] = [
    "/etc/resolv.conf",
    "/etc/hosts",
    "/etc/host.conf",
    "/etc/nsswitch.conf",
    "/etc/gai.conf",
];

/// The kernel opens a program's dynamic loader for execution too.
const LOADERS: [&str; 5] = [
    "/lib64/ld-linux-x86-64.so.2",
    "/lib/ld-linux-aarch64.so.1",
    "/lib/ld-musl-x86_64.so.1",
    "/lib/ld-musl-aarch64.so.1",
    "/nix/store",
];

// Calls that are newer than `libc`'s tables. They have one number on every architecture.
const FCHMODAT2: i64 = 452;
const SETXATTRAT: i64 = 463;
const REMOVEXATTRAT: i64 = 466;

type Rules = BTreeMap<i64, Vec<SeccompRule>>;

/// Names the sandbox that this computer offers, or says why there is none.
pub fn describe() -> Result<String> {
    architecture()?;
    // SAFETY: with this flag the call reads no memory, and only returns the version.
    match unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, 1u32) } {
        // Version 1 forbids moving a file between folders, which apps do all the time.
        version @ 2.. => Ok(format!("Landlock {version} and seccomp")),
        _ => Err(Error::Unconfinable(
            "it needs Linux 5.19 or later, with Landlock switched on".into(),
        )),
    }
}

/// A command that runs the policy's program under it.
pub fn command(policy: &Policy) -> Result<Command> {
    describe()?;
    let mut files = Some(files(policy).map_err(unconfinable)?);
    let filters = filters(policy, architecture()?).map_err(unconfinable)?;
    let mut command = Command::new(&policy.program);
    let enter = move || {
        // Only here, in the new process, does `/proc/self` name the right one.
        let own = PathFd::new("/proc/self").map_err(|_| io::ErrorKind::NotFound)?;
        let entered = (files.take().ok_or(io::ErrorKind::InvalidInput)?)
            .add_rule(PathBeneath::new(
                own,
                AccessFs::ReadFile | AccessFs::ReadDir,
            ))
            .and_then(RulesetCreated::restrict_self);
        if !entered.is_ok_and(|status| status.ruleset != RulesetStatus::NotEnforced) {
            return Err(io::ErrorKind::Unsupported.into());
        }
        drop_capabilities()?;
        for filter in &filters {
            seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error())?;
        }
        Ok(())
    };
    // SAFETY: between `fork` and `exec` the closure only makes system calls, on what was built above.
    unsafe { command.pre_exec(enter) };
    Ok(command)
}

fn files(policy: &Policy) -> std::result::Result<RulesetCreated, landlock::RulesetError> {
    use AccessFs::*;
    let read = ReadFile | ReadDir;
    let write = read | WriteFile | Truncate | MakeReg | MakeDir | RemoveFile | RemoveDir | Refer;
    let resolver = RESOLVER.iter().filter(|_| policy.network);
    let programs = LOADERS.map(Path::new).into_iter().chain([&*policy.program]);
    Ruleset::default()
        .handle_access(AccessFs::from_all(ABI::V6))?
        .scope(Scope::from_all(ABI::V6))?
        .create()?
        .add_rules(path_beneath_rules(SYSTEM.iter().chain(resolver), read))?
        .add_rules(path_beneath_rules(&policy.readable, read))?
        .add_rules(path_beneath_rules(&policy.writable, write))?
        .add_rules(path_beneath_rules(["/dev/null"], ReadFile | WriteFile))?
        .add_rules(path_beneath_rules(programs, ReadFile | Execute))
}

/// One filter for each answer that a refused call gets.
fn filters(
    policy: &Policy,
    architecture: TargetArch,
) -> std::result::Result<Vec<BpfProgram>, seccompiler::BackendError> {
    use SeccompCmpOp::{Eq, MaskedEq, Ne};
    let int = |index, op, value: i32| {
        SeccompCondition::new(index, SeccompCmpArgLen::Dword, op, value as u64)
    };
    let present = |index| SeccompCondition::new(index, SeccompCmpArgLen::Qword, Ne, 0);
    let when = |conditions| SeccompRule::new(conditions).map(|rule| vec![rule]);

    let mut forbidden = always(&[
        libc::SYS_kill,
        libc::SYS_tkill,
        libc::SYS_rt_sigqueueinfo,
        libc::SYS_pidfd_open,
        libc::SYS_ptrace,
        libc::SYS_unshare,
        libc::SYS_setns,
        libc::SYS_io_uring_setup,
        libc::SYS_keyctl,
        libc::SYS_add_key,
        libc::SYS_request_key,
        libc::SYS_shmget,
        libc::SYS_shmat,
        libc::SYS_msgget,
        libc::SYS_semget,
        libc::SYS_truncate,
        libc::SYS_fchown,
        libc::SYS_fchownat,
        libc::SYS_setxattr,
        libc::SYS_lsetxattr,
        libc::SYS_fsetxattr,
        libc::SYS_removexattr,
        libc::SYS_lremovexattr,
        libc::SYS_fremovexattr,
        SETXATTRAT,
        REMOVEXATTRAT,
    ]);
    let thread = libc::CLONE_THREAD as u64;
    forbidden.insert(libc::SYS_clone, when(vec![int(0, MaskedEq(thread), 0)?])?);
    let not_internet = vec![int(0, Ne, libc::AF_INET)?, int(0, Ne, libc::AF_INET6)?];
    forbidden.insert(libc::SYS_socket, when(not_internet)?);
    // A datagram pair could be pointed at any local socket. `SOCK_RAW` has the same bit.
    let datagrams = int(1, MaskedEq(libc::SOCK_DGRAM as u64), libc::SOCK_DGRAM)?;
    forbidden.insert(libc::SYS_socketpair, when(vec![datagrams])?);
    // Times can still be set through a descriptor, whose opening Landlock has judged.
    forbidden.insert(libc::SYS_utimensat, when(vec![present(1)?])?);

    // Modes mean nothing in storage with one user, but apps check that setting them works.
    #[allow(unused_mut)]
    let mut ignored = always(&[libc::SYS_fchmod, libc::SYS_fchmodat, FCHMODAT2]);
    #[cfg(target_arch = "x86_64")]
    {
        use libc::*;
        ignored.extend(always(&[SYS_chmod]));
        forbidden.extend(always(&[SYS_fork, SYS_vfork, SYS_chown, SYS_lchown]));
        forbidden.extend(always(&[SYS_utime, SYS_utimes, SYS_futimesat]));
    }

    // A filter cannot read the flags of `clone3`; told it is missing, the C library uses `clone`.
    let missing = always(&[libc::SYS_clone3]);
    let mut answers = vec![
        (forbidden, libc::EPERM),
        (ignored, 0),
        (missing, libc::ENOSYS),
    ];
    if !policy.network {
        let mut offline = always(&[
            libc::SYS_connect,
            libc::SYS_bind,
            libc::SYS_listen,
            libc::SYS_sendmsg,
            libc::SYS_sendmmsg,
        ]);
        offline.insert(libc::SYS_sendto, when(vec![present(4)?])?);
        answers.push((offline, libc::ENETUNREACH));
    }
    if policy.debug_port.is_some() {
        // Only the JDWP agent names its protocol. It is given descriptor 0, which already listens,
        // and these calls on it seem to succeed: none is made. The last filter's answer counts.
        let kind = [libc::AF_INET, libc::SOCK_STREAM, libc::IPPROTO_TCP];
        let agents = (0..).zip(kind).map(|(index, value)| int(index, Eq, value));
        let mut feigned = Rules::from([(
            libc::SYS_socket,
            when(agents.collect::<std::result::Result<_, _>>()?)?,
        )]);
        for call in [libc::SYS_bind, libc::SYS_listen, libc::SYS_close] {
            feigned.insert(call, when(vec![int(0, Eq, 0)?])?);
        }
        answers.push((feigned, 0));
    }
    let mut programs = vec![without_x32()];
    for (rules, errno) in answers {
        let answer = SeccompAction::Errno(errno as u32);
        let filter = SeccompFilter::new(rules, SeccompAction::Allow, answer, architecture)?;
        programs.push(filter.try_into()?);
    }
    Ok(programs)
}

/// Refuses x86-64's second set of call numbers, which would pass every other filter.
fn without_x32() -> BpfProgram {
    const X32: u32 = 0x4000_0000;
    let step = |code: u32, k, jf| seccompiler::sock_filter {
        code: code as u16,
        jt: 0,
        jf,
        k,
    };
    vec![
        step(libc::BPF_LD | libc::BPF_W | libc::BPF_ABS, 0, 0),
        step(libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K, X32, 1),
        step(
            libc::BPF_RET,
            libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32,
            0,
        ),
        step(libc::BPF_RET, libc::SECCOMP_RET_ALLOW, 0),
    ]
}

/// Rules that match these calls whatever their arguments.
fn always(calls: &[i64]) -> Rules {
    calls.iter().map(|&call| (call, Vec::new())).collect()
}

/// Takes away root's powers, except that of reading a cache which another user owns.
fn drop_capabilities() -> io::Result<()> {
    const VERSION_3: u32 = 0x2008_0522;
    const DAC_OVERRIDE: u32 = 1 << 1;
    let mut header = [VERSION_3, 0];
    let mut sets = [0u32; 6];
    // SAFETY: `header` and `sets` have the layout that version 3 of these calls expects.
    let failed = unsafe {
        libc::syscall(libc::SYS_capget, header.as_mut_ptr(), sets.as_mut_ptr()) != 0 || {
            let kept = [sets[0] & DAC_OVERRIDE, sets[1] & DAC_OVERRIDE, 0, 0, 0, 0];
            libc::syscall(libc::SYS_capset, header.as_mut_ptr(), kept.as_ptr()) != 0
        }
    };
    match failed {
        true => Err(io::Error::last_os_error()),
        false => Ok(()),
    }
}

fn architecture() -> Result<TargetArch> {
    std::env::consts::ARCH.try_into().map_err(unconfinable)
}

fn unconfinable(cause: impl ToString) -> Error {
    Error::Unconfinable(cause.to_string())
}
