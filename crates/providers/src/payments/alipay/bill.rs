//! A day's trades: a zip file of two tables in GBK, of which one is only a summary.

use std::io::{Cursor, Read};

use onsale_engine::values::Day;
use reqwest::Url;
use serde_json::json;
use zip::ZipArchive;

use super::Alipay;
use crate::payments::china::{BillLayout, beijing, download, machine_time};
use crate::{Failure, Movement};

const LAYOUT: BillLayout = BillLayout {
    kind: "业务类型",
    payment_kind: "交易",
    refund_kinds: &["退款"],
    at: "完成时间",
    payment_id: "商户订单号",
    refund_id: "退款批次号/请求号",
    paid: "订单金额（元）",
    refunded: "订单金额（元）",
};
/// On the next day. Bills are made in its morning.
const SURELY_READY_HOUR: i8 = 12;

impl Alipay {
    pub(super) async fn bill(&self, day: Day) -> Result<Vec<Movement>, Failure> {
        let content = json!({"bill_type": "trade", "bill_date": day.date().to_string()});
        let fields =
            match self.call("alipay.data.dataservice.bill.downloadurl.query", &content).await? {
                Ok(fields) => fields,
                Err(code) => return self.without_bill(day, &code),
            };
        let url = fields["bill_download_url"].as_str().and_then(|url| Url::parse(url).ok());
        let url = match url {
            Some(url) => url,
            None if fields["bill_file_code"] == "EMPTY_DATA_WITH_BILL_FILE" => {
                return Ok(Vec::new());
            }
            None => return Err(self.endpoint.error("the reply has no address of a bill").into()),
        };
        Ok(download(&self.endpoint, self.endpoint.get(url), read_archive).await?)
    }

    fn without_bill(&self, day: Day, code: &str) -> Result<Vec<Movement>, Failure> {
        let is_due = beijing().at_hour(day.plus(1), SURELY_READY_HOUR) <= machine_time();
        match code.trim_start_matches("isp.").to_ascii_uppercase().as_str() {
            "NO_BILL_DATA" => Ok(Vec::new()),
            // It is said both of a day without trades and of a bill that is still to come.
            "BILL_NOT_EXIST" if is_due => Ok(Vec::new()),
            "BILL_NOT_EXIST" | "INVAILID_ARGUMENTS" | "INVALID_ARGUMENTS" if !is_due => {
                let problem = format!(
                    "the bill for {} is not ready; ask after noon of the next day, Beijing time",
                    day.date()
                );
                Err(self.endpoint.error(problem).into())
            }
            _ => Err(self.refusal(code)),
        }
    }
}

fn read_archive(zipped: &[u8]) -> Result<Vec<Movement>, String> {
    const DAMAGED: &str = "the bill is not a whole zip file; try again";
    let mut archive = ZipArchive::new(Cursor::new(zipped)).map_err(|_| DAMAGED)?;
    let (mut movements, mut room) = (None::<Vec<Movement>>, BillLayout::MAX_BYTES);
    for index in 0..archive.len() {
        let (file, mut bytes) = (archive.by_index(index).map_err(|_| DAMAGED)?, Vec::new());
        file.take(room as u64 + 1).read_to_end(&mut bytes).map_err(|_| DAMAGED)?;
        room = room.checked_sub(bytes.len()).ok_or("the bill is over 1 GiB")?;
        if let Some(rows) = read_table(&encoding_rs::GBK.decode(&bytes).0)? {
            movements.get_or_insert_default().extend(rows);
        }
    }
    Ok(movements.ok_or("the bill has no table of trades")?)
}

/// None for the summary.
fn read_table(text: &str) -> Result<Option<Vec<Movement>>, String> {
    let mut reader = csv::ReaderBuilder::new();
    let mut reader = reader.comment(Some(b'#')).flexible(true).from_reader(text.as_bytes());
    let header = reader.headers().map_err(|_| "the bill is not a table")?.clone();
    let header: Vec<_> = header.iter().collect();
    if !header.iter().any(|column| column.trim() == LAYOUT.payment_id) {
        return Ok(None);
    }
    let rows = reader.records().zip(1..).map(|(row, number)| {
        let row = row.map_err(|_| format!("row {number} of the bill is unreadable"))?;
        LAYOUT.read(&header, &row.iter().collect::<Vec<_>>(), number)
    });
    rows.collect::<Result<_, _>>().map(Some)
}
