//! Tickets in words: their trips, classes, seats and desks.

use onsale_engine::catalog::{Catalog, Offer};
use onsale_engine::records::{Claim, End, Ticket};
use onsale_engine::values::{Time, Zone};

use crate::{Language, OpenOrder};

pub(super) fn local(time: Time, zone: &Zone) -> String {
    zone.rules().to_datetime(time.timestamp()).strftime("%Y-%m-%d %H:%M").to_string()
}

/// The event or the ride, with its start.
fn trip(ticket: &Ticket, catalog: &Catalog) -> String {
    let Some((offer, legs)) = catalog.locate(ticket) else {
        // A run that has left the timetable is known only as it was sold.
        let sold = ticket.journey.as_ref().zip(catalog.zone_of(&ticket.offer));
        return sold.map_or(ticket.offer.to_string(), |(journey, zone)| {
            format!("{} {}", journey.train, local(journey.departs, zone))
        });
    };
    let starts = local(offer.starts(legs), offer.zone(legs));
    match (&offer, &ticket.journey) {
        (Offer::Run(run), Some(journey)) => {
            let [from, to] = [legs.from, legs.to].map(|call| &run.stop(call).name);
            format!("{} {from} - {to} {starts}", journey.train)
        }
        _ => format!("{} {starts}", offer.name()),
    }
}

/// Each text once.
fn listed(texts: impl Iterator<Item = String>, language: Language) -> String {
    let mut all = Vec::new();
    for text in texts {
        if !all.contains(&text) {
            all.push(text);
        }
    }
    all.join(language.say(["; ", "；"]))
}

pub(super) fn trips(tickets: &[&Ticket], catalog: &Catalog, language: Language) -> String {
    listed(tickets.iter().map(|ticket| trip(ticket, catalog)), language)
}

/// The class, and each seat on the way.
fn place(ticket: &Ticket, catalog: &Catalog, language: Language) -> String {
    let offer = catalog.offer(&ticket.offer);
    let class = offer.and_then(|offer| offer.class(&ticket.class));
    let mut text = class.map_or(ticket.class.as_str(), |class| class.name.as_str()).to_owned();
    if !ticket.fare.takes_place() {
        return text + language.say([", without a seat", "，不占座"]);
    }
    let start = |claim: &Claim| {
        let offer = offer?;
        Some(offer.run()?.stop(offer.legs(claim.calls())?.from).name.as_str())
    };
    for (at, claim) in ticket.claims.iter().enumerate().filter(|_| ticket.is_live()) {
        let Some(seat) = &claim.seat else { continue };
        text += &match (start(claim).filter(|_| at > 0), language) {
            (None, _) => format!("{}{seat}", language.say([", seat ", "，座位 "])),
            (Some(stop), Language::English) => format!(", from {stop} seat {seat}"),
            (Some(stop), Language::Chinese) => format!("，自{stop}起换至 {seat}"),
        };
    }
    text
}

/// An application's desk, or else where the holders of `tickets` sit.
pub(super) fn places(open: &OpenOrder, tickets: &[&Ticket], language: Language) -> String {
    let desk = open.order.desk().and_then(|(exam, desk)| {
        let room = open.catalog.exam_room(exam, &desk.room)?;
        let number = format!("{}{}", language.say(["desk ", "座位号 "]), desk.number);
        let parts = [&room.site, &room.name, &number].map(String::as_str);
        let parts: Vec<_> = parts.into_iter().filter(|part| !part.is_empty()).collect();
        Some(parts.join(language.say([", ", "，"])))
    });
    desk.unwrap_or_else(|| {
        listed(tickets.iter().map(|t| place(t, &open.catalog, language)), language)
    })
}

pub(super) fn ticket_line(ticket: &Ticket, catalog: &Catalog, language: Language) -> String {
    let trip = trip(ticket, catalog);
    if catalog.event(&ticket.offer).is_some_and(|event| event.post.is_some()) {
        return trip;
    }
    let note = match ticket.extra().end {
        Some(End::Refunded) => language.say([" (refunded)", "（已退票）"]),
        Some(End::CalledOff) => language.say([" (called off)", "（已取消）"]),
        _ => "",
    };
    format!("{trip}{}{}{note}", language.say([", ", "，"]), place(ticket, catalog, language))
}
