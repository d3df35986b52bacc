//! `onsale rehearse` plays small crowds through every door.

use serde_json::{Value, json};

use crate::harness::*;

const OPENS: &str = "sale_opens = '2030-03-02T10:00'";
const DRAW: &str = "door = 'draw'\ndraw_closes = '2030-03-03T10:00'";
const ALL_PAY: &str = "--non-payers 0 --late-payers 0";

/// A gala that opens tomorrow.
fn selling(terms: &str, capacity: u32) -> Server {
    let gala = event(GALA, &format!("{OPENS}\n{terms}"), &format!("capacity = {capacity}"));
    Site::new().selling(&format!("{HEADER}{gala}"))
}

fn play(server: &Server, options: &str) -> Finished {
    let words = format!("rehearse --people 40 --seconds 1 --json figures.json {options}");
    server.run(&words.split_whitespace().collect::<Vec<_>>())
}

/// The figures of a rehearsal that passed, once they are seen to agree with the server's export.
fn rehearse(server: &Server, options: &str) -> Value {
    play(server, options).succeeds();
    let figures: Value = serde_json::from_str(&server.site.read("figures.json")).unwrap();
    let paid = server.export().iter().filter(|ticket| ticket["status"] == "paid").count();
    assert_eq!(figures["tickets"], paid);
    figures
}

#[test]
fn holds_lapse_and_late_money_buys_a_place_that_is_still_free() {
    let server = selling("", 100);
    let figures = rehearse(&server, "--non-payers 25 --late-payers 25");
    let kinds = &figures["kinds"];
    assert_eq!([&kinds["non_payer"]["wins"], &kinds["non_payer"]["tickets"]], [10, 0]);
    assert_eq!([&kinds["late_payer"]["tickets"], &kinds["script"]["tickets"]], [10, 2]);
    assert_eq!(figures["tickets"], 30);
    assert_mentions(&server.site.read("rehearsal.html"), &["The gala", "<svg", "Audit"]);
}

#[test]
fn a_draw_gives_a_script_one_entry_and_passes_unpaid_places_down_the_line() {
    let figures = rehearse(&selling(DRAW, 10), "--non-payers 30 --script-requests 100");
    assert_eq!([&figures["orders"], &figures["kinds"]["script"]["orders"]], [40, 2]);
    assert_eq!(figures["tickets"], 10);
}

#[test]
fn a_small_room_with_a_quiz_lets_people_in_until_it_sells_out() {
    let terms = "door = 'room'\nroom_size = 8\n[[event.quiz]]\nquestion = '1+1=?'\nanswer = '2'";
    let server = selling(terms, 15);
    play(&server, "").fails(&["has a quiz", "--catalog"]);
    assert_eq!(rehearse(&server, &format!("{ALL_PAY} --quiz-answer 1+1=?=2"))["tickets"], 15);
}

#[test]
fn a_room_that_goes_by_email_keeps_its_line_for_a_later_wave() {
    let stock = "capacity = 10\n[[event.class.wave]]\nsize = 4\nat = '+2h'";
    let terms = format!("{OPENS}\ndoor = 'room'\nidentify_by = ['email']");
    let server = Site::new().selling(&format!("{HEADER}{}", event(GALA, &terms, stock)));
    assert_eq!(rehearse(&server, ALL_PAY)["tickets"], 10);
}

#[test]
fn codes_and_answers_come_from_the_catalog_and_its_files() {
    let site = Site::new();
    site.write("codes.csv", "FAN-0002\nFAN-0003\n");
    let terms = "[event.presale]\ncodes = ['FAN-0001']\ncodes_file = 'codes.csv'\n\
                 [[event.quiz]]\nquestion = 'Who drums?'\nanswer = 'Mei'";
    let server = site.selling(&format!("{HEADER}{}", event(GALA, terms, "capacity = 100")));
    assert_eq!(rehearse(&server, &format!("{ALL_PAY} --catalog catalog.toml"))["tickets"], 3);
}

#[test]
fn each_defence_cuts_a_forger_down_to_what_is_real() {
    let defences = [
        ("", 10),
        ("verify = ['phone']", 3),
        ("verify = ['identity']", 1),
        ("check_identity = true", 1),
    ];
    let options = format!("{ALL_PAY} --forgers 2.5 --forger-identities 10 --script-phones 3");
    // One after another, since buyers give up on a server that is short of processors.
    for (defence, tickets) in defences {
        let figures = rehearse(&selling(defence, 100), &options);
        assert_eq!(figures["kinds"]["forger"]["tickets"], tickets, "{defence}: {figures}");
        assert_eq!(figures["tickets"], 39 + tickets, "{defence}: {figures}");
    }
}

#[test]
fn a_hoarder_is_limited_by_its_own_address_and_nobody_else_is() {
    let options = format!("{ALL_PAY} --forgers 2.5 --forger-identities 50 --hoard");
    let figures = rehearse(&selling("", 100), &options);
    assert_eq!([&figures["kinds"]["forger"]["wins"], &figures["tickets"]], [20, 39]);
}

#[test]
fn only_a_key_that_can_rehearse_chooses_its_addresses() {
    let server = gala_with("limits.network = { per_minute = 1 }", "capacity = 9");
    let second_form = |role, seller, addresses: [&str; 2]| {
        let player = server.with_header("onsale-rehearsal", &server.member(role, seller));
        let from = |address| player.with_header("x-forwarded-for", address);
        addresses.map(|address| from(address).order(&Form::new(GALA)).status)[1]
    };
    assert_eq!(second_form("administrator", None, ["198.18.0.1", "198.18.0.2"]), 201);
    assert_eq!(second_form("administrator", Some("default"), ["198.18.0.3", "198.18.0.4"]), 429);
    assert_eq!(second_form("sales", None, ["198.18.0.5", "198.18.0.6"]), 429);
}

#[test]
fn a_timetable_is_played_on_the_date_that_opens_next() {
    let figures = rehearse(&railway("capacity = 5"), &format!("{ALL_PAY} --from B --to C"));
    assert_eq!(
        [&figures["offers"][0]["offer"], &figures["tickets"]],
        [&json!("rail~G1~20300304"), &json!(5)]
    );
}

#[test]
fn a_live_server_and_bad_options_are_refused_before_any_form() {
    let live = Site::new().live().selling_gala(10);
    play(&live, "").fails(&["live", "--test-mode"]);
    let server = selling("", 10);
    play(&server, "--offer opera").fails(&["no event, run or timetable `opera`"]);
    play(&server, "--scripts 90").fails(&["over 100%"]);
    play(&server, "--report missing/report.html").fails(&["cannot write"]);
    assert_eq!((live.export().len(), server.export().len()), (0, 0));
}
