//! A traced thread's system call, as each architecture keeps it.

use libc::{c_long, pid_t, user_regs_struct};

use super::watcher::Caller;

#[derive(Clone, Copy)]
pub struct Registers {
    thread: pid_t,
    values: user_regs_struct,
}

fn exchange<T>(request: libc::c_uint, thread: pid_t, set: i32, values: &mut T) -> Option<()> {
    let mut place =
        libc::iovec { iov_base: std::ptr::from_mut(values).cast(), iov_len: size_of::<T>() };
    // SAFETY: `place` describes `values`, which is plain numbers.
    (unsafe { libc::ptrace(request as _, thread, set as usize, &mut place) } == 0).then_some(())
}

impl Registers {
    pub fn of(thread: pid_t) -> Option<Self> {
        // SAFETY: the structure is plain numbers.
        let mut values = unsafe { std::mem::zeroed() };
        exchange(libc::PTRACE_GETREGSET as _, thread, libc::NT_PRSTATUS, &mut values)?;
        Some(Self { thread, values })
    }

    fn store(mut self) -> Option<()> {
        exchange(libc::PTRACE_SETREGSET as _, self.thread, libc::NT_PRSTATUS, &mut self.values)
    }
}

#[cfg(target_arch = "x86_64")]
impl Registers {
    pub fn caller(&self) -> Caller {
        let user_regs_struct { orig_rax, rdi, rsi, rdx, r10, r8, r9, .. } = self.values;
        let arguments = [rdi, rsi, rdx, r10, r8, r9];
        Caller { pid: self.thread as u32, call: orig_rax as i32 as c_long, arguments }
    }

    pub fn result(&self) -> c_long {
        self.values.rax as c_long
    }

    /// Has the thread make another call in place of its own.
    pub fn replace(mut self, call: c_long, [first, second]: [u64; 2]) -> Option<()> {
        (self.values.orig_rax, self.values.rdi, self.values.rsi) = (call as u64, first, second);
        self.store()
    }

    /// Has the thread go on as if its call had given this.
    pub fn skip(mut self, result: c_long) -> Option<()> {
        (self.values.orig_rax, self.values.rax) = (u64::MAX, result as u64);
        self.store()
    }
}

#[cfg(target_arch = "aarch64")]
impl Registers {
    pub fn caller(&self) -> Caller {
        let arguments = std::array::from_fn(|place| self.values.regs[place]);
        Caller { pid: self.thread as u32, call: self.values.regs[8] as i32 as c_long, arguments }
    }

    pub fn result(&self) -> c_long {
        self.values.regs[0] as c_long
    }

    /// Has the thread make another call in place of its own.
    pub fn replace(mut self, call: c_long, arguments: [u64; 2]) -> Option<()> {
        const NT_ARM_SYSTEM_CALL: i32 = 0x404;
        self.values.regs[..2].copy_from_slice(&arguments);
        exchange(libc::PTRACE_SETREGSET as _, self.thread, NT_ARM_SYSTEM_CALL, &mut (call as i32))?;
        self.store()
    }

    /// Has the thread go on as if its call had given this.
    pub fn skip(self, result: c_long) -> Option<()> {
        self.replace(-1, [result as u64, self.values.regs[1]])
    }
}
