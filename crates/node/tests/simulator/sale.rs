//! A scripted sale of plain events, for the tests that tell one story.

use std::rc::Rc;

use onsale_engine::catalog::{Capacity, Catalog, Door, Event, Fare, Moment, Terms};
use onsale_engine::doors::Applicant;
use onsale_engine::people::Limits;
use onsale_engine::records::{EntryCode, FormKeys, Method, Order};
use onsale_engine::values::{KeyedHash, Serial, Time};
use onsale_engine::{
    Action, Actor, Cancellation, Command, Form, Outcome, RefundNews, StaffChange, Taken, Target,
    Wish,
};
use onsale_store::{Seller, Store};
use tempfile::TempDir;

use crate::dice::Dice;
use crate::follower::Follower;
use crate::journal::{Fault, History};
use crate::server::{Answer, Replica, Server};
use crate::world::{self, DAY, START};

pub const HOLD_SECONDS: u32 = 600;
pub const DRAW_CLOSES: Time = Time(START.0 + 60);
pub const DRAW: Door = Door::Draw { closes: Moment::At(DRAW_CLOSES), drand: false };

pub const CONFIRM: Action = Action::Confirm { method: Method::Test, payer: None, due: None };
pub const RECEIVE: Action = receive(0);
pub const CANCEL: Action =
    Action::Cancel(Cancellation { tickets: None, most_fee: None, waives_fee: false });

/// The money of a payment has come, as it was asked for.
pub const fn receive(attempt: u8) -> Action {
    Action::Receive { attempt, taken: Taken { amount: None, currency: None, reference: None } }
}

/// The first refund out of a payment is back.
pub fn refund_returned(attempt: u8) -> Action {
    Action::Refund { attempt, refund: (0, 0), news: RefundNews::Returned }
}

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
    pub follower: Option<Follower>,
    pub folder: Rc<TempDir>,
    pub journal: History,
    pub now: Time,
    dice: Dice,
}

impl Sale {
    pub fn of(events: Vec<Event>) -> Sale {
        Sale::with(Catalog::new(events.into_iter().map(Into::into).collect(), Vec::new()))
    }

    pub fn with(catalog: Catalog) -> Sale {
        let folder = TempDir::new().unwrap();
        Sale::open(Server::start(folder.path(), Limits::default()), folder.into(), catalog)
    }

    /// Another seller in the same store.
    pub fn rival(&self, id: &str, catalog: Catalog) -> Sale {
        let store =
            Store { journal: self.server.journal.real.clone(), ..self.server.store.clone() };
        Sale::open(
            Server::on(store, Seller::new(id), Limits::default()),
            self.folder.clone(),
            catalog,
        )
    }

    fn open(server: Server, folder: Rc<TempDir>, catalog: Catalog) -> Sale {
        let (opening, journal) = (server.stage(catalog), History::default());
        let mut sale =
            Sale { server, follower: None, folder, journal, now: START, dice: Dice::new(1) };
        sale.step(&[opening]);
        sale
    }

    /// Until it crashes.
    pub fn followed(mut self) -> Sale {
        self.follower = Some(Follower::load(&self.server, self.journal.time));
        self
    }

    /// A stranger's form for one place.
    pub fn form(&mut self, offer: &str, applicant: Applicant) -> Command {
        let [form, content, secret, contact, network, person] =
            [(); 6].map(|()| KeyedHash(self.dice.hash()));
        let fares = [Fare::Adult].into_iter().collect();
        Command::Place(Box::new(Form {
            keys: FormKeys { form, content, secret, contact, network, contact_document: None },
            issued_at: self.now,
            wish: Wish {
                offer: offer.into(),
                class: "standing".into(),
                route: None,
                fares,
                extra: None,
            },
            people: [person].into_iter().collect(),
            sealed: vec![1],
            applicant,
            entry: Some(EntryCode::of(&form.0.to_string())),
            pay: None,
            elsewhere: Vec::new(),
            is_promised: false,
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
        self.attempt(commands, None).unwrap()
    }

    /// None if `fault` struck. The writer must then be loaded again.
    pub fn attempt(&mut self, commands: &[Command], fault: Option<Fault>) -> Option<Vec<Answer>> {
        *self.server.journal.fault.lock() = fault;
        let answers = self.server.step(self.now, commands);
        let answers = if fault.is_some() { answers.ok() } else { Some(answers.unwrap()) };
        if let Some(batch) = self.server.journal.landed.lock().take() {
            self.journal.add(&batch);
            if let Some(follower) = &mut self.follower {
                follower.follow(&self.server, &batch, self.journal.time);
            }
        }
        answers
    }

    pub fn has_work(&self) -> bool {
        self.server.next_deadline() <= self.now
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

    /// Another engine carries on: the follower if there is one, or else one loaded after a crash.
    pub fn interrupt(self) -> Sale {
        if self.follower.is_some() { self.hand_over() } else { self.crash() }
    }

    pub fn crash(mut self) -> Sale {
        drop((self.server, self.follower.take()));
        self.server = Server::start(self.folder.path(), Limits::default());
        self
    }

    /// The follower and the writer change places.
    pub fn hand_over(mut self) -> Sale {
        self.take_over(false);
        self
    }

    /// The old writer goes on as the follower, or starts afresh.
    pub fn take_over(&mut self, is_restarted: bool) {
        let follower = self.follower.as_mut().expect("it is followed");
        follower.take_over(&mut self.server, self.now);
        if is_restarted {
            *follower = Follower::load(&self.server, self.journal.time);
        }
    }

    pub fn reload_writer(&mut self) {
        let server = &mut self.server;
        server.leader = Replica::load(&server.seller, &server.store, server.limits);
    }

    pub fn order(&self, serial: u64) -> &Order {
        &self.journal.orders[&Serial(serial)]
    }

    /// For all sellers of its store.
    pub fn findings(&self) -> Vec<String> {
        let reports = onsale_node::audit(&self.server.store).unwrap();
        reports.into_iter().flat_map(|(_, report)| report.findings).collect()
    }
}
