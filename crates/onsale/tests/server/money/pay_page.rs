//! The page at `pay_url`, as a browser without JavaScript gets it.

use onsale_testbed::fakes::Wechat;
use onsale_testbed::fakes::wallet::Wallet;
use reqwest::redirect::Policy;
use serde_json::json;

use super::card_sale::*;
use crate::harness::*;

const IN_WECHAT: (&str, &str) = ("user-agent", "Mozilla/5.0 MicroMessenger/8.0.50");

impl Server {
    /// Follows no redirect, and asks again while the page says to wait.
    fn browse(&self, address: &str, headers: &[(&str, &str)]) -> Reply {
        let browser = reqwest::blocking::Client::builder().no_proxy().tls_certs_only([]);
        let browser = browser.redirect(Policy::none()).build().unwrap();
        let load = || {
            let request = browser.get(self.url(address.trim_start_matches(PUBLIC_URL)));
            let request =
                headers.iter().fold(request, |all, (name, value)| all.header(*name, *value));
            let response = request.send().unwrap();
            let (status, headers) = (response.status().as_u16(), response.headers().clone());
            Reply { status, headers, body: response.text().unwrap(), json: json!(null) }
        };
        let mut page = None;
        wait_until("the checkout is decided", || {
            !page.insert(load()).body.contains("data-watch=\"waiting\"")
        });
        let page = page.unwrap();
        assert_eq!(page.headers["cache-control"], "no-store");
        assert_eq!(page.headers["referrer-policy"], "origin");
        page
    }

    fn pay_url(&self, method: &str, order: &Reply) -> String {
        text(&self.agree_to(method, order)["pay_url"]).to_owned()
    }

    #[track_caller]
    fn page_says(&self, address: &str, words: &[&str]) {
        assert_mentions(&self.browse(address, &[]).is(200).body, words);
    }
}

fn location(reply: Reply) -> String {
    reply.is(303).headers["location"].to_str().unwrap().to_owned()
}

fn with_wechat() -> (Server, Wechat) {
    let wechat = Wechat::start();
    let limits = "[limits]\ntrusted_proxies = ['127.0.0.1/32']";
    let config =
        format!("public_url = '{PUBLIC_URL}'\n{limits}\n[payments.wechat]\n{}", wechat.config());
    let server = Site::new().with_config(&config).selling_gala(2);
    wechat.books().clock.set(server.now().as_second());
    (server, wechat)
}

#[test]
fn the_page_sends_the_buyer_to_the_checkout_and_the_return_address_never_does() {
    let sale = Sale::of(1);
    let order = sale.hold(&Form::new(GALA));
    let pay_url = sale.pay_url("stripe", &order);
    let link = location(sale.browse(&pay_url, &[]));
    let done = text(&sale.stripe.session(&link)["success_url"]).to_owned();
    sale.page_says(&done, &["No payment has arrived yet", "http-equiv=\"refresh\"", "¥100.00"]);

    sale.pay_at(&link);
    for address in [&pay_url, &done] {
        let page = sale.browse(address, &[]).is(200);
        assert_mentions(
            &page.body,
            &["Your tickets are issued.", &format!("/#order/{}", order.id())],
        );
        assert!(!["Li Wei", SECRET, "refresh"].iter().any(|text| page.body.contains(text)));
        let policy = page.headers["content-security-policy"].to_str().unwrap();
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"), "{policy}");
    }
    sale.cancel(&order);
    sale.page_says(&done, &["Paid, and cancelled since"]);
}

#[test]
fn money_that_bought_nothing_is_not_called_paid() {
    let sale = Sale::of(1);
    let (late, shop) = (sale.hold(&Form::new(GALA)), "shop");
    let pay_url = sale.pay_url(shop, &late);
    let to_shop = location(sale.browse(&pay_url, &[]));
    assert_eq!(to_shop, format!("https://shop.example/pay/{}", late.id()));
    sale.advance(HOLD + 1);
    sale.page_says(&pay_url, &["This payment is closed", "holds no tickets", "it is not lost"]);

    sale.buy(&Form::new(GALA));
    let money = json!({"reference": "sale-1", "amount": "100.00", "currency": "CNY"});
    sale.report_as_shop(&late, "/paid", money).is(200);
    sale.page_says(
        &pay_url,
        &["bought no tickets", "after the places were released", "on its way back"],
    );
}

