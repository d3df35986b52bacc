//! The waiting room's passes: how many there may be, and who gets one. Only those who are
//! admitted have a record.

use minicbor::{Decode, Encode};

use super::Needs;
use super::proofs::check_code;
use crate::Engine;
use crate::catalog::{CodeHash, Door, Legs, Offer};
use crate::command::{Denial, Outcome, Refusal};
use crate::people::most_unpaid;
use crate::records::{Channel, Fact, Pass, PassState};
use crate::stock::{Inventory, Stretch};
use crate::values::{Id, KeyedHash, Time};

pub const PASS_SECONDS: u32 = 15 * 60;
/// A place is lost this long after it was last asked about. A pass is remembered for as long, so
/// that the place which won it cannot win another.
pub const PLACE_SECONDS: u32 = 3600;

#[derive(Clone, Copy, Debug, Encode, Decode)]
pub struct Visitor {
    /// Of a document or a verified phone.
    #[n(0)]
    pub person: KeyedHash,
    /// The turn of the last pass that they had when they joined, or 0.
    #[n(1)]
    pub after_turn: u64,
    /// The presale code that they need, and have shown.
    #[n(2)]
    pub code: Option<CodeHash>,
    #[n(3)]
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum JoinsBy {
    Document,
    /// One that the identity service has verified, or that staff gave out.
    VerifiedDocument,
    VerifiedPhone,
}

/// Where a visitor joined from.
#[derive(Clone, Copy, Debug, Default, Encode, Decode)]
pub struct Origin {
    #[n(0)]
    pub network: KeyedHash,
    #[n(1)]
    pub is_exempt: bool,
}

/// What a visitor finds at one moment.
#[derive(Clone, Debug, PartialEq, Encode, Decode)]
pub struct Standing {
    #[n(0)]
    pub size: u32,
    /// When the sale opens to this visitor.
    #[n(1)]
    pub opens: Option<Time>,
    /// How many passes could be given out now.
    #[n(2)]
    pub vacancies: u32,
    /// How many more the visitor's network may have, unless it is exempt.
    #[n(3)]
    pub network_vacancies: Option<u32>,
    /// The most places that are free, and that are held, on any one leg.
    #[n(4)]
    pub left: u32,
    #[n(5)]
    pub held: u32,
    #[n(6)]
    pub pass: Option<Pass>,
}

impl Inventory {
    fn room(&self, id: &str, now: Time) -> Result<(Offer<'_>, u32), Refusal> {
        let offer = self.catalog.offer(id).ok_or(Refusal::UnknownOffer)?;
        let Door::Room { size } = offer.terms().admission.door else { return Err(Refusal::NoRoom) };
        let last_leg = Legs { from: offer.all_legs().to - 1, ..offer.all_legs() };
        if now >= offer.closes(last_leg) {
            return Err(Refusal::NotOnSale { opens_at: None });
        }
        Ok((offer, size))
    }

    /// Whether `person` may wait, and as what.
    pub fn join_room(
        &self,
        id: &str,
        (person, by): (KeyedHash, JoinsBy),
        code: Option<CodeHash>,
        origin: Origin,
        now: Time,
    ) -> Result<Visitor, Refusal> {
        let (offer, _) = self.room(id, now)?;
        let (needs, is_phone) =
            (Needs::of(&offer, Channel::Public, now), by == JoinsBy::VerifiedPhone);
        if needs.phone && !is_phone {
            return Err(Denial::PhoneUnverified.into());
        }
        // A document and a phone would be two chances.
        if !needs.phone && is_phone {
            return Err(Refusal::RoomTakesDocuments);
        }
        if needs.identity && by == JoinsBy::Document {
            return Err(Denial::IdentityUnverified.into());
        }
        let presale = offer.terms().admission.presale.as_ref();
        let has_code = needs.code && (code.is_some() || presale.is_some_and(|p| p.opens.is_none()));
        if has_code {
            check_code(&offer, code)?;
        }
        let ended = self.facts.pass(id, person).filter(|pass| !is_valid(pass, now));
        Ok(Visitor {
            person,
            after_turn: ended.map_or(0, |pass| pass.turn),
            code: code.filter(|_| has_code),
            origin,
        })
    }

