//! What the order desk needs besides the engine's rules: names, recovery, and who was told what.

mod recovery;
mod sent;

use onsale_engine::people::DocumentKind;
use onsale_engine::records::Order;
use onsale_engine::values::{OrderNumber, Serial};
use onsale_engine::{Action, Actor, Refusal, Service, ServiceRefusal, StoredOrder};

pub use self::recovery::Reach;
pub use self::sent::{Sent, SentBy};

use crate::{Node, NodeError, OpenOrder};

impl Node {
    /// Renames the holder of a ticket or, without one, the contact. A contact who is that holder
    /// is renamed too.
    pub fn renaming(
        &self,
        open: &OpenOrder,
        ticket: Option<u8>,
        name: &str,
    ) -> Result<Action, Refusal> {
        let mut personal = open.personal.clone();
        if let Some(index) = ticket.map(usize::from) {
            let ticket = open.order.tickets.get(index).ok_or(Refusal::TicketNotValid)?;
            let attendee = personal.attendees.get_mut(ticket.attendee(index));
            let attendee = attendee.ok_or(ServiceRefusal::NoPersonalData)?;
            if personal.contact.name == attendee.name {
                personal.contact.name = name.to_owned().into();
            }
            attendee.name = name.to_owned().into();
        } else {
            personal.contact.name = name.to_owned().into();
        }
        Ok(Action::Service(Service::Rename(self.amendment(open, &personal))))
    }

    /// The oldest orders that overlap a journey with another seller, whose journeys are not over,
    /// and that staff have not looked into. There are up to `most` of each seller.
    pub async fn open_conflicts(
        &self,
        seller: Option<&str>,
        most: usize,
    ) -> Result<Vec<OpenOrder>, NodeError> {
        let now = self.clock().now();
        let is_ahead = move |order: &Order| {
            order.live_tickets().flat_map(|ticket| &ticket.journey).any(|own| now < own.arrives)
        };
        let is_open =
            move |one: &StoredOrder| one.order.has_open_conflict() && is_ahead(&one.order);
        let (mut found, sellers) = (Vec::new(), self.sellers());
        // A conflict takes two sellers of trains.
        let is_possible = sellers.len() > 1;
        for handle in sellers.into_iter().filter(|handle| is_possible && handle.view().has_trains())
        {
            if seller.is_none_or(|id| handle.seller.id.as_str() == id) {
                let orders = self.orders_in_conflict(handle).await?;
                found.extend(orders.page_of(self, is_open, Serial::NONE, most).await?);
            }
        }
        Ok(found)
    }

    /// Whether the buyer of an order could be written to.
    pub fn can_tell(&self, open: &OpenOrder) -> bool {
        let contact = &open.personal.contact;
        let texts = self.services.sms.as_ref().is_some_and(|gateway| gateway.takes_messages());
        texts && contact.phone.is_some()
            || self.services.messaging.mailer.is_some() && contact.mail_address().is_some()
    }

    fn tables_of(
        &self,
        number: OrderNumber,
    ) -> Result<std::sync::Arc<dyn onsale_store::Tables>, Refusal> {
        let seller = self.seller(number.seller).ok_or(Refusal::UnknownOrder)?;
        Ok(seller.database.store.tables.clone())
    }
}

impl OpenOrder {
    /// Whether `actor` may change the name on a ticket. The engine cannot say: it knows no documents.
    pub fn check_renaming(&self, index: usize, actor: Actor) -> Result<(), &'static str> {
        let Some(ticket) = self.order.tickets.get(index) else { return Ok(()) };
        let holder = self.personal.attendees.get(ticket.attendee(index));
        let kind = holder.and_then(|holder| Some(holder.document.as_ref()?.kind));
        let admission = self.catalog.terms_of(&ticket.offer).map(|terms| &terms.admission);
        let is_verified = admission.is_some_and(|a| a.verified_identity || a.checks_identity);
        let is_reviewed = self.order.application().is_some() && actor.clerk().is_some();
        if kind == Some(DocumentKind::Registration) {
            Err("it belongs to their registration number; register them anew, and order again")
        } else if (is_verified || is_reviewed) && !matches!(actor, Actor::Staff) {
            Err("it has been verified, so only the seller's office can change it")
        } else {
            Ok(())
        }
    }
}
