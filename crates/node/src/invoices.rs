//! Buyers' requests for an invoice (fapiao).

use minicbor::{Decode, Encode};
use onsale_engine::Action;
use onsale_engine::records::Order;
use onsale_store::StoreError;

use crate::{Node, OpenOrder};

/// It is stored only sealed, and is a stored format.
#[derive(Encode, Decode)]
pub struct InvoiceDetails {
    #[n(0)]
    pub title: String,
    #[n(1)]
    pub tax_id: Option<String>,
    #[n(2)]
    pub email: Option<String>,
}

impl Node {
    pub fn invoice_request(&self, order: &Order, details: &InvoiceDetails) -> Action {
        Action::AskForInvoice(self.keys.seal_beside(order, details))
    }

    /// None if nobody has asked for one.
    pub fn invoice_details(&self, open: &OpenOrder) -> Result<Option<InvoiceDetails>, StoreError> {
        let Some(request) = &open.order.bill().invoice else { return Ok(None) };
        self.keys.unseal_beside(&open.order, &request.details).map(Some).ok_or_else(|| {
            StoreError::Damaged(format!("the invoice of order {} cannot be unsealed", open.number))
        })
    }
}
