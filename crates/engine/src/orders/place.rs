//! Takes a form: decides it, or stores it for later.

use super::seat::describe;
use crate::Engine;
use crate::command::{Form, Outcome, Part, Refusal, Taken, Target};
use crate::doors::Proof;
use crate::people::{check_elsewhere, check_people, places_of};
use crate::records::{
    Channel, FormKeys, Method, Order, PassState, Payment, Record, Status, places_for,
};
use crate::stock::{Selection, Way};
use crate::values::Time;

/// How far a form's time mark may be behind the server's clock, or ahead of it. A queued form
/// lapses after as long.
pub const FORM_LIFE_SECONDS: u32 = 3600;

pub fn check_form_age(issued_at: Time, now: Time) -> Result<(), Refusal> {
    if issued_at.0.abs_diff(now.0) > FORM_LIFE_SECONDS.into() {
        return Err(Refusal::FormExpired { now });
    }
    Ok(())
}

/// Whether a form that has the id of `order` is the one that made it, and still opens it: its
/// secret may have been replaced.
pub fn resend(keys: &FormKeys, order: &Order) -> Result<(), Refusal> {
    let is_same = keys.content == order.keys.content && keys.secret == order.keys.secret;
    if is_same { Ok(()) } else { Err(Refusal::FormReused) }
}

impl Engine {
    pub(crate) fn place(&mut self, form: &Form) -> Result<Outcome, Refusal> {
        if let Some(mut order) = self.state.find(Target::Form(form.keys.form)) {
            resend(&form.keys, &order)?;
            self.catch_up(&mut order);
            return Ok(Outcome::Order(self.state.with_personal(order)));
        }
        if let Some(prices) = &form.wish.extra().imported {
            return self.import(form, prices);
        }
        if let Some(mut old) =
            form.wish.extra().replaces.and_then(|serial| self.state.order(serial))
        {
            self.catch_up(&mut old);
        }
        let mut order = match self.plan(form) {
            Err(refusal) if form.is_promised => return self.refuse_promised(form, refusal),
            planned => planned?,
        };
        let pay = match order.live_wait() {
            Some(wait) => Some(wait.method),
            // A debit has terms of its own, which only a confirmation checks.
            None => {
                form.pay.filter(|&method| order.status == Status::Held && method != Method::Bank)
            }
        };
        self.join_if_free(&mut order);
        let payment = pay.zip(order.due()).map(|(method, due)| Payment::new(method, due, 0));
        let is_cash = payment.as_ref().is_some_and(|payment| payment.method == Method::Cash);
        order.payments.extend(payment);

        if order.extra().entry.is_some() {
            self.open_draw(&form.wish.offer);
        }
        if let Proof::Signed(pass) = form.applicant.pass
            && order.counted_uses().any(|used| used.key == pass.key(&form.wish.offer))
        {
            self.end_pass(&form.wish.offer, pass.visitor, PassState::Used);
        }
        self.withdraw_replaced(&order);
        self.put_order(&mut order);
        self.put(&Record::Personal(order.serial, &form.sealed));

        if is_cash {
            self.clerk = Some(form.keys.network);
            let outcome = self.receive(&mut order, 0, &Taken::default());
            self.clerk = None;
            outcome?;
        }
        let place = self.state.lines.places(&order).into_iter().min();
        Ok(Outcome::Placed { order, place })
    }

    fn plan(&self, form: &Form) -> Result<Order, Refusal> {
        let (now, wish) = (self.state.now, &form.wish);
        check_form_age(form.issued_at, now)?;
        let waitlist = wish.extra().waitlist.as_ref();
        let is_cash = [form.pay, waitlist.map(|w| w.method)].contains(&Some(Method::Cash));
        if is_cash && form.applicant.channel != Channel::Clerk {
            return Err(Refusal::CashIsForClerks);
        }
        let (mut selection, fares) =
            self.inventory().select_with_fares(wish, &form.applicant, now)?;
        if selection.way == Way::Decide {
            if waitlist.is_none() {
                self.check_line(&wish.offer, &selection, places_of(&fares))?;
            }
            // Those who came before are still being served.
            let others =
                wish.extra().onward.iter().chain(waitlist.into_iter().flat_map(|w| &w.options));
            if others
                .map(|choice| &choice.offer)
                .chain([&wish.offer])
                .any(|id| self.state.lines.due.contains(id))
            {
                selection.way = Way::Queue;
            }
        }
        let mut order = self.draft(form, &selection, &fares)?;
        self.check_replaced(&mut order, &selection)?;
        if selection.way != Way::Decide {
            check_people(&self.state, &order, &order.tickets[..fares.len()], &selection)?;
            self.store_for_later(&mut order, form, &selection)?;
        } else if waitlist.is_some() {
            self.grant_or_wait(&mut order)?;
        } else {
            self.grant_journey(&mut order, selection)?;
        }
        // An entry's journey is checked once it is filled.
        if order.status != Status::Waiting {
            check_elsewhere(&order, &form.elsewhere)?;
        }
        Ok(order)
    }

    /// `first` is for its first ride, which has stock that nobody waits for.
    pub(crate) fn grant_journey(&self, order: &mut Order, first: Selection) -> Result<(), Refusal> {
        let mut rides = smallvec::SmallVec::<[Selection; 2]>::from_slice(&[first]);
        for (tickets, index) in order.rides().skip(1).zip(0..) {
            let onward = self.reselect(order, tickets).and_then(|selection| {
                let id = &tickets[0].offer;
                match self.inventory().way(id, &selection, self.state.now)? {
                    Way::Decide => {
                        self.check_line(id, &selection, places_for(tickets)).map(|()| selection)
                    }
                    Way::Queue | Way::Enter => Err(Refusal::DoorIsShut),
                }
            });
            rides.push(onward.map_err(|refusal| refusal.about(Part::Onward(index)))?);
        }
        self.grant(order, &rides)
    }

    fn store_for_later(
        &self,
        order: &mut Order,
        form: &Form,
        selection: &Selection,
    ) -> Result<(), Refusal> {
        if self.state.lines.queued >= self.limits.queued_forms
            || form.wish.extra().replaces.is_some()
        {
            return Err(Refusal::TryAgain);
        }
        describe(&mut order.tickets[..form.people.len()], selection);
        order.pay_by = self.state.now.plus(FORM_LIFE_SECONDS);
        if selection.way == Way::Enter {
            // The sender works the code out only for a draw, and the door may have just changed.
            order.extra_mut().entry = Some(form.entry.ok_or(Refusal::TryAgain)?);
            order.pay_by = selection.offer.closes(selection.legs);
        }
        Ok(())
    }
}
