//! Encodes a `SmallVec` as an array.

use minicbor::decode::Error as DecodeError;
use minicbor::encode::{Error as EncodeError, Write};
use minicbor::{Decode, Decoder, Encode, Encoder};
use smallvec::{Array, SmallVec};

pub fn encode<C, A: Array<Item: Encode<C>>, W: Write>(
    items: &SmallVec<A>,
    e: &mut Encoder<W>,
    context: &mut C,
) -> Result<(), EncodeError<W::Error>> {
    items.as_slice().encode(e, context)
}

pub fn decode<'b, C, A: Array<Item: Decode<'b, C>>>(
    d: &mut Decoder<'b>,
    context: &mut C,
) -> Result<SmallVec<A>, DecodeError> {
    d.array_iter_with(context)?.collect()
}
