//! Opening, closing and refunding.

use std::net::IpAddr;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::Wechat;
use super::calls::Answer;
use crate::fakes::wallet::books::{Refund, Unrefundable};
use crate::fakes::wallet::{Books, text};

fn is_id(id: &str, longest: usize) -> bool {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"_-|*".contains(&byte);
    (6..=longest).contains(&id.len()) && id.bytes().all(is_allowed)
}

pub(super) fn open(books: &mut Books, flow: &str, body: &Value) -> Answer {
    let [id, subject, notify_url] =
        ["out_trade_no", "description", "notify_url"].map(|name| text(&body[name]));
    let (now, scene) = (books.clock.now(), &body["scene_info"]);
    let until = match body["time_expire"].as_str() {
        Some(time) => time.parse::<Timestamp>().map_err(|_| "PARAM_ERROR")?.as_second(),
        None => now + 7 * 86_400,
    };
    let has_payer = match flow {
        "native" => true,
        "h5" => {
            text(&scene["payer_client_ip"]).parse::<IpAddr>().is_ok()
                && scene["h5_info"]["type"] == "Wap"
        }
        "jsapi" => body["payer"]["openid"] == Wechat::OPENID,
        _ => false,
    };
    let is_valid = has_payer
        && is_id(id, 32)
        && (1..=127).contains(&subject.len())
        && subject.chars().all(|c| c.len_utf8() < 4)
        && notify_url.starts_with("http")
        && !notify_url.contains('?')
        && body["amount"]["currency"].as_str().is_none_or(|currency| currency == "CNY");
    let fen =
        body["amount"]["total"].as_i64().filter(|&fen| is_valid && fen > 0).ok_or("PARAM_ERROR")?;
    if body["appid"] != Wechat::APP_ID {
        return Err("APPID_MCHID_NOT_MATCH");
    }
    // A deadline that is under a minute away is moved, and nobody is told.
    let trade = books.open(id, fen, subject, until.max(now + 60), notify_url);
    trade.payer_address = scene["payer_client_ip"].as_str().map(str::to_owned);
    let prepay_id = &trade.reference;
    match flow {
        _ if trade.paid_at.is_some() => Err("ORDERPAID"),
        _ if trade.is_closed => Err("ORDER_CLOSED"),
        _ if trade.fen != fen => Err("OUT_TRADE_NO_USED"),
        "native" => Ok(json!({"code_url": format!("weixin://wxpay/bizpayurl?pr={prepay_id}")})),
        "h5" => {
            Ok(json!({"h5_url": format!("https://wechat.invalid/checkmweb?prepay_id={prepay_id}")}))
        }
        _ => Ok(json!({"prepay_id": prepay_id})),
    }
}

pub(super) fn describe(books: &Books, id: &str) -> Value {
    let trade = &books.trades[id];
    let state = match trade.paid_at {
        Some(_) if books.refunded(id) > 0 => "REFUND",
        Some(_) => "SUCCESS",
        None if trade.is_closed => "CLOSED",
        None => "NOTPAY",
    };
    let mut fields = json!({"mchid": Wechat::MCHID, "appid": Wechat::APP_ID, "out_trade_no": id, "trade_state": state});
    if trade.paid_at.is_some() {
        fields["transaction_id"] = trade.reference.clone().into();
        fields["payer"] = json!({"openid": Wechat::OPENID});
        // A coupon has paid one fen.
        fields["amount"] =
            json!({"total": trade.fen, "payer_total": trade.fen - 1, "currency": "CNY"});
    }
    fields
}

pub(super) fn close(books: &mut Books, id: &str) -> Answer {
    match books.trades.get_mut(id) {
        Some(trade) if trade.paid_at.is_some() => return Err("ORDERPAID"),
        Some(trade) => trade.is_closed = true,
        None => {}
    }
    Ok(Value::Null)
}

pub(super) fn refund(books: &mut Books, body: &Value) -> Answer {
    let [id, trade, notify_url] =
        ["out_refund_no", "out_trade_no", "notify_url"].map(|name| text(&body[name]));
    let (total, amount) =
        (books.trades.get(trade).ok_or("RESOURCE_NOT_EXISTS")?.fen, &body["amount"]);
    let is_valid = is_id(id, 64) && amount["total"] == total && amount["currency"] == "CNY";
    let fen = amount["refund"].as_i64().filter(|_| is_valid).ok_or("PARAM_ERROR")?;
    let (trade, notify_url, at) = (trade.to_owned(), notify_url.to_owned(), books.clock.now());
    match books.refund(id, Refund { trade, fen, at, notify_url, status: "PROCESSING" }, 60) {
        Ok(_) => find_refund(books, id),
        Err(Unrefundable::TooSoon) => Err("FREQUENCY_LIMITED"),
        Err(_) => Err("INVALID_REQUEST"),
    }
}

pub(super) fn find_refund(books: &Books, id: &str) -> Answer {
    let refund = books.refunds.get(id).ok_or("RESOURCE_NOT_EXISTS")?;
    Ok(json!({"out_refund_no": id, "out_trade_no": refund.trade, "status": refund.status}))
}
