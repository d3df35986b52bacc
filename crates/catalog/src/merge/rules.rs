//! Describes doors, limits and the terms for institutions. Codes and answers are only counted.

use onsale_engine::catalog::{Admission, BookingTerms, Caps, Door, Moment, Pace, Terms, Wholesale};
use onsale_engine::values::{Currency, Zone};

use super::listing::{Settings, or_none};
use super::money_settings;
use crate::words::{duration, grouped};

pub(super) fn settings(terms: &Terms, zone: &Zone) -> Settings {
    let wholesale = wholesale(&terms.wholesale, terms.currency);
    let (admission, booking) = (admission(&terms.admission, zone), booking(&terms.booking));
    [admission, caps(&terms.caps), wholesale, money_settings(terms), booking].concat()
}

/// The settings that are not as by default.
pub(super) fn summary(terms: &Terms, zone: &Zone) -> impl Iterator<Item = String> {
    beyond(terms, zone, BookingTerms::default())
}

/// The same for a kind of listing with its own defaults for `booking`.
pub(super) fn beyond(
    terms: &Terms,
    zone: &Zone,
    booking: BookingTerms,
) -> impl Iterator<Item = String> {
    let (admission, caps, wholesale, fares, money) = Default::default();
    let plain =
        settings(&Terms { admission, caps, wholesale, fares, money, booking, ..*terms }, zone);
    let own = settings(terms, zone).into_iter().zip(plain).filter(|(own, plain)| own != plain);
    own.map(|((name, value), _)| format!("{name} {value}"))
}

/// The changes that leave the counts as they were.
pub(super) fn replaced(old: &Terms, new: &Terms) -> impl Iterator<Item = String> {
    fn line<T: PartialEq>(name: &str, old: &[T], new: &[T]) -> Option<String> {
        let unseen = old.len() == new.len() && old != new;
        unseen.then(|| format!("{name} changed (still {})", grouped(new.len())))
    }
    let discounts = line("discounts", &old.money.discounts, &new.money.discounts);
    let (old, new) = (&old.admission, &new.admission);
    let presales = old.presale.as_ref().zip(new.presale.as_ref());
    let codes = presales.and_then(|(old, new)| line("presale codes", &old.codes, &new.codes));
    codes.into_iter().chain(line("quiz questions", &old.quiz, &new.quiz)).chain(discounts)
}

pub(super) fn moment(moment: Moment, zone: &Zone) -> String {
    match moment {
        Moment::At(time) => zone.display(time).to_string(),
        Moment::BeforeStart(seconds) => format!("{} before", duration(seconds)),
        Moment::FromOpening(seconds) => {
            format!("{}{}", if seconds < 0 { '-' } else { '+' }, duration(seconds.unsigned_abs()))
        }
    }
}

fn number(number: u32) -> String {
    grouped(number as usize)
}

fn admission(admission: &Admission, zone: &Zone) -> Settings {
    let door = match admission.door {
        Door::Open => "open".to_owned(),
        Door::Draw { closes, drand } => {
            let randomness = if drand { "drand" } else { "seed" };
            format!("draw (closes {}, {randomness})", moment(closes, zone))
        }
        Door::Room { size } => format!("room (size {})", number(size)),
    };
    let presale = admission.presale.as_ref();
    let period = presale.map(|presale| match presale.opens {
        Some(opens) => format!("from {}", moment(opens, zone)),
        None => "for the whole sale".to_owned(),
    });
    let uses = presale.map(|presale| presale.uses.map_or("unlimited".to_owned(), number));
    let verify = match (admission.verified_phone, admission.verified_identity) {
        (true, true) => "phone, identity",
        (true, false) => "phone",
        (false, true) => "identity",
        (false, false) => "none",
    };
    let identify_by: Vec<_> = admission.identify_by.iter().map(|way| way.name()).collect();
    vec![
        ("door", door),
        ("presale", or_none(period)),
        ("presale codes", grouped(presale.map_or(0, |presale| presale.codes.len()))),
        ("presale uses", or_none(uses)),
        ("quiz questions", grouped(admission.quiz.len())),
        ("verify", verify.to_owned()),
        ("check_identity", admission.checks_identity.to_string()),
        ("identify_by", identify_by.join(", ")),
    ]
}

fn booking(terms: &BookingTerms) -> Settings {
    vec![
        ("waitlist", terms.has_waitlist.to_string()),
        ("waitlist_passing", duration(terms.passing_seconds)),
        ("seat_choice", terms.has_seat_choice.to_string()),
        ("free_refunds", terms.free_refund_seconds.map_or("until the start".to_owned(), duration)),
        ("limit_group", or_none(terms.limit_group.as_ref())),
        ("delivery", terms.is_delivered.to_string()),
    ]
}

fn caps(caps: &Caps) -> Settings {
    let pace = |pace: Pace| match pace.interval_ms {
        0 => format!("{} a minute", number(pace.per_minute)),
        interval => format!("{} a minute, {interval}ms apart", number(pace.per_minute)),
    };
    vec![
        ("per_phone", or_none(caps.per_phone.map(number))),
        ("limits.unpaid_tickets", number(caps.unpaid_tickets)),
        ("limits.unpaid_share", format!("{}%", caps.unpaid_percent)),
        ("limits.strikes", caps.strikes.to_string()),
        ("limits.cool_down", duration(caps.cool_down_seconds)),
        ("limits.network", pace(caps.network_pace)),
        ("limits.document", caps.document_pace.map_or("default".to_owned(), pace)),
        ("limits.phone", caps.phone_pace.map_or("default".to_owned(), pace)),
    ]
}

fn wholesale(terms: &Wholesale, currency: Currency) -> Settings {
    vec![
        ("institutions.max_attendees", terms.max_attendees.to_string()),
        ("institutions.max_total", or_none(terms.max_total.map(|total| currency.format(total)))),
        ("institutions.hold", terms.hold_seconds.map_or("default".to_owned(), duration)),
        ("institutions.unpaid_share", format!("{}%", terms.unpaid_percent)),
    ]
}
