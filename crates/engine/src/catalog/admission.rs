//! Who may send a form for an offer, and how the forms are put in order.

use minicbor::{Decode, Encode};
use sha2::{Digest, Sha256};

use crate::people::fold_typed;
use crate::values::{KeyedHash, Time};

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Admission {
    #[n(0)]
    pub door: Door,
    #[n(1)]
    pub presale: Option<Presale>,
    /// With any questions, a form needs the answer to one.
    #[n(2)]
    pub quiz: Vec<Question>,
    /// The contact's phone must have been verified by a one-time code.
    #[n(3)]
    pub verified_phone: bool,
    /// The identity service must have verified each attendee beforehand.
    #[n(4)]
    pub verified_identity: bool,
    /// The identity service checks each order behind the sale.
    #[n(5)]
    pub checks_identity: bool,
    /// Sorted, and never empty.
    #[n(6)]
    pub identify_by: Vec<IdentifyBy>,
}

impl Admission {
    pub fn takes_documents(&self) -> bool {
        self.identify_by.contains(&IdentifyBy::Document)
    }
}

impl Default for Admission {
    fn default() -> Admission {
        Admission {
            door: Door::Open,
            presale: None,
            quiz: Vec::new(),
            verified_phone: false,
            verified_identity: false,
            checks_identity: false,
            identify_by: vec![IdentifyBy::Document, IdentifyBy::Registration],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub enum Door {
    #[n(0)]
    Open,
    #[n(1)]
    Draw {
        #[n(0)]
        closes: Moment,
        /// Whether the randomness comes from drand, and not from a seed of the server's.
        #[n(1)]
        drand: bool,
    },
    #[n(2)]
    Room {
        /// The most passes that are valid at once.
        #[n(0)]
        size: u32,
    },
}

impl Door {
    pub const LARGEST_ROOM: u32 = 10_000;

    pub fn name(self) -> &'static str {
        match self {
            Door::Open => "open",
            Door::Draw { .. } => "draw",
            Door::Room { .. } => "room",
        }
    }
}

/// A time in an offer's sale. The runs of a timetable open on different days, so theirs are relative.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub enum Moment {
    #[n(0)]
    At(#[n(0)] Time),
    /// Seconds after the sale opens, or before it if negative.
    #[n(1)]
    FromOpening(#[n(0)] i32),
    /// Seconds before an event starts, or a run leaves its first stop.
    #[n(2)]
    BeforeStart(#[n(0)] u32),
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Presale {
    /// Holders of a code buy from then on, and others once the sale opens. Without it, the whole
    /// sale is for holders of a code.
    #[n(0)]
    pub opens: Option<Moment>,
    /// Sorted, and each only once.
    #[n(1)]
    pub codes: Vec<CodeHash>,
    /// How many live orders one code may have in this event or timetable; none for any number.
    #[n(2)]
    pub uses: Option<u32>,
}

/// A presale or discount code, however it was typed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
#[cbor(transparent)]
pub struct CodeHash(pub u64);

impl CodeHash {
    /// What its uses count under, in the event or timetable of `offer`.
    pub(crate) fn key(self, offer: &str) -> KeyedHash {
        KeyedHash(self.0).within(super::listing_of(offer))
    }

    pub(crate) fn discount_key(self, offer: &str) -> KeyedHash {
        self.key(offer).within("(discount)")
    }

    pub fn of(code: &str) -> CodeHash {
        let digest = Sha256::digest(fold_typed(code).as_bytes());
        CodeHash(u64::from_be_bytes(*digest.first_chunk().expect("a digest has 32 bytes")))
    }
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Question {
    #[n(0)]
    pub text: String,
    /// Empty if the buyer types the answer.
    #[n(1)]
    pub choices: Vec<String>,
    /// The right answers, from 1 to [`Question::MOST_ANSWERS`].
    #[n(2)]
    pub answers: Vec<String>,
}

impl Question {
    pub const MOST_ANSWERS: usize = 8;
}

/// What a limit per person can go by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
#[cbor(index_only)]
pub enum IdentifyBy {
    #[n(0)]
    Document,
    /// A number that staff gave to someone without documents.
    #[n(1)]
    Registration,
    #[n(2)]
    Phone,
    #[n(3)]
    Email,
    #[n(4)]
    Qq,
    /// A shop's own id for its customer.
    #[n(5)]
    CustomerId,
}

impl IdentifyBy {
    pub const ALL: [IdentifyBy; 6] = [
        IdentifyBy::Document,
        IdentifyBy::Registration,
        IdentifyBy::Phone,
        IdentifyBy::Email,
        IdentifyBy::Qq,
        IdentifyBy::CustomerId,
    ];

    pub fn name(self) -> &'static str {
        match self {
            IdentifyBy::Document => "document",
            IdentifyBy::Registration => "registration",
            IdentifyBy::Phone => "phone",
            IdentifyBy::Email => "email",
            IdentifyBy::Qq => "qq",
            IdentifyBy::CustomerId => "customer_id",
        }
    }
}
