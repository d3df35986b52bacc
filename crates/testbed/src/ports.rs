use std::net::{Ipv4Addr, SocketAddrV4, UdpSocket};
use std::sync::Mutex;

use rustix::net::sockopt::set_socket_reuseaddr;
use rustix::net::{AddressFamily, SocketFlags, SocketType, bind, socket_with};

/// Below the ports of outgoing connections, so none of those takes a stopped server's place.
const FIRST: u32 = 20_000;
const COUNT: u32 = 12_000;

/// Holding the UDP port of the same number tells other test processes that a port is spoken for.
static CLAIMS: Mutex<Vec<UdpSocket>> = Mutex::new(Vec::new());

/// A TCP port of 127.0.0.1 that stays this process's, also while nothing listens on it.
pub fn free_port() -> u16 {
    let mut claims = CLAIMS.lock().unwrap();
    let start = std::process::id() * 61 + claims.len() as u32;
    for step in 0..COUNT {
        let address = (Ipv4Addr::LOCALHOST, (FIRST + (start + step) % COUNT) as u16);
        if let Ok(claim) = UdpSocket::bind(address)
            && is_unused(address.1)
        {
            claims.push(claim);
            return address.1;
        }
    }
    panic!("no port is free on 127.0.0.1");
}

/// It binds without listening, since a process being forked could keep a listener open.
fn is_unused(port: u16) -> bool {
    let probe = socket_with(AddressFamily::INET, SocketType::STREAM, SocketFlags::CLOEXEC, None)
        .expect("a socket");
    set_socket_reuseaddr(&probe, true).expect("a socket option");
    bind(&probe, &SocketAddrV4::new(Ipv4Addr::LOCALHOST, port)).is_ok()
}
