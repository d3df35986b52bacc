use std::sync::LazyLock;

use onsale_testbed::ask_peer;

use super::*;

/// Its first bit is set, so the certificate has a zero before it.
const SERIAL: &str = "D157F09EFDC096DE15EBE81A47057A72";

static FORMS: LazyLock<[Value; 2]> = LazyLock::new(|| {
    let forms = |private| ask_peer("rsa_forms.py", &json!({"private": private, "serial": SERIAL}));
    [MERCHANT_KEY.private(), PROVIDER_KEY.private()].map(forms)
});

fn merchants(form: &str) -> &'static str {
    FORMS[0][form].as_str().unwrap()
}

fn providers(form: &str) -> &'static str {
    FORMS[1][form].as_str().unwrap()
}

#[tokio::test]
async fn keys_work_as_pem_or_bare_in_either_standard_inline_or_in_a_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let keys = [
        ("private_key", merchants("pkcs8")),
        ("private_key", merchants("pkcs1")),
        ("alipay_public_key", providers("spki")),
        ("alipay_public_key", providers("public_pkcs1")),
    ];
    for (key, pem) in keys {
        let bare: String = pem.lines().filter(|line| !line.starts_with('-')).collect();
        std::fs::write(&file, format!("\u{feff}{bare}\r\n")).unwrap();
        let in_file = Table::from_iter([("file".into(), file.path().to_str().unwrap().into())]);
        let values: [toml::Value; 4] =
            [pem.into(), pem.replace('\n', " ").into(), bare.into(), in_file.into()];
        for value in values {
            let account = Account::setting(Method::Alipay, key, value).unwrap();
            assert_eq!(account.query(&account.scanned().await).await, Ok(Standing::Open));
        }
    }
}

#[tokio::test]
async fn a_platform_certificate_vouches_under_its_serial_number() {
    let payer = Account::new(Method::Wechat);
    payer.bought().await;
    let mut notice = payer.fake.notice(TRADE);
    let account = Account::with(Method::Wechat, |config| {
        config.retain(|key, _| !key.starts_with("wechat_public_key"));
        config.insert("platform_certificates".into(), vec![providers("certificate")].into());
    });
    let account = account.unwrap();
    assert_says(account.hear(&notice).unwrap_err(), "unknown key");
    notice.headers[1].1 = SERIAL.into();
    assert_eq!(account.hear(&notice), Ok(Notice::Paid(id(TRADE), paid())));
}

#[test]
fn each_mistake_in_an_account_is_named_with_its_remedy() {
    use Method::{Alipay, Wechat};
    let mistakes: [(_, _, toml::Value, _); 15] = [
        (Alipay, "private_key", merchants("locked").into(), "passphrase"),
        (Alipay, "private_key", merchants("short").into(), "2048 bits"),
        (Alipay, "private_key", merchants("spki").into(), "not an RSA private key"),
        (Alipay, "private_key", "keys/app.pem".into(), "{ file = "),
        (Alipay, "alipay_public_key", merchants("spki").into(), "the application's own"),
        (Alipay, "alipay_public_key", providers("certificate").into(), "is a certificate"),
        (Alipay, "seller_id", "shop@example.org".into(), "2088"),
        (Alipay, "methods", vec!["wechat"].into(), "only alipay, alipay_mobile"),
        (Alipay, "url", "http://alipay.invalid/gateway.do".into(), "https://"),
        (Wechat, "api_v3_key", "short".into(), "32 characters"),
        (Wechat, "serial_no", "serial=1D".into(), "openssl"),
        (Wechat, "wechat_public_key_id", SERIAL.into(), "PUB_KEY_ID_"),
        (Wechat, "platform_certificates", vec![merchants("certificate")].into(), "merchant's own"),
        (Wechat, "platform_certificates", vec![providers("spki")].into(), "only RSA certificates"),
        (Wechat, "url", "https://wechat.invalid/v3".into(), "no path"),
    ];
    for (method, key, value, remedy) in mistakes {
        let error = Account::setting(method, key, value).err().expect(remedy);
        assert!(!error.to_string().contains("MII"), "{error}");
        assert_says(error.clone(), key);
        assert_says(error, remedy);
    }
    let without = |key| Account::with(Wechat, |config| drop(config.remove(key)));
    assert_says(without("wechat_public_key_id").err().unwrap(), "give both");
    assert_eq!(without("app_secret").unwrap().gateway.methods(yuan()), [Wechat, Method::WechatH5]);
}

#[test]
fn only_loopback_and_alipays_sandbox_are_sandboxes() {
    for method in [Method::Alipay, Method::Wechat] {
        assert!(Account::new(method).gateway.is_sandbox());
        let live = Account::with(method, |config| drop(config.remove("url")));
        assert!(!live.unwrap().gateway.is_sandbox());
    }
    let url = "https://openapi-sandbox.dl.alipaydev.com/gateway.do";
    assert!(Account::setting(Method::Alipay, "url", url).unwrap().gateway.is_sandbox());
}
