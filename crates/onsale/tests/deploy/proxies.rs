//! nginx and HAProxy in front of stand-in nodes, which show what arrives and fail on demand.

use std::io::{BufRead, BufReader, Read, Write, copy, sink};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{Receiver, channel};

use onsale_testbed::{HaProxy, Nginx, free_port};

use crate::buyer::{Buyer, PATIENCE, refusal, succeeds};

const OK: &[u8] = b"HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";

struct Front {
    nginx: Nginx,
    _haproxy: HaProxy,
    calls: Receiver<Call>,
}

/// A request that has reached a node. Dropping it hangs up.
struct Call {
    node: u16,
    head: String,
    body_bytes: u64,
    stream: TcpStream,
}

impl Front {
    fn start() -> Front {
        let (arrive, calls) = channel();
        let nodes = [(); 3].map(|()| {
            let (listener, arrive) = (TcpListener::bind("127.0.0.1:0").unwrap(), arrive.clone());
            let port = listener.local_addr().unwrap().port();
            std::thread::spawn(move || {
                for mut call in listener.incoming().flatten().flat_map(Call::read) {
                    match call.head.starts_with("GET /healthz") {
                        true => drop(call.stream.write_all(OK)),
                        false => drop(arrive.send(call)),
                    }
                }
            });
            port
        });
        let haproxy = HaProxy::start(nodes);
        haproxy.wait_until_up("nodes", 3);
        Front { nginx: Nginx::start(&haproxy), _haproxy: haproxy, calls }
    }

    fn next_call(&self) -> Call {
        self.calls.recv_timeout(PATIENCE).unwrap()
    }

    /// Plays the nodes while `request` is under way.
    fn during<T: Send, U>(
        &self,
        request: impl FnOnce(Buyer) -> T + Send,
        nodes: impl FnOnce() -> U,
    ) -> (T, U) {
        let buyer = Buyer::at("127.0.0.2", &self.nginx);
        std::thread::scope(|scope| {
            let (request, seen) = (scope.spawn(|| request(buyer)), nodes());
            (request.join().unwrap(), seen)
        })
    }
}

impl Call {
    fn read(stream: TcpStream) -> std::io::Result<Call> {
        let (mut reader, mut head) = (BufReader::new(&stream), String::new());
        while reader.read_line(&mut head)? > "\r\n".len() {}
        if head.is_empty() {
            return Err(std::io::ErrorKind::UnexpectedEof.into());
        }
        let length =
            head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
        let body_bytes = copy(&mut reader.take(length.unwrap_or(0)), &mut sink())?;
        Ok(Call { node: stream.local_addr()?.port(), head, body_bytes, stream })
    }

    fn answer(mut self, reply: &[u8]) -> Call {
        self.stream.write_all(reply).unwrap();
        self
    }
}

#[test]
fn a_form_that_a_dying_node_drops_goes_to_another_but_a_confirm_does_not() {
    let front = Front::start();
    let (_, [dying, other]) = front.during(
        |buyer| succeeds(buyer.post("/v1/orders").body("a form")),
        || {
            let dying = front.next_call().node;
            let again = front.next_call().answer(OK);
            assert_eq!(again.body_bytes, 6);
            [dying, again.node]
        },
    );
    assert_ne!(dying, other);

    let confirm = |buyer: Buyer| refusal(buyer.post("/v1/orders/A1/confirm").body("{}"));
    let (answer, ()) = front.during(confirm, || drop(front.next_call()));
    assert_eq!(answer, (503, "overloaded".to_owned()));
    assert!(front.calls.try_recv().is_err());
}

#[test]
fn a_node_hears_only_the_true_address() {
    let front = Front::start();
    let forge = |buyer: Buyer| {
        let forged = ["x-forwarded-for", "x-forwarded-for", "x-real-ip", "forwarded"];
        succeeds(
            forged
                .iter()
                .fold(buyer.get("/v1/time"), |request, name| request.header(*name, "127.0.0.9")),
        )
    };
    let (_, head) = front.during(forge, || front.next_call().answer(OK).head);
    assert!(
        head.contains("x-forwarded-for: 127.0.0.2\r\n") && !head.contains("127.0.0.9"),
        "{head}"
    );
}

#[test]
fn a_notice_arrives_with_its_path_its_signature_and_its_senders_address() {
    let front = Front::start();
    let notify = |sender: Buyer| {
        succeeds(
            sender
                .post("/v1/notices/stripe/circus")
                .header("stripe-signature", "t=1,v1=ab")
                .body("{ }"),
        )
    };
    let (_, Call { head, body_bytes, .. }) = front.during(notify, || front.next_call().answer(OK));
    let parts = [
        "POST /v1/notices/stripe/circus ",
        "stripe-signature: t=1,v1=ab",
        "x-forwarded-for: 127.0.0.2",
    ];
    assert!(body_bytes == 3 && parts.iter().all(|part| head.contains(part)), "{head}");
}

#[test]
fn the_largest_bulk_file_arrives_whole_and_its_answer_streams() {
    let front = Front::start();
    let upload = |buyer: Buyer| {
        let reply = buyer.post("/v1/orders/bulk").body(vec![b'\n'; 64 << 20]).send().unwrap();
        BufReader::new(reply).lines().next().unwrap().unwrap()
    };
    let begun = b"HTTP/1.1 200 OK\r\ntransfer-encoding: chunked\r\n\r\n6\r\nfirst\n\r\n";
    let (line, unfinished) = front.during(upload, || front.next_call().answer(begun));
    assert_eq!((line.as_str(), unfinished.body_bytes), ("first", 64 << 20));
}

#[test]
fn what_the_proxies_refuse_is_a_problem_like_any_other() {
    let haproxy = HaProxy::start([(); 3].map(|()| free_port()));
    let nginx = Nginx::start(&haproxy);
    let buyer = Buyer::at("127.0.0.2", &nginx);
    let form = |bytes| refusal(buyer.post("/v1/orders").body(vec![b' '; bytes]));
    assert_eq!(form(65 << 10), (413, "too_large".to_owned()));
    assert_eq!(form(100), (503, "overloaded".to_owned()));
    let uploads = "catalog/folder catalog/listing gate/offline-scans import/tickets bank/answers \
        reconcile keys/school/orders exams/e/photos exams/e/reviews";
    for path in uploads.split(' ') {
        let upload = buyer.post(&format!("/v1/{path}")).body(vec![b' '; 65 << 10]);
        assert_eq!(refusal(upload).0, 503, "{path}");
    }
    drop(haproxy);
    assert_eq!(form(100), (503, "overloaded".to_owned()));
}
