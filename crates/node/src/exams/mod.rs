//! Applications from their photos to their desks.

mod answers;
pub mod office;
mod photos;
mod sweep;

use std::sync::Arc;

use onsale_engine::Refusal;
use onsale_engine::catalog::{Catalog, Event};

pub use self::answers::Correction;
pub use self::photos::Photo;
pub(crate) use self::sweep::sweep_photos;
use crate::{Node, SellerHandle};

/// In the catalog's order.
pub fn posts<'a>(catalog: &'a Catalog, exam: &'a str) -> impl Iterator<Item = &'a Event> {
    catalog.posts_of(exam).map(|post| &**post)
}

impl Node {
    pub fn seller_of_exam(&self, id: &str) -> Result<Arc<SellerHandle>, Refusal> {
        let has_it =
            |seller: &Arc<SellerHandle>| seller.view().inventory.catalog().exam(id).is_some();
        self.sellers().into_iter().find(has_it).ok_or(Refusal::UnknownOffer)
    }
}
