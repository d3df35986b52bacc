//! Accepts connections, keeps each within its limits, and lets them finish at the end.

use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use onsale_node::Node;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;

use crate::app::App;
use crate::limits::Connection;
use crate::link::Link;
use crate::routes::Routers;
use crate::{Config, LostLines, routes, watching};

/// For a request's head, and so also for a connection that is idle.
const HEAD_TIME: Duration = Duration::from_secs(20);
const HEAD_TIME_WHEN_FULL: Duration = Duration::from_secs(2);
const HEAD_BYTES: usize = 32 << 10;
const BUFFER_BYTES: usize = 64 << 10;
const LINGER_TIME: Duration = Duration::from_secs(2);
/// For a connection over its network's limit, which must not tie anything up.
const REFUSAL_TIME: Duration = Duration::from_millis(200);
const DRAIN_TIME: Duration = Duration::from_secs(15);

/// Serves until `stop` completes, and then lets the requests under way finish.
pub async fn serve(
    listener: TcpListener,
    node: Arc<Node>,
    config: Config,
    admin_token: Option<&str>,
    lost_lines: impl LostLines,
    stop: impl Future<Output = ()>,
) {
    let mut app = App::new(node, config, admin_token);
    watching::register_log(&mut app.metrics, lost_lines);
    // Both last as long as the process, so requests need not count references to them.
    let app: &'static App = Box::leak(Box::new(app));
    let routers: &'static Routers = Box::leak(Box::new(routes::routers(app)));
    tokio::spawn(app.load.measure(&app.node));
    app.node.keep_watch(app.config.audit_hours, || app.saturation());
    let stopping = watch::Sender::new(());
    let accept = async {
        loop {
            match listener.accept().await {
                Ok((stream, peer)) => {
                    take(app, routers, stream, peer.ip().to_canonical(), &stopping)
                }
                Err(error) => {
                    tracing::warn!(error = error.to_string(), "cannot accept a connection");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
    };
    // A load balancer needs a few failed health checks to stop sending.
    let give_notice = async {
        stop.await;
        app.is_draining.store(true, Relaxed);
        app.node.give_notice();
        tracing::info!(seconds = app.config.drain_seconds, "draining");
        tokio::time::sleep(Duration::from_secs(app.config.drain_seconds.into())).await;
    };
    tokio::select! {
        () = accept => {}
        () = give_notice => {}
    }
    drop(listener);
    stopping.send_replace(());
    let _ = tokio::time::timeout(DRAIN_TIME, stopping.closed()).await;
}

fn take(
    app: &'static App,
    routers: &'static Routers,
    stream: TcpStream,
    peer: IpAddr,
    stopping: &watch::Sender<()>,
) {
    let link = Link::new(app, routers, peer);
    let most = app.config.limits.connections_per_network.get();
    match app.throttles.connections.open(link.own_network(), most) {
        Some(counted) => drop(tokio::spawn(converse(link, stream, counted, stopping.subscribe()))),
        None => {
            app.turned_away.get_or_create(&[("traffic", "connection"), ("status", "429")]).inc();
            tokio::spawn(tokio::time::timeout(REFUSAL_TIME, refuse(stream)));
        }
    }
}

async fn refuse(mut stream: TcpStream) {
    let body = r#"{"type":"about:blank","title":"Too Many Requests","status":429,"code":"rate_limited","limit":"connections","detail":"Your network has too many connections open."}"#;
    let reply = format!(
        "HTTP/1.1 429 Too Many Requests\r\ncontent-type: application/problem+json\r\n\
         retry-after: 5\r\nconnection: close\r\ncontent-length: {}\r\n\r\n{body}",
        body.len()
    );
    // A client takes an answer that comes before its request for a broken connection.
    if stream.readable().await.is_ok() && stream.write_all(reply.as_bytes()).await.is_ok() {
        discard(stream).await;
    }
}

async fn converse(
    link: Link,
    mut stream: TcpStream,
    counted: Connection<'static>,
    mut stopping: watch::Receiver<()>,
) {
    let _ = stream.set_nodelay(true);
    let has_room = counted.others < link.app.config.limits.connections.get();
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).max_header_size(HEAD_BYTES).keep_alive(has_room);
    http.header_read_timeout(if has_room { HEAD_TIME } else { HEAD_TIME_WHEN_FULL });
    // Replies are small, so one copy is cheaper than a vectored write.
    http.writev(false).max_buf_size(BUFFER_BYTES);
    // A request runs to its end even if its client hangs up, so that no probe goes uncounted.
    http.half_close(true);
    {
        let service = hyper::service::service_fn(|request| link.respond(request, has_room));
        let mut connection = pin!(http.serve_connection(TokioIo::new(&mut stream), service));
        // A failed connection is the client's affair.
        tokio::select! {
            biased;
            _ = &mut connection => {}
            _ = stopping.changed() => {
                connection.as_mut().graceful_shutdown();
                let _ = connection.await;
                return;
            }
        }
    }
    // In a task of its own, which needs none of the room that HTTP did.
    if let Some(watcher) = link.into_watcher() {
        tokio::spawn(watcher.run(stream, counted, stopping));
        return;
    }
    drop(stopping);
    let _ = tokio::time::timeout(LINGER_TIME, discard(stream)).await;
}

/// Closing on unread data resets the connection, and a client that is still sending would never
/// see our answer.
async fn discard(mut stream: TcpStream) {
    let mut unread = vec![0; 16 << 10];
    while stream.read(&mut unread).await.is_ok_and(|read| read > 0) {}
}
