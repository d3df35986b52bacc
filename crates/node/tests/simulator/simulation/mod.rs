//! One seed's run: move the clock, send a batch, maybe fail, and check.

mod cluster;

use onsale_engine::people::Limits;
use onsale_engine::records::{Draw, Status};
use onsale_engine::values::Time;
use onsale_engine::{Action, Actor, Command, Target};
use tempfile::TempDir;

use crate::coverage::Coverage;
use crate::dice::Dice;
use crate::follower::Follower;
use crate::journal::{Fault, History};
use crate::model::Model;
use crate::sale::refund_returned;
use crate::seeds::Progress;
use crate::server::Server;
use crate::workload::{DESTINATIONS, Workload};
use crate::world::{self, DAY, HOUR};
use crate::{checks, revisions, wire};

/// Chance seldom closes a sale on those who wait, so after this step it is done once on purpose.
const LINES_LAST_UNTIL: u64 = 300;

pub struct Simulation {
    server: Server,
    follower: Follower,
    folder: TempDir,
    dice: Dice,
    clock: Time,
    workload: Workload,
    model: Model,
    journal: History,
    progress: Progress,
}

impl Simulation {
    pub fn new(seed: u64) -> Simulation {
        let (mut dice, folder) = (Dice::new(seed), TempDir::new().unwrap());
        let limits = Limits {
            unpaid_orders_per_phone: dice.pick(&[2, 5, 20]),
            queued_forms: dice.pick(&[25, 1000, 1000]),
        };
        let server = Server::start(folder.path(), limits);
        Simulation {
            follower: Follower::load(&server, Time(0)),
            server,
            folder,
            workload: Workload::new(&mut dice),
            dice,
            clock: world::START,
            model: Model { limits, ..Model::default() },
            journal: History::default(),
            progress: Progress { seed, step: 0 },
        }
    }

    pub fn run(mut self, steps: u64) -> Coverage {
        let opening = self.server.stage(world::catalog(&mut self.dice));
        self = self.step(&[opening], None);
        for step in 1..=steps {
            self.progress.step = step;
            let before = self.clock;
            self.move_clock();
            self.workload.inbox.append(&mut self.model.worth_promising);
            if !self.workload.inbox.is_empty() || self.dice.percent(4) {
                self = self.decide_promised(before);
            }
            let (commands, fault) = (self.commands(), self.fault());
            self = self.step(&commands, fault);
            // A draw is about to be decided for one step only.
            let is_ready = |draw: &Draw| {
                draw.seal.is_some() && draw.awaited_round().is_none() && !draw.is_decided()
            };
            match self.dice.within(0..100) {
                0..2 => self = self.crash(),
                30..35 => self.take_over(),
                70..85 if self.journal.draws.values().any(is_ready) => self.take_over(),
                85.. if self.journal.draws.values().any(is_ready) => self = self.crash(),
                2..12 => self.server.fold(usize::MAX),
                12..22 => {
                    self.server.fold(self.dice.within(1..4000));
                    let is_behind = self.server.folded < self.journal.sequence;
                    self.model.coverage.note_if(is_behind, "partial fold");
                }
                22..27 => self.audit(),
                27..30 => self = self.come_to_rest(),
                _ => {}
            }
        }
        self.wind_down()
    }

    fn move_clock(&mut self) {
        let deadline = self.server.next_deadline();
        let has_line = self.model.all().any(|order| order.status == Status::Waiting);
        let seconds = match self.dice.within(0..100) {
            0..25 => 0,
            25..78 => self.dice.within(1..60),
            78..86 => self.dice.within(60..HOUR / 2),
            // To the very second of the next deadline, or the one before it.
            86..91 => (deadline.0 - self.clock.0).clamp(0, DAY) - self.dice.within(0..2),
            // A line needs time to be fought over.
            91..97 if has_line && self.dice.percent(60) => self.dice.within(60..HOUR),
            91..95 => self.dice.within(HOUR..10 * HOUR),
            95..97 => self.dice.within(DAY / 2..3 * DAY),
            _ => -self.dice.within(1..HOUR),
        };
        self.clock = self.clock.plus(seconds);
    }

    fn fault(&mut self) -> Option<Fault> {
        let faults = [Fault::BeforeLanding, Fault::AfterLanding];
        self.dice.percent(4).then(|| self.dice.pick(&faults))
    }

