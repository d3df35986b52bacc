//! What a gate keeps in order to work offline.

use std::collections::BTreeMap;

use aws_lc_rs::digest::{SHA512, digest};
use axum::extract::State;
use axum::http::{StatusCode, Uri};
use axum::response::Response;
use onsale_engine::Refusal;
use onsale_engine::people::{canonical_document, fold_typed};
use onsale_engine::records::GateFault;
use onsale_engine::values::Serial;
use onsale_node::Document;
use onsale_node::gate::place_mark;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use super::checkpoint::Gate;
use crate::problem::Problem;
use crate::routes::AppState;
use crate::staff::{Role, Staff};
use crate::wire::{LocalTime, json, parse_query};

const ORDERS_PER_PAGE: usize = 2000;
/// Enough that a stranger's document matches one of 100,000 tickets once in ten million times.
const MARK_LEN: usize = 5;

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Wanted {
    /// An event or a run.
    offer: String,
    /// For a run: a stop id.
    station: Option<String>,
    /// The `next` of the page before.
    after: Option<u64>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = GateList)]
struct List<'a> {
    /// The server's time.
    now: LocalTime,
    /// The public keys that codes are signed with, by their ids, in hexadecimal.
    keys: BTreeMap<String, String>,
    /// What the codes of this seller have in bytes 1 and 2.
    seller_number: u16,
    /// What the codes for this offer and station have in bytes 13 to 15, in hexadecimal.
    place: String,
    /// Why nobody is let in now, if so: `called_off`, `suspended` or `over`.
    shut: Option<&'a str>,
    /// From then on it is `over`.
    closes: LocalTime,
    /// Whether the tickets have their `documents`.
    has_documents: bool,
    /// Those that were ever issued for here. A true code for here that is not among them has been
    /// sold since.
    tickets: Vec<Row<'a>>,
    /// Set if there may be more.
    next: Option<u64>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = GateListTicket)]
struct Row<'a> {
    ticket: String,
    /// Codes with a lower one are old.
    issue: u16,
    /// Why it does not admit, if it does not.
    #[serde(skip_serializing_if = "Option::is_none")]
    refusal: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    used_at: Option<LocalTime>,
    #[serde(skip_serializing_if = "Option::is_none")]
    used_gate: Option<&'a str>,
    class_name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    seat: Option<&'a str>,
    fare: &'a str,
    /// For its holder's document, as booked and in its usual spelling: the first five bytes of the
    /// SHA-512 of the offer, a line feed, and the number's letters and digits in lower case.
    documents: Vec<String>,
}

fn document_marks(offer: &str, document: &Document) -> Vec<String> {
    let usual = canonical_document(document.kind, &document.number).map(|(_, number)| number);
    let spellings = [&*document.number].into_iter().chain(usual.as_deref().ok());
    let mark = |number: &str| {
        let plain: String = fold_typed(number).chars().filter(|c| c.is_alphanumeric()).collect();
        hex::encode(&digest(&SHA512, format!("{offer}\n{plain}").as_bytes()).as_ref()[..MARK_LEN])
    };
    let mut marks: Vec<_> = spellings.map(mark).collect();
    marks.dedup();
    marks
}

/// Get the list that a gate needs offline
///
/// It has no names, document numbers or codes. It is complete up to the moment of the call, and
/// its cost follows the offer's size.
#[utoipa::path(get, path = "/v1/gate/list", tag = "gate", params(Wanted),
    security(("staff" = ["gate", "clerk"])),
    responses((status = 200, description = "The tickets of up to 2,000 orders.", body = List)))]
pub(super) async fn offline_list(
    staff: Staff,
    State(app): AppState,
    uri: Uri,
) -> Result<Response, Problem> {
    let (Wanted { offer: id, station, after }, node) = (parse_query(uri.query())?, &app.node);
    let Gate { seller, checkpoint } =
        Gate::new(node, &staff, std::slice::from_ref(&id), station.as_deref())?;
    let after = Serial(after.unwrap_or(0).min(1 << Serial::BITS));
    let page = async { node.orders_of_offer(&id).await?.page(node, after, ORDERS_PER_PAGE).await };
    let orders = page.await.map_err(Problem::for_staff)?;
    staff.saw(&id).await?;

    let now = node.clock().now();
    let (catalog, shut) = {
        let inventory = &seller.view().inventory;
        (inventory.catalog().clone(), inventory.shut_gates(&id, now))
    };
    let offer = catalog.offer(&id).ok_or(Refusal::UnknownOffer)?;
    // Numbers are few enough to try them all, so by default only those who may see them get hashes.
    let has_documents = staff.role() != Role::Gate || app.config.gate_documents_offline;
    let mut tickets = Vec::new();
    for open in &orders {
        for (index, ticket) in open.order.tickets.iter().enumerate() {
            if ticket.code_version == 0 || checkpoint.fault(ticket).is_some() {
                continue;
            }
            let holder = open.personal.attendees.get(ticket.attendee(index));
            let document = holder
                .and_then(|one| one.document.as_ref())
                .filter(|_| has_documents && ticket.is_live());
            let zone = offer.legs(ticket.calls()).map_or(offer.first_zone(), |on| offer.zone(on));
            tickets.push(Row {
                ticket: open.number.ticket(index).to_string(),
                issue: ticket.code_version,
                refusal: ticket.gate_fault(None, &checkpoint).map(GateFault::name),
                used_at: ticket.used().map(|used| LocalTime::at(used.at, zone)),
                used_gate: ticket.used().map(|used| used.gate.as_str()),
                class_name: offer.class(&ticket.class).map_or(&ticket.class, |c| c.name.as_str()),
                seat: ticket.seat().map(|seat| seat.as_str()),
                fare: ticket.fare.name(),
                documents: document.map(|one| document_marks(&id, one)).unwrap_or_default(),
            });
        }
    }
    let keys = node.ticket_keys().into_iter().map(|(id, key)| (id.to_string(), hex::encode(key)));
    let list = List {
        now: LocalTime::at(now, offer.first_zone()),
        keys: keys.collect(),
        seller_number: seller.seller.code.number(),
        place: hex::encode(place_mark(&id, checkpoint.station.as_deref())),
        shut: shut.map(GateFault::name),
        closes: LocalTime::at(offer.gates_close(), offer.first_zone()),
        has_documents,
        tickets,
        next: orders.get(ORDERS_PER_PAGE - 1).map(|last| last.number.serial.0),
    };
    Ok(json(StatusCode::OK, &list))
}
