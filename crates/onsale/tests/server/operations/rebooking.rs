//! Coaches, stops and trains come and go under live sales.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::*;

const FIRST: &str = "[[timetable.class]]\nid = 'first'\nbase_price = '300.00'\ncoaches = [9]\nrows = 1\nlayout = 'A'\n";

fn without(lines: &str) -> String {
    STOP_TIMES
        .lines()
        .filter(|line| !line.contains(lines))
        .map(|line| format!("{line}\n"))
        .collect()
}

#[test]
fn a_stop_is_added_under_sales_and_nobody_notices() {
    let server = railway("rows = 1\nlayout = 'A'");
    let [early, late] = [("A", "C"), ("C", "D")].map(|(from, to)| server.buy(&ride(from, to)));
    let more = "G1,09:30:00,09:30:00,N,25,150\nG2,09:30:00,09:30:00,N,25,150\n";
    server.site.write_feed(&format!("{STOP_TIMES}{more}"));
    let applied = server.apply(&rail("rows = 1\nlayout = 'A'")).succeeds();
    assert_mentions(&applied, &["told of new times: 0, reseated: 0, refunded: 0"]);

    for order in [&early, &late] {
        assert_eq!(server.refresh(order).json, order.json);
    }
    server.order(&ride("B", "N")).refused(409, "sold_out");
    server.cancel(&early).is(200);
    for (from, to) in [("A", "N"), ("N", "C")] {
        assert_eq!(server.buy(&ride(from, to)).seats(), late.seats());
    }
    server.passes_audit();
}

#[test]
fn a_dropped_coach_reseats_then_upgrades_and_refunds_only_the_latest() {
    let catalog = |count| rail(&format!("{}{FIRST}", coaches(count)));
    let server = railway(&format!("{}{FIRST}", coaches(2)));
    let orders: Vec<_> = (0..4).map(|_| server.buy(&ride("A", "D"))).collect();
    server.order(&ride("A", "D")).refused(409, "sold_out");
    server.apply(&catalog(3)).succeeds();
    let latest = server.buy(&ride("A", "D"));
    server.cancel(&orders[0]).is(200);

    server.apply(&catalog(1)).fails(&["would strand 3 tickets", "--rebook"]);
    let dry = rebook(&server, &catalog(1), &["--dry-run"]).succeeds();
    assert_mentions(&dry, &["would be reseated or refunded: 3", &run("G1"), "nothing was changed"]);
    assert_eq!(server.refresh(&latest).json, latest.json);

    assert_mentions(&rebook(&server, &catalog(1), &[]).succeeds(), &["reseated: 2, refunded: 1"]);
    assert_eq!(server.refresh(&orders[1]).json, orders[1].json);
    let [moved, upgraded] = [2, 3].map(|at| ticket(&server, &orders[at]));
    assert_eq!(
        [&moved["seat"], &moved["class"], &moved["notice"]],
        [orders[0].seats()[0], "standard", "reseated"]
    );
    assert_eq!(
        [&upgraded["class"], &upgraded["price"], &upgraded["state"]],
        ["first", "155.00", "valid"]
    );
    assert_eq!(server.refresh(&latest).standing(), ["cancelled", "155.00", "155.00"]);
    assert_eq!(told(&server, "order.reseated"), [orders[2].id(), orders[3].id()]);
    server.order(&ride("A", "D")).refused(409, "sold_out");
    assert_mentions(&rebook(&server, &catalog(1), &[]).succeeds(), &["No changes"]);

    let server = server.crash_and_restart();
    assert_eq!(ticket(&server, &orders[3]), upgraded);
    server.passes_audit();
}

#[test]
fn an_unpaid_hold_is_reseated_and_can_still_be_paid() {
    let server = railway(&coaches(2));
    let first = server.buy(&ride("A", "D").for_people(2));
    let held = server.hold(&ride("A", "D").for_people(2));
    let payment = server.confirm(&held);
    server.cancel(&first).is(200);
    assert_mentions(
        &rebook(&server, &rail(&coaches(1)), &[]).succeeds(),
        &["reseated: 2, refunded: 0"],
    );
    server.succeed(&payment);
    let held = server.refresh(&held);
    assert_eq!((held.standing()[0], held.seats()), ("paid", first.seats()));
    server.passes_audit();
}

