//! An order's receipts as buyers see them.

use onsale_engine::records::{Charge, Item, Payment, Refund, RefundReason, RefundState};
use onsale_engine::values::Amount;
use onsale_node::OpenOrder;
use serde::Serialize;
use utoipa::ToSchema;

use crate::trip_view::TripView;
use crate::wire::{LocalTime, Money};

#[derive(Serialize, ToSchema)]
#[schema(as = Receipt)]
pub(super) struct ReceiptView<'a> {
    /// A seller's receipts are numbered from 1, without gaps.
    pub number: u64,
    pub issued_at: LocalTime,
    pub method: &'static str,
    /// What the payment's provider calls it.
    pub trade_id: String,
    pub lines: Vec<Line<'a>>,
    /// The sum of the lines.
    pub total: Money,
    /// It is included in the total.
    pub taxes: Vec<Tax>,
    /// Only where an entry on the waitlist prepaid more than the total.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prepayment: Option<Prepayment>,
    /// Out of this payment, since. Nothing else of a receipt's money ever changes.
    pub refunds: Vec<RefundLine>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ReceiptPrepayment)]
pub(super) struct Prepayment {
    pub amount: Money,
    /// What was not charged, and so is not among the `refunds`.
    pub difference: RefundLine,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ReceiptLine)]
pub(super) struct Line<'a> {
    /// `ticket`, `booking_fee` or, for a change, `handed_in` and `change_fee`.
    pub item: &'static str,
    #[serde(flatten)]
    pub ticket: Option<Bought<'a>>,
    /// After the discount, with tax. It is negative for a ticket that was handed in.
    pub amount: Money,
    /// In per cent.
    pub tax_rate: String,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ReceiptTicket)]
pub(super) struct Bought<'a> {
    pub ticket: String,
    pub name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub discount: Option<Money>,
    #[serde(flatten)]
    pub trip: TripView<'a>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ReceiptTax)]
pub(super) struct Tax {
    /// In per cent.
    pub rate: String,
    pub net: Money,
    pub tax: Money,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ReceiptRefund)]
pub(super) struct RefundLine {
    pub amount: Money,
    pub reason: &'static str,
    pub status: &'static str,
    /// Null while it is on its way.
    pub returned_at: Option<LocalTime>,
}

impl<'a> ReceiptView<'a> {
    pub fn all_of(open: &'a OpenOrder) -> Vec<ReceiptView<'a>> {
        let payments = open.order.payments.iter().zip(0..);
        let mut receipts: Vec<_> =
            payments.filter_map(|(payment, attempt)| Self::new(open, payment, attempt)).collect();
        receipts.sort_by_key(|receipt| receipt.number);
        receipts
    }

    fn new(open: &'a OpenOrder, payment: &Payment, attempt: u8) -> Option<ReceiptView<'a>> {
        let (order, number) = (&open.order, payment.receipt?);
        let money = |amount| Money::of(order.currency, amount);
        let local = |time| LocalTime::at(time, open.catalog.home_zone(order));
        let charges = order.receipt_charges(payment);
        let taxes = Charge::by_rate(charges.iter().copied()).into_iter().map(|(rate, sum)| Tax {
            rate: rate.to_string(),
            net: money(sum.gross - sum.tax),
            tax: money(sum.tax),
        });
        let refunds = payment.refunds.iter().filter(|refund| refund.state != RefundState::Dropped);
        let line = |refund: &Refund| RefundLine {
            amount: money(refund.amount),
            reason: refund.reason.name(),
            status: refund.state.name(),
            returned_at: refund.state.is_back().then(|| local(refund.at)),
        };
        let is_difference = |refund: &&Refund| refund.reason == RefundReason::Waitlist;
        let prepayment = payment
            .refunds
            .iter()
            .find(is_difference)
            .map(|refund| Prepayment { amount: money(payment.asked), difference: line(refund) });
        Some(ReceiptView {
            number,
            issued_at: local(payment.received_at?),
            method: payment.method.name(),
            trade_id: order.trade_id(open.number.seller, attempt, None).to_string(),
            lines: charges.iter().map(|&charge| Line::new(open, charge)).collect(),
            total: money(payment.charged()),
            prepayment,
            taxes: taxes.collect(),
            refunds: refunds.filter(|refund| !is_difference(refund)).map(line).collect(),
        })
    }
}

impl<'a> Line<'a> {
    fn new(open: &'a OpenOrder, charge: Charge) -> Line<'a> {
        let money = |amount| Money::of(open.order.currency, amount);
        let (item, index) = match charge.item {
            Item::Ticket(index) => ("ticket", Some(index)),
            Item::HandedIn(index) => ("handed_in", Some(index)),
            Item::BookingFee => ("booking_fee", None),
            Item::Fee => ("change_fee", None),
        };
        let ticket = index.map(|index| {
            let ticket = &open.order.tickets[index];
            let attendee = open.personal.attendees.get(ticket.attendee(index));
            Bought {
                ticket: open.number.ticket(index).to_string(),
                name: attendee.map_or("", |attendee| &attendee.name),
                discount: Some(ticket.extra().discount).filter(|&d| d > Amount::ZERO).map(money),
                trip: TripView::new(ticket, &open.catalog).0,
            }
        });
        Line { item, ticket, amount: money(charge.amount), tax_rate: charge.rate.to_string() }
    }
}
