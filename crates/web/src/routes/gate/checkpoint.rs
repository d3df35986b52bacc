//! Which gate a request speaks for.

use std::sync::Arc;

use onsale_engine::catalog::Offer;
use onsale_engine::people::check_name;
use onsale_engine::values::{Id, Time};
use onsale_engine::{Checkpoint, Refusal, Scan};
use onsale_node::gate::station_of;
use onsale_node::{Node, SellerHandle};

use crate::form::is_resend_id;
use crate::problem::Problem;
use crate::staff::Staff;

const MOST_OFFERS: usize = 20;
const LONGEST_ID: usize = 200;
const LONGEST_NAME: usize = 40;

pub(super) struct Gate {
    pub seller: Arc<SellerHandle>,
    pub checkpoint: Checkpoint,
}

impl Gate {
    /// For what has happened already: the catalog may have lost its runs or its station since.
    pub fn of_past(
        node: &Node,
        staff: &Staff,
        offers: &[String],
        station: Option<&str>,
    ) -> Result<Gate, Problem> {
        if !(1..=MOST_OFFERS).contains(&offers.len()) {
            return Err(Problem::invalid("offers", format_args!("name 1 to {MOST_OFFERS}")));
        } else if offers.iter().map(String::as_str).chain(station).any(|id| id.len() > LONGEST_ID) {
            return Err(Problem::invalid("offers", "an offer or the station has too long an id"));
        }
        staff.check_offer(&offers[0])?;
        let seller = node.seller_of(&offers[0])?;
        let catalog = seller.view().inventory.catalog().clone();
        let station =
            station.map(|stop| station_of(&catalog, stop).cloned().unwrap_or(stop.into()));
        let offers = offers.iter().map(|offer| Id::from(offer.as_str())).collect();
        Ok(Gate { seller, checkpoint: Checkpoint { offers, station } })
    }

    /// Refuses a gate that could admit nobody, so that no holder is blamed for a slip of staff.
    pub fn new(
        node: &Node,
        staff: &Staff,
        offers: &[String],
        station: Option<&str>,
    ) -> Result<Gate, Problem> {
        let gate = Gate::of_past(node, staff, offers, station)?;
        let catalog = gate.seller.view().inventory.catalog().clone();
        for id in &gate.checkpoint.offers {
            let offer = catalog.offer(id).ok_or(Refusal::UnknownOffer)?;
            let cause = match (offer, &gate.checkpoint.station) {
                _ if !offer.has_gates() => {
                    return Err(Problem::invalid("offers", "goods and exams have no gate"));
                }
                (Offer::Event(_), None) => continue,
                (Offer::Event(_), Some(_)) => "an event has none",
                (Offer::Run(_), None) => "is required for a train",
                (Offer::Run(run), Some(station)) => {
                    let mut stops = run.train.calls.iter().map(|call| call.stop);
                    if stops.any(|stop| run.timetable.network.station(stop).id == *station) {
                        continue;
                    }
                    "the train does not call there"
                }
            };
            return Err(Problem::invalid("station", cause));
        }
        Ok(gate)
    }

    /// `field` is where the request has `id`.
    pub fn scan(
        &self,
        node: &Node,
        name: &str,
        (field, id): (&str, &str),
        offline_at: Option<Time>,
    ) -> Result<Scan, Problem> {
        let name = check_name(name).map_err(|cause| Problem::invalid("gate", cause))?;
        if name.chars().count() > LONGEST_NAME {
            let cause = format_args!("write at most {LONGEST_NAME} characters");
            return Err(Problem::invalid("gate", cause));
        } else if !is_resend_id(id) {
            return Err(Problem::invalid(field, "use 16 to 64 of A-Z, a-z, 0-9, _ and -"));
        }
        let (id, checkpoint) = (node.keys.form(id), self.checkpoint.clone());
        Ok(Scan { id, gate: name.into(), checkpoint, offline_at })
    }
}
