//! Paying by card: the way there, whose word counts, and a provider in trouble.

use onsale_testbed::{Postgres, deploy_file};
use serde_json::json;

use super::card_sale::*;
use crate::harness::*;

#[test]
fn a_ticket_is_bought_by_card_and_refunded_to_it() {
    let sale = Sale::of(1);
    let order = sale.hold(&Form::new(GALA));
    let payment = sale.agree_to("stripe", &order);
    assert!(sale.stripe.requests("").is_empty());
    let link = sale.card_link(&order);
    assert_eq!(sale.card_link(&order), link);

    let [session] = &sale.stripe.sessions()[..] else { panic!("one checkout is enough") };
    assert_eq!((&session["amount_total"], text(&session["currency"])), (&json!(10_000), "cny"));
    assert_eq!(session["success_url"], format!("{PUBLIC_URL}{}/done", text(&payment["pay_url"])));
    let sent = &sale.stripe.requests(CREATE)[0].body;
    assert!(sent.contains("The+gala") && !sent.contains("Wei") && !sent.contains(SECRET), "{sent}");

    sale.pay_at(&link);
    assert_eq!(sale.refresh(&order).standing(), ["paid", "100.00", "0.00"]);
    assert_eq!(sale.visit(&payment)["status"], "received");
    sale.cancel(&order).is(200);
    sale.comes_to(&order, ["cancelled", "100.00", "100.00"]);
    assert_eq!(sale.refunds_at_stripe(), ["10000 cny succeeded"]);
    sale.passes_audit();
}

#[test]
fn a_notice_counts_only_with_our_signature_and_this_stores_mark() {
    let sale = Sale::of(1);
    let Buyer { order, link } = sale.at_checkout();
    let event = sale.stripe.pay(&link).unwrap();
    sale.anonymous().post("/v1/notices/stripe", &event).refused(400, "invalid_notice");
    assert_eq!(Stripe::live("circus").deliver(&event, &sale.url("/v1/notices/stripe")), Some(400));
    for path in ["/v1/notices/wechat", "/v1/notices/test", "/v1/notices/stripe/nobody"] {
        assert_eq!(sale.stripe.deliver(&event, &sale.url(path)), Some(404));
    }
    let mark = text(&event["data"]["object"]["metadata"]["onsale"]).rsplit('_').next().unwrap();
    let other_mark = if mark == "000000" { "000001" } else { "000000" };
    for id in [format!("{}_1_{other_mark}", order.id()), format!("{}_2_{mark}", order.id())] {
        let mut foreign = event.clone();
        foreign["data"]["object"]["metadata"]["onsale"] = id.into();
        sale.notify(&foreign);
    }
    let pretended = format!("/v1/test/payments/{}_1/succeed", order.id());
    sale.anonymous().post(&pretended, &json!({})).refused(404, "unknown_payment");
    assert_eq!(sale.refresh(&order).standing(), ["held", "0.00", "0.00"]);
}

#[test]
fn a_sellers_own_account_takes_its_own_money_and_vouches_for_no_other() {
    let (shared, own) = (Stripe::live("theatre"), Stripe::live("circus"));
    let site = with_stripe(
        Site::new(),
        &shared,
        &format!("[payments.sellers.circus.stripe]\n{}", own.config()),
    );
    let sale = Sale::on(site.selling_gala(1), shared);
    own.clock.set(sale.now().as_second());
    sale.apply(&format!("seller = 'circus'\n{HEADER}{}", event("clowns", "", "capacity = 1")))
        .succeeds();
    let (gala, clowns) = (sale.at_checkout(), sale.hold(&Form::new("clowns")));
    let for_clowns = own.pay(&sale.card_link(&clowns)).unwrap();
    let for_gala = sale.stripe.pay(&gala.link).unwrap();
    assert_eq!((own.sessions().len(), sale.stripe.sessions().len()), (1, 1));

    let own_url = sale.url("/v1/notices/stripe/circus");
    assert_eq!(own.deliver(&for_gala, &own_url), Some(200));
    assert_eq!(sale.stripe.deliver(&for_clowns, &own_url), Some(400));
    sale.notify(&for_clowns);
    assert_eq!([sale.status(&gala.order), sale.status(&clowns)], ["held"; 2]);
    sale.report_as_shop(
        &clowns,
        "/paid",
        json!({"reference": "a", "amount": "100.00", "currency": "CNY"}),
    )
    .is(404);

    assert_eq!(own.deliver(&for_clowns, &own_url), Some(200));
    sale.cancel(&clowns).is(200);
    sale.comes_to(&clowns, ["cancelled", "100.00", "100.00"]);
    assert_eq!((own.refunds().len(), sale.stripe.refunds().len()), (1, 0));
}

#[test]
fn two_hundred_buyers_come_at_once_and_most_walk_away_all_within_stripes_limits() {
    let sale = Sale::of(200);
    let buyers = at_once(200, |_| sale.at_checkout());
    assert_eq!(sale.stripe.requests(CREATE).len(), 200);

    // No notice comes, so each of these takes two requests to close.
    let (payers, _) = buyers.split_at(60);
    payers.iter().for_each(|buyer| drop(sale.stripe.pay(&buyer.link).unwrap()));
    sale.advance(HOLD + 60);
    wait_until("every checkout has ended", || sale.counts(GALA).held == 0);
    assert_eq!(sale.counts(GALA), Counts { available: 140, held: 0, sold: 60 });
    assert!(sale.stripe.sessions().iter().all(|session| session["status"] != "open"));
    assert_eq!(sale.stripe.throttled(), 0);
    sale.passes_audit();
}

