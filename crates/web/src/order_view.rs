//! An order as buyers and exports see it.

use std::collections::BTreeMap;

use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::catalog::Catalog;
use onsale_engine::records::{Cause, Check, End, Order, Status, Ticket};
use onsale_engine::values::{Amount, OrderNumber, PaymentId, Serial, ShortText, Time};
use onsale_node::{OpenOrder, Personal};
use serde::Serialize;
use smallvec::SmallVec;
use utoipa::ToSchema;

use crate::app::App;
use crate::money_view::{MoneyView, StartedPayment};
use crate::shop_view::ConsentView;
use crate::stage_view::StageView;
use crate::trip_view::TripView;
use crate::wire::{LocalTime, Money, json, with_retry};

const POLL_MS: std::ops::RangeInclusive<i64> = 500..=30_000;

#[derive(Serialize, ToSchema)]
#[schema(as = Order)]
pub(crate) struct OrderView<'a> {
    /// Null while the form is stored and its seller has no writer. Ask by `form_id` then.
    #[schema(value_type = Option<String>)]
    #[serde(serialize_with = "unless_empty")]
    pub order: ShortText,
    /// `queued`, `waiting`, `refused`, `held`, `paid`, `expired` or `cancelled`. An application
    /// can also be `submitted`, `returned` or `rejected`.
    pub status: &'a str,
    /// Why it was refused, or ended unasked.
    #[serde(skip_serializing_if = "Option::is_none")]
    code: Option<&'a str>,
    /// Null until it has had something to pay.
    pay_by: Option<LocalTime>,
    /// In the queue or the line, from 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    place: Option<u32>,
    /// When it is refused if it is still queued or waiting.
    #[serde(skip_serializing_if = "Option::is_none")]
    lapses_at: Option<LocalTime>,
    /// While it is queued or waiting: when to poll again, more exactly than `Retry-After`.
    #[serde(skip_serializing_if = "Option::is_none")]
    retry_after_ms: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    draw: Option<EntryView>,
    /// The check behind the sale: `pending`, `passed` or `failed`.
    #[serde(skip_serializing_if = "Option::is_none")]
    identity: Option<&'a str>,
    /// The seller's terms that the buyer agreed to.
    #[serde(skip_serializing_if = "Option::is_none")]
    consent: Option<Box<ConsentView>>,
    #[serde(flatten)]
    pub money: MoneyView<'a>,
    /// What is still to be paid, by `pay_by`, for the change that holds some of its tickets.
    #[serde(skip_serializing_if = "Option::is_none")]
    change_due: Option<Money>,
    /// Set after `pay_by`, while the provider is asked whether the buyer has paid.
    #[serde(skip_serializing_if = "Option::is_none")]
    closing_until: Option<LocalTime>,
    /// Set while it is held for a debit that the bank has not answered.
    #[serde(skip_serializing_if = "Option::is_none")]
    waits_for_bank: Option<bool>,
    /// `asked` while its personal data waits to be erased, and then `done`.
    #[serde(skip_serializing_if = "Option::is_none")]
    erasure: Option<&'a str>,
    pub tickets: Vec<TicketView<'a>>,
    #[serde(flatten)]
    stages: StageView<'a>,
    /// The latest payment, while it can be paid.
    #[serde(flatten)]
    started: Option<StartedPayment>,
    #[serde(flatten)]
    pub notes: Notes<'a>,
}

/// What an institution sent along.
#[derive(Default, Serialize, ToSchema)]
pub(crate) struct Notes<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub customer_id: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub metadata: Option<&'a BTreeMap<String, String>>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = DrawEntry)]
struct EntryView {
    /// Its name in the public record.
    entry: String,
    /// Until it is drawn.
    closes: Option<LocalTime>,
    /// Where it was drawn, from 1.
    rank: Option<u32>,
    #[serde(skip)]
    closing_time: Option<Time>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Ticket)]
