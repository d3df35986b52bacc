//! Starting and stopping: the demo, signals, modes, keys and configuration.

use std::io::Read;

use rustix::process::Signal;

use crate::harness::*;

#[test]
fn the_demo_sells_a_train_a_concert_a_flash_sale_and_an_exam() {
    let server = Server::start(&Site::embedded(), &["demo", "--listen", "127.0.0.1:0"]);
    assert_mentions(&server.get("/").is(200).body, &["<html", "<script"]);
    let last_date = server.get("/v1/listings")["timetables"][0]["last_date"].clone();
    // The last date may not have opened yet at this station.
    let day = text(&last_date).parse::<jiff::civil::Date>().unwrap().yesterday().unwrap();
    let journeys = server.journeys("beijing", "上海", &day.to_string());
    assert_eq!(server.buy(&Form::for_journey(&journeys[0]))["status"], "paid");
    for (offer, class) in [("concert", "stalls"), ("flash", "pair"), ("exam", "beijing")] {
        assert_eq!(server.buy(&Form::new(offer).with("/class", class))["status"], "paid");
    }
    server.signal(Signal::INT);
    let site = server.ends_cleanly();
    let mut left = site.path("").read_dir().unwrap().map(|entry| entry.unwrap().path());
    assert!(left.all(|path| path.is_file()), "the demo's store is still there");
}

#[test]
fn sigterm_lets_a_request_under_way_finish() {
    let (server, form) = (gala(5), Form::new(GALA));
    let body = form.dated(server.now()).to_string();
    let mut stream =
        server.begin_form(&format!("Content-Length: {}\r\nExpect: 100-continue", body.len()));
    stream.read_exact(&mut b"HTTP/1.1 100 Continue\r\n\r\n".to_vec()).unwrap();
    server.signal(Signal::TERM);
    wait_until("it stops listening", || server.try_post("/", &form.0).is_none());
    assert_mentions(&Client::finish(stream, &body), &["HTTP/1.1 201"]);
    server.ends_cleanly().start().look_up(form.id()).is(200);
}

#[test]
fn a_store_refuses_the_other_mode() {
    Site::new().start().stop().live().refuses_to_start(&["made in test mode"]);
    let mut live = Site::new().live().start().stop();
    live.now = Site::embedded().now;
    live.refuses_to_start(&["is live"]);
}

#[test]
fn only_the_key_that_made_a_store_opens_it() {
    let mut site = Site::new();
    site.key = Some("ab".repeat(32));
    let server = site.selling_gala(5);
    let order = server.buy(&Form::new(GALA));
    let keyed = server.kill();

    for (key, cause) in [
        (Some("cd".repeat(32)), "not the one"),
        (Some("ab".repeat(31)), "64 hexadecimal digits"),
        (Some("zz".repeat(32)), "64 hexadecimal digits"),
        (None, "needs"),
    ] {
        site.key = key;
        site.refuses_to_start(&["ONSALE_KEY", cause]);
    }
    site.audit().succeeds();
    assert_eq!(keyed.start().refresh(&order).json, order.json);
}

#[test]
fn a_faulty_configuration_names_its_file_and_line() {
    for limits in ["exempt_networks = ['everyone']", "exempt_netwroks = []"] {
        Site::new().with_limits(limits).refuses_to_start(&["config.toml", "line 2"]);
    }
}

#[test]
fn commands_say_why_they_failed() {
    let mut server = gala(5);
    server.run(&["apply", "absent.toml"]).fails(&["absent.toml"]);
    server.site.run(&["export", "tickets", "--url", "nonsense"]).fails(&["--url nonsense"]);
    server.site.admin_token = Some("not-the-token");
    server.run(&["apply", "catalog.toml"]).fails(&["administrator's token"]);
    server.run(&["export", "tickets"]).fails(&["administrator's token"]);
}
