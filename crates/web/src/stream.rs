//! Replies that are too long to hand over at once.

use std::io::{self, Write};
use std::time::Duration;

use axum::body::{Body, Bytes};
use axum::http::header;
use axum::response::{IntoResponse, Response};
use onsale_node::NodeError;
use tokio::sync::mpsc;

/// A reader that stalls this long loses its reply, since the writer holds a thread or a snapshot.
const STALL: Duration = Duration::from_secs(60);

const PIECE_BYTES: usize = 32 << 10;

#[derive(Clone)]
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

/// For a library that has to own its writer.
impl Write for Pipe {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        (&*self).write(bytes)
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

/// A connection copies each piece that it is given, so a slow reader of a large body would
/// otherwise hold a whole copy.
pub(crate) fn in_pieces(bytes: Bytes) -> impl IntoResponse {
    let (length, starts) = (bytes.len(), (0..bytes.len()).step_by(PIECE_BYTES));
    let piece =
        move |start: usize| Ok::<_, io::Error>(bytes.slice(start..length.min(start + PIECE_BYTES)));
    (
        [(header::CONTENT_LENGTH, length)],
        Body::from_stream(futures_util::stream::iter(starts.map(piece))),
    )
}
