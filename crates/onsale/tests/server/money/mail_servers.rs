//! Mail servers that are strict, down, or refuse a recipient; and forms that name a stranger.

use onsale_testbed::Smtp;

use super::delivering::*;
use crate::harness::*;

const LI: &str = "li@example.org";

fn selling(config: &str) -> Server {
    Site::new().with_config(config).selling_gala(99)
}

/// Gives the failure that a server with this configuration meets.
fn failure(config: &str) -> String {
    let server = selling(config);
    server.hold(&mailed_to(LI));
    wait_until("mail fails", || server.destination("mail")["state"] == "failing");
    assert!(!server.site.log().contains("open-"));
    text(&server.destination("mail")["failure"]).to_owned()
}

#[test]
fn mail_goes_over_tls_with_a_login() {
    for security in ["tls", "starttls"] {
        let smtp = Smtp::running(security);
        let server = selling(&mailing(&smtp).replace("security = 'tls'", ""));
        server.hold(&mailed_to(LI));
        server.await_delivery("mail");
        assert_eq!(subjects(&smtp, LI), ["Your tickets are held"]);
    }
}

#[test]
fn mail_waits_rather_than_go_to_a_server_that_is_not_trusted() {
    let (secure, plain) = (Smtp::running("tls"), Smtp::running("none"));
    assert_mentions(&failure(&mailing(&secure).replace("ca_file", "# ")), &["certificate"]);
    assert_mentions(
        &failure(&mailing(&secure).replace("sesame", "barley")),
        &["535", "`password`"],
    );
    assert_mentions(&failure(&mailing(&plain).replace("'none'", "'starttls'")), &["STARTTLS"]);
    assert!(secure.mails().is_empty() && plain.mails().is_empty());
}

#[test]
fn after_an_outage_buyers_are_told_only_what_is_still_true() {
    let mut smtp = Smtp::stopped("none");
    let server = selling(&mailing(&smtp));
    let order = server.hold(&mailed_to(LI));
    server.hold(&mailed_to("gone@example.org"));
    server.advance(420);
    server.pay(&order);
    assert_mentions(&server.await_delivery_alert(), &["mail takes nothing", "`host`"]);
    server.advance(600);
    let site = server.kill();
    smtp.start();
    site.start().await_delivery("mail");
    assert_eq!(subjects(&smtp, LI), ["Your tickets are confirmed"]);
    assert_eq!(smtp.mails().len(), 1);
}

#[test]
fn bad_addresses_hold_up_nobody_and_stay_out_of_the_log() {
    let smtp = Smtp::running("none");
    let server = selling(&mailing(&smtp));
    for address in ["nobody@example.org", "full@example.org", "li%inside@example.org", LI] {
        server.hold(&mailed_to(address));
    }
    wait_until("only the full mailbox is left", || {
        let mail = server.destination("mail");
        mail["after"] == 4 && mail["retrying"] == serde_json::json!([2])
    });
    assert_eq!((smtp.mails().len(), server.deliveries("mail", "bad_recipient")), (1, 2));
    assert!(!server.site.log().contains("@example.org"));
}

#[test]
fn a_row_of_unclear_refusals_is_tried_again_and_delays_no_other_mail() {
    let smtp = Smtp::running("none");
    let server = selling(&mailing(&smtp));
    (0..20).for_each(|n| drop(server.hold(&mailed_to(&format!("throttled{n}@example.org")))));
    server.hold(&mailed_to(LI));
    wait_until("the good address is served", || smtp.mails().len() == 1);
    let all = serde_json::json!(Vec::from_iter(1..=20));
    wait_until("the others are kept", || server.destination("mail")["retrying"] == all);
}

#[test]
fn forms_cannot_flood_a_stranger_or_keep_out_what_they_have_paid_for() {
    let smtp = Smtp::running("none");
    let server = selling(&mailing(&smtp));
    server
        .apply(&format!("seller = 'west'\n{HEADER}{}", event("opera", "", "capacity = 99")))
        .succeeds();
    for number in 0..40 {
        let tagged = format!("liwei+{number}@gmail.com");
        let spelling = ["LiWei@gmail.com", "li.wei@googlemail.com", &tagged][number % 3];
        let form = mailed_to(spelling).with("/offer", [GALA, "opera"][number % 2]);
        server.hold(
            &form.with("/contact/name", "Visit prizes.example").with("/attendees/0/name", "prizes"),
        );
    }
    wait_until("both sellers are done", || {
        server.run(&["webhook", "list"]).succeeds().matches(" 0 to go").count() == 2
    });
    assert_eq!((smtp.mails().len(), server.deliveries("mail", "over_budget")), (4, 36));
    assert!(!format!("{:?}", smtp.mails()).contains("prizes"));

    server.buy(&mailed_to("liwei@gmail.com"));
    wait_until("the purchase is told", || smtp.mails().len() == 5);
    assert!(smtp.mails()[4].subject().contains("confirmed"));
}

#[test]
fn nothing_in_a_form_makes_a_header_or_a_recipient() {
    let smtp = Smtp::running("none");
    let server = selling(&mailing(&smtp));
    for address in [
        "li@example.org\r\nBcc: mei@example.org",
        "li@example.org, mei@example.org",
        "li@example.org>\nRCPT TO:<mei@example.org",
    ] {
        server.order(&mailed_to(address)).refused(422, "invalid_form");
    }
    server.hold(&mailed_to(LI).with("/language", "en\r\nBcc: mei@example.org"));
    server.await_delivery("mail");
    let [mail] = &smtp.mails()[..] else { panic!("{:?}", smtp.mails()) };
    let names = mail.headers.keys().cloned().collect::<Vec<_>>().join(" ");
    assert_eq!(
        names,
        "Auto-Submitted Content-Transfer-Encoding Content-Type Date From MIME-Version Message-ID \
        Subject To"
    );
    assert_eq!(mail.to, [LI]);
}

#[test]
fn test_mode_mails_only_if_asked_and_a_live_server_always() {
    let smtp = Smtp::running("none");
    let rehearsal = selling(&smtp.config());
    rehearsal.buy(&mailed_to("mei@example.org"));
    assert_mentions(&rehearsal.run(&["webhook", "list"]).succeeds(), &["Nothing is sent"]);

    let live = Site::new().live().with_config(&smtp.config()).selling(&free_gala_catalog(""));
    let order = live.hold(&mailed_to(LI));
    live.await_delivery("mail");
    let [mail] = &smtp.mails()[..] else { panic!("{:?}", smtp.mails()) };
    assert_eq!(mail.subject(), format!("购票成功 ({})", order.id()));
}

#[test]
fn a_mail_table_that_could_not_work_stops_the_start() {
    let table = Smtp::stopped("none").config();
    for (config, cause) in [
        (table.replace("<tickets@", "<tickets"), "write `from` like"),
        (format!("{table}staff = ['the boss']"), "`staff`"),
        (format!("{table}username = 'tickets'"), "both `username` and `password`"),
        (table.replace("'none'", "'tls'") + "ca_file = 'missing.crt'", "`ca_file`"),
    ] {
        Site::embedded().with_config(&config).refuses_to_start(&["[mail]", cause]);
    }
}
