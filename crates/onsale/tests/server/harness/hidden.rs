//! The node that decides behind the one under test, where the suite runs on followers.

use super::{ADMIN_TOKEN, Server, Site, wait_until};

pub(super) const NAME: &str = "writer";
/// What a node logs when it gets a lease.
pub const TOOK_OVER: &str = "this node is the writer";

pub(super) struct HiddenWriter {
    pub server: Server,
    pub may_be_replaced: bool,
}

impl HiddenWriter {
    pub fn start(site: &Site) -> HiddenWriter {
        let mut site = site.clone();
        site.admin_token = Some(ADMIN_TOKEN);
        let server = site.node(NAME, &["--roles", "writer"]);
        wait_until("the hidden node has every lease", || {
            let cluster = server.staff().get("/v1/cluster").is(200);
            cluster.list("sellers").iter().all(|seller| seller["writer"] == NAME)
        });
        HiddenWriter { server, may_be_replaced: false }
    }
}

/// A test in which the follower came to decide has not tested a follower.
impl Drop for HiddenWriter {
    fn drop(&mut self) {
        let log = self.server.site.read("server.log");
        let is_excused = self.may_be_replaced || std::thread::panicking();
        assert!(is_excused || !log.contains(TOOK_OVER), "the follower took over: {log}");
    }
}
