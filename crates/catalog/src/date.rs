//! Dates as people write them.

use jiff::civil::Date;
use onsale_engine::values::Day;
use unicode_normalization::UnicodeNormalization;

/// Reads `2019-10-15`, `20191015`, `2019/10/15`, `2019-1-5`, `2019.10.15` or `2019年10月15日`.
/// The year must come first, since `01/02/2019` means different days in different countries.
pub fn parse_date(text: &str) -> Option<Day> {
    if text.is_ascii() {
        parse_narrow(text)
    } else {
        parse_narrow(&text.nfkc().collect::<String>())
    }
}

fn parse_narrow(text: &str) -> Option<Day> {
    let (year, rest) = text.trim().split_at_checked(4)?;
    let (month, day) = match rest.trim_start().chars().next()? {
        '0'..='9' if rest.len() == 4 => rest.split_at_checked(2)?,
        '年' => rest.split_once('年')?.1.trim_end_matches(['日', '号']).split_once('月')?,
        mark @ ('-' | '/' | '.') => rest.split_once(mark)?.1.split_once(mark)?,
        _ => return None,
    };
    let year = digits(year, 4).filter(|&year| year >= 1000)?;
    Date::new(year, digits(month, 2)? as i8, digits(day, 2)? as i8).ok().map(Day::from)
}

fn digits(text: &str, most: usize) -> Option<i16> {
    let text = text.trim();
    (text.len() <= most && text.bytes().all(|b| b.is_ascii_digit())).then(|| text.parse().ok())?
}
