//! What the identity, SMS and alert hooks are sent, and how their answers are read.

use onsale_providers::{AlertHook, IdentityService, Person, SmsGateway, Verdict};
use onsale_testbed::fakes::Mock;
use serde_json::json;

use crate::{MEI, config};

#[tokio::test]
async fn the_identity_hook_is_told_the_person_and_gives_one_of_three_verdicts() {
    let verdicts =
        [("owner", Verdict::Owner), ("match", Verdict::Match), ("mismatch", Verdict::Mismatch)];
    for (word, verdict) in verdicts {
        let hook = Mock::answering(200, json!({"result": word, "trace": 1}));
        let url = format!("{}/check?tenant=4", hook.url);
        let service = IdentityService::new(&config(&url, "token = 's3cret'")).unwrap();
        assert!(!service.is_fake());
        assert_eq!(service.check(&MEI).await, Ok(verdict));

        let call = &hook.calls()[0];
        assert!(call.head.starts_with("POST /check?tenant=4 "));
        assert!(call.head.contains("authorization: Bearer s3cret\r\n"));
        let person = json!({
            "key": "order-7-0", "name": "王梅",
            "document": {"type": "passport", "number": "E12345678"},
            "phone": "+8613800138000", "phone_verified": true, "evidence": null,
        });
        assert_eq!(call.body, person);
    }
}

#[tokio::test]
async fn any_other_answer_is_an_error_and_never_a_verdict() {
    let answers = [
        (200, ""),
        (200, "{}"),
        (200, r#"["match"]"#),
        (200, r#"{"result": "MATCH"}"#),
        (200, r#"{"result": {"match": null}}"#),
        (200, r#"{"result": "no such person as E12345678"}"#),
        (404, r#"{"result": "mismatch"}"#),
        (500, r#"{"result": "match"}"#),
    ];
    for (status, body) in answers {
        let hook = Mock::answering(status, body);
        let service = IdentityService::new(&config(&hook.url, "")).unwrap();
        let error = service.check(&MEI).await.expect_err(body).to_string();
        assert!(!error.contains("E12345678"), "{error}");
    }
}

#[tokio::test]
async fn checks_beyond_the_limit_give_up_without_reaching_a_stalled_hook() {
    let hook = Mock::stalling();
    let limits = "at_once = 1\ntimeout_seconds = 1";
    let service = IdentityService::new(&config(&hook.url, limits)).unwrap();
    let check = || service.check(&MEI);
    // The second may get its turn just as the first times out. The third cannot.
    let (_, _, third) = tokio::join!(biased; check(), check(), check());
    assert!(third.unwrap_err().to_string().contains("raise `at_once`"));
    assert!(hook.calls().len() <= 2);
}

#[tokio::test]
async fn the_fake_refuses_an_invented_number_whatever_the_evidence() {
    let fake = IdentityService::fake();
    let owner = Person { evidence: Some("test-owner"), ..MEI };
    assert!(fake.is_fake());
    assert_eq!(fake.check(&MEI).await, Ok(Verdict::Match));
    assert_eq!(fake.check(&owner).await, Ok(Verdict::Owner));
    let invented = Person { document_number: "FAKE001", ..owner };
    assert_eq!(fake.check(&invented).await, Ok(Verdict::Mismatch));
}

#[tokio::test]
async fn a_code_goes_out_in_both_languages_and_fits_one_message() {
    let hook = Mock::answering(202, "queued");
    let gateway = SmsGateway::new(&config(&hook.url, "")).unwrap();
    gateway.send_code("8613800138000", "042917").await.unwrap();

    let text = "购票验证码 042917，请勿告诉他人。Your ticket code is 042917. Do not share it.";
    let call = &hook.calls()[0];
    assert_eq!(call.body, json!({"to": "+8613800138000", "code": "042917", "text": text}));
    assert!(call.body["text"].as_str().unwrap().encode_utf16().count() <= 70);
    assert!(!call.head.contains("authorization"));
}

#[tokio::test]
async fn an_alert_says_whether_it_is_firing() {
    let hook = Mock::answering(204, "");
    let pager = AlertHook::new(&config(&hook.url, "")).unwrap();
    pager.send("low_disk", true, "2% is free").await.unwrap();
    let alert = json!({"name": "low_disk", "firing": true, "detail": "2% is free"});
    assert_eq!(hook.calls()[0].body, alert);
}
