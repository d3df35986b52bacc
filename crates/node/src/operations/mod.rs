//! What staff do to a sale that is running: suspending, importing and shipping.

mod disruption;

use onsale_engine::{Action, Actor};

pub use self::disruption::SeenTo;
use crate::{Key, Node, NodeError, OpenOrder, SellerHandle};

/// How a catalog is applied.
#[derive(Clone, Copy, Default)]
pub struct Applying {
    pub dry_run: bool,
    /// Tickets that would be stranded are reseated or refunded.
    pub rebooks: bool,
}

impl Node {
    /// Stands for the system that sold imported tickets. Nobody has it as a key: the name behind
    /// the hash of a real one has a space.
    pub fn importer(&self, seller: &SellerHandle) -> Key {
        let hash = self.keys.key_holder("import");
        Key { seller: Some(seller.seller.clone()), name: "import".into(), is_clerk: true, hash }
    }

    /// The caller has opened the order.
    pub async fn ship(
        &self,
        open: &OpenOrder,
        actor: Actor,
        tracking: Option<String>,
    ) -> Result<OpenOrder, NodeError> {
        let sealed = tracking.map(|tracking| self.keys.seal_beside(&open.order, &tracking));
        self.act_on(open.number, actor, Action::Ship(sealed)).await
    }
}
