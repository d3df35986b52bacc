//! What an order costs, and what has become of its money.

use minicbor::{Decode, Encode};

use super::{Order, Payment, Refund, Sealed, Status, Ticket, TicketState, Upset};
use crate::catalog::{Ladder, Mark};
use crate::values::{Amount, Day, Id, Share, Time};

/// The parts of an order's money that a plain purchase does without.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Bill {
    #[n(0)]
    pub booking_fee: Amount,
    /// From when it is paid until, if ever, the seller gives it back.
    #[n(1)]
    pub keeps_booking_fee: bool,
    /// Included in each fee.
    #[n(2)]
    pub fee_tax: Share,
    /// How many changes have been begun.
    #[n(3)]
    pub changes: u8,
    /// By how much its hold has grown while its buyer waited for a checkout.
    #[n(4)]
    pub extended_seconds: u32,
    /// Set while its hold is over, and its places wait for a checkout to be closed.
    #[n(5)]
    pub closing_until: Option<Time>,
    #[n(6)]
    pub invoice: Option<InvoiceRequest>,
    /// When the first ticket starts that its latest change would replace.
    #[n(7)]
    pub change_by: Option<Time>,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct InvoiceRequest {
    #[n(0)]
    pub at: Time,
    #[n(1)]
    pub details: Sealed,
}

