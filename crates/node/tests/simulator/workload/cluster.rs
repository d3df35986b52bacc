//! What only a cluster sends: promised forms, and what other sellers have sold.

use onsale_engine::catalog::Catalog;
use onsale_engine::people::Travel;
use onsale_engine::values::{Serial, Time};
use onsale_engine::{Action, Actor, Command, Form, Target};

use super::Workload;
use super::wishes::wish;
use crate::dice::Dice;
use crate::model::{Listing, Model, removed};
use crate::world::HOUR;

impl Workload {
    /// Promises a form for something that `next` removes, if chance finds any.
    pub fn promise_before(&mut self, next: &Catalog, dice: &mut Dice, model: &Model, now: Time) {
        let mut wishes = (0..40).map(|_| wish(dice, model, now));
        if let Some(wish) = wishes.find(|wish| removed(wish, &model.catalog, next).is_some()) {
            self.inbox.push(self.form_for(wish, dice, model, now));
        }
    }

    /// What a writer finds promised: the inbox, and forms that were stored at `now`.
    pub fn promised(&mut self, dice: &mut Dice, model: &Model, now: Time) -> Vec<Command> {
        let mut forms = std::mem::take(&mut self.inbox);
        forms.extend((0..dice.within(1..4)).map(|_| self.new_form(dice, model, now)));
        if dice.percent(30) {
            // A buyer who had no answer sent it to a second node.
            forms.push(dice.pick(&forms));
        }
        if dice.percent(3) {
            let mut stray = self.new_form(dice, model, now);
            stray.wish.offer = "nowhere".into();
            forms.push(stray);
        }
        forms.into_iter().map(|form| self.send(Form { is_promised: true, ..form })).collect()
    }

    /// A journey with another seller, which just misses that of `form` or just overlaps it.
    pub(super) fn travel(&self, form: &Form, dice: &mut Dice, model: &Model, now: Time) -> Travel {
        let times = Listing::find(&model.catalog, &form.wish.offer).and_then(|listing| {
            let (_, span) = listing.ride(form.wish.route.as_ref()).ok()?;
            Some(listing.run?.times(&span))
        });
        let ((from, to), overlap) = (times.unwrap_or((now, now)), dice.within(0..2));
        let (departs, arrives) = dice.pick(&[
            (from.plus(-HOUR), from.plus(overlap)),
            (to.plus(-overlap), to.plus(HOUR)),
            (Time(0), Time::NEVER),
        ]);
        let people = if dice.percent(80) { &form.people[..] } else { &self.people[..] };
        let person = dice.pick(people);
        Travel { person, order: Serial(1), departs, arrives, is_flagged: dice.percent(20) }
    }

    pub(super) fn rivals_command(&self, dice: &mut Dice, model: &Model) -> Command {
        let riders = model.live_tickets().filter(|(_, ticket)| ticket.journey.is_some());
        let riders: Vec<_> = riders.map(|(known, t)| (known.order.serial, t.person)).collect();
        if riders.is_empty() {
            return Command::Travels(self.people.clone());
        }
        if dice.percent(35) {
            let target = Target::Serial(dice.pick_recent(&riders, 8).0);
            return Command::OnOrder { target, actor: Actor::Staff, action: Action::FlagConflict };
        }
        let people = (0..4).map(|_| dice.pick_recent(&riders, 8).1);
        Command::Travels(people.chain([self.people[0]]).collect())
    }
}
