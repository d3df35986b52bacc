//! The version mark on everything that is stored.

use minicbor::{Decode, Encode};

/// Decoders skip fields that they do not know, so any change that an older binary must not
/// ignore raises this number.
pub const FORMAT_VERSION: u8 = 1;

#[derive(Debug, thiserror::Error)]
pub enum FormatError {
    #[error("the data has format {0}, but this onsale reads up to {FORMAT_VERSION}; upgrade it")]
    TooNew(u8),
    #[error("a stored record is damaged: {0}")]
    Damaged(#[from] minicbor::decode::Error),
}

pub(crate) fn write<T: Encode<()>>(value: &T, bytes: &mut Vec<u8>) {
    minicbor::encode(value, bytes).expect("writing to memory cannot fail");
}

/// What follows the version mark.
pub(crate) fn check_version(bytes: &[u8]) -> Result<&[u8], FormatError> {
    match bytes.split_first() {
        Some((&version, _)) if version > FORMAT_VERSION => Err(FormatError::TooNew(version)),
        Some((_, rest)) => Ok(rest),
        None => Err(minicbor::decode::Error::end_of_input().into()),
    }
}

pub fn write_versioned<T: Encode<()>>(value: &T, bytes: &mut Vec<u8>) {
    bytes.push(FORMAT_VERSION);
    write(value, bytes);
}

pub fn encode_versioned<T: Encode<()>>(value: &T) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(128);
    write_versioned(value, &mut bytes);
    bytes
}

pub fn decode_versioned<'a, T: Decode<'a, ()>>(bytes: &'a [u8]) -> Result<T, FormatError> {
    Ok(minicbor::decode(check_version(bytes)?)?)
}
