//! The zip file of a day's trades.

use std::io::{Cursor, Write};

use serde_json::{Value, json};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::fakes::Response;
use crate::fakes::wallet::books::{local_time, yuan};
use crate::fakes::wallet::{Books, Fault, text};

const HEADER: &str = "支付宝交易号,商户订单号,业务类型,商品名称,创建时间,完成时间,门店编号,门店名称,操作员,\
    终端号,对方账户,订单金额（元）,商家实收（元）,支付宝红包（元）,集分宝（元）,支付宝优惠（元）,商家优惠（元）,\
    券核销金额（元）,券名称,商家红包消费金额（元）,卡消费金额（元）,退款批次号/请求号,服务费（元）,分润（元）,备注";
const SUMMARY: &str =
    "#支付宝业务汇总查询\r\n门店编号,门店名称,交易订单总笔数,订单金额（元）\r\n合计,,1,1.00\r\n";

pub(super) fn address(books: &Books, content: &Value, host: &str) -> Result<Value, &'static str> {
    let date = text(&content["bill_date"]);
    if content["bill_type"] != "trade" || date.len() != 10 {
        Err("INVAILID_ARGUMENTS")
    } else if !books.has_bill(date) {
        Err("isp.bill_not_exist")
    } else if books.entries(date).is_empty() {
        Err("NO_BILL_DATA")
    } else {
        Ok(json!({"bill_download_url": format!("http://{host}/bills/{date}")}))
    }
}

pub(super) fn download(books: &mut Books, date: &str) -> Response {
    let mut table = format!("#支付宝业务明细查询\r\n#------业务明细列表------\r\n{HEADER}\r\n");
    for (at, id, trade, refund) in books.entries(date) {
        let (kind, sum, refund_id) = match refund {
            Some((id, refund)) => ("退款", format!("-{}", yuan(refund.fen)), id),
            None => ("交易", yuan(trade.fen), ""),
        };
        let [opened, done] = [trade.opened_at, at].map(local_time);
        table += &format!(
            "{}\t,{id}\t,{kind}\t,{},{opened},{done},\t,\t,\t,\t,*伟(159****5620)\t,{sum},0.01,\
             0.00,0.00,0.00,0.00,0.00,,0.00\t,0.00,{refund_id}\t,-0.01,0.00,\r\n",
            trade.reference, trade.subject
        );
    }
    table += "#------业务明细列表结束------\r\n#导出时间：[2030年03月02日 09:00:00]\r\n";
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, text) in [("业务明细(汇总).csv", SUMMARY), ("业务明细.csv", &table)] {
        archive.start_file(name, SimpleFileOptions::default()).unwrap();
        archive.write_all(&encoding_rs::GBK.encode(text).0).unwrap();
    }
    let mut bytes = archive.finish().unwrap().into_inner();
    if books.take_call("download") == Some(Fault::Garbled) {
        bytes.truncate(bytes.len() / 2);
    }
    Response::new(200, bytes)
}
