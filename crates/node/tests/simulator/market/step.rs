//! Sends commands through failing appends, and checks what must be so of any command.

use onsale_engine::records::Method;
use onsale_engine::{Action, Command};

use super::Market;
use crate::journal::Fault;
use crate::server::Answer;
use crate::wire;

impl Market {
    /// None if the append failed, so that nobody knows what came of them.
    pub(super) fn send(&mut self, commands: &[Command]) -> Option<Vec<Answer>> {
        let fails = !self.is_healed && self.dice.percent(2);
        let fault = fails.then(|| self.dice.pick(&[Fault::BeforeLanding, Fault::AfterLanding]));
        let arrived: Vec<_> = commands.iter().map(wire::send).collect();
        let sequence = self.sale.journal.sequence;
        let answers = self.sale.attempt(&arrived, fault);
        if answers.is_none() {
            self.coverage.note("append failed");
            self.reload_writer();
        }
        if self.sale.journal.sequence > sequence {
            self.check_batch(commands);
        }
        for answer in answers.iter().flatten() {
            wire::check_answer(answer);
            answer.as_ref().err().inspect(|refusal| self.coverage.note_refusal(refusal));
        }
        answers
    }

    /// Alone in its step, so that all that changes is its doing.
    pub(super) fn send_alone(&mut self, command: Command) -> Option<Answer> {
        self.come_to_rest();
        let (quote, traces) = (self.quote(&command), self.traces());
        let answer = self.send(std::slice::from_ref(&command))?.remove(0);
        match &answer {
            Ok(outcome) => quote.into_iter().for_each(|quote| quote.check(outcome)),
            Err(refusal) => {
                assert_eq!(self.traces(), traces, "{command:?} was refused, but left a trace");
                self.check_refusal(&command, refusal);
            }
        }
        if is_repeatable(&command) && self.dice.percent(25) {
            self.come_to_rest();
            let traces = self.traces();
            self.send(std::slice::from_ref(&command));
            assert_eq!(self.traces(), traces, "{command:?} counts twice");
            self.coverage.note("repeated");
        }
        Some(answer)
    }

    fn traces(&self) -> [usize; 3] {
        let journal = &self.sale.journal;
        [journal.order_changes, journal.ledger.len(), journal.events.len()]
    }

    fn come_to_rest(&mut self) {
        for _ in 0..10 {
            if self.now() < self.sale.server.next_deadline() {
                return;
            }
            self.send(&[]);
        }
        panic!("the engine does not come to rest");
    }

    pub(super) fn reload_writer(&mut self) {
        self.sale.reload_writer();
        self.coverage.note("recovered");
    }

    pub(super) fn take_over(&mut self) {
        self.sale.take_over(self.dice.percent(30));
        self.coverage.note("takeover");
    }
}

fn is_repeatable(command: &Command) -> bool {
    match command {
        Command::OnOrder { action: Action::Confirm { method: Method::Test, .. }, .. } => false,
        // Each print is counted, so that a reprint can say so.
        Command::OnOrder { action: Action::Print(_), .. } => false,
        Command::OnOrder { .. } | Command::Place(_) | Command::Change(_) => true,
        _ => false,
    }
}
