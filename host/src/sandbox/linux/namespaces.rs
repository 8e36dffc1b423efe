//! Gives the guest a file system, a network and a process table of its own.

use std::ffi::CString;
use std::os::fd::AsRawFd;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context, Result};
use rustix::mount::{
    MountFlags, MountPropagationFlags, UnmountFlags, mount, mount_bind_recursive, mount_change,
    unmount,
};
use rustix::process::Pid;

use super::{DEVICES, processes};
use crate::sandbox::policy::within;
use crate::sandbox::{Policy, disk};

/// The new root is put together over a folder that exists everywhere and that no guest needs.
const STAGE: &str = "/sys";

/// An empty file, which covers each hidden one.
const BLANK: &str = "/dev/blank";

/// Who the helper is, read before a user namespace hides it.
#[derive(Clone, Copy)]
pub struct Owner {
    user: u32,
    group: u32,
}

impl Owner {
    pub fn current() -> Self {
        Self {
            user: rustix::process::geteuid().as_raw(),
            group: rustix::process::getegid().as_raw(),
        }
    }
}

/// Forks, and says whether it took a user namespace, which root can do without.
pub fn fork_into(policy: &Policy) -> Result<(Option<Pid>, bool)> {
    let network = if policy.network { 0 } else { libc::CLONE_NEWNET };
    let flags = libc::CLONE_NEWNS | libc::CLONE_NEWPID | libc::CLONE_NEWIPC | network;
    processes::fork(flags)
        .map(|child| (child, false))
        .or_else(|_| processes::fork(flags | libc::CLONE_NEWUSER).map(|child| (child, true)))
        .context("cannot create namespaces")
}

pub fn enter(policy: &Policy, scratch: &Path, owner: Option<Owner>) -> Result<()> {
    if let Some(Owner { user, group }) = owner {
        fs::write("/proc/self/setgroups", "deny")
            .and_then(|()| fs::write("/proc/self/uid_map", format!("{user} {user} 1")))
            .and_then(|()| fs::write("/proc/self/gid_map", format!("{group} {group} 1")))
            .context("cannot use a user namespace")?;
    }
    build_root(policy, scratch).context("cannot mount")?;
    if !policy.network {
        raise_loopback().context("cannot start a loopback network")?;
    }
    Ok(())
}

fn staged(path: impl AsRef<Path>) -> PathBuf {
    Path::new(STAGE).join(path.as_ref().strip_prefix("/").unwrap_or(path.as_ref()))
}

fn build_root(policy: &Policy, scratch: &Path) -> io::Result<()> {
    let plain = MountFlags::NOSUID | MountFlags::NODEV;
    mount_change("/", MountPropagationFlags::PRIVATE | MountPropagationFlags::REC)?;
    mount("tmpfs", STAGE, "tmpfs", plain, c"mode=755")?;
    for folder in [scratch, Path::new("/proc")] {
        fs::create_dir(staged(folder))?;
    }
    for path in policy.read.iter().map(PathBuf::as_path).chain(DEVICES.map(Path::new)) {
        make_mount_point(path)?;
        mount_bind_recursive(path, staged(path))?;
    }
    let standard =
        [("/dev/fd", ""), ("/dev/stdin", "0"), ("/dev/stdout", "1"), ("/dev/stderr", "2")];
    for (name, number) in standard {
        symlink(format!("/proc/self/fd/{number}"), staged(name))?;
    }
    let mut made = policy.read.clone();
    for (name, target) in &policy.links {
        if !within(name, &made) {
            let link = staged(name);
            link.parent().map_or(Ok(()), fs::create_dir_all)?;
            symlink(target, link)?;
            made.push(name.clone());
        }
    }
    // The root is still writable, so a decoy must not land in a real folder.
    let outside =
        policy.decoys.iter().filter(|(decoy, _)| decoy.is_absolute() && !within(decoy, &made));
    disk::plant(Path::new(STAGE), outside.map(|(decoy, text)| (staged(decoy), text)));
    fs::File::create(staged(BLANK))?;
    mount("proc", staged("/proc"), "proc", plain | MountFlags::NOEXEC, None)?;
    set_read_only(Path::new(STAGE))?;

    for path in &policy.write {
        mount_bind_recursive(path, staged(path))?;
    }
    for secret in policy.hide.iter().filter(|secret| within(secret, &policy.read)) {
        match fs::symlink_metadata(secret) {
            Ok(file) if file.is_dir() => {
                mount("tmpfs", staged(secret), "tmpfs", plain | MountFlags::RDONLY, None)?
            }
            Ok(file) if file.is_file() => mount_bind_recursive(staged(BLANK), staged(secret))?,
            _ => {}
        }
    }
    // Twice the cap, so that the helper sees it passed before the kernel refuses a write.
    let size = policy.limits.disk_mib * 2;
    let options = CString::new(format!("mode=700,size={size}m,nr_inodes={}", size * 256))?;
    mount("tmpfs", staged(scratch), "tmpfs", plain, options.as_c_str())?;

    std::env::set_current_dir(STAGE)?;
    rustix::process::pivot_root(".", ".")?;
    unmount(".", UnmountFlags::DETACH)?;
    disk::furnish(scratch, policy)
}

fn make_mount_point(path: &Path) -> io::Result<()> {
    let point = staged(path);
    if path.is_dir() {
        return fs::create_dir_all(point);
    }
    point.parent().map_or(Ok(()), fs::create_dir_all)?;
    fs::File::create(point).map(drop)
}

/// Every mount at and under `path`, in one call.
fn set_read_only(path: &Path) -> io::Result<()> {
    let path = CString::new(path.as_os_str().as_bytes())?;
    let attributes: [u64; 4] = [libc::MOUNT_ATTR_RDONLY | libc::MOUNT_ATTR_NOSUID, 0, 0, 0];
    // SAFETY: `attributes` has the layout of `struct mount_attr`; both pointers outlive the call.
    let result = unsafe {
        let (here, size) = (libc::AT_FDCWD, size_of_val(&attributes));
        libc::syscall(
            libc::SYS_mount_setattr,
            here,
            path.as_ptr(),
            libc::AT_RECURSIVE,
            &attributes,
            size,
        )
    };
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}

fn raise_loopback() -> io::Result<()> {
    use rustix::net::{AddressFamily, SocketType, socket};
    let socket = socket(AddressFamily::INET, SocketType::DGRAM, None)?;
    // SAFETY: `ifreq` is plain numbers, and is what this request reads.
    let result = unsafe {
        let mut request = std::mem::zeroed::<libc::ifreq>();
        request.ifr_name[..2].copy_from_slice(&[b'l' as _, b'o' as _]);
        request.ifr_ifru.ifru_flags = libc::IFF_UP as _;
        libc::ioctl(socket.as_raw_fd(), libc::SIOCSIFFLAGS as _, &request)
    };
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(()) }
}
