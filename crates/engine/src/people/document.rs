//! Identity documents. Two spellings of one document come out the same.

use compact_str::CompactString;
use jiff::civil::Date;
use minicbor::{Decode, Encode};

use super::text::{is_digits, squeeze};
use crate::values::Day;

/// Stored hashes include these numbers too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
#[cbor(index_only)]
pub enum DocumentKind {
    #[n(0)]
    ResidentId = 0,
    #[n(1)]
    Passport = 1,
    #[n(2)]
    MilitaryId = 2,
    #[n(3)]
    HkMacaoPermit = 3,
    #[n(4)]
    TaiwanPermit = 4,
    /// A number that staff gave to someone without documents.
    #[n(5)]
    Registration = 5,
}

impl DocumentKind {
    pub const ALL: [DocumentKind; 6] = [
        DocumentKind::ResidentId,
        DocumentKind::Passport,
        DocumentKind::MilitaryId,
        DocumentKind::HkMacaoPermit,
        DocumentKind::TaiwanPermit,
        DocumentKind::Registration,
    ];

    pub fn name(self) -> &'static str {
        match self {
            DocumentKind::ResidentId => "resident_id",
            DocumentKind::Passport => "passport",
            DocumentKind::MilitaryId => "military_id",
            DocumentKind::HkMacaoPermit => "hk_macao_permit",
            DocumentKind::TaiwanPermit => "taiwan_permit",
            DocumentKind::Registration => "registration",
        }
    }

    pub fn named(name: &str) -> Option<DocumentKind> {
        DocumentKind::ALL.into_iter().find(|kind| kind.name().eq_ignore_ascii_case(name))
    }
}

type Checked = Result<CompactString, &'static str>;

/// The one spelling of a document, or what is wrong with it.
pub fn canonical_document(
    kind: DocumentKind,
    number: &str,
) -> Result<(DocumentKind, CompactString), &'static str> {
    if number.len() > 120 {
        return Err("is too long for a document number");
    }
    let number = squeeze(number);
    let number = if kind == DocumentKind::MilitaryId { without_words(&number) } else { number };
    // Residence permits for Hong Kong, Macao and Taiwan carry a resident number. And whatever
    // type is chosen, that number is one person.
    if (number.chars().count() == 18 || number.len() == 15 && is_digits(&number))
        && let Ok(resident) = resident_id(&number)
    {
        return Ok((DocumentKind::ResidentId, resident));
    }
    let canonical = match kind {
        DocumentKind::ResidentId => resident_id(&number),
        DocumentKind::Passport => passport(number),
        DocumentKind::MilitaryId => military_id(number),
        DocumentKind::HkMacaoPermit => hk_macao_permit(&number),
        DocumentKind::TaiwanPermit => taiwan_permit(&number),
        DocumentKind::Registration => registration(number),
    };
    Ok((kind, canonical?))
}

/// The birth date in a document, given in its one spelling, if it has one.
pub fn birth_date(kind: DocumentKind, number: &str) -> Option<Day> {
    let digits =
        number.get(6..14).filter(|_| kind == DocumentKind::ResidentId && number.len() == 18)?;
    digits.parse::<Date>().ok().map(Into::into)
}

