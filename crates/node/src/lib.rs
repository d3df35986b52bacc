//! One running node: a writer for each seller, folding and the outbox behind them, and the keys.
//! It knows neither HTTP nor which database it is on.

mod apply;
mod audit;
mod auditing;
mod catalogs;
mod clock;
mod draws;
mod error;
mod folding;
mod form;
mod keys;
mod metrics;
mod node;
mod orders;
mod outbox;
mod personal;
mod place;
mod quiz;
mod room;
mod seller;
mod services;
mod staff;
mod tokens;
mod verify;
mod writer;

pub use apply::Applied;
pub use audit::audit;
pub use clock::Clock;
pub use draws::{DrawRecord, DrawSummary};
pub use error::{NodeError, StartError};
pub use folding::fold_once;
pub use form::{CheckedForm, Shown};
pub use keys::{Keys, MasterKey};
pub use node::{Mode, Node, Settings};
pub use orders::OpenOrder;
pub use personal::{Attendee, Contact, Document, Personal, Sex};
pub use place::{Placed, Prepared, Sender};
pub use quiz::Asked;
pub use room::{Joiner, Turn, TurnState};
pub use seller::{SellerHandle, View, Watch};
pub use services::Services;
pub use staff::{KEY_PREFIX, Key};
pub use verify::{Claimant, Issued};
pub use writer::Writer;
