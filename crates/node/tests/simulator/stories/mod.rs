//! Corners of the rules that chance seldom reaches.

mod money;

use onsale_engine::catalog::{
    Allotment, Catalog, CodeHash, Door, Event, IdentifyBy, Moment, Presale,
};
use onsale_engine::doors::Applicant;
use onsale_engine::doors::room::JoinsBy;
use onsale_engine::records::{Cause, Channel, Sealed, Status};
use onsale_engine::values::{KeyedHash, Serial};
use onsale_engine::{Action, Amendment, Command, Denial, Refusal, Service};

use crate::sale::{CONFIRM, DRAW, DRAW_CLOSES, HOLD_SECONDS, RECEIVE, Sale, event, on, pause};
use crate::world::{DAY, HOUR, START};

fn drawn(show: Event, entries: u32) -> Sale {
    let mut sale = Sale::of(vec![show]);
    sale.send("show", entries);
    sale.now = DRAW_CLOSES;
    sale.finish_work();
    sale
}

fn with_status(sale: &Sale, status: Status) -> Vec<u64> {
    let orders = sale.journal.orders.values().filter(|order| order.status == status);
    orders.map(|order| order.serial.0).collect()
}

fn catalog(sale: &Sale, events: &[Event]) -> Command {
    sale.server.stage(Catalog::new(events.iter().cloned().map(Into::into).collect(), Vec::new()))
}

/// Sends a form from the one phone that all of these share.
fn regular(sale: &mut Sale) -> Result<(), Refusal> {
    let applicant = Applicant { phone_verified: true, ..Applicant::default() };
    let Command::Place(mut form) = sale.form("show", applicant) else { unreachable!() };
    form.keys.contact = KeyedHash(1);
    sale.answers(&[Command::Place(form)]).remove(0).map(drop)
}

#[test]
fn a_late_payer_does_not_slip_past_a_paused_line() {
    let mut sale = drawn(event("show", DRAW, 3), 8);
    let winner = with_status(&sale, Status::Held)[0];
    sale.step(&[on(winner, CONFIRM), pause("show", true)]);
    sale.now = sale.now.plus(HOLD_SECONDS);
    sale.step(&[on(winner, RECEIVE), pause("show", false)]);
    assert_eq!(sale.order(winner).flags(), ["late_payment"]);
    assert_eq!(with_status(&sale, Status::Held).len(), 3);
}

#[test]
fn a_late_payer_whose_phone_has_ordered_again_is_refunded() {
    let mut show = event("show", Door::Open, 5);
    show.terms.caps.per_phone = Some(1);
    let mut sale = Sale::of(vec![show]);
    regular(&mut sale).unwrap();
    sale.step(&[on(1, CONFIRM)]);
    sale.now = sale.now.plus(HOLD_SECONDS);
    regular(&mut sale).unwrap();
    sale.step(&[on(1, RECEIVE)]);
    assert_eq!(sale.order(1).flags(), ["late_payment"]);
}

#[test]
fn a_queued_form_that_outruns_its_allotment_skips_neither_a_draw_nor_a_code() {
    let mut coded = event("show", Door::Open, 5);
    coded.terms.admission.presale =
        Some(Presale { opens: None, codes: vec![CodeHash(1)], uses: None });
    for mut show in [event("show", DRAW, 5), coded] {
        let allotment = Allotment { institution: "school".into(), size: 1, until: None };
        show.classes[0].held_back.allotments.push(allotment);
        let mut sale = Sale::of(vec![show]);
        let (channel, key_holder) = (Channel::Institution, Some("school".into()));
        let school = Applicant { channel, key_holder, ..Applicant::default() };
        let [first, second] = [(); 2].map(|()| sale.form("show", school.clone()));
        sale.step(&[pause("show", true), first, second, pause("show", false)]);
        assert_eq!(sale.order(1).status, Status::Held);
        assert_eq!(sale.order(2).extra().cause, Some(Cause::NotOnSale));
    }
}