#[test]
fn a_payment_that_another_has_overtaken_says_so() {
    let sale = Sale::of(1);
    let order = sale.hold(&Form::new(GALA));
    let pay_url = sale.pay_url("stripe", &order);
    sale.pay(&order);
    sale.page_says(&pay_url, &["This payment is closed", "Another payment has paid"]);
    assert!(sale.stripe.sessions().is_empty());
}

#[test]
fn a_wrong_token_and_an_unknown_payment_get_the_same_answer_and_open_nothing() {
    let sale = Sale::of(1);
    let payment = sale.agree_to("stripe", &sale.hold(&Form::new(GALA)));
    let (id, token) =
        (text(&payment["payment"]), text(&payment["pay_url"]).rsplit('/').next().unwrap());
    let next = format!("{}2", &id[..id.len() - 1]);
    let answers =
        [(id, "0123456789abcdef"), (&next, token), ("nonsense", token)].map(|(id, token)| {
            let checkout =
                sale.post(&format!("/v1/payments/{id}/checkout"), &json!({"token": token}));
            let page = sale.browse(&format!("/pay/{id}/{token}"), &[]).is(404);
            (checkout.refused(404, "unknown_payment").body, page.body)
        });
    assert!(answers.iter().all(|answer| *answer == answers[0]));
    assert_mentions(&answers[0].1, &["There is no such payment"]);
    assert!(sale.stripe.sessions().is_empty());
}

#[test]
fn the_language_is_the_links_then_the_orders_then_the_browsers() {
    let (server, _wechat) = with_wechat();
    let unnamed = server.pay_url("wechat", &server.hold(&Form::new(GALA)));
    let chinese =
        server.pay_url("wechat", &server.hold(&Form::new(GALA).with("/language", "zh-CN")));
    for (address, accepted, expected) in [
        (unnamed.clone(), "zh-CN,zh;q=0.9", "zh-CN"),
        (unnamed, "de", "en"),
        (chinese.clone(), "en", "zh-CN"),
        (chinese + "?language=en", "zh", "en"),
    ] {
        let page = server.browse(&address, &[("accept-language", accepted)]).is(200);
        assert_mentions(
            &page.body,
            &[&format!("<html lang=\"{expected}\">"), "data:image/svg+xml"],
        );
    }
}

#[test]
fn h5_is_told_the_buyers_own_address_and_reached_only_with_our_referer() {
    let (server, wechat) = with_wechat();
    let pay_url = server.pay_url("wechat_h5", &server.hold(&Form::new(GALA)));
    let proxied =
        [("x-forwarded-for", "198.51.100.7, 203.0.113.9"), ("referer", "https://mail.example/")];
    assert_mentions(&server.browse(&pay_url, &proxied).is(200).body, &["Open WeChat", "checkmweb"]);
    let addresses: Vec<_> =
        wechat.books().trades.values().map(|t| t.payer_address.clone()).collect();
    assert_eq!(addresses, [Some("203.0.113.9".to_owned())]);
    let url = location(server.browse(&pay_url, &[("referer", &format!("{PUBLIC_URL}/"))]));
    wechat.scan(&json!({"url": url})).unwrap();
}

#[test]
fn jsapi_signs_the_buyer_in_and_does_not_go_round_in_circles() {
    let (server, wechat) = with_wechat();
    let payment = server.agree_to("wechat_jsapi", &server.hold(&Form::new(GALA)));
    let pay_url = text(&payment["pay_url"]);
    server.page_says(pay_url, &["Pay inside WeChat"]);
    let back = wechat.sign_in(&location(server.browse(pay_url, &[IN_WECHAT]))).unwrap();
    let stale = server.browse(&back.replace(Wechat::CODE, "stale"), &[IN_WECHAT]).is(200);
    assert_mentions(&stale.body, &["Try again"]);
    assert_eq!(server.visit(&payment)["status"], "unidentified");

    let page = server.browse(&back, &[IN_WECHAT]).is(200);
    assert_mentions(&page.body, &["data-jsapi=", "prepay_id="]);
    assert!(!page.body.contains(Wechat::OPENID));
    wechat.scan(&server.visit(&payment).json).unwrap();
}

#[test]
fn a_network_that_is_over_its_rate_gets_a_page_that_tries_again() {
    let server = Site::new().with_limits("requests_per_second = 1").start();
    let mut page = None;
    wait_until("it is refused", || page.insert(server.browse("/pay/a/b", &[])).status == 429);
    let page = page.unwrap();
    assert_eq!(page.headers["refresh"], page.headers["retry-after"]);
    assert_mentions(&page.body, &["tries again by itself"]);
}
