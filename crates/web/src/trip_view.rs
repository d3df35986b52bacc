//! What a ticket or a journey is for: the event, or the ride.

use onsale_engine::catalog::{Catalog, Legs, Offer, Run};
use onsale_engine::records::Ticket;
use onsale_engine::values::Zone;
use serde::Serialize;
use utoipa::ToSchema;

use crate::wire::LocalTime;

static UTC: Zone = Zone::UTC;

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

impl<'a> TripView<'a> {
    /// With the zone in which it starts.
    pub fn new(ticket: &'a Ticket, catalog: &'a Catalog) -> (TripView<'a>, &'a Zone) {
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
