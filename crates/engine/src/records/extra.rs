//! The parts of an order that a plain first-come purchase does without.

use minicbor::{Decode, Encode};

use super::{Application, Order, Shipment, Status, Ticket, TicketState, Wait};
use crate::catalog::Fingerprint;
use crate::values::{Amount, Id, KeyedHash, Time};

/// How a form came.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub enum Channel {
    /// From the public, on a network that no limit applies to.
    #[default]
    #[n(0)]
    Exempt,
    #[n(1)]
    Public,
    #[n(2)]
    Institution,
    #[n(3)]
    Clerk,
}

impl Channel {
    pub fn has_key(self) -> bool {
        matches!(self, Channel::Institution | Channel::Clerk)
    }

    /// Lower goes first.
    pub fn priority(self) -> u8 {
        match self {
            Channel::Clerk => 0,
            Channel::Institution => 1,
            Channel::Public | Channel::Exempt => 2,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Encode, Decode)]
pub struct Extra {
    #[n(0)]
    pub uses: Vec<Use>,
    /// How many holds in a row its buyer had left unpaid before it.
    #[n(1)]
    pub strikes: u8,
    #[n(2)]
    pub phone_verified: bool,
    /// Its name in a draw.
    #[n(3)]
    pub entry: Option<EntryCode>,
    /// Its place in the draw's order, from 1.
    #[n(4)]
    pub rank: Option<u32>,
    /// When its hold ended unpaid, if that counts against its buyer.
    #[n(5)]
    pub struck_at: Option<Time>,
    #[n(6)]
    pub cause: Option<Cause>,
    #[n(7)]
    pub check: Option<Check>,
    /// The name of the key that it was ordered with.
    #[n(8)]
    pub key_holder: Option<Id>,
    /// Whether it was cancelled before it ever had places.
    #[n(9)]
    pub withdrawn: bool,
    /// Set once it is known to overlap a journey with another seller.
    #[cbor(n(10), default)]
    pub has_conflict: bool,
    /// Set if its people would rather change seats on the way than stay behind.
    #[cbor(n(11), default)]
    pub changes_seats: bool,
    /// Set if it is or was on the waitlist, or is queued and would join it.
    #[n(12)]
    pub wait: Option<Box<Wait>>,
    #[n(13)]
    pub application: Option<Box<Application>>,
    #[n(14)]
    pub shipment: Option<Shipment>,
    /// Set if another system sold it.
    #[cbor(n(15), default)]
    pub is_imported: bool,
    #[n(16)]
    pub consent: Option<Consent>,
    #[n(17)]
    pub handling: Option<Box<super::Handling>>,
    #[n(18)]
    pub erasure: Option<super::Erasure>,
}

impl Order {
    pub fn extra(&self) -> &Extra {
        static NONE: Extra = Extra {
            uses: Vec::new(),
            strikes: 0,
            phone_verified: false,
            entry: None,
            rank: None,
            struck_at: None,
            cause: None,
            check: None,
            key_holder: None,
            withdrawn: false,
            has_conflict: false,
            changes_seats: false,
            wait: None,
            application: None,
            shipment: None,
            is_imported: false,
            handling: None,
            consent: None,
            erasure: None,
        };
        self.extra.as_deref().unwrap_or(&NONE)
    }

    pub(crate) fn extra_mut(&mut self) -> &mut Extra {
        self.extra.get_or_insert_default()
    }

    pub fn counted_uses(&self) -> impl Iterator<Item = &Use> {
        let has_ended = self.status.ticket_state() == TicketState::Released;
        self.extra().uses.iter().filter(move |used| used.lasting || !has_ended)
    }

    /// Whether its contact's limit on unpaid orders applies. Not to a key's orders; and not to a
    /// draw's, or a stranger who typed the phone could void a win.
    pub(crate) fn counts_against_contact(&self) -> bool {
        !self.channel.has_key() && self.chose_its_hold()
    }

    /// A draw's winner and an approved applicant did not choose when their hold began.
    fn chose_its_hold(&self) -> bool {
        self.extra().entry.is_none() && !self.is_reviewed()
    }

    /// The tickets that it holds unpaid, for its purchase or a change, where a limit counts them.
    pub fn hoards(&self) -> impl Iterator<Item = Hoard<'_>> {
        let held = self.rides().filter(|_| self.status == Status::Held);
        let of_change =
            self.change_tickets().next().map(|(new, _)| (new, self.change_tickets().count()));
        held.map(|ride| (&ride[0], ride.len())).chain(of_change).filter_map(|(first, count)| {
            let is_allotted = first.claims.iter().any(|claim| claim.allotment.is_some());
            let key = self.hoard_key(first).filter(|_| !is_allotted)?;
            Some(Hoard { key, first, count: count as u32 })
        })
    }

    /// What an unpaid ticket counts under: its class, and the order's network or institution.
    /// A draw's winners count under none, since their network gave them no edge.
    pub(crate) fn hoard_key(&self, ticket: &Ticket) -> Option<KeyedHash> {
        let is_limited = matches!(self.channel, Channel::Public | Channel::Institution);
        (is_limited && self.chose_its_hold())
            .then(|| self.keys.network.within(&ticket.offer).within(&ticket.class))
    }

