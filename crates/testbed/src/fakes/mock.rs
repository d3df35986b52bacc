//! A service that gives everyone the same answer, and remembers what it was asked.

use std::sync::{Arc, Condvar, Mutex};

use serde_json::Value;

use super::{Request, Response, serve};
use crate::wait_until;

#[derive(Clone, Debug)]
pub struct Call {
    pub head: String,
    pub body: Value,
}

#[derive(Default)]
struct Script {
    /// While there is none, callers are kept waiting.
    answer: Option<Response>,
    requests: Vec<Request>,
}

pub struct Mock {
    pub url: String,
    script: Arc<(Mutex<Script>, Condvar)>,
}

impl Mock {
    /// It takes calls, and answers none until it is told how.
    pub fn stalling() -> Mock {
        let script = Arc::<(Mutex<Script>, Condvar)>::default();
        let shared = script.clone();
        let url = serve(move |request| {
            let mut script = shared.0.lock().unwrap();
            script.requests.push(request);
            let script = shared.1.wait_while(script, |script| script.answer.is_none()).unwrap();
            script.answer.clone().expect("it was waited for")
        });
        Mock { url, script }
    }

    pub fn answering(status: u16, body: impl ToString) -> Mock {
        let mock = Mock::stalling();
        mock.answer(status, body);
        mock
    }

    /// A reply that is cut short is a stall.
    pub fn writing(reply: impl Into<Vec<u8>>) -> Mock {
        let mock = Mock::stalling();
        mock.respond(Response::raw(reply));
        mock
    }

    pub fn answer(&self, status: u16, body: impl ToString) {
        self.respond(Response::new(status, body.to_string()));
    }

    pub fn respond(&self, response: Response) {
        self.script.0.lock().unwrap().answer = Some(response);
        self.script.1.notify_all();
    }

    pub fn requests(&self) -> Vec<Request> {
        self.script.0.lock().unwrap().requests.clone()
    }

    pub fn calls(&self) -> Vec<Call> {
        let call = |request: Request| Call { body: request.json(), head: request.head };
        self.requests().into_iter().map(call).collect()
    }

    /// Waits for a call that is made from now on, and so gets the present answer.
    pub fn await_call(&self) {
        let before = self.requests().len();
        wait_until("the service is called", || self.requests().len() > before);
    }
}
