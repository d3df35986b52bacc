//! Discount codes.

use serde_json::json;

use super::accounting::*;
use crate::harness::*;

const CODES: &str = "discounts = [
    { code = 'TEN', off = '10.00' },
    { code = 'HALF', off = '50%', uses = 2 },
    { code = 'EARLY', off = '20%', until = '2030-03-01T07:00' },
    { code = 'GUEST', off = '500.00' },
]";

fn with_code(code: &str) -> Form {
    Form::new(GALA).with("/discount_code", code)
}

#[test]
fn three_tickets_share_a_discount_that_does_not_divide_and_are_refunded_one_by_one() {
    let server = gala_with(
        &format!("{CODES}\nrefund_fees = {{ steps = [{{ fee = '5%' }}] }}"),
        "capacity = 3",
    );
    let order = server.buy(&with_code("ｔｅｎ").for_people(3));
    let prices: Vec<_> =
        order.list("tickets").iter().map(|ticket| text(&ticket["price"])).collect();
    assert_eq!(prices, ["96.67", "96.66", "96.67"]);

    let steps = [1, 2, 0].map(|index| server.hand_in(&order, index));
    assert_eq!(steps.each_ref().map(|step| text(&step["refunded"])), ["91.83", "183.67", "275.51"]);
    assert_eq!([&steps[2]["paid"], &steps[2]["fees"]], ["290.00", "14.49"]);
    assert_eq!(server.balances("CNY"), ["provider 1449", "refund_fees -1449"]);
    server.passes_audit();
}

#[test]
fn a_code_is_used_no_more_often_than_its_limit_and_an_ended_order_gives_its_use_back() {
    let server = Site::new().exempt().selling(&gala_catalog(CODES, "capacity = 20"));
    let tries = at_once(8, |_| server.order(&with_code("HALF")));
    let (won, lost): (Vec<_>, Vec<_>) = tries.into_iter().partition(|reply| reply.status == 201);
    assert_eq!(won.iter().map(|order| text(&order["total"])).collect::<Vec<_>>(), ["50.00"; 2]);
    lost.into_iter().for_each(|reply| drop(reply.refused(403, "discount_used")));

    server.pay(&won[0]);
    let slow = server.confirm(&won[1]);
    server.advance(HOUR);
    let server = server.crash_and_restart();
    server.buy(&with_code("HALF"));
    server.order(&with_code("HALF")).refused(403, "discount_used");
    // Seating the late payer would be a third use.
    server.succeed(&slow);
    assert_eq!(server.refresh(&won[1]).standing(), ["expired", "50.00", "50.00"]);
    server.passes_audit();
}

#[test]
fn a_code_stops_at_its_time_and_a_resend_keeps_its_price_but_takes_no_other_code() {
    let server = gala_with(CODES, "capacity = 5");
    server.advance_to("06:55");
    let form = with_code("EARLY");
    let order = server.hold(&form);
    server.advance_to("07:00");
    server.order(&with_code("EARLY")).refused(403, "discount_invalid");
    assert_eq!(server.order(&form.with("/discount_code", "early")).is(200)["total"], "80.00");
    for other in [json!("TEN"), json!(null)] {
        server.order(&form.with("/discount_code", other)).refused(409, "form_reused");
    }
    assert_eq!(server.pay(&order).standing(), ["paid", "80.00", "0.00"]);
    assert!(!server.offer(GALA).body.contains("EARLY"));
}

#[test]
fn whoever_guesses_codes_soon_learns_nothing_even_from_a_right_one() {
    let server = gala_with(CODES, "capacity = 5");
    let guesser = server.at("127.0.0.2");
    let guess = |n| guesser.order(&with_code(&format!("GUESS{n}")));
    (0..200)
        .map(guess)
        .find(|reply| reply["code"] != "discount_invalid")
        .unwrap()
        .limited("refusals");
    guesser.order(&with_code("TEN")).limited("refusals");
    server.hold(&with_code("TEN"));
}

#[test]
fn a_code_that_covers_the_price_makes_a_free_order_without_a_fee_or_a_receipt() {
    let server = gala_with(&format!("{CODES}\n{TAXED}"), "capacity = 5");
    let order = server.hold(&with_code("GUEST").for_people(2));
    assert_eq!((order.standing(), text(&order["total"])), (["paid", "0.00", "0.00"], "0.00"));
    assert_eq!(server.receipts(&order)["receipts"], json!([]));
    assert_eq!(server.cancel(&order).is(200).standing(), ["cancelled", "0.00", "0.00"]);
    assert!(server.exported(&["ledger"]).is_empty());
    server.passes_audit();
}

#[test]
fn an_entry_in_a_draw_keeps_its_discount_though_the_code_has_run_out_by_then() {
    let draw = "door = 'draw'\ndraw_closes = '2030-03-01T08:00'";
    let server = gala_with(&format!("{draw}\n{CODES}"), "capacity = 5");
    server.order(&with_code("WRONG")).refused(403, "discount_invalid");
    let entries = ["EARLY", "HALF", "HALF"].map(|code| server.queue(&with_code(code)));
    server.order(&with_code("HALF")).refused(403, "discount_used");
    server.advance_to("08:00");
    let paid = entries.map(|entry| server.pay(&server.decided(&entry)));
    assert_eq!(paid.each_ref().map(|order| text(&order["paid"])), ["80.00", "50.00", "50.00"]);
    server.passes_audit();
}

#[test]
fn a_sheet_of_forms_can_name_a_code_for_each() {
    let mut server = gala_with(CODES, "capacity = 5");
    server.site.api_key = Some(server.issue_key(&["school"]));
    let sheet = "name,document_type,document_number,Discount code\n\
                 Li,passport,P0000001,ten\nWu,passport,P0000002,\nXu,passport,P0000003,WRONG\n";
    server.site.write("people.csv", sheet);
    let sent = server.run(&["submit", "people.csv", "--offer", GALA, "--class", "standard"]);
    let results = shown(&table(sent.printed()), &["result", "total", "code"]);
    assert_eq!(results, ["placed 90.00", "placed 100.00", "refused discount_invalid"]);
}
