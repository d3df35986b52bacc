//! A new application in place of one that stands, or whose post was cancelled.

use crate::Engine;
use crate::catalog::Legs;
use crate::command::Refusal;
use crate::records::{Cause, Order, RefundReason, Use};
use crate::stock::Selection;
use crate::values::KeyedHash;

impl Engine {
    /// Whether a new application may take the place of the one that it names. While applications
    /// are open, any that stands can go. After that, only one whose post was cancelled, and once.
    pub(super) fn check_replaced(&self, new: &mut Order, to: &Selection) -> Result<(), Refusal> {
        let Some((own, serial)) = new.application().and_then(|own| Some((own, own.replaces?)))
        else {
            return Ok(());
        };
        let old = self.state.order(serial).filter(|old| {
            old.keys.secret == new.keys.secret
                && old.tickets[0].person == new.tickets[0].person
                && old.tickets[0].offer != new.tickets[0].offer
                && old.application().is_some_and(|theirs| theirs.exam == own.exam)
        });
        let old = old.ok_or(Refusal::NotReplaceable)?;
        if matches!(old.extra().cause, Some(Cause::CalledOff | Cause::PlaceWithdrawn)) {
            let key = KeyedHash(serial.0).within("(chose again)");
            new.extra_mut().uses.push(Use { key, most: 1, lasting: true });
            if self.state.tallies.get(key) == 0 { Ok(()) } else { Err(Refusal::NotReplaceable) }
        } else if to.offer.closes(Legs::ONLY) <= self.state.now {
            Err(Refusal::NotOnSale { opens_at: None })
        } else if old.status.has_places() {
            Ok(())
        } else {
            Err(Refusal::NotReplaceable)
        }
    }

    /// All that was paid for the old application goes back.
    pub(super) fn withdraw_replaced(&mut self, new: &Order) {
        let old = new.application().and_then(|own| self.state.order(own.replaces?));
        if let Some(mut old) = old.filter(|old| old.status.has_places()) {
            old.void(Some(Cause::Switched), RefundReason::Changed, self.state.now);
            self.put_order(&mut old);
        }
    }
}
