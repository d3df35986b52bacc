//! Refunds that meet each of Stripe's faults, and the day's statement.

use super::*;

#[track_caller]
fn assert_final(news: Result<RefundNews, Failure>, words: &str) {
    let is_so =
        matches!(&news, Ok(RefundNews::Failed { cause, is_final: true }) if cause.contains(words));
    assert!(is_so, "{news:?}");
}

#[tokio::test]
async fn a_refund_whose_answer_was_lost_is_made_once_also_after_its_key_is_forgotten() {
    for fault in [Fault::LostAnswer, Fault::Crash { is_carried_out: true }] {
        let account = Account::impatient();
        let trade = account.paid().await;
        account.fake.fail("POST", fault);
        assert!(account.gateway.refund(&trade, &refund_of(3000, 0)).await.is_err());
        account.fake.recover();
        for pause in [60, 2 * 86_400] {
            account.fake.clock.advance(pause);
            assert_eq!(
                account.gateway.refund(&trade, &retry_of(3000, 0)).await,
                Ok(RefundNews::Returned)
            );
        }
        assert_eq!(account.fake.refunds().len(), 1);
    }
}

#[tokio::test]
async fn a_first_try_that_is_repeated_refunds_once_and_another_refund_is_not_taken_for_it() {
    let account = Account::new();
    let trade = account.paid().await;
    let second = RefundOrder { id: id(&format!("{PAYMENT}_R2_0")), ..retry_of(3000, 0) };
    for refund in [refund_of(3000, 0), refund_of(3000, 0), second] {
        assert_eq!(account.gateway.refund(&trade, &refund).await, Ok(RefundNews::Returned));
    }
    assert_eq!(account.fake.refunds().len(), 2);
}

#[tokio::test]
async fn a_replayed_500_gives_up_its_id_once_the_refund_was_looked_for_if_two_cannot_be_made() {
    let account = Account::new();
    let trade = account.paid().await;
    account.fake.fail("POST", Fault::Crash { is_carried_out: false });
    assert!(account.gateway.refund(&trade, &retry_of(5001, 0)).await.is_err());
    account.fake.recover();
    assert!(account.gateway.refund(&trade, &refund_of(5001, 0)).await.is_err());
    assert_final(account.gateway.refund(&trade, &retry_of(5001, 0)).await, "500");
    assert_eq!(account.gateway.refund(&trade, &retry_of(5001, 1)).await, Ok(RefundNews::Returned));
    account.fake.roll_forward();
    assert_eq!(account.fake.refunds().len(), 1);
}

#[tokio::test]
async fn a_refund_that_could_be_made_twice_keeps_its_id_until_stripe_makes_or_forgets_it() {
    let endings: [fn(&fake::Stripe); 2] =
        [fake::Stripe::roll_forward, |stripe| stripe.clock.advance(86_400)];
    for ending in endings {
        let account = Account::new();
        let trade = account.paid().await;
        let send = async || account.gateway.refund(&trade, &retry_of(5000, 0)).await;
        account.fake.fail("POST", Fault::Crash { is_carried_out: false });
        assert!(send().await.is_err());
        account.fake.recover();
        assert_says(&send().await.unwrap_err().error, "may still make this refund");
        ending(&account.fake);
        assert_eq!(send().await, Ok(RefundNews::Returned));
        assert_eq!(account.fake.refunds().len(), 1);
    }
}

#[tokio::test]
async fn a_refund_that_turns_up_under_an_id_that_was_given_up_is_not_made_again() {
    let account = Account::new();
    let trade = account.paid().await;
    account.gateway.refund(&trade, &refund_of(3000, 0)).await.unwrap();
    assert_eq!(account.gateway.refund(&trade, &retry_of(3000, 1)).await, Ok(RefundNews::Returned));
    assert_eq!(account.fake.refunds().len(), 1);
}

#[tokio::test]
async fn a_refusal_ends_its_id_since_its_key_would_replay_it() {
    let account = Account::new();
    let trade = account.paid().await;
    account.fake.fail("POST", Fault::Refuse("balance_insufficient"));
    assert_final(account.gateway.refund(&trade, &refund_of(3000, 0)).await, "balance_insufficient");
    account.fake.recover();
    assert_eq!(account.gateway.refund(&trade, &retry_of(3000, 1)).await, Ok(RefundNews::Returned));
}

#[tokio::test]
async fn a_refund_can_be_pending_then_succeed_and_then_fail() {
    let account = Account::new();
    let trade = account.paid().await;
    let accepted = RefundOrder { is_accepted: true, ..refund_of(10_000, 0) };
    let ask = async || account.gateway.refund(&trade, &accepted).await;
    assert_says(&ask().await.unwrap_err().error, "does not list");

    account.fake.start_refunds_as("pending");
    assert_eq!(
        account.gateway.refund(&trade, &refund_of(10_000, 0)).await,
        Ok(RefundNews::Accepted)
    );
    account.fake.settle_refund("requires_action");
    assert_eq!(ask().await, Ok(RefundNews::Accepted));
    let event = account.fake.settle_refund("succeeded");
    assert_eq!(account.hear(&event), Ok(Notice::Refund(accepted.id, RefundNews::Returned)));
    assert_eq!(ask().await, Ok(RefundNews::Returned));

    let event = account.fake.settle_refund("failed");
    assert_eq!(account.hear(&event), Ok(Notice::Refund(accepted.id, ask().await.unwrap())));
    assert_final(ask().await, "expired_or_canceled_card");
    assert_eq!(
        account.gateway.refund(&trade, &retry_of(10_000, 1)).await,
        Ok(RefundNews::Accepted)
    );
    assert_eq!(account.fake.refunds().len(), 2);
}

#[tokio::test]
async fn a_statement_has_every_page_of_one_day_and_only_money_that_moved() {
    let account = Account::new();
    let (trade, day) = (account.paid().await, account.today().plus(1));
    account.fake.clock.advance(86_400);
    account.gateway.refund(&trade, &refund_of(3000, 0)).await.unwrap();
    account.fake.settle_refund("failed");
    account.gateway.refund(&trade, &retry_of(3000, 1)).await.unwrap();
    account.fake.promise(&account.open().await.link).unwrap();
    let ids = Vec::from_iter((1..=105).map(|mark| TradeId { mark, ..id(PAYMENT) }));
    account.fake.lift_limits();
    for &id in &ids {
        let checkout = account.gateway.open(&Opening { id, ..account.opening() }).await.unwrap();
        account.fake.pay(&checkout.link).unwrap();
    }
    account.fake.clock.advance(86_400);
    account.paid().await;

    let rows = account.gateway.statement(day).await.unwrap();
    assert!(rows.iter().all(|row| account.gateway.zone().day(row.at) == day));
    let charges = ids.iter().map(|id| (id.to_string(), false, Amount(10_000)));
    let expected = Vec::from_iter(charges.chain([(format!("{PAYMENT}_R1_1"), true, Amount(3000))]));
    assert_eq!(
        Vec::from_iter(rows.into_iter().map(|row| (row.id, row.is_refund, row.amount))),
        expected
    );
}
