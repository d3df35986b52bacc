//! Tickets follow a train's number and date, and a station's platforms.

use super::*;

const LATER: &str = "K3x,07:32:00,07:32:00,A,10,0\nK3x,14:02:00,14:02:00,D,20,300\n";
const NEXT_DAY: &str = "rail~K3~20300303";

/// The usual feed, where trip K3 runs on service `old`, and K3x, of the same number, on `new`.
fn with_stand_in(server: &Server, calendar: &str, dates: &str) -> String {
    let site = &server.site;
    site.write_feed(&format!("{STOP_TIMES}{LATER}"));
    let trips = site.read("feed/trips.txt").replace("daily,K3,K3", "old,K3,K3\nline,new,K3x,K3");
    site.write("feed/trips.txt", trips);
    site.write("feed/calendar.txt", format!("{}\n{calendar}", site.read("feed/calendar.txt")));
    site.write("feed/calendar_dates.txt", format!("service_id,date,exception_type\n{dates}"));
    server.apply(&rail(&coaches(1))).succeeds()
}

#[test]
fn a_trip_that_takes_over_a_number_from_some_date_takes_over_its_tickets() {
    let server = railway(&coaches(1));
    let [before, after] = [&*run("K3"), NEXT_DAY].map(|id| server.buy(&Form::ride(id, "A", "D")));
    let calendar = "old,1,1,1,1,1,1,1,20300101,20300302\nnew,1,1,1,1,1,1,1,20300303,20301231";
    assert_mentions(
        &with_stand_in(&server, calendar, ""),
        &["retimed (K3)", "told of new times: 1, reseated: 0, refunded: 0"],
    );
    assert_mentions(&with_stand_in(&server, calendar, ""), &["No changes"]);

    let server = server.crash_and_restart();
    assert_eq!(server.refresh(&before).json, before.json);
    let moved = ticket(&server, &after);
    assert_eq!(
        [&moved["notice"], &moved["departs"], &moved["seat"]],
        ["retimed", "2030-03-03T07:32:00+08:00", after.seats()[0]]
    );
    assert_eq!(told(&server, "order.retimed"), [after.id()]);
    let found = server.journeys("A", "D", "2030-03-03");
    let found: Vec<_> = found.iter().filter(|journey| journey["train"] == "K3").collect();
    assert_eq!((found.len(), text(&found[0]["offer"])), (1, NEXT_DAY));
    assert_ne!(server.buy(&Form::for_journey(found[0])).seats(), after.seats());
    server.order(&Form::for_journey(found[0])).refused(409, "sold_out");
    server.passes_audit();
}

#[test]
fn one_run_is_retimed_by_a_stand_in_and_put_back() {
    let server = railway(&coaches(1));
    let [order, other] = [&*run("K3"), NEXT_DAY].map(|id| server.buy(&Form::ride(id, "A", "D")));
    let dates = "old,20300302,2\nnew,20300302,1\n";
    with_stand_in(&server, "old,1,1,1,1,1,1,1,20300101,20301231", dates);
    let is_retimed_to = |departs| {
        let moved = ticket(&server, &order);
        assert_eq!(
            [&moved["notice"], &moved["departs"], &moved["seat"]],
            ["retimed", departs, order.seats()[0]]
        );
    };
    is_retimed_to("2030-03-02T07:32:00+08:00");

    server.site.write_feed(STOP_TIMES);
    server.site.write("feed/calendar_dates.txt", "service_id,date,exception_type\n");
    assert_mentions(&server.apply(&rail(&coaches(1))).succeeds(), &["told of new times: 1"]);
    is_retimed_to("2030-03-02T07:30:00+08:00");
    assert_eq!(told(&server, "order.retimed"), [order.id(); 2]);
    assert_eq!(server.refresh(&other).json, other.json);
    server.passes_audit();
}

#[test]
fn a_change_of_platform_keeps_every_ticket() {
    let site = Site::new();
    let call_at = |site: &Site, platform: &str| {
        site.write_feed(&STOP_TIMES.replace(",B,", &format!(",{platform},")));
        site.write(
            "feed/stops.txt",
            "stop_id,stop_name,location_type,parent_station\nA,Anyang\nB,Baoding,1\n\
             B1,Baoding,0,B\nB2,Baoding,0,B\nC,Cangzhou\nD,Dezhou",
        );
    };
    call_at(&site, "B1");
    let server = site.selling(&rail("rows = 1\nlayout = 'A'"));
    let orders = [("A", "B1"), ("B1", "D")].map(|(from, to)| server.buy(&ride(from, to)));
    call_at(&server.site, "B2");
    server.apply(&rail("rows = 1\nlayout = 'A'")).succeeds();
    for order in &orders {
        let kept = ticket(&server, order);
        assert_eq!([&kept["state"], &kept["seat"]], ["valid", "01-1A"]);
        assert!(kept["notice"].is_null(), "{kept}");
    }
    server.order(&ride("B2", "C")).refused(409, "sold_out");
    server.crash_and_restart().passes_audit();
}

#[test]
fn the_listing_suggests_the_train_with_the_most_calls() {
    let site = Site::new();
    let shuttles = (100..230).map(|n| (format!("A{n}"), format!("{}:{:02}:00", n / 60, n % 60)));
    let (mut trips, mut times) = (String::new(), STOP_TIMES.to_owned());
    for (id, at) in shuttles {
        trips += &format!("line,daily,{id},{id}\n");
        times += &format!("{id},{at},{at},N,1,0\n{id},05:00:00,05:00:00,B,2,9\n");
    }
    site.write_feed(&times);
    site.write("feed/trips.txt", site.read("feed/trips.txt") + &trips);
    let listings = site.selling(&rail(&coaches(1))).get("/v1/listings");
    assert_eq!(listings["timetables"][0]["example"], json!({"from": "Anyang", "to": "Dezhou"}));
}
