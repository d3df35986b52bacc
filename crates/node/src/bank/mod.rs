//! Paying through the bank: batches of debits and refunds go out as files, and answers come back.

pub(crate) mod amounts;
mod answer;
mod config;
mod effects;
mod file;
mod import;
mod totals;

use onsale_engine::records::{BankBatch, BatchKind, Destination, Message, Order};
use onsale_engine::values::{Amount, Id, TradeId};
use onsale_engine::{Command, Outcome};
use onsale_store::StoreError;

pub use config::BankConfig;
pub use file::FileFormat;
pub use import::{BankImport, ImportOptions};

use self::file::Transfer;
use crate::threads::blocking;
use crate::{Node, NodeError, Payer, SellerHandle};

/// The writer is back with its buyers after this many orders.
const SLICE: usize = 1000;

#[derive(Debug, thiserror::Error)]
pub enum BankError {
    #[error(transparent)]
    Node(#[from] NodeError),
    #[error("There is no batch {0}; `onsale bank list` shows those that there are.")]
    UnknownBatch(u32),
    #[error(
        "Batch {0} was interrupted while it was being made. Make a batch of its kind to finish it."
    )]
    Unfinished(u32),
    #[error(
        "The bank has answered {answered} of the {count} rows of batch {number}, so it has the \
         file. Sending it again could move the money twice; `onsale bank unanswered` shows the rest."
    )]
    Answered { number: u32, answered: usize, count: u32 },
    /// With the line, the cause and the remedy.
    #[error("{0}")]
    BadFile(String),
}

/// With the number of its rows that the bank has not answered.
pub type ListedBatch = (BankBatch, usize);

pub fn batch_kind_name(kind: BatchKind) -> &'static str {
    match kind {
        BatchKind::Debits => "debits",
        BatchKind::Refunds => "refunds",
    }
}

impl SellerHandle {
    fn batch(&self, number: u32) -> Result<BankBatch, BankError> {
        let found = self.view().inventory.facts.batches().find(|b| b.number == number).copied();
        match found.ok_or(BankError::UnknownBatch(number))? {
            batch if batch.is_complete => Ok(batch),
            _ => Err(BankError::Unfinished(number)),
        }
    }

    /// Always in the same order. Each comes with its id and its amount.
    async fn each_unanswered(
        &self,
        number: u32,
        mut visit: impl FnMut(TradeId, Amount, &Order) -> Result<(), NodeError>,
    ) -> Result<(), NodeError> {
        let mut after = None;
        loop {
            let page = self.outbox(Destination::BankAnswers(number), after, SLICE as u32).await?;
            for (Message { attempt, refund, .. }, stored) in &page {
                let attempt = attempt.expect("a batch has only money");
                let id = stored.order.trade_id(self.seller.code, attempt, *refund);
                let row = effects::sent(&stored.order, id).expect("it is in a batch");
                visit(id, row.amount, &stored.order)?;
            }
            let Some((last, _)) = page.last() else { return Ok(()) };
            after = Some(*last);
        }
    }
}

impl Node {
    /// Puts what waits into a batch, or finishes one that was interrupted. None if nothing waits.
    pub async fn make_batch(
        &self,
        seller: Option<&str>,
        kind: BatchKind,
    ) -> Result<Option<BankBatch>, NodeError> {
        let seller = self.named_seller(seller)?;
        loop {
            match seller.call(Command::FillBatch(kind)).await? {
                Outcome::Batch(None) => return Ok(None),
                Outcome::Batch(Some(batch)) if batch.is_complete => {
                    return Ok(Some(batch));
                }
                Outcome::Batch(Some(_)) => {}
                other => unreachable!("filling a batch gave {other:?}"),
            }
        }
    }

    /// The oldest first.
    pub fn batches(&self, seller: Option<&str>) -> Result<Vec<ListedBatch>, NodeError> {
        let seller = self.named_seller(seller)?;
        let batches: Vec<_> = seller.view().inventory.facts.batches().copied().collect();
        let unanswered = |number| seller.progress.outbox_len(Destination::BankAnswers(number));
        Ok(batches.into_iter().map(|batch| (batch, unanswered(batch.number))).collect())
    }

    /// The rows of a batch that still wait for the bank's answer, with its seller.
    pub async fn unanswered(
        &self,
        seller: Option<&str>,
        number: u32,
    ) -> Result<(Id, BankBatch, Vec<(TradeId, Amount)>), BankError> {
        let (seller, mut rows) = (self.named_seller(seller)?, Vec::new());
        let batch = seller.batch(number)?;
        let note = |id, amount, _: &Order| {
            rows.push((id, amount));
            Ok(())
        };
        seller.each_unanswered(number, note).await?;
        Ok((seller.seller.id.clone(), batch, rows))
    }

    /// The same bytes every time, until the bank has answered any of it.
    pub async fn batch_file(
        &self,
        config: &'static BankConfig,
        seller: Option<&str>,
        number: u32,
        format: FileFormat,
    ) -> Result<(BankBatch, Vec<u8>), BankError> {
        let seller = self.named_seller(seller)?;
        let batch = seller.batch(number)?;
        let mut transfers = Vec::with_capacity(batch.count as usize);
        let note = |id: TradeId, amount, order: &Order| {
            let Payer { account, holder, bank, .. } =
                self.payer_of(order, &order.payments[usize::from(id.payment.attempt)]);
            let damaged = || StoreError::Damaged(format!("the account of {id} cannot be unsealed"));
            let (account, holder) = account.zip(holder).ok_or_else(damaged)?;
            let (reference, bank) = (id.to_string(), bank.unwrap_or_default());
            transfers.push(Transfer { reference, amount, account, holder, bank });
            Ok(())
        };
        seller.each_unanswered(number, note).await?;
        if let answered @ 1.. = batch.count as usize - transfers.len() {
            return Err(BankError::Answered { number, answered, count: batch.count });
        }
        let config = config.of_seller(&seller.seller.id);
        let bytes = blocking(move || Ok(file::write(config, batch, &transfers, format))).await??;
        Ok((batch, bytes))
    }
}
