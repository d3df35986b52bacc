//! Staff's changes: the controls of a sale, the keys of institutions and clerks, and people
//! without documents.

use std::sync::Arc;

use onsale_engine::people::fold_name;
use onsale_engine::records::{Channel, KeyHolder};
use onsale_engine::values::{Id, KeyedHash};
use onsale_engine::{Actor, Command, Release, StaffChange};
use onsale_store::Seller;

use crate::keys::random;
use crate::{Node, NodeError, SellerHandle, Sender};

/// Every key starts with it.
pub const KEY_PREFIX: &str = "osk_";

/// A valid key of an institution or a clerk.
#[derive(Clone)]
pub struct Key {
    /// None for a member of staff who sells for all.
    pub seller: Option<Seller>,
    pub name: Id,
    pub is_clerk: bool,
    /// Stands for its holder, also after the key has been replaced.
    pub hash: KeyedHash,
}

impl Key {
    pub fn is_for(&self, seller: &str) -> bool {
        self.seller.as_ref().is_none_or(|own| own.id.as_str() == seller)
    }

    pub fn actor(&self) -> Actor {
        if self.is_clerk { Actor::Clerk(self.hash) } else { Actor::Institution(self.hash) }
    }

    pub fn sender(self: Box<Key>) -> Sender {
        let channel = if self.is_clerk { Channel::Clerk } else { Channel::Institution };
        Sender { network: self.hash, channel, key: Some(self), is_throttled: false, is_shed: false }
    }
}

pub(crate) async fn change(seller: &SellerHandle, change: StaffChange) -> Result<(), NodeError> {
    seller.call(Command::Change(change)).await.map(drop)
}

impl Node {
    /// `target` is an event, a timetable, a run or an exam.
    pub async fn pause(&self, target: Id, paused: bool) -> Result<(), NodeError> {
        self.free_stock(&*self.seller_of(&target)?, StaffChange::Pause { target, paused }).await
    }

    pub async fn release(&self, target: Id, class: Id, what: Release) -> Result<(), NodeError> {
        self.free_stock(&*self.seller_of(&target)?, StaffChange::Release { target, class, what })
            .await
    }

    /// A change that may fill entries of a waitlist, which then get some money back.
    async fn free_stock(&self, seller: &SellerHandle, what: StaffChange) -> Result<(), NodeError> {
        change(seller, what).await?;
        self.settle_test_refunds(seller).await;
        Ok(())
    }

    /// The seller of that name or, without one, the only seller.
    pub fn named_seller(&self, name: Option<&str>) -> Result<Arc<SellerHandle>, NodeError> {
        let sellers = self.sellers();
        let named = sellers.iter().find(|handle| match name {
            Some(name) => handle.seller.id.as_str() == name,
            None => sellers.len() == 1,
        });
        let all = || sellers.iter().map(|handle| handle.seller.id.clone()).collect();
        named.cloned().ok_or_else(|| NodeError::WhichSeller(all()))
    }

    /// Gives the new key, which is not stored. An earlier key of that name stops working.
    pub async fn issue_key(
        &self,
        seller: Option<&str>,
        name: Id,
        is_clerk: bool,
    ) -> Result<String, NodeError> {
        let key = format!("{KEY_PREFIX}{}", hex::encode(*random::<24>()));
        let holder = KeyHolder { name, is_clerk, digest: blake3::hash(key.as_bytes()).into() };
        change(&*self.named_seller(seller)?, StaffChange::IssueKey(holder)).await?;
        Ok(key)
    }

    pub async fn revoke_key(&self, seller: Option<&str>, name: Id) -> Result<(), NodeError> {
        change(&*self.named_seller(seller)?, StaffChange::RevokeKey(name)).await
    }

    /// By seller and name.
    pub fn list_keys(&self) -> Vec<Key> {
        let mut keys = Vec::new();
        for handle in self.sellers() {
            let view = handle.view();
            keys.extend(
                view.inventory.facts.key_holders().map(|holder| self.key_of(&handle, holder)),
            );
        }
        keys.sort_by_cached_key(|key| (key.seller.clone().map(|own| own.id), key.name.clone()));
        keys
    }

    pub fn find_key(&self, key: &[u8]) -> Option<Key> {
        let digest = blake3::hash(key).into();
        self.sellers().iter().find_map(|handle| {
            handle
                .view()
                .inventory
                .facts
                .key_holder(&digest)
                .map(|holder| self.key_of(handle, holder))
        })
    }

    fn key_of(&self, handle: &SellerHandle, holder: &KeyHolder) -> Key {
        let (seller, name) = (handle.seller.clone(), holder.name.clone());
        let hash = self.keys.key_holder(&format!("{} {name}", seller.id));
        Key { seller: Some(seller), name, is_clerk: holder.is_clerk, hash }
    }

    /// Registers a person, or strikes them off, and gives their number. The same name and birth
    /// date always give the same number, so nobody gets two by asking twice; `mark` tells
    /// namesakes apart.
    pub async fn register(
        &self,
        seller: Option<&str>,
        (name, born, mark): (&str, jiff::civil::Date, &str),
        is_registered: bool,
    ) -> Result<String, NodeError> {
        let number = self.keys.registration_number(name, &format!("{born} {}", fold_name(mark)));
        let person = self.keys.registration(&number, name);
        let seller = self.named_seller(seller)?;
        if !is_registered && !seller.view().inventory.facts.is_registered(person) {
            return Err(onsale_engine::Denial::NotRegistered.into());
        }
        change(&seller, StaffChange::Register { person, is_registered }).await?;
        Ok(number)
    }
}
