//! What the posts of one exam or enrolment share. Each post is an event that names it.

use minicbor::{Decode, Encode};

use crate::values::{Id, Time, Zone};

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Exam {
    #[n(0)]
    pub id: Id,
    #[n(1)]
    pub name: String,
    #[n(2)]
    pub zone: Zone,
    #[n(3)]
    pub fields: Vec<Field>,
    #[n(4)]
    pub photo: Option<PhotoRule>,
    /// Without it, an application is held for payment at once.
    #[n(5)]
    pub review: Option<Review>,
    #[n(6)]
    pub corrections_close: Time,
    /// Without it, the posts' `hold` is the time to pay.
    #[n(7)]
    pub payment_closes: Option<Time>,
    /// Until then, the applicants of a cancelled post can choose another.
    #[n(8)]
    pub rechoosing_closes: Time,
    /// In the order in which they are filled, each with an id of its own.
    #[n(9)]
    pub rooms: Vec<ExamRoom>,
    /// For the admission cards.
    #[n(10)]
    pub instructions: String,
    /// The headings of each post's details.
    #[n(11)]
    pub columns: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Post {
    #[n(0)]
    pub exam: Id,
    /// One for each of the exam's columns.
    #[n(1)]
    pub details: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Review {
    #[n(0)]
    pub closes: Time,
    /// Whether what is not reviewed by then is approved, and not rejected.
    #[n(1)]
    pub approves_the_rest: bool,
}

/// A question that applicants answer.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Field {
    #[n(0)]
    pub id: Id,
    #[n(1)]
    pub label: String,
    #[n(2)]
    pub kind: FieldKind,
    #[n(3)]
    pub is_required: bool,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum FieldKind {
    #[n(0)]
    Text {
        #[n(0)]
        most_chars: u16,
    },
    #[n(1)]
    Choice(#[n(0)] Vec<String>),
    #[n(2)]
    Number,
    #[n(3)]
    Date,
    #[n(4)]
    YesNo,
}

/// Sizes are a width and a height in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct PhotoRule {
    /// At most [`PhotoRule::MOST_BYTES`].
    #[n(0)]
    pub most_bytes: u32,
    #[n(1)]
    pub smallest: (u32, u32),
    #[n(2)]
    pub largest: (u32, u32),
}

impl PhotoRule {
    pub const MOST_BYTES: u32 = 2 << 20;
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct ExamRoom {
    #[n(0)]
    pub id: Id,
    #[n(1)]
    pub name: String,
    /// The building, and how to find it.
    #[n(2)]
    pub site: String,
    /// Numbered from 1.
    #[n(3)]
    pub desks: u16,
}