    /// Who its unpaid hold counts against. Anybody can type a stranger's document or phone, so
    /// only a verified phone stands alone.
    pub fn strike_key(&self) -> Option<KeyedHash> {
        match self.channel {
            Channel::Institution | Channel::Clerk => None,
            _ if self.extra().phone_verified => Some(self.keys.contact),
            Channel::Public => Some(self.keys.contact.with(self.keys.network)),
            Channel::Exempt => None,
        }
    }

    /// Whether its tickets were ever paid for, which ends its buyer's row of unpaid holds.
    pub(crate) fn clears_strikes(&self) -> bool {
        self.tickets.iter().any(|ticket| ticket.code_version > 0 && ticket.price > Amount::ZERO)
    }

    pub(crate) fn strike(&mut self, at: Time) {
        if self.strike_key().is_some() && self.chose_its_hold() {
            self.extra_mut().struck_at = Some(at);
        }
    }
}

/// Which of the seller's terms the buyer agreed to, and when.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Consent {
    #[n(0)]
    pub edition: Fingerprint,
    #[n(1)]
    pub at: Time,
}

/// Unpaid tickets of one class.
pub struct Hoard<'a> {
    pub key: KeyedHash,
    pub first: &'a Ticket,
    pub count: u32,
}

/// One use of something limited: a pass, an answer, a code or a phone.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub struct Use {
    #[n(0)]
    pub key: KeyedHash,
    /// The limit that the order was taken under.
    #[n(1)]
    pub most: u32,
    /// Whether it still counts once the order has ended.
    #[n(2)]
    pub lasting: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Encode, Decode)]
#[cbor(transparent)]
pub struct EntryCode(#[cbor(n(0), with = "minicbor::bytes")] pub [u8; 16]);

/// Why a stored form was refused, or an order ended unasked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub enum Cause {
    #[n(0)]
    NotOnSale,
    #[n(1)]
    SoldOut,
    #[n(2)]
    PersonLimit,
    #[n(3)]
    TripConflict,
    #[n(4)]
    UnpaidLimit,
    #[n(5)]
    Lapsed,
    #[n(6)]
    IdentityFailed,
    #[n(7)]
    Displaced,
    #[n(8)]
    PhoneLimit,
    #[n(9)]
    RateLimited,
    #[n(10)]
    Overloaded,
    #[n(11)]
    PassUsed,
    #[n(12)]
    PassExpired,
    #[n(13)]
    PassInvalid,
    #[n(14)]
    QuizUsed,
    #[n(15)]
    QuizInvalid,
    #[n(16)]
    CodeUsed,
    #[n(17)]
    CalledOff,
    #[n(18)]
    PaymentDeclined,
    #[n(19)]
    PaymentReturned,
    #[n(20)]
    DiscountInvalid,
    #[n(21)]
    DiscountUsed,
    #[n(22)]
    SeatTaken,
    /// The seller took its places away, and had no others.
    #[n(23)]
    PlaceWithdrawn,
    #[n(24)]
    NotCorrected,
    #[n(25)]
    NotReviewed,
    /// Its applicant chose another post.
    #[n(26)]
    Switched,
    /// The terms changed while its form was on its way to the writer.
    #[n(160)]
    ConsentOutdated,
}

impl Cause {
    pub fn code(self) -> &'static str {
        match self {
            Cause::NotOnSale => "not_on_sale",
            Cause::SoldOut => "sold_out",
            Cause::PersonLimit => "person_limit",
            Cause::TripConflict => "trip_conflict",
            Cause::UnpaidLimit => "unpaid_limit",
            Cause::Lapsed => "form_expired",
            Cause::IdentityFailed => "identity_failed",
            Cause::Displaced => "displaced",
            Cause::PhoneLimit => "phone_limit",
            Cause::RateLimited => "rate_limited",
            Cause::Overloaded => "overloaded",
            Cause::PassUsed => "pass_used",
            Cause::PassExpired => "pass_expired",
            Cause::PassInvalid => "pass_invalid",
            Cause::QuizUsed => "quiz_used",
            Cause::QuizInvalid => "quiz_invalid",
            Cause::CodeUsed => "code_used",
            Cause::CalledOff => "called_off",
            Cause::PaymentDeclined => "payment_declined",
            Cause::PaymentReturned => "payment_returned",
            Cause::DiscountInvalid => "discount_invalid",
            Cause::DiscountUsed => "discount_used",
            Cause::SeatTaken => "seat_taken",
            Cause::PlaceWithdrawn => "place_withdrawn",
            Cause::NotCorrected => "not_corrected",
            Cause::NotReviewed => "not_reviewed",
            Cause::Switched => "switched",
            Cause::ConsentOutdated => "consent_outdated",
        }
    }
}

/// The identity service's check behind the sale.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub enum Check {
    #[n(0)]
    Pending,
    #[n(1)]
    Passed,
    #[n(2)]
    Failed,
}

impl Check {
    pub fn name(self) -> &'static str {
        match self {
            Check::Pending => "pending",
            Check::Passed => "passed",
            Check::Failed => "failed",
        }
    }
}
