//! One running node: a writer for each seller, folding and the outbox behind them, and the keys.
//! It knows neither HTTP nor which database it is on.

mod apply;
mod audit;
mod catalogs;
mod clock;
mod error;
mod folding;
mod keys;
mod metrics;
mod node;
mod orders;
mod outbox;
mod personal;
mod place;
mod seller;
mod writer;

pub use apply::Applied;
pub use audit::audit;
pub use clock::Clock;
pub use error::{NodeError, StartError};
pub use folding::fold_once;
pub use keys::{Keys, MasterKey};
pub use node::{Mode, Node, Settings};
pub use orders::OpenOrder;
pub use personal::{Attendee, Contact, Document, Personal, Sex};
pub use place::{CheckedForm, Placed, Sender};
pub use seller::{SellerHandle, View};
pub use writer::Writer;
