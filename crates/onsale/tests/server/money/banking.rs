//! What buyers, staff and the bank do around a batch.

use reqwest::Method;
use serde_json::json;

use crate::harness::*;

/// Debits for the gala can wait until 19:30 on 8 March.
pub const BANK: &str = "bank = { cut_off = '48h', per_person = 2, per_offer = 5000 }";
pub const PAST_THE_CUT_OFF: u32 = 8 * DAY;
pub const ACCOUNT: &str = "0622202100112345678";

pub fn gala_by_bank(capacity: u32) -> Server {
    gala_with(BANK, &format!("capacity = {capacity}"))
}

/// With a totals row. Each row is for 100.00.
pub fn answer_file(rows: &[(&str, &str)]) -> String {
    let lines = rows.iter().map(|(reference, status)| format!("{reference},100.00,{status}\n"));
    let (lines, count) = (lines.collect::<String>(), rows.len());
    format!("reference,amount,status\n{lines}total {count},{}.00,\n", count * 100)
}

impl Client {
    pub fn agree_to_debit(&self, order: &Reply) -> Reply {
        let agreement = json!({"method": "bank", "account": ACCOUNT, "bank": "工商银行"});
        self.post(&format!("/v1/orders/{}/confirm", order.id()), &agreement)
    }

    #[track_caller]
    pub fn order_by_debit(&self, form: &Form) -> Reply {
        let order = self.hold(form);
        self.agree_to_debit(&order).is(200);
        order
    }

    pub fn fetch_batch(&self, number: u64) -> Reply {
        self.staff().get(&format!("/v1/bank/batches/{number}/file"))
    }

    /// Makes the next batch of `debits` or `refunds`, and gives the references in its file.
    #[track_caller]
    pub fn send_batch(&self, kind: &str) -> Vec<String> {
        let batch = self.staff().post("/v1/bank/batches", &json!({"kind": kind})).is(201);
        let file = self.fetch_batch(batch["batch"].as_u64().unwrap()).is(200).body;
        let rows = file.lines().skip(1).take(batch["count"].as_u64().unwrap() as usize);
        rows.map(|row| row.split(',').next().unwrap().to_owned()).collect()
    }

    pub fn import(&self, query: &str, file: impl Into<Vec<u8>>) -> Reply {
        self.staff().send(Method::POST, &format!("/v1/bank/answers?{query}"), file)
    }

    #[track_caller]
    pub fn bank_answers(&self, rows: &[(&str, &str)]) -> String {
        self.import("", answer_file(rows)).effects()
    }

    /// Gives the order and its debit's reference.
    #[track_caller]
    pub fn buy_by_debit(&self) -> (Reply, String) {
        let order = self.order_by_debit(&Form::new(GALA));
        let debit = self.send_batch("debits").remove(0);
        assert_eq!(self.bank_answers(&[(&debit, "paid")]), "1 settled");
        (order, debit)
    }
}

impl Reply {
    /// Of an import, like `2 settled, 1 released`.
    #[track_caller]
    pub fn effects(self) -> String {
        let summary = self.is(200);
        let each = summary.list("effects").iter();
        let each = each.map(|one| format!("{} {}", one["count"], text(&one["effect"])));
        each.collect::<Vec<_>>().join(", ")
    }
}
