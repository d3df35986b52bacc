//! Commands and answers as they travel between nodes.

use onsale_engine::catalog::{CodeHash, Fare, IdentifyBy};
use onsale_engine::doors::{Applicant, Identities, PassProof, Proof, QuizProof};
use onsale_engine::people::Travel;
use onsale_engine::records::{
    Channel, EntryCode, FormKeys, Method, decode_versioned, encode_versioned,
};
use onsale_engine::values::{KeyedHash, Serial, Time};
use onsale_engine::{Command, Form, Route, Wish};

use crate::server::Answer;

/// What the writer gets of `command`.
pub fn send(command: &Command) -> Command {
    let mut arrived: Command = decode_versioned(&encode_versioned(command)).unwrap();
    match (command, &mut arrived) {
        // The writer reads the catalog from its blob.
        (Command::ChangeCatalog { catalog: sent, .. }, Command::ChangeCatalog { catalog, .. }) => {
            *catalog = sent.clone();
        }
        _ => assert_eq!(format!("{arrived:?}"), format!("{command:?}"), "it changed on the way"),
    }
    arrived
}

pub fn check_answer(answer: &Answer) {
    let arrived: Answer = decode_versioned(&encode_versioned(answer)).unwrap();
    assert_eq!(arrived, *answer, "it changed on the way");
}

/// Such bytes wait in inboxes through upgrades, so they must never be changed to suit the code.
const STORED_FORM: &str = "\
    018200818a860102030405061a713fb30084707261696c7e47317e3230333030333138667365636f6e648363\
    424a506353484862473182000182070842abcd8a02667363686f6f6c118109f5f40c82028182070d82028184\
    0a1a713fb301f50bf5500e0e0e0e0e0e0e0e0e0e0e0e0e0e0e0e018185080f1a713fb3021a713fb303f5f5";

fn full_form() -> Form {
    let [form, content, secret, contact, network, document, adult, child, pupil, asking, pass] =
        std::array::from_fn(|index| KeyedHash(index as u64 + 1));
    let mut identities = Identities::default();
    identities.insert(IdentifyBy::Document);
    identities.insert(IdentifyBy::Qq);
    let [issued_at, expires_at, departs, arrives] = [0, 1, 2, 3].map(|n| Time(1_900_000_000 + n));
    Form {
        keys: FormKeys {
            form,
            content,
            secret,
            contact,
            network,
            contact_document: Some(document),
        },
        issued_at,
        wish: Wish {
            offer: "rail~G1~20300318".into(),
            class: "second".into(),
            route: Some(Route { from: "BJP".into(), to: "SHH".into(), train: Some("G1".into()) }),
            fares: [Fare::Adult, Fare::Child].into_iter().collect(),
            extra: None,
        },
        people: [adult, child].into_iter().collect(),
        sealed: vec![0xab, 0xcd],
        applicant: Applicant {
            channel: Channel::Institution,
            key_holder: Some("school".into()),
            identities,
            registrations: vec![pupil],
            documents_verified: true,
            phone_verified: false,
            code: Some(CodeHash(12)),
            pass: Proof::Signed(PassProof { visitor: adult, turn: 13 }),
            quiz: Proof::Signed(QuizProof { asking, expires_at, is_right: true, pass: Some(pass) }),
            is_throttled: true,
            consent: None,
            discount: None,
        },
        entry: Some(EntryCode([14; 16])),
        pay: Some(Method::Cash),
        elsewhere: vec![Travel {
            person: child,
            order: Serial(15),
            departs,
            arrives,
            is_flagged: true,
        }],
        is_promised: true,
    }
}

#[test]
fn a_form_that_an_earlier_version_left_in_the_inbox_reads_the_same() {
    let command = Command::Place(Box::new(full_form()));
    assert_eq!(hex::encode(encode_versioned(&command)), STORED_FORM);
    let read: Command = decode_versioned(&hex::decode(STORED_FORM).unwrap()).unwrap();
    assert_eq!(format!("{read:?}"), format!("{command:?}"));
}
