//! What an accountant reads: exports, receipts and the differences that reconciling finds.

use std::collections::BTreeMap;

use serde_json::json;

use crate::harness::*;

pub type Table = Vec<BTreeMap<String, String>>;

/// Two tickets cost 204.00, and refunding one costs 10.00.
pub const TAXED: &str = "booking_fee = '2.00'\nticket_fee = '1.00'\ntax = '9%'\nfee_tax = '6%'\n\
                         refund_fees = { steps = [{ fee = '10%' }] }";

pub fn table(csv: &str) -> Table {
    csv::Reader::from_reader(csv.as_bytes()).deserialize().map(Result::unwrap).collect()
}

/// Each row as the cells of `columns` that are not blank, with spaces between them.
pub fn shown(rows: &Table, columns: &[&str]) -> Vec<String> {
    let line = |row: &BTreeMap<String, String>| {
        let cells = columns.iter().map(|&column| &*row[column]).filter(|cell| !cell.is_empty());
        cells.collect::<Vec<_>>().join(" ")
    };
    rows.iter().map(line).collect()
}

pub fn minor_units(amount: &str) -> i64 {
    amount.replace('.', "").parse().unwrap()
}

/// The columns that tell one difference from another.
pub const FOUND: [&str; 4] = ["difference", "type", "provider_amount", "ledger_amount"];

/// What a run of `reconcile` said.
pub struct Verdict {
    pub differences: Table,
    pub summary: String,
}

impl Server {
    #[track_caller]
    pub(super) fn exported(&self, arguments: &[&str]) -> Table {
        table(&self.run(&[&["export"], arguments].concat()).succeeds())
    }

    /// Debits less credits, in minor units, of the accounts that have any.
    pub(super) fn balances(&self, currency: &str) -> Vec<String> {
        let mut accounts = BTreeMap::<String, i64>::new();
        for entry in self.exported(&["ledger"]).iter().filter(|row| row["currency"] == currency) {
            let amount = minor_units(&entry["amount"]);
            *accounts.entry(entry["debit"].clone()).or_default() += amount;
            *accounts.entry(entry["credit"].clone()).or_default() -= amount;
        }
        let open = accounts.iter().filter(|(_, balance)| **balance != 0);
        open.map(|(account, balance)| format!("{account} {balance}")).collect()
    }

    /// Checks that it exits with 0 exactly if it `passes`.
    #[track_caller]
    pub(super) fn reconciled(&self, arguments: &[&str], passes: bool) -> Verdict {
        let finished = self.run(&[&["reconcile"], arguments].concat());
        let differences = table(finished.printed());
        match passes {
            true => drop(finished.succeeds()),
            false => finished.fails(&["error: differences"]),
        }
        Verdict { differences, summary: self.site.read("command.err") }
    }
}

impl Client {
    #[track_caller]
    pub(super) fn receipts(&self, order: &Reply) -> Reply {
        self.get(&format!("/v1/orders/{}/receipts", order.id())).is(200)
    }

    #[track_caller]
    pub(super) fn hand_in(&self, order: &Reply, index: usize) -> Reply {
        let tickets = json!({"tickets": [order["tickets"][index]["ticket"]]});
        self.post(&format!("/v1/orders/{}/cancel", order.id()), &tickets).is(200)
    }
}