#[test]
fn a_ticket_that_is_reseated_with_a_change_of_seat_is_exported_with_both() {
    let server = railway(&coaches(2));
    let named = "order,train,date,from,to,class,seat,price,name,document_type,document\n";
    let seats = [server.hold(&ride("A", "D").for_people(2))];
    let (left, right) = (seats[0].seats()[0], seats[0].seats()[1]);
    let through = server.buy(&ride("A", "D"));
    server.cancel(&seats[0]).is(200);
    let sold = format!(
        "{named}1,G1,{TOMORROW},A,B,standard,{left},9,Ann,passport,A12345\n\
         2,G1,{TOMORROW},B,D,standard,{right},9,Bo,passport,B12345\n"
    );
    server.site.write("sold.csv", sold);
    server.run(&["import", "sold.csv"]).succeeds();

    assert_mentions(
        &rebook(&server, &rail(&coaches(1)), &[]).succeeds(),
        &["reseated: 1, refunded: 0"],
    );
    let row = server.export().into_iter().find(|row| row["order"] == through.id()).unwrap();
    assert_eq!(row["seats"], format!("{right} from A to B; {left} from B to D"));
    server.passes_audit();
}

#[test]
fn a_traveller_who_no_longer_changes_seats_is_told() {
    let server = railway(&coaches(2));
    let sold = [("01-1B", "A,D"), ("01-1A", "B,D"), ("02-1A", "A,B"), ("02-1B", "A,D")];
    let rows = sold.iter().zip(1..).map(|((seat, trip), number)| {
        format!("{number},G1,{TOMORROW},{trip},standard,{seat},9,Ann,passport,A1234{number}\n")
    });
    let named = "order,train,date,from,to,class,seat,price,name,document_type,document\n";
    server.site.write("sold.csv", named.to_owned() + &rows.collect::<String>());
    server.run(&["import", "sold.csv"]).succeeds();
    let imported = server.export();
    let order = server.buy(&ride("A", "D").with("/change_seats", true));
    assert_eq!(order["tickets"][0]["seats"][1]["seat"], "02-1A");
    for row in &imported[1..] {
        server.staff().post(&format!("/v1/orders/{}/cancel", row["order"]), &json!({})).is(200);
    }
    rebook(&server, &rail(&coaches(1)), &[]).succeeds();
    let now = ticket(&server, &order);
    assert_eq!(
        json!([now["seat"], now["seats"], now["notice"]]),
        json!(["01-1A", null, "reseated"])
    );
    server.passes_audit();
}

#[test]
fn late_money_for_a_hold_that_was_upgraded_in_part_gets_no_seat_of_another_class() {
    let server = railway(&format!("{}{FIRST}", coaches(2)));
    let held = server.hold(&ride("A", "D").for_people(3));
    let payment = server.confirm(&held);
    rebook(&server, &rail(&format!("{}{FIRST}", coaches(1))), &[]).succeeds();
    assert_eq!(server.refresh(&held)["tickets"][2]["class"], "first");
    server.advance(3600);
    server.apply(&rail(&format!("{}{FIRST}", coaches(2)))).succeeds();
    server.succeed(&payment);
    let late = server.refresh(&held);
    assert_eq!(late["status"], "paid");
    for ticket in late.list("tickets") {
        assert_eq!(ticket["class"] == "first", text(&ticket["seat"]).starts_with("09"), "{ticket}");
    }
    server.passes_audit();
}

