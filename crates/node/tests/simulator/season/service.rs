//! What the order desk does in a season, and what each of its steps must leave alone.

use onsale_engine::records::{Channel, Deed, Order, Sealed, Status, Ticket, TicketState};
use onsale_engine::values::{Amount, KeyedHash};
use onsale_engine::{Action, Actor, Amendment, Command, Service};

use super::promises::Turn;
use super::{Season, on};
use crate::coverage::Coverage;

impl Season {
    /// Now and then it is made from data that somebody else has changed since.
    pub(super) fn amendment(&mut self, order: &Order) -> Amendment {
        let own = self.sale.journal.sealed.get(&order.serial).filter(|_| self.dice.percent(90));
        let old = Sealed(own.cloned().unwrap_or(vec![99]));
        Amendment { old, new: Sealed(vec![self.dice.within(0..9)]) }
    }

    pub(super) fn service_command(&mut self) -> Option<Command> {
        let kind = self.dice.within(0..100);
        let has_seat = |order: &Order| order.live_tickets().any(|ticket| ticket.seat().is_some());
        let order = self.some_order(|order| kind >= 60 || has_seat(order))?;
        let ticket = self.dice.within(0..order.tickets.len()) as u8;
        let service = match kind {
            0..30 => Service::Reseat { ticket, seat: None },
            30..60 => {
                let own = &order.tickets[usize::from(ticket)];
                let class = self.inventory().catalog().offer(&own.offer)?.class(&own.class)?;
                let seats: Vec<_> =
                    class.capacity.seating()?.seats().map(|seat| seat.label).collect();
                Service::Reseat { ticket, seat: Some(self.dice.pick(&seats)) }
            }
            60..70 => Service::Resend,
            70..80 => Service::Rename(self.amendment(&order)),
            80..90 => Service::FreeDocument { ticket },
            _ => Service::Recover { secret: KeyedHash(self.dice.within(1..4)) },
        };
        let is_recovery = matches!(service, Service::Recover { .. });
        let actor = if is_recovery { Actor::Provider } else { Actor::Staff };
        Some(on(&order, actor, Action::Service(service)))
    }
}

/// What the desk did to make this version, if it did.
pub fn deed_of<'a>(Turn { earlier, order, .. }: &Turn<'a>) -> Option<&'a Deed> {
    let is_new = order.handling().count > (*earlier)?.handling().count;
    order.handling().steps.last().filter(|_| is_new).map(|step| &step.deed)
}

pub fn does_only_what_it_says(turn: &Turn, coverage: &mut Coverage) {
    let Turn { earlier: Some(earlier), order, .. } = *turn else { return };
    let deed = deed_of(turn);
    let has_new_secret = earlier.keys.secret != order.keys.secret;
    assert_eq!(has_new_secret, deed == Some(&Deed::Recovered), "its secret: {order:#?}");
    let mut expected = earlier.tickets.clone();
    match deed {
        None => return,
        Some(&Deed::DocumentFreed { ticket }) => {
            let person = earlier.tickets[usize::from(ticket)].person;
            let is_theirs = |own: &&Ticket| own.person == person && own.state == TicketState::Valid;
            let worth: Amount = earlier.tickets.iter().filter(is_theirs).map(|own| own.price).sum();
            let back = |order: &Order| order.refunded() + order.refunds_owed();
            assert!(back(order) - back(earlier) >= worth, "a fee was kept: {order:#?}");
            for (was, is) in earlier.tickets.iter().zip(&order.tickets) {
                let stays = was.state == TicketState::Valid && was.person != person;
                assert_eq!(is.state == TicketState::Valid, stays, "{order:#?}");
            }
            let was_paid = earlier.status == Status::Paid;
            return coverage.note(if was_paid { "paid document freed" } else { "document freed" });
        }
        Some(Deed::Reseated { ticket, from, to }) => {
            let (was, is) =
                (&mut expected[usize::from(*ticket)], &order.tickets[usize::from(*ticket)]);
            assert_eq!((was.seat(), is.seat(), is.claims.len()), (Some(from), Some(to), 1));
            assert_eq!(
                (was.calls(), &was.claims[0].allotment),
                (is.calls(), &is.claims[0].allotment)
            );
            let free_until = |own: &Ticket| own.extra().upset.and_then(|upset| upset.free_until);
            assert_eq!(free_until(was), free_until(is), "a move gave a free refund");
            was.code_version += u16::from(was.state == TicketState::Valid);
            (was.claims, was.extra) = (is.claims.clone(), is.extra.clone());
            coverage.note("reseated at the desk");
        }
        Some(Deed::Recovered) => {
            assert_ne!(order.channel, Channel::Institution);
            coverage.note("secret recovered");
        }
        Some(Deed::Resent | Deed::Renamed | Deed::ConflictSettled) => {}
    }
    assert_eq!((order.status, &order.tickets), (earlier.status, &expected));
    assert_eq!((order.pay_by, &order.payments), (earlier.pay_by, &earlier.payments));
}
