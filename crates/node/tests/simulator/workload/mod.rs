//! What buyers, staff and the payment provider send.

mod cluster;
mod doors;
mod orders;
mod staff;
mod wishes;

pub use staff::DESTINATIONS;
pub use wishes::run_id;

use onsale_engine::catalog::Fare;
use onsale_engine::records::{Channel, FormKeys, Order, Status};
use onsale_engine::values::{KeyedHash, Time};
use onsale_engine::{Command, Form, Wish};

use self::wishes::{route, wish};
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
    /// Promised, and not yet given to the writer.
    pub inbox: Vec<Form>,
}

impl Workload {
    pub fn new(dice: &mut Dice) -> Workload {
        let sizes = [dice.pick(&[8, 30, 100]), dice.pick(&[3, 12]), 3, 2];
        let [people, phones, secrets, networks] =
            sizes.map(|size| (0..size).map(|_| KeyedHash(dice.hash())).collect());
        Workload { people, phones, secrets, networks, sent: Vec::new(), inbox: Vec::new() }
    }

    pub fn command(&mut self, dice: &mut Dice, model: &Model, now: Time) -> Command {
        match dice.within(0..104) {
            _ if model.orders.is_empty() => self.send(self.new_form(dice, model, now)),
            0..42 => self.arrive(self.new_form(dice, model, now), dice, model),
            42 => {
                let forms: Vec<_> = (0..3).map(|_| self.new_form(dice, model, now)).collect();
                self.sent.extend(forms.clone());
                Command::PlaceMany(forms)
            }
            43..49 => self.resend(dice, model, now),
            49..83 => self.on_order(dice, model),
            83..91 => self.staff_command(dice, model),
            91..97 => staff::service_command(dice, model),
            97..99 => {
                let secret = dice.pick(&self.secrets);
                Command::Find { document: dice.pick(&self.people), buyer: self.buyer(dice, secret) }
            }
            99..103 => self.rivals_command(dice, model),
            _ => Command::KeepTime,
        }
    }

    /// Many strangers after one class, in an open draw if they can find one.
    pub fn crowd(&mut self, dice: &mut Dice, model: &Model, now: Time) -> Vec<Command> {
        let is_drawn = |wish: &Wish| {
            let closing = Listing::find(&model.catalog, &wish.offer).and_then(|l| l.closing());
            closing.is_some_and(|closing| now < closing.at)
        };
        let drawn = (0..8).map(|_| wish(dice, model, now)).find(is_drawn);
        let wish = drawn.unwrap_or_else(|| wish(dice, model, now));
        let arrive = |_| {
            let mut form = self.form_for(wish.clone(), dice, model, now);
            form.people.iter_mut().for_each(|person| *person = KeyedHash(dice.hash()));
            form.keys.contact = KeyedHash(dice.hash());
            form.elsewhere.iter_mut().for_each(|travel| travel.person = form.people[0]);
            self.arrive(form, dice, model)
        };
        (0..14).map(arrive).collect()
    }

    /// Enough strangers to fill most of the largest class.
    pub fn rush(&mut self, dice: &mut Dice, model: &Model, now: Time) -> Vec<Command> {
        let offer = run_id("slow", world::local_day(now).plus(1));
        let Some(listing) = Listing::find(&model.catalog, &offer) else { return Vec::new() };
        let stranger = |_| {
            let class = listing.classes[0].id.clone();
            let route = route(dice, model, &offer);
            let wish =
                Wish { offer: offer.clone(), class, route, fares: Default::default(), extra: None };
            let mut form = self.form_for(wish, dice, model, now);
            form.people.iter_mut().for_each(|person| *person = KeyedHash(dice.hash()));
            form.applicant.channel = Channel::Clerk;
            self.send(form)
        };
        (0..70).map(stranger).collect()
    }

    fn send(&mut self, form: Form) -> Command {
        self.sent.push(form.clone());
        Command::Place(Box::new(form))
    }

    fn new_form(&self, dice: &mut Dice, model: &Model, now: Time) -> Form {
        let wish = match contested(dice, model) {
            Some(order) => self.form_of(order).wish,
            None if self.sent.is_empty() || dice.percent(50) => wish(dice, model, now),
            // A crowd forms around the same few offers.
            None => dice.pick_recent(&self.sent, 6).wish,
        };
        let undecided: Vec<_> = model.all().filter(|o| o.status.is_undecided()).collect();
        if undecided.is_empty() || dice.percent(85) {
            return self.form_for(wish, dice, model, now);
        }
        // Someone whose form is not decided tries another class or train meanwhile.
        let earlier = self.form_of(dice.pick(&undecided));
        let listing =
            Listing::find(&model.catalog, &earlier.wish.offer).filter(|_| dice.percent(60));
        let wish =
            listing.map_or(wish, |l| Wish { class: dice.pick(l.classes).id, ..earlier.wish });
        let mut form = self.form_for(wish, dice, model, now);
        form.people.fill(earlier.people[0]);
        form
    }

    fn form_for(&self, mut wish: Wish, dice: &mut Dice, model: &Model, now: Time) -> Form {
        if dice.percent(60) {
            wish.route = route(dice, model, &wish.offer);
        }
        let fare = |dice: &mut Dice| {
            if dice.percent(70) { Fare::Adult } else { dice.pick(&Fare::ALL[..5]) }
        };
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
        let mut form = Form {
            keys,
            issued_at: now.plus(skew),
            people: wish.fares.iter().map(|_| dice.pick(&self.people)).collect(),
            wish,
            sealed: dice.hash().to_le_bytes().repeat(dice.within(1..5)),
            applicant: Default::default(),
            entry: None,
            pay: None,
            elsewhere: Vec::new(),
            is_promised: dice.percent(5),
        };
        self.equip(&mut form, dice, model, now);
        while dice.percent(15) {
            form.elsewhere.push(self.travel(&form, dice, model, now));
        }
        form
    }

    fn form_of(&self, order: &Order) -> Form {
        self.sent.iter().find(|form| form.keys.content == order.keys.content).unwrap().clone()
    }

    fn resend(&self, dice: &mut Dice, model: &Model, now: Time) -> Command {
        let wants_retired = dice.percent(60);
        let orders = model.orders.iter().filter(|known| known.in_memory != wants_retired);
        let orders: Vec<_> = orders.map(|known| &known.order).collect();
        let mut form = if orders.is_empty() || dice.percent(25) {
            dice.pick_recent(&self.sent, 10)
        } else {
            self.form_of(dice.pick_recent(&orders, 10))
        };
        if dice.percent(60) {
            form.issued_at = now;
        }
        (form.applicant.is_throttled, form.is_promised) = (dice.percent(10), dice.percent(20));
        Command::Place(Box::new(form))
    }
}

/// Now and then, an order that was drawn for an offer which has a line.
fn contested<'a>(dice: &mut Dice, model: &'a Model) -> Option<&'a Order> {
    let waiting: Vec<_> = model.all().filter(|order| order.status == Status::Waiting).collect();
    let offer =
        &(!waiting.is_empty() && dice.percent(30)).then(|| dice.pick(&waiting))?.tickets[0].offer;
    let drawn = model.all().filter(|o| o.tickets[0].offer == *offer && o.extra().rank.is_some());
    Some(dice.pick(&Vec::from_iter(drawn)))
}
