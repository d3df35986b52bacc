//! The `hot` load while a payment provider, or the seller's webhook, never answers.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::forms::{SECRET, form, now};
use crate::load::{Load, SECONDS};
use crate::report::{Goal, figure, ratio, rounds};
use crate::server::Server;

const CHECKOUTS_PER_SECOND: u32 = 50;
/// Beyond all that `order.lua` reaches.
const FIRST_PAYER: u64 = 100_000_000;
const SESSION: &str =
    r#"{"id":"cs_1","url":"https://checkout.example/1","status":"open","payment_status":"unpaid"}"#;

/// A service on loopback that counts its calls, and answers each with the same body or never.
struct Peer {
    address: SocketAddr,
    calls: Arc<AtomicU32>,
}

impl Peer {
    fn start(answer: Option<&'static str>) -> Result<Peer> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let peer = Peer { address: listener.local_addr()?, calls: Arc::default() };
        let calls = peer.calls.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                calls.fetch_add(1, Relaxed);
                std::thread::spawn(move || take_call(stream, answer));
            }
        });
        Ok(peer)
    }

    fn calls(&self) -> u32 {
        self.calls.load(Relaxed)
    }
}

/// Ends when the caller hangs up.
fn take_call(mut stream: TcpStream, answer: Option<&str>) -> std::io::Result<u64> {
    if let (1.., Some(body)) = (stream.read(&mut [0; 4096])?, answer) {
        let head = "HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-type: application/json";
        stream.write_all(
            format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).as_bytes(),
        )?;
    }
    std::io::copy(&mut stream, &mut std::io::sink())
}

fn order_p99(server: &Server) -> Result<f64> {
    Ok(Load::new(&server.url, "order.lua", &["bench", "A"]).measure()?.1.p99_ms)
}

/// Orders, asks for a checkout, and says whether there was one.
fn check_out(server: &Server, person: u64) -> Result<bool> {
    let form = form("bench", person, &now(), r#""pay":"stripe","#);
    let order: Value = serde_json::from_str(&server.post_as(SECRET, "/v1/orders", &form)?)?;
    let payment = order["payment"].as_str().context("no payment")?;
    let token = order["pay_url"].as_str().and_then(|url| url.rsplit('/').next());
    let (path, body) = (format!("/v1/payments/{payment}/checkout"), json!({"token": token}));
    let checkout: Value =
        serde_json::from_str(&server.post_as(SECRET, &path, &body.to_string())?)?;
    Ok(checkout["status"] == "open")
}

/// The p99 and the provider's calls, while further buyers keep asking for its checkouts.
fn beside_provider(answer: Option<&'static str>) -> Result<(f64, u32)> {
    let provider = Peer::start(answer)?;
    let config = format!(
        "public_url = 'https://tickets.example'\n[payments.stripe]\nurl = 'http://{}'\n\
         secret_key = 'sk_test_bench'\nwebhook_secret = 'whsec_bench'\n\
         requests_per_second = 1000\nendpoint_requests_per_second = 100",
        provider.address
    );
    let server = &Server::with_config(&config)?.selling()?;
    std::thread::scope(|scope| {
        let ordering = scope.spawn(|| order_p99(server));
        let payer = |index| {
            std::thread::sleep(Duration::from_secs(1) / CHECKOUTS_PER_SECOND);
            scope.spawn(move || check_out(server, FIRST_PAYER + u64::from(index)))
        };
        let payers: Vec<_> = (0..SECONDS * CHECKOUTS_PER_SECOND).map(payer).collect();
        let (p99, calls) = (ordering.join().expect("it does not panic")?, provider.calls());
        let opened = payers.into_iter().map(|payer| payer.join().expect("it does not panic"));
        let opened = opened.collect::<Result<Vec<_>>>()?.contains(&true);
        ensure!(calls > 0 && opened == answer.is_some(), "{calls} calls; any checkout: {opened}");
        Ok((p99, calls))
    })
}

/// The p99 and the webhook's calls. Every order is an event for it.
fn beside_webhook() -> Result<(f64, u32)> {
    let webhook = Peer::start(None)?;
    let config = format!(
        "[[webhooks]]\nname = 'shop'\nurl = 'http://{}/'\nsecret = 'whsec_{}'\n\
         use_in_test_mode = true",
        webhook.address,
        "A".repeat(32)
    );
    let server = Server::with_config(&config)?.selling()?;
    // Deliveries trail a burst, so one is hanging before this one starts.
    let (started, mut person) = (Instant::now(), FIRST_PAYER);
    while webhook.calls() == 0 {
        ensure!(started.elapsed() < Duration::from_secs(30), "the webhook is never called");
        server.post_as(SECRET, "/v1/orders", &form("bench", person, &now(), ""))?;
        person += 1;
        std::thread::sleep(Duration::from_millis(100));
    }
    Ok((order_p99(&server)?, webhook.calls()))
}

fn tell(what: &str, runs: &[((f64, u32), f64)]) {
    ratio(what, "ms", runs.iter().map(|&((ours, _), theirs)| (ours, theirs)), Goal::AtMost(1.1));
    let fewest = runs.iter().map(|&((_, calls), _)| calls).min().unwrap_or(0);
    figure("left unanswered in a run, at least", "calls", fewest.into(), Goal::None);
}

pub fn silent() -> Result<()> {
    let runs = rounds(|| Ok((beside_provider(None)?, beside_provider(Some(SESSION))?.0)))?;
    tell("order p99 with a silent provider, beside one that answers", &runs);
    let runs = rounds(|| Ok((beside_webhook()?, order_p99(&Server::with_event()?)?)))?;
    tell("order p99 with a silent webhook, beside none", &runs);
    Ok(())
}
