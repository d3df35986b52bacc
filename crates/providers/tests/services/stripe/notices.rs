//! Which events are believed, and what they mean.

use super::*;

async fn paid_event(account: &Account) -> Value {
    account.fake.pay(&account.open().await.link).unwrap()
}

#[tokio::test]
async fn one_right_signature_among_several_is_enough_and_nothing_less_is() {
    let account = Account::new();
    let (body, now) = (paid_event(&account).await.to_string(), Clock::machine());
    let (right, other) =
        (account.fake.sign(&body, now), fake::Stripe::live("circus").sign(&body, now));
    let [own, old] = [&right, &other].map(|header| header.split_once("v1=").unwrap().1);
    for header in [format!("{other},v1={own}"), format!("{right},v1={old},v0=00")] {
        assert!(matches!(account.read(&body, &header), Ok(Notice::Paid(..))), "{header}");
    }
    let wrong = [
        String::new(),
        other.clone(),
        format!("t={now},v0={own}"),
        format!("t={now},v1="),
        format!("t={},v1={own}", now + 1),
        format!("v1={own}"),
    ];
    for header in wrong {
        assert_says(&account.read(&body, &header).unwrap_err(), "not signed");
    }
    assert_says(&account.read(&body.replace("10000", "10001"), &right).unwrap_err(), "not signed");
    assert_says(
        &account.read(&body, &account.fake.sign(&body, now - 301)).unwrap_err(),
        "over 300 s ago",
    );
    assert!(account.read(&body, &account.fake.sign(&body, now - 200)).is_ok());
}

#[tokio::test]
async fn a_sandboxs_event_pays_for_nothing_on_a_live_key() {
    let account = Account::new();
    let mut event = paid_event(&account).await;
    event["livemode"] = false.into();
    assert_says(&account.hear(&event).unwrap_err(), "one is live");
}

#[tokio::test]
async fn what_is_about_another_program_or_another_matter_is_acknowledged() {
    let account = Account::new();
    let paid = paid_event(&account).await;
    let changes = [
        ("/data/object/metadata", json!({})),
        ("/data/object/metadata", json!(null)),
        ("/data/object/metadata/onsale", json!("order 7")),
        ("/type", json!("customer.created")),
    ];
    for (pointer, value) in changes {
        let mut event = paid.clone();
        *event.pointer_mut(pointer).unwrap() = value;
        assert_eq!(account.hear(&event), Ok(Notice::Other), "{pointer}");
    }
}

#[tokio::test]
async fn an_expiry_names_its_session() {
    let account = Account::new();
    let checkout = account.open().await;
    let notice = account.hear(&account.fake.expire(&checkout.link));
    assert_eq!(notice, Ok(Notice::CheckoutClosed(id(PAYMENT), checkout.handle.unwrap())));
}
