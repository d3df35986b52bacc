//! Works through one kind of call to one provider for one seller, at the provider's pace. Each
//! call has a task of its own, so a slow one delays no other.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::sync::{Arc, Weak};
use std::time::Duration;

use onsale_engine::records::{Destination, Message, Provider};
use onsale_engine::values::{Serial, Time};
use onsale_providers::{Call, Failure, Gateway, ProviderError, Retry};
use parking_lot::Mutex;
use tokio::sync::Semaphore;

use crate::{Allowance, Node, Rate, SellerHandle, Spending};

const AT_ONCE: usize = 128;
/// Small, since an order may change while its message waits for its turn.
const PAGE: u32 = 64;
/// WeChat Pay takes only six failing refunds a second.
const AFTER_FAILURE: Duration = Duration::from_millis(200);
/// A checkout that has failed leaves no message, so its trouble is kept this long for the alert.
const TURNED_AWAY_MS: i64 = 600_000;

/// Since when each kind of call to a provider has only failed, and how.
#[derive(Default)]
pub(crate) struct Troubles(pub Mutex<BTreeMap<Destination, (Time, ProviderError)>>);

/// An order with the index of a payment, and of a refund.
type Subject = (Serial, Option<u8>, Option<u8>);

pub(super) struct Lane {
    node: Weak<Node>,
    pub seller: Arc<SellerHandle>,
    pub gateway: Arc<dyn Gateway>,
    pub provider: Provider,
    pub call: Call,
    turns: Arc<Semaphore>,
    /// What is not to be asked about before a time.
    resting: Mutex<HashMap<Subject, Time>>,
    slow_until_ms: AtomicI64,
}

/// Sellers can be added at any time.
pub(crate) async fn start_lanes(weak: Weak<Node>) {
    let mut known = Vec::new();
    while let Some(node) = weak.upgrade() {
        for seller in node
            .sellers()
            .into_iter()
            .filter(|seller| !known.contains(&seller.seller.code))
            .collect::<Vec<_>>()
        {
            known.push(seller.seller.code);
            for (provider, gateway) in node.accounts(&seller).gateways() {
                for call in [Call::Open, Call::Query, Call::Close, Call::Refund] {
                    let (resting, slow_until_ms) = Default::default();
                    let (node, seller, gateway) = (weak.clone(), seller.clone(), gateway.clone());
                    let turns = Arc::new(Semaphore::new(AT_ONCE));
                    tokio::spawn(
                        Arc::new(Lane {
                            node,
                            seller,
                            gateway,
                            provider,
                            call,
                            turns,
                            resting,
                            slow_until_ms,
                        })
                        .run(),
                    );
                }
            }
        }
        drop(node);
        tokio::time::sleep(Duration::from_millis(200)).await;
    }
}

impl Lane {
    fn destination(&self) -> Destination {
        match self.call {
            Call::Open => Destination::Checkouts(self.provider),
            Call::Query => Destination::Polls(self.provider),
            Call::Close => Destination::Closings(self.provider),
            Call::Refund => Destination::Refunds(self.provider),
        }
    }

    async fn run(self: Arc<Lane>) {
        // Somebody is waiting for a checkout, and for nothing else.
        let pause = Duration::from_millis(if self.call == Call::Open { 25 } else { 500 });
        while let Some(node) = self.node.upgrade() {
            let started = std::time::Instant::now();
            let paced = self.sweep(&node).await;
            drop(node);
            // Passing over what rests must stay a small part of the writer's work.
            tokio::time::sleep(if paced {
                pause
            } else {
                pause.max(started.elapsed() * 20).min(pause * 10)
            })
            .await;
        }
    }

