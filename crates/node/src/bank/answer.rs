//! Reads the bank's answer into rows, as far as that can be done without the orders.

use std::collections::HashMap;
use std::fmt::Display;

use onsale_catalog::{Sheet, SheetRow};
use onsale_engine::values::TradeId;

use super::BankError;
use super::config::{BankConfig, folded};
use super::totals::TotalsRow;

/// The largest batch, with room for headings and totals on its pages.
const MOST_ROWS: usize = 250_000;
const NAME: &str = "The answer";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verdict {
    Paid,
    Failed,
    Returned,
}

pub(super) struct Row {
    pub line: usize,
    pub id: TradeId,
    /// None while the bank is still working on it.
    pub verdict: Option<Verdict>,
    /// These two are as written, since only the order knows the currency.
    pub amount: String,
    pub currency: String,
}

#[derive(Default)]
pub(super) struct Answer {
    pub rows: Vec<Row>,
    pub totals: Vec<TotalsRow>,
}

pub(super) fn refusal(line: usize, problem: impl Display) -> BankError {
    BankError::BadFile(format!("{NAME} line {line}: {problem}"))
}

/// Banks put one of these before a value to keep a spreadsheet from reading a number.
fn cell(row: &SheetRow, column: usize) -> Result<&str, BankError> {
    let text = row.cell(column).map_err(|cause| refusal(row.line, cause))?;
    Ok(text.trim_start_matches(['\'', '`']))
}

impl Answer {
    pub fn read(
        config: &BankConfig,
        bytes: &[u8],
        encoding: Option<&str>,
    ) -> Result<Answer, BankError> {
        let names = &config.answer;
        let required = [&*names.reference, &names.amount, &names.status];
        let encoding = Some(encoding.unwrap_or(&config.encoding));
        let sheet = Sheet::read(NAME, bytes, encoding, &required, MOST_ROWS).map_err(|error| {
            let error = error.or_name_encoding("name its encoding, as in --encoding GB18030");
            BankError::BadFile(error.to_string())
        })?;
        let [reference, amount, status] =
            required.map(|names| sheet.column(names).expect("the header has it"));
        let (currency, verdicts) = (sheet.column(&names.currency), names.verdicts());

        let (mut answer, mut lines) =
            (Answer::default(), HashMap::with_capacity(sheet.rows().len()));
        for row in sheet.rows() {
            let line = row.line;
            let (written, amount_text) = (cell(row, reference)?, cell(row, amount)?);
            let (id, word) = (TradeId::parse(written), cell(row, status)?);
            let is_note = id.is_none() && amount_text.is_empty() && word.is_empty();
            if let Some(cause) = row.fault().filter(|_| !is_note) {
                return Err(refusal(line, cause));
            }
            let Some(id) = id else {
                let cells = (0..sheet.headings().len()).filter(|&column| column != amount);
                let others: Vec<_> = cells.filter_map(|column| cell(row, column).ok()).collect();
                match TotalsRow::read(line, &others, amount_text, &names.total) {
                    Some(totals) if !verdicts.contains_key(&folded(word)) => {
                        answer.totals.push(totals)
                    }
                    _ if is_note || written == sheet.headings()[reference] => {}
                    _ => {
                        let problem = "the reference is missing or is not one of ours, which are \
                                       like KDR000000042_1_9F3A1C; correct it, or remove the row";
                        return Err(refusal(line, problem));
                    }
                }
                continue;
            };
            if let Some(first) = lines.insert(id, line) {
                let problem = format!("{id} is already on line {first}; remove one of the two");
                return Err(refusal(line, problem));
            }
            let Some(&verdict) = verdicts.get(&folded(word)) else {
                let known = verdicts.keys().map(String::as_str).collect::<Vec<_>>().join(", ");
                let problem = format!(
                    "the status is none of {known}; correct it, or add the bank's word to \
                     [bank.answer] in the server's configuration"
                );
                return Err(refusal(line, problem));
            };
            let currency = currency.map_or(Ok(""), |column| cell(row, column))?.to_owned();
            answer.rows.push(Row { line, id, verdict, amount: amount_text.to_owned(), currency });
        }
        Ok(answer)
    }
}
