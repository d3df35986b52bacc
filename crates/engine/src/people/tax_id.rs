//! The taxpayer's number on an invoice.

use compact_str::CompactString;

use super::text::squeeze;
use super::{DocumentKind, canonical_document};

/// The characters of a unified social credit code (GB 32100), in the order of their values.
const CREDIT_CODE: &[u8; 31] = b"0123456789ABCDEFGHJKLMNPQRTUWXY";

/// Eighteen characters are a unified social credit code or a person's resident number. Older and
/// foreign numbers have no check here.
pub fn canonical_tax_id(typed: &str) -> Result<CompactString, &'static str> {
    let id = squeeze(typed);
    let is_resident = || canonical_document(DocumentKind::ResidentId, &id).is_ok();
    match id.len() {
        length if !(5..=24).contains(&length) || !id.bytes().all(|b| b.is_ascii_alphanumeric()) => {
            Err("a tax id has 5 to 24 letters and digits")
        }
        17 | 19 if id.starts_with('9') => Err("a unified social credit code has 18 characters"),
        18 if !is_credit_code(id.as_bytes()) && !is_resident() => {
            Err("its last character does not fit the others; check it for a typing error, and \
                 note that it has no I, O, S, V or Z")
        }
        _ => Ok(id),
    }
}

fn is_credit_code(code: &[u8]) -> bool {
    let value = |character: &u8| CREDIT_CODE.iter().position(|known| known == character);
    // The weights are the powers of three.
    let weighed = code[..17].iter().rev().try_fold(0, |sum, c| Some((sum * 3 + value(c)?) % 31));
    weighed.zip(value(&code[17])).is_some_and(|(sum, check)| (sum + check) % 31 == 0)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_one_wrong_character_of_a_credit_code_is_noticed() {
        let code = "91350100M000100Y43";
        assert_eq!(canonical_tax_id("9135 0100 m000 100y ４３").unwrap(), code);
        for (place, right) in code.char_indices() {
            for wrong in ('0'..='9').chain('A'..='Z').filter(|&wrong| wrong != right) {
                let typed = format!("{}{wrong}{}", &code[..place], &code[place + 1..]);
                assert!(canonical_tax_id(&typed).is_err(), "{typed}");
            }
        }
        assert!(canonical_tax_id(&code[..17]).is_err());
    }

    #[test]
    fn personal_older_and_foreign_numbers_pass() {
        for id in ["11010519491231002X", "110108551385082", "DE136695976"] {
            assert_eq!(canonical_tax_id(id).unwrap(), id);
        }
    }
}
