//! What is stored, and what nodes send each other.

#![no_main]

use libfuzzer_sys::fuzz_target;
use minicbor::{Decode, Encode};
use onsale_engine::records::{
    BatchReader, Fact, Order, decode_versioned, encode_versioned, serial_of_order,
};
use onsale_engine::{Command, Outcome};

fuzz_target!(|input: &[u8]| {
    if let Ok(batch) = BatchReader::new(input) {
        batch.map_while(Result::ok).for_each(drop);
    }
    let _ = serial_of_order(input);
    reads_back::<Order>(input);
    reads_back::<Fact>(input);
    reads_back::<Command>(input);
    reads_back::<Outcome>(input);
});

fn reads_back<T: Encode<()> + for<'a> Decode<'a, ()>>(bytes: &[u8]) {
    if let Ok(value) = decode_versioned::<T>(bytes) {
        let written = encode_versioned(&value);
        assert_eq!(encode_versioned(&decode_versioned::<T>(&written).unwrap()), written);
    }
}
