//! Which network a request comes from.

use std::net::{IpAddr, SocketAddr};

use axum::http::HeaderMap;
use ipnet::IpNet;
use onsale_engine::values::KeyedHash;
use onsale_node::accounts::Role;

use crate::LimitsConfig;
use crate::app::{App, Credential};

#[derive(Clone, Copy)]
pub(crate) struct Client {
    /// Of an IPv4 address, or of the prefix that one IPv6 subscriber gets.
    pub network: KeyedHash,
    /// The same, but of the /48 that one IPv6 customer can have for the asking.
    site: KeyedHash,
    is_exempt: bool,
}

/// Who is at the other end of a connection.
#[derive(Clone, Copy)]
pub(crate) struct Peer(pub IpAddr);

impl Peer {
    /// Its own address or, if it is a trusted proxy, the one that it forwards for.
    pub fn client_address(self, app: &App, headers: &HeaderMap) -> IpAddr {
        forwarded_for(&app.config.limits, self.0, headers).unwrap_or(self.0)
    }
}

impl Client {
    /// The client at `address`, which is a connection's peer or was forwarded by a trusted proxy.
    pub fn at(app: &App, address: IpAddr) -> Client {
        let network = match address {
            IpAddr::V4(address) => app.node.keys.network(&address.octets()),
            IpAddr::V6(address) => {
                let prefix = address.to_bits() & !(u128::MAX >> app.config.limits.ipv6_prefix);
                app.node.keys.network(&prefix.to_be_bytes()[..8])
            }
        };
        let site = match address {
            IpAddr::V4(_) => network,
            IpAddr::V6(address) => app.node.keys.network(&address.octets()[..6]),
        };
        Client { network, site, is_exempt: contains(&app.config.limits.exempt_networks, address) }
    }

    /// The client behind a request that came from `self`, the peer at `address`.
    pub fn behind(self, app: &App, address: IpAddr, headers: &HeaderMap) -> Client {
        let forwards = |name: &str| matches!(name, "x-forwarded-for" | "forwarded" | "x-real-ip");
        if !headers.keys().any(|name| forwards(name.as_str())) {
            return self;
        }
        // A rehearsal plays people from many networks, and proves itself by an administrator's key.
        let rehearsal = headers.get("onsale-rehearsal").filter(|_| app.node.is_test());
        let forwarded = match rehearsal.filter(|key| administers_all(app, key.as_bytes())) {
            Some(_) => headers
                .get("x-forwarded-for")
                .and_then(|hop| hop.to_str().ok()?.split(',').next()?.trim().parse().ok()),
            None => forwarded_for(&app.config.limits, address, headers),
        };
        match forwarded {
            Some(address) => Client::at(app, address),
            // A proxy's own address never exempts those behind it.
            None => Client { is_exempt: false, ..self },
        }
    }

    /// What to count against where asking costs the seller money, unless it is exempt.
    pub fn limited_site(self) -> Option<KeyedHash> {
        (!self.is_exempt).then_some(self.site)
    }

    /// The network to count against, unless it is exempt.
    pub fn limited(self) -> Option<KeyedHash> {
        (!self.is_exempt).then_some(self.network)
    }
}

fn administers_all(app: &App, key: &[u8]) -> bool {
    matches!(app.credential_of(key), Credential::Staff(member)
        if member.role == Role::Administrator && member.seller.is_none())
}

fn contains(networks: &[IpNet], address: IpAddr) -> bool {
    networks.iter().any(|network| network.contains(&address))
}

/// Walks `X-Forwarded-For` from the right, past trusted proxies only: what lies further left is
/// the client's own claim.
fn forwarded_for(limits: &LimitsConfig, peer: IpAddr, headers: &HeaderMap) -> Option<IpAddr> {
    let lines = headers.get_all("x-forwarded-for").iter().rev();
    let mut hops = lines.flat_map(|line| line.as_bytes().rsplit(|&byte| byte == b','));
    let mut address = peer;
    let mut client = None;
    while contains(&limits.trusted_proxies, address)
        && let Some(hop) = hops.next()
    {
        let hop = std::str::from_utf8(hop).ok()?.trim();
        let with_port = || hop.parse::<SocketAddr>().ok().map(|socket| socket.ip());
        address = hop.parse::<IpAddr>().ok().or_else(with_port)?.to_canonical();
        client = Some(address);
    }
    client
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_trusted_proxies_can_name_the_client() {
        let trusted_proxies = vec!["10.0.0.0/8".parse().unwrap()];
        let limits = LimitsConfig { trusted_proxies, ..LimitsConfig::default() };
        for (peer, header, client) in [
            ("10.0.0.1", "198.51.100.1, 203.0.113.9, 10.0.0.2", Some("203.0.113.9")),
            ("10.0.0.1", "2001:db8::1", Some("2001:db8::1")),
            ("10.0.0.1", "[2001:db8::1]:443", Some("2001:db8::1")),
            ("10.0.0.1", "unknown", None),
            ("192.0.2.1", "203.0.113.9", None),
        ] {
            let mut headers = HeaderMap::new();
            headers.insert("x-forwarded-for", header.parse().unwrap());
            let found = forwarded_for(&limits, peer.parse().unwrap(), &headers);
            assert_eq!(found, client.map(|client| client.parse().unwrap()), "{header}");
        }
    }
}
