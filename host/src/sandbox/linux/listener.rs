//! Hears of the guest's watched system calls through seccomp's own descriptor.

use std::fs::File;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

use super::watcher::{Caller, Refusal, Source, Verdict};

/// Lets the kernel switch straight between the guest and the helper, on one core.
const SET_FLAGS: u64 = 0x4008_2104;
const SYNC_WAKE_UP: u64 = 1;

pub struct Listener(OwnedFd);

impl Listener {
    pub fn new(descriptor: OwnedFd) -> Self {
        // SAFETY: takes a number. Kernels before 6.6 refuse it, and are only slower for that.
        unsafe { libc::ioctl(descriptor.as_raw_fd(), SET_FLAGS as _, SYNC_WAKE_UP) };
        Self(descriptor)
    }

    /// Gives the number that the file has in the caller.
    fn hand_over(&self, call: u64, file: &File) -> Option<i32> {
        let (srcfd, newfd_flags) = (file.as_raw_fd() as u32, libc::O_CLOEXEC as u32);
        let request =
            libc::seccomp_notif_addfd { id: call, flags: 0, srcfd, newfd: 0, newfd_flags };
        // SAFETY: the structure is what this request reads.
        let number =
            unsafe { libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ADDFD, &request) };
        (number >= 0).then_some(number)
    }
}

impl Source for Listener {
    fn signal(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }

    fn answer(&mut self, judge: &mut dyn FnMut(&Caller) -> Verdict) {
        let fd = self.0.as_raw_fd();
        // SAFETY: the structure is plain numbers, and is what this request fills in.
        let call = unsafe {
            let mut call = std::mem::zeroed::<libc::seccomp_notif>();
            if libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_RECV, &mut call) < 0 {
                return;
            }
            call
        };
        let caller = Caller { pid: call.pid, call: call.data.nr.into(), arguments: call.data.args };
        let mut reply = libc::seccomp_notif_resp { id: call.id, val: 0, error: 0, flags: 0 };
        match judge(&caller) {
            Ok(()) => reply.flags = libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32,
            Err(Refusal { errno, instead, .. }) => {
                match instead.and_then(|file| self.hand_over(call.id, &file)) {
                    Some(descriptor) => reply.val = descriptor.into(),
                    None => reply.error = -errno,
                }
            }
        }
        // SAFETY: the structure is what this request reads. It fails if the caller has died.
        unsafe { libc::ioctl(fd, libc::SECCOMP_IOCTL_NOTIF_SEND, &reply) };
    }
}
