//! A service that gives everyone the same bytes, and remembers what it was asked.

use std::sync::{Arc, Mutex};

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

#[derive(Clone)]
pub struct Call {
    pub head: String,
    pub body: serde_json::Value,
}

pub struct Mock {
    pub url: String,
    calls: Arc<Mutex<Vec<Call>>>,
}

impl Mock {
    pub async fn answering(status: u16, body: &str) -> Mock {
        let head = format!("HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length");
        Mock::writing(format!("{head}: {}\r\n\r\n{body}", body.len())).await
    }

    /// Keeps each connection open afterwards, so a reply that is cut short is a stall.
    pub async fn writing(reply: String) -> Mock {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let calls = Arc::new(Mutex::new(Vec::new()));
        let seen = calls.clone();
        tokio::spawn(async move {
            let mut open = Vec::new();
            while let Ok((mut stream, _)) = listener.accept().await {
                let call = read_call(&mut stream).await;
                seen.lock().unwrap().push(call);
                // The caller hangs up on a reply that is too long.
                let _ = stream.write_all(reply.as_bytes()).await;
                open.push(stream);
            }
        });
        Mock { url, calls }
    }

    pub fn calls(&self) -> Vec<Call> {
        self.calls.lock().unwrap().clone()
    }
}

async fn read_call(stream: &mut TcpStream) -> Call {
    let mut reader = BufReader::new(stream);
    let mut head = String::new();
    while reader.read_line(&mut head).await.unwrap() > "\r\n".len() {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: "));
    let mut body = vec![0; length.map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).await.unwrap();
    Call { head, body: serde_json::from_slice(&body).unwrap_or_default() }
}
