//! Keeps live orders encoded, packed into pages of consecutive serials.

use std::collections::BTreeMap;

use crate::values::Serial;

const PER_PAGE: u64 = 256;
const ORDER: usize = 0;
const SEALED: usize = 1;

#[derive(Default)]
pub(crate) struct Shelf {
    pages: BTreeMap<u64, Page>,
    len: u64,
}

pub(crate) struct Page {
    first: Serial,
    /// The last batch that changed any of its orders.
    pub changed_in: u64,
    spans: Box<[[Span; 2]; PER_PAGE as usize]>,
    /// A new version is appended, and the old one stays until the page is next packed.
    bytes: Vec<u8>,
    /// Goes on where `bytes` is full. Without it the first change to each page would copy the page,
    /// and a step of a draw touches a thousand.
    later: Vec<u8>,
}

#[derive(Clone, Copy, Default)]
struct Span {
    start: u32,
    len: u32,
}

fn slot(serial: Serial) -> usize {
    (serial.0 % PER_PAGE) as usize
}

impl Shelf {
    pub fn len(&self) -> u64 {
        self.len
    }

    fn part(&self, serial: Serial, part: usize) -> Option<&[u8]> {
        let page = self.pages.get(&(serial.0 / PER_PAGE))?;
        Some(page.at(page.spans[slot(serial)][part]))
    }

    pub fn order(&self, serial: Serial) -> Option<&[u8]> {
        self.part(serial, ORDER).filter(|bytes| !bytes.is_empty())
    }

    /// Brings an order into the cache. Several calls in a row wait for memory together.
    pub fn warm(&self, serial: Serial) {
        std::hint::black_box(self.order(serial).map(|bytes| bytes[0] ^ bytes[bytes.len() - 1]));
    }

    pub fn sealed(&self, serial: Serial) -> &[u8] {
        self.part(serial, SEALED).unwrap_or_default()
    }

    pub fn set_order(&mut self, serial: Serial, bytes: &[u8], batch: u64) {
        let number = serial.0 / PER_PAGE;
        if !self.pages.contains_key(&number) {
            // The page before is complete now, and tells how large this one will be.
            let before = self.pages.get_mut(&number.wrapping_sub(1)).map(Page::pack);
            let expected = before.unwrap_or(0);
            let page = Page {
                first: Serial(number * PER_PAGE),
                changed_in: batch,
                spans: Box::new([Default::default(); _]),
                bytes: Vec::with_capacity(expected),
                later: Vec::new(),
            };
            self.pages.insert(number, page);
        }
        let page = self.pages.get_mut(&number).expect("the page was just made");
        self.len += u64::from(page.spans[slot(serial)][ORDER].len == 0);
        page.set(slot(serial), ORDER, bytes, batch);
    }

    /// False if the order is not there.
    #[must_use]
    pub fn set_sealed(&mut self, serial: Serial, bytes: &[u8], batch: u64) -> bool {
        let page = self.pages.get_mut(&(serial.0 / PER_PAGE));
        let page = page.filter(|page| page.spans[slot(serial)][ORDER].len > 0);
        page.map(|page| page.set(slot(serial), SEALED, bytes, batch)).is_some()
    }

    pub fn remove(&mut self, serial: Serial) {
        let number = serial.0 / PER_PAGE;
        let Some(page) = self.pages.get_mut(&number) else { return };
        page.spans[slot(serial)] = Default::default();
        self.len -= 1;
        match page.live_bytes() {
            0 => drop(self.pages.remove(&number)),
            live if live < page.bytes.len() / 2 => drop(page.pack()),
            _ => {}
        }
    }

    /// The last page that has serials up to `serial`.
    pub fn page_up_to(&self, serial: Serial) -> Option<&Page> {
        self.pages.range(..=serial.0 / PER_PAGE).next_back().map(|(_, page)| page)
    }

    /// The first page that has serials from `serial` on.
    pub fn page_from(&self, serial: Serial) -> Option<&Page> {
        self.pages.range(serial.0 / PER_PAGE..).next().map(|(_, page)| page)
    }
}

impl Page {
    /// Every serial that it could hold.
    pub fn serials(&self) -> impl DoubleEndedIterator<Item = Serial> + use<> {
        (self.first.0..self.end().0).map(Serial)
    }

    pub fn start(&self) -> Serial {
        self.first
    }

    pub fn end(&self) -> Serial {
        Serial(self.first.0 + PER_PAGE)
    }

    fn live_bytes(&self) -> usize {
        self.spans.as_flattened().iter().map(|span| span.len as usize).sum()
    }

    fn at(&self, Span { start, len }: Span) -> &[u8] {
        let rest = match (start as usize).checked_sub(self.bytes.len()) {
            Some(start) => &self.later[start..],
            None => &self.bytes[start as usize..],
        };
        &rest[..len as usize]
    }

    fn set(&mut self, slot: usize, part: usize, bytes: &[u8], batch: u64) {
        self.changed_in = batch;
        self.spans[slot][part] = Span::default();
        let fits = |into: &Vec<u8>| into.len() + bytes.len() <= into.capacity();
        if !self.later.is_empty() && !fits(&self.later) {
            self.pack();
        }
        let start = (self.bytes.len() + self.later.len()) as u32;
        self.spans[slot][part] = Span { start, len: bytes.len() as u32 };
        if self.later.is_empty() {
            if fits(&self.bytes) {
                return self.bytes.extend_from_slice(bytes);
            }
            // An eighth to spare bounds both the waste and the copying.
            self.later.reserve_exact(bytes.len() + self.bytes.len() / 8);
        }
        self.later.extend_from_slice(bytes);
    }

    /// Drops old versions and spare room. Returns the bytes in use.
    fn pack(&mut self) -> usize {
        let live = self.live_bytes();
        if live != self.bytes.capacity() || live != self.bytes.len() || !self.later.is_empty() {
            let (mut packed, mut spans) = (Vec::with_capacity(live), *self.spans);
            for span in spans.as_flattened_mut() {
                let start = packed.len() as u32;
                packed.extend_from_slice(self.at(*span));
                span.start = start;
            }
            (self.bytes, self.later, *self.spans) = (packed, Vec::new(), spans);
        }
        live
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn it_holds_what_a_map_would_while_orders_grow_shrink_and_go() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let (mut shelf, mut map) = (Shelf::default(), BTreeMap::new());
        for step in 0..20_000 {
            let serial = Serial(random.random_range(0..step / 20 + 1));
            let bytes = vec![step as u8; random.random_range(0..60)];
            if bytes.len() > 40 || map.contains_key(&serial) && random.random_bool(0.8) {
                shelf.set_order(serial, &[&bytes[..], b"."].concat(), step);
                assert!(shelf.set_sealed(serial, &bytes, step));
                map.insert(serial, bytes);
            } else if map.remove(&serial).is_some() {
                shelf.remove(serial);
            }
            let serial = Serial(random.random_range(0..step / 20 + 1));
            let kept = map.get(&serial).map(|bytes| ([&bytes[..], b"."].concat(), &bytes[..]));
            let found = shelf.order(serial).map(|order| (order.to_vec(), shelf.sealed(serial)));
            assert_eq!((found, shelf.len()), (kept, map.len() as u64), "step {step}");
        }
    }
}
