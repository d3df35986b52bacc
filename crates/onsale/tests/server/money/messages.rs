//! What buyers and staff are told by mail.

use onsale_testbed::Smtp;
use serde_json::json;

use super::banking::BANK;
use super::delivering::*;
use super::refunding::{call, only};
use crate::harness::*;

const LI: &str = "li@example.org";
const HELD: &str = "Your tickets are held";
const PAID: &str = "Your tickets are confirmed";
const REFUNDED: &str = "Your refund is made";

struct Sale {
    server: Server,
    smtp: Smtp,
}

impl Sale {
    fn of(terms: &str, stock: &str) -> Sale {
        let smtp = Smtp::running("none");
        let config = format!("{}staff = ['staff@example.org']", mailing(&smtp));
        let catalog = gala_catalog(terms, stock) + &event("opera", terms, "capacity = 5");
        Sale { server: Site::new().with_config(&config).selling(&catalog), smtp }
    }

    /// The subjects of all that has come to `address`, once nothing more is on its way.
    fn told(&self, address: &str) -> Vec<String> {
        self.server.await_delivery("mail");
        subjects(&self.smtp, address)
    }

    #[track_caller]
    fn text_of(&self, subject: &str) -> String {
        let find = || self.smtp.mails().into_iter().rfind(|mail| mail.subject().contains(subject));
        wait_until(&format!("the mail `{subject}` has come"), || find().is_some());
        find().unwrap().text
    }
}

#[test]
fn a_buyer_hears_of_each_step_once() {
    let sale @ Sale { server, .. } = &Sale::of("", "rows = 1\nlayout = 'AB'");
    let order = server.hold(&mailed_to(" Li@Example.org ").for_people(2));
    let pay_by = text(&order["pay_by"])[..16].replace('T', " ");
    let seat = "- The gala 2030-03-10 19:30, standard, seat 1A\n";
    let link = "https://tickets.example.org/#find";
    assert_mentions(
        &sale.text_of(HELD),
        &[&format!("200.00 CNY by {pay_by}"), order.id(), seat, link],
    );
    server.advance(420);
    assert_mentions(&sale.text_of("ends soon"), &[&pay_by]);

    let payment = server.confirm(&order);
    server.succeed(&payment);
    server.succeed(&payment);
    assert_mentions(&sale.text_of(PAID), &["200.00 CNY", seat]);
    call(server, &order, "cancel", &only(&order, 2)).is(200);
    assert_mentions(&sale.text_of("Some tickets"), &[seat, "standard (refunded)"]);
    assert_mentions(&sale.text_of(REFUNDED), &["100.00 CNY has been paid back"]);
    server.cancel(&order).is(200);

    let (soon, some, all) =
        ("Your hold ends soon", "Some tickets are cancelled", "Your order is cancelled");
    assert_eq!(sale.told(LI), [HELD, soon, PAID, some, REFUNDED, all, REFUNDED]);
    let everything = format!("{:?}", sale.smtp.mails());
    for private in [SECRET, "Li Wei", "E0000", "form-0"] {
        assert!(!everything.contains(private), "{everything}");
    }
}

#[test]
fn a_qq_number_is_an_address_and_the_form_chooses_the_language() {
    let sale @ Sale { server, smtp } = &Sale::of("", "capacity = 5");
    let order =
        server.hold(&Form::new(GALA).with("/contact/qq", "１０００１").with("/language", "zh-CN"));
    assert_mentions(&sale.text_of("已为您留票"), &["前支付100.00 CNY", "如非本人操作"]);
    server.pay(&order);
    assert_eq!(sale.told("10001@qq.com"), ["已为您留票", "购票成功"]);
    let headers = &smtp.mails()[1].headers;
    assert_eq!(headers["Subject"], format!("[测试] 购票成功 ({})", order.id()));
    assert_eq!(headers["From"], "售票处 <tickets@example.org>");
    assert_eq!(headers["Auto-Submitted"], "auto-generated");
    assert_ne!(headers["Message-ID"], smtp.mails()[0].headers["Message-ID"]);
}

#[test]
fn the_winner_of_a_draw_is_told_and_then_the_next_in_line() {
    let sale @ Sale { server, .. } =
        &Sale::of("door = 'draw'\ndraw_closes = '2030-03-01T08:00'", "capacity = 1");
    let mut entries = [LI, "mei@example.org"].map(|to| (server.queue(&mailed_to(to)), to));
    server.advance_to("08:00");
    entries.sort_by_key(|(entry, _)| server.decided(entry)["status"] != "held");
    let [(winner, first), (_, second)] = &entries;
    assert_eq!(
        (sale.told(first), sale.told(second)),
        (vec!["You have won the draw".into()], vec![])
    );
    server.cancel(winner).is(200);
    assert_eq!(sale.told(second), ["Your wait is over"]);
    assert_mentions(&sale.text_of("wait is over"), &["Pay 100.00 CNY by 2030-03-0"]);
}