    fn commands(&mut self) -> Vec<Command> {
        let now = self.clock.max(self.model.now);
        if self.progress.step > LINES_LAST_UNTIL
            && !self.model.coverage.has("line ended by a new catalog")
            && let Some(catalog) = revisions::close_on_a_line(&self.model, now)
        {
            return vec![self.server.stage(catalog)];
        }
        match self.dice.within(0..300) {
            0 => self.workload.rush(&mut self.dice, &self.model, now),
            1..25 => self.workload.crowd(&mut self.dice, &self.model, now),
            _ => (0..self.dice.within(0..12)).map(|_| self.command(now)).collect(),
        }
    }

    fn command(&mut self, now: Time) -> Command {
        if self.dice.percent(95) {
            return self.workload.command(&mut self.dice, &self.model, now);
        }
        let catalog = revisions::revise(&mut self.dice, &self.model.catalog, now);
        if self.dice.percent(85) {
            self.workload.promise_before(&catalog, &mut self.dice, &self.model, now);
            return self.server.stage(catalog);
        }
        let replaces_version = self.model.catalog_version;
        Command::ChangeCatalog {
            catalog: catalog.into(),
            replaces_version,
            blob: None,
            rebooks: false,
        }
    }

    fn step(mut self, commands: &[Command], fault: Option<Fault>) -> Simulation {
        self.model.coverage.note_if(self.clock < self.model.now, "clock went back");
        let arrived: Vec<_> = commands.iter().map(wire::send).collect();
        self.ask_follower(commands);
        *self.server.journal.fault.lock() = fault;
        self.server.leader.writer.engine.count_holds_from(self.model.holds_from);
        let answers = self.server.step(self.clock, &arrived);
        answers.iter().flatten().for_each(wire::check_answer);
        let landed = self.server.journal.landed.lock().take();
        if let Err(error) = &answers {
            assert!(fault.is_some(), "a step failed by itself: {error}");
            let case = if landed.is_some() { "append landed but failed" } else { "append lost" };
            self.model.coverage.note(case);
        }
        // The model takes all of a batch that landed, and nothing of one that was lost.
        if answers.is_ok() || landed.is_some() {
            let retired = landed.map(|batch| self.follow(&batch)).unwrap_or_default();
            self.model.begin(self.clock, &retired, &self.journal);
            for (index, command) in commands.iter().enumerate() {
                let told = answers.as_ref().ok().map(|answers| &answers[index]);
                self.model.apply(command, &self.journal, told);
            }
        }
        if answers.is_err() {
            if self.dice.percent(50) {
                return self.crash();
            }
            self.take_over_from_spoiled();
        }
        self.check();
        self
    }

    fn check(&mut self) {
        let Simulation { server, follower, model, journal, dice, .. } = self;
        checks::after_step(server, follower, model, journal, dice);
    }

    /// Restarts from the files, and reads every order back.
    fn crash(mut self) -> Simulation {
        drop((self.server, self.follower));
        self.server = Server::start(self.folder.path(), self.model.limits);
        self.follower = Follower::load(&self.server, self.journal.time);
        self.model.note_stages("crash");
        // A step that changed nothing is not journalled, and neither is its time.
        self.model.now = self.journal.time;
        self.check();
        let look = |&serial| Command::OnOrder {
            target: Target::Serial(serial),
            actor: Actor::Staff,
            action: Action::Look,
        };
        let looks = self.journal.orders.keys().map(look);
        let reads = DESTINATIONS.map(|destination| Command::ReadOutbox {
            destination,
            after: None,
            most: u32::MAX,
        });
        let commands: Vec<_> = looks.chain(reads).collect();
        self.step(&commands, None)
    }

    /// An engine that always had work due would spin.
    fn come_to_rest(mut self) -> Simulation {
        for _ in 0..5 {
            if self.server.next_deadline() > self.model.now {
                return self;
            }
            self = self.step(&[], None);
        }
        panic!("the engine does not come to rest");
    }

    fn audit(&mut self) {
        checks::store_is_sound(&self.server, &self.model);
        self.model.coverage.note("audit");
    }

    /// Once the outbox is empty and every offer is over, nothing may stay in memory.
    fn wind_down(mut self) -> Coverage {
        self.audit();
        let confirmations = self.model.outbox().into_iter().map(|message| {
            let action =
                message.attempt.map_or(Action::IdentityChecked { passed: true }, refund_returned);
            Command::OnOrder {
                target: Target::Serial(message.order),
                actor: Actor::Provider,
                action,
            }
        });
        self = self.step(&confirmations.collect::<Vec<_>>(), None);
        for _ in 0..5 {
            self.clock = self.clock.plus(10 * DAY);
            self = self.step(&[], None);
            self.server.fold(usize::MAX);
        }
        self = self.crash();
        self.audit();
        assert_eq!(self.server.leader.writer.engine.orders_in_memory(), 0, "finished orders stay");
        self.model.coverage
    }
}
