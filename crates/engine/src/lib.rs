//! The records, the state and every rule of onsale.
//!
//! The engine is a deterministic state machine. A command and the time go in; changed records, an
//! outcome and the next deadline come out. It has no I/O, clock or randomness of its own.

pub mod audit;
pub mod catalog;
pub mod doors;
pub mod people;
pub mod pricing;
pub mod records;
pub mod stock;
pub mod values;

mod command;
mod counter;
mod engine;
mod follow;
mod jobs;
mod line;
mod money;
mod orders;
mod staff;
mod state;

pub use command::{
    Action, Actor, Buyer, CallOffProgress, Cancellation, Change, Checkpoint, Choice, Command,
    Decision, Denial, FareFault, Form, GateAction, GateRefusal, Issue, Outcome, Part, Particulars,
    RefundNews, Refusal, Route, Scan, StoredOrder, Taken, Target, Verdict, Waitlist, Wish,
    WishExtra,
};
pub use command::{Amendment, Service, ServiceRefusal};
pub use counter::{CounterRefusal, ShiftChange, VOID_SECONDS};
pub use engine::{Engine, Position};
pub use jobs::{ERASURE_SLICE, Erase, Hindrance, Registered};
pub use money::GRACE_SECONDS;
pub use orders::{
    ChangeQuote, FORM_LIFE_SECONDS, MOST_FOUND, RefundQuote, check_form_age, opened_by, resend,
};
pub use staff::{Release, StaffChange};
pub use state::{KnownKeys, News, StateError};
