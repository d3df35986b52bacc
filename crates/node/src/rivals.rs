//! Journeys with different sellers. Each seller decides alone, so a form takes along what the
//! others are known to have sold. Two forms that pass each other are found afterwards, and flagged.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Weak};
use std::time::Duration;

use onsale_engine::people::Travel;
use onsale_engine::values::{KeyedHash, OrderNumber};
use onsale_engine::{Action, Actor, Command, Form, Outcome, Target};
use parking_lot::Mutex;

use crate::cluster::LONGEST_STALL;
use crate::{Node, NodeError, SellerHandle};

const PAUSE: Duration = Duration::from_millis(200);
const AT_ONCE: usize = 256;
/// Only while a seller's database is away do they pile up.
const MOST_UNCHECKED: usize = 1 << 22;

/// People who have got a place on a train, and have not been checked. Every node has every
/// seller's journal, so whichever of two orders it gets later finds the earlier.
#[derive(Default)]
pub(crate) struct Travellers(Mutex<VecDeque<KeyedHash>>);

impl Travellers {
    pub fn add(&self, people: impl IntoIterator<Item = KeyedHash, IntoIter: ExactSizeIterator>) {
        let people = people.into_iter();
        if people.len() > 0 {
            let mut unchecked = self.0.lock();
            let room = MOST_UNCHECKED.saturating_sub(unchecked.len());
            unchecked.extend(people.take(room));
        }
    }
}

impl SellerHandle {
    fn known_among(&self, people: &[KeyedHash]) -> Vec<KeyedHash> {
        let view = self.view();
        people.iter().copied().filter(|&person| view.people.may_contain(person)).collect()
    }

    async fn travels(&self, people: &[KeyedHash]) -> Result<Vec<Travel>, NodeError> {
        let known = self.known_among(people);
        if known.is_empty() {
            return Ok(Vec::new());
        }
        match self.call(Command::Travels(known)).await? {
            Outcome::Travels(travels) => Ok(travels),
            other => unreachable!("asking for travels gave {other:?}"),
        }
    }
}

impl Node {
    fn railways(&self) -> Vec<Arc<SellerHandle>> {
        self.sellers().into_iter().filter(|seller| seller.view().has_trains()).collect()
    }

    /// When `people` are on other sellers' trains. A seller that does not answer is left to the
    /// check afterwards.
    pub(crate) async fn travels_elsewhere(
        &self,
        seller: &SellerHandle,
        people: &[KeyedHash],
    ) -> Vec<Travel> {
        let (mut rivals, mut travels) = (self.railways(), Vec::new());
        rivals.retain(|rival| rival.seller != seller.seller && rival.check_working().is_ok());
        let ask = async {
            let _ = self.refresh_among(Some(&rivals)).await;
            for rival in &rivals {
                travels.extend(rival.travels(people).await.unwrap_or_default());
            }
        };
        let _ = tokio::time::timeout(LONGEST_STALL, ask).await;
        travels
    }

    pub(crate) async fn ask_rivals(&self, seller: &SellerHandle, forms: &mut [Form]) {
        let people: Vec<_> = forms.iter().flat_map(|form| form.people.iter().copied()).collect();
        for travel in self.travels_elsewhere(seller, &people).await {
            let theirs = forms.iter_mut().filter(|form| form.people.contains(&travel.person));
            theirs.for_each(|form| form.elsewhere.push(travel));
        }
    }

    /// Gives those who have to be checked again, because one of their sellers did not answer.
    async fn flag_conflicts(
        &self,
        railways: &[Arc<SellerHandle>],
        people: &[KeyedHash],
    ) -> Vec<KeyedHash> {
        let sellers_of = |person| {
            railways.iter().filter(|seller| seller.view().people.may_contain(person)).count()
        };
        let suspects: Vec<_> =
            people.iter().copied().filter(|&person| sellers_of(person) > 1).collect();
        let (mut travels, mut again) = (Vec::new(), Vec::new());
        for (index, seller) in railways.iter().enumerate() {
            match seller.travels(&suspects).await {
                Ok(found) => travels.extend(found.into_iter().map(|travel| (travel, index))),
                Err(_) => again.extend(seller.known_among(&suspects)),
            }
        }
        travels.sort_by_key(|(travel, _)| travel.person);

        let mut flagged = BTreeSet::new();
        for own in travels.chunk_by(|a, b| a.0.person == b.0.person) {
            for &(travel, index) in own.iter().filter(|(travel, _)| !travel.is_flagged) {
                let times = (travel.departs, travel.arrives);
                let other = own
                    .iter()
                    .find(|(other, at)| *at != index && other.overlaps(travel.person, times));
                let Some(&(other, at)) = other.filter(|_| flagged.insert((index, travel.order)))
                else {
                    continue;
                };
                let (target, actor) = (Target::Serial(travel.order), Actor::Staff);
                let flag = Command::OnOrder { target, actor, action: Action::FlagConflict };
                if let Err(NodeError::Busy | NodeError::Store(_)) = railways[index].call(flag).await
                {
                    again.push(travel.person);
                    continue;
                }
                let [order, other] =
                    [(index, travel.order), (at, other.order)].map(|(index, serial)| {
                        OrderNumber { seller: railways[index].seller.code, serial }.to_string()
                    });
                tracing::warn!(order, other, "one person is on two sellers' trains at once");
            }
        }
        again.sort_unstable();
        again.dedup();
        again
    }
}

pub(crate) async fn run(node: Weak<Node>) {
    while let Some(node) = node.upgrade() {
        let (railways, travellers) = (node.railways(), &node.shared.travellers);
        let unchecked = Vec::from(std::mem::take(&mut *travellers.0.lock()));
        for people in unchecked.chunks(AT_ONCE).filter(|_| railways.len() > 1) {
            travellers.add(node.flag_conflicts(&railways, people).await);
            tokio::task::yield_now().await;
        }
        drop(node);
        tokio::time::sleep(PAUSE).await;
    }
}
