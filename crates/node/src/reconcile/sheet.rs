//! Reads a statement that staff bring, as CSV or xlsx.

use std::collections::BTreeSet;
use std::fmt::Display;

use jiff::fmt::temporal::Pieces;
use jiff::tz::Offset;
use onsale_catalog::{Sheet, SheetRow, parse_date};
use onsale_engine::values::{Amount, Currency, Day};

use super::names::{Name, Row};
use super::{Stated, StatedAt};
use crate::bank::amounts::{names_currency, read_amount};

const NAME: &str = "The statement";
const MOST_ROWS: usize = 1_000_000;

/// All of these that it has are read, and the most exact id counts.
const ID: &str = "trade_id|reference|order|order_number|id|description|商户订单号|企业流水号|\
                  业务参考号|订单号|摘要|附言|备注";
const AMOUNT: &str = "amount|金额|交易金额|credit|收入|收入金额|贷方金额";
/// Beside a column of money that came in.
const PAID_OUT: &str = "debit|支出|支出金额|借方金额";
const KIND: &str = "type|类型|收支|收支类型";
const CURRENCY: &str = "currency|币种";
const DATE: &str = "date|at|time|日期|交易日期|时间|交易时间";

const PAYMENTS: [&str; 7] = ["payment", "sale", "in", "收入", "收款", "支付", "代扣"];
const REFUNDS: [&str; 6] = ["refund", "return", "out", "支出", "退款", "退回"];

pub struct StatementFile {
    pub bytes: Vec<u8>,
    pub encoding: Option<String>,
    /// Of the rows that name none.
    pub currency: Option<Currency>,
}

pub(super) struct Statement {
    pub rows: Vec<Row>,
    /// The first and the last that its rows have, or why those are not known.
    pub days: Result<(Day, Day), String>,
    /// From UTC, if all its times state the same.
    pub offset: Option<Offset>,
}

struct Reader<'a> {
    sheet: &'a Sheet,
    ids: Vec<usize>,
    amount: usize,
    paid_out: Option<usize>,
    kind: Option<usize>,
    currency: Option<usize>,
    /// Those that the rows may be in, unless they say.
    currencies: &'a [Currency],
}

impl StatementFile {
    /// `sold_in` has the currencies of the catalogs.
    pub(super) fn read(&self, sold_in: &[Currency]) -> Result<Statement, String> {
        let sheet =
            Sheet::read(NAME, &self.bytes, self.encoding.as_deref(), &[ID, AMOUNT], MOST_ROWS);
        let sheet = &sheet.map_err(|error| {
            error.or_name_encoding("name its encoding, as in --encoding GB18030").to_string()
        })?;
        let reader = Reader {
            sheet,
            ids: ID.split('|').filter_map(|name| sheet.column(name)).collect(),
            amount: sheet.column(AMOUNT).expect("the header has it"),
            paid_out: sheet.column(PAID_OUT),
            kind: sheet.column(KIND),
            currency: sheet.column(CURRENCY),
            currencies: if self.currency.is_some() { self.currency.as_slice() } else { sold_in },
        };
        let (mut rows, mut days, date) = (Vec::new(), Ok(None), sheet.column(DATE));
        let mut offsets = BTreeSet::new();
        for written in sheet.rows() {
            let Some(row) = reader.row(written)? else { continue };
            rows.push(row);
            offsets.insert(reader.cell(written, date).ok().and_then(offset_in));
            if let (Ok(known), Some(date)) = (&days, date) {
                let (first, last) = known.unwrap_or((Day(i32::MAX), Day(i32::MIN)));
                days = reader.day(written, date).map(|day| Some((day.min(first), day.max(last))));
            }
        }
        let lack = if rows.is_empty() { "below its header" } else { "with a `date`" };
        let days = days.and_then(|days| days.ok_or(format!("{NAME} has no rows {lack}")));
        let offset = offsets.pop_first().flatten().filter(|_| offsets.is_empty());
        Ok(Statement { rows, days, offset })
    }
}

fn offset_in(time: &str) -> Option<Offset> {
    Pieces::parse(time).ok()?.to_numeric_offset()
}

