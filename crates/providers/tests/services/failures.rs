//! Services that stall, redirect, ramble or talk nonsense.

use onsale_providers::{AlertHook, Drand, IdentityService, SmsGateway};
use onsale_testbed::fakes::Mock;

use crate::{MEI, config};

/// What the identity, drand, SMS and alert calls report. Only the first two read a body.
async fn errors(mock: &Mock) -> [Option<String>; 4] {
    let url = format!("{}/hook?key=hush", mock.url);
    let quick = "token = 'hush'\ntimeout_seconds = 1";
    let identity = IdentityService::new(&config(&url, quick)).unwrap();
    let drand = Drand::new(&config(&url, "")).unwrap();
    let sms = SmsGateway::new(&config(&url, quick)).unwrap();
    let alerts = AlertHook::new(&config(&url, "token = 'hush'")).unwrap();
    let (identity, drand, sms, alerts) = tokio::join!(
        identity.check(&MEI),
        drand.signature(1),
        sms.send_code("8613800138000", "042917"),
        alerts.send("low_disk", false, ""),
    );
    let errors = [identity.err(), drand.err(), sms.err(), alerts.err()];
    let errors = errors.map(|error| error.map(|error| error.to_string()));
    assert!(errors.iter().flatten().all(|error| !error.contains("hush")), "{errors:?}");
    errors
}

#[track_caller]
fn assert_all_say(errors: &[Option<String>], words: &str) {
    let says = |error: &Option<String>| error.as_ref().is_some_and(|error| error.contains(words));
    assert!(errors.iter().all(says), "{errors:?}");
}

#[tokio::test]
async fn a_service_that_stalls_before_or_during_its_reply_times_out() {
    let silent = Mock::stalling();
    let halting = Mock::writing("HTTP/1.1 200 OK\r\ncontent-length: 50\r\n\r\n{");
    let (silent, halting) = tokio::join!(errors(&silent), errors(&halting));
    assert_all_say(&silent, "did not answer within");
    assert_all_say(&halting[..2], "did not answer within");
}

#[tokio::test]
async fn a_redirect_is_not_followed() {
    let elsewhere = Mock::answering(200, r#"{"result": "owner"}"#);
    let moved = format!("HTTP/1.1 307 X\r\nconnection: close\r\nlocation: {}", elsewhere.url);
    let hook = Mock::writing(format!("{moved}\r\n\r\n"));
    assert_all_say(&errors(&hook).await, "redirects are not followed");
    assert!(elsewhere.calls().is_empty());
}

#[tokio::test]
async fn an_endless_reply_is_cut_off() {
    let hook = Mock::writing(format!("HTTP/1.1 200 OK\r\n\r\n{}", " ".repeat(20_000)));
    let errors = errors(&hook).await;
    assert_all_say(&errors[..2], "over 16384 bytes");
    assert_eq!(errors[2..], [None, None]);
}

#[tokio::test]
async fn a_refusal_is_named_by_its_status_and_is_not_quoted() {
    let hook = Mock::answering(401, "the token hush is wrong");
    assert_all_say(&errors(&hook).await, "answered 401");
}

#[tokio::test]
async fn a_service_that_does_not_speak_http_fails_the_call() {
    let hook = Mock::writing("220 hush mail server\r\n\r\n");
    assert_all_say(&errors(&hook).await, "the call failed");
}
