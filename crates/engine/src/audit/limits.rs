//! Nothing limited is used too often, and no network holds too much unpaid.

use super::{Findings, Scene};
use crate::catalog::Offer;
use crate::people::most_unpaid;
use crate::records::{Hoard, Order};
use crate::values::{KeyedHash, Serial};

#[derive(Default)]
pub(super) struct LimitAudit {
    uses: Vec<Share>,
    unpaid: Vec<Share>,
    debits: Vec<Share>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Share {
    key: KeyedHash,
    /// The limit that the order was taken under, if that is known.
    most: Option<u32>,
    order: Serial,
    count: u32,
}

impl LimitAudit {
    pub fn add(&mut self, order: &Order, offer: &Offer, scene: &Scene) {
        let share = |key, most, count| Share { key, most, order: order.serial, count };
        if order.waits_for_bank() {
            let terms = offer.terms().money.bank.filter(|_| scene.is_current(order));
            let limits = [terms.map(|terms| terms.per_person), terms.map(|terms| terms.per_offer)];
            let keys =
                order.tickets.iter().flat_map(|ticket| ticket.bank_keys().into_iter().zip(limits));
            self.debits.extend(keys.map(|(key, most)| share(key, most.or(Some(u32::MAX)), 1)));
        }
        self.uses.extend(order.counted_uses().map(|used| share(used.key, Some(used.most), 1)));
        for Hoard { key, first, count } in order.hoards() {
            let offer = scene.open_offer(first).filter(|_| scene.is_current(order));
            let most = offer.and_then(|offer| {
                let size = offer.class(&first.class)?.capacity.size();
                Some(most_unpaid(offer.terms(), size, order.channel))
            });
            self.unpaid.push(share(key, most, count));
        }
    }

    pub fn finish(&mut self) -> Findings {
        let uses = excesses(&mut self.uses).map(|(order, sum, most)| {
            (order, format!("its pass, answer, code or phone has {sum} uses, but may have {most}"))
        });
        let unpaid = excesses(&mut self.unpaid).map(|(order, sum, most)| {
            (order, format!("its network holds {sum} tickets unpaid, but may hold {most}"))
        });
        let debits = excesses(&mut self.debits).map(|(order, sum, most)| {
            (
                order,
                format!("{sum} tickets of its person or offer wait for the bank, but {most} may"),
            )
        });
        uses.chain(unpaid).chain(debits).collect()
    }
}

/// Limits can change, so each key is held to the widest that any of its orders was taken under.
fn excesses(shares: &mut [Share]) -> impl Iterator<Item = (Serial, u32, u32)> {
    shares.sort_unstable();
    shares.chunk_by(|a, b| a.key == b.key).filter_map(|shares| {
        let (widest, sum) = (shares.last()?, shares.iter().map(|share| share.count).sum());
        widest.most.filter(|&most| sum > most).map(|most| (widest.order, sum, most))
    })
}
