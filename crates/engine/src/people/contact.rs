//! Names, and the ways to reach someone.

use compact_str::{CompactString, ToCompactString};
use email_address::{EmailAddress, Options};

use super::text::{is_digits, is_invisible, is_separator, plain_width, squeeze};

const CHINA: &str = "86";
/// Where a leading zero is part of the number, and stays after the country code: Italy, Côte
/// d'Ivoire, Burkina Faso, Benin, Gabon, Congo, San Marino and Tajikistan.
const WITHOUT_TRUNK: [&str; 8] = ["39", "225", "226", "229", "241", "242", "378", "992"];
/// Where a call at home starts with something else than 0: the country code, that prefix, and the
/// fewest digits that follow it.
const TRUNKS: [(&str, &str, usize); 5] =
    [("1", "1", 10), ("7", "8", 10), ("36", "06", 8), ("375", "80", 9), ("993", "8", 8)];

/// A name is kept as it was typed, so this only trims it.
pub fn check_name(name: &str) -> Result<&str, &'static str> {
    let name = name.trim();
    if name.len() > 100 && name.chars().nth(100).is_some() {
        Err("a name has at most 100 characters")
    } else if name.chars().any(char::is_control) {
        Err("a name cannot have line breaks or control characters")
    } else if name.chars().all(|c| c.is_ascii_punctuation() || is_separator(c)) {
        Err("give a name")
    } else {
        Ok(name)
    }
}

/// Whether two names differ only in case, width, spacing or punctuation.
pub fn names_match(a: &str, b: &str) -> bool {
    fold_name(a) == fold_name(b)
}

/// Stored hashes depend on this spelling.
pub fn fold_name(name: &str) -> String {
    plain_width(name).chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// A phone number as E.164 digits. One without a country code is taken to have `home_code`.
///
/// Only the shape is checked, not the prefixes in use: new ones appear every year.
pub fn canonical_phone(phone: &str, home_code: u16) -> Result<CompactString, &'static str> {
    const SHAPE: &str = "write a phone number like 138 0013 8000, or +44 20 7946 0958 with its \
                         country code";
    if phone.len() > 120 {
        return Err(SHAPE);
    }
    let plain = plain_width(phone);
    let plain = plain.trim_start_matches(is_separator);
    let digits = match plain.strip_prefix('+').or_else(|| plain.strip_prefix("00")) {
        Some(international) if is_digits(international) => international.into(),
        Some(international) => match international.split_once(is_separator) {
            Some((code, national)) if (1..=3).contains(&code.len()) => {
                dial(code, &squeeze(national))
            }
            _ => squeeze(international),
        },
        None => {
            let (home, national) = (home_code.to_compact_string(), squeeze(plain));
            match (home == CHINA, national.len(), national.as_bytes().first()) {
                (true, 13, _) if national.starts_with(CHINA) => national,
                // Anything else may be from abroad, and guessing would reach a stranger.
                (true, 11, Some(b'1')) | (true, _, Some(b'0')) | (false, ..) => {
                    dial(&home, &national)
                }
                (true, ..) => return Err(SHAPE),
            }
        }
    };
    let valid = is_digits(&digits)
        && !digits.starts_with('0')
        && match digits.strip_prefix(CHINA) {
            Some(mobile) if mobile.starts_with('1') && !mobile.starts_with("10") => {
                mobile.len() == 11
            }
            Some(landline) => (9..=11).contains(&landline.len()) && !landline.starts_with('0'),
            None => (7..=15).contains(&digits.len()),
        };
    valid.then_some(digits).ok_or(SHAPE)
}

fn dial(code: &str, national: &str) -> CompactString {
    let own = TRUNKS.iter().find(|(country, ..)| *country == code);
    let without_trunk = own
        .and_then(|&(_, trunk, fewest)| national.strip_prefix(trunk).filter(|n| n.len() >= fewest))
        .or_else(|| national.strip_prefix('0').filter(|_| !WITHOUT_TRUNK.contains(&code)));
    CompactString::from(code) + without_trunk.unwrap_or(national)
}

pub fn canonical_email(email: &str) -> Result<String, &'static str> {
    let email = plain_width(email).replace('。', ".").replace(is_invisible, "");
    let options = Options::default().with_required_tld().without_display_text();
    match EmailAddress::parse_with_options(email.trim(), options) {
        Ok(_) if !email.trim().contains(char::is_control) => Ok(email.trim().to_lowercase()),
        _ => Err("write an e-mail address like name@example.org"),
    }
}

