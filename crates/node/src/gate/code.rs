//! Ticket codes: 16 bytes that name a ticket, and their signature, as 200 digits. Digits make the
//! smallest QR code, and pass through a keyboard scanner whatever the input method or Caps Lock.
//!
//! Codes are printed, and the console reads them offline, so the layout never changes.

use aws_lc_rs::digest::{SHA512, digest};
use aws_lc_rs::signature::{ED25519, Ed25519KeyPair, KeyPair, UnparsedPublicKey};
use onsale_engine::Issue;
use onsale_engine::people::fold_typed;
use onsale_engine::records::TicketState;
use onsale_engine::values::{OrderNumber, Serial};

use crate::{Node, OpenOrder, SellerHandle};

/// The ids of the keys that are accepted, each below 128. The last one signs.
const KEYS: [u8; 1] = [1];
/// Set in the key's id on a test store.
const TEST: u8 = 0x80;
const STATEMENT_LEN: usize = 16;
const CODE_LEN: usize = STATEMENT_LEN + 64;
/// For each eight bytes.
const DIGITS: usize = 20;

/// What a true code says.
pub(super) struct Code {
    pub order: OrderNumber,
    pub ticket: u8,
    pub issue: Issue,
}

/// Why a gate has no ticket to judge.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stranger {
    /// It is no code, or not one that this store has signed.
    BadCode,
    TestCode,
    OtherSeller,
    NoTicket,
}

impl Stranger {
    pub fn name(self) -> &'static str {
        ["bad_code", "test_code", "other_seller", "no_ticket"][self as usize]
    }
}

/// Tells an offline gate whether a ticket that it has never heard of is for its offer and station.
pub fn place_mark(offer: &str, station: Option<&str>) -> [u8; 3] {
    let hash = digest(&SHA512, format!("{offer}\n{}", station.unwrap_or_default()).as_bytes());
    *hash.as_ref().first_chunk().expect("a hash is longer")
}

fn from_digits(text: &str) -> Option<[u8; CODE_LEN]> {
    let (digits, mut bytes) = (fold_typed(text), [0; CODE_LEN]);
    if digits.len() != CODE_LEN / 8 * DIGITS || !digits.bytes().all(|b| b.is_ascii_digit()) {
        return None;
    }
    for (at, word) in bytes.as_chunks_mut::<8>().0.iter_mut().enumerate() {
        *word = digits[at * DIGITS..][..DIGITS].parse::<u64>().ok()?.to_be_bytes();
    }
    Some(bytes)
}

fn to_digits(bytes: &[u8]) -> String {
    let words = bytes.as_chunks::<8>().0.iter();
    words.map(|&word| format!("{:0DIGITS$}", u64::from_be_bytes(word))).collect()
}

impl Node {
    fn ticket_key_ids(&self) -> [u8; KEYS.len()] {
        KEYS.map(|id| if self.is_test() { id | TEST } else { id })
    }

    fn ticket_pair(&self, id: u8) -> Ed25519KeyPair {
        self.keys.signing_pair(&format!("onsale tickets {id}"))
    }

    /// The public keys that gates accept, each with its id.
    pub fn ticket_keys(&self) -> Vec<(u8, Vec<u8>)> {
        let public = |id| (id, self.ticket_pair(id).public_key().as_ref().to_vec());
        self.ticket_key_ids().map(public).into()
    }

    /// The codes of an order's valid tickets, each with the index of its ticket. Each costs a
    /// signature, so ask only when they are to be shown.
    pub fn ticket_codes(&self, open: &OpenOrder) -> Vec<(usize, String)> {
        let [.., id] = self.ticket_key_ids();
        let (pair, mut codes) = (self.ticket_pair(id), Vec::new());
        for (index, ticket) in open.order.tickets.iter().enumerate() {
            let has_gates = open.catalog.offer(&ticket.offer).is_none_or(|offer| offer.has_gates());
            if ticket.state != TicketState::Valid || !has_gates {
                continue;
            }
            let Issue { version, mark } = open.order.issue(ticket);
            let statement = [
                &[id][..],
                &open.number.seller.number().to_be_bytes(),
                &open.number.serial.0.to_be_bytes()[3..],
                &[index as u8],
                &version.to_be_bytes(),
                &mark.to_be_bytes(),
                &place_mark(&ticket.offer, ticket.station().map(|id| id.as_str())),
            ]
            .concat();
            codes.push((index, to_digits(&statement) + &to_digits(pair.sign(&statement).as_ref())));
        }
        codes
    }

    pub(super) fn read_code(&self, seller: &SellerHandle, text: &str) -> Result<Code, Stranger> {
        let bytes = from_digits(text).ok_or(Stranger::BadCode)?;
        let ((statement, signature), id) = (bytes.split_at(STATEMENT_LEN), bytes[0]);
        if !self.ticket_key_ids().contains(&id) {
            let is_of_test = KEYS.iter().any(|known| known | TEST == id);
            return Err(if is_of_test { Stranger::TestCode } else { Stranger::BadCode });
        }
        let pair = self.ticket_pair(id);
        let key = UnparsedPublicKey::new(&ED25519, pair.public_key());
        key.verify(statement, signature).map_err(|_| Stranger::BadCode)?;
        let number = |from: usize, to: usize| {
            statement[from..to].iter().fold(0, |sum, &byte| sum << 8 | u64::from(byte))
        };
        if number(1, 3) != u64::from(seller.seller.code.number()) {
            return Err(Stranger::OtherSeller);
        }
        Ok(Code {
            order: OrderNumber { seller: seller.seller.code, serial: Serial(number(3, 8)) },
            ticket: statement[8],
            issue: Issue { version: number(9, 11) as u16, mark: number(11, 13) as u16 },
        })
    }
}
