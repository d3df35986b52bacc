//! An order's WebSocket, over TLS.

use futures_util::StreamExt;
use onsale_testbed::Nginx;
use serde_json::Value;
use tokio::runtime::Runtime;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::handshake::client::generate_key;
use tokio_tungstenite::tungstenite::protocol::Role;

use crate::buyer::{PATIENCE, SECRET, authority_of};

pub struct Watch {
    socket: WebSocketStream<reqwest::Upgraded>,
    runtime: Runtime,
}

impl Watch {
    pub fn open(nginx: &Nginx, order: &str) -> Watch {
        let runtime = Runtime::new().unwrap();
        let http = reqwest::Client::builder().no_proxy().tls_certs_only([authority_of(nginx)]);
        let request = (http.http1_only().build().unwrap())
            .get(nginx.url(&format!("{order}/watch")))
            .bearer_auth(SECRET)
            .header("connection", "upgrade")
            .header("upgrade", "websocket")
            .header("sec-websocket-version", "13")
            .header("sec-websocket-key", generate_key());
        let socket = runtime.block_on(async {
            let stream = request.send().await.unwrap().upgrade().await.unwrap();
            WebSocketStream::from_raw_socket(stream, Role::Client, None).await
        });
        Watch { socket, runtime }
    }

    /// Reads on until the order has that status.
    pub fn hears(&mut self, status: &str) {
        let listen = async {
            loop {
                if let Message::Text(order) = self.socket.next().await.unwrap().unwrap()
                    && serde_json::from_str::<Value>(&order).unwrap()["status"] == status
                {
                    break;
                }
            }
        };
        self.runtime
            .block_on(async { tokio::time::timeout(PATIENCE, listen).await })
            .expect(status);
    }
}