/// A QQ number as the e-mail address that it also is.
pub fn canonical_qq(qq: &str) -> Result<String, &'static str> {
    let squeezed = squeeze(qq);
    let number = squeezed.strip_suffix("@QQCOM").unwrap_or(&squeezed);
    let valid = is_digits(number) && (5..=12).contains(&number.len()) && !number.starts_with('0');
    valid.then(|| format!("{number}@qq.com")).ok_or("a QQ number has 5 to 12 digits")
}

pub fn canonical_account(account: &str) -> Result<CompactString, &'static str> {
    let squeezed = squeeze(account);
    let valid = account.len() <= 120
        && (5..=34).contains(&squeezed.len())
        && squeezed.bytes().all(|byte| byte.is_ascii_alphanumeric());
    valid.then_some(squeezed).ok_or("a bank account has 5 to 34 letters and digits")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_phone_are_one_phone() {
        let mobile = [
            "+8613800138000",
            "13800138000",
            "138 0013 8000",
            "138-0013-8000",
            "+86 138 0013 8000",
            "(+86) 138 0013 8000",
            "0086 13800138000",
            "8613800138000",
            "013800138000",
            "＋８６１３８００１３８０００",
            "\u{202d}138 0013 8000\u{202c}",
        ];
        for (home, canonical, spellings) in [
            (86, "8613800138000", &mobile[..]),
            (86, "8619200138000", &["192 0013 8000"]),
            (86, "861012345678", &["010-12345678", "(010) 1234 5678", "+86 10 1234 5678"]),
            (86, "442079460958", &["+44 20 7946 0958", "+44 (0)20 7946 0958", "00442079460958"]),
            (44, "442079460958", &["020 7946 0958"]),
            (1, "14155550132", &["(415) 555-0132", "+1 415.555.0132", "1-415-555-0132"]),
            (7, "79123456789", &["8 (912) 345-67-89", "+7 912 345-67-89"]),
            (7, "78123456789", &["8 812 345-67-89", "812 345-67-89", "+7 812 345-67-89"]),
            (36, "36201234567", &["06 20 123 4567", "+36 20 123 4567"]),
            (375, "375294911911", &["8 029 491-19-11"]),
            (86, "2250123456789", &["+225 01 23 45 6789", "+2250123456789"]),
            (39, "390612345678", &["06 1234 5678", "+39 06 1234 5678"]),
        ] {
            for spelling in spellings {
                assert_eq!(canonical_phone(spelling, home), Ok(canonical.into()), "{spelling}");
            }
        }
    }

    #[test]
    fn what_cannot_be_dialled_is_refused() {
        for phone in ["", "+", "1380013800", "+86 1380013800", "415 555 0132", "call me", "+0123"] {
            assert!(canonical_phone(phone, 86).is_err(), "{phone}");
        }
    }

    #[test]
    fn addresses_are_accepted_as_people_have_them() {
        for (typed, canonical) in [
            ("a+b@example.org", "a+b@example.org"),
            (" O'Neil@Example.photography ", "o'neil@example.photography"),
            ("li＠example。cn", "li@example.cn"),
        ] {
            assert_eq!(canonical_email(typed).as_deref(), Ok(canonical));
        }
        for typed in ["li", "li@example", "a@b.org\r\nBcc: c@d.org", "Li <li@example.org>"] {
            assert!(canonical_email(typed).is_err(), "{typed}");
        }
        assert_eq!(canonical_qq("10001@qq.com"), canonical_qq("１０００１"));
        assert!(canonical_qq("123").is_err());
    }

    #[test]
    fn names_are_kept_as_typed_and_matched_loosely() {
        for name in ["李", "买买提·艾力", "O'Brien-Smith Jr.", "𠮷田", "Nguyễn Thị Minh"]
        {
            assert_eq!(check_name(&format!(" {name}\u{3000}")), Ok(name));
        }
        assert!(check_name(" - ").is_err() && check_name("a\nb").is_err());
        assert!(names_match("Li Wei", "LIWEI") && names_match("买买提·艾力", "买买提.艾力"));
        assert!(!names_match("Li Wei", "Li Wen"));
    }
}
