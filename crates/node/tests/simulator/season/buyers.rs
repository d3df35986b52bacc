//! What buyers ask for, and what they do with their orders.

use onsale_engine::catalog::{Fare, Mark};
use onsale_engine::doors::Applicant;
use onsale_engine::records::{Cause, Channel, Method, Order, SeatWish, Status};
use onsale_engine::values::{Amount, Day, Id, KeyedHash};
use onsale_engine::{
    Action, Actor, Buyer, Cancellation, Change, Choice, Command, Form, Particulars, Route, Taken,
    Waitlist,
};

use super::programme::{CHILDREN_UNDER, INFANTS_UNDER, SENIORS_FROM, SPONSOR};
use super::staff::is_neglected;
use super::{Season, on};
use crate::model::Listing;
use crate::sale::{CONFIRM, receive};
use crate::workload::run_id;
use crate::world::{self, HOUR};

fn unpaid(order: &Order) -> Option<u8> {
    order.payments.iter().position(|payment| payment.received.is_none()).map(|at| at as u8)
}

impl Season {
    pub(super) fn buyers_command(&mut self) -> Option<Command> {
        let is_paid = |order: &Order| order.status == Status::Paid;
        let (order, action) = match self.dice.within(0..100) {
            0..40 if self.rush.as_ref().is_some_and(|offer| offer.starts_with("show")) => {
                return self.show();
            }
            0..48 => return self.ride(),
            48..56 => return self.show(),
            56..66 => return self.application(),
            66..79 => {
                let order = self.some_order(is_paid)?;
                let tickets = self.some_tickets(&order);
                (order, Action::Cancel(Cancellation { tickets, ..Default::default() }))
            }
            79..84 => (
                self.some_order(|o| o.status.is_pending() && !is_neglected(o))?,
                Action::Cancel(Default::default()),
            ),
            84..91 => {
                let order = self.some_order(is_paid)?;
                let Choice { offer, class, route } = self.choice_like(&order.tickets[0].offer)?;
                let (tickets, elsewhere) = (self.some_tickets(&order), Vec::new());
                let change = Change { tickets, offer, class, route, most_due: None, elsewhere };
                (order, Action::Change(change.into()))
            }
            91..95 => {
                let order = self.some_order(|o| {
                    o.application().is_some() && o.status.is_pending() && !is_neglected(o)
                })?;
                let personal = self.amendment(&order);
                (order, Action::Correct { personal, photo: None })
            }
            _ => {
                let late = self.some_order(|o| o.due().is_none() && unpaid(o).is_some())?;
                return Some(on(&late, Actor::Provider, receive(unpaid(&late)?)));
            }
        };
        let buyer = Buyer { secret: order.keys.secret, confined_to: None };
        Some(on(&order, Actor::Buyer(buyer), action))
    }

    /// Most pay soon, some pay a wrong sum or twice, and some never do.
    pub(super) fn payments(&mut self) -> Vec<Command> {
        let mut commands = Vec::new();
        for order in self.book.orders().filter(|o| o.due().is_some() && o.serial.0 % 6 > 0) {
            if self.dice.percent(50) {
                continue;
            }
            let begun = order.payments.iter().position(|payment| order.awaits(payment));
            let begun = begun.filter(|_| self.dice.percent(90));
            commands.extend(begun.is_none().then(|| on(order, Actor::Staff, CONFIRM)));
            let attempt = begun.unwrap_or(order.payments.len()) as u8;
            let taken =
                Taken { amount: self.dice.percent(8).then_some(Amount(7)), ..Default::default() };
            commands.push(on(order, Actor::Provider, Action::Receive { attempt, taken }));
        }
        commands
    }

    fn some_tickets(&mut self, order: &Order) -> Option<Vec<u8>> {
        self.dice.percent(35).then(|| vec![self.dice.within(0..order.tickets.len() as u8)])
    }

    fn usually_rush(&mut self, kind: &str) -> Option<Id> {
        self.rush.clone().filter(|offer| offer.starts_with(kind) && self.dice.percent(75))
    }

    /// One of the latest events whose id begins so.
    pub(super) fn some_event(&mut self, kind: &str) -> Id {
        if let Some(offer) = self.usually_rush(kind) {
            return offer;
        }
        let events = self.sale.server.leader.published.catalog().events();
        let latest = events.iter().rev().take(6).filter(|event| event.id.starts_with(kind));
        self.dice.pick(&Vec::from_iter(latest)).id.clone()
    }

    pub(super) fn some_run(&mut self) -> Id {
        if let Some(offer) = self.usually_rush("rail") {
            return offer;
        }
        let day = world::local_day(self.now()).plus(self.dice.pick(&[0, 1, 1, 1]));
        run_id(self.dice.pick(&["day", "day", "night"]), day)
    }

    fn choice_like(&mut self, offer: &str) -> Option<Choice> {
        let offer =
            if offer.starts_with("rail") { self.some_run() } else { self.some_event(&offer[..4]) };
        self.choice(offer)
    }

    fn choice(&mut self, offer: Id) -> Option<Choice> {
        let listing = Listing::find(self.sale.server.leader.published.catalog(), &offer)?;
        let route = listing.run.as_ref().map(|run| {
            let from = self.dice.within(0..listing.legs());
            let farthest = if self.dice.percent(35) { from + 1 } else { listing.legs() };
            let calls = [from, self.dice.within(from..farthest) + 1];
            let [from, to] = calls.map(|call| run.stop(call).id.clone());
            Route { from, to, train: None }
        });
        let favourites = if route.is_some() { 1 } else { 2 };
        let classes = if self.dice.percent(55) { favourites } else { usize::MAX };
        let classes = &listing.classes[..listing.classes.len().min(classes)];
        Some(Choice { class: self.dice.pick(classes).id, offer, route })
    }

