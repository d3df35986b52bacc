//! Calls on orders that exist, whether they are in memory or have retired to the tables.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use onsale_engine::catalog::Catalog;
use onsale_engine::people::{canonical_document, names_match};
use onsale_engine::records::{Order, Sealed};
use onsale_engine::values::{KeyedHash, OrderNumber, Serial};
use onsale_engine::{
    Action, Actor, Amendment, Buyer, Command, Outcome, Refusal, StoredOrder, Target, opened_by,
};
use onsale_store::{Snapshot, StoreError};

use crate::accounts::Member;
use crate::error::is_absence;
use crate::{Key, Node, NodeError, Personal, SellerHandle, Watch};

/// An order with its personal data unsealed, and the catalog that tells about its tickets.
pub struct OpenOrder {
    pub number: OrderNumber,
    pub order: Order,
    pub personal: Personal<'static>,
    pub place: Option<u32>,
    /// See [`StoredOrder::places`].
    pub places: Vec<u32>,
    /// What staff have written on it: a reviewer's reason, or a parcel's number.
    pub remark: Option<String>,
    pub catalog: Arc<Catalog>,
    /// `personal`, as the engine has it.
    sealed: Vec<u8>,
}

impl Node {
    /// `id` is an order's number or its form id.
    pub async fn act(
        &self,
        id: &str,
        actor: Actor,
        action: Action,
    ) -> Result<OpenOrder, NodeError> {
        self.act_among(id, actor, action, |_| true).await
    }

    /// A key opens only the orders of its own seller.
    pub async fn act_with(
        &self,
        key: &Key,
        id: &str,
        action: Action,
    ) -> Result<OpenOrder, NodeError> {
        self.act_among(id, key.actor(), action, |seller| key.is_for(&seller.seller.id)).await
    }

    /// And so does a member of staff.
    pub async fn act_for(
        &self,
        member: &Member,
        id: &str,
        actor: Actor,
        action: Action,
    ) -> Result<OpenOrder, NodeError> {
        self.act_among(id, actor, action, |seller| member.may_see(&seller.seller.id)).await
    }

    async fn act_among(
        &self,
        id: &str,
        actor: Actor,
        action: Action,
        among: impl Fn(&SellerHandle) -> bool,
    ) -> Result<OpenOrder, NodeError> {
        if let Some(number) = OrderNumber::parse(id) {
            let seller = self.seller_of_order(number).await.filter(|seller| among(seller));
            return self
                .act_at(
                    &*seller.ok_or(Refusal::UnknownOrder)?,
                    Target::Serial(number.serial),
                    actor,
                    action,
                )
                .await;
        }
        Box::pin(self.act_on_form(self.keys.form(id), actor, action, among)).await
    }

    async fn act_on_form(
        &self,
        form: KeyedHash,
        actor: Actor,
        action: Action,
        among: impl Fn(&SellerHandle) -> bool,
    ) -> Result<OpenOrder, NodeError> {
        let is_known = |seller: &SellerHandle| {
            seller.is_promised(form) || seller.view().forms.may_contain(form)
        };
        if self.is_clustered() && !self.sellers().iter().any(|seller| is_known(seller)) {
            Box::pin(self.try_refresh()).await;
        }
        let mut sellers = self.sellers();
        sellers.retain(|seller| among(seller));
        sellers.sort_by_cached_key(|seller| !is_known(seller));
        for seller in sellers {
            if seller.peer.is_some()
                && (seller.is_promised(form) || !is_known(&seller))
                && let Some(open) =
                    Box::pin(self.open_promised(&seller, form, actor, &action)).await?
            {
                return Ok(open);
            }
            match self.act_at(&seller, Target::Form(form), actor, action.clone()).await {
                Err(NodeError::Refused(Refusal::UnknownOrder)) => {}
                answer => return answer,
            }
        }
        Err(Refusal::UnknownOrder.into())
    }

    /// A form that was answered 202 and is still in the inbox. It can only be looked at.
    async fn open_promised(
        &self,
        seller: &SellerHandle,
        form: KeyedHash,
        actor: Actor,
        action: &Action,
    ) -> Result<Option<OpenOrder>, NodeError> {
        seller.refresh().await?;
        let promised = seller.promised_order(form, self.clock().now());
        // A resend of it may have been promised while it was being decided.
        let promised = promised.filter(|_| !seller.view().forms.may_contain(form));
        match promised.filter(|stored| actor.may_open(&stored.order)) {
            Some(stored) if *action == Action::Look => Ok(Some(self.open(seller, stored)?)),
            Some(_) => Err(NodeError::Unnumbered),
            None => Ok(None),
        }
    }

    /// Another node may have added it a moment ago.
    pub(crate) async fn seller_of_order(&self, number: OrderNumber) -> Option<Arc<SellerHandle>> {
        if let Some(seller) = self.seller(number.seller) {
            return Some(seller);
        }
        Box::pin(self.try_refresh()).await;
        self.seller(number.seller)
    }

    /// The caller has opened the order. None if it has too many watchers.
    pub fn watch(&self, number: OrderNumber) -> Option<Watch> {
        Watch::new(self.seller(number.seller)?, number.serial)
    }

    pub async fn act_on(
        &self,
        number: OrderNumber,
        actor: Actor,
        action: Action,
    ) -> Result<OpenOrder, NodeError> {
        let seller = self.seller_of_order(number).await.ok_or(Refusal::UnknownOrder)?;
        self.act_at(&seller, Target::Serial(number.serial), actor, action).await
    }

