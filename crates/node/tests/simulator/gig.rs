//! A show with terms about money, and the steps that stories about it share.

use onsale_engine::catalog::{BankTerms, Capacity, Door, Event, Ladder, Step};
use onsale_engine::doors::Applicant;
use onsale_engine::records::{BatchKind, Channel, Checkout, Method, Refund};
use onsale_engine::values::{Amount, KeyedHash, Share};
use onsale_engine::{Action, Change, Command, RefundNews};

use crate::sale::{CONFIRM, RECEIVE, Sale, event, on};
use crate::world;

/// Standing costs 100 and the balcony 60. A refund costs a tenth.
pub fn gig(id: &str, places: u32) -> Event {
    let mut gig = event(id, Door::Open, places);
    gig.classes.push(world::class("balcony", 60, 0, Capacity::Counted(places)));
    let (money, steps) = (&mut gig.terms.money, vec![Step { until_seconds: 0, fee: Share(1000) }]);
    money.refund_fees = Some(Ladder { steps, round_to: Amount(1), least: Amount::ZERO });
    money.bank = Some(BankTerms { cut_off_seconds: 3600, per_person: 1, per_offer: 1 });
    money.change_group = Some("tour".into());
    gig
}

pub fn confirm(method: Method) -> Action {
    Action::Confirm { method, payer: None, due: None }
}

/// Of all of an order's tickets, unless it names some.
pub fn change_to(offer: &str, class: &str, tickets: Option<Vec<u8>>) -> Action {
    let (offer, class, elsewhere) = (offer.into(), class.into(), Vec::new());
    Action::Change(Box::new(Change {
        tickets,
        offer,
        class,
        route: None,
        most_due: None,
        elsewhere,
    }))
}

/// About the first refund of the first payment.
pub fn failure(round: u8, is_final: bool) -> Action {
    let news = RefundNews::Failed { cause: "closed account".into(), is_final };
    Action::Refund { attempt: 0, refund: (0, round), news }
}

impl Sale {
    /// Gives the serial of a new hold.
    pub fn hold(&mut self, offer: &str) -> u64 {
        self.send(offer, 1)[0].serial.0
    }

    /// A hold that the limits on networks apply to.
    pub fn hold_from_network(&mut self, offer: &str, network: KeyedHash) {
        let applicant = Applicant { channel: Channel::Public, ..Applicant::default() };
        let Command::Place(mut form) = self.form(offer, applicant) else { unreachable!() };
        form.keys.network = network;
        self.step(&[Command::Place(form)]);
    }

    pub fn buy(&mut self, offer: &str) -> u64 {
        let serial = self.hold(offer);
        self.act(serial, [CONFIRM, RECEIVE]);
        serial
    }

    pub fn act(&mut self, serial: u64, actions: impl IntoIterator<Item = Action>) {
        self.step(&Vec::from_iter(actions.into_iter().map(|action| on(serial, action))));
    }

    pub fn wait(&mut self, seconds: impl Into<i64>) {
        self.now = self.now.plus(seconds);
        self.step(&[]);
    }

    /// The order's debit goes to the bank.
    pub fn debit(&mut self, serial: u64) {
        self.step(&[on(serial, confirm(Method::Bank)), Command::FillBatch(BatchKind::Debits)]);
    }

    /// Its buyer gets a checkout that lasts as long as it may.
    pub fn open_checkout(&mut self, serial: u64) {
        let attempt = self.order(serial).payments.len() as u8;
        self.act(
            serial,
            [confirm(Method::Alipay), Action::AskForCheckout { attempt, payer: None }],
        );
        self.answer_with_checkout(serial, attempt);
    }

    pub fn answer_with_checkout(&mut self, serial: u64, attempt: u8) {
        let now = self.now;
        let until = self.order(serial).checkout_deadline(attempt, now).unwrap();
        let checkout =
            Checkout { opened_at: now, until, link: "qr".into(), link_until: until, handle: None };
        self.act(serial, [Action::Opened { attempt, checkout: Some(Box::new(checkout)) }]);
    }

    pub fn first_refund(&self, serial: u64) -> &Refund {
        self.order(serial).refunds().next().expect("it has a refund")
    }
}
