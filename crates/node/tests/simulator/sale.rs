//! A scripted sale of plain events, for the tests that tell one story.

use onsale_engine::catalog::{Capacity, Catalog, Door, Event, Fare, Moment, Terms};
use onsale_engine::doors::Applicant;
use onsale_engine::people::Limits;
use onsale_engine::records::{EntryCode, FormKeys, Order};
use onsale_engine::values::{KeyedHash, Serial, Time};
use onsale_engine::{Action, Actor, Command, Form, Outcome, StaffChange, Target, Wish};
use tempfile::TempDir;

use crate::dice::Dice;
use crate::journal::History;
use crate::server::{Answer, Server};
use crate::world::{self, DAY, START};

pub const HOLD_SECONDS: u32 = 600;
pub const DRAW_CLOSES: Time = Time(START.0 + 60);
pub const DRAW: Door = Door::Draw { closes: Moment::At(DRAW_CLOSES), drand: false };

pub fn event(id: &str, door: Door, places: u32) -> Event {
    let mut event = world::event(&mut Dice::new(0), 0, START);
    let (admission, caps, wholesale) = Default::default();
    event.terms = Terms {
        admission,
        caps,
        wholesale,
        hold_seconds: HOLD_SECONDS,
        per_person: 2,
        max_attendees: 5,
        max_total: None,
        ..event.terms
    };
    event.terms.admission.door = door;
    (event.starts, event.sale_opens, event.sale_closes) = (START.plus(DAY), None, START.plus(DAY));
    let classes = vec![world::class("standing", 100, 0, Capacity::Counted(places))];
    Event { id: id.into(), classes, ..event }
}

pub fn on(serial: u64, action: Action) -> Command {
    Command::OnOrder { target: Target::Serial(Serial(serial)), actor: Actor::Staff, action }
}

pub fn pause(offer: &str, paused: bool) -> Command {
    Command::Change(StaffChange::Pause { target: offer.into(), paused })
}

pub struct Sale {
    pub server: Server,
    pub folder: TempDir,
    pub journal: History,
    pub now: Time,
    dice: Dice,
}

impl Sale {
    pub fn of(events: Vec<Event>) -> Sale {
        let folder = TempDir::new().unwrap();
        let server = Server::start(folder.path(), Limits::default());
        let opening =
            server.stage(Catalog::new(events.into_iter().map(Into::into).collect(), Vec::new()));
        let mut sale =
            Sale { server, folder, journal: History::default(), now: START, dice: Dice::new(1) };
        sale.step(&[opening]);
        sale
    }

    /// A stranger's form for one place.
    pub fn form(&mut self, offer: &str, applicant: Applicant) -> Command {
        let [form, content, secret, contact, network, person] =
            [(); 6].map(|()| KeyedHash(self.dice.hash()));
        let fares = [Fare::Adult].into_iter().collect();
        Command::Place(Box::new(Form {
            elsewhere: Vec::new(),
            is_promised: false,
            keys: FormKeys { form, content, secret, contact, network, contact_document: None },
            issued_at: self.now,
            wish: Wish { offer: offer.into(), class: "standing".into(), route: None, fares },
            people: [person].into_iter().collect(),
            sealed: vec![1],
            applicant,
            entry: Some(EntryCode::of(&form.0.to_string())),
            pay: None,
        }))
    }

    /// Sends `count` forms in one step, and gives their orders.
    pub fn send(&mut self, offer: &str, count: u32) -> Vec<Order> {
        let forms: Vec<_> = (0..count).map(|_| self.form(offer, Applicant::default())).collect();
        let placed = self.step(&forms).into_iter().map(|outcome| match outcome {
            Outcome::Placed { order, .. } => order,
            other => panic!("a new form gave {other:?}"),
        });
        placed.collect()
    }

    /// None of `commands` may be refused.
    pub fn step(&mut self, commands: &[Command]) -> Vec<Outcome> {
        self.answers(commands).into_iter().map(Result::unwrap).collect()
    }

    pub fn answers(&mut self, commands: &[Command]) -> Vec<Answer> {
        let answers = self.server.step(self.now, commands).unwrap();
        self.server.journal.landed.lock().take().map(|batch| self.journal.add(&batch));
        answers
    }

    pub fn has_work(&self) -> bool {
        self.server.writer.engine.next_deadline(self.server.folded) <= self.now
    }

    /// Says how many steps it took.
    pub fn finish_work(&mut self) -> u32 {
        let mut steps = 0;
        while self.has_work() {
            self.step(&[]);
            steps += 1;
            assert!(steps < 100, "the work does not finish");
        }
        steps
    }

    pub fn crash(mut self) -> Sale {
        drop(self.server);
        self.server = Server::start(self.folder.path(), Limits::default());
        self
    }

    pub fn order(&self, serial: u64) -> &Order {
        &self.journal.orders[&Serial(serial)]
    }

    pub fn findings(&self) -> Vec<String> {
        onsale_node::audit(&self.server.store).unwrap().remove(0).1.findings
    }
}
