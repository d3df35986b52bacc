//! Checks who calls, and signs the answers.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Wechat, bill, trades};
use crate::fakes::wallet::{Books, Fault, MERCHANT_KEY, PROVIDER_KEY, bad_gateway};
use crate::fakes::{Clock, Request, Response};

/// Null is a 204.
pub(super) type Answer = Result<Value, &'static str>;

pub(super) fn answer(books: &mut Books, request: &Request) -> Response {
    if request.path() == "/sns/oauth2/access_token" {
        return Response::json(200, &identify(request));
    }
    if !is_from_merchant(request) {
        return refusal("SIGN_ERROR");
    }
    let path: Vec<_> = request.path().split('/').skip(1).collect();
    let (call, name) = match (request.method(), &path[..]) {
        ("POST", ["v3", "pay", "transactions", flow]) => ("open", *flow),
        ("GET", ["v3", "pay", "transactions", "out-trade-no", id]) => ("query", *id),
        ("POST", ["v3", "pay", "transactions", "out-trade-no", id, "close"]) => ("close", *id),
        ("POST", ["v3", "refund", "domestic", "refunds"]) => ("refund", ""),
        ("GET", ["v3", "refund", "domestic", "refunds", id]) => ("refund_query", *id),
        ("GET", ["v3", "bill", "tradebill"]) => ("bill", ""),
        ("GET", ["v3", "billdownload", "file"]) => return bill::download(books, request),
        _ => return Response::new(404, ""),
    };
    let (fault, body) = (books.take_call(call), request.json());
    let mchid = request.query().remove("mchid").map_or(body["mchid"].clone(), Value::from);
    let answer = match (fault, call) {
        (Some(Fault::Refused(code)), _) => Err(code),
        (Some(Fault::Idle), _) => Ok(Value::Null),
        (_, "bill") => bill::address(books, request),
        (_, "refund") => trades::refund(books, &body),
        (_, "refund_query") => trades::find_refund(books, name),
        _ if mchid != Wechat::MCHID => Err("PARAM_ERROR"),
        (_, "open") => trades::open(books, name, &body),
        (_, "close") => trades::close(books, name),
        _ if books.trades.contains_key(name) => Ok(trades::describe(books, name)),
        _ => Err("ORDER_NOT_EXIST"),
    };
    match answer {
        _ if fault == Some(Fault::LostReply) => bad_gateway(),
        Ok(fields) => reply(&fields, fault == Some(Fault::Garbled)),
        Err(code) => refusal(code),
    }
}

fn reply(fields: &Value, is_probe: bool) -> Response {
    let (status, body) =
        if fields.is_null() { (204, String::new()) } else { (200, format!("{fields:#}")) };
    let mut headers = Wechat::signed(&body, &PROVIDER_KEY, Clock::machine());
    if is_probe {
        headers[0].1.replace_range(..19, "WECHATPAY/SIGNTEST/");
    }
    let response = Response::new(status, body).header("content-type", "application/json");
    headers.into_iter().fold(response, |response, (name, value)| response.header(name, value))
}

fn refusal(code: &str) -> Response {
    let status = match code {
        "SIGN_ERROR" => 401,
        "NOT_ENOUGH" | "NO_AUTH" | "OUT_TRADE_NO_USED" => 403,
        "ORDER_NOT_EXIST" | "RESOURCE_NOT_EXISTS" => 404,
        "FREQUENCY_LIMITED" => 429,
        "SYSTEM_ERROR" => 500,
        _ => 400,
    };
    Response::json(status, &json!({"code": code, "message": format!("用户{}", Wechat::OPENID)}))
}

fn is_from_merchant(request: &Request) -> bool {
    let header = request.header("authorization").unwrap_or_default();
    let pairs = header.strip_prefix("WECHATPAY2-SHA256-RSA2048 ").unwrap_or_default().split(',');
    let pairs: BTreeMap<_, _> =
        pairs.filter_map(|pair| pair.strip_suffix('"')?.split_once("=\"")).collect();
    let field = |name| pairs.get(name).copied().unwrap_or_default();
    let lines =
        [request.method(), request.target(), field("timestamp"), field("nonce_str"), &request.body];
    let is_json = |name| request.header(name) == Some("application/json");
    [field("mchid"), field("serial_no")] == [Wechat::MCHID, Wechat::SERIAL_NO]
        && field("timestamp").parse().is_ok_and(|then: i64| then.abs_diff(Clock::machine()) < 300)
        && MERCHANT_KEY.has_signed(&(lines.join("\n") + "\n"), field("signature"))
        && is_json("accept")
        && (request.body.is_empty() || is_json("content-type"))
        && request.header("user-agent").is_some()
}

/// Its refusals are 200 too.
fn identify(request: &Request) -> Value {
    let query = request.query();
    let given = ["appid", "grant_type", "secret", "code"]
        .map(|name| query.get(name).map_or("", |value| &**value));
    match given {
        [Wechat::APP_ID, "authorization_code", Wechat::APP_SECRET, Wechat::CODE] => {
            json!({"openid": Wechat::OPENID, "scope": "snsapi_base", "access_token": "unused"})
        }
        [Wechat::APP_ID, "authorization_code", Wechat::APP_SECRET, _] => json!({"errcode": 40029}),
        _ => json!({"errcode": 40125}),
    }
}
