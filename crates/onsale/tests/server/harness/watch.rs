//! An order's WebSocket.

use std::net::TcpStream;

use serde_json::Value;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::{Message, WebSocket, client};

use super::Client;

pub struct Watch(WebSocket<TcpStream>);

impl Client {
    /// `secret` goes into the header.
    pub fn watch(&self, id: &str, secret: Option<&str>) -> Watch {
        let url = self.url(&format!("/v1/orders/{id}/watch")).replacen("http", "ws", 1);
        let mut request = url.into_client_request().unwrap();
        if let Some(secret) = secret {
            let bearer = format!("Bearer {secret}").parse().unwrap();
            request.headers_mut().insert("authorization", bearer);
        }
        Watch(client(request, self.connect()).unwrap().0)
    }
}

impl Watch {
    pub fn say(&mut self, text: impl ToString) {
        self.0.send(Message::text(text.to_string())).unwrap();
    }

    /// The next message or, once the server closes, its code.
    pub fn hear(&mut self) -> Result<Value, u16> {
        loop {
            match self.0.read().unwrap() {
                Message::Text(text) => return Ok(serde_json::from_str(&text).unwrap()),
                Message::Close(frame) => return Err(frame.unwrap().code.into()),
                _ => {}
            }
        }
    }

    #[track_caller]
    pub fn hears(&mut self, status: &str) -> Value {
        let order = self.hear().unwrap();
        assert_eq!(order["status"], status, "{order}");
        order
    }
}
