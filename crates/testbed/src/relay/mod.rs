//! A TCP proxy in front of PostgreSQL that breaks when it is told to.

mod conversation;
mod link;

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, Weak};
use std::thread;

use link::Link;

pub struct Relay {
    port: u16,
    shared: Arc<Shared>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    resumed: Condvar,
}

#[derive(Default)]
struct State {
    links: Vec<Weak<Link>>,
    is_stalled: bool,
    is_refusing: bool,
    is_closed: bool,
    has_carried_tls: bool,
    /// The next commit of a statement that has this text loses its reply.
    doomed: Option<String>,
    commits_cut: u64,
    statements: u64,
}

impl Shared {
    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }

    fn wait_while_stalled(&self) {
        drop(self.resumed.wait_while(self.state(), |state| state.is_stalled));
    }
}

impl Relay {
    pub fn to(server_port: u16) -> Relay {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).expect("a free port");
        let port = listener.local_addr().expect("a bound port").port();
        let relay = Relay { port, shared: Arc::default() };
        let shared = relay.shared.clone();
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let mut state = shared.state();
                if state.is_closed {
                    return;
                }
                if !state.is_refusing
                    && let Ok(link) = Link::open(client, server_port, &shared)
                {
                    state.links.retain(|link| link.strong_count() > 0);
                    state.links.push(link);
                }
            }
        });
        relay
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    /// Drops every connection. New ones are carried as before.
    pub fn cut(&self) {
        self.shared
            .state()
            .links
            .drain(..)
            .filter_map(|link| link.upgrade())
            .for_each(|link| link.cut());
    }

    /// Lets the next transaction that has an INSERT, UPDATE, DELETE or COPY commit, and drops its
    /// connection in place of the reply.
    pub fn cut_next_commit(&self) {
        self.cut_next_commit_of("");
    }

    /// The same for the next one with a statement that contains `text`, whatever that does.
    pub fn cut_next_commit_of(&self, text: &str) {
        let has_carried_tls = self.shared.state().has_carried_tls;
        assert!(!has_carried_tls, "a relay cannot see commits through TLS; use sslmode=disable");
        self.shared.state().doomed = Some(text.to_owned());
    }

    pub fn commits_cut(&self) -> u64 {
        self.shared.state().commits_cut
    }

    /// Connections stay open and new ones are accepted, but nothing passes, not even a hang-up.
    pub fn stall(&self) {
        self.shared.state().is_stalled = true;
    }

    /// Drops every connection, and each new one at once.
    pub fn refuse(&self) {
        self.shared.state().is_refusing = true;
        self.cut();
    }

    /// Ends a stall, with what was held back, or a refusal.
    pub fn resume(&self) {
        let mut state = self.shared.state();
        (state.is_stalled, state.is_refusing) = (false, false);
        self.shared.resumed.notify_all();
    }

    /// How many round trips the clients have begun, not counting logins or anything inside TLS.
    pub fn statements(&self) -> u64 {
        self.shared.state().statements
    }
}

impl Drop for Relay {
    fn drop(&mut self) {
        self.shared.state().is_closed = true;
        self.cut();
        self.resume();
        // Wakes the thread that accepts.
        let _ = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port));
    }
}