    async fn act_at(
        &self,
        seller: &SellerHandle,
        target: Target,
        actor: Actor,
        action: Action,
    ) -> Result<OpenOrder, NodeError> {
        let call = |target| seller.call(Command::OnOrder { target, actor, action: action.clone() });
        let mut stored = match call(target).await {
            // A wrong secret takes this way too, so that it looks like an unknown order.
            Err(NodeError::Refused(Refusal::UnknownOrder)) if !actor.is_confined() => {
                let retired = Box::pin(self.retired_order(seller, target)).await?;
                let retired = retired.filter(|stored| actor.may_open(&stored.order));
                let retired = retired.ok_or(Refusal::UnknownOrder)?;
                match action {
                    Action::Look => retired,
                    _ => Box::pin(call(Target::Retired(retired.order.serial))).await?.into_order(),
                }
            }
            answer => answer?.into_order(),
        };
        // What is seldom needed is boxed, so that the future of each call stays small.
        if action != Action::Look {
            if stored.order.refunds().next().is_some() {
                stored = Box::pin(self.send_refunds(seller, stored)).await?;
            }
            self.settle_test_refunds(seller).await;
        }
        Ok(self.open(seller, stored)?)
    }

    pub(crate) async fn retired_order(
        &self,
        seller: &SellerHandle,
        target: Target,
    ) -> Result<Option<StoredOrder>, NodeError> {
        self.read_retired(seller, move |tables| match target {
            Target::Serial(serial) | Target::Retired(serial) => tables.order(serial),
            Target::Form(form) => {
                let found = tables.retired_orders(form)?;
                Ok(found.into_iter().rfind(|stored| stored.order.keys.form == form))
            }
        })
        .await
    }

    /// Spares the tables until an order has left memory.
    async fn read_retired<T: Default + Send + 'static>(
        &self,
        seller: &SellerHandle,
        read: impl FnOnce(&dyn Snapshot) -> Result<T, StoreError> + Send + 'static,
    ) -> Result<T, NodeError> {
        match seller.progress.has_retired.load(Relaxed) {
            true => self.read_tables(seller, read).await,
            false => Ok(T::default()),
        }
    }

    /// The orders, newest first, that have the buyer's secret and this name with this document.
    pub async fn find(
        &self,
        name: &str,
        document: KeyedHash,
        buyer: Buyer,
    ) -> Result<Vec<OpenOrder>, NodeError> {
        let (mut found, mut why_none) = (Vec::new(), NodeError::from(Refusal::UnknownOrder));
        for seller in self.sellers() {
            let orders = match self.opened_at(&seller, document, buyer).await {
                // One database's outage must not keep buyers from their orders in the others.
                Err(NodeError::Store(cause)) if is_absence(&cause) => {
                    why_none = NodeError::Store(cause);
                    continue;
                }
                orders => orders?,
            };
            for stored in orders.into_values().rev() {
                let open = self.open(&seller, stored)?;
                if self.names(&open.personal, name, document) {
                    found.push(open);
                }
            }
        }
        found.sort_by_key(|open| std::cmp::Reverse(open.order.placed_at));
        if found.is_empty() { Err(why_none) } else { Ok(found) }
    }

    async fn opened_at(
        &self,
        seller: &SellerHandle,
        document: KeyedHash,
        buyer: Buyer,
    ) -> Result<BTreeMap<Serial, StoredOrder>, NodeError> {
        let Outcome::Orders(live) = seller.call(Command::Find { document, buyer }).await? else {
            unreachable!("a search gives orders");
        };
        let retired = match buyer.confined_to {
            None => {
                let key = document.with(buyer.secret);
                self.read_retired(seller, move |tables| tables.retired_orders(key)).await?
            }
            Some(_) => Vec::new(),
        };
        let retired = retired.into_iter().filter(|s| opened_by(&s.order, document, buyer));
        // Memory comes last, since it has the later version of an order that was recalled.
        Ok(retired.chain(live).map(|s| (s.order.serial, s)).collect())
    }

    fn names(
        &self,
        Personal { contact, attendees, .. }: &Personal,
        name: &str,
        document: KeyedHash,
    ) -> bool {
        let attendees =
            attendees.iter().filter_map(|one| Some((&one.name, one.document.as_ref()?)));
        let contact = contact.document.as_ref().map(|document| (&contact.name, document));
        attendees.chain(contact).any(|(their_name, theirs)| {
            let theirs = canonical_document(theirs.kind, &theirs.number);
            names_match(their_name, name)
                && theirs.is_ok_and(|(kind, number)| self.keys.document(kind, &number) == document)
        })
    }

    pub(crate) fn open(
        &self,
        seller: &SellerHandle,
        stored: StoredOrder,
    ) -> Result<OpenOrder, StoreError> {
        let number = OrderNumber { seller: seller.seller.code, serial: stored.order.serial };
        let personal = self.keys.unseal(&stored).ok_or_else(|| {
            StoreError::Damaged(format!("the personal data of order {number} cannot be unsealed"))
        })?;
        let catalog = seller.view().inventory.catalog().clone();
        let StoredOrder { order, place, places, sealed, .. } = stored;
        let reason = order.application().and_then(|application| application.reason.as_ref());
        let remark = reason.or(order
            .extra()
            .shipment
            .as_ref()
            .and_then(|shipment| shipment.tracking.as_ref()));
        let remark = remark.and_then(|sealed| self.keys.unseal_beside(&order, sealed));
        Ok(OpenOrder { number, order, personal, place, places, remark, catalog, sealed })
    }

    pub(crate) fn amendment(&self, open: &OpenOrder, new: &Personal) -> Amendment {
        Amendment { old: Sealed(open.sealed.clone()), new: self.keys.seal_beside(&open.order, new) }
    }
}
