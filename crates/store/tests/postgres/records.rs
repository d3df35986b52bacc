//! Batches made by hand, with every kind of record.

use onsale_engine::records::{
    Account, Activation, Archived, Batch, BatchWriter, BlobHash, Claim, DrawPage, Entry, Event,
    EventKind, EventPage, Fact, FormKeys, Order, Record, Status, Ticket, encode_versioned,
};
use onsale_engine::values::{Amount, Currency, KeyedHash, Serial, Time};

/// Enough to fill several pages and statements.
pub const ORDERS: u64 = 4500;
pub const CATALOG: Activation =
    Activation { version: 2, blob: BlobHash([7; 32]), after: Some(Serial(3)) };
pub const SECRET: KeyedHash = KeyedHash(77);

fn yuan() -> Currency {
    Currency::from_code("CNY").unwrap()
}

pub fn order(serial: u64, status: Status) -> Order {
    let ticket = |person| Ticket {
        offer: "新年'音乐会\0".into(),
        class: "standard".into(),
        state: status.ticket_state(),
        price: Amount(55300),
        fare: Default::default(),
        person: KeyedHash(person),
        allowance: 1,
        code_version: 0,
        claims: Vec::<Claim>::new(),
        journey: None,
        extra: None,
    };
    let (form, other) = (KeyedHash(u64::MAX - serial), KeyedHash(0));
    Order {
        serial: Serial(serial),
        status,
        keys: FormKeys {
            form,
            content: other,
            secret: SECRET,
            contact: other,
            network: other,
            contact_document: Some(KeyedHash(0)),
        },
        placed_at: Time(1000),
        pay_by: Time(1600),
        currency: yuan(),
        tickets: (0..=serial % 2).map(ticket).collect(),
        payments: Vec::new(),
        entries: 0,
        channel: Default::default(),
        extra: None,
        bill: None,
    }
}

fn put(batch: &mut BatchWriter, serial: u64, status: Status, is_entering: bool) {
    batch.push(&Record::Order(&encode_versioned(&order(serial, status))));
    if is_entering {
        batch.push(&Record::Personal(Serial(serial), &serial.to_le_bytes().repeat(10)));
    }
}

fn payment(serial: u64, index: u16) -> Record<'static> {
    let (debit, credit, currency) = (Account::Provider, Account::Tickets, yuan());
    let (order, at, amount) = (Serial(serial), Time(1100), Amount(55300));
    Record::Entry(Entry {
        order,
        index,
        payment: Some((0, onsale_engine::records::Provider::Test)),
        at,
        debit,
        credit,
        amount,
        currency,
        shift: None,
    })
}

fn event(last: u64) -> Record<'static> {
    let events = vec![Event { order: Serial(1), kind: EventKind::Held, amount: None }];
    Record::Fact(Fact::Events(EventPage { last, at: Time(1100), events }))
}

fn draw_page(first: u32) -> Fact {
    Fact::DrawPage(DrawPage { offer: "gala".into(), first, entries: Vec::new() })
}

fn registration(number: u64) -> Fact {
    Fact::Registration(KeyedHash(u64::MAX - number))
}

/// Orders are placed; then paid or retired; then one is recalled.
pub fn three_batches() -> [Batch; 3] {
    let [mut first, mut second, mut third] = <[BatchWriter; 3]>::default();
    for serial in 1..ORDERS {
        put(&mut first, serial, Status::Held, true);
        match serial % 3 {
            0 => second.push(&Record::Retired(Serial(serial), Time(1100))),
            _ => put(&mut second, serial, Status::Paid, false),
        }
    }
    let pool = |sold| Record::Archived(Archived { offer: "gala".into(), pool: "all".into(), sold });
    let facts = [draw_page(0), draw_page(10), registration(1), registration(2)];
    let records = [payment(1, 0), event(1), event(2), pool(4)];
    facts.map(Record::Fact).iter().chain(&records).for_each(|record| first.push(record));

    let forgotten = [draw_page(0), registration(1)].map(|fact| Record::Forget(fact.key()));
    let records = [payment(1, 1), event(3), event(4), pool(9)];
    forgotten.iter().chain(&records).for_each(|record| second.push(record));

    put(&mut third, 3, Status::Cancelled, true);
    put(&mut third, ORDERS, Status::Expired, true);
    third.push(&Record::Retired(Serial(ORDERS), Time(1100)));
    third.push(&Record::Catalog(CATALOG));
    [(1, first), (2, second), (3, third)]
        .map(|(sequence, mut batch)| Batch { sequence, bytes: batch.finish(Time(1200)).unwrap() })
}
