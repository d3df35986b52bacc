//! The exam office: review, desks, cards and reports.

mod desks;
mod proof;
mod review;

use std::ops::ControlFlow;
use std::sync::Arc;

use onsale_engine::catalog::Exam;
use onsale_engine::records::Order;
use onsale_engine::values::Serial;
use onsale_engine::{Action, Actor, Command, Outcome, Refusal, StoredOrder, Target};
use onsale_store::Store;

pub use desks::{Assignment, Seating};
pub use proof::is_signed;
pub use review::{Judgement, Ruling};

use crate::node::blocking;
use crate::{Node, NodeError, OpenOrder, SellerHandle};

/// So many orders go to the writer at once, and buyers' commands come in between.
const SLICE: usize = 500;

/// One exam, with tables that have all that was acknowledged before it was opened.
#[derive(Clone)]
pub struct Office {
    pub exam: Arc<Exam>,
    node: Arc<Node>,
    seller: Arc<SellerHandle>,
    store: Store,
}

impl Office {
    /// None if no seller has this exam.
    pub async fn open(node: &Arc<Node>, exam: &str) -> Result<Option<Office>, NodeError> {
        Ok(node.reports().await?.0.into_iter().find_map(|(seller, store)| {
            let exam = seller.view().inventory.catalog().exam(exam)?.clone();
            Some(Office { exam, node: node.clone(), seller, store })
        }))
    }

    pub fn has_post(&self, offer: &str) -> bool {
        let catalog = self.seller.view().inventory.catalog().clone();
        let post = catalog.event(offer).and_then(|event| event.post.as_ref());
        post.is_some_and(|post| post.exam == self.exam.id)
    }

    fn has(&self, order: &Order) -> bool {
        order.application().is_some_and(|own| own.exam == self.exam.id)
    }

    /// Oldest first. It blocks.
    fn scan(
        &self,
        after: Serial,
        mut visit: impl FnMut(StoredOrder) -> Result<ControlFlow<()>, NodeError>,
    ) -> Result<(), NodeError> {
        for stored in self.store.tables.snapshot(&self.seller.seller)?.orders_after(after) {
            let stored = stored?;
            if self.has(&stored.order) && visit(stored)?.is_break() {
                break;
            }
        }
        Ok(())
    }

    /// It blocks.
    pub fn each(
        &self,
        is_wanted: impl Fn(&Order) -> bool,
        mut visit: impl FnMut(&OpenOrder) -> Result<(), NodeError>,
    ) -> Result<(), NodeError> {
        self.scan(Serial::NONE, |stored| {
            if is_wanted(&stored.order) {
                visit(&self.node.open(&self.seller, stored)?)?;
            }
            Ok(ControlFlow::Continue(()))
        })
    }

    pub async fn page(
        self,
        is_wanted: impl Fn(&Order) -> bool + Send + 'static,
        after: Serial,
        most: usize,
    ) -> Result<Vec<OpenOrder>, NodeError> {
        blocking(move || {
            let mut page = Vec::new();
            self.scan(after, |stored| {
                if is_wanted(&stored.order) {
                    page.push(self.node.open(&self.seller, stored)?);
                }
                Ok(if page.len() < most {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                })
            })?;
            Ok(page)
        })
        .await
    }

    /// For one slice.
    async fn act_on_each(
        &self,
        actions: Vec<(Serial, Action)>,
    ) -> Result<Vec<Result<StoredOrder, Refusal>>, NodeError> {
        let commands = actions.into_iter().map(|(serial, action)| Command::OnOrder {
            target: Target::Serial(serial),
            actor: Actor::Staff,
            action,
        });
        let Outcome::Many(outcomes) = self.seller.call(Command::Many(commands.collect())).await?
        else {
            unreachable!("many commands give many outcomes");
        };
        Ok(outcomes.into_iter().map(|outcome| outcome.map(Outcome::into_order)).collect())
    }
}