#[test]
fn a_change_and_a_call_off_are_told() {
    let sale @ Sale { server, .. } = &Sale::of("change_group = 'tour'", "capacity = 5");
    let order = server.buy(&mailed_to(LI));
    assert!(sale.text_of(PAID).contains("The gala"));
    call(server, &order, "change", &json!({"offer": "opera", "class": "standard"})).is(200);
    let changed = sale.text_of("are changed");
    assert!(changed.contains("The opera") && !changed.contains("The gala"), "{changed}");
    server.staff().post("/v1/offers/opera/call-off", &json!({}));
    sale.text_of(REFUNDED);
    assert!(sale.told(LI).ends_with(&["Cancelled by the seller".into(), REFUNDED.into()]));
}

#[test]
fn late_money_is_explained_to_its_buyer_and_to_staff() {
    for (terms, subject, words) in [
        ("", "came too late", "100.00 CNY goes back"),
        ("late_payments = 'staff'", "looking into", "or a refund by 2030-03-02 06:1"),
    ] {
        let sale @ Sale { server, .. } = &Sale::of(terms, "capacity = 1");
        let order = server.hold(&mailed_to(LI));
        let payment = server.confirm(&order);
        server.advance(601);
        server.buy(&Form::new(GALA));
        server.succeed(&payment);
        assert_mentions(&sale.text_of(subject), &[words]);
        assert_mentions(&sale.text_of("Payments to look at: 1"), &["Late, and", order.id()]);
    }
}

#[test]
fn what_the_bank_does_is_told() {
    let sale @ Sale { server, .. } = &Sale::of(BANK, "capacity = 5");
    let orders =
        [LI, "mei@example.org", "tom@example.org"].map(|to| server.order_by_debit(&mailed_to(to)));
    let debits = server.send_batch("debits");
    server.bank_answers(&[(&debits[0], "failed"), (&debits[1], "paid"), (&debits[2], "paid")]);
    assert_eq!(sale.told(LI).last().unwrap(), "Your order has expired");
    server.bank_answers(&[(&debits[1], "returned")]);
    assert!(
        sale.told("mei@example.org")
            .ends_with(&[PAID.into(), "Your bank took a payment back".into()])
    );
    assert_mentions(
        &sale.text_of("Payments to look at"),
        &["Taken back by the bank: 1", orders[1].id()],
    );

    server.cancel(&orders[2]).is(200);
    assert_mentions(&sale.text_of("order is cancelled"), &["100.00 CNY is still to be refunded"]);
    server.bank_answers(&[(&server.send_batch("refunds")[0], "failed")]);
    server.advance(300);
    server.await_delivery("staff_mail");
    assert_mentions(&sale.text_of("Payments to look at"), &["Refund failed: 1", orders[2].id()]);
}

#[test]
fn a_mass_of_wrong_payments_is_two_mails_to_staff() {
    let sale @ Sale { server, smtp } = &Sale::of("", "capacity = 99");
    let order = server.hold(&mailed_to(LI));
    [server.confirm(&order), server.confirm(&order)].iter().for_each(|one| server.succeed(one));
    assert_mentions(&sale.text_of("Payments to look at: 1"), &["Paid a second time: 1"]);
    assert_mentions(&sale.text_of("paid twice"), &["100.00 CNY"]);

    for number in 0..60 {
        let form = if number == 0 { mailed_to(LI) } else { Form::new(GALA) };
        let path = format!("/v1/test/payments/{}/succeed", server.confirm(&server.hold(&form)));
        server.post(&path, &json!({"amount": "0.01"})).is(200);
    }
    assert_mentions(&sale.text_of("does not match"), &["0.01 CNY is not what was due"]);
    server.await_delivery("mail");
    server.advance(300);
    let digest = sale.text_of("Payments to look at: 60");
    assert_mentions(&digest, &["Wrong amount: 60", "GET /v1/events?seller=default&after="]);
    assert_eq!(digest.matches("0.01 CNY").count(), 50);
    assert_eq!(subjects(smtp, "staff@example.org").len(), 2);
}

#[test]
fn a_clerks_customer_is_told_what_the_clerk_has_not_said_and_an_institutions_nothing() {
    let sale @ Sale { server, .. } = &Sale::of("", "capacity = 5");
    let [at_counter, of_agency] =
        [(server.clerk(), LI), (server.institution("agency"), "mei@example.org")].map(
            |(sender, to)| sender.post("/v1/orders", &mailed_to(to).dated(server.now())).is(201),
        );
    assert!(sale.told(LI).is_empty());
    server.pay(&at_counter);
    server.pay(&of_agency);
    assert_eq!((sale.told(LI), sale.told("mei@example.org")), (vec![PAID.into()], vec![]));
}

#[test]
fn a_buyer_who_is_owed_cash_is_told_where_to_get_it() {
    let sale @ Sale { server, .. } = &Sale::of("", "capacity = 5");
    server.cancel(&server.clerk().hold(&mailed_to(LI).with("/pay", "cash"))).is(200);
    assert_mentions(&sale.text_of("order is cancelled"), &["100.00 CNY", "at the counter"]);
}