pub(crate) struct TicketView<'a> {
    #[schema(value_type = Option<String>)]
    #[serde(serialize_with = "unless_empty")]
    pub ticket: ShortText,
    /// Empty once a stored form has been refused, or the order has been erased.
    pub name: &'a str,
    /// Unique within the offer; null in a class without numbered seats.
    pub seat: Option<&'a str>,
    /// With a change of seat on the way: each seat in turn. `seat` is the first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    pub seats: Vec<SeatView<'a>>,
    /// What the seller last did to it: `retimed`, `reseated`, `suspended` or `reinstated`, or
    /// `related` if that was done to another ticket of the order, or `connection_lost`.
    #[serde(skip_serializing_if = "Option::is_none")]
    notice: Option<&'a str>,
    /// After that: until when it is refunded or changed without a fee.
    #[serde(skip_serializing_if = "Option::is_none")]
    free_refund_until: Option<LocalTime>,
    /// `wanted`, `held`, `valid`, `released`, `refunded`, `changed` or `called_off`.
    pub state: &'a str,
    pub fare: &'a str,
    /// After its discount.
    pub price: Money,
    #[serde(skip_serializing_if = "Option::is_none")]
    discount: Option<Money>,
    /// The ticket that it was changed from.
    #[serde(skip_serializing_if = "Option::is_none")]
    replaces: Option<String>,
    /// When it was let in, and at which gate.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub used_at: Option<LocalTime>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub used_gate: Option<&'a str>,
    #[serde(flatten)]
    pub trip: TripView<'a>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = SeatOnTheWay)]
pub(crate) struct SeatView<'a> {
    pub seat: &'a str,
    /// A stop id.
    pub from: &'a str,
    pub to: &'a str,
    pub from_name: &'a str,
}

fn seats_on_the_way<'a>(ticket: &'a Ticket, catalog: &'a Catalog) -> Vec<SeatView<'a>> {
    let claims = ticket.claims.iter().filter(|_| ticket.claims.len() > 1 && ticket.is_live());
    let seats = claims.filter_map(|claim| {
        let (from, to) = claim.calls()?;
        let named = catalog.offer(&ticket.offer).and_then(|offer| {
            Some(offer.run()?.stop(offer.legs(claim.calls())?.from).name.as_str())
        });
        Some(SeatView {
            seat: claim.seat.as_ref()?,
            from: &from.stop,
            to: &to.stop,
            from_name: named.unwrap_or(&from.stop),
        })
    });
    seats.collect()
}

fn unless_empty<S: serde::Serializer>(text: &ShortText, serializer: S) -> Result<S::Ok, S::Error> {
    Some(&**text).filter(|text| !text.is_empty()).serialize(serializer)
}

fn has_had_to_pay(order: &Order) -> bool {
    let extra = order.extra();
    match order.status {
        Status::Held => true,
        Status::Waiting => order.due().is_some(),
        Status::Paid => extra.wait.is_none() || order.bill().changes > 0,
        Status::Expired | Status::Cancelled => {
            !extra.withdrawn && extra.wait.is_none() && extra.cause != Some(Cause::NotCorrected)
        }
        Status::Queued
        | Status::Refused
        | Status::Submitted
        | Status::Returned
        | Status::Rejected => false,
    }
}