#[test]
fn a_counted_class_that_shrinks_refunds_the_latest_with_their_fees() {
    let catalog =
        |capacity| gala_catalog("booking_fee = '3.00'", &format!("capacity = {capacity}"));
    let server = Site::new().selling(&catalog(5));
    let paid: Vec<_> = (0..4).map(|_| server.buy(&Form::new(GALA))).collect();
    let held = server.hold(&Form::new(GALA));
    let payment = server.confirm(&held);

    server.apply(&catalog(3)).fails(&["would strand 2 tickets"]);
    assert_mentions(&rebook(&server, &catalog(3), &[]).succeeds(), &["reseated: 0, refunded: 2"]);
    server.succeed(&payment);
    for order in &paid[..3] {
        assert_eq!(server.refresh(order).json, order.json);
    }
    for order in [&paid[3], &held] {
        assert_eq!(server.refresh(order).standing(), ["cancelled", "103.00", "103.00"]);
    }
    server.order(&Form::new(GALA)).refused(409, "sold_out");
    server.passes_audit();
}

#[test]
fn a_dropped_stop_or_train_refunds_only_those_who_needed_it() {
    let server = railway(&coaches(1));
    let [through, short] = [("A", "D"), ("B", "D")].map(|(from, to)| server.buy(&ride(from, to)));
    let slow = server.buy(&Form::ride(&run("K3"), "A", "D"));

    server.site.write_feed(&without(",B,"));
    server.apply(&rail(&coaches(1))).fails(&["would strand 1 ticket"]);
    assert_mentions(
        &rebook(&server, &rail(&coaches(1)), &[]).succeeds(),
        &["reseated: 0, refunded: 1"],
    );
    assert_eq!(server.refresh(&short).standing(), ["cancelled", "105.00", "105.00"]);
    assert_eq!(server.buy(&ride("A", "D")).seats(), short.seats());
    server.passes_audit();

    server.site.write_feed(&without("K3"));
    let trips = server.site.read("feed/trips.txt").replace("line,daily,K3,K3\n", "");
    server.site.write("feed/trips.txt", trips);
    assert_mentions(
        &rebook(&server, &rail(&coaches(1)), &[]).succeeds(),
        &["reseated: 0, refunded: 1"],
    );
    assert_eq!(server.refresh(&slow).standing(), ["cancelled", "155.00", "155.00"]);
    assert_eq!(server.refresh(&through).json, through.json);
    server.crash_and_restart().passes_audit();
}

#[test]
fn an_added_coach_goes_to_the_waitlist_before_any_newcomer() {
    let server = railway(&coaches(1));
    server.buy(&ride("A", "D").for_people(2));
    let waiting = [2, 1].map(|people| {
        let form = ride("A", "D").for_people(people).with("/waitlist", json!({"method": "test"}));
        let order = server.order(&form);
        server.succeed(text(&order["payment"]));
        order
    });
    assert_mentions(
        &server.site.audit().succeeds(),
        &["received 775.00 = ", "prepaid on waitlists 465.00"],
    );
    let audit = server.staff().post("/v1/audit", &json!({})).is(200);
    assert_eq!(audit["sellers"][0]["money"][0]["prepaid"], "465.00");

    server.apply(&rail(&coaches(2))).succeeds();
    server.order(&ride("A", "D")).refused(409, "sold_out");
    assert_eq!(waiting.each_ref().map(|order| server.status(order)), ["paid", "waiting"]);
    server.passes_audit();
}

#[test]
fn a_dropped_train_ends_its_waitlist_and_frees_the_rest_of_a_return_journey() {
    let fees = "refund_fees = { steps = [{ fee = '20%' }] }\npresale_days";
    let (server, catalog) = (railway(&coaches(1)), rail(&coaches(1)).replace("presale_days", fees));
    server.apply(&catalog).succeeds();
    let back = json!([{"offer": run("K4"), "from": "D", "to": "A"}]);
    let journey = server.buy(&ride("A", "B").for_people(2).with("/onward", back));
    let waiting = server
        .order(&Form::ride(&run("K4"), "D", "A").with("/waitlist", json!({"method": "test"})));
    server.succeed(text(&waiting["payment"]));

    server.site.write_feed(&without("K4"));
    server.site.write(
        "feed/trips.txt",
        server.site.read("feed/trips.txt").replace("line,daily,K4,K4\n", ""),
    );
    assert_mentions(&rebook(&server, &catalog, &[]).succeeds(), &["refunded: 2"]);
    assert_eq!(server.refresh(&waiting).standing()[1..], ["155.00", "155.00"]);
    assert_eq!(server.refresh(&journey).standing(), ["paid", "420.00", "310.00"]);
    assert_eq!(refund_fee(&server, &journey), "0.00");
    server.crash_and_restart().passes_audit();
}

