//! Erasing orders' personal data, and changing the keys that seal it.

mod retention;
mod rotation;

use onsale_engine::people::{DocumentKind, canonical_document};
use onsale_engine::records::Erasure;
use onsale_engine::values::{OrderNumber, Serial, Time};
use onsale_engine::{Command, Erase, Hindrance, Outcome, Refusal, Registered};

pub(crate) use retention::run;
pub use rotation::{RotationError, rotate_key};

use crate::{Attendee, Node, NodeError, OpenOrder, Personal, SellerHandle};

/// How many of a seller's waiting requests are listed.
const MOST_LISTED: usize = 100;

impl Node {
    /// Erases an order that the caller has opened. If it still needs its people, this says why, and
    /// it is erased once it no longer does.
    pub async fn erase(&self, open: &OpenOrder) -> Result<Option<Hindrance>, NodeError> {
        let (seller, serial) = (self.seller(open.number.seller), open.number.serial);
        let seller = seller.ok_or(Refusal::UnknownOrder)?;
        if serial == Serial::NONE {
            return Err(NodeError::Unnumbered);
        }
        let registrations = self.registered(serial, &open.personal).collect();
        let wish = Erase { orders: vec![serial], ended_by: None, registrations };
        seller.erase(wish).await
    }

    /// The orders that wait to be erased, each with when that was asked for.
    pub async fn awaiting_erasure(
        &self,
        seller: &SellerHandle,
    ) -> Result<Vec<(OrderNumber, Time)>, NodeError> {
        let code = seller.seller.code;
        self.refresh().await?;
        seller.await_tables().await?;
        self.read_tables(seller, move |tables| {
            let waiting = tables.retained(None, None, MOST_LISTED)?;
            let serials: Vec<_> = waiting.iter().map(|retained| retained.order).collect();
            let orders = tables.orders_in(&serials)?.into_iter().map(|stored| stored.order);
            let asked = orders.filter_map(|order| match order.extra().erasure? {
                Erasure::Asked(at) => {
                    Some((OrderNumber { seller: code, serial: order.serial }, at))
                }
                Erasure::Done { .. } => None,
            });
            Ok(asked.collect())
        })
        .await
    }

    fn registered(&self, order: Serial, personal: &Personal) -> impl Iterator<Item = Registered> {
        personal.attendees.iter().filter_map(move |Attendee { name, document, .. }| {
            let document = document.as_ref().filter(|d| d.kind == DocumentKind::Registration)?;
            let (kind, number) = canonical_document(document.kind, &document.number).ok()?;
            let registration = self.keys.registration(&number, name);
            Some(Registered { order, person: self.keys.document(kind, &number), registration })
        })
    }
}

impl SellerHandle {
    async fn erase(&self, wish: Erase) -> Result<Option<Hindrance>, NodeError> {
        match self.call(Command::Erase(Box::new(wish))).await? {
            Outcome::Erasure(hindrance) => Ok(hindrance),
            other => unreachable!("erasing gave {other:?}"),
        }
    }
}
