//! The waiting room: gives out places, says whose turn it is, and asks the engine for their pass.

mod front;

use std::collections::{HashMap, HashSet};

use onsale_engine::catalog::{Catalog, CodeHash, Door, listing_of};
use onsale_engine::doors::room::{PLACE_SECONDS, Standing, Visitor};
use onsale_engine::values::{Id, KeyedHash, Time};
use onsale_engine::{Command, Denial, Outcome};

use self::front::{Ahead, Front, GRACE_MS, LONGEST_PAUSE_MS, Place, ROUND_MS};
use crate::tokens::{PassToken, Ticket};
use crate::{Node, NodeError};

/// A front holds this many roomfuls, and no fewer places than this.
const ROOMFULS: usize = 4;
const SHORTEST_FRONT: usize = 1024;
/// Over all rooms. It is about 30 MB.
const MOST_REMEMBERED: usize = 250_000;

pub enum Joiner<'a> {
    Document(KeyedHash),
    PhoneToken(&'a str),
}

pub struct Turn {
    pub standing: Standing,
    pub state: TurnState,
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
    /// Rooms that were there before this process, whose visitors all have to be heard from first.
    unheard: HashSet<Id>,
    started_ms: i64,
}

impl Rooms {
    pub fn after_start<'a>(catalogs: impl Iterator<Item = &'a Catalog>, now_ms: i64) -> Rooms {
        let listings = catalogs.flat_map(|catalog| {
            let timetables = catalog.timetables().iter().map(|t| (&t.id, &t.terms));
            catalog.events().iter().map(|event| (&event.id, &event.terms)).chain(timetables)
        });
        let rooms = listings.filter(|(_, terms)| matches!(terms.admission.door, Door::Room { .. }));
        Rooms {
            unheard: rooms.map(|(id, _)| id.clone()).collect(),
            started_ms: now_ms,
            ..Rooms::default()
        }
    }

    /// Those ahead of `person`, and how long they should pause.
    fn see(
        &mut self,
        offer: &Id,
        person: KeyedHash,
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
        let most = match self.remembered < MOST_REMEMBERED {
            true => (standing.size as usize * ROOMFULS).max(SHORTEST_FRONT),
            false => before.max(1),
        };
        let (opens_ms, mut pause_ms) = (standing.opens.map_or(0, |opens| opens.0 * 1000), 0);
        let mut ahead = front.see((person, place), most, |ahead, front| {
            pause_ms = pause(ahead, front, standing.size, opens_ms - now_ms);
            // Those who came early may have put their phones away until the opening.
            (now_ms + pause_ms).max(opens_ms + LONGEST_PAUSE_MS * i64::from(now_ms < opens_ms))
                + GRACE_MS
        });
        self.remembered += front.len().saturating_sub(before);
        ahead.is_all &=
            now_ms >= self.started_ms + ROUND_MS || !self.unheard.contains(listing_of(offer));
        (ahead, pause_ms)
    }

    fn leave(&mut self, offer: &Id, person: KeyedHash) {
        self.fronts.get_mut(offer).map(|front| front.leave(person));
    }
}

/// The nearer the door, the sooner. A large crowd does not all come back at the opening.
fn pause(ahead: Ahead, front: &Front, size: u32, until_opening_ms: i64) -> i64 {
    let pause = match until_opening_ms > 0 {
        true if front.has_overflowed() => LONGEST_PAUSE_MS,
        true => until_opening_ms + front.len() as i64 / 10,
        false if ahead.is_all => 1000 * i64::from(1 + ahead.people / size),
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
        percent: u8,
    ) -> Result<Turn, NodeError> {
        let now = self.clock().now();
        let person = match joiner {
            Joiner::Document(document) => (document, false),
            Joiner::PhoneToken(token) => {
                let phone = self.keys.verified_phone(token, now).ok_or(Denial::PhoneUnverified)?;
                (self.keys.contact(&phone), true)
            }
        };
        let seller = self.seller_of(offer)?;
        let visitor =
            seller.view().inventory.join_room(offer, person, code.map(CodeHash::of), now)?;
        let joined_us = {
            let last = &mut self.rooms.lock().last_joined_us;
            *last = (*last + 1).max(self.clock().now_ms() * 1000);
            *last
        };
        self.take_turn(offer, visitor, joined_us, percent).await
    }

    pub async fn ask_turn(&self, offer: &Id, ticket: &str, percent: u8) -> Result<Turn, NodeError> {
        let ticket = self.keys.redeem::<Ticket>(offer, ticket);
        let ticket = ticket.filter(|ticket| self.clock().now() < ticket.expires_at);
        let Ticket { person, after_turn, has_code, joined_us, .. } =
            ticket.ok_or(Denial::TicketInvalid)?;
        self.take_turn(offer, Visitor { person, after_turn, has_code }, joined_us, percent).await
    }

    async fn take_turn(
        &self,
        offer: &Id,
        visitor: Visitor,
        joined_us: i64,
        percent: u8,
    ) -> Result<Turn, NodeError> {
        let (seller, now_ms, now) =
            (self.seller_of(offer)?, self.clock().now_ms(), self.clock().now());
        let Visitor { person, after_turn, has_code } = visitor;
        let mut standing = seller.view().inventory.standing(offer, visitor, percent, now)?;
        let opens = standing.opens.unwrap_or_default();
        if standing.pass.is_none() {
            let place = (joined_us.max(opens.0 * 1_000_000), self.keys.lot(offer, person));
            let (ahead, pause_ms) = self.rooms.lock().see(offer, person, place, &standing, now_ms);
            if ahead.is_all && ahead.people < standing.vacancies {
                let admit = Command::Admit { offer: offer.clone(), visitor, percent };
                let Outcome::Standing(latest) = seller.call(admit).await? else {
                    unreachable!("an admission gives a standing");
                };
                standing = latest;
            }
            if standing.pass.is_none() {
                let expires_at = now.max(opens).plus(PLACE_SECONDS);
                let ticket = Ticket { person, after_turn, has_code, joined_us, expires_at };
                let state = TurnState::Waiting {
                    ticket: self.keys.issue(offer, &ticket),
                    ahead: (opens <= now).then_some(ahead.people),
                    more_ahead: opens <= now && !ahead.is_all,
                    retry_after_ms: pause_ms as u32,
                };
                return Ok(Turn { standing, state });
            }
        }
        self.rooms.lock().leave(offer, person);
        let pass = standing.pass.as_ref().expect("the others have returned");
        let token = self.keys.issue(offer, &PassToken { visitor: person, turn: pass.turn });
        let state = TurnState::Admitted { pass: token, expires_at: pass.expires_at };
        Ok(Turn { standing, state })
    }
}
