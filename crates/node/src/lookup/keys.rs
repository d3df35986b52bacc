//! The keys under which an order is found, and those that a typed query can mean. They are stored,
//! so a change of spelling needs another name for the index.

use onsale_engine::people::{
    DocumentKind, canonical_document, canonical_email, canonical_phone, canonical_qq, fold_name,
};
use onsale_engine::records::Order;
use onsale_engine::values::{Id, KeyedHash};

use crate::{Keys, Node, Personal};

/// What an order is about. It can be told without unsealing it.
#[derive(Clone, PartialEq)]
pub(super) enum Subject {
    Offer(Id),
    Exam(Id),
    Conflict,
}

impl Subject {
    /// Some come twice.
    pub fn all_of(order: &Order) -> impl Iterator<Item = Subject> {
        let tickets = order.tickets.iter().chain(order.awaited().flatten());
        (tickets.map(|ticket| Subject::Offer(ticket.offer.clone())))
            .chain(order.application().map(|own| Subject::Exam(own.exam.clone())))
            .chain(order.extra().has_conflict.then_some(Subject::Conflict))
    }

    pub fn key(&self, keys: &Keys) -> KeyedHash {
        match self {
            Subject::Offer(id) => keys.form(id).within("offer"),
            Subject::Exam(id) => keys.form(id).within("exam"),
            Subject::Conflict => keys.form("").within("conflict"),
        }
    }
}

impl Node {
    fn reference_key(&self, reference: &str) -> KeyedHash {
        self.keys.answer(reference).within("reference")
    }

    fn contact_keys(
        &self,
        [phone, email, qq]: [Option<&str>; 3],
    ) -> impl Iterator<Item = KeyedHash> + use<'_> {
        let home = self.services.messaging.calling_code;
        let contacts = [
            phone.and_then(|phone| canonical_phone(phone, home).ok()).map(String::from),
            email.and_then(|email| canonical_email(email).ok()),
            qq.and_then(|qq| canonical_qq(qq).ok()),
        ];
        contacts.into_iter().flatten().map(|contact| self.keys.contact(&contact))
    }

    /// Those of its people and its payments. Some come twice.
    pub(super) fn personal_keys(&self, order: &Order, personal: &Personal) -> Vec<KeyedHash> {
        let Personal { contact, attendees, customer_id, reference, .. } = personal;
        let names = attendees.iter().map(|attendee| &attendee.name).chain([&contact.name]);
        // A ticket without a document has the hash of what stands in for one.
        let documents = order.tickets.iter().zip(attendees).filter(|(_, a)| a.document.is_some());
        let references = (order.payments.iter().filter_map(|payment| payment.reference.as_deref()))
            .chain(reference.as_deref())
            .chain(customer_id.as_deref());
        let contacts = [&contact.phone, &contact.email, &contact.qq].map(Option::as_deref);
        (names.filter(|name| !name.is_empty()).map(|name| self.keys.name(name)))
            .chain(documents.map(|(ticket, _)| ticket.person))
            .chain(order.keys.contact_document)
            .chain(self.contact_keys(contacts))
            .chain(references.map(|reference| self.reference_key(reference)))
            .collect()
    }

    /// Nobody says what kind of thing `text` is, so it is each kind that it could be.
    pub(super) fn query_keys(&self, text: &str) -> Vec<KeyedHash> {
        let documents = DocumentKind::ALL.map(|kind| canonical_document(kind, text));
        let documents = documents.into_iter().flatten();
        // A number that was copied from a message has lost its plus.
        let from_abroad = format!("+{text}");
        let mut keys: Vec<_> = (documents.map(|(kind, number)| self.keys.document(kind, &number)))
            .chain(self.contact_keys([Some(text); 3]))
            .chain(self.contact_keys([Some(&from_abroad), None, None]))
            .chain((!fold_name(text).is_empty()).then(|| self.keys.name(text)))
            .chain([self.reference_key(text)])
            .collect();
        keys.sort_unstable();
        keys.dedup();
        keys
    }
}
