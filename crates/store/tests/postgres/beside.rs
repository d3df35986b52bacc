//! Entries, the access log, the search index and erasure, which must be the same on either store.

use onsale_engine::records::{
    Batch, BatchWriter, BlobHash, Erasure, Record, Status, encode_versioned,
};
use onsale_engine::values::{KeyedHash, Serial, Time};
use onsale_store::{Access, AccessFilter, Changes, Store, UNSCRUBBED};

use crate::records::{ORDERS, order};
use crate::support::*;

fn on_both_stores(story: impl Fn(&Store)) {
    let folder = tempfile::tempdir().unwrap();
    for store in [Store::open(folder.path()).unwrap(), Store::connect(&database().url()).unwrap()] {
        store.tables.add_seller(&seller()).unwrap();
        story(&store);
    }
}

fn fold(store: &Store, fill: impl FnOnce(&mut BatchWriter)) {
    let (after, mut batch) = (store.tables.snapshot(&seller()).unwrap().position(), <_>::default());
    fill(&mut batch);
    let batch = [Batch { sequence: after.sequence + 1, bytes: batch.finish(Time(1)).unwrap() }];
    store.tables.fold(&seller(), &Changes::of(after, &batch).unwrap()).unwrap();
}

/// Without `sealed`, it is erased.
fn put(batch: &mut BatchWriter, serial: u64, sealed: &[u8]) {
    let mut order = order(serial, Status::Expired);
    if sealed.is_empty() {
        order.extra.get_or_insert_default().erasure = Some(Erasure::Done { at: Time(1), mark: 0 });
    }
    batch.push(&Record::Order(&encode_versioned(&order)));
    batch.push(&Record::Personal(Serial(serial), sealed));
}

#[test]
fn an_entry_changes_only_if_it_is_as_expected() {
    on_both_stores(|Store { tables, .. }| {
        let swap = |was: Option<&str>, new: Option<&str>| {
            tables.swap_entry("kind", "a", was.map(str::as_bytes), new.map(str::as_bytes)).unwrap()
        };
        assert!(
            !swap(Some(""), Some("one")) && swap(None, Some("one")) && !swap(None, Some("two"))
        );
        assert!(!swap(Some("two"), None) && !swap(None, None) && swap(Some("one"), Some("")));
        assert_eq!(tables.entries("kind").unwrap(), [("a".to_owned(), Vec::new())]);
        assert_eq!(tables.entry("other", "a").unwrap(), None);
        assert!(swap(Some(""), None) && swap(None, None));
    });
}

#[test]
fn of_several_entries_those_change_that_are_as_expected() {
    on_both_stores(|Store { tables, .. }| {
        let swap = |name: &str, was: Option<&str>, new: &str| {
            (name.to_owned(), was.map(Vec::from), Vec::from(new))
        };
        let first = [swap("a", None, "one"), swap("b", Some("one"), "two")];
        assert_eq!(tables.swap_entries("kind", &first).unwrap(), [true, false]);
        let second = [swap("a", Some("one"), "two"), swap("b", None, "one")];
        assert_eq!(tables.swap_entries("kind", &second).unwrap(), [true, true]);
        assert_eq!(tables.entry("kind", "a").unwrap().unwrap(), b"two");
    });
}

#[test]
fn the_access_log_is_read_backwards_by_any_of_its_columns() {
    on_both_stores(|Store { tables, .. }| {
        let line = |at: i64| Access {
            at: Time(at),
            seller: (at % 2 == 0).then(|| "east".into()),
            member: format!("member {}", at % 3),
            action: "VIEW".into(),
            subject: format!("order {}", at % 4),
            status: 200,
        };
        tables.log_access(&Vec::from_iter((1..=12).map(line))).unwrap();
        let read = |filter| tables.read_access(&AccessFilter { most: 3, ..filter }).unwrap();
        let times = |filter| Vec::from_iter(read(filter).iter().map(|(_, line)| line.at.0));
        let east = AccessFilter { seller: Some("east".into()), ..<_>::default() };
        let latest = read(AccessFilter::default());
        assert_eq!([&latest[0].1, &latest[1].1], [&line(12), &line(11)]);
        assert_eq!(times(AccessFilter { before: Some(latest[0].0), ..east.clone() }), [10, 8, 6]);
        assert_eq!(
            times(AccessFilter { member: Some("member 1".into()), ..east.clone() }),
            [10, 4]
        );
        assert_eq!(times(AccessFilter { subject: Some("order 2".into()), ..east }), [10, 6, 2]);
    });
}

