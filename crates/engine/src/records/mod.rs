//! What is stored, and its versions. There are no rules here.
//!
//! Fields and variants are numbered for good: new ones take new numbers, new fields are optional,
//! and no number is ever reused.

mod batch;
mod draw;
mod extra;
mod fact;
mod format;
mod money;
mod order;

pub use batch::{Activation, Archived, Batch, BatchReader, BatchWriter, BlobHash, Record};
pub use draw::{Closing, Digest, Draw, DrawPage, DrawResults, Seal};
pub use extra::{Cause, Channel, Check, EntryCode, Extra, Use};
pub use fact::{Control, Fact, FactKey, FactKind, KeyHolder, Pass, PassState, Released};
pub use format::{
    FORMAT_VERSION, FormatError, decode_versioned, encode_versioned, write_versioned,
};
pub use money::{Account, Destination, Effect, Entry, Message};
pub use order::{
    CallRef, Claim, FormKeys, Journey, Method, Order, Payment, Refund, RefundReason, Status,
    Ticket, TicketState, serial_of_order,
};
