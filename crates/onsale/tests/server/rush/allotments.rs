//! Institutions' own stock and caps.

use crate::harness::*;

const STOCK: &str = "capacity = 10\n[[event.class.allotment]]\ninstitution = 'school'\nsize = 8\n\
                     until = '2030-03-01T12:00'";

fn group(people: usize) -> Form {
    Form::new(GALA).for_people(people)
}

#[test]
fn an_allotment_is_its_institutions_alone_until_its_time_is_up() {
    let server = gala_with("", STOCK);
    let (school, agency) = (server.institution("school"), server.institution("agency"));
    assert_eq!(server.offer(GALA)["classes"][0]["held_back"], 8);
    server.order(&group(3)).refused(409, "sold_out");
    agency.order(&group(3)).refused(409, "sold_out");
    server.buy(&group(2));

    school.buy(&group(6));
    school.order(&group(3)).refused(409, "sold_out");
    school.cancel(&school.hold(&group(2))).is(200);
    let server = server.crash_and_restart();
    server.order(&group(1)).refused(409, "sold_out");

    server.advance_to("12:00");
    server.buy(&group(2));
    assert_eq!(server.counts(GALA), Counts { available: 0, held: 0, sold: 10 });
    server.passes_audit();
}

#[test]
fn an_institution_that_has_used_its_allotment_buys_from_the_public_stock() {
    let server = gala_with("", STOCK);
    let school = server.institution("school");
    school.hold(&group(8));
    assert_eq!(server.counts(GALA).available, 2);
    school.hold(&group(1));
    assert_eq!(server.counts(GALA).available, 1);
}

#[test]
fn an_allotment_needs_no_draw() {
    let server = gala_with("door = 'draw'\ndraw_closes = '2030-03-01T08:00'", STOCK);
    server.institution("school").hold(&group(8));
    server.institution("agency").queue(&group(1));
}

#[test]
fn institutions_have_larger_forms_longer_holds_and_an_unpaid_cap_of_their_own() {
    let terms = "[event.institutions]\nmax_attendees = 30\nhold = '2d'\nunpaid_share = '40%'";
    let server = gala_with(terms, "capacity = 100");
    let school = server.institution("school");
    server.order(&group(6)).refused(422, "invalid_form");
    school.order(&group(31)).refused(422, "invalid_form");
    let order = school.hold(&group(30));
    school.order(&group(11)).limited("unpaid_per_network");
    server.hold(&group(5));

    server.advance(DAY);
    assert_eq!(school.pay(&order)["status"], "paid");
    school.hold(&group(11));
    server.passes_audit();
}
