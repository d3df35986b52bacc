//! What buyers do: order, pay in every way, change their minds, and walk away.

use onsale_engine::catalog::{Fare, IdentifyBy};
use onsale_engine::doors::Applicant;
use onsale_engine::records::{Channel, Method, Order, Phase, Sealed, Status};
use onsale_engine::values::{Amount, Id, KeyedHash};
use onsale_engine::{Action, Actor, Buyer, Cancellation, Change, Command, Route, Taken, Wish};

use crate::market::terms::DISCOUNTS;
use crate::market::{Market, on};
use crate::model::Listing;
use crate::sale::receive;
use crate::workload::run_id;
use crate::world;

const METHODS: [Method; 10] = {
    use Method::*;
    [Test, Cash, Alipay, AlipayMobile, Wechat, WechatJsapi, Stripe, Shop, Bank, Bank]
};

pub(super) fn buyer_of(order: &Order) -> Actor {
    Actor::Buyer(Buyer { secret: order.keys.secret, confined_to: None })
}

impl Market {
    pub(super) fn buyer_command(&mut self) -> Option<Command> {
        let is_paid = |order: &Order| order.status == Status::Paid;
        let (order, action) = match self.dice.within(0..100) {
            0..22 => return self.form(),
            22..44 => {
                let (method, payer) = (self.dice.pick(&METHODS), Some(Sealed(vec![7])));
                let order = self.some_order(|o| o.due().is_some())?;
                let due = self.most().or(order.due().filter(|_| self.dice.percent(80)));
                (order, Action::Confirm { method, payer, due })
            }
            44..72 => return self.go_on_paying(),
            72..75 => return self.pay_at_the_shop(),
            75..88 => {
                let order = self.some_order(is_paid)?;
                let change = self.change(&order)?;
                (order, Action::Change(Box::new(change)))
            }
            88..94 => {
                let is_changed = self.dice.percent(50);
                let order =
                    self.some_order(|o| is_paid(o) && (o.bill().changes > 0) == is_changed)?;
                let (tickets, most_fee) = (self.some_tickets(&order), self.most());
                (order, Action::Cancel(Cancellation { tickets, most_fee, waives_fee: false }))
            }
            94..97 => (self.some_order(|o| !is_paid(o))?, Action::Cancel(Cancellation::default())),
            97 => (self.some_order(|o| is_paid(o) && o.due().is_some())?, Action::DropChange),
            _ => {
                let details = Sealed(vec![self.dice.within(0..2)]);
                (self.some_order(|_| true)?, Action::AskForInvoice(details))
            }
        };
        let is_cash = matches!(action, Action::Confirm { method: Method::Cash, .. });
        let actor = if is_cash || self.dice.percent(10) { self.clerk() } else { buyer_of(&order) };
        Some(on(order.serial, actor, action))
    }

    fn form(&mut self) -> Option<Command> {
        let mut wish = self.wish(None)?;
        let people = self.dice.pick(&[1, 1, 2, 3]);
        wish.fares = (0..people).map(|_| self.dice.pick(&[Fare::Adult, Fare::Student])).collect();
        let discount = self.dice.percent(30).then(|| self.dice.pick(&DISCOUNTS));
        let mut applicant =
            Applicant { channel: Channel::Public, discount, ..Applicant::default() };
        applicant.identities.insert(IdentifyBy::Document);
        let Command::Place(mut form) = self.sale.form("", applicant) else { unreachable!() };
        form.people = (0..people).map(|_| KeyedHash(self.dice.within(1..60))).collect();
        form.pay = self.dice.percent(50).then(|| self.dice.pick(&METHODS));
        form.wish = wish;
        Some(Command::Place(form))
    }

    /// Mostly for something that is still to come, and of the same kind as the offer `like`.
    fn wish(&mut self, like: Option<&Id>) -> Option<Wish> {
        let (catalog, now) = (self.inventory().catalog().clone(), self.now());
        let mut shows: Vec<_> = catalog.events().iter().filter(|e| now < e.starts).collect();
        shows.retain(|show| !self.inventory().facts.is_called_off(&show.id));
        let is_run = like.filter(|_| self.dice.percent(90)).map(|id| id.starts_with("rail"));
        let offer = if shows.is_empty() || is_run.unwrap_or_else(|| self.dice.percent(35)) {
            let day = world::local_day(now).plus(self.dice.pick(&[0, 1, 1, 2]));
            run_id(self.dice.pick(&["day", "night"]), day)
        } else {
            self.dice.pick(&shows).id.clone()
        };
        let listing = Listing::find(&catalog, &offer)?;
        let route = listing.run.as_ref().map(|run| {
            let (calls, from) = (&run.train.calls, self.dice.within(0..run.train.calls.len() - 1));
            let calls = [from, self.dice.within(from + 1..calls.len())].map(|call| &calls[call]);
            let [from, to] = calls.map(|call| run.stops[call.stop as usize].id.clone());
            Route { from, to, train: None }
        });
        let class = self.dice.pick(listing.classes).id;
        Some(Wish { offer, class, route, fares: Default::default(), extra: None })
    }

    pub(super) fn change(&mut self, order: &Order) -> Option<Change> {
        let Wish { offer, class, route, .. } = self.wish(Some(&order.tickets[0].offer))?;
        let (tickets, most_due) = (self.some_tickets(order), self.most());
        Some(Change { tickets, offer, class, route, most_due, elsewhere: Vec::new() })
    }

    pub(super) fn some_tickets(&mut self, order: &Order) -> Option<Vec<u8>> {
        self.dice.percent(50).then(|| vec![self.dice.within(0..order.tickets.len() as u8)])
    }

    fn most(&mut self) -> Option<Amount> {
        self.dice.percent(10).then(|| Amount(self.dice.within(0..300)))
    }

    /// Someone who has agreed comes to the checkout, or pays by the test method, however late.
    fn go_on_paying(&mut self) -> Option<Command> {
        let is_late = self.dice.percent(20);
        let begun = |order: &Order| {
            order.payments.iter().rposition(|payment| {
                let (method, is_awaited) = (payment.method, order.awaits(payment));
                payment.phase == Phase::Agreed
                    && (method == Method::Test && is_awaited != is_late
                        || method.provider().is_online() && is_awaited)
            })
        };
        let order = self.some_order(|order| begun(order).is_some())?;
        let attempt = begun(&order)? as u8;
        let action = match order.payments[usize::from(attempt)].method {
            Method::Test => receive(attempt),
            _ => Action::AskForCheckout { attempt, payer: None },
        };
        Some(on(order.serial, Actor::Provider, action))
    }

    /// A shop takes money whenever it likes, and says so afterwards.
    fn pay_at_the_shop(&mut self) -> Option<Command> {
        let status = self.dice.pick(&[Some(Status::Held), Some(Status::Expired), None]);
        let order = self.some_order(|order| status.is_none_or(|status| order.status == status))?;
        let (amount, reference) =
            (order.due().unwrap_or(order.total()), self.dice.hash().to_string());
        self.outside.shop_takings.insert((order.serial, reference.clone()), amount);
        let taken = Taken { amount: Some(amount), currency: None, reference: Some(reference) };
        self.post_until_taken(on(order.serial, Actor::Staff, Action::ShopTook(taken)));
        None
    }
}
