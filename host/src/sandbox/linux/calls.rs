//! The system calls that are watched or refused, and what their arguments mean.

use libc::c_long;

pub const NEW_NAMESPACES: i32 = libc::CLONE_NEWUSER | libc::CLONE_NEWNS | libc::CLONE_NEWNET;

/// Which arguments name a file: an optional folder descriptor, and a path.
#[derive(Clone, Copy)]
pub struct Name {
    pub folder: Option<usize>,
    pub path: usize,
    /// Whether a link at the end of the path is followed.
    pub follow: bool,
}

#[derive(Clone, Copy)]
pub enum Call {
    /// With the argument that holds its flags.
    Open(Name, usize),
    /// Learns about a file without opening it.
    Look(Name),
    Execute(Name),
    Change(Name),
    /// Renames or links.
    ChangeBoth(Name, Name),
    /// Changes the file that its first argument has open.
    ChangeOpen,
    /// With the argument that holds its mode.
    MakeFolder(Name, usize),
    Bind,
    /// With the argument that holds the address. The next holds its length.
    Reach(usize),
    /// Its second argument is a message header, which may hold an address.
    SendMessage,
    Signal,
    Fork,
    Clone,
    Socket,
}

const fn path(path: usize, follow: bool) -> Name {
    Name { folder: None, path, follow }
}

const fn at(folder: usize, follow: bool) -> Name {
    Name { folder: Some(folder), path: folder + 1, follow }
}

/// Newer than the `libc` crate's tables, and the same on every architecture.
const FCHMODAT2: c_long = 452;
const SETXATTRAT: c_long = 463;
const REMOVEXATTRAT: c_long = 466;
const FILE_SETATTR: c_long = 469;

const WATCHED: &[(c_long, Call)] = &[
    (libc::SYS_openat, Call::Open(at(0, true), 2)),
    (libc::SYS_statx, Call::Look(at(0, false))),
    (libc::SYS_newfstatat, Call::Look(at(0, false))),
    (libc::SYS_faccessat, Call::Look(at(0, true))),
    (libc::SYS_faccessat2, Call::Look(at(0, true))),
    (libc::SYS_readlinkat, Call::Look(at(0, false))),
    (libc::SYS_chdir, Call::Look(path(0, true))),
    (libc::SYS_execve, Call::Execute(path(0, true))),
    (libc::SYS_inotify_add_watch, Call::Look(path(1, true))),
    (libc::SYS_mkdirat, Call::MakeFolder(at(0, false), 2)),
    (libc::SYS_mknodat, Call::Change(at(0, false))),
    (libc::SYS_unlinkat, Call::Change(at(0, false))),
    (libc::SYS_symlinkat, Call::Change(at(1, false))),
    (libc::SYS_fchmodat, Call::Change(at(0, true))),
    (libc::SYS_fchownat, Call::Change(at(0, true))),
    (libc::SYS_utimensat, Call::Change(at(0, true))),
    (libc::SYS_truncate, Call::Change(path(0, true))),
    (libc::SYS_setxattr, Call::Change(path(0, true))),
    (libc::SYS_lsetxattr, Call::Change(path(0, false))),
    (libc::SYS_removexattr, Call::Change(path(0, true))),
    (libc::SYS_lremovexattr, Call::Change(path(0, false))),
    (libc::SYS_renameat, Call::ChangeBoth(at(0, false), at(2, false))),
    (libc::SYS_renameat2, Call::ChangeBoth(at(0, false), at(2, false))),
    (libc::SYS_linkat, Call::ChangeBoth(at(0, false), at(2, false))),
    (libc::SYS_fchmod, Call::ChangeOpen),
    (libc::SYS_fchown, Call::ChangeOpen),
    (libc::SYS_fsetxattr, Call::ChangeOpen),
    (libc::SYS_fremovexattr, Call::ChangeOpen),
    (libc::SYS_bind, Call::Bind),
    (libc::SYS_connect, Call::Reach(1)),
    (libc::SYS_sendto, Call::Reach(4)),
    (libc::SYS_sendmsg, Call::SendMessage),
    (libc::SYS_kill, Call::Signal),
    (libc::SYS_tgkill, Call::Signal),
    (libc::SYS_rt_sigqueueinfo, Call::Signal),
    (libc::SYS_rt_tgsigqueueinfo, Call::Signal),
    (libc::SYS_clone, Call::Clone),
    (libc::SYS_socket, Call::Socket),
];

/// Older forms, which later architectures never had.
#[cfg(target_arch = "x86_64")]
const LEGACY: &[(c_long, Call)] = &[
    (libc::SYS_open, Call::Open(path(0, true), 1)),
    (libc::SYS_stat, Call::Look(path(0, true))),
    (libc::SYS_lstat, Call::Look(path(0, false))),
    (libc::SYS_access, Call::Look(path(0, true))),
    (libc::SYS_readlink, Call::Look(path(0, false))),
    (libc::SYS_mkdir, Call::MakeFolder(path(0, false), 1)),
    (libc::SYS_creat, Call::Change(path(0, true))),
    (libc::SYS_mknod, Call::Change(path(0, false))),
    (libc::SYS_unlink, Call::Change(path(0, false))),
    (libc::SYS_rmdir, Call::Change(path(0, false))),
    (libc::SYS_symlink, Call::Change(path(1, false))),
    (libc::SYS_chmod, Call::Change(path(0, true))),
    (libc::SYS_chown, Call::Change(path(0, true))),
    (libc::SYS_lchown, Call::Change(path(0, false))),
    (libc::SYS_utime, Call::Change(path(0, true))),
    (libc::SYS_utimes, Call::Change(path(0, true))),
    (libc::SYS_futimesat, Call::Change(at(0, true))),
    (libc::SYS_rename, Call::ChangeBoth(path(0, false), path(1, false))),
    (libc::SYS_link, Call::ChangeBoth(path(0, false), path(1, false))),
    (libc::SYS_fork, Call::Fork),
    (libc::SYS_vfork, Call::Fork),
];
#[cfg(not(target_arch = "x86_64"))]
const LEGACY: &[(c_long, Call)] = &[];

/// These answer "no such call". Runtimes then use an older one that is watched, or do without.
pub const REFUSED: &[c_long] = &[
    // They would get around the watching.
    libc::SYS_io_uring_setup,
    libc::SYS_clone3,
    libc::SYS_openat2,
    libc::SYS_open_by_handle_at,
    libc::SYS_execveat,
    libc::SYS_sendmmsg,
    libc::SYS_tkill,
    libc::SYS_pidfd_send_signal,
    FCHMODAT2,
    SETXATTRAT,
    REMOVEXATTRAT,
    FILE_SETATTR,
    // They hold memory that no process is charged for, or that outlives the guest.
    libc::SYS_memfd_create,
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_shmctl,
    libc::SYS_msgget,
    libc::SYS_msgctl,
    libc::SYS_semget,
    libc::SYS_semctl,
    libc::SYS_mq_open,
    // They reach other processes, the user's keys, or deep into the kernel.
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_pidfd_getfd,
    libc::SYS_setpriority,
    libc::SYS_keyctl,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_unshare,
    libc::SYS_setns,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
    libc::SYS_syslog,
];

pub fn watched() -> impl Iterator<Item = &'static (c_long, Call)> {
    WATCHED.iter().chain(LEGACY)
}

pub fn kind(call: c_long) -> Option<Call> {
    watched().find(|(number, _)| *number == call).map(|&(_, kind)| kind)
}
