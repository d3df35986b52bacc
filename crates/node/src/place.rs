//! Takes a form to its seller: refuse it from the view if that is certain, else hash, seal, queue.

use std::sync::Arc;

use onsale_engine::catalog::Catalog;
use onsale_engine::people::DocumentKind;
use onsale_engine::records::{FormKeys, Order, encode_versioned};
use onsale_engine::values::{Id, KeyedHash, OrderNumber, Time};
use onsale_engine::{
    Action, Actor, Command, Form, Outcome, Refusal, Target, Wish, check_form_age, resend,
};
use smallvec::SmallVec;

use crate::{Node, NodeError, Personal, SellerHandle};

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

impl Node {
    pub async fn place(&self, form: &CheckedForm<'_>, sender: Sender) -> Result<Placed, NodeError> {
        let (key, now) = (self.keys.form(form.form_id), self.clock().now());
        let mut lister = None;
        let mut others_that_may_know = SmallVec::<[_; 1]>::new();
        for handle in self.sellers() {
            let view = handle.view();
            let may_know = view.forms.may_contain(key);
            let lists = lister.is_none() && view.inventory.catalog().lists(&form.wish.offer);
            // The view can refuse whatever is not a resend.
            let verdict = (lists && !may_know).then(|| {
                check_form_age(form.issued_at, now)?;
                view.inventory.select(&form.wish, now)?;
                if sender.is_throttled { Err(Refusal::Throttled) } else { Ok(()) }
            });
            drop(view);
            if lists {
                lister = Some((handle, verdict));
            } else if may_know {
                others_that_may_know.push(handle);
            }
        }
        for other in others_that_may_know {
            Box::pin(check_unused(&other, key)).await?;
        }
        let Some((seller, verdict)) = lister else {
            check_form_age(form.issued_at, now)?;
            return Err(Refusal::UnknownOffer.into());
        };

        let answer = match verdict {
            // The writer may be retiring the order this moment, so that case has to pass through it.
            Some(Err(refusal)) if !may_be_retired(&seller, form, &refusal, now) => {
                return Err(refusal.into());
            }
            Some(Ok(())) if let Some(cause) = self.shedding() => Err(NodeError::Store(cause)),
            Some(_) | None => {
                seller.call(Command::Place(Box::new(self.seal(form, key, sender)))).await
            }
        };
        let (order, is_new) = match answer {
            Ok(Outcome::Placed(order)) => (order, true),
            Ok(outcome) => (outcome.into_order().order, false),
            Err(NodeError::Refused(refusal))
                if may_be_retired(&seller, form, &refusal, self.clock().now()) =>
            {
                let found = Box::pin(self.retired_order(&seller, Target::Form(key))).await?;
                let order = found.ok_or(refusal)?.order;
                resend(&self.seal(form, key, sender).keys, &order)?;
                (order, false)
            }
            Err(error) => return Err(error),
        };
        let number = OrderNumber { seller: seller.seller.code, serial: order.serial };
        let catalog = seller.view().inventory.catalog().clone();
        Ok(Placed { number, order, catalog, is_new })
    }

    fn seal(&self, form: &CheckedForm, key: KeyedHash, sender: Sender) -> Form {
        let (keys, wish) = (&self.keys, &form.wish);
        let personal = encode_versioned(&form.personal);
        let fares: SmallVec<[u8; 8]> = wish.fares.iter().map(|&fare| fare as u8).collect();
        let [from, to, train] = wish.route.as_ref().map_or([""; 3], |route| {
            [&route.from, &route.to, route.train.as_deref().unwrap_or("")]
        });
        let texts = [form.secret, &wish.offer, &wish.class, from, to, train].map(str::as_bytes);
        let [secret, offer, class, from, to, train] = texts;
        let document = |(kind, number): &(DocumentKind, Id)| keys.document(*kind, number);
        let form_keys = FormKeys {
            form: key,
            content: keys.content(&[secret, offer, class, from, to, train, &fares, &personal]),
            secret: keys.secret(form.secret),
            contact: keys.contact(&form.contact),
            network: sender.network,
            contact_document: form.contact_document.as_ref().map(document),
        };
        Form {
            keys: form_keys,
            issued_at: form.issued_at,
            wish: wish.clone(),
            people: form.documents.iter().map(document).collect(),
            sealed: keys.seal(&form_keys, personal),
            resend_only: sender.is_throttled,
        }
    }
}

/// A form id that one seller knows cannot be used for an offer of another.
async fn check_unused(seller: &SellerHandle, form: KeyedHash) -> Result<(), NodeError> {
    let (target, actor, action) = (Target::Form(form), Actor::Staff, Action::Look);
    match seller.call(Command::OnOrder { target, actor, action }).await {
        Ok(_) => Err(Refusal::FormReused.into()),
        Err(NodeError::Refused(_)) => Ok(()),
        Err(error) => Err(error),
    }
}

/// Whether a refused form could be the resend of an order that has left memory.
fn may_be_retired(seller: &SellerHandle, form: &CheckedForm, refusal: &Refusal, now: Time) -> bool {
    !matches!(refusal, Refusal::SoldOut { .. } | Refusal::FormReused)
        && seller.view().inventory.catalog().has_retired(&form.wish.offer, now)
}