#[test]
fn a_line_ends_when_the_sale_closes_wherever_that_is_moved() {
    let show = Event { sale_closes: START.plus(2 * HOUR), ..event("show", DRAW, 1) };
    for sale_closes in [START.plus(HOUR), START.plus(3 * HOUR)] {
        let mut sale = drawn(show.clone(), 2);
        let [winner, loser] = [Status::Held, Status::Waiting].map(|s| with_status(&sale, s)[0]);
        let moved = catalog(&sale, &[Event { sale_closes, ..show.clone() }]);
        sale.step(&[on(winner, CONFIRM), on(winner, RECEIVE), moved]);
        sale.now = sale_closes.plus(-1);
        sale.finish_work();
        assert_eq!(sale.order(loser).status, Status::Waiting);
        sale.now = sale_closes;
        sale.finish_work();
        assert_eq!(sale.order(loser).extra().cause, Some(Cause::SoldOut));
    }
}

#[test]
fn an_event_that_leaves_the_catalog_cannot_come_back_to_draw_with_a_known_seed() {
    let mut sale = Sale::of(vec![event("show", DRAW, 1)]);
    let person = sale.send("show", 1)[0].tickets[0].person;
    sale.step(&[Command::Displace { person, offer: None, own_secret: None }, catalog(&sale, &[])]);
    for _ in 0..5 {
        sale.finish_work();
        sale.server.fold(usize::MAX);
        sale.now = sale.now.plus(DAY);
    }
    let mut sale = sale.crash();
    let door = Door::Draw { closes: Moment::At(sale.now.plus(HOUR)), drand: false };
    let again = Event { sale_closes: sale.now.plus(DAY), ..event("show", door, 1) };
    assert_eq!(sale.answers(&[catalog(&sale, &[again])]), [Err(Refusal::DrawHeld("show".into()))]);
}

#[test]
fn paying_ends_a_row_of_unpaid_holds() {
    let mut show = event("show", Door::Open, 5);
    show.terms.caps.strikes = 2;
    let mut sale = Sale::of(vec![show]);
    for (serial, pays) in (1..).zip([false, true, false, false]) {
        regular(&mut sale).unwrap();
        if pays {
            sale.step(&[on(serial, CONFIRM), on(serial, RECEIVE)]);
        }
        sale.now = sale.now.plus(HOLD_SECONDS);
    }
    assert_eq!(regular(&mut sale), Err(Refusal::CoolingDown { seconds: 3600 }));
}

#[test]
fn a_room_that_takes_no_documents_is_joined_by_phone_alone() {
    let mut show = event("show", Door::Room { size: 5 }, 5);
    show.terms.admission.identify_by = vec![IdentifyBy::Email];
    let sale = Sale::of(vec![show]);
    let join = |is_phone| {
        sale.server
            .leader
            .published
            .join_room(
                "show",
                (KeyedHash(1), if is_phone { JoinsBy::VerifiedPhone } else { JoinsBy::Document }),
                None,
                Default::default(),
                START,
            )
            .err()
    };
    assert_eq!([join(true), join(false)], [None, Some(Denial::PhoneUnverified.into())]);
}

#[test]
fn a_change_of_personal_data_never_undoes_one_that_came_between() {
    let mut goods = event("tea", Door::Open, 5);
    goods.terms.booking.is_delivered = true;
    let mut sale = Sale::of(vec![goods]);
    let Command::Place(mut form) = sale.form("tea", Applicant::default()) else { unreachable!() };
    form.wish.extra_mut().has_address = true;
    sale.step(&[Command::Place(form)]);
    let amendment = |old, new| Amendment { old: Sealed(vec![old]), new: Sealed(vec![new]) };
    let readdress =
        |old, new| on(1, Action::Correct { personal: amendment(old, new), photo: None });
    let rename = |old, new| on(1, Action::Service(Service::Rename(amendment(old, new))));

    let commands = [readdress(1, 2), rename(1, 3), rename(2, 4), readdress(2, 5), rename(2, 4)];
    let refusals: Vec<_> = sale.answers(&commands).into_iter().map(Result::err).collect();
    assert_eq!(refusals, [None, Some(Refusal::TryAgain), None, Some(Refusal::TryAgain), None]);
    assert_eq!(sale.journal.sealed[&Serial(1)], [4]);
}
