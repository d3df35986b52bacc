//! The files of `deploy/`, run by the real nginx, HAProxy, Patroni and Prometheus.

mod buyer;
mod cluster;
mod monitoring;
mod proxies;
mod selling;
mod watch;
