//! Buyers pay what they were shown, and no way of getting money back beats the refund fee.

use onsale_engine::catalog::Off;
use onsale_engine::records::{End, Order, Status, TicketState};
use onsale_engine::values::Amount;
use onsale_engine::{Action, Actor, Cancellation, Command, Outcome, Target};

use super::Turn;
use crate::market::Market;
use crate::model::Listing;

/// What an order must show after a cancellation or a change.
pub struct Quote {
    refunds: Amount,
    due: Option<Amount>,
}

fn refunds(order: &Order) -> Amount {
    order.refunds().map(|refund| refund.amount).sum()
}

impl Quote {
    pub fn check(self, outcome: &Outcome) {
        let order = outcome.clone().into_order().order;
        assert_eq!(
            (refunds(&order), order.due()),
            (self.refunds, self.due),
            "misquoted: {order:#?}"
        );
    }
}

impl Market {
    pub(in crate::market) fn quote(&self, command: &Command) -> Option<Quote> {
        let Command::OnOrder { target: Target::Retired(serial), actor, action } = command else {
            return None;
        };
        let (order, inventory, now) = (self.sale.order(serial.0), self.inventory(), self.now());
        let to_pay = match action {
            _ if order.status != Status::Paid || order.due().is_some() => return None,
            Action::Cancel(wish) => {
                -inventory.quote_refund(order, wish, *actor, now).ok()?.refund.0
            }
            Action::Change(wish) => inventory.quote_change(order, wish, *actor, now).ok()?.due.0,
            _ => return None,
        };
        let due = (to_pay > 0).then_some(Amount(to_pay));
        Some(Quote { refunds: refunds(order) - Amount(to_pay.min(0)), due })
    }

    /// Of a new order.
    pub(super) fn check_bill(&mut self, order: &Order, commands: &[Command]) {
        let form = commands.iter().flat_map(Command::forms).find(|form| form.keys == order.keys);
        let (code, first) = (form.expect("a form made it").applicant.discount, &order.tickets[0]);
        let listing = Listing::find(self.inventory().catalog(), &first.offer).unwrap();
        let (class, span) = (listing.class(&first.class).unwrap(), listing.span_of(first).unwrap());
        let listed: i64 = order.tickets.iter().map(|t| listing.price(class, &span, t.fare).0).sum();
        let terms = &listing.terms.money;
        let off = match terms.discounts.iter().find(|d| Some(d.code) == code).map(|d| d.off) {
            Some(Off::Share(share)) => listing.share(listed, share.0.into()),
            Some(Off::Amount(amount)) => amount.0.min(listed),
            None => 0,
        };
        let fee = terms.fee_per_order.0 + terms.fee_per_ticket.0 * order.tickets.len() as i64;
        let total = if off == listed { 0 } else { listed - off + fee };
        assert_eq!(order.total().0, total, "the total of {order:#?}");
        assert!(order.tickets.iter().all(|ticket| ticket.price >= Amount::ZERO), "{order:#?}");
        self.coverage
            .note_if(off > 0, if total == 0 { "free by a discount" } else { "discounted" });
    }

    pub(super) fn check_no_fee_is_dodged(&mut self, Turn { earlier, order, now, actions }: &Turn) {
        let is_waived = actions.iter().any(|action| {
            matches!(
                action,
                Action::Cancel(Cancellation { waives_fee: true, .. }) | Action::ShopRefunded
            )
        });
        let was_valid = |index: usize| earlier.tickets[index].state == TicketState::Valid;
        for (index, ticket) in order.tickets.iter().enumerate() {
            let Some(origin) = ticket.extra().origin else { continue };
            let key = (order.serial, usize::from(origin.attendee));
            if earlier.bill().changes < order.bill().changes {
                if origin.generation == 1 && ticket.is_live() && was_valid(origin.ticket.into()) {
                    let wish =
                        Cancellation { tickets: Some(vec![origin.ticket]), ..Default::default() };
                    let quote = self.inventory().quote_refund(earlier, &wish, Actor::Staff, *now);
                    self.least_costs.insert(key, quote.unwrap().fee);
                }
            } else if was_valid(index)
                && ticket.extra().end == Some(End::Refunded)
                && order.extra().cause.is_none()
                && !is_waived
                && order.tickets.iter().all(|ticket| ticket.extra().upset.is_none())
            {
                let theirs =
                    order.tickets.iter().enumerate().filter(|(i, t)| t.attendee(*i) == key.1);
                let (cost, least) =
                    (theirs.map(|(_, t)| t.fees()).sum::<Amount>(), self.least_costs[&key]);
                assert!(cost >= least, "a refund would have cost {least:?}: {order:#?}");
                self.coverage
                    .note_if(cost == least && cost > Amount::ZERO, "fee carried through a change");
            }
        }
    }
}