fn is_alphanumeric(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

/// GB 11643: six digits of region, the birth date, three of sequence and a check character.
fn resident_id(number: &str) -> Checked {
    const SHAPE: &str = "a resident ID has 18 characters (the last may be X) or 15 digits";
    // Phone keypads and input methods offer these where an X is meant.
    let crossed = number.strip_suffix(['×', '*', 'Х', 'х', 'Χ', 'χ']);
    let number = crossed.map_or_else(|| number.into(), |body| CompactString::from(body) + "X");
    if !number.is_ascii() {
        return Err(SHAPE);
    }
    let (body, check) = match number.len() {
        // The older card for foreign permanent residents has no check that we know.
        15 if number[..3].bytes().all(|b| b.is_ascii_uppercase()) && is_digits(&number[3..]) => {
            return Ok(number);
        }
        15 => (CompactString::from(&number[..6]) + "19" + &number[6..], None),
        18 => (number[..17].into(), Some(&number[17..])),
        _ => return Err(SHAPE),
    };
    if !is_digits(&body) {
        return Err(SHAPE);
    }
    let part = |range: std::ops::Range<usize>| body[range].parse::<i16>().unwrap_or(0);
    if part(6..10) < 1880 || Date::new(part(6..10), part(10..12) as i8, part(12..14) as i8).is_err()
    {
        return Err("the birth date in this resident ID does not exist; check for a typing error");
    }
    let weights = [7, 9, 10, 5, 8, 4, 2, 1, 6, 3, 7, 9, 10, 5, 8, 4, 2];
    let sum: usize = body.bytes().zip(weights).map(|(b, w)| usize::from(b - b'0') * w).sum();
    let expected = &"10X98765432"[sum % 11..][..1];
    if check.is_some_and(|check| check != expected) {
        return Err(
            "the last character of this resident ID does not fit; check for a typing error",
        );
    }
    Ok(body + expected)
}

fn passport(number: CompactString) -> Checked {
    let valid = (5..=24).contains(&number.len()) && is_alphanumeric(&number);
    valid.then_some(number).ok_or("a passport number has 5 to 24 letters and digits")
}

fn registration(number: CompactString) -> Checked {
    let valid = number.len() == 13 && number.strip_prefix('R').is_some_and(is_digits);
    valid.then_some(number).ok_or("a registration number has an R and 12 digits")
}

/// Printed like `军字第1234567号`, and often typed without some or all of the words.
fn without_words(military_id: &str) -> CompactString {
    let is_filler = |c: &char| matches!(c, '字' | '第' | '号' | '號');
    let kept = military_id.chars().filter(|c| !is_filler(c));
    kept.skip_while(|c| matches!(c, '军' | '軍')).collect()
}

fn military_id(number: CompactString) -> Checked {
    let valid = number.chars().all(char::is_alphanumeric)
        && number.chars().count() <= 24
        && number.chars().filter(char::is_ascii_digit).count() >= 4;
    valid.then_some(number).ok_or("write a military ID as printed, like 军字第1234567号")
}

/// A letter and eight more characters. Two further digits count reissues, not people.
fn hk_macao_permit(number: &str) -> Checked {
    let valid = is_alphanumeric(number)
        && matches!(number.len(), 9 | 11)
        && number.starts_with(|c: char| c.is_ascii_uppercase())
        && is_digits(&number[2..]);
    let shape = "a Hong Kong or Macao permit has a letter and 8 digits, like H12345678";
    valid.then(|| number[..9].into()).ok_or(shape)
}

/// Eight digits, after a letter on permits for mainland residents. Older ones add two digits for
/// the reissue and a letter for the office.
fn taiwan_permit(number: &str) -> Checked {
    let is_letter = |c: char| c.is_ascii_uppercase();
    let number = number.strip_suffix(is_letter).unwrap_or(number);
    let digits = number.strip_prefix(is_letter).unwrap_or(number);
    let valid = is_digits(digits) && matches!(digits.len(), 8 | 10);
    let kept = number.len() - digits.len() + 8;
    valid.then(|| number[..kept].into()).ok_or("a Taiwan permit has 8 digits")
}

#[cfg(test)]
mod tests {
    use super::DocumentKind::*;
    use super::*;

    #[test]
    fn spellings_of_one_document_are_one_person() {
        let resident = [
            "11010519491231002X",
            "11010519491231002x",
            "110105 19491231 002X",
            "110105491231002",
            "１１０１０５１９４９１２３１００２Ｘ",
            "11010519491231002×",
            "\u{202d}11010519491231002Ⅹ\u{202c}",
        ];
        for (kind, canonical, spellings) in [
            (ResidentId, "11010519491231002X", &resident[..]),
            (Passport, "E12345678", &["e12345678", " E 1234-5678 ", "Ｅ12345678"]),
            (
                MilitaryId,
                "1234567",
                &["军字第1234567号", "军字第 1234567 号", "军1234567", "1234567"],
            ),
            (MilitaryId, "南1234567", &["南字第1234567号", "南1234567"]),
            (HkMacaoPermit, "H12345678", &["h12345678", "H1234567801", "H12345678 02"]),
            (TaiwanPermit, "01234567", &["01234567", "0123456702", "0123456702(B)"]),
        ] {
            for spelling in spellings {
                assert_eq!(canonical_document(kind, spelling), Ok((kind, canonical.into())));
            }
        }
        let worded = canonical_document(MilitaryId, "军字第11010519491231002X号");
        assert_eq!(worded, Ok((ResidentId, resident[0].into())));
    }

    #[test]
    fn a_resident_number_is_the_same_person_under_any_type() {
        for kind in DocumentKind::ALL {
            let expected = (ResidentId, "11010519491231002X".into());
            for number in ["11010519491231002x", "110105491231002"] {
                assert_eq!(canonical_document(kind, number).as_ref(), Ok(&expected));
            }
        }
    }

    #[test]
    fn typing_errors_are_named() {
        for (kind, number, cause) in [
            (ResidentId, "110105194912310021", "last character"),
            (ResidentId, "110105491331002", "birth date"),
            (ResidentId, "1101051949123100", "18 characters"),
            (ResidentId, "身份证号码十", "18 characters"),
            (Passport, "E123", "5 to 24"),
            (Passport, "E1234<5678>", "5 to 24"),
            (MilitaryId, "军字第号", "as printed"),
            (HkMacaoPermit, "港澳通", "a letter and 8"),
            (TaiwanPermit, "1234", "8 digits"),
        ] {
            assert!(canonical_document(kind, number).unwrap_err().contains(cause), "{number}");
        }
    }
}