    /// `percent` is the share of the room that the server has capacity for.
    pub fn standing(
        &self,
        id: &str,
        visitor: Visitor,
        percent: u8,
        now: Time,
    ) -> Result<Standing, Refusal> {
        let (offer, size) = self.room(id, now)?;
        let pass = match self.facts.pass(id, visitor.person) {
            // Anybody can type a document, so its pass stays with the network that won it.
            Some(pass) if is_valid(pass, now) && pass.network != visitor.origin.network => {
                return Err(Denial::PassElsewhere.into());
            }
            Some(pass) if is_valid(pass, now) => Some(pass.clone()),
            Some(pass) if pass.turn <= visitor.after_turn => None,
            Some(pass) if pass.state == PassState::Used => return Err(Denial::PassUsed.into()),
            Some(_) => return Err(Denial::PassExpired.into()),
            None => None,
        };
        let (mut left, mut held) = (0, 0);
        for class in offer.classes().iter().filter(|class| class.bounds.kept_for.is_none()) {
            let on = |legs| Stretch::new(id, &offer, class, legs);
            let legs = (0..offer.all_legs().to).map(|from| Legs { from, to: from + 1 });
            left += legs.map(|leg| self.available(on(leg), now)).max().unwrap_or(0);
            held += self.counts(on(offer.all_legs()), now).held;
        }
        let opens = offer.opens_to(visitor.code.is_some());
        let is_open = opens.is_none_or(|opens| opens <= now) && !self.is_paused(id);
        let room = if is_open { (size * u32::from(percent)).div_ceil(100).min(left) } else { 0 };
        let vacancies = room.saturating_sub(self.facts.valid_passes(id));
        let taken = self.facts.passes_of(id, visitor.origin.network);
        let network_vacancies =
            most_passes(&offer, size, visitor.origin).map(|most| most.saturating_sub(taken));
        Ok(Standing { size, opens, vacancies, network_vacancies, left, held, pass })
    }
}

/// A pass keeps others out as an unpaid ticket does, so a network has the same share of both.
fn most_passes(offer: &Offer, size: u32, origin: Origin) -> Option<u32> {
    let places =
        offer.classes().iter().map(|class| class.capacity.size()).fold(0, u32::saturating_add);
    (!origin.is_exempt).then(|| most_unpaid(offer.terms(), size.min(places), Channel::Public))
}

fn is_valid(pass: &Pass, now: Time) -> bool {
    pass.state == PassState::Valid && now < pass.expires_at
}

impl Pass {
    /// When its record has to change next.
    pub(crate) fn deadline(&self) -> Time {
        let kept = if self.state == PassState::Valid { 0 } else { PLACE_SECONDS };
        self.expires_at.plus(kept)
    }
}

impl Engine {
    /// The caller has found that it is this visitor's turn.
    pub(crate) fn admit(
        &mut self,
        offer: &Id,
        visitor: Visitor,
        percent: u8,
    ) -> Result<Outcome, Refusal> {
        let (now, turn) = (self.state.now, self.state.sequence);
        let mut standing = self.inventory().standing(offer, visitor, percent, now)?;
        if standing.pass.is_none()
            && standing.vacancies > 0
            && standing.network_vacancies != Some(0)
        {
            let (room, size) = self.inventory().room(offer, now)?;
            let (network, most) =
                (visitor.origin.network, most_passes(&room, size, visitor.origin));
            let code = self.check_uses_left(offer, &room, visitor)?;
            let (expires_at, state) = (now.plus(PASS_SECONDS), PassState::Valid);
            let pass = Pass {
                offer: offer.clone(),
                visitor: visitor.person,
                turn,
                expires_at,
                state,
                network,
                most,
                code,
            };
            self.put_fact(Fact::Pass(standing.pass.insert(pass).clone()));
        }
        Ok(Outcome::Standing(standing))
    }

    /// A code has no more passes than it has uses left. Gives the key of one that is limited.
    fn check_uses_left(
        &self,
        id: &str,
        offer: &Offer,
        visitor: Visitor,
    ) -> Result<Option<KeyedHash>, Denial> {
        let is_needed = Needs::of(offer, Channel::Public, self.state.now).code;
        let most = offer
            .terms()
            .admission
            .presale
            .as_ref()
            .and_then(|presale| presale.uses)
            .filter(|_| is_needed);
        let Some((most, key)) = most.zip(visitor.code.map(|code| code.key(id))) else {
            return Ok(None);
        };
        let taken = self.state.tallies.get(key) + self.facts().passes_of(id, key);
        if taken < most { Ok(Some(key)) } else { Err(Denial::CodeUsed) }
    }

    pub(crate) fn end_pass(&mut self, offer: &str, visitor: KeyedHash, state: PassState) {
        if let Some(pass) =
            self.facts().pass(offer, visitor).filter(|p| p.state == PassState::Valid)
        {
            self.put_fact(Fact::Pass(Pass { state, ..pass.clone() }));
        }
    }
}