impl<'a> OrderView<'a> {
    pub fn new(
        number: OrderNumber,
        order: &'a Order,
        place: Option<u32>,
        (names, notes): (impl Iterator<Item = &'a str>, Notes<'a>),
        catalog: &'a Catalog,
    ) -> OrderView<'a> {
        let has_number = number.serial != Serial::NONE;
        let money = |amount| Money::of(order.currency, amount);
        let (first, mut tickets) = (&order.tickets[0], Vec::with_capacity(order.tickets.len()));
        let (trip, zone) = TripView::new(first, catalog);
        let names: SmallVec<[&str; 5]> = names.collect();
        for (index, ticket) in order.tickets.iter().enumerate() {
            let extra = ticket.extra();
            let state = match extra.end {
                Some(End::Lapsed) => continue,
                Some(End::Refunded) => "refunded",
                Some(End::Replaced) => "changed",
                Some(End::CalledOff) => "called_off",
                None => ticket.state.name(),
            };
            // Tickets nearly always share their trip, which is most of the work.
            let is_same = ticket.offer == first.offer
                && ticket.class == first.class
                && (ticket.calls(), &ticket.journey) == (first.calls(), &first.journey);
            let upset = extra.upset.filter(|_| ticket.is_live());
            let free_refund_until = upset.and_then(|upset| {
                let (until, (offer, legs)) = (upset.free_until?, catalog.locate(ticket)?);
                Some(LocalTime::at(until.min(offer.starts(legs)), offer.zone(legs)))
            });
            let used = ticket.used();
            tickets.push(TicketView {
                used_at: used.map(|used| LocalTime::at(used.at, TripView::new(ticket, catalog).1)),
                used_gate: used.map(|used| used.gate.as_str()),
                seats: seats_on_the_way(ticket, catalog),
                notice: upset.map(|upset| upset.why.name()),
                free_refund_until,
                ticket: if has_number { number.ticket(index) } else { ShortText::EMPTY },
                name: names.get(ticket.attendee(index)).unwrap_or(&""),
                state,
                discount: (extra.discount > Amount::ZERO).then(|| money(extra.discount)),
                replaces: extra
                    .origin
                    .map(|origin| number.ticket(origin.ticket.into()).to_string()),
                // Somebody else may have it by now, while this order stands.
                seat: ticket
                    .seat()
                    .filter(|_| ticket.is_live() || order.status != Status::Paid)
                    .map(|seat| seat.as_str()),
                fare: ticket.fare.name(),
                price: money(ticket.price),
                trip: if is_same { trip } else { TripView::new(ticket, catalog).0 },
            });
        }
        let (extra, is_undecided) = (order.extra(), order.status.is_undecided());
        let deadline = || LocalTime::at(catalog.deadline_of(order), zone);
        let draw = extra.entry.map(|entry| {
            let closing_time = (order.status == Status::Queued)
                .then(|| catalog.offer(&first.offer)?.draw_closes())
                .flatten();
            let closes = closing_time.map(|time| LocalTime::at(time, zone));
            EntryView { entry: entry.to_string(), closes, rank: extra.rank, closing_time }
        });
        let attempt = order
            .payments
            .len()
            .checked_sub(1)
            .filter(|&last| order.is_payable_by(&order.payments[last]));
        OrderView {
            order: if has_number { number.text() } else { ShortText::EMPTY },
            status: order.status.name(),
            code: extra.cause.map(Cause::code),
            pay_by: has_had_to_pay(order).then(deadline),
            stages: StageView::new(number, order, catalog, zone),
            place,
            lapses_at: (is_undecided && order.due().is_none()).then(deadline),
            retry_after_ms: None,
            erasure: extra.erasure.map(|_| if order.is_erased() { "done" } else { "asked" }),
            draw,
            identity: extra.check.map(Check::name),
            consent: extra.consent.map(|given| ConsentView::new(given, catalog.shop(), zone)),
            started: attempt.map(|attempt| {
                StartedPayment::of(PaymentId { order: number, attempt: attempt as u8 }, order)
            }),
            notes,
            money: MoneyView::new(number, order),
            change_due: order.due().filter(|_| order.status == Status::Paid).map(money),
            waits_for_bank: order.waits_for_bank().then_some(true),
            closing_until: order.bill().closing_until.map(|time| LocalTime::at(time, zone)),
            tickets,
        }
    }

    pub fn of(open: &'a OpenOrder) -> OrderView<'a> {
        let Personal { attendees, customer_id, reference, metadata, .. } = &open.personal;
        let names = attendees.iter().map(|attendee| &*attendee.name);
        let notes = Notes {
            customer_id: customer_id.as_deref(),
            reference: reference.as_deref(),
            metadata: metadata.as_ref(),
        };
        let mut view =
            OrderView::new(open.number, &open.order, open.place, (names, notes), &open.catalog);
        view.stages.complete(open);
        view
    }

    /// The answer to someone who may poll. It asks them back sooner the nearer a change is.
    pub fn polled(mut self, status: StatusCode, order: &Order, app: &App) -> Response {
        let mut retry = None;
        if order.deadline().is_some() || order.extra().check == Some(Check::Pending) {
            let now = app.node.clock().now();
            let closes = self.draw.as_ref().and_then(|draw| draw.closing_time);
            let pause_ms = match (closes, order.status) {
                (Some(closes), _) if now < closes => (closes.0 - now.0) * 1000,
                (Some(closes), _) => 500 + (now.0 - closes.0) * 100,
                (None, Status::Submitted | Status::Returned) => *POLL_MS.end(),
                (None, Status::Waiting) if self.started.is_none() => {
                    2000 + i64::from(self.place.unwrap_or(0)) * 10
                }
                (None, Status::Queued) => 500 + ((now.0 - order.placed_at.0) * 100).min(9500),
                (None, _) if self.started.is_some() => 1000,
                (None, _) => 5000,
            };
            let pause_ms = if app.load.is_overloaded() { pause_ms * 4 } else { pause_ms };
            retry = Some(pause_ms.clamp(*POLL_MS.start(), *POLL_MS.end()) as u32);
        }
        self.retry_after_ms = retry.filter(|_| order.status.is_undecided());
        with_retry(json(status, &self), retry)
    }
}
