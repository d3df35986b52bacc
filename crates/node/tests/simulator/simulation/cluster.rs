//! What a cluster adds to a run: promised forms, and a follower that reads and takes over.

use onsale_engine::records::Batch;
use onsale_engine::values::{Serial, Time};
use onsale_engine::{Command, Refusal};

use super::Simulation;
use crate::checks;
use crate::follower::Follower;

impl Simulation {
    /// A step as of when its forms were stored, which was between `before` and now.
    pub(super) fn decide_promised(mut self, before: Time) -> Simulation {
        let (clock, due) = (self.clock, self.server.next_deadline());
        self.clock = Time(self.dice.within(before.0.min(clock.0)..clock.0 + 1));
        let now = self.clock.max(self.model.now);
        self.model.coverage.note_if(now < due && due <= clock, "backdated past a deadline");
        let forms = self.workload.promised(&mut self.dice, &self.model, now);
        let fault = self.fault();
        self.model.holds_from = clock;
        self = self.step(&forms, fault);
        // They stay in the inbox until a batch has them, and their senders may send them again.
        if fault.is_some() {
            self = self.step(&forms, None);
        }
        self.model.holds_from = Time(0);
        Simulation { clock, ..self }
    }

    /// Before `commands` go to the writer.
    pub(super) fn ask_follower(&mut self, commands: &[Command]) {
        checks::previews_agree(&self.follower.replica, &self.model, commands);
        let Follower { replica, time } = &self.follower;
        let engine = &replica.writer.engine;
        // After a crash every order is looked at, which would take long and show no more.
        for command in commands.iter().take(100) {
            let (case, told) = (self.model.readable(command), engine.read(command));
            assert_eq!(engine.can_read(command), case.is_some(), "whether it reads {command:?}");
            match case {
                // Whoever works on a lane needs the writer's, though any engine can list its own.
                None if matches!(command, Command::ReadOutbox { .. }) => {
                    self.model.judge_read(command, *time, &self.journal, &told);
                }
                None => assert_eq!(told, Err(Refusal::TryAgain), "it answered {command:?}"),
                Some(case) => {
                    self.model.judge_read(command, *time, &self.journal, &told);
                    self.model.coverage.note(&format!("follower read {case}"));
                }
            }
        }
    }

    /// Returns the orders that retired in `batch`.
    pub(super) fn follow(&mut self, batch: &Batch) -> Vec<Serial> {
        let retired = self.journal.add(batch);
        self.follower.follow(&self.server, batch, self.journal.time);
        checks::news_is_told(&mut self.server.leader, &self.journal);
        checks::news_is_told(&mut self.follower.replica, &self.journal);
        retired
    }

    /// The old writer goes on as the follower.
    pub(super) fn take_over(&mut self) {
        self.change_places();
        self.check();
    }

    /// The old writer's append has failed, so it loads the seller again.
    pub(super) fn take_over_from_spoiled(&mut self) {
        self.change_places();
        self.follower = Follower::load(&self.server, self.journal.time);
        self.model.coverage.note("takeover after a failed append");
    }

    fn change_places(&mut self) {
        let (engine, now) = (&self.server.leader.writer.engine, self.model.now);
        let sweep_waits =
            engine.next_deadline(u64::MAX) <= now && now < self.server.next_deadline();
        self.model.coverage.note_if(sweep_waits, "takeover in a sweep");
        self.model.note_stages("takeover");
        self.model.now = self.follower.take_over(&mut self.server, now);
    }
}
