//! The gateway's answers.

use serde_json::{Value, json};

use super::{bill, check_call, describe, parse_yuan, status};
use crate::fakes::wallet::books::{Refund, Unrefundable};
use crate::fakes::wallet::{Books, Fault, PROVIDER_KEY, bad_gateway, changed, text};
use crate::fakes::{Request, Response};

type Answer = Result<Value, &'static str>;

pub(super) fn answer(books: &mut Books, request: &Request) -> Response {
    if let Some(date) = request.path().strip_prefix("/bills/") {
        return bill::download(books, date);
    }
    let mut fields = request.query();
    let is_charset_known = fields.contains_key("charset");
    fields.extend(request.form());
    let method = fields.get("method").cloned().unwrap_or_default();
    let call = match &*method {
        _ if request.path() != "/gateway.do" => return Response::new(404, "<html></html>"),
        _ if !is_charset_known => return unsigned("isv.invalid-signature"),
        "alipay.trade.query" => "query",
        "alipay.trade.close" => "close",
        "alipay.trade.refund" => "refund",
        "alipay.trade.fastpay.refund.query" => "refund_query",
        "alipay.data.dataservice.bill.downloadurl.query" => "bill",
        _ => return unsigned("isv.invalid-method"),
    };
    let content = match check_call(&fields) {
        Ok(content) => content,
        Err(code) => return unsigned(code),
    };
    let (fault, id) = (books.take_call(call), text(&content["out_trade_no"]));
    let answer = match (fault, call) {
        (Some(Fault::Refused(code)), _) => Err(code),
        (Some(Fault::Idle), _) => Ok(json!({"out_trade_no": id, "fund_change": "N"})),
        (_, "bill") => bill::address(books, &content, request.header("host").unwrap_or_default()),
        _ if !books.trades.contains_key(id) => Err("ACQ.TRADE_NOT_EXIST"),
        (_, "query") => Ok(describe(books, id)),
        (_, "close") => close(books, id),
        (_, "refund") => refund(books, id, &content),
        _ => Ok(find_refund(books, &content)),
    };
    let fields = match answer {
        Ok(fields) => changed(fields, &json!({"code": "10000", "msg": "Success"})),
        Err(code) => refusal(code),
    };
    // Whoever writes the fields out again to verify them gets other spaces and escapes.
    let signed = format!("{fields:#}").replace('\n', "").replace('/', "\\/");
    let signature = match fault {
        Some(Fault::LostReply) => return bad_gateway(),
        Some(Fault::Garbled) => PROVIDER_KEY.sign("{}"),
        _ => PROVIDER_KEY.sign(&signed),
    };
    let name = method.replace('.', "_");
    Response::new(200, format!(r#"{{"{name}_response":{signed},"sign":"{signature}"}}"#))
}

fn refusal(code: &str) -> Value {
    json!({"code": "40004", "msg": "Business Failed", "sub_code": code, "sub_msg": "买家159****5620"})
}

fn unsigned(code: &str) -> Response {
    Response::json(200, &json!({"error_response": refusal(code)}))
}

fn close(books: &mut Books, id: &str) -> Answer {
    if status(books, id) != "WAIT_BUYER_PAY" {
        return Err("ACQ.TRADE_STATUS_ERROR");
    }
    books.trades.get_mut(id).unwrap().is_closed = true;
    Ok(json!({"out_trade_no": id}))
}

fn refund(books: &mut Books, trade: &str, content: &Value) -> Answer {
    let id = content["out_request_no"].as_str().ok_or("ACQ.INVALID_PARAMETER")?;
    let fen = parse_yuan(&content["refund_amount"]).ok_or("ACQ.INVALID_PARAMETER")?;
    if status(books, trade) == "TRADE_FINISHED" {
        return Err("ACQ.TRADE_HAS_FINISHED");
    }
    let (at, notify_url) = (books.clock.now(), String::new());
    let refund = Refund { trade: trade.to_owned(), fen, at, notify_url, status: "SUCCESS" };
    let is_new = books.refund(id, refund, 3).map_err(|cause| match cause {
        Unrefundable::Unpaid => "ACQ.TRADE_STATUS_ERROR",
        Unrefundable::TooMuch => "ACQ.REFUND_AMT_NOT_EQUAL_TOTAL",
        Unrefundable::TooSoon => "ACQ.SYSTEM_ERROR",
        Unrefundable::Different => "ACQ.DISCORDANT_REPEAT_REQUEST",
    })?;
    Ok(json!({"out_trade_no": trade, "fund_change": if is_new { "Y" } else { "N" }}))
}

/// The query succeeds for a refund that was never made, too.
fn find_refund(books: &Books, content: &Value) -> Value {
    match books.refunds.get(text(&content["out_request_no"])) {
        Some(_) => changed(content.clone(), &json!({"refund_status": "REFUND_SUCCESS"})),
        None => json!({}),
    }
}
