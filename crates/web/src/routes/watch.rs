//! Pushes an order over a WebSocket, at once and after every change.

use std::time::Duration;

use axum::body::Body;
use axum::http::{Request, StatusCode, header};
use axum::response::Response;
use futures_util::{SinkExt, StreamExt};
use onsale_engine::values::{OrderNumber, Serial};
use onsale_engine::{Action, Actor};
use onsale_node::{NodeError, OpenOrder};
use serde::Deserialize;
use tokio::net::TcpStream;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;
use tokio_tungstenite::tungstenite::protocol::frame::coding::CloseCode;
use tokio_tungstenite::tungstenite::protocol::{CloseFrame, Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Bytes, Message};

use super::orders::act;
use crate::app::{App, Credential};
use crate::limits::{Client, Connection, Limit};
use crate::order_view::OrderView;
use crate::problem::Problem;
use crate::wire::parse_json;

const SECRET_TIME: Duration = Duration::from_secs(10);
/// A place in line moves without any change to its order, so it is looked at again this often.
/// The ping that goes with it keeps proxies from closing the connection.
const REFRESH: Duration = Duration::from_secs(30);
const RETRY: Duration = Duration::from_millis(500);
const MESSAGE_BYTES: usize = 2048;

type Socket = WebSocketStream<TcpStream>;

/// Watch an order
///
/// A WebSocket. Send the secret in `Authorization`, or as the first message: `{"secret": "…"}`.
/// The order comes at once, and again after every change. A problem comes instead if it cannot
/// be opened, and then the socket closes.
#[utoipa::path(get, path = "/v1/orders/{id}/watch", tag = "orders",
    params(("id" = String, Path, description = "The order's number or its `form_id`.")),
    responses((status = 101, description = "Each message is the order.")))]
pub(super) async fn watch() -> Problem {
    // The connection takes every id that could be an order's before the router sees it.
    onsale_engine::Refusal::UnknownOrder.into()
}

pub(crate) struct Watcher {
    app: &'static App,
    client: Client,
    id: String,
    credential: Option<Credential>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Greeting {
    secret: String,
}

impl Watcher {
    pub fn accept<B>(
        app: &'static App,
        client: Client,
        id: &str,
        request: &Request<B>,
        may_stay: bool,
    ) -> Result<(Watcher, Response), Problem> {
        let response = create_response_with_body(request, Body::empty).map_err(|_| {
            let detail = "This route is a WebSocket. To poll, leave out /watch.";
            Problem::new(StatusCode::BAD_REQUEST, "not_a_websocket", detail)
        })?;
        if !may_stay {
            return Err(Problem::overloaded("Too many are connected. Poll the order.", REFRESH));
        }
        let has_header = request.headers().contains_key(header::AUTHORIZATION);
        let credential = has_header.then(|| app.credential(request.headers()));
        Ok((Watcher { app, client, id: id.to_owned(), credential }, response))
    }

    pub async fn run(
        self,
        stream: TcpStream,
        _counted: Connection<'static>,
        mut stopping: watch::Receiver<()>,
    ) {
        let config = WebSocketConfig::default().read_buffer_size(256).write_buffer_size(0);
        let config =
            config.max_message_size(Some(MESSAGE_BYTES)).max_frame_size(Some(MESSAGE_BYTES));
        let mut socket =
            Box::pin(WebSocketStream::from_raw_socket(stream, Role::Server, Some(config))).await;
        let watchers = &self.app.watchers;
        watchers.inc();
        let ended = tokio::select! {
            ended = self.push(&mut socket) => ended.map(|()| CloseCode::Normal),
            _ = stopping.changed() => Ok(CloseCode::Restart),
        };
        watchers.dec();
        let farewell = async {
            if let Err(problem) = &ended {
                socket.send(Message::text(problem.to_json())).await?;
            }
            let code = ended.as_ref().map_or(CloseCode::Policy, |code| *code);
            socket.close(Some(CloseFrame { code, reason: "".into() })).await
        };
        let _ = Box::pin(timeout(RETRY, farewell)).await;
    }

    async fn open(self, socket: &mut Socket) -> Result<OrderNumber, Problem> {
        let credential = match self.credential {
            Some(credential) => credential,
            None => match timeout(SECRET_TIME, socket.next()).await {
                Ok(Some(Ok(Message::Text(text)))) => self
                    .app
                    .credential_of(parse_json::<Greeting>(text.as_bytes())?.secret.as_bytes()),
                _ => Credential::Secret(None),
            },
        };
        if credential.is_staff() {
            // It would go on after they were disabled, and leave no line in the access log.
            let detail = "Staff poll an order: leave out /watch.";
            return Err(Problem::new(StatusCode::FORBIDDEN, "forbidden", detail));
        }
        let look = || act(self.app, self.client, credential.clone(), &self.id, Action::Look);
        let mut open = look().await?;
        // A stored form has no number to watch until its seller has a writer again.
        if open.number.serial == Serial::NONE {
            let _ = socket.send(Message::text(as_json(&open))).await;
        }
        while open.number.serial == Serial::NONE {
            tokio::time::sleep(RETRY).await;
            if socket.send(Message::Ping(Bytes::new())).await.is_err() {
                return Err(NodeError::Busy.into());
            }
            match look().await {
                Err(problem) if problem.status() == StatusCode::SERVICE_UNAVAILABLE => {}
                looked => open = looked?,
            }
        }
        Ok(open.number)
    }

    /// Returns when the client has gone.
    async fn push(self, socket: &mut Socket) -> Result<(), Problem> {
        let (app, client) = (self.app, self.client);
        // What is needed only for a moment is boxed, so that a waiting socket stays small.
        let number = Box::pin(self.open(socket)).await?;
        let watch = app
            .node
            .watch(number)
            .ok_or_else(|| Problem::rate_limited(Limit::Watchers, REFRESH))?;
        let (mut told, mut next_look) = (None, Instant::now());
        loop {
            tokio::select! {
                () = watch.changed() => {}
                () = sleep_until(next_look) => {}
                message = socket.next() => match message {
                    // Messages cost as much as requests do, so they count as such.
                    Some(Ok(_)) => {
                        app.throttles.count_request(client, crate::load::Traffic::Holder, app.node.clock())?;
                        continue;
                    }
                    Some(Err(_)) | None => return Ok(()),
                },
            }
            let message = match Box::pin(describe(app, number)).await {
                Ok(text) if told.replace(blake3::hash(text.as_bytes())) != told => {
                    Message::text(text)
                }
                Ok(_) => Message::Ping(Bytes::new()),
                Err(_) => {
                    next_look = Instant::now() + RETRY;
                    continue;
                }
            };
            next_look = Instant::now() + REFRESH;
            if socket.send(message).await.is_err() {
                return Ok(());
            }
        }
    }
}

async fn describe(app: &App, number: OrderNumber) -> Result<String, NodeError> {
    Ok(as_json(&app.node.act_on(number, Actor::Staff, Action::Look).await?))
}

fn as_json(open: &OpenOrder) -> String {
    sonic_rs::to_string(&OrderView::of(open)).expect("an order can be written as JSON")
}
