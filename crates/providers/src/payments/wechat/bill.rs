//! A day's trades: a header, rows whose every field starts with a backtick, and then totals.

use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use onsale_engine::values::Day;
use reqwest::Url;

use super::Wechat;
use crate::payments::china::{BillLayout, beijing, download, machine_time};
use crate::{Failure, Movement};

const LAYOUT: BillLayout = BillLayout {
    kind: "交易状态",
    payment_kind: "SUCCESS",
    refund_kinds: &["REFUND", "REVOKED"],
    at: "交易时间",
    payment_id: "商户订单号",
    refund_id: "商户退款单号",
    paid: "订单金额",
    refunded: "申请退款金额",
};
/// Older accounts get a table without the columns at the end.
const EARLY_LAYOUT: BillLayout =
    BillLayout { paid: "总金额", refunded: "退款金额", ..LAYOUT };
const REFUND_STATUS: &str = "退款状态";

impl Wechat {
    pub(super) async fn bill(&self, day: Day) -> Result<Vec<Movement>, Failure> {
        let path = format!("/v3/bill/tradebill?bill_date={}&bill_type=ALL", day.date());
        let fields = match self.call(&path, None).await? {
            Ok(fields) => fields,
            Err(code) => return self.without_bill(day, &code),
        };
        let url = fields["download_url"].as_str().and_then(|url| Url::parse(url).ok());
        let url = url.ok_or_else(|| self.endpoint.error("the reply has no address of a bill"))?;
        let hash = fields["hash_value"].as_str().unwrap_or_default().to_owned();
        let read = move |bytes: &[u8]| read_table(bytes, &hash);
        Ok(download(&self.endpoint, self.request(url, None), read).await?)
    }

    fn without_bill(&self, day: Day, code: &str) -> Result<Vec<Movement>, Failure> {
        let is_over = day < beijing().day(machine_time());
        match code {
            "NO_STATEMENT_EXIST" => Ok(Vec::new()),
            _ if code == "STATEMENT_CREATING" || code == "INVALID_REQUEST" && !is_over => {
                let problem = format!(
                    "the bill for {} is not ready; ask after 10:00 of the next day, Beijing time",
                    day.date()
                );
                Err(self.endpoint.error(problem).into())
            }
            _ => Err(self.refusal(code)),
        }
    }
}

/// The file is not signed, but the reply that gave its hash was.
fn read_table(bytes: &[u8], hash: &str) -> Result<Vec<Movement>, String> {
    if !hex::encode(digest(&SHA1_FOR_LEGACY_USE_ONLY, bytes)).eq_ignore_ascii_case(hash) {
        return Err("the bill does not match its hash; try again".into());
    }
    let text = String::from_utf8_lossy(bytes);
    let mut lines = text.trim_start_matches('\u{feff}').lines();
    let header: Vec<_> = lines.next().unwrap_or_default().split(',').collect();
    let status = header.iter().position(|column| *column == REFUND_STATUS);
    let status = status.ok_or_else(|| format!("the bill has no `{REFUND_STATUS}`"))?;
    let layout = if header.contains(&LAYOUT.paid) { LAYOUT } else { EARLY_LAYOUT };
    let mut movements = Vec::new();
    for (line, number) in lines.take_while(|line| !line.starts_with("总交易单数")).zip(1..) {
        // A field can hold commas, so only one before a backtick ends it.
        let row: Vec<_> = line.trim_start_matches('`').split(",`").collect();
        let movement = layout.read(&header, &row, number)?;
        // A refund is listed on the day that it was asked for, whatever became of it.
        movements.extend((row[status] != "FAIL").then_some(movement));
    }
    Ok(movements)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_older_accounts_bill_is_read_by_its_own_columns() {
        let bill = "交易时间,商户订单号,交易状态,总金额,商户退款单号,退款金额,退款状态\r\n\
            `2030-03-01 10:00:00,`A_1,`SUCCESS,`553.00,`0,`0.00,`\r\n\
            `2030-03-01 11:00:00,`A_1,`REFUND,`0.00,`A_1_R1,`525.50,`SUCCESS\r\n\
            总交易单数,总交易额\r\n`2,`553.00\r\n";
        let hash = hex::encode(digest(&SHA1_FOR_LEGACY_USE_ONLY, bill.as_bytes()));
        let rows = read_table(bill.as_bytes(), &hash).unwrap();
        assert_eq!(
            Vec::from_iter(rows.iter().map(|row| (&*row.id, row.is_refund, row.amount.0))),
            [("A_1", false, 55_300), ("A_1_R1", true, 52_550)]
        );
    }
}
