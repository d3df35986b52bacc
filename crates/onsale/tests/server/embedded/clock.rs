//! The machine's clock jumps, under a running server and between two runs.
#![cfg(target_os = "linux")]

use jiff::{SignedDuration, Timestamp};

use super::*;

const YEAR: i64 = 365 * DAY as i64;

fn set_clock(site: &Site, seconds_ahead: i64) {
    site.write("clock.new", format!("{seconds_ahead:+}\n"));
    std::fs::rename(site.path("clock.new"), site.path("clock")).unwrap();
}

fn with_a_hold(site: Site) -> (Server, Reply) {
    let site = site.with_faketime("FAKETIME_TIMESTAMP_FILE=clock");
    set_clock(&site, 0);
    let catalog = gala_catalog("hold = '30m'", "capacity = 9").replace("2030", "2999");
    let server = site.selling(&catalog);
    let held = server.hold(&Form::new(GALA));
    (server, held)
}

/// To the nearest hour.
fn hours_ahead(server: &Server) -> i64 {
    (server.now().duration_since(Timestamp::now()).as_secs() + 1800).div_euclid(3600)
}

fn start_confirming(site: &Site, seconds_ahead: i64) -> Server {
    let time = Timestamp::now() + SignedDuration::from_secs(seconds_ahead);
    site.node("server", &["--confirm-time", &time.to_string()])
}

#[test]
fn a_jump_ends_no_hold_and_stops_new_orders_until_it_is_undone() {
    let (server, held) = with_a_hold(Site::embedded().live());
    for jump in [HOUR.into(), YEAR, -i64::from(HOUR), -YEAR] {
        set_clock(&server.site, jump);
        wait_until("it sheds", || server.get("/healthz")["cause"] == "the clock has jumped");
        let refusal = server.order(&Form::new(GALA)).refused(503, "overloaded");
        assert_mentions(&refusal.body, &["the clock has jumped"]);
        wait_until("it alerts", || server.staff().get("/v1/alerts").body.contains("clock_jump"));
        assert_eq!((hours_ahead(&server), server.status(&held)), (0, "held".into()));

        set_clock(&server.site, 0);
        wait_until("it sells", || server.get("/healthz")["cause"] != "the clock has jumped");
        server.hold(&Form::new(GALA));
    }
    let site = server.stop();
    assert_mentions(&site.log(), &["this machine's clock says", "restart the server"]);
}

#[test]
fn a_server_does_not_start_far_from_its_stores_time_unless_that_is_confirmed() {
    let (server, held) = with_a_hold(Site::embedded().live());
    let site = server.stop();
    let now = Timestamp::now().to_string();
    for jump in [8 * i64::from(HOUR), YEAR, -2 * i64::from(HOUR), -YEAR] {
        set_clock(&site, jump);
        site.refuses_to_start(&["this machine's clock says", "--confirm-time"]);
        let stale = ["serve", "--data", "store", "--listen", "127.0.0.1:0", "--confirm-time", &now];
        site.run(&stale).fails(&["this machine's clock says"]);
    }
    set_clock(&site, 0);
    let server = site.start();
    assert_eq!((hours_ahead(&server), server.status(&held)), (0, "held".into()));
    server.stop();

    set_clock(&site, YEAR);
    let server = start_confirming(&site, YEAR);
    assert_eq!((hours_ahead(&server), server.status(&held)), (YEAR / 3600, "expired".into()));
    server.stop().start().stop();

    set_clock(&site, 0);
    let server = start_confirming(&site, 0);
    assert_eq!(hours_ahead(&server), YEAR / 3600, "its time never goes back");
    server.stop();
}

#[test]
fn a_server_that_sells_nothing_still_keeps_its_store_up_to_date() {
    let (server, held) = with_a_hold(Site::embedded().live());
    server.cancel(&held).is(200);
    let site = server.stop();
    // Either outage is short enough, and both together are not.
    for hours in [5, 10] {
        set_clock(&site, hours * 3600);
        let server = site.start();
        let is_noted = format!("sellers WHERE time > unixepoch() + {hours} * 3600 - 1800");
        wait_until("the time is stored", || count(&site, TABLES, &is_noted) == 1);
        server.stop();
    }
}

#[test]
fn the_test_clock_takes_no_notice() {
    let (server, held) = with_a_hold(Site::embedded());
    set_clock(&server.site, YEAR);
    server.hold(&Form::new(GALA));
    assert_eq!(server.status(&held), "held");
    server.advance(HOUR);
    assert_eq!(server.status(&held), "expired");
    server.stop();
}
