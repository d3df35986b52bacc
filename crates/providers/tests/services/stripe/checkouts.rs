//! Opening, reading and closing sessions.

use std::time::Duration;

use super::*;

#[tokio::test]
async fn a_short_hold_clears_stripes_floor_even_when_retried_and_a_long_one_is_the_deadline() {
    let account = Account::new();
    let opening = account.opening();
    account.fake.clock.advance(4 * 60);
    let checkout = account.gateway.open(&opening).await.unwrap();
    assert_eq!((checkout.opened_at, checkout.until), (opening.now, opening.until));
    assert_eq!(account.fake.session(&checkout.link)["expires_at"], opening.now.0 + 35 * 60);

    let long = Opening { until: account.now().plus(7200), ..account.opening() };
    let checkout = account.gateway.open(&long).await.unwrap();
    assert_eq!(account.fake.session(&checkout.link)["expires_at"], long.until.0);
}

#[tokio::test]
async fn a_lost_answer_makes_no_second_session_and_a_later_opening_is_not_refused() {
    let account = Account::impatient();
    let opening = account.opening();
    account.fake.fail("POST", Fault::LostAnswer);
    assert_eq!(account.gateway.open(&opening).await.unwrap_err().retry, Retry::Soon);
    account.fake.recover();
    account.fake.clock.advance(30);
    let first = account.gateway.open(&opening).await.unwrap();
    assert_eq!(account.fake.sessions().len(), 1);
    assert_ne!(account.open().await.link, first.link);
}

#[tokio::test]
async fn closing_says_what_became_of_a_session_however_it_ended() {
    let account = Account::new();
    let open = async || {
        account.fake.clock.advance(1);
        account.open().await
    };
    let [abandoned, paid, promised, timed_out] =
        [open().await, open().await, open().await, open().await];
    assert_eq!(account.query(&abandoned).await, Standing::Open);
    for _ in 0..2 {
        assert_eq!(account.close(&abandoned).await, Ok(Standing::Closed));
    }
    assert_eq!(account.fake.pay(&abandoned.link), None);

    let Trade { reference, .. } = account.pay(&paid).await;
    let taken = Taken { amount: Some(Amount(10_000)), currency: Some(currency("EUR")), reference };
    assert_eq!(account.close(&paid).await, Ok(Standing::Paid(taken)));

    // It is `complete`, and neither paid nor certain not to be.
    assert_eq!(account.hear(&account.fake.promise(&promised.link).unwrap()), Ok(Notice::Other));
    assert_eq!(account.query(&promised).await, Standing::Open);
    assert!(account.close(&promised).await.is_err());

    account.fake.clock.advance(3600);
    assert_eq!(account.close(&timed_out).await, Ok(Standing::Closed));
}

#[tokio::test]
async fn a_breakdown_never_counts_as_closed_and_does_not_block_the_next_try() {
    let account = Account::new();
    let checkout = account.open().await;
    for fault in [Fault::Crash { is_carried_out: false }, Fault::Down, Fault::Throttle] {
        account.fake.fail("/expire", fault);
        assert!(account.close(&checkout).await.is_err());
    }
    account.fake.recover();
    assert_eq!(account.close(&checkout).await, Ok(Standing::Closed));

    let unknown = Checkout { handle: Some("cs_of_another_account".into()), ..checkout };
    assert_says(&account.close(&unknown).await.unwrap_err().error, "resource_missing");
}

#[tokio::test]
async fn each_failure_says_whether_to_try_again() {
    let faults = [
        (Fault::Down, Retry::Soon, "503"),
        (Fault::Throttle, Retry::After(Duration::from_secs(1)), "rate_limit"),
        (Fault::Crash { is_carried_out: false }, Retry::Never, "500 api_error"),
        (Fault::Refuse("amount_too_small"), Retry::Never, "amount_too_small"),
    ];
    for (fault, retry, words) in faults {
        let account = Account::new();
        account.fake.fail("POST", fault);
        let failure = account.gateway.open(&account.opening()).await.unwrap_err();
        assert_eq!(failure.retry, retry, "{failure:?}");
        assert_says(&failure.error, words);
    }
}

#[tokio::test]
async fn a_caller_without_a_pace_is_throttled() {
    let account = Account::new();
    let checkout = account.open().await;
    for _ in 0..5000 {
        if let Err(failure) = account.gateway.query(&unpaid(), &checkout, account.now()).await {
            assert!(matches!(failure.retry, Retry::After(_)), "{failure:?}");
            break;
        }
    }
    assert_eq!(account.fake.throttled(), 1);
}

#[tokio::test]
async fn stripes_own_advice_on_retrying_outranks_the_status() {
    use onsale_testbed::fakes::{Mock, Response};
    let (stripe, opening) = (Mock::stalling(), Account::new().opening());
    let keys = "secret_key = 'sk_test_a'\nwebhook_secret = 'whsec_a'";
    let gateway = Stripe::new(&crate::config(&stripe.url, keys)).unwrap();
    let answers = [
        (Response::new(400, "{}").header("Stripe-Should-Retry", true), Retry::Soon),
        (Response::new(409, "{}"), Retry::Soon),
        (Response::new(409, "{}").header("Stripe-Should-Retry", false), Retry::Never),
        (Response::new(429, "").header("Retry-After", 7), Retry::After(Duration::from_secs(7))),
        (Response::new(200, "<html>"), Retry::Soon),
    ];
    for (answer, retry) in answers {
        stripe.respond(answer);
        assert_eq!(gateway.open(&opening).await.unwrap_err().retry, retry);
    }
}

#[tokio::test]
async fn every_kind_of_currency_is_charged_refunded_and_listed_in_stripes_unit() {
    let sums = [
        ("EUR", "12.34", 1234),
        ("JPY", "500", 500),
        ("HUF", "175.50", 17_550),
        ("ISK", "500", 50_000),
        ("UGX", "500", 50_000),
        ("MGA", "500.00", 500),
        ("KWD", "5.120", 5120),
    ];
    for (code, text, units) in sums {
        let (account, currency) = (Account::new(), currency(code));
        let amount = currency.parse(text).unwrap();
        let checkout =
            account.gateway.open(&Opening { amount, currency, ..account.opening() }).await.unwrap();
        assert_eq!(account.fake.session(&checkout.link)["amount_total"], units, "{code}");
        let trade = account.pay(&checkout).await;
        assert_eq!((trade.amount, trade.currency), (amount, currency));
        assert_eq!(
            account.gateway.refund(&trade, &refund_of(amount.0, 0)).await,
            Ok(RefundNews::Returned)
        );
        assert_eq!(account.fake.refunds()[0]["amount"], units, "{code}");
        let rows = account.gateway.statement(account.today()).await.unwrap();
        assert_eq!(
            Vec::from_iter(rows.iter().map(|row| (row.amount, row.currency))),
            [(amount, currency); 2]
        );
    }
}

#[tokio::test]
async fn a_sum_that_stripe_cannot_take_is_refused_and_never_rounded() {
    let account = Account::new();
    for (code, amount, words) in [
        ("KWD", 5124, "to 2 decimals"),
        ("MGA", 50_020, "to 0 decimals"),
        ("IQD", 5000, "does not take IQD"),
    ] {
        let opening =
            Opening { amount: Amount(amount), currency: currency(code), ..account.opening() };
        let failure = account.gateway.open(&opening).await.unwrap_err();
        assert_eq!(failure.retry, Retry::Never);
        assert_says(&failure.error, words);
    }
    assert!(account.fake.requests("").is_empty());
    assert_eq!(account.gateway.methods(currency("IQD")), []);
}
