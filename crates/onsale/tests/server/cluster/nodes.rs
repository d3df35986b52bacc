//! Starts clusters, and asks their nodes what only a cluster has.

use std::io::Write;
use std::net::TcpStream;

use super::*;

pub fn site() -> Site {
    Site::on(Postgres::shared().create_database())
}

/// They are called `a`, `b` and so on, and the first is the writer.
pub fn nodes<const N: usize>(site: &Site, catalog: &str) -> [Server; N] {
    std::array::from_fn(|index| {
        let node = site.node(["a", "b", "c"][index], &[]);
        if index == 0 {
            node.apply(catalog).succeeds();
        }
        node
    })
}

pub fn gala_nodes<const N: usize>(site: &Site, capacity: u32) -> [Server; N] {
    nodes(site, &gala_catalog("", &format!("capacity = {capacity}")))
}

/// A catalog in which `seller` has one event.
pub fn catalog_of(seller: &str, offer: &str) -> String {
    format!("seller = '{seller}'\n{HEADER}{}", event(offer, "", "capacity = 100000"))
}

/// The site as it is for a node that reaches the shared server through the relay.
pub fn relayed(site: &Site) -> (Site, Relay) {
    let relay = Relay::to(Postgres::shared().port());
    (site.with_url(site.database().url_through(&[relay.port()])), relay)
}

/// A primary and its synchronous standby. By default their commits would not wait.
pub struct Pair {
    pub primary: Postgres,
    pub standby: Postgres,
    /// Its URL names the standby first.
    pub site: Site,
}

impl Pair {
    pub fn start() -> Pair {
        let primary = Postgres::start(&[("synchronous_commit", "off")]);
        let database = primary.create_database();
        let standby = primary.add_standby("twin");
        primary.set("synchronous_standby_names", "twin");
        let url = database.url_through(&[standby.port(), primary.port()]);
        Pair { site: Site::on(database).with_url(url), primary, standby }
    }
}

/// The rest of a node's API.
pub trait Node {
    /// Of each seller, in the order of their ids.
    fn writers(&self) -> Vec<Value>;
    fn await_writer(&self, name: &str);
    fn await_health(&self, status: &str);
    fn alert(&self, name: &str) -> Option<Value>;
    /// Waits until it fires with all these words.
    fn await_alert(&self, name: &str, words: &[&str]);
    fn await_clearing(&self, name: &str);
    /// Sends the form until it has an order or a refusal, as a good client does.
    fn insist(&self, form: &Form) -> Reply;
    /// Sends a form that no writer decides.
    fn promise(&self, form: &Form) -> Reply;
    /// Waits until a promised form is decided.
    fn verdict(&self, form: &Form) -> Reply;
    /// Leaves a request in the node's socket, whether it runs or not.
    fn leave(&self, form: &Value) -> TcpStream;
}

impl Node for Client {
    fn writers(&self) -> Vec<Value> {
        let cluster = self.staff().get("/v1/cluster").is(200);
        cluster.list("sellers").iter().map(|seller| seller["writer"].clone()).collect()
    }

    #[track_caller]
    fn await_writer(&self, name: &str) {
        wait_until(&format!("{name} is the writer"), || self.writers() == [name]);
    }

    #[track_caller]
    fn await_health(&self, status: &str) {
        wait_until(&format!("it is {status}"), || self.get("/healthz")["status"] == status);
    }

    fn alert(&self, name: &str) -> Option<Value> {
        let firing = self.staff().get("/v1/alerts").is(200);
        firing.list("alerts").iter().find(|alert| alert["name"] == name).cloned()
    }

    #[track_caller]
    fn await_alert(&self, name: &str, words: &[&str]) {
        let tells = |alert: Value| words.iter().all(|word| text(&alert["detail"]).contains(word));
        wait_until(&format!("{name} says {words:?}"), || self.alert(name).is_some_and(tells));
    }

    #[track_caller]
    fn await_clearing(&self, name: &str) {
        wait_until(&format!("{name} clears"), || {
            self.advance(10);
            self.alert(name).is_none()
        });
    }

    #[track_caller]
    fn insist(&self, form: &Form) -> Reply {
        let mut last = None;
        wait_until("the form is decided", || {
            !matches!(last.insert(self.order(form)).status, 202 | 503)
        });
        last.unwrap()
    }

    #[track_caller]
    fn promise(&self, form: &Form) -> Reply {
        let stored = self.queue(form);
        assert_eq!(stored.json.get("order"), Some(&Value::Null), "{}", stored.body);
        assert!(stored.retry_seconds() > 0, "the page sends it again after that");
        stored
    }

    #[track_caller]
    fn verdict(&self, form: &Form) -> Reply {
        wait_until("the form is decided", || self.look_up(form.id()).is(200)["status"] != "queued");
        self.look_up(form.id())
    }

    fn leave(&self, form: &Value) -> TcpStream {
        let body = form.to_string();
        let mut stream = self.begin_form(&format!("Content-Length: {}", body.len()));
        stream.write_all(body.as_bytes()).unwrap();
        stream
    }
}

/// The status of the answer to a request that was left.
pub fn answer_to(request: TcpStream) -> u16 {
    Client::finish(request, "").split(' ').nth(1).expect("an answer").parse().unwrap()
}

/// An order's status, or why there is none.
pub fn outcome(reply: &Reply) -> String {
    text(reply.json.get("code").filter(|code| !code.is_null()).unwrap_or(&reply["status"])).into()
}

#[track_caller]
pub fn await_held(node: &Client, held: u64) {
    wait_until(&format!("{held} are held"), || node.counts(GALA).held == held);
}
