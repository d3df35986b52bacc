//! Replies that are written, a piece at a time, by a thread that may block.

use std::io::{self, Write};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use onsale_node::NodeError;
use tokio::sync::mpsc;

/// A reader that stalls this long loses its reply, since the writer holds a thread or a snapshot.
const STALL: Duration = Duration::from_secs(60);

pub(crate) struct Pipe(mpsc::Sender<Result<Bytes, NodeError>>, tokio::runtime::Handle);

impl Pipe {
    pub fn send(&self, bytes: Bytes) -> io::Result<()> {
        self.1.block_on(self.0.send_timeout(Ok(bytes), STALL)).map_err(io::Error::other)
    }
}

impl Write for &Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.send(Bytes::copy_from_slice(bytes)).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// If `write` fails, the connection breaks, so a complete reply is a complete answer.
pub(crate) fn streamed(
    content_type: &'static str,
    write: impl FnOnce(&Pipe) -> Result<(), NodeError> + Send + 'static,
) -> Response {
    let (sender, mut receiver) = mpsc::channel(4);
    let pipe = Pipe(sender, tokio::runtime::Handle::current());
    tokio::task::spawn_blocking(move || {
        // A client that has hung up is no fault of the server's.
        if let Some(error) = write(&pipe).err().filter(|_| !pipe.0.is_closed()) {
            tracing::warn!(error = error.to_string(), "a long reply was cut off");
            let _ = pipe.1.block_on(pipe.0.send_timeout(Err(error), STALL));
        }
    });
    let body = Body::from_stream(futures_util::stream::poll_fn(move |cx| receiver.poll_recv(cx)));
    ([(header::CONTENT_TYPE, content_type), (header::CACHE_CONTROL, "no-store")], body)
        .into_response()
}
