//! An outside service on a loopback port, which remembers what it was asked.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::wait_until;

#[derive(Clone, Debug)]
pub struct Call {
    pub head: String,
    pub body: Value,
}

#[derive(Default)]
struct Script {
    /// While there is none, callers are kept waiting.
    answer: Option<(u16, Value)>,
    calls: Vec<Call>,
}

pub struct Mock {
    pub url: String,
    script: Arc<Mutex<Script>>,
}

impl Mock {
    /// It takes calls, and answers none until it is told how.
    pub fn stalling() -> Mock {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let script = Arc::<Mutex<Script>>::default();
        let shared = script.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let script = shared.clone();
                std::thread::spawn(move || serve(&stream, &script));
            }
        });
        Mock { url, script }
    }

    pub fn answering(status: u16, body: Value) -> Mock {
        let mock = Mock::stalling();
        mock.answer(status, body);
        mock
    }

    pub fn answer(&self, status: u16, body: Value) {
        self.script.lock().unwrap().answer = Some((status, body));
    }

    pub fn calls(&self) -> Vec<Call> {
        self.script.lock().unwrap().calls.clone()
    }

    /// Waits for a call that is made from now on, and so gets the present answer.
    #[track_caller]
    pub fn await_call(&self) {
        let before = self.calls().len();
        wait_until("the service is called", || self.calls().len() > before);
    }
}

fn serve(mut stream: &TcpStream, script: &Mutex<Script>) -> std::io::Result<()> {
    let (mut reader, mut head) = (BufReader::new(stream), String::new());
    while reader.read_line(&mut head)? > "\r\n".len() {}
    let length = head.lines().find_map(|line| line.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body)?;
    let call = Call { head, body: serde_json::from_slice(&body).unwrap_or_default() };
    let mut answer = {
        let mut script = script.lock().unwrap();
        script.calls.push(call);
        script.answer.clone()
    };
    wait_until("the mock is told what to answer", || {
        answer = answer.take().or_else(|| script.lock().unwrap().answer.clone());
        answer.is_some()
    });
    let (status, body) = answer.map(|(status, body)| (status, body.to_string())).unwrap();
    let length = body.len();
    write!(
        stream,
        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}"
    )
}
