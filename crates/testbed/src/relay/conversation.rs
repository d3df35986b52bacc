//! Follows one connection's messages far enough to know which reply announces a commit.

use std::collections::{HashMap, VecDeque};

use super::State;

const WRITES: [&str; 4] = ["INSERT", "UPDATE", "DELETE", "COPY"];

#[derive(Default)]
pub struct Conversation {
    prepared: HashMap<String, String>,
    /// Whether the round trip that is being sent has a doomed statement.
    is_sending_doomed: bool,
    /// The same for each that awaits its reply, oldest first.
    awaited: VecDeque<bool>,
    is_in_doomed_transaction: bool,
}

pub enum Verdict {
    Pass,
    Hold,
    Cut,
}

impl Conversation {
    pub fn client_says(&mut self, kind: u8, body: &[u8], state: &mut State) {
        let mut texts = body.split(|&byte| byte == 0).map(String::from_utf8_lossy);
        let mut text = || texts.next().unwrap_or_default().into_owned();
        let is_doomed = |sql: &str| state.doomed.as_ref().is_some_and(|text| matches(sql, text));
        match kind {
            b'P' => drop(self.prepared.insert(text(), text())),
            b'B' => {
                let (_portal, statement) = (text(), text());
                self.is_sending_doomed |=
                    self.prepared.get(&statement).is_some_and(|sql| is_doomed(sql));
            }
            b'Q' => self.is_sending_doomed |= is_doomed(&text()),
            _ => {}
        }
        if matches!(kind, b'Q' | b'S') {
            state.statements += 1;
            self.awaited.push_back(std::mem::take(&mut self.is_sending_doomed));
        }
    }

    pub fn server_says(&mut self, kind: u8, body: &[u8], state: &mut State) -> Verdict {
        let is_doomed = self.is_in_doomed_transaction || self.awaited.front() == Some(&true);
        match kind {
            // Ready for the next statement, and idle if the transaction is over.
            b'Z' => {
                self.awaited.pop_front();
                self.is_in_doomed_transaction = is_doomed && body == b"T";
                if is_doomed && body == b"I" && state.doomed.take().is_some() {
                    state.commits_cut += 1;
                    return Verdict::Cut;
                }
                Verdict::Pass
            }
            // An error commits nothing.
            b'E' => {
                self.is_in_doomed_transaction = false;
                self.awaited.front_mut().into_iter().for_each(|is_doomed| *is_doomed = false);
                Verdict::Pass
            }
            // The server waits for the rows of a COPY, and ignores the Sync that came before them.
            b'G' => {
                self.is_in_doomed_transaction = is_doomed;
                self.awaited.pop_front();
                Verdict::Pass
            }
            _ if is_doomed => Verdict::Hold,
            _ => Verdict::Pass,
        }
    }
}

fn matches(sql: &str, text: &str) -> bool {
    if !text.is_empty() {
        return sql.contains(text);
    }
    let mut words = sql.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.any(|word| WRITES.iter().any(|write| word.eq_ignore_ascii_case(write)))
}
