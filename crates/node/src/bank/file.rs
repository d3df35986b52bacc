//! Writes a batch as the bank wants it.

use std::borrow::Cow;

use encoding_rs::Encoding;
use onsale_engine::records::{BankBatch, BatchKind};
use onsale_engine::values::Amount;
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, XlsxError};
use serde::Deserialize;

use super::BankError;
use super::config::{BankConfig, Field};

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum FileFormat {
    #[default]
    Csv,
    Xlsx,
}

/// Neither name starts like a formula: that is refused when the buyer agrees.
pub(super) struct Transfer {
    pub reference: String,
    pub amount: Amount,
    pub account: String,
    pub holder: String,
    pub bank: String,
}

enum Cell<'a> {
    Text(Cow<'a, str>),
    Money(Amount),
}

pub(super) fn write(
    config: &BankConfig,
    batch: BankBatch,
    transfers: &[Transfer],
    format: FileFormat,
) -> Result<Vec<u8>, BankError> {
    let (columns, currency) = (config.columns(batch.kind), batch.currency.code());
    let kind = if batch.kind == BatchKind::Debits { "debit" } else { "refund" };
    let headings = columns.iter().map(|(_, heading)| Cell::Text(heading.into())).collect();
    let rows = transfers.iter().map(|transfer| {
        let cells = columns.iter().map(|(field, _)| match field {
            Field::Reference => Cell::Text((&transfer.reference).into()),
            Field::Kind => Cell::Text(kind.into()),
            Field::Account => Cell::Text((&transfer.account).into()),
            Field::Holder => Cell::Text((&transfer.holder).into()),
            Field::Bank => Cell::Text((&transfer.bank).into()),
            Field::Amount => Cell::Money(transfer.amount),
            Field::Currency => Cell::Text(currency.into()),
        });
        cells.collect()
    });
    let totals = columns.iter().map(|(field, _)| match field {
        Field::Reference => {
            Cell::Text(format!("{} {}", config.answer.total[0], batch.count).into())
        }
        Field::Amount => Cell::Money(batch.total),
        _ => Cell::Text("".into()),
    });
    let rows =
        [headings].into_iter().chain(rows).chain(config.totals_row.then(|| totals.collect()));
    match format {
        FileFormat::Csv => encode(config.file_encoding(), delimited(batch, rows)),
        FileFormat::Xlsx => workbook(batch, rows).map_err(|error| {
            BankError::BadFile(format!(
                "The workbook cannot be written ({error}). Fetch it as CSV."
            ))
        }),
    }
}

fn delimited<'a>(batch: BankBatch, rows: impl Iterator<Item = Vec<Cell<'a>>>) -> String {
    let mut csv =
        csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    let written = rows.into_iter().try_for_each(|row| {
        row.iter().try_for_each(|cell| match cell {
            Cell::Text(text) => csv.write_field(&**text),
            Cell::Money(amount) => csv.write_field(&*batch.currency.format(*amount)),
        })?;
        csv.write_record(None::<&[u8]>)
    });
    written.expect("the rows are equally long");
    String::from_utf8(csv.into_inner().expect("memory takes it")).expect("it was made of text")
}

fn encode(encoding: &'static Encoding, text: String) -> Result<Vec<u8>, BankError> {
    let (bytes, _, is_lossy) = encoding.encode(&text);
    if !is_lossy {
        return Ok(bytes.into_owned());
    }
    let line = text.lines().take_while(|line| !encoding.encode(line).2).count() + 1;
    Err(BankError::BadFile(format!(
        "Line {line} of the file has a name that {} cannot spell. Fetch the batch as xlsx, or set \
         bank.encoding to UTF-8 or GB18030.",
        encoding.name()
    )))
}

fn workbook<'a>(
    batch: BankBatch,
    rows: impl Iterator<Item = Vec<Cell<'a>>>,
) -> Result<Vec<u8>, XlsxError> {
    const COLUMN_WIDTH: u8 = 30;
    let decimals = batch.currency.decimals();
    // With the format `@`, an account stays text also when somebody edits its cell.
    let text_format = Format::new().set_num_format("@");
    let money_format = Format::new().set_num_format(&*batch.currency.format(Amount::ZERO));
    let mut workbook = Workbook::new();
    let made_at = ExcelDateTime::from_timestamp(batch.made_at.0)?;
    workbook.set_properties(&DocProperties::new().set_creation_datetime(&made_at));
    let sheet = workbook.add_worksheet();
    for (row, line) in rows.zip(0..) {
        for (cell, column) in row.into_iter().zip(0..) {
            if line == 0 {
                sheet.set_column_width(column, COLUMN_WIDTH)?;
            }
            match cell {
                Cell::Text(text) => {
                    sheet.write_string_with_format(line, column, text, &text_format)
                }
                Cell::Money(amount) => {
                    let number = amount.0 as f64 / f64::from(10u32.pow(decimals.into()));
                    sheet.write_number_with_format(line, column, number, &money_format)
                }
            }?;
        }
    }
    workbook.save_to_buffer()
}
