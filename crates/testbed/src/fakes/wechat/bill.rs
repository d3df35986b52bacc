//! The table of a day's trades.

use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use serde_json::json;

use super::Wechat;
use super::calls::Answer;
use crate::fakes::wallet::books::{local_time, yuan};
use crate::fakes::wallet::{Books, Fault};
use crate::fakes::{Request, Response};

const HEADER: &str = "交易时间,公众账号ID,商户号,特约商户号,设备号,微信订单号,商户订单号,用户标识,交易类型,\
    交易状态,付款银行,货币种类,应结订单金额,代金券金额,微信退款单号,商户退款单号,退款金额,充值券退款金额,\
    退款类型,退款状态,商品名称,商户数据包,手续费,费率,订单金额,申请退款金额,费率备注";
const TOTALS: &str =
    "总交易单数,应结订单总金额,退款总金额,充值券退款总金额,手续费总金额,订单总金额,申请退款总金额";

pub(super) fn address(books: &Books, request: &Request) -> Answer {
    let date = request.query().remove("bill_date").ok_or("PARAM_ERROR")?;
    if *date >= local_time(books.clock.now())[..10] {
        return Err("INVALID_REQUEST");
    } else if !books.has_bill(&date) {
        return Err("STATEMENT_CREATING");
    } else if books.entries(&date).is_empty() {
        return Err("NO_STATEMENT_EXIST");
    }
    let host = request.header("host").unwrap_or_default();
    Ok(json!({
        "hash_type": "SHA1",
        "hash_value": hex::encode(digest(&SHA1_FOR_LEGACY_USE_ONLY, table(books, &date).as_bytes())),
        "download_url": format!("http://{host}/v3/billdownload/file?token={date}"),
    }))
}

pub(super) fn download(books: &mut Books, request: &Request) -> Response {
    let table = table(books, &request.query()["token"]);
    match books.take_call("download") {
        Some(Fault::Garbled) => Response::new(200, table.replace(".00", ".01")),
        _ => Response::new(200, table),
    }
}

fn table(books: &Books, date: &str) -> String {
    let (mut table, entries) = (format!("\u{feff}{HEADER}\r\n"), books.entries(date));
    for &(at, id, trade, refund) in &entries {
        let (state, paid, refund_id, refunded, status) = match refund {
            Some((id, refund)) => {
                ("REFUND", 0, id, refund.fen, refund.status.replace("CLOSED", "FAIL"))
            }
            None => ("SUCCESS", trade.fen, "0", 0, String::new()),
        };
        let (at, paid, refunded) = (local_time(at), yuan(paid), yuan(refunded));
        let [app, merchant, buyer] = [Wechat::APP_ID, Wechat::MCHID, Wechat::OPENID];
        table += &format!(
            "`{at},`{app},`{merchant},`0,`,`{},`{id},`{buyer},`NATIVE,`{state},`OTHERS,`CNY,`0.01,\
             `0.00,`0,`{refund_id},`0.01,`0.00,`,`{status},`{},`a\\,b,`0.00000,`0.60%,`{paid},\
             `{refunded},`\r\n",
            trade.reference, trade.subject
        );
    }
    table + &format!("{TOTALS}\r\n`{},`0.00,`0.00,`0.00,`0.00000,`0.00,`0.00\r\n", entries.len())
}
