//! Sends commands through failing appends, and has each batch checked.

use onsale_engine::{Command, Refusal};

use super::{Season, programme};
use crate::journal::Fault;
use crate::server::Answer;
use crate::wire;

impl Season {
    /// None if the append failed, so that nobody knows what came of them.
    pub(super) fn send(&mut self, commands: &[Command]) -> Option<Vec<Answer>> {
        if commands.is_empty() && !self.sale.has_work() {
            return Some(Vec::new());
        }
        let fails = self.dice.percent(1);
        let fault = fails.then(|| self.dice.pick(&[Fault::BeforeLanding, Fault::AfterLanding]));
        let arrived: Vec<_> = commands.iter().map(wire::send).collect();
        let answers = self.sale.attempt(&arrived, fault);
        if answers.is_none() {
            self.coverage.note("append failed");
            self.sale.reload_writer();
        }
        self.check_batch(commands);
        for answer in answers.iter().flatten() {
            wire::check_answer(answer);
            if let Err(refusal) = answer {
                self.coverage.note_refusal(refusal);
                if let Refusal::About(_, cause) = refusal {
                    self.coverage.note_refusal(cause);
                }
            }
        }
        answers
    }

    /// Alone in its step, so that a refusal can be judged by the book.
    pub(super) fn send_alone(&mut self, command: Command) {
        self.come_to_rest();
        let changes = self.sale.journal.order_changes;
        if let Some([Err(refusal)]) = self.send(std::slice::from_ref(&command)).as_deref() {
            assert_eq!(self.sale.journal.order_changes, changes, "{command:?} left a trace");
            command.forms().iter().for_each(|form| self.check_refusal(form, refusal));
        }
    }

    pub(super) fn come_to_rest(&mut self) {
        for _ in 0..12 {
            if !self.sale.has_work() {
                return;
            }
            self.send(&[]);
        }
        panic!("the engine does not come to rest");
    }

    /// It is the first thing in its batch, so that one catalog judges all of a batch. The commands
    /// after it, and a crash, meet the tickets that have lost their places and have no others yet.
    pub(super) fn change_catalog(&mut self) {
        self.come_to_rest();
        let (old, now) = (self.inventory().catalog().clone(), self.now());
        let (new, case) = programme::revise(&mut self.dice, &old, now);
        let mut commands = vec![self.sale.server.stage(new)];
        if let Command::ChangeCatalog { rebooks, .. } = &mut commands[0] {
            *rebooks = self.dice.percent(90);
        }
        commands.extend(self.commands(4));
        self.send(&commands);
        if self.sale.journal.disruption.rebooking.is_empty() {
            return;
        }
        self.coverage.note(&format!("rebooked for {case}"));
        self.audit();
        match self.dice.within(0..4) {
            0 => return,
            1 => self.sale.take_over(false),
            way => {
                if way == 2 {
                    self.sale.server.fold(usize::MAX);
                }
                self.sale.reload_writer();
            }
        }
        self.coverage.note("interrupted in a rebooking");
    }
}
