//! Our requests and signatures, and the fake's, as Stripe's own package sees them.

use onsale_testbed::ask_peer;
use onsale_testbed::fakes::Request;

use super::*;

fn ask(question: Value) -> Value {
    ask_peer("stripe_sdk.py", &question)
}

fn shape(request: &Request) -> Value {
    let parameters = request.form().into_iter().chain(request.query());
    json!([format!("{} {}", request.method(), request.path()), Value::from_iter(parameters)])
}

/// Every kind of call that we make.
async fn purchase(account: &Account, opening: &Opening<'_>) -> (Checkout, Trade) {
    let checkout = account.gateway.open(opening).await.unwrap();
    let trade = account.pay(&checkout).await;
    account.close(&checkout).await.unwrap();
    account.gateway.refund(&trade, &retry_of(3000, 0)).await.unwrap();
    account.gateway.statement(account.today()).await.unwrap();
    (checkout, trade)
}

#[tokio::test]
async fn we_believe_what_the_package_signs_and_it_believes_the_fake() {
    let account = Account::new();
    let mut event = account.fake.pay(&account.open().await.link).unwrap();
    event["data"]["object"]["customer_details"] = json!({"name": "王梅"});
    let (body, secret) = (format!("{event:#}"), &account.fake.webhook_secret);
    let theirs = account.fake.sign(&body, Clock::machine());
    let signature = ask(json!({"job": "sign", "body": body, "secret": secret, "theirs": theirs}));
    let notice = account.read(&body, signature.as_str().unwrap());
    assert!(matches!(notice, Ok(Notice::Paid(paid, _)) if paid == id(PAYMENT)), "{notice:?}");
}

#[tokio::test]
async fn each_parameter_that_we_send_is_in_the_packages_types() {
    let account = Account::new();
    purchase(&account, &account.opening()).await;
    let mut requests = Vec::from_iter(account.fake.requests("").iter().map(shape));
    requests.push(json!(["POST /v1/checkout/sessions", {"payment_method_types[0]": "card"}]));
    assert_eq!(
        ask(json!({"job": "misfits", "requests": requests})),
        json!(["payment_method_types[0]"])
    );
}

#[tokio::test]
async fn the_package_sends_the_same_requests_for_a_purchase_and_reads_the_fakes_answers() {
    let account = Account::new();
    let opening = account.opening();
    let (Checkout { handle, .. }, Trade { reference, .. }) = purchase(&account, &opening).await;
    let ours = account.fake.requests("");

    let (metadata, midnight) =
        (json!({"onsale": PAYMENT}), Zone::UTC.at_hour(account.today(), 0).0);
    let price = json!({"currency": "eur", "unit_amount": 10_000, "product_data": {"name": opening.subject}});
    let today = json!({"created": {"gte": midnight, "lt": midnight + 86_400}, "limit": 100});
    let calls = json!([
        ["checkout.sessions.create", {
            "mode": "payment",
            "allowed_payment_method_types": ["card"],
            "adaptive_pricing": {"enabled": false},
            "line_items": [{"quantity": 1, "price_data": price}],
            "expires_at": opening.now.0 + 35 * 60,
            "success_url": opening.return_url,
            "cancel_url": opening.return_url,
            "client_reference_id": PAYMENT,
            "metadata": metadata,
            "payment_intent_data": {"metadata": metadata},
        }],
        ["checkout.sessions.retrieve", handle],
        ["checkout.sessions.expire", handle],
        ["checkout.sessions.retrieve", handle],
        ["refunds.list", {"payment_intent": reference, "limit": 100}],
        ["refunds.create", {"payment_intent": reference, "amount": 3000, "metadata": {"onsale": format!("{PAYMENT}_R1_0")}}],
        ["charges.list", today],
        ["refunds.list", today],
    ]);
    let results = ask(
        json!({"job": "call", "url": account.fake.url, "key": account.fake.key, "calls": calls}),
    );
    let classes =
        "Session Session InvalidRequestError Session ListObject Refund ListObject ListObject";
    assert_eq!(results, Value::from_iter(classes.split(' ')));

    let described = |request: &Request| {
        let headers =
            ["authorization", "stripe-version"].map(|name| request.header(name).map(str::to_owned));
        (shape(request), headers)
    };
    let theirs = account.fake.requests("").split_off(ours.len());
    assert_eq!(
        Vec::from_iter(ours.iter().map(described)),
        Vec::from_iter(theirs.iter().map(described))
    );
}
