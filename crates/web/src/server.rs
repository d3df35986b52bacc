//! Accepts connections, and hands each request to its route.

use std::convert::Infallible;
use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;

use axum::http::{Method, Request};
use axum::response::{IntoResponse, Response};
use futures_util::FutureExt;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use onsale_node::Node;
use tokio::io::AsyncReadExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::watch;
use tower_service::Service;

use crate::app::App;
use crate::limits::Client;
use crate::{Config, routes};

/// For a request's head, and so also for a connection that is idle.
const HEAD_TIME: Duration = Duration::from_secs(20);
const HEAD_BYTES: usize = 32 << 10;
const LINGER_TIME: Duration = Duration::from_secs(2);
const DRAIN_TIME: Duration = Duration::from_secs(5);

/// Serves until `stop` completes, and then lets the requests under way finish.
pub async fn serve(
    listener: TcpListener,
    node: Arc<Node>,
    config: Config,
    admin_token: Option<&str>,
    stop: impl Future<Output = ()>,
) {
    // Both last as long as the process, so requests need not count references to them.
    let app: &'static App = Box::leak(Box::new(App::new(node, config, admin_token)));
    let router: &'static Router = Box::leak(Box::new(routes::router(app)));
    let stopping = watch::Sender::new(());
    let accept = async {
        loop {
            match listener.accept().await {
                Ok((stream, peer)) => {
                    let (peer, stopping) = (peer.ip().to_canonical(), stopping.subscribe());
                    tokio::spawn(converse(app, router, stream, peer, stopping));
                }
                Err(error) => {
                    tracing::warn!("cannot accept a connection: {error}");
                    tokio::time::sleep(Duration::from_millis(100)).await;
                }
            }
        }
    };
    tokio::select! {
        () = accept => {}
        () = stop => {}
    }
    drop(listener);
    stopping.send_replace(());
    let _ = tokio::time::timeout(DRAIN_TIME, stopping.closed()).await;
}

async fn converse(
    app: &'static App,
    router: &'static Router,
    mut stream: TcpStream,
    peer: IpAddr,
    mut stopping: watch::Receiver<()>,
) {
    let _ = stream.set_nodelay(true);
    let direct = Client::at(app, peer);
    let service = hyper::service::service_fn(move |request: Request<Incoming>| {
        respond(app, router, direct.behind(app, peer, request.headers()), request)
    });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(HEAD_TIME).max_header_size(HEAD_BYTES);
    // Replies are small, so one copy is cheaper than a vectored write.
    http.writev(false);
    // A request runs to its end even if its client hangs up, so that no probe goes uncounted.
    http.half_close(true);
    {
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
    drop(stopping);

    // Closing on unread data resets the connection, and a client that is still sending an
    // oversize body would never see our answer.
    let mut unread = vec![0; 16 << 10];
    let discard = async { while stream.read(&mut unread).await.is_ok_and(|read| read > 0) {} };
    let _ = tokio::time::timeout(LINGER_TIME, discard).await;
}

fn respond(
    app: &'static App,
    router: &Router,
    client: Client,
    mut request: Request<Incoming>,
) -> impl Future<Output = Result<Response, Infallible>> + use<> {
    // The two routes that carry a rush skip the router. It has them too, for their description.
    match (request.method(), request.uri().path()) {
        (&Method::POST, "/v1/orders") => {
            routes::take_form(app, client, request.into_body()).map(Ok).left_future()
        }
        (&Method::GET, "/v1/journeys") => {
            let found = routes::find_journeys(app, request.uri().query());
            std::future::ready(Ok(found.into_response())).left_future().right_future()
        }
        _ => {
            request.extensions_mut().insert(client);
            Box::pin(router.clone().call(request)).right_future().right_future()
        }
    }
}
