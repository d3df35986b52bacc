//! Alipay's gateway. A trade exists only once its link has been followed.

mod bill;
mod calls;

use std::collections::BTreeMap;

use jiff::civil::DateTime;
use serde_json::{Value, json};

use super::wallet::books::{BEIJING, local_time, yuan};
use super::wallet::{
    Books, MERCHANT_KEY, Notice, PROVIDER_KEY, RsaKey, Service, Wallet, changed, query_of, text,
};

pub struct Alipay(Service);

type Fields = BTreeMap<String, String>;

impl Alipay {
    pub const APP_ID: &str = "2021000100000001";
    pub const SELLER_ID: &str = "2088000100000002";

    pub fn start() -> Alipay {
        Alipay(Service::start(calls::answer))
    }
}

impl Wallet for Alipay {
    fn service(&self) -> &Service {
        &self.0
    }

    fn config(&self) -> String {
        format!(
            "url = '{}/gateway.do'\ntimeout_seconds = 60\napp_id = '{}'\nseller_id = '{}'\n\
             private_key = '{}'\nalipay_public_key = '{}'\n",
            self.0.url,
            Alipay::APP_ID,
            Alipay::SELLER_ID,
            MERCHANT_KEY.private(),
            PROVIDER_KEY.public()
        )
    }

    fn scan(&self, checkout: &Value) -> Result<String, &'static str> {
        let (fields, mut books) = (query_of(text(&checkout["url"])), self.books());
        let (content, now) = (check_call(&fields)?, books.clock.now());
        let [id, subject, product] =
            ["out_trade_no", "subject", "product_code"].map(|name| text(&content[name]));
        let until = match content["time_expire"].as_str() {
            Some(time) => parse_time(time).ok_or("INVALID_PARAMETER")?,
            None => now + 15 * 86_400,
        };
        let is_valid = matches!(
            (&*fields["method"], product),
            ("alipay.trade.page.pay", "FAST_INSTANT_TRADE_PAY")
                | ("alipay.trade.wap.pay", "QUICK_WAP_WAY")
        ) && (1..=64).contains(&id.len())
            && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && (1..=256).contains(&subject.len())
            && !subject.contains(['/', '=', '&'])
            && (60..=15 * 86_400).contains(&(until - now));
        let fen = parse_yuan(&content["total_amount"]).filter(|_| is_valid);
        let notify_url = fields.get("notify_url").map_or("", String::as_str);
        let trade = books.open(id, fen.ok_or("INVALID_PARAMETER")?, subject, until, notify_url);
        trade.return_url = fields.get("return_url").cloned();
        if trade.is_closed { Err("TRADE_HAS_CLOSE") } else { Ok(id.to_owned()) }
    }

    fn notice_with(&self, id: &str, changes: &Value, key: &RsaKey) -> Notice {
        let books = self.books();
        let refund = books.refunds.get(id);
        let trade_id = refund.map_or(id, |refund| &refund.trade);
        let mut fields = changed(
            describe(&books, trade_id),
            &json!({
                "app_id": Alipay::APP_ID,
                "seller_id": Alipay::SELLER_ID,
                "subject": books.trades[trade_id].subject,
                "charset": "utf-8",
                "notify_type": "trade_status_sync",
                "notify_time": local_time(books.clock.now()),
                "fund_bill_list": r#"[{"amount":"0.01","fundChannel":"A+B 100%25"}]"#,
            }),
        );
        if let Some(refund) = refund {
            fields["out_biz_no"] = id.into();
            fields["gmt_refund"] = format!("{}.120", local_time(refund.at)).into();
            fields["refund_fee"] = yuan(books.refunded(trade_id)).into();
        }
        let fields: BTreeMap<String, Option<String>> =
            serde_json::from_value(changed(fields, changes)).unwrap();
        let mut fields: Fields = fields.into_iter().filter_map(|(k, v)| Some((k, v?))).collect();
        fields.insert("sign".into(), key.sign(&joined(&fields)));
        fields.insert("sign_type".into(), "RSA2".into());
        Notice {
            url: books.trades[trade_id].notify_url.clone(),
            headers: vec![("content-type", "application/x-www-form-urlencoded".into())],
            body: serde_urlencoded::to_string(fields).unwrap(),
        }
    }
}

fn joined(fields: &Fields) -> String {
    let signed = fields.iter().filter(|(name, value)| *name != "sign" && !value.is_empty());
    signed.map(|(name, value)| [name, "=", value].concat()).collect::<Vec<_>>().join("&")
}

/// Gives its `biz_content`.
fn check_call(fields: &Fields) -> Result<Value, &'static str> {
    let field = |name: &str| fields.get(name).map_or("", String::as_str);
    if field("app_id") != Alipay::APP_ID {
        Err("isv.invalid-app-id")
    } else if [field("sign_type"), field("version"), field("charset")] != ["RSA2", "1.0", "utf-8"] {
        Err("isv.invalid-parameter")
    } else if field("method").is_empty() || parse_time(field("timestamp")).is_none() {
        Err("isv.missing-parameter")
    } else if !MERCHANT_KEY.has_signed(&joined(fields), field("sign")) {
        Err("isv.invalid-signature")
    } else {
        serde_json::from_str(field("biz_content")).map_err(|_| "isv.invalid-parameter")
    }
}

fn parse_time(text: &str) -> Option<i64> {
    Some(BEIJING.to_timestamp(DateTime::strptime("%F %T", text).ok()?).ok()?.as_second())
}

fn parse_yuan(amount: &Value) -> Option<i64> {
    let (whole, fen) = text(amount).split_once('.').filter(|(_, fen)| fen.len() == 2)?;
    [whole, fen].concat().parse().ok().filter(|fen| (1..=10_000_000_000).contains(fen))
}

fn status(books: &Books, id: &str) -> &'static str {
    let (trade, now) = (&books.trades[id], books.clock.now());
    match trade.paid_at {
        Some(_) if books.refunded(id) == trade.fen => "TRADE_CLOSED",
        Some(paid_at) if paid_at + 90 * 86_400 < now => "TRADE_FINISHED",
        Some(_) => "TRADE_SUCCESS",
        None if trade.is_closed || trade.until <= now => "TRADE_CLOSED",
        None => "WAIT_BUYER_PAY",
    }
}

fn describe(books: &Books, id: &str) -> Value {
    json!({
        "out_trade_no": id,
        "trade_no": books.trades[id].reference,
        "trade_status": status(books, id),
        "total_amount": yuan(books.trades[id].fen),
        "buyer_pay_amount": "0.01",
        "buyer_logon_id": "159****5620",
    })
}
