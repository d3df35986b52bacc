//! Scans as they happen, and those that a gate made offline.

use std::time::Duration;

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::Response;
use onsale_engine::people::{DocumentKind, canonical_document};
use onsale_engine::records::GateFault;
use onsale_engine::values::KeyedHash;
use onsale_node::Node;
use onsale_node::gate::{Presented, Scanned};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::checkpoint::Gate;
use super::conflicts::Conflict;
use crate::form::DocumentBody;
use crate::order_view::{OrderView, TicketView};
use crate::problem::Problem;
use crate::routes::AppState;
use crate::routes::holder::ticket_named;
use crate::staff::Staff;
use crate::wire::{BodyLimit, Text, json, parse_json};

const MOST_UPLOADED: usize = 200;
const UPLOAD: BodyLimit = BodyLimit { bytes: 128 << 10, time: Duration::from_secs(30) };

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Scanning {
    /// 16 to 64 of `A-Za-z0-9_-`, made by the gate. New for each scan, and the same for a resend.
    scan: String,
    /// What staff call this gate, in up to 40 characters.
    gate: String,
    /// The events or runs that it admits for: 1 to 20, of one seller.
    offers: Vec<String>,
    /// For runs: a stop id.
    station: Option<String>,
    /// Give this or `document`.
    code: Option<String>,
    document: Option<ShownDocument>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ShownDocument {
    /// As on a form. Without it, every type that has such a number is tried.
    r#type: Option<String>,
    number: String,
}

impl ShownDocument {
    fn hashes(&self, node: &Node) -> Result<Vec<KeyedHash>, Problem> {
        if let Some(kind) = &self.r#type {
            let (r#type, number) = (Text(kind.into()), Text(self.number.as_str().into()));
            let (kind, number) = DocumentBody { r#type, number }.canonical()?;
            return Ok(vec![node.keys.document(kind, &number)]);
        }
        let spellings = DocumentKind::ALL.map(|kind| canonical_document(kind, &self.number));
        let spellings = spellings.into_iter().flatten();
        Ok(spellings.map(|(kind, number)| node.keys.document(kind, &number)).collect())
    }
}

#[derive(Serialize, ToSchema)]
struct ScanResult<'a> {
    /// `admitted`, or why not: `used`, `refunded`, `changed`, `old_code`, `unpaid`, `called_off`,
    /// `suspended`, `over`, `wrong_event`, `wrong_train`, `wrong_day`, `wrong_station`; and without
    /// a `ticket`, `bad_code`, `test_code`, `other_seller` or `no_ticket`.
    result: &'a str,
    /// Its `used_at` and `used_gate` say when and where it was let in.
    ticket: Option<TicketView<'a>>,
}

/// Check a ticket in
///
/// By its code, or by an identity document alone. A document that has several tickets admits one
/// with each scan. A holder who is turned away is a 200 too: read `result`.
#[utoipa::path(post, path = "/v1/gate/scans", tag = "gate", request_body = Scanning,
    security(("staff" = ["gate", "clerk"])),
    responses((status = 200, description = "Whether to let them in.", body = ScanResult)))]
