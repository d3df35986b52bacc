//! Audits a store, with or without a server on it: the tables, and the journal after them.

use std::collections::BTreeMap;

use onsale_engine::StoredOrder;
use onsale_engine::audit::{Auditor, Report, RivalAudit, Scene};
use onsale_engine::records::{Batch, Entry, Fact, FactKey, FactKind, Order, decode_versioned};
use onsale_engine::stock::PoolKey;
use onsale_engine::values::Serial;
use onsale_store::{Changes, Details, Seller, Snapshot, Store, StoreError};

use crate::catalogs;
use crate::writer::check_overlap;

/// How often to start over because a running server folded between our two reads.
const ATTEMPTS: usize = 50;

/// An error means that the store could not even be read.
pub fn audit(store: &Store) -> Result<Vec<(Seller, Report)>, StoreError> {
    let (mut reports, sellers) = (Vec::new(), store.tables.sellers()?);
    let mut rivals = (sellers.len() > 1).then(RivalAudit::default);
    for seller in sellers {
        let (tables, tail) = tables_and_tail(store, &seller)?;
        let tail = Changes::of(tables.position(), &tail)?;
        let mut report = audit_seller(&seller, &*tables, &tail, rivals.as_mut())?;
        // A server would refuse to load what does not add up.
        for loaded in [tables.live_facts().map(drop), tables.each_live_record(&mut |_| Ok(()))] {
            match loaded {
                Err(StoreError::Damaged(damage)) => report.fault(damage),
                other => other?,
            }
        }
        // The sellers share their files, so once is enough.
        if reports.is_empty() {
            tables.damage()?.into_iter().for_each(|damage| report.fault(damage));
        }
        reports.push((seller, report));
    }
    if reports.is_empty() && !store.journal.is_empty()? {
        return Err(StoreError::Damaged("the tables have no seller for the journal".to_owned()));
    }
    for (seller, finding) in rivals.into_iter().flat_map(RivalAudit::finish) {
        reports[seller].1.fault(finding);
    }
    Ok(reports)
}

fn tables_and_tail<'a>(
    store: &'a Store,
    seller: &Seller,
) -> Result<(Box<dyn Snapshot + 'a>, Vec<Batch>), StoreError> {
    let mut attempt = 1;
    loop {
        let tables = store.tables.snapshot(seller)?;
        let folded = tables.position().sequence;
        let mut tail = store.journal.read(seller, folded, usize::MAX)?;
        let overlap = check_overlap(&tail, &*tables);
        tail.retain(|batch| batch.sequence > folded);
        // A catalog is stored before it is activated, so the tail may name one that is newer
        // than the snapshot. And the server may have trimmed what the snapshot still needs.
        let complete = overlap.and_then(|()| {
            let activation = Changes::of(tables.position(), &tail)?.activation;
            activation.map(|activation| catalogs::read(&*tables, &activation)).transpose()
        });
        match complete {
            Ok(_) => return Ok((tables, tail)),
            Err(error) if attempt == ATTEMPTS => return Err(error),
            Err(_) => attempt += 1,
        }
    }
}

fn facts(tables: &dyn Snapshot, tail: &Changes) -> Result<BTreeMap<FactKey, Fact>, StoreError> {
    let stored = tables.all_facts()?.into_iter().map(|fact| (fact.key(), fact));
    let mut facts: BTreeMap<_, _> = stored.collect();
    for (key, change) in &tail.facts {
        if key.kind == FactKind::Events || !change.is_live && !key.kind.is_history() {
            facts.remove(key);
        } else if let Some(fact) = &change.fact {
            facts.insert(key.clone(), fact.clone());
        }
    }
    Ok(facts)
}

fn audit_seller(
    seller: &Seller,
    tables: &dyn Snapshot,
    tail: &Changes,
    mut rivals: Option<&mut RivalAudit>,
) -> Result<Report, StoreError> {
    let activation = tail.activation.or(tables.activation());
    let catalog = activation.map(|activation| catalogs::read(tables, &activation)).transpose()?;
    let scene = Scene {
        catalog: catalog.unwrap_or_default(),
        after: activation.and_then(|activation| activation.after),
        now: tail.until.time,
        facts: facts(tables, tail)?,
    };
    let mut auditor = Auditor::new(seller.code, scene);
    if let Some(rivals) = &mut rivals {
        rivals.begin(seller.code);
    }

    let mut later_entries = BTreeMap::<Serial, Vec<Entry>>::new();
    tail.entries
        .iter()
        .for_each(|entry| later_entries.entry(entry.order).or_default().push(*entry));

    let mut check = |serial: Serial, folded: Option<(StoredOrder, Details)>| {
        let change = tail.orders.get(&serial);
        let has_personal = folded.as_ref().is_some_and(|(stored, _)| !stored.sealed.is_empty());
        let has_personal =
            change.and_then(|c| c.sealed).map_or(has_personal, |sealed| !sealed.is_empty());
        let (order, mut details) = folded.map(|(stored, details)| (stored.order, details)).unzip();
        let Details { retired, mut entries, disagreeing } = details.take().unwrap_or_default();
        for table in disagreeing {
            auditor.fault(serial, format_args!("table `{table}` disagrees with its record"));
        }
        let later: Option<Order> =
            change.and_then(|c| c.record).map(decode_versioned).transpose()?;
        entries.extend(later_entries.remove(&serial).unwrap_or_default());
        if let Some(order) = later.or(order) {
            match (!order.has_people(), has_personal) {
                (false, false) => auditor.fault(serial, "its personal data is missing"),
                (true, true) if order.is_erased() => {
                    auditor.fault(serial, "it is erased, but has personal data")
                }
                (true, true) => auditor.fault(serial, "it was refused, but has personal data"),
                _ => {}
            }
            let retired = change.map_or(retired, |change| change.retired.is_some());
            auditor.order(&order, retired, &entries);
            if let Some(rivals) = &mut rivals {
                rivals.add(&order, &entries, &auditor.scene);
            }
        }
        Ok::<_, StoreError>(())
    };
    let mut after = Serial(0);
    for stored in tables.orders() {
        let stored = stored?;
        after = stored.order.serial;
        let details = tables.details(&stored.order)?;
        check(after, Some((stored, details)))?;
    }
    tail.orders.range(Serial(after.0 + 1)..).try_for_each(|(&serial, _)| check(serial, None))?;

    let stored =
        tables.archived()?.into_iter().map(|a| (PoolKey { offer: a.offer, pool: a.pool }, a.sold));
    let archived: BTreeMap<_, _> = stored.chain(tail.archived.clone()).collect();
    Ok(auditor.finish(tail.until.last_serial, &archived))
}
