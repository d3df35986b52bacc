//! Signatures and encryption, against `alipay-sdk-python` and `wechatpayv3`.

use std::collections::BTreeMap;

use onsale_testbed::ask_peer;

use super::*;

fn pair(key: &wallet::RsaKey) -> Value {
    json!({"private": key.private(), "public": key.public()})
}

/// A link's fields, but for those that change with the second.
fn lasting_fields(link: &str) -> BTreeMap<String, Value> {
    let url = reqwest::Url::parse(link).unwrap();
    let fields = url.query_pairs().filter(|(name, _)| name != "sign" && name != "timestamp");
    fields.map(|(name, value)| (name.into(), value.parse().unwrap_or(json!(value)))).collect()
}

#[tokio::test]
async fn alipays_package_makes_the_same_link_and_each_side_verifies_the_other() {
    for method in [Method::Alipay, Method::AlipayMobile] {
        let mock = Mock::answering(502, "");
        let account = Account::setting(method, "url", &*mock.url).unwrap();
        let checkout = account.open().await.unwrap();
        account.query(&checkout).await.unwrap_err();
        let mut call = mock.requests()[0].query();
        call.extend(mock.requests()[0].form());
        let trade = json!({
            "code": "10000",
            "app_id": fakes::Alipay::APP_ID,
            "seller_id": fakes::Alipay::SELLER_ID,
            "out_trade_no": TRADE,
            "trade_no": paid().reference,
            "trade_status": "TRADE_SUCCESS",
            "total_amount": "123.05",
            "subject": "周杰伦 100% a+b",
        });
        let question = json!({
            "merchant": pair(&MERCHANT_KEY),
            "provider": pair(&PROVIDER_KEY),
            "link": checkout.link,
            "call": call,
            "notice": trade,
            "reply": trade,
        });
        let theirs = ask_peer("alipay_sdk.py", &question);
        let text = |name: &str| theirs[name].as_str().unwrap();

        assert_eq!([&theirs["is_link_signed"], &theirs["is_call_signed"]], [true, true]);
        assert_eq!(lasting_fields(text("link")), lasting_fields(&checkout.link));
        assert_eq!(account.fake.scan(&json!({"url": text("link")})).unwrap(), TRADE);
        assert_eq!(account.read::<&str>(&[], text("notice")), Ok(Notice::Paid(id(TRADE), paid())));
        assert_eq!(theirs["read"], trade);
        mock.answer(200, text("reply"));
        assert_eq!(account.query(&checkout).await, Ok(Standing::Paid(paid())));
    }
}

#[tokio::test]
async fn wechatpayv3_signs_as_we_do_and_each_side_reads_the_others_notice() {
    let account = Account::new(Method::WechatJsapi);
    let checkout = account.bought().await;
    let mock = Mock::answering(502, "");
    let watched = Account::setting(Method::WechatJsapi, "url", &*mock.url).unwrap();
    watched.open().await.unwrap_err();
    watched.query(&checkout).await.unwrap_err();
    let calls = mock.requests().into_iter().map(|call| {
        let (method, target, authorization) = (call.method(), call.target(), call.header("authorization"));
        json!({"method": method, "target": target, "body": call.body, "authorization": authorization})
    });
    let notice = account.fake.notice(TRADE);
    let question = json!({
        "config": account.fake.config().parse::<Table>().unwrap(),
        "provider": pair(&PROVIDER_KEY),
        "calls": Vec::from_iter(calls),
        "jsapi": account.shown(&checkout)["jsapi"],
        "notice": {"headers": notice.headers, "body": notice.body},
    });
    let theirs = ask_peer("wechat_sdk.py", &question);

    let ours = [0, 1].map(|call| &question["calls"][call]["authorization"]);
    assert_eq!(theirs["authorizations"], json!(ours));
    assert_eq!(theirs["paySign"], question["jsapi"]["paySign"]);
    assert_eq!(theirs["read"]["amount"]["total"], 12_305);
    assert_eq!(theirs["statuses"], json!([200, 204, 200, 200]));
    let headers: Vec<(String, String)> =
        serde_json::from_value(theirs["notice"]["headers"].clone()).unwrap();
    let read = account.read(&headers, theirs["notice"]["body"].as_str().unwrap());
    assert_eq!(read, Ok(Notice::Paid(id(TRADE), paid())));
}
