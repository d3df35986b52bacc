//! Numbers, dates and times as GTFS and spreadsheets spell them. A spelling that could mean two
//! things is not read.

use onsale_engine::values::Day;

const MOST_HOURS: u32 = 30 * 24;

pub(super) fn whole(text: &str) -> Option<u32> {
    text.parse().ok().or_else(|| without_zero_fraction(text).parse().ok()).or_else(|| {
        let number: f64 = text.parse().ok().filter(|_| text.contains(['e', 'E']))?;
        (f64::from(number as u32) == number).then_some(number as u32)
    })
}

/// `12.0` is what a column with blanks turns into. `12.000` may be twelve thousand.
fn without_zero_fraction(text: &str) -> &str {
    match text.rsplit_once(['.', ',']) {
        Some((whole, "0" | "00")) => whole,
        _ => text,
    }
}

pub(super) fn decimal(text: &str) -> Option<f64> {
    text.parse().ok().or_else(|| localised(text)).filter(|number: &f64| number.is_finite())
}

/// With a decimal comma, or with digits in groups of three.
fn localised(text: &str) -> Option<f64> {
    let (whole, fraction) = text.rsplit_once(['.', ',']).unwrap_or((text, "0"));
    let groups: Vec<&str> = whole.split([',', '.', ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    let point = text[whole.len()..].chars().next();
    let may_be_thousands =
        fraction.len() == 3 && groups.len() == 1 && whole.len() <= 3 && whole != "0";
    if may_be_thousands
        || point.is_some_and(|point| whole.contains(point))
        || groups[1..].iter().any(|group| group.len() != 3)
    {
        return None;
    }
    format!("{}.{fraction}", groups.concat()).parse().ok()
}

/// Degrees never reach a thousand, so a comma can only be the decimal mark.
pub(super) fn degrees(text: &str) -> Option<f64> {
    text.parse().ok().or_else(|| text.replace(',', ".").replace('−', "-").parse().ok())
}

pub(super) fn date(text: &str) -> Option<Day> {
    crate::parse_date(without_zero_fraction(text)).or_else(|| {
        let (date, midnight) = text.split_once([' ', 'T'])?;
        crate::parse_date(date).filter(|_| time(midnight) == Some(0))
    })
}

/// Seconds from `8:05:00`, `110:29:00`, `08:05` or `8:05:00 PM`.
pub(super) fn time(text: &str) -> Option<u32> {
    if let [h1, h2, b':', m1, m2, b':', s1, s2] = *text.as_bytes() {
        return Some(pair(h1, h2, 100)? * 3600 + pair(m1, m2, 60)? * 60 + pair(s1, s2, 60)?);
    }
    let (clock, half) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let mut parts = clock.trim_end().trim_end_matches(".000").split(':');
    let sixtieths = |part: &str| match *part.as_bytes() {
        [tens, ones] => pair(tens, ones, 60),
        _ => None,
    };
    let hours = parts.next()?.parse().ok().filter(|&hours| hours < MOST_HOURS)?;
    let (minutes, seconds) = (sixtieths(parts.next()?)?, parts.next().map_or(Some(0), sixtieths)?);
    let hours = match (half, hours) {
        ("", _) => hours,
        ("AM" | "am" | "a.m.", 1..=12) => hours % 12,
        ("PM" | "pm" | "p.m.", 1..=12) => hours % 12 + 12,
        _ => return None,
    };
    parts.next().is_none().then_some(hours * 3600 + minutes * 60 + seconds)
}

fn pair(tens: u8, ones: u8, limit: u32) -> Option<u32> {
    let number = char::from(tens).to_digit(10)? * 10 + char::from(ones).to_digit(10)?;
    (number < limit).then_some(number)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comma_is_read_only_where_it_has_one_meaning() {
        for text in ["1318.5", "1318,5", "1,318.5", "1.318,5", "1 318,50", "1318,500"] {
            assert_eq!(decimal(text), Some(1318.5), "{text}");
        }
        for text in ["1,318", "1,31,8", "1.2.3", "NaN", "inf", "12 km", "1 2"] {
            assert_eq!(decimal(text), None, "{text}");
        }
        assert_eq!((whole("1.8E+03"), whole("1.5e0")), (Some(1800), None));
        assert_eq!(degrees("39,865"), Some(39.865));
        assert_eq!((whole("12.0"), whole("12.000"), whole("-1")), (Some(12), None, None));
    }

    #[test]
    fn times_may_be_short_long_or_twelve_hour() {
        for (text, minutes) in [
            ("08:05:00", 485),
            ("8:05", 485),
            ("110:29:00", 6629),
            ("12:05:00 AM", 5),
            ("8:05 pm", 1205),
        ] {
            assert_eq!(time(text), Some(minutes * 60), "{text}");
        }
        for text in ["8", "8:5", "08:60:00", "0.25", "13:00 PM", "720:00:00", "1:02:03:04"] {
            assert_eq!(time(text), None, "{text}");
        }
    }
}