#[test]
fn a_seat_that_is_blocked_or_becomes_a_count_keeps_its_holder_inside() {
    let server = gala_with("", "rows = 2\nlayout = 'AB'");
    let order = server.buy(&Form::new(GALA));
    let blocked = format!("blocked = ['{}']", order.seats()[0]);
    let catalog = gala_catalog(&blocked, "rows = 2\nlayout = 'AB'");
    assert_mentions(&rebook(&server, &catalog, &[]).succeeds(), &["reseated: 1"]);
    assert_ne!(server.refresh(&order).seats(), order.seats());
    server.passes_audit();

    assert_mentions(
        &rebook(&server, &gala_catalog("", "capacity = 1"), &[]).succeeds(),
        &["refunded: 0"],
    );
    assert_eq!(ticket(&server, &order)["seat"], Value::Null);
    server.order(&Form::new(GALA)).refused(409, "sold_out");
    server.crash_and_restart().passes_audit();
}

#[test]
fn an_exam_cannot_take_the_id_of_another_sellers() {
    let server = gala(1);
    let exam = |seller: &str| {
        server.site.write("posts.csv", format!("id,name\n{seller},Clerk\n"));
        server.apply(&format!(
            "seller = '{seller}'\n{HEADER}[[exam]]\nid = 'civil'\nname = 'Civil'\nposts = 'posts.csv'\n\
             fee = '0'\nsale_closes = '2030-03-20T09:00'\nstarts = '2030-04-01T09:00'"
        ))
    };
    exam("east").succeeds();
    exam("west").fails(&["`civil` belongs to seller `east`"]);
}

#[test]
fn what_cannot_be_put_right_is_refused_even_with_rebook() {
    let server = gala(2);
    let order = server.buy(&Form::new(GALA));
    let dollars = gala_catalog("", "capacity = 2").replace("CNY", "USD");
    rebook(&server, &dollars, &[]).fails(&["currency", "Nothing was changed"]);
    assert_eq!(server.refresh(&order).json, order.json);
}

#[test]
fn a_crash_in_the_middle_of_a_large_rebooking_loses_nobody() {
    const SOLD: usize = 8000;
    let seats = |coaches| format!("coaches = {coaches}\nrows = 100\nlayout = 'ABCDEFGHIJ'");
    let server = railway(&seats("8"));
    let mut file = "order,from,to,price,name,document_type,document\n".to_owned();
    (0..SOLD).for_each(|n| writeln!(file, "{n},A,D,10,Li,passport,P{n:07}").unwrap());
    server.site.write("sold.csv", file);
    server.run(&["import", "sold.csv", "--offer", &run("G1"), "--class", "standard"]).succeeds();

    let catalog = rail(&seats("[11, 12, 13, 14, 15, 16, 17]"));
    let last_import = format!("after={SOLD}&limit=1");
    assert!(server.events(&format!("after={}", SOLD - 1)).len() == 1);
    std::thread::scope(|scope| {
        let applying = scope.spawn(|| rebook(&server, &catalog, &[]));
        while server.events(&last_import).is_empty() {
            assert!(!applying.is_finished(), "{}", applying.join().unwrap().succeeds());
        }
        server.signal(rustix::process::Signal::KILL);
    });
    let server = server.crash_and_restart();
    assert_mentions(&rebook(&server, &catalog, &[]).succeeds(), &["No changes"]);

    let rows = server.export();
    let (kept, lost) = rows.split_at(7000);
    assert!(kept.iter().all(|row| row["state"] == "valid" && row["seat"].starts_with('1')));
    assert_eq!(column(kept, "seat").into_iter().collect::<BTreeSet<_>>().len(), 7000);
    assert_eq!(column(lost, "status"), ["cancelled"; 1000]);
    assert_eq!(server.staff().get("/v1/tasks").list("tasks").len(), 1000);
    server.passes_audit();
}

