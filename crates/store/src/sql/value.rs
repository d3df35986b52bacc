//! A column's value, whichever database it is in.

use std::borrow::Cow;

use crate::{Result, StoreError};

#[derive(Clone, Debug, Hash, PartialEq)]
pub enum Value<'a> {
    Null,
    Integer(i64),
    Text(Cow<'a, str>),
    Bytes(Cow<'a, [u8]>),
}

impl Value<'_> {
    pub fn into_owned(self) -> Value<'static> {
        match self {
            Value::Null => Value::Null,
            Value::Integer(integer) => Value::Integer(integer),
            Value::Text(text) => text.into_owned().into(),
            Value::Bytes(bytes) => bytes.into_owned().into(),
        }
    }
}

macro_rules! conversions {
    ($($source:ty: $value:ident => $result:expr;)*) => {$(
        impl<'a> From<$source> for Value<'a> {
            fn from($value: $source) -> Value<'a> {
                $result
            }
        }
    )*};
}

conversions! {
    i64: integer => Value::Integer(integer);
    // Hashes use all 64 bits, and come back as they were.
    u64: integer => Value::Integer(integer as i64);
    u32: integer => Value::Integer(integer.into());
    u16: integer => Value::Integer(integer.into());
    bool: flag => Value::Integer(flag.into());
    &'a str: text => Value::Text(text.into());
    String: text => Value::Text(text.into());
    &'a [u8]: bytes => Value::Bytes(bytes.into());
    Vec<u8>: bytes => Value::Bytes(bytes.into());
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Value<'a> {
        value.map_or(Value::Null, Into::into)
    }
}

pub trait Row {
    /// It borrows from the row. What cannot be read is null.
    fn value(&self, column: usize) -> Value<'_>;

    fn optional(&self, column: usize) -> Option<i64> {
        match self.value(column) {
            Value::Integer(integer) => Some(integer),
            _ => None,
        }
    }

    fn integer(&self, column: usize) -> Result<i64> {
        self.optional(column).ok_or_else(|| missing("a number"))
    }

    fn unsigned(&self, column: usize) -> Result<u64> {
        self.integer(column)?.try_into().map_err(|_| missing("a count or an id"))
    }

    fn text(&self, column: usize) -> Result<&str> {
        match self.value(column) {
            Value::Text(Cow::Borrowed(text)) => Ok(text),
            _ => Err(missing("a name")),
        }
    }

    fn bytes(&self, column: usize) -> Option<&[u8]> {
        match self.value(column) {
            Value::Bytes(Cow::Borrowed(bytes)) => Some(bytes),
            _ => None,
        }
    }
}

pub(super) fn missing(what: &str) -> StoreError {
    StoreError::Damaged(format!("a row has something else where {what} belongs"))
}