/// The parts of a ticket that a plain purchase does without.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct TicketExtra {
    /// It has been taken off the price.
    #[n(0)]
    pub discount: Amount,
    /// Included in the price.
    #[n(1)]
    pub tax: Share,
    /// The refund fees that it was sold under.
    #[n(2)]
    pub ladder: Option<Ladder>,
    /// Set if it was released apart from its order, or after it was paid for.
    #[n(3)]
    pub end: Option<End>,
    /// What was kept when it was refunded.
    #[n(4)]
    pub refund_fee: Option<Amount>,
    #[n(5)]
    pub origin: Option<Origin>,
    #[n(6)]
    pub wish: Option<SeatWish>,
    /// The first day on which its holder is too old for its fare, if that is near.
    #[n(7)]
    pub fare_ends: Option<Day>,
    /// For a later ride of a journey: the ride's index, and that of the attendee.
    #[n(8)]
    pub onward: Option<(u8, u8)>,
    #[n(9)]
    pub upset: Option<Upset>,
    /// In a class for wheelchairs: whether its holder uses one, and is not a companion.
    #[n(10)]
    pub uses_wheelchair: Option<bool>,
    /// How often a counter has printed it.
    #[n(11)]
    pub prints: Option<u16>,
    #[n(12)]
    pub gate: Option<Box<super::GateLog>>,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum SeatWish {
    /// It is met if it can be.
    #[n(0)]
    Like(#[n(0)] Mark),
    /// By label. A form that is decided in its turn gets it or is refused. A draw, the line and
    /// late money take it as a wish.
    #[n(1)]
    Exact(#[n(0)] Id),
}

/// Where a ticket that a change made comes from.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Origin {
    /// The index of the ticket that it replaces.
    #[n(0)]
    pub ticket: u8,
    #[n(1)]
    pub attendee: u8,
    /// From 1 for an attendee's first change.
    #[n(2)]
    pub generation: u8,
    /// What is kept of the difference to a dearer ticket.
    #[n(3)]
    pub fee: Amount,
    /// The rest of what refunding that ticket would have cost. Refunding this one costs no less.
    #[n(4)]
    pub least_refund_fee: Amount,
    /// The number of its change, which the payment for that has too.
    #[n(5)]
    pub change: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub enum End {
    #[n(0)]
    Refunded,
    #[n(1)]
    Replaced,
    /// Its change was never paid for. The next change may take its index.
    #[n(2)]
    Lapsed,
    #[n(3)]
    CalledOff,
}

impl Ticket {
    pub fn extra(&self) -> &TicketExtra {
        static NONE: TicketExtra = TicketExtra {
            discount: Amount::ZERO,
            tax: Share::NONE,
            ladder: None,
            end: None,
            refund_fee: None,
            origin: None,
            wish: None,
            fare_ends: None,
            onward: None,
            upset: None,
            uses_wheelchair: None,
            gate: None,
            prints: None,
        };
        self.extra.as_deref().unwrap_or(&NONE)
    }

    pub(crate) fn extra_mut(&mut self) -> &mut TicketExtra {
        self.extra.get_or_insert_default()
    }

    pub(crate) fn end(&mut self, end: End) {
        self.state = TicketState::Released;
        self.extra_mut().end = Some(end);
    }

    /// The index of its attendee on the form, given its own.
    pub fn attendee(&self, index: usize) -> usize {
        let extra = self.extra();
        let own = extra.origin.map(|origin| origin.attendee).or(extra.onward.map(|(_, own)| own));
        own.map_or(index, usize::from)
    }

    /// Which ride of its order's journey it is for, from 0.
    pub fn ride(&self) -> u8 {
        self.extra().onward.map_or(0, |(ride, _)| ride)
    }

    /// Whether it belongs to a change that is not paid for, or never was.
    pub fn is_tentative(&self) -> bool {
        self.extra().origin.is_some() && self.code_version == 0
    }

    /// What was kept when it was issued by a change, and when it was refunded.
    pub fn fees(&self) -> Amount {
        let of_change =
            self.extra().origin.filter(|_| !self.is_tentative()).map(|origin| origin.fee);
        of_change.into_iter().chain(self.extra().refund_fee).sum()
    }
}

impl Order {
    pub fn bill(&self) -> &Bill {
        static NONE: Bill = Bill {
            booking_fee: Amount::ZERO,
            keeps_booking_fee: false,
            fee_tax: Share::NONE,
            changes: 0,
            extended_seconds: 0,
            closing_until: None,
            invoice: None,
            change_by: None,
        };
        self.bill.as_deref().unwrap_or(&NONE)
    }

    pub(crate) fn bill_mut(&mut self) -> &mut Bill {
        self.bill.get_or_insert_default()
    }

    /// The price of each attendee's latest ticket, refunded or not, and the booking fee.
    pub fn total(&self) -> Amount {
        let counts = |t: &&Ticket| !t.is_tentative() && t.extra().end != Some(End::Replaced);
        self.tickets.iter().filter(counts).map(|ticket| ticket.price).sum::<Amount>()
            + self.bill().booking_fee
    }

    /// The tickets that a change holds, until it is paid for.
    pub fn change_tickets(&self) -> impl Iterator<Item = (&Ticket, Origin)> {
        let tickets = if self.bill().changes > 0 { &self.tickets[..] } else { &[] };
        let held = tickets.iter().filter(|ticket| ticket.state == TicketState::Held);
        held.filter_map(|ticket| Some((ticket, ticket.extra().origin?)))
    }

    /// What has to be paid by `pay_by`: for the order, its place on the waitlist, or its change.
    pub fn due(&self) -> Option<Amount> {
        if self.status == Status::Held {
            return Some(self.total());
        } else if let Some(wait) = self.live_wait() {
            return wait.turn.is_none().then_some(wait.prepay);
        }
        let difference = |(new, origin): (&Ticket, Origin)| {
            new.price + origin.fee - self.tickets[usize::from(origin.ticket)].price
        };
        self.change_tickets().map(difference).reduce(|sum, more| sum + more)
    }

    /// Whether `payment` is for what is due now, and has brought no money yet.
    pub fn awaits(&self, payment: &Payment) -> bool {
        payment.received.is_none() && payment.change == self.bill().changes && self.due().is_some()
    }

    /// The index of the latest payment by `method`.
    pub fn latest_by(&self, method: super::Method) -> Option<u8> {
        self.payments.iter().rposition(|payment| payment.method == method).map(|index| index as u8)
    }

    fn own_payments(&self) -> impl Iterator<Item = &Payment> {
        self.payments.iter().filter(|payment| payment.currency.is_none())
    }

    /// All the money received in its own currency. It never falls.
    pub fn paid(&self) -> Amount {
        self.own_payments().filter_map(|payment| payment.received).sum()
    }

    pub fn refunded(&self) -> Amount {
        self.own_payments().map(|payment| payment.refunds_that(|r| r.state.is_back())).sum()
    }

    pub fn refunds_owed(&self) -> Amount {
        self.own_payments().map(|payment| payment.refunds_that(|r| r.state.is_owed())).sum()
    }

    pub fn kept_booking_fee(&self) -> Amount {
        if self.bill().keeps_booking_fee { self.bill().booking_fee } else { Amount::ZERO }
    }

    /// The caller has to owe it back.
    pub(crate) fn give_up_booking_fee(&mut self) {
        if let Some(bill) = &mut self.bill {
            bill.keeps_booking_fee = false;
        }
    }

    /// All the fees that the seller keeps.
    pub fn fees(&self) -> Amount {
        self.tickets.iter().map(Ticket::fees).sum::<Amount>() + self.kept_booking_fee()
    }

    pub fn refunds(&self) -> impl Iterator<Item = &Refund> {
        self.payments.iter().flat_map(|payment| &payment.refunds)
    }
}

impl Payment {
    pub fn refunds_that(&self, counts: impl Fn(&Refund) -> bool) -> Amount {
        self.refunds.iter().filter(|refund| counts(refund)).map(|refund| refund.amount).sum()
    }

    /// What its receipt adds up to: a prepayment may have been for a dearer option.
    pub fn charged(&self) -> Amount {
        self.asked - self.refunds_that(|refund| refund.reason == super::RefundReason::Waitlist)
    }

    /// What is neither back nor on its way there.
    pub fn kept(&self) -> Amount {
        self.received.unwrap_or_default()
            - self.refunds_that(|r| r.state != super::RefundState::Dropped)
    }
}
