//! An order as buyers and exports see it.

use onsale_engine::catalog::{Catalog, Legs, Offer, Run};
use onsale_engine::records::{Order, Ticket};
use onsale_engine::values::{OrderNumber, ShortText, Zone};
use onsale_node::OpenOrder;
use serde::Serialize;
use utoipa::ToSchema;

use crate::wire::{LocalTime, Money, as_text};

static UTC: Zone = Zone::UTC;

#[derive(Serialize, ToSchema)]
#[schema(as = Order)]
pub(crate) struct OrderView<'a> {
    #[schema(value_type = String)]
    #[serde(serialize_with = "as_text")]
    pub order: ShortText,
    /// `held`, `paid`, `expired` or `cancelled`.
    pub status: &'a str,
    pub pay_by: LocalTime,
    pub total: Money,
    /// All the money received. It never falls.
    pub paid: Money,
    /// What the provider has confirmed as returned.
    pub refunded: Money,
    /// What is on its way back.
    pub refund_due: Money,
    pub currency: &'a str,
    /// Why money went back unasked: `late_payment`, `second_payment` or `wrong_amount`.
    pub flags: Vec<&'a str>,
    pub tickets: Vec<TicketView<'a>>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Ticket)]
pub(crate) struct TicketView<'a> {
    #[schema(value_type = String)]
    #[serde(serialize_with = "as_text")]
    pub ticket: ShortText,
    pub name: &'a str,
    /// Unique within the offer; null in a class without numbered seats.
    pub seat: Option<&'a str>,
    pub fare: &'a str,
    pub price: Money,
    #[serde(flatten)]
    pub trip: TripView<'a>,
}

/// What a ticket is for.
#[derive(Clone, Copy, Serialize, ToSchema)]
#[schema(as = Trip)]
pub(crate) struct TripView<'a> {
    pub offer: &'a str,
    pub offer_name: &'a str,
    pub class: &'a str,
    pub class_name: &'a str,
    /// Of an event.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub starts: Option<LocalTime>,
    #[serde(flatten)]
    pub ride: Option<RideView<'a>>,
}

#[derive(Clone, Copy, Serialize, ToSchema)]
#[schema(as = Ride)]
pub(crate) struct RideView<'a> {
    pub train: &'a str,
    /// A stop id.
    pub from: &'a str,
    pub to: &'a str,
    pub from_name: &'a str,
    pub to_name: &'a str,
    pub departs: LocalTime,
    pub arrives: LocalTime,
}

impl<'a> OrderView<'a> {
    pub fn new(
        number: OrderNumber,
        order: &'a Order,
        names: impl Iterator<Item = &'a str>,
        catalog: &'a Catalog,
    ) -> OrderView<'a> {
        let money = |amount| Money::of(order.currency, amount);
        let (first, mut tickets) = (&order.tickets[0], Vec::with_capacity(order.tickets.len()));
        let (trip, zone) = TripView::new(first, catalog);
        for (index, (ticket, name)) in order.tickets.iter().zip(names).enumerate() {
            // Tickets nearly always share their trip, which is most of the work.
            let is_same = ticket.offer == first.offer
                && ticket.class == first.class
                && (ticket.calls(), &ticket.journey) == (first.calls(), &first.journey);
            tickets.push(TicketView {
                ticket: number.ticket(index),
                name,
                seat: ticket.seat().map(|seat| seat.as_str()),
                fare: ticket.fare.name(),
                price: money(ticket.price),
                trip: if is_same { trip } else { TripView::new(ticket, catalog).0 },
            });
        }
        OrderView {
            order: number.text(),
            status: order.status.name(),
            pay_by: LocalTime::at(order.pay_by, zone),
            total: money(order.total()),
            paid: money(order.paid()),
            refunded: money(order.refunded()),
            refund_due: money(order.refunds_owed()),
            currency: order.currency.code(),
            flags: order.flags(),
            tickets,
        }
    }

    pub fn of(open: &'a OpenOrder) -> OrderView<'a> {
        let names = open.personal.attendees.iter().map(|attendee| &*attendee.name);
        OrderView::new(open.number, &open.order, names, &open.catalog)
    }
}

impl<'a> TripView<'a> {
    /// With the zone in which it starts.
    fn new(ticket: &'a Ticket, catalog: &'a Catalog) -> (TripView<'a>, &'a Zone) {
        let located = catalog.locate(ticket);
        let zone = located.map(|(offer, legs)| offer.zone(legs));
        let zone = zone.or_else(|| catalog.zone_of(&ticket.offer)).unwrap_or(&UTC);
        let class = located.and_then(|(offer, _)| offer.class(&ticket.class));
        let trip = TripView {
            offer: &ticket.offer,
            offer_name: located.map_or(&ticket.offer, |(offer, _)| offer.name()),
            class: &ticket.class,
            class_name: class.map_or(&ticket.class, |class| class.name.as_str()),
            starts: match located {
                Some((Offer::Event(event), _)) => Some(LocalTime::at(event.starts, zone)),
                _ => None,
            },
            ride: RideView::of_ticket(ticket, located, zone),
        };
        (trip, zone)
    }
}

impl<'a> RideView<'a> {
    pub fn new(run: &Run<'a>, train: &'a str, legs: Legs) -> RideView<'a> {
        let (from, to) = (run.stop(legs.from), run.stop(legs.to));
        RideView {
            train,
            from: &from.id,
            to: &to.id,
            from_name: &from.name,
            to_name: &to.name,
            departs: LocalTime::at(run.departs(legs), run.zone_at(legs.from)),
            arrives: LocalTime::at(run.arrives(legs), run.zone_at(legs.to)),
        }
    }

    /// By today's timetable or, if that no longer has the run, as it was sold.
    fn of_ticket(
        ticket: &'a Ticket,
        located: Option<(Offer<'a>, Legs)>,
        zone: &Zone,
    ) -> Option<RideView<'a>> {
        let (journey, (from, to)) = ticket.journey.as_ref().zip(ticket.calls())?;
        Some(match located {
            Some((Offer::Run(run), legs)) => {
                let names = || run.trips().map(|trip| &trip.name);
                let train = names().find(|&name| *name == journey.train).or_else(|| names().next());
                RideView::new(&run, train.unwrap_or(&journey.train), legs)
            }
            _ => RideView {
                train: &journey.train,
                from: &from.stop,
                to: &to.stop,
                from_name: &from.stop,
                to_name: &to.stop,
                departs: LocalTime::at(journey.departs, zone),
                arrives: LocalTime::at(journey.arrives, zone),
            },
        })
    }
}
