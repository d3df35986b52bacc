use super::*;

#[tokio::test]
async fn an_unknown_trade_is_open_until_ten_seconds_past_its_deadline() {
    let account = Account::new(Method::Alipay);
    let checkout = account.open().await.unwrap();
    assert!(checkout.link.contains("2130-03-02+00%3A05%3A00"), "{}", checkout.link);
    for (seconds, standing) in [(0, Standing::Open), (909, Standing::Open), (910, Standing::Closed)]
    {
        let (gateway, now) = (&account.gateway, NOW.plus(seconds));
        assert_eq!(gateway.query(&account.trade, &checkout, now).await.unwrap(), standing);
        assert_eq!(gateway.close(&account.trade, &checkout, now).await.unwrap(), standing);
    }
}

#[tokio::test]
async fn an_unsigned_refusal_and_a_reply_about_another_trade_close_nothing() {
    let mock = Mock::stalling();
    let account = Account::setting(Method::Alipay, "url", &*mock.url).unwrap();
    let checkout = account.open().await.unwrap();
    let another = json!({"code": "10000", "out_trade_no": "another"}).to_string();
    let replies = [
        (
            json!({"code": "40004", "sub_code": "ACQ.TRADE_NOT_EXIST"}).to_string(),
            None,
            "TRADE_NOT_EXIST",
        ),
        (json!({"code": "10000"}).to_string(), None, "not signed"),
        (another.clone(), Some(PROVIDER_KEY.sign(&another)), "another trade"),
    ];
    for (fields, signature, words) in replies {
        let signature = signature.map(|sign| format!(r#","sign":"{sign}""#)).unwrap_or_default();
        mock.answer(200, format!(r#"{{"alipay_trade_close_response":{fields}{signature}}}"#));
        let closed = account.gateway.close(&account.trade, &checkout, NOW.plus(9999)).await;
        assert_says(closed.unwrap_err(), words);
    }
}

#[tokio::test]
async fn a_refund_counts_only_when_money_has_moved_and_never_uses_up_its_id() {
    let account = Account::new(Method::Alipay);
    account.bought().await;
    account.fail("refund", Fault::Idle);
    assert_eq!(account.refund(12_305, false).await, Ok(RefundNews::Accepted));
    account.fail("refund", Fault::Refused("ACQ.SELLER_BALANCE_NOT_ENOUGH"));
    assert_says(account.refund(12_305, false).await.unwrap_err(), "top up");
    let failed = account.refund(12_305, true).await.unwrap();
    assert!(matches!(failed, RefundNews::Failed { is_final: false, .. }));

    // The second has fund_change=N, and the third is refused.
    account.fake.books().faults.clear();
    assert_eq!(account.refund(12_305, false).await, Ok(RefundNews::Returned));
    assert_eq!(account.refund(12_305, false).await, Ok(RefundNews::Returned));
    account.fail("refund", Fault::Refused("ACQ.TRADE_HAS_CLOSE"));
    assert_eq!(account.refund(12_305, false).await, Ok(RefundNews::Returned));
    assert_eq!(account.fake.books().refunded(TRADE), 12_305);

    let notice = account.fake.notice(REFUND);
    assert!(notice.body.contains("trade_status=TRADE_CLOSED"));
    assert_eq!(account.hear(&notice), Ok(Notice::Refund(id(REFUND), RefundNews::Returned)));
}

#[tokio::test]
async fn a_notice_counts_only_as_it_was_signed_and_only_with_a_status() {
    let account = Account::new(Method::Alipay);
    account.scanned().await;
    let waiting = account.fake.notice(TRADE);
    assert_eq!(account.hear(&waiting), Ok(Notice::Other));
    let altered = waiting.body.replace("WAIT_BUYER_PAY", "TRADE_SUCCESS");
    for body in [&*altered, &format!("{}&trade_status=TRADE_SUCCESS", waiting.body), "", "{}"] {
        assert_says(account.read(&waiting.headers, body).unwrap_err(), "not signed");
    }
    let returned = account.fake.notice_with(TRADE, &json!({"trade_status": null}), &PROVIDER_KEY);
    assert_eq!(account.hear(&returned), Ok(Notice::Other));
}
