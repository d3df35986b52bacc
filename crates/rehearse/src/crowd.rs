//! Who comes, when, and for what. All of it follows from the seed.

use std::net::Ipv4Addr;
use std::time::Duration;

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::Serialize;

use crate::Options;
use crate::hints::Hints;
use crate::survey::Sale;

/// 198.18.0.0/15 is set aside for benchmarks.
const FIRST_ADDRESS: Ipv4Addr = Ipv4Addr::new(198, 18, 0, 0);
const ADDRESSES: u32 = 1 << 17;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Patient,
    Refresher,
    NonPayer,
    LatePayer,
    Script,
    Forger,
}

impl Kind {
    pub fn title(self) -> &'static str {
        match self {
            Kind::Patient => "Patient buyers",
            Kind::Refresher => "Refreshers",
            Kind::NonPayer => "Non-payers",
            Kind::LatePayer => "Late payers",
            Kind::Script => "Scripts",
            Kind::Forger => "Forgers",
        }
    }

    pub fn is_machine(self) -> bool {
        matches!(self, Kind::Script | Kind::Forger)
    }

    pub fn is_impatient(self) -> bool {
        self.is_machine() || self == Kind::Refresher
    }

    pub fn identities(self, options: &Options) -> u32 {
        if self == Kind::Forger { options.forger_identities } else { 1 }
    }

    pub fn real_phones(self, options: &Options) -> u32 {
        if self == Kind::Forger { options.script_phones } else { 1 }
    }
}

pub struct Person {
    pub kind: Kind,
    /// The number of their real identity. Invented ones have the numbers after it.
    pub serial: u32,
    pub sale: usize,
    pub class: usize,
    pub code: Option<String>,
    /// After the opening.
    pub arrives: Duration,
    /// How long they take to act on an answer.
    pub reaction: Duration,
    first_address: u32,
    addresses: u32,
}

impl Person {
    pub fn address(&self, turn: u32) -> Ipv4Addr {
        let offset = (self.first_address + turn % self.addresses) % ADDRESSES;
        Ipv4Addr::from_bits(FIRST_ADDRESS.to_bits() + offset)
    }
}

pub fn cast(options: &Options, sales: &[Sale], hints: &Hints) -> Vec<Person> {
    let mut random = ChaCha8Rng::seed_from_u64(options.seed);
    let mut kinds = options.kinds();
    kinds.shuffle(&mut random);
    let (mut serial, mut humans, mut machines, mut codes_given) = (0, 0, 0, 0);
    let mut crowd = Vec::with_capacity(kinds.len());
    for kind in kinds {
        let sale = random.random_range(0..sales.len());
        let Sale { offer, listing, .. } = &sales[sale];
        let classes: Vec<_> = offer.classes.iter().enumerate().collect();
        let class = classes.choose_weighted(&mut random, |(_, c)| c.available + c.held_back);

        let has_code = match offer.presale_opens {
            Some(_) => random.random_bool(options.code_holders / 100.0),
            None => offer.needs("presale_code"),
        };
        let codes = hints.codes(listing);
        let code = (has_code && !codes.is_empty()).then(|| {
            codes_given += 1;
            codes[(codes_given - 1) % codes.len()].clone()
        });

        // People take addresses from the bottom of the range, and machines from the top.
        let (first_address, addresses, arrives, reaction) = if kind.is_machine() {
            machines = (machines + options.script_addresses) % ADDRESSES;
            (ADDRESSES - machines, options.script_addresses, random.random_range(0.0..0.005), 0.0)
        } else {
            humans += 1;
            let arrives = arrival(options.bursts, &mut random);
            ((humans - 1) / options.people_per_address, 1, arrives, random.random_range(0.02..0.12))
        };
        crowd.push(Person {
            kind,
            serial,
            sale,
            class: class.map_or(0, |(index, _)| *index),
            code,
            arrives: options.window().mul_f64(arrives),
            reaction: options.window().mul_f64(reaction),
            first_address,
            addresses,
        });
        serial += kind.identities(options);
    }
    crowd
}

/// As a share of the window. Bursts shrink as 1, 1/2, 1/3..., and each starts sharply and fades.
fn arrival(bursts: u32, random: &mut ChaCha8Rng) -> f64 {
    let starts: Vec<_> = (0..bursts).map(f64::from).collect();
    let start = starts.choose_weighted(random, |start| 1.0 / (start + 1.0)).unwrap_or(&0.0);
    let fading = -random.random_range(0.02..1.0_f64).ln() / 4.0;
    (start + fading) / f64::from(bursts)
}
