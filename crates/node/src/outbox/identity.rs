//! Asks the identity service about an order's attendees, behind the sale.

use onsale_engine::Action;
use onsale_engine::people::{DocumentKind, canonical_document};

use onsale_providers::{Person, Verdict};

use crate::{Node, NodeError, OpenOrder};

impl Node {
    /// What to tell the engine. Only a clear mismatch fails an order; anything else is tried again.
    pub(super) async fn check_identity(&self, open: OpenOrder) -> Result<Action, NodeError> {
        let service =
            self.services.identity.as_ref().ok_or(NodeError::NoService("identity service"))?;

        for (index, attendee) in open.personal.attendees.iter().enumerate() {
            let document =
                attendee.document.as_ref().filter(|d| d.kind != DocumentKind::Registration);
            let Some(Ok((kind, number))) = document.map(|d| canonical_document(d.kind, &d.number))
            else {
                continue;
            };
            let person = Person {
                key: &open.number.ticket(index),
                name: &attendee.name,
                document_type: kind.name(),
                document_number: &number,
                // The contact's phone need not be this attendee's.
                phone: None,
                phone_verified: false,
                evidence: None,
            };
            if service.check(&person).await? == Verdict::Mismatch {
                return Ok(Action::IdentityChecked { passed: false });
            }
        }
        Ok(Action::IdentityChecked { passed: true })
    }
}
