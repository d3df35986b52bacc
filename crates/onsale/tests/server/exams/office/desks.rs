//! Desks, cards and sign-in sheets.

use super::*;

#[test]
fn rooms_fill_in_order_and_later_runs_seat_only_newcomers() {
    let (site, terms) = (Site::new(), format!("{PHOTO}{ROOMS}"));
    let rooms = "id,name,site,desks\nb,Room B,第一中学,2\n";
    site.write("rooms.csv", rooms);
    let server = examining(&site, &terms);
    let apply = |post: &str, name: &str| {
        let photo = upload(&server, &png(300, 420, name))["photo"].clone();
        server
            .order(&application(post).with("/photo", photo).with("/attendees/0/name", name))
            .is(201)
    };
    let paid = ["Ann", "Bo & Co", "陈晨"].map(|name| apply("aide", name));
    let unpaid = apply("tax", "Dee");
    let card = |order: &Reply| server.get(&format!("/v1/orders/{}/card", order.id()));
    let assign = || server.run(&["exam", "assign", "civil"]);
    let desks =
        || Vec::from_iter(exported(&server, &[]).iter().map(|r| r["room"].clone() + &r["desk"]));

    assign().fails(&["to seat: 3", "Free desks: 2"]);
    assert_eq!(desks(), [""; 4]);
    card(&paid[0]).refused(409, "no_desk");
    site.write("rooms.csv", format!("{rooms}a,Room A,Annex,5\nc,Room C,Annex,5\n"));
    server.apply(&catalog(&terms)).succeeds();
    assert_mentions(&assign().succeeds(), &["assigned: 3", "free: 9"]);
    let before = desks();
    let mut sorted = before.clone();
    sorted.sort();
    assert_eq!(sorted, ["", "a1", "b1", "b2"]);
    card(&unpaid).refused(409, "no_desk");

    server.cancel(&paid[0]).is(200);
    server.pay(&unpaid);
    assert_mentions(&assign().succeeds(), &["assigned: 1", "before: 2"]);
    assert_eq!(desks(), ["", &before[1], &before[2], &before[0]]);
    card(&paid[0]).refused(409, "no_desk");

    let own = card(&paid[1]).is(200).body;
    let photo = "data:image/png;base64,iVBORw0KGg";
    assert_mentions(
        &own,
        &["准考证", "Bo &#38; Co", "Village aide", "2030-04-01 09:00", photo, "pencils"],
    );
    assert!(!own.contains("<two>"));
    server.with_secret("somebody-else").get(&format!("/v1/orders/{}/card", paid[1].id())).is(404);
    server.get("/v1/exams/civil/sheets").refused(401, "unauthorized");

    let cards = server.run(&["exam", "cards", "civil", "--room", "b"]).succeeds();
    assert_eq!(cards.matches("第一中学").count(), 2);
    server.run(&["exam", "cards", "civil", "--room", "z"]).fails(&["has no room `z`"]);
    assert_mentions(
        &server.run(&["exam", "sheets", "civil", "--out", "print"]).succeeds(),
        &[": 2."],
    );
    for (room, people) in [("a", 1), ("b", 2)] {
        let sheet = site.read(&format!("print/sheets-{room}.html"));
        assert!(sheet.starts_with("<!doctype html>") && !sheet.contains("Ann<"));
        assert_eq!([photo, "Signature"].map(|part| sheet.matches(part).count()), [people; 2]);
    }
    server.passes_audit();
}

#[test]
fn a_room_is_vacated_before_it_goes_and_one_person_can_be_moved() {
    let site = Site::new();
    let rooms = |rows: &str| site.write("rooms.csv", format!("id,desks\n{rows}"));
    rooms("a,2\nb,1\nc,2\n");
    let server = examining(&site, ROOMS);
    let forms = [application("aide"), application("aide").for_mei()];
    let [ann, mei] = forms.map(|form| server.order(&form).is(201));
    let twin = server.buy(&application("tax").for_mei());
    let assign = |more: &[&str]| server.run(&[&["exam", "assign", "civil"], more].concat());
    let desks =
        || Vec::from_iter(exported(&server, &[]).iter().map(|r| r["room"].clone() + &r["desk"]));
    let warning = format!("2 desks at the same time, for {}, {}.", mei.id(), twin.id());
    assert_mentions(&assign(&[]).succeeds(), &["assigned: 3", &warning]);

    let (before, vacate) = (desks(), ["--vacate", "a", "--vacate", "b"]);
    assign(&vacate).fails(&["to seat: 3", "Free desks: 2"]);
    assign(&["--vacate", "z"]).fails(&["no room `z`"]);
    rooms("c,3\nd,3\n");
    server.apply(&catalog(ROOMS)).fails(&["--vacate"]);
    assert_eq!(desks(), before);
    rooms("a,2\nb,1\nc,3\nd,3\n");
    server.apply(&catalog(ROOMS)).succeeds();
    let late = server.order(&application("aide")).is(201);
    assert_mentions(&assign(&vacate).succeeds(), &["assigned: 3", "free: 3"]);
    let mut moved = desks();
    moved.sort();
    assert_eq!(moved, ["", "c1", "c2", "c3"]);
    rooms("c,3\nd,3\n");
    server.apply(&catalog(ROOMS)).succeeds();

    let seat =
        |order: &Reply, more: &[&str]| assign(&[&["--order", order.id(), "--room"], more].concat());
    seat(&late, &["c"]).fails(&["Free desks: 0"]);
    seat(&late, &["c", "--desk", "1"]).fails(&["Somebody else"]);
    seat(&late, &["d", "--desk", "4"]).fails(&["no such room or desk"]);
    seat(&server.hold(&application("tax")), &["d"]).fails(&["no paid application"]);
    seat(&late, &["d", "--desk", "3"]).succeeds();
    for count in ["assigned: 1", "assigned: 0"] {
        assert_mentions(&seat(&ann, &["d"]).succeeds(), &[count]);
    }
    assert_eq!([&desks()[0], &desks()[3]], ["d1", "d3"]);
    let events = server.staff().get("/v1/events").is(200).body;
    assert_eq!(events.matches("application.desk_assigned").count(), 8);
    server.passes_audit();
}
