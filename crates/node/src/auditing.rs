//! Audits that the server runs on its own store.

use std::sync::Arc;

use onsale_engine::audit::Report;
use onsale_store::Seller;
use tokio::sync::{Mutex, oneshot};

use crate::{Node, NodeError, audit};

#[derive(Default)]
pub(crate) struct Auditing {
    turn: Arc<Mutex<()>>,
}

impl Node {
    /// Waits for an audit that is under way, and then runs another.
    pub async fn audit(&self) -> Result<Vec<(Seller, Report)>, NodeError> {
        let turn = self.auditing.turn.clone().lock_owned().await;
        let (store, (sender, reports)) = (self.shared.store.clone(), oneshot::channel());
        // Not one of the runtime's threads, which a server that is stopping would wait for.
        crate::node::spawn("auditor", move || {
            let _turn = turn;
            drop(sender.send(audit(&store)));
        });
        Ok(reports.await.map_err(|_| NodeError::Busy)??)
    }
}
