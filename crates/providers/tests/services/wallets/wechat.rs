use onsale_testbed::fakes::Clock;

use super::*;

#[tokio::test]
async fn a_notice_is_refused_if_it_is_a_probe_stale_early_altered_or_under_an_unknown_key() {
    let account = Account::new(Method::Wechat);
    account.bought().await;
    let wallet::Notice { headers, body, .. } = account.fake.notice(TRADE);
    let dated = |skew| fakes::Wechat::signed(&body, &PROVIDER_KEY, Clock::machine() + skew);
    for skew in [-240, 240] {
        assert_eq!(account.read(&dated(skew), &body), Ok(Notice::Paid(id(TRADE), paid())));
    }
    for skew in [-300, 360] {
        assert_says(account.read(&dated(skew), &body).unwrap_err(), "five minutes");
    }
    let (mut probe, mut unknown) = (headers.clone(), headers.clone());
    probe[0].1.replace_range(..19, "WECHATPAY/SIGNTEST/");
    unknown[1].1 = "5157F09EFDC096DE15EBE81A47057A72".into();
    assert_says(account.read(&probe, &body).unwrap_err(), "not signed by");
    assert_says(account.read(&unknown, &body).unwrap_err(), "unknown key");
    assert_says(account.read(&headers, &format!("{body} ")).unwrap_err(), "not signed by");
    assert_says(account.read(&headers[..0], &body).unwrap_err(), "not signed");

    let other = Account::setting(Method::Wechat, "api_v3_key", "x".repeat(32)).unwrap();
    assert_says(other.read(&headers, &body).unwrap_err(), "`api_v3_key`");
}

#[tokio::test]
async fn a_close_of_an_unknown_trade_succeeds_and_proves_nothing() {
    let account = Account::new(Method::Wechat);
    let checkout = account.open().await.unwrap();
    account.fake.books().trades.clear();
    assert_eq!(account.gateway.close(&account.trade, &checkout, NOW).await, Ok(Standing::Open));
    assert_eq!(account.fake.books().calls, ["open", "close", "query"]);
}

#[tokio::test]
async fn only_a_closed_refund_uses_up_its_id_and_a_refunded_trade_was_still_paid() {
    let account = Account::new(Method::Wechat);
    let checkout = account.bought().await;
    assert_eq!(account.refund(5, false).await, Ok(RefundNews::Accepted));
    assert_eq!(account.query(&checkout).await, Ok(Standing::Paid(paid())));
    let ends = [("SUCCESS", None), ("ABNORMAL", Some(false)), ("CLOSED", Some(true))];
    for (status, finality) in ends {
        account.fake.books().refunds.get_mut(REFUND).unwrap().status = status;
        let news = account.refund(5, true).await.unwrap();
        match &news {
            RefundNews::Failed { is_final, .. } => assert_eq!(Some(*is_final), finality),
            news => assert_eq!((news, finality), (&RefundNews::Returned, None)),
        }
        assert_eq!(
            account.hear(&account.fake.notice(REFUND)),
            Ok(Notice::Refund(id(REFUND), news))
        );
    }
    let foreign = account.fake.notice_with(REFUND, &json!({"mchid": "1"}), &PROVIDER_KEY);
    assert_says(account.hear(&foreign).unwrap_err(), "`mchid`");
    assert_eq!(account.fake.books().count("refund"), 1);
}

#[tokio::test]
async fn signing_in_gives_an_openid_for_a_good_code_only() {
    let fake = fakes::Wechat::start();
    let gateway = |config: &str| Wechat::new(&toml::from_str(config).unwrap()).unwrap();
    let (good, back) = (gateway(&fake.config()), "https://tickets.example/pay/1/2");
    assert_eq!(good.sign_in_url(Method::WechatH5, back), None);
    let returned = fake.sign_in(&good.sign_in_url(Method::WechatJsapi, back).unwrap());
    assert_eq!(returned.unwrap(), format!("{back}?code={}&state=", fakes::Wechat::CODE));
    assert_eq!(good.identify(fakes::Wechat::CODE).await, Ok(Some(fakes::Wechat::OPENID.into())));
    assert_eq!(good.identify(&format!("x&code={}", fakes::Wechat::CODE)).await, Ok(None));

    let wrong = gateway(&fake.config().replace(fakes::Wechat::APP_SECRET, "another"));
    assert_says(wrong.identify(fakes::Wechat::CODE).await.unwrap_err(), "`app_secret`");
}