fn with_terms(terms: &str, classes: &str) -> String {
    rail(classes).replace("presale_days", &format!("{terms}\npresale_days"))
}

#[test]
fn a_wheelchair_user_is_refunded_and_not_put_in_an_ordinary_seat() {
    let access = "[[timetable.class]]\nid = 'access'\nbase_price = '5.00'\nwheelchair = true\nseats = ['01-1A']";
    let server = railway(&format!("{}{FIRST}{access}", coaches(2)));
    let order =
        server.buy(&ride("A", "D").with("/class", "access").with("/attendees/0/wheelchair", true));
    let applied = rebook(&server, &rail(&format!("{}{FIRST}", coaches(2))), &[]).succeeds();
    assert_mentions(&applied, &["reseated: 0, refunded: 1"]);
    assert_eq!(server.refresh(&order).ending(), ["cancelled", "place_withdrawn"]);
    server.passes_audit();
}

#[test]
fn a_seat_that_moves_to_another_class_keeps_its_holder() {
    let server = railway(&coaches(2));
    let order = server.buy(&ride("A", "D"));
    let seat = order.seats()[0];
    let quiet =
        format!("[[timetable.class]]\nid = 'quiet'\nbase_price = '9.00'\nseats = ['{seat}']");
    rebook(&server, &rail(&format!("{}{quiet}", coaches(2))), &[]).succeeds();
    let kept = ticket(&server, &order);
    assert_eq!([&kept["class"], &kept["seat"], &kept["price"]], ["quiet", seat, "155.00"]);
    assert!(kept["notice"].is_null(), "{kept}");
    server.order(&ride("A", "D").with("/class", "quiet")).refused(409, "sold_out");
    server.crash_and_restart().passes_audit();
}

#[test]
fn two_parties_of_one_order_are_both_rebooked() {
    let server = railway(&format!("{}{FIRST}", coaches(1)));
    let order = server.buy(&ride("A", "D").for_people(2));
    let blocked = format!("blocked = ['{}']", order.seats()[1]);
    rebook(&server, &with_terms(&blocked, &format!("{}{FIRST}", coaches(1))), &[]).succeeds();
    assert_eq!(server.refresh(&order).seats(), [order.seats()[0], "09-1A"]);

    let only_first = FIRST.replace("[9]", "[7, 8]");
    let applied = rebook(&server, &rail(&format!("capacity = 0\n{only_first}")), &[]).succeeds();
    assert_mentions(&applied, &["reseated: 2, refunded: 0"]);
    let order = server.refresh(&order);
    assert_eq!(BTreeSet::from_iter(order.seats()), BTreeSet::from(["07-1A", "08-1A"]));
    server.passes_audit();
}

#[test]
fn neither_the_dry_run_nor_the_real_one_counts_an_infant() {
    let catalog = |coach: u32| {
        let seats = format!("coaches = [{coach}]\nrows = 1\nlayout = 'AB'");
        rail(&seats).replace("child = '50%'", "infant = { pays = '0%', under_age = 6 }")
    };
    let server = railway(&coaches(1));
    server.apply(&catalog(1)).succeeds();
    let order = server.buy(&ride("A", "D").for_people(2).with("/attendees/1/born", "2029-01-01"));
    assert_eq!(order["tickets"][1]["fare"], "infant");
    assert_mentions(&rebook(&server, &catalog(2), &["--dry-run"]).succeeds(), &["refunded: 1\n"]);
    assert_mentions(&rebook(&server, &catalog(2), &[]).succeeds(), &["reseated: 1, refunded: 0"]);
}
