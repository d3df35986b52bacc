//! Fetches a day's bill, and reads its rows by the names of their columns.

use std::time::Duration;

use reqwest::RequestBuilder;

use super::{parse_local_time, yuan};
use crate::endpoint::Endpoint;
use crate::{Movement, ProviderError};

const PATIENCE: Duration = Duration::from_secs(600);

/// A provider's names for columns, and for the values of `kind`.
pub(crate) struct BillLayout {
    pub kind: &'static str,
    pub payment_kind: &'static str,
    pub refund_kinds: &'static [&'static str],
    pub at: &'static str,
    pub payment_id: &'static str,
    pub refund_id: &'static str,
    /// Both are before the provider's own coupons and fees.
    pub paid: &'static str,
    pub refunded: &'static str,
}

/// Has `read` turn the bill into rows, off the request threads.
pub(crate) async fn download(
    endpoint: &Endpoint,
    request: RequestBuilder,
    read: impl FnOnce(&[u8]) -> Result<Vec<Movement>, String> + Send + 'static,
) -> Result<Vec<Movement>, ProviderError> {
    let reply = endpoint.exchange(request.timeout(PATIENCE), BillLayout::MAX_BYTES).await?;
    if reply.status != 200 {
        let problem = format!("the bill's download answered {}; try again", reply.status);
        return Err(endpoint.error(problem));
    }
    let rows = tokio::task::spawn_blocking(move || read(&reply.body)).await;
    let rows = rows.unwrap_or_else(|_| Err("the server is stopping".into()));
    rows.map_err(|problem| endpoint.error(problem))
}

impl BillLayout {
    /// Some three million rows.
    pub const MAX_BYTES: usize = 1 << 30;

    /// A row that cannot be read is an error, since passing over it would hide money.
    pub fn read(&self, header: &[&str], row: &[&str], number: usize) -> Result<Movement, String> {
        if row.len() != header.len() {
            let (found, wanted) = (row.len(), header.len());
            return Err(format!("row {number} of the bill has {found} fields, not {wanted}"));
        }
        let field = |name: &str| {
            let index = header.iter().position(|column| column.trim() == name);
            index.map(|index| row[index].trim()).ok_or_else(|| format!("the bill has no `{name}`"))
        };
        let unreadable = |name| format!("row {number} of the bill has an unreadable `{name}`");
        let kind = field(self.kind)?;
        let is_refund = self.refund_kinds.iter().any(|start| kind.starts_with(start));
        if !is_refund && kind != self.payment_kind {
            return Err(unreadable(self.kind));
        }
        let (id, amount) = match is_refund {
            true if field(self.refund_id)?.is_empty() => (self.payment_id, self.refunded),
            true => (self.refund_id, self.refunded),
            false => (self.payment_id, self.paid),
        };
        let stated = field(amount)?;
        let stated = stated.strip_prefix('-').filter(|_| is_refund).unwrap_or(stated);
        Ok(Movement {
            id: field(id)?.to_owned(),
            is_refund,
            amount: yuan().parse(stated).map_err(|_| unreadable(amount))?,
            currency: yuan(),
            at: parse_local_time(field(self.at)?).ok_or_else(|| unreadable(self.at))?,
        })
    }
}