#[test]
fn search_keys_span_generations_and_go_with_their_order() {
    on_both_stores(|store| {
        let (tables, key, serials) = (&store.tables, KeyedHash(u64::MAX), [1, 2, 70_000, 200_000]);
        fold(store, |batch| serials.iter().for_each(|&serial| put(batch, serial, b"sealed")));
        let keys = serials.map(|serial| (key, Serial(serial)));
        let index = |after| tables.index_orders(&seller(), "names", after, 9, &keys).unwrap();
        let found = |after, most, newest_first| {
            let found =
                tables.snapshot(&seller()).unwrap().indexed(key, Serial(after), most, newest_first);
            Vec::from_iter(found.unwrap().iter().map(|serial| serial.0))
        };
        assert!(!index(3) && found(0, 9, false).is_empty() && index(0) && !index(0));
        assert_eq!(tables.snapshot(&seller()).unwrap().indexed_through("names").unwrap(), 9);
        assert_eq!([found(1, 2, false), found(0, 2, true)], [[2, 70_000], [200_000, 70_000]]);
        assert_eq!(found(70_000, 9, true), [2, 1]);

        fold(store, |batch| [1, 70_000].iter().for_each(|&serial| put(batch, serial, b"")));
        assert_eq!(found(0, 9, false), [2, 200_000]);
        // They were read before the erasure.
        assert!(index(9));
        assert_eq!(found(0, 9, false), [2, 200_000]);
        assert!(tables.entry(UNSCRUBBED, "default").unwrap().is_some() && tables.scrub().unwrap());
    });
}

#[test]
fn scrubbing_clears_the_copies_that_secure_delete_leaves() {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::open(folder.path()).unwrap();
    store.tables.add_seller(&seller()).unwrap();
    let put_all = |step: u64, sealed: &dyn Fn(u64) -> Vec<u8>| {
        let serials = (1..=ORDERS).filter(|serial| serial % step == 0);
        fold(&store, |batch| serials.for_each(|serial| put(batch, serial, &sealed(serial))));
    };
    // Rows that grow and shrink make SQLite rearrange their pages.
    for step in [1, 7, 3, 5, 2] {
        put_all(step, &|serial| {
            [b"even", b"odd!"][serial as usize % 2].repeat(8 + (serial * step * 31 % 67) as usize)
        });
    }
    put_all(2, &|_| Vec::new());
    // Closing a file here would drop SQLite's locks on it, which no other process is asking about.
    let has = |word: &[u8]| {
        let files =
            folder.path().read_dir().unwrap().map(|file| std::fs::read(file.unwrap().path()));
        files.map(Result::unwrap).any(|bytes| bytes.windows(word.len()).any(|some| some == word))
    };
    store.tables.settle().unwrap();
    assert!(has(b"eveneven"), "this story no longer leaves copies");

    let reader = store.tables.snapshot(&seller()).unwrap();
    put_all(ORDERS - 1, &|_| b"odd!".to_vec());
    assert!(!store.tables.scrub().unwrap(), "a reader keeps the log");
    drop(reader);
    assert!(store.tables.scrub().unwrap() && !has(b"eveneven") && has(b"odd!odd!"));
    let tables = store.tables.snapshot(&seller()).unwrap();
    assert_eq!(tables.orders().map(Result::unwrap).count() as u64, ORDERS);
    assert_eq!(tables.damage().unwrap(), [""; 0]);
}

#[test]
fn deleted_photos_ask_for_a_scrub() {
    on_both_stores(|Store { tables, .. }| {
        let hashes = [1, 2, 3].map(|byte| BlobHash([byte; 32]));
        hashes.iter().for_each(|hash| tables.put_photo(&seller(), hash, Time(0), b"me").unwrap());
        tables.delete_photos(&seller(), &[]).unwrap();
        assert_eq!(tables.entry(UNSCRUBBED, "default").unwrap(), None);
        tables.delete_photos(&seller(), &hashes[..2]).unwrap();
        assert!(tables.entry(UNSCRUBBED, "default").unwrap().is_some());
        let snapshot = tables.snapshot(&seller()).unwrap();
        assert_eq!(
            hashes.map(|hash| snapshot.photo(&hash).unwrap().is_some()),
            [false, false, true]
        );
    });
}
