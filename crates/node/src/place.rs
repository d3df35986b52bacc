//! Takes a form to its seller: refuse it from the view if that is certain, else hash, seal, queue.

use std::sync::Arc;

use minicbor::Encode;
use onsale_engine::catalog::Catalog;
use onsale_engine::catalog::Fare;
use onsale_engine::people::DocumentKind;
use onsale_engine::records::{FormKeys, Order, write_versioned};
use onsale_engine::values::{Id, KeyedHash, OrderNumber, Time};
use onsale_engine::{
    Action, Actor, Command, Form, Outcome, Refusal, Target, Wish, check_form_age, resend,
};
use smallvec::SmallVec;

use crate::{Keys, Node, NodeError, Personal, SellerHandle, View};

/// A form whose fields are all well-formed.
pub struct CheckedForm<'a> {
    pub form_id: &'a str,
    pub issued_at: Time,
    pub secret: &'a str,
    pub wish: Wish,
    pub personal: Personal<'a>,
    /// The canonical phone or, without one, address.
    pub contact: Id,
    /// The canonical documents of the contact and of the attendees.
    pub contact_document: Option<(DocumentKind, Id)>,
    pub documents: SmallVec<[(DocumentKind, Id); 2]>,
}

#[derive(Clone, Copy)]
pub struct Sender {
    pub network: KeyedHash,
    /// A throttled sender gets answers to resends, and refusals that are the same for everyone.
    pub is_throttled: bool,
}

pub struct Placed {
    pub number: OrderNumber,
    pub order: Order,
    pub catalog: Arc<Catalog>,
    /// False for a resend.
    pub is_new: bool,
}

/// What a resend is compared on. Its hash is stored, so its encoding is a stored format that has
/// no version: a new field is optional and takes a new number.
#[derive(Encode)]
struct Content<'a> {
    #[n(0)]
    secret: &'a str,
    #[n(1)]
    offer: &'a Id,
    #[n(2)]
    class: &'a Id,
    #[n(3)]
    fares: &'a [Fare],
    #[n(4)]
    personal: &'a Personal<'a>,
    #[n(5)]
    route: Option<(&'a Id, &'a Id, &'a Option<Id>)>,
}

impl Node {
    /// Does at once all that needs `form`. The future that decides it is small, which matters
    /// since the server copies it several times for each request.
    pub fn place<'a>(
        &'a self,
        form: &CheckedForm,
        sender: Sender,
    ) -> Result<impl Future<Output = Result<Placed, NodeError>> + use<'a>, NodeError> {
        let (key, now) = (self.keys.form(form.form_id), self.clock().now());
        let mut sellers = self.sellers();
        let lists =
            |seller: &Arc<SellerHandle>| seller.view().inventory.catalog().lists(&form.wish.offer);
        let lister = sellers.iter().position(lists).map(|index| sellers.swap_remove(index));
        let others: Vec<_> =
            sellers.into_iter().filter(|other| other.view().forms.may_contain(key)).collect();
        // Any seller can tell that an offer does not exist.
        let Some(seller) = lister.or_else(|| others.first().cloned()) else {
            check_form_age(form.issued_at, now)?;
            return Err(Refusal::UnknownOffer.into());
        };
        if others.is_empty() {
            self.refuse_early(&seller.view(), form, key, sender, now)?;
        }
        let (sealed, offer) =
            (Box::new(seal(&self.keys, form, key, sender)), form.wish.offer.clone());
        let keys = sealed.keys;

        Ok(async move {
            if !others.is_empty() {
                Box::pin(check_unused(others, key)).await?;
            }
            let answer = seller.send(Command::Place(sealed))?;
            let (order, is_new) = match answer.await {
                Ok(Outcome::Placed(order)) => (order, true),
                Ok(outcome) => (outcome.into_order().order, false),
                Err(NodeError::Refused(refusal))
                    if may_be_retired(&seller.view(), &offer, &refusal, self.clock().now()) =>
                {
                    let found = Box::pin(self.retired_order(&seller, Target::Form(key))).await?;
                    let order = found.ok_or(refusal)?.order;
                    resend(&keys, &order)?;
                    (order, false)
                }
                Err(error) => return Err(error),
            };
            let number = OrderNumber { seller: seller.seller.code, serial: order.serial };
            let catalog = seller.view().inventory.catalog().clone();
            Ok(Placed { number, order, catalog, is_new })
        })
    }

    /// Refuses, without the writer, a form that cannot succeed and cannot be a resend.
    fn refuse_early(
        &self,
        view: &View,
        form: &CheckedForm,
        key: KeyedHash,
        sender: Sender,
        now: Time,
    ) -> Result<(), NodeError> {
        let verdict = check_form_age(form.issued_at, now)
            .and_then(|()| view.inventory.select(&form.wish, now))
            .and_then(|_| if sender.is_throttled { Err(Refusal::Throttled) } else { Ok(()) });
        let error = match verdict {
            // The writer may be retiring its order this moment, so it has to pass through there.
            Err(refusal) if may_be_retired(view, &form.wish.offer, &refusal, now) => None,
            Err(refusal) => Some(refusal.into()),
            Ok(()) => self.shedding().map(NodeError::Store),
        };
        error.filter(|_| !view.forms.may_contain(key)).map_or(Ok(()), Err)
    }
}

