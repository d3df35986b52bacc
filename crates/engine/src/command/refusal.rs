//! Why a command is not carried out.

use std::borrow::Cow;

use minicbor::{Decode, Encode};

use crate::catalog::IdentifyBy;
use crate::records::Cause;
use crate::stock::Stranded;
use crate::values::{Amount, Currency, Id, Time, Zone};

/// A refused command is not carried out in part. No refusal names another order, train or time of
/// travel.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub enum Refusal {
    #[n(0)]
    FormExpired {
        #[n(0)]
        now: Time,
    },
    #[n(1)]
    FormReused,
    #[n(2)]
    Throttled,
    #[n(3)]
    UnknownOffer,
    #[n(4)]
    UnknownClass,
    #[n(5)]
    RouteMissing,
    #[n(6)]
    RouteOnEvent,
    #[n(7)]
    RouteNotServed,
    #[n(8)]
    TooManyAttendees {
        #[n(0)]
        most: u8,
    },
    #[n(9)]
    AmountLimit {
        #[n(0)]
        most: Amount,
        #[n(1)]
        currency: Currency,
    },
    #[n(10)]
    NotOnSale {
        #[n(0)]
        opens_at: Option<(Time, Zone)>,
    },
    /// The draw takes no more entries, and has not been decided.
    #[n(11)]
    DrawClosed,
    #[n(12)]
    SoldOut {
        #[n(0)]
        may_return_at: Option<(Time, Zone)>,
        #[n(1)]
        next_wave_at: Option<(Time, Zone)>,
        /// The stops where they would change seats, if that would get them all the way.
        #[cbor(n(2), default)]
        seat_change_at: Vec<Id>,
    },
    #[n(13)]
    NotIdentified {
        #[n(0)]
        by: IdentifyBy,
        #[n(1)]
        takes: Vec<IdentifyBy>,
    },
    #[n(14)]
    Denied(#[n(0)] Denial),
    #[n(15)]
    PhoneLimit {
        #[n(0)]
        most: u32,
    },
    /// The network or institution holds too many of the class unpaid.
    #[n(16)]
    NetworkLimit {
        #[n(0)]
        most: u32,
    },
    #[n(17)]
    CoolingDown {
        #[n(0)]
        seconds: u32,
    },
    /// Too many forms are stored, or the door changed under this one.
    #[n(18)]
    TryAgain,
    #[n(19)]
    CashIsForClerks,
    #[n(20)]
    NoRoom,
    #[n(21)]
    NoQuiz,
    #[n(22)]
    NoDraw,
    #[n(23)]
    RoomTakesDocuments,
    #[n(24)]
    UnknownKey,
    #[n(25)]
    UnknownWave,
    #[n(26)]
    BeyondReserve {
        #[n(0)]
        reserve: u32,
        #[n(1)]
        released: u32,
    },
    /// A catalog would open this event's draw again.
    #[n(27)]
    DrawHeld(#[n(0)] Id),
    #[n(28)]
    WrongsForms {
        #[n(0)]
        offer: Id,
        #[n(1)]
        forms: u32,
        #[n(2)]
        cause: Cow<'static, str>,
    },
    #[n(29)]
    PersonLimit,
    #[n(30)]
    TripConflict,
    #[n(31)]
    UnpaidLimit {
        #[n(0)]
        most: u32,
    },
    /// Also the answer to a wrong secret.
    #[n(32)]
    UnknownOrder,
    #[n(33)]
    UnknownPayment,
    #[n(34)]
    NotPayable,
    #[n(35)]
    TooManyPayments,
    #[n(36)]
    TooLate,
    /// Another change of catalog came first.
    #[n(37)]
    CatalogMoved,
    #[n(38)]
    Strands(#[n(0)] Vec<Stranded>),
    #[n(39)]
    CalledOff,
    #[n(40)]
    NotCalledOff,
    /// Its orders may have left memory.
    #[n(41)]
    LongOver,
    /// It is not of this order, not paid for, or has been changed.
    #[n(42)]
    TicketNotValid,
    /// The fee or the difference is now more than the buyer agreed to.
    #[n(43)]
    CostsMore {
        #[n(0)]
        amount: Amount,
        #[n(1)]
        currency: Currency,
    },
    #[n(44)]
    StaffOnly,
    #[n(45)]
    NotInterchangeable,
    #[n(46)]
    ChangeLimit {
        #[n(0)]
        most: u8,
    },
    #[n(47)]
    TooManyChanges {
        #[n(0)]
        most: u8,
    },
    /// A form for the offer would have to wait, or to show something.
    #[n(48)]
    DoorIsShut,
    #[n(49)]
    NoBank,
    #[n(50)]
    BankTooLate,
    #[n(51)]
    BankLimit {
        #[n(0)]
        most: u32,
        #[n(1)]
        is_per_person: bool,
    },
    /// For a late payer.
    #[n(52)]
    NoPlace,
    #[n(53)]
    NoSuchTask,
    #[n(54)]
    InvoiceRequested,
    #[n(55)]
    NothingToInvoice,
    /// Somebody else has moved it.
    #[n(56)]
    CursorMoved,
    /// This is due, and not what a confirmation has named.
    #[n(57)]
    OtherSum {
        #[n(0)]
        amount: Amount,
        #[n(1)]
        currency: Currency,
    },
    /// Its account can no longer be corrected.
    #[n(58)]
    DebitIsOut,
    /// A shop has reported another sum under it.
    #[n(59)]
    ReferenceReused,
    /// It is about one of the form's other choices.
    #[n(60)]
    About(#[n(0)] Part, #[n(1)] Box<Refusal>),
    #[n(61)]
    NoWaitlist,
    /// Options or rides, for a group of this size.
    #[n(62)]
    TooManyChoices {
        #[n(0)]
        most: u8,
    },
    #[n(63)]
    CutOffPassed,
    /// A journey of several rides cannot wait, enter a draw or have an event in it; and a switch of
    /// post cannot wait.
    #[n(64)]
    NotCombinable,
    /// A ride leaves too soon after the one before it, or is on the same run.
    #[n(65)]
    NoConnection {
        #[n(0)]
        least_seconds: u32,
    },
    /// The class has no price between these stations.
    #[n(66)]
    NoFare,
    #[n(67)]
    FareNotAllowed {
        #[n(0)]
        attendee: u8,
        #[n(1)]
        why: FareFault,
    },
    #[n(68)]
    InfantAlone,
    #[n(69)]
    ForWheelchairs,
    /// The offer takes no chosen seats, or only some of the attendees have chosen.
    #[n(70)]
    NoSeatChoice,
    /// The class has no such seat, or the form names it twice.
    #[n(71)]
    UnknownSeat {
        #[n(0)]
        attendee: u8,
    },
    #[n(72)]
    SeatTaken {
        #[n(0)]
        attendee: u8,
    },
    #[n(73)]
    Suspended,
    #[n(74)]
    AddressRequired,
    #[n(75)]
    PhotoRequired,
    /// Only staff can refund it now.
    #[n(76)]
    Shipped,
    /// It is not paid for, or not goods.
    #[n(77)]
    NotShippable,
    #[n(78)]
    NotAnApplication,
    /// Its state does not allow this verdict, correction or desk.
    #[n(79)]
    WrongStage,
    /// It has been corrected since the reviewer read it.
    #[n(80)]
    Corrected,
    #[n(81)]
    CorrectionsClosed,
    /// What the form would replace is not the sender's, is for another exam, or has ended.
    #[n(82)]
    NotReplaceable,
    #[n(83)]
    UnknownDesk,
    #[n(84)]
    DeskTaken,
    /// A catalog would take away or move desks that are assigned.
    #[n(85)]
    RoomInUse {
        #[n(0)]
        exam: Id,
        #[n(1)]
        room: Id,
    },
    /// The holders of tickets are still being seen to after an earlier change.
    #[n(86)]
    StillRebooking,
    /// A change names the tickets of more than one ride.
    #[n(87)]
    SeveralRides,
    /// It needs the personal data of an order that has none any more.
    #[n(110)]
    Erased,
    #[n(120)]
    Gate(#[n(0)] super::GateRefusal),
    #[n(88)]
    Counter(#[n(0)] crate::CounterRefusal),
    #[n(130)]
    Service(#[n(0)] super::ServiceRefusal),
}

/// Each with its index among the form's `onward` or its waitlist's `options`.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
pub enum Part {
    #[n(0)]
    Onward(#[n(0)] u8),
    #[n(1)]
    Option(#[n(0)] u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
#[cbor(index_only)]
pub enum FareFault {
    #[n(0)]
    NotOffered,
    #[n(1)]
    Class,
    #[n(2)]
    Date,
    #[n(3)]
    Age,
    #[n(4)]
    NeedsBirthDate,
    #[n(5)]
    NeedsCard,
}

/// Something that an offer asks for is missing or no good.
#[derive(Clone, Copy, Debug, PartialEq, Encode, Decode)]
#[cbor(index_only)]
pub enum Denial {
    #[n(0)]
    PassRequired,
    #[n(1)]
    PassInvalid,
    #[n(2)]
    PassOfAnother,
    #[n(3)]
    PassUsed,
    #[n(4)]
    PassExpired,
    #[n(5)]
    PassElsewhere,
    #[n(6)]
    QuizRequired,
    #[n(7)]
    QuizInvalid,
    #[n(8)]
    QuizWrong,
    #[n(9)]
    QuizUsed,
    #[n(10)]
    CodeRequired,
    #[n(11)]
    CodeInvalid,
    #[n(12)]
    CodeUsed,
    #[n(13)]
    PhoneUnverified,
    #[n(14)]
    IdentityUnverified,
    #[n(15)]
    NotRegistered,
    #[n(16)]
    TicketInvalid,
    #[n(17)]
    ChallengeInvalid,
    #[n(18)]
    SmsCodeWrong,
    #[n(19)]
    IdentityMismatch,
    #[n(20)]
    NotOwner,
    #[n(21)]
    DiscountInvalid,
    #[n(22)]
    DiscountUsed,
    #[n(160)]
    ConsentRequired,
    #[n(161)]
    ConsentOutdated,
}

impl From<Denial> for Refusal {
    fn from(denial: Denial) -> Refusal {
        Refusal::Denied(denial)
    }
}

impl Refusal {
    pub(crate) fn about(self, part: Part) -> Refusal {
        Refusal::About(part, Box::new(self))
    }

    /// What is kept of it for a form that had been answered as stored.
    pub fn cause(&self) -> Cause {
        match self {
            Refusal::About(_, refusal) => refusal.cause(),
            Refusal::SoldOut { .. } => Cause::SoldOut,
            Refusal::SeatTaken { .. } => Cause::SeatTaken,
            Refusal::PersonLimit => Cause::PersonLimit,
            Refusal::TripConflict => Cause::TripConflict,
            Refusal::UnpaidLimit { .. } | Refusal::NetworkLimit { .. } => Cause::UnpaidLimit,
            Refusal::FormExpired { .. } => Cause::Lapsed,
            Refusal::PhoneLimit { .. } => Cause::PhoneLimit,
            Refusal::Throttled | Refusal::CoolingDown { .. } => Cause::RateLimited,
            Refusal::TryAgain => Cause::Overloaded,
            Refusal::Denied(Denial::PassUsed) => Cause::PassUsed,
            Refusal::Denied(Denial::PassExpired) => Cause::PassExpired,
            Refusal::Denied(Denial::PassOfAnother) => Cause::PassInvalid,
            Refusal::Denied(Denial::QuizUsed) => Cause::QuizUsed,
            Refusal::Denied(Denial::QuizInvalid) => Cause::QuizInvalid,
            Refusal::Denied(Denial::CodeUsed) => Cause::CodeUsed,
            Refusal::Denied(Denial::DiscountInvalid) => Cause::DiscountInvalid,
            Refusal::Denied(Denial::DiscountUsed) => Cause::DiscountUsed,
            Refusal::Denied(Denial::ConsentRequired | Denial::ConsentOutdated) => {
                Cause::ConsentOutdated
            }
            Refusal::CalledOff => Cause::CalledOff,
            _ => Cause::NotOnSale,
        }
    }

    /// Whether it tells something about a person or a code, so that a stranger could probe with it.
    pub fn is_telling(&self) -> bool {
        if let Refusal::About(_, refusal) = self {
            return refusal.is_telling();
        }
        matches!(
            self,
            Refusal::PersonLimit
                | Refusal::TripConflict
                | Refusal::NotReplaceable
                | Refusal::UnpaidLimit { .. }
                | Refusal::PhoneLimit { .. }
                | Refusal::Denied(
                    Denial::CodeInvalid | Denial::DiscountInvalid | Denial::NotRegistered
                )
        )
    }
}
