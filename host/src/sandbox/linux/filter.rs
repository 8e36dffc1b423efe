//! The seccomp program that hands the watched calls to the helper.

use std::io;
use std::os::fd::{FromRawFd, OwnedFd};

use libc::{
    BPF_ABS, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, c_long, sock_filter,
};

use super::calls::{self, Call, NEW_NAMESPACES};

/// The guest sends the listener through this descriptor, before anyone can answer for it. It
/// is also the cap on open files, so the number cannot be used again.
pub const HANDOVER_FD: i32 = 1000;

#[cfg(target_arch = "x86_64")]
const ARCHITECTURE: u32 = 0xc000_003e;
#[cfg(target_arch = "aarch64")]
const ARCHITECTURE: u32 = 0xc000_00b7;

/// Call numbers from here up belong to the x32 interface.
const X32: u32 = 0x4000_0000;

fn load(offset: u32) -> sock_filter {
    sock_filter { code: (BPF_LD | BPF_W | BPF_ABS) as u16, jt: 0, jf: 0, k: offset }
}

/// Skips `yes` instructions if the test holds, and `no` if not.
fn jump(test: u32, value: u32, yes: u8, no: u8) -> sock_filter {
    sock_filter { code: (BPF_JMP | test) as u16, jt: yes, jf: no, k: value }
}

fn end(action: u32) -> sock_filter {
    sock_filter { code: BPF_RET as u16, jt: 0, jf: 0, k: action }
}

/// Gives the listener, or None where there can be no new one and the helper must trace the guest.
pub fn install(holds_forks: bool) -> io::Result<Option<OwnedFd>> {
    let listening = program(libc::SECCOMP_RET_USER_NOTIF, holds_forks);
    match apply(listening, libc::SECCOMP_FILTER_FLAG_NEW_LISTENER) {
        // SAFETY: the descriptor is new.
        Ok(listener) => Ok(Some(unsafe { OwnedFd::from_raw_fd(listener) })),
        Err(error) if error.raw_os_error() == Some(libc::EBUSY) => {
            apply(program(libc::SECCOMP_RET_TRACE, holds_forks), 0).map(|_| None)
        }
        Err(error) => Err(error),
    }
}

fn program(watching: u32, holds_forks: bool) -> Vec<sock_filter> {
    let allow = end(libc::SECCOMP_RET_ALLOW);
    let notify = end(watching);
    let refuse = end(libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32);
    let mut program = vec![load(4), jump(BPF_JEQ, ARCHITECTURE, 1, 0), refuse];
    program.extend([load(0), jump(BPF_JGE, X32, 0, 1), refuse]);

    // Uses of watched calls that are of no interest, and too common to stop for.
    if !holds_forks {
        let check = [load(16), jump(BPF_JSET, NEW_NAMESPACES as u32, 0, 1), notify, allow];
        program.push(jump(BPF_JEQ, libc::SYS_clone as u32, 0, check.len() as u8));
        program.extend(check);
    }
    let mut unless = |call: c_long, argument: u32, test: u32, value: i32| {
        let check = [load(16 + 8 * argument), jump(test, value as u32, 0, 1), allow, notify];
        program.push(jump(BPF_JEQ, call as u32, 0, check.len() as u8));
        program.extend(check);
    };
    unless(libc::SYS_clone, 0, BPF_JSET, libc::CLONE_THREAD);
    unless(libc::SYS_statx, 2, BPF_JSET, libc::AT_EMPTY_PATH);
    unless(libc::SYS_newfstatat, 3, BPF_JSET, libc::AT_EMPTY_PATH);
    unless(libc::SYS_sendmsg, 0, BPF_JEQ, HANDOVER_FD);

    let watched = calls::watched().filter(|(_, kind)| holds_forks || !matches!(kind, Call::Fork));
    let watched = watched.map(|&(call, _)| (call, notify));
    // The helper refuses this one itself, so that it can still have the guest make it.
    let refused = calls::REFUSED
        .iter()
        .map(|&call| (call, if call == libc::SYS_memfd_create { notify } else { refuse }));
    for (call, action) in watched.chain(refused) {
        program.extend([jump(BPF_JEQ, call as u32, 0, 1), action]);
    }
    program.push(allow);
    program
}

fn apply(mut program: Vec<sock_filter>, flags: libc::c_ulong) -> io::Result<i32> {
    let program = libc::sock_fprog { len: program.len() as u16, filter: program.as_mut_ptr() };
    // Without SPEC_ALLOW, older kernels slow every filtered process down against Spectre.
    let flags = flags | libc::SECCOMP_FILTER_FLAG_SPEC_ALLOW;
    // SAFETY: the program outlives the call.
    match unsafe {
        libc::syscall(libc::SYS_seccomp, libc::SECCOMP_SET_MODE_FILTER, flags, &program)
    } {
        -1 => Err(io::Error::last_os_error()),
        result => Ok(result as i32),
    }
}
