//! What buyers, staff and the payment provider send.

use onsale_engine::catalog::Fare;
use onsale_engine::records::{FormKeys, Method, Order, Status};
use onsale_engine::values::{Amount, Day, Id, KeyedHash, Serial, Time};
use onsale_engine::{Action, Actor, Buyer, Command, Form, Route, Target, Wish};

use crate::dice::Dice;
use crate::model::{Listing, Model};
use crate::world::{self, HOUR};

/// Few enough people and phones for their limits to bite.
pub struct Workload {
    people: Vec<KeyedHash>,
    phones: Vec<KeyedHash>,
    secrets: Vec<KeyedHash>,
    networks: Vec<KeyedHash>,
    sent: Vec<Form>,
}

impl Workload {
    pub fn new(dice: &mut Dice) -> Workload {
        let sizes = [dice.pick(&[8, 30, 100]), dice.pick(&[3, 12]), 3, 2];
        let [people, phones, secrets, networks] =
            sizes.map(|size| (0..size).map(|_| KeyedHash(dice.hash())).collect());
        Workload { people, phones, secrets, networks, sent: Vec::new() }
    }

    pub fn command(&mut self, dice: &mut Dice, model: &Model, now: Time) -> Command {
        match dice.within(0..100) {
            _ if model.orders.is_empty() => self.send(self.new_form(dice, model, now)),
            0..42 => self.send(self.new_form(dice, model, now)),
            42..52 => self.resend(dice, model, now),
            52..95 => self.on_order(dice, model),
            95..98 => {
                let secret = dice.pick(&self.secrets);
                Command::Find { document: dice.pick(&self.people), buyer: self.buyer(dice, secret) }
            }
            98 => Command::ReadOutbox {
                destination: onsale_engine::records::Destination::Refunds(
                    onsale_engine::records::Method::Test,
                ),
                after: Default::default(),
            },
            _ => Command::KeepTime,
        }
    }

    /// Enough strangers to fill most of the largest class.
    pub fn rush(&mut self, dice: &mut Dice, model: &Model, now: Time) -> Vec<Command> {
        let offer = run_id("slow", world::local_day(now).plus(1));
        let Some(listing) = Listing::find(&model.catalog, &offer) else { return Vec::new() };
        let stranger = |_| {
            let mut form = self.new_form(dice, model, now);
            let people = dice.within(1..6);
            form.wish = Wish {
                offer: offer.clone(),
                class: listing.classes[0].id.clone(),
                route: route(dice, model, &offer),
                fares: (0..people).map(|_| Fare::Adult).collect(),
            };
            form.people = (0..people).map(|_| KeyedHash(dice.hash())).collect();
            form.keys.contact = KeyedHash(dice.hash());
            self.send(form)
        };
        (0..70).map(stranger).collect()
    }

    fn send(&mut self, form: Form) -> Command {
        self.sent.push(form.clone());
        Command::Place(Box::new(form))
    }

    fn new_form(&self, dice: &mut Dice, model: &Model, now: Time) -> Form {
        let mut wish = match self.sent.is_empty() || dice.percent(50) {
            true => wish(dice, model, now),
            // A crowd forms around the same few offers.
            false => dice.pick_recent(&self.sent, 6).wish,
        };
        if dice.percent(60) {
            wish.route = route(dice, model, &wish.offer);
        }
        let fare =
            |dice: &mut Dice| if dice.percent(70) { Fare::Adult } else { dice.pick(&Fare::ALL) };
        wish.fares = (0..dice.pick(&[1, 1, 1, 2, 2, 3, 4, 5])).map(|_| fare(dice)).collect();
        let reuses_id = !self.sent.is_empty() && dice.percent(5);
        let keys = FormKeys {
            form: if reuses_id { dice.pick(&self.sent).keys.form } else { KeyedHash(dice.hash()) },
            content: KeyedHash(dice.hash()),
            secret: dice.pick(&self.secrets),
            contact: dice.pick(&self.phones),
            network: dice.pick(&self.networks),
            contact_document: dice.percent(30).then(|| dice.pick(&self.people)),
        };
        let skew = if dice.percent(8) { dice.pick(&[-HOUR - 1, -HOUR, HOUR, HOUR + 1]) } else { 0 };
        Form {
            keys,
            issued_at: now.plus(skew),
            people: wish.fares.iter().map(|_| dice.pick(&self.people)).collect(),
            wish,
            sealed: dice.hash().to_le_bytes().repeat(dice.within(1..5)),
            applicant: onsale_engine::doors::Applicant {
                is_throttled: dice.percent(2),
                ..Default::default()
            },
            entry: None,
            pay: None,
        }
    }

