//! Measures JSON before it is parsed, since a value of two bytes can take hundreds in memory.

/// Whether `json` has over about `most` values, at any depth.
pub fn has_more_values(json: &[u8], most: usize) -> bool {
    let (mut rest, mut values) = (json, 0);
    while let Some((byte, after)) = rest.split_first() {
        values += usize::from(matches!(byte, b',' | b'[' | b'{'));
        if values > most {
            return true;
        }
        rest = if *byte == b'"' { after_string(after) } else { after };
    }
    false
}

fn after_string(mut rest: &[u8]) -> &[u8] {
    while let Some(at) = memchr::memchr2(b'"', b'\\', rest) {
        if rest[at] == b'"' {
            return &rest[at + 1..];
        }
        rest = rest.get(at + 2..).unwrap_or_default();
    }
    &[]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_in_a_string_is_not_counted() {
        let json = br#"{"a,[{": ["\",\\", 1]}"#;
        assert_eq!([2, 3].map(|most| has_more_values(json, most)), [true, false]);
    }
}
