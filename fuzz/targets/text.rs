//! What people type: each line as a date, price, document, address or id, and all of it as CSV.

#![no_main]

use libfuzzer_sys::fuzz_target;
use onsale_catalog::{Sheet, parse_date, parse_price};
use onsale_engine::people::{self, DocumentKind};
use onsale_engine::values::{Currency, OrderNumber, PaymentId, TradeId};

fuzz_target!(|input: &[u8]| {
    for encoding in ["UTF-8", "GB18030"] {
        let Ok(sheet) = Sheet::read("people", input, Some(encoding), &["name"], 100) else {
            continue;
        };
        sheet.rows().iter().for_each(|row| _ = (row.cell(1), row.says_total(0)));
    }
    for line in String::from_utf8_lossy(input).lines().take(4) {
        values(line);
        people(line);
    }
});

/// What `read` takes, it takes again as it is written out.
fn reads_back<T: PartialEq + std::fmt::Debug>(
    text: &str,
    read: impl Fn(&str) -> Option<T>,
    write: impl Fn(&T) -> String,
) {
    if let Some(value) = read(text) {
        assert_eq!(read(&write(&value)), Some(value), "{text:?}");
    }
}

fn values(text: &str) {
    reads_back(text, parse_date, |day| day.date().to_string());
    for currency in ["CNY", "JPY", "KWD"].map(|code| Currency::from_code(code).unwrap()) {
        let price = |text: &str| parse_price(text, currency).ok();
        reads_back(text, price, |&amount| currency.format(amount).to_string());
    }
    reads_back(text, OrderNumber::parse, ToString::to_string);
    reads_back(text, PaymentId::parse, ToString::to_string);
    reads_back(text, TradeId::parse, ToString::to_string);
}

/// Limits go by the one spelling, so a second one would be a second person.
fn people(text: &str) {
    for kind in DocumentKind::ALL {
        let document = |text: &str| people::canonical_document(kind, text).ok();
        reads_back(text, document, |(_, number)| number.to_string());
        people::birth_date(kind, text);
    }
    for home in [86, 39, 1] {
        let phone = |text: &str| people::canonical_phone(text, home).ok();
        reads_back(text, phone, |digits| format!("+{digits}"));
    }
    reads_back(text, |text| people::canonical_qq(text).ok(), String::clone);
    reads_back(text, |text| people::canonical_account(text).ok(), ToString::to_string);
    reads_back(text, |text| people::canonical_tax_id(text).ok(), ToString::to_string);
    let _ = (people::canonical_email(text), people::check_name(text));
    let _ = (people::fold_name(text), people::fold_typed(text));
}
