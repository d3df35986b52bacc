//! Catalogs that change, and sales that end, while forms are stored.

use super::draw::{DRAW, enter, ranked};
use crate::harness::*;

#[test]
fn a_draw_can_be_extended_but_not_changed_under_its_entrants() {
    let server = gala_with(DRAW, "capacity = 2");
    let mut entries = enter(&server, 2);
    server.apply(&gala_catalog(&DRAW.replace("08:00", "11:00"), "capacity = 2")).succeeds();
    server.advance_to("10:00");
    assert_eq!(server.refresh(&entries[0])["draw"]["closes"], "2030-03-01T11:00:00+08:00");
    entries.extend(enter(&server, 1));

    let later = DRAW.replace("08:00", "11:00");
    for (terms, cause) in [
        ("", "would be gone"),
        (DRAW, "closed already"),
        (&format!("{later}\ndraw_randomness = 'drand'"), "other randomness"),
    ] {
        server.apply(&gala_catalog(terms, "capacity = 2")).fails(&["(3)", cause]);
    }
    server.advance_to("11:00");
    assert_eq!(ranked(&server, &entries)[2]["status"], "waiting");
    assert_mentions(&server.run(&["verify-draw", "--offer", GALA]).succeeds(), &["3 entries"]);
    server.passes_audit();
}

#[test]
fn a_draw_can_be_put_before_a_sale_that_has_begun() {
    let (server, mei) = (gala(2), Form::new(GALA).for_mei());
    server.buy(&mei);
    server.apply(&gala_catalog(DRAW, "capacity = 2")).succeeds();
    server.order(&mei.again()).refused(409, "person_limit");
    let entries = enter(&server, 2);
    server.advance_to("08:00");
    let orders = ranked(&server, &entries);
    assert_eq!([&orders[0]["status"], &orders[1]["status"]], ["held", "waiting"]);
    server.passes_audit();
}

#[test]
fn a_queued_form_does_not_jump_a_draw_that_is_added_during_the_pause() {
    let server = gala(1);
    server.run(&["pause", GALA]).succeeds();
    let stored = server.queue(&Form::new(GALA));
    server.apply(&gala_catalog(DRAW, "capacity = 1")).succeeds();
    let entries = enter(&server, 1);
    server.run(&["resume", GALA]).succeeds();
    server.advance(60);
    assert_ne!(server.status(&stored), "held");
    server.advance_to("08:00");
    ranked(&server, &entries);
    assert_eq!(server.counts(GALA).held, 1);
    server.passes_audit();
}

#[test]
fn a_draw_that_nobody_entered_leaves_an_open_sale() {
    let server = gala_with(DRAW, "capacity = 2");
    server.cancel(&enter(&server, 1)[0]).is(200);
    server.advance_to("08:00");
    server.hold(&Form::new(GALA));
    server.passes_audit();
}

#[test]
fn a_class_with_stored_forms_cannot_be_removed_but_can_be_emptied() {
    for terms in ["", DRAW] {
        let both = "capacity = 2\n[[event.class]]\nid = 'box'\nprice = '900.00'\ncapacity = 2";
        let server = gala_with(terms, both);
        server.run(&["pause", GALA]).succeeds();
        let [lost, kept] =
            ["box", "standard"].map(|class| server.queue(&Form::new(GALA).with("/class", class)));
        server.apply(&gala_catalog(terms, "capacity = 2")).fails(&["(1)", "would be gone"]);
        let emptied = format!("{}0", both.trim_end_matches('2'));
        server.apply(&gala_catalog(terms, &emptied)).succeeds();
        let server = server.crash_and_restart();
        server.run(&["resume", GALA]).succeeds();
        server.advance(if terms.is_empty() { 1 } else { 2 * HOUR });
        assert_eq!(
            [&server.decided(&lost)["status"], &server.decided(&kept)["status"]],
            [if terms.is_empty() { "refused" } else { "waiting" }, "held"]
        );
        server.passes_audit();
    }
}

#[test]
fn a_pause_opens_no_sale_early_and_keeps_none_open() {
    let terms = "sale_opens = '2030-03-01T08:00'\nsale_closes = '2030-03-01T08:30'";
    let server = gala_with(terms, "capacity = 2");
    server.run(&["pause", GALA]).succeeds();
    server.order(&Form::new(GALA)).refused(409, "not_on_sale");
    server.advance_to("08:00");
    let stored = server.queue(&Form::new(GALA));
    server.advance_to("08:31");
    server.run(&["resume", GALA]).succeeds();
    assert_eq!(server.decided(&stored).ending(), ["refused", "not_on_sale"]);
}

#[test]
fn a_refused_form_is_forgotten_after_a_day() {
    let (server, form) = (gala(1), Form::new(GALA));
    server.run(&["pause", GALA]).succeeds();
    server.queue(&form);
    server.advance(HOUR + 1);
    server.run(&["resume", GALA]).succeeds();
    assert_eq!(server.order(&form).is(200)["status"], "refused");
    assert!(server.export().iter().all(|row| row["name"].is_empty()));
    wait_until("its id is free", || {
        server.advance(DAY);
        server.order(&form).status == 201
    });
    let server = server.crash_and_restart();
    assert_eq!(server.look_up(form.id()).is(200)["status"], "held");
    server.passes_audit();
}