#[test]
fn a_provider_that_never_answers_holds_up_no_order_and_raises_the_alert() {
    let sale = Sale::of(50);
    sale.stripe.fail("", Fault::Silence);
    let stuck = at_once(10, |_| sale.agree_to("stripe", &sale.hold(&Form::new(GALA))));
    at_once(10, |index| assert_eq!(sale.visit(&stuck[index])["status"], "waiting"));
    wait_until("every call hangs", || sale.stripe.requests(CREATE).len() == 10);

    let others = at_once(20, |_| sale.buy(&Form::new(GALA)));
    assert!(others.iter().all(|order| order["status"] == "paid"));
    // They were served before any of those calls had ended.
    assert_eq!(sale.stripe.requests(CREATE).len(), 10);
    sale.advance_until(10, "the alert fires", || sale.alert("stalled_outbox").is_some());
    assert_mentions(&sale.alert("stalled_outbox").unwrap(), &["stripe_checkouts"]);
}

#[test]
fn one_buyer_who_is_turned_away_raises_the_alert_and_can_try_again() {
    let sale = Sale::of(1);
    sale.stripe.fail("", Fault::Down);
    let order = sale.hold(&Form::new(GALA));
    assert_eq!(sale.wait_in_line(&sale.agree_to("stripe", &order))["status"], "failed");
    sale.advance_until(10, "the alert fires", || sale.alert("stalled_outbox").is_some());
    assert_mentions(&sale.alert("stalled_outbox").unwrap(), &["stripe_checkouts", "503"]);

    sale.stripe.recover();
    sale.pay_at(&sale.card_link(&order));
    assert_eq!(sale.status(&order), "paid");
    sale.advance_until(10, "the alert clears", || sale.alert("stalled_outbox").is_none());
    assert!(!sale.site.log().contains(&sale.stripe.key));
}

#[test]
fn a_checkout_that_a_crash_left_behind_is_never_shown_and_its_end_closes_no_other() {
    let sale = Sale::of(1);
    sale.stripe.fail(CREATE, Fault::LostAnswer);
    let order = sale.hold(&Form::new(GALA));
    let payment = sale.agree_to("stripe", &order);
    assert_eq!(sale.visit(&payment)["status"], "waiting");
    wait_until("Stripe has made a session", || sale.stripe.sessions().len() == 1);
    sale.advance(5);
    let sale = sale.crash(Stripe::recover);

    let link = sale.card_link(&order);
    let orphan = text(&sale.stripe.sessions()[0]["url"]).to_owned();
    assert_ne!(link, orphan);
    sale.notify(&sale.stripe.expire(&orphan));
    assert_eq!(sale.visit(&payment)["url"], link);
    sale.pay_at(&link);
    assert_eq!(sale.refresh(&order).standing(), ["paid", "100.00", "0.00"]);
}

#[test]
fn the_balancers_rule_sends_every_report_to_the_node_with_the_role() {
    let stripe = Stripe::live("theatre");
    let site = with_stripe(Site::on(Postgres::shared().create_database()), &stripe, "");
    let payments = site.node("payments", &["--roles", "payments"]);
    let sale = Sale::on(site.node("front", &["--roles", "buy,console,writer"]), stripe);
    sale.apply(&gala_catalog("", "capacity = 2")).succeeds();
    let rules = std::fs::read_to_string(deploy_file("haproxy/front.cfg")).unwrap();
    let rule = rules.lines().find(|line| line.contains("use_backend payments")).unwrap();
    let is_report =
        |path: &str| rule.split(' ').any(|word| word.starts_with('/') && path.starts_with(word));
    assert!(is_report("/v1/notices/stripe") && is_report("/v1/shop/orders/"));
    assert!(!is_report("/v1/payments/") && !is_report("/pay/"));

    let (by_card, by_shop) = (sale.at_checkout(), sale.hold(&Form::new(GALA)));
    let event = sale.stripe.pay(&by_card.link).unwrap();
    let taken = json!({"reference": "a", "amount": "100.00", "currency": "CNY"});
    for (node, status) in [(&sale.server, 421), (&payments, 200)] {
        assert_eq!(sale.stripe.deliver(&event, &node.url("/v1/notices/stripe")), Some(status));
        node.report_as_shop(&by_shop, "/paid", taken.clone()).is(status);
    }
    assert_eq!([sale.status(&by_card.order), sale.status(&by_shop)], ["paid"; 2]);
}

#[test]
fn a_server_does_not_start_with_a_sandbox_when_live_or_without_its_public_address() {
    let stripe = Stripe::sandbox("theatre");
    with_stripe(Site::new().live(), &stripe, "").refuses_to_start(&[
        "stripe",
        "sandbox",
        "--test-mode",
    ]);
    Site::new()
        .with_config(&format!("[payments.stripe]\n{}", stripe.config()))
        .refuses_to_start(&["`public_url`"]);
}