impl Reader<'_> {
    fn error(&self, row: &SheetRow, column: usize, problem: impl Display) -> String {
        format!("{NAME} line {} ({}): {problem}", row.line, self.sheet.headings()[column])
    }

    /// Banks put a mark before a value to keep a spreadsheet from reading a number.
    fn cell<'a>(&self, row: &'a SheetRow, column: Option<usize>) -> Result<&'a str, String> {
        let Some(column) = column else { return Ok("") };
        let text = row.cell(column).map_err(|cause| self.error(row, column, cause))?;
        Ok(text.trim_start_matches(['\'', '`']))
    }

    /// None for a note, a total, or the header on another page.
    fn row(&self, row: &SheetRow) -> Result<Option<Row>, String> {
        let (name, id) = self.id(row)?;
        let (came_in, paid_out) =
            (self.cell(row, Some(self.amount))?, self.cell(row, self.paid_out)?);
        let is_total = |column| row.says_total(column);
        let is_other = came_in.is_empty() && paid_out.is_empty()
            || came_in == self.sheet.headings()[self.amount]
            || (0..self.sheet.headings().len()).any(is_total);
        if name.order().is_none() && is_other {
            return Ok(None);
        }
        if let Some(cause) = row.fault() {
            return Err(format!("{NAME} line {}: {cause}", row.line));
        }
        let currency = self.currency(row)?;
        let (is_refund, amount) = self.sum(row, currency)?;
        let place = StatedAt::Line(row.line);
        Ok(Some(Row {
            name,
            stated: Stated { id: id.to_owned(), is_refund, amount, currency, place },
        }))
    }

    /// A spreadsheet's damage to the provider's own long number matters only if ours is absent.
    fn id<'a>(&self, row: &'a SheetRow) -> Result<(Name, &'a str), String> {
        let cells = || self.ids.iter().map(|&column| self.cell(row, Some(column)));
        let names = cells().flatten().filter(|id| !id.is_empty()).map(|id| (Name::written(id), id));
        let best = names.min_by_key(|(name, _)| name.rank()).unwrap_or((Name::Other, ""));
        match cells().find_map(Result::err) {
            Some(damage) if best.0.order().is_none() => Err(damage),
            _ => Ok(best),
        }
    }

    fn currency(&self, row: &SheetRow) -> Result<Currency, String> {
        match (self.cell(row, self.currency)?, self.currencies, self.currency) {
            ("", &[only], _) => Ok(only),
            ("", ..) | (.., None) => Err(format!(
                "{NAME} line {}: it names no currency; give that with --currency",
                row.line
            )),
            (text, known, Some(column)) => Currency::from_code(text)
                .or_else(|| known.iter().copied().find(|&one| names_currency(text, one)))
                .ok_or_else(|| self.error(row, column, "write the currency's code, like CNY")),
        }
    }

    /// Whether it went back, and how much.
    fn sum(&self, row: &SheetRow, currency: Currency) -> Result<(bool, Amount), String> {
        let amount = |column: usize| match self.cell(row, Some(column))? {
            "" | "-" => Ok(None),
            text => read_amount(text, currency).map(Some).ok_or_else(|| {
                let example = currency.format(Amount(12_500));
                self.error(
                    row,
                    column,
                    format!("write an amount of {} like {example}", currency.code()),
                )
            }),
        };
        let paid_out = self.paid_out.map(amount).transpose()?.flatten();
        let signed = match (amount(self.amount)?, paid_out.map(|out| Amount(-out.0.abs()))) {
            (Some(sum), None | Some(Amount::ZERO)) | (None | Some(Amount::ZERO), Some(sum)) => sum,
            (None, None) => return Err(self.error(row, self.amount, "it is blank; fill it in")),
            _ => return Err(self.error(row, self.amount, "money goes in and out; use two rows")),
        };
        let is_negative = signed < Amount::ZERO;
        let is_refund = match (&*self.cell(row, self.kind)?.to_lowercase(), self.kind) {
            ("", _) | (_, None) => is_negative,
            (word, _) if REFUNDS.contains(&word) => true,
            (word, _) if PAYMENTS.contains(&word) && !is_negative => false,
            (_, Some(column)) => {
                let remedy = "write `refund` or, if the amount is not negative, `payment`; or \
                              remove the column, and let a minus sign mark refunds";
                return Err(self.error(row, column, remedy));
            }
        };
        Ok((is_refund, Amount(signed.0.abs())))
    }

    fn day(&self, row: &SheetRow, column: usize) -> Result<Day, String> {
        let date = self.cell(row, Some(column))?.split([' ', 'T']).next().unwrap_or_default();
        let remedy = "write a real date with the year first, like 2030-03-01";
        parse_date(date).ok_or_else(|| self.error(row, column, remedy))
    }
}
