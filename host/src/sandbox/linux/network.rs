//! Tells a guest's own servers from everyone else's.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::io::{BufRead, BufReader};
use std::net::{IpAddr, SocketAddr};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::processes;

pub enum Address {
    Internet(SocketAddr),
    /// Of a Unix socket.
    Path(PathBuf),
    Abstract,
    /// None at all, or the kernel's own.
    Other,
}

impl Address {
    /// From the bytes of a `sockaddr`.
    pub fn parse(bytes: &[u8]) -> Self {
        fn internet<const N: usize>(rest: &[u8], start: usize) -> Option<Address>
        where
            IpAddr: From<[u8; N]>,
        {
            let ip = IpAddr::from(*rest.get(start..)?.first_chunk::<N>()?).to_canonical();
            Some(Address::Internet(SocketAddr::new(ip, u16::from_be_bytes(*rest.first_chunk()?))))
        }
        let Some((family, rest)) = bytes.split_first_chunk() else { return Self::Other };
        let address = match i32::from(u16::from_ne_bytes(*family)) {
            // A datagram to an address of no family goes out as IPv4.
            libc::AF_INET | libc::AF_UNSPEC => internet::<4>(rest, 2),
            libc::AF_INET6 => internet::<16>(rest, 6),
            libc::AF_UNIX => rest.split(|&byte| byte == 0).next().map(|path| match path {
                [] => Self::Abstract,
                path => Self::Path(OsStr::from_bytes(path).into()),
            }),
            _ => None,
        };
        address.unwrap_or(Self::Other)
    }
}

/// Whether the guest itself listens there. On the user's machine, any other port of loopback
/// could be their database.
pub fn is_own(address: SocketAddr, caller: u32) -> bool {
    if !address.ip().is_loopback() && !address.ip().is_unspecified() {
        return false;
    }
    // The resolver connects to port 0 to rank addresses, and sends nothing.
    if address.port() == 0 {
        return true;
    }
    let folders = processes::descendants().into_iter().map(|pid| format!("/proc/{pid}/fd"));
    let open = folders.filter_map(|folder| fs::read_dir(folder).ok()).flatten().flatten();
    let sockets: HashSet<_> = open.filter_map(|fd| fs::read_link(fd.path()).ok()).collect();
    let port = format!(":{:04X}", address.port());
    // The kernel takes milliseconds over a whole table, and lists the listeners first.
    ["tcp6", "tcp", "udp6", "udp"].iter().any(|table| {
        let Ok(file) = fs::File::open(format!("/proc/{caller}/net/{table}")) else { return false };
        BufReader::with_capacity(256, file).lines().map_while(Result::ok).any(|line| {
            let fields: Vec<_> = line.split_whitespace().collect();
            fields.len() > 9
                && fields[1].ends_with(&port)
                && sockets.contains(&PathBuf::from(format!("socket:[{}]", fields[9])))
        })
    })
}
