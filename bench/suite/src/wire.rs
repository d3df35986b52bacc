//! Just enough of an HTTP client to offer more load than the server can take.

use std::cell::{Cell, RefCell};
use std::net::SocketAddr;

use anyhow::{Context, Result, ensure};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

pub struct Reply {
    pub status: u16,
    pub body: String,
}

pub fn request(method: &str, path: &str, headers: &str, body: &str) -> String {
    format!(
        "{method} {path} HTTP/1.1\r\nhost: bench\r\n{headers}content-length: {}\r\n\r\n{body}",
        body.len()
    )
}

/// Uses an idle connection if there is one, and otherwise opens another, up to `most`.
pub struct Pool {
    address: SocketAddr,
    idle: RefCell<Vec<TcpStream>>,
    spare: Cell<usize>,
}

impl Pool {
    pub fn new(address: SocketAddr, most: usize) -> Pool {
        Pool { address, idle: RefCell::default(), spare: Cell::new(most) }
    }

    /// None if every connection is waiting for an answer.
    pub async fn send(&self, request: impl FnOnce() -> String) -> Option<Result<Reply>> {
        self.spare.set(self.spare.get().checked_sub(1)?);
        let idle = self.idle.borrow_mut().pop();
        let exchange = async {
            let request = request();
            // The server may have closed an idle connection, and then clients open another.
            if let Some(mut stream) = idle
                && let Ok(reply) = exchange(&mut stream, &request).await
            {
                self.idle.borrow_mut().push(stream);
                return Ok(reply);
            }
            let mut stream = TcpStream::connect(self.address).await?;
            let reply = exchange(&mut stream, &request).await?;
            self.idle.borrow_mut().push(stream);
            Ok(reply)
        };
        let reply = exchange.await;
        self.spare.set(self.spare.get() + 1);
        Some(reply)
    }
}

async fn exchange(stream: &mut TcpStream, request: &str) -> Result<Reply> {
    stream.write_all(request.as_bytes()).await?;
    let mut bytes = Vec::with_capacity(2048);
    loop {
        ensure!(stream.read_buf(&mut bytes).await? > 0, "the server closed the connection");
        let mut headers = [httparse::EMPTY_HEADER; 16];
        let mut head = httparse::Response::new(&mut headers);
        if let httparse::Status::Complete(start) = head.parse(&bytes)? {
            let length = head.headers.iter().find(|header| header.name == "content-length");
            let length: usize = str::from_utf8(length.context("no length")?.value)?.parse()?;
            if let Some(body) = bytes.get(start..start + length) {
                return Ok(Reply {
                    status: head.code.unwrap_or(0),
                    body: str::from_utf8(body)?.to_owned(),
                });
            }
        }
    }
}
