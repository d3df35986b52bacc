use crate::daemon::Daemon;
use crate::scratch::Scratch;
use crate::template::{Template, loopback};
use crate::{certificates, free_port};

/// Three members, from `deploy/etcd`.
pub struct Etcd {
    pub ports: [u16; 3],
    members: [Daemon; 3],
}

impl Etcd {
    pub fn start(authority: &Scratch) -> Etcd {
        let [ports, peer_ports] = [(); 2].map(|()| [(); 3].map(|()| free_port()));
        let members = std::array::from_fn(|member| {
            let etcd = Daemon::new("etcd");
            certificates::copy(authority, &etcd.scratch);
            let settings = Template::of("etcd/etcd.env")
                .with("NAME=db1", format!("NAME=db{}", member + 1))
                .with("10.0.1.11:2379", loopback(ports[member]))
                .with(
                    "URLS=https://10.0.1.11:2380",
                    format!("URLS=https://{}", loopback(peer_ports[member])),
                )
                .with_machines("10.0.1", 2380, &peer_ports)
                .with("/var/lib/etcd/onsale", etcd.scratch.file("data"))
                .with("/etc/etcd", etcd.scratch.path());
            etcd.start(etcd.command().envs(settings.variables()));
            etcd
        });
        for etcd in &members {
            etcd.wait_until("etcd serves", || etcd.log().contains("serving client requests"));
        }
        Etcd { ports, members }
    }

    pub fn kill(&self) {
        self.members.iter().for_each(Daemon::kill);
    }
}
