//! Just enough HTTP for a fake: one request to a connection, and a thread for each.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::thread;

use serde_json::Value;

#[derive(Clone, Debug)]
pub struct Request {
    /// The request line and the headers, as they were sent.
    pub head: String,
    pub body: String,
}

impl Request {
    pub fn method(&self) -> &str {
        self.head.split(' ').next().unwrap_or_default()
    }

    /// The path with its query.
    pub fn target(&self) -> &str {
        self.head.split(' ').nth(1).unwrap_or_default()
    }

    pub fn path(&self) -> &str {
        self.target().split('?').next().unwrap_or_default()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.head.lines().skip(1).filter_map(|line| line.split_once(':'));
        headers.find(|(its, _)| its.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    }

    pub fn query(&self) -> BTreeMap<String, String> {
        fields(self.target().split_once('?').unwrap_or_default().1)
    }

    pub fn form(&self) -> BTreeMap<String, String> {
        fields(&self.body)
    }

    /// Null if the body is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }
}

fn fields(text: &str) -> BTreeMap<String, String> {
    serde_urlencoded::from_str(text).unwrap_or_default()
}

/// The bytes to write. The connection then stays open until the caller hangs up.
#[derive(Clone)]
pub struct Response(Vec<u8>);

impl Response {
    pub fn new(status: u16, body: impl AsRef<[u8]>) -> Response {
        let (body, start) = (body.as_ref(), format!("HTTP/1.1 {status} X\r\nconnection: close"));
        let head = format!("{start}\r\ncontent-length: {}\r\n\r\n", body.len());
        Response([head.as_bytes(), body].concat())
    }

    pub fn json(status: u16, body: &Value) -> Response {
        Response::new(status, body.to_string()).header("content-type", "application/json")
    }

    /// It need not be HTTP, or whole.
    pub fn raw(bytes: impl Into<Vec<u8>>) -> Response {
        Response(bytes.into())
    }

    pub fn silence() -> Response {
        Response::raw("")
    }

    pub fn header(mut self, name: &str, value: impl std::fmt::Display) -> Response {
        let at = 1 + self.0.iter().position(|&byte| byte == b'\n').expect("a status line");
        self.0.splice(at..at, format!("{name}: {value}\r\n").into_bytes());
        self
    }
}

/// Answers on a free port of loopback until the process ends. Gives `http://127.0.0.1:PORT`.
pub fn serve(answer: impl Fn(Request) -> Response + Send + Sync + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").expect("a free port");
    let url = format!("http://{}", listener.local_addr().expect("its address"));
    let answer = Arc::new(answer);
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let answer = answer.clone();
            thread::spawn(move || {
                let response = answer(read_message(&stream)?);
                stream.write_all(&response.0)?;
                io::copy(&mut stream, &mut io::sink())
            });
        }
    });
    url
}

/// Delivers a fake's notice, to loopback only. Gives the status and the body of the answer.
pub fn post(url: &str, headers: &[(&str, &str)], body: &str) -> io::Result<(u16, String)> {
    let (host, path) = url.trim_start_matches("http://").split_once('/').unwrap_or_default();
    let address = host.parse::<SocketAddr>().ok().filter(|address| address.ip().is_loopback());
    let mut stream =
        TcpStream::connect(address.unwrap_or_else(|| panic!("{url} is not loopback")))?;
    let mut request = format!("POST /{path} HTTP/1.1\r\nhost: {host}\r\nconnection: close\r\n");
    request.extend(headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
    stream
        .write_all(format!("{request}content-length: {}\r\n\r\n{body}", body.len()).as_bytes())?;
    let answer = read_message(&stream)?;
    // An answer has its status where a request has its target.
    Ok((answer.target().parse().map_err(io::Error::other)?, answer.body))
}

fn read_message(stream: &TcpStream) -> io::Result<Request> {
    let mut reader = BufReader::new(stream);
    let mut message = Request { head: String::new(), body: String::new() };
    while reader.read_line(&mut message.head)? > "\r\n".len() {}
    let length = message.header("content-length").and_then(|length| length.parse().ok());
    let length = length.unwrap_or(0);
    let read = reader.take(length).read_to_string(&mut message.body)?;
    if message.head.is_empty() || (read as u64) < length {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }
    Ok(message)
}
