//! Amounts as banks and spreadsheets write them. Each is then compared with what it should be,
//! so a wrong reading ends in a refusal.

use onsale_engine::values::{Amount, Currency};

const GROUP_MARKS: [char; 7] = [' ', '\u{a0}', '\u{202f}', '\'', '’', ',', '.'];
const SYMBOLS: &str = "$¢£¥￥€₩₹₽₺₫₱₪฿₦₴元円圆원";
/// What is written for a currency in place of its code or a symbol.
const NAMES: [(&str, &str); 2] = [("CNY", "RMB"), ("CNY", "人民币")];

pub(crate) fn names_currency(text: &str, currency: Currency) -> bool {
    let (text, code) = (text.trim(), currency.code());
    text.eq_ignore_ascii_case(code)
        || NAMES.iter().any(|(of, name)| *of == code && text.eq_ignore_ascii_case(name))
}

/// Like `1,200.00`, `1.200,00 €`, `CNY 1200` or `(1 200.00)`.
pub(crate) fn read_amount(text: &str, currency: Currency) -> Option<Amount> {
    let is_digit = |c: char| c.is_ascii_digit();
    let (start, end) = (text.find(is_digit)?, text.rfind(is_digit)? + 1);
    let (before, after) = (&text[..start], &text[end..]);
    let is_negative = [before, after].iter().any(|side| side.contains(['-', '−', '(']));
    let is_decoration = |side: &str| {
        let side = side.trim_matches(|c: char| c.is_whitespace() || "+-−()".contains(c));
        // As in `HK$` and `CN¥`.
        let letters = side.strip_suffix(|c| SYMBOLS.contains(c));
        side.is_empty()
            || names_currency(side, currency)
            || letters.is_some_and(|letters| currency.code().starts_with(letters))
    };
    if !is_decoration(before) || !is_decoration(after) {
        return None;
    }
    let number = &text[start..end];
    let (whole, fraction) = match number.rfind(['.', ',']).map(|at| number.split_at(at)) {
        Some((whole, rest)) if is_fraction(whole, rest, currency) => (whole, &rest[1..]),
        _ => (number, "0"),
    };
    // Padded, since `parse` doubts exactly three decimals.
    let amount = currency.parse(&format!("{}.{fraction:0<4}", ungrouped(whole)?)).ok()?;
    Some(if is_negative { Amount::ZERO - amount } else { amount })
}

/// `rest` starts at the last point or comma. Three digits after it are thousands where they can be.
fn is_fraction(whole: &str, rest: &str, currency: Currency) -> bool {
    let mark = &rest[..1];
    !whole.contains(mark)
        && (rest.len() != 4 || currency.decimals() == 3 || whole.contains(GROUP_MARKS))
}

/// The digits of a whole number, if any marks in it stand where thousands or lakhs are parted.
pub(super) fn ungrouped(number: &str) -> Option<String> {
    let groups: Vec<_> = number.split(GROUP_MARKS).collect();
    let is_grouped = match groups[..] {
        [only] => !only.is_empty(),
        [first, ref inner @ .., last] => {
            (1..=3).contains(&first.len())
                && inner.iter().all(|group| (2..=3).contains(&group.len()))
                && last.len() == 3
        }
        [] => false,
    };
    Some(groups.concat()).filter(|all| is_grouped && all.bytes().all(|b| b.is_ascii_digit()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(code: &str, text: &str) -> Option<i64> {
        read_amount(text, Currency::from_code(code).unwrap()).map(|amount| amount.0)
    }

    #[test]
    fn an_amount_is_read_however_a_spreadsheet_shows_it() {
        for text in [
            "1200.50",
            "1200.5",
            "1200.500000",
            "1,200.50",
            "1.200,50",
            "1200,5",
            "1 200,50",
            "1\u{202f}200,50",
            "1'200.50",
            "¥1,200.50",
            "CN¥ 1200.50",
            "1200.50元",
            "RMB 1200.50",
            "1200.50 cny",
            "+1200.50",
            "1,200.500",
        ] {
            assert_eq!(read("CNY", text), Some(120_050), "{text}");
        }
        for (code, text, units) in [
            ("CNY", "1,200", 120_000),
            ("CNY", "-¥5.00", -500),
            ("CNY", "(5.00)", -500),
            ("JPY", "1.200", 1200),
            ("JPY", "1,200,000円", 1_200_000),
            ("KWD", "1.200", 1200),
            ("KWD", "1,200.005", 1_200_005),
            ("KWD", "1,200,000", 1_200_000_000),
            ("INR", "₹12,00,000.00", 120_000_000),
        ] {
            assert_eq!(read(code, text), Some(units), "{text}");
        }
    }

    #[test]
    fn what_is_not_plainly_an_amount_of_the_currency_is_not_read() {
        for text in [
            "", "¥", "USD 5.00", "US$5", "1.2万", "5%", ".50", "1,2,3", "12 00", "1.0051", "1e3",
            "1234.567",
        ] {
            assert_eq!(read("CNY", text), None, "{text}");
        }
    }
}
