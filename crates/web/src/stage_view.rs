//! The parts of an order that only some kinds have: an entry on the waitlist, an application, goods.

use std::collections::BTreeMap;

use onsale_engine::catalog::Catalog;
use onsale_engine::records::{Order, Status};
use onsale_engine::values::{OrderNumber, Zone};
use onsale_node::OpenOrder;
use serde::Serialize;
use utoipa::ToSchema;

use crate::trip_view::TripView;
use crate::wire::{LocalTime, Money};

#[derive(Default, Serialize, ToSchema)]
#[schema(as = OrderStages)]
pub(crate) struct StageView<'a> {
    /// While it is on the waitlist, or has still to prepay.
    #[serde(skip_serializing_if = "Option::is_none")]
    waitlist: Option<Box<WaitlistView<'a>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    application: Option<Box<ApplicationView<'a>>>,
    /// For goods.
    #[serde(skip_serializing_if = "Option::is_none")]
    delivery: Option<Box<DeliveryView<'a>>>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = WaitlistEntry)]
struct WaitlistView<'a> {
    /// The total of its dearest option. It is in line once that is paid.
    prepay: Money,
    in_line: bool,
    /// Those that can still be filled.
    options: Vec<OptionView<'a>>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = WaitlistOption)]
struct OptionView<'a> {
    #[serde(flatten)]
    trip: TripView<'a>,
    /// What it costs if it is filled with this.
    total: Money,
    /// In the line for this class, from 1.
    place: Option<u32>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Application)]
struct ApplicationView<'a> {
    exam: &'a str,
    received_at: LocalTime,
    /// When its review, or the time to correct it, ends.
    deadline: Option<LocalTime>,
    /// How often it has been corrected.
    corrections: u8,
    /// Why it was rejected or returned.
    reason: Option<&'a str>,
    fee_waived: bool,
    /// The order that it took the place of.
    replaces: Option<String>,
    desk: Option<DeskView<'a>>,
    /// The answer to the form itself leaves them out.
    answers: Option<&'a BTreeMap<String, String>>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Desk)]
struct DeskView<'a> {
    room: &'a str,
    room_name: &'a str,
    site: &'a str,
    number: u16,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Delivery)]
struct DeliveryView<'a> {
    /// `not_shipped` or `shipped`.
    state: &'a str,
    /// The answer to the form itself leaves it out.
    address: Option<&'a str>,
    shipped_at: Option<LocalTime>,
    tracking: Option<&'a str>,
}

impl<'a> StageView<'a> {
    pub fn new(
        number: OrderNumber,
        order: &'a Order,
        catalog: &'a Catalog,
        zone: &Zone,
    ) -> StageView<'a> {
        let (money, at) =
            (|amount| Money::of(order.currency, amount), |time| LocalTime::at(time, zone));
        let waitlist = order.live_wait().map(|wait| {
            let options = wait.options.iter().map(|option| OptionView {
                trip: TripView::new(&option.tickets[0], catalog).0,
                total: money(option.total()),
                place: None,
            });
            WaitlistView {
                prepay: money(wait.prepay),
                in_line: wait.turn.is_some(),
                options: options.collect(),
            }
        });
        let application = order.application().map(|own| {
            let desk = order.desk().and_then(|(exam, desk)| {
                let room = catalog.exam_room(exam, &desk.room)?;
                Some(DeskView {
                    room: &room.id,
                    room_name: &room.name,
                    site: &room.site,
                    number: desk.number,
                })
            });
            ApplicationView {
                exam: &own.exam,
                received_at: at(order.placed_at),
                deadline: order.status.is_in_review().then(|| at(catalog.deadline_of(order))),
                corrections: own.corrections,
                reason: None,
                fee_waived: own.fee_is_waived,
                replaces: own.replaces.map(|serial| OrderNumber { serial, ..number }.to_string()),
                desk,
                answers: None,
            }
        });
        let (shipment, event) = (&order.extra().shipment, catalog.event(&order.tickets[0].offer));
        let is_goods =
            order.status != Status::Refused && event.is_some_and(|e| e.terms.booking.is_delivered);
        let delivery = (is_goods || shipment.is_some()).then(|| DeliveryView {
            state: if shipment.is_some() { "shipped" } else { "not_shipped" },
            address: None,
            shipped_at: shipment.as_ref().map(|shipment| at(shipment.at)),
            tracking: None,
        });
        StageView {
            waitlist: waitlist.map(Box::new),
            application: application.map(Box::new),
            delivery: delivery.map(Box::new),
        }
    }

    /// Adds what only an order that has been looked up has.
    pub fn complete(&mut self, open: &'a OpenOrder) {
        let options = self.waitlist.iter_mut().flat_map(|waitlist| &mut waitlist.options);
        options.zip(&open.places).for_each(|(option, &place)| option.place = Some(place));
        if let Some(application) = &mut self.application {
            (application.reason, application.answers) =
                (open.remark.as_deref(), open.personal.answers.as_ref());
        }
        if let Some(delivery) = &mut self.delivery {
            (delivery.address, delivery.tracking) =
                (open.personal.address.as_deref(), open.remark.as_deref());
        }
    }
}
