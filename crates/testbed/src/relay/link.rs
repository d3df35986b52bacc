//! One client's connection through a relay, with a thread for each direction.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpStream};
use std::sync::{Arc, Mutex, Weak};
use std::thread;

use super::Shared;
use super::conversation::{Conversation, Verdict};

const TLS_REQUEST: [u8; 8] = [0, 0, 0, 8, 4, 210, 22, 47];

pub struct Link {
    client: TcpStream,
    server: TcpStream,
    shared: Arc<Shared>,
    conversation: Mutex<Conversation>,
}

impl Link {
    pub fn open(client: TcpStream, port: u16, shared: &Arc<Shared>) -> io::Result<Weak<Link>> {
        let server = TcpStream::connect((Ipv4Addr::LOCALHOST, port))?;
        client.set_nodelay(true)?;
        server.set_nodelay(true)?;
        let link = Arc::new(Link {
            client,
            server,
            shared: shared.clone(),
            conversation: Mutex::default(),
        });
        let handle = Arc::downgrade(&link);
        thread::spawn(move || {
            let Ok(is_tls) = link.carry_greeting() else { return link.hang_up() };
            thread::scope(|scope| {
                scope.spawn(|| {
                    let _ = if is_tls {
                        link.copy(&link.server, &link.client)
                    } else {
                        link.carry_replies()
                    };
                    link.hang_up();
                });
                let _ = if is_tls {
                    link.copy(&link.client, &link.server)
                } else {
                    link.carry_requests()
                };
                link.hang_up();
            });
        });
        Ok(handle)
    }

    pub fn cut(&self) {
        let _ = self.client.shutdown(Shutdown::Both);
        let _ = self.server.shutdown(Shutdown::Both);
    }

    fn hang_up(&self) {
        self.shared.wait_while_stalled();
        self.cut();
    }

    fn send(&self, mut to: &TcpStream, bytes: &[u8]) -> io::Result<()> {
        self.shared.wait_while_stalled();
        to.write_all(bytes)
    }

    /// The first messages have no kind. Says whether TLS follows them.
    fn carry_greeting(&self) -> io::Result<bool> {
        loop {
            let mut message = Vec::new();
            read_sized(&mut &self.client, &mut message)?;
            let asks_for_tls = message == TLS_REQUEST;
            self.send(&self.server, &message)?;
            if !asks_for_tls {
                return Ok(false);
            }
            let mut answer = [0];
            (&self.server).read_exact(&mut answer)?;
            self.send(&self.client, &answer)?;
            if answer == *b"S" {
                self.shared.state().has_carried_tls = true;
                return Ok(true);
            }
        }
    }

    fn copy(&self, from: &TcpStream, to: &TcpStream) -> io::Result<()> {
        let mut from = BufReader::new(from);
        while !from.fill_buf()?.is_empty() {
            self.send(to, from.buffer())?;
            from.consume(from.buffer().len());
        }
        Ok(())
    }

    fn carry_requests(&self) -> io::Result<()> {
        self.carry(&self.client, &self.server, |conversation, kind, body| {
            conversation.client_says(kind, body, &mut self.shared.state());
            Verdict::Pass
        })
    }

    fn carry_replies(&self) -> io::Result<()> {
        self.carry(&self.server, &self.client, |conversation, kind, body| {
            conversation.server_says(kind, body, &mut self.shared.state())
        })
    }

    fn carry(
        &self,
        from: &TcpStream,
        to: &TcpStream,
        judge: impl Fn(&mut Conversation, u8, &[u8]) -> Verdict,
    ) -> io::Result<()> {
        let mut from = BufReader::with_capacity(1 << 16, from);
        let (mut unsent, mut passed) = (Vec::new(), 0);
        loop {
            let mut kind = [0];
            from.read_exact(&mut kind)?;
            unsent.extend(kind);
            let body = read_sized(&mut from, &mut unsent)?;
            match judge(&mut self.conversation.lock().unwrap(), kind[0], body) {
                Verdict::Pass => passed = unsent.len(),
                Verdict::Hold => {}
                Verdict::Cut => {
                    unsent.truncate(passed);
                    break;
                }
            }
            if passed > 0 && from.buffer().is_empty() {
                let held = unsent.split_off(std::mem::take(&mut passed));
                self.send(to, &std::mem::replace(&mut unsent, held))?;
            }
        }
        self.send(to, &unsent)
    }
}

/// Adds a length, which counts itself, and the body that follows it. Gives the body.
fn read_sized<'a>(from: &mut impl Read, into: &'a mut Vec<u8>) -> io::Result<&'a [u8]> {
    let mut length = [0; 4];
    from.read_exact(&mut length)?;
    into.extend(length);
    let start = into.len();
    into.resize(start + (u32::from_be_bytes(length) as usize).saturating_sub(4), 0);
    from.read_exact(&mut into[start..])?;
    Ok(&into[start..])
}
