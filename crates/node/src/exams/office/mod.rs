//! The exam office: review, desks, cards and reports.

mod desks;
mod proof;
mod review;

use std::ops::ControlFlow;
use std::sync::Arc;

use onsale_engine::catalog::{Catalog, Exam};
use onsale_engine::records::Order;
use onsale_engine::values::Serial;
use onsale_engine::{Action, Actor, Command, Outcome, Refusal, StoredOrder, Target};
use onsale_store::Store;

pub use desks::{Assignment, Seating};
pub use proof::is_signed;
pub use review::{Judgement, Ruling};

use crate::{Node, NodeError, OpenOrder, Orders, SellerHandle};

/// So many orders go to the writer at once, and buyers' commands come in between.
const SLICE: usize = 500;

/// One exam, with tables that have all that was acknowledged before it was opened.
#[derive(Clone)]
pub struct Office {
    pub exam: Arc<Exam>,
    catalog: Arc<Catalog>,
    node: Arc<Node>,
    seller: Arc<SellerHandle>,
    store: Store,
    orders: Orders,
}

impl Office {
    /// None if no seller has this exam.
    pub async fn open(node: &Arc<Node>, exam: &str) -> Result<Option<Office>, NodeError> {
        node.refresh().await?;
        let found = node.sellers().into_iter().find_map(|seller| {
            let catalog = seller.view().inventory.catalog().clone();
            Some((seller, catalog.exam(exam)?.clone(), catalog))
        });
        let Some((seller, exam, catalog)) = found else { return Ok(None) };
        let (orders, store) = (node.orders_of_exam(&exam.id).await?, seller.database.store.clone());
        Ok(Some(Office { exam, catalog, node: node.clone(), seller, store, orders }))
    }

    pub fn has_post(&self, offer: &str) -> bool {
        let post = self.catalog.event(offer).and_then(|event| event.post.as_ref());
        post.is_some_and(|post| post.exam == self.exam.id)
    }

    fn has(&self, order: &Order) -> bool {
        order.application().is_some_and(|own| own.exam == self.exam.id)
    }

    /// It blocks.
    pub fn each(
        &self,
        is_wanted: impl Fn(&Order) -> bool,
        mut visit: impl FnMut(&OpenOrder) -> Result<(), NodeError>,
    ) -> Result<(), NodeError> {
        self.orders.scan(Serial::NONE, |stored| {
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
        self.orders.page_of(&self.node, move |stored| is_wanted(&stored.order), after, most).await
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
        let outcomes = self.seller.call_many(commands.collect()).await?;
        Ok(outcomes.into_iter().map(|outcome| outcome.map(Outcome::into_order)).collect())
    }
}
