//! Defaults, and the words for a wrong value. Nothing here makes a call.

use onsale_providers::{DrandConfig, IdentityConfig, IdentityService, SmsConfig, SmsGateway};

use crate::config;

const URL: &str = "http://127.0.0.1/hook?key=hush";

#[test]
fn a_url_is_all_that_is_needed_and_it_is_never_shown() {
    let identity: IdentityConfig = config(URL, "");
    assert_eq!((identity.timeout_seconds, identity.use_in_test_mode), (5, false));
    assert_eq!(IdentityService::new(&identity).unwrap().at_once(), 16);
    assert_eq!(format!("{identity:?}"), "IdentityConfig { .. }");
    let sms: SmsConfig = config(URL, "");
    assert_eq!((sms.per_day, sms.calling_codes, sms.use_in_test_mode), (10_000, vec![], false));
    assert_eq!(toml::from_str::<DrandConfig>("").unwrap().url, "https://api.drand.sh");
}

#[test]
fn a_wrong_value_is_named_with_its_table() {
    let identity = |url, more| IdentityService::new(&config(url, more)).err().unwrap().to_string();
    let sms = |more| SmsGateway::new(&config(URL, more)).err().unwrap().to_string();
    let cases = [
        (identity("localhost:8000/hush", ""), "[identity] `url` must"),
        (identity("", ""), "[identity] `url` must"),
        (identity(URL, "token = 'Bearer hush'"), "[identity] `token` must"),
        (identity(URL, "token = ''"), "[identity] `token` must"),
        (identity(URL, "timeout_seconds = 0"), "[identity] `timeout_seconds` must be 1 to 60"),
        (identity(URL, "at_once = 0"), "[identity] `at_once` must be 1 to 1024"),
        (sms("text = 'Hello'"), "[sms] `text` must have {code}"),
        (sms("calling_codes = [86, 1415]"), "[sms] 1415 in `calling_codes`"),
    ];
    for (error, start) in cases {
        assert!(error.starts_with(start) && !error.contains("hush"), "{error}");
    }
    assert!(toml::from_str::<DrandConfig>("uri = 'x'").is_err());
}
