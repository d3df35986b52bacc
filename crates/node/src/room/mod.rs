//! The waiting room: gives out places, says whose turn it is, and asks the engine for their pass.

mod front;

use std::collections::HashMap;

use onsale_engine::catalog::{Catalog, CodeHash, Door, listing_of};
use onsale_engine::doors::room::{JoinsBy, Origin, PLACE_SECONDS, Standing, Visitor};
use onsale_engine::people::DocumentKind;
use onsale_engine::values::{Id, Time, Zone};
use onsale_engine::{Command, Denial, Outcome};

pub(crate) use front::{Ahead, Place, Who};

use self::front::{Front, GRACE_MS, LONGEST_PAUSE_MS, ROUND_MS};
use crate::cluster::{Errand, Told};
use crate::tokens::{PassToken, Ticket};
use crate::{Node, NodeError};

/// A front holds this many roomfuls, and no fewer places than this.
const ROOMFULS: usize = 4;
const SHORTEST_FRONT: usize = 1024;
/// Over all rooms. Rooms that open later than in an hour get half of it, and beyond it a room
/// still gets a few.
const MOST_REMEMBERED: usize = 250_000;
const FAR_OFF_MS: i64 = 3_600_000;
const FEW: usize = 64;

pub enum Joiner<'a> {
    Document {
        /// Canonical.
        document: (DocumentKind, &'a str),
        name: Option<&'a str>,
        identity_token: Option<&'a str>,
    },
    PhoneToken(&'a str),
}

pub struct Turn {
    pub standing: Standing,
    pub state: TurnState,
    pub zone: Zone,
}

pub enum TurnState {
    Admitted {
        pass: String,
        expires_at: Time,
    },
    Waiting {
        ticket: String,
        /// Not told before the opening, or people would try documents until one had a good lot.
        ahead: Option<u32>,
        more_ahead: bool,
        retry_after_ms: u32,
    },
}

#[derive(Default)]
pub(crate) struct Rooms {
    fronts: HashMap<Id, Front>,
    remembered: usize,
    tidied_ms: i64,
    last_joined_us: i64,
    /// Rooms that another process kept until then, whose visitors all have to be heard from first.
    unheard: HashMap<Id, i64>,
}

impl Rooms {
    /// This node has just become the writer for `catalog`.
    pub fn await_visitors(&mut self, catalog: &Catalog, now_ms: i64) {
        let timetables = catalog.timetables().iter().map(|t| (&t.id, &t.terms));
        let listings =
            catalog.events().iter().map(|event| (&event.id, &event.terms)).chain(timetables);
        let rooms = listings.filter(|(_, terms)| matches!(terms.admission.door, Door::Room { .. }));
        self.unheard.extend(rooms.map(|(id, _)| (id.clone(), now_ms)));
    }

    /// Those ahead of `person`, and how long they should pause.
    pub fn see(
        &mut self,
        offer: &Id,
        who: Who,
        place: Place,
        standing: &Standing,
        now_ms: i64,
    ) -> (Ahead, i64) {
        if now_ms - self.tidied_ms > GRACE_MS {
            self.fronts.values_mut().for_each(|front| front.tidy(now_ms));
            self.fronts.retain(|_, front| front.len() > 0 || front.has_overflowed());
            self.remembered = self.fronts.values().map(Front::len).sum();
            self.tidied_ms = now_ms;
        }
        let front = self.fronts.entry(offer.clone()).or_insert_with(|| Front::new(now_ms));
        front.tidy(now_ms);
        let before = front.len();
        let (opens_ms, mut pause_ms) = (standing.opens.map_or(0, |opens| opens.0 * 1000), 0);
        let roomfuls = (standing.size as usize * ROOMFULS).max(SHORTEST_FRONT);
        let most = match opens_ms - now_ms > FAR_OFF_MS {
            true if self.remembered >= MOST_REMEMBERED / 2 => before.min(roomfuls),
            false if self.remembered >= MOST_REMEMBERED => before.clamp(FEW, roomfuls),
            _ => roomfuls,
        };
        let of_network = standing.network_vacancies.map_or(usize::MAX, |most| most as usize);
        let mut ahead = front.see((who, place), (most, of_network), |ahead, front| {
            pause_ms = pause(ahead, front, standing.size, opens_ms - now_ms);
            // Those who came early may have put their phones away until the opening.
            (now_ms + pause_ms).max(opens_ms + LONGEST_PAUSE_MS * i64::from(now_ms < opens_ms))
                + GRACE_MS
        });
        self.remembered += front.len().saturating_sub(before);
        ahead.is_all &=
            self.unheard.get(listing_of(offer)).is_none_or(|since| now_ms >= since + ROUND_MS);
        (ahead, pause_ms)
    }

    pub fn leave(&mut self, offer: &Id, who: Who) {
        self.fronts.get_mut(offer).map(|front| front.leave(who));
    }
}

/// The nearer the door, the sooner. A large crowd does not all come back at the opening.
fn pause(ahead: Ahead, front: &Front, size: u32, until_opening_ms: i64) -> i64 {
    let pause = match until_opening_ms > 0 {
        true if front.has_overflowed() => LONGEST_PAUSE_MS,
        true => until_opening_ms + front.len() as i64 / 10,
        false if ahead.is_all => 1000 * i64::from(1 + ahead.people / size),
        false if ahead.is_aside => 1000 + 50 * i64::from(ahead.people),
        false => LONGEST_PAUSE_MS,
    };
    pause.clamp(500, LONGEST_PAUSE_MS)
}

impl Node {
    /// `percent` is the share of each room that the server has capacity for.
    pub async fn join_room(
        &self,
        offer: &Id,
        joiner: Joiner<'_>,
        code: Option<&str>,
        origin: Origin,
        percent: u8,
    ) -> Result<Turn, NodeError> {
        let (seller, now) = (self.seller_of(offer)?, self.clock().now());
        let person = match joiner {
            Joiner::Document { document: (kind, number), name, identity_token } => {
                let document = self.keys.document(kind, number);
                let token =
                    identity_token.and_then(|token| self.keys.verified_identity(token, now));
                let registered = name
                    .map(|name| self.keys.registration(number, name))
                    .filter(|_| kind == DocumentKind::Registration);
                let is_verified = token.is_some_and(|token| token.document == document)
                    || registered
                        .is_some_and(|person| seller.view().inventory.facts.is_registered(person));
                (document, if is_verified { JoinsBy::VerifiedDocument } else { JoinsBy::Document })
            }
            Joiner::PhoneToken(token) => {
                let phone = self.keys.verified_phone(token, now).ok_or(Denial::PhoneUnverified)?;
                (self.keys.contact(&phone), JoinsBy::VerifiedPhone)
            }
        };
        let visitor = seller.view().inventory.join_room(
            offer,
            person,
            code.map(CodeHash::of),
            origin,
            now,
        )?;
        let joined_us = {
            let last = &mut self.shared.rooms.lock().last_joined_us;
            *last = (*last + 1).max(self.clock().now_ms() * 1000);
            *last
        };
        self.take_turn(offer, visitor, joined_us, percent).await
    }

    pub async fn ask_turn(&self, offer: &Id, ticket: &str, percent: u8) -> Result<Turn, NodeError> {
        let ticket = self.keys.redeem::<Ticket>(offer, ticket);
        let ticket = ticket.filter(|ticket| self.clock().now() < ticket.expires_at);
        let Ticket { person, after_turn, code, joined_us, network, is_exempt, .. } =
            ticket.ok_or(Denial::TicketInvalid)?;
        let origin = Origin { network, is_exempt };
        self.take_turn(offer, Visitor { person, after_turn, code, origin }, joined_us, percent)
            .await
    }

    async fn take_turn(
        &self,
        offer: &Id,
        visitor: Visitor,
        joined_us: i64,
        percent: u8,
    ) -> Result<Turn, NodeError> {
        let (seller, now) = (self.seller_of(offer)?, self.clock().now());
        let Visitor { person, after_turn, code, origin: Origin { network, is_exempt } } = visitor;
        let who = Who { network, person };
        let leave = || {
            let errand = Errand::Leave { offer: offer.clone(), who };
            if seller.send_errand(&errand).is_none() {
                errand.run(&self.shared);
            }
        };
        let mut standing = seller.view().inventory.standing(offer, visitor, percent, now)?;
        let opens = standing.opens.unwrap_or_default();
        let zone = seller
            .view()
            .inventory
            .catalog()
            .offer(offer)
            .map_or(Zone::UTC, |at| at.first_zone().clone());
        if standing.pass.is_none() {
            let place = (joined_us.max(opens.0 * 1_000_000), self.keys.lot(offer, person));
            let see = Errand::See { offer: offer.clone(), who, place, standing: standing.clone() };
            let told = match seller.send_errand(&see) {
                Some(told) => told.await?,
                None => see.run(&self.shared),
            };
            let Told::Ahead(ahead, pause_ms) = told else { return Err(NodeError::Busy) };
            if ahead.is_all && ahead.people < standing.vacancies {
                let admit = Command::Admit { offer: offer.clone(), visitor, percent };
                let admitted = seller.call(admit).await;
                if let Err(NodeError::Refused(_)) = admitted {
                    leave();
                }
                let Outcome::Standing(latest) = admitted? else {
                    unreachable!("an admission gives a standing");
                };
                standing = latest;
            }
            if standing.pass.is_none() {
                let expires_at = now.max(opens).plus(PLACE_SECONDS);
                let ticket =
                    Ticket { person, after_turn, code, joined_us, expires_at, network, is_exempt };
                let state = TurnState::Waiting {
                    ticket: self.keys.issue(offer, &ticket),
                    ahead: (opens <= now).then_some(ahead.people),
                    more_ahead: opens <= now && !ahead.is_all,
                    retry_after_ms: pause_ms as u32,
                };
                return Ok(Turn { standing, state, zone });
            }
        }
        leave();
        let pass = standing.pass.as_ref().expect("the others have returned");
        let token = self.keys.issue(offer, &PassToken { visitor: person, turn: pass.turn });
        let state = TurnState::Admitted { pass: token, expires_at: pass.expires_at };
        Ok(Turn { standing, state, zone })
    }
}
