//! The tables, which must say the same on either store.

use onsale_engine::records::{Activation, Batch, BlobHash, FactKind, Record, Status};
use onsale_engine::values::{KeyedHash, Serial};
use onsale_engine::{MOST_FOUND, Position};
use onsale_store::{Changes, Result, Seller, Snapshot, Store, StoreError};
use onsale_testbed::{Postgres, Relay, wait_until};

use crate::records::{CATALOG, ORDERS, SECRET, order, three_batches};
use crate::support::*;

fn fold(store: &Store, seller: &Seller, batches: &[Batch]) -> Result<()> {
    let after = store.tables.snapshot(seller)?.position();
    store.tables.fold(seller, &Changes::of(after, batches)?)
}

/// All that a snapshot says, a line for each thing.
fn describe(tables: &dyn Snapshot) -> Result<Vec<String>> {
    let mut lines = vec![
        format!("{:?} {:?}", tables.position(), tables.activation()),
        format!("{:?}", [tables.blob(&CATALOG.blob)?, tables.blob(&BlobHash([1; 32]))?]),
        format!("{:?} {:?}", tables.archived()?, tables.events(0, 10)?),
        format!("{:?}", tables.facts_of(FactKind::DrawPage, "gala")?),
        format!("{:?}", tables.retired_orders(KeyedHash(0).with(SECRET))?),
        format!("{:?}", [tables.order(Serial(3))?, tables.order(Serial(ORDERS + 1))?]),
    ];
    for mut facts in [tables.live_facts()?, tables.all_facts()?] {
        facts.sort_by_key(|fact| fact.key());
        lines.push(format!("{facts:?}"));
    }
    tables.each_live_record(&mut |record| {
        lines.push(format!("{record:?}"));
        Ok(())
    })?;
    for stored in tables.orders() {
        let details = tables.details(&stored.as_ref().unwrap().order)?;
        assert_eq!(details.disagreeing, [""; 0]);
        lines.push(format!("{stored:?} {} {:?}", details.retired, details.entries));
    }
    assert_eq!(tables.damage()?, [""; 0]);
    Ok(lines)
}

#[test]
fn the_same_batches_give_the_same_tables_on_both_stores_in_one_step_or_three() {
    let (folder, batches) = (tempfile::tempdir().unwrap(), three_batches());
    let mut descriptions = Vec::new();
    for store in [Store::open(folder.path()).unwrap(), Store::connect(&database().url()).unwrap()] {
        for (seller, step) in [(Seller::new("east"), 1), (Seller::new("west"), 3)] {
            store.tables.add_seller(&seller).unwrap();
            let outdated = Activation { version: 1, blob: BlobHash([1; 32]), after: None };
            store.tables.put_blob(&seller, &outdated, b"old").unwrap();
            store.tables.put_blob(&seller, &CATALOG, b"new").unwrap();
            let before = store.tables.snapshot(&seller).unwrap();
            batches.chunks(step).for_each(|batches| fold(&store, &seller, batches).unwrap());
            assert_eq!(before.orders().count(), 0, "a snapshot stays as it was");

            let tables = store.tables.snapshot(&seller).unwrap();
            assert_eq!(tables.orders().count() as u64, ORDERS);
            let mut live = 0;
            let mut count = |record: &Record| {
                live += u64::from(matches!(record, Record::Order(_)));
                Ok(())
            };
            tables.each_live_record(&mut count).unwrap();
            assert_eq!(live, ORDERS / 3 * 2 + 1);
            assert_eq!(tables.retired_orders(KeyedHash(0).with(SECRET)).unwrap().len(), MOST_FOUND);
            assert_eq!(tables.details(&order(1, Status::Paid)).unwrap().entries.len(), 2);
            let facts = [tables.live_facts(), tables.all_facts()].map(|all| all.unwrap().len());
            let pages: Vec<_> = tables.events(1, 2).unwrap().iter().map(|page| page.last).collect();
            assert_eq!((facts, pages), ([2, 3], vec![2, 3]));
            assert_eq!(tables.blob(&outdated.blob).unwrap(), None);
            descriptions.push(describe(&*tables).unwrap());
        }
    }
    for other in &descriptions[1..] {
        assert_eq!(other.len(), descriptions[0].len());
        other.iter().zip(&descriptions[0]).for_each(|(line, first)| assert_eq!(line, first));
    }
}

#[test]
fn the_audit_sees_tampering_without_a_round_trip_for_each_order() {
    let (database, relay) = (database(), Relay::to(Postgres::shared().port()));
    let store = Node::start(&database.url_through(&[relay.port()]), 1).store;
    fold(&store, &seller(), &three_batches()).unwrap();
    database.sql("UPDATE orders SET total = 1 WHERE id & 65535 = 2");
    database.sql("UPDATE ledger SET amount = 1 WHERE entry = 1");
    database.sql("DELETE FROM tickets WHERE order_id & 65535 = 2000");
    database.sql("DELETE FROM retired_keys WHERE order_id & 65535 = 3000");
    database.sql("DELETE FROM orders WHERE id & 65535 = 4000");

    let (before, tables) = (relay.statements(), store.tables.snapshot(&seller()).unwrap());
    let mut faults = Vec::new();
    for order in tables.orders().map(|stored| stored.unwrap().order) {
        let disagreeing = tables.details(&order).unwrap().disagreeing;
        faults.extend(disagreeing.into_iter().map(|table| (order.serial.0, table)));
    }
    assert!(relay.statements() - before < 50);
    assert_eq!(faults, [(1, "ledger"), (2, "orders"), (2000, "tickets"), (3000, "retired_keys")]);
    assert_eq!(tables.damage().unwrap().len(), 2, "tickets and live_orders");
    assert_says(tables.each_live_record(&mut |_| Ok(())), "is missing or fails its checksum");
}

#[test]
fn a_fold_gets_past_a_frozen_one() {
    let database = database();
    let store = Node::start(&database.url(), 1).store;
    let frozen = Frozen::after(&database, "UPDATE sellers SET sequence = 1");
    store.tables.add_seller(&seller()).unwrap();
    fold(&store, &seller(), &three_batches()[..1]).unwrap();
    assert!(!frozen.wake());
}

#[test]
fn a_fold_waits_for_a_healthy_one_and_then_writes_nothing() {
    let database = database();
    let (store, batches) = (Node::start(&database.url(), 1).store, three_batches());
    let changes = Changes::of(Position::default(), &batches).unwrap();
    let mut obstacle = database.session();
    obstacle.sql("BEGIN; LOCK tickets");
    let results = std::thread::scope(|scope| {
        let folds = [(); 2].map(|()| scope.spawn(|| store.tables.fold(&seller(), &changes)));
        let looked = "SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database()
                      AND wait_event = 'relation' AND query_start < now() - interval '4 s'";
        wait_until("one has been slow for long", || database.sql(looked) == "t");
        drop(obstacle);
        folds.map(|fold| fold.join().unwrap())
    });
    let errors: Vec<_> = results.into_iter().filter_map(Result::err).collect();
    assert!(matches!(errors[..], [StoreError::FoldedElsewhere(1)]), "{errors:?}");
}
