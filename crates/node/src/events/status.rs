//! What staff see of the readers, and how they move one.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use onsale_engine::StaffChange;
use onsale_engine::records::Cursor;
use onsale_engine::values::{Id, Time};
use onsale_providers::Setback;
use prometheus_client::encoding::DescriptorEncoder;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::registry::Registry;

use super::deliver::{Delivery, Withheld};
use super::reader::{Reader, keep};
use super::{Outlet, WEBHOOK};
use crate::metrics::gauges;
use crate::seller::Lane;
use crate::{AtScrape, Node, NodeError, SellerHandle};

const FAILING_SECONDS: u32 = 30;
const BEHIND_SECONDS: u32 = 15 * 60;
/// For how long a loss keeps the alert up.
const LOSS_SECONDS: u32 = 10 * 60;
/// So many refused recipients in a row are more likely the fault of the configuration.
const SUSPICIOUS_REFUSALS: u32 = 10;

pub(super) type Deliveries = Family<[(&'static str, String); 2], Counter>;

#[derive(Clone, Default)]
pub(super) struct Health {
    /// Up to a second ahead of the journal's.
    pub cursor: Cursor,
    /// When the first event that waits for its turn happened.
    pub oldest: Option<Time>,
    pub failing_since: Option<Time>,
    pub refusals_in_a_row: u32,
    /// The latest loss that staff should hear of.
    pub loss: Option<(Time, String)>,
}

pub struct ReaderStatus {
    pub seller: Id,
    /// None for mail and texts.
    pub webhook: Option<String>,
    /// As it is in the journal, so that every node shows the same.
    pub cursor: Cursor,
    /// The events that it is not done with, whether or not it wants them.
    pub backlog: u64,
}

pub struct SellersWebhook(Arc<SellerHandle>, Outlet);

impl SellersWebhook {
    pub fn last_event(&self) -> u64 {
        self.0.progress.last_event.load(Relaxed)
    }
}

impl Health {
    pub fn note_success(&mut self) {
        (self.failing_since, self.cursor.failure) = (None, None);
    }

    fn trouble(&self, now: Time) -> Option<String> {
        let is_over =
            |since: Option<Time>, seconds| since.is_some_and(|at| at.plus(seconds) <= now);
        if self.cursor.is_off || is_over(self.failing_since, FAILING_SECONDS) {
            Some(format!(
                "takes nothing: {}",
                self.cursor.failure.as_deref().unwrap_or("it is off")
            ))
        } else if is_over(self.oldest, BEHIND_SECONDS) {
            let remedy = self.cursor.failure.as_deref().unwrap_or("raise `at_once`");
            Some(format!("is over {} minutes behind: {remedy}", BEHIND_SECONDS / 60))
        } else {
            self.loss.clone().filter(|(at, _)| now < at.plus(LOSS_SECONDS)).map(|(_, loss)| loss)
        }
    }
}

impl Reader {
    fn count(&self, node: &Node, outcome: &str) {
        let destination = self.health.cursor.reader.to_string();
        let labels = [("destination", destination), ("outcome", outcome.to_owned())];
        node.readers.deliveries.get_or_create(&labels).inc();
    }

    /// Counts a round, and logs a failure that is not the one before.
    pub fn note(&mut self, node: &Node, deliveries: Vec<&Delivery>) {
        let (now, mut failure, mut is_alive) = (node.clock().now(), None, false);
        for delivery in deliveries {
            let health = &mut self.health;
            let outcome = match delivery {
                Delivery::Untried | Delivery::NoNews => continue,
                Delivery::Sent => {
                    (is_alive, health.refusals_in_a_row) = (true, 0);
                    "sent"
                }
                Delivery::Withheld(reason) => {
                    if *reason == Withheld::OverDailyCap {
                        health.loss = Some((now, "drops messages; raise `per_day`".to_owned()));
                    }
                    reason.name()
                }
                Delivery::Failed(Setback::BadRecipient, cause) => {
                    health.refusals_in_a_row += 1;
                    if health.refusals_in_a_row >= SUSPICIOUS_REFUSALS {
                        health.loss = Some((now, format!("refuses every recipient: {cause}")));
                    }
                    "bad_recipient"
                }
                Delivery::Failed(_, cause) => {
                    failure = Some(cause);
                    "failed"
                }
            };
            self.count(node, outcome);
        }
        let Health { cursor, failing_since, .. } = &mut self.health;
        if let Some(error) = failure {
            if cursor.failure.replace(error.clone()).as_ref() != Some(error) {
                let (seller, destination) =
                    (self.seller.seller.id.as_str(), cursor.reader.as_str());
                tracing::warn!(seller, destination, error, "an event was not delivered");
            }
            *failing_since = (!is_alive).then(|| failing_since.unwrap_or(now));
        } else if is_alive {
            self.health.note_success();
        }
    }

    pub fn note_given_up(&mut self, node: &Node, event: u64) {
        self.count(node, "given_up");
        let Health { cursor, loss, .. } = &mut self.health;
        (cursor.given_up, cursor.last_given_up) = (cursor.given_up + 1, Some(event));
        let (seller, destination) = (self.seller.seller.id.as_str(), cursor.reader.as_str());
        tracing::error!(seller, destination, event, "an event is given up");
        *loss =
            Some((node.clock().now(), format!("kept failing event {event}, which is given up")));
    }
}

impl Node {
    pub(super) fn cursor_or_start(&self, seller: &SellerHandle, outlet: &Outlet) -> Cursor {
        let (reader, after) = (outlet.name(), self.readers.start_of(&seller.seller.id));
        seller.cursor(&reader).unwrap_or(Cursor { reader, after, ..Cursor::default() })
    }

    fn status_of(&self, seller: &SellerHandle, outlet: &Outlet) -> ReaderStatus {
        let cursor = self.cursor_or_start(seller, outlet);
        let unread = seller.progress.last_event.load(Relaxed).saturating_sub(cursor.after);
        ReaderStatus {
            seller: seller.seller.id.clone(),
            webhook: cursor.reader.strip_prefix(WEBHOOK).map(str::to_owned),
            backlog: unread + cursor.owes.len() as u64,
            cursor,
        }
    }

    pub fn reader_statuses(&self) -> Vec<ReaderStatus> {
        let mut statuses = Vec::new();
        for seller in self.sellers() {
            let outlets = self.outlets(&seller.seller.id);
            statuses.extend(outlets.iter().map(|outlet| self.status_of(&seller, outlet)));
        }
        statuses
    }

    /// None if the seller has no such webhook.
    pub async fn find_webhook(
        &self,
        name: &str,
        seller: Option<&str>,
    ) -> Result<Option<SellersWebhook>, NodeError> {
        self.refresh().await?;
        let Some(hook) = self.services.messaging.webhooks.iter().find(|hook| hook.name == name)
        else {
            return Ok(None);
        };
        let seller = self.named_seller(seller.or(hook.seller.as_deref()))?;
        Ok(hook
            .serves(&seller.seller.id)
            .then(|| SellersWebhook(seller, Outlet::Webhook(hook.clone()))))
    }

    /// Has a webhook go on now, after that event or from where it is.
    pub async fn replay(
        &self,
        SellersWebhook(seller, outlet): SellersWebhook,
        after: Option<u64>,
    ) -> Result<ReaderStatus, NodeError> {
        let mut cursor = self.cursor_or_start(&seller, &outlet);
        cursor.after = after.unwrap_or(cursor.after);
        cursor.owes.retain(|&number| number <= cursor.after);
        (cursor.replays, cursor.is_off, cursor.failure) = (cursor.replays + 1, false, None);
        crate::staff::change(&seller, StaffChange::MoveCursor(cursor)).await?;
        Ok(self.status_of(&seller, &outlet))
    }

    /// Queues the readers' latest places before a stop, so that next to nothing is sent twice.
    pub(crate) fn keep_places(&self) {
        for ((seller, _), Health { cursor, .. }) in &*self.readers.health.lock() {
            if let Some(seller) = self.named_seller(Some(seller)).ok().filter(|s| s.is_writer()) {
                drop(seller.send(Lane::Payments, keep(cursor)));
            }
        }
    }

    /// The cause of the alert, if there is one.
    pub(crate) fn undelivered_events(&self) -> Option<String> {
        self.readers.health.lock().iter().find_map(|((seller, reader), health)| {
            let trouble = health.trouble(self.clock().now())?;
            Some(format!("Seller {seller}: {reader} {trouble}. See `onsale webhook list`."))
        })
    }

    pub(crate) fn register_reader_metrics(self: &Arc<Node>, registry: &mut Registry) {
        let help = "Events for webhooks, mail and texts, by their outcome";
        registry.register("deliveries", help, self.readers.deliveries.clone());
        let node = self.clone();
        let encode = move |encoder: &mut DescriptorEncoder| -> fmt::Result {
            let statuses = node.reader_statuses();
            let backlogs = (statuses.iter())
                .map(|one| ([one.seller.as_str(), one.cursor.reader.as_str()], one.backlog));
            let backlog = ("event_backlog", "Events that a destination is not done with.");
            gauges(encoder, backlog, ["seller", "destination"], backlogs)
        };
        registry.register_collector(Box::new(AtScrape(encode)));
    }
}