    fn ride(&mut self) -> Option<Command> {
        let run = self.some_run();
        let mut form = self.party(run)?;
        form.wish.extra_mut().changes_seats = self.dice.percent(50);
        if self.dice.percent(15) {
            let next = match self.dice.percent(80) {
                true => form.wish.offer.replace("day", "night").into(),
                false => self.some_run(),
            };
            form.wish.extra_mut().onward.push(self.choice(next)?);
        }
        self.submit(form)
    }

    fn show(&mut self) -> Option<Command> {
        let kind = self.dice.pick(&["show", "show", "show", "show", "goods"]);
        let offer = self.some_event(kind);
        let mut form = self.party(offer)?;
        form.wish.extra_mut().has_address = self.dice.percent(90);
        if self.dice.percent(if form.wish.class.as_str() == "box" { 70 } else { 5 }) {
            let by = &mut form.applicant;
            by.channel = self.dice.pick(&[Channel::Institution, Channel::Clerk]);
            by.key_holder = Some(self.dice.pick(&[SPONSOR, SPONSOR, "school"]).into());
        }
        self.submit(form)
    }

    fn application(&mut self) -> Option<Command> {
        let post = self.some_event("exam");
        let mut form = self.form(post, 1)?;
        let is_orphan = |o: &Order| o.extra().cause == Some(Cause::CalledOff);
        if self.dice.percent(35) {
            let old = self.some_order(|o| {
                o.application().is_some() && (o.status.has_places() || is_orphan(o))
            })?;
            (form.people[0], form.keys.secret) = (old.tickets[0].person, old.keys.secret);
            form.wish.extra_mut().replaces = Some(old.serial);
        }
        self.submit(form)
    }

    fn form(&mut self, offer: Id, people: usize) -> Option<Form> {
        let Choice { offer, class, route } = self.choice(offer)?;
        let Command::Place(mut form) = self.sale.form(&offer, Applicant::default()) else {
            unreachable!()
        };
        let crowd = if route.is_some() { 400 } else { 50 };
        (form.wish.class, form.wish.route) = (class, route);
        form.wish.fares = (0..people).map(|_| Fare::Adult).collect();
        form.people = (0..people).map(|_| KeyedHash(self.dice.within(1..crowd))).collect();
        form.pay = self.dice.percent(70).then_some(Method::Test);
        Some(*form)
    }

    fn party(&mut self, offer: Id) -> Option<Form> {
        let size = self.dice.pick(&[1, 1, 1, 2, 2, 3]);
        let mut form = self.form(offer, size)?;
        let listing = Listing::find(self.inventory().catalog(), &form.wish.offer)?;
        let seating = listing.class(&form.wish.class)?.capacity.seating();
        let labels: Vec<_> =
            seating.iter().flat_map(|s| s.seats()).map(|seat| seat.label).collect();
        let names_seats = !labels.is_empty() && self.dice.percent(15);
        for attendee in 0..size {
            let (fare, born) = self.age(attendee);
            let seat = match names_seats {
                true => Some(SeatWish::Exact(self.dice.pick(&labels))),
                false => {
                    self.dice.percent(25).then(|| SeatWish::Like(self.dice.pick(&Mark::ALL[..3])))
                }
            };
            let (has_card, uses_wheelchair) = (self.dice.percent(80), self.dice.percent(50));
            form.wish.fares[attendee] = fare;
            form.wish.extra_mut().people.push(Particulars {
                born,
                has_card,
                seat,
                uses_wheelchair,
            });
        }
        if self.dice.percent(5) {
            let prices = (0..size).map(|_| Amount(self.dice.pick(&[0, 4321]))).collect();
            form.wish.extra_mut().imported = Some(prices);
        }
        Some(form)
    }

    /// Birthdays fall around the day of travel.
    fn age(&mut self, attendee: usize) -> (Fare, Option<Day>) {
        if self.dice.percent(if attendee == 0 { 88 } else { 45 }) {
            return (if self.dice.percent(10) { Fare::Student } else { Fare::Adult }, None);
        }
        let infant = (Fare::Infant, INFANTS_UNDER);
        let (fare, years) = self.dice.pick(&[
            infant,
            infant,
            (Fare::Child, CHILDREN_UNDER),
            (Fare::Senior, SENIORS_FROM),
        ]);
        let birthday = world::local_day(self.now()).plus(self.dice.within(0..6));
        let born = birthday.date() - jiff::Span::new().years(years);
        (if self.dice.percent(50) { fare } else { Fare::Adult }, Some(born.into()))
    }

    fn submit(&mut self, mut form: Form) -> Option<Command> {
        let extra = form.wish.extra();
        let names_seats =
            extra.people.iter().any(|one| matches!(one.seat, Some(SeatWish::Exact(_))));
        let is_plain = !names_seats && extra.onward.is_empty() && extra.replaces.is_none();
        if self.dice.percent(if is_plain { 35 } else { 4 }) {
            let choices = self.dice.pick(&[0, 0, 1, 2, 3]);
            // Their other options are mostly away from the rush.
            let rush = self.rush.take();
            let options = (0..choices).filter_map(|_| self.choice_like(&form.wish.offer)).collect();
            self.rush = rush;
            let seconds = self.dice.pick(&[0, 900, 900, HOUR, HOUR, 4 * HOUR, 4 * HOUR]);
            let until = self.dice.percent(50).then_some(self.now().plus(seconds));
            form.wish.extra_mut().waitlist =
                Some(Waitlist { method: Method::Test, until, options });
        }
        self.forms.insert(form.keys.form, form.clone());
        Some(Command::Place(form.into()))
    }
}
