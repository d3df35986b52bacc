//! Places come from what is left, go to those who may have them, and take them all the way.

use std::collections::BTreeMap;

use onsale_engine::catalog::Legs;
use onsale_engine::records::{Channel, SeatWish, Status, Ticket};
use onsale_engine::stock::Stretch;

use super::Turn;
use crate::coverage::Coverage;
use crate::model::{Listing, overlap};
use crate::season::Season;
use crate::season::book::Want;

pub fn are_there_to_give(turn: &Turn, coverage: &mut Coverage) {
    let Turn { order, form, book, catalog, now, .. } = *turn;
    for party in turn.new_parties() {
        let want = Want::of(catalog, order, &party, now).expect("it is in the catalog");
        check_wishes(turn, &party, &want, coverage);
        let group = &want.listing.terms.booking.limit_group;
        let counts = |t: &&Ticket| {
            t.offer == *want.offer
                || group.is_some()
                    && catalog.terms_of(&t.offer).unwrap().booking.limit_group == *group
        };
        for Ticket { person, .. } in &party {
            let others = book.orders().filter(|other| other.serial != order.serial);
            let theirs = others.flat_map(|other| other.live_tickets()).chain(&party);
            let count = theirs.filter(|ticket| ticket.person == *person).filter(counts).count();
            assert!(count <= want.listing.terms.per_person.into(), "{count} for one: {order:#?}");
        }
        if turn.is_import() {
            continue;
        }
        assert!(book.available(&want) >= want.people, "these were not on sale: {order:#?}");
        let moves = party.iter().any(|ticket| ticket.claims.len() > 1);
        let seats = book.free_seats(&want).unwrap_or_default();
        assert!(!moves || want.changes_seats && seats.len() < want.people, "moved: {order:#?}");
        if let Some(holder) = &want.class.bounds.kept_for {
            let is_theirs = form.applicant.key_holder.as_ref() == Some(holder);
            assert!(is_theirs || order.channel == Channel::Clerk, "not theirs: {order:#?}");
            coverage.note("sold from a named hold");
        }
    }
}

fn check_wishes(turn: &Turn, party: &[Ticket], want: &Want, coverage: &mut Coverage) {
    let Some((seating, free)) = want.class.capacity.seating().zip(turn.book.free_seats(want))
    else {
        return;
    };
    let order = turn.order;
    let is_in_turn =
        turn.earlier.is_none_or(|e| e.status == Status::Queued && e.extra().entry.is_none());
    for ticket in party.iter().filter(|ticket| ticket.fare.takes_place()) {
        match &ticket.extra().wish {
            Some(SeatWish::Exact(label)) if is_in_turn => {
                assert_eq!(ticket.seat(), Some(label), "{order:#?}");
                coverage.note("seated as named");
            }
            // The seats that have gathered for the line are not to be wished for.
            Some(SeatWish::Like(mark))
                if want.people == 1
                    && turn
                        .book
                        .rivals(turn.catalog, want, None)
                        .iter()
                        .all(|(_, theirs)| theirs.span == want.span) =>
            {
                let suits =
                    |label: &str| seating.position(seating.seat(label).unwrap()).marks.has(*mark);
                if free.iter().any(|label| suits(label)) {
                    assert!(suits(ticket.seat().unwrap()), "its wish could be met: {order:#?}");
                    coverage.note("seated as wished");
                }
            }
            _ => {}
        }
    }
}

pub fn journey_is_whole(turn: &Turn) {
    let (order, wish) = (turn.order, &turn.form.wish);
    let had_places = turn.earlier.is_some_and(|earlier| earlier.status.has_places());
    if order.status == Status::Held || order.status.has_places() && !had_places {
        let rides = if order.extra().is_imported { 1 } else { 1 + wish.extra().onward.len() };
        let people = turn.form.people.iter().cycle().take(rides * turn.form.people.len());
        assert!(order.live_tickets().map(|t| &t.person).eq(people), "in part: {order:#?}");
    }
    if order.status.has_places() && turn.earlier.is_none() {
        let rides: Vec<_> = order.rides().filter_map(|ride| ride[0].journey.as_ref()).collect();
        let least = turn.catalog.timetables()[0].hours.change;
        assert!(rides.is_sorted_by(|a, b| a.arrives.plus(least) <= b.departs), "{order:#?}");
    }
    for ticket in order.live_tickets() {
        let calls = ticket.claims.iter().filter_map(|claim| claim.calls());
        assert!(calls.is_sorted_by(|a, b| a.1 == b.0), "a gap on the way: {order:#?}");
        if !ticket.fare.takes_place() {
            let beside = || order.live_tickets().filter(|other| other.is_beside(ticket));
            let infants = beside().filter(|other| !other.fare.takes_place()).count();
            let adults = beside().filter(|other| other.fare.is_grown_up()).count();
            assert!(infants <= adults && ticket.seat().is_none(), "its infant: {order:#?}");
        }
    }
}

impl Season {
    pub(super) fn check_stock(&mut self) {
        let follower = &self.sale.follower.as_ref().expect("it is followed").replica;
        let (leader, now) = (&self.sale.server.leader, self.sale.now);
        let catalog = leader.published.catalog();
        for offer in self.book.offers().filter(|id| !leader.published.facts.is_called_off(id)) {
            if Some(offer) != self.rush.as_ref() && self.dice.percent(75) {
                continue;
            }
            let Some(listing) = Listing::find(catalog, offer).filter(|l| now < l.ends) else {
                continue;
            };
            let (listed, from) =
                (catalog.offer(offer).unwrap(), self.dice.within(0..listing.legs()));
            let (span, changes_seats) =
                (from..self.dice.within(from..listing.legs()) + 1, self.dice.percent(50));
            for class in listing.classes {
                let all = Want {
                    offer,
                    listing: listing.clone(),
                    class,
                    span: 0..listing.legs(),
                    people: 1,
                    changes_seats,
                    now,
                };
                assert!(
                    self.book.peak(&all) <= class.capacity.size() as usize,
                    "{offer} {} is oversold",
                    class.id
                );
                for shared in &class.bounds.shared {
                    assert!(
                        self.book.shared_load(&all, shared) <= shared.size as usize,
                        "{offer} {shared:?}"
                    );
                }
                let mut seats = BTreeMap::<_, Vec<_>>::new();
                for (span, seat) in
                    self.book.taken(&all).into_iter().filter(|(_, seat)| seat.is_some())
                {
                    let others = seats.entry(seat).or_default();
                    assert!(
                        !others.iter().any(|other| overlap(other, &span)),
                        "{offer} {seat:?} twice"
                    );
                    others.push(span);
                }
                let legs = Legs { from: span.start as u16, to: span.end as u16 };
                let stretch =
                    Stretch { changes_seats, ..Stretch::new(offer, &listed, class, legs) };
                let published =
                    [leader, follower].map(|r| r.published.available(stretch, now) as usize);
                let available = self.book.available(&Want { span: span.clone(), ..all });
                assert_eq!(published, [available; 2], "{offer} {} on {span:?}", class.id);
            }
        }
    }
}
