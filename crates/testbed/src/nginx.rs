//! nginx, from `deploy/nginx`.

use std::net::TcpStream;

use crate::daemon::Daemon;
use crate::template::{Template, loopback};
use crate::{HaProxy, certificates, free_port};

pub struct Nginx {
    daemon: Daemon,
    port: u16,
}

impl Nginx {
    pub fn start(haproxy: &HaProxy) -> Nginx {
        let (daemon, port) = (Daemon::new("nginx"), free_port());
        let scratch = &daemon.scratch;
        certificates::issue(scratch);
        // Debian's build has these in /var/lib/nginx.
        let temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|kind| format!("{kind}_temp_path {};\n", scratch.file(kind)));
        let config = Template::of("nginx/nginx.conf")
            .with("user www-data;", "")
            .with("http {\n", format!("http {{\n{}", temporary.concat()))
            .with("listen 80;", format!("listen {};", loopback(free_port())))
            .with("listen 443", format!("listen {}", loopback(port)))
            .with("listen [::]:80;", "")
            .with("listen [::]:443 ssl http2;", "")
            .with("/run/haproxy/onsale.sock", haproxy.socket())
            .with("/run/nginx.pid", scratch.file("nginx.pid"))
            .with("/var/log/nginx", scratch.path())
            .with("/etc/nginx/tls/fullchain.pem", scratch.file("server.crt"))
            .with("/etc/nginx/tls/key.pem", scratch.file("server.key"));
        let config = scratch.write("nginx.conf", config.text());
        daemon.start(daemon.command().args(["-e", "stderr", "-g", "daemon off;", "-c", &config]));
        daemon.wait_until("nginx listens", || TcpStream::connect(loopback(port)).is_ok());
        Nginx { daemon, port }
    }

    pub fn url(&self, path: &str) -> String {
        format!("https://{}{path}", loopback(self.port))
    }

    /// Of the authority that signed for it.
    pub fn ca_file(&self) -> String {
        self.daemon.scratch.file("ca.crt")
    }

    /// Requests come into it up to five seconds late.
    pub fn log(&self) -> String {
        ["error.log", "access.log"].map(|name| self.daemon.scratch.read(name)).concat()
    }
}
