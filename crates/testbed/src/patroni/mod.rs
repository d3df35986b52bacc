//! A PostgreSQL cluster, from the files in `deploy/`. Its members are numbered 0, 1 and 2.

mod etcd;
mod member;

use etcd::Etcd;
use member::Member;

use crate::certificates;
use crate::postgres::url_of;
use crate::scratch::Scratch;
use crate::template::Template;
use crate::wait::{wait_for, wait_until};

pub struct Patroni {
    members: [Member; 3],
    etcd: Etcd,
    authority: Scratch,
    has_tls: bool,
}

impl Patroni {
    /// It is healthy when this returns.
    pub fn start() -> Patroni {
        Patroni::from(Template::of("patroni/config.yml"), true)
    }

    /// It lets onsale connect in plain text, so that a `Relay` can see commits.
    pub fn start_without_tls() -> Patroni {
        Patroni::from(
            Template::of("patroni/config.yml").with("hostssl onsale", "host onsale"),
            false,
        )
    }

    fn from(config: Template, has_tls: bool) -> Patroni {
        let authority = Scratch::new();
        certificates::issue(&authority);
        let etcd = Etcd::start(&authority);
        // Patroni 3.0 takes any timings. Shorter ones than these depose a primary that is only busy.
        let config = config
            .with("ttl: 20", "ttl: 7")
            .with("loop_wait: 2", "loop_wait: 1")
            .with("retry_timeout: 8", "retry_timeout: 3")
            .with("_timeout: 10s", "_timeout: 5s")
            .with_machines("10.0.1", 2379, &etcd.ports)
            .with("10.0.1.0/24", "127.0.0.1/32")
            .with("10.0.2.0/24", "127.0.0.1/32");
        let members = std::array::from_fn(|number| Member::new(number, config.clone(), &authority));
        members.iter().for_each(Member::start);
        let cluster = Patroni { members, etcd, authority, has_tls };
        cluster.wait_until_healthy();
        cluster
    }

    /// Of the database `onsale`, on all three members.
    pub fn url(&self) -> String {
        self.url_through(&self.ports())
    }

    pub fn url_through(&self, ports: &[u16]) -> String {
        let url = url_of(ports, "onsale");
        match self.has_tls {
            true => format!("{url}?sslmode=verify-full&sslrootcert={}", self.ca_file()),
            false => format!("{url}?sslmode=disable"),
        }
    }

    pub fn ca_file(&self) -> String {
        self.authority.file("ca.crt")
    }

    pub fn ports(&self) -> [u16; 3] {
        self.members.each_ref().map(|member| member.port)
    }

    pub fn api_ports(&self) -> [u16; 3] {
        self.members.each_ref().map(|member| member.api_port)
    }

    /// Waits until a member that is neither dead nor frozen leads, and has been promoted.
    pub fn primary(&self) -> usize {
        wait_for("Patroni has a primary", || self.find_primary())
    }

    /// Waits until Patroni has one that is neither dead nor frozen.
    pub fn sync_standby(&self) -> usize {
        wait_for("Patroni has a synchronous standby", || self.find("sync"))
    }

    /// Waits until every member that is awake streams from a primary, and Patroni and PostgreSQL
    /// agree on which is synchronous. The primary can then be lost.
    pub fn wait_until_healthy(&self) {
        wait_until("the Patroni cluster is healthy", || self.is_healthy().unwrap_or(false));
    }

    fn is_healthy(&self) -> Option<bool> {
        let (primary, sync) = (self.find_primary()?, self.find("sync")?);
        let streams = "SELECT application_name, sync_state FROM pg_stat_replication \
                       WHERE state = 'streaming'";
        let streams = self.members[primary].session().try_sql(streams).ok()?;
        Some(self.members.iter().enumerate().all(|(number, member)| {
            let state = if number == sync { "sync" } else { "async" };
            number == primary
                || !member.is_awake()
                || streams.contains(&format!("{}|{state}", member.name))
        }))
    }

    fn find(&self, role: &str) -> Option<usize> {
        self.members.iter().position(|member| member.is(role))
    }

    fn find_primary(&self) -> Option<usize> {
        let leader = self.find("primary")?;
        (self.members[leader].session().try_sql("SELECT pg_is_in_recovery()").ok()? == "f")
            .then_some(leader)
    }

    /// On the primary, like `Database::sql`.
    pub fn sql(&self, sql: &str) -> String {
        self.members[self.primary()].session().sql(sql)
    }

    /// Patroni and PostgreSQL at once, as when their machine loses power. etcd goes on.
    pub fn kill(&self, member: usize) {
        self.members[member].kill();
    }

    /// Does not wait for it to join.
    pub fn start_member(&self, member: usize) {
        self.members[member].start();
    }

    pub fn freeze(&self, member: usize) {
        self.members[member].freeze();
    }

    pub fn thaw(&self, member: usize) {
        self.members[member].thaw();
    }

    /// All three of its members, for good.
    pub fn kill_etcd(&self) {
        self.etcd.kill();
    }

    /// Hands over to the synchronous standby, and waits until that has been promoted.
    pub fn switchover(&self) {
        self.wait_until_healthy();
        let (old, new) = (self.primary(), &self.members[self.sync_standby()]);
        let said = new.patronictl(&["switchover", "--force", "--candidate", &new.name]);
        wait_until(&format!("the primary has changed after {said:?}"), || self.primary() != old);
    }

    /// What Patroni and PostgreSQL have written.
    pub fn log(&self, member: usize) -> String {
        self.members[member].patroni.log()
    }
}
