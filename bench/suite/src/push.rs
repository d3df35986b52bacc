//! Many open WebSockets, and how soon all of them hear of a decision.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use futures_util::{SinkExt, StreamExt, TryStreamExt, stream};
use serde_json::json;
use tokio::net::TcpStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::{WebSocketStream, client_async_with_config};

use crate::forms::{SECRET, form_id, lines};
use crate::process::runtime;
use crate::report::{Goal, figure};
use crate::server::Server;

const SOCKETS: u64 = 15_000;

type Socket = WebSocketStream<TcpStream>;

async fn hear(socket: &mut Socket, status: &str) -> Result<()> {
    loop {
        if let Message::Text(order) = socket.next().await.context("the socket closed")??
            && order.contains(&format!(r#""status":"{status}""#))
        {
            return Ok(());
        }
    }
}

async fn watch(address: &str, person: u64) -> Result<Socket> {
    let url = format!("ws://{address}/v1/orders/{}/watch", form_id("bench", person));
    let config = WebSocketConfig::default().read_buffer_size(1024);
    let (mut socket, _) =
        client_async_with_config(url, TcpStream::connect(address).await?, Some(config)).await?;
    socket.send(Message::text(json!({"secret": SECRET}).to_string())).await?;
    hear(&mut socket, "queued").await?;
    Ok(socket)
}

/// The server's bytes for each socket, and the milliseconds until the last has been told.
fn once() -> Result<(f64, f64)> {
    let server = Server::with_event()?;
    server.post("/v1/offers/bench/pause", &json!({}))?;
    server.post_as(&server.issue_key()?, "/v1/orders/bulk", &lines("bench", 0..SOCKETS))?;
    server.wait_for_tables()?;
    // A new process has no freed memory that the sockets could hide in.
    let mut server = server;
    server.crash()?;
    let before = server.process.memory("VmRSS")?;

    let all = async {
        let sockets = stream::iter(0..SOCKETS).map(|person| watch(server.address(), person));
        let sockets: Vec<_> = sockets.buffer_unordered(64).try_collect().await?;
        let bytes = (server.process.memory("VmRSS")? - before) / SOCKETS as f64;
        let hearing = sockets.into_iter().map(|mut socket| {
            tokio::spawn(async move { hear(&mut socket, "held").await.map(|()| socket) })
        });
        let hearing: Vec<_> = hearing.collect();
        tokio::task::yield_now().await;

        let started = Instant::now();
        server.post("/v1/offers/bench/resume", &json!({}))?;
        let mut told = Vec::new();
        for socket in hearing {
            told.push(socket.await??);
        }
        ensure!(told.len() as u64 == SOCKETS, "some were not told");
        Ok((bytes, started.elapsed().as_secs_f64() * 1000.0))
    };
    runtime()?.block_on(async { tokio::time::timeout(Duration::from_secs(60), all).await? })
}

pub fn push() -> Result<()> {
    let runs = (0..3).map(|_| once()).collect::<Result<Vec<_>>>()?;
    let most = |of: fn(&(f64, f64)) -> f64| runs.iter().map(of).fold(0.0, f64::max);
    figure(
        "resident growth per WebSocket, at most",
        "bytes",
        most(|run| run.0),
        Goal::AtMost(10_000.0),
    );
    figure(
        "from resuming until all 15,000 are told, at most",
        "ms",
        most(|run| run.1),
        Goal::AtMost(1000.0),
    );
    Ok(())
}