fn seal(keys: &Keys, form: &CheckedForm, key: KeyedHash, sender: Sender) -> Form {
    let (CheckedForm { secret, wish, personal, .. }, mut bytes) = (form, Vec::with_capacity(256));
    let route = wish.route.as_ref().map(|route| (&route.from, &route.to, &route.train));
    let Wish { offer, class, fares, .. } = wish;
    let content = Content { secret, offer, class, fares, personal, route };
    minicbor::encode(content, &mut bytes).expect("writing to memory cannot fail");

    let document = |(kind, number): &(DocumentKind, Id)| keys.document(*kind, number);
    let form_keys = FormKeys {
        form: key,
        content: keys.content(&bytes),
        secret: keys.secret(secret),
        contact: keys.contact(&form.contact),
        network: sender.network,
        contact_document: form.contact_document.as_ref().map(document),
    };
    bytes.clear();
    write_versioned(personal, &mut bytes);
    Form {
        keys: form_keys,
        issued_at: form.issued_at,
        wish: wish.clone(),
        people: form.documents.iter().map(document).collect(),
        sealed: keys.seal(&form_keys, bytes),
        resend_only: sender.is_throttled,
    }
}

/// A form id that one seller knows cannot be used for an offer of another.
async fn check_unused(others: Vec<Arc<SellerHandle>>, form: KeyedHash) -> Result<(), NodeError> {
    let (target, actor, action) = (Target::Form(form), Actor::Staff, Action::Look);
    for other in others {
        match other.call(Command::OnOrder { target, actor, action }).await {
            Ok(_) => return Err(Refusal::FormReused.into()),
            Err(NodeError::Refused(_)) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(())
}

/// Whether a refused form could be the resend of an order that has left memory.
fn may_be_retired(view: &View, offer: &str, refusal: &Refusal, now: Time) -> bool {
    !matches!(refusal, Refusal::SoldOut { .. } | Refusal::FormReused)
        && view.inventory.catalog().has_retired(offer, now)
}

#[cfg(test)]
mod tests {
    use onsale_engine::Route;

    use super::*;
    use crate::{Attendee, Contact, Document};

    /// If this fails, orders that are already stored can no longer be opened or resent.
    #[test]
    fn what_is_stored_of_a_form_never_changes() {
        let keys = Keys::from_bytes(&[7; 48]).unwrap();
        let document = Document { kind: DocumentKind::Passport, number: "e1234567".into() };
        let route = Some(Route { from: "A".into(), to: "B".into(), train: None });
        let fares = smallvec::smallvec![Fare::Child];
        let form = CheckedForm {
            form_id: "9f2c1d7e5b8a4c36",
            issued_at: Time(0),
            secret: "correct-horse",
            wish: Wish { offer: "rail~G1~20300101".into(), class: "second".into(), route, fares },
            personal: Personal {
                contact: Contact {
                    name: "Li".into(),
                    qq: Some("10001".into()),
                    ..Contact::default()
                },
                attendees: vec![Attendee { name: "Mei".into(), document }],
            },
            contact: "10001@qq.com".into(),
            contact_document: None,
            documents: smallvec::smallvec![(DocumentKind::Passport, "E1234567".into())],
        };
        let sender = Sender { network: keys.network(&[192, 0, 2, 1]), is_throttled: false };
        let sealed = seal(&keys, &form, keys.form(form.form_id), sender);
        let hashes = minicbor::to_vec((sealed.keys, sealed.people[0])).unwrap();
        assert_eq!(
            [hex::encode(hashes), hex::encode(sealed.sealed)],
            [
                "82851bd4dfd40836a060d31b2fe12cd8b2e1db621bac013eec8622a4c91b182be056741ec3a61b6befdae029293b291be0cc2ab064dfb878",
                "55fe90292789e161b5bc8d5e33fcb053279230d34d3b247a5e8d41b8f5314125a7a772fd84bc53699da12bae3d98ac00"
            ]
        );
    }
}
