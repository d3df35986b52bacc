//! What is stored, and its versions. There are no rules here.
//!
//! Fields and variants are numbered for good: new ones take new numbers, new fields are optional,
//! and no number is ever reused.

mod application;
mod batch;
mod bill;
mod disruption;
mod draw;
mod erasure;
mod event;
mod extra;
mod fact;
mod format;
mod handling;
mod ledger;
mod order;
mod outbox;
mod passage;
mod payment;
mod receipt;
mod refund;
mod shift;
mod wait;

pub use application::{Application, Desk, Shipment};
pub use batch::{Activation, Archived, Batch, BatchReader, BatchWriter, BlobHash, Record};
pub use bill::{Bill, End, InvoiceRequest, Origin, SeatWish, TicketExtra};
pub use disruption::{CallOff, Disruption, Notice, Upset, Why};
pub use draw::{Closing, Digest, Draw, DrawPage, DrawResults, Seal};
pub use erasure::Erasure;
pub use event::{Counters, Cursor, Event, EventKind, EventPage};
pub use extra::{Cause, Channel, Check, Consent, EntryCode, Extra, Hoard, Use};
pub use fact::{Control, Fact, FactKey, FactKind, KeyHolder, Pass, PassState, Released};
pub use format::{
    FORMAT_VERSION, FormatError, decode_versioned, encode_versioned, write_versioned,
};
pub use handling::{Deed, Handled, Handling};
pub use ledger::{Account, BankBatch, BatchKind, Entry};
pub use order::{
    CallRef, Claim, FormKeys, Journey, Order, Status, Ticket, TicketState, places_for,
    serial_of_order,
};
pub use outbox::{Destination, Message};
pub use passage::{GateFault, GateLog, Passage};
pub use payment::{Checkout, Method, Payment, Phase, Provider, Reversal, Sealed};
pub use receipt::{Charge, Item, Taxed};
pub use refund::{Refund, RefundReason, RefundState};
pub use shift::Shift;
pub use wait::{Wait, WaitOption};