pub(super) async fn scan(
    staff: Staff,
    State(app): AppState,
    body: Body,
) -> Result<Response, Problem> {
    let given: Scanning = parse_json(&BodyLimit::FORM.read(body).await?)?;
    let gate = Gate::new(&app.node, &staff, &given.offers, given.station.as_deref())?;
    let scan = gate.scan(&app.node, &given.gate, ("scan", &given.scan), None)?;
    let presented = match (&given.code, &given.document) {
        (Some(code), None) => Presented::Code(code),
        (None, Some(document)) => Presented::Document(document.hashes(&app.node)?),
        _ => return Err(Problem::invalid("code", "give either this or `document`")),
    };
    let scanned = app.node.scan(&gate.seller, presented, scan).await;
    let scanned = scanned.map_err(Problem::for_staff)?;
    let answer = match &scanned {
        Scanned::Stranger(stranger) => ScanResult { result: stranger.name(), ticket: None },
        Scanned::Ticket { open, index, fault } => {
            staff.saw(&open.number.text()).await?;
            let (name, views) = (open.number.ticket(*index), OrderView::of(open).tickets);
            let ticket = views.into_iter().find(|view| *view.ticket == *name);
            ScanResult { result: fault.map_or("admitted", GateFault::name), ticket }
        }
    };
    Ok(json(StatusCode::OK, &answer))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct OfflineScans {
    /// These three are as for a scan.
    gate: String,
    offers: Vec<String>,
    station: Option<String>,
    /// Up to 200, of people who were let in.
    scans: Vec<OfflineScan>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct OfflineScan {
    /// If it was first tried online, the id that it had then.
    scan: String,
    /// A time that is still to come counts as now.
    #[schema(format = DateTime)]
    at: String,
    /// Give this or `ticket`.
    code: Option<String>,
    /// The ticket that the gate's list has for a document.
    ticket: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct Uploaded<'a> {
    /// How many of the scans are on record now.
    recorded: usize,
    /// Those of them that an online gate would have refused.
    conflicts: Vec<Conflict<'a>>,
    /// Those that name no ticket of this seller, and so cannot be recorded.
    unknown: Vec<UnknownScan<'a>>,
}

#[derive(Serialize, ToSchema)]
struct UnknownScan<'a> {
    scan: &'a str,
    /// `bad_code`, `test_code`, `other_seller` or `no_ticket`.
    cause: &'a str,
}

/// Report the people that a gate let in offline
///
/// Each is recorded, and flagged if its ticket should not have admitted. Sending them again
/// changes nothing, and gives the same conflicts.
#[utoipa::path(post, path = "/v1/gate/offline-scans", tag = "gate", request_body = OfflineScans,
    security(("staff" = ["gate", "clerk"])),
    responses((status = 200, description = "What came of them.", body = Uploaded)))]
pub(super) async fn upload(
    staff: Staff,
    State(app): AppState,
    body: Body,
) -> Result<Response, Problem> {
    let given: OfflineScans = parse_json(&UPLOAD.read(body).await?)?;
    if given.scans.len() > MOST_UPLOADED {
        return Err(Problem::invalid("scans", format_args!("send up to {MOST_UPLOADED} at once")));
    }
    let gate = Gate::of_past(&app.node, &staff, &given.offers, given.station.as_deref())?;
    let mut scans = Vec::new();
    for (index, one) in given.scans.iter().enumerate() {
        let field = |name| format!("scans[{index}].{name}");
        let at = one.at.parse::<jiff::Timestamp>().ok().filter(|at| at.as_second() >= 0);
        let cause = "write it like 2030-01-31T19:05:00+08:00";
        let at = at.ok_or_else(|| Problem::invalid(field("at"), cause))?;
        let presented = match (&one.code, one.ticket.as_deref().map(ticket_named)) {
            (Some(code), None) => Presented::Code(code),
            (None, Some(Some((order, ticket)))) => Presented::Ticket(order, ticket),
            _ => {
                return Err(Problem::invalid(field("ticket"), "give a ticket's name, or a `code`"));
            }
        };
        let id = (&*field("scan"), &*one.scan);
        scans.push((presented, gate.scan(&app.node, &given.gate, id, Some(at.into()))?));
    }
    let ids: Vec<_> = scans.iter().map(|(_, scan)| scan.id).collect();
    let results = app.node.scan_all(&gate.seller, scans).await.map_err(Problem::for_staff)?;
    let (mut conflicts, mut unknown) = (Vec::new(), Vec::new());
    for ((scanned, id), one) in results.iter().zip(ids).zip(&given.scans) {
        match scanned {
            Scanned::Stranger(it) => {
                unknown.push(UnknownScan { scan: &one.scan, cause: it.name() })
            }
            Scanned::Ticket { open, index, .. } => {
                let passage = open.order.tickets[*index].passage(id);
                conflicts.extend(passage.and_then(|passage| Conflict::of(open, *index, passage)));
            }
        }
    }
    let recorded = results.len() - unknown.len();
    Ok(json(StatusCode::OK, &Uploaded { recorded, conflicts, unknown }))
}
