//! A form, as the engine gets it.

use minicbor::{Decode, Encode};
use smallvec::SmallVec;

use crate::catalog::Fare;
use crate::doors::Applicant;
use crate::people::Travel;
use crate::records::{BlobHash, EntryCode, FormKeys, Method, SeatWish};
use crate::values::{Amount, Day, Id, KeyedHash, Serial, Time};

/// A buyer's form, with everything personal hashed or sealed.
#[derive(Clone, Debug, Encode, Decode)]
pub struct Form {
    #[n(0)]
    pub keys: FormKeys,
    #[n(1)]
    pub issued_at: Time,
    #[n(2)]
    pub wish: Wish,
    /// The attendees' documents, in the order of the wish's fares.
    #[cbor(n(3), with = "crate::values::small")]
    pub people: SmallVec<[KeyedHash; 5]>,
    #[cbor(n(4), with = "minicbor::bytes")]
    pub sealed: Vec<u8>,
    #[n(5)]
    pub applicant: Applicant,
    /// Its name in a draw. Other doors need none.
    #[n(6)]
    pub entry: Option<EntryCode>,
    /// Starts a payment, if the form gets a hold at once.
    #[n(7)]
    pub pay: Option<Method>,
    /// Its people's journeys with other sellers, as far as they are known.
    #[n(8)]
    pub elsewhere: Vec<Travel>,
    /// Set if it has been answered as stored, so that a refusal has to be kept for its sender.
    #[n(9)]
    pub is_promised: bool,
}

#[derive(Clone, Debug, Encode, Decode)]
pub struct Wish {
    #[n(0)]
    pub offer: Id,
    #[n(1)]
    pub class: Id,
    #[n(2)]
    pub route: Option<Route>,
    /// One for each attendee; at least one.
    #[cbor(n(3), with = "crate::values::small")]
    pub fares: SmallVec<[Fare; 8]>,
    #[n(4)]
    pub extra: Option<Box<WishExtra>>,
}

/// The parts of a wish that a plain purchase does without.
#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct WishExtra {
    /// None, or one for each attendee.
    #[n(0)]
    pub people: Vec<Particulars>,
    /// They would rather change seats on the way than stay behind.
    #[n(1)]
    pub changes_seats: bool,
    /// The later rides of a journey, in order. All are booked, or none.
    #[n(2)]
    pub onward: Vec<Choice>,
    #[n(3)]
    pub waitlist: Option<Waitlist>,
    #[n(4)]
    pub has_address: bool,
    /// It has been stored.
    #[n(5)]
    pub photo: Option<BlobHash>,
    /// The sender's application to withdraw for this one, or whose post was cancelled.
    #[n(6)]
    pub replaces: Option<Serial>,
    /// For staff: what each attendee paid to the system that sold these tickets.
    #[n(7)]
    pub imported: Option<Vec<Amount>>,
}

#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Particulars {
    /// It is needed only where a fare goes by age, and is never stored.
    #[n(0)]
    pub born: Option<Day>,
    /// Whether the form gives the number of a student's card, or the like.
    #[n(1)]
    pub has_card: bool,
    #[n(2)]
    pub seat: Option<SeatWish>,
    #[n(3)]
    pub uses_wheelchair: bool,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Choice {
    #[n(0)]
    pub offer: Id,
    #[n(1)]
    pub class: Id,
    #[n(2)]
    pub route: Option<Route>,
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Waitlist {
    #[n(0)]
    pub method: Method,
    #[n(1)]
    pub until: Option<Time>,
    /// What else would do, after what the form itself asks for.
    #[n(2)]
    pub options: Vec<Choice>,
}

impl Wish {
    /// With the form's own choice.
    pub const MOST_OPTIONS: usize = 60;
    pub const MOST_RIDES: usize = 4;

    pub fn extra(&self) -> &WishExtra {
        static NONE: WishExtra = WishExtra {
            people: Vec::new(),
            changes_seats: false,
            onward: Vec::new(),
            waitlist: None,
            has_address: false,
            photo: None,
            replaces: None,
            imported: None,
        };
        self.extra.as_deref().unwrap_or(&NONE)
    }

    pub fn extra_mut(&mut self) -> &mut WishExtra {
        self.extra.get_or_insert_default()
    }

    pub fn person(&self, attendee: usize) -> &Particulars {
        static NONE: Particulars =
            Particulars { born: None, has_card: false, seat: None, uses_wheelchair: false };
        self.extra().people.get(attendee).unwrap_or(&NONE)
    }

    pub(crate) fn aim(&self) -> Aim<'_> {
        Aim { offer: &self.offer, class: &self.class, route: self.route.as_ref() }
    }
}

/// A [`Choice`] that borrows.
#[derive(Clone, Copy)]
pub(crate) struct Aim<'a> {
    pub offer: &'a Id,
    pub class: &'a Id,
    pub route: Option<&'a Route>,
}

impl Choice {
    pub(crate) fn aim(&self) -> Aim<'_> {
        Aim { offer: &self.offer, class: &self.class, route: self.route.as_ref() }
    }
}

#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Route {
    #[n(0)]
    pub from: Id,
    #[n(1)]
    pub to: Id,
    /// One of the train's numbers, if the buyer cares which the ticket shows.
    #[n(2)]
    pub train: Option<Id>,
}
