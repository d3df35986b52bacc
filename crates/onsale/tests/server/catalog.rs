//! Changing what a running server sells.

use crate::harness::*;

fn catalog(events: &[(&str, u32)]) -> String {
    let events = events.iter().map(|(id, places)| event(id, "", &format!("capacity = {places}")));
    HEADER.to_owned() + &events.collect::<String>()
}

#[test]
fn a_change_shows_at_once_and_leaves_existing_orders_their_price() {
    let server = gala(1);
    let early = server.hold(&Form::new(GALA));
    server.order(&Form::new(GALA)).refused(409, "sold_out");
    let dearer = catalog(&[(GALA, 2)]).replace("100.00", "120.00");
    assert_mentions(&server.apply(&dearer).succeeds(), &["changed event gala"]);

    assert_eq!(server.get("/v1/offers/gala")["classes"][0]["price"], "120.00");
    assert_eq!(server.hold(&Form::new(GALA))["total"], "120.00");
    assert_eq!(server.refresh(&early)["total"], "100.00");
    assert_eq!(server.crash_and_restart().counts(GALA), Counts { available: 0, held: 2, sold: 0 });
}

#[test]
fn applying_twice_changes_nothing_and_what_is_not_mentioned_stays() {
    let server = gala(3);
    server.buy(&Form::new(GALA));
    let written = server.metric("onsale_journal_head");
    assert_mentions(&server.apply(&catalog(&[(GALA, 3)])).succeeds(), &["No changes"]);
    assert_eq!(server.metric("onsale_journal_head"), written);
    server.apply(&catalog(&[("opera", 7)])).succeeds();
    assert_eq!(server.counts(GALA), Counts { available: 2, held: 0, sold: 1 });
    assert_eq!(server.counts("opera").available, 7);
}

#[test]
fn a_dry_run_shows_the_change_and_makes_none() {
    let server = gala(3);
    let report = server.dry_run(&catalog(&[(GALA, 4567), ("opera", 7)])).succeeds();
    assert_mentions(&report, &["changed event gala", "567", "new event opera", "dry run"]);
    assert_eq!(server.counts(GALA).available, 3);
    server.get("/v1/offers/opera").refused(404, "unknown_offer");
}

#[test]
fn a_change_that_strands_tickets_is_refused_whole_with_their_count() {
    let server = gala(9);
    server.buy(&Form::new(GALA).for_people(3));
    server.hold(&Form::new(GALA).for_people(2));
    let smaller = catalog(&[("opera", 7), (GALA, 3)]);
    server.dry_run(&smaller).fails(&["strand 2 ", GALA]);
    server.apply(&smaller).fails(&["strand 2 ", GALA]);
    server.apply(&catalog(&[(GALA, 9)]).replace("standard", "other")).fails(&["strand 5 "]);

    let server = server.crash_and_restart();
    server.get("/v1/offers/opera").refused(404, "unknown_offer");
    assert_eq!(server.counts(GALA).available, 4);
    server.apply(&catalog(&[(GALA, 5)])).succeeds();
}

#[test]
fn an_error_names_its_file_and_line_and_nothing_is_applied() {
    let (server, good) = (Site::new().start(), catalog(&[(GALA, 5)]));
    for (right, wrong, place) in [
        ("'100.00'", "100.00", "catalog.toml line 10"),
        ("'100.00'", "'100.001'", "catalog.toml line 10"),
        ("capacity = 5", "capacity = 100000001", "catalog.toml line 11"),
        ("capacity", "capacty", "catalog.toml line 11"),
        ("T19:30", "", "catalog.toml line 6"),
        ("'The gala'", "'The gala", "catalog.toml line 5"),
        ("Asia/Shanghai", "Asia/Atlantis", "catalog.toml line 2"),
    ] {
        server.apply(&good.replace(right, wrong)).fails(&[place]);
    }
    let skipped_hour = good.replace("Asia/Shanghai", "America/New_York").replace("19:30", "02:30");
    server.apply(&skipped_hour).fails(&["catalog.toml line 6"]);

    let with_trains = format!("{good}{RAIL}capacity = 5");
    server.apply(&with_trains).fails(&["catalog.toml line 14", "feed"]);
    server.site.write_feed(&STOP_TIMES.replacen(",B,", ",Z,", 1));
    server.apply(&with_trains).fails(&["stop_times.txt line 3", "`Z`"]);
    server.get("/v1/offers/gala").refused(404, "unknown_offer");
}

#[test]
fn paths_are_relative_to_the_catalog_file() {
    let server = Site::new().start();
    server.site.write_feed(STOP_TIMES);
    let catalog = format!("{HEADER}{RAIL}capacity = 5").replace("'feed'", "'../feed'");
    server.site.write("plans/rail.toml", catalog);
    server.run(&["apply", "plans/rail.toml"]).succeeds();
    assert_eq!(server.journeys("A", "D", TOMORROW).len(), 3);
}

#[test]
fn sellers_keep_their_own_offers_currencies_and_orders() {
    let server = gala(100_000_000);
    let tokyo = |id| {
        let event = event(id, "", "rows = 2\nseats_per_row = 4").replace("100.00", "4500");
        format!("seller = 'tokyo'\ncurrency = 'JPY'\ntime_zone = 'Asia/Tokyo'\n{event}")
    };
    server.apply(&tokyo(GALA)).fails(&["`gala` belongs to seller `default`"]);
    server.apply(&tokyo("sumo")).succeeds();
    let form = Form::new("sumo").for_people(2);
    let (sumo, gala) = (server.buy(&form), server.buy(&Form::new(GALA)));
    assert_eq!(sumo.standing(), ["paid", "9000", "0"]);
    assert!(text(&sumo["pay_by"]).ends_with("+09:00"));
    assert_ne!(sumo.seats()[0], sumo.seats()[1]);
    server.order(&form.with("/offer", GALA)).refused(409, "form_reused");

    let server = server.crash_and_restart();
    assert_eq!(server.look_up(form.id()).json, sumo.json);
    assert_eq!(server.refresh(&gala).json, gala.json);
    assert_eq!(server.export().len(), 3);
    assert_mentions(&server.site.audit().succeeds(), &["seller default", "seller tokyo"]);
}

#[test]
fn a_mistyped_year_cannot_end_an_event_that_has_tickets() {
    let server = gala(5);
    server.buy(&Form::new(GALA));
    let catalog = format!("{HEADER}{}", event(GALA, "", "capacity = 5"));
    assert!(catalog.contains("\"2030-") || catalog.contains("'2030-"), "{catalog}");
    server.apply(&catalog.replace("2030-", "2020-")).fails(&["1 ticket", "check the date"]);
    server.hold(&Form::new(GALA));
}