    fn resend(&self, dice: &mut Dice, model: &Model, now: Time) -> Command {
        let wants_retired = dice.percent(60);
        let orders = model.orders.iter().filter(|known| known.in_memory != wants_retired);
        let keys: Vec<_> = orders.map(|known| known.order.keys).collect();
        let mut form = if keys.is_empty() || dice.percent(25) {
            dice.pick_recent(&self.sent, 10)
        } else {
            let keys = dice.pick_recent(&keys, 10);
            self.sent.iter().find(|form| form.keys == keys).unwrap().clone()
        };
        if dice.percent(60) {
            form.issued_at = now;
        }
        form.applicant.is_throttled = dice.percent(10);
        Command::Place(Box::new(form))
    }

    fn on_order(&self, dice: &mut Dice, model: &Model) -> Command {
        let orders: Vec<_> = model.orders.iter().map(|known| &known.order).collect();
        let order = dice.pick_recent(&orders, 8);
        let action = action(dice, order);
        let actor = match action {
            Action::Receive { .. } | Action::RefundReturned { .. } => Actor::Provider,
            _ if dice.percent(20) => Actor::Staff,
            _ => Actor::Buyer(self.buyer(dice, order.keys.secret)),
        };
        let target = match dice.within(0..50) {
            0 => Target::Serial(Serial(orders.len() as u64 + dice.within(1..3))),
            1..10 => Target::Form(order.keys.form),
            10..14 => Target::Serial(order.serial),
            _ => Target::Retired(order.serial),
        };
        Command::OnOrder { target, actor, action }
    }

    fn buyer(&self, dice: &mut Dice, secret: KeyedHash) -> Buyer {
        Buyer {
            secret: if dice.percent(8) { dice.pick(&self.secrets) } else { secret },
            confined_to: dice.percent(8).then(|| dice.pick(&self.networks)),
        }
    }
}

fn action(dice: &mut Dice, order: &Order) -> Action {
    let attempts = order.payments.len() as u8;
    let choices = attempts.max(1) + u8::from(dice.percent(3));
    let attempt = dice.within(0..choices);
    let owes = order.payments.iter().any(|p| p.refund.is_some_and(|refund| !refund.returned));
    match dice.within(0..100) {
        0..60 if order.status == Status::Held && attempts == 0 => Action::Confirm(Method::Test),
        0..25 if order.status == Status::Held => Action::Confirm(Method::Test),
        0..50 if owes => Action::RefundReturned { attempt },
        0..75 if attempts > 0 => {
            let amount = dice.percent(12).then(|| Amount(dice.within(0..9_000)));
            Action::Receive { attempt, amount }
        }
        0..78 => Action::Look,
        78..83 => Action::Confirm(Method::Test),
        83..87 => Action::RefundReturned { attempt },
        _ => Action::Cancel,
    }
}

fn run_id(train: &str, day: Day) -> Id {
    format!("rail~{train}~{}", day.date().strftime("%Y%m%d")).into()
}

fn wish(dice: &mut Dice, model: &Model, now: Time) -> Wish {
    let offer: Id = if dice.percent(35) {
        dice.pick_recent(model.catalog.events(), 3).id.clone()
    } else {
        let day = world::local_day(now).plus(dice.pick(&[-1, 0, 0, 0, 1, 1, 1, 1, 2, 3]));
        run_id(dice.pick(&world::TRAINS), day)
    };
    let listing = Listing::find(&model.catalog, &offer).filter(|_| dice.percent(98));
    let class = listing.map_or("royal".into(), |listing| dice.pick(listing.classes).id);
    Wish { route: route(dice, model, &offer), offer, class, fares: Default::default() }
}

fn route(dice: &mut Dice, model: &Model, offer: &str) -> Option<Route> {
    let Some(run) = Listing::find(&model.catalog, offer)?.run else {
        return dice.percent(2).then(|| Route { from: "s0".into(), to: "s1".into(), train: None });
    };
    let calls = &run.train.calls;
    let from = dice.within(0..calls.len() - 1);
    let to = dice.within(from + 1..calls.len());
    let [from, to] = [from, to].map(|call| {
        let stop = if dice.percent(4) { world::STATION } else { calls[call].stop };
        run.stops[stop as usize].id.clone()
    });
    let train = dice.percent(30).then(|| dice.pick(&Vec::from_iter(&run.train.trips)).name.clone());
    dice.percent(98).then_some(Route { from, to, train })
}
