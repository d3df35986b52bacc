//! The six-digit codes of authenticator apps (RFC 6238).

use aws_lc_rs::hmac;
use minicbor::{Decode, Encode};

use crate::keys::random;

const STEP_SECONDS: i64 = 30;

#[derive(Clone, Copy, Encode, Decode)]
pub(super) struct Totp {
    #[cbor(n(0), with = "minicbor::bytes")]
    secret: [u8; 20],
    /// The step of the last code that was taken.
    #[n(1)]
    used: i64,
}

impl Totp {
    pub fn new() -> Totp {
        Totp { secret: *random(), used: 0 }
    }

    /// As apps take it.
    pub fn secret(&self) -> String {
        data_encoding::BASE32_NOPAD.encode(&self.secret)
    }

    fn code(&self, step: i64) -> String {
        let key = hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, &self.secret);
        let tag = hmac::sign(&key, &step.to_be_bytes());
        let from = &tag.as_ref()[usize::from(tag.as_ref()[19] & 0xf)..];
        let number = u32::from_be_bytes(*from.first_chunk().expect("the tag has 20 bytes"));
        format!("{:06}", (number & 0x7fff_ffff) % 1_000_000)
    }

    /// Uses the code up, and all earlier ones. A phone's clock may be one step off.
    pub fn take(&mut self, code: &str, now: i64) -> bool {
        let (code, step) = (code.replace(' ', ""), now / STEP_SECONDS);
        let found = (step - 1..=step + 1).find(|&at| at > self.used && self.code(at) == code);
        found.map(|at| self.used = at).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rfcs_codes_are_taken_once_and_only_near_their_time() {
        let mut totp = Totp { secret: *b"12345678901234567890", used: 0 };
        assert!(totp.take("287 082", 59));
        assert!(!totp.take("287082", 59));
        assert!(!totp.take("081804", 1_111_111_109 + 60));
        assert!(totp.take("081804", 1_111_111_109 + 30));
    }
}
