//! Tickets at the gate: their codes, scans, and what a gate needs in order to work offline.

mod board;
mod code;

use futures_util::future::join_all;
use onsale_engine::records::{Destination, GateFault};
use onsale_engine::values::{KeyedHash, OrderNumber};
use onsale_engine::{Action, Actor, Command, GateAction, GateRefusal, Refusal, Scan};

pub use self::board::{Departure, departures, events_ahead, station_of, stations};
pub use self::code::{Stranger, place_mark};
use crate::{Node, NodeError, OpenOrder, SellerHandle};

/// Fewer than may read the tables at once, since old scans find their orders there.
const SCANS_AT_ONCE: usize = 8;
const CONFLICT_PAGE: u32 = 500;

/// What somebody showed at a gate.
pub enum Presented<'a> {
    Code(&'a str),
    /// A document's hashes, under each type that it may be of.
    Document(Vec<KeyedHash>),
    /// The ticket, by its index, that an offline gate found for a document.
    Ticket(OrderNumber, u8),
}

pub enum Scanned {
    /// With a `fault`, an online scan is refused, and an offline one is recorded and flagged.
    Ticket {
        open: Box<OpenOrder>,
        index: usize,
        fault: Option<GateFault>,
    },
    Stranger(Stranger),
}

impl Node {
    pub async fn scan(
        &self,
        seller: &SellerHandle,
        presented: Presented<'_>,
        scan: Scan,
    ) -> Result<Scanned, NodeError> {
        let (id, scan) = (scan.id, Box::new(scan));
        let (order, ticket, issue) = match presented {
            Presented::Code(text) => match self.read_code(seller, text) {
                Ok(code) => (code.order, code.ticket, Some(code.issue)),
                Err(stranger) => return Ok(Scanned::Stranger(stranger)),
            },
            Presented::Ticket(order, _) if order.seller != seller.seller.code => {
                return Ok(Scanned::Stranger(Stranger::OtherSeller));
            }
            Presented::Ticket(order, ticket) => (order, ticket, None),
            Presented::Document(people) => {
                let answer = seller.call(Command::CheckIn { people: people.clone(), scan }).await;
                return match answer {
                    Ok(outcome) => {
                        let open = self.open(seller, outcome.into_order())?;
                        let index = open.order.tickets.iter().position(|ticket| {
                            people.contains(&ticket.person) && ticket.passage(id).is_some()
                        });
                        Ok(recorded(open, index.expect("the engine has recorded the scan"), id))
                    }
                    Err(error) => self.turned_away(seller, error).await,
                };
            }
        };
        let action = Action::Gate(GateAction::Scan { ticket, issue, scan });
        match self.act_on(order, Actor::Staff, action).await {
            Ok(open) => Ok(recorded(open, ticket.into(), id)),
            Err(error) => self.turned_away(seller, error).await,
        }
    }

    /// The results are in the order of `scans`.
    pub async fn scan_all(
        &self,
        seller: &SellerHandle,
        scans: Vec<(Presented<'_>, Scan)>,
    ) -> Result<Vec<Scanned>, NodeError> {
        let (mut results, mut scans) = (Vec::new(), scans.into_iter());
        while scans.len() > 0 {
            let mut few = Vec::new();
            for (presented, scan) in scans.by_ref().take(SCANS_AT_ONCE) {
                few.push(self.scan(seller, presented, scan));
            }
            for scanned in join_all(few).await {
                results.push(scanned?);
            }
        }
        Ok(results)
    }

    /// Fetches the ticket that a refusal is about, so that staff can tell its holder where to go.
    async fn turned_away(
        &self,
        seller: &SellerHandle,
        error: NodeError,
    ) -> Result<Scanned, NodeError> {
        match error {
            NodeError::Refused(Refusal::Gate(GateRefusal::TurnedAway { order, ticket, fault })) => {
                let number = OrderNumber { seller: seller.seller.code, serial: order };
                let open = Box::new(self.act_on(number, Actor::Staff, Action::Look).await?);
                Ok(Scanned::Ticket { open, index: ticket.into(), fault: Some(fault) })
            }
            NodeError::Refused(
                Refusal::Gate(GateRefusal::NoTicket) | Refusal::UnknownOrder | Refusal::Erased,
            ) => Ok(Scanned::Stranger(Stranger::NoTicket)),
            error => Err(error),
        }
    }

    /// Up to `most` of a seller's orders whose offline scans wait for staff, oldest first. See
    /// [`onsale_engine::records::Order::gate_conflicts`].
    pub async fn gate_conflicts(
        &self,
        seller: &SellerHandle,
        most: usize,
    ) -> Result<Vec<OpenOrder>, NodeError> {
        let (mut orders, mut after) = (Vec::new(), None);
        while orders.len() < most {
            let page = seller.outbox(Destination::GateConflicts, after, CONFLICT_PAGE).await?;
            after = page.get(CONFLICT_PAGE as usize - 1).map(|&(last, _)| last);
            for (_, stored) in page.into_iter().take(most - orders.len()) {
                orders.push(self.open(seller, stored)?);
            }
            if after.is_none() {
                break;
            }
        }
        Ok(orders)
    }
}

fn recorded(open: OpenOrder, index: usize, scan: KeyedHash) -> Scanned {
    let fault = open.order.tickets[index].passage(scan).and_then(|passage| passage.conflict);
    Scanned::Ticket { open: Box::new(open), index, fault }
}