    /// Starts a call for each message that is due, and says whether there was any. It ends even
    /// while new ones keep coming, since only the next sweep goes back to those that rest.
    async fn sweep(self: &Arc<Lane>, node: &Arc<Node>) -> bool {
        let (mut after, mut has_called, now) = (None, false, node.clock().now());
        self.resting.lock().retain(|_, until| now < *until);
        // Buyers are served in the order in which they came, also after a call was throttled.
        let is_due_again = || self.call == Call::Open && now < node.clock().now();
        while !(has_called && is_due_again())
            && after.is_none_or(|last: Message| last.due <= now)
            && let Some(page) =
                node.read_outbox(&self.seller, self.destination(), &mut after, PAGE).await
        {
            for (message, stored) in page {
                if !self.claim(message) {
                    continue;
                }
                let Ok(turn) = self.turns.clone().acquire_owned().await else { break };
                self.await_pace(node).await;
                has_called = true;
                let (lane, node) = (self.clone(), node.clone());
                tokio::spawn(async move {
                    // Another node may have become the writer meanwhile.
                    let rest = match lane.seller.is_writer() {
                        true => lane.carry_out(&node, message, stored.order).await,
                        false => 0,
                    };
                    lane.rest(message, node.clock().now(), rest);
                    drop(turn);
                });
            }
        }
        let since_failure_ms = node.clock().now_ms() - self.slow_until_ms.load(Relaxed);
        let is_recent = self.call == Call::Open && since_failure_ms < TURNED_AWAY_MS;
        if self.seller.progress.outbox_len(self.destination()) == 0 && !is_recent {
            self.seller.progress.troubles.0.lock().remove(&self.destination());
        }
        has_called
    }

    /// One payment has one call under way at a time.
    fn claim(&self, Message { order, attempt, refund, .. }: Message) -> bool {
        let mut resting = self.resting.lock();
        let is_free =
            [refund, None].iter().all(|&refund| !resting.contains_key(&(order, attempt, refund)));
        resting.extend(is_free.then_some(((order, attempt, None), Time::NEVER)));
        is_free
    }

    fn rest(&self, Message { order, attempt, refund, .. }: Message, now: Time, seconds: u32) {
        let mut resting = self.resting.lock();
        resting.insert((order, attempt, None), now.plus(self.gateway.refund_spacing_seconds()));
        resting.insert((order, attempt, refund), now.plus(seconds.max(1)));
    }

    /// Sellers that share an account share its pace, also across nodes.
    pub async fn await_pace(&self, node: &Node) {
        let owner = node.accounts(&self.seller).owner.as_deref().unwrap_or_default();
        let key = node.keys.key_holder(owner).within(&self.destination().name());
        let rate =
            vec![(key, Rate::of(2, Duration::from_secs(2) / self.gateway.pace(self.call).max(1)))];
        loop {
            let now_ms = node.clock().now_ms();
            let wait = match u64::try_from(self.slow_until_ms.load(Relaxed) - now_ms) {
                Ok(ms) if ms > 0 => Some(Duration::from_millis(ms)),
                _ => {
                    let shared =
                        node.spend(Allowance::Payments, Spending::Take, rate.clone()).await;
                    // Another seller's outage must not stop this one's payments.
                    let own = |_| {
                        node.shared.allowances.spend(
                            Allowance::Payments,
                            Spending::Take,
                            &rate,
                            now_ms,
                        )
                    };
                    shared.unwrap_or_else(own).map(|(_, wait)| wait)
                }
            };
            match wait {
                Some(wait) => tokio::time::sleep(wait).await,
                None => return,
            }
        }
    }

    /// Slows the lane down after a failure, and keeps it for the alerts.
    pub fn note<T>(&self, node: &Node, result: Result<T, Failure>) -> Result<T, Failure> {
        let (mut troubles, destination) =
            (self.seller.progress.troubles.0.lock(), self.destination());
        let Err(Failure { error, retry }) = &result else {
            troubles.remove(&destination);
            return result;
        };
        let pause = match *retry {
            Retry::After(pause) => pause.min(Duration::from_secs(60)),
            // What is wrong with one buyer's payment must not slow down the others'.
            Retry::Never if self.call != Call::Refund => Duration::ZERO,
            _ => AFTER_FAILURE,
        };
        self.slow_until_ms.fetch_max(node.clock().now_ms() + pause.as_millis() as i64, Relaxed);
        let earlier = troubles.remove(&destination);
        if earlier.as_ref().is_none_or(|(_, known)| known != error) {
            let (seller, destination) = (self.seller.seller.id.as_str(), destination.name());
            tracing::warn!(
                seller,
                destination,
                error = error.to_string(),
                "a call to a provider has failed"
            );
        }
        troubles.insert(
            destination,
            (earlier.map_or(node.clock().now(), |(since, _)| since), error.clone()),
        );
        result
    }
}
