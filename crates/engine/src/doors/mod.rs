//! How an offer admits forms: what a sender has to show, the draw, and the waiting room.

pub mod lottery;
pub mod room;

mod applicant;
mod consent;
mod draw;
mod proofs;
mod quiz;
mod urn;

pub use applicant::{Applicant, Identities, PassProof, Proof, QuizProof};
pub use proofs::Needs;
pub use quiz::QUIZ_SECONDS;

pub(crate) use draw::DrawJobs;
