//! Sends one round of events: several orders at once, and each order's events in turn.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use futures_util::StreamExt;
use futures_util::future::join_all;
use futures_util::stream::FuturesUnordered;
use onsale_providers::{Setback, Undelivered};

use super::Outlet;
use super::buyers::Letter;
use super::log::Happening;
use super::queue::Attempt;
use super::reader::Reader;
use crate::{Node, NodeError, SellerHandle, Sent, SentBy};

const TEXTS_AT_ONCE: usize = 8;

/// What came of one event.
pub(super) enum Delivery {
    Untried,
    /// Nobody need be told.
    NoNews,
    Sent,
    Withheld(Withheld),
    Failed(Setback, String),
}

/// Why a message is never going to be sent.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Withheld {
    TooOld,
    Abroad,
    /// That of its recipient.
    OverBudget,
    OverDailyCap,
}

impl Withheld {
    /// Metrics count it under this.
    pub fn name(self) -> &'static str {
        match self {
            Withheld::TooOld => "too_old",
            Withheld::Abroad => "abroad",
            Withheld::OverBudget => "over_budget",
            Withheld::OverDailyCap => "over_daily_cap",
        }
    }
}

impl From<Result<(), Undelivered>> for Delivery {
    fn from(result: Result<(), Undelivered>) -> Delivery {
        let failed = |Undelivered { error, setback }| Delivery::Failed(setback, error.to_string());
        result.map_or_else(failed, |()| Delivery::Sent)
    }
}

impl From<NodeError> for Delivery {
    fn from(error: NodeError) -> Delivery {
        Delivery::Failed(Setback::Failed, error.to_string())
    }
}

/// An event, with what a buyer is told of it or what has come of it already.
type Parcel = (Happening, Result<Option<Letter>, Delivery>);

impl Reader {
    /// For the orders' histories.
    async fn note_sent(&self, node: &Node, deliveries: &[(Happening, Delivery)]) {
        let by = match self.outlet {
            Outlet::Mail(_) => SentBy::Mail,
            Outlet::Sms(_) => SentBy::Sms,
            Outlet::Webhook(_) | Outlet::StaffMail(_) => return,
        };
        let sent = deliveries.iter().filter_map(|(happening, delivery)| {
            let was_taken = match delivery {
                Delivery::Sent => true,
                Delivery::Withheld(_) | Delivery::Failed(Setback::BadRecipient, _) => false,
                Delivery::Untried | Delivery::NoNews | Delivery::Failed(..) => return None,
            };
            let sent = Sent { at: node.clock().now(), by, about: happening.event.kind, was_taken };
            Some((happening.order(&self.seller), sent))
        });
        self.seller.note_sent(sent.collect()).await;
    }

    pub async fn deliver(
        &mut self,
        node: &Node,
        round: Vec<Happening>,
    ) -> Vec<(Happening, Attempt)> {
        let deliveries = send_all(node, &self.seller, &self.outlet, round).await;
        self.note(node, deliveries.iter().map(|(_, delivery)| delivery).collect());
        self.note_sent(node, &deliveries).await;
        let attempt = |delivery| match delivery {
            Delivery::Untried => Attempt::Untried,
            Delivery::NoNews | Delivery::Withheld(_) => Attempt::Settled,
            Delivery::Failed(Setback::BadRecipient, _) => Attempt::Settled,
            Delivery::Failed(setback, _) => Attempt::Failed(setback),
            Delivery::Sent => Attempt::Taken,
        };
        deliveries.into_iter().map(|(happening, delivery)| (happening, attempt(delivery))).collect()
    }
}

/// Once the destination itself has failed it begins no more, so that a dead one costs one timeout.
async fn send_all(
    node: &Node,
    seller: &SellerHandle,
    outlet: &Outlet,
    round: Vec<Happening>,
) -> Vec<(Happening, Delivery)> {
    let prepare = async |happening: Happening| match outlet {
        Outlet::Webhook(_) => (happening, Ok(None)),
        _ => (happening, node.letter(seller, outlet, &happening).await.map(Some)),
    };
    let mut by_order = BTreeMap::<_, Vec<Parcel>>::new();
    for parcel in join_all(round.into_iter().map(prepare)).await {
        by_order.entry(parcel.0.event.order).or_default().push(parcel);
    }
    let at_once = match outlet {
        Outlet::Webhook(hook) => hook.at_once,
        Outlet::Mail(mailer) | Outlet::StaffMail(mailer) => mailer.at_once,
        Outlet::Sms(_) => TEXTS_AT_ONCE,
    };
    let (has_failed, mut done) = (AtomicBool::new(false), Vec::new());
    let mut under_way = FuturesUnordered::new();
    for parcels in by_order.into_values() {
        if under_way.len() == at_once {
            done.extend(under_way.next().await);
        }
        under_way.push(send_in_turn(node, seller, outlet, parcels, &has_failed));
    }
    done.extend(under_way.collect::<Vec<_>>().await);
    done.into_iter().flatten().collect()
}

async fn send_in_turn(
    node: &Node,
    seller: &SellerHandle,
    outlet: &Outlet,
    parcels: Vec<Parcel>,
    has_failed: &AtomicBool,
) -> Vec<(Happening, Delivery)> {
    let mut done = Vec::new();
    for (happening, letter) in parcels {
        let delivery = match (letter, outlet) {
            (Err(delivery), _) => delivery,
            _ if has_failed.load(Relaxed) || !seller.is_writer() => Delivery::Untried,
            (Ok(Some(letter)), _) => node.send_within_limits(outlet, letter).await,
            (Ok(None), Outlet::Webhook(hook)) => {
                hook.send(&node.event_body(seller, &happening)).await.into()
            }
            (Ok(None), _) => Delivery::NoNews,
        };
        if let Delivery::Failed(Setback::Failed | Setback::Busy(_) | Setback::Gone, _) = delivery {
            has_failed.store(true, Relaxed);
        }
        done.push((happening, delivery));
    }
    done
}
